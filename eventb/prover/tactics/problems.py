"""One attempt's view of a subgoal: the hypotheses chosen, and the lemmas added."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from eventb.formula import (
    TOP,
    Apply,
    Formula,
    Name,
    Op,
    PowerType,
    conjuncts,
    free_names,
    make,
    neg,
    size,
    substitute,
    well_definedness,
)
from eventb.prover.tactics.goals import Subgoal
from eventb.prover.tactics.hypothesis_index import HypothesisIndex
from eventb.prover.tactics.instances import instances_of
from eventb.prover.tactics.lemmas import lemmas_for
from eventb.prover.tactics.query import Dialect, Translation
from eventb.prover.tactics.regions import region_lemmas
from eventb.prover.tactics.relevance import declared_by, most_relevant
from eventb.prover.tactics.terms import MEASURES, operators

_MOST_HYPOTHESES = 600
_MOST_GROWTH = 200
_FEW = 16


class View(NamedTuple):
    """Which hypotheses and lemmas an attempt takes, and how it translates them."""

    reach: int | None = None
    """Through how many hypotheses a chosen one may be linked to the goal. None takes them all."""
    broad: bool = False
    """Whether any common name links a hypothesis, or only one that it is about."""
    narrow: bool = False
    """Whether links start at the goal alone, and not at the guards and actions too."""
    best: int = 0
    """If it is set, only so many of the most relevant are taken, be they guards or invariants."""
    ground: bool = False
    """Whether those are taken from the ones with no universal quantifier."""
    copies: int = 64
    """Into how many instances a quantifier over listed values may be expanded."""
    arrays: bool = False
    """Whether sets of sets are arrays, of which the solver knows more but not cheaply."""
    defined: bool = False
    """Whether to add all that follows from the sequent's being well defined."""
    unfold: bool = False
    """Whether to replace named sets by their definitions."""
    instances: int = 4
    """How many instances to spell out for each hypothesis that needs it."""
    sets: int = 12
    """How many sets to state counting lemmas for."""
    circles: int = 0
    """How many sets to draw in a Venn diagram, whose regions are then counted."""


class SmtProblem(NamedTuple):
    hypotheses: list[Translation]
    goal: Translation


def pose(
    shared: HypothesisIndex, local: Sequence[Formula], part: Subgoal, view: View, deadline: float
) -> SmtProblem | None:
    """A subgoal with its hypotheses and lemmas, translated; None if it can't be."""
    near = [*part.premises, *local]
    stated = [*near, *part.earlier]
    goal = part.conclusion
    if not view.best:
        far = [*part.earlier, *relevant(shared, [goal, *part.premises], local, view)]
    elif len(local) + shared.size > (_FEW if view.ground else view.best):
        own = [part for each in (*local, *part.earlier) for part in conjuncts(each)]
        wanted = [goal, *part.premises]
        best = most_relevant(wanted, own, shared.hypotheses(), view.best, ground=view.ground)
        near = [*part.premises, *(each for each in best if each in own)]
        far = [each for each in best if each not in own]
    else:
        return None  # It would leave nothing out.
    if view.unfold:
        goal, near, far = _unfolded(goal, near, far)
        stated += filter(declared_by, (*near, *far))  # A member of `P = A → B` is a function.
    dialect = Dialect(HypothesisIndex(shared, stated), view.copies, deadline, arrays=view.arrays)
    translated = dialect.translate(goal)
    if translated is None or not translated.parts:
        return SmtProblem([], translated) if translated else None
    found = instances_of(
        [neg(goal), *near, *far], [goal, *near], view.instances, 5 * view.instances
    )
    hypotheses = [*near, *found, *far]
    implied = [
        condition
        for each in (goal, *hypotheses)
        if view.defined
        or ((view.sets or view.circles) and not operators(each).isdisjoint(MEASURES))
        for condition in _conditions(each)
    ]
    lemmas = lemmas_for([goal], hypotheses, view.sets) if view.sets else []
    if view.circles:
        diagrams = region_lemmas([goal, *near, *found], far, view.circles)
        if not diagrams:
            return None
        lemmas += diagrams
    translations = dialect.translate_all([*hypotheses, *implied])
    translations += filter(None, (dialect.translate(*lemma) for lemma in lemmas))
    return SmtProblem(translations, translated)


def relevant(
    shared: HypothesisIndex, goal: Sequence[Formula], local: Sequence[Formula], view: View
) -> list[Formula]:
    """Shared hypotheses, those nearest to the goal first."""
    broad = view.broad or view.reach is None
    sources = goal if view.narrow else (*goal, *local)
    frontier = dict.fromkeys(name for each in sources for name in shared.subjects(each))
    reached: dict[str, None] = {}
    for _ in range(3 if view.reach is None else view.reach):
        reached |= frontier
        leads = (each for name in frontier for each in shared.leads(name, broad=broad))
        frontier = dict.fromkeys(each for each in leads if each not in reached)
    found = [each for name in reached for each in shared.linked(name, broad=broad)]
    if view.reach is None:
        return list(dict.fromkeys(found + shared.hypotheses()))
    if view.reach:
        # The sets and functions that came in last are of little use without their types.
        found += [
            each for name in frontier for each in shared.about(name) if declared_by(each) == name
        ]
    return list(dict.fromkeys(found))[:_MOST_HYPOTHESES]


@lru_cache(maxsize=5000)
def _conditions(predicate: Formula) -> list[Formula]:
    return [each for each in conjuncts(well_definedness(predicate)) if each != TOP]


def _unfolded(
    goal: Formula, near: list[Formula], far: list[Formula]
) -> tuple[Formula, list[Formula], list[Formula]]:
    """The formulas with named sets replaced by their definitions.

    A formula that would grow too large stays as it is, and so do the equations that it needs.
    """
    values, equations = _definitions([*near, *far])

    def unfold(formula: Formula) -> Formula:
        unfolded = substitute(formula, values)
        return unfolded if size(unfolded) <= size(formula) + _MOST_GROWTH else formula

    goal = unfold(goal)
    near, far = ([unfold(h) for h in group if h not in equations] for group in (near, far))
    left = {name for each in (goal, *near, *far) for name in free_names(each)}
    far += [
        make(Op.EQ, name, values[name.name]) for name in equations.values() if name.name in left
    ]
    return goal, near, far


def _definitions(hypotheses: Sequence[Formula]) -> tuple[dict[str, Formula], dict[Formula, Name]]:
    """For the sets that equations give: values that mention none of them, and those equations."""
    values: dict[str, Formula] = {}
    equations: dict[Formula, Name] = {}
    for hypothesis in hypotheses:
        match hypothesis:
            case Apply(Op.EQ, (Name(name, PowerType()) as defined, value)) if name not in values:
                value = substitute(value, values)
                if defined.is_carrier or name in free_names(value):
                    continue
                wider = {key: substitute(old, {name: value}) for key, old in values.items()}
                wider[name] = value
                if all(size(each) <= _MOST_GROWTH for each in wider.values()):
                    values = wider
                    equations[hypothesis] = defined
    return values, equations
