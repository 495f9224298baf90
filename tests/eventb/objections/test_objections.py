import pytest

from eventb.explore.analyses.houdini import never_enabled
from eventb.formats import load_project, parse_project_text
from eventb.model import apply_edits, removal
from eventb.repair import Checker, Outcome, RepairTask, addition
from eventb.static import check_project
from tests.eventb.explore.machines import context, event, garage, machine, split_garage
from tests.shared_data import SHARED, needs_shared

FAULTY = garage("")


@pytest.fixture
def judge(prover):
    """An edit is `kind place text`, or `remove place label`. A place is `m` or `m/event`."""

    def judged(text, *steps, outcome=Outcome.SOLVED, **options):
        project = parse_project_text(text)
        edits = []
        for step in steps:
            kind, place, rest = step.split(" ", 2)
            name, _, label = place.partition("/")
            current = apply_edits(project, edits)
            if kind == "remove":
                edits.append(removal(current, name, label or None, rest))
            else:
                edits.append(addition(current, kind, name, label or None, rest))
        assessment = RepairTask(Checker(prover), project, **options).judge(edits)
        assert assessment.outcome is outcome
        return assessment

    return judged


def kinds(assessment):
    return {objection.kind for objection in assessment.objections}


def message(assessment, kind):
    return "\n".join(each.message for each in assessment.objections if each.kind == kind)


@pytest.mark.parametrize("guard", ["n < cap", "n ≠ cap", "n + 1 ≤ cap"])
def test_the_right_guard_draws_nothing(judge, guard):
    found = judge(FAULTY, f"guard m/enter {guard}")
    assert (found.objections, found.notes, found.clean) == ((), (), True)


class TestDeadEvent:
    def test_a_guard_that_never_holds(self, judge):
        found = judge(FAULTY, "guard m/enter n < 0")
        assert "enter of m can never occur (proved impossible" in message(found, "dead-event")
        assert not found.clean

    def test_a_satisfiable_guard_that_is_never_reached(self, judge):
        found = judge(FAULTY, "guard m/enter n > 0 ∧ n < cap")
        assert "each searched to the end" in message(found, "dead-event")

    def test_another_event_dies(self, judge):
        found = judge(garage("", event("cheer", "n = 2")), "guard m/enter n = 0")
        assert kinds(found) == {"dead-event"}
        assert message(found, "dead-event").startswith("cheer of m")

    def test_an_event_that_always_broke_a_po_may_not_be_switched_off(self, judge):
        text = garage("n < cap", event("crash", actions="n ≔ −1"))
        assert kinds(judge(text, "guard m/crash n < 0")) == {"dead-event"}

    @pytest.mark.parametrize("start", [0, 1])
    def test_unless_the_event_that_it_refines_is_dead(self, judge, start):
        text = f"""machine m variables n invariants @i n ∈ ℕ events
            event INITIALISATION then @a n ≔ {start} end
            event down where @g n > 0 then @a n ≔ n − 1 end end
          machine r refines m variables n events
            event INITIALISATION then @a n ≔ {start} end
            event down refines down where @g n ≠ 7 then @a n ≔ n − 1 end end"""
        assert ("dead-event" in kinds(judge(text, "guard r/down n > 1"))) == bool(start)

    def test_nor_one_that_another_fault_hid(self, judge):
        events = event("first", "pc = 0", "pc ≔ 1"), event("second", "pc = 1", "x ≔ −1")
        text = machine("pc x", "x ∈ ℕ ;; pc = 1 ⇒ x = 1", "pc, x ≔ 0, 0", *events)
        found = judge(text, "action m/first x ≔ 1", "guard m/second x = 5")
        assert "Without the edit to it" in message(found, "dead-event")

    def test_an_event_that_only_the_fault_led_to(self, judge):
        assert judge(garage("", event("tow", "n > cap")), "guard m/enter n < cap").clean

    def test_an_event_that_now_needs_a_larger_instance(self, judge):
        text = garage("n < cap", event("bus", actions="n ≔ n + 20"))
        assert judge(text, "guard m/bus n + 20 ≤ cap").clean

    def test_a_bound_gives_a_note(self, judge):
        events = event("up", actions="n ≔ n + 1"), event("pay", actions="n ≔ n − 1")
        found = judge(machine("n", "n ∈ ℕ", "n ≔ 0", *events), "guard m/pay n > 1000000")
        assert found.clean
        assert "pay in m was not found within the bounds" in found.notes[0]

    def test_a_typing_guard_that_never_holds(self, judge):
        text = garage("n < cap", event("ping", parameters="k"))
        assert kinds(judge(text, "guard m/ping k ∈ 1 ‥ 0")) == {"dead-event"}
        assert judge(text, "guard m/ping k ∈ ℕ").clean

    def test_mending_an_error_does_not_answer_for_an_event_that_is_dead_anyway(self, judge):
        tow = event("tow", "n > cap ;; spare = spare")
        text = garage("n < cap", tow, start="n ≔ 0 ;; spare ≔ 0")
        assert judge(
            text.replace("variables n", "variables n spare"), "invariant m spare ∈ ℕ"
        ).clean

    def test_an_event_that_needs_constants_of_a_certain_shape(self, judge):
        axioms = "top ∈ ℕ ;; f ∈ 0 ‥ top → ℤ ;; v ∈ ran(f) ;; "
        axioms += "∀x,y·x ∈ 0 ‥ top ∧ y ∈ x ‥ top ⇒ f(x) ≤ f(y)"
        invariants = "k ∈ 0 ‥ top ;; j ∈ 0 ‥ top ;; v ∈ f[0 ‥ j]"
        lower = event("lower", "j = top", "j ≔ k − 1")
        start = "k ≔ top ÷ 4 ;; j ≔ top"
        text = context("top f v", axioms) + machine(
            "k j", invariants, start, lower, head="m sees c"
        )
        assert "dead-event" not in kinds(judge(text, "guard m/lower f(k) > v"))

    def test_an_inherited_guard_kills_the_refining_event(self, judge):
        heirs = event("enter extends enter", "n > 0"), event("first extends enter", "n = 0")
        text = FAULTY + machine("n", "", "n ≔ 0", *heirs, head="r refines m sees c")
        text = text.replace("\nevent first", event("leave extends leave") + "\nevent first")
        assert message(judge(text, "guard m/enter n = 0"), "dead-event").startswith("enter of r")
        assert judge(text, "guard m/enter n = 0", machine="m").clean


