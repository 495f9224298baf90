"""The causes that have no ready remedy: by the kind of error, and by where a failure is reached."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from eventb.causes.cause import Cause, CauseKind
from eventb.causes.failures import abstract_clause, explanations
from eventb.causes.requirements import wrong_invariants
from eventb.causes.situation import Situation
from eventb.explore import Blame, Explanation, listed
from eventb.formula import free_names
from eventb.inference import inferences
from eventb.model import Problem
from eventb.pog import Obligation
from eventb.repair import Result
from eventb.static import CheckedMachine, CheckedProject, Code

_BY_CODE: dict[str, CauseKind] = {
    **dict.fromkeys([Code.SYNTAX, Code.TYPE], CauseKind.SYNTAX),
    **dict.fromkeys([Code.BAD_LABEL, Code.LABEL_CLASH], CauseKind.LABEL),
    **dict.fromkeys([Code.UNDECLARED, Code.BAD_NAME, Code.NAME_CLASH], CauseKind.DECLARATION),
    **dict.fromkeys([Code.NO_ABSTRACT_EVENT, Code.EXTENSION, Code.MERGE], CauseKind.REFINES),
    **dict.fromkeys([Code.ASSIGNED_TWICE, Code.INITIALISATION], CauseKind.EVENT),
    **dict.fromkeys([Code.NOT_ASSIGNABLE, Code.VANISHED], CauseKind.DECLARATION),
    Code.SAME_LABEL: CauseKind.REFINES,
    Code.WITNESS: CauseKind.WITNESS,
    **dict.fromkeys([Code.VARIANT, Code.CONVERGENCE], CauseKind.VARIANT),
}


def blamed(situation: Situation) -> Iterator[Cause]:
    """A cause for each error and open PO of the situation."""
    errors: dict[tuple[str, str | None], list[Problem]] = {}
    untyped = {e.component for e in situation.errors if e.code == Code.UNTYPED and not e.event}
    for error in situation.errors:
        # Without a variable's type, no clause that uses it can be read.
        follows = error.component in untyped and error.code in (Code.UNTYPED, Code.TYPE)
        errors.setdefault((error.component, None if follows else error.event), []).append(error)
    groups: dict[tuple[str, str | None], list[Result]] = {}
    wrong = wrong_invariants(situation.checked, situation.failing, situation.prover)
    for result in situation.failing:
        if any(result in each.broken for each in wrong):
            continue
        po = result.obligation
        groups.setdefault((po.component, po.event or po.label), []).append(result)
    for (component, event), own in errors.items():
        hidden = groups.pop((component, event), []) if event else []
        yield _of_errors(situation, own, hidden)
    for each in wrong:
        keys = tuple(result.key for result in each.broken)
        message = f"@{each.label} may be wrong: {each.evidence}."
        yield Cause(CauseKind.REQUIREMENT, keys[0][0], each.label, message, pos=keys)
    weak: dict[str, Cause] = {}
    for results in groups.values():
        cause = _of_pos(situation, results)
        if remainder := _remainder(situation, cause):
            cause = replace(cause, message=f"{cause.message} {remainder}")
        if cause.kind is not CauseKind.INVARIANTS:
            yield cause
        else:
            known = weak.get(cause.component)
            weak[cause.component] = replace(known, pos=known.pos + cause.pos) if known else cause
    yield from weak.values()


def in_view_of(causes: Sequence[Cause], explanation: Explanation) -> Explanation:
    """The explanation, told of a cause with a remedy if one accounts for its PO."""
    known = (c.place for c in causes if c.remedies and explanation.obligation.key in c.pos)
    settled = explanation.blame is Blame.INVARIANTS and any(
        c.kind is CauseKind.INVARIANTS and explanation.obligation.key in c.pos for c in causes
    )
    return explanation if settled else replace(explanation, cause=next(known, ""))


def _of_errors(situation: Situation, errors: Sequence[Problem], hidden: Sequence[Result]) -> Cause:
    """The first error of an event or component stands for the rest, which mostly follow from it."""
    first = next((each for each in errors if each.code == Code.UNTYPED), errors[0])
    kind = _BY_CODE.get(first.code, CauseKind.UNKNOWN)
    if first.code == Code.UNTYPED:
        kind = CauseKind.EVENT if first.event else CauseKind.INVARIANTS
        kind = CauseKind.AXIOM if first.component in situation.checked.contexts else kind
    keys = tuple(each.key for each in hidden)
    return Cause(kind, first.component, first.element, f"{first.message}.", (), tuple(errors), keys)


def _of_pos(situation: Situation, results: Sequence[Result]) -> Cause:
    """The one cause of the open POs of an event, or of a clause."""
    po = results[0].obligation
    tried = explanations(situation.checked, results, situation.prover, situation.budget)
    kind, message = _verdict(situation.checked, po, tried)
    element = None if kind is CauseKind.INVARIANTS else po.event or po.label
    return Cause(kind, po.component, element, message, pos=tuple(each.key for each in results))


def _remainder(situation: Situation, cause: Cause) -> str:
    """The counterexample to induction that no invariant was found against, if it has one."""
    unreached = cause.kind in (CauseKind.INVARIANTS, CauseKind.UNKNOWN)
    made = inferences(situation.checked, cause.component) if unreached else []
    return next((each.remainder for each in made if each.stuck and each.stuck.key in cause.pos), "")


def _verdict(
    checked: CheckedProject, po: Obligation, tried: Sequence[Explanation]
) -> tuple[CauseKind, str]:
    name, component = po.event or po.label or po.name, po.component
    blames = {each.blame for each in tried}
    if not tried:
        return CauseKind.UNKNOWN, f"There was no time to find out why {name} fails."
    if Blame.EVENT in blames:
        step = _step(checked.machines[component], tried[-1])
        return CauseKind.EVENT, f"{step}, {_conclusion(checked.machines[component], po)}."
    if Blame.CLAUSE in blames:
        return CauseKind.REQUIREMENT, f"{name} fails in a state that {component} reaches."
    if Blame.CONTEXT in blames:
        return CauseKind.AXIOM, f"{name} does not follow from the axioms before it."
    if blames == {Blame.INVARIANTS}:
        message = f"The invariants of {component} are too weak: they allow failures"
        return CauseKind.INVARIANTS, f"{message} that no run reached."
    message = f"No run of {name} failed" if po.event else f"No run broke {name}"
    if not any(each.refuted for each in tried):
        return CauseKind.UNKNOWN, f"{message}, and its POs may well be true."
    message += " within the search's bounds"
    return CauseKind.UNKNOWN, f"{message}: it, or the invariants, may be at fault."


def _conclusion(machine: CheckedMachine, po: Obligation) -> str:
    event = machine.events.get(po.event or "")
    if event is None or not event.is_initialisation:
        return "so a guard or action is missing or wrong"
    unset = [t.name for each in event.actions if each.default for t in each.assignment.targets]
    if lacking := [name for name in unset if f"{name}'" in free_names(po.sequent.goal)]:
        return f"since no action of it gives {listed(lacking)} a value"
    return "so one of its actions is wrong"


def _step(machine: CheckedMachine, explanation: Explanation) -> str:
    shown = explanation.sibling or explanation
    po = shown.obligation
    what = po.name.removeprefix(f"{po.event}/")
    if clause := abstract_clause(machine, po):
        what += f" ({clause})"
    if shown.trace is None or len(shown.trace.steps) < 2:
        return f"{po.event} breaks {what}"
    number, last = shown.trace.abridged()[-1]
    return f"{last.call} breaks {what} at step {number} of a run"
