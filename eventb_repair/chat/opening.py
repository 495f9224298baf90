"""Sets a chat up, new or resumed, runs it, and closes its trace."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from agent.chat import Chat
from agent.chat_store import ChatRecord, held
from agent.errors import SettingsError
from agent.strategies import RepairOptions
from eventb.errors import EventBError
from eventb.prover import ProverSettings
from eventb.static import check_project, errors_of
from eventb_repair.api.sessions import open_session
from eventb_repair.chat.completion import ChatCompleter
from eventb_repair.chat.keyboard import Keyboard, standard_keyboard
from eventb_repair.chat.screen import Screen
from eventb_repair.chat.shell import Shell


def run_chat(
    record: ChatRecord,
    options: RepairOptions,
    screen: Screen,
    keyboard: Keyboard | None = None,
    *,
    machine: str | None = None,
    only: Sequence[str] = (),
    keep: Sequence[str] = (),
    accept_all: bool = False,
    prover: ProverSettings | None = None,
    rodin_proofs: bool = True,
) -> None:
    """With no `keyboard`, it reads standard input."""
    if options.strategy == "paper":
        raise SettingsError("the paper strategy has no tools, so it can't chat")
    options = replace(options, project_path=Path(record.project))
    settings = options.llm()
    llm = None if options.chosen_strategy(settings) == "symbolic" else settings
    for warning in settings.warnings:
        screen.warn(warning)
    screen.busy("Checking")
    try:
        with (
            held(record),
            open_session(
                "chat",
                options,
                llm,
                prover,
                rodin_proofs,
                screen.count,
                only=only,
                keep=keep,
                theories=record.theories,
            ) as session,
        ):
            files = session.files
            errors = errors_of(check_project(files.project)) if record.edits and only else []
            if refusal := session.confinement.refusal(files.project, errors, record.edits):
                raise EventBError(f"an unsaved edit is forbidden: {refusal}")
            dropped = session.restore(files, record.edits, record.machine or files.focus)
            if machine is not None:
                session.choose_machine(machine)
            chat = Chat(session, record, options, llm)
            keyboard = keyboard or standard_keyboard(screen, ChatCompleter(session))
            shell = Shell(chat, screen, keyboard, accept_all)
            shell.report_dropped(dropped)
            before = replace(record.usage)
            shell.run()
            session.finish(record.usage.calls - before.calls, record.usage.tokens - before.tokens)
    finally:
        screen.settle()
