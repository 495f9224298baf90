"""Edits a model's text in place. Comments stay, even those of an element that is removed."""

from collections.abc import Sequence
from dataclasses import replace

from eventb.formats.document import Document
from eventb.formats.hunks import Hunk
from eventb.formats.text.lists import ClauseList, NameList
from eventb.formats.text.parser import parse_syntax
from eventb.formats.text.spelling import Spelling
from eventb.formula import Language
from eventb.model import (
    SLOTS,
    Clause,
    Component,
    all_clauses,
    elements_of,
    fact_kind,
    with_clauses,
)


def edit_text(document: Document, hunks: Sequence[Hunk], language: Language) -> bytes:
    """The file's new bytes. Raises `ValueError` for an edit that the notation cannot express."""
    spelling = Spelling(
        (clause.text for each in document.components for _, clause in all_clauses(each)),
        language,
        document.encoding,
    )
    text = document.text
    for hunk in hunks:
        # An axiom, a variant or a theorem runs on to the next label, so those below need one.
        if any(each.theorem or hunk.kind in ("axiom", "variant") for each in hunk.added):
            for index in reversed(ClauseList(document, text, hunk).unlabelled(hunk.stop)):
                text = ClauseList(document, text, hunk).relabel(index, hunk.old[index])
    moved = [_moved(document, text, hunk, hunks) for hunk in hunks]
    # One element at a time and from the last, so that the positions still to come stay valid.
    for hunk, carried in reversed(list(zip(hunks, moved, strict=True))):
        known = {clause.text for clause in hunk.removed}
        spelt = (
            c if c.text in known else replace(c, text=spelling.apply(c.text)) for c in hunk.added
        )
        text = _written(document, text, hunk, list(spelt), carried)
    if not document.encoding.holds(text):
        lacking = next(sign for sign in text if not document.encoding.holds(sign))
        raise ValueError(f"its encoding has no {lacking}; save the file as UTF-8 first")
    return document.encoding.encode(text)


def _moved(document: Document, text: str, hunk: Hunk, hunks: Sequence[Hunk]) -> set[Clause]:
    """The clauses that only change their place in the hunk's list, and take a comment along."""
    beside = [each for each in hunks if each.old is hunk.old and SLOTS[each.kind].has_formula]
    added = {clause for each in beside for clause in each.added}
    moved = {clause for each in beside for clause in each.removed if clause.comment} & added
    return moved if moved and ClauseList(document, text, hunk).ends_lines else set()


def _written(
    document: Document, text: str, hunk: Hunk, added: list[Clause], moved: set[Clause]
) -> str:
    if hunk.kind == "extends":
        return NameList(document, text, replace(hunk, kind="refines")).extend(bool(added))
    if hunk.rewrites:
        rewritten = ClauseList(document, text, hunk).rewrite(hunk.start, *hunk.removed, *added)
        if rewritten is not None:
            return rewritten
    listed = ClauseList if SLOTS[hunk.kind].has_formula else NameList
    # The new go before the old where that keeps a fact from coming under `THEOREMS`.
    ahead = len(added) if any(c.theorem for c in hunk.removed) else 0
    for index, element in enumerate(added, hunk.start if ahead else hunk.stop):
        text = listed(document, text, hunk).insert(index, element)
        if element in moved:
            text = ClauseList(document, text, hunk).with_comment(index, element.comment)
    for index in reversed(range(hunk.start + ahead, hunk.stop + ahead)):
        if (old := hunk.old[index - ahead]) in moved:
            text = ClauseList(document, text, hunk).without_comment(index, old.comment)
        text = listed(document, text, hunk).remove(index)
    return text


def with_theorems_last(document: Document, component: Component) -> Component:
    """The component as it will be written: a fact under `THEOREMS` would be a theorem."""
    if "theorems" not in document.text.lower():
        return component
    syntax = parse_syntax(document.path, document.text, document.notation)
    listed = {
        node.start
        for each in syntax.components
        for node in each.parts
        if node.heading and node.heading.word == "theorems"
    }
    kind = fact_kind(component)
    facts: list[Clause] = []
    for clause in elements_of(component, kind):
        index = len(facts)
        if not clause.theorem and (clause.origin is None or clause.origin in listed):
            while index and (last := facts[index - 1]).theorem:
                if last.origin is not None and last.origin not in listed:
                    break
                index -= 1
        facts.insert(index, clause)
    return with_clauses(component, None, kind, tuple(facts))
