"""Guards that are false wherever a PO fails, and true somewhere else."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations

from eventb.drafting.clauses import Clause
from eventb.drafting.neighbours import neighbours
from eventb.drafting.simplification import negated, simplified
from eventb.drafting.spelling import declaration
from eventb.evaluator import State
from eventb.formula import (
    Apply,
    Assignment,
    Formula,
    Op,
    conj,
    conjuncts,
    disj,
    free_names,
    implies,
    is_predicate,
    size,
    walk,
)
from eventb.pog import Kind
from eventb.search.ranking.behaviour import Behaviour, is_idle, mask_of, uniformly
from eventb.search.ranking.candidates import Candidate, Features, combined
from eventb.search.ranking.similarity import Idiom, key_of
from eventb.search.samples import Samples, focus_of
from eventb.search.site import typing
from eventb.search.synthesis.atoms import atoms
from eventb.search.synthesis.gluing import Glue
from eventb.search.synthesis.preconditions import expressible, readings
from eventb.search.synthesis.vocabulary import Vocabulary
from eventb.static import Role

_SPELLINGS = 3
"""How many of the guards that no state tells apart are ranked."""
_MOST_PARTS = 260
_MOST_COMPOUNDS = 60
_MOST_RARE = 3
_PLAIN_SIZE = 5
"""That of `a ↦ b ∈ r`."""
_CONNECTIVES = (Op.AND, Op.OR, Op.IMPLIES, Op.IFF, Op.FORALL, Op.EXISTS)


class Guards:
    """With `replaces`, the guard of that label only holds the place of the one to be found.

    `wrong` is the guard that stood there, and `idle` has the actions that had no effect under it.
    """

    def __init__(
        self,
        samples: Samples,
        failing: Iterable[str],
        *,
        replaces: str | None = None,
        wrong: Formula | None = None,
        idle: Sequence[Assignment] = (),
    ) -> None:
        self.samples = samples
        self._site = site = samples.site
        self._replaces = replaces
        self._wrong = wrong
        self._idle = idle
        held = [g.formula for g in site.event.guards if g.label == replaces and wrong is None]
        self._untyped = site.event.parameters.keys() & free_names(conj(held)).keys()
        self._open = [po for po in site.obligations if po.name in {*failing, *samples.failing}]
        self._idiom = Idiom(site)
        states = [*samples.bad, *samples.good]
        self._glue = Glue(site, states)
        self._readings = [readings(site, po, self._glue, states) for po in self._open]
        self._derived = {key_of(part) for each in self._readings for part in _parts(each)}
        self._otherwise = _predicates(self._idiom.otherwise())
        self._goals = {key_of(reading) for each in self._readings for reading in each}
        self._translated = {
            key_of(reading)
            for po, each in zip(self._open, self._readings, strict=True)
            if po.kind is Kind.GRD
            for reading in each
        }
        self._near = set(self._neighbours_of(wrong)) if wrong else set()
        self._stricter = {
            near: index
            for index, guard in enumerate(site.event.guards)
            if not guard.inherited and not guard.theorem and replaces is None
            for near in self._neighbours_of(guard.formula)
            if free_names(near).keys() == free_names(guard.formula).keys()
        }
        self._invented: set[Formula] = set()
        self._traits: dict[Formula, Features] = {}
        self._survivors: list[Formula] | None = None

    def _neighbours_of(self, guard: Formula) -> list[Formula]:
        return _predicates(neighbours(guard, self._site.scope))

    @cached_property
    def _borrowed(self) -> list[Formula]:
        """The guards that the model itself suggests."""
        idiom, site = self._idiom, self._site
        written = _predicates([*idiom.abstract, *idiom.below, *idiom.beside, *idiom.stated])
        found = _parts(written) + _parts([each for group in self._readings for each in group])
        found += [negated(each) for each in found] + self._otherwise
        if self._replaces is not None:
            found += [typing([site.scope[name]]) for name in site.event.parameters]
        found += [*self._stricter, *(self._neighbours_of(self._wrong) if self._wrong else ())]
        distinct: dict[Clause, Formula] = {}
        for each in found:
            if free_names(each) and site.can_read(each):
                distinct.setdefault(key_of(each), each)
        return list(distinct.values())

    @cached_property
    def _proposals(self) -> list[Formula]:
        states = [*self.samples.bad, *self.samples.good]
        if self._wrong is not None or not states:
            return self._borrowed
        hints = [each for group in self._readings for each in group]
        focus = focus_of(self._site, (po.name for po in self._open))
        small = atoms(self._site, Vocabulary(self._site, focus, hints, states))
        return list(dict.fromkeys([*self._borrowed, *small]))

    def single(self) -> list[Candidate]:
        if self._survivors is None:
            self._sample_rare_guards()
        pool = self._proposals if self._survivors is None else self._survivors
        self._survivors = [guard for guard in pool if uniformly(guard, self.samples.bad, False)]
        behaviour = Behaviour(self.samples, self._idiom)
        classes: dict[object, list[Formula]] = {}
        borrowed = set(self._borrowed)
        for guard in self._survivors:
            kept = mask_of(guard, self.samples.good)
            if kept or (not self.samples.enabled and guard in borrowed):
                members = classes.setdefault(kept, [])
                if guard in borrowed or sum(m not in borrowed for m in members) < _SPELLINGS:
                    members.append(guard)
        spellings = ([self._candidate([g], behaviour) for g in each] for each in classes.values())
        return [each for found in spellings for each in _shortest_first([*filter(None, found)])]

    def _sample_rare_guards(self) -> None:
        """A conjunction that the author wrote elsewhere may hold in none of the states so far."""
        samples, idiom = self.samples, self._idiom
        rare = [
            guard
            for guard in _predicates([*idiom.abstract, *idiom.beside])
            if self._wrong is None and len(parts := conjuncts(guard)) > 1
            if mask_of(guard, samples.good) == 0 and uniformly(guard, samples.bad, False)
            if mask_of(parts[0], samples.good)
        ]
        for guard in sorted(rare, key=self._form_cost)[:_MOST_RARE]:
            samples.solve([*self._site.guards, guard], 1)

    def compound(self) -> list[Candidate]:
        """Two or more of the simple ones together, and the failing goals as they stand."""
        behaviour = Behaviour(self.samples, self._idiom)
        either = self._alternatives()
        self._invented.update(either)
        groups = [*self._covers(), *([each] for each in either)]
        groups.append([min(each, key=size) for each in self._usable_readings() if each])
        groups.append([expressible(self._site, po, self._glue) for po in self._open])
        found = []
        for group in groups:
            parts = list(dict.fromkeys(part for guard in group for part in conjuncts(guard)))
            whole = conj(parts)
            if parts and self._site.can_read(whole) and uniformly(whole, self.samples.bad, False):
                found.append(self._candidate(self._needed(parts), behaviour))
        return [candidate for candidate in found if candidate]

    def _usable_readings(self) -> list[list[Formula]]:
        everywhere = (1 << len(self.samples.good)) - 1
        return [
            [
                reading
                for reading in group
                if self._site.can_read(reading)
                and mask_of(reading, self.samples.good) == everywhere
                and mask_of(reading, self.samples.bad) != (1 << len(self.samples.bad)) - 1
            ]
            for group in self._readings
        ]

    def _needed(self, parts: list[Formula]) -> list[Formula]:
        """Without the parts that hold in every sampled state, or that the others cover."""
        for part in sorted(parts, key=size, reverse=True) if self.samples.bad else ():
            rest = [other for other in parts if other is not part]
            if rest and uniformly(conj(rest), self.samples.bad, False):
                parts = rest
        return parts

    def _covers(self) -> list[list[Formula]]:
        """Conjunctions in which each part shuts out some of the failures."""
        good, bad = self.samples.good, self.samples.bad
        everywhere, all_bad = (1 << len(good)) - 1, (1 << len(bad)) - 1
        borrowed = set(self._borrowed)
        parts: dict[tuple[int, int], Formula] = {}
        for guard in self._proposals if good and bad else ():
            if guard not in borrowed and not uniformly(guard, good, True):
                continue
            kept, let_in = mask_of(guard, good), mask_of(guard, bad, undefined=True)
            if kept and let_in and let_in != all_bad:
                known = parts.setdefault((kept, let_in), guard)
                if known is not guard and self._form_cost(guard) < self._form_cost(known):
                    parts[kept, let_in] = guard
        ranked = sorted(parts.items(), key=lambda entry: self._form_cost(entry[1]))[:_MOST_PARTS]
        pairs = [
            (self._form_cost(a) + self._form_cost(b) + 2 * (kept & also != everywhere), [a, b])
            for ((kept, let_in), a), ((also, too), b) in combinations(ranked, 2)
            if not let_in & too and kept & also
        ]
        covers = [pair for _, pair in sorted(pairs, key=lambda entry: entry[0])[:_MOST_COMPOUNDS]]
        needed = [(let_in, guard) for (kept, let_in), guard in ranked if kept == everywhere]
        left, greedy = all_bad, []
        while left and needed:
            let_in, guard = min(needed, key=lambda entry: (left & entry[0]).bit_count())
            if left & let_in == left:
                break
            left &= let_in
            greedy.append(guard)
        return [_defined_order(cover, bad) for cover in (*covers, greedy)]

    def _alternatives(self) -> list[Formula]:
        """Disjunctions that keep every good state, where no single guard does."""
        everywhere = (1 << len(self.samples.good)) - 1
        best: dict[int, Formula] = {}
        for guard in sorted(self._survivors or (), key=size)[: 4 * _MOST_PARTS]:
            if kept := mask_of(guard, self.samples.good):
                best.setdefault(kept, guard)
        if everywhere in best:
            return []
        pairs = [(a, b) for (x, a), (y, b) in combinations(best.items(), 2) if x | y == everywhere]
        pairs.sort(key=lambda pair: sum(map(self._form_cost, pair)))
        return [
            form
            for a, b in pairs[: _MOST_COMPOUNDS // 3]
            for form in (disj([a, b]), implies(negated(a), b), implies(negated(b), a))
        ]

    def _form(self, guard: Formula) -> Features:
        if guard not in self._traits:
            nodes = list(walk(guard))
            self._traits[guard] = self._idiom.features(guard, len(nodes)) | {
                "patchwork": guard in self._invented,
                **self._typing_traits(guard),
                "guard": 1,
                "connectives": min(3, sum(getattr(n, "op", 0) in _CONNECTIVES for n in nodes)),
                "derived": key_of(guard) in self._derived,
                "otherwise": guard in self._otherwise,
                "whole_goal": key_of(guard) in self._goals,
                "translates": key_of(guard) in self._translated,
                "equation": isinstance(guard, Apply) and guard.op is Op.EQ,
                "inequation": isinstance(guard, Apply) and guard.op is Op.NE,
                "membership": isinstance(guard, Apply) and guard.op in (Op.IN, Op.NOT_IN),
            }
        return self._traits[guard]

    def _typing_traits(self, guard: Formula) -> Features:
        if free_names(simplified(guard)):
            return {}
        names = free_names(guard).values()
        if any(self._site.role(each.name) is Role.VARIABLE for each in names):
            return {"patchwork": 1}  # As in `x ∈ s ∪ {x}`, it only seems to say something.
        parameters = {each for each in names if each.name in self._site.event.parameters}
        return {"typing": 1, **self._idiom.habits.of_typing(parameters)}

    def _form_cost(self, guard: Formula) -> float:
        return Candidate((guard,), False, self._form(guard), None).cost

    def _candidate(self, parts: Sequence[Formula], behaviour: Behaviour) -> Candidate | None:
        whole = conj(parts)
        kept = mask_of(whole, self.samples.good)
        left = self._untyped - free_names(whole).keys()
        if (self.samples.enabled and not kept) or (left and left == self._untyped):
            return None
        if self._wrong in conjuncts(whole):
            return None  # That is an addition in disguise.
        features = combined([self._form(part) for part in parts])
        features |= behaviour.of_guard(whole, kept or 0)
        takes = all(features.get(name) for name in ("arms", "consumed", "membership"))
        features["takes"] = takes and size(whole) <= _PLAIN_SIZE
        features["typed_as_namesake"] = bool(self._untyped) and features["namesake"]
        replaces = self._replaces
        if self._wrong is not None:
            features |= self._idiom.of_replaced(self._wrong, whole in self._near)
            allowed = [state for state in self.samples.good if uniformly(whole, [state], True)]
            features["rearms"] = any(not is_idle(action, allowed) for action in self._idle)
        index = self._stricter.get(whole)
        if index is not None and not mask_of(whole, self.samples.blocked[index]):
            replaces = self._site.event.guards[index].label
            features |= {"subsumes": 0, "sharpens": 1}
        if len(self._untyped) > 1 and (left or parts[1:]):
            # The lost guard typed several parameters, perhaps more than the POs constrain.
            free = [node for name, node in self._site.scope.items() if name in left]
            features |= {"more_clauses": 1, **self._idiom.habits.of_typing(set(free))}
            parts = [conj([*map(declaration, free), *parts])]
        meaning = (replaces, kept) if self.samples.good else whole
        return Candidate(tuple(parts), False, features, meaning, replaces)


def _shortest_first(spellings: list[Candidate]) -> list[Candidate]:
    """A goal that ranks well as it stands lends its rank to a far shorter way of saying it."""
    best = min(spellings, key=lambda each: each.cost, default=None)
    derived = [each for each in spellings if each.features.get("derived")]
    if best not in derived or best is None or "size" not in best.features:
        return spellings
    short = min(derived, key=lambda each: size(each.condition))
    if 2 * size(short.condition) > size(best.condition) or short.replaces != best.replaces:
        return spellings
    return [replace(short, features=best.features), *(each for each in spellings if each != short)]


def _predicates(clauses: Iterable[Clause]) -> list[Formula]:
    return [clause for clause in clauses if not isinstance(clause, Assignment)]


def _parts(predicates: Iterable[Formula]) -> list[Formula]:
    return [node for predicate in predicates for node in walk(predicate) if is_predicate(node)]


def _defined_order(parts: list[Formula], bad: Sequence[State]) -> list[Formula]:
    """A part that needs another to be well defined comes after it."""
    return sorted(parts, key=lambda part: mask_of(part, bad) is None)
