"""Edits the text of a .bum file, so that every other byte stays as it is."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from eventb.formats.changes import Change, Kind
from eventb.formats.document import Document
from eventb.formats.encoding import line_end
from eventb.formats.rodin import schema
from eventb.formats.rodin.reader import Reader
from eventb.formats.rodin.schema import CORE
from eventb.formats.rodin.xml import elements, parse_xml
from eventb.formula import Language, to_unicode
from eventb.model import Clause

_MARKUP = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|(?P<tag><(?:[^>"']++|"[^"]*+"|'[^']*+')*+>)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")

_NAME = "repair"
_NAME_IN_EMPTY_TAG = "repair_sole"
"""Tells a later removal that the parent was `<event/>` rather than `<event></event>`."""

# Where the first clause of a kind goes: after the last of these siblings.
_FOLLOWS = {
    "invariant": ("refinesMachine", "seesContext", "variable"),
    "guard": ("refinesEvent", "parameter"),
    "action": ("refinesEvent", "parameter", "guard", "witness"),
}

Splice = tuple[int, int, str]


@dataclass(slots=True, eq=False)
class _Span:
    """Where an element stands in the text."""

    kind: str
    name: str
    lead: str
    """The line break and indentation before it."""
    start: int
    body: int
    end: int
    children: list[_Span] = field(default_factory=list)

    @property
    def lead_start(self) -> int:
        return self.start - len(self.lead)


def edit_rodin(document: Document, changes: Sequence[Change], language: Language) -> bytes:
    editor = _Editor(document)
    by_parent: dict[int | None, list[Change]] = {}
    for change in changes:
        added = tuple(replace(c, text=to_unicode(c.text, language)) for c in change.added)
        by_parent.setdefault(change.event, []).append(replace(change, added=added))
    splices = list(editor.drop_camille_cache())
    for event, group in by_parent.items():
        splices += editor.edit_children(event, group)
    pieces, done = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [document.text[done:start], new]
        done = end
    pieces.append(document.text[done:])
    return document.encoding.encode("".join(pieces), "xmlcharrefreplace")


class _Editor:
    def __init__(self, document: Document) -> None:
        self._text = document.text
        root = parse_xml(document.text)
        reader = Reader(document.path.stem, root)
        reader.machine()
        self._event_origins = reader.event_origins
        self._spans: list[_Span] = []
        opened: list[_Span] = []
        parsed = elements(root)
        for found in _MARKUP.finditer(self._text):
            if (tag := found["tag"]) is None:
                continue
            if tag.startswith("</"):
                opened.pop().end = found.end()
                continue
            element = next(parsed)
            kind, name = element.tag.removeprefix(CORE), element.get("name", "")
            span = _Span(kind, name, self._lead(found.start()), *found.span(), found.end())
            self._spans.append(span)
            if opened:
                opened[-1].children.append(span)
            if not tag.endswith("/>"):
                opened.append(span)

    def _lead(self, start: int) -> str:
        first = start
        while first and self._text[first - 1] in " \t":
            first -= 1
        for character in "\n\r":
            if first and self._text[first - 1] == character:
                first -= 1
        return self._text[first:start]

    def drop_camille_cache(self) -> Iterator[Splice]:
        """Camille would show its cached text, and save it over the edit."""
        root = self._spans[0]
        for found in _ATTRIBUTE.finditer(self._text, root.start, root.body):
            if found[1] in schema.CAMILLE_CACHE:
                yield *found.span(), ""

    def edit_children(self, event: int | None, changes: list[Change]) -> list[Splice]:
        parent = self._spans[0 if event is None else self._event_origins[event]]
        is_empty_tag = parent.body == parent.end
        taken = {child.name for child in parent.children}
        stem = _NAME_IN_EMPTY_TAG if is_empty_tag else _NAME
        names = (name for n in count(1) if (name := f"{stem}{n}") not in taken)
        splices: list[Splice] = []
        removed = [self._span_of(clause) for change in changes for clause in change.removed]
        for change in changes:
            position, lead = self._insertion_point(parent, change)
            new = "".join(lead + _element(change.kind, next(names), c) for c in change.added)
            if new:
                splices.append((position, position, new))
        if is_empty_tag:
            body = "".join(new for _, _, new in splices)
            closing = f"{self._outer_lead(parent)}</{CORE}{parent.kind}>"
            return [(parent.end - len("/>"), parent.end, f">{body}{closing}")]
        if not splices and self._becomes_empty_tag(parent, removed):
            return [(parent.body - len(">"), parent.end, "/>")]
        return splices + [(span.lead_start, span.end, "") for span in removed]

    def _span_of(self, clause: Clause) -> _Span:
        assert clause.origin is not None
        return self._spans[clause.origin]

    def _insertion_point(self, parent: _Span, change: Change) -> tuple[int, str]:
        """Where the added clauses go, and the layout to copy for them."""
        if change.stop:
            before = self._span_of(change.old[change.stop - 1])
            return before.end, before.lead
        if change.old:
            first = self._span_of(change.old[0])
            return first.lead_start, first.lead
        earlier = [child for child in parent.children if child.kind in _FOLLOWS[change.kind]]
        if earlier:
            return earlier[-1].end, earlier[-1].lead
        if parent.children:
            return parent.body, parent.children[0].lead
        root = self._spans[0]
        step = root.children[0].lead.lstrip("\r\n") if root.children else ""
        return parent.body, self._outer_lead(parent) + step

    def _outer_lead(self, parent: _Span) -> str:
        return line_end(self._text) if parent is self._spans[0] else parent.lead

    def _becomes_empty_tag(self, parent: _Span, removed: list[_Span]) -> bool:
        return (
            len(removed) == len(parent.children)
            and any(span.name.startswith(_NAME_IN_EMPTY_TAG) for span in removed)
            and "<!--" not in self._text[parent.body : parent.end]
        )


def _element(kind: Kind, name: str, clause: Clause) -> str:
    return schema.start_tag(kind, name, schema.clause_attributes(kind, clause)) + "/>"
