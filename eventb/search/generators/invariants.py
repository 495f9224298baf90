"""Predicates that hold in every reachable state met, and in no state where a PO fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

from eventb.drafting.neighbours import neighbours
from eventb.drafting.simplification import negated
from eventb.evaluator import State
from eventb.formula import (
    INT,
    Apply,
    Formula,
    Name,
    Op,
    PowerType,
    ProductType,
    conj,
    conjuncts,
    disj,
    forall,
    free_names,
    implies,
    make,
    size,
)
from eventb.formula.operators import ARROWS
from eventb.search.masks import mask_of, uniformly
from eventb.search.ranking.similarity import Surroundings, key_of, pattern_of
from eventb.search.samples import Samples, focus_of
from eventb.search.site import MachineSite, guards_among, predicates_in
from eventb.search.synthesis.atoms import atoms
from eventb.search.synthesis.equations import linear_equations, set_equations
from eventb.search.synthesis.gluing import Glue
from eventb.search.synthesis.preconditions import readings, weakest
from eventb.search.synthesis.vocabulary import Vocabulary
from eventb.static import Role

_MOST_LITERALS = 150
_MOST_IN_THREES = 45
_MOST_GUESSES = 60
_MOST_IMPLICATIONS = 600
_PER_NODE = 0.3
_PER_NOVELTY = 0.5
_FROZEN = 8.0
"""For `x = c`: whoever declares a variable means it to change, even if no event does that yet."""
_BOTH = True, False


class Invariants:
    def __init__(
        self, site: MachineSite, reachable: Sequence[State], failures: Sequence[Samples]
    ) -> None:
        self._site = site
        self._reachable = reachable
        self._failures = failures
        self._model = Surroundings(site)
        self._hints = [
            reading
            for samples in failures
            for po in samples.site.obligations
            if po.name in samples.failing
            for reading in readings(samples.site, po, Glue(samples.site), samples.enabled)
        ]
        focus = [n for each in failures for n in focus_of(each.site, each.failing)]
        states = [*reachable, *(state for samples in failures for state in samples.bad)]
        self._vocabulary = Vocabulary(site, focus, self._hints, states)

    def against(self, bad: Sequence[State]) -> list[Formula]:
        """The invariants that shut out all these states, likeliest first."""
        literals = [each for each in self._simple if uniformly(each, bad, False)]
        found = [each for each in literals if self._is_true(each)]
        found += [each for each in self._general if uniformly(each, bad, False)]
        found += self._implications(literals)
        return sorted(dict.fromkeys(found), key=self.cost)[:_MOST_GUESSES]

    def towards(self, bad: Sequence[State]) -> list[Formula]:
        """The invariants that shut out some of these states, the most for their cost first."""
        pool = [*filter(self._is_true, self._simple), *self._general, *self.against(bad[:1])]
        left = {each: mask_of(each, bad, undefined=True) or 0 for each in pool}
        useful = [each for each in left if left[each].bit_count() < len(bad)]
        return sorted(useful, key=lambda f: self.cost(f) + 8 * left[f].bit_count() / len(bad))

    def cost(self, guess: Formula) -> float:
        """How unlikely the guess is. These few costs are set by principle, not fitted."""
        patterns = ((fine, pattern_of(key_of(guess), self._site, fine=fine)) for fine in _BOTH)
        usual = sum(each in self._patterns for each in patterns)
        cost = _PER_NODE * size(guess) + _PER_NOVELTY * (self._model.new_terms(guess) - usual)
        match guess:
            case Apply(Op.EQ, (Name(), value)) if self._site.is_fixed(value):
                return cost + _FROZEN
        return cost

    @cached_property
    def _patterns(self) -> set[object]:
        keys = [key_of(each.formula) for each in self._site.machine.invariants]
        return {(fine, pattern_of(key, self._site, fine=fine)) for key in keys for fine in _BOTH}

    def _is_true(self, guess: Formula) -> bool:
        return uniformly(guess, self._reachable, True)

    @cached_property
    def _simple(self) -> list[Formula]:
        site, model = self._site, self._model
        written = [*model.stated.guards, *model.beside.guards]
        written += [g for samples in self._failures for g in samples.site.guards]
        parts = predicates_in([*written, *self._hints])
        found = [*parts, *map(negated, parts), *self._typings(), *atoms(site, self._vocabulary)]
        distinct: dict[object, Formula] = {}
        for each in found:
            if site.can_read(each) and not site.is_fixed(each):
                distinct.setdefault(key_of(each), each)
        return list(distinct.values())

    def _typings(self) -> Iterator[Formula]:
        for name, type_ in self._site.machine.variables.items():
            variable = Name(name, type_)
            if type_ == INT:
                yield from (make(Op.IN, variable, make(op)) for op in (Op.NATURAL, Op.NATURAL1))
                bounds = [t for _, t in self._vocabulary.of(INT)[:25] if name not in free_names(t)]
                lows = [term for term in bounds if size(term) == 1][:8]
                spans = (make(Op.UPTO, low, high) for low in lows for high in bounds)
                yield from (make(Op.IN, variable, span) for span in spans)
            elif isinstance(type_, PowerType):
                yield make(Op.FINITE, variable)
                if isinstance(type_.element, ProductType):
                    yield from self._arrows(variable, type_.element)

    def _arrows(self, variable: Name, pair: ProductType) -> Iterator[Formula]:
        def bounds(type_: PowerType, side: Op) -> list[Formula]:
            sets = [term for _, term in self._vocabulary.of(type_)[1:]]
            sets += [make(op) for op in (Op.NATURAL, Op.NATURAL1) if type_.element == INT]
            part = make(side, variable)
            usable = (each for each in sets if variable.name not in free_names(each))
            return [s for s in usable if self._is_true(make(Op.SUBSET_EQ, part, s))][:4]

        targets = bounds(PowerType(pair.right), Op.RAN)
        for source in bounds(PowerType(pair.left), Op.DOM):
            for op in (op for op in Op if op in ARROWS):
                yield from (make(Op.IN, variable, make(op, source, each)) for each in targets)

    @cached_property
    def _general(self) -> list[Formula]:
        """The true invariants that are too large to be met by listing."""
        site = self._site
        variables = [n for name, n in site.scope.items() if site.role(name) is not Role.SET]
        found = [
            *linear_equations(variables, self._reachable),
            *set_equations(variables, self._vocabulary, self._reachable),
            *self._from_goals(),
        ]
        for invariant in site.machine.invariants[:40]:
            found += guards_among(neighbours(invariant.formula, site.scope)[:_MOST_LITERALS])
        return [f for f in dict.fromkeys(found) if site.can_read(f) and self._is_true(f)]

    def _from_goals(self) -> Iterator[Formula]:
        """The invariants "the guards imply the goal", with as few guards as the states allow."""
        for samples in self._failures:
            site = samples.site
            parameters = [site.scope[name] for name in site.event.parameters]
            guards = [part for guard in site.guards for part in conjuncts(guard)]
            for po in (po for po in site.obligations if po.name in samples.failing):
                short = readings(site, po, Glue(site), samples.enabled)[:4]
                premises = guards[: len(po.sequent.local)] if site.is_of_guard(po) else guards
                for goal in (*short, weakest(site, po)):
                    kept = list(premises)
                    if not self._is_true(forall(parameters, implies(conj(kept), goal))):
                        continue
                    for guard in reversed(premises):
                        fewer = [each for each in kept if each is not guard]
                        if self._is_true(forall(parameters, implies(conj(fewer), goal))):
                            kept = fewer
                    yield forall(parameters, implies(conj(kept), goal))

    def _implications(self, literals: list[Formula]) -> list[Formula]:
        """Two or three of the literals, of which one holds in each reachable state."""
        everywhere = (1 << len(self._reachable)) - 1
        best: dict[int, Formula] = {}
        for literal in sorted(literals, key=self._literal_cost):
            mask = mask_of(literal, self._reachable, undefined=True)
            if mask and mask != everywhere and len(best) < _MOST_LITERALS:
                best.setdefault(mask, literal)
        masks = list(best)
        pairs = [pair for pair in combinations(masks, 2) if pair[0] | pair[1] == everywhere]
        found = []
        for a, b in ((best[x], best[y]) for x, y in pairs[: 2 * _MOST_GUESSES]):
            found += [implies(negated(a), b), implies(negated(b), a), disj([a, b])]
        for x, y, z in combinations(masks[:_MOST_IN_THREES], 3):
            covers_all = x | y | z == everywhere
            needs_all_three = covers_all and everywhere not in (x | y, x | z, y | z)
            if needs_all_three and len(found) < _MOST_IMPLICATIONS:
                found.append(implies(conj([negated(best[x]), negated(best[y])]), best[z]))
        return [each for each in found if self._is_true(each)]

    def _literal_cost(self, literal: Formula) -> float:
        known = not self._known.isdisjoint([key_of(literal), key_of(negated(literal))])
        unequal = isinstance(literal, Apply) and literal.op is Op.NE
        return size(literal) - 2.5 * known + 0.1 * unequal

    @cached_property
    def _known(self) -> set[object]:
        return {*self._model.stated.keys, *self._model.beside.keys, *map(key_of, self._hints)}
