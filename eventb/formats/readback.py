"""Reads back what is about to be written, so that a fault of ours cannot reach the user's disk."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple, assert_never

from eventb.formats.document import Document, abstract_events
from eventb.formats.errors import WriteError
from eventb.formula import Language, to_unicode
from eventb.model import (
    DEFAULT_VARIANT_LABEL,
    Component,
    Context,
    Event,
    Machine,
    all_clauses,
    elements_of,
    kinds_in,
    owners_in,
)


class _Fact(NamedTuple):
    owner: str
    kind: str
    label: str = ""
    value: object = None
    formula: str = ""


def confirm(document: Document, wanted: Sequence[Component], language: Language) -> None:
    """Raises unless the document means `wanted`, comments and the spelling of formulas apart."""
    found = (fact for component in document.components for fact in _facts(component))
    meant = (fact for component in wanted for fact in _facts(component))
    for actual, expected in zip_longest(found, meant):
        if actual is None or expected is None or not _same(actual, expected, language):
            fact = expected or actual
            raise WriteError(
                f"{document.path}: {fact.kind} {fact.label} of {fact.owner} cannot be written "
                "in this notation so that it reads back the same; nothing was changed"
            )


def difference(text: Component, xml: Component, language: Language) -> str | None:
    """The first element in which a text and Rodin's file of the same component differ."""
    # Where CamilleX puts the clauses that a declaration stands for is its own affair.
    derived = {clause.label for _, clause in all_clauses(text) if clause.generated}

    def facts(component: Component) -> list[_Fact]:
        return sorted(
            _facts(component), key=lambda f: (f.owner, f.label if f.label in derived else "")
        )

    for ours, theirs in zip_longest(facts(text), facts(xml)):
        if ours is None or theirs is None or not _same(ours, theirs, language):
            fact = theirs or ours
            return f"{fact.kind} {fact.label} of {fact.owner}"
    return None


def _same(actual: _Fact, expected: _Fact, language: Language) -> bool:
    if (actual.owner, actual.kind, actual.value) != (expected.owner, expected.kind, expected.value):
        return False
    if actual.label not in ("", expected.label):  # a text's clause may have no label
        return False
    if actual.formula == expected.formula:
        return True
    return _symbols(actual.formula, language) == _symbols(expected.formula, language)


def _symbols(formula: str, language: Language) -> list[str]:
    return re.findall(r"[^\Wλ]+|\S", to_unicode(formula, language))


def _facts(component: Component) -> Iterator[_Fact]:
    """What a component says, element by element."""
    name = component.name
    header: object
    for owner in owners_in(component):
        place = name
        match owner:
            case Context():
                header = owner.extends, [each.name for each in owner.sets]
            case Machine():
                header = owner.refines, owner.sees
            case Event():
                place, header = f"{name}/{owner.label}", owner.convergence
                owner = replace(owner, refines=abstract_events(owner.label, owner.refines))
            case _:
                assert_never(owner)
        yield _Fact(place, "the", "header", header)
        for kind in kinds_in(owner):
            for each in elements_of(owner, kind):
                label = each.label or (DEFAULT_VARIANT_LABEL if kind == "variant" else "")
                yield _Fact(place, kind, label, each.theorem, each.text)
