"""The options that choose a strategy and an LLM, in groups that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agent.settings import SETTINGS, LlmChoices, LlmSettings
from eventb_repair.cli.options import positive

if TYPE_CHECKING:
    from agent.strategies import RepairOptions


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


Intent = Annotated[str | None, _option("TEXT", "Tell the LLM what the model should do.")]
Rechecks = Annotated[
    int, typer.Option(metavar="N", min=0, help="Prover runs that the LLM gets after its first.")
]
Constraints = Annotated[
    str, _option("LIST", "The LLM's guidance: C1 format, C2 syntax, C3 where names occur; or none.")
]
SearchBudget = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", callback=positive, help="End a search with its best so far."),
]
TraceFile = Annotated[Path | None, _option("FILE", "Write the trace here.")]


LlmFlags = LlmChoices


@dataclass(frozen=True)
class StrategyFlags:
    strategy: Annotated[
        str,
        _option(
            "NAME", "symbolic, agent, hybrid or paper; auto is hybrid with an LLM, else symbolic."
        ),
    ] = "auto"
    rechecks: Rechecks = 2
    constraints: Constraints = "C1,C2,C3"
    by_kind: Annotated[
        bool,
        typer.Option(
            "--by-kind", help="For paper: ask for guards, actions and invariants separately."
        ),
    ] = False


def repair_options(strategy: StrategyFlags, llm: LlmFlags, **others: Any) -> "RepairOptions":
    from agent.strategies import RepairOptions, parse_constraints

    chosen: dict[str, Any] = asdict(strategy) | {
        "constraints": parse_constraints(strategy.constraints)
    }
    return RepairOptions(**chosen, **asdict(llm), **others)


def _flag(parameter: inspect.Parameter) -> inspect.Parameter:
    """The parameter, as an option if it is an LLM setting."""
    if parameter.name not in SETTINGS:
        return parameter
    about, default = SETTINGS[parameter.name].metadata, getattr(LlmSettings, parameter.name)
    text = about["help"] + (f" Default: {default:g}." if default else "")
    option = _option(about["kind"].metavar, text)
    return parameter.replace(annotation=Annotated[parameter.annotation, option])


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command one option for each field of its `LlmFlags` or `StrategyFlags` parameter."""
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for parameter in inspect.signature(command).parameters.values():
        if parameter.annotation in (LlmFlags, StrategyFlags):
            groups[parameter.name] = parameter.annotation
            parameters += map(_flag, inspect.signature(parameter.annotation).parameters.values())
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def flat(**values: Any) -> None:
        gathered = {
            name: group(**{field: values.pop(field) for field in group.__dataclass_fields__})
            for name, group in groups.items()
        }
        command(**values, **gathered)

    by_name = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    flat.__dict__["__signature__"] = inspect.Signature(by_name)
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flat
