"""What a step does to the variables that have vanished from the machine above."""

from __future__ import annotations

from collections.abc import Iterable

from eventb.evaluator import Value
from eventb.explore.engine.choosing import BoundedChooser, Chosen, Valuation
from eventb.formula import Becomes, Formula, Name, Op, before_after, free_names, make
from eventb.static import CheckedEvent, MachineState

_MOST_STEPS = 16


class AbstractStep:
    """The after-values of the vanished variables, by the abstract actions and the witnesses."""

    def __init__(self, state: MachineState, event: CheckedEvent, written: list[Name]) -> None:
        abstract = event.abstract[0]
        self.written = tuple(name.name for name in written)
        dropped = [Name(n, t) for n, t in abstract.parameters.items() if n not in event.parameters]
        definite: list[Formula] = []
        loose = [g.formula for g in abstract.guards if dropped and len(event.abstract) == 1]
        for action in abstract.actions:
            assignment = action.assignment
            if assignment.kind is Becomes.EQUAL:
                pairs = zip(assignment.targets, assignment.values, strict=True)
                definite += [make(Op.EQ, t.primed(), v) for t, v in pairs if t.name in self.written]
            elif any(target.name in self.written for target in assignment.targets):
                loose.append(before_after(assignment))
        witnesses = [witness.formula for witness in event.witnesses if not witness.default]
        unknown = [*(name.primed() for name in written), *dropped]
        # If the abstract event can't make the step, the witnesses alone say what the POs assume.
        self._attempts = [BoundedChooser(unknown, [*witnesses, *loose, *definite])]
        if loose:
            self._attempts.append(BoundedChooser(unknown, [*witnesses, *definite]))
        used = {name for each in (*witnesses, *loose, *definite) for name in free_names(each)}
        self._primed = [name for name in state.variables if name + "'" in used]
        self.read = used.union(self._primed)

    @staticmethod
    def of(state: MachineState, event: CheckedEvent) -> AbstractStep | None:
        actions = event.abstract[0].actions if event.abstract else ()
        written = [t for a in actions for t in a.assignment.targets if t.name in state.vanished]
        return AbstractStep(state, event, written) if written else None

    def __call__(self, before: Valuation, assigned: Iterable[tuple[str, Value]]) -> Chosen:
        new = dict(assigned)
        scope = before | {name + "'": new.get(name, before[name]) for name in self._primed}
        cost = 0
        for attempt in self._attempts:
            chosen = attempt(scope, _MOST_STEPS)
            cost += chosen.cost
            if chosen.values:
                rows = [row[: len(self.written)] for row in chosen.values]
                return Chosen(rows, chosen.complete, cost)
        return Chosen((), False, cost)
