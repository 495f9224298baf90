"""The `chat` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eventb_repair.cli import llm_options, options

if TYPE_CHECKING:
    from agent.chat_store import ChatRecord


@llm_options.with_flag_groups
def chat(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PROJECT",
            help="The project. With --resume it may be left out, and an ID may be given.",
        ),
    ] = None,
    *,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the latest conversation, or with ID.")
    ] = False,
    machine: Annotated[
        str | None, typer.Option(metavar="NAME", help="Start on this machine.")
    ] = None,
    only: options.Only = None,
    keep: options.Keep = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accept all the LLM's edits.")] = False,
    ascii_only: Annotated[bool, typer.Option("--ascii", help="Print ASCII only.")] = False,
    budget: llm_options.SearchBudget = 30,
    trace: llm_options.TraceFile = None,
    strategy: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="agent keeps the search from the LLM; symbolic has none."
        ),
    ] = "auto",
    rechecks: llm_options.Rechecks = 2,
    constraints: llm_options.Constraints = "C1,C2,C3",
    intent: llm_options.Intent = None,
    llm: llm_options.LlmFlags,
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    ignore_rodin_proofs: options.IgnoreRodinProofs = False,
    theories: options.Theories = None,
) -> None:
    """Repair a project in a conversation.

    /help lists its commands, which need no LLM. Nothing reaches the project's files before /save.

    \b
    Examples:
      eventb-repair chat my-project
      eventb-repair chat my-project --model qwen3 --base-url http://localhost:11434/v1
      eventb-repair chat --resume
    """
    record = _record(words or [], resume)
    if theories:
        record.theories = tuple(str(each.resolve()) for each in theories)
    flags = llm_options.StrategyFlags(strategy, rechecks, constraints)
    choices = llm_options.repair_options(flags, llm, intent=intent, trace=trace, budget=budget)

    from eventb_repair.chat.opening import run_chat
    from eventb_repair.chat.screen import Screen
    from eventb_repair.render.terminal import console

    run_chat(
        record,
        choices,
        Screen(console(), ascii_only=ascii_only),
        machine=machine,
        only=only or (),
        keep=keep or (),
        accept_all=yes,
        prover=options.prover_settings(timeout, jobs, no_cache),
        rodin_proofs=not ignore_rodin_proofs,
    )


def _record(words: list[str], resume: bool) -> "ChatRecord":
    from agent.chat_store import ChatRecord, find_record

    if not resume:
        if len(words) != 1:
            raise typer.BadParameter("give one PROJECT, or --resume")
        return ChatRecord(str(Path(words[0]).resolve()))
    projects = [Path(word) for word in words if Path(word).exists() or Path(word).name != word]
    ids = [word for word in words if Path(word) not in projects]
    if len(projects) > 1 or len(ids) > 1:
        raise typer.BadParameter("with --resume, give at most a PROJECT that exists and an ID")
    record = find_record(ids[0] if ids else None, projects[0] if projects else None)
    if projects and str(projects[0].resolve()) != record.project:
        if Path(record.project).exists():
            raise typer.BadParameter(f"the conversation {record.id} is about another project")
        record.project = str(projects[0].resolve())  # it has moved
    return record
