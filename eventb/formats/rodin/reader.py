"""Reads a .bum or .buc file."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from eventb.formats.document import Document, LineKey, Notation, abstract_events, component_name
from eventb.formats.errors import FormatError
from eventb.formats.rodin import schema
from eventb.formats.rodin.schema import CORE
from eventb.formats.rodin.upgrade import upgrade
from eventb.formats.rodin.xml import Element, children, elements, is_true, read_xml
from eventb.model import (
    DEFAULT_VARIANT_LABEL,
    SLOTS,
    Clause,
    Context,
    Convergence,
    Declaration,
    ElementKind,
    Event,
    Machine,
    Problem,
    Severity,
)

Children = dict[str, list[Element]]


def read_rodin(path: Path, content: bytes) -> Document:
    root, text, encoding = read_xml(path, content)
    version = _version(path, root)
    is_old = version < schema.VERSIONS[root.tag]
    if is_old:
        text = upgrade(root, version, text)
    reader = Reader(component_name(path.stem), root)
    component = reader.machine() if root.tag == schema.MACHINE_FILE else reader.context()
    return Document(
        path,
        Notation.RODIN,
        content,
        encoding,
        text,
        (component,),
        reader.lines,
        tuple(reader.problems),
        version if is_old else None,
        reader.has_plugin_elements,
    )


def _version(path: Path, root: Element) -> int:
    expected = schema.MACHINE_FILE if path.suffix.lower() == ".bum" else schema.CONTEXT_FILE
    if root.tag != expected:
        raise FormatError(path, f"its root element is {root.tag}, where Rodin needs {expected}")
    version, newest = root.get("version", "0"), schema.VERSIONS[expected]
    if version not in map(str, range(newest + 1)):
        raise FormatError(path, f"has file version {version!r}; versions 0 to {newest} are known")
    return int(version)


class Reader:
    """Leaves out what Rodin leaves out, and says so in `problems`."""

    def __init__(self, name: str, root: Element) -> None:
        self._name = name
        self._root = root
        self._origins = {element: origin for origin, element in enumerate(elements(root))}
        self.lines: dict[LineKey | int, int] = {(name, None, None): _line(root)}
        self.problems: list[Problem] = []
        self.has_plugin_elements = False
        self.event_origins: list[int] = []

    def context(self) -> Context:
        parts = self._children(self._root, None)
        return Context(
            self._name,
            extends=tuple(map(component_name, self._targets(parts["extendsContext"], None))),
            sets=self._declarations(parts["carrierSet"], None),
            constants=self._declarations(parts["constant"], None),
            axioms=self._clauses(parts, "axiom", None, _generated(self._root)),
            comment=_header_comment(self._root),
        )

    def machine(self) -> Machine:
        parts = self._children(self._root, None)
        generated = _generated(self._root)
        refines = [component_name(name) for name in self._targets(parts["refinesMachine"], None)]
        for extra in refines[1:]:
            message = f"a machine refines one machine at most; {extra} is ignored"
            self._report(None, extra, "several-abstractions", message)
        return Machine(
            self._name,
            refines=refines[0] if refines else None,
            sees=tuple(map(component_name, self._targets(parts["seesContext"], None))),
            variables=self._declarations(parts["variable"], None),
            invariants=self._clauses(parts, "invariant", None, generated),
            variants=self._clauses(parts, "variant", None, generated),
            events=tuple(
                self._event(element, label, generated)
                for element, label in self._having("label", parts["event"], None)
            ),
            comment=_header_comment(self._root),
            generated=generated,
        )

    def _event(self, element: Element, label: str, generated: bool) -> Event:
        self.event_origins.append(self._origins[element])
        self.lines.setdefault((self._name, label, None), _line(element))
        convergence = schema.CONVERGENCES.get(element.get(CORE + "convergence", ""))
        if convergence is None:
            message = "the event's convergence attribute is missing, or is not 0, 1 or 2"
            self._report(label, None, "missing-attribute", message)
        if element.get(CORE + "extended") is None:
            self._report(label, None, "missing-attribute", "the event has no extended attribute")
        parts = self._children(element, label)
        generated = generated or _generated(element)
        return Event(
            label,
            convergence or Convergence.ORDINARY,
            extended=is_true(element, "extended"),
            refines=abstract_events(label, self._targets(parts["refinesEvent"], label)),
            parameters=self._declarations(parts["parameter"], label),
            guards=self._clauses(parts, "guard", label, generated),
            witnesses=self._clauses(parts, "witness", label, generated),
            actions=self._clauses(parts, "action", label, generated),
            comment=_header_comment(element),
            generated=generated,
        )

    def _children(self, parent: Element, event: str | None) -> Children:
        """Rodin knows a child by its kind and internal name together."""
        parts: Children = defaultdict(list)
        seen = set()
        for child in children(parent):
            tag, name = child.tag, child.get("name")
            kind = tag.removeprefix(CORE)
            label = child.get(CORE + "label") or child.get(CORE + "identifier")
            if kind == tag and kind not in schema.KINDS:
                self.has_plugin_elements = True
            elif kind == tag or kind not in schema.CHILDREN[parent.tag.removeprefix(CORE)]:
                message = f"Rodin knows no <{tag}> there, so {_described(child)} is ignored"
                self._report(event, label, "ignored-element", message)
            elif name and (tag, name) not in seen:
                seen.add((tag, name))
                parts[kind].append(child)
                self._check_flags(child, event, label)
            else:
                fault = f"repeats the internal name {name!r}" if name else "has no internal name"
                message = f"{_described(child)} {fault}, so it is ignored, as in Rodin"
                self._report(event, label, "ignored-element", message, Severity.WARNING)
        return parts

    def _check_flags(self, element: Element, event: str | None, label: str | None) -> None:
        """A theorem whose mark is not understood would be assumed instead of proved."""
        for flag in ("theorem", "extended"):
            if element.get(flag) is not None:
                fault = f"has the attribute {flag}, where Rodin needs {CORE}{flag}"
            elif (value := element.get(CORE + flag, "true")).lower() not in ("true", "false"):
                fault = f"has {flag}={value!r}, where Rodin needs 'true' or 'false'"
            else:
                continue
            self._report(event, label, "missing-attribute", f"{_described(element)} {fault}")

    def _having(
        self, attribute: str, candidates: list[Element], event: str | None
    ) -> Iterator[tuple[Element, str]]:
        for element in candidates:
            if value := element.get(CORE + attribute):
                yield element, value
            else:
                message = f"{_described(element)} has no {attribute}, so it is ignored"
                self._report(event, None, "missing-attribute", message)

    def _targets(self, candidates: list[Element], event: str | None) -> list[str]:
        targets = []
        for element, target in self._having("target", candidates, event):
            self.lines.setdefault((self._name, event, target), _line(element))
            targets.append(target)
        return targets

    def _declarations(self, found: list[Element], event: str | None) -> tuple[Declaration, ...]:
        declarations = []
        for element, name in self._having("identifier", found, event):
            self.lines[self._name, event, name] = _line(element)
            declarations.append(Declaration(name, _comment(element)))
        return tuple(declarations)

    def _clauses(
        self, parts: Children, kind: ElementKind, event: str | None, generated: bool
    ) -> tuple[Clause, ...]:
        if kind == "variant":
            labelled = [(e, e.get(CORE + "label") or DEFAULT_VARIANT_LABEL) for e in parts[kind]]
        else:
            labelled = list(self._having("label", parts[kind], event))
        formula = CORE + SLOTS[kind].form
        clauses = []
        for element, label in labelled:
            origin = self._origins[element]
            self.lines[origin] = _line(element)
            clauses.append(
                Clause(
                    label,
                    # A missing formula is left to the checker, so that a repair can remove it.
                    element.get(formula, ""),
                    SLOTS[kind].is_fact and is_true(element, "theorem"),
                    _comment(element),
                    generated or _generated(element),
                    origin,
                )
            )
        return tuple(clauses)

    def _report(
        self,
        event: str | None,
        label: str | None,
        code: str,
        message: str,
        severity: Severity = Severity.ERROR,
    ) -> None:
        element = "/".join(part for part in (event, label) if part)
        self.problems.append(Problem(self._name, element, severity, code, message, event))


def _generated(element: Element) -> bool:
    return is_true(element, "generated") or bool(element.get(schema.GENERATOR))


def _comment(element: Element) -> str:
    return element.get(CORE + "comment", "")


def _header_comment(owner: Element) -> str:
    """A component's or event's comment, with those on what it refines, sees or extends."""
    links = (child for child in children(owner) if child.get(CORE + "target"))
    return "\n".join(filter(None, map(_comment, (owner, *links))))


def _line(element: Element) -> int:
    line = element.sourceline
    return line if isinstance(line, int) else 1


def _described(element: Element) -> str:
    return f"the {element.tag.removeprefix(CORE)} on line {_line(element)}"
