"""Spells a new formula's operators the way that a file spells its own."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress

from eventb.formats.encoding import Encoding
from eventb.formula import FormulaError, Language, to_ascii, to_unicode
from eventb.formula.lexer import END, NAME, NUMBER, Token, tokenize


class Spelling:
    """Operator by operator, as many files have `:=` beside `∈`."""

    def __init__(self, formulas: Iterable[str], language: Language, encoding: Encoding) -> None:
        self._encoding = encoding
        self._language = language
        self._uses: dict[str, Counter[str]] = defaultdict(Counter)
        for formula in formulas:
            for token in self._operators(formula):
                self._uses[token.kind][token.text] += 1
        # Even one `∈` shows that the author can type the symbols.
        self._is_ascii = bool(self._uses) and all(
            spelling.isascii() for uses in self._uses.values() for spelling in uses
        )

    def apply(self, formula: str) -> str:
        formula = to_unicode(formula, self._language)
        wanted = [self._preferred(token.kind) for token in self._operators(formula)]
        if not any(spelling.isascii() for spelling in wanted):
            return formula
        # This sets the spaces that ASCII needs; going back to a symbol never needs one.
        spelt = to_ascii(formula, self._language)
        tokens = self._operators(spelt)
        if len(tokens) != len(wanted):  # a word such as `or` is needed, but names something here
            return formula
        for token, spelling in reversed(list(zip(tokens, wanted, strict=True))):
            spelt = spelt[: token.start] + spelling + spelt[token.end :]
        return spelt

    def _preferred(self, symbol: str) -> str:
        if symbol in self._uses:
            return self._uses[symbol].most_common(1)[0][0]
        return to_ascii(symbol) if self._is_ascii or not self._encoding.holds(symbol) else symbol

    def _operators(self, formula: str) -> list[Token]:
        """Those that have more than one spelling."""
        with suppress(FormulaError):
            return [
                token
                for token in tokenize(formula, self._language)
                if token.kind not in (NAME, NUMBER, END) and not token.kind.isascii()
            ]
        return []
