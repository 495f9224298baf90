"""Values as Event-B text, in the user's names."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from itertools import accumulate
from typing import TypeAlias

from eventb.evaluator.computed import Computed
from eventb.evaluator.sets import Closure, InfiniteCarrier, Integers, LazySet, compact, ordered
from eventb.evaluator.values import Constructed, Element, State, Value
from eventb.formula import Formula, Name, free_names, substitute, to_text
from eventb.formula.operators import Level, Op

ElementNames: TypeAlias = Mapping[tuple[str, int], str]
"""What to call an element, by its carrier set and index."""

_LONGEST_LIST = 6
_MOST_NAMED = 64


def element_names(state: State, constants: Collection[str] = ()) -> ElementNames:
    """A name for each element: that of the first of `constants` that has it as its value.

    The others are numbered after their carrier set (`S1`, `S2`), avoiding the names in use.
    """
    names: dict[tuple[str, int], str] = {}
    for constant in constants:
        value = state.get(constant)
        if isinstance(value, Element):
            names.setdefault((value.carrier, value.index), constant)
    taken = set(state)
    for carrier, members in state.items():
        if isinstance(members, InfiniteCarrier) and members.name == carrier:
            # Its elements need names of their own only if the usual ones are in use.
            usual = (value_text(Element(carrier, index)) for index in range(_MOST_NAMED))
            count = max((n for n, name in enumerate(usual, 1) if name in taken), default=0)
        elif isinstance(members, frozenset) and _is_element(next(iter(members), None), carrier):
            count = len(members)
        else:
            continue
        stem = _stem(carrier)
        while any(f"{stem}{index + 1}" in taken for index in range(count)):
            stem += "_"
        for index in range(count):
            taken.add(names.setdefault((carrier, index), f"{stem}{index + 1}"))
    return names


def _is_element(value: Value, carrier: str) -> bool:
    return isinstance(value, Element) and value.carrier == carrier


def value_text(value: Value, names: ElementNames | None = None) -> str:
    names = names or {}
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, Element):
        return names.get((value.carrier, value.index), f"{_stem(value.carrier)}{value.index + 1}")
    if isinstance(value, int):
        return _number(value)
    if isinstance(value, tuple):
        left, right = (value_text(side, names) for side in value)
        return f"{left}↦({right})" if isinstance(value[1], tuple) else f"{left}↦{right}"
    if isinstance(value, Constructed):
        fields = ", ".join(value_text(field, names) for field in value.fields)
        return f"{value.symbol}({fields})" if fields else value.symbol
    if isinstance(value, Integers):
        return " ∪ ".join(_run(*run) for run in value.runs()) or "∅"
    if isinstance(value, Computed):
        return "{" + ", ".join([*(value_text(x, names) for x in value.first_asked()), "…"]) + "}"
    value = compact(value)
    if isinstance(value, LazySet):
        return _written(value, names)
    members = ordered(value)
    long_run = len(members) > _LONGEST_LIST and type(members[0]) is int
    if long_run and members[-1] - members[0] == len(members) - 1:
        return _run(members[0], members[-1])
    return "{" + ", ".join(value_text(m, names) for m in members) + "}" if members else "∅"


def _stem(carrier: str) -> str:
    return carrier + "_" if carrier[-1].isdigit() else carrier


def _number(value: int) -> str:
    # Python refuses to print very long integers in one piece.
    if abs(value) >= 10**4000:
        high, low = divmod(abs(value), 10**4000)
        return _number(high if value > 0 else -high) + str(low).zfill(4000)
    return str(value).replace("-", "−")


def _run(first: int | None, last: int | None) -> str:
    if first is None:
        return "ℤ" if last is None else f"{{n∣n≤{_number(last)}}}"
    if last is None:
        return {0: "ℕ", 1: "ℕ1"}.get(first, f"{{n∣n≥{_number(first)}}}")
    return f"{{{_number(first)}}}" if first == last else f"({_number(first)}‥{_number(last)})"


def _operand(value: Value, names: ElementNames) -> str:
    text = value_text(value, names)
    return text if text.isidentifier() or text.isdigit() or _is_closed(text) else f"({text})"


def _is_closed(text: str) -> bool:
    """Whether the text is `∅`, or ends with the bracket that it opens with."""
    depths = accumulate((char in "({") - (char in ")}") for char in text[:-1])
    return all(depths)


def _written(members: LazySet, names: ElementNames) -> str:
    if isinstance(members, InfiniteCarrier):
        return members.name
    if isinstance(members.written, Closure):
        formula, state = members.written
        values: dict[str, Formula] = {
            key: Name(_operand(state[key], names), name.type)
            for key, name in free_names(formula).items()
            if not name.is_carrier
        }
        return to_text(substitute(formula, values))
    op, operands = members.written
    if op.level is Level.ATOM:
        return op.symbol
    if op.level is Level.KEYWORD:
        return f"{op.symbol}({', '.join(value_text(each, names) for each in operands)})"
    texts = [_operand(operand, names) for operand in operands]
    return texts[0] + op.symbol if op is Op.CONVERSE else f" {op.symbol} ".join(texts)
