"""What all commands have in common."""

import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import typer

import eventb_repair
from eventb_repair.cli.commands import command_line
from eventb_repair.render import progress
from tests.eventb.formats.samples import folder_with
from tests.eventb_repair.garage import CORRECT, as_text
from tests.scripted_server import ScriptedServer, Stall
from tests.shared_data import ROOT

_MAIN = "from eventb_repair.cli.main import main; main()"
_LIST_IMPORTS = f"""
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
{_MAIN}
"""


def commands(group=None, path=()):
    for name, command in (group or typer.main.get_command(command_line())).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def run(*arguments, code=_MAIN, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(command, cwd=ROOT, encoding="utf-8", check=False, **options)


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_help_has_examples_and_describes_every_option(cli, name, command):
    ran = cli(*name.split(), "--help")
    examples = re.findall(rf"eventb-repair {name}\b.*", ran.out.partition("Example")[2])
    flags = {flag for parameter in command.params for flag in parameter.opts}
    assert (ran.code, bool(examples)) == (0, True)
    assert set(re.findall(r"--[a-z-]+", " ".join(examples))) <= flags
    assert all(parameter.help for parameter in command.params)


def test_no_summary_is_cut_short(cli):
    for group in ([], ["trace"]):
        assert "..." not in cli(*group, "--help").out.partition("Commands:")[2]


def test_the_help_gives_the_provers_real_timeout(cli):
    assert f"Default: {eventb_repair.ProverSettings().timeout:g}." in cli("check", "--help").out


def test_the_version(cli):
    assert re.fullmatch(r"eventb-repair \d+\.\d+\.\d+\n", cli("--version").out)


@pytest.mark.parametrize(
    ("arguments", "also_unused"),
    [
        (["--help"], {"eventb.formula", "pydantic", "rich", "lxml"}),
        (["show", "examples/box-office"], {"z3", "pydantic"}),
        (["check", "examples/box-office", "--no-prove", "--json"], {"z3", "pydantic", "rich"}),
        (["repair", "examples/faulty/box-office"], set()),
    ],
)
def test_a_command_imports_only_what_it_uses(arguments, also_unused):
    ran = run(*arguments, code=_LIST_IMPORTS)
    unused = {"agents", "openai", "distributed", "dask", "mcp", "prompt_toolkit", *also_unused}
    assert ran.returncode == 0
    assert "typer" in ran.stderr.split()
    assert not unused.intersection(ran.stderr.split())


@pytest.mark.parametrize("command", ["check", "repair", "show", "explain"])
def test_unreadable_input_is_one_line_and_exit_2(cli, tmp_path, command):
    ran = cli(command, folder_with(tmp_path, {"m.bum": ""}), "--json")
    assert (ran.code, ran.out) == (2, "")
    assert ran.err == f"error: {tmp_path / 'm.bum'}: the file is empty\n"


def test_a_fault_of_ours_is_one_line_too(cli, monkeypatch):
    monkeypatch.setattr("eventb_repair.api.checking.check", lambda *_, **__: 1 / 0)
    ran = cli("check", "anything")
    assert (ran.code, ran.err.count("\n")) == (2, 1)
    assert "internal error (ZeroDivisionError" in ran.err


@pytest.mark.parametrize("arguments", [["show"], ["check"], ["check", "--json"]])
def test_a_model_cannot_command_the_terminal(cli, tmp_path, arguments):
    text = "machine m // \x1b[2J\ninvariants @[red]\x9b1m\u202e ℕ\ue103ℕ = x end"
    ran = cli(*arguments, as_text(tmp_path, text))
    assert "[red]" in ran.out
    assert not re.search("[\x1b\x9b\u202e\ue103]", ran.out + ran.err)


def test_output_is_utf8_whatever_the_locale(tmp_path):
    narrow = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0"}
    assert "n ∈ ℕ" in run("show", as_text(tmp_path, CORRECT), env=narrow).stdout


@pytest.mark.skipif(os.name != "posix", reason="a closed pipe is another error on Windows")
@pytest.mark.parametrize("arguments", [["show"], ["check", "--no-prove"]])
def test_a_closed_pipe_ends_quietly_and_is_no_verdict(tmp_path, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    ran = run(*arguments, as_text(tmp_path, CORRECT), stdout=writer)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (2, "")


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_output_to_a_full_disk_is_one_line_and_exit_2(tmp_path):
    with Path("/dev/full").open("w") as full:
        ran = run("show", as_text(tmp_path), stdout=full)
    assert (ran.returncode, ran.stderr) == (2, "error: No space left on device\n")


def test_a_long_wait_is_reported_where_no_bar_can_be_drawn(monkeypatch):
    lines, printed = [], threading.Event()

    def record(message, **_):
        lines.append(message)
        if "3/8" in message:
            printed.set()

    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.001)
    monkeypatch.setattr(progress, "print", record, raising=False)
    with progress.progress_bar("Checking") as meter:
        meter(3, 8)
        assert printed.wait(60)
    assert re.fullmatch(r"Checking: \d+ s, 3/8 POs", lines[-1])


def test_the_users_own_packages_do_not_get_in_the_way(tmp_path):
    own = {f"{name}/__init__.py": "raise SystemExit(9)" for name in ("tools", "agent", "eventb")}
    as_text(folder_with(tmp_path, own))
    command = [sys.executable, "-m", "eventb_repair", "repair", "garage"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    assert subprocess.run(command, cwd=tmp_path, env=environment, check=False).returncode == 0


def test_a_script_whose_own_package_hides_ours_is_told_so(tmp_path):
    folder_with(tmp_path, {"tools/__init__.py": ""})
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); from eventb_repair import repair"
    assert "hides eventb-repair's own package 'tools'" in run(code=code).stderr


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_bar_and_ctrl_c_gives_the_cursor_back(tmp_path):
    import pexpect

    with ScriptedServer(Stall()) as server:
        llm = ["--strategy", "agent", "--model", "scripted", "--base-url", server.url]
        arguments = ["-m", "eventb_repair", "repair", str(as_text(tmp_path)), *llm]
        terminal = os.environ | {"TERM": "xterm"}
        child = pexpect.spawn(sys.executable, arguments, cwd=ROOT, env=terminal, timeout=120)
        child.expect("Waiting for the LLM")
        assert server.stalled.wait(120)
        child.sendintr()
        rest = child.read()
        child.close()
    assert child.exitstatus == 130
    assert b"\x1b[?25h" in rest
    assert b"Traceback" not in rest
