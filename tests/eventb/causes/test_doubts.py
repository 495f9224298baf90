"""Edits that close their POs, and the reasons not to write them unasked."""

import pytest

from eventb.causes import doubts_about
from eventb.formats import parse_project_text
from eventb.model import apply_edits, removal
from eventb.repair import Checker, RepairTask, addition
from eventb.search import search_repair
from tests.eventb_repair.garage import CORRECT, FAULTY

GATE = """
context c sets POS constants up down axioms @a1 POS = {up, down} end
machine m sees c variables gate train
invariants @i1 gate ∈ POS @i2 train ∈ BOOL @i3 train = TRUE ⇒ gate ≠ up
events
  event INITIALISATION then @a1 gate ≔ up @a2 train ≔ FALSE end
  event lower where @g1 gate = up then @a1 gate ≔ down end
  event arrive where @g1 gate = down then @a1 train ≔ TRUE end
end
"""
TWINS = """
machine m variables x y
invariants @i1 x ∈ ℕ @i2 y ∈ ℕ
events
  event INITIALISATION then @a1 x ≔ 0 @a2 y ≔ 0 end
  event up then @a1 x ≔ x + 1 @a2 y ≔ y + 1 end
  event down where @g1 x > 0 then @a1 x ≔ x − 1 @a2 y ≔ y − 1 end
end
"""
CONFLICTS = """
context c sets JOB constants clash axioms @a1 clash ∈ JOB ↔ JOB @a2 clash = clash∼ ∖ id end
machine m sees c variables running
invariants @i1 running ⊆ JOB @i2 ∀a,b·a ∈ running ∧ b ∈ running ⇒ a ↦ b ∉ clash
events
  event INITIALISATION then @a1 running ≔ ∅ end
  event start any j where @g1 j ∉ running @g2 clash[{j}] ∖ running = ∅
    then @a1 running ≔ running ∪ {j} end
end
"""
LAMP = """
machine m variables on lit
invariants @i1 on ∈ BOOL @i2 lit ∈ BOOL @i3 lit = TRUE ⇒ on = TRUE
events
  event INITIALISATION then @a1 on ≔ FALSE @a2 lit ≔ FALSE end
  event plug where @g1 on = FALSE then @a1 on ≔ TRUE end
  event light where @g1 on = TRUE then @a1 lit ≔ TRUE end
  event unplug where @g1 lit = TRUE then @a1 on ≔ FALSE end
end
"""


def judged(prover, text, *steps):
    """A step is `kind place text`, or `remove place label`."""
    project, edits = parse_project_text(text), []
    for step in steps:
        kind, place, rest = step.split(" ", 2)
        name, _, event = place.partition("/")
        now = apply_edits(project, edits)
        arguments = name, event or None, rest
        edits.append(
            removal(now, *arguments) if kind == "remove" else addition(now, kind, *arguments)
        )
    task = RepairTask(Checker(prover), project)
    return task, task.judge(edits)


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        (FAULTY, ["guard m0/enter n < cap"]),
        (TWINS, ["invariant m x = y"]),
        (CORRECT.replace("n < cap", "n < Cap"), ["remove m0/enter grd1", "guard m0/enter n < cap"]),
    ],
)
def test_an_edit_that_mends_its_cause_raises_no_doubt(prover, text, steps):
    task, assessment = judged(prover, text, *steps)
    assert assessment.clean
    assert doubts_about(task, assessment) == []


@pytest.mark.parametrize(
    ("text", "steps", "doubt"),
    [
        (TWINS, ["guard m/down y > 0"], "an invariant may be missing instead"),
        (GATE, ["guard m/arrive gate ≠ up"], "an axiom may be missing"),
        (FAULTY, ["guard m0/enter n < cap ∧ cap > 1"], "speaks of the constants alone"),
        (FAULTY, ["guard m0/enter n < cap", "guard m0/leave n ≤ cap"], "none of that event's POs"),
        (CONFLICTS, ["invariant m dom(clash) ∩ running = ∅"], "even without its premise"),
        (LAMP, ["action m/unplug lit ≔ FALSE"], "may be inverted"),
    ],
)
def test_the_doubts(prover, text, steps, doubt):
    task, assessment = judged(prover, text, *steps)
    assert assessment.outcome == "solved"
    assert doubt in " ".join(doubts_about(task, assessment))


