import pytest

from eventb.explore import survey
from eventb.formats import load_project
from eventb.static import check_project
from tests.eventb.explore.machines import context, event, garage, machine, sound
from tests.shared_data import SHARED, needs_shared
from tests.small_models import checked


def warnings(text, prover):
    return {(p.code, p.element): p.message for p in survey(sound(text), prover).problems}


def test_a_lively_machine_gets_no_remark(prover):
    found = survey(sound(garage()), prover)
    assert (found.problems, found.notes) == ([], [])


def test_guards_that_contradict_the_invariants_are_proved_dead(prover):
    found = warnings(garage("n < cap", event("tow", "n > cap")), prover)
    assert list(found) == [("dead-event", "tow")]
    assert "proved impossible" in found["dead-event", "tow"]


def test_an_exhausted_search_is_not_called_a_proof(prover):
    found = warnings(garage("n = 0", event("tow", "n = 2")), prover)
    assert "each searched to the end" in found["dead-event", "tow"]
    assert "proved" not in found["dead-event", "tow"]


@pytest.mark.parametrize("guard", ["n = 25", "n > 0 ;; cap = 7 ∗ n", "n = 4 ;; n < cap"])
def test_an_event_that_needs_a_larger_instance_is_not_dead(prover, guard):
    assert warnings(garage("n < cap", event("cheer", guard)), prover) == {}


def test_an_event_is_not_dead_if_only_the_way_to_it_needs_a_larger_instance(prover):
    text = context("cap", "cap ∈ ℕ1") + machine(
        "n full",
        "n ∈ 0 ‥ cap ;; full ∈ BOOL",
        "n ≔ 0 ;; full ≔ FALSE",
        event("enter", "n < cap", "n ≔ n + 1 ;; full ≔ bool(n + 1 = 12)"),
        event("leave", "n > 0", "n ≔ n − 1"),
        event("cheer", "full = TRUE"),
        head="m sees c",
    )
    assert warnings(text, prover) == {}


def test_an_input_is_tried_near_the_numbers_that_guards_test(prover):
    events = event("sense", actions="t :∈ ℕ"), event("alarm", "t > 450")
    found = survey(sound(machine("t", "t ∈ ℕ", "t ≔ 0", *events)), prover)
    assert (found.problems, found.notes) == ([], [])


def test_induction_settles_what_no_search_can_exhaust(prover):
    events = event("up", actions="n ≔ n + 2"), event("low", "n < 0")
    found = warnings(machine("n", "n ∈ ℤ", "n ≔ 0", *events), prover)
    assert "no step enables it" in found["dead-event", "low"]


def test_events_that_wait_for_each_other_are_dead_together(prover):
    events = (
        event("tick", actions="n ≔ n + 1"),
        event("ask", "told = TRUE ;; n > 2", "asked ≔ TRUE"),
        event("tell", "asked = TRUE ;; n > 3", "told ≔ TRUE"),
    )
    typing, start = "n ∈ ℕ ;; asked ∈ BOOL ;; told ∈ BOOL", "n, asked, told ≔ 0, FALSE, FALSE"
    found = warnings(machine("n asked told", typing, start, *events), prover)
    assert list(found) == [("dead-event", "ask"), ("dead-event", "tell")]


def test_a_guard_that_is_undefined_at_first_is_not_proved_false(prover):
    events = (
        event("tick", actions="n ≔ n + 1"),
        event("note", "n = 1000000 ;; 0 ∉ dom(f)", "f(0) ≔ 1"),
        event("read", "0 ∈ dom(f) ;; f(0) = 1"),
    )
    assert warnings(machine("n f", "n ∈ ℕ ;; f ∈ ℕ ⇸ ℕ", "n, f ≔ 0, ∅", *events), prover) == {}


def test_a_bound_that_was_hit_gives_a_note(prover):
    events = event("up", actions="n ≔ n + 1"), event("late", "n = 1000000")
    found = survey(sound(machine("n", "n ∈ ℕ", "n ≔ 0", *events)), prover)
    [note] = found.notes
    assert found.problems == []
    assert "late was not found within the bounds" in note


def test_a_false_theorem_kills_no_event(prover):
    events = event("up", actions="n ≔ n + 1"), event("late", "n = 1000000")
    assert warnings(machine("n", "n ∈ ℕ ;; theorem n < 9", "n ≔ 0", *events), prover) == {}


def test_a_deadlock_comes_with_its_steps(prover):
    found = warnings(machine("n", "n ∈ ℕ", "n ≔ 3", event("down", "n > 0", "n ≔ n − 1")), prover)
    assert found == {("deadlock", "down"): "no event can occur after INITIALISATION, down ×3"}


def test_a_parameter_that_was_not_found_is_no_deadlock(prover):
    guess = event("guess", "k ∈ ℕ ;; k ∗ k = 10000", parameters="k")
    assert warnings(machine("n", "n ∈ ℕ", "n ≔ 0", guess), prover) == {}


def test_a_machine_with_errors_is_not_judged(prover):
    found = survey(checked(garage().replace("n ≔ n + 1", "n ≔ m + 1")), prover)
    assert (found.problems, found.notes) == ([], ["m was not explored, because it has errors"])


@needs_shared
@pytest.mark.parametrize(
    ("name", "dead"), [("abrial-brp-f01", True), ("abrial-brp", False), ("abrial-cars", False)]
)
def test_textbook_projects(prover, name, dead):
    project = check_project(load_project(SHARED / "corpus" / name).project)
    found = {(p.component, p.element, p.code) for p in survey(project, prover).problems}
    assert (("b_5", "SND_snd_current_data", "dead-event") in found) if dead else not found
