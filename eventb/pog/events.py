"""The obligations of one event, in Rodin's order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from eventb.formula import (
    INT,
    TOP,
    Apply,
    Becomes,
    Formula,
    Name,
    Op,
    before_after,
    canonical,
    conj,
    exists,
    feasibility,
    free_names,
    implies,
    is_trivial,
    make,
    well_definedness,
)
from eventb.model import Convergence
from eventb.pog.components import own_goals, po_name, variant_label
from eventb.pog.hypotheses import axioms_of, invariants_of
from eventb.pog.obligation import Kind, Obligation
from eventb.pog.simulation import simulations
from eventb.pog.transition import AfterValues, Transition, apply, witnessed_value
from eventb.sequents import Sequent
from eventb.static import CheckedClause, CheckedEvent, MachineState
from eventb.static.refinement import assignment_key, weakest_convergence


def event_obligations(state: MachineState, event: CheckedEvent) -> Iterator[Obligation]:
    generator = _Generator(state, event)
    yield from generator.guards()
    yield from generator.witnesses()
    yield from generator.invariants()
    yield from generator.strengthening()
    yield from generator.actions()
    yield from generator.simulation()
    yield from generator.equalities()
    yield from generator.variants()


def convergence_obligations(state: MachineState, event: CheckedEvent) -> Iterator[Obligation]:
    """The event's NAT and VAR alone."""
    return _Generator(state, event).variants()


class _Guards:
    """An event's guards, to be found whatever their labels and bound names."""

    def __init__(self, event: CheckedEvent) -> None:
        self.keys = [canonical(guard.formula) for guard in event.guards]
        self.position: dict[Formula, int] = {}
        for index, key in enumerate(self.keys):
            self.position.setdefault(key, index)

    @staticmethod
    def of(event: CheckedEvent) -> _Guards:
        return event.memo.get(lambda: _Guards(event))


def _invariants_by_name(state: MachineState) -> dict[str, list[int]]:
    """For each name, the positions of the invariants to be preserved that use it."""

    def users() -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for index, invariant in enumerate(state.invariants):
            for name in free_names(invariant.formula):
                found.setdefault(name, []).append(index)
        return found

    return state.memo.get(users)


def _joined(op: Op, parts: Sequence[Formula]) -> Formula:
    return parts[0] if len(parts) == 1 else Apply(op, tuple(parts))


