"""Obligations on demand. They are kept on the checked model, and so outlive unrelated edits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from eventb.errors import EventBError
from eventb.pog.components import context_obligations, po_name, state_obligations
from eventb.pog.events import event_obligations
from eventb.pog.obligation import Obligation
from eventb.static import CheckedEvent, CheckedMachine, CheckedProject, did_you_mean


def obligations(
    checked: CheckedProject, component: str, event: str | None = None
) -> tuple[Obligation, ...]:
    """Those of a component, or of one of its events: none for an event that was left out."""
    if component in checked.machines:
        machine = checked.machines[component]
        if event is None:
            return machine.memo.get(lambda: tuple(_of_machine(machine)))
        if _names_may_clash(machine):
            return tuple(po for po in obligations(checked, component) if po.event == event)
        return _of_event(machine, machine.events[event]) if event in machine.events else ()
    if component in checked.contexts:
        context = checked.contexts[component]
        return (
            context.memo.get(lambda: tuple(context_obligations(context))) if event is None else ()
        )
    hint = did_you_mean(component, (*checked.contexts, *checked.machines))
    raise EventBError(f"the project has no component '{component}'{hint}")


def all_obligations(checked: CheckedProject) -> tuple[Obligation, ...]:
    components = (*checked.contexts, *checked.machines)
    return tuple(po for component in components for po in obligations(checked, component))


def _of_machine(machine: CheckedMachine) -> Iterable[Obligation]:
    found = list(machine.state.memo.get(lambda: tuple(state_obligations(machine.state))))
    for event in machine.events.values():
        found += _of_event(machine, event)
    return _named_apart(found) if _names_may_clash(machine) else found


def _names_may_clash(machine: CheckedMachine) -> bool:
    """A name starts with an event's or an invariant's label, and only a `/` blurs its end."""
    labels = (*machine.events, *(invariant.label for invariant in machine.invariants))
    return any("/" in label for label in labels)


def _named_apart(found: Sequence[Obligation]) -> Iterator[Obligation]:
    """The same POs. Where several have one name, each label with a `/` is put in brackets."""
    uses = Counter(po.name for po in found)
    taken = {name for name, count in uses.items() if count == 1}
    for po in found:
        if uses[po.name] == 1:
            yield po
            continue
        event, label = (f"[{x}]" if x and "/" in x else x for x in (po.event, po.label))
        while (name := po_name(event, label, po.kind)) in taken:
            label = f"[{label or ''}]"
        taken.add(name)
        yield replace(po, name=name)


def _of_event(machine: CheckedMachine, event: CheckedEvent) -> tuple[Obligation, ...]:
    return event.memo.get(lambda: tuple(event_obligations(machine.state, event)))
