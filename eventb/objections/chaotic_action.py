"""`chaotic-action`: a variable is given anything that satisfies the invariants."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from eventb.explore import after_values, ancestry, guards_of, sample
from eventb.formula import (
    BOOL,
    INT,
    Assignment,
    Becomes,
    Formula,
    Name,
    Number,
    Op,
    PowerType,
    before_after,
    conj,
    conjuncts,
    empty_set,
    free_names,
    fresh_name,
    is_predicate,
    is_type_set,
    make,
    size,
    substitute,
    to_text,
    walk,
    well_definedness,
)
from eventb.objections.gutted_event import assignment_to
from eventb.objections.objection import Objection, ObjectionKind
from eventb.objections.revision import Remark, Revision
from eventb.pog import Kind, Sequent, axioms_of, invariants_of
from eventb.pog.events import event_obligations
from eventb.prover import Verdict
from eventb.static import CheckedEvent

_MOST_VALUES = 16


def chaotic_actions(change: Revision) -> Iterator[Remark]:
    for edit in change.edited("add", "action"):
        event = change.after.events.get(edit.event or "")
        action = next((a for a in event.actions if a.label == edit.label), None) if event else None
        if event is None or action is None or action.assignment.kind is Becomes.EQUAL:
            continue
        choice = _Choice(change, event, action.assignment)
        what = f"{edit.quoted} in {change.name}/{event.label}"
        if choice.is_as_loose_above() or (definite := choice.is_definite()).proved:
            continue
        replaced = choice.replaces_definite()
        if not replaced and (choice.is_declared_start() or not choice.allows_anything()):
            continue
        value = choice.definite_value()
        if not (definite.refuted or choice.is_seen_to_vary()) or not (value or replaced):
            yield f"{what} may leave a choice where a definite value is meant"
        elif replaced:
            yield Objection(
                ObjectionKind.CHAOTIC_ACTION, f"{what} leaves open a value that was definite"
            )
        else:
            message = f"{what} gives any value that the invariants allow, where {value} would do"
            yield Objection(ObjectionKind.CHAOTIC_ACTION, message)


class _Choice:
    """A nondeterministic action that a repair added."""

    def __init__(self, change: Revision, event: CheckedEvent, assignment: Assignment) -> None:
        self._change, self._event, self._assignment = change, event, assignment
        self._machine = change.after
        self._predicate = before_after(assignment)
        self._targets = assignment.targets

    def _prove(self, given: list[Formula], goal: Formula) -> Verdict:
        initial, machine = self._event.is_initialisation, self._machine
        shared = axioms_of(machine.contexts) if initial else invariants_of(machine.state)
        sequent = Sequent(shared, (*guards_of(self._event), *given), goal)
        return self._change.prover.prove(sequent, quick=True)

    def is_definite(self) -> Verdict:
        """Refuted by a state with two after-values."""
        taken = {*self._machine.types, *self._event.parameters}
        pairs = [(t.primed(), Name(fresh_name(t.name, taken) + "'", t.type)) for t in self._targets]
        again = substitute(self._predicate, {first.name: second for first, second in pairs})
        return self._prove([self._predicate, again], conj(make(Op.EQ, *pair) for pair in pairs))

    def is_seen_to_vary(self) -> bool:
        """The same evidence from a reachable state, for where the prover can't give it."""
        choices = after_values(self._assignment)
        steps = (t for t in sample(self._machine).transitions if t.event == self._event.label)
        return any(
            len(choices({**t.before, **t.parameters}).values) > 1 for t in islice(steps, 200)
        )

    def replaces_definite(self) -> bool:
        old = self._change.before.events.get(self._event.label)
        replaced = [assignment_to(old, target) for target in self._targets] if old else []
        return any(each is not None and each.kind is Becomes.EQUAL for each in replaced)

    def is_as_loose_above(self) -> bool:
        """The abstract event chooses these variables too, or those that they are glued to."""
        chosen = {
            target.name
            for abstract in self._event.abstract[:1]
            for action in abstract.actions
            if action.assignment.kind is not Becomes.EQUAL
            for target in action.assignment.targets
        }
        vanished = chosen & self._machine.state.vanished.keys()
        for invariant in self._machine.invariants:
            if not vanished.isdisjoint(free_names(invariant.formula)):
                chosen.update(free_names(invariant.formula))
        return all(target.name in chosen for target in self._targets)

    def is_declared_start(self) -> bool:
        """`x :∈ S` at the start, for a declared `x ∈ S`, is the idiom for an arbitrary value."""
        if not self._event.is_initialisation or self._assignment.kind is not Becomes.MEMBER:
            return False
        members = self._assignment.values[0]
        declaration = make(Op.IN, self._targets[0], members)
        return is_type_set(members) or any(
            declaration in conjuncts(invariant.formula)
            for machine in ancestry(self._machine)
            for invariant in machine.invariants
        )

    def allows_anything(self) -> bool:
        """The action says no more than the event's POs ask of it."""
        primed = {target.primed().name for target in self._targets}
        asked: list[Formula] = []
        for obligation in event_obligations(self._machine.state, self._event):
            sequent = obligation.sequent
            if obligation.kind in (
                Kind.INV,
                Kind.SIM,
                Kind.VAR,
                Kind.EQL,
            ) and not primed.isdisjoint(free_names(sequent.goal)):
                asked += [p for p in sequent.local if p != self._predicate and p not in asked]
                asked.append(sequent.goal)
        return self._prove(asked, self._predicate).proved

    def definite_value(self) -> str | None:
        """Plain values that the action allows in every state, as the text of an action."""
        options = [list(islice(self._values(target), _MOST_VALUES)) for target in self._targets]
        for values in islice(product(*options), 2 * _MOST_VALUES):
            chosen = {
                t.primed().name: value for t, value in zip(self._targets, values, strict=True)
            }
            goal = conj([*map(well_definedness, values), substitute(self._predicate, chosen)])
            if self._prove([], goal).proved:
                return to_text(Assignment(Becomes.EQUAL, self._targets, values))
        return None

    def _values(self, target: Name) -> Iterator[Formula]:
        """What other events give it, literals, and what the action and the guards mention."""
        event, machine = self._event, self._machine
        found: list[Formula] = []
        for other in machine.events.values():
            known = assignment_to(other, target)
            if known and known.kind is Becomes.EQUAL:
                found.append(known.values[known.targets.index(target)])
        if target.type == INT:
            found += [Number(0), Number(1)]
            found += [make(op, target, Number(1)) for op in (Op.PLUS, Op.MINUS)]
        elif target.type == BOOL:
            found += [make(Op.TRUE), make(Op.FALSE)]
        elif isinstance(target.type, PowerType):
            found.append(empty_set(target.type))
        for formula in (self._predicate, *guards_of(event)):
            found += sorted((n for n in walk(formula) if not is_predicate(n)), key=size)
        constants = {n: t for context in machine.contexts for n, t in context.constants.items()}
        readable = constants if event.is_initialisation else constants | machine.variables
        readable = readable | event.parameters
        found += [Name(name, type_) for name, type_ in readable.items()]
        for value in dict.fromkeys(found):
            names = free_names(value).values()
            if value.type == target.type and all(
                name.is_carrier or readable.get(name.name) == name.type for name in names
            ):
                yield value
