"""`--theories` holds for every command, and for each later reading of the project."""

import asyncio
import io
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.theory_files import STACK, deploy, project

GUARD = "@g2 count < 3"


@pytest.fixture
def folder(tmp_path):
    return project(tmp_path / "a" / "b", STACK.replace(GUARD, ""))


@pytest.fixture
def given(tmp_path):
    deploy(tmp_path / "far")
    return "--theories", str(tmp_path / "far")


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (["check", "--jobs", "1"], "put/bound/INV"),
        (["explain", "--jobs", "1"], "cons("),
        (["show"], "tail(items)"),
        (["convert", "--to", "rodin", "--out", "copy"], "Wrote"),
    ],
)
def test_the_option_holds_for_one_command(cli, folder, given, monkeypatch, words, shown):
    monkeypatch.chdir(folder.parent)
    assert shown in cli(*words, folder, *given).out
    assert "EVENTB_REPAIR_THEORIES" not in os.environ


def test_a_resumed_chat_finds_the_theories_and_saves(cli, folder, given, monkeypatch):
    def chat(lines, *arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines.encode())))
        return cli("chat", *arguments, "--jobs", "1")

    assert chat("/guard put length(items) < 3\n", folder, *given).code == 0
    assert chat("/save\ny\n/check\n", "--resume").code == 0
    assert "length(items) < 3" in (folder / "stack.eventb").read_text()
    assert cli("check", folder, *given).code == 0


def test_an_assistant_repairs_a_model_with_theories(cli, folder, given):
    arguments = ["-m", "eventb_repair", "mcp", str(folder), "--jobs", "1", *given]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def converse():
        async with Client(server) as client:

            async def call(name, **values):
                result = await client.call_tool(name, values)
                assert not result.is_error, result.content
                return result.content[0].text

            assert "length(l) [l ⦂ List(T)" in await call("show_machine", machine=None)
            assert "cons(" in await call("list_pos")
            await call("add_guard", event="put", predicate="length(items) < 3")
            assert "Saved (solved)" in await call("save")
            assert "no unsaved edits" in await call("diff")

    asyncio.run(converse())
    assert cli("trace", "replay").out.endswith("The outcome is the same: solved.\n")
