"""A clause's text as tokens, even if it doesn't parse, and the changes made to it."""

from __future__ import annotations

from typing import NamedTuple

from eventb.formula import Language, Level
from eventb.formula.lexer import NAME, NUMBER, scan

HABIT = 1.0
"""The cost of a spelling from another notation, or of a misspelling."""
SLIP = 1.5
"""The cost of a known kind of mistake."""
GUESS = 3.0
"""From this cost up, a change has nothing for it but that the result parses and types."""

CLOSER = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(CLOSER.values())
BECOMES = frozenset({"≔", ":∈", ":∣"})


class TextChange(NamedTuple):
    cost: float
    text: str
    """The whole clause after it."""


class Line:
    def __init__(self, text: str, language: Language) -> None:
        self.text = text
        self.tokens = list(scan(text, language))
        self.kinds = [token.kind for token in self.tokens]
        self.tables = language.tables

    def __len__(self) -> int:
        return len(self.tokens)

    def kind(self, index: int) -> str:
        return self.kinds[index] if 0 <= index < len(self) else ""

    def index_at(self, offset: int) -> int:
        """The first token that ends after this offset."""
        return next((i for i, token in enumerate(self.tokens) if token.end > offset), len(self))

    def part(self, start: int, stop: int) -> str:
        if start >= stop:
            return ""
        return self.text[self.tokens[start].start : self.tokens[stop - 1].end]

    def replaced(self, start: int, stop: int, new: str) -> str:
        """The text with `new` for these tokens, kept apart from any word that it would join."""
        left, right = self.text[: self.tokens[start].start], self.text[self.tokens[stop - 1].end :]
        if not new and left.endswith(" ") and (not right or right[0] in " )]}"):
            left = left[:-1]
        return joined(left, new, right)

    def before(self, index: int, new: str) -> str:
        offset = self.tokens[index].start if index < len(self) else len(self.text)
        return joined(self.text[:offset], new, self.text[offset:])

    def after(self, index: int, new: str) -> str:
        offset = self.tokens[index].end
        return joined(self.text[:offset], new, self.text[offset:])

    def wrapped(self, start: int, stop: int, left: str = "(", right: str = ")") -> str:
        return self.replaced(start, stop, f"{left}{self.part(start, stop)}{right}")

    def level(self, index: int) -> int:
        """How tightly the token binds what is around it: 0 for punctuation, most for an operand."""
        kind = self.kind(index)
        if kind in (",", "·", "∣", *BECOMES):
            return 0
        op = self.tables.infix.get(kind) or self.tables.prefix.get(kind)
        return op.level if op else Level.ATOM

    def starts_operand(self, index: int) -> bool:
        kind = self.kind(index)
        return kind in (NAME, NUMBER, "(", "{", "λ", "−") or kind in self.tables.prefix

    def ends_operand(self, index: int) -> bool:
        kind = self.kind(index)
        is_atom = kind in self.tables.prefix and self.level(index) == Level.ATOM
        return is_atom or kind in (NAME, NUMBER, "∼", *CLOSERS)

    def reach(self, index: int, step: int, level: int) -> int:
        """The last token from `index`, in this direction, before a bracket or a sign that binds
        no more tightly than `level`."""
        depth = 0
        while 0 <= index + step < len(self):
            kind = self.kinds[index + step]
            depth += step * ((kind in CLOSER) - (kind in CLOSERS))
            if depth < 0 or (depth == 0 and self.level(index + step) <= level):
                break
            index += step
        return index

    def outermost(self, start: int, stop: int) -> list[int]:
        """The tokens of this stretch that are in none of its brackets."""
        found, depth = [], 0
        for index in range(start, stop):
            depth -= self.kinds[index] in CLOSERS
            if depth == 0:
                found.append(index)
            depth += self.kinds[index] in CLOSER
        return found

    @property
    def is_balanced(self) -> bool:
        awaited: list[str] = []
        for kind in self.kinds:
            if kind in CLOSER:
                awaited.append(CLOSER[kind])
            elif kind in CLOSERS and (not awaited or awaited.pop() != kind):
                return False
        return not awaited


def joined(*parts: str) -> str:
    text = ""
    for part in filter(None, parts):
        runs_on = text and all(sign.isalnum() or sign == "_" for sign in (text[-1], part[0]))
        text += f" {part}" if runs_on else part
    return text
