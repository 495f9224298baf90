"""Every change that may mend one error in a clause's text, each with its cost."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from eventb.causes.slips import brackets, habits, mixups
from eventb.causes.slips.line import BECOMES, CLOSER, CLOSERS, GUESS, HABIT, SLIP, Line, TextChange
from eventb.causes.slips.names import is_misspelling, keystrokes, likeness, near_names
from eventb.causes.slips.written import NEXT_ACTION, Written
from eventb.formula import (
    Assignment,
    FormulaError,
    Level,
    Name,
    Number,
    PowerType,
    ProductType,
    Span,
    extension,
    is_predicate,
    walk,
)
from eventb.formula.lexer import NAME, NUMBER
from eventb.model import INITIALISATION, Problem
from eventb.static import Code, Role

_NAMESAKE = HABIT + 0.4
"""The cost of taking a name or a singleton for its like: a rival to any change of a sign."""
_ELSEWHERE = GUESS + 0.05
"""The cost of turning a sound typing round: a reading of the faulty clause is likelier."""
_AROUND = 2
"""How many tokens before or after the place of an error its cause may lie."""
_WORDS = ("TRUE", "FALSE", "BOOL", "card", "dom", "ran", "finite", "partition", "union", "inter")
_RETYPED = {"∈": "⊆", "⊆": "∈", "=": "∈", "×": "↔"}
_INSERTED = {"·": HABIT, ",": SLIP, "∧": GUESS, "∗": GUESS}


def changes(written: Written, line: Line, error: Problem) -> Iterator[TextChange]:
    """Those that undo a known habit or kind of mistake."""
    at, near = _place(line, error)
    if error.code != Code.TYPE:
        yield from _names(written, line, near if error.code == Code.SYNTAX else range(at, at + 1))
    if line.kind(at) == "," and written.checked.project.theories:  # a misspelt `op(a, b)`
        for index in (i for i in range(near.start) if line.kind(i + 1) == "("):
            yield from _names(written, line, range(index, index + 1))
    yield from habits.respellings(line, near, written.scope.roles)
    if not line.is_balanced:
        yield from brackets.balancings(line, written.scope.roles)
        return
    yield from brackets.swaps(line, near)
    if error.code == Code.TYPE:
        yield from _conversions(written, line, error.span or (0, len(line.text)))
        yield from _namesakes(written, line, near)
        yield from _other_signs(line)  # A bound name's typing may lie far from the error.
        yield from mixups.wrong_way_round(line, near)
        yield from mixups.applications(written, line, near)
        yield from mixups.table_updates(written, line)
    elif error.code == Code.INITIALISATION and ":∣" in line.kinds:
        yield TextChange(HABIT, _with_primes(line))
    elif error.code == Code.INITIALISATION:
        yield from mixups.table_updates(written, line)
        yield from mixups.initial_values(written, line, at)
    elif error.code == Code.SYNTAX:
        yield from habits.idioms(line, near)
        yield from brackets.groupings(line, at)
        yield from _omissions(line, at, error)
        if written.kind == "action":
            yield from habits.action_idioms(line, written.event == INITIALISATION)


def guesses(written: Written, line: Line, error: Problem) -> Iterator[TextChange]:
    """Those that drop, add or swap any one sign near the error, or take any other name."""
    at, near = _place(line, error)
    if error.code == Code.TYPE:
        yield from mixups.other_names(written, line, near)
    signs = [sign for sign in (*line.tables.infix, *BECOMES) if sign not in CLOSER]
    for index in near:
        kind = line.kinds[index]
        if error.code == Code.SYNTAX and kind not in (*CLOSER, *CLOSERS):
            doubled = line.tokens[index - 1].text == line.tokens[index].text and index > 0
            yield TextChange(SLIP if doubled else GUESS + 1, line.replaced(index, index + 1, ""))
        if kind not in (NAME, NUMBER, *CLOSER, *CLOSERS):
            yield from (
                TextChange(GUESS + 1, line.replaced(index, index + 1, s)) for s in sorted(signs)
            )
    if error.code == Code.SYNTAX and line.ends_operand(at - 1):
        yield from (TextChange(GUESS + 1, line.after(at - 1, f" {sign}")) for sign in sorted(signs))


def other_typings(line: Line) -> Iterator[TextChange]:
    """Those that make a typing, which is sound in itself, give another type."""
    yield from _other_signs(line)
    yield from brackets.swaps(line, range(len(line)))
    turned = mixups.wrong_way_round(line, range(len(line)))
    yield from (TextChange(_ELSEWHERE, each.text) for each in turned)
    if line.kinds[:2] == ["partition", "("]:
        parts = re.sub(r",(\s*)(\w+)(?=\s*[,)])", r",\1{\2}", line.text)
        yield TextChange(HABIT, parts)


def _other_signs(line: Line) -> Iterator[TextChange]:
    for at, kind in enumerate(line.kinds):
        yield from (TextChange(HABIT, line.replaced(at, at + 1, s)) for s in _RETYPED.get(kind, ""))


def _place(line: Line, error: Problem) -> tuple[int, range]:
    start, end = error.span or (0, len(line.text))
    first, last = line.index_at(start), line.index_at(end - 1)
    if error.code == Code.TYPE and BECOMES.intersection(line.kinds):
        return first, range(len(line))
    # In `a = b || c + 1 = d` the parser stumbles only at the second `=`.
    begin = (
        line.reach(first, -1, Level.COMPARISON) if line.level(first) == Level.COMPARISON else first
    )
    return first, range(max(0, begin - _AROUND), min(len(line), last + _AROUND + 1))


def _names(written: Written, line: Line, near: range) -> Iterator[TextChange]:
    roles = written.scope.roles
    known = [name for name, role in roles.items() if role is not Role.GONE]
    known += [op.symbol for op in written.language.operators if extension(op)]
    for index in (i for i in near if line.kind(i) == NAME):
        wrong = line.tokens[index].text.removesuffix("'")
        if wrong in roles:
            continue
        bound = [t.text for t in line.tokens if t.kind == NAME and t.text not in roles]
        for name in near_names(wrong, {*known, *bound, *_WORDS, written.clause.label.rstrip("'")}):
            yield TextChange(_spelling_cost(wrong, name), renamed(line, wrong, name))
        for cut in range(1, len(wrong)):  # `∀xx ∈ S`
            if line.kind(index - 1) in ("∀", "∃", "λ", "{", ","):
                yield TextChange(
                    SLIP, line.replaced(index, index + 1, f"{wrong[:cut]}·{wrong[cut:]}")
                )


def _spelling_cost(wrong: str, name: str) -> float:
    if wrong.casefold() == name.casefold():
        return HABIT + 0.3
    if is_misspelling(wrong, name):
        return HABIT + min(keystrokes(wrong, name), 3) / 2
    return GUESS + 1 - likeness(wrong, name)


def _namesakes(written: Written, line: Line, near: range) -> Iterator[TextChange]:
    """One declared name for another that looks like it: `P` for `p`, or `trucks` for `truck`."""
    for index in (i for i in near if line.kinds[i] == NAME):
        wrong = line.tokens[index].text
        names = {*written.scope.roles, *(t.text for t in line.tokens if t.kind == NAME)}
        for name in near_names(wrong, names):
            if is_misspelling(wrong, name) and keystrokes(wrong, name) == 1:
                yield TextChange(_NAMESAKE, line.replaced(index, index + 1, name))


def renamed(line: Line, wrong: str, name: str) -> str:
    text = line.text
    for token in reversed(line.tokens):
        if token.kind == NAME and token.text.removesuffix("'") == wrong:
            text = text[: token.start] + name + text[token.start + len(wrong) :]
    return text


def _with_primes(line: Line) -> str:
    sign, text = line.kinds.index(":∣"), line.text
    targets = {token.text for token in line.tokens[:sign] if token.kind == NAME}
    for token in reversed(line.tokens[sign:]):
        if token.text in targets:
            text = f"{text[: token.end]}'{text[token.end :]}"
    return text


def _omissions(line: Line, at: int, error: Problem) -> Iterator[TextChange]:
    """A sign that was left out, or a Boolean taken for a predicate, or the reverse."""
    if line.ends_operand(at - 1) and line.starts_operand(at):
        for sign, cost in _INSERTED.items():
            is_factor = sign == "∗" and line.kind(at - 1) == NUMBER and line.kind(at) == NAME
            spaced = sign if sign in "·," or is_factor else f" {sign}"
            yield TextChange(SLIP if is_factor else cost, line.after(at - 1, spaced))
    for binder in (i for i in range(at) if line.kinds[i] in ("∀", "∃", "λ", "{", "⋃", "⋂")):
        end = binder + 1
        while line.kind(end + 1) in (",", "↦") and line.kind(end + 2) == NAME:
            end += 2
        if line.kind(end) == NAME and line.starts_operand(end + 1):
            yield TextChange(HABIT, line.after(end, "·"))
    stop = line.index_at(error.span[1] - 1) + 1 if error.span else 0
    if at < stop <= len(line):
        yield TextChange(SLIP, line.after(stop - 1, " = TRUE"))
        yield TextChange(SLIP, line.wrapped(at, stop, "bool(", ")"))
    for start in (i + 1 for i in range(len(line) - 1) if line.kinds[i] == "≔"):
        yield TextChange(SLIP, line.wrapped(start, len(line), "bool(", ")"))
        if line.kind(start) in ("¬", "∀", "∼"):
            value = line.part(start + 1, len(line))
            yield TextChange(SLIP, line.replaced(start, len(line), f"bool({value} = FALSE)"))


def _conversions(written: Written, line: Line, span: Span) -> Iterator[TextChange]:
    """An element for its singleton or image, a set for its size, or a relation for its domain."""
    for at in (i for i in range(1, len(line) - 1) if line.kinds[i] in ("∖", "−")):  # `f ∖ {key}`
        start, stop = line.reach(at, -1, Level.SET), line.reach(at, 1, Level.SET) + 1
        relation, keys = line.part(start, at), line.part(at + 1, stop)
        yield TextChange(SLIP, line.replaced(start, stop, f"{keys} ⩤ {relation}"))
        yield TextChange(SLIP, line.replaced(start, stop, f"{relation} ⩥ {keys}"))
    for at in (i for i in range(1, len(line) - 1) if line.kinds[i] == "↦"):  # `r ∪ a ↦ b`
        start, stop = line.reach(at, -1, Level.SET), line.reach(at, 1, Level.SET) + 1
        yield TextChange(_NAMESAKE, line.wrapped(start, stop, "{", "}"))
    if NEXT_ACTION in line.text:
        return
    with suppress(FormulaError):
        tree = written.parsed(line.text)
        values = tree.values if isinstance(tree, Assignment) else (tree,)
        for node in (node for value in values for node in walk(value)):
            if is_predicate(node) or not node.span or node.span[1] < span[0]:
                continue
            start, stop = line.index_at(node.span[0]), line.index_at(node.span[1] - 1) + 1
            yield TextChange(_NAMESAKE, line.wrapped(start, stop, "{", "}"))
            if not isinstance(node, Number):
                yield TextChange(SLIP + 0.3, line.wrapped(start, stop, "card(", ")"))
            if isinstance(node, Name):
                yield TextChange(SLIP + 0.3, line.wrapped(start, stop, "dom(", ")"))
                yield TextChange(SLIP + 0.4, line.wrapped(start, stop, "ran(", ")"))
                for function in _functions_on(written, node.name):
                    yield TextChange(GUESS, line.wrapped(start, stop, f"{function}(", ")"))


def _functions_on(written: Written, name: str) -> Iterator[str]:
    types = written.scope.types
    for other, type_ in types.items():
        pair = type_.element if isinstance(type_, PowerType) else None
        if isinstance(pair, ProductType) and pair.left == types.get(name):
            yield other
