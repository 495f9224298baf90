"""The static errors and open POs of a workspace, as the LLM reads them."""

from dataclasses import dataclass

from eventb.explore import Explanation, explain
from eventb.formula import Formula, displayable, free_names, to_text
from eventb.pog import Obligation, Sequent
from eventb.prover import Counterexample
from eventb.refuter import after_values
from eventb.repair import Result
from prompts import render
from tools.wording import key_text, problem_text, shortened, squeezed
from tools.workspace import Workspace

_SHARED_HYPOTHESES = 8
_VALUES = 12
_NAMES = 40
_FORMULA_LENGTH = 600


@dataclass(frozen=True)
class _OpenObligation:
    component: str
    name: str
    status: str
    goal: str
    hypotheses: list[str]
    counterexample: str
    remarks: list[str]


def findings_text(workspace: Workspace, *, detailed: int = 8, in_depth: bool = False) -> str:
    """The machine at hand comes first. Past `detailed` POs, only names are given."""
    checked, machine = workspace.checked, workspace.machine
    errors = sorted(checked.remaining_errors, key=lambda error: error.component != machine)
    results = sorted(checked.remaining, key=lambda result: result.obligation.component != machine)
    others = [key_text(result.obligation.key) for result in results[detailed:]]
    targets = {result.obligation.key for result in results}
    undecided = [
        result.obligation.name
        for key, result in checked.diagnosis.results.items()
        if key[0] == machine and key not in targets and not result.verdict.proved
    ]
    return render(
        "findings",
        stale=workspace.stale,
        errors=[problem_text(error) for error in errors[: 3 * detailed]],
        more_errors=len(errors[3 * detailed :]),
        obligations=[
            _describe(result, workspace if in_depth else None) for result in results[:detailed]
        ],
        others=others[:_NAMES],
        unnamed=len(others[_NAMES:]),
        undecided=undecided[:_NAMES],
    )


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
    return explain(checked, result.obligation, prover, refuted=result.verdict.refuted)


def _describe(result: Result, in_depth: Workspace | None) -> _OpenObligation:
    obligation, verdict = result.obligation, result.verdict
    remarks = [verdict.hint] if verdict.hint else []
    goal = _text(obligation.sequent.goal)
    found = verdict.counterexample
    if found and found.failing and squeezed(found.failing) != squeezed(goal):
        remarks.append(f"false there: {displayable(found.failing)}")
    if in_depth:
        remarks += [displayable(line) for line in explanation_of(in_depth, result).lines()]
    return _OpenObligation(
        obligation.component,
        obligation.name,
        verdict.status,
        goal,
        [_text(h) for h in relevant_hypotheses(obligation.sequent)] if in_depth else [],
        _values(obligation, found) if found else "",
        remarks,
    )


def _values(obligation: Obligation, counterexample: Counterexample) -> str:
    shown = counterexample.values[: max(counterexample.relevant, _VALUES)]
    shown += after_values(obligation, counterexample.values)
    return ", ".join(f"{name} = {shortened(displayable(value), 200)}" for name, value in shown)


def _text(formula: Formula) -> str:
    return shortened(displayable(to_text(formula)), _FORMULA_LENGTH)
