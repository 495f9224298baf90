"""Tab completion of commands, and of the machines, events, POs and names of the model."""

import re
from collections.abc import Iterable, Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from agent.session import Session
from eventb.model import clauses_in
from eventb_repair.chat.commands import COMMANDS
from eventb_repair.chat.edit_commands import split_event
from tools.places import places_at
from tools.wording import key_text


class ChatCompleter(Completer):
    def __init__(self, session: Session) -> None:
        self._session = session

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        typed = document.text_before_cursor
        name, space, rest = typed.partition(" ")
        command = COMMANDS.get(name)
        if typed.startswith("/") and not space:
            for name, command in COMMANDS.items():
                if name.startswith(typed):
                    yield Completion(name, -len(typed), display_meta=command.purpose)
            return
        start, choices = self._choices(command.arguments if command else "", rest.lstrip())
        if start is None:
            start = re.split(r"\W", typed)[-1]
        for choice in dict.fromkeys(choices):
            if choice.casefold().startswith(start.casefold()) and choice.isprintable():
                yield Completion(choice, -len(start))

    def _choices(self, arguments: str, rest: str) -> tuple[str | None, Iterable[str]]:
        """The text to replace (None for the last word), and what may replace it."""
        workspace = self._session.workspace
        project, machine = workspace.project, workspace.source()
        events = [event.label for event in machine.events]
        label, after = split_event(machine, rest)
        event = machine.event(label) if rest != label else None
        match arguments.split():
            case ["[PO]"]:
                keys = [result.key for result in workspace.checked.diagnosis.open]
                return rest, [*(po for of, po in keys if of == machine.name), *map(key_text, keys)]
            case ["[MACHINE]"]:
                return rest, [each.name for each in project.machines]
            case ["[NAME]"]:
                others = [each.name for each in project.machines]
                return rest, [*events, *others, *(each.name for each in project.contexts)]
            case ["[EVENT]", *_] if event is not None and " " not in after:
                return after, [clause.label for _, clause in clauses_in(event)]
            case ["[EVENT]", *_] if event is None and " " not in rest:
                owners = (each.owner for each in places_at(workspace, None))
                return rest, [*events, *(c.label for o in owners for _, c in clauses_in(o))]
            case ["EVENT", *_] if event is None:
                return rest, events
            case ["EVENT", "ABSTRACT"]:
                above = project.abstractions(machine.name)[-1:]
                return after, [each.label for abstract in above for each in abstract.events]
        typed = workspace.typed()
        known = typed.events.get(event.label) if event else None
        names = [*(known.parameters if known else ()), *typed.types]
        return None, names if arguments else [*names, *events]