class _Generator:
    def __init__(self, state: MachineState, event: CheckedEvent) -> None:
        self._state = state
        self._event = event
        self._step = Transition(state, event)
        initial = event.is_initialisation
        self._shared = axioms_of(state.contexts) if initial else invariants_of(state)
        self._guards = tuple(guard.formula for guard in event.guards)
        self._abstract_actions = event.abstract[0].actions if event.abstract else ()
        self._repeated = {assignment_key(action.assignment) for action in self._abstract_actions}

    def _po(
        self,
        label: str | None,
        kind: Kind,
        goal: Formula,
        hypotheses: Sequence[Formula] = (),
        after: AfterValues = (),
        guards: int | None = None,
    ) -> Iterator[Obligation]:
        """The obligation, unless it is trivial. `guards` limits how many are assumed."""
        if not is_trivial(goal):
            event = self._event.label
            sequent = Sequent(self._shared, self._guards[:guards] + tuple(hypotheses), goal)
            name = po_name(event, label, kind)
            yield Obligation(self._state.name, name, kind, sequent, event, label, after)

    def guards(self) -> Iterator[Obligation]:
        """WD and THM, but for what the abstract event had to prove from no more guards."""
        settled = self._settled_guards()
        for index, guard in enumerate(self._event.guards):
            above = settled.get(index)
            if above is not None and (above.theorem or not guard.theorem):
                continue
            for kind, goal in own_goals(guard):
                if above is None or kind is Kind.THM:
                    yield from self._po(guard.label, kind, goal, guards=index)

    def _settled_guards(self) -> dict[int, CheckedClause]:
        """The guards that repeat an abstract one and follow all the guards that it follows."""
        settled: dict[int, CheckedClause] = {}
        for abstract in self._event.abstract:
            ours, theirs = _Guards.of(self._event), _Guards.of(abstract)
            places = (ours.position.get(key, len(ours.keys)) for key in theirs.keys)
            latest_before = list(accumulate(places, max, initial=-1))
            for index, key in enumerate(ours.keys):
                at = theirs.position.get(key)
                if at is not None and latest_before[at] < index:
                    settled.setdefault(index, abstract.guards[at])
        return settled

    def witnesses(self) -> Iterator[Obligation]:
        """WWD and WFIS."""
        for witness in self._event.witnesses:
            goals = [(Kind.WWD, well_definedness(witness.formula))]
            if witnessed_value(witness) is None and not is_trivial(witness.formula):
                name = free_names(witness.formula).get(witness.label)
                goals.append((Kind.WFIS, exists([name] if name else [], witness.formula)))
            for kind, condition in goals:
                goal = self._step.unprimed(condition)
                yield from self._po(witness.label, kind, goal, self._step.choices(free_names(goal)))

    def invariants(self) -> Iterator[Obligation]:
        """INV, for each invariant whose variables may change."""
        invariants: Sequence[CheckedClause] = self._state.invariants
        if not self._event.is_initialisation:
            users = _invariants_by_name(self._state)
            changed = (*self._step.assigned, *self._step.abstractly_assigned)
            touched = {index for name in changed for index in users.get(name, ())}
            invariants = [invariants[index] for index in sorted(touched)]
        for invariant in invariants:
            if not invariant.theorem and not is_trivial(invariant.formula):
                goal, after = self._step.after(invariant.formula)
                yield from self._po(
                    invariant.label, Kind.INV, goal, self._step.hypotheses(goal), after
                )

    def strengthening(self) -> Iterator[Obligation]:
        """GRD for each abstract guard that is not repeated, or MRG for a merge."""
        owed = [self._guards_owed(abstract) for abstract in self._event.abstract]
        if len(owed) == 1:
            for guard in owed[0]:
                yield from self._refinement(guard.label, Kind.GRD, guard.formula)
        elif owed and all(owed):
            branches = [_joined(Op.AND, [guard.formula for guard in guards]) for guards in owed]
            yield from self._refinement(None, Kind.MRG, _joined(Op.OR, branches))

    def _guards_owed(self, abstract: CheckedEvent) -> list[CheckedClause]:
        repeated = _Guards.of(self._event).position
        return [
            guard
            for guard, key in zip(abstract.guards, _Guards.of(abstract).keys, strict=True)
            if not guard.theorem and key not in repeated and not is_trivial(guard.formula)
        ]

    def _refinement(self, label: str | None, kind: Kind, abstract: Formula) -> Iterator[Obligation]:
        goal = self._step.concrete(abstract)
        assigned = self._step.assigned
        stems = (name[:-1] for name in free_names(abstract) if name.endswith("'"))
        after = tuple((stem, assigned[stem]) for stem in stems if stem in assigned)
        hypotheses = self._step.hypotheses(goal)
        owed = TOP if kind is Kind.SIM or is_trivial(goal) else self._definedness_owed(abstract)
        if owed != TOP:
            # The hypotheses may be undefined too, so they come after the condition.
            goal, hypotheses = conj([owed, implies(conj(hypotheses), goal)]), []
            pos = self._po(label, kind, goal, hypotheses, after)
            return (replace(po, strengthened=True) for po in pos)
        return self._po(label, kind, goal, hypotheses, after)

    def _definedness_owed(self, guard: Formula) -> Formula:
        """The WD condition of the repeated actions that witnesses bring into an abstract guard.

        A repeated action has no WD PO, because the abstract guards make it well defined. So the
        proof of one of those guards can't assume that it is.
        """
        parameters = free_names(guard)
        witnesses = (w.formula for w in self._event.witnesses if w.label in parameters)
        read = {name for witness in witnesses for name in free_names(witness)}
        return conj(
            well_definedness(action.assignment)
            for action in (self._event.actions if read else ())
            if any(target.primed().name in read for target in action.assignment.targets)
            and assignment_key(action.assignment) in self._repeated
        )

    def actions(self) -> Iterator[Obligation]:
        """WD and FIS, for the actions that the abstract event does not have."""
        given = self._abstract_choices()
        for action in self._event.actions:
            assignment = action.assignment
            new = not self._repeated or assignment_key(assignment) not in self._repeated
            if new:
                yield from self._po(action.label, Kind.WD, well_definedness(assignment), given)
            if new or not given:
                yield from self._po(action.label, Kind.FIS, feasibility(assignment), given)

    def _abstract_choices(self) -> list[Formula]:
        """The abstract event is feasible, so its before-after predicates may be assumed.

        Not if a parameter's witness uses an after-value: that would assume what is to be shown.
        """
        witnesses = [w for w in self._event.witnesses if not w.label.endswith("'")]
        if any(name.endswith("'") for w in witnesses for name in free_names(w.formula)):
            return []
        values = {w.label: value for w in witnesses if (value := witnessed_value(w)) is not None}
        return [w.formula for w in witnesses if w.label not in values] + [
            apply(before_after(action.assignment), values)
            for action in self._abstract_actions
            if action.assignment.kind is not Becomes.EQUAL
        ]

    def simulation(self) -> Iterator[Obligation]:
        """SIM, for the abstract actions that are not repeated."""
        for simulation in simulations(self._event.actions, self._event.abstract, self._state):
            for po in self._refinement(simulation.label, Kind.SIM, simulation.predicate):
                yield po if simulation.asked else replace(po, in_rodin=False)

    def equalities(self) -> Iterator[Obligation]:
        """EQL, for the abstract variables that only the concrete event assigns."""
        if self._state.abstract is None:
            return
        kept = self._state.abstract.variables
        for action in self._event.actions:
            assignment = action.assignment
            for target in assignment.targets:
                name = target.name
                if name in kept and name not in self._step.abstractly_assigned:
                    value = self._step.assigned[name]
                    goal = make(Op.EQ, value, Name(name, target.type))
                    given = [] if assignment.kind is Becomes.EQUAL else [before_after(assignment)]
                    yield from self._po(name, Kind.EQL, goal, given, ((name, value),))

    def variants(self) -> Iterator[Obligation]:
        """NAT and VAR. Variants are ordered: one counts only while those before it stand still."""
        convergent = self._event.convergence is Convergence.CONVERGENT
        if self._event.convergence is Convergence.ORDINARY or (
            convergent and weakest_convergence(self._event.abstract) is Convergence.CONVERGENT
        ):
            return
        steps = [(v, *self._step.after(v.formula)) for v in self._state.variants]
        moving = [step for step in steps if canonical(step[1]) != canonical(step[0].formula)]
        if convergent and not moving:
            moving = steps[-1:]
        given: list[Formula] = []
        for variant, new, after in moving:
            old, label = variant.formula, variant_label(self._state, variant)
            last = variant is moving[-1][0]
            numeric = old.type == INT
            if numeric and (convergent or not last):
                yield from self._po(label, Kind.NAT, make(Op.IN, old, make(Op.NATURAL)), given)
            strict, loose = (Op.LT, Op.LE) if numeric else (Op.SUBSET, Op.SUBSET_EQ)
            goal = make(strict if convergent and last else loose, new, old)
            given += [p for p in self._step.choices(free_names(goal)) if p not in given]
            yield from self._po(label, Kind.VAR, goal, given, after)
            given.append(make(Op.EQ, new, old))
