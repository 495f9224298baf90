"""Failures that lie many steps away are reached, or else nobody is blamed."""

import pytest

from eventb.explore import Blame, Reach, explain, survey
from eventb.pog import obligations
from tests.eventb.explore.machines import context, event, machine, sound

NOISE = event("tick", "", "t ≔ t + 1"), event("tock", "", "u ≔ u + t")


def noisy(variables, invariants, start, *events, head="m"):
    """With counters that never end, so that no search is exhausted."""
    invariants, start = f"{invariants} ;; t ∈ ℕ ;; u ∈ ℕ", f"{start} ;; t ≔ 0 ;; u ≔ 0"
    return machine(f"{variables} t u", invariants, start, *NOISE, *events, head=head)


def explained(text, name, prover):
    project = sound(text)
    [obligation] = [each for each in obligations(project, "m") if each.name == name]
    return explain(project, obligation, prover)


UP = event("up", "", "x ≔ x + 1")
JOIN = event("up", "p ∈ P ;; p ∉ s", "s ≔ s ∪ {p}", "p")
COUNTED_JOIN = event("up", "p ∈ P ;; p ∉ s", "s ≔ s ∪ {p} ;; x ≔ x + 1", "p")
PEOPLE = context(sets="P", axioms="finite(P)")
DEEP = {
    "range": noisy("x", "x ∈ 0‥1000", "x ≔ 0", UP),
    "listed": noisy("x", f"x ∈ {{{', '.join(map(str, range(100)))}}}", "x ≔ 0", UP),
    "falling": noisy("x", "x ∈ ℕ", "x ≔ 1000", event("up", "", "x ≔ x − 1")),
    "constant": context("cap", "cap = 1000") + noisy("x", "x ≤ cap", "x ≔ 0", UP, head="m sees c"),
    "two steps a turn": noisy(
        "x b",
        "x ≤ 255 ;; b ∈ BOOL",
        "x ≔ 0 ;; b ≔ FALSE",
        event("ask", "b = FALSE", "b ≔ TRUE"),
        event("up", "b = TRUE", "b ≔ FALSE ;; x ≔ x + 1"),
    ),
    "sum": noisy(
        "x y",
        "x + y ≤ 500",
        "x ≔ 0 ;; y ≔ 0",
        event("up", "x < 300", "x ≔ x + 1"),
        event("other", "y < 300 ;; x + y < 500", "y ≔ y + 1"),
    ),
    "capacity": PEOPLE + machine("s", "s ⊆ P ∧ card(s) ≤ 20", "s ≔ ∅", JOIN, head="m sees c"),
    "counted members": PEOPLE
    + machine("x s", "x ≤ 20 ;; s ⊆ P", "x ≔ 0 ;; s ≔ ∅", COUNTED_JOIN, head="m sees c"),
    "table": PEOPLE
    + noisy(
        "f",
        "f ∈ P → 0‥100",
        "f ≔ P × {0}",
        event("up", "p ∈ P", "f(p) ≔ f(p) + 1", "p"),
        head="m sees c",
    ),
}


@pytest.mark.parametrize("case", DEEP)
def test_a_deep_failure_is_reached(prover, case):
    why = explained(DEEP[case], "up/inv1/INV", prover)
    assert (why.blame, why.finding.reach) == (Blame.EVENT, Reach.FOUND)
    assert why.trace.steps[-1].event == "up"


def test_each_of_ten_counters_overflows(prover):
    names = [f"v{n}" for n in range(10)]
    text = machine(
        " ".join(names),
        " ;; ".join(f"{name} ∈ 0‥{3 + n}" for n, name in enumerate(names)),
        " ;; ".join(f"{name} ≔ 0" for name in names),
        *(event(f"e{name}", "", f"{name} ≔ {name} + 1") for name in names),
    )
    assert explained(text, "ev9/inv10/INV", prover).finding.reach is Reach.FOUND


def test_a_search_that_hits_its_bound_blames_nobody(prover):
    why = explained(machine("x", "x ∈ 0‥5000", "x ≔ 0", UP), "up/inv1/INV", prover)
    assert (why.blame, why.finding.reach) == (Blame.UNKNOWN, Reach.BOUNDED)
    assert "not known" in why.verdict
    assert "does not reach" not in why.verdict


def test_sets_too_small_for_a_count_blame_nobody(prover):
    text = context("cap", "cap > 100 ;; finite(P)", sets="P") + machine(
        "x s", "x ≤ cap ;; s ⊆ P", "x ≔ 0 ;; s ≔ ∅", COUNTED_JOIN, head="m sees c"
    )
    assert explained(text, "up/inv1/INV", prover).blame is Blame.UNKNOWN


def test_the_middle_of_a_long_trace_is_counted(prover):
    lines = explained(machine("x", "x ≤ 99", "x ≔ 0", UP), "up/inv1/INV", prover).lines()
    assert (len(lines), lines[16], lines[-1]) == (32, "…. up ×71", "100. up: x = 100")


def test_an_event_that_needs_a_large_set_is_not_called_dead(prover):
    full = event("full", "x = 12")
    text = PEOPLE + machine(
        "x s", "x ∈ ℕ ;; s ⊆ P", "x ≔ 0 ;; s ≔ ∅", COUNTED_JOIN, full, head="m sees c"
    )
    assert "dead-event" not in {problem.code for problem in survey(sound(text), prover).problems}
