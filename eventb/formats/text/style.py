"""How a text lays out its sections and clauses, so that new ones look like the author's."""

import re
from collections import Counter
from collections.abc import Iterator

from eventb.formats.changes import Kind
from eventb.formats.text.lines import margin, starts_line
from eventb.formats.text.parser import Heading, Node, Syntax
from eventb.formats.text.printer import formula_lines, label_text
from eventb.formats.text.scanner import split_lines
from eventb.model import Clause

_STEP = "  "
_USUAL_HEADING = {"invariant": "invariants", "guard": "where", "action": "then"}
_CLAUSE_KINDS = ("invariant", "guard", "witness", "action")


class Style:
    def __init__(self, syntax: Syntax, machine: Node, owner: Node, kind: Kind) -> None:
        self._scanner = syntax.scanner
        self._machine = machine
        self._owner = owner
        self._kind = kind
        events = [event for each in syntax.components for event in each.all("event")]
        peers = syntax.components if owner is machine else events
        self._peers = [owner, *(peer for peer in peers if peer is not owner)]
        """The owner, then the others of its sort."""

    def keyword(self, word: str) -> str:
        sample = self._scanner.word_at(self._machine.start)
        return word.upper() if sample.isupper() else word.title() if sample.istitle() else word

    def heading(self) -> str:
        """`when` and `begin` if the file has them, in events that could have them as well."""
        words = Counter(
            heading.word
            for peer in self._peers
            for heading in peer.headings
            if heading.kind == self._kind != "invariant"
            and self._is_bare(peer) == self._is_bare(self._owner)
        )
        return self.keyword(words.most_common(1)[0][0] if words else _USUAL_HEADING[self._kind])

    def _is_bare(self, event: Node) -> bool:
        return not event.all("parameter") and (self._kind == "guard" or not event.all("guard"))

    def section_margins(self) -> tuple[str, str | None]:
        """Of a new heading, and of its clauses; None if the first goes beside the heading."""
        source = self._scanner.source
        for heading, first in self._sections():
            outer = margin(source, heading.start)
            if starts_line(source, first.start):
                return outer, margin(source, first.start)
            if heading.kind in _CLAUSE_KINDS:
                return outer, None
        if self._owner is self._machine:
            outer = margin(source, self._machine.start)
        else:
            outer = margin(source, self._owner.start) + _STEP
        return outer, outer + _STEP

    def _sections(self) -> Iterator[tuple[Heading, Node]]:
        """Those that start a line, with their first element; lists of clauses first."""
        for kinds in (_CLAUSE_KINDS, ("axiom", "variable", "parameter", "event")):
            for peer in self._peers:
                for heading in peer.headings:
                    if heading.kind in kinds and starts_line(self._scanner.source, heading.start):
                        yield from ((heading, first) for first in peer.all(heading.kind)[:1])

    def clause(self, clause: Clause, indent: str, neighbour: Node | None) -> list[str]:
        """Its lines. The first has no margin."""
        label = label_text(clause.label)
        if self._scanner.colon_labels:
            is_plain = self._scanner.spaced_labels and re.fullmatch(r"\w[\w .-]*\w", clause.label)
            label = (clause.label if is_plain else label) + ":"
        head = (self.keyword("theorem ") if clause.theorem else "") + f"@{label}"
        first, *rest = formula_lines(clause.text)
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
