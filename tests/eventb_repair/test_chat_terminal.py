"""The chat in a pseudo-terminal, judged by what an emulated screen shows."""

import os
import signal
import sys
import time

import pytest

from tests.agent.rig import MEND, guard
from tests.eventb_repair.garage import CORRECT, FAULTY, as_text
from tests.scripted_server import Say, ScriptedServer, Stall

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it needs a pseudo-terminal")

_PATIENCE = 90


class Terminal:
    def __init__(self, *arguments, **environment):
        import pexpect
        import pyte

        self.raw = ""
        self._screen = pyte.Screen(80, 300)
        self._stream = pyte.Stream(self._screen)
        self._child = pexpect.spawn(
            sys.executable,
            ["-m", "eventb_repair", "chat", "--jobs", "1", *map(str, arguments)],
            env=os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"} | environment,
            dimensions=(300, 80),
            encoding="utf-8",
        )
        self.press = self._child.send

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._child.close(force=True)

    @property
    def text(self):
        return "\n".join(row.rstrip() for row in self._screen.display).rstrip()

    def wait_for(self, ending):
        """Until the screen ends in this."""
        import pexpect

        deadline = time.monotonic() + _PATIENCE
        while not self.text.endswith(ending):
            assert time.monotonic() < deadline, self.text
            try:
                piece = self._child.read_nonblocking(65536, 0.2)
            except pexpect.TIMEOUT:
                continue
            except pexpect.EOF:
                pytest.fail(f"the chat ended:\n{self.text}")
            self.raw += piece
            self._stream.feed(piece)

    def type(self, line, then):
        self.press(line + "\r")
        self.wait_for(then)

    def exit_status(self, kill=None):
        import pexpect

        if kill:
            self._child.kill(kill)
        self._child.expect(pexpect.EOF, _PATIENCE)
        return self._child.wait()


def test_reject_change_undo_approve_interrupt_and_save(tmp_path):
    project = as_text(tmp_path)
    script = [guard("n < 0"), guard("n ≠ cap"), "Changed.", Say("Let me ", stall=True)]
    script += [guard("n > 7"), MEND, "Mended."]
    with (
        ScriptedServer(*script) as server,
        Terminal(project, "--model", "scripted", "--base-url", server.url) as terminal,
    ):
        terminal.wait_for("m0>")
        terminal.type("mend it", "[c]hange:")
        terminal.type("n", "(Enter to skip):")
        terminal.type("nobody could enter", "[c]hange:")
        terminal.type("c", "guard: n ≠ cap")
        terminal.type(" & n >= 0", "m0*>")
        assert "Added guard grd1 (enter): n ≠ cap ∧ n ≥ 0" in terminal.text
        terminal.press("/un\t")
        terminal.wait_for("m0*> /undo")
        terminal.type("", "\nm0>")

        terminal.type("again", "Let me")
        terminal.press("\x03")
        terminal.wait_for("Stopped.\n\nm0>")
        terminal.type("once more", "[c]hange:")
        terminal.press("\x03")
        terminal.wait_for("Stopped.\n\nm0>")

        terminal.type("go on", "[c]hange:")
        terminal.type("y", "Mended.\n\nm0*>")
        assert (project / "garage.eventb").read_text(encoding="utf-8") == FAULTY
        terminal.press("\x04")
        terminal.wait_for("[s]ave:")
        terminal.type("n", "m0*>")
        terminal.type("/save", "garage.eventb\n\nm0>")
        terminal.press("\x1b[A")
        terminal.wait_for("m0> /save")
        terminal.press("\x15\x04")
        assert terminal.exit_status() == 0
    assert (project / "garage.eventb").read_text(encoding="utf-8") == CORRECT
    assert "Traceback" not in terminal.raw and "Ctrl-C stops" not in terminal.text
    assert "\x1b[32m" in terminal.raw


def test_resume_after_a_kill_in_the_middle_of_a_turn(tmp_path):
    project = as_text(tmp_path)
    with ScriptedServer(guard("n < cap"), Stall(), "It is mended.") as server:
        llm = "--model", "scripted", "--base-url", server.url
        with Terminal(project, *llm) as terminal:
            terminal.wait_for("m0>")
            terminal.type("cars must fit", "[c]hange:")
            terminal.press("y\r")
            assert server.stalled.wait(_PATIENCE)
            terminal.exit_status(signal.SIGKILL)
        assert (project / "garage.eventb").read_text(encoding="utf-8") == FAULTY
        with Terminal("--resume", *llm, NO_COLOR="1") as terminal:
            terminal.wait_for("m0*>")
            assert "> cars must fit" in terminal.text and "+       @grd1 n < cap" in terminal.text
            terminal.type("well?", "It is mended.\n\nm0*>")
            terminal.type("/save", "garage.eventb\n\nm0>")
    assert server.said("tool") == ["Added guard grd1 (enter): n < cap"]
    assert (project / "garage.eventb").read_text(encoding="utf-8") == CORRECT
    assert "\x1b[32m" not in terminal.raw and "\x1b[31m" not in terminal.raw
