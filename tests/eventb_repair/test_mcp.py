"""The MCP server, with the official client."""

import asyncio
import os
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters

from tests.eventb_repair.garage import FAULTY, REFINEMENT, as_text


def test_an_assistant_repairs_a_project(cli, tmp_path):
    project = as_text(tmp_path, FAULTY + REFINEMENT)
    file, late = project / "garage.eventb", project / "m2.eventb"
    arguments = ["-m", "eventb_repair", "mcp", str(project), "--jobs", "1"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def converse(client):
        async def call(name, fails=False, /, **values):
            result = await client.call_tool(name, values)
            assert result.is_error == fails, result.content
            return result.content[0].text

        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert {"list_pos", "add_guard", "add_action", "add_invariant", "remove_clause"} < {*tools}
        assert {name for name, tool in tools.items() if tool.annotations.destructive_hint} == {
            *("remove_clause", "replace_clause", "remove_element", "undo", "save")
        }
        assert "enter" in tools["add_guard"].input_schema["properties"]["event"]["enum"]
        assert "The machine to repair: m0" in await call("show_machine", machine=None)
        assert "counterexample" in await call("list_pos")
        assert "n < cap" in await call("suggest_repairs")
        assert "cap" in await call("add_guard", True, event="enter", predicate="n < Cap")
        with pytest.raises(MCPError, match="There is no tool write_file"):
            await call("write_file")
        assert "show_machine takes machine" in await call("show_machine", True, name="m1")
        assert len(client.instructions) <= 2048 and "if-then-else" in client.instructions

        await call("add_element", kind="constant", place="site", label="low", formula=None)
        await call("add_element", kind="axiom", place="site", label=None, formula="low = 1")
        await call("replace_clause", place="m0/leave", label="grd1", formula="n >= low")
        assert "@grd1 n ≥ low" in await call("diff")
        assert "low" in await call("remove_element", True, kind="constant", label="high")
        await call("replace_clause", place="m0/leave", label="grd1", formula="n > 0")
        await call("remove_element", kind="axiom", place="site", label="axm2")
        await call("remove_element", kind="constant", place="site", label="low")
        assert "no unsaved edits" in await call("diff")
        for _ in range(6):
            await call("undo")

        await call("remove_clause", event=None, label="inv2")
        assert "weakened-invariant" in await call("save", True)
        await call("undo")
        await call("add_guard", event="enter", predicate="n < cap")
        assert "The tools now edit m1" in await call("run_prover")
        assert "1 opened" in await call("save", True)
        await call("add_guard", event="enter", predicate="n < cap")
        assert (await call("diff")).count("+       @grd1 n < cap") == 2
        assert file.read_text(encoding="utf-8") == FAULTY + REFINEMENT

        file.write_text(FAULTY + REFINEMENT + "// from Rodin\n", encoding="utf-8")
        assert "changed on disk" in await call("save", True)
        late.write_text(REFINEMENT.replace("m1", "m2"), encoding="utf-8")
        assert "changed on disk: m2.eventb" in await call("save", True)
        assert "1 opened" in await call("save", True)
        late.unlink()
        assert "changed on disk" in await call("save", True)
        assert "Saved (solved)" in await call("save")

    async def connect():
        async with Client(server) as client:
            await converse(client)

    asyncio.run(connect())
    assert cli("check", project).code == 0 and "from Rodin" in file.read_text(encoding="utf-8")
    assert cli("trace", "replay").out.endswith("The outcome is the same: solved.\n")
