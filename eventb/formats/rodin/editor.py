"""Edits the text of a .bum or .buc file, so that every other byte stays as it is."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from eventb.formats.document import Document
from eventb.formats.encoding import line_end
from eventb.formats.hunks import Hunk
from eventb.formats.rodin import schema
from eventb.formats.rodin.reader import Reader
from eventb.formats.rodin.schema import CORE
from eventb.formats.rodin.xml import elements, parse_xml
from eventb.formula import Language, to_unicode
from eventb.model import Clause, ElementKind

_MARKUP = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|(?P<tag><(?:[^>"']++|"[^"]*+"|'[^']*+')*+>)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")

_NAME = "repair"
_NAME_IN_EMPTY_TAG = "repair_sole"
"""Tells a later removal that the parent was `<event/>` rather than `<event></event>`."""

Splice = tuple[int, int, str]


@dataclass(slots=True, eq=False)
class _Span:
    """Where an element stands in the text."""

    kind: str
    attributes: Mapping[str, str]
    lead: str
    """The line break and indentation before it."""
    start: int
    body: int
    end: int
    children: list[_Span] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")

    @property
    def lead_start(self) -> int:
        return self.start - len(self.lead)


def edit_rodin(document: Document, hunks: Sequence[Hunk], language: Language) -> bytes:
    editor = _Editor(document)
    by_parent: dict[int | None, list[Hunk]] = {}
    splices = list(editor.drop_camille_cache())
    for hunk in hunks:
        added = tuple(replace(c, text=to_unicode(c.text, language)) for c in hunk.added)
        if hunk.kind == "extends":
            extended = {"extended": "true" if hunk.added else "false"}
            splices += editor.set_attributes(editor.parent(hunk.event), extended)
        elif hunk.rewrites:
            is_same = hunk.added[0].text == hunk.removed[0].text
            splices += editor.rewrite(hunk.kind, *hunk.removed, *(hunk.added if is_same else added))
        else:
            by_parent.setdefault(hunk.event, []).append(replace(hunk, added=added))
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
        if root.tag == schema.MACHINE_FILE:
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
            kind, attributes = (
                element.tag.removeprefix(CORE),
                {str(k): str(v) for k, v in element.items()},
            )
            span = _Span(kind, attributes, self._lead(found.start()), *found.span(), found.end())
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

    def parent(self, event: int | None) -> _Span:
        return self._spans[0 if event is None else self._event_origins[event]]

    def rewrite(self, kind: ElementKind, old: Clause, new: Clause) -> Iterator[Splice]:
        """The attributes that differ. The others stay, with the name that Rodin knows it by."""
        was, now = (
            schema.element_attributes(kind, replace(each, generated=False)) for each in (old, new)
        )
        unset = {"theorem": "false", "label": new.label}
        changed = {k: now.get(k, unset.get(k)) for k in was | now if was.get(k) != now.get(k)}
        assert old.origin is not None
        return self.set_attributes(self._spans[old.origin], changed)

    def set_attributes(self, span: _Span, values: Mapping[str, str | None]) -> Iterator[Splice]:
        """The splices that give these attributes their values. None removes one."""
        present = {each[1]: each for each in _ATTRIBUTE.finditer(self._text, span.start, span.body)}
        last = max(each.end() for each in present.values())
        for key, value in values.items():
            found = present.get(CORE + key)
            if found is None:
                yield last, last, f' {CORE}{key}="{schema.escape(value)}"' if value else ""
            elif value is None:
                yield *found.span(), ""
            else:
                yield *found.span(2), f'"{schema.escape(value)}"'

    def edit_children(self, event: int | None, hunks: list[Hunk]) -> list[Splice]:
        parent = self.parent(event)
        is_empty_tag = parent.body == parent.end
        taken = {child.name for child in parent.children}
        stem = _NAME_IN_EMPTY_TAG if is_empty_tag else _NAME
        names = (name for n in count(1) if (name := f"{stem}{n}") not in taken)
        splices: list[Splice] = []
        removed = [self._span_of(h, index) for h in hunks for index in range(h.start, h.stop)]
        for hunk in hunks:
            position, lead = self._insertion_point(parent, hunk)
            for element in hunk.added:
                attributes = schema.element_attributes(hunk.kind, element)
                tag = schema.start_tag(schema.tag_of(hunk.kind), next(names), attributes)
                splices.append((position, position, f"{lead}{tag}/>"))
        if is_empty_tag:
            body = "".join(new for _, _, new in splices)
            closing = f"{self._outer_lead(parent)}</{CORE}{parent.kind}>"
            return [(parent.end - len("/>"), parent.end, f">{body}{closing}")]
        if not splices and self._becomes_empty_tag(parent, removed):
            return [(parent.body - len(">"), parent.end, "/>")]
        return splices + [(span.lead_start, span.end, "") for span in removed]

    def _span_of(self, hunk: Hunk, index: int) -> _Span:
        """Where an old element stands: a clause by its origin, any other by its name."""
        element = hunk.old[index]
        if element.origin is not None:
            return self._spans[element.origin]
        key = CORE + next(iter(schema.element_attributes(hunk.kind, element)))
        namesakes = [
            child
            for child in self.parent(hunk.event).children
            if (child.kind, child.attributes.get(key)) == (schema.tag_of(hunk.kind), element.label)
        ]
        return namesakes[sum(each.label == element.label for each in hunk.old[:index])]

    def _insertion_point(self, parent: _Span, hunk: Hunk) -> tuple[int, str]:
        """Where the added elements go, and the layout to copy for them."""
        if hunk.stop:
            before = self._span_of(hunk, hunk.stop - 1)
            return before.end, before.lead
        if hunk.old:
            first = self._span_of(hunk, 0)
            return first.lead_start, first.lead
        order = schema.CHILDREN[parent.kind]
        preceding = order[: order.index(schema.tag_of(hunk.kind))]
        earlier = [child for child in parent.children if child.kind in preceding]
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
