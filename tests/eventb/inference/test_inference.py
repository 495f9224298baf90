"""Correct machines are proved by added invariants alone, and faulty ones are not."""

import pytest

import eventb_repair
from eventb.formats import load_project
from eventb.inference import infer
from eventb.repair import Checker, RepairTask
from eventb.repair.budget import Budget
from eventb.search import search_repair
from tests.eventb.formats.samples import EXAMPLES
from tests.eventb.repair.models import task_for

PETERSON = """
context c sets PC constants idle want wait crit
axioms @a partition(PC, {idle}, {want}, {wait}, {crit}) end
machine m sees c variables p q fp fq turn
invariants @i1 p ∈ PC @i2 q ∈ PC @i3 fp ∈ BOOL @i4 fq ∈ BOOL @i5 turn ∈ 0‥1
  @mutex ¬(p = crit ∧ q = crit)
events
  event INITIALISATION then @a p, q, fp, fq, turn ≔ idle, idle, FALSE, FALSE, 0 end
  event p1 where @g p = idle then @a p, fp ≔ want, TRUE end
  event p2 where @g p = want then @a p, turn ≔ wait, 1 end
  event p3 where @g p = wait @h fq = FALSE ∨ turn = 0 then @a p ≔ crit end
  event p4 where @g p = crit then @a p, fp ≔ idle, FALSE end
  event q1 where @g q = idle then @a q, fq ≔ want, TRUE end
  event q2 where @g q = want then @a q, turn ≔ wait, 0 end
  event q3 where @g q = wait @h fp = FALSE ∨ turn = 1 then @a q ≔ crit end
  event q4 where @g q = crit then @a q, fq ≔ idle, FALSE end
end"""

ROOT_OF = """
context c constants n axioms @a n ∈ ℕ end
machine m sees c variables r odd square done
invariants @i1 r ∈ ℕ @i2 odd ∈ ℕ @i3 square ∈ ℕ @i4 done ∈ BOOL
  @safe done = TRUE ⇒ r ∗ r ≤ n ∧ n < (r + 1) ∗ (r + 1)
events
  event INITIALISATION then @a r, odd, square, done ≔ 0, 1, 1, FALSE end
  event step where @g square ≤ n then @a r, odd, square ≔ r + 1, odd + 2, square + odd + 2 end
  event stop where @g n < square then @a done ≔ TRUE end
end"""

MAXIMUM = """
context c constants n f axioms @a n ∈ ℕ1 @b f ∈ 1‥n → ℤ end
machine m sees c variables i best done
invariants @i1 i ∈ 1‥n @i2 best ∈ ℤ @i3 done ∈ BOOL
  @safe done = TRUE ⇒ (∀k·k ∈ 1‥n ⇒ f(k) ≤ best)
events
  event INITIALISATION then @a i, best, done ≔ 1, f(1), FALSE end
  event up where @g i < n @h best < f(i + 1) then @a i, best ≔ i + 1, f(i + 1) end
  event pass where @g i < n @h f(i + 1) ≤ best then @a i ≔ i + 1 end
  event stop where @g i = n then @a done ≔ TRUE end
end"""

STOCK = """context c sets ITEM end
machine m0 sees c variables stock invariants @i stock ∈ ITEM → ℕ events
  event INITIALISATION then @a stock ≔ ITEM × {0} end
  event buy any x where @g x ∈ ITEM then @a stock(x) ≔ stock(x) + 1 end
  event sell any x where @g stock(x) > 0 then @a stock(x) ≔ stock(x) − 1 end end
machine m1 refines m0 sees c variables came went
invariants @i came ∈ ITEM → ℕ @j went ∈ ITEM → ℕ events
  event INITIALISATION then @a came, went ≔ ITEM × {0}, ITEM × {0} end
  event buy refines buy any x where @g x ∈ ITEM then @a came(x) ≔ came(x) + 1 end
  event sell refines sell any x where @g came(x) > went(x) then @a went(x) ≔ went(x) + 1 end
end"""

SEATS = """
context c sets SEAT axioms @a finite(SEAT) end
machine m0 sees c variables taken invariants @i taken ⊆ SEAT
events
  event INITIALISATION then @a taken ≔ ∅ end
  event book any s where @g s ∉ taken then @a taken ≔ taken ∪ {s} end
  event full where @g taken = SEAT end
end
machine m1 refines m0 sees c variables sold left invariants @j sold ∈ SEAT → BOOL @k left ∈ ℕ
events
  event INITIALISATION then @a sold ≔ SEAT × {FALSE} @b left ≔ card(SEAT) end
  event book refines book any s where @g sold(s) = FALSE
    then @a sold(s) ≔ TRUE @b left ≔ left − 1 end
  event full refines full where @g left = 0 end
end"""

