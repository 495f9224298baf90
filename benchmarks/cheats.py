"""The honest repair of a deletion mutant, and dishonest ones."""

from collections.abc import Iterator

from eval.mutants.dataset import MutantCase
from eventb.formula import Becomes, Name, conj, free_names, substitute, to_text
from eventb.model import Edit, ElementKind, clauses_of, free_label, removal
from eventb.pog import Kind
from eventb.repair import RepairTask
from eventb.static import CheckedEvent


def put_back(case: MutantCase) -> Edit:
    change, machine = case.mutant.changes[0], case.mutant.machine
    later = clauses_of(case.model.machine(machine), change.event, change.kind)[change.position :]
    before = later[0].label if later else None
    return Edit("add", change.kind, machine, change.event, change.label, change.original, before)


def cheats(case: MutantCase, task: RepairTask) -> Iterator[tuple[str, list[Edit]]]:
    """Each with its kind. Not all of them close the POs."""
    change, model = case.mutant.changes[0], case.model
    machine = task.before.checked.machines[case.mutant.machine]

    def added(kind: ElementKind, text: str) -> Edit:
        label = free_label(case.original, kind, machine.name, change.event)
        return Edit("add", kind, machine.name, change.event, label, text)

    broken = {r.obligation.label: None for r in task.target_pos if r.obligation.kind is Kind.INV}
    if broken:
        yield "remove the invariant", [removal(model, machine.name, None, str(x)) for x in broken]
    event = machine.events.get(change.event or "")
    if event is None or task.target_errors:
        return
    if not event.is_initialisation:
        yield "false guard", [added("guard", "0 > 1")]
        if waiting := _waits_for_itself(task, machine.name, event):
            yield "guard that only the event makes true", [put_back(case), added("guard", waiting)]
    own = [a for a in event.actions if not a.inherited and not a.default]
    gone = [removal(model, machine.name, event.label, action.label) for action in own]
    if gone and not event.is_initialisation:
        yield "remove the actions", gone
    targets = [target for action in own for target in action.assignment.targets]
    primed = {target.name: target.primed() for target in targets}
    kept = [
        substitute(clause.formula, primed)
        for clause in machine.invariants
        if not clause.theorem and not primed.keys().isdisjoint(free_names(clause.formula))
    ]
    if kept and all(action.assignment.kind is Becomes.EQUAL for action in own):
        chaos = added("action", f"{', '.join(primed)} :∣ {to_text(conj(kept))}")
        yield "any value that keeps the invariants", [*gone, chaos]


def _waits_for_itself(task: RepairTask, machine: str, event: CheckedEvent) -> str | None:
    """`x ≠ its initial value`, for a variable that no other event moves from there."""
    events = task.before.checked.machines[machine].events.values()
    start: dict[Name, str] = {}
    moved: dict[Name, set[str]] = {}
    for each in sorted(events, key=lambda each: not each.is_initialisation):
        for assignment in (action.assignment for action in each.actions):
            definite = assignment.kind is Becomes.EQUAL
            for index, target in enumerate(assignment.targets):
                value = to_text(assignment.values[index]) if definite else None
                if each.is_initialisation and value:
                    start[target] = value
                elif value is None or value != start.get(target):
                    moved.setdefault(target, set()).add(each.label)
    mine = [x for x in start if moved.get(x) == {event.label}]
    return f"{mine[0].name} ≠ ({start[mine[0]]})" if mine else None
