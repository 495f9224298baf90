"""One list of elements in a model's text. Each method that edits gives the whole new text."""

from dataclasses import replace

from eventb.formats.document import Document, Notation
from eventb.formats.encoding import line_end
from eventb.formats.hunks import Hunk
from eventb.formats.text import keywords, lines
from eventb.formats.text.parser import Heading, Node, parse_syntax
from eventb.formats.text.printer import formula_lines, needs_no_label
from eventb.formats.text.reader import attach_comments, components_of
from eventb.formats.text.scanner import split_lines
from eventb.formats.text.style import Style
from eventb.model import INITIALISATION, SLOTS, Clause, Event, elements_of, owners_in

_SHORT_WORDS = {"axiom": "axm", "invariant": "inv", "theorem": "thm"}


class _List:
    """The elements that a hunk falls among, in the text as it is now."""

    def __init__(self, document: Document, text: str, hunk: Hunk) -> None:
        syntax = parse_syntax(document.path, text, document.notation)
        self._syntax, self._scanner = syntax, syntax.scanner
        self._notation = document.notation
        self._kind = hunk.kind
        pairs = zip(syntax.components, components_of(syntax, document.notation), strict=True)
        node, component = next(pair for pair in pairs if pair[1].name == hunk.component.name)
        owners = owners_in(component)
        owner = owners[0 if hunk.event is None else hunk.event + 1]
        self._owner = node
        if isinstance(owner, Event):
            if owner.generated:
                raise ValueError(
                    f"{component.name} has no {owner.label} of its own; write one first"
                )
            self._owner = node.all("event")[(hunk.event or 0) + 1 - len(owners)]
        self._is_initialisation = isinstance(owner, Event) and owner.label == INITIALISATION
        elements = elements_of(owner, hunk.kind)
        if SLOTS[hunk.kind].has_formula:
            by_origin = {part.start: part for part in (*node.parts, *self._owner.parts)}
            self._nodes = [by_origin[c.origin] for c in elements if c.origin is not None]
        else:
            names = {element.label for element in elements}
            self._nodes = [each for each in self._owner.all(hunk.kind) if each.name in names]
        self._style = Style(syntax, node, self._owner, hunk.kind)

    def insert(self, index: int, element: Clause) -> str:
        earlier = [node for node in self._nodes[:index] if node in self._owner.parts]
        following = next(iter(self._nodes[index:]), None)
        if following is not None and following not in self._owner.parts:
            raise ValueError("an action cannot go before those that declarations stand for")
        # In an action list, what is left when the actions are set aside is `skip`.
        if earlier or (following is None and (earlier := self._owner.all(self._kind))):
            return self._insert_after(earlier[-1], element)
        for heading in self._owner.headings:
            is_ours = heading.kind == self._kind and (element.theorem or heading.word != "theorems")
            if is_ours and (following is None or following.heading == heading):
                return self._insert_first(heading, _under(heading, element), following)
        return self._insert_section(element, following)

    def _insert_after(self, previous: Node, element: Clause) -> str:
        indent = lines.margin(self._scanner.source, previous.start)
        first, *rest = self._style.element(_under(previous.heading, element), indent, previous)
        if previous.heading is None or previous.kind != self._kind:
            first = self._single(first, element)
        return lines.insert_after(self._scanner, previous.end, [indent + first, *rest])

    def _single(self, first: str, element: Clause) -> str:
        return first if element.theorem else f"{self._style.keyword(self._kind)} {first}"

    def _insert_first(self, heading: Heading, element: Clause, following: Node | None) -> str:
        source = self._scanner.source
        if following is None:
            outer, inner = self._style.section_margins()
            step = (inner or outer + "  ").removeprefix(outer)
            indent = lines.margin(source, heading.start) + step
        else:
            indent = lines.margin(source, following.start)
        first, *rest = self._style.element(element, indent, following)
        if (
            following
            and self._is_beside(heading, following)
            and self._is_last_on_line(following.end)
        ):
            new = line_end(source).join([first, *rest, indent])
            return source[: following.start] + new + source[following.start :]
        return lines.insert_after(self._scanner, heading.end, [indent + first, *rest])

    def _insert_section(self, element: Clause, following: Node | None) -> str:
        anchor = len(self._scanner.text[: self._section_limit(following)].rstrip())
        if following is not None and following.heading is None:
            indent = lines.margin(self._scanner.source, following.start)
            first, *rest = self._style.element(element, indent, following)
            single = indent + self._single(first, element)
            return lines.insert_after(self._scanner, anchor, [single, *rest])
        outer, inner = self._style.section_margins()
        heading = outer + self._style.heading()
        first, *rest = self._style.element(element, inner or outer, None)
        new = [f"{heading} {first}"] if inner is None else [heading, inner + first]
        return lines.insert_after(self._scanner, anchor, new + rest, apart=True)

    def _section_limit(self, following: Node | None) -> int:
        """Where the first thing stands that a new section must precede."""
        if following is not None:
            return (following.heading or following).start
        order = list(dict.fromkeys(keywords.HEADINGS[self._owner.kind].values()))
        if self._notation is Notation.CAMILLEX and self._owner.kind == "event":
            order.sort(key="witness".__eq__)  # there, `with` comes last
        later = order[order.index(self._kind) + 1 :]
        elements: list[Heading | Node] = [*self._owner.headings, *self._owner.parts]
        return min((e.start for e in elements if e.kind in later), default=self._owner.closing)

    def remove(self, index: int) -> str:
        return self._without(self._own(index))

    def _own(self, index: int) -> Node:
        node = self._nodes[index]
        if node.kind != self._kind:
            raise ValueError(f"the {self._kind} is part of the declaration of {node.name}")
        return node

    def _without(self, node: Node, end: int | None = None) -> str:
        source, heading, end = self._scanner.source, node.heading, end or node.end
        section = self._section(node)
        start = self._with_quoted_comment(node)
        if comments := [c for c in self._scanner.comments if start <= c.start < end]:
            source = lines.leave_comments(source, start, end, comments)
        elif heading and len(section) > 1 and self._can_move_up(heading, node, section[1]):
            source = source[:start] + source[section[1].start :]
        else:
            source = lines.cut(source, start, end)
        if heading and len(section) == 1:  # Camille and Rossi refuse an empty section
            source = lines.cut(source, heading.start, heading.end, apart=True)
        return source

    def _section(self, node: Node) -> list[Node]:
        return [part for part in self._owner.parts if node.heading and part.heading == node.heading]

    def _with_quoted_comment(self, node: Node) -> int:
        source = self._scanner.source
        end = len(source[: node.start].rstrip())
        quoted = (c for c in self._scanner.comments if c.end == end and source[c.start] == '"')
        return next((comment.start for comment in quoted), node.start)

    def _can_move_up(self, heading: Heading, first: Node, second: Node) -> bool:
        """Whether the second element is lined up under a first that stands beside the heading."""
        source = self._scanner.source
        return (
            self._is_beside(heading, first)
            and not source[first.end : second.start].strip()
            and lines.before_on_line(source, second.start) == lines.margin(source, first.start)
        )

    def _is_beside(self, heading: Heading, node: Node) -> bool:
        between = self._scanner.source[heading.end : node.start]
        return not between.strip(" \t")

    def _is_last_on_line(self, offset: int) -> bool:
        return not lines.after_on_line(self._scanner.text, offset).strip()