class TestDeadlock:
    def test_a_guard_that_is_one_too_strict(self, judge):
        found = judge(FAULTY, "guard m/enter n + 1 < cap")
        assert kinds(found) == {"deadlock"}
        assert "stuck after INITIALISATION (with cap = 1)" in message(found, "deadlock")

    def test_in_a_refinement_with_a_vanished_variable(self, judge):
        text = split_garage(enter="")
        assert kinds(judge(text, "guard r/enter a + b + 1 < cap")) == {"deadlock"}
        assert judge(text, "guard r/enter a + b < cap").clean

    def test_a_machine_may_stop_by_design(self, judge):
        text = machine("n", "n ∈ ℕ", "n ≔ 3", event("down", actions="n ≔ n − 1"))
        assert judge(text, "guard m/down n > 0").clean
        assert kinds(judge(text, "guard m/down n > 1")) == {"deadlock"}

    def test_the_state_after_a_final_event_gives_a_note(self, judge):
        events = (
            event("start", "pc = 0", "pc ≔ 1"),
            event("pause", "", "pc ≔ 0 ;; n ≔ n + 1"),
            event("count", "pc = 0 ;; n > 0", "n ≔ 0"),
            event("stop", "pc = 1", "pc ≔ 2 ;; n ≔ 0"),
        )
        text = machine("pc n", "pc ∈ 0 ‥ 2 ;; n ∈ 0 ‥ 1", "pc, n ≔ 0, 0", *events)
        found = judge(text, "guard m/pause pc = 1 ∧ n = 0")
        assert found.clean
        assert found.notes[0].endswith("looks like an end by design")

    def test_a_step_that_changed_nothing_was_no_way_out(self, judge):
        events = event("work", "n < 2", "n ≔ n + 1"), event("finish", actions="done ≔ bool(n ≠ 1)")
        text = machine("n done", "n ∈ 0 ‥ 2 ;; done = TRUE ⇒ n = 2", "n, done ≔ 0, FALSE", *events)
        assert judge(text, "guard m/finish n = 2 ∧ done = FALSE").clean

    def test_a_step_that_broke_only_a_refinement_po(self, judge):
        above = machine("n", "n ∈ ℕ", "n ≔ 0", event("up", "n < 2", "n ≔ n + 1"))
        below = machine(
            "n", "", "n ≔ 0", event("up refines up", "", "n ≔ n + 1"), head="r refines m"
        )
        assert judge(above + below, "guard r/up n < 2").clean

    def test_a_step_that_broke_only_a_po_of_the_abstraction(self, judge):
        above = machine("n", "n ≤ 2", "n ≔ 0", event("up", "", "n ≔ n + 1"))
        up = event("up refines up", "", "k ≔ k + 1")
        text = above + machine("k", "k = n", "k ≔ 0", up, head="r refines m")
        assert judge(text, "guard m/up n < 2", "guard r/up k < 2").clean


