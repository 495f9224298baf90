"""Saying why a target is left: what would have to change, that a repair may not touch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from eventb.causes import Cause, CauseKind
from eventb.formula import free_names
from eventb.pog import Kind
from eventb.repair import Assessment, Result
from eventb.static import CheckedProject, Code, Role

_MOST_NAMED = 3
_VARIANT = "nor was another variant"
_BY_KIND = {
    Kind.WWD: "no guard and no other witness was found for {}",
    Kind.WFIS: "no guard and no other witness was found for {}",
    Kind.VAR: "no guard or action was found for {}; " + _VARIANT,
    Kind.NAT: "no guard or invariant was found for {}; " + _VARIANT,
    Kind.FIN: "no invariant was found for {}; a context may lack an axiom of finiteness",
    Kind.VWD: "no invariant was found for {}; " + _VARIANT,
}
_IN_EVERY_STATE = "no guard can help {}, since the goal is the same in every state: "
_YOURS = "what is required may be at fault in {}, and only you can change that"
_CONFLICTS = {
    Kind.INV: "the actions contradict the invariant, or a context lacks an axiom",
    Kind.SIM: "the action contradicts the abstract one, so the event may refine the wrong event",
}


def obstacles(assessment: Assessment, causes: Sequence[Cause]) -> Iterator[str]:
    checked = assessment.diagnosis.checked
    for error in assessment.remaining_errors[:_MOST_NAMED]:
        place = f"{error.component}/{error.element}"
        if error.component in checked.contexts:
            yield f"no edit to the context was found that mends the error in {place}"
        elif error.code == Code.CONVERGENCE:
            yield f"no variant was found that {place} decreases: it may be able to go on for ever"
        else:
            yield f"no added or replaced guard, action or invariant mends the error in {place}"
    groups: dict[str, list[str]] = {}
    required = {key for each in causes if each.kind is CauseKind.REQUIREMENT for key in each.pos}
    for result in assessment.remaining:
        cause = _YOURS if result.key in required else _cause(checked, result)
        groups.setdefault(cause, []).append("/".join(result.key))
    for cause, names in groups.items():
        more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
        yield cause.replace("{}", ", ".join(names[:_MOST_NAMED]) + more)


def _cause(checked: CheckedProject, result: Result) -> str:
    """A sentence with `{}` for the POs."""
    po = result.obligation
    if po.component in checked.contexts:
        advice = ": it does not follow from the axioms before it" if po.kind is Kind.THM else ""
        return "only a change to the context would close {}" + advice * result.verdict.refuted
    roles = checked.machines[po.component].state.roles
    goal = po.sequent.goal
    if not result.verdict.refuted:
        hint = f" ({result.verdict.hint})" if result.verdict.hint else ""
        return "{} may be true as it stands, and no edit was found that lets it be proved" + hint
    if all(roles.get(name) in (Role.SET, Role.CONSTANT) for name in free_names(goal)):
        return _IN_EVERY_STATE + _CONFLICTS.get(po.kind, "a context may lack an axiom")
    return _BY_KIND.get(
        po.kind, "no guard, action or invariant without an objection was found for {}"
    )
