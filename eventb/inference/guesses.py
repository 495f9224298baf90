"""What someone's guesses at invariants are worth, and what they still lack."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from eventb.explore import Trace, system_of
from eventb.formula import Formula, free_names
from eventb.inference.candidates import Candidates
from eventb.inference.inference import Inference, infer
from eventb.inference.language.signature import MachineSignature
from eventb.inference.proof import Goal, HelperLemma, Proof
from eventb.inference.remainder import counterexample_text, values_text
from eventb.inference.runs import Reached, Runs
from eventb.inference.strengthening import Strengthening
from eventb.pog import Obligation
from eventb.prover import Prover
from eventb.repair.budget import Budget
from eventb.static import CheckedProject


@dataclass
class GuessReview:
    reached: tuple[Obligation, Trace] | None = None
    """A run that breaks one of the POs. Then no guess can help, and none is reviewed."""
    false: dict[Formula, str] = field(default_factory=dict)
    """The guesses that a reachable state refutes, each with that state."""
    not_inductive: dict[Formula, str] = field(default_factory=dict)
    """Those that no run refuted and that are not proved, each with the reason."""
    inductive: list[Formula] = field(default_factory=list)
    """The largest group that is proved to be kept by every event."""
    closed: list[Obligation] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)
    """The name of each PO that this group leaves open, with where it fails."""
    completion: Inference = field(default_factory=Inference)
    """If some are missing: what the inference makes of the guesses that were not refuted."""


def review(
    checked: CheckedProject,
    name: str,
    failing: Sequence[Obligation],
    guesses: Sequence[Formula],
    prover: Prover,
    budget: Budget,
) -> GuessReview:
    """The review of guesses for the named machine, whose open POs are `failing`."""
    machine, found = checked.machines[name], GuessReview()
    signature = MachineSignature(machine, failing)
    runs = Runs(signature, failing)
    try:
        if system_of(machine).faithful:
            runs.start()
    except Reached as reached:
        return GuessReview((reached.obligation, reached.trace))
    for guess in guesses:
        for table in runs.tables:
            if where := table.where(guess, False):
                state = table.states[where.bit_length() - 1]
                found.false[guess] = ", ".join(values_text(machine, state, list(free_names(guess))))
    standing = [guess for guess in dict.fromkeys(guesses) if guess not in found.false]
    proof = Proof(machine, failing, prover)
    search = Strengthening(proof, Candidates(signature, runs, budget), runs, budget)
    search.assume(standing)
    kept = search.inductive(budget)

    def failure(goal: Goal, lemmas: Sequence[HelperLemma]) -> str:
        state = next(proof.known_failures(goal, lemmas), None)
        if state is None:
            return "is undecided."
        return f"fails {counterexample_text(signature, runs, goal.sequent, state)}"

    found.inductive = [lemma.formula for lemma in kept]
    for lemma in (each for each in search.lemmas if each not in kept):
        unproved = (goal for goal in lemma.goals if not proof.is_proved(goal, kept))
        goal = max(unproved, key=lambda each: bool(each.counterexamples), default=None)
        what = f"its step in {goal.event}" if goal and goal.event else "its well-definedness"
        reason = f"{what} {failure(goal, kept)}" if goal else "there was no time to prove it."
        found.not_inductive[lemma.formula] = reason
    for goal in proof.targets:
        assert isinstance(goal.owner, Obligation)
        if not budget.spent:
            proof.attempt(goal, kept)
        if proof.is_proved(goal, kept):
            found.closed.append(goal.owner)
        else:
            found.missing[goal.owner.name] = failure(goal, kept)
    if found.missing:
        found.completion = infer(checked, failing, prover, budget, guesses=standing)
    return found
