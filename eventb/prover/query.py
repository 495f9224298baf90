"""Translated predicates, and SMT-LIB scripts made of them."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from eventb.formula import Formula, free_names
from eventb.prover.encoding import smt
from eventb.prover.encoding.translator import Translator
from eventb.prover.encoding.vocabulary import Untranslatable, Vocabulary, renumber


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
        self, enumerations: Mapping[str, tuple[str, ...]], functions: Container[str], copies: int
    ) -> None:
        self._enumerations = tuple(enumerations.items())
        self._functions = functions
        self._copies = copies

    def translate(self, predicate: Formula) -> Translation | None:
        functions = tuple(name for name in free_names(predicate) if name in self._functions)
        return _translate(predicate, functions, self._enumerations, self._copies)

    def translate_all(self, hypotheses: Iterable[Formula]) -> list[Translation]:
        """A hypothesis that can't be translated is left out, which can only lose proofs."""
        return [each for each in map(self.translate, hypotheses) if each]


@lru_cache(maxsize=20_000)
def _translate(
    predicate: Formula,
    functions: tuple[str, ...],
    enumerations: tuple[tuple[str, tuple[str, ...]], ...],
    copies: int,
) -> Translation | None:
    words = Vocabulary(dict(enumerations), copies)
    try:
        truth = Translator(words, functions).truth(predicate, {})
    except (Untranslatable, RecursionError):
        return _translate(predicate, functions, enumerations, 1) if copies > 1 else None
    parts = tuple(renumber(part) for part in smt.conjuncts(truth) if part != smt.TRUE)
    return Translation(parts, tuple(words.lemmas), words.declarations)


class Script:
    """Writes commands for one solver, and remembers which symbols that knows."""

    def __init__(self) -> None:
        self._declared: set[str] = set()

    def assume(self, hypotheses: Iterable[Translation], goal: Translation | None = None) -> str:
        """Assert the hypotheses, and what is needed to state the goal."""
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
