"""Reads a text past its slips, for an editor. The result is a guess: it is never written back."""

import re
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from eventb.formats.document import Notation
from eventb.formats.errors import FormatError, NotCoreEventB
from eventb.formats.text import keywords
from eventb.formats.text.parser import Heading, Node, Parser, Place, Syntax, parse_syntax
from eventb.formats.text.scanner import BREAKS, Scanner

_REST_OF_LINE = re.compile(rf"(?s).[^{BREAKS}@]*")
_CLAUSES = {"context": "axiom", "machine": "invariant", "event": "guard"}
_EVENT = Place(keywords.EVENT_HEADINGS, {}, keywords.IN_EVENT)
_ONLY_IN_EVENTS = keywords.IN_EVENT - keywords.IN_MACHINE


def parse_past_slips(
    path: Path, source: str, notation: Notation
) -> tuple[Syntax, list[FormatError]]:
    """The syntax and the slips. Raises `FormatError` if no component can be made out."""
    try:
        return parse_syntax(path, source, notation), []
    except NotCoreEventB:
        raise
    except FormatError as error:
        scanner = _NotingScanner(path, source, notation)
        components = _RecoveringParser(scanner, notation).components()
        if not components:
            raise
        return Syntax(scanner, components), list(scanner.slips.values()) or [error]


class _NotingScanner(Scanner):
    def __init__(self, path: Path, source: str, notation: Notation) -> None:
        self.slips: dict[int | None, FormatError] = {}
        super().__init__(path, source, notation)
        self.end_is_keyword = True

    def refuse(self, slip: FormatError) -> None:
        self.slips.setdefault(slip.offset, slip)


class _RecoveringParser(Parser):
    def __init__(self, scanner: _NotingScanner, notation: Notation) -> None:
        super().__init__(scanner, notation, any_case=True)
        self._last: tuple[Node, Place] | None = None

    def components(self) -> list[Node]:
        scanner, lost = self._scanner, False
        components: list[Node] = []
        while word := scanner.peek().lower():
            start = scanner.position
            if word not in keywords.COMPONENTS and not lost:
                scanner.refuse(self._unexpected("`machine` or `context`"))
            if kind := _nearest(word, keywords.COMPONENTS):
                self._last, lost = None, False
                try:
                    self._component(kind)
                except FormatError as error:
                    scanner.refuse(error)
                    lost = True
                components += [self._last[0]] if self._last else []
            elif self._last and word != "end" and word in self._last[1].keywords:
                self._body(*self._last)  # One `end` too many closed it early.
            else:
                lost = True
            if scanner.position == start:
                self._skip_line()
        return components

    def _body(self, owner: Node, place: Place) -> None:
        if owner.kind != "event":
            self._last = owner, place
        while True:
            start = self._scanner.skip_space(self._scanner.position)
            try:
                return super()._body(owner, place)
            except FormatError as error:
                self._scanner.refuse(self._misspelt_heading(owner, place) or error)
            if not self._resume(owner, place, start):
                owner.closing = self._scanner.position
                return None

    def _misspelt_heading(self, owner: Node, place: Place) -> FormatError | None:
        """The slip, if a label follows a list of names whose last is nearly a heading."""
        scanner = self._scanner
        if not owner.parts or (scanner.peek() != "@" and not scanner.at_theorem()):
            return None
        last = owner.parts[-1]
        word = _nearest(last.name.lower(), place.headings)
        if not word or last.kind not in keywords.DECLARATIONS | keywords.REFERENCES:
            return None
        owner.parts.pop()
        owner.headings.append(Heading(word, place.headings[word], last.start, last.end))
        return scanner.error(f"expected `{word}`, but found `{last.name}`", last.start)

    def _resume(self, owner: Node, place: Place, failed: int) -> bool:
        """Moves on to where the owner's body can be read again; False if it has ended."""
        scanner = self._scanner
        while word := scanner.peek().lower():
            start = scanner.position
            is_outer = owner.kind == "event" and word in keywords.IN_MACHINE - {"end"}
            if word in keywords.COMPONENTS or (is_outer and word not in place.headings):
                return False
            if word in place.keywords and start > failed:
                return True
            with suppress(FormatError):
                self._guess(owner, place, word)
            if scanner.position == start:
                self._skip_line()
        return False

    def _guess(self, owner: Node, place: Place, word: str) -> None:
        """Reads what stands outside any section as what it most looks like."""
        scanner = self._scanner
        if owner.kind == "machine" and word in _ONLY_IN_EVENTS:
            self._body(Node("event", "", scanner.position, scanner.position), _EVENT)
        elif word == "@" or scanner.at_theorem():
            clause = self._clause(_CLAUSES[owner.kind], None, place, scanner.position)
            last = owner.headings[-1].kind if owner.headings else ""
            if owner.kind == "event" and scanner.at_assignment(clause.formula[0]):
                clause.kind = "action"
            elif last in ("action", "witness", "variant"):
                clause.kind = last
            if last != "event":
                owner.parts.append(clause)
        elif word not in place.keywords:
            near = _nearest(word, [*place.headings, "end", "event"])
            if near == "event" and owner.kind == "machine":
                event = self._header("event", scanner.position)
                owner.parts.append(event)
                self._body(event, _EVENT)
            elif near in place.headings:
                self._section(owner, place, near)

    def _skip_line(self) -> None:
        found = _REST_OF_LINE.match(self._scanner.text, self._scanner.position)
        assert found
        self._scanner.position = found.end()


def _nearest(word: str, among: Iterable[str]) -> str:
    return next(iter(get_close_matches(word, sorted(among), 1, 0.75)), "")
