"""The checked model: what is left of each component once its faulty elements are set aside.

Components and events are compared by identity. Re-checking an edited project gives back the very
same objects for whatever the edit did not reach, along with the work that was kept on them.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeVar, cast

from eventb.formula import Language
from eventb.formula.nodes import Assignment, Formula
from eventb.formula.types import Type
from eventb.model import INITIALISATION, Context, Convergence, Event, Machine, Problem, Project
from eventb.static.formulas import FormulaCache

_T = TypeVar("_T")


class Memo:
    """Work that is kept on a checked object, and so outlives the edits that don't reach it."""

    def __init__(self) -> None:
        self._values: dict[Hashable, object] = {}

    def get(self, compute: Callable[[], _T], *key: Hashable) -> _T:
        """What `compute` gave for this key. The line that defines it is part of the key."""
        entry = compute.__code__.co_filename, compute.__code__.co_firstlineno, key
        if entry not in self._values:
            self._values[entry] = compute()
        return cast(_T, self._values[entry])


class Role(StrEnum):
    """What a name stands for. The value is how messages call it."""

    SET = "carrier set"
    CONSTANT = "constant"
    VARIABLE = "variable"
    VANISHED = "variable of the abstract machine"
    GONE = "variable of an earlier abstraction"
    PARAMETER = "parameter"


@dataclass(frozen=True, slots=True)
class CheckedClause:
    """An axiom, invariant, variant, guard or witness, parsed and typed."""

    label: str
    formula: Formula
    theorem: bool = False
    inherited: bool = False
    """It is written in an event that this one extends."""
    default: bool = False
    """It is the `⊤` that stands for a missing witness."""


@dataclass(frozen=True, slots=True)
class CheckedAction:
    label: str
    assignment: Assignment
    inherited: bool = False
    """It is written in an event that this one extends."""
    default: bool = False
    """It is the `:∣ ⊤` that stands for the missing initialisation of its variables."""


@dataclass(frozen=True, eq=False)
class CheckedContext:
    name: str
    source: Context
    ancestors: tuple[CheckedContext, ...]
    """Every context that it extends, directly or not, each after those that it extends."""
    sets: tuple[str, ...]
    constants: dict[str, Type]
    types: dict[str, Type]
    """Every name in scope, those of its ancestors too."""
    faulty: frozenset[str]
    """Names that are declared, here or in an ancestor, but can't be used."""
    axioms: tuple[CheckedClause, ...]
    problems: tuple[Problem, ...]
    memo: Memo = field(default_factory=Memo, repr=False)


@dataclass(frozen=True, eq=False)
class CheckedEvent:
    """Parameters, guards and actions include those that the event inherits."""

    label: str
    source: Event
    convergence: Convergence
    abstract: tuple[CheckedEvent, ...]
    """The events that it refines: none for a new event, several for a merge."""
    parameters: dict[str, Type]
    guards: tuple[CheckedClause, ...]
    witnesses: tuple[CheckedClause, ...]
    actions: tuple[CheckedAction, ...]
    problems: tuple[Problem, ...] = ()
    memo: Memo = field(default_factory=Memo, repr=False)

    @property
    def is_initialisation(self) -> bool:
        return self.label == INITIALISATION


@dataclass(frozen=True, eq=False)
class MachineState:
    """All of a machine but its events. It outlives any edit to an event."""

    name: str
    abstract: MachineState | None
    contexts: tuple[CheckedContext, ...]
    language: Language
    roles: dict[str, Role]
    types: dict[str, Type]
    variables: dict[str, Type]
    vanished: dict[str, Type]
    """The variables of the machine just above that this one drops."""
    faulty: frozenset[str]
    """Names that are declared, but can't be used."""
    reserved: Mapping[str, str]
    """The parameters of the machine just above, each with an event that has it."""
    invariants: tuple[CheckedClause, ...]
    variants: tuple[CheckedClause, ...]
    problems: tuple[Problem, ...]
    memo: Memo = field(default_factory=Memo, repr=False)


@dataclass(frozen=True, eq=False)
class CheckedMachine:
    source: Machine
    abstract: CheckedMachine | None
    state: MachineState
    events: dict[str, CheckedEvent]
    problems: tuple[Problem, ...]
    memo: Memo = field(default_factory=Memo, repr=False)

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def contexts(self) -> tuple[CheckedContext, ...]:
        """Every context that it sees, each after those that it extends."""
        return self.state.contexts

    @property
    def language(self) -> Language:
        """The language of its own clauses. An event's also declares the parameters."""
        return self.state.language

    @property
    def types(self) -> Mapping[str, Type]:
        """Carrier sets, constants and variables, with the variables that have vanished."""
        return self.state.types

    @property
    def variables(self) -> dict[str, Type]:
        """The concrete variables."""
        return self.state.variables

    @property
    def invariants(self) -> tuple[CheckedClause, ...]:
        """Its own invariants, without those of its abstractions."""
        return self.state.invariants

    @property
    def variants(self) -> tuple[CheckedClause, ...]:
        return self.state.variants


@dataclass(frozen=True, eq=False)
class CheckedProject:
    project: Project
    contexts: dict[str, CheckedContext]
    machines: dict[str, CheckedMachine]
    problems: tuple[Problem, ...]
    formulas: FormulaCache = field(default_factory=FormulaCache, repr=False)
