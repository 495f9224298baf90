from eventb.explore import Blame, Reach, explain
from eventb.pog import obligations
from tests.eventb.explore.machines import context, event, garage, machine, sound, split_garage


def explained(text, component, name, prover, refuted=True):
    project = sound(text)
    [obligation] = [each for each in obligations(project, component) if each.name == name]
    assert prover.prove(obligation.sequent).refuted == refuted
    return explain(project, obligation, prover, refuted=refuted)


def test_a_missing_guard_blames_the_event_with_the_shortest_steps(prover):
    found = explained(garage(""), "m", "enter/inv2/INV", prover)
    assert (found.blame, found.shortest) == (Blame.EVENT, True)
    assert found.lines() == [
        "The failure can be reached, in 2 steps. The event enter is at fault.",
        "with cap = 1",
        "0. INITIALISATION: n = 0",
        "1. enter: n = 1",
        "2. enter: n = 2",
    ]


def test_a_failure_that_needs_a_large_instance_is_found(prover):
    found = explained(garage("n < cap ∨ n = 30"), "m", "enter/inv2/INV", prover)
    assert found.trace.summary() == "INITIALISATION, enter ×31 (with cap = 30)"


def test_the_failing_step_has_the_failing_parameter_and_choice(prover):
    put = event("put", "k ∈ 1 ‥ 3", "n :∈ {0, 2 ∗ k}", "k")
    found = explained(machine("n", "n ∈ 0 ‥ 5", "n ≔ 0", put), "m", "put/inv1/INV", prover)
    assert found.lines()[-1] == "1. put(k = 3): n = 6"


def test_an_ill_defined_step_is_shown_without_an_effect(prover):
    share = event("share", "k ∈ 0 ‥ 1", "n ≔ n ÷ k", "k")
    found = explained(machine("n", "n ∈ ℤ", "n ≔ 4", share), "m", "share/act1/WD", prover)
    assert found.lines()[-1] == "1. share(k = 0)"


def test_a_refinement_is_run_beside_its_abstraction(prover):
    found = explained(split_garage(enter="a < cap"), "r", "enter/grd1/GRD", prover)
    assert found.blame is Blame.EVENT
    assert found.lines()[-2:] == ["2. park: a = 0, b = 1", "3. enter: a = 1, n = 2"]


def test_a_missing_gluing_invariant_blames_the_invariants(prover):
    found = explained(split_garage(gluing=""), "r", "enter/grd1/GRD", prover)
    assert (found.blame, found.finding.reach) == (Blame.INVARIANTS, Reach.EXHAUSTED)
    assert "probably too weak" in found.verdict


def test_an_unreachable_failure_can_be_proved_so(prover):
    events = event("up", actions="x ≔ x + 1"), event("copy", actions="y ≔ x")
    text = machine("x y", "x ∈ ℤ ;; y ∈ ℕ", "x, y ≔ 0, 0", *events)
    found = explained(text, "m", "copy/inv2/INV", prover)
    assert (found.blame, found.finding.reach) == (Blame.INVARIANTS, Reach.IMPOSSIBLE)
    assert "probably" not in found.verdict


def test_a_bound_that_was_hit_is_said(prover):
    text = machine("n", "n ∈ 0 ‥ 1000000", "n ≔ 0", event("up", actions="n ≔ n + 1"))
    found = explained(text, "m", "up/inv1/INV", prover)
    assert found.finding.reach is Reach.BOUNDED
    assert "not found within the bounds" in found.verdict


def test_an_event_that_breaks_another_po_first_is_still_blamed(prover):
    up = event("up", actions="x ≔ x + 1 ;; y ≔ y + 1")
    text = machine("x y", "x ≤ 2 ;; y ≤ 5", "x, y ≔ 0, 0", up)
    found = explained(text, "m", "up/inv2/INV", prover)
    assert (found.blame, found.trace) == (Blame.EVENT, None)
    assert "up does break up/inv1/INV" in found.verdict
    assert found.lines()[-1] == "3. up: x = 3, y = 3"


def test_a_failure_that_needs_many_switches_at_once_is_found(prover):
    names = [f"s{i}" for i in range(20)]
    flips = [event(f"flip_{s}", actions=f"{s} ≔ 1 − {s}") for s in names]
    wanted = " ∧ ".join(f"{name} = {i % 3 % 2}" for i, name in enumerate(names))
    invariants = " ;; ".join([f"on = TRUE ⇒ ¬({wanted})", *(f"{s} ∈ 0 ‥ 1" for s in names)])
    start = " ;; ".join(["on ≔ FALSE", *(f"{name} ≔ 0" for name in names)])
    text = machine(
        " ".join(["on", *names]), invariants, start, *flips, event("go", "", "on ≔ TRUE")
    )
    found = explained(text, "m", "go/inv1/INV", prover)
    assert (found.finding.reach, found.shortest) == (Reach.FOUND, False)


def test_a_wrong_initialisation(prover):
    found = explained(garage(start="n ≔ 4"), "m", "INITIALISATION/inv2/INV", prover)
    assert found.blame is Blame.EVENT
    assert found.lines()[1:] == ["with cap = 1", "0. INITIALISATION: n = 4"]


def test_a_false_theorem_blames_the_clause(prover):
    text = garage(invariants="n ∈ ℕ ;; n ≤ cap ;; theorem n < cap")
    found = explained(text, "m", "inv3/THM", prover)
    assert (found.blame, found.lines()[-1]) == (Blame.CLAUSE, "1. enter: n = 1")


def test_a_po_of_a_context(prover):
    found = explained(context("k", "k ∈ ℕ ;; theorem k > 0"), "c", "axm2/THM", prover)
    assert (found.blame, found.finding) == (Blame.CONTEXT, None)


def test_an_undecided_po_blames_nothing_without_a_trace(prover):
    found = explained(garage(), "m", "enter/inv2/INV", prover, refuted=False)
    assert found.blame is Blame.UNKNOWN
    assert "may well be true" in found.verdict
