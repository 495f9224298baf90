"""One event under repair: its POs, the names it may use, and how a clause becomes an edit."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from eventb.drafting.clauses import ClauseTree
from eventb.drafting.spelling import spelled
from eventb.explore import is_lemma
from eventb.formula import (
    Assignment,
    Formula,
    Name,
    Op,
    conj,
    free_names,
    is_predicate,
    make,
    type_set,
    walk,
)
from eventb.model import (
    Convergence,
    Edit,
    ElementKind,
    Event,
    apply_edits,
    free_label,
    removal,
    replacement,
)
from eventb.pog import Kind, Obligation, obligations
from eventb.pog.hypotheses import axioms_of, invariants_of
from eventb.questions import Answer
from eventb.repair import Confinement
from eventb.static import (
    CheckedEvent,
    CheckedMachine,
    CheckedProject,
    Role,
    try_edits,
)


@dataclass(frozen=True, eq=False)
class Site:
    checked: CheckedProject
    """The project down to this machine."""
    whole: CheckedProject
    """The project with the later refinements, as it was when the work on this machine began."""
    machine_name: str
    label: str
    tolerated: frozenset[str] = frozenset()
    """The POs that may stay open."""
    miniature: tuple[Formula, ...] | None = None
    """What stands in for the axioms in sampled states."""
    confinement: Confinement = field(default_factory=Confinement)
    answers: tuple[Answer, ...] = ()
    """What the user has said of this event's steps; for a machine, of any event's."""

    @property
    def machine(self) -> CheckedMachine:
        return self.checked.machines[self.machine_name]

    @cached_property
    def event(self) -> CheckedEvent:
        return self.machine.events[self.label]

    @cached_property
    def obligations(self) -> tuple[Obligation, ...]:
        found = obligations(self.checked, self.machine_name, self.label)
        return tuple(po for po in found if po.name not in self.tolerated)

    @cached_property
    def guards(self) -> tuple[Formula, ...]:
        return tuple(guard.formula for guard in self.event.guards)

    @cached_property
    def axioms(self) -> tuple[Formula, ...]:
        """The axioms less the general laws, which the evaluator can't confirm."""
        if self.miniature is not None:
            return self.miniature
        return tuple(each for each in axioms_of(self.machine.contexts).all() if not is_lemma(each))

    @cached_property
    def assumptions(self) -> tuple[Formula, ...]:
        """What holds before the guards are read."""
        if self.event.is_initialisation:
            return self.axioms
        first = len(axioms_of(self.machine.contexts).all())
        return self.axioms + invariants_of(self.machine.state).all()[first:]

    @cached_property
    def names(self) -> dict[str, Name]:
        """All that has a value before the event, vanished variables too."""
        roles = self.machine.state.roles
        types = {
            name: type_
            for name, type_ in self.machine.types.items()
            if not self.event.is_initialisation or roles[name] in (Role.SET, Role.CONSTANT)
        }
        return {name: Name(name, type_) for name, type_ in (types | self.event.parameters).items()}

    @cached_property
    def scope(self) -> dict[str, Name]:
        """The names that a guard or an action may read."""
        hidden = (Role.VANISHED, Role.GONE)
        return {name: node for name, node in self.names.items() if self.role(name) not in hidden}

    def role(self, name: str) -> Role | None:
        if name in self.event.parameters:
            return Role.PARAMETER
        return self.machine.state.roles.get(name)

    def can_read(self, formula: Formula) -> bool:
        return all(self.scope.get(name) == node for name, node in free_names(formula).items())

    def is_fixed(self, formula: Formula) -> bool:
        """Whether it speaks of the contexts alone."""
        return all(self.role(name) in (Role.SET, Role.CONSTANT) for name in free_names(formula))

    @cached_property
    def assigned(self) -> frozenset[str]:
        return frozenset(written_by(self.event))

    @cached_property
    def assignable(self) -> dict[str, Name]:
        """The variables that a new action may change without leaving the refinement."""
        above = self.machine.abstract.variables if self.machine.abstract else {}
        changed_above = {n for event in self.event.abstract for n in written_by(event)}
        return {
            name: Name(name, type_)
            for name, type_ in self.machine.variables.items()
            if name not in self.assigned
            and (name not in above or name in changed_above or self.event.is_initialisation)
        }

    @cached_property
    def heirs(self) -> tuple[CheckedEvent, ...]:
        """The events that refine this one, directly or not."""
        line = [self.whole.machines[self.machine_name].events.get(self.label)]
        for below in self.whole.project.refinements(self.machine_name):
            events = self.whole.machines[below.name].events.values()
            line += [event for event in events if any(above in line for above in event.abstract)]
        return tuple(event for event in line[1:] if event)

    def may_edit(self, kind: ElementKind, label: str | None = None) -> bool:
        """Whether the user lets such a clause be added here; with `label`, that one be replaced."""
        return self.confinement.allows(kind, self.machine_name, self.label or None, label)

    def is_of_guard(self, po: Obligation) -> bool:
        return po.kind in (Kind.WD, Kind.THM) and any(
            guard.label == po.label for guard in self.event.guards
        )

    def edited(self, edits: Sequence[Edit]) -> Site | None:
        """The site after the edits; None if they bring in an error."""
        checked, errors = try_edits(self.checked, edits)
        return None if errors else replace(self, checked=checked)

    def additions(
        self, clauses: Iterable[ClauseTree], before: str | None = None, after: Sequence[Edit] = ()
    ) -> tuple[Edit, ...]:
        """`after`, then the edits that add the clauses. The first takes over a removed label."""
        edits = list(after)
        freed = [edit.label for edit in after if edit.op == "remove"]
        for clause in clauses:
            kind: ElementKind = "action" if isinstance(clause, Assignment) else "guard"
            project = apply_edits(self.whole.project.with_component(self.machine.source), edits)
            wanted = freed.pop(0) if freed else None
            label = free_label(project, kind, self.machine_name, self.label, wanted)
            text = spelled(clause, self.machine.source)
            edits.append(Edit("add", kind, self.machine_name, self.label, label, text, before))
        return tuple(edits)

    def replacement(self, label: str, clauses: Iterable[ClauseTree]) -> tuple[Edit, ...]:
        """The edits that put clauses in the place of another."""
        gone = removal(self.checked.project, self.machine_name, self.label, label)
        _, heir = replacement(self.checked.project, gone)
        gone, *added = self.additions(clauses, heir.before, [gone])
        return (gone, *(replace(e, comment=heir.comment) for e in added[:1]), *added[1:])

    def without(self, label: str) -> Site | None:
        """The event less one of its own clauses. A guard leaves its parameters' types behind."""
        guard = next((g.formula for g in self.event.guards if g.label == label), None)
        if guard is None:
            return self.edited(self.replacement(label, []))
        used = [node for name, node in free_names(guard).items() if name in self.event.parameters]
        return self.edited(self.replacement(label, [typing(used)]))


