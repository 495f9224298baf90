"""`weakened-invariant`: an invariant is removed, and the rest do not imply it."""

from __future__ import annotations

from collections.abc import Iterator

from eventb.explore import brief, guards_of, stated_invariants
from eventb.formula import Formula, FormulaError, free_names, typed_predicate
from eventb.objections.objection import Objection, ObjectionKind
from eventb.objections.revision import Remark, Revision
from eventb.objections.step_rules import respected_by, rule_of_steps
from eventb.pog import Sequent

_KIND = ObjectionKind.WEAKENED_INVARIANT
_ADVICE = "Only you can say that this requirement was wrong"


def weakened_invariants(change: Revision) -> Iterator[Remark]:
    for edit in change.edited("remove", "invariant"):
        if not any(clause.label == edit.label for clause in change.before.source.invariants):
            continue  # The repair itself had added it.
        what = f"{edit.quoted} is removed from {change.name}"
        removed = _typed(change, edit.text)
        if removed is None:
            if _is_kept_by_guards(change, edit.text):
                continue
            if change.edited("add", "invariant"):
                yield f"{what}; it had an error, so what replaces it could not be compared with it"
            else:
                yield Objection(_KIND, f"{what}, where its error should be mended. {_ADVICE}")
            continue
        # A theorem that followed from the removed invariant must not vouch for it.
        rest = stated_invariants(change.after.state)
        verdict = change.prover.prove(Sequent(rest, (), removed))
        if verdict.counterexample:
            example = verdict.counterexample
            values = brief(dict(example.values[: example.relevant or None]))
            allowed = f": they allow {values}" if values else ""
            yield Objection(_KIND, f"{what}, and the rest do not imply it{allowed}. {_ADVICE}")
        elif not verdict.proved:
            yield Objection(_KIND, f"{what}, and the rest were not proved to imply it. {_ADVICE}")


def _is_kept_by_guards(change: Revision, text: str) -> bool:
    rule, known = rule_of_steps(change.after, text), stated_invariants(change.after.state)
    return rule is not None and all(
        change.prover.prove(Sequent(known, guards_of(event), respected_by(rule, event))).proved
        for event in change.after.events.values()
        if not event.is_initialisation
    )


def _typed(change: Revision, text: str) -> Formula | None:
    types = change.after.types
    try:
        formula = typed_predicate(text, types, change.after.language)
    except FormulaError:
        return None
    return formula if types.keys() >= free_names(formula).keys() else None
