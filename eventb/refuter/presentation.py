"""A counterexample as text in the user's names, and back."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import inf
from string import digits
from typing import TYPE_CHECKING

from eventb.evaluator import (
    Element,
    ElementNames,
    EvaluationError,
    InfiniteCarrier,
    State,
    Value,
    carrier_set,
    element_names,
    evaluate,
    value_text,
)
from eventb.evaluator.sets import INTEGERS
from eventb.formula import FormulaError, enumeration, free_names, parse_expression, typecheck
from eventb.formula.nodes import Formula, Name
from eventb.formula.types import GivenType, Type
from eventb.refuter.confirmation import compute
from eventb.refuter.encoding.unfolding import conditions
from eventb.refuter.encoding.unknowns import Known, names_in
from eventb.refuter.runs import abbreviated, spelt_out
from eventb.refuter.scopes.templates import HELPER, type_over_integers
from eventb.refuter.solver import GIVING_UP, Limits
from eventb.sequents import Sequent
from eventb.theories import language_in

if TYPE_CHECKING:  # The workers would spend time on importing it.
    from eventb.pog import Obligation

Values = tuple[tuple[str, str], ...]

_AND_SO_ON = "…"
_READING = Limits(1, deadline=inf)


def shown_values(sequent: Sequent, state: State, focus: Sequence[Formula]) -> tuple[Values, int]:
    """The values as text, the most relevant first, and how many of them bear on the goal.

    A constant that gives its name to an element is left out.
    """
    names = element_names(state, enumerated_constants(sequent.shared.all()))
    relevant = {key: name for f in (*focus, sequent.goal) for key, name in free_names(f).items()}
    carriers = {
        k
        for f in (sequent.goal, *sequent.hypotheses)
        for k, n in names_in(f).items()
        if n.is_carrier
    }
    near = {key for key in relevant if key not in carriers and not _is_own_name(key, state, names)}
    for guard in sequent.local:
        if not near or not near.isdisjoint(free_names(guard)):
            relevant.update(free_names(guard))
    first = sorted(relevant, key=lambda key: key in carriers)
    others = [k for f in (*sequent.local, *sequent.shared.all()[::-1]) for k in names_in(f)]
    others = sorted(
        [*others, *sorted(k for k in state if HELPER not in k)], key=lambda key: key in carriers
    )
    keys = [k for k in dict.fromkeys(first + others) if not _is_own_name(k, state, names)]
    values = tuple((key, abbreviated(_text(key, state[key], names))) for key in keys)
    return values, sum(key in relevant for key in keys)


def enumerated_constants(axioms: Iterable[Formula]) -> list[str]:
    """The constants after which elements are called: those that list a set."""
    return [member.name for members in _enumerations(axioms) for member in members]


def coincidence(sequent: Sequent, state: State) -> tuple[Name, Name] | None:
    """Two constants that are listed together and are equal, which is seldom meant."""
    for members in _enumerations(sequent.shared.all()):
        first: dict[int, Name] = {}
        for name in (x for x in members if isinstance(x.type, GivenType)):
            if first.setdefault(state[name.name], name) != name:
                return first[state[name.name]], name
    return None


def _enumerations(axioms: Iterable[Formula]) -> list[tuple[Name, ...]]:
    found = (enumeration(conjunct) for axiom in axioms for conjunct in conditions(axiom))
    return [listed[1] for listed in found if listed]


def _is_own_name(key: str, state: State, names: ElementNames) -> bool:
    value = state[key]
    return isinstance(value, Element) and names.get((value.carrier, value.index)) == key


def _text(key: str, value: Value, names: ElementNames) -> str:
    if isinstance(value, InfiniteCarrier) and value.name == key:
        shown = max([1, *(index for carrier, index in names if carrier == key)]) + 1
        return (
            "{"
            + ", ".join([*(value_text(x, names) for x in value.samples(shown)), _AND_SO_ON])
            + "}"
        )
    return value_text(value, names)


def read_state(sequent: Sequent, values: Iterable[tuple[str, str]]) -> dict[str, Value] | None:
    """The state that a counterexample's text stands for, or None if it cannot be read."""
    read = _read(sequent, dict(values))
    return read and read[0]


def after_values(obligation: Obligation, values: Iterable[tuple[str, str]]) -> Values:
    """The new value of each variable that was put into the goal, under its primed name."""
    texts = dict(values)
    read = _read(obligation.sequent, texts) if obligation.after else None
    if read is None:
        return ()
    state, names = read
    after = []
    for variable, expression in obligation.after:
        if f"{variable}'" not in texts and names_in(expression).keys() <= state.keys():
            try:
                text = value_text(evaluate(expression, state), names)
                after.append((f"{variable}'", abbreviated(text)))
            except EvaluationError:
                continue
    return tuple(after)


def _read(sequent: Sequent, texts: dict[str, str]) -> tuple[dict[str, Value], ElementNames] | None:
    free = {k: n for f in (*sequent.hypotheses, sequent.goal) for k, n in names_in(f).items()}
    language = language_in(free.values())
    texts = {key: spelt_out(text) for key, text in texts.items()}
    numeric = [key for key, name in free.items() if name.is_carrier and texts.get(key) == "ℤ"]
    types: dict[str, Type] = {
        key: type_over_integers(name.type, numeric) for key, name in free.items() if name.type
    }
    scope: dict[str, Value] = dict.fromkeys(numeric, INTEGERS)
    names: dict[tuple[str, int], str] = {}
    try:
        for key in (key for key, name in free.items() if name.is_carrier and key not in numeric):
            members = texts[key].strip("{}").split(", ")
            endless = members[-1] == _AND_SO_ON
            scope[key] = InfiniteCarrier(key) if endless else carrier_set(key, len(members))
            for index, member in enumerate(members[: len(members) - endless]):
                names[key, index] = member
                scope[member], types[member] = Element(key, index), GivenType(key)
        for key in free:
            if key not in scope:
                parsed = parse_expression(texts[key], language.declaring(types))
                for word in free_names(parsed).keys() - scope.keys():
                    scope[word] = element = _unlisted_element(word, scope)
                    types[word] = GivenType(element.carrier)
                formula = typecheck(parsed, types, types[key])[0]
                used = {k: Known(name, scope[k]) for k, name in names_in(formula).items()}
                value = compute(free[key], formula, used, _READING)
                if not isinstance(value, Known):
                    return None
                scope[key] = value.value
    except (KeyError, FormulaError, *GIVING_UP):
        return None
    return {key: scope[key] for key in free}, names


def _unlisted_element(word: str, scope: State) -> Element:
    number = word[len(word.rstrip(digits)) :]
    for carrier in scope.values():
        if number and isinstance(carrier, InfiniteCarrier):
            element = Element(carrier.name, int(number) - 1)
            if value_text(element) == word:
                return element
    raise KeyError(word)
