"""Edits a model's text in place. Comments stay, even those of a clause that is removed."""

from collections.abc import Sequence
from dataclasses import replace

from eventb.formats.changes import Change
from eventb.formats.document import Document, Notation
from eventb.formats.encoding import line_end
from eventb.formats.text import lines
from eventb.formats.text.parser import Heading, Node, parse_syntax
from eventb.formats.text.reader import components_of
from eventb.formats.text.spelling import Spelling
from eventb.formats.text.style import Style
from eventb.formula import Language
from eventb.model import Clause, Machine, all_clauses

# A new section goes before the first of these.
_PRECEDES = {"invariant": ("variant", "event"), "guard": ("witness", "action"), "action": ()}


def edit_text(document: Document, changes: Sequence[Change], language: Language) -> bytes:
    """Raises `ValueError` for an edit that the notation cannot express."""
    spelling = Spelling(
        (clause.text for each in document.components for _, clause in all_clauses(each)),
        language,
        document.encoding,
    )
    text = document.text
    # One clause at a time and from the last, so that the positions still to come stay valid.
    for change in reversed(changes):
        for index, clause in enumerate(change.added, change.stop):
            spelt = replace(clause, text=spelling.apply(clause.text))
            text = _ClauseList(document, text, change).insert(index, spelt)
        for index in reversed(range(change.start, change.stop)):
            text = _ClauseList(document, text, change).remove(index)
    if not document.encoding.holds(text):
        lacking = next(sign for sign in text if not document.encoding.holds(sign))
        raise ValueError(f"its encoding has no {lacking}; save the file as UTF-8 first")
    return document.encoding.encode(text)


def with_theorems_last(document: Document, machine: Machine) -> Machine:
    """The machine as it will be written: what is added under `THEOREMS` would be a theorem."""
    if "theorems" not in document.text.lower():
        return machine
    syntax = parse_syntax(document.path, document.text, document.notation)
    listed = {
        node.start
        for component in syntax.components
        for node in component.parts
        if node.heading and node.heading.word == "theorems"
    }
    invariants: list[Clause] = []
    for clause in machine.invariants:
        index = len(invariants)
        if clause.origin is None and not clause.theorem:
            while index and (last := invariants[index - 1]).theorem:
                if last.origin is not None and last.origin not in listed:
                    break
                index -= 1
        invariants.insert(index, clause)
    return replace(machine, invariants=tuple(invariants))


