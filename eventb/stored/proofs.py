"""Whether a proof that Rodin stored is a proof of one of our obligations."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import takewhile
from weakref import WeakKeyDictionary

from eventb.errors import EventBError
from eventb.formula import CORE, Formula, Language
from eventb.pog import Assumptions, Obligation
from eventb.static.formulas import FormulaCache
from eventb.stored.files import (
    DamagedError,
    StoredProof,
    read_attempts,
    read_languages,
    read_obligations,
    read_proofs,
)
from eventb.stored.sequents import Layer, SequentReader, normal_form
from eventb.theories import Theory, theories_in, uses_theories

ReadSibling = Callable[[str], bytes | None]


class StoredProofs:
    """The proofs in a project's .bps files. A file is read when it is first needed.

    A proof counts if it is for the sequent in the .bpo file, and that sequent has our goal, with
    our types, and no hypothesis that we lack. Where it uses a theory, the .bpr file must show that
    the proof was made with today's definitions. A file that can't be read holds no proof.
    """

    def __init__(self, read_sibling: ReadSibling, language: Language = CORE) -> None:
        self._read = read_sibling
        self._formulas = FormulaCache(language)
        self._components: dict[str, _Component] = {}
        self._facts = _Facts()

    def proves(self, obligation: Obligation) -> bool:
        component = self._component(obligation.component)
        proof = component.proofs.get(obligation.name)
        if proof is None or (reader := component.reader) is None:
            return False
        stored = reader.file.sequents.get(obligation.name)
        if stored is None or stored.stamp != proof.stamp:
            return False
        ours, facts = obligation.sequent, self._facts
        if uses_theories(ours.predicates()) and not component.knew(obligation):
            return False
        try:
            if normal_form(reader.goal(obligation.name)) != normal_form(ours.goal):
                return False
            needed = facts.of_stored(reader, obligation.name)
        except DamagedError:
            return False
        return not needed & ~(facts.of_block(ours.shared) | facts.of(ours.local))

    def is_manual(self, obligation: Obligation) -> bool:
        """Whether a proof that counts for the obligation was made by hand."""
        proof = self._component(obligation.component).proofs.get(obligation.name)
        return proof is not None and proof.manual and self.proves(obligation)

    def status(self, obligation: Obligation) -> str | None:
        """What Rodin's files say of the PO of this name, for people; None if they lack it."""
        component = self._component(obligation.component)
        proof = component.proofs.get(obligation.name)
        if proof is None:
            return component.attempts.get(obligation.name)
        if self.proves(obligation):
            return "proved by hand" if proof.manual else "proved automatically"
        if component.reader is None or uses_theories(obligation.sequent.predicates()):
            return "proved, not compared"
        return "proved another sequent"

    def _component(self, name: str) -> _Component:
        if name not in self._components:
            self._components[name] = _Component(name, self._read, self._formulas)
        return self._components[name]


class _Component:
    def __init__(self, name: str, read: ReadSibling, formulas: FormulaCache) -> None:
        self._name = name
        self._read = read
        self._formulas = formulas

    @cached_property
    def proofs(self) -> dict[str, StoredProof]:
        try:
            data = self._read(f"{self._name}.bps")
            return {} if data is None else read_proofs(data)
        except (EventBError, OSError):
            return {}

    def knew(self, obligation: Obligation) -> bool:
        """Whether its proof records each definition of its theories as that is deployed now."""
        if (known := self._definitions.get(obligation.name)) is None:
            return False
        return all(
            set(theory.types) <= set(known.types)
            and set(theory.datatypes) <= set(known.datatypes)
            and set(theory.operators) <= set(known.operators)
            for used in theories_in(obligation.sequent.predicates())
            for theory in used.closure
        )

    @cached_property
    def _definitions(self) -> dict[str, Theory]:
        from eventb.formats.rodin.theory_reader import read_theory

        try:
            data = self._read(f"{self._name}.bpr")
            languages = {} if data is None else read_languages(data)
        except (EventBError, OSError):
            return {}
        return {name: read_theory(name, language, ()) for name, language in languages.items()}

    @cached_property
    def attempts(self) -> Mapping[str, str]:
        try:
            data = self._read(f"{self._name}.bps")
            return {} if data is None else read_attempts(data)
        except (EventBError, OSError):
            return {}

    @cached_property
    def reader(self) -> SequentReader | None:
        try:
            data = self._read(f"{self._name}.bpo")
            return None if data is None else SequentReader(read_obligations(data), self._formulas)
        except (EventBError, OSError):
            return None


class _Facts:
    """Sets of predicates as bit masks, so that shared hypotheses are looked at only once."""

    def __init__(self) -> None:
        self._numbers: dict[Formula, int] = {}
        self._blocks: WeakKeyDictionary[Assumptions, int] = WeakKeyDictionary()
        self._layers: dict[Layer, int] = {}

    def of(self, predicates: Iterable[Formula]) -> int:
        mask = 0
        for predicate in predicates:
            number = self._numbers.get(predicate)
            if number is None:
                number = self._numbers.setdefault(normal_form(predicate), len(self._numbers))
                self._numbers[predicate] = number
            mask |= 1 << number
        return mask

    def of_block(self, last: Assumptions) -> int:
        if last not in self._blocks:
            mask = 0
            for block in last.blocks():
                if block not in self._blocks:
                    self._blocks[block] = mask | self.of(block.predicates)
                mask = self._blocks[block]
        return self._blocks[last]

    def of_stored(self, reader: SequentReader, name: str) -> int:
        new = list(takewhile(lambda layer: layer not in self._layers, reader.layers(name)))
        for layer in reversed(new):
            above = 0 if layer.parent is None else self._layers[layer.parent]
            own = self.of(reader.predicate(text, layer) for text in layer.predicates)
            self._layers[layer] = above | own
        return self._layers[reader.layer(name)]
