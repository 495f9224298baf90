"""Stored sequents as typed formulas, parsed only as far as they are asked for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from eventb.formula import (
    Assignment,
    Formula,
    FormulaError,
    Name,
    Type,
    canonical,
    flatten,
    parse_predicate,
    parse_type,
)
from eventb.static.formulas import FormulaCache
from eventb.stored.files import DamagedError, ObligationFile, PredicateSet


def normal_form(formula: Formula) -> Formula:
    """Equal for formulas that differ only in bound names and in the nesting of chains."""
    return canonical(flatten(formula))


@dataclass(frozen=True, eq=False, slots=True)
class Layer:
    """A set of hypotheses, with the names that it and the sets above it declare."""

    parent: Layer | None
    predicates: tuple[str, ...]
    declarations: tuple[Mapping[str, str], ...]
    carriers: Mapping[str, Type]


class SequentReader:
    """Raises `DamagedError` for whatever it can't resolve, parse or type."""

    def __init__(self, file: ObligationFile, formulas: FormulaCache) -> None:
        self.file = file
        self._formulas, self._language = formulas, formulas.language.without_ascii()
        self._layers: dict[PredicateSet, Layer] = {}
        self._types: dict[str, Type] = {}

    def goal(self, name: str) -> Formula:
        return self.predicate(self.file.sequents[name].goal, self.layer(name))

    def layers(self, name: str) -> Iterator[Layer]:
        """The sets of hypotheses of a sequent, the last first."""
        layer: Layer | None = self.layer(name)
        while layer is not None:
            yield layer
            layer = layer.parent

    def layer(self, name: str) -> Layer:
        """The last set of hypotheses of a sequent."""
        last = self.file.sequents[name].hypotheses
        pending: list[PredicateSet] = []
        current: PredicateSet | None = last
        while current is not None and current not in self._layers:
            pending.append(current)
            if len(pending) > len(self.file.sets) + 1:
                raise DamagedError(f"the hypotheses of '{name}' contain themselves")
            if current.parent is not None and current.parent not in self.file.sets:
                raise DamagedError(f"the hypotheses '{current.parent}' are missing")
            current = None if current.parent is None else self.file.sets[current.parent]
        parent = None if current is None else self._layers[current]
        for predicate_set in reversed(pending):
            parent = self._layers[predicate_set] = self._extend(parent, predicate_set)
        return self._layers[last]

    def _extend(self, parent: Layer | None, own: PredicateSet) -> Layer:
        declarations = parent.declarations if parent else ()
        carriers = parent.carriers if parent else {}
        if own.types:
            declarations = (own.types, *declarations)
            types = {name: self._type(text) for name, text in own.types.items()}
            new = {name: type_ for name, type_ in types.items() if Name(name, type_).is_carrier}
            carriers = {**carriers, **new} if new else carriers
        return Layer(parent, own.predicates, declarations, carriers)

    def _type(self, text: str) -> Type:
        if text not in self._types:
            try:
                self._types[text] = parse_type(text, self._language)
            except FormulaError as error:
                raise DamagedError(f"'{text}' is no type: {error.message}") from None
        return self._types[text]

    def predicate(self, text: str, layer: Layer) -> Formula:
        try:
            parsed = self._formulas.parse(parse_predicate, text, self._language)
            env = dict(layer.carriers)
            for name in parsed.read:
                written = next((types[name] for types in layer.declarations if name in types), None)
                if written is not None:
                    env[name] = self._type(written)
            formula, inferred = parsed.typed(env)
        except FormulaError as error:
            raise DamagedError(f"'{text}' is no predicate: {error.message}") from None
        if inferred:
            raise DamagedError(f"'{next(iter(inferred))}' has no type")
        assert not isinstance(formula, Assignment)
        return formula