class _ClauseList:
    """A machine's invariants, or an event's guards or actions, in the text as it is now."""

    def __init__(self, document: Document, text: str, change: Change) -> None:
        syntax = parse_syntax(document.path, text, document.notation)
        self._scanner = syntax.scanner
        self._notation = document.notation
        self._kind = change.kind
        node, machine = next(
            (node, component)
            for node, component in zip(
                syntax.components, components_of(syntax, document.notation), strict=True
            )
            if isinstance(component, Machine) and component.name == change.machine.name
        )
        self._owner, clauses = node, machine.invariants
        if change.event is not None:
            event, nodes = machine.events[change.event], node.all("event")
            if event.generated:
                raise ValueError(f"{machine.name} has no {event.label} of its own; write one first")
            self._owner = nodes[change.event - len(machine.events)]
            clauses = event.guards if change.kind == "guard" else event.actions
        by_origin = {part.start: part for part in (*node.parts, *self._owner.parts)}
        self._nodes = [by_origin[c.origin] for c in clauses if c.origin is not None]
        self._style = Style(syntax, node, self._owner, change.kind)

    def insert(self, index: int, clause: Clause) -> str:
        earlier = [node for node in self._nodes[:index] if node in self._owner.parts]
        following = next(iter(self._nodes[index:]), None)
        if following is not None and following not in self._owner.parts:
            raise ValueError("an action cannot go before those that declarations stand for")
        # In an action list, what is left when the actions are set aside is `skip`.
        if earlier or (following is None and (earlier := self._owner.all(self._kind))):
            return self._insert_after(earlier[-1], clause)
        for heading in self._owner.headings:
            is_ours = heading.kind == self._kind and heading.word != "theorems"
            if is_ours and (following is None or following.heading == heading):
                return self._insert_first(heading, clause, following)
        return self._insert_section(clause, following)

    def _insert_after(self, previous: Node, clause: Clause) -> str:
        indent = lines.margin(self._scanner.source, previous.start)
        first, *rest = self._style.clause(clause, indent, previous)
        if previous.heading is None or previous.kind != self._kind:
            first = self._single(first, clause)
        return lines.insert_after(self._scanner, previous.end, [indent + first, *rest])

    def _single(self, first: str, clause: Clause) -> str:
        return first if clause.theorem else f"{self._style.keyword('invariant')} {first}"

    def _insert_first(self, heading: Heading, clause: Clause, following: Node | None) -> str:
        source = self._scanner.source
        if following is None:
            outer, inner = self._style.section_margins()
            step = (inner or outer + "  ").removeprefix(outer)
            indent = lines.margin(source, heading.start) + step
        else:
            indent = lines.margin(source, following.start)
        first, *rest = self._style.clause(clause, indent, following)
        if following and self._is_beside(heading, following) and self._ends_line(following):
            new = line_end(source).join([first, *rest, indent])
            return source[: following.start] + new + source[following.start :]
        return lines.insert_after(self._scanner, heading.end, [indent + first, *rest])

    def _insert_section(self, clause: Clause, following: Node | None) -> str:
        anchor = len(self._scanner.text[: self._section_limit(following)].rstrip())
        if following is not None and following.heading is None:
            indent = lines.margin(self._scanner.source, following.start)
            first, *rest = self._style.clause(clause, indent, following)
            single = indent + self._single(first, clause)
            return lines.insert_after(self._scanner, anchor, [single, *rest])
        outer, inner = self._style.section_margins()
        heading = outer + self._style.heading()
        first, *rest = self._style.clause(clause, inner or outer, None)
        new = [f"{heading} {first}"] if inner is None else [heading, inner + first]
        return lines.insert_after(self._scanner, anchor, new + rest, apart=True)

    def _section_limit(self, following: Node | None) -> int:
        if following is not None:
            return (following.heading or following).start
        later: tuple[str, ...] = _PRECEDES[self._kind]
        if self._notation is Notation.CAMILLEX and self._kind == "action":
            later = ("witness",)
        elements: list[Heading | Node] = [*self._owner.headings, *self._owner.parts]
        return min((e.start for e in elements if e.kind in later), default=self._owner.closing)

    def remove(self, index: int) -> str:
        node = self._nodes[index]
        if node.kind != self._kind:
            raise ValueError(f"the {self._kind} is part of the declaration of {node.name}")
        source, heading = self._scanner.source, node.heading
        section = [part for part in self._owner.parts if heading and part.heading == heading]
        start = self._with_quoted_comment(node)
        if comments := [c for c in self._scanner.comments if start <= c.start < node.end]:
            source = lines.leave_comments(source, start, node.end, comments)
        elif heading and len(section) > 1 and self._can_move_up(heading, node, section[1]):
            source = source[:start] + source[section[1].start :]
        else:
            source = lines.cut(source, start, node.end)
        if heading and len(section) == 1:  # Camille and Rossi refuse an empty section
            source = lines.cut(source, heading.start, heading.end, apart=True)
        return source

    def _with_quoted_comment(self, node: Node) -> int:
        source = self._scanner.source
        end = len(source[: node.start].rstrip())
        quoted = (c for c in self._scanner.comments if c.end == end and source[c.start] == '"')
        return next((comment.start for comment in quoted), node.start)

    def _can_move_up(self, heading: Heading, first: Node, second: Node) -> bool:
        """Whether the second clause is lined up under a first that stands beside the heading."""
        source = self._scanner.source
        return (
            self._is_beside(heading, first)
            and not source[first.end : second.start].strip()
            and lines.before_on_line(source, second.start) == lines.margin(source, first.start)
        )

    def _is_beside(self, heading: Heading, node: Node) -> bool:
        between = self._scanner.source[heading.end : node.start]
        return not between.strip(" \t")

    def _ends_line(self, node: Node) -> bool:
        return not lines.after_on_line(self._scanner.text, node.end).strip()