@pytest.mark.parametrize(
    ("text", "steps", "kind"),
    [
        (TWINS, ["invariant m x = y", "invariant m x ≤ x"], "tautology"),
        (TWINS, ["invariant m x = y", "invariant m y ∈ ℕ"], "repeated-clause"),
        (LAMP, ["invariant m lit = FALSE"], "vacuous-invariant"),
        (
            LAMP,
            ["remove m/plug g1", "guard m/plug on = on", "action m/unplug lit ≔ FALSE"],
            "tautology",
        ),
        (LAMP, ["remove m/unplug a1", "action m/unplug on ≔ TRUE"], "idle-event"),
        (
            LAMP,
            [
                "remove m/unplug g1",
                "guard m/unplug on = FALSE",
                "remove m/unplug a1",
                "action m/unplug on ≔ TRUE",
            ],
            "copied-event",
        ),
    ],
)
def test_a_clause_that_says_nothing_draws_an_objection(prover, text, steps, kind):
    if kind == "vacuous-invariant":
        text = text.replace("then @a1 lit ≔ TRUE", "")
    assert kind in {each.kind for each in judged(prover, text, *steps)[1].objections}


def test_a_repair_that_rests_on_an_unproved_theorem_is_in_doubt(prover):
    text = FAULTY.replace("sees site", "sees c")
    text += "context c extends site axioms theorem @false cap > 1 end"
    task, assessment = judged(prover, text, "guard m0/enter n < cap")
    assert "c/false/THM is not proved, and" in " ".join(doubts_about(task, assessment))


def test_no_weakening_is_always_true(prover):
    text = LAMP.replace("lit = TRUE ⇒ on = TRUE", "lit = FALSE ∨ lit = on")
    found = search_repair(judged(prover, text)[0], budget=600, alternatives=6)
    kinds = {o.kind for each in found.alternatives for o in each.assessment.objections}
    assert found.alternatives
    assert "tautology" not in kinds


def test_a_guard_on_a_variable_that_no_event_tests_is_in_doubt(prover):
    text = """context c constants n f v
    axioms @a n ∈ ℕ1 @b f ∈ 1‥n → ℕ @c v ∈ ran(f)
      @d ∀i,j·i ∈ 1‥n ∧ j ∈ 1‥n ∧ i ≤ j ⇒ f(i) ≤ f(j) end
    machine m sees c variables p q r
    invariants @i p ∈ 1‥n @j q ∈ 1‥n @k r ∈ p‥q @l v ∈ f[p‥q]
    events
      event INITIALISATION then @a p, q ≔ 1, n @b r :∈ 1‥n end
      event up then @a p ≔ r + 1 @b r :∈ r + 1‥q end
    end"""
    found = search_repair(RepairTask(Checker(prover), parse_project_text(text)))
    assert found.best.clean
    assert "The model gives little sign of what m/up should be." in found.doubts


RELAY = """machine m0 variables on sent invariants @i on ∈ BOOL @j sent ∈ BOOL events
  event INITIALISATION then @a on, sent ≔ FALSE, FALSE end
  event start then @a on ≔ TRUE end
  event send where @g on = TRUE then @a sent ≔ TRUE end
  event ack where @g on = TRUE @h sent = TRUE then @a sent ≔ FALSE end
end
machine m1 refines m0 variables on sent events
  event INITIALISATION extends INITIALISATION end
  event start extends start end
  event send extends send end
  event ack refines ack where GUARDS end
end"""


def test_a_dropped_abstract_guard_is_not_made_needless_by_an_invariant(prover):
    text = RELAY.replace("GUARDS", "@h sent = TRUE then @a sent ≔ FALSE")
    found = search_repair(RepairTask(Checker(prover), parse_project_text(text)))
    assert [(edit.kind, edit.event) for edit in found.best.edits] == [("guard", "ack")]
    assert found.doubts


def test_an_extends_that_one_lost_action_explains_as_well_is_in_doubt(prover):
    text = RELAY.replace("GUARDS", "@x on = TRUE ∧ sent = TRUE")
    found = search_repair(RepairTask(Checker(prover), parse_project_text(text)))
    assert [edit.kind for edit in found.best.edits] == ["extends"]
    assert found.doubts == ["ack may only have lost the one clause that it would inherit."]
