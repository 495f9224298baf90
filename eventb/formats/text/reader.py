"""Turns the parsed text of a file into components."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from eventb.formats.document import Document, LineKey, Notation, abstract_events, component_name
from eventb.formats.encoding import Encoding, decode
from eventb.formats.text import keywords
from eventb.formats.text.parser import Node, Syntax, parse_syntax
from eventb.formats.text.scanner import Comment, split_lines, unquoted
from eventb.model import (
    DEFAULT_VARIANT_LABEL,
    INITIALISATION,
    Clause,
    Component,
    Context,
    Convergence,
    Declaration,
    Event,
    Machine,
)

CONTINUATION = 4
"""How far the later lines of a formula are indented beyond its clause."""

_TYPE_AND_VALUE = r"(?s)(?::(?P<type>(?:[^=({]|\([^)]*\)|\{[^}]*\}|[({])*+))?(?:=(?P<value>.*))?"


def read_text(path: Path, content: bytes, notation: Notation) -> Document:
    """A clause without a label has an empty one here; `labels` gives it one."""
    text, encoding = decode(path, content)
    return document_of(parse_syntax(path, text, notation), notation, content, encoding)


def document_of(syntax: Syntax, notation: Notation, content: bytes, encoding: Encoding) -> Document:
    path, text, builder = syntax.scanner.path, syntax.scanner.source, _Builder(syntax, notation)
    components = tuple(map(builder.component, syntax.components))
    return Document(path, notation, content, encoding, text, components, builder.lines)


def components_of(syntax: Syntax, notation: Notation) -> list[Component]:
    return list(map(_Builder(syntax, notation).component, syntax.components))


class _Builder:
    """A clause's origin is its offset in the text."""

    def __init__(self, syntax: Syntax, notation: Notation) -> None:
        self._scanner = syntax.scanner
        self._notation = notation
        self._comments = attach_comments(syntax)
        self._name = ""
        self.lines: dict[LineKey | int, int] = {}

    def component(self, node: Node) -> Component:
        self._name = component_name(node.name)
        self._locate(node, None)
        if node.kind == "context":
            return Context(
                self._name,
                extends=self._references(node, "extends"),
                sets=self._declarations(node, "set"),
                constants=self._declarations(node, "constant"),
                axioms=tuple(self._properties(node, "axiom")),
                comment=self._comment(node),
            )
        return Machine(
            self._name,
            refines=next(iter(self._references(node, "refines")), None),
            sees=self._references(node, "sees"),
            variables=self._declarations(node, "variable"),
            invariants=tuple(self._properties(node, "invariant")),
            variants=self._variants(node),
            events=self._events(node),
            comment=self._comment(node),
        )

    def _locate(self, owner: Node, event: str | None) -> None:
        self.lines.setdefault((self._name, event, None), self._scanner.line(owner.start))
        for part in owner.parts:
            self.lines[part.start] = line = self._scanner.line(part.start)
            if part.kind in keywords.DECLARATIONS | keywords.REFERENCES:
                self.lines[self._name, event, part.name] = line

    def _events(self, machine: Node) -> tuple[Event, ...]:
        nodes = machine.all("event")
        has_initialisation = any(node.name == INITIALISATION for node in nodes)
        events = [self._event(node, any_case=not has_initialisation) for node in nodes]
        if initial := tuple(self._initial_values(machine)):
            if all(event.label != INITIALISATION for event in events):
                events.insert(0, Event(INITIALISATION, generated=True))
            events = [
                replace(e, actions=initial + e.actions) if e.label == INITIALISATION else e
                for e in events
            ]
        return tuple(events)

    def _event(self, node: Node, *, any_case: bool) -> Event:
        label, targets = node.name, [target.name for target in node.all("refines")]
        is_quoted = self._scanner.text[node.end - 1] == "`"
        is_rossi = self._notation is Notation.ROSSI
        if any_case and is_rossi and not is_quoted and label.upper() == INITIALISATION:
            label = INITIALISATION
            targets = [target for target in targets if target.upper() != INITIALISATION]
        self._locate(node, label)
        actions = [self._clause(action) for action in node.all("action")]
        skips = [action for action in actions if action.text.lower() == "skip"]
        comments = self._comment(node), *(skip.comment for skip in skips)
        return Event(
            label,
            Convergence(node.convergence),
            extended=any(heading.word == "extends" for heading in node.headings),
            refines=abstract_events(label, targets),
            parameters=self._declarations(node, "parameter"),
            guards=tuple(map(self._clause, node.all("guard"))),
            witnesses=tuple(map(self._clause, node.all("witness"))),
            actions=tuple(action for action in actions if action not in skips),
            comment="\n".join(filter(None, comments)),
        )

    def _variants(self, machine: Node) -> tuple[Clause, ...]:
        variants = map(self._clause, machine.all("variant"))
        return tuple(replace(v, label=v.label or DEFAULT_VARIANT_LABEL) for v in variants)

    def _properties(self, owner: Node, kind: str) -> Iterator[Clause]:
        """Axioms or invariants, with those that `cst c : T = E` and `var x : T` stand for."""
        for node in owner.parts:
            if node.kind == kind:
                yield self._clause(node)
            if type_ := self._declared(node, "type"):
                yield _derived(node, "typeof", f"{node.name} ∈ {type_}")
            if kind == "axiom" and (value := self._declared(node, "value")):
                yield _derived(node, "def", f"{node.name} = {value}")

    def _initial_values(self, machine: Node) -> Iterator[Clause]:
        for node in machine.all("variable"):
            if value := self._declared(node, "value"):
                yield _derived(node, "init", f"{node.name} ≔ {value}")

    def _declared(self, node: Node, group: str) -> str:
        if node.kind not in keywords.DECLARATIONS or node.formula == (0, 0):
            return ""
        found = re.fullmatch(_TYPE_AND_VALUE, self._formula(node))
        assert found
        return (found[group] or "").strip()

    def _references(self, owner: Node, kind: str) -> tuple[str, ...]:
        return tuple(component_name(node.name) for node in owner.all(kind))

    def _declarations(self, owner: Node, kind: str) -> tuple[Declaration, ...]:
        return tuple(Declaration(node.name, self._comment(node)) for node in owner.all(kind))

    def _clause(self, node: Node) -> Clause:
        text = self._formula(node)
        return Clause(node.name, text, node.theorem, self._comment(node), origin=node.start)

    def _formula(self, node: Node) -> str:
        start, end = node.formula
        text = self._scanner.text[start:end]
        first, *rest = split_lines(text)
        if text != self._scanner.source[start:end]:
            first, *rest = (line.rstrip() for line in (first, *rest) if line.strip())
        if not rest:
            return unquoted(first) if first.startswith("`") else first
        margin = node.start - self._scanner.line_start(node.start) + CONTINUATION
        rest = [line[:margin].lstrip() + line[margin:] for line in rest]
        return "\n".join([first, *rest])

    def _comment(self, node: Node) -> str:
        return "\n".join(each.text for each in self._comments.get(node, ()))


