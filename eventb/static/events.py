"""Checking one event: its parameters, guards, witnesses and actions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from eventb.formula import TOP, Assignment, Becomes, Name, Type
from eventb.model import INITIALISATION, Event
from eventb.static.checked import (
    CheckedAction,
    CheckedClause,
    CheckedEvent,
    CheckedMachine,
    MachineState,
    Role,
)
from eventb.static.refinement import (
    check_extension,
    check_merge,
    find_abstract_events,
    settle_convergence,
)
from eventb.static.report import Code, Report, claim_label, did_you_mean
from eventb.static.scope import (
    ACTION,
    GUARD,
    INITIAL_ACTION,
    THEOREM_GUARD,
    Scope,
    witness_place,
)

_DEFAULT_ACTION_LABEL = "GEN"


def check_event(
    event: Event, state: MachineState, abstract: CheckedMachine | None, scope: Scope, report: Report
) -> CheckedEvent | None:
    """None if it is unclear what the event refines. Its clauses are checked even so."""
    refined = find_abstract_events(event, abstract, report)
    check_merge(refined, report)
    if event.extended:
        check_extension(event, refined, state, report)
    stands = not report.errors
    convergence = settle_convergence(event, refined, state, report)
    body = _Body(event, refined, state, scope, report)
    parameters, guards = body.parameters_and_guards()
    witnesses = body.witnesses(parameters) if stands else ()
    actions = body.actions()
    if not stands:
        return None
    return CheckedEvent(
        label=event.label,
        source=event,
        convergence=convergence,
        abstract=refined,
        parameters=parameters,
        guards=guards,
        witnesses=witnesses,
        actions=actions,
        problems=tuple(report.problems),
    )


class _Body:
    def __init__(
        self,
        event: Event,
        refined: Sequence[CheckedEvent],
        state: MachineState,
        scope: Scope,
        report: Report,
    ) -> None:
        self._event = event
        self._refined = refined
        self._state = state
        self._scope = scope
        self._report = report
        self._initial = event.label == INITIALISATION
        self._abstract_parameters = {
            name: type_ for above in refined for name, type_ in above.parameters.items()
        }
        scope.dropped = self._abstract_parameters
        self._parent = refined[0] if event.extended and refined else None
        self._labels: dict[str, str] = {}
        if self._parent is not None:
            self._labels.update((g.label, "an inherited guard") for g in self._parent.guards)
            self._labels.update((a.label, "an inherited action") for a in self._parent.actions)

    def parameters_and_guards(self) -> tuple[dict[str, Type], tuple[CheckedClause, ...]]:
        event, scope, report = self._event, self._scope, self._report
        if self._initial:
            for parameter in event.parameters:
                report.error(
                    parameter.name, Code.INITIALISATION, "the initialisation can't have a parameter"
                )
            for clause in event.guards:
                report.error(
                    clause.label, Code.INITIALISATION, "the initialisation can't have a guard"
                )
            return {}, ()
        inherited: dict[str, Type] = {}
        guards = []
        if self._parent is not None:
            inherited = self._parent.parameters
            guards = [
                g if g.inherited else CheckedClause(g.label, g.formula, g.theorem, inherited=True)
                for g in self._parent.guards
            ]
        for name, type_ in inherited.items():
            scope.add(name, Role.PARAMETER, type_)
        scope.refuse_repeated(event.parameters, report)
        declared = scope.declare(event.parameters, Role.PARAMETER, report)
        for clause in event.guards:
            if claim_label(self._labels, clause.label, "a guard", report):
                place = THEOREM_GUARD if clause.theorem else GUARD
                formula = scope.formula(clause, place, report, self._abstract_parameters)
                if formula is not None:
                    guards.append(CheckedClause(clause.label, formula, clause.theorem))
        return inherited | scope.typed(declared, report), tuple(guards)

    def witnesses(self, parameters: dict[str, Type]) -> tuple[CheckedClause, ...]:
        report = self._report
        needed = dict(self._needed_witnesses(parameters))
        labels: dict[str, str] = {}
        found: dict[str, CheckedClause] = {}
        for clause in self._event.witnesses:
            name = clause.label
            if not claim_label(labels, name, "a witness", report):
                continue
            if name not in needed:
                message = (
                    f"'{name}' is neither an abstract parameter that the event drops, nor the"
                    " after-value of a vanished variable that the abstract event leaves open"
                )
                report.error(name, Code.WITNESS, message + did_you_mean(name, needed))
                continue
            place = witness_place(name, needed[name], self._initial)
            formula = self._scope.formula(clause, place, report)
            if formula is not None:
                found[name] = CheckedClause(name, formula)
        for name in sorted(needed.keys() - found.keys()):
            if name not in labels:
                message = f"'{name}' has no witness, so it may take any value"
                report.warn(None, Code.MISSING_WITNESS, message)
            found[name] = CheckedClause(name, TOP, default=True)
        return tuple(found.values())

    def _needed_witnesses(self, parameters: dict[str, Type]) -> Iterator[tuple[str, Type]]:
        for name, type_ in self._abstract_parameters.items():
            if name not in parameters:
                yield name, type_
        vanished = self._state.vanished
        for action in self._refined[0].actions if self._refined else ():
            if action.assignment.kind is not Becomes.EQUAL:
                for target in action.assignment.targets:
                    if target.name in vanished:
                        yield f"{target.name}'", vanished[target.name]

    def actions(self) -> tuple[CheckedAction, ...]:
        inherited = [
            a if a.inherited else CheckedAction(a.label, a.assignment, True, a.default)
            for a in (self._parent.actions if self._parent else ())
        ]
        place = INITIAL_ACTION if self._initial else ACTION
        own = [
            CheckedAction(clause.label, assignment)
            for clause in self._event.actions
            if claim_label(self._labels, clause.label, "an action", self._report)
            and (assignment := self._scope.assignment(clause, place, self._report)) is not None
        ]
        actions = inherited + self._disjoint(inherited, own)
        if self._initial:
            actions += self._default_initialisation(actions)
        return tuple(actions)

    def _disjoint(
        self, inherited: list[CheckedAction], own: list[CheckedAction]
    ) -> list[CheckedAction]:
        """The own actions that share no variable with another. The rest are errors."""
        writers: dict[str, list[CheckedAction]] = {}
        for action in (*inherited, *own):
            for target in action.assignment.targets:
                writers.setdefault(target.name, []).append(action)
        kept = []
        for action in own:
            shared = next((t for t in action.assignment.targets if len(writers[t.name]) > 1), None)
            if shared is None:
                kept.append(action)
                continue
            other = next((w for w in writers[shared.name] if w is not action), None)
            if other is None:
                message = f"'{shared.name}' is assigned twice by this action"
            else:
                which = "inherited action" if other.inherited else "action"
                message = f"'{shared.name}' is also assigned by the {which} '{other.label}'"
            self._report.error(action.label, Code.ASSIGNED_TWICE, message, shared.span)
        return kept

    def _default_initialisation(self, actions: list[CheckedAction]) -> list[CheckedAction]:
        assigned = {target.name for action in actions for target in action.assignment.targets}
        rest = tuple(Name(n, t) for n, t in self._state.variables.items() if n not in assigned)
        for variable in rest:
            message = f"'{variable.name}' is not initialised, so it starts with any value"
            self._report.warn(None, Code.UNINITIALISED, message)
        if not rest:
            return []
        label, number = _DEFAULT_ACTION_LABEL, 1
        while label in self._labels:
            label, number = f"{label}{number}", number + 1
        return [CheckedAction(label, Assignment(Becomes.SUCH_THAT, rest, (TOP,)), default=True)]
