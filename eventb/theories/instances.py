"""The instances of a theory's axioms and theorems that bear on some formulas."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from eventb.formula import (
    COND,
    Apply,
    Binder,
    Formula,
    Name,
    Op,
    Type,
    conj,
    extension_of,
    forall,
    free_names,
    implies,
    instantiated,
    is_type_set,
    match_type,
    names_needed,
    substitute,
    walk,
    well_definedness,
)
from eventb.theories.library import library_of, uses_theories
from eventb.theories.lowering import general
from eventb.theories.source import Theory
from eventb.theories.unfolding import unfolded

_MOST_INSTANCES = 8


def uses_in(formulas: Sequence[Formula]) -> list[Apply]:
    nodes = (node for each in formulas if uses_theories([each]) for node in walk(each))
    found = (n for n in nodes if isinstance(n, Apply) and extension_of(n) and not is_type_set(n))
    return list(dict.fromkeys(found))


def typed_instances(fact: Formula, formulas: Sequence[Formula]) -> Iterator[Formula]:
    """A theory's fact, for the types at which the formulas use its operators."""
    parameters = list(names_needed(fact))
    uses = list(dict.fromkeys(map(general, uses_in(formulas))))
    own = uses_in([fact])
    choices: dict[str, dict[Type, None]] = {name: {} for name in parameters}
    relevant = not own
    for pattern, use in product(own, uses):
        found: dict[str, Type] = {}
        pairs = zip((*pattern.args, pattern), (*use.args, use), strict=False)
        if pattern.op is use.op and all(match_type(a.type, b.type, found) for a, b in pairs):
            relevant = True
            for name, type_ in found.items():
                choices[name][type_] = None
    if relevant or not parameters:
        for types in islice(product(*choices.values()), _MOST_INSTANCES):
            yield instantiated(fact, dict(zip(parameters, types, strict=True)), (), ())


def axiom_instances(
    theories: Sequence[Theory], formulas: Sequence[Formula]
) -> list[tuple[str, Formula]]:
    """Each axiom by `theory/label`: as written, and at the types that the formulas use it at."""
    closure = dict.fromkeys(each for theory in theories for each in theory.closure)
    axioms = [(f"{t.name}/{k}", fact) for t in closure for k, fact in library_of(t).axioms.items()]
    seen = [*formulas, *map(unfolded, formulas)]
    typed = [(label, each) for label, axiom in axioms for each in typed_instances(axiom, seen)]
    return list(dict.fromkeys([*axioms, *typed]))


def matching_instances(fact: Formula, formulas: Sequence[Formula]) -> Iterator[Formula]:
    """A `∀` for the terms that match a compound use in it. A solver can't match `s ∪ t` itself."""
    if not isinstance(fact, Binder) or fact.op is not Op.FORALL:
        return
    free = {name for each in formulas for name in free_names(each).values()}
    uses = [use for use in uses_in(formulas) if free.issuperset(free_names(use).values())]
    patterns = [p for p in uses_in([fact]) if not all(isinstance(a, Name) for a in p.args)]
    matches = (_matched(pattern, use, fact.names) for pattern, use in product(patterns, uses))
    for values in islice(filter(None, matches), _MOST_INSTANCES):
        rest = forall([name for name in fact.names if name.name not in values], fact.predicate)
        yield implies(conj(map(well_definedness, values.values())), substitute(rest, values))


def _matched(pattern: Formula, term: Formula, names: Sequence[Name]) -> dict[str, Formula] | None:
    values: dict[str, Formula] = {}

    def fits(part: Formula, found: Formula) -> bool:
        if part.type != found.type:
            return False
        if isinstance(part, Name) and part in names:
            return values.setdefault(part.name, found) == found
        if isinstance(part, Apply) and isinstance(found, Apply) and extension_of(part) is not COND:
            same = part.op is found.op and len(part.args) == len(found.args)
            return same and all(map(fits, part.args, found.args))
        return part == found

    return values if fits(pattern, term) else None
