"""How a text lays out its sections and clauses, so that new ones look like the author's."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from itertools import pairwise

from eventb.formats.text import keywords
from eventb.formats.text.lines import margin, starts_line
from eventb.formats.text.parser import Heading, Node, Syntax
from eventb.formats.text.printer import formula_lines, label_text, name_text, needs_no_label
from eventb.formats.text.scanner import split_lines
from eventb.model import SLOTS, Clause, ElementKind

_STEP = "  "
_CLAUSE_KINDS = ("axiom", "invariant", "guard", "witness", "action")


class Style:
    def __init__(self, syntax: Syntax, component: Node, owner: Node, kind: ElementKind) -> None:
        self._scanner = syntax.scanner
        self._component = component
        self._owner = owner
        self._kind = kind
        self._like: Container[str] = _CLAUSE_KINDS
        """The kinds of section that are laid out as this one is."""
        if not SLOTS[kind].has_formula:
            self._like = keywords.DECLARATIONS if kind in keywords.DECLARATIONS else (kind,)
        events = [event for each in syntax.components for event in each.all("event")]
        peers = syntax.components if owner is component else events
        self._peers = [owner, *(peer for peer in peers if peer is not owner)]
        """The owner, then the others of its sort."""

    def keyword(self, word: str) -> str:
        sample = self._scanner.word_at(self._component.start)
        return word.upper() if sample.isupper() else word.title() if sample.istitle() else word

    def heading(self) -> str:
        """The word for a new section. `when` and `begin` only where like events have them."""
        words = Counter(
            heading.word
            for peer in self._peers
            for heading in peer.headings
            if heading.kind == self._kind and heading.word not in ("theorems", "extends")
            if self._kind == "witness" or self._is_bare(peer) == self._is_bare(self._owner)
        )
        usual = (w for w, kind in keywords.HEADINGS[self._owner.kind].items() if kind == self._kind)
        return self.keyword(words.most_common(1)[0][0] if words else next(usual))

    def lists_links_below(self) -> bool:
        """Whether `refines` starts a line of its own, rather than following the event's name."""
        headings = [h for peer in self._peers for h in peer.headings if h.word == "refines"]
        return bool(headings) and starts_line(self._scanner.source, headings[0].start)

    def comma(self) -> str:
        """A comma if the names in a list are set apart by one, else nothing."""
        for peer in self._peers:
            for first, second in pairwise(peer.parts):
                if first.kind in keywords.DECLARATIONS and first.heading == second.heading:
                    return "," if "," in self._scanner.text[first.end : second.start] else ""
        return ""

    def _is_bare(self, event: Node) -> bool:
        return not event.all("parameter") and (self._kind == "guard" or not event.all("guard"))

    def section_margins(self) -> tuple[str, str | None]:
        """Of a new heading, and of its clauses; None if the first goes beside the heading."""
        source = self._scanner.source
        for heading, first in self._sections():
            outer = margin(source, heading.start)
            if starts_line(source, first.start):
                return outer, margin(source, first.start)
            if heading.kind in self._like:
                return outer, None
        if self._owner is self._component:
            outer = margin(source, self._component.start)
        else:
            outer = margin(source, self._owner.start) + _STEP
        return outer, outer + _STEP

    def _sections(self) -> Iterator[tuple[Heading, Node]]:
        """The headings that start a line, each with its first element; like ones first."""
        for kinds in (self._like, (*_CLAUSE_KINDS, "constant", "variable", "parameter", "event")):
            for peer in self._peers:
                for heading in peer.headings:
                    if heading.kind in kinds and starts_line(self._scanner.source, heading.start):
                        yield from ((heading, first) for first in peer.all(heading.kind)[:1])

    def head(self, clause: Clause) -> str:
        """A clause's theorem mark and label."""
        label = label_text(clause.label)
        if self._scanner.colon_labels:
            is_plain = self._scanner.spaced_labels and re.fullmatch(r"\w[\w .-]*\w", clause.label)
            label = (clause.label if is_plain else label) + ":"
        return (self.keyword("theorem ") if clause.theorem else "") + f"@{label}"

    def element(self, clause: Clause, indent: str, neighbour: Node | None) -> list[str]:
        """An element's lines. The first has no margin."""
        if not SLOTS[self._kind].has_formula:
            return [name_text(clause.label, keywords.ALL)]
        head = self.head(clause)
        first, *rest = formula_lines(clause.text)
        if self._kind == "variant" and neighbour is None and needs_no_label(clause):
            return [first, *(indent + line for line in rest)]
        if (step := self._formula_step(neighbour)) is not None:
            return [head, *(indent + step + line for line in (first, *rest))]
        return [f"{head} {first}".rstrip(), *(indent + line for line in rest)]

    def _formula_step(self, neighbour: Node | None) -> str | None:
        """How much further in the formula is, if formulas go below their labels here."""
        siblings = self._owner.all(self._kind)
        below = [node for node in siblings if len(self._label_lines(node)) == 2]
        if neighbour is None or neighbour not in below or 2 * len(below) <= len(siblings):
            return None
        indent = margin(self._scanner.source, neighbour.start)
        return margin(self._scanner.source, neighbour.formula[0]).removeprefix(indent)

    def _label_lines(self, node: Node) -> list[str]:
        return split_lines(self._scanner.text[node.start : node.formula[0]])
