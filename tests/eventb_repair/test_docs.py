"""The manual's examples are run, and give what it shows. `...` stands for any text."""

import doctest
import re
import shlex
import shutil

import pytest

from tests.eventb_repair.cli.test_command_line import commands
from tests.shared_data import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN = [
    "../README.md",
    "api.md",
    "ci.md",
    "commands.md",
    "invariants.md",
    "projects.md",
    "theories.md",
    "tutorial.md",
]
_BLOCK = re.compile(r"(?ms)^(?:Save this as `([^`]+)`:\n\n)?```(\w*)\n(.*?)^```$")


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_session(cli, session):
    for step in re.split(r"(?m)^\$ ", session)[1:]:
        command, _, shown = step.partition("\n")
        program, *arguments = shlex.split(command)
        ran = cli(*arguments)
        assert (program, ran.err) == ("eventb-repair", "")
        assert doctest.OutputChecker().check_output(shown, ran.out, doctest.ELLIPSIS), ran.out


@pytest.mark.parametrize("name", RUN)
def test_the_examples_give_what_the_page_shows(name, cli, clone):
    blocks = _BLOCK.findall((ROOT / "docs" / name).read_text("utf-8"))
    assert any(language in ("console", "pycon") for _, language, _ in blocks)
    for filename, language, text in blocks:
        if filename:
            (clone / filename).write_text(text, "utf-8")
        elif language == "console":
            run_session(cli, text)
    python = "\n".join(text for _, language, text in blocks if language == "pycon")
    report = []
    doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(python, {}, name, name, 0), out=report.append
    )
    assert not report, "".join(report)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_in_the_manual_have_only_real_options(page):
    known = dict(commands())
    text = page.read_text("utf-8").replace("\\\n", " ")
    for name, rest in re.findall(r"eventb-repair ((?:trace )?[a-z]+)( [^`\n|#]*)", text):
        if name in known:
            flags = {flag for option in known[name].params for flag in option.opts}
            assert set(re.findall(r"(?<= )--[a-z-]+", rest)) <= flags | {"--help"}, name + rest


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text("utf-8"))
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}


def test_the_reference_has_every_command_and_every_option_of_check_and_repair():
    text = (ROOT / "docs/commands.md").read_text("utf-8")
    for name, command in commands():
        assert f"`{name.split()[0]}`" in text
        if name in ("check", "repair"):
            flags = [flag for option in command.params for flag in option.opts if "--" in flag]
            assert [flag for flag in flags if f"`{flag}" not in text] == []
