"""Actions under which no PO fails in any sampled state."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product

from eventb.drafting.clauses import Clause, renamed
from eventb.drafting.neighbours import neighbours
from eventb.drafting.simplification import is_roundabout, simplified
from eventb.evaluator import (
    EvaluationError,
    State,
    Value,
    compile_assignment,
    evaluate,
    holds,
    settled,
)
from eventb.formula import (
    TOP,
    Apply,
    Assignment,
    Becomes,
    Formula,
    Name,
    Number,
    Op,
    before_after,
    conj,
    free_names,
    size,
)
from eventb.pog import Kind, Obligation
from eventb.search.po_tests import Test, failure_test, fingerprint, glance
from eventb.search.ranking.behaviour import is_idle, uniformly
from eventb.search.ranking.candidates import Candidate, Features, combined
from eventb.search.ranking.similarity import Idiom, key_of
from eventb.search.samples import Samples
from eventb.search.site import Site
from eventb.search.synthesis.borrowing import reads
from eventb.search.synthesis.gluing import Glue
from eventb.search.synthesis.preconditions import weakest
from eventb.search.synthesis.updates import enumerated, solved
from eventb.search.synthesis.vocabulary import Vocabulary

_SPELLINGS = 3
_MOST_EACH = 10
"""Of the actions for one variable, how many are tried with those for the others."""
_MOST_TOGETHER = 400
_Results = tuple[tuple[tuple[Value, ...], ...], ...]
"""For each state, the after-values that an action allows."""


class Actions:
    """The actions for some variables that the event leaves alone.

    The POs are generated once, for an action that leaves those variables' after-values open.
    """

    def __init__(
        self,
        samples: Samples,
        targets: Sequence[Name],
        idiom: Idiom,
        vocabulary: Vocabulary,
        *,
        replaces: str | None = None,
        wrong: Assignment | None = None,
    ) -> None:
        self.samples = samples
        self._site = site = samples.site
        self._targets = tuple(targets)
        self._idiom = idiom
        self._vocabulary = vocabulary
        self._replaces = replaces
        self._wrong = wrong
        self._near = _assignments(neighbours(wrong, site.scope)) if wrong else []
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
        return found + [self._candidate([each], r) for each, r in results if r is not None]

    @cached_property
    def _written(self) -> list[Assignment]:
        idiom = self._idiom
        return _assignments([*idiom.abstract, *idiom.below, *idiom.beside]) + self._near

    @cached_property
    def _glue(self) -> Glue:
        return Glue(self._site, self.samples.enabled)

    @cached_property
    def _derived(self) -> list[Assignment]:
        goals = [self._glue.concrete(po.sequent.goal) for po in self._goals]
        found = (each for target in self._targets for each in solved(target, goals))
        return [each for each in found if _is_readable(each, self._site)]

    def _proposals(self, target: Name) -> list[Assignment]:
        found = [part for each in self._written for part in _split(each)]
        # What one variable undergoes in another event, one of the same type may undergo here.
        found += [
            action
            for each in found
            if each.targets[0].type == target.type
            for action in _assignments([renamed(each, {each.targets[0].name: target})])
        ]
        found = [*found, *self._derived]
        if self.samples.enabled:
            found += enumerated(target, self._vocabulary)
        return [
            each
            for each in dict.fromkeys(found)
            if each.targets == (target,) and each.values != (target,)
            if _is_readable(each, self._site)
        ]

    def _ranked(self, target: Name) -> list[Candidate]:
        pool = self._survivors.get(target)
        suggested = {*self._written, *self._derived}
        classes: dict[object, tuple[_Results, list[Assignment]]] = {}
        for action in self._proposals(target) if pool is None else pool:
            if pool is None and self.samples.budget.spent:
                break
            if (results := self._results([action])) is not None:
                classes.setdefault(fingerprint(results), (results, []))[1].append(action)
        self._survivors[target] = [action for _, each in classes.values() for action in each]
        found = []
        for results, members in classes.values():
            listed = sorted((each for each in members if each not in suggested), key=_size)
            plain = [each for each in listed[: 2 * _SPELLINGS] if not is_roundabout(each.values[0])]
            chosen = [each for each in members if each in suggested] + plain[:_SPELLINGS]
            found += [self._candidate([each], results) for each in chosen]
        return found

    def _together(self, options: list[list[Candidate]]) -> list[Candidate]:
        most = max(1, min(_MOST_EACH, round(5000 ** (1 / len(options)))))
        best = [_distinct(each)[:most] for each in options]
        choices = heapq.nsmallest(
            _MOST_TOGETHER, product(*best), key=lambda choice: sum(each.cost for each in choice)
        )
        found = []
        for choice in choices:
            actions = _assignments(clause for each in choice for clause in each.clauses)
            if (results := self._results(actions)) is not None:
                features = combined([each.features for each in choice])
                effect: object = fingerprint(results) or tuple(actions)
                meaning = self._replaces, self._targets, effect
                found.append(Candidate(tuple(actions), True, features, meaning, self._replaces))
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

    def _results(self, actions: Sequence[Assignment]) -> _Results | None:
        """None if in some state the actions are ill defined, are infeasible, or break a PO."""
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
        """Judged by the POs that use no open after-value but these."""
        key = index, names, values
        if key not in self._verdicts:
            state = {**self.samples.enabled[index], **dict(zip(names, values, strict=True))}
            tests = (t for used, t in self._tests if used <= set(names) and (used or not names))
            self._verdicts[key] = not any(test(state) for test in tests)
        return self._verdicts[key]

    def _candidate(self, actions: list[Assignment], results: _Results) -> Candidate:
        (action,) = actions
        features: Features = self._idiom.features(action, _size(action)) | {
            "action": 1,
            "derived": any(key_of(action) == key_of(each) for each in self._derived),
            "steps": _is_step(action),
            "chooses": action.kind is not Becomes.EQUAL,
            "anything": action in self._anything_safe,
            "such_that": action.kind is Becomes.SUCH_THAT,
        }
        if features["anything"]:
            features["more_clauses"] = len(action.targets) - 1
        features |= self._effects(action, results)
        if wrong := self._wrong:
            features |= self._idiom.of_replaced(wrong, action in self._near)
            lapses = action.targets != wrong.targets or features.get("idle") == 1
            features["guts"] = lapses and not is_idle(wrong, self.samples.enabled)
            features["narrows"] = not lapses and self._narrows(wrong, results)
            dropped = reads(wrong).keys() - reads(action).keys()
            features["orphans"] = not dropped.isdisjoint(self._idiom.unused_parameters)
        meaning = self._replaces, action.targets, fingerprint(results) or action
        return Candidate((action,), True, features, meaning, self._replaces)

    def _narrows(self, wrong: Assignment, results: _Results) -> bool:
        names = [target.primed().name for target in wrong.targets]
        steps = [
            {**state, **dict(zip(names, values, strict=True))}
            for state, choices in zip(self.samples.enabled, results, strict=True)
            for values in choices
        ]
        return bool(steps) and uniformly(before_after(wrong), steps, True)

    def _effects(self, action: Assignment, results: _Results) -> Features:
        value = action.values[0]
        if self._site.event.is_initialisation:
            return {"plain_start": action.kind is Becomes.EQUAL and _is_nil(value), "start": 1}
        names = [target.name for target in action.targets]
        states = self.samples.enabled[:30]
        after = [
            {**state, **dict(zip(names, each[0], strict=True))}
            for state, each in zip(states, results, strict=False)
        ]
        guards = [holds(g) for g in self._site.guards if not free_names(g).keys().isdisjoint(names)]
        unchanged = [
            fingerprint(new.values()) == fingerprint(old.values())
            for new, old in zip(after, states, strict=True)
        ]
        sets = [
            (old[name], new[name])
            for old, new in zip(states, after, strict=True)
            for name in names
            if isinstance(old[name], frozenset) and isinstance(new[name], frozenset)
        ]
        good = {id(state) for state in self.samples.good}
        harmless = [same for same, old in zip(unchanged, states, strict=True) if id(old) in good]
        return {
            "only_patches": bool(harmless) and all(harmless),
            "needless": harmless.count(False) / max(1, len(states)),
            "idle": sum(unchanged) / max(1, len(states)),
            "sweeping": sum(min(3, len(old ^ new)) for old, new in sets) / max(1, len(sets)),
            "wipes": bool(sets and free_names(value)) and not any(new for _, new in sets),
            "consumes": bool(after) and any(not any(map(guard, after)) for guard in guards),
            "resets": isinstance(value, Apply) and value.op is Op.EMPTY,
        }


def _after_values(action: Assignment, state: State) -> tuple[tuple[Value, ...], ...]:
    if action.kind is Becomes.EQUAL:
        return (tuple([settled(evaluate(value, state)) for value in action.values]),)
    return tuple(compile_assignment(action)(state, glance()))


def _joined(choices: list[tuple[tuple[Value, ...], ...]]) -> tuple[tuple[Value, ...], ...]:
    return tuple(sum(parts, ()) for parts in product(*(each[:4] for each in choices)))


def _assignments(clauses: Iterable[Clause]) -> list[Assignment]:
    return [clause for clause in clauses if isinstance(clause, Assignment)]


def _split(action: Assignment) -> list[Assignment]:
    if action.kind is not Becomes.EQUAL:
        return [action] if len(action.targets) == 1 else []
    pairs = zip(action.targets, action.values, strict=True)
    return [Assignment(Becomes.EQUAL, (target,), (value,)) for target, value in pairs]


def _is_nil(value: Formula) -> bool:
    match value:
        case Apply(Op.CARTESIAN, (_, Apply(Op.SET, (each,)))):
            return _is_nil(each)
    return value == Number(0) or (isinstance(value, Apply) and value.op in (Op.EMPTY, Op.FALSE))


def _is_step(action: Assignment) -> bool:
    match action.values[0]:
        case Apply(Op.PLUS | Op.MINUS, (old, Number(1))):
            return old in action.targets
    return False


def _is_readable(action: Assignment, site: Site) -> bool:
    return all(map(site.can_read, reads(action).values()))


def _size(action: Assignment) -> int:
    value = action.values[0]
    point_update = isinstance(value, Apply) and value.op is Op.OVERRIDE
    return sum(map(size, action.values)) + 2 - 2 * point_update


def _distinct(candidates: list[Candidate]) -> list[Candidate]:
    best: dict[object, Candidate] = {}
    for candidate in sorted(candidates, key=lambda each: each.cost):
        best.setdefault(candidate.meaning, candidate)
    return list(best.values())
