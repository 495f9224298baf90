"""Long regular runs in a listed set, written as `S1, S2, …, S300`, and read back."""

from __future__ import annotations

import re
from itertools import groupby, pairwise

_NUMBER = re.compile(r"([0-9]{1,18})")
_GAP = "…"
_SHORTEST = 10
_LONGEST = 200_000


def abbreviated(text: str) -> str:
    items = text.split(", ")
    kept = items[:1]
    for step, pairs in groupby(pairwise(items), lambda pair: _step(*pair)):
        run = [later for _, later in pairs]
        kept += [run[0], _GAP, run[-1]] if step and len(run) >= _SHORTEST else run
    short = ", ".join(kept)
    return short if spelt_out(short) == text else text


def spelt_out(text: str) -> str:
    items: list[str] = []
    for item, following in pairwise([*text.split(", "), ""]):
        step = _step(*items[-2:]) if item == _GAP and len(items) > 1 else None
        if step is None:
            items.append(item)
            continue
        while (later := _after(items[-1], step)) != following and len(items) < _LONGEST:
            items.append(later)
    return ", ".join(items)


def _step(earlier: str, later: str) -> tuple[int, ...] | None:
    """By how much each number in an item rises, if nothing else changes."""
    old, new = _NUMBER.split(earlier), _NUMBER.split(later)
    if old[::2] != new[::2]:
        return None
    step = tuple(int(b) - int(a) for a, b in zip(old[1::2], new[1::2], strict=True))
    return step if any(step) and min(step) >= 0 else None


def _after(item: str, step: tuple[int, ...]) -> str:
    parts = _NUMBER.split(item)
    parts[1::2] = [str(int(number) + rise) for number, rise in zip(parts[1::2], step, strict=False)]
    return "".join(parts)
