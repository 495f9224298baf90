"""Text to tokens, in Unicode and ASCII spellings, and from one spelling to the other."""

import re
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from eventb.formula.errors import FormulaError
from eventb.formula.operators import Op

NAME, NUMBER, END, UNKNOWN = "name", "number", "end", "unknown"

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
_SPELLINGS = {op.symbol: op.spellings for op in Op if "…" not in op.symbol} | _PUNCTUATION
_SYMBOL_OF = {text: symbol for symbol, others in _SPELLINGS.items() for text in (symbol, *others)}
_SIGNS = sorted((text for text in _SYMBOL_OF if not text[0].isalpha()), key=len, reverse=True)

# Names are Java's, which may hold currency signs and marks that combine, but without λ.
_CURRENCY = "$¢-¥\u20a0-\u20bf"
_MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0e31-\u0e4e\u3099\u309a"
_WORD = rf"(?:[^\W\dλ]|[{_CURRENCY}])(?:[^\Wλ]|[{_CURRENCY}{_MARKS}])*"
_TOKEN = re.compile(rf"\s*(?:({_WORD}'?)|([0-9]+)|(λ|{'|'.join(map(re.escape, _SIGNS))})|(\S))")
_PRIVATE_USE = {
    ord(op.symbol): f" {op.spellings[0]} " for op in Op if "\ue100" <= op.symbol <= "\ue103"
}


class Token(NamedTuple):
    kind: str
    """NAME, NUMBER, END, UNKNOWN, or the Unicode symbol."""
    text: str
    start: int
    end: int


def _scan(text: str, declared: Container[str]) -> Iterator[Token]:
    for match in _TOKEN.finditer(text.rstrip()):
        group = match.lastindex or 0
        found = match[group]
        if group == 1:
            kind = _SYMBOL_OF.get(found, NAME)
            # Words such as `or` and `INT` are ordinary names to Rodin, so a declaration wins.
            if kind != found and found in declared:
                kind = NAME
        else:
            kind = NUMBER if group == 2 else _SYMBOL_OF.get(found, UNKNOWN)
        yield Token(kind, found, match.start(group), match.end())


def tokenize(text: str, declared: Container[str] = ()) -> list[Token]:
    tokens = list(_scan(text, declared))
    for token in tokens:
        if token.kind == UNKNOWN:
            shown = f"'{token.text}' " if token.text.isprintable() else ""
            raise FormulaError(
                f"the character {shown}(U+{ord(token.text):04X}) has no meaning here",
                (token.start, token.end),
            )
    tokens.append(Token(END, "", len(text), len(text)))
    return tokens


def is_identifier(text: str) -> bool:
    """Whether Rodin accepts this as an unprimed name."""
    return re.fullmatch(_WORD, text) is not None and text not in _SPELLINGS


def to_unicode(text: str, declared: Container[str] = ()) -> str:
    """Respell the ASCII operators. Layout, and whatever is no token, stay."""
    return _respell(text, declared, lambda token: token.kind)


def to_ascii(text: str, declared: Container[str] = ()) -> str:
    """Respell the Unicode operators, with a space wherever two tokens would run together."""
    return _respell(text, declared, lambda token: (*_SPELLINGS[token.kind], token.kind)[0])


def displayable(text: str) -> str:
    """Replace Rodin's four private-use characters, which most fonts leave blank."""
    return re.sub(" ?([\ue100-\ue103]) ?", lambda match: _PRIVATE_USE[ord(match[1])], text)


def _respell(text: str, declared: Container[str], spell: Callable[[Token], str]) -> str:
    parts: list[str] = []
    position, previous = 0, ""
    for token in _scan(text, declared):
        spelling = spell(token) if token.kind in _SPELLINGS else token.text
        gap = text[position : token.start]
        if not gap and previous and _run_together(previous, spelling):
            gap = " "
        parts += (gap, spelling)
        position, previous = token.end, spelling
    return "".join(parts) + text[position:]


def _run_together(left: str, right: str) -> bool:
    joined = left + right
    if left[-1] == "/" and right[0] in "/*":  # it would open a comment in a text notation
        return True
    if left[0].isdigit():
        return right[0].isalpha()
    if re.match(_WORD, left):
        return next(_scan(joined, ())).text != left
    return any(
        len(sign) > len(left) and (joined.startswith(sign) or sign.startswith(joined))
        for sign in _SIGNS
    )
