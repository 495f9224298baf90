"""The `doctor` command."""

from pathlib import Path
from typing import Annotated

import typer

from eventb_repair.cli import llm_options, options


@llm_options.with_flag_groups
def doctor(
    project: Annotated[
        Path | None, typer.Argument(metavar="PROJECT", help="Also read this project's settings.")
    ] = None,
    *,
    as_json: options.AsJson = False,
    llm: llm_options.LlmFlags,
) -> None:
    """Say which solvers and LLM are in use, and test them.

    A configured LLM is asked for a tool call, and gets its result in a request as long as a
    repair's. They hold nothing of any model. Exits 0 if all is well, 1 if something is not,
    and 2 if the endpoint fails.

    \b
    Examples:
      eventb-repair doctor
      eventb-repair doctor --model qwen3 --base-url http://localhost:11434/v1
    """
    from dataclasses import asdict

    from agent.settings import load_settings
    from eventb_repair.api.doctor import DoctorJson, Health, examine
    from eventb_repair.render.progress import progress_bar
    from eventb_repair.render.terminal import console, line, print_json

    settings = load_settings(asdict(llm), project)
    with progress_bar("Examining"):
        findings = examine(settings)
    if as_json:
        print_json(asdict(DoctorJson(1, findings)))
    else:
        for each in findings:
            style = "" if each.health is Health.FINE else "red"
            console().print(line((f"{each.subject:<17}", "bold"), (each.text, style)))
    healths = {each.health for each in findings}
    raise typer.Exit(2 if Health.FAILED in healths else 1 if Health.POOR in healths else 0)
