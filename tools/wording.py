"""Edits and POs in one line each, for the LLM, the trace and the chat."""

from eventb.formula import displayable
from eventb.model import Edit, Problem


def edit_text(edit: Edit) -> str:
    """For example `add guard m0/enter/grd2: n < cap`."""
    return f"{edit.op} {edit.noun} {place_text(edit)}: {one_line(edit.text)}".removesuffix(": ")


def place_text(edit: Edit) -> str:
    return "/".join(part for part in (edit.machine, edit.event, edit.label) if part is not None)


def key_text(key: tuple[str, str]) -> str:
    return "/".join(key)


def problem_text(problem: Problem) -> str:
    return f"{problem.component}/{problem.element}: {displayable(problem.message)}"


def one_line(formula_text: str) -> str:
    return " ".join(displayable(formula_text).split())


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def squeezed(formula_text: str) -> str:
    """Equal for two copies of a formula that differ in their spaces."""
    return "".join(displayable(formula_text).split())
