"""The kinds of change that an event may get, in the order in which they are worth looking at."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, islice
from math import inf

from eventb.formula import Assignment, Name, conj, free_names, neg
from eventb.search import tuning
from eventb.search.generators.actions import Actions
from eventb.search.generators.guard_sources import GuardSources
from eventb.search.generators.guards import Guards
from eventb.search.masks import is_idle
from eventb.search.ranking.action_effects import ActionRewrite
from eventb.search.ranking.candidates import Candidate, Outline, Placement
from eventb.search.ranking.registry import measure
from eventb.search.ranking.similarity import Peers, Surroundings
from eventb.search.samples import Samples, focus_of
from eventb.search.site import Site
from eventb.search.synthesis.vocabulary import Vocabulary

_MOST_TARGETS = 12
_MOST_PAIRS = 10
_FEW = 4
"""Up to so many variables are also tried all at once."""


@dataclass(frozen=True, eq=False)
class Family:
    """Candidates of one kind. Asked again, it leaves out those that newer samples refute."""

    samples: Samples
    candidates: Callable[[], list[Candidate]]


Stage = tuple[float, Callable[[], Iterator[Family]]]
"""The cost below which its candidates rarely come, and how to get them."""


def stages(samples: Samples, failing: Sequence[str], placeholder: str | None) -> list[Stage]:
    """An event's stages, in order. `placeholder` labels a guard that only types a parameter."""
    # Where every step that the event can take breaks a PO, a guard could only stop it for good.
    hopeless = bool(samples.enabled) and not samples.good
    guardable = not samples.site.event.is_initialisation and not hopeless
    guardable &= samples.site.may_edit("guard")

    @cache
    def guards() -> Guards:
        return Guards(GuardSources(samples, failing, placeholder))

    def one_clause() -> Iterator[Family]:
        if guardable:
            yield Family(samples, guards().single)
        if placeholder is None:
            yield from _actions(samples, failing, several=False)

    def several_guards() -> Iterator[Family]:
        if guardable:
            yield Family(samples, guards().compound)

    def actions(*, entailed: bool) -> Iterator[Family]:
        return _actions(samples, failing, several=True, entailed=entailed)

    extra = 0.0 if placeholder is None else tuning.SECOND_FAULT
    ordered: list[Stage] = [
        (-inf, one_clause),
        (tuning.SEVERAL_ACTIONS + extra, lambda: actions(entailed=False)),
        (tuning.REPLACED_ACTION + extra, lambda: _other_actions(samples, failing)),
        (tuning.REPLACED_GUARD + extra, lambda: _other_guards(samples, failing)),
        (tuning.SEVERAL_GUARDS, several_guards),
    ]
    last: Stage = (tuning.ENTAILED_ACTION + extra, lambda: actions(entailed=True))
    # An action that can have no effect is a sign of a wrong clause, not of a missing one.
    if any(is_idle(each.assignment, samples.enabled) for each in samples.site.event.actions):
        return [*((-inf, stage) for _, stage in ordered), last]
    return [*sorted(ordered, key=lambda stage: stage[0]), last]


def _actions(
    samples: Samples,
    failing: Sequence[str],
    *,
    several: bool,
    entailed: bool = False,
    replaces: str | None = None,
    wrong: Assignment | None = None,
) -> Iterator[Family]:
    """A family for each group of variables whose new actions could close the POs.

    With `entailed`, one of them is in no failing goal, but must follow one that is.
    """
    site = samples.site
    open_pos = [po for po in site.obligations if po.name in {*failing, *samples.failing}]
    if any(map(site.is_of_guard, open_pos)) or not site.may_edit("action"):
        return
    involved = [
        {name.rstrip("'") for name in free_names(conj([*po.sequent.local, po.sequent.goal]))}
        if len(po.sequent.local) > len(site.guards)
        else {name.rstrip("'") for name in free_names(po.sequent.goal)}
        for po in open_pos
    ]
    variables = [n for name, n in site.assignable.items() if any(name in e for e in involved)]
    groups: list[tuple[Name, ...]] = [(variable,) for variable in variables]
    model = Surroundings(site)
    if entailed:
        groups = [(each, other) for each in variables for other in _bound_to(each, site)]
        groups = [group for group in groups if group[1] not in variables]
    elif several:
        above = [target for each in model.above.actions for target in each.targets]
        written = [each.targets for each in (*model.above.actions, *model.beside.actions)]
        groups = [tuple(target for target in above if target.name in site.assignable)]
        groups += [each for each in written if all(t.name in site.assignable for t in each)]
        groups += (
            [tuple(variables)] if site.event.is_initialisation or len(variables) <= _FEW else []
        )
        groups = [group for group in [*groups, *combinations(variables, 2)] if len(group) > 1]
    elif wrong is not None and all(target.name in site.assignable for target in wrong.targets):
        groups.insert(0, wrong.targets)
    enough = [
        group
        for group in dict.fromkeys(groups)
        if all(any(target.name in each for target in group) for each in involved)
    ]
    if not enough:
        return
    focus = focus_of(site, (po.name for po in open_pos))
    goals = [po.sequent.goal for po in open_pos]
    vocabulary = Vocabulary(site, focus, goals, samples.enabled)
    for group in islice(enough, _MOST_PAIRS if several else _MOST_TARGETS):
        actions = Actions(samples, group, model, vocabulary, replaces=replaces, wrong=wrong)
        yield Family(samples, actions.candidates)


def _bound_to(variable: Name, site: Site) -> list[Name]:
    """The assignable variables that share an invariant with it."""
    groups = (free_names(each) for each in site.assumptions)
    names = {name for group in groups if variable.name in group for name in group}
    return [node for name, node in site.assignable.items() if name in names]


def _other_actions(samples: Samples, failing: Sequence[str]) -> Iterator[Family]:
    site = samples.site
    for action in site.event.actions:
        fixed = action.inherited or action.default or not site.may_edit("action", action.label)
        if fixed or (bare := site.without(action.label)) is None:
            continue
        others = Samples(bare, samples.budget)
        for state in (*samples.bad, *samples.good):
            others.add(state, wanted=True)
        # The POs that the action itself fails are gone with it, or are no longer the same.
        still = [] if others.enabled else failing
        yield from _actions(
            others, still, several=False, replaces=action.label, wrong=action.assignment
        )
        if not others.bad and not any(po.name in still for po in bare.obligations):
            traits = measure(
                Outline("action", Placement.REWRITES),
                ActionRewrite(action.assignment, None, others, Peers(bare)),
            )
            removal = Candidate(
                (), "action", action.label, Placement.REWRITES, traits, action.label
            )
            yield Family(others, [removal].copy)


def _other_guards(samples: Samples, failing: Sequence[str]) -> Iterator[Family]:
    site = samples.site
    idle = [a.assignment for a in site.event.actions if is_idle(a.assignment, samples.enabled)]
    for index, guard in enumerate(site.event.guards):
        fixed = guard.inherited or guard.theorem or not site.may_edit("guard", guard.label)
        if fixed or (bare := site.without(guard.label)) is None:
            continue
        others = Samples(bare, samples.budget)
        # Those that the guard shut out go first: the others alone would fill the room.
        for state in (*samples.blocked[index], *samples.bad, *samples.good):
            others.add(state)
        if samples.states and not samples.blocked[index]:
            others.solve([*bare.guards, neg(guard.formula)], 2)
        others.spread(others.states, focus_of(bare, failing), 300)
        guards = Guards(GuardSources(others, failing, guard.label, guard.formula), idle)
        yield Family(others, guards.single)
