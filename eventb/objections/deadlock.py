"""`deadlock`: the machine is stuck where an edited event had a step that broke no PO."""

from __future__ import annotations

from collections.abc import Iterator

from eventb.explore import Instance, Reach, Step, Trace, instances_of
from eventb.explore.checks import Law
from eventb.explore.deadlocks import can_get_stuck, stuck_states
from eventb.explore.findings import Tally
from eventb.explore.instances import MEDIUM, SMALL, SMALLEST
from eventb.explore.rules import Row
from eventb.explore.search import Bounds, Edge, Search
from eventb.explore.system import system_of
from eventb.formula import Becomes
from eventb.objections.change import Change, Remark, differs
from eventb.repair.assessment import Objection

_BOUNDS = Bounds(500)
_MOST_REPLAYS = 40


def deadlocks(change: Change) -> Iterator[Remark]:
    narrowed = [label for label in change.touched if _may_refuse_more(change, label)]
    same_state = change.before.variables == change.after.variables
    if not narrowed or not same_state or not can_get_stuck(change.after):
        return
    tally = Tally()
    for instance in instances_of(change.after).usual([SMALLEST, SMALL, MEDIUM]):
        search = Search(system_of(change.after), instance, _BOUNDS)
        past, replays = _Past(change, instance, narrowed), 0
        for state in stuck_states(search):
            if past.moves_on(state) and (replays := replays + 1) <= _MOST_REPLAYS:
                trace = search.trace(state)
                if step := past.lawful_step(trace):
                    yield Objection("deadlock", _message(change, trace, step))
                    return
        tally.add(search, settled=replays <= _MOST_REPLAYS)
    finding = tally.finding()
    if finding.reach is Reach.BOUNDED and finding.instances:
        yield f"a new deadlock of {change.name} was {finding.evidence}"


def _may_refuse_more(change: Change, label: str) -> bool:
    old, new = change.intact_before(label), change.after.events[label]
    if old is None or new.is_initialisation:
        return False
    choices = [a for a in new.actions if a.assignment.kind is not Becomes.EQUAL]
    return not {*new.guards, *choices} <= {*old.guards, *old.actions}


def _message(change: Change, trace: Trace, step: Step) -> str:
    return (
        f"{change.name} is stuck after {trace.summary()}. "
        f"There, {step.text(trace.instance).call} had a step that broke no PO"
    )


class _Past:
    """What the edited events could do before the repair, on one instance."""

    def __init__(self, change: Change, instance: Instance, labels: list[str]) -> None:
        self._change, self._labels = change, labels
        self._width = len(change.before.variables)
        self._plain = Search(system_of(change.before), instance, _BOUNDS)
        self._instance = instance

    def moves_on(self, state: Row) -> bool:
        return any(self._progress(self._plain, state))

    def _progress(self, search: Search, state: Row) -> Iterator[Edge]:
        """A step that changes nothing left the machine just as stuck."""
        for edge in search.visit(state).edges:
            if (
                edge.rule.label in self._labels
                and edge.target[: self._width] != state[: self._width]
            ):
                yield edge

    def lawful_step(self, trace: Trace) -> Step | None:
        """POs also speak of the vanished variables, so the trace is run again with those."""
        change, instance = self._change, self._instance
        now = Search(system_of(change.after, joint=True), instance, _BOUNDS)
        then = Search(system_of(change.before, joint=True), instance, _BOUNDS)
        if now.system.variables != then.system.variables:
            return None
        law = Law(then.system, instance, change.suspects)
        for state in now.follow(trace, exactly=True):
            for edge in self._progress(then, state):
                label = edge.rule.label
                if law.invariants.partial and self._edited_above(label):
                    continue  # The step may have broken a PO further up, which can't be tested.
                if (
                    law.invariants.hold(then, state)
                    and law.admit(then, edge)
                    and law.is_sure(label)
                ):
                    return then.step(edge)
        return None

    def _edited_above(self, label: str) -> bool:
        old, new = self._change.before.events[label], self._change.after.events[label]
        return any(differs(a, b) for a, b in zip(old.abstract, new.abstract, strict=False))
