"""`deadlock`: the machine is stuck where an edited event had a step that broke no PO."""

from __future__ import annotations

from collections.abc import Iterator

from eventb.explore import (
    MEDIUM,
    SMALL,
    SMALLEST,
    Bounds,
    Edge,
    Instance,
    Reach,
    Row,
    Search,
    Step,
    StepFilter,
    Tally,
    Trace,
    Visit,
    can_get_stuck,
    guards_of,
    instances_of,
    reads_tables,
    stuck_states,
    system_of,
)
from eventb.objections.objection import Objection, ObjectionKind
from eventb.objections.revision import Remark, Revision, differs

_BOUNDS = Bounds(500)
_MOST_REPLAYS = 40


def deadlocks(change: Revision) -> Iterator[Remark]:
    narrowed = [label for label in change.touched if _may_refuse_more(change, label)]
    same_state = change.before.variables == change.after.variables and not change.retypes
    if not narrowed or not same_state or not can_get_stuck(change.after):
        return
    after, tally, ending = change.after, Tally(), None
    for instance in instances_of(after).usual([SMALLEST, SMALL, MEDIUM]):
        search = Search(system_of(after), instance, _BOUNDS)
        visits = list(search)
        # A table that the solver made up may hold no entry for an event, however right it is.
        seen = {edge.rule.label for visit in visits for edge in visit.edges}
        fair = [e for e in narrowed if e in seen or not reads_tables(after, after.events[e])]
        past = _Past(change, instance, fair)
        suspect = [state for state in stuck_states(search, visits) if past.moves_on(state)]
        final = _final_events(visits).difference(change.touched) if suspect else set()
        traces = sorted(map(search.trace, suspect), key=lambda each: each.steps[-1].event in final)
        for trace in traces[:_MOST_REPLAYS]:
            if step := past.lawful_step(trace):
                if trace.steps[-1].event not in final:
                    yield Objection(ObjectionKind.DEADLOCK, _message(change, trace, step))
                    return
                ending = (
                    ending
                    or f"{_message(change, trace, step)}, but this looks like an end by design"
                )
                break
        tally.add(search, settled=len(traces) <= _MOST_REPLAYS)
    finding = tally.finding()
    if ending:
        yield ending
    elif finding.reach is Reach.BOUNDED and finding.instances:
        yield f"a new deadlock of {change.name} was {finding.evidence}"


def _may_refuse_more(change: Revision, label: str) -> bool:
    old = change.intact_before(label)
    return old is not None and not {*guards_of(change.after.events[label])} <= {*guards_of(old)}


def _final_events(visits: list[Visit]) -> set[str]:
    """The events after which the machine always stops: that is their job."""
    going = {visit.state for visit in visits if visit.edges}
    edges = [edge for visit in visits if visit.state is not None for edge in visit.edges]
    return {e.rule.label for e in edges} - {e.rule.label for e in edges if e.target in going}


def _message(change: Revision, trace: Trace, step: Step) -> str:
    return (
        f"{change.name} is stuck after {trace.summary()}. "
        f"There, {step.text(trace.instance).call} had a step that broke no PO"
    )


class _Past:
    """What the edited events could do before the repair, on one instance."""

    def __init__(self, change: Revision, instance: Instance, labels: list[str]) -> None:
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
        law = StepFilter(then.system, instance, change.suspects)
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
