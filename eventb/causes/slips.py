"""Slips of the pen that have one plain reading, so that mending them is no guess."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher

from eventb.formula import FormulaError
from eventb.formula.lexer import NAME, tokenize
from eventb.model import Edit, Machine, all_clauses
from eventb.static import CheckedMachine

_ALIKE = 0.75
"""How much of two names must agree for one to be a misspelling of the other."""
_LITERALS = ("TRUE", "FALSE", "BOOL")


def is_plain_slip(machine: CheckedMachine, removed: Edit, added: Edit) -> bool:
    """Whether the new text differs from the old only in names that were plainly misspelt."""
    event = machine.source.event(removed.event or "")
    checked = machine.events.get(removed.event or "")
    declared = {*machine.state.roles, *(each.name for each in machine.source.variables)}
    declared.update(each.name for each in (event.parameters if event else ()))
    declared.update(checked.parameters if checked else ())
    try:
        language = machine.language.declaring(declared)
        old, new = tokenize(removed.text, language), tokenize(added.text, language)
    except FormulaError:
        return False
    if len(old) != len(new):
        return False
    return all(
        (was.kind == now.kind and (was.text == now.text or was.kind not in (NAME, "number")))
        or (was.kind == NAME and plain_spelling(machine.source, was.text, declared) == now.text)
        for was, now in zip(old, new, strict=True)
    )


def plain_spelling(machine: Machine, wrong: str, declared: set[str]) -> str | None:
    """The one declared name that `wrong` is a misspelling of.

    A name that several clauses use, or that differs in its number, may just lack a declaration.
    """
    if wrong in declared:
        return None
    names = sorted({*declared, *_LITERALS})
    near = [name for name in names if name.casefold() == wrong.casefold()]
    if not near and sum(wrong in words for words in _words_of(machine)) == 1:
        near = [name for name in names if _is_misspelt(wrong, name)]
    return near[0] if len(near) == 1 else None


def _is_misspelt(wrong: str, name: str) -> bool:
    if [*filter(str.isdigit, wrong)] != [*filter(str.isdigit, name)]:
        return False
    return SequenceMatcher(None, wrong.casefold(), name.casefold()).ratio() >= _ALIKE


def _words_of(machine: Machine) -> Iterator[set[str]]:
    for _, clause in all_clauses(machine):
        try:
            yield {token.text for token in tokenize(clause.text)}
        except FormulaError:
            continue