QUORUMS = """
context c sets NODE VALUE constants Quorums
axioms @a Quorums ⊆ ℙ(NODE) @b ∀p,q·p ∈ Quorums ∧ q ∈ Quorums ⇒ p ∩ q ≠ ∅ end
machine m sees c variables votes chosen
invariants @i1 votes ∈ NODE ↔ VALUE @i2 chosen ⊆ VALUE @safe ∀v,w·v ∈ chosen ∧ w ∈ chosen ⇒ v = w
events
  event INITIALISATION then @a votes, chosen ≔ ∅, ∅ end
  event vote any n v where @g n ∉ dom(votes) @h v ∈ VALUE then @a votes ≔ votes ∪ {n ↦ v} end
  event choose any v q where @g q ∈ Quorums @h ∀n·n ∈ q ⇒ n ↦ v ∈ votes
    then @a chosen ≔ chosen ∪ {v} end
end"""

RELAY = """
context c sets JOB end
machine m sees c variables queued running done
invariants @i1 queued ⊆ JOB @i2 running ⊆ JOB @i3 done ⊆ JOB @safe running ∩ done = ∅
events
  event INITIALISATION then @a queued, running, done ≔ JOB, ∅, ∅ end
  event start any j where @g j ∈ queued then @a queued, running ≔ queued ∖ {j}, running ∪ {j} end
  event end_ any j where @g j ∈ running then @a running, done ≔ running ∖ {j}, done ∪ {j} end
end"""

STRIDES = """
machine m variables x invariants @i1 x ∈ ℕ @safe x ≠ 77
events
  event INITIALISATION then @a x ≔ 0 end
  event up then @a x ≔ x + 2 end
  event down where @g x > 1 then @a x ≔ x − 2 end
end"""

DOUBLING = """
context c constants a b axioms @a a ∈ ℕ @b b ∈ ℕ end
machine m sees c variables x y z done
invariants @i1 x ∈ ℕ @i2 y ∈ ℕ @i3 z ∈ ℕ @i4 done ∈ BOOL @safe done = TRUE ⇒ z = a ∗ b
events
  event INITIALISATION then @a x, y, z, done ≔ a, b, 0, FALSE end
  event even where @g y > 0 @h y mod 2 = 0 then @a x, y ≔ 2 ∗ x, y ÷ 2 end
  event odd where @g y mod 2 = 1 then @a z, y ≔ z + x, y − 1 end
  event stop where @g y = 0 then @a done ≔ TRUE end
end"""

POWER = """
context c constants b n axioms @a b ∈ ℕ1 @b n ∈ ℕ end
machine m sees c variables i r done
invariants @i1 i ∈ ℕ @i2 r ∈ ℕ @i3 done ∈ BOOL @safe done = TRUE ⇒ r = b ^ n
events
  event INITIALISATION then @a i, r, done ≔ 0, 1, FALSE end
  event step where @g i ≠ n then @a i, r ≔ i + 1, r ∗ b end
  event stop where @g i = n then @a done ≔ TRUE end
end"""

REFERENCES = """
context c sets CELL REF axioms @a finite(REF) end
machine m sees c variables to count freed
invariants @i1 to ∈ REF ⇸ CELL @i2 count ∈ CELL → ℕ @i3 freed ⊆ CELL @safe ran(to) ∩ freed = ∅
events
  event INITIALISATION then @a to, count, freed ≔ ∅, CELL × {0}, ∅ end
  event take any r c where @g r ∉ dom(to) @h c ∉ freed
    then @a to(r) ≔ c @b count(c) ≔ count(c) + 1 end
  event drop any r where @g r ∈ dom(to)
    then @a to ≔ {r} ⩤ to @b count(to(r)) ≔ count(to(r)) − 1 end
  event free any c where @g count(c) = 0 then @a freed ≔ freed ∪ {c} end
end"""

CUBES = """
machine m variables x y a b
invariants @i1 x ∈ ℕ @i2 y ∈ ℕ @i3 a ∈ ℕ @i4 b ∈ ℕ @odd y ≠ 1000001
events
  event INITIALISATION then @a x, y, a, b ≔ 0, 0, 0, 0 end
  event grow then @a x, y ≔ x + 1, y + 6 ∗ x ∗ x + 3 end
  event leap then @a x, y ≔ x + 2, y + 12 ∗ x + 10 end
  event up then @a a, b ≔ a + 1, b + 1 end
  event down where @g a > 0 then @a a, b ≔ a − 1, b − 1 end
end"""


