"""The layout of the refinement chain: machines in one column, and contexts in another.

Each box has a row of its column to itself, so no arrow crosses a box, whatever the project.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from eventb.model import Project

HEIGHT = 48
_ROW = 78
_TOP = 30
_MARGIN = 64
_GAP = 130
_LETTER = 8.6
_LONGEST_NAME = 36


@dataclass(frozen=True, slots=True)
class Box:
    name: str
    x: int
    y: int

    @property
    def caption(self) -> str:
        """The name, less its middle if it is long. Names in a chain differ at either end."""
        half = _LONGEST_NAME // 2
        is_long = len(self.name) > _LONGEST_NAME
        return f"{self.name[: half - 1]}…{self.name[-half:]}" if is_long else self.name


@dataclass(frozen=True, slots=True)
class Arrow:
    source: str
    relation: str
    target: str
    path: str


@dataclass(frozen=True, slots=True)
class Chain:
    width: int
    height: int
    box_width: int
    headings: dict[str, int]
    boxes: list[Box]
    arrows: list[Arrow]


def chain_of(project: Project) -> Chain:
    machines, contexts = _rows(project)
    longest = max(min(len(name), _LONGEST_NAME) for name in machines | contexts)
    width = max(190, round(longest * _LETTER) + 30)
    right = _MARGIN + (width + _GAP if machines and contexts else 0)
    boxes = {name: Box(name, _MARGIN, _TOP + row * _ROW) for name, row in machines.items()}
    boxes |= {name: Box(name, right, _TOP + row * _ROW) for name, row in contexts.items()}
    links = [(m.name, "refines", m.refines) for m in project.machines if m.refines]
    links += [(m.name, "sees", name) for m in project.machines for name in m.sees]
    links += [(c.name, "extends", name) for c in project.contexts for name in c.extends]
    arrows = [
        Arrow(a, how, b, _path(boxes[a], how, boxes[b], width, boxes.values()))
        for a, how, b in links
    ]
    columns = ("Machines", _MARGIN, machines), ("Contexts", right, contexts)
    return Chain(
        right + width + _MARGIN,
        max(box.y for box in boxes.values()) + HEIGHT + 6,
        width,
        {heading: x for heading, x, rows in columns if rows},
        list(boxes.values()),
        arrows,
    )


def _rows(project: Project) -> tuple[dict[str, int], dict[str, int]]:
    """A machine follows the one that it refines. A context is beside its first user, if it can."""
    index = {machine.name: number for number, machine in enumerate(project.machines)}
    order = sorted(
        index, key=lambda m: [*(index[a.name] for a in project.abstractions(m)), index[m]]
    )
    first_use: dict[str, int] = {}
    for row, name in enumerate(order):
        for context in project.contexts_of(name):
            first_use.setdefault(context.name, row)
    contexts, row = {}, -1
    for context in sorted(project.contexts, key=lambda c: first_use.get(c.name, len(order))):
        contexts[context.name] = row = max(row + 1, first_use.get(context.name, 0))
    return {name: row for row, name in enumerate(order)}, contexts


def _path(source: Box, relation: str, target: Box, width: int, boxes: Iterable[Box]) -> str:
    start, end = source.y + HEIGHT // 2, target.y + HEIGHT // 2
    if relation == "sees":
        middle = target.x - _GAP // 2
        return f"M{source.x + width} {start}C{middle} {start} {middle} {end} {target.x} {end}"
    if not any(box.x == source.x and target.y < box.y < source.y for box in boxes):
        return f"M{source.x + width // 2} {source.y}V{target.y + HEIGHT}"
    rows = (source.y - target.y) // _ROW
    reach = min(20 + 9 * rows, _MARGIN + 12)
    side, out = (source.x, -reach) if relation == "refines" else (source.x + width, reach)
    return f"M{side} {start - 8}C{side + out} {start - 8} {side + out} {end + 8} {side} {end + 8}"
