"""Compares a theory's source with what was deployed from it."""

from collections.abc import Iterator

from eventb.formula import (
    TOP,
    Extension,
    Formula,
    FormulaError,
    Name,
    canonical,
    conjuncts,
    flatten,
)
from eventb.theories.library import library_of
from eventb.theories.source import Theory


def first_difference(source: Theory, deployed: Theory) -> str | None:
    """A name that only one has, or whose formulas differ, or that has gained a condition."""
    if names := set(_names(source)) ^ set(_names(deployed)):
        return min(names)
    library = library_of(deployed)

    def differs(text: str, formula: Formula | None, names: tuple[Name, ...] = ()) -> bool:
        try:
            written = library.typed(text, names, formula.type if formula else None)
        except FormulaError:
            return True
        return formula is None or canonical(flatten(written)) != canonical(flatten(formula))

    def asks_more(text: str, defined: Extension) -> bool:
        """What is deployed holds the arguments' sets too, so a lost condition is not seen."""
        try:
            written = library.typed(text, defined.parameters, None)
        except FormulaError:
            return True
        return not _parts(written) <= _parts(defined.condition or TOP) | {TOP}

    for operator in (each for each in source.operators if each.symbol not in library.unusable):
        defined = library.own.get(operator.symbol)
        if defined is None or len(operator.cases) != len(defined.cases):
            return operator.symbol
        if asks_more(operator.condition, defined):
            return operator.symbol
        if operator.body and differs(operator.body, defined.body, defined.parameters):
            return operator.symbol
        for (_, text), case in zip(operator.cases, defined.cases.values(), strict=True):
            if differs(text, case.body, (*defined.parameters, *case.names)):
                return operator.symbol
    facts = (source.axioms, library.axioms), (source.theorems, library.theorems)
    changed = (k for texts, known in facts for k, text in texts if differs(text, known.get(k)))
    return next(changed, None)


def _parts(predicate: Formula) -> set[Formula]:
    return set(map(canonical, conjuncts(flatten(predicate))))


def _names(theory: Theory) -> Iterator[str]:
    yield from theory.types
    yield from (operator.symbol for operator in theory.operators)
    yield from (label for label, _ in theory.axioms)
    for datatype in theory.datatypes:
        yield datatype.name
        for constructor, fields in datatype.constructors:
            yield from (constructor, *(name for name, _ in fields))
