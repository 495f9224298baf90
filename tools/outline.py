"""Components in few tokens, with what an extended event inherits written into it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from eventb.formats import component_text
from eventb.formula import displayable
from eventb.model import Clause, Component, Event, Machine

_HEADINGS = ("sets", "constants", "variables", "variant", "any", "where", "with", "then")


def outline(components: Iterable[Component]) -> str:
    """The usual text with no indentation, and each heading on the line of its first element."""
    rows: list[str] = []
    for component in components:
        is_open = False
        for line in filter(None, map(str.strip, component_text(component).splitlines())):
            if is_open:
                rows[-1] += f" {line}"
            else:
                rows.append(line)
            is_open = not is_open and line in _HEADINGS
    return "\n".join(map(displayable, rows))


def inherited_in_place(chain: Sequence[Machine]) -> list[Machine]:
    """The machines, most abstract first, with each extended event whole and shown only there."""
    done: list[Machine] = []
    for machine in chain:
        if not done or done[-1].name != machine.refines:
            done.append(machine)
            continue
        above = done.pop()
        extended = {label for e in machine.events if e.extended for label in e.refined[:1]}
        extended -= {label for e in machine.events if not e.extended for label in e.refined}
        done += [
            replace(above, events=tuple(e for e in above.events if e.label not in extended)),
            replace(machine, events=tuple(_whole(event, above) for event in machine.events)),
        ]
    return done


def _whole(event: Event, above: Machine) -> Event:
    parent = above.event(event.refined[0]) if event.extended and event.refined else None
    if parent is None:
        return event
    return replace(
        event,
        parameters=(*parent.parameters, *event.parameters),
        guards=(*map(_marked, parent.guards), *event.guards),
        actions=(*map(_marked, parent.actions), *event.actions),
        comment=event.comment or parent.comment,
    )


def _marked(clause: Clause) -> Clause:
    own = clause.comment.removeprefix("inherited").removeprefix(": ")
    return replace(clause, comment=f"inherited: {own}" if own else "inherited")