def _derived(declaration: Node, suffix: str, text: str) -> Clause:
    return Clause(f"{declaration.name}-{suffix}", text, generated=True, origin=declaration.start)


def attach_comments(syntax: Syntax) -> dict[Node, list[Comment]]:
    """A comment is about the element on its line, else the one right below, else the one above."""
    scanner = syntax.scanner
    attached: dict[Node, list[Comment]] = defaultdict(list)
    if not scanner.comments:
        return attached
    spans = [span for component in syntax.components for span in _spans(component)]
    starts = [start for start, _, _ in spans]
    code = 0
    for comment in scanner.comments:
        index = bisect_right(starts, comment.start)
        if code < comment.end:
            code = scanner.skip_space(comment.end)
        if index:
            _, end, owner = spans[index - 1]
            is_beside = comment.start < end or scanner.line(comment.start) == scanner.line(end)
        if not index or (not is_beside and starts[index : index + 1] == [code]):
            owner = spans[index][2]
        attached[owner].append(comment)
    return attached


def _spans(owner: Node) -> Iterator[tuple[int, int, Node]]:
    """In the order of the text. What a component or event refers to counts as its header."""
    yield owner.start, owner.end, owner
    for part in owner.parts:
        if part.kind in keywords.REFERENCES:
            yield part.start, part.end, owner
        else:
            yield from _spans(part)
