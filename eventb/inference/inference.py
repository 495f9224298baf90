"""The invariants that prove a machine's open POs, as edits; or why there are none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from eventb.drafting.spelling import spelled
from eventb.evaluator import State
from eventb.explore import (
    Blame,
    Explanation,
    Finding,
    Reach,
    Trace,
    explain,
    listed,
    system_of,
)
from eventb.formula import Formula, to_text
from eventb.inference.candidates import Candidates
from eventb.inference.language.signature import MachineSignature
from eventb.inference.language.wording import Wording, partiality
from eventb.inference.proof import Goal, HelperLemma, Proof
from eventb.inference.remainder import counterexample_text
from eventb.inference.runs import Reached, Runs
from eventb.inference.strengthening import Strengthening
from eventb.model import INITIALISATION, Edit, apply_edits, free_label
from eventb.pog import Obligation
from eventb.prover import Prover
from eventb.repair.budget import Budget
from eventb.static import CheckedMachine, CheckedProject

_AT_FIRST = 16, 2
"""How many lemmas are taken up, or given up, before a run to the failure is sought harder."""
_AT_MOST = 120, 30
_MOST_PURSUED = 2
_MOST_UNDECIDED = 4
_MOST_SHOWN = 6


@dataclass(frozen=True, slots=True)
class Invariants:
    """One way to write the invariants that were found."""

    edits: tuple[Edit, ...]
    reason: str
    """Which PO each one serves."""


@dataclass(frozen=True, slots=True)
class Inference:
    wordings: tuple[Invariants, ...] = ()
    """The shortest first. The last has the very formulas that were proved."""
    proves: tuple[Obligation, ...] = ()
    complete: bool = False
    """They prove every PO that was asked for."""
    reached: tuple[Obligation, Trace] | None = None
    """A run that breaks one of the POs."""
    stuck: Obligation | None = None
    """If it is neither: a PO that still has a counterexample."""
    remainder: str = ""
    """That counterexample, in sentences."""


def infer(
    checked: CheckedProject,
    failing: Sequence[Obligation],
    prover: Prover,
    budget: Budget,
    *,
    undecided: Sequence[Obligation] = (),
    guesses: Sequence[Formula] = (),
) -> Inference:
    """What can be found for these open POs of one machine. The answer is kept on the machine.

    The `undecided` POs are proved too where that is easy. The search starts from the `guesses`.
    """
    machine = checked.machines[failing[0].component]
    known = _known(machine)
    key = tuple(po.name for po in failing), tuple(guesses)
    if key not in known:
        try:
            known[key] = _infer(checked, machine, failing, undecided, prover, budget, guesses)
        except Reached as reached:
            known[key] = Inference(reached=(reached.obligation, reached.trace))
    return known[key]


def explained(
    checked: CheckedProject, obligation: Obligation, prover: Prover, *, refuted: bool = True
) -> Explanation:
    """As `explain`, with what the inferences that were made for the machine have settled."""
    made = inferences(checked, obligation.component)
    for each in made:
        if each.complete and each.wordings and obligation.key in {po.key for po in each.proves}:
            proof = "invariants that every event keeps rule it out"
            finding = Finding(Reach.IMPOSSIBLE, proof=proof)
            return Explanation(obligation, Blame.INVARIANTS, finding, refuted=refuted)
    found = explain(checked, obligation, prover, refuted=refuted)
    for po, trace in (each.reached for each in made if each.reached and not found.trace):
        if po.key == obligation.key:
            blame = Blame.EVENT if po.event else Blame.CLAUSE
            return Explanation(obligation, blame, Finding(Reach.FOUND, trace), refuted=refuted)
    return found


def inferences(checked: CheckedProject, component: str) -> list[Inference]:
    """Those that were made for this component so far."""
    machine = checked.machines.get(component)
    return list(_known(machine).values()) if machine else []


def _known(machine: CheckedMachine) -> dict[object, Inference]:
    def none() -> dict[object, Inference]:
        return {}

    return machine.memo.get(none)


def _infer(
    checked: CheckedProject,
    machine: CheckedMachine,
    failing: Sequence[Obligation],
    undecided: Sequence[Obligation],
    prover: Prover,
    budget: Budget,
    guesses: Sequence[Formula],
) -> Inference:
    if not system_of(machine).faithful or any(po.event == INITIALISATION for po in failing):
        return Inference()
    signature = MachineSignature(machine, failing)
    runs = Runs(signature, failing)
    runs.start()
    if not runs.tables:
        return Inference()
    optional = [po for po in undecided if po.event != INITIALISATION][:_MOST_UNDECIDED]
    proof = Proof(machine, [*failing, *optional], prover)
    for goal in proof.targets:
        goal.optional = goal.owner in optional
    searching = budget.share(2)
    candidates = Candidates(signature, runs, searching)
    search = Strengthening(proof, candidates, runs, searching)
    search.assume([each for each in guesses if not runs.tables[0].where(each, False)])
    search.run(*_AT_FIRST)
    if not search.has_succeeded:
        _seek_failure(checked, proof, runs, prover, searching)
    search.run(*_AT_MOST)
    inductive = search.inductive(budget)
    closed = [goal for goal in proof.targets if proof.is_proved(goal, inductive)]
    lemmas = search.needed(inductive, closed, budget)
    groups = [list(_merged(lemmas, candidates.wording)), [(x.formula, [x]) for x in lemmas]]
    wordings = dict.fromkeys(_written(checked, machine, each) for each in groups if lemmas)
    left = [goal for goal in proof.targets if goal not in closed and not goal.optional]
    proves = tuple(goal.owner for goal in closed if isinstance(goal.owner, Obligation))
    found = Inference(tuple(wordings), proves, not left)
    for goal in left:
        assert isinstance(goal.owner, Obligation)
        if state := search.stuck.get(goal) or next(proof.known_failures(goal, inductive), None):
            spare = [each.formula for each in inductive if each not in lemmas]
            remainder = _remainder(signature, runs, goal, state, spare)
            return replace(found, stuck=goal.owner, remainder=remainder)
    return found


def _seek_failure(
    checked: CheckedProject, proof: Proof, runs: Runs, prover: Prover, budget: Budget
) -> None:
    """Raises `Reached` if a longer search finds a run to a failure. Then no effort would help."""
    events = {goal.event: goal for goal in reversed(proof.targets) if not goal.optional}
    for goal in list(events.values())[::-1][:_MOST_PURSUED]:
        assert isinstance(goal.owner, Obligation)
        if budget.spent:
            return
        found = explain(checked, goal.owner, prover, refuted=False)
        if found.trace:
            raise Reached(goal.owner, found.trace)
        if goal.counterexamples and not (found.finding and found.finding.ruled_out):
            runs.pursue(goal.counterexamples[0])


def _merged(
    lemmas: Sequence[HelperLemma], wording: Wording
) -> Iterator[tuple[Formula, list[HelperLemma]]]:
    for place in dict.fromkeys(lemma.place for lemma in lemmas):
        here = [lemma for lemma in lemmas if lemma.place == place]
        yield from ((each.formula, [each]) for each in here if not each.candidate.clause)
        owners = {each.candidate.clause: each for each in here if each.candidate.clause}
        for formula, clauses in wording.merged(list(owners)):
            yield formula, [owners[clause] for clause in clauses]


def _written(
    checked: CheckedProject,
    machine: CheckedMachine,
    groups: list[tuple[Formula, list[HelperLemma]]],
) -> Invariants:
    project, labels = checked.project, dict[HelperLemma, str]()
    edits = []
    groups = sorted(groups, key=lambda group: (group[1][0].place, partiality(group[0])))
    for formula, lemmas in groups:
        label = free_label(project, "invariant", machine.name, None)
        before = next((each.label for each in machine.invariants[lemmas[0].place :]), None)
        text = spelled(formula, machine.source)
        edits.append(Edit("add", "invariant", machine.name, None, label, text, before))
        project = apply_edits(project, edits[-1:])
        labels.update(dict.fromkeys(lemmas, label))

    def name_of(goal: Goal | None) -> str | None:
        if goal is None or isinstance(goal.owner, Obligation):
            return goal.owner.name if goal and isinstance(goal.owner, Obligation) else None
        label = labels.get(goal.owner)
        return label and (f"{goal.event}/{label}/INV" if goal.event else f"{label}/WD")

    served: dict[str, list[str]] = {}
    for _, lemmas in groups:
        if name := next(filter(None, (name_of(each.serves) for each in lemmas)), None):
            served.setdefault(name, []).append(f"@{labels[lemmas[0]]}")
    needs = "; ".join(f"{name} needs {listed(own)}" for name, own in served.items())
    return Invariants(tuple(edits), needs or "the proof needs them")


def _remainder(
    signature: MachineSignature, runs: Runs, goal: Goal, state: State, spare: Sequence[Formula]
) -> str:
    assert isinstance(goal.owner, Obligation)
    text = (
        f"{goal.owner.name} still fails {counterexample_text(signature, runs, goal.sequent, state)}"
    )
    if spare:
        shown = "; ".join(to_text(each, spaced=True) for each in spare[:_MOST_SHOWN])
        text += f" These hold, but are not enough: {shown}."
    return text
