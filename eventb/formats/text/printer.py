"""Prints components in the part of the notations that Camille and Rossi share."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path

from eventb.formats.document import Notation
from eventb.formats.text import keywords
from eventb.formats.text.reader import CONTINUATION
from eventb.formats.text.scanner import Scanner, quoted, split_lines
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
    Project,
)

_STEP = "  "
_NAMES_WIDTH = 80


def project_text(project: Project) -> str:
    components: list[Component] = [*project.contexts, *project.machines]
    return "\n".join(map(component_text, components))


def component_text(component: Component) -> str:
    lines = _machine(component) if isinstance(component, Machine) else _context(component)
    return "\n".join(lines) + "\n"


def _context(context: Context) -> Iterator[str]:
    header = f"context {name_text(context.name)}"
    header += _references("extends", context.extends, keywords.IN_CONTEXT)
    yield from _commented("", [header], context.comment)
    yield from _section("", "sets", _declarations(context.sets, keywords.IN_CONTEXT, _STEP))
    constants = _declarations(context.constants, keywords.IN_CONTEXT, _STEP)
    yield from _section("", "constants", constants)
    yield from _section("", "axioms", _clauses(context.axioms, _STEP))
    yield "end"


def _machine(machine: Machine) -> Iterator[str]:
    header = f"machine {name_text(machine.name)}"
    abstraction = [machine.refines] if machine.refines else []
    header += _references("refines", abstraction, keywords.IN_MACHINE)
    header += _references("sees", machine.sees, keywords.IN_MACHINE)
    yield from _commented("", [header], machine.comment)
    variables = _declarations(machine.variables, keywords.IN_MACHINE, _STEP)
    yield from _section("", "variables", variables)
    yield from _section("", "invariants", _clauses(machine.invariants, _STEP))
    yield from _section("", "variant", _variants(machine.variants))
    for number, event in enumerate(machine.events):
        yield "" if number else "events"
        yield from _event(event)
    yield "end"


def _event(event: Event) -> Iterator[str]:
    outer, inner = _STEP * 2, _STEP * 3
    is_lookalike = event.label != INITIALISATION == event.label.upper()
    header = f"event {quoted(event.label) if is_lookalike else name_text(event.label)}"
    if event.convergence is not Convergence.ORDINARY:
        header = f"{event.convergence} {header}"
    if not event.extended:
        header += _references("refines", event.refines, keywords.IN_EVENT)
    elif event.label == INITIALISATION and not event.refines:
        header += f" extends {INITIALISATION}"
    else:
        header += _references("extends", event.refines, keywords.IN_EVENT) or " extends"
    yield from _commented(_STEP, [header], event.comment)
    yield from _section(outer, "any", _declarations(event.parameters, keywords.IN_EVENT, inner))
    yield from _section(outer, "where", _clauses(event.guards, inner))
    yield from _section(outer, "with", _clauses(event.witnesses, inner))
    yield from _section(outer, "then", _clauses(event.actions, inner))
    yield _STEP + "end"


def _section(indent: str, heading: str, body: Iterable[str]) -> list[str]:
    lines = list(body)
    return [indent + heading, *lines] if lines else []


def _references(heading: str, names: Sequence[str], reserved: Container[str]) -> str:
    return " ".join(["", heading, *(name_text(name, reserved) for name in names)]) if names else ""


def name_text(name: str, reserved: Container[str] = ()) -> str:
    is_plain = re.fullmatch(r"\w[\w.'−-]*", name) and name not in reserved and name != "theorem"
    return name if is_plain else quoted(name)


def _declarations(
    declarations: Iterable[Declaration], reserved: Container[str], indent: str
) -> Iterator[str]:
    """Several to a line, but one with a comment has a line to itself."""
    line = ""
    for declaration in declarations:
        is_word = re.fullmatch(r"\w+", declaration.name)
        name = name_text(declaration.name, reserved) if is_word else quoted(declaration.name)
        if line and (declaration.comment or len(line) + len(name) >= _NAMES_WIDTH):
            yield indent + line
            line = ""
        if declaration.comment:
            yield from _commented(indent, [name], declaration.comment)
        else:
            line = f"{line} {name}" if line else name
    if line:
        yield indent + line


def _variants(variants: Sequence[Clause]) -> Iterable[str]:
    if len(variants) == 1 and needs_no_label(variants[0]):
        return _commented(_STEP, formula_lines(variants[0].text), variants[0].comment)
    return _clauses(variants, _STEP)


def needs_no_label(variant: Clause) -> bool:
    """Whether a variant that comes first reads back the same without its label."""
    has_formula = bool(variant.text.strip()) and not _has_keyword(variant.text)
    return has_formula and variant.label in ("", DEFAULT_VARIANT_LABEL)


def _clauses(clauses: Iterable[Clause], indent: str) -> Iterator[str]:
    for clause in clauses:
        first, *rest = formula_lines(clause.text)
        theorem = "theorem " if clause.theorem else ""
        head = f"{theorem}@{label_text(clause.label)} {first}"
        yield from _commented(indent, [head if first else head.rstrip(), *rest], clause.comment)


def label_text(label: str) -> str:
    is_plain = re.fullmatch(r"[^\s:`@]+", label) and label.isprintable()
    return label if is_plain and not re.search(r"//|/\*", label) else quoted(label)


def formula_lines(text: str) -> list[str]:
    first, *rest = split_lines(text.strip())
    # At the start of a line, a name that is also a keyword could be taken for one.
    if has_keyword := _has_keyword(text):
        first, rest = " ".join(line.strip() for line in (first, *rest)), []
    lines = [first, *(" " * CONTINUATION + line for line in rest)]
    if re.search(r'[@"`]|//|/\*', text) or ((has_keyword or rest) and _is_cut_short(lines)):
        return [quoted(text)]
    return lines


def _is_cut_short(lines: list[str]) -> bool:
    """Only a faulty formula is, such as `x ≔ if a then b else c`."""
    text = "\n".join(lines)
    scanner = Scanner(Path(), text, Notation.ROSSI)
    words = keywords.IN_CONTEXT | keywords.IN_MACHINE | keywords.IN_EVENT
    ends = (scanner.formula_end(words, actions=each, unlabelled=True) for each in (False, True))
    return min(ends) < len(text)


def _has_keyword(text: str) -> bool:
    return not keywords.ALL.isdisjoint(re.findall(r"\w+", text.lower()))


def _commented(indent: str, lines: list[str], comment: str) -> list[str]:
    """A comment of one line goes beside its element, and a longer one above it."""
    remarks = [f"// {line}" if line else "//" for line in split_lines(comment)] if comment else []
    lines = [*lines[:-1], f"{lines[-1]} {remarks[0]}"] if len(remarks) == 1 else remarks + lines
    return [indent + line for line in lines]