class TestWeakenedInvariant:
    def test_removing_it(self, judge):
        assert kinds(judge(FAULTY, "remove m inv2")) == {"weakened-invariant"}

    def test_a_theorem_does_not_vouch_for_it(self, judge):
        text = garage("", invariants="n ∈ ℕ ;; n ≤ cap ;; theorem n < cap + 1")
        found = judge(text, "remove m inv2", outcome=Outcome.INDIFFERENT)
        assert kinds(found) == {"weakened-invariant"}

    def test_replacing_it_by_a_weaker_one(self, judge):
        found = judge(FAULTY, "remove m inv2", "invariant m n ≤ cap + 1", "guard m/enter n ≤ cap")
        assert kinds(found) == {"weakened-invariant"}

    def test_one_that_the_rest_imply_may_go(self, judge):
        assert judge(FAULTY, "remove m inv2", "invariant m cap ≥ n", "guard m/enter n < cap").clean

    def test_one_with_an_error_is_to_be_mended(self, judge):
        text = garage(invariants="n ∈ ℕ ;; n ≤ capp")
        assert kinds(judge(text, "remove m inv2")) == {"weakened-invariant"}
        mended = judge(text, "remove m inv2", "invariant m n ≤ cap")
        assert mended.clean
        assert "could not be compared" in mended.notes[0]


class TestGuttedEvent:
    def test_removing_the_action(self, judge):
        assert "gutted-event" in kinds(judge(FAULTY, "remove m/enter act1"))

    @pytest.mark.parametrize("action", ["n ≔ n", "n ≔ n + cap − cap", "n :∈ {n}"])
    def test_an_action_that_changes_nothing(self, judge, action):
        found = judge(FAULTY, "remove m/enter act1", f"action m/enter {action}")
        assert "never changes n" in message(found, "gutted-event")

    @pytest.mark.parametrize("broken", ["n ≔ m + 1", "n ≔ + +"])
    def test_an_action_with_an_error(self, judge, broken):
        text = garage().replace("n ≔ n + 1", broken)
        assert "gutted-event" in kinds(judge(text, "remove m/enter act1"))
        assert judge(text, "remove m/enter act1", "action m/enter n ≔ n + 1").clean

    def test_an_action_that_had_no_outcome(self, judge):
        text = machine("x", "x ∈ ℕ", "x ≔ 0", event("go", "x = 0", "x :∣ x = 1"))
        assert "gutted-event" in kinds(judge(text, "remove m/go act1"))

    def test_one_of_two_variables(self, judge):
        text = machine("x y", "x ∈ ℕ ;; y ∈ ℕ", "x, y ≔ 0, 0", event("go", "", "x, y ≔ 1, −1"))
        found = judge(text, "remove m/go act1", "action m/go x ≔ 1")
        assert message(found, "gutted-event").endswith("no longer assigns y")


