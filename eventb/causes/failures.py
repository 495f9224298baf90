"""How open POs fail: the runs that reach them, and one failure in words a reviewer can check."""

from collections.abc import Sequence

from eventb.evaluator import State, holds
from eventb.explore import Blame, Explanation, Trace, brief, explain
from eventb.formula import Assignment, Formula, free_names, to_text
from eventb.inference import explained
from eventb.pog import Kind, Obligation
from eventb.prover import Prover
from eventb.repair import Result
from eventb.repair.budget import Budget
from eventb.static import CheckedMachine, CheckedProject

_MOST_EXPLAINED = 3
_LONGEST_CLAUSE = 100
_LONGEST_VALUES = 200
_PHRASES = {
    Kind.GRD: "{step} can occur{where}, though the abstract guard {clause} is false",
    Kind.SIM: "{step}{where} does not do what the abstract action {clause} does",
    Kind.WD: "{clause} is ill defined for {step}{where}",
    Kind.FIS: "{clause} has no outcome for {step}{where}",
}


def worth_explaining(results: Sequence[Result]) -> list[Result]:
    """The few of these open POs that are searched for a way to their failure, refuted first."""
    return sorted(results, key=lambda each: not each.verdict.refuted)[:_MOST_EXPLAINED]


def explanations(
    checked: CheckedProject, results: Sequence[Result], prover: Prover, budget: Budget
) -> list[Explanation]:
    """Those of a few of these open POs. They end with the first that blames the event."""
    found: list[Explanation] = []
    for each in worth_explaining(results):
        if budget.spent or (found and found[-1].blame is Blame.EVENT):
            break
        found.append(explained(checked, each.obligation, prover, refuted=each.verdict.refuted))
    return found


def failure_among(checked: CheckedProject, results: Sequence[Result], prover: Prover) -> str:
    """How one of these open POs fails: on a run if one is found, else in a counterexample."""
    ordered = worth_explaining(results)
    for result in (each for each in ordered if each.obligation.event):
        found = explain(checked, result.obligation, prover, refuted=result.verdict.refuted)
        shown = found.sibling or found
        if shown.trace:
            return _on_a_run(checked.machines[result.key[0]], shown.obligation, shown.trace)
    name, example = ordered[0].obligation.name, ordered[0].verdict.counterexample
    if example is None:
        return f"{name} is not proved"
    where = _where(dict(example.values[: example.relevant]))
    return f"{name} is false{where}, though no run was found that gets there"


def _on_a_run(machine: CheckedMachine, po: Obligation, trace: Trace) -> str:
    last, step = trace.steps[-1], trace.texts()[-1].call
    clause = _clause(machine, po)
    if po.kind is Kind.INV and clause and not isinstance(clause, Assignment):
        after, names = {**trace.instance.values, **last.state}, free_names(clause)
        if names.keys() <= after.keys() and holds(clause)(after) is False:
            values = brief(_texts(trace, clause, last.state), _LONGEST_VALUES)
            return f"{step} breaks {_quoted(po, clause)}" + f", with {values}" * bool(values)
    before = dict(trace.steps[-2].state) if trace.steps[1:] else {}
    before |= {f"{name}'": value for name, value in last.state.items()}
    where = _where(_texts(trace, po.sequent.goal, before))
    if clause and po.kind in _PHRASES:
        return _PHRASES[po.kind].format(step=step, where=where, clause=_quoted(po, clause))
    return f"{step}{where} breaks {po.name.removeprefix(f'{po.event}/')}"


def _clause(machine: CheckedMachine, po: Obligation) -> Formula | Assignment | None:
    """The invariant, guard or action that the PO is named after."""
    if po.kind is Kind.INV:
        return next((each.formula for each in machine.invariants if each.label == po.label), None)
    own = machine.events[po.event or ""]
    for event in own.abstract if po.kind in (Kind.GRD, Kind.SIM) else (own,):
        clauses: dict[str, Formula | Assignment] = {g.label: g.formula for g in event.guards}
        clauses |= {action.label: action.assignment for action in event.actions}
        if po.label in clauses:
            return clauses[po.label]
    return None


def abstract_clause(machine: CheckedMachine, po: Obligation) -> str:
    """The abstract guard or action that a GRD or SIM PO is about, in words; empty for another."""
    clause = _clause(machine, po) if po.kind in (Kind.GRD, Kind.SIM) else None
    kind = "guard" if po.kind is Kind.GRD else "action"
    return f"the abstract {kind} {_quoted(po, clause)}" if clause else ""


def _quoted(po: Obligation, clause: Formula | Assignment) -> str:
    text = to_text(clause, spaced=True)
    return f"@{po.label} {text}" if len(text) <= _LONGEST_CLAUSE else f"@{po.label}"


def _texts(trace: Trace, formula: Formula, variables: State) -> dict[str, str]:
    """The values of the formula's variables, then of its constants."""
    names = [name for name, node in free_names(formula).items() if not node.is_carrier]
    own = {name: variables[name] for name in names if name in variables}
    return trace.instance.texts(own) | trace.instance.setting(names)


def _where(values: dict[str, str]) -> str:
    text = brief(values, _LONGEST_VALUES)
    return f" where {text}" if text else ""
