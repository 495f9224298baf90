"""Text to tokens, in Unicode and ASCII spellings, and from one spelling to the other."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from eventb.formula.errors import FormulaError
from eventb.formula.language import CORE, WORD, Language
from eventb.formula.operators import Op

NAME, NUMBER, END, UNKNOWN = "name", "number", "end", "unknown"

_PRIVATE_USE = {
    ord(op.symbol): f" {op.spellings[0]} " for op in Op if "\ue100" <= op.symbol <= "\ue103"
}


class Token(NamedTuple):
    kind: str
    """NAME, NUMBER, END, UNKNOWN, or the Unicode symbol."""
    text: str
    start: int
    end: int


def scan(text: str, language: Language) -> Iterator[Token]:
    """The tokens, with UNKNOWN for a character that has no meaning."""
    tables = language.tables
    for match in tables.token.finditer(text.rstrip()):
        group = match.lastindex or 0
        found = match[group]
        if group == 1:
            kind = NAME if found in language.names else tables.symbol_of.get(found, NAME)
        else:
            kind = NUMBER if group == 2 else tables.symbol_of.get(found, UNKNOWN)
        yield Token(kind, found, match.start(group), match.end())


def tokenize(text: str, language: Language = CORE) -> list[Token]:
    tokens = list(scan(text, language))
    for token in tokens:
        if token.kind == UNKNOWN:
            shown = f"'{token.text}' " if token.text.isprintable() else ""
            raise FormulaError(
                f"the character {shown}(U+{ord(token.text):04X}) has no meaning here",
                (token.start, token.end),
            )
    tokens.append(Token(END, "", len(text), len(text)))
    return tokens


def is_identifier(text: str, language: Language = CORE) -> bool:
    """Whether Rodin accepts this as an unprimed name."""
    return re.fullmatch(WORD, text) is not None and text not in language.tables.spellings


def to_unicode(text: str, language: Language = CORE) -> str:
    """The text with its ASCII operators as symbols. Layout, and whatever is no token, stay."""
    return _respell(text, language, lambda token: token.kind)


def to_ascii(text: str, language: Language = CORE) -> str:
    """The text with its symbols in ASCII, and a space wherever two tokens would run together."""
    spellings = language.tables.spellings
    return _respell(text, language, lambda token: (*spellings[token.kind], token.kind)[0])


def displayable(text: str) -> str:
    """The text with ASCII for Rodin's four private-use characters, which most fonts leave blank."""
    return re.sub(" ?([\ue100-\ue103]) ?", lambda match: _PRIVATE_USE[ord(match[1])], text)


def _respell(text: str, language: Language, spell: Callable[[Token], str]) -> str:
    parts: list[str] = []
    position, previous = 0, ""
    for token in scan(text, language):
        spelling = spell(token) if token.kind in language.tables.spellings else token.text
        gap = text[position : token.start]
        if not gap and previous and _run_together(previous, spelling, language):
            gap = " "
        parts += (gap, spelling)
        position, previous = token.end, spelling
    return "".join(parts) + text[position:]


def _run_together(left: str, right: str, language: Language) -> bool:
    joined = left + right
    if left[-1] == "/" and right[0] in "/*":  # it would open a comment in a text notation
        return True
    if left[0].isdigit():
        return right[0].isalpha()
    if re.match(WORD, left):
        return next(scan(joined, language)).text != left
    return any(
        len(sign) > len(left) and (joined.startswith(sign) or sign.startswith(joined))
        for sign in language.tables.signs
    )
