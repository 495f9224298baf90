"""The slash commands. None of them needs an LLM."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from eventb.errors import EventBError
from eventb.formats import component_text
from eventb.model import Context, Machine
from eventb.repair import Outcome, Result
from eventb_repair.chat import views
from eventb_repair.chat.edit_commands import EDIT_COMMANDS, Handler
from eventb_repair.render.diff import diff_lines
from eventb_repair.render.explanations import explanation_lines
from eventb_repair.render.questions import Interview
from eventb_repair.render.terminal import count, line
from tools.findings import explanation_of
from tools.proving import RunProver
from tools.spelling import nearest
from tools.wording import key_text

if TYPE_CHECKING:
    from eventb_repair.chat.shell import Shell

_ALIASES = {"/exit": "/quit", "/?": "/help", "/w": "/why"}


@dataclass(frozen=True)
class Command:
    arguments: str
    """As the help shows them. Completion goes by them too."""
    purpose: str
    run: Handler


COMMANDS: dict[str, Command] = {}


def _command(name: str, arguments: str, purpose: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        COMMANDS[name] = Command(arguments, purpose, handler)
        return handler

    return register


def run_command(shell: Shell, text: str) -> None:
    name, *rest = text.split(maxsplit=1)
    begun = [each for each in COMMANDS if each.startswith(name)]
    name = begun[0] if len(begun) == 1 else _ALIASES.get(name, name)
    command = COMMANDS.get(name)
    if command is None:
        guess = nearest(name, COMMANDS)
        hint = f"Did you mean {guess}? " if guess else ""
        raise EventBError(f"There is no command {name}. {hint}/help lists them.")
    required = [word for word in command.arguments.split() if not word.startswith("[")]
    if len("".join(rest).split()) < len(required) or (rest and not command.arguments):
        raise EventBError(f"Write it as: {name} {command.arguments}".rstrip())
    command.run(shell, "".join(rest))


@_command("/pos", "", "List the causes, the errors and the open POs.")
def _pos(shell: Shell, _: str) -> None:
    shell.check()
    shell.screen.busy("Looking for the causes")
    shell.screen.show(views.open_lines(shell.session))


@_command("/why", "[PO]", "Explain a PO, by name or by its number in /pos.")
def _why(shell: Shell, name: str) -> None:
    result = _named_po(shell, name)
    shell.screen.busy("Exploring the machine")
    explanation = None if result.verdict.proved else explanation_of(shell.session.workspace, result)
    shell.screen.show(explanation_lines(result, explanation))


@_command("/show", "[NAME]", "Print the machine, or an event, machine or context.")
def _show(shell: Shell, name: str) -> None:
    workspace = shell.session.workspace
    machine, project = workspace.source(), workspace.project
    components: list[Machine | Context] = [*project.machines, *project.contexts]
    texts = {each.name: each for each in components}
    if event := machine.event(name):
        alone = component_text(Machine(machine.name, events=(event,)))
        shell.screen.say("\n".join(alone.strip().splitlines()[2:-1]))
    elif not name or name in texts:
        shell.screen.say(component_text(texts.get(name, machine)).rstrip())
    else:
        guess = nearest(name, [*texts, *(each.label for each in machine.events)])
        hint = f" Did you mean {guess}?" if guess else ""
        raise EventBError(f"{name} is no component, and no event of {machine.name}.{hint}")


@_command("/machine", "[MACHINE]", "List the machines, or choose the one to edit.")
def _machine(shell: Shell, name: str) -> None:
    if name:
        shell.session.choose_machine(name)
    shell.check()
    shell.screen.show(views.machine_lines(shell.session))


@_command("/suggest", "[PO]", "Search for repairs, of everything or of one PO.")
def _suggest(shell: Shell, name: str) -> None:
    _search(shell, name, None)


def _search(shell: Shell, name: str, interview: Interview | None) -> None:
    now = shell.check()
    result = _named_po(shell, name) if name else None
    if result is not None and result.verdict.proved:
        raise EventBError(f"{key_text(result.key)} is proved, and needs no repair.")
    if result is None and not now.remaining and not now.remaining_errors:
        advice = " /suggest PO looks into an unknown one." if now.diagnosis.open else ""
        shell.screen.say(f"There is no error, and no PO is refuted.{advice}")
        shell.screen.show(views.unverified_lines(shell.session))
        return
    shell.screen.busy("Searching")
    suggestions = shell.session.suggest(result.key if result else None, interview)
    if interview and suggestions:
        shell.screen.say("" if interview.asked else "There is nothing to ask.")
    shell.offered = now.project, suggestions
    shell.screen.show(views.suggestion_lines(suggestions))
    advice = "/apply N makes one of these."
    if suggestions[1:] and not interview:
        advice += " If you can't tell which, /ask puts questions."
    shell.screen.say(advice if suggestions else "The search found no repair.")


@_command("/ask", "[PO]", "As /suggest, but settle between rival repairs by questions.")
def _ask(shell: Shell, name: str) -> None:
    _search(shell, name, Interview(shell.screen.show, shell.answer_for_search))


@_command("/apply", "N", "Make the edits of a suggestion, and prove.")
def _apply(shell: Shell, number: str) -> None:
    before = shell.session.workspace.project
    offered_for, suggestions = shell.offered
    if not suggestions:
        raise EventBError("Nothing is suggested yet; /suggest comes first.")
    if offered_for != before:
        raise EventBError("The model has changed since; /undo that, or /suggest again.")
    if not number.isdecimal() or not 1 <= int(number) <= len(suggestions):
        raise EventBError(f"Give a number from 1 to {len(suggestions)}.")
    shell.session.apply(suggestions[int(number) - 1])
    shell.screen.show(diff_lines(before, shell.session.workspace.project))
    _prove(shell, "")


COMMANDS.update((name, Command(*parts)) for name, parts in EDIT_COMMANDS.items())


@_command("/prove", "", "Prove the model with the edits so far.")
def _prove(shell: Shell, _: str) -> None:
    shell.screen.busy("Proving")
    shell.session.toolbox("user").call(RunProver.name, "{}")


@_command("/diff", "", "Show the unsaved edits.")
def _diff(shell: Shell, _: str) -> None:
    workspace = shell.session.workspace
    lines = list(diff_lines(workspace.task.project, workspace.project))
    shell.screen.show(lines or [line("There are no unsaved edits.")])


@_command("/undo", "", "Take back the last edit or suggestion.")
def _undo(shell: Shell, _: str) -> None:
    before = shell.session.workspace.project
    if not shell.session.undo():
        raise EventBError("There is no unsaved edit to undo.")
    shell.screen.show(diff_lines(before, shell.session.workspace.project))


@_command("/save", "[DIR]", "Write the edits into the project, or into a copy.")
def _save(shell: Shell, folder: str) -> None:
    session = shell.session
    if folder:
        session.files.write_to(Path(folder).expanduser(), session.workspace.project)
        shell.screen.say(f"Wrote a copy to {folder}. The project itself is unchanged.")
    else:
        _save_in_place(shell)


def _save_in_place(shell: Shell) -> None:
    session, screen = shell.session, shell.screen
    if not session.workspace.edits:
        screen.say("There are no unsaved edits.")
        return
    session.files.check_writable()
    if session.files.changed_on_disk():
        raise EventBError("Nothing was saved, since the files have changed on disk. /reload first.")
    now = shell.check()
    doubtful = bool(now.objections or now.opened) or now.outcome is Outcome.ERROR
    if doubtful or not now.clean or session.unverified:
        screen.show(shell.verdict_lines())
    for warning in session.save_warnings():
        screen.warn(warning)
    if doubtful and not shell.confirms("Save all the same? [y]es, [n]o: "):
        screen.say("Nothing was saved.")
        return
    written = session.save()
    names = ", ".join(path.name for path in written) or "no file had to change"
    screen.say((f"Saved {count(len(now.edits), 'edit')}", "bold green"), f": {names}")


@_command("/reload", "", "Read the files again, keeping the unsaved edits.")
def _reload(shell: Shell, _: str) -> None:
    shell.screen.busy("Checking")
    shell.report_dropped(shell.session.reload())
    shell.check()
    shell.screen.show(views.opening_lines(shell.session))


@_command("/usage", "", "Show the LLM calls, tokens and prover runs so far.")
def _usage(shell: Shell, _: str) -> None:
    chat, usage = shell.chat, shell.chat.record.usage
    facts = {
        "LLM": f"{chat.llm.model} at {chat.llm.endpoint}" if chat.llm else "none",
        "LLM calls": usage.calls,
        "tokens": f"{usage.input_tokens} in, {usage.output_tokens} out",
        "prover runs": shell.session.prover_runs,
        "conversation": chat.record.id,
        "trace": shell.session.trace.path or "none",
    }
    shell.screen.show(line((f"  {name:<15}", "dim"), str(value)) for name, value in facts.items())


@_command("/help", "", "List the commands.")
def _help(shell: Shell, _: str) -> None:
    shell.screen.show(
        line((f"  {f'{name} {command.arguments}':<32}", "bold"), command.purpose)
        for name, command in COMMANDS.items()
    )
    shell.screen.say(
        "Anything else goes to the LLM. ASCII spellings will do, as in x : NAT & x <= n. "
        "Tab completes, and Ctrl-C stops what is running."
    )


@_command("/quit", "", "Leave. Ctrl-D does so too.")
def _quit(shell: Shell, _: str) -> None:
    shell.leave()


def _named_po(shell: Shell, name: str) -> Result:
    """The machine at hand comes first, and open POs before proved ones."""
    results = shell.check().diagnosis.results
    listed = views.open_results(shell.session)
    if name.isdecimal() and 1 <= int(name) <= len(listed):
        return listed[int(name) - 1]
    named = [r for r in results.values() if name in (r.key[1], key_text(r.key))]
    named = named if name else listed or list(shell.check().diagnosis.open)
    machine = shell.session.workspace.machine
    if named:
        return min(named, key=lambda result: (result.verdict.proved, result.key[0] != machine))
    if not name:
        raise EventBError("No PO is open.")
    guess = nearest(name, [po for _, po in results])
    hint = f"Did you mean {guess}? " if guess else ""
    raise EventBError(f"There is no PO {name}. {hint}/pos lists the open ones.")
