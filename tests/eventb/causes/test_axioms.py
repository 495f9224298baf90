"""Lost and weak axioms, theorem marks that were not meant, and invariants that ask too much."""

import pytest

from eventb.causes import analyse, causes_of, doubts_about
from eventb.formats import parse_project_text
from eventb.model import removal
from eventb.repair import Checker, RepairTask, addition
from eventb.search import search_repair


def model(context, variables, invariants, start, *events):
    listed = " ".join(f"event e{i} {each} end" for i, each in enumerate(events))
    return f"""context c {context} end
machine m sees c variables {variables} invariants {invariants}
events event INITIALISATION then {start} end {listed} end"""


def counter(axioms, invariants="@i1 n ∈ ℕ @i2 n ≤ cap", guards="@g n < cap"):
    up, down = f"where {guards} then @a n ≔ n + 1", "where @g n > 0 then @a n ≔ n − 1"
    return model(f"constants cap {axioms}", "n", invariants, "@a n ≔ 0", up, down)


def gate(axioms):
    return model(
        f"sets POS constants up down {axioms}",
        "gate train",
        "@i1 gate ∈ POS @i2 train ∈ BOOL @i3 train = TRUE ⇒ gate ≠ up",
        "@a1 gate ≔ up @a2 train ≔ FALSE",
        "where @g gate = up then @a gate ≔ down",
        "where @g gate = down then @a train ≔ TRUE",
    )


def shop(axioms):
    buy = "any i where @g i ∈ ITEM then @a due ≔ due + price(i)"
    return model(f"sets ITEM constants price {axioms}", "due", "@i due ∈ ℕ", "@a due ≔ 0", buy)


def rooms(invariant, move):
    context = "sets ROOM constants hall door axioms @a1 hall ∈ ROOM @a2 door ∈ ROOM ↔ ROOM"
    invariants = f"@i1 at ∈ ROOM @i2 was ∈ ROOM @i3 moved ∈ BOOL @i4 moved = TRUE ⇒ {invariant}"
    start = "@a1 at ≔ hall @a2 was ≔ hall @a3 moved ≔ FALSE"
    step = f"any r where {move} then @a1 at ≔ r @a2 was ≔ at @a3 moved ≔ TRUE"
    return model(context, "at was moved", invariants, start, step)


def table(axioms):
    step = "where @g i < n then @a1 i ≔ i + 1 @a2 top ≔ f(i + 1)"
    invariants = "@i1 i ∈ 1 ‥ n @i2 top = f(i) @i3 f(1) ≤ top"
    return model(f"constants n f {axioms}", "i top", invariants, "@a1 i ≔ 1 @a2 top ≔ f(1)", step)


def task_of(prover, text, **options):
    return RepairTask(Checker(prover), parse_project_text(text), **options)


def edits_of(analysis):
    edits = analysis.mended.edits
    return [f"{e.op} {e.kind} {e.machine} {e.text.replace(' ', '')}" for e in edits]