class ClauseList(_List):
    """Elements with a formula, which can also be rewritten where they stand."""

    def unlabelled(self, start: int) -> list[int]:
        """The positions, from `start` on, of the clauses that have no label."""
        return [index for index, node in enumerate(self._nodes) if index >= start and not node.name]

    @property
    def ends_lines(self) -> bool:
        """Whether each clause is the last code on its line, so that a comment may follow it."""
        return all(self._is_last_on_line(node.end) for node in self._nodes)

    def without_comment(self, index: int, comment: str) -> str:
        """Any other comment stays: a removed neighbour may have left its own there."""
        source = self._scanner.source
        for each in reversed(attach_comments(self._syntax).get(self._nodes[index], [])):
            if f"\n{each.text}\n" in f"\n{comment}\n":
                source = lines.cut(source, each.start, each.end)
        return source

    def with_comment(self, index: int, comment: str) -> str:
        """One line goes beside the clause, and more go above it."""
        node, source = self._nodes[index], self._scanner.source
        remarks = [f"// {line}".rstrip() for line in split_lines(comment)]
        if len(remarks) == 1:
            return f"{source[: node.end]} {remarks[0]}{source[node.end :]}"
        margin = line_end(source) + lines.margin(source, node.start)
        return source[: node.start] + margin.join([*remarks, ""]) + source[node.start :]

    def rewrite(self, index: int, old: Clause, new: Clause) -> str | None:
        """The text with one clause changed; None if that would lose a comment or keep a mark."""
        node, source = self._own(index), self._scanner.source
        start, end = node.formula
        keeps_label = bool(node.name) or (self._kind == "variant" and needs_no_label(new))
        keeps_head = keeps_label and (old.label, old.theorem) == (new.label, new.theorem)
        first = start if keeps_head else node.start
        last = start if old.text == new.text else end
        if any(first <= comment.start < last for comment in self._scanner.comments):
            return None
        if not new.theorem and node.heading and node.heading.word == "theorems":
            return None
        if old.text != new.text:
            margin = line_end(source) + lines.margin(source, node.start)
            formula = " " * (start == end) + margin.join(formula_lines(new.text))
            source = source[:start] + formula + source[end:]
        return source if keeps_head else self.relabel(index, new, source)

    def relabel(self, index: int, clause: Clause, source: str | None = None) -> str:
        """The text with the clause's label and mark. `source` may differ from its formula on."""
        node, source = self._own(index), source or self._scanner.source
        head = self._style.head(_under(node.heading, clause))
        if node.heading is None:
            word: str = "theorem" if clause.theorem else self._kind
            is_short = self._scanner.word_at(node.start).lower() in _SHORT_WORDS.values()
            word = self._style.keyword(_SHORT_WORDS[word] if is_short else word)
            head = f"{word} {self._style.head(replace(clause, theorem=False))}"
        end = node.start + len(self._scanner.text[node.start : node.formula[0]].rstrip())
        return (
            source[: node.start] + head + " " * (end == node.formula[0] < node.end) + source[end:]
        )


