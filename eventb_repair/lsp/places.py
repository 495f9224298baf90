"""Where the elements of a model stand in its texts, to the character."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from eventb.formats import FormatError
from eventb.formats.document import component_name
from eventb.formats.text import keywords
from eventb.formats.text.parser import Node
from eventb.formula import Span
from eventb.model import INITIALISATION, Clause, Problem, all_clauses
from eventb.static import Code
from eventb_repair.lsp.reading import Reading, Source

NAMES = keywords.DECLARATIONS | keywords.REFERENCES
_CLASHES = (Code.LABEL_CLASH, Code.NAME_CLASH)
_OF_CLAUSES = (Code.LABEL_CLASH, Code.BAD_LABEL, Code.WITNESS, Code.VARIANT, Code.TYPE)


class Place(NamedTuple):
    path: Path
    start: int
    end: int


@dataclass(eq=False)
class Element:
    source: Source
    node: Node
    name: str
    """Its name or label in the model, which the text may leave out or spell otherwise."""
    component: str
    event: str | None = None
    """The event that it is, or is in."""
    clause: Clause | None = None
    parts: list["Element"] = field(default_factory=list)

    @property
    def place(self) -> Place:
        return self.at(self.node.start, self.node.end)

    @property
    def name_place(self) -> Place:
        """Its name or label, if that is written."""
        text, name = self.source.syntax.scanner.text, self.node.name
        start = text.rfind(name, self.node.start, self.node.formula[0] or self.node.end)
        return self.at(start, start + len(name)) if name and start >= 0 else self.place

    def at(self, start: int, end: int) -> Place:
        return Place(self.source.document.path, start, end)

    def named(self, name: str | None, *, clauses: bool) -> list["Element"]:
        """Its clauses with this label, or else the names and events that it lists."""
        return [p for p in self.parts if p.name == name and (p.clause is not None) == clauses]

    def offsets(self) -> dict[int, int]:
        """For each sign of the clause's formula, its offset in the text.

        The reader drops comments and indentation, and nothing else. Empty for a formula that is
        quoted, or that a declaration stands for.
        """
        assert self.clause
        sign = re.compile(r"\S")
        read = list(sign.finditer(self.clause.text))
        written = list(sign.finditer(self.source.syntax.scanner.text, *self.node.formula))
        if [each[0] for each in read] != [each[0] for each in written]:
            return {}
        return {a.start(): b.start() for a, b in zip(read, written, strict=True)}

    def within(self, span: Span) -> Place:
        """A part of the clause's formula. One that is empty, at its end, is its last sign."""
        offsets = self.offsets()
        inside = [at for index, at in offsets.items() if span[0] <= index < span[1]]
        inside = inside or [at for index, at in offsets.items() if index >= span[0]][:1]
        inside = inside or list(offsets.values())[-1:]
        return self.at(inside[0], inside[-1] + 1) if inside else self.place


class Places:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self.components: dict[str, Element] = {}
        """Those that are written as text."""
        model = {c.name: c for c in reading.files.project.components} if reading.files else {}
        for source in reading.sources.values():
            for node in source.syntax.components:
                name = component_name(node.name)
                clauses: dict[int | None, list[Clause]] = {}
                for _, clause in all_clauses(model[name]) if name in model else ():
                    clauses.setdefault(clause.origin, []).append(clause)
                self.components[name] = owner = Element(source, node, name, name)
                owner.parts = list(_parts(owner, clauses))

    def event(self, component: str, label: str | None) -> Element | None:
        owner = self.components.get(component)
        events = (p for p in owner.parts if p.node.kind == "event") if owner else ()
        return next((event for event in events if event.name == label), None)

    def owner(self, component: str, event: str | None) -> Element | None:
        return self.event(component, event) or self.components.get(component)

    def clause(self, component: str, event: str | None, label: str | None) -> Element | None:
        owner = self.event(component, event) if event else self.components.get(component)
        return next(iter(owner.named(label, clauses=True)), None) if owner else None

    def element_at(self, path: Path, offset: int) -> Element | None:
        """The clause, listed name or header under the cursor, or else that ends right there."""
        found = [
            element
            for top in self.components.values()
            if top.source.document.path == path
            for element in (top, *top.parts, *(p for part in top.parts for p in part.parts))
            if element.node.start <= offset <= element.node.end
        ]
        return max(found, key=lambda element: element.node.start, default=None)

    def of_problem(self, problem: Problem, repeat: int = 0) -> Place | None:
        """`repeat` counts the equal problems before it: each is about a later namesake."""
        owner = self.owner(problem.component, problem.event)
        if owner is None:
            return None
        label = problem.element
        if problem.event == label and problem.code == Code.LABEL_CLASH:
            owner = self.components[problem.component]
        elif problem.event == label:
            return owner.place
        elif problem.event is not None:
            label = label.removeprefix(f"{problem.event}/")
        clauses, names = owner.named(label, clauses=True), owner.named(label, clauses=False)
        if problem.code == Code.LABEL_CLASH:
            found = [*clauses, *(each for each in names if each.node.kind == "event")]
        elif problem.span or problem.code in _OF_CLAUSES:
            found = clauses or self.components[problem.component].named(label, clauses=True)
        else:
            found = names or clauses
        if not found:
            return owner.place
        element = found[min(repeat + (problem.code in _CLASHES), len(found) - 1)]
        return element.within(problem.span) if problem.span else element.name_place

    def of_slip(self, slip: FormatError) -> Place:
        source = self._reading.sources.get(slip.path)
        if slip.reference and (owner := self.components.get(slip.reference[0])):
            for link in owner.named(slip.reference[1], clauses=False):
                return link.place
        text = source.document.text if source else self._undecoded(slip.path)
        start = slip.offset
        if start is None:
            start = sum(map(len, text.splitlines(keepends=True)[: (slip.line or 1) - 1]))
        word = re.compile(r"\S+" if slip.offset is not None else r"\S[^\r\n]*").search(text, start)
        word = word or re.compile(r"\S+(?=\s*\Z)").search(text, max(0, start - 80))
        return Place(slip.path, *(word.span() if word else (0, 0)))

    def _undecoded(self, path: Path) -> str:
        return self._reading.snapshot.contents.get(path.name, b"").decode("utf-8-sig", "replace")


def _parts(owner: Element, clauses: dict[int | None, list[Clause]]) -> Iterator[Element]:
    source, component, event = owner.source, owner.component, owner.event
    labels = {node.name for node in owner.node.all("event")}
    for node in owner.node.parts:
        if node.kind == "event":
            is_first = node.name.upper() == INITIALISATION and INITIALISATION not in labels
            label = INITIALISATION if is_first else node.name
            element = Element(source, node, label, component, label)
            element.parts = list(_parts(element, clauses))
            yield element
        elif node.kind in NAMES:
            is_link = node.kind in keywords.REFERENCES and event is None
            name = component_name(node.name) if is_link else node.name
            yield Element(source, node, name, component, event)
        for clause in clauses.get(node.start, ()):
            yield Element(source, node, clause.label, component, event, clause)
