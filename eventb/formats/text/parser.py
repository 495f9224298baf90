"""Finds the elements of a model's text, and where each stands. Formulas are left as text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import NamedTuple

from eventb.formats.document import Notation
from eventb.formats.errors import FormatError, NotCoreEventB
from eventb.formats.text import keywords
from eventb.formats.text.prob import PROB_EXPORT, is_prob_export
from eventb.formats.text.scanner import Scanner, unquoted

_PRETTY_PRINT = (
    "is Rodin's pretty print, which does not show what is a theorem and what is inherited; "
    "give the Rodin project itself"
)


class Heading(NamedTuple):
    word: str
    kind: str
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Node:
    """An element. For a component or an event, `start` and `end` span its header only."""

    kind: str
    name: str
    start: int
    end: int
    heading: Heading | None = None
    """None for one of CamilleX's single declarations."""
    formula: tuple[int, int] = (0, 0)
    theorem: bool = False
    parts: list[Node] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    convergence: str = "ordinary"
    closing: int = 0
    """Where its `end` is, or would be."""

    def all(self, kind: str) -> list[Node]:
        return [part for part in self.parts if part.kind == kind]


class Syntax(NamedTuple):
    scanner: Scanner
    components: list[Node]


class Place(NamedTuple):
    """What may open a section in a context, a machine or an event."""

    headings: Mapping[str, str]
    singles: Mapping[str, str]
    keywords: frozenset[str]


def parse_syntax(path: Path, source: str, notation: Notation) -> Syntax:
    if is_prob_export(source):
        raise FormatError(path, PROB_EXPORT)
    scanner = Scanner(path, source, notation)
    scanner.refuse_garbled()
    if "≙" in scanner.text and "@" not in scanner.text:
        raise scanner.error(_PRETTY_PRINT, scanner.text.index("≙"))
    # `END` is a name in a text whose keywords are in lower case, unless it mixes the cases.
    # In `x + end` it may be a name from another file, unless the text then lacks an `end`.
    failures: list[tuple[int, FormatError]] = []
    for scanner.end_is_keyword, any_case in product((False, True), repeat=2):
        try:
            return Syntax(scanner, Parser(scanner, notation, any_case=any_case).components())
        except FormatError as error:
            failures.append((scanner.position, error))
    raise max(failures, key=lambda failure: failure[0])[1]


