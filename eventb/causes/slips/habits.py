"""What people bring from programming languages and from mathematics, and what they mean by it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterator

from eventb.causes.slips.line import BECOMES, GUESS, HABIT, SLIP, Line, TextChange
from eventb.causes.slips.written import NEXT_ACTION
from eventb.formula import Level
from eventb.formula.lexer import NAME, NUMBER


def _table(rows: dict[str, str]) -> dict[str, list[str]]:
    meanings: dict[str, list[str]] = {}
    for meant, typed in rows.items():
        for each in typed.split():
            meanings.setdefault(each, []).append(meant)
    return meanings


_FOREIGN = _table(
    {
        "∧": "&& and ⋀",
        "∨": "|| or ⋁",
        "¬": "! ~ not ￢",
        "⇒": "-> --> ==> → ⟶ ⟹ ⊃ implies",
        "⇔": "<-> <==> ↔ ⟺ ≡ iff",
        "∀": "forall",
        "∃": "exists",
        "=": "== === ≡ is",
        "≠": "!= !== <> ~= =/= \\= ¬= isnot",
        "≤": "=< ⩽ ≦",
        "≥": "=> ⩾ ≧",
        "∈": "in ∊ ϵ ε є",
        "∉": "notin !in !: !∈ ¬∈ not∈ not: /∈",
        "⊆": "subset subseteq",
        "∪": "union u ⋃",
        "∩": "inter intersect ⋂",
        "∖": "\\\\ ⧵",
        "∅": "ø ⌀ φ empty emptyset",
        "×": "x ✕ ⨯",
        "↦": "-> ⟼ |-->",
        "→": "-> ⟶",
        "⇸": "-+> -|->",
        "\ue103": "⊕ ⩤+ <-+",
        "−": "– — ‐ ‑",
        "∗": "⋅ ∙",
        "÷": "div",
        "mod": "% mod",
        "^": "**",
        "∼": "⁻¹ ^-1 ^−1",
        "‥": "... … to",
        "·": "• ∙ ⋅",
        "≔": "<- ← := == ≕ =: ::=",
        ":∈": ":in :=∈ ≔∈ :=: ∈:",
        "TRUE": "true",
        "FALSE": "false",
        "BOOL": "bool boolean 𝔹",
        "ℕ": "nat natural n",
        "ℕ1": "nat1 natural1 n1 ℕ+ ℕ₁ nat+",
        "ℤ": "int integer z",
        "ℙ": "pow p powerset 𝒫 ℘",
        "card": "card size len length count",
        "dom": "dom domain",
        "ran": "ran range rng",
        **{word: word for word in ("finite", "partition", "min", "max", "bool")},
    }
)
"""By the spelling in lower case and with no spaces."""
_CONFUSED = _table(
    {
        "≔": "= :∈ :∣",
        "=": "≔ ⇔",
        ":∈": "∈ ≔ :∣",
        ":∣": "≔ ∣ :∈",
        "∈": "⊆ :∈",
        "⊆": "∈",
        "∉": "⊈",
        "⊈": "∉",
        "⊂": "<",
        "∪": "+ ∨ ∣",
        "∩": "∧",
        "∖": "− ÷",
        "+": "∪",
        "−": "∖",
        "∗": "× ·",
        "×": "∗",
        "∧": "∩ , ; ^",
        "∨": "∪ ∣ ∥",
        "⇔": "=",
        "·": ", ∈ ∣ ;",
        "∣": "∈ ·",
        "↦": ", → ∈",
        "→": "↦ ⇒",
        ",": ";",
        "‥": "·",
        "TRUE": "⊤",
        "FALSE": "⊥",
        "⊤": "TRUE",
        "⊥": "FALSE",
    }
) | {"≤": ["⊆"]}
"""Signs of the language that people take for one another."""
_BY_VALUE = {"0": ("FALSE", "∅"), "1": ("TRUE",)}
_LONGEST = 3
_REVERSED = {"⊇": "⊆", "⊃": "⊂", "∋": "∈", "∌": "∉"}


def meanings(typed: str) -> list[str]:
    """The signs of Event-B that another notation spells so."""
    return _FOREIGN.get("".join(typed.lower().split()), [])


def respellings(line: Line, near: range, declared: Container[str]) -> Iterator[TextChange]:
    """The changes of a sign near the error. A foreign one also changes wherever it stands."""
    for start in near:
        for stop in range(start + 1, min(start + _LONGEST, len(line)) + 1):
            typed = line.part(start, stop)
            if typed in declared:
                continue
            for meant in meanings(typed):
                yield TextChange(HABIT, _everywhere(line, typed, stop - start, meant))
                yield TextChange(HABIT, line.replaced(start, stop, meant))
        token = line.tokens[start]
        for meant in (*_CONFUSED.get(token.kind, ()), *_BY_VALUE.get(token.text, ())):
            yield TextChange(
                HABIT if token.kind != NUMBER else HABIT + 0.3,
                line.replaced(start, start + 1, meant),
            )
        if token.kind == NAME and token.text.endswith("'"):
            is_target = line.kind(start + 1) in (*BECOMES, "=") and start == 0
            yield TextChange(
                HABIT if is_target else GUESS, line.replaced(start, start + 1, token.text[:-1])
            )
    visible = "".join(sign for sign in line.text if unicodedata.category(sign) != "Cf")
    yield TextChange(HABIT, re.sub("[’′]", "'", visible))
    yield TextChange(HABIT, line.text.rstrip().rstrip(";,.").rstrip())


def _everywhere(line: Line, typed: str, length: int, meant: str) -> str:
    text = line.text
    for start in reversed(range(len(line) - length + 1)):
        if line.part(start, start + length) == typed:
            end = line.tokens[start + length - 1].end
            text = (
                line.replaced(start, start + length, meant).removesuffix(line.text[end:])
                + text[end:]
            )
    return text


def idioms(line: Line, near: range) -> Iterator[TextChange]:
    """The changes that put a phrase of mathematics near the error into Event-B."""
    for at in near:
        kind = line.kinds[at]
        left, right = line.reach(at, -1, Level.COMPARISON), line.reach(at, 1, Level.COMPARISON) + 1
        first, second = line.part(left, at), line.part(at + 1, right)
        if meant := _REVERSED.get(line.tokens[at].text):
            yield TextChange(HABIT, line.replaced(left, right, f"{second} {meant} {first}"))
        if line.level(at) == Level.COMPARISON and line.level(left - 1) == Level.COMPARISON:
            yield TextChange(HABIT, line.before(at, f"∧ {first} "))  # 0 ≤ x ≤ 9
        if kind in ("∈", "⊆") and line.kind(left - 1) == ",":  # x, y ∈ S
            while line.kind(left - 1) == "," and line.kind(left - 2) == NAME:
                left -= 2
            each = (f"{line.part(i, i + 1)} {kind} {second}" for i in range(left, at, 2))
            yield TextChange(HABIT, line.replaced(left, right, " ∧ ".join(each)))
        if kind in ("∈", "⊆"):
            yield from _bounded_binder(line, at)
        if kind == "∣" and line.kind(end := line.reach(at, 1, 0) + 1) == "∣":
            yield TextChange(HABIT, line.replaced(at, end + 1, f"card({line.part(at + 1, end)})"))
        if kind == "∃" and (end := line.reach(at, 1, Level.POWER) + 1) > at + 1:
            yield TextChange(SLIP, line.replaced(at, end, f"card({line.part(at + 1, end)})"))


def _bounded_binder(line: Line, at: int) -> Iterator[TextChange]:
    """`∀x ∈ S · P`."""
    start = at - 1
    while line.kind(start) == NAME and line.kind(start - 1) == ",":
        start -= 2
    dot = line.reach(at, 1, Level.COMPARISON) + 1
    if line.kind(start - 1) not in ("∀", "∃") or line.kind(dot) not in ("·", ",", "∈", "∣", "⇒"):
        return
    end = line.reach(dot, 1, -1) + 1
    bound, body = line.part(at, dot), line.part(dot + 1, end)
    ranges = " ∧ ".join(f"{line.part(i, i + 1)} {bound}" for i in range(start, at, 2))
    head = f"{line.part(start, at)}·{ranges} {'⇒' if line.kind(start - 1) == '∀' else '∧'}"
    yield TextChange(HABIT, line.replaced(start, end, f"{head} {body}"))
    yield TextChange(HABIT + 0.1, line.replaced(start, end, f"{head} ({body})"))


def action_idioms(line: Line, initial: bool) -> Iterator[TextChange]:
    """The changes that make an assignment of a statement of a program."""
    signs = [i for i in line.outermost(0, len(line)) if line.kinds[i] in BECOMES]
    for at in line.outermost(signs[0], signs[1]) if signs[1:] else ():
        if line.kinds[at] in (";", ",", "∧", "∥"):
            yield TextChange(HABIT, line.replaced(at, at + 1, NEXT_ACTION))
    for at in line.outermost(1, len(line) - 1):
        sign, target = line.kinds[at], line.part(0, at)
        if sign in ("+", "−") and line.kinds[at + 1 :] == [sign]:
            yield TextChange(HABIT, f"{target} ≔ {target} {sign} 1")
        elif sign in ("+", "−", "∗", "÷", "∪", "∩", "∖") and line.kinds[at + 1] == "=":
            value = line.part(at + 2, len(line))
            simple = line.reach(at + 1, 1, Level.POWER) == len(line) - 1
            yield TextChange(
                HABIT, f"{target} ≔ {target} {sign} {value if simple else f'({value})'}"
            )
    if line.kinds[-2:] in (["∈", NAME], ["∉", NAME]) and len(line) > 2 and not signs:
        member, members = line.part(0, len(line) - 2), line.tokens[-1].text
        sign = "∪" if line.kinds[-2] == "∈" else "∖"
        yield TextChange(SLIP, f"{members} ≔ {members} {sign} {{{member}}}")
    if line.kind(0) == "∀" and "·" in line.kinds:
        yield from _for_all(line, initial)
    elif signs and line.kind(1) == "(" and line.kinds[signs[0]] == ":∈":
        name, point = line.part(0, 1), line.part(2, signs[0] - 1)
        value = next(each for n in range(len(line)) if (each := "v" * (n + 1)) not in line.text)
        update = f"{name}' = {name} \ue103 {{{point} ↦ {value}}}"
        members = line.part(signs[0] + 1, len(line))
        yield TextChange(HABIT, f"{name} :∣ ∃{value}·{value} ∈ {members} ∧ {update}")


def _for_all(line: Line, initial: bool) -> Iterator[TextChange]:
    """`∀x·x ∈ S ⇒ f(x) ≔ E`."""
    start, stop = line.kinds.index("·") + 1, len(line)
    if line.kind(start) == "(" and line.outermost(start, stop) == [start, stop - 1]:
        start, stop = start + 1, stop - 1
    outer = line.outermost(start, stop)
    arrow = next((i for i in outer if line.kinds[i] == "⇒"), stop)
    sign = next((i for i in outer if i > arrow and line.kinds[i] in ("≔", "=")), None)
    if sign is None or line.kind(arrow + 2) != "(":
        return
    name, point = line.part(arrow + 1, arrow + 2), line.part(arrow + 3, sign - 1)
    bound, value = line.part(1, line.kinds.index("·")), line.part(sign + 1, stop)
    pairs = f"{{{bound}·{line.part(start, arrow)} ∣ {point} ↦ {value}}}"
    varies = any(token.text == bound for token in line.tokens[sign:])
    if bound == point == line.part(start, start + 1) and line.kinds[start + 1 : arrow] == [
        "∈",
        NAME,
    ]:
        pairs = pairs if varies else f"{line.part(start + 2, arrow)} × {{{value}}}"
    if not initial:
        pairs = f"{name} \ue103 {pairs if pairs[0] == '{' else f'({pairs})'}"
    yield TextChange(HABIT, f"{name.rstrip(chr(39))} ≔ {pairs}")