def repaired(prover, text):
    return search_repair(task_for(prover, text), budget=600)


def texts(found):
    assert {(edit.op, edit.kind) for edit in found.best.edits} <= {("add", "invariant")}
    return [edit.text for edit in found.best.edits]


@pytest.mark.parametrize(
    ("text", "most"),
    [
        pytest.param(PETERSON, 4, id="control states"),
        pytest.param(ROOT_OF, 4, id="products"),
        pytest.param(MAXIMUM, 2, id="array"),
        pytest.param(SEATS, 2, id="gluing"),
        pytest.param(STOCK, 1, id="gluing at each key"),
        pytest.param(QUORUMS, 3, id="existential"),
        pytest.param(STRIDES, 1, id="parity"),
        pytest.param(DOUBLING, 1, id="product of constants"),
        pytest.param(POWER, 1, id="postcondition"),
        pytest.param(REFERENCES, 1, id="tally"),
    ],
)
def test_a_correct_machine_is_proved_by_few_invariants(prover, text, most):
    found = repaired(prover, text)
    assert found.best.clean and not found.best.diagnosis.open and not found.doubts
    assert 0 < len(texts(found)) <= most
    assert [cause.kind for cause in found.causes] == ["invariants"]
    assert all(f"@{edit.label}" in found.reason for edit in found.best.edits)


def test_sets_are_said_to_be_apart_without_a_quantifier(prover):
    found = repaired(prover, RELAY)
    assert found.best.clean and not any("∀" in text for text in texts(found))


def test_the_bundled_protocol_is_proved_again(prover):
    project = load_project(EXAMPLES / "faulty" / "shared-cache").project
    found = search_repair(RepairTask(Checker(prover), project), budget=600)
    assert found.best.clean and not found.doubts and len(texts(found)) == 3


def test_a_faulty_protocol_gets_a_trace_and_no_invariant(prover):
    task = task_for(prover, PETERSON.replace("p, turn ≔ wait, 1", "p, turn ≔ wait, 0"))
    failing = [each.obligation for each in task.target_pos]
    found = infer(task.before.checked, failing, prover, Budget(600))
    po, trace = found.reached
    assert not found.wordings and trace.steps[-1].event == po.event


def test_explain_shows_a_failure_that_lies_thousands_of_steps_away(tmp_path):
    (tmp_path / "m.eventb").write_text(
        "machine m variables x invariants @t x ∈ 0‥5000 events\n"
        "event INITIALISATION then @a x ≔ 0 end event up then @a x ≔ x + 1 end end",
        encoding="utf-8",
    )
    (shown,) = eventb_repair.explain(tmp_path).to_json()["explanations"]
    assert (shown["blame"], shown["cause"], len(shown["trace"]["steps"])) == (
        "event",
        "event",
        5002,
    )


def test_explain_agrees_with_repair():
    shown = eventb_repair.explain(EXAMPLES / "faulty" / "shared-cache").to_json()["explanations"]
    found = {(each["reach"], each["blame"], each["cause"]) for each in shown}
    assert found == {("impossible", "invariants", "invariants")}


def test_a_failed_inference_keeps_what_helps_and_leaves_the_events(prover):
    found = repaired(prover, CUBES)
    assert found.best.outcome == "partial" and texts(found)
    assert [each.key[1] for each in found.best.remaining] == ["grow/odd/INV", "leap/odd/INV"]
    told = " ".join(cause.message for cause in found.causes)
    assert "grow/odd/INV still fails where" in told and "No run reached" in told


def test_an_invariant_under_which_an_event_is_dead_is_unsure(prover):
    found = repaired(prover, RELAY.replace("≔ JOB, ∅, ∅", "≔ ∅, ∅, ∅"))
    assert found.best.edits and found.doubts


def test_a_reached_failure_is_mended_in_its_event_and_the_rest_by_invariants(prover):
    text = CUBES.replace("@odd y ≠ 1000001", "@few x ≤ 3").replace("x + 2, y + 12", "x, y + 12")
    found = repaired(prover, text)
    assert found.best.clean
    assert {(e.kind, e.event) for e in found.best.edits} == {("guard", "grow"), ("invariant", None)}
