"""The typings that a variable has in every run."""

from __future__ import annotations

from contextlib import suppress

from eventb.evaluator import EvaluationError, State
from eventb.explore import RandomWalk, system_of
from eventb.formula import INT, Formula, Name
from eventb.inference.language.facts import Facts
from eventb.inference.language.tables import StateTable
from eventb.inference.language.vocabulary import AtomVocabulary
from eventb.inference.runs import runs_of
from eventb.static import CheckedMachine

_MOST_NAMES = 20
_STARTS, _STEPS = 60, 4


def typings(machine: CheckedMachine, variable: Name) -> list[Formula]:
    """The strictest first: the one that most changes to the variable's value make false."""
    if not system_of(machine).faithful or not (runs := runs_of(machine)).tables:
        return []
    signature, table = runs.signature, runs.tables[0]
    names = [name for name, node in signature.names.items() if not node.is_carrier]
    if variable.type == INT:  # Its bounds by other variables are not a part of its typing.
        names = [name for name in names if name == variable.name or name not in signature.variables]
    vocabulary = AtomVocabulary(signature, signature.nearest([variable.name], names, _MOST_NAMES))
    costs = {f: cost for f, cost in Facts(vocabulary, table).typings(variable) if table.always(f)}
    walk = RandomWalk([], {variable.name: variable})
    changed: list[State] = []
    for state in table.states[:_STARTS]:
        with suppress(EvaluationError):
            for _ in range(_STEPS):
                changed.append(state := walk.step(state, [variable.name]) or state)
    noise = StateTable(changed)
    return sorted(costs, key=lambda each: (noise.where(each).bit_count(), costs[each]))
