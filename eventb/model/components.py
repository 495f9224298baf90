"""A project as its author wrote it. Formulas are still text here, since they may be ill-formed."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import StrEnum

from eventb.formula import CORE, Language
from eventb.theories import Theory, language_with

INITIALISATION = "INITIALISATION"


@dataclass(frozen=True, slots=True)
class Clause:
    """An axiom, invariant, variant, guard, witness or action."""

    label: str
    text: str
    theorem: bool = False
    comment: str = ""
    generated: bool = False
    origin: int | None = field(default=None, compare=False, repr=False)
    """Which element of its file this was read from; None for a clause that an edit added."""


@dataclass(frozen=True, slots=True)
class Declaration:
    """A carrier set, constant, variable or parameter."""

    name: str
    comment: str = ""


class Convergence(StrEnum):
    ORDINARY = "ordinary"
    CONVERGENT = "convergent"
    ANTICIPATED = "anticipated"


@dataclass(frozen=True, slots=True)
class Event:
    """An extended event holds only what it adds to the event it refines."""

    label: str
    convergence: Convergence = Convergence.ORDINARY
    extended: bool = False
    refines: tuple[str, ...] = ()
    parameters: tuple[Declaration, ...] = ()
    guards: tuple[Clause, ...] = ()
    witnesses: tuple[Clause, ...] = ()
    actions: tuple[Clause, ...] = ()
    comment: str = ""
    generated: bool = False

    @property
    def refined(self) -> tuple[str, ...]:
        """The labels of the events that it refines. An initialisation need not say so."""
        return (INITIALISATION,) if self.label == INITIALISATION else self.refines


@dataclass(frozen=True, slots=True)
class Context:
    name: str
    extends: tuple[str, ...] = ()
    sets: tuple[Declaration, ...] = ()
    constants: tuple[Declaration, ...] = ()
    axioms: tuple[Clause, ...] = ()
    comment: str = ""


@dataclass(frozen=True, slots=True)
class Machine:
    name: str
    refines: str | None = None
    sees: tuple[str, ...] = ()
    variables: tuple[Declaration, ...] = ()
    invariants: tuple[Clause, ...] = ()
    variants: tuple[Clause, ...] = ()
    events: tuple[Event, ...] = ()
    comment: str = ""
    generated: bool = False

    def event(self, label: str) -> Event | None:
        return next((event for event in self.events if event.label == label), None)


Component = Machine | Context


@dataclass(frozen=True, slots=True)
class Project:
    """Each component comes after those it extends, sees or refines, and all of those exist."""

    name: str
    contexts: tuple[Context, ...] = ()
    machines: tuple[Machine, ...] = ()
    theories: tuple[Theory, ...] = ()
    """Those on its theory path."""

    @property
    def language(self) -> Language:
        """The language of its formulas. Every reader of a clause's text starts from this."""
        return language_with(self.theories) if self.theories else CORE

    def machine(self, name: str) -> Machine:
        return {machine.name: machine for machine in self.machines}[name]

    def context(self, name: str) -> Context:
        return {context.name: context for context in self.contexts}[name]

    @property
    def components(self) -> tuple[Component, ...]:
        return (*self.contexts, *self.machines)

    def component(self, name: str) -> Component:
        return {component.name: component for component in self.components}[name]

    def with_component(self, changed: Component) -> Project:
        if isinstance(changed, Context):
            contexts = tuple(changed if c.name == changed.name else c for c in self.contexts)
            return replace(self, contexts=contexts)
        machines = tuple(changed if m.name == changed.name else m for m in self.machines)
        return replace(self, machines=machines)

    def abstractions(self, name: str) -> tuple[Machine, ...]:
        """The machines that this one refines, directly or not, most abstract first."""
        chain: list[Machine] = []
        above = self.machine(name).refines
        while above is not None:
            chain.append(self.machine(above))
            above = chain[-1].refines
        return tuple(reversed(chain))

    def refinements(self, name: str) -> tuple[Machine, ...]:
        """The machines that refine this one, directly or not, most abstract first."""
        below = {name}
        for machine in self.machines:
            if machine.refines in below:
                below.add(machine.name)
        return tuple(m for m in self.machines if m.name in below and m.name != name)

    def contexts_of(self, name: str) -> tuple[Context, ...]:
        """The contexts that a machine or its abstractions see, with those they extend."""
        seen = {c for m in (*self.abstractions(name), self.machine(name)) for c in m.sees}
        return self._with_ancestors(seen)

    def _with_ancestors(self, seen: set[str]) -> tuple[Context, ...]:
        for context in reversed(self.contexts):
            if context.name in seen:
                seen.update(context.extends)
        return tuple(context for context in self.contexts if context.name in seen)

    def up_to(self, name: str) -> Project:
        """The project cut down to one component and what it depends on."""
        if isinstance(self.component(name), Context):
            return replace(self, contexts=self._with_ancestors({name}), machines=())
        machines = (*self.abstractions(name), self.machine(name))
        return replace(self, contexts=self.contexts_of(name), machines=machines)
