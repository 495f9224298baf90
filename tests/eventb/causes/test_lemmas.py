"""An undecided PO gets a lemma that is proved, or at most an unsure change."""

import pytest

from eventb.causes import Analysis, Cause, CauseKind, Remedy, doubts_about
from eventb.causes.lemmas.conjectures import Conjectures, closed
from eventb.formats import parse_project_text
from eventb.formula import to_text
from eventb.model import Edit
from eventb.pog import all_obligations
from eventb.prover import Prover, ProverSettings
from eventb.repair import Checker, RepairTask
from eventb.search import search_repair
from tests.small_models import checked

FACTORIALS = """
context c constants fact axioms
  @a1 fact ∈ ℕ → ℤ  @a2 fact(0) = 1  @a3 ∀k·k ∈ ℕ ⇒ fact(k+1) = (k+1) ∗ fact(k)
end
machine m sees c variables n total invariants @i1 n ∈ ℕ @i2 total ∈ ℕ events
  event INITIALISATION then @a n ≔ 0 @b total ≔ 0 end
  event add any p where @g p ∈ 0‥n then @a total ≔ total + fact(p) + fact(n) @b n ≔ n + 1 end
end"""
# True, as Euler showed, and beyond any solver.
CUBES = """
machine m variables gap invariants @i1 gap ∈ ℤ @i2 gap ≠ 0 events
  event INITIALISATION then @a gap ≔ 1 end
  event pick any a b c where @g a ∈ ℕ1 ∧ b ∈ ℕ1 ∧ c ∈ ℕ1 then @a gap ≔ a∗a∗a + b∗b∗b − c∗c∗c end
end"""


@pytest.fixture(scope="module")
def hasty():
    with Prover(ProverSettings(timeout=1.5, jobs=1, cache=False)) as prover:
        yield prover


def task_for(prover, text):
    task = RepairTask(Checker(prover), parse_project_text(text), unknown=True)
    assert [each.verdict.status for each in task.target_pos] == ["unknown"]
    return task


def test_a_lemma_that_needs_induction_is_found_and_is_sure(prover):
    task = task_for(prover, FACTORIALS)
    found = search_repair(task, budget=300)
    [edit] = found.best.edits
    assert (edit.kind, edit.machine, edit.label, edit.theorem) == ("axiom", "c", "thm1", True)
    assert (found.best.clean, found.doubts, found.causes[0].kind) == (True, [], "lemma")
    assert ("c", "thm1/THM") in found.best.diagnosis.proved
    # Whoever proposes it, and wherever it stands.
    other = Edit("add", "invariant", "m", None, "t", "∀j·j ∈ ℕ ⇒ fact(j) ≥ 1", theorem=True)
    judged = task.judge([other])
    assert judged.clean and doubts_about(task, judged) == []


def test_a_lemma_that_is_not_proved_solves_nothing(hasty):
    task = task_for(hasty, CUBES)
    text = "∀x,y,z·x ∈ ℕ1 ∧ y ∈ ℕ1 ∧ z ∈ ℕ1 ⇒ x∗x∗x + y∗y∗y − z∗z∗z ≠ 0"
    judged = task.judge([Edit("add", "invariant", "m", None, "thm1", text, theorem=True)])
    assert not judged.clean and ("m", "thm1/THM") in judged.opened


def test_an_event_is_not_surely_changed_for_a_po_that_may_be_true(hasty):
    task = task_for(hasty, CUBES)
    edits = (Edit("add", "guard", "m", "pick", "g2", "a∗a∗a + b∗b∗b > c∗c∗c"),)
    judged, start = task.judge(edits), task.judge(())
    assert judged.clean
    assert "no run was found" in " ".join(doubts_about(task, judged, Analysis(task, start)))
    cause = Cause(CauseKind.EVENT, "m", "pick", "", (Remedy(edits, ""),), pos=judged.closed)
    assert "may be true" in " ".join(doubts_about(task, judged, Analysis(task, start, [cause])))


def test_a_theorem_is_not_the_axiom_of_the_same_text():
    axiom, lemma = (Edit("add", "axiom", "c", None, "a", "k>0", theorem=t) for t in (False, True))
    assert axiom.gist != lemma.gist


def test_conjectures_hide_no_name_and_are_closed_over_parameters():
    text = """context c constants k f axioms @a k ∈ ℕ @b f ∈ ℕ → ℤ end
    machine m sees c events event INITIALISATION end
      event e any g where @g g ∈ ℕ → ℤ @h g(0) = k theorem @t f(k + 1) ≤ g(k + 1) end end"""
    sequent = next(po.sequent for po in all_obligations(checked(text)) if po.name == "e/t/THM")
    found = {to_text(each).replace(" ", ""): each for each in Conjectures(sequent, {"k", "f", "g"})}
    lemma = closed(found["∀k0·k0∈ℕ⇒f(k0)≤g(k0)"], sequent.local, {"k", "f"})
    assert to_text(lemma).replace(" ", "") == "∀g·g∈ℕ→ℤ∧g(0)=k⇒(∀k0·k0∈ℕ⇒f(k0)≤g(k0))"