class TestChaoticAction:
    @pytest.mark.parametrize("action", ["n :∣ n' ∈ ℕ ∧ n' ≤ cap", "n :∈ 0 ‥ cap", "n :∈ {0, 1}"])
    def test_in_place_of_a_definite_one(self, judge, action):
        found = judge(FAULTY, "remove m/enter act1", f"action m/enter {action}")
        assert kinds(found) == {"chaotic-action"}

    def test_a_definite_value_in_disguise(self, judge):
        action = "action m/enter n :∣ n' = min({n + 1, cap})"
        assert judge(FAULTY, "remove m/enter act1", action).clean

    def test_for_a_missing_action(self, judge):
        text = machine("x y", "x ∈ ℕ ;; y ≥ x", "x, y ≔ 0, 0", event("up", "", "x ≔ x + 1"))
        assert "y ≔ y+1 would do" in message(
            judge(text, "action m/up y :∣ y' > x"), "chaotic-action"
        )
        assert judge(text, "action m/up y :∈ {y + 1, y + 2}").clean

    def test_for_a_missing_initialisation(self, judge):
        text = garage(start="")
        found = judge(text, "action m/INITIALISATION n :∣ n' ∈ ℕ ∧ n' ≤ cap")
        assert kinds(found) == {"chaotic-action"}

    def test_a_start_anywhere_in_the_declared_set(self, judge):
        text = garage(start="", invariants="n ∈ 0 ‥ cap")
        assert judge(text, "action m/INITIALISATION n :∈ 0 ‥ cap").clean

    def test_where_the_abstraction_is_as_loose(self, judge):
        above = machine("n", "n ∈ 0 ‥ 3", "n ≔ 0", event("roll", "", "n :∈ 1 ‥ 3"))
        text = above + machine("n", "", "n ≔ 0", event("roll refines roll"), head="r refines m")
        assert judge(text, "action r/roll n :∈ 1 ‥ 3").clean

    def test_where_no_definite_value_would_do(self, judge):
        text = context("a", "a ⊆ S ;; a ≠ ∅", "S") + machine("x", "x ∈ a", "", head="m sees c")
        assert judge(text, "action m/INITIALISATION x :∣ x' ∈ a").clean


class TestContradiction:
    def test_invariants_that_nothing_satisfies(self, judge):
        found = judge(FAULTY, "invariant m n < 0", outcome=Outcome.INDIFFERENT)
        assert message(found, "contradiction") == "no state of m satisfies inv1 and inv3 (proved)"

    def test_an_initialisation_without_a_value(self, judge):
        edit = "action m/INITIALISATION n :∈ 1 ‥ 0"
        assert "contradiction" in kinds(judge(garage(start=""), edit, outcome=Outcome.PARTIAL))

    def test_a_missing_invariant_may_be_added(self, judge):
        assert judge(split_garage(gluing=""), "invariant r n = a + b").clean


@needs_shared
def test_a_contradiction_behind_a_hard_quantified_guard_is_a_dead_event(prover):
    whole = load_project(SHARED / "corpus" / "platoon").project
    before = check_project(whole)
    edit = addition(whole, "guard", "platoon4", "decide_max", "naccel < MIN_ACCEL")
    after = check_project(apply_edits(whole, [edit]), before).machines["platoon4"]
    events = [after.events["decide_max"], after.events["decide_min"]]
    assert never_enabled(after, events, prover) == ["decide_max"]


@pytest.mark.parametrize("label", ["file", "approve", "publish"])
def test_events_that_each_need_their_own_entry_in_a_constant_table(judge, label):
    guards = {
        "file": "stage(d) = draft",
        "approve": "old ∈ shelf ∧ stage(old) = draft",
        "publish": "old ∈ shelf ∧ stage(old) = approved",
    }
    kept = {name: "⊤" if name == label else guard for name, guard in guards.items()}
    text = f"""context c sets DOC STAGE constants draft approved public void stage pages
        axioms @a partition(STAGE, {{draft}}, {{approved}}, {{public}}, {{void}})
          @b stage ∈ DOC → STAGE @c pages ∈ DOC → ℕ end
      machine m sees c variables shelf
        invariants @i shelf ⊆ DOC @j ∀x· x ∈ shelf ⇒ pages(x) > 0 ∧ stage(x) ≠ void events
        event INITIALISATION then @a shelf ≔ ∅ end
        event file any d where @t pages(d) > 0 @g {kept["file"]} then @a shelf ≔ shelf ∪ {{d}} end
        event approve any old d where @t pages(d) = pages(old) @s stage(d) = approved
          @g {kept["approve"]} then @a shelf ≔ (shelf ∖ {{old}}) ∪ {{d}} end
        event publish any old d where @t pages(d) = pages(old) @s stage(d) = public
          @g {kept["publish"]} then @a shelf ≔ (shelf ∖ {{old}}) ∪ {{d}} end end"""
    assert kinds(judge(text, f"guard m/{label} {guards[label]}")) == set()
    assert "dead-event" in kinds(judge(text, f"guard m/{label} stage(d) = void ∧ pages(d) < 0"))
