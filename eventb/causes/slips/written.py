"""A clause where its author wrote it, and what the static checker says of other text there."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from eventb.formula import (
    Assignment,
    FormulaError,
    Language,
    assignment_names,
    free_names,
    to_ascii,
)
from eventb.formula.lexer import NAME, Token, scan
from eventb.model import (
    INITIALISATION,
    Clause,
    Component,
    Edit,
    ElementKind,
    Event,
    Owner,
    Problem,
    Severity,
    all_clauses,
    apply_edits,
    clauses_in,
    free_label,
    language_of,
    owners_in,
    replacement,
)
from eventb.static import CheckedProject, Role
from eventb.static.formulas import FormulaCache, Tree
from eventb.static.report import Report
from eventb.static.scope import (
    ACTION,
    AXIOM,
    GUARD,
    INITIAL_ACTION,
    INVARIANT,
    THEOREM_GUARD,
    VARIANT,
    ClauseRules,
    Scope,
    witness_place,
)

NEXT_ACTION = "\0"
"""In a reading, it stands between two actions that were written as one."""


@dataclass(frozen=True, eq=False)
class Written:
    checked: CheckedProject
    component: Component
    owner: Owner
    kind: ElementKind
    clause: Clause

    @property
    def event(self) -> str | None:
        return self.owner.label if isinstance(self.owner, Event) else None

    @property
    def element(self) -> str:
        """As in a `Problem`."""
        return self.clause.label if self.event is None else f"{self.event}/{self.clause.label}"

    @property
    def removal(self) -> Edit:
        name, clause = self.component.name, self.clause
        return Edit("remove", self.kind, name, self.event, clause.label, clause.text)

    @cached_property
    def language(self) -> Language:
        return language_of(self.checked.project, self.component)

    @cached_property
    def tokens(self) -> list[Token]:
        return list(scan(self.clause.text, self.language))

    @cached_property
    def names(self) -> set[str]:
        """Those that it uses and doesn't bind. If it doesn't parse, all of them."""
        try:
            tree = self.parsed(self.clause.text)
        except FormulaError:
            return {token.text for token in self.tokens if token.kind == NAME}
        if isinstance(tree, Assignment):
            return {*assignment_names(tree), *(target.name for target in tree.targets)}
        return set(free_names(tree))

    def spelled(self, text: str) -> str:
        """The text in ASCII, if that is all that the component's author types."""
        clauses = all_clauses(self.component)
        return to_ascii(text, self.language) if all(c.text.isascii() for _, c in clauses) else text

    def rewritten(self, text: str) -> tuple[Edit, ...]:
        """The edits that put this text in the clause's place."""
        project = self.checked.project
        first, *others = (self.spelled(part.strip()) for part in text.split(NEXT_ACTION))
        edits = [*replacement(project, self.removal, text=first)]
        for other in others:
            label = free_label(
                apply_edits(project, edits), self.kind, self.component.name, self.event
            )
            edits.append(replace(edits[1], label=label, text=other, comment=""))
        return tuple(edits)

    def parsed(self, text: str) -> Tree:
        """The untyped tree. Raises `FormulaError`."""
        rules = {"action": ACTION, "variant": VARIANT}.get(self.kind, GUARD)
        return rules.parser(text, self.language)

    def read(self, text: str) -> tuple[Tree, ...] | Problem:
        """The typed trees that this text would give here, or its first error."""
        trees, offset = [], 0
        for part in text.split(NEXT_ACTION):
            report = Report(self.component.name, self.event)
            with self.scope.inner() as scope:
                tree = _checked(scope, replace(self.clause, text=part), self._rules, report)
            if tree is None:
                error = next(p for p in report.problems if p.severity is Severity.ERROR)
                start, end = error.span or (0, len(part))
                return replace(error, span=(start + offset, end + offset))
            trees.append(tree)
            offset += len(part) + 1
        return tuple(trees)

    @cached_property
    def scope(self) -> Scope:
        """The names that the clause may use, typed by the clauses before it."""
        scope, report = self._outer_scope(), Report(self.component.name)
        if isinstance(self.owner, Event):
            found = self.checked.machines[self.component.name].events.get(self.owner.label)
            for above in found.abstract if found and self.owner.extended else ():
                for name, type_ in above.parameters.items():
                    scope.add(name, Role.PARAMETER, type_)
            scope.declare(self.owner.parameters, Role.PARAMETER, report)
        for kind, clause in clauses_in(self.owner):
            if clause is self.clause:
                break
            if kind in _RULES:
                _checked(scope, clause, _RULES[kind], report)
        return scope

    def _outer_scope(self) -> Scope:
        name = self.component.name
        if context := self.checked.contexts.get(name):
            family, own = (*context.ancestors, context), {c.name for c in context.source.constants}
            roles = {each: Role.SET for c in family for each in c.sets}
            roles |= dict.fromkeys([*(each for c in family for each in c.constants)], Role.CONSTANT)
            roles |= dict.fromkeys(sorted(own), Role.CONSTANT)
            types, faulty = context.types, context.faulty
        else:
            state = self.checked.machines[name].state
            roles, types, faulty = dict(state.roles), state.types, state.faulty
            above = state.abstract.variables if state.abstract else {}
            own = set() if self.event else state.variables.keys() - above.keys()
        known = {each: type_ for each, type_ in types.items() if each not in own}
        carriers = {each: type_ for each, type_ in known.items() if roles.get(each) is Role.SET}
        return Scope(FormulaCache(self.checked.project.language), roles, known, carriers, faulty)

    @cached_property
    def _rules(self) -> ClauseRules:
        label, initial = self.clause.label, self.event == INITIALISATION
        if self.kind == "action":
            return INITIAL_ACTION if initial else ACTION
        if self.kind == "witness":
            machine = self.checked.machines[self.component.name]
            assert machine.abstract and isinstance(self.owner, Event)
            types = {f"{name}'": type_ for name, type_ in machine.state.vanished.items()}
            for above in self.owner.refined:
                types |= machine.abstract.events[above].parameters
            return witness_place(label, types[label], initial)
        if self.kind == "guard" and self.clause.theorem:
            return THEOREM_GUARD
        return _RULES.get(self.kind, VARIANT)


_RULES: dict[ElementKind, ClauseRules] = {"axiom": AXIOM, "invariant": INVARIANT, "guard": GUARD}


def _checked(scope: Scope, clause: Clause, rules: ClauseRules, report: Report) -> Tree | None:
    check = scope.assignment if rules in (ACTION, INITIAL_ACTION) else scope.formula
    return check(clause, rules, report)


def written_in(checked: CheckedProject, name: str) -> Iterator[Written]:
    """The clauses of a component and of its events, in their order."""
    component = checked.project.component(name)
    for owner in owners_in(component):
        for kind, clause in clauses_in(owner):
            yield Written(checked, component, owner, kind, clause)


def written_at(checked: CheckedProject, error: Problem) -> list[Written]:
    """The clauses with the label that the error names. Only the first of them was checked."""
    clauses = written_in(checked, error.component)
    return [each for each in clauses if (each.event, each.element) == (error.event, error.element)]


def culprit(written: Written, error: Problem) -> str:
    """The text that the error points at."""
    return written.clause.text[slice(*error.span)] if error.span else ""
