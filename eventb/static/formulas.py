"""Parsing and typing, done once for each text however many clauses and edits repeat it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from eventb.formula import (
    CORE,
    Apply,
    Assignment,
    Binder,
    Formula,
    Language,
    Name,
    Type,
    assignment_names,
    children,
    free_names,
    typecheck,
    typecheck_assignment,
)

Tree = Formula | Assignment
Parser = Callable[[str, Language], Tree]


class Typed(NamedTuple):
    tree: Tree
    inferred: dict[str, Type]


@dataclass(slots=True)
class Parsed:
    tree: Tree
    read: Mapping[str, Name]
    written: tuple[Name, ...]
    bound: tuple[tuple[Name, bool], ...]
    """Each bound name, and whether it hides another bound name."""
    _typings: list[tuple[Mapping[str, Type], Typed]] = field(default_factory=list)

    def typed(self, env: Mapping[str, Type]) -> Typed:
        """`env` holds the carrier sets, and no other name that the formula does not use."""
        for known, result in self._typings:
            if known == env:
                return result
        if isinstance(self.tree, Assignment):
            result = Typed(*typecheck_assignment(self.tree, env))
        else:
            result = Typed(*typecheck(self.tree, env))
        self._typings.append((env, result))
        return result


def _bound(
    formulas: tuple[Formula, ...], outer: tuple[str, ...] = ()
) -> tuple[tuple[Name, bool], ...]:
    found: list[tuple[Name, bool]] = []
    stack = list(formulas)
    while stack:
        node = stack.pop()
        if isinstance(node, Binder):
            found += [(name, name.name in outer) for name in node.names]
            found += _bound(children(node), (*outer, *(name.name for name in node.names)))
        elif isinstance(node, Apply):
            stack += node.args
    return tuple(found)


class FormulaCache:
    """It goes from one check of a project to the next. Equal clauses thus share one tree."""

    def __init__(self, language: Language = CORE) -> None:
        self.language = language
        self._parsed: dict[tuple[Parser, str, Language], Parsed] = {}

    def parse(self, parser: Parser, text: str, language: Language) -> Parsed:
        key = parser, text, language
        parsed = self._parsed.get(key)
        if parsed is None:
            tree = parser(text, language)
            if isinstance(tree, Assignment):
                parsed = Parsed(tree, assignment_names(tree), tree.targets, _bound(tree.values))
            else:
                parsed = Parsed(tree, free_names(tree), (), _bound((tree,)))
            self._parsed[key] = parsed
        return parsed
