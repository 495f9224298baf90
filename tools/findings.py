"""The causes, static errors and open POs of a workspace, as the LLM reads them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from eventb.advice import Advice
from eventb.causes import Cause, in_view_of
from eventb.explore import Explanation
from eventb.formula import Formula, displayable, free_names, to_text
from eventb.inference import explained
from eventb.model import Problem, Severity
from eventb.pog import Kind, Obligation, Sequent
from eventb.prover import Counterexample
from eventb.refuter import after_values
from eventb.repair import Result
from eventb.static import check_project, new_errors
from prompts import render
from tools.wording import edit_text, key_text, problem_text, shortened, squeezed
from tools.workspace import Workspace

_SHARED_HYPOTHESES = 8
_VALUES = 12
_NAMES = 40
_FORMULA_LENGTH = 600
_DEMANDS = {
    Kind.INV: "the event keeps the invariant",
    Kind.THM: "the theorem follows from what precedes it",
    Kind.WD: "the formula is well defined",
    Kind.FIS: "the action is possible",
    Kind.GRD: "the guards imply this abstract guard",
    Kind.MRG: "the guards imply those of a merged event",
    Kind.SIM: "the event does what this abstract action does",
    Kind.EQL: "the variable stays, as in the abstract event",
    Kind.WWD: "the witness is well defined",
    Kind.WFIS: "the witness has a value",
    Kind.VWD: "the variant is well defined",
    Kind.FIN: "the variant is finite",
    Kind.NAT: "the variant is a natural number",
    Kind.VAR: "the variant decreases, or for an anticipated event doesn't grow",
}


@dataclass(frozen=True)
class _OpenObligation:
    component: str
    name: str
    status: str
    demand: str
    goal: str
    hypotheses: list[str]
    counterexample: str
    remarks: list[str]


@dataclass(frozen=True)
class ToldCause:
    kind: str
    place: str
    message: str
    hidden: list[str]
    edits: list[str]


def told_causes(causes: Sequence[Cause], *, remedies: bool) -> list[ToldCause]:
    """The causes as the template `causes` takes them.

    Without `remedies`, a cause that has one loses its message too, which may spell it out.
    """
    return [
        ToldCause(
            cause.kind,
            cause.place,
            displayable(cause.message) if remedies or not cause.remedies else "",
            list(map(key_text, cause.pos[:_NAMES])) if cause.hides_its_pos else [],
            list(map(edit_text, cause.remedies[0].edits)) if remedies and cause.remedies else [],
        )
        for cause in causes
    ]


def findings_text(
    workspace: Workspace, *, detailed: int = 8, in_depth: bool = False, remedies: bool = False
) -> str:
    """The causes, then the faults, the machine at hand first. Past `detailed` POs, only names."""
    checked, machine = workspace.checked, workspace.machine
    mended = mended_since(workspace)
    errors = [error for error in checked.remaining_errors if error not in mended]
    errors.sort(key=lambda error: error.component != machine)
    results = sorted(checked.remaining, key=lambda result: result.obligation.component != machine)
    targets = {result.obligation.key for result in results}
    causes = workspace.causes[: 3 * detailed]
    hidden = {key for cause in causes if cause.hides_its_pos for key in cause.pos}
    causes = [c for c in causes if not c.errors or any(e not in mended for e in c.errors)]
    results = [result for result in results if result.key not in hidden]
    others = [key_text(result.obligation.key) for result in results[detailed:]]
    undecided = [
        result.obligation.name
        for key, result in checked.diagnosis.results.items()
        if key[0] == machine and key not in targets and not result.verdict.proved
    ]
    return render(
        "findings",
        stale=workspace.stale,
        causes=told_causes(causes, remedies=remedies),
        unverified=[problem_text(each) for each in workspace.unverified if each not in errors],
        errors=[problem_text(error) for error in errors[: 3 * detailed]],
        more_errors=len(errors[3 * detailed :]),
        obligations=[_describe(result, workspace, in_depth) for result in results[:detailed]],
        others=others[:_NAMES],
        unnamed=len(others[_NAMES:]),
        undecided=undecided[:_NAMES],
    )


def mended_since(workspace: Workspace) -> list[Problem]:
    """The errors of the latest verdicts that later edits have mended. That takes no prover."""
    checked = workspace.checked
    if not (workspace.stale and checked.remaining_errors):
        return []
    now = check_project(workspace.project, checked.diagnosis.checked).problems
    return new_errors(now, [e for e in checked.remaining_errors if e.severity is Severity.ERROR])


def without_advice(text: str) -> str:
    """The text, less what only the user can act on, such as a longer timeout."""
    for advice in Advice:
        text = text.replace(f"; {advice}", "")
    return text


def relevant_hypotheses(sequent: Sequent) -> list[Formula]:
    """The axioms and invariants that share most names with the goal, then the event's own."""
    names = free_names(sequent.goal).keys()
    shared = sequent.shared.all()

    def overlap(index: int) -> float:
        own = free_names(shared[index]).keys()
        return len(own & names) / len(own | names) if own else 0.0

    nearest = sorted(range(len(shared)), key=overlap, reverse=True)[:_SHARED_HYPOTHESES]
    return [shared[index] for index in sorted(nearest) if overlap(index)] + list(sequent.local)


def explanation_of(workspace: Workspace, result: Result) -> Explanation:
    """Whether the machine, as last checked, can reach the failure."""
    checked, prover = workspace.checked.diagnosis.checked, workspace.task.checker.prover
    found = explained(checked, result.obligation, prover, refuted=result.verdict.refuted)
    return in_view_of(workspace.causes, found)


def _describe(result: Result, workspace: Workspace, in_depth: bool) -> _OpenObligation:
    obligation, verdict = result.obligation, result.verdict
    remarks = [without_advice(verdict.hint)] if verdict.hint else []
    goal = _text(obligation.sequent.goal)
    found = verdict.counterexample
    if found and found.failing and squeezed(found.failing) != squeezed(goal):
        remarks.append(f"false there: {displayable(found.failing)}")
    if (stuck := verdict.impasse) and squeezed(stuck.goal) != squeezed(goal):
        left = " ⊢ ".join(filter(None, [", ".join(stuck.premises), stuck.goal]))
        remarks.append(f"left to prove: {shortened(displayable(left), _FORMULA_LENGTH)}")
    if in_depth:
        remarks += [displayable(line) for line in explanation_of(workspace, result).lines()]
    machine = workspace.checked.diagnosis.checked.machines.get(obligation.component)
    return _OpenObligation(
        obligation.component,
        obligation.name,
        verdict.status,
        _DEMANDS[obligation.kind],
        goal,
        [_text(h) for h in relevant_hypotheses(obligation.sequent)] if in_depth else [],
        _values(obligation, found, machine.variables if machine else ()) if found else "",
        remarks,
    )


def _values(
    obligation: Obligation, counterexample: Counterexample, variables: Iterable[str]
) -> str:
    """The state, with the variables that the goal lacks: a missing guard may be about those."""
    matter = {*variables, *(name for each in obligation.sequent.local for name in free_names(each))}
    first = max(counterexample.relevant, _VALUES)
    rest = [pair for pair in counterexample.values[first:] if pair[0] in matter]
    shown = (*counterexample.values[:first], *rest[:_NAMES])
    shown += after_values(obligation, counterexample.values)
    return ", ".join(f"{name} = {shortened(displayable(value), 200)}" for name, value in shown)


def _text(formula: Formula) -> str:
    return shortened(displayable(to_text(formula)), _FORMULA_LENGTH)