@dataclass(frozen=True, eq=False)
class MachineSite(Site):
    """A machine's invariants under repair. Its event is `skip`, which may occur in any state."""

    def at(self, label: str) -> Site:
        """The site of one of the machine's events."""
        answers = tuple(
            each for each in self.answers if each.question.is_about(self.machine, label)
        )
        return Site(
            self.checked,
            self.whole,
            self.machine_name,
            label,
            self.tolerated,
            confinement=self.confinement,
            answers=answers,
        )

    @property
    def required(self) -> list[Obligation]:
        """The POs of the whole machine that must be proved."""
        found = obligations(self.checked, self.machine_name)
        return [po for po in found if po.name not in self.tolerated]

    @cached_property
    def obligations(self) -> tuple[Obligation, ...]:
        return ()

    @cached_property
    def event(self) -> CheckedEvent:
        return CheckedEvent("", Event(""), Convergence.ORDINARY, (), {}, (), (), ())

    @cached_property
    def scope(self) -> dict[str, Name]:
        """The names that an invariant may read: the variables that just vanished too."""
        return {name: n for name, n in self.names.items() if self.role(name) is not Role.GONE}


def typing(names: Iterable[Name]) -> Formula:
    return conj(make(Op.IN, name, type_set(name.type)) for name in names if name.type)


def written_by(event: CheckedEvent) -> list[str]:
    return [t.name for a in event.actions if not a.default for t in a.assignment.targets]


def clauses_in(event: CheckedEvent) -> list[ClauseTree]:
    actions = [action.assignment for action in event.actions if not action.default]
    return [*(guard.formula for guard in event.guards if not guard.theorem), *actions]


def guards_among(clauses: Iterable[ClauseTree]) -> list[Formula]:
    return [clause for clause in clauses if not isinstance(clause, Assignment)]


def actions_among(clauses: Iterable[ClauseTree]) -> list[Assignment]:
    return [clause for clause in clauses if isinstance(clause, Assignment)]


def predicates_in(formulas: Iterable[Formula]) -> list[Formula]:
    """The predicates among all their nodes."""
    return [node for formula in formulas for node in walk(formula) if is_predicate(node)]
