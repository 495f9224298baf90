"""The chat's loop: read a line, act on it, and survive whatever stops that."""

import os
from collections.abc import Sequence
from pathlib import Path

from rich.text import Text

from agent.chat import Chat
from agent.dialogue import Stop
from agent.errors import EndpointError
from agent.trace import events
from eventb.errors import EventBError
from eventb.model import Project
from eventb.repair import Assessment
from eventb.search import Suggestion
from eventb_repair.chat import views
from eventb_repair.chat.commands import run_command
from eventb_repair.chat.keyboard import Keyboard
from eventb_repair.chat.review import review_edit
from eventb_repair.chat.screen import Screen
from eventb_repair.render.advice import IN_CHAT, with_means
from eventb_repair.render.diff import diff_lines
from eventb_repair.render.terminal import count, line
from eventb_repair.render.traces import call_line
from tools.proving import RunProver
from tools.tool import Decision, Proposal

_RECALLED = 6


class Shell:
    def __init__(self, chat: Chat, screen: Screen, keyboard: Keyboard, accept_all: bool) -> None:
        self.chat = chat
        self.session = chat.session
        self.screen = screen
        self.offered: tuple[Project | None, Sequence[Suggestion]] = None, ()
        """The latest suggestions, with the model that they are for."""
        self._keyboard = keyboard
        self._accept_all = accept_all
        self._leaving = False
        self._machine = self.session.workspace.machine
        self._declined_reload: list[Path] = []
        self._said_once: set[str] = set()
        self._noted: tuple[Project | None, set[str]] = None, set()

    def run(self) -> None:
        self.session.trace.on_event = self._follow
        self.chat.history.on_growth = self._store
        self._greet()
        while not self._leaving:
            try:
                self._step()
            except KeyboardInterrupt:
                self.screen.say(("Stopped.", "yellow"))
            except EndpointError as error:
                self.screen.warn(f"{error}. Nothing is lost; say 'go on' to try again.", "error")
            except EventBError as error:
                self.screen.warn(with_means(str(error), IN_CHAT), "error")
            except OSError:
                raise  # the terminal or the pipe has gone
            except Exception as error:
                if os.environ.get("EVENTB_REPAIR_DEBUG"):
                    raise
                self.screen.warn(f"internal error ({type(error).__name__}: {error})", "error")
            self._store()
        if self.session.workspace.edits:
            self.screen.say(f"Not saved. `chat --resume {self.chat.record.id}` brings it all back.")

    def check(self) -> Assessment:
        if self.session.workspace.stale:
            self.screen.busy("Proving")
        return self.session.workspace.check()

    def verdict_lines(self) -> list[Text]:
        notes = self.session.workspace.checked.notes
        return [*views.verdict_lines(self.session), *self._new_notes(notes)]

    def _new_notes(self, notes: Sequence[str]) -> list[Text]:
        """Each note is printed once, for the model as it is."""
        project = self.session.workspace.project
        if project != self._noted[0]:
            self._noted = project, set()
        new = [note for note in dict.fromkeys(notes) if note not in self._noted[1]]
        self._noted[1].update(new)
        return [line(("note: ", "yellow"), with_means(note, IN_CHAT)) for note in new]

    def confirms(self, question: str) -> bool:
        return (self._keyboard.answer(question) or "").strip().lower() in ("y", "yes")

    def answer_for_search(self, question: str) -> str | None:
        answer = self._keyboard.answer(question)
        self.screen.busy("Searching")
        return answer

    def leave(self) -> None:
        edits = self.session.workspace.edits
        answer = None
        if edits:
            question = f"Leave with {count(len(edits), 'unsaved edit')}? [y]es, [n]o, [s]ave: "
            answer = self._keyboard.answer(question)
        choice = (answer or "").strip().lower()
        if choice in ("s", "save"):
            run_command(self, "/save")
        self._leaving = answer is None or choice in ("y", "yes") or not self.session.workspace.edits

    def report_dropped(self, dropped: Sequence[str]) -> None:
        for edit in dropped:
            self.screen.warn(f"this unsaved edit was dropped: {edit}")

    def _greet(self) -> None:
        session, screen, llm = self.session, self.screen, self.chat.llm
        self.check()
        screen.show(views.opening_lines(session))
        for note in (*session.files.notes, *session.confinement.rules):
            screen.warn(note)
        if spoken := self.chat.history.spoken():
            screen.say()
            screen.say(("Earlier in this conversation:", "bold"))
            for role, text in spoken[-_RECALLED:]:
                screen.say(("> " if role == "user" else "", "bold"), (text, "dim"))
        if edits := session.workspace.edits:
            screen.say()
            screen.say((f"{count(len(edits), 'unsaved edit')}:", "bold"))
            screen.show(diff_lines(session.files.project, session.workspace.project))
        screen.say()
        start = f"Talk to {llm.model} at {llm.endpoint}, or try" if llm else "No LLM is set up. Try"
        screen.say((f"{start} /why, /suggest or /help.", "dim"))
        self._store()

    def _step(self) -> None:
        workspace = self.session.workspace
        self._machine = workspace.machine
        self.screen.say()
        try:
            text = self._keyboard.read(
                f"{workspace.machine}{'*' * bool(workspace.edits)}> "
            ).strip()
        except KeyboardInterrupt:
            self.screen.say(("/quit or Ctrl-D leaves.", "dim"))
            return
        except EOFError:
            self.leave()
            return
        if text not in ("/quit", "/reload"):
            self._offer_reload()
        if text.startswith("/"):
            run_command(self, text)
        elif text:
            self._talk(text)

    def _offer_reload(self) -> None:
        changed = self.session.files.changed_on_disk()
        if changed and changed != self._declined_reload:
            self.screen.warn(f"changed on disk: {', '.join(path.name for path in changed)}")
            self._declined_reload = changed
            if self.confirms("Reload, keeping your unsaved edits? [y]es, [n]o: "):
                run_command(self, "/reload")
        if not self.session.files.changed_on_disk():
            self._declined_reload = []

    def _talk(self, text: str) -> None:
        if self.chat.llm is None:
            raise EventBError(
                "No LLM is set up: start with --model, and --base-url for a server of your own. "
                "The commands work without one; try /why, /suggest or /help."
            )
        self.screen.busy("Thinking")
        turn = self.chat.send(text, self._review, self.screen.stream)
        if turn.stop is not Stop.ANSWERED:
            said = f": {turn.text}" if turn.stop is Stop.REFUSED else ""
            self.screen.warn(f"the LLM stopped ({turn.stop}){said}")
        elif not turn.text:
            self.screen.say(("The LLM had no more to say.", "dim"))
        # Whatever it claims, edits end with the prover's word.
        if self.session.workspace.stale:
            self.check()
            self.screen.show(self.verdict_lines())

    def _review(self, proposal: Proposal) -> Decision:
        keyboard = None if self._accept_all else self._keyboard
        return review_edit(proposal, self.session.workspace, self.screen, keyboard)

    def _follow(self, event: events.TraceEvent) -> None:
        screen = self.screen
        match event:
            case events.Reply(calls=calls):
                screen.settle()
                if calls:
                    screen.busy("Working")
            case events.ToolCall(name=RunProver.name, ok=True):
                workspace = self.session.workspace
                first, *rest = self.verdict_lines()
                screen.show([call_line(event, first) if event.by == "llm" else first, *rest])
                if workspace.machine != self._machine:
                    self._machine = workspace.machine
                    screen.say(f"The next machine to mend is {workspace.machine}.")
            case events.ToolCall(by="llm"):
                screen.show([call_line(event)])
            case events.Note(text=text):
                screen.show(self._new_notes([text]))
        if isinstance(event, events.ToolCall) and event.by == "llm":
            screen.busy("Thinking")
        elif isinstance(event, events.ToolCall | events.Changed):
            self._store()

    def _store(self) -> None:
        problems = [self.session.trace.problem]
        try:
            self.chat.store()
        except OSError as error:
            problems.append(f"this conversation can't be kept for --resume: {error.strerror}")
        for problem in problems:
            if problem and problem not in self._said_once:
                self._said_once.add(problem)
                self.screen.warn(problem)
