"""A counterexample to induction in words, with the part of it that looks unreachable."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations
from textwrap import shorten

from eventb.evaluator import EvaluationError, State, element_names, value_text
from eventb.explore import stated_axioms
from eventb.formula import free_names
from eventb.inference.language.signature import MachineSignature
from eventb.inference.runs import Runs
from eventb.pog import Sequent
from eventb.refuter import enumerated_constants
from eventb.static import CheckedMachine

_LARGEST_PART = 4
_LONGEST_VALUE = 120
_MOST_VARIABLES = 12


def counterexample_text(
    signature: MachineSignature, runs: Runs, sequent: Sequent, state: State
) -> str:
    """The values that a sequent reads, and the fewest of them that no run brought together."""
    machine = signature.machine
    read = list(
        dict.fromkeys(n for each in sequent.failure for n in free_names(each) if n in state)
    )
    text = f"where {', '.join(values_text(machine, state, read)) or 'the invariants hold'}."
    variables = [name for name in read if name in signature.variables][:_MOST_VARIABLES]
    reached = runs.beside(state)
    for count in range(1, _LARGEST_PART + 1) if reached else ():
        for part in combinations(variables, count):
            with suppress(EvaluationError):
                if not any(all(each[name] == state[name] for name in part) for each in reached):
                    values = " with ".join(values_text(machine, state, part))
                    return f"{text} No run reached {values}."
    return text


def values_text(machine: CheckedMachine, state: State, names: Sequence[str]) -> list[str]:
    """An equation for each name, unless an element is called after it."""
    listed = enumerated_constants(stated_axioms(machine.contexts).predicates)
    elements = element_names(state, listed)
    shown = ((name, value_text(state[name], elements)) for name in names if name in state)
    return [
        f"{name} = {shorten(text, _LONGEST_VALUE, placeholder=' …')}"
        for name, text in shown
        if name != text
    ]
