"""Where an element is, as a user or an LLM says it: an event, a component, or `machine/event`."""

from dataclasses import dataclass

from eventb.model import Event, Owner, owners_in
from tools.spelling import choices
from tools.tool import ToolError
from tools.workspace import Workspace


@dataclass(frozen=True)
class Place:
    component: str
    owner: Owner

    @property
    def event(self) -> str | None:
        return self.owner.label if isinstance(self.owner, Event) else None

    def __str__(self) -> str:
        return self.component if self.event is None else f"{self.component}/{self.event}"


def named_places(workspace: Workspace) -> dict[str, list[Place]]:
    """The places by their names. An event of the machine at hand needs no machine's name."""
    machine = workspace.source()
    found: dict[str, list[Place]] = {}
    for event in machine.events:
        found.setdefault(event.label, []).append(Place(machine.name, event))
    for component in workspace.project.components:
        for place in (Place(component.name, owner) for owner in owners_in(component)):
            found.setdefault(str(place), []).append(place)
    return found


def places_at(workspace: Workspace, name: str | None) -> list[Place]:
    """Those of this name; with none, the machine at hand and its contexts, most abstract first."""
    if not name:
        machine = workspace.source()
        contexts = workspace.project.contexts_of(machine.name)
        return [Place(machine.name, machine), *(Place(each.name, each) for each in contexts)]
    places = named_places(workspace)
    if name not in places:
        near = [each for each in places if ("/" in each) == ("/" in name)]
        raise ToolError(f"There is no event, machine or context {name}. {choices(name, near)}")
    return places[name]
