"""The language in which a formula is read: its operators, and the words that are names."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import dataclass, field, replace
from functools import lru_cache

from eventb.formula.operators import Level, Op

_PUNCTUATION: dict[str, tuple[str, ...]] = {
    **dict.fromkeys("()[]{},", ()),
    "·": (".",),
    "∣": ("|",),
    "λ": ("%",),
    "⦂": ("oftype",),
    "≔": (":=",),
    ":∈": ("::",),
    ":∣": (":|",),
}
_PREFIX_LEVELS = (Level.QUANTIFIED, Level.NEGATION, Level.SET_BINDER, Level.KEYWORD, Level.ATOM)

# Names are Java's, which may hold currency signs and marks that combine, but without λ.
_CURRENCY = "$¢-¥\u20a0-\u20bf"
_MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0e31-\u0e4e\u3099\u309a"
WORD = rf"(?:[^\W\dλ]|[{_CURRENCY}])(?:[^\Wλ]|[{_CURRENCY}{_MARKS}])*"


class OperatorTables:
    """The tables that the lexer and the parser read, for some operators."""

    def __init__(self, operators: tuple[Op, ...]) -> None:
        own = {op.symbol: op for op in operators if "…" not in op.symbol}
        self.prefix = {symbol: op for symbol, op in own.items() if op.level in _PREFIX_LEVELS}
        self.infix = {symbol: op for symbol, op in own.items() if symbol not in self.prefix}
        self.infix |= {"(": Op.CALL, "[": Op.IMAGE}
        self.spellings = {symbol: op.spellings for symbol, op in own.items()} | _PUNCTUATION
        self.symbol_of = {text: s for s, others in self.spellings.items() for text in (s, *others)}
        self.ascii_words = [t for each in self.spellings.values() for t in each if t[0].isalpha()]
        self.signs = sorted((t for t in self.symbol_of if not t[0].isalpha()), key=len)[::-1]
        signs = "|".join(map(re.escape, self.signs))
        self.token = re.compile(rf"\s*(?:({WORD}'?)|([0-9]+)|(λ|{signs})|(\S))")


_tables = lru_cache(maxsize=16)(OperatorTables)


@dataclass(frozen=True, slots=True)
class Language:
    """A model's own text is read in its project's language, never in a default one."""

    operators: tuple[Op, ...] = field(default=tuple(Op), repr=False)
    names: frozenset[str] = frozenset()
    """The ASCII words, such as `or` and `NAT`, that are declared. To Rodin they are just names."""
    legacy: bool = False
    """It is the language of old Rodin files."""

    @property
    def tables(self) -> OperatorTables:
        return _tables(self.operators)

    def declaring(self, names: Container[str]) -> Language:
        """The language in a scope that declares these names too."""
        words = [word for word in self.tables.ascii_words if word in names]
        return replace(self, names=self.names.union(words)) if words else self

    def without_ascii(self) -> Language:
        """The language as Rodin writes it, in which each ASCII word is a name."""
        return self.declaring(self.tables.ascii_words)


CORE = Language()
"""Event-B with no extension."""
