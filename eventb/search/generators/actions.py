"""Actions under which no PO fails in any sampled state."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from functools import cached_property
from itertools import product

from eventb.drafting.clauses import ClauseTree, renamed
from eventb.drafting.neighbours import neighbours
from eventb.drafting.simplification import is_roundabout, simplified
from eventb.evaluator import (
    EvaluationError,
    State,
    Value,
    compile_assignment,
    evaluate,
    settled,
)
from eventb.formula import (
    TOP,
    Assignment,
    Becomes,
    Name,
    before_after,
    conj,
    free_names,
)
from eventb.pog import Kind, Obligation
from eventb.search.po_tests import Test, failure_test, fingerprint, glance
from eventb.search.ranking.action_effects import ActionEffect, ActionRewrite, Results
from eventb.search.ranking.candidates import Candidate, Outline, Placement
from eventb.search.ranking.forms import ActionForm, ClauseOrigin, Replacement, length
from eventb.search.ranking.registry import Traits, combined, measure
from eventb.search.ranking.similarity import Surroundings, key_of
from eventb.search.samples import Samples
from eventb.search.site import Site, actions_among
from eventb.search.synthesis.borrowing import reads
from eventb.search.synthesis.gluing import Glue
from eventb.search.synthesis.preconditions import weakest
from eventb.search.synthesis.updates import enumerated, solved
from eventb.search.synthesis.vocabulary import Vocabulary

_SPELLINGS = 3
_MOST_EACH = 10
"""How many of the actions for one variable are tried with those for the others."""
_MOST_COMBINATIONS = 5000
_MOST_TOGETHER = 400


class Actions:
    """The actions for some variables that the event leaves alone.

    The POs are generated once, for an action that leaves those variables' after-values open.
    """

    def __init__(
        self,
        samples: Samples,
        targets: Sequence[Name],
        model: Surroundings,
        vocabulary: Vocabulary,
        *,
        replaces: str | None = None,
        wrong: Assignment | None = None,
    ) -> None:
        self.samples = samples
        self._site = site = samples.site
        self._targets = tuple(targets)
        self._model = model
        self._vocabulary = vocabulary
        self._replaces = replaces
        self._wrong = wrong
        self._near = actions_among(neighbours(wrong, site.scope)) if wrong else []
        anything = Assignment(Becomes.SUCH_THAT, self._targets, (TOP,))
        self._open_site = opened = site.edited(site.additions([anything]))
        primes = {f"{target.name}'" for target in targets}
        self._tests: list[tuple[set[str], Test]] = []
        self._goals: list[Obligation] = []
        for po in opened.obligations if opened else ():
            if opened and not opened.is_of_guard(po):
                used = primes & free_names(conj([*po.sequent.local, po.sequent.goal])).keys()
                self._tests.append((used, failure_test(opened, po, site.names.keys() | primes)))
                self._goals += [po] if used and po.kind is not Kind.FIS else []
        self._verdicts: dict[tuple[int, tuple[str, ...], tuple[Value, ...]], bool] = {}
        self._order: list[int] = []
        """The states, first those that last ruled out an action: they will rule out the next."""
        self._survivors: dict[Name, list[Assignment]] = {}

    def candidates(self) -> list[Candidate]:
        if self._open_site is None or not self._passes((), ()):
            return []
        options = [self._ranked(target) for target in self._targets]
        found = options[0] if len(options) == 1 else self._together(options)
        whole = [each for each in self._written if set(each.targets) == set(self._targets)]
        extras = [each for each in whole if len(each.targets) > 1] + self._anything_safe
        results = ((each, self._results([each])) for each in extras)
        return found + [self._candidate(each, r) for each, r in results if r is not None]

    @cached_property
    def _written(self) -> list[Assignment]:
        model = self._model
        return [*model.above.actions, *model.below.actions, *model.beside.actions, *self._near]

    @cached_property
    def _glue(self) -> Glue:
        return Glue(self._site, self.samples.enabled)

    @cached_property
    def _derived(self) -> list[Assignment]:
        goals = [self._glue.concrete(po.sequent.goal) for po in self._goals]
        found = (each for target in self._targets for each in solved(target, goals))
        return [each for each in found if _is_readable(each, self._site)]

    @cached_property
    def _derived_keys(self) -> set[ClauseTree]:
        return set(map(key_of, self._derived))

    def _proposals(self, target: Name) -> list[Assignment]:
        found = [part for each in self._written for part in _split(each)]
        # What one variable undergoes in another event, one of the same type may undergo here.
        found += [
            action
            for each in found
            if each.targets[0].type == target.type
            for action in actions_among([renamed(each, {each.targets[0].name: target})])
        ]
        found = [*found, *self._derived]
        if self.samples.enabled:
            found += enumerated(target, self._vocabulary)
        return [
            each
            for each in dict.fromkeys(found)
            if each.targets == (target,) and each.values != (target,) and each != self._wrong
            if _is_readable(each, self._site)
        ]

    def _ranked(self, target: Name) -> list[Candidate]:
        pool = self._survivors.get(target)
        suggested = {*self._written, *self._derived}
        classes: dict[object, tuple[Results, list[Assignment]]] = {}
        for action in self._proposals(target) if pool is None else pool:
            if pool is None and self.samples.budget.spent:
                break
            if (results := self._results([action])) is not None:
                classes.setdefault(fingerprint(results), (results, []))[1].append(action)
        self._survivors[target] = [action for _, each in classes.values() for action in each]
        found = []
        for results, members in classes.values():
            listed = sorted((each for each in members if each not in suggested), key=length)
            plain = [each for each in listed[: 2 * _SPELLINGS] if not is_roundabout(each.values[0])]
            chosen = [each for each in members if each in suggested] + plain[:_SPELLINGS]
            found += [self._candidate(each, results) for each in chosen]
        return found

    def _together(self, options: list[list[Candidate]]) -> list[Candidate]:
        most = max(1, min(_MOST_EACH, round(_MOST_COMBINATIONS ** (1 / len(options)))))
        best = [_distinct(each)[:most] for each in options]
        choices = heapq.nsmallest(
            _MOST_TOGETHER, product(*best), key=lambda choice: sum(each.cost for each in choice)
        )
        found = []
        for choice in choices:
            actions = tuple(actions_among(c for each in choice for c in each.clauses))
            if (results := self._results(actions)) is not None:
                traits = combined([each.traits for each in choice])
                effect = fingerprint(results) or actions
                found.append(self._placed(actions, traits, len(choice), self._targets, effect))
        return found

    @cached_property
    def _anything_safe(self) -> list[Assignment]:
        """The last resort: any after-values with which the POs hold."""
        assert self._open_site is not None
        primed = {f"{target.name}'": target.primed() for target in self._targets}
        site = self._open_site
        conditions = [weakest(site, po, known=primed) for po in self._goals]
        condition = self._glue.concrete(simplified(conj(conditions)))
        predicates = [condition]
        wrong = self._wrong
        if wrong and wrong.targets == self._targets and wrong.kind is not Becomes.EQUAL:
            predicates.append(conj([before_after(wrong), condition]))
        actions = [Assignment(Becomes.SUCH_THAT, self._targets, (each,)) for each in predicates]
        return [action for action in actions if conditions and _is_readable(action, self._site)]

    def _results(self, actions: Sequence[Assignment]) -> Results | None:
        """Their after-values; None if they are ill defined, are infeasible, or break a PO."""
        names = tuple(f"{target.name}'" for action in actions for target in action.targets)
        states, order = self.samples.enabled, self._order
        order[:0] = range(len(order), len(states))
        results = {}
        try:
            for index in order:
                state = states[index]
                choices = [_after_values(action, state) for action in actions]
                joined = choices[0] if len(choices) == 1 else _joined(choices)
                if not joined or not all(self._allows(index, names, each) for each in joined):
                    order.insert(0, order.pop(order.index(index)))
                    return None
                results[index] = joined
        except EvaluationError:
            return None
        return tuple(results[index] for index in range(len(states)))

    def _passes(self, names: tuple[str, ...], values: tuple[Value, ...]) -> bool:
        return all(self._allows(at, names, values) for at in range(len(self.samples.enabled)))

    def _allows(self, index: int, names: tuple[str, ...], values: tuple[Value, ...]) -> bool:
        """Whether the POs that use no open after-value but these hold in the indexed state."""
        key = index, names, values
        if key not in self._verdicts:
            state = {**self.samples.enabled[index], **dict(zip(names, values, strict=True))}
            tests = (t for used, t in self._tests if used <= set(names) and (used or not names))
            self._verdicts[key] = not any(test(state) for test in tests)
        return self._verdicts[key]

    def _candidate(self, action: Assignment, results: Results) -> Candidate:
        origin = ClauseOrigin.GOAL if key_of(action) in self._derived_keys else ClauseOrigin.LISTED
        count = 1
        if action in self._anything_safe:
            origin, count = origin | ClauseOrigin.LAST_RESORT, len(action.targets)
        effect = ActionEffect(action, results, self.samples)
        traits = measure(ActionForm(action, self._model, origin), effect)
        if wrong := self._wrong:
            traits |= measure(
                Replacement(wrong, self._model, action in self._near),
                ActionRewrite(wrong, effect, self.samples, self._model.peers),
            )
        return self._placed(
            (action,), traits, count, action.targets, fingerprint(results) or action
        )

    def _placed(
        self, actions: tuple[Assignment, ...], traits: Traits, count: int, *effect: object
    ) -> Candidate:
        placement = Placement.REWRITES if self._wrong else Placement.ADDS
        traits |= measure(Outline("action", placement, count))
        label = self._replaces
        return Candidate(actions, "action", label, placement, traits, (label, *effect))


def _after_values(action: Assignment, state: State) -> tuple[tuple[Value, ...], ...]:
    if action.kind is Becomes.EQUAL:
        return (tuple([settled(evaluate(value, state)) for value in action.values]),)
    return tuple(compile_assignment(action)(state, glance()))


def _joined(choices: list[tuple[tuple[Value, ...], ...]]) -> tuple[tuple[Value, ...], ...]:
    return tuple(sum(parts, ()) for parts in product(*(each[:4] for each in choices)))


def _split(action: Assignment) -> list[Assignment]:
    if action.kind is not Becomes.EQUAL:
        return [action] if len(action.targets) == 1 else []
    pairs = zip(action.targets, action.values, strict=True)
    return [Assignment(Becomes.EQUAL, (target,), (value,)) for target, value in pairs]


def _is_readable(action: Assignment, site: Site) -> bool:
    return all(map(site.can_read, reads(action).values()))


def _distinct(candidates: list[Candidate]) -> list[Candidate]:
    best: dict[object, Candidate] = {}
    for candidate in sorted(candidates, key=lambda each: each.cost):
        best.setdefault(candidate.meaning, candidate)
    return list(best.values())