class Parser:
    def __init__(self, scanner: Scanner, notation: Notation, *, any_case: bool) -> None:
        scanner.position = 0
        scanner.declared.clear()
        self._scanner = scanner
        self._notation = notation
        self._any_case = any_case
        self._lower_case = True
        self._is_camillex = notation is Notation.CAMILLEX

    def components(self) -> list[Node]:
        components = [self._component()]
        while self._scanner.peek():
            components.append(self._component())
        return components

    def _component(self, meant: str = "") -> Node:
        """`meant`, here and for a section, is the keyword that a misspelt word is taken for."""
        word = self._scanner.peek()
        kind = meant or word.lower()
        if kind not in keywords.COMPONENTS:
            raise self._unexpected("`machine` or `context`")
        self._lower_case = word.islower()
        component = self._header(kind, self._scanner.position)
        if component.kind == "context":
            place = Place(keywords.CONTEXT_HEADINGS, keywords.CONTEXT_SINGLES, keywords.IN_CONTEXT)
        else:
            place = Place(keywords.MACHINE_HEADINGS, keywords.MACHINE_SINGLES, keywords.IN_MACHINE)
        self._body(component, place)
        if len(abstractions := component.all("refines")) > 1:
            cause = f"a machine refines one machine at most, but `{abstractions[1].name}` follows"
            raise self._scanner.error(cause, abstractions[1].start)
        return component

    def _header(self, kind: str, start: int) -> Node:
        self._scanner.take()
        if self._scanner.peek() in ("", "@", ",", ":", "=", "``"):
            raise self._unexpected(f"the name of the {kind}")
        return Node(kind, unquoted(self._scanner.take()), start, self._scanner.position)

    def _event(self) -> Node:
        scanner = self._scanner
        start, convergence = scanner.position, "ordinary"
        if scanner.peek().lower() in keywords.CONVERGENCES:
            convergence = scanner.take().lower()
            if scanner.before(start).lower().split()[-1:] == ["end"] and scanner.ends_line(
                scanner.position
            ):
                cause = f"`{convergence}` could belong to this event or the next"
                raise scanner.error(cause + "; put it right before `event`", start)
        if scanner.peek().lower() != "event":
            raise self._unexpected("`event`")
        event = self._header("event", start)
        event.convergence = convergence
        self._body(event, Place(keywords.EVENT_HEADINGS, {}, keywords.IN_EVENT))
        return event

    def _body(self, owner: Node, place: Place) -> None:
        scanner = self._scanner
        if self._is_camillex:
            words = place.keywords | place.singles.keys() | keywords.CAMILLEX_EXTENSIONS
            place = place._replace(keywords=words)
        while (word := scanner.peek().lower()) != "end":
            if word in place.headings:
                self._section(owner, place)
            elif owner.kind == "machine" and word in keywords.EVENT_OPENERS:
                owner.parts.append(self._event())
            elif word in place.singles and (self._is_camillex or scanner.following() == "@"):
                self._single(owner, place)
            elif word in keywords.CAMILLEX_EXTENSIONS:
                raise self._not_core(word)
            elif not word and self._is_camillex and owner.kind != "event":
                break
            else:
                expected = f"`end`, or a section of {owner.kind} {owner.name} such as "
                raise self._unexpected(expected + f"`{_USUAL_HEADING[owner.kind]}`")
        owner.closing = scanner.position
        scanner.take()

    def _section(self, owner: Node, place: Place, meant: str = "") -> None:
        scanner = self._scanner
        start, written = scanner.position, scanner.take().lower()
        word = meant or written
        heading = Heading(word, place.headings[word], start, scanner.position)
        owner.headings.append(heading)
        if heading.kind == "status":
            if scanner.peek().lower() not in keywords.CONVERGENCES:
                raise self._unexpected("`ordinary`, `convergent` or `anticipated`")
            status = scanner.take().lower()
            is_first = owner.convergence == "ordinary" and heading == next(
                each for each in owner.headings if each.kind == "status"
            )
            if status != owner.convergence and not is_first:
                cause = f"event {owner.name} is said to be both {owner.convergence} and {status}"
                raise scanner.error(cause, start)
            owner.convergence = status
        elif heading.kind in keywords.REFERENCES | keywords.DECLARATIONS:
            if word == "refines" and not self._at_name(owner, heading, place):
                raise self._unexpected(f"the name of what {owner.kind} {owner.name} refines")
            while self._at_name(owner, heading, place):
                owner.parts.append(self._name(heading.kind, heading))
        elif heading.kind != "event":
            while self._at_clause(heading, place):
                owner.parts.append(self._clause(heading.kind, heading, place, scanner.position))
                self._refuse_theorem_heading(owner.parts[-2:])

    def _refuse_theorem_heading(self, clauses: list[Node]) -> None:
        """Set out as a heading, `theorem` would mark one clause and leave the rest assumed."""
        scanner, first, second = self._scanner, clauses[0], clauses[-1]
        if (
            first.theorem
            and not second.theorem
            and first.heading == second.heading
            and scanner.word_at(first.start).lower() == "theorem"
            and scanner.ends_line(first.start + len("theorem"))
            and scanner.indent(second.start) > len(scanner.before(first.start))
        ):
            cause = "`theorem` marks one clause only: repeat it before each, or write `theorems`"
            raise scanner.error(cause, first.start)

    def _at_name(self, owner: Node, heading: Heading, place: Place) -> bool:
        scanner = self._scanner
        if scanner.peek() == ",":
            scanner.take()
        word = scanner.peek()
        if word in ("", "@") or scanner.at_theorem():
            return False
        if word in keywords.CAMILLEX_EXTENSIONS and scanner.colon_labels and self._is_camillex:
            return False
        keyword = word.lower()
        if keyword not in place.keywords:
            return True
        is_other_case = not self._any_case and word.islower() != self._lower_case
        if is_other_case and not self._is_set_out_as_heading(owner, heading):
            return True
        following = scanner.following().lower()
        if keyword == "end":
            may_follow = keywords.IN_MACHINE if owner.kind == "event" else keywords.COMPONENTS
            return following != "" and following not in may_follow
        if keyword == "status":
            return following not in keywords.CONVERGENCES
        return keyword in keywords.CONVERGENCES and following != "event"

    def _is_set_out_as_heading(self, owner: Node, heading: Heading) -> bool:
        """Whether the word at the cursor opens a line outside this list, and is in no formula."""
        scanner = self._scanner
        here = scanner.position
        if scanner.before(here).strip() or not owner.parts or owner.parts[-1].heading != heading:
            return False
        if (
            scanner.indent(here)
            == scanner.indent(owner.parts[-1].start)
            > scanner.indent(heading.start)
        ):
            return False
        word, sign = re.escape(scanner.peek()), r"[^\w\s@,`]"
        return not re.search(rf"{sign}[ \t]*{word}\b|\b{word}[ \t]*{sign}", scanner.text)

    def _name(self, kind: str, heading: Heading | None) -> Node:
        scanner = self._scanner
        word = scanner.peek()
        name = unquoted(word)
        is_declared = kind in keywords.DECLARATIONS
        # What is a valid identifier is the checker's business; this only catches stray formulas.
        pattern = r"[^!-#%&(-/:-@\[-^`{-~∀-⋿]+" if is_declared else r"[^@,:=]+"
        if not name or (name == word and not re.fullmatch(pattern, word)):
            raise self._unexpected(f"the name of a {kind}" if is_declared else "a name")
        if is_declared:
            scanner.declared.add(name)
        start = scanner.position
        scanner.take()
        return Node(kind, name, start, scanner.position, heading)

    def _at_clause(self, heading: Heading, place: Place) -> bool:
        scanner = self._scanner
        word = scanner.peek().lower()
        if heading.kind == "action" and scanner.at_assignment():
            return True
        if scanner.at_theorem():
            return heading.kind in keywords.MAY_BE_THEOREMS
        if heading.kind == "variant" and not scanner.text[heading.end : scanner.position].strip():
            return word != "" and (word not in place.keywords or scanner.peek() in scanner.declared)
        return word != "" and word not in place.keywords

    def _clause(self, kind: str, heading: Heading | None, place: Place, start: int) -> Node:
        scanner = self._scanner
        clause = Node(kind, "", start, start, heading)
        clause.theorem = heading is not None and heading.word == "theorems"
        scanner.peek()
        if scanner.at_theorem():
            scanner.take()
            clause.theorem = True
        if scanner.peek() == "@":
            clause.name = scanner.label()
            if kind in keywords.MAY_BE_THEOREMS:
                clause.theorem |= self._theorem_after_label()
        # A labelled theorem is never split: its second half would be assumed instead of proved.
        is_rossi = self._notation is Notation.ROSSI or not self._lower_case
        unlabelled = not clause.name or (is_rossi and not clause.theorem and kind != "axiom")
        end = scanner.formula_end(
            place.keywords, actions=kind == "action", unlabelled=unlabelled and kind != "variant"
        )
        if end == start:
            raise self._unexpected(f"a {kind}")
        clause.formula = min(scanner.skip_space(scanner.position), end), end
        clause.end = scanner.position = end
        return clause

    def _theorem_after_label(self) -> bool:
        scanner = self._scanner
        found = _THEOREM_FIRST.match(scanner.text, scanner.position)
        if found is None or "theorem" in scanner.declared:
            return False
        scanner.position = found.end()
        return True

    def _single(self, owner: Node, place: Place) -> None:
        """CamilleX's `invariant @i: P`, and `var x : T = E` with the clauses it stands for."""
        scanner = self._scanner
        start, word = scanner.position, scanner.take().lower()
        kind = place.singles[word]
        if kind not in keywords.DECLARATIONS:
            if scanner.peek() != "@":
                raise self._unexpected("a label")
            owner.parts.append(self._clause(kind, None, place, start))
            owner.parts[-1].theorem |= word in ("theorem", "thm")
            return
        declaration = self._name(kind, None)
        declaration.start = start
        if scanner.peek() in (":", "=") and kind != "set":
            first = scanner.position
            end = scanner.formula_end(place.keywords, actions=False, unlabelled=False)
            declaration.formula = first, end
            declaration.end = scanner.position = end
        owner.parts.append(declaration)

    def _not_core(self, word: str) -> NotCoreEventB:
        cause = (
            f"`{word}` is an extension of CamilleX, not core Event-B; "
            "give the Rodin files that CamilleX generates from it"
        )
        return NotCoreEventB(self._scanner.path, cause, self._scanner.error(cause).line)

    def _unexpected(self, expected: str) -> FormatError:
        word = self._scanner.peek()
        found = {"@": "a label", "": "the end of the file"}.get(word, f"`{word[:40]}`")
        return self._scanner.error(f"expected {expected}, but found {found}")


_USUAL_HEADING = {"context": "axioms", "machine": "invariants", "event": "where"}
_THEOREM_FIRST = re.compile(r"(?i)\s+theorem(?=\s+[\w({∀∃¬!#⊤⊥∅−-]|[({∀∃¬!#])")