LOST = {
    "a bound": (counter("axioms @a1 cap ∈ ℤ"), "cap∈ℕ"),
    "a number's type": (counter(""), "cap∈ℕ"),
    "a positive number's type": (counter("", "@i1 n ∈ ℕ @i2 n ≤ cap @i3 n ÷ cap ≤ 1"), "cap∈ℕ1"),
    "an enumeration": (gate(""), "partition(POS,{up},{down})"),
    "a listing": (gate("axioms @a2 up ≠ down"), "POS={up,down}"),
    "distinctness of a listing": (
        gate("axioms @a1 POS = {up, down}"),
        "partition(POS,{up},{down})",
    ),
    "distinctness": (gate("axioms @a1 up ∈ POS @a2 down ∈ POS"), "up≠down"),
    "a function's type": (shop(""), "price∈ITEM→ℕ"),
    "a function's range": (shop("axioms @a price ∈ ITEM → ℤ"), "price∈ITEM→ℕ"),
    "a relation that is applied": (shop("axioms @a price ∈ ITEM ↔ ℕ"), "price∈ITEM→ℕ"),
    "a function that an axiom types": (
        shop("axioms @a ∀i·i ∈ ITEM ⇒ price(i) ≥ 0"),
        "price∈ITEM→ℕ",
    ),
    "an array's type": (
        table("axioms @a1 n ∈ ℕ1 @a3 ∀i,j·i ∈ 1 ‥ n ∧ j ∈ 1 ‥ n ∧ i ≤ j ⇒ f(i) ≤ f(j)"),
        "f∈1‥n→ℕ",
    ),
    "order": (
        table("axioms @a1 n ∈ ℕ1 @a2 f ∈ 1 ‥ n → ℕ"),
        "∀i,j·i∈dom(f)∧j∈dom(f)∧i≤j⇒f(i)≤f(j)",
    ),
    "symmetry": (rooms("at ↦ was ∈ door", "@g at ↦ r ∈ door"), "door=door∼"),
    "irreflexivity": (rooms("at ≠ was", "@g at ↦ r ∈ door"), "door∩id=∅"),
    "two constants' order": (
        model(
            "constants lo hi axioms @a1 lo ∈ ℕ @a2 hi ∈ ℕ",
            "t",
            "@i t ∈ lo ‥ hi",
            "@a t ≔ lo",
            "where @g t < hi then @a t ≔ t + 1",
        ),
        "lo≤hi",
    ),
    "a non-empty set": (
        model("sets P constants staff axioms @a staff ⊆ P", "p", "@i p ∈ staff", "@a p :∈ staff"),
        "staff≠∅",
    ),
    "the goal's own condition": (
        model(
            "sets P L constants out aut axioms @a1 out ∈ L @a2 aut ∈ P ↔ L",
            "sit",
            "@i1 sit ∈ P → L @i2 sit ⊆ aut",
            "@a sit ≔ P × {out}",
            "any p l where @g p ↦ l ∈ aut then @a sit(p) ≔ l",
        ),
        "P×{out}⊆aut",
    ),
    "what a lemma follows from": (
        "context c constants k axioms @a k ∈ ℤ theorem @t k ∗ 3 + 2 ≥ 1 end",
        "k∈ℕ",
    ),
}


@pytest.mark.parametrize("text, axiom", LOST.values(), ids=LOST)
def test_a_lost_axiom_is_the_cause_and_is_never_sure(prover, text, axiom):
    task = task_of(prover, text)
    analysis = analyse(task)
    assert [cause.kind for cause in analysis.found] == ["axiom"]
    assert edits_of(analysis)[-1] == f"add axiom c {axiom}"
    assert task.judge(analysis.mended.edits).clean
    assert "no PO can justify" in doubts_about(task, analysis.mended, analysis)[0]


def test_an_axiom_goes_in_the_most_abstract_context_that_has_its_names(prover):
    text = """context top constants a b axioms @x a ∈ ℕ @y b ∈ ℕ end
    context c extends top constants k axioms @z k ∈ ℕ end
    machine m sees c variables t invariants @i t ∈ a ‥ b
    events event INITIALISATION then @a t ≔ a end end"""
    assert edits_of(analyse(task_of(prover, text))) == ["add axiom top a≤b"]


def test_finiteness_is_found_for_an_undecided_po_that_is_a_target(prover):
    text = model("sets P", "s", "@i1 s ⊆ P @i2 card(s) ≥ 0", "@a s ≔ ∅")
    assert edits_of(analyse(task_of(prover, text, unknown=True))) == ["add axiom c finite(P)"]


OTHER_CAUSES = {
    "a lost guard": counter("axioms @a cap ∈ ℕ", guards="@g n ≥ 0"),
    "a lost guard on a constant relation": rooms("was ↦ at ∈ door", "@g r ∈ ROOM"),
    "a lost guard on a partial function": shop("axioms @a price ∈ ITEM ⇸ ℕ"),
    "a false theorem": "context c constants k axioms @a k ∈ ℕ theorem @t k < 0 end",
    "a theorem that no event keeps": counter(
        "axioms @a cap ∈ ℕ", "@i1 n ∈ ℕ @i2 n ≤ cap theorem @t n ≤ 1"
    ),
    "a syntax error": counter("axioms @a cap ∈ ∈ ℕ"),
}


@pytest.mark.parametrize("text", OTHER_CAUSES.values(), ids=OTHER_CAUSES)
def test_no_axiom_or_mark_is_offered_for_another_cause(prover, text):
    found = analyse(task_of(prover, text)).found
    assert not {cause.kind for cause in found} & {"axiom", "theorem-mark"}


