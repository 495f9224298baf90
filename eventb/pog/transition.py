"""What an event does to the state, as substitutions and before-after hypotheses.

A deterministic action or witness is substituted into the goal. Any other leaves a primed name or
an abstract parameter free there, and its predicate becomes a hypothesis.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from eventb.formula import (
    Apply,
    Becomes,
    Formula,
    Name,
    Op,
    before_after,
    free_names,
    substitute,
)
from eventb.static import CheckedClause, CheckedEvent, MachineState

AfterValues = tuple[tuple[str, Formula], ...]


def witnessed_value(witness: CheckedClause) -> Formula | None:
    """E, if the witness for w is `w = E` and E does not use w."""
    match witness.formula:
        case Apply(Op.EQ, (Name(witness.label), value)) if witness.label not in free_names(value):
            return value
    return None


def apply(formula: Formula, values: Mapping[str, Formula]) -> Formula:
    """Substitution at a cost that does not grow with the number of values."""
    used = {name: values[name] for name in free_names(formula) if name in values}
    return substitute(formula, used) if used else formula


class Transition:
    def __init__(self, state: MachineState, event: CheckedEvent) -> None:
        self._variables = state.variables
        self.assigned: dict[str, Formula] = {}
        """Each variable that the event assigns, with its new value or its primed name."""
        self._choices: list[Formula] = []
        self._choice_of: dict[str, int] = {}
        for action in event.actions:
            targets = action.assignment.targets
            if action.assignment.kind is Becomes.EQUAL:
                names = (target.name for target in targets)
                self.assigned.update(zip(names, action.assignment.values, strict=True))
                continue
            self.assigned.update((target.name, target.primed()) for target in targets)
            predicate = before_after(action.assignment)
            for name in free_names(predicate):
                if name.endswith("'"):
                    self._choice_of[name] = len(self._choices)
            self._choices.append(predicate)

        self.witnessed: dict[str, Formula] = {}
        """The values of abstract parameters and primed abstract variables."""
        self.open_witnesses: list[CheckedClause] = []
        for witness in event.witnesses:
            value = witnessed_value(witness)
            if value is None:
                self.open_witnesses.append(witness)
            else:
                self.witnessed[witness.label] = value

        self.abstractly_assigned: set[str] = set()
        self._vanished: dict[str, Formula] = {}
        for action in event.abstract[0].actions if event.abstract else ():
            assignment = action.assignment
            for index, target in enumerate(assignment.targets):
                self.abstractly_assigned.add(target.name)
                if target.name in state.vanished:
                    definite = assignment.kind is Becomes.EQUAL
                    value = assignment.values[index] if definite else target.primed()
                    self._vanished[target.name] = self.concrete(value)

    def after(self, formula: Formula) -> tuple[Formula, AfterValues]:
        """The formula in the state after the event, and the values that were put in."""
        values = {}
        for name in free_names(formula):
            value = self.assigned.get(name) or self._vanished.get(name)
            if value is not None:
                values[name] = value
        return substitute(formula, values), tuple(values.items())

    def concrete(self, formula: Formula) -> Formula:
        """A formula of the abstract event, in terms of the concrete one."""
        return self.unprimed(apply(formula, self.witnessed))

    def unprimed(self, formula: Formula) -> Formula:
        """The formula with each after-value of a concrete variable put in, where it is known."""
        values = {}
        for name, node in free_names(formula).items():
            if name.endswith("'") and (stem := name[:-1]) in self._variables:
                values[name] = self.assigned.get(stem) or Name(stem, node.type)
        return substitute(formula, values) if values else formula

    def choices(self, names: Iterable[str]) -> list[Formula]:
        """The before-after predicates that say something of these after-values."""
        found = {self._choice_of[name] for name in names if name in self._choice_of}
        return [self._choices[index] for index in sorted(found)]

    def hypotheses(self, goal: Formula) -> list[Formula]:
        """The witnesses and before-after predicates that bear on a goal."""
        names = free_names(goal)
        witnesses = [self.unprimed(w.formula) for w in self.open_witnesses if w.label in names]
        used = [*names, *(name for witness in witnesses for name in free_names(witness))]
        return witnesses + self.choices(used)