class NameList(_List):
    """Declarations, or the events that one refines. They may share a line, and have commas."""

    def _insert_after(self, previous: Node, element: Clause) -> str:
        if previous.heading is None:
            return super()._insert_after(previous, element)
        source, comma = self._scanner.source, self._style.comma()
        [name] = self._style.element(element, "", previous)
        end = self._past_comma(previous)
        is_last = end == previous.end
        has_comment = self._is_last_on_line(end) and lines.after_on_line(source, end).strip()
        if not has_comment and not self._has_own_line(previous):
            return f"{source[: previous.end]}{comma} {name}{source[previous.end :]}"
        row = self._scanner.line(previous.start)
        first = next(n for n in self._section(previous) if self._scanner.line(n.start) == row)
        new = lines.margin(source, first.start) + name + ("" if is_last else ",")
        source = lines.insert_after(self._scanner, end, [new])
        return source[:end] + (comma if is_last else "") + source[end:]

    def _insert_first(self, heading: Heading, element: Clause, following: Node | None) -> str:
        if following is None:
            return super()._insert_first(heading, element, following)
        source = self._scanner.source
        name = self._style.element(element, "", following)[0] + self._style.comma()
        if self._has_own_line(following):
            new = lines.margin(source, following.start) + name
            return lines.insert_after(self._scanner, heading.end, [new])
        return f"{source[: following.start]}{name} {source[following.start :]}"

    def _insert_section(self, element: Clause, following: Node | None) -> str:
        if self._kind != "refines" or self._style.lists_links_below():
            return super()._insert_section(element, following)
        return self._after_name(self._style.heading(), *self._style.element(element, "", None))

    def remove(self, index: int) -> str:
        node = self._own(index)
        section, end = self._section(node), self._past_comma(node)
        source = self._without(node, end)
        if end == node.end and len(section) > 1 and node is section[-1]:
            comma = self._past_comma(section[-2])
            return source if comma == section[-2].end else source[: comma - 1] + source[comma:]
        return source

    def extend(self, wanted: bool) -> str:
        """The text in which the event extends what it refines, or only refines it."""
        source = self._scanner.source
        word = self._style.keyword("extends" if wanted else "refines")
        heading = next((each for each in self._owner.headings if each.kind == "refines"), None)
        if heading is None:
            target = [INITIALISATION] if self._is_initialisation else []
            return self._after_name(word, *target) if wanted else source
        if wanted or self._nodes:
            return source[: heading.start] + word + source[heading.end :]
        named = self._owner.all("refines")
        return self._without(named[0]) if named else lines.cut(source, heading.start, heading.end)

    def _after_name(self, *words: str) -> str:
        source, end = self._scanner.source, self._owner.end
        return " ".join([source[:end], *words]) + source[end:]

    def _past_comma(self, node: Node) -> int:
        following = self._scanner.skip_space(node.end)
        return following + 1 if self._scanner.text.startswith(",", following) else node.end

    def _has_own_line(self, node: Node) -> bool:
        starts_line = lines.starts_line(self._scanner.source, node.start)
        return starts_line and self._is_last_on_line(self._past_comma(node))


def _under(heading: Heading | None, clause: Clause) -> Clause:
    """The clause as it is written under a heading: `theorems` is mark enough."""
    return replace(clause, theorem=False) if heading and heading.word == "theorems" else clause
