"""What the methods for hard goals share: they turn a subgoal into others, which z3 then proves.

A plan is sound if each state that refutes the subgoal gives one that refutes one of its cases.
In such a state every hypothesis is defined and true, and the conclusion is defined and false.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from eventb.formula import (
    Apply,
    Binder,
    Formula,
    Name,
    Op,
    conj,
    forall,
    free_names,
    holds_sets,
    implies,
    substitute,
    walk,
    well_definedness,
)
from eventb.prover.tactics import portfolio
from eventb.prover.tactics.goals import Splitter, Subgoal
from eventb.prover.tactics.laws import Law
from eventb.prover.tactics.portfolio import ProofAttempt
from eventb.prover.tactics.terms import all_ground_terms


class ProofPlan(NamedTuple):
    cases: Sequence[Subgoal]
    attempts: Sequence[ProofAttempt] = portfolio.PLANNED
    first_order: bool = True
    """Whether to leave out the hypotheses about all sets, which lead the solver astray."""


@dataclass(frozen=True)
class ProofSituation:
    """A subgoal that has resisted, with the hypotheses that bear on it."""

    part: Subgoal
    local: Sequence[Formula]
    far: Sequence[Formula]
    splitter: Splitter

    @property
    def goal(self) -> Formula:
        return self.part.conclusion

    @cached_property
    def near(self) -> list[Formula]:
        return [*self.part.premises, *self.local]

    @cached_property
    def hypotheses(self) -> list[Formula]:
        return list(dict.fromkeys([*self.near, *self.part.earlier, *self.far]))

    @cached_property
    def goal_terms(self) -> list[Formula]:
        return all_ground_terms([self.goal, *self.part.premises])

    @cached_property
    def terms(self) -> list[Formula]:
        """The ground terms, those of the goal first."""
        return all_ground_terms([self.goal, *self.hypotheses])

    @cached_property
    def goal_names(self) -> list[Name]:
        return [term for term in self.goal_terms if isinstance(term, Name) and not term.is_carrier]

    def assuming(self, facts: Iterable[Formula], goal: Formula | None = None) -> Subgoal:
        premises = (part for fact in facts for part in self.splitter.assume(fact))
        return Subgoal(self.part.earlier, (*self.part.premises, *premises), goal or self.goal)

    def law(self, law: Law, **values: Formula) -> Formula:
        """The law for these values, with new names for what it says exists."""
        return self.witnessed(instance(law.of(**values).predicate, values))

    def witnessed(self, fact: Formula) -> Formula:
        match fact:
            case Apply(Op.IMPLIES, (premise, conclusion)):
                return implies(premise, self.witnessed(conclusion))
            case Apply(Op.AND, parts):
                return conj(map(self.witnessed, parts))
            case Binder(Op.EXISTS):
                return conj(self.splitter.assume(fact))
        return fact


def instance(body: Formula, values: Mapping[str, Formula]) -> Formula:
    """What a predicate that holds of all values says of these, if they are defined."""
    return implies(conj(map(well_definedness, values.values())), substitute(body, values))


def partial_instance(universal: Binder, values: Mapping[str, Formula]) -> Formula:
    """The universal predicate with values for some of its names."""
    rest = (name for name in universal.names if name.name not in values)
    return instance(forall(rest, universal.predicate), values)


def unless_undefined(predicate: Formula) -> Formula:
    """A predicate that is always defined, and is false just where this one is defined and false."""
    return implies(well_definedness(predicate), predicate)


def is_second_order(hypothesis: Formula) -> bool:
    return any(
        isinstance(node, Binder)
        and node.op is Op.FORALL
        and any(holds_sets(name.type) for name in node.names)
        for node in walk(hypothesis)
    )


def mentions(formula: Formula, names: Iterable[Name]) -> bool:
    return any(name.name in free_names(formula) for name in names)
