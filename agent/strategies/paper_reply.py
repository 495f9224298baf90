"""Reads a reply of the `paper` strategy: `{"add": ["grd2: …"], "remove": ["act1: …"]}`."""

import json
import re
from collections.abc import Sequence

from agent.strategies.options import LlmFailure
from eventb.formula import FormulaError, to_unicode
from eventb.model import Clause, Edit, EditError, ElementKind, Project, apply_edits, removal
from eventb.repair import addition

_KINDS: dict[str, ElementKind] = {"grd": "guard", "act": "action", "inv": "invariant"}
_LABEL = re.compile(r"(grd|act|inv)_?\d[\w.]*")
_FENCED = re.compile(r"```(?:json)?\s*(.*?)\s*```", re.DOTALL | re.IGNORECASE)
_OTHER_ELEMENT = re.compile(
    r"\W*(variants?|vrn\d*|events?|variables?|parameters?|witness(es)?|wit\d*|axioms?|axm\d*"
    r"|thm\d*|constants?|sets?)\b",
    re.IGNORECASE,
)


class UnusableReplyError(Exception):
    def __init__(self, failure: LlmFailure, message: str, entry: str | None = None) -> None:
        super().__init__(message)
        self.failure = failure
        self.entry = entry


def read_reply(reply: str, project: Project, machine: str, event: str | None) -> list[Edit]:
    """Removals first, so that a clause can be replaced under its own label."""
    adding, removing = _entries(reply)
    clauses = _clauses(project, machine, event)
    own_labels = [clause.label for kind in clauses.values() for clause in kind]
    additions = [_labelled(entry, event) for entry in adding]
    removals = [_labelled(entry, event, own_labels) for entry in removing]
    edits: list[Edit] = []
    for entry, (label, text) in zip(removing, removals, strict=True):
        edit = _removal(project, machine, event, label, text)
        if edit is None:
            message = f"{entry!r} can't be removed: the model has no such clause"
            raise UnusableReplyError(LlmFailure.NO_SUCH_CLAUSE, message, entry)
        edits.append(edit)
        project = apply_edits(project, [edit])
    for entry, (label, text) in zip(adding, additions, strict=True):
        kind = _KINDS[label[:3]]
        try:
            edit = addition(project, kind, machine, event, text, label)
            project = apply_edits(project, [edit])
        except (EditError, FormulaError) as error:
            raise UnusableReplyError(LlmFailure.ILL_FORMED, f"{entry!r}: {error}", entry) from None
        edits.append(edit)
    return edits


def _entries(reply: str) -> tuple[list[str], list[str]]:
    fenced = _FENCED.fullmatch(reply.strip())
    try:
        document = json.loads(fenced[1] if fenced else reply, strict=False)
    except (ValueError, RecursionError):
        raise UnusableReplyError(LlmFailure.WRONG_FORMAT, "the reply is not JSON") from None
    if not isinstance(document, dict) or not document or set(document) - {"add", "remove"}:
        raise UnusableReplyError(LlmFailure.WRONG_FORMAT, 'the keys must be "add" and "remove"')
    lists = document.get("add", []), document.get("remove", [])
    if not all(isinstance(one, list) and all(isinstance(e, str) for e in one) for one in lists):
        raise UnusableReplyError(LlmFailure.WRONG_FORMAT, "each key must hold a list of strings")
    if not any(lists):
        raise UnusableReplyError(LlmFailure.NO_EDIT, "the reply adds and removes nothing")
    return lists


def _labelled(entry: str, event: str | None, own_labels: Sequence[str] = ()) -> tuple[str, str]:
    """The label and the formula. A removal may give any label that the model has."""
    # The prompt shows each clause as `@grd1 …`, so a reply may copy that.
    stripped = re.sub(r"^@([^\s:]+)\s*:?", r"\1:", entry.strip())
    for label in sorted(own_labels, key=len, reverse=True):
        if match := re.fullmatch(rf"{re.escape(label)}\s*(?::(.*))?", stripped, re.DOTALL):
            return label, (match[1] or "").strip()
    label, _, text = (part.strip() for part in stripped.partition(":"))
    if _LABEL.fullmatch(label):
        if event is None and not label.startswith("inv"):
            message = f"{entry!r}: no event fails, so only invariants can change"
            raise UnusableReplyError(LlmFailure.UNSUPPORTED_OPERATION, message, entry)
        return label, text
    if _OTHER_ELEMENT.match(stripped):
        message = f"{entry!r}: only guards, actions and invariants can be added or removed"
        raise UnusableReplyError(LlmFailure.UNSUPPORTED_OPERATION, message, entry)
    message = f"{entry!r} doesn't start with a label such as grd1:, act1: or inv1:"
    raise UnusableReplyError(LlmFailure.WRONG_FORMAT, message, entry)


def _removal(
    project: Project, machine: str, event: str | None, label: str, text: str
) -> Edit | None:
    for owner, clauses in _clauses(project, machine, event).items():
        for clause in clauses:
            if clause.label == label and (not text or _spelling(text) == _spelling(clause.text)):
                return removal(project, machine, owner, label)
    return None


def _clauses(
    project: Project, machine: str, event: str | None
) -> dict[str | None, tuple[Clause, ...]]:
    source = project.machine(machine)
    found = source.event(event) if event is not None else None
    own: dict[str | None, tuple[Clause, ...]] = {}
    if found is not None:
        own[event] = found.guards + found.actions
    return own | {None: source.invariants}


def _spelling(text: str) -> str:
    """Equal for two copies of a formula that differ in symbols, spaces or parentheses."""
    return re.sub(r"[\s()]", "", to_unicode(text))
