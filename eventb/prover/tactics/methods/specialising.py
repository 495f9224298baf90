"""Saying the hypotheses of the goal's own names, and naming what they then say exists."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from eventb.formula import Apply, Binder, Formula, Name, Op, conjuncts, free_names, substitute
from eventb.prover.tactics import portfolio
from eventb.prover.tactics.methods.plans import ProofPlan, ProofSituation, instance

_MOST_INSTANCES = 3
_MOST_WITNESSES = 3
_ALIKE = 0.3


def by_specialising(at: ProofSituation) -> Iterator[ProofPlan]:
    """Plans with those facts. An invariant mostly holds of a value because it did before."""
    facts = [*islice(_at_own_names(at), _MOST_INSTANCES), *_detached(at)]
    if not facts:
        return
    known = {name for each in (at.goal, *at.hypotheses) for name in free_names(each)}
    at = replace(at, part=at.assuming(map(at.witnessed, facts)))
    match at.goal:
        case Binder(Op.EXISTS, (name,), body):
            named = (each for fact in at.part.premises for each in free_names(fact).values())
            new = dict.fromkeys(n for n in named if n.name not in known and n.type == name.type)
            for witness in islice(new, _MOST_WITNESSES):
                case = at.assuming((), substitute(body, {name.name: witness}))
                yield ProofPlan([case], portfolio.SPECIALISED)
    yield ProofPlan([at.part], portfolio.SPECIALISED)


def _at_own_names(at: ProofSituation) -> Iterator[Formula]:
    """The universal hypotheses that are most like the subgoal, said of its names."""
    names = {k: n for each in (at.goal, *at.part.premises) for k, n in free_names(each).items()}
    opened = [name for key, name in names.items() if "#" in key]

    def likeness(hypothesis: Binder) -> float:
        own = free_names(hypothesis).keys()
        shared = len(own & names.keys()) + len(hypothesis.names)
        return shared / (len(own - names.keys()) + len(names))

    universal = [h for h in at.hypotheses if isinstance(h, Binder) and h.op is Op.FORALL]
    for each in sorted(universal, key=likeness, reverse=True) if opened else ():
        values = {bound.name: _namesake(bound, opened) for bound in each.names}
        if likeness(each) >= _ALIKE and all(values.values()):
            yield instance(each.predicate, {key: value for key, value in values.items() if value})


def _namesake(bound: Name, opened: list[Name]) -> Name | None:
    """A bound name keeps its stem when the goal is opened, and gains a digit if it clashed."""
    alike = (
        name for name in opened if name.type == bound.type and name.name.startswith(bound.name)
    )
    return min(alike, key=lambda name: len(name.name.partition("#")[0]), default=None)


def _detached(at: ProofSituation) -> Iterator[Formula]:
    """The existential conclusions of the implications whose premises are hypotheses."""
    stated = set(at.hypotheses)
    for each in at.hypotheses:
        match each:
            case Apply(Op.IMPLIES, (premise, Binder(Op.EXISTS) as conclusion)):
                if stated.issuperset(conjuncts(premise)):
                    yield conclusion
