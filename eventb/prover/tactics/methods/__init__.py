"""Proving what the solver can't on its own: each method makes plans, if the goal has its shape."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from eventb.formula import Apply, Formula, Name, Op, PowerType, ProductType, make
from eventb.prover.tactics import portfolio
from eventb.prover.tactics.goals import Subgoal
from eventb.prover.tactics.hypothesis_index import HypothesisIndex
from eventb.prover.tactics.methods import induction, second_order, specialising, witnesses
from eventb.prover.tactics.methods.plans import ProofPlan, ProofSituation, is_second_order
from eventb.prover.tactics.problems import View, relevant
from eventb.prover.tactics.proofs import ProofSearch
from eventb.prover.tactics.terms import operators

Method = Callable[[ProofSituation], Iterator[ProofPlan]]

_MOST_HYPOTHESES = 60


def by_regions(at: ProofSituation) -> Iterator[ProofPlan]:
    if any(Op.CARD in operators(each) for each in (at.goal, *at.hypotheses)):
        yield ProofPlan([at.part], portfolio.BY_REGIONS, first_order=False)


ON_THE_WHOLE: tuple[Method, ...] = (
    witnesses.by_listing,
    specialising.by_specialising,
    witnesses.by_extremes,
    witnesses.by_witnesses,
    witnesses.by_laws,
    witnesses.by_single_updates,
    by_regions,
    induction.over_finite_sets,
)
ON_MEMBERS: tuple[Method, ...] = (induction.over_integers, second_order.by_instances)
"""These take an inclusion as a claim about any one member."""


class Methods:
    """The methods at work on the subgoals of one search."""

    def __init__(self, search: ProofSearch) -> None:
        self._search = search

    def specialise(self, part: Subgoal) -> bool:
        """Whether the cheapest of the methods proves the subgoal."""
        return any(map(self._carry_out, self._plans(part, [specialising.by_specialising])))

    def prove(self, part: Subgoal) -> bool:
        if any(map(self._carry_out, self._plans(part, ON_THE_WHOLE))):
            return True
        parts = list(_by_members(self._search, part))
        if not any(next(self._plans(each, ON_MEMBERS), None) for each in parts):
            return False
        return all(
            (each != part and self._carry_out(ProofPlan([each], portfolio.INSTANTIATED)))
            or any(map(self._carry_out, self._plans(each, ON_MEMBERS)))
            for each in parts
        )

    def _plans(self, part: Subgoal, methods: Sequence[Method]) -> Iterator[ProofPlan]:
        search = self._search
        far = relevant(search.shared, [part.conclusion, *part.premises], search.local, View(2))
        if search.shared.size <= portfolio.FEW_HYPOTHESES:
            far += search.shared.hypotheses()
        far = list(dict.fromkeys(far))[:_MOST_HYPOTHESES]
        at = ProofSituation(part, search.local, far, search.splitter)
        return (plan for method in methods for plan in method(at))

    def _carry_out(self, plan: ProofPlan) -> bool:
        search = self._search
        shared, local = search.shared, search.local
        if plan.first_order:
            local = [each for each in local if not is_second_order(each)]
            if any(map(is_second_order, every := shared.hypotheses())):
                shared = HypothesisIndex(None, (h for h in every if not is_second_order(h)))
        return search.prove_cases(plan.cases, plan.attempts, shared, local)


def _by_members(search: ProofSearch, part: Subgoal) -> Iterator[Subgoal]:
    """The subgoal, with an inclusion or an equation of sets said of an arbitrary member."""
    match part.conclusion:
        case Apply(Op.EQ | Op.SUBSET_EQ as op, (a, b)) if isinstance(a.type, PowerType):
            inclusions: list[tuple[Formula, Formula]] = [(a, b), (b, a)][: 1 + (op is Op.EQ)]
            for small, large in inclusions:
                member = search.splitter.member(a.type.element)
                inside = make(Op.IN, member, small)
                match small:
                    case Apply(Op.RAN, (Name(key, PowerType(ProductType(left))) as function,)):
                        if key in HypothesisIndex(search.shared, search.local).functions:
                            place = search.splitter.member(left)
                            member = make(Op.CALL, function, place)
                            inside = make(Op.IN, place, make(Op.DOM, function))
                premises = (*part.premises, inside)
                yield Subgoal(part.earlier, premises, make(Op.IN, member, large))
        case _:
            yield part
