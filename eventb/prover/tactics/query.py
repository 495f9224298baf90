"""Translated predicates, and SMT-LIB scripts made of them."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from eventb.formula import Formula, free_names, size
from eventb.prover.encoding import smt
from eventb.prover.encoding.translator import Translator
from eventb.prover.encoding.vocabulary import Signature, Untranslatable, renumber
from eventb.prover.tactics.hypothesis_index import HypothesisIndex

_USUAL_FUEL = 10_000
_FUEL_PER_NODE = 200
_SPARE_FUEL = 50_000
_MOST_EXCESS = 6 * _SPARE_FUEL
"""Once a problem's predicates have taken this much more than is usual, the rest are left out."""

Arguments = tuple[tuple[str, Formula], ...]
"""Values for some of a predicate's free names."""


@dataclass(frozen=True, slots=True, eq=False)
class Translation:
    parts: tuple[str, ...]
    """The predicate's conjuncts."""
    lemmas: tuple[str, ...]
    """What the symbols that it brings in mean."""
    declarations: Mapping[str, str]


class Dialect:
    """A way to translate, which rests on what the hypotheses say of carrier sets and functions."""

    def __init__(
        self, index: HypothesisIndex, copies: int, deadline: float, *, arrays: bool
    ) -> None:
        self._deadline = deadline
        self._excess = 0
        self._arrays = arrays
        self._enumerations = tuple(index.enumerations.items())
        self._functions = index.functions
        self._copies = tuple(dict.fromkeys((copies, 1)))

    def translate(self, predicate: Formula, arguments: Arguments = ()) -> Translation | None:
        """The predicate in SMT-LIB, or None if it can't be translated.

        Each argument is translated once, so it has one value even where it is undefined.
        """
        if self._excess > _MOST_EXCESS or time.monotonic() > self._deadline:
            return None
        names = free_names(predicate)
        for _, value in arguments:
            names = {**names, **free_names(value)}
        functions = tuple(filter(self._functions.__contains__, names))
        for copies in self._copies:
            translation, excess = _translate(
                predicate, arguments, functions, self._enumerations, copies, self._arrays
            )
            self._excess += excess
            if translation:
                return translation
        return None

    def translate_all(self, hypotheses: Iterable[Formula]) -> list[Translation]:
        """The translations that can be made. Leaving a hypothesis out can only lose proofs."""
        return [each for each in map(self.translate, hypotheses) if each]


@lru_cache(maxsize=20_000)
def _translate(
    predicate: Formula,
    arguments: Arguments,
    functions: tuple[str, ...],
    enumerations: tuple[tuple[str, tuple[str, ...]], ...],
    copies: int,
    arrays: bool,
) -> tuple[Translation | None, int]:
    """The translation, and how much more fuel it took than is usual for its size."""
    usual = _USUAL_FUEL + _FUEL_PER_NODE * size(predicate)
    words = Signature(dict(enumerations), copies, usual + _SPARE_FUEL, arrays=arrays)
    try:
        translator = Translator(words, functions)
        scope = {name: translator.value(value, {}) for name, value in arguments}
        truth = translator.truth(predicate, scope)
    except (Untranslatable, RecursionError):
        return None, _SPARE_FUEL
    parts = tuple(renumber(part) for part in smt.conjuncts(truth) if part != smt.TRUE)
    excess = max(0, _SPARE_FUEL - words.fuel)
    return Translation(parts, tuple(words.lemmas), words.declarations), excess


class Script:
    """Writes commands for one solver, and remembers which symbols that knows."""

    def __init__(self) -> None:
        self._declared: set[str] = set()

    def assume(self, hypotheses: Iterable[Translation], goal: Translation | None = None) -> str:
        """Commands that assert the hypotheses, and what is needed to state the goal."""
        lines: list[str] = []
        facts: dict[str, None] = {}
        for each in hypotheses:
            lines += self._declare(each)
            facts.update(dict.fromkeys(each.lemmas + each.parts))
        if goal:
            lines += self._declare(goal)
            facts.update(dict.fromkeys(goal.lemmas))
        return "".join(lines + [f"(assert {fact})\n" for fact in facts])

    def _declare(self, translation: Translation) -> list[str]:
        new = [symbol for symbol in translation.declarations if symbol not in self._declared]
        self._declared.update(new)
        return [translation.declarations[symbol] + "\n" for symbol in new]


def deny(parts: Iterable[str]) -> str:
    return f"(assert {smt.negate(smt.all_of(parts))})\n"
