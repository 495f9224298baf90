"""What the uses of an undeclared name say that it was meant to be."""

from __future__ import annotations

from dataclasses import dataclass

from eventb.causes.situation import Situation
from eventb.causes.slips.changes import renamed
from eventb.causes.slips.habits import meanings
from eventb.causes.slips.line import BECOMES, Line
from eventb.causes.slips.links import links
from eventb.causes.slips.names import is_misspelling, near_names
from eventb.causes.slips.written import Written, written_in
from eventb.formula import is_identifier
from eventb.model import INITIALISATION, Context, ElementKind, Event, Problem, declared_in
from eventb.static import Code, Role


@dataclass(frozen=True)
class Undeclared:
    name: str
    kind: ElementKind
    component: str
    event: str | None
    uses: tuple[Written, ...]
    """The clauses that could see the declaration, and that use the name."""
    is_abstract: bool = False
    """The abstract machine or event declares it."""

    @property
    def typing(self) -> Written | None:
        return next((each for each in self.uses if types(each, self.name)), None)

    @property
    def assignment(self) -> Written | None:
        return next((each for each in self.uses if assigns(each, self.name)), None)


def assigns(written: Written, name: str) -> bool:
    for token in written.tokens if written.kind == "action" else ():
        if token.kind in (*BECOMES, "(") or token.text == name:
            return token.text == name
    return False


def types(written: Written, name: str) -> bool:
    """Whether the clause says what the name is: `x ∈ S`, `x ⊆ S`, `x = E`, or an enumeration."""
    if written.kind not in ("axiom", "invariant", "guard"):
        return False
    line = Line(written.clause.text, written.language)
    for at in (i for i in line.outermost(0, len(line)) if line.tokens[i].text == name):
        signs = ("∈", "⊆", "⊂", "↦") if written.kind == "guard" else ("∈", "⊆", "⊂", "=")
        if line.kind(at - 1) in ("", "∧", *signs[3:]) and line.kind(at + 1) in signs:
            return True
    return name in written.names and _is_enumeration(written, line)


def _is_enumeration(written: Written, line: Line) -> bool:
    return line.kind(0) == "partition" or (
        written.kind == "axiom" and line.kinds[1:3] == ["=", "{"]
    )


def undeclared(written: Written, name: str) -> Undeclared | None:
    """The declaration that the clause lacks; None if the name is more likely a misspelling."""
    if not is_identifier(name, written.language) or name in written.scope.faulty:
        return None
    found = _declaration(written, name)
    if found is None or found.is_abstract:
        return found
    if found.typing and len(found.uses) > 1:
        return found
    return None if _has_respelling(written, name, found) else found


def _has_respelling(written: Written, name: str, found: Undeclared) -> bool:
    line, scope = Line(written.clause.text, written.language), written.scope
    known = scope.roles.keys() - (written.names if _is_enumeration(written, line) else set())
    for other in (*meanings(name), *near_names(name, {*known, "TRUE", "FALSE", "BOOL"})):
        plain = other in meanings(name) or is_misspelling(name, other)
        if found.kind == "constant" and found.typing is not None and _is_typed(written, other):
            continue  # A constant that nothing else uses is common, and a second typing is not.
        if plain or (not found.typing and len(found.uses) == 1):
            error = written.read(renamed(line, name, other))
            if not isinstance(error, Problem) or (
                error.code == Code.UNDECLARED and not found.typing
            ):
                return True
    return False


def _is_typed(written: Written, name: str) -> bool:
    contexts = written.checked.project.up_to(written.component.name).contexts
    clauses = (each for context in contexts for each in written_in(written.checked, context.name))
    return any(types(each, name) for each in clauses if each.clause is not written.clause)


def _declaration(written: Written, name: str) -> Undeclared | None:
    checked, home, event = written.checked, written.component.name, written.owner
    project = checked.project

    def uses(*components: str) -> tuple[Written, ...]:
        clauses = (each for component in components for each in written_in(checked, component))
        return tuple(e for e in clauses if name in e.clause.text and name in e.names)

    role = written.scope.roles.get(name)
    if role is Role.VANISHED:
        return Undeclared(name, "variable", home, None, uses(home), is_abstract=True)
    if role is not None:
        return None
    if isinstance(written.component, Context):
        if name in declared_in(project.contexts):
            return None  # The context lacks an `extends`, or the axiom is in the wrong one.
        below = (
            c.name
            for c in project.components
            if written.component in project.up_to(c.name).contexts
        )
        return Undeclared(name, "constant", home, None, uses(*below))
    everywhere = uses(home)
    free = tuple(
        each
        for each in everywhere
        if not isinstance(each.owner, Event) or name not in each.scope.roles
    )
    variable = Undeclared(name, "variable", home, None, free)
    if variable.assignment:
        return variable
    if isinstance(event, Event) and event.label != INITIALISATION:
        own = tuple(each for each in everywhere if each.owner is event)
        found = checked.machines[home].events.get(event.label)
        if any(name in above.parameters for above in (found.abstract if found else ())):
            dropped = any(each.label == name for each in event.witnesses)
            return None if dropped else Undeclared(name, "parameter", home, event.label, own, True)
        parameter = Undeclared(name, "parameter", home, event.label, own)
        if name in declared_in(project.contexts) and not parameter.typing:
            return None  # The machine lacks a `sees`.
        if parameter.typing or len(own) == len(free):
            return parameter
    if name in declared_in(project.contexts):
        return None
    if variable.typing and variable.typing.kind == "invariant":
        return variable
    seen = project.machine(home).sees
    return Undeclared(name, "constant", seen[-1], None, free) if seen else None


def is_inherited(situation: Situation, written: Written, name: str) -> bool:
    """Whether the name is an abstract parameter, which the event would have if it were extended."""
    machine = situation.checked.machines.get(written.component.name)
    if machine is None or written.event is None or name not in machine.state.reserved:
        return False
    return bool(links(situation, machine.name, written.event))
