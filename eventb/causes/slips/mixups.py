"""Changes for a clause that mixes up a table and its entries, two sides, or two names."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from eventb.causes.slips.line import GUESS, HABIT, SLIP, Line, TextChange
from eventb.causes.slips.written import Written
from eventb.formula import ARROWS, PowerType, ProductType
from eventb.formula.lexer import NAME
from eventb.model import INITIALISATION, Event
from eventb.static import Role

_OTHER_SIDE = {"dom": "ran", "ran": "dom"}
_MOST_NAMES = 40


def wrong_way_round(line: Line, near: range) -> Iterator[TextChange]:
    """`dom` for `ran`, or the two sides of a maplet or an arrow exchanged."""
    for at in near:
        kind = line.kinds[at]
        if kind in _OTHER_SIDE:
            yield TextChange(SLIP, line.replaced(at, at + 1, _OTHER_SIDE[kind]))
        elif kind == "↦" or line.tables.infix.get(kind) in ARROWS:
            level = line.level(at)
            start, stop = line.reach(at, -1, level), line.reach(at, 1, level) + 1
            turned = f"{line.part(at + 1, stop)} {line.tokens[at].text} {line.part(start, at)}"
            yield TextChange(SLIP, line.replaced(start, stop, turned))


def applications(written: Written, line: Line, near: range) -> Iterator[TextChange]:
    """A function for its value at a name that the clause has, or at a parameter."""
    types, roles = written.scope.types, written.scope.roles
    keys = [name for name in types if name in written.names or roles.get(name) is Role.PARAMETER]
    for at in (i for i in near if line.kinds[i] == NAME and line.kind(i + 1) not in ("(", "≔")):
        match types.get(line.tokens[at].text):
            case PowerType(ProductType(left, _)):
                for key in (each for each in keys if types[each] == left):
                    yield TextChange(SLIP, line.after(at, f"({key})"))


def table_updates(written: Written, line: Line) -> Iterator[TextChange]:
    """`f(a) ≔ ∅` for taking an entry out, and `f(S) ≔ v` for setting many."""
    sign = line.kinds.index("≔") if "≔" in line.kinds else 0
    if sign < 4 or line.kinds[1] != "(" or line.kinds[sign - 1] != ")":
        return
    name, key, value = line.part(0, 1), line.part(2, sign - 1), line.part(sign + 1, len(line))
    if written.event == INITIALISATION:
        yield TextChange(SLIP, f"{name} ≔ {key} × {{{value}}}")
        yield TextChange(SLIP, f"{name} ≔ {{{key} ↦ {value}}}")
    elif line.kinds[sign + 1 :] in (["∅"], ["{", "}"]):
        yield TextChange(SLIP, f"{name} ≔ {{{key}}} ⩤ {name}")
    else:
        yield TextChange(SLIP, f"{name} ≔ {name} \ue103 ({key} × {{{value}}})")


def initial_values(written: Written, line: Line, at: int) -> Iterator[TextChange]:
    """A variable that the initialisation reads, for the value that another action gives it."""
    actions = written.owner.actions if isinstance(written.owner, Event) else ()
    for other in (Line(c.text, written.language) for c in actions if c is not written.clause):
        if other.kind(1) == "≔" and other.part(0, 1) == line.part(at, at + 1):
            value = other.part(2, len(other))
            is_whole = line.level(at - 1) == 0 and at == len(line) - 1
            is_simple = len(other.outermost(2, len(other))) == 1 or is_whole
            yield TextChange(HABIT, line.replaced(at, at + 1, value if is_simple else f"({value})"))


def other_names(written: Written, line: Line, near: range) -> Iterator[TextChange]:
    """Any variable or parameter for a name, or two names exchanged."""
    roles = written.scope.roles
    names = [n for role in (Role.PARAMETER, Role.VARIABLE) for n in roles if roles[n] is role]
    places = [at for at in near if line.kinds[at] == NAME and line.tokens[at].text in roles]
    for at in places:
        for name in names[:_MOST_NAMES]:
            is_alike = roles[name] is roles[line.tokens[at].text]
            yield TextChange(GUESS + (0.1 if is_alike else 0.3), line.replaced(at, at + 1, name))
    for one, other in combinations(places, 2):
        words = line.part(other, other + 1), line.part(one, one + 1)
        between = line.text[line.tokens[one].end : line.tokens[other].start]
        yield TextChange(GUESS, line.replaced(one, other + 1, between.join(words)))