MARKED = {
    "a typing axiom": (counter("axioms theorem @a cap ∈ ℕ"), "c cap∈ℕ", False),
    "an axiom": (gate("axioms @a1 POS = {up, down} theorem @a2 up ≠ down"), "c up≠down", False),
    "a typing invariant": (
        counter("axioms @a cap ∈ ℕ", "theorem @i1 n ∈ ℕ @i2 n ≤ cap"),
        "m n∈ℕ",
        True,
    ),
    "an invariant that nothing needs": (
        counter("axioms @a cap ∈ ℕ", "@i1 n ∈ ℕ theorem @i2 n ≤ cap"),
        "m n≤cap",
        False,
    ),
    "an exclusion made of parts of guards": (
        model(
            "",
            "x y",
            "@i1 x ∈ ℕ @i2 y ∈ ℕ theorem @i3 x = 0 ∨ y = 0",
            "@a x, y ≔ 0, 0",
            "where @g1 y = 0 @g2 x < 3 then @a x ≔ x + 1",
            "where @g1 x = 0 @g2 y < 3 then @a y ≔ y + 1",
        ),
        "m x=0∨y=0",
        False,
    ),
    "a guard that nothing needs": (
        counter("axioms @a cap ∈ ℕ", "@i n ∈ ℕ", "theorem @g n + 1 < cap"),
        "m n+1<cap",
        False,
    ),
    "a guard": (counter("axioms @a cap ∈ ℕ", guards="theorem @g n < cap"), "m n<cap", False),
}


@pytest.mark.parametrize("text, unmarked, sure", MARKED.values(), ids=MARKED)
def test_a_mark_is_taken_off_what_was_meant_as_a_fact(prover, text, unmarked, sure):
    task = task_of(prover, text)
    analysis = analyse(task)
    assert edits_of(analysis) == [f"remove theorem {unmarked}"]
    assert task.judge(analysis.mended.edits).clean
    assert (not doubts_about(task, analysis.mended, analysis)) == sure


@pytest.mark.parametrize(
    "axiom, kinds",
    [
        ("cap ≥ 0", []),
        ("cap = 3", ["fixed-constant"]),
        ("cap ≥ 0 ∧ cap < 0", ["contradiction"]),
        ("cap ≥ 0 ∧ (∃a,b·a > 0 ∧ b > 0 ∧ a ^ 3 + b ^ 3 = cap ^ 3)", ["no-model"]),
    ],
)
def test_objections_to_a_new_axiom(prover, axiom, kinds):
    text = model("constants cap axioms @a cap ∈ ℤ", "n", "@i n ≤ cap", "@a n ≔ 0")
    task = task_of(prover, text)
    judged = task.judge([addition(task.project, "axiom", "c", None, axiom)])
    assert [each.kind for each in judged.objections] == kinds


def test_an_axiom_may_not_leave_an_event_dead(prover):
    task = task_of(prover, counter("axioms @a cap ∈ ℕ", guards="@g cap > 1"))
    judged = task.judge([addition(task.project, "axiom", "c", None, "cap ≤ 1")])
    assert "dead-event" in [each.kind for each in judged.objections]


def test_a_mark_may_not_come_off_a_false_theorem_of_a_context_that_no_machine_sees(prover):
    task = task_of(prover, OTHER_CAUSES["a false theorem"])
    judged = task.judge([removal(task.project, "c", None, "t", "theorem")])
    assert [each.kind for each in judged.objections] == ["contradiction"]


@pytest.mark.parametrize(
    "text, weaker",
    [
        (counter("axioms @a cap ∈ ℕ1", "@i1 n ∈ ℕ1 @i2 n ≤ cap"), "n ∈ ℕ"),
        (counter("axioms @a cap ∈ ℕ", "@i1 n ∈ ℕ @i2 n < cap"), "n ≤ cap"),
    ],
)
def test_an_invariant_that_several_events_break_is_the_cause(prover, text, weaker):
    task = task_of(prover, text)
    [cause] = causes_of(task)
    assert cause.kind == "requirement"
    assert f"every event keeps {weaker}" in cause.message
    found = search_repair(task)
    assert not found.best.edits or any("itself may be wrong" in each for each in found.doubts)


def test_no_axiom_is_offered_that_leaves_a_set_one_member(prover):
    context = "sets ACC constants bank axioms @a bank ∈ ACC"
    text = model(context, "bal", "@i bal ∈ ACC → ℕ", "@a bal ≔ {bank ↦ 0}")
    causes = causes_of(RepairTask(Checker(prover), parse_project_text(text)))
    assert causes and all(cause.kind != "axiom" for cause in causes)
