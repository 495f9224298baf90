"""Which declared names an undeclared one may be a misspelling of."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import SequenceMatcher

_PLAIN = 0.75
"""How much of two names must agree for one to be a plain misspelling of the other."""
_LONG = 8
"""From this length on, a name may have two letters wrong."""
NEAR = 0.5
"""With less in common, two names have nothing to do with each other."""


def likeness(one: str, other: str) -> float:
    """How much of the two names agrees, from 0 to 1, whatever their case."""
    one, other = one.casefold(), other.casefold()
    ratio = SequenceMatcher(None, one, other).ratio()
    if len(one) > 1 and _is_one_key_off(one, other):
        return max(ratio, _PLAIN if min(len(one), len(other)) > 2 else NEAR)
    return ratio


def _is_one_key_off(one: str, other: str) -> bool:
    """Whether one letter is wrong, or two neighbours have changed places."""
    if len(one) != len(other):
        return False
    wrong = [i for i, (a, b) in enumerate(zip(one, other, strict=True)) if a != b]
    swapped = len(wrong) == 2 and wrong[1] - wrong[0] == 1 and sorted(one) == sorted(other)
    return swapped or len(wrong) == 1


def is_misspelling(wrong: str, name: str) -> bool:
    """`light2` is none of `light1`: names that differ in their number are names of their own."""
    numbers = [[*filter(str.isdigit, each)] for each in (wrong, name)]
    bare = (each.casefold().replace("_", "") for each in (wrong, name))
    few = keystrokes(*bare) <= 1 + (len(name) >= _LONG)
    return few and numbers[0] == numbers[1] and likeness(wrong, name) >= _PLAIN


def keystrokes(wrong: str, name: str) -> int:
    """How many letters are wrong, missing or spare. Two that changed places count as one."""
    if _is_one_key_off(wrong, name):
        return 1
    steps = SequenceMatcher(None, wrong, name).get_opcodes()
    return sum(max(i2 - i1, j2 - j1) for tag, i1, i2, j1, j2 in steps if tag != "equal")


def near_names(wrong: str, names: Iterable[str]) -> list[str]:
    """The names that `wrong` may stand for, the nearest first."""
    scores = {name: likeness(wrong, name) for name in names if name != wrong}
    return sorted((n for n in scores if scores[n] >= NEAR), key=lambda n: (-scores[n], n))
