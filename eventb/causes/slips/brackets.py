"""The changes that balance a clause's brackets, add a pair that it needs, or swap their kind."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import pairwise

from eventb.causes.slips.line import CLOSER, CLOSERS, GUESS, HABIT, SLIP, Line, TextChange
from eventb.formula import Level
from eventb.formula.lexer import NAME


def balancings(line: Line, declared: Container[str]) -> Iterator[TextChange]:
    """Each way to add, drop or swap one bracket of a kind that doesn't pair up."""
    surplus = {o: line.kinds.count(o) - line.kinds.count(c) for o, c in CLOSER.items()}
    for opener, closer in CLOSER.items():
        if not surplus[opener]:
            continue
        spare = opener if surplus[opener] > 0 else closer
        for at in reversed(range(len(line))):
            if spare == opener and line.ends_operand(at):
                yield TextChange(SLIP, line.after(at, closer))
            if spare == closer and line.starts_operand(at):
                yield TextChange(SLIP, line.before(at, opener))
            word = line.tokens[at].text
            if spare == closer and line.kinds[at] == NAME and word not in declared:
                for cut in range(1, len(word)):  # `cardS)`
                    yield TextChange(
                        SLIP, line.replaced(at, at + 1, word[:cut] + opener + word[cut:])
                    )
        for at in (i for i, kind in enumerate(line.kinds) if kind == spare):
            yield TextChange(SLIP, line.replaced(at, at + 1, ""))
            for other in (o for o in CLOSER if surplus[o] * surplus[opener] < 0):
                swapped = other if spare == opener else CLOSER[other]
                yield TextChange(HABIT, line.replaced(at, at + 1, swapped))


def groupings(line: Line, at: int) -> Iterator[TextChange]:
    """The ways to bracket operators that can't stand side by side, of which one is at `at`."""
    level = line.level(at)
    if line.kind(at) in line.tables.infix and line.ends_operand(at - 1):
        start, stop = line.reach(at, -1, level - 1), line.reach(at, 1, level - 1) + 1
        signs = [i for i in line.outermost(start, stop) if line.level(i) == level]
        for loosest in dict.fromkeys(line.kinds[i] for i in reversed(signs)):
            cuts = [start - 1, *(i for i in signs if line.kinds[i] == loosest), stop]
            text = line.text
            for left, right in reversed(list(pairwise(cuts))):
                if any(left < i < right for i in signs):
                    begin, end = line.tokens[left + 1].start, line.tokens[right - 1].end
                    text = f"{text[:begin]}({text[begin:end]}){text[end:]}"
            yield TextChange(SLIP, text)
        for left in (start - 1, *signs):
            for right in (*signs, stop):
                if any(left < i < right for i in signs):
                    yield TextChange(SLIP + 0.1, line.wrapped(left + 1, right))
    elif line.starts_operand(at):  # `P ∧ ∀x·Q`, `a ∗ −b`, `card S`
        ends = (
            i for i in line.outermost(at, line.reach(at - 1, 1, -1) + 1) if line.ends_operand(i)
        )
        for end in reversed(list(ends)):
            if line.level(end + 1) < Level.POSTFIX or line.kind(end + 1) in ("", *CLOSERS):
                yield TextChange(SLIP, line.wrapped(at, end + 1))


def swaps(line: Line, near: range) -> Iterator[TextChange]:
    """The changes to a pair of brackets that reaches near the error."""
    for at in (i for i, kind in enumerate(line.kinds) if kind in CLOSER):
        end = line.reach(at, 1, -1) + 1
        if end >= len(line) or end < near.start or at >= near.stop:
            continue
        inside, applies = line.part(at + 1, end), line.ends_operand(at - 1)
        commas = [i for i in line.outermost(at + 1, end) if line.kinds[i] == ","]
        forms = [(HABIT if applies else SLIP, f"{o}{inside}{c}") for o, c in CLOSER.items()]
        if not inside:
            forms = [(HABIT, "∅")]
        elif line.kinds[at] != "(" and not applies:
            forms.append((SLIP, inside))
        if commas and line.kind(at - 1) in ("min", "max"):
            forms.append((HABIT, f"({{{inside}}})"))
        if len(commas) == 1 and line.kinds[at] == "[" and not applies:
            bounds = line.part(at + 1, commas[0]), line.part(commas[0] + 1, end)
            forms.append((HABIT, "‥".join(bounds)))
        for cost, form in forms:
            yield TextChange(
                cost if form[0] != "{" or not applies else GUESS, line.replaced(at, end + 1, form)
            )
