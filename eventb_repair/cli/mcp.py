"""The `mcp` command."""

from typing import Annotated

import typer

from eventb_repair.cli import llm_options, options


def mcp(
    project: options.ProjectPath,
    force: Annotated[
        bool, typer.Option("--force", help="Let `save` write edits that draw an objection too.")
    ] = False,
    only: options.Only = None,
    keep: options.Keep = None,
    budget: llm_options.SearchBudget = 30,
    trace: llm_options.TraceFile = None,
    timeout: options.Timeout = None,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    ignore_rodin_proofs: options.IgnoreRodinProofs = False,
    theories: options.Theories = None,
) -> None:
    """Serve the repair tools to your own assistant.

    The assistant starts this command, and speaks the Model Context Protocol on its standard input
    and output.

    \b
    Example:
      eventb-repair mcp my-project
    """
    from agent.strategies import RepairOptions
    from eventb_repair.api.sessions import open_session
    from eventb_repair.mcp_server import serve

    choices = RepairOptions("symbolic", project_path=project, trace=trace, budget=budget)
    prover = options.prover_settings(timeout, jobs, no_cache)
    with open_session(
        "mcp",
        choices,
        None,
        prover,
        not ignore_rodin_proofs,
        only=only or (),
        keep=keep or (),
        theories=theories or (),
    ) as session:
        serve(session, force=force)
        session.finish()
