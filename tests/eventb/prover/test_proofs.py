"""True sequents are proved, and no attempt of the portfolio proves a false one."""

from itertools import islice

import pytest

from benchmarks.random_formulas import problems
from eventb.formats import load_project
from eventb.pog import all_obligations
from eventb.static import check_project
from tests.eventb.prover.sequents import attempts_that_prove, sequent
from tests.shared_data import SHARED, needs_shared

TRUE = """
⊢ (−7)÷2=−3 ∧ 7÷(−2)=−3 ∧ (−7)÷(−2)=3 ∧ 7 mod 3=1 ∧ 0^0=1
a<0 ;; b>0 ⊢ a÷b=−((−a)÷b)
n>0 ;; i∈0‥n−1 ⊢ (i+1) mod n=i+1 ∨ (i=n−1 ∧ (i+1) mod n=0)
n≥0 ;; x=2^n ⊢ 2∗x=2^(n+1)
a≥0 ;; n≥0 ;; n mod 2=0 ⊢ (a∗a)^(n÷2)=a^n
⊢ S≠∅
x>0 ;; x<0 ⊢ ⊥
partition(S,{a},{b},{c}) ⊢ card(S)=3 ∧ (∀x·x≠a ∧ x≠b ⇒ x=c)
S={a,b,c} ;; card(S)=3 ⊢ a≠c
S={a,b} ⊢ finite(S) ∧ card(S)≤2
f∈S↣T :: x∈S ;; y∉ran(f) ⊢ f<+{x↦y}∈S↣T
f∈S⤖T ⊢ f∼∈T⤖S ∧ f;f∼=id
f∈S→ℙ(T) :: x∈S ;; y∈T ⊢ y∈(f<+{x↦f(x)∪{y}})(x)
f∈S→(T→ℕ) :: x∈S ;; y∈T ⊢ f<+{x↦(f(x)<+{y↦0})}∈S→(T→ℕ)
f=(λx·x∈ℕ∣x+1) ⊢ f∈ℕ↣ℕ1 ∧ f(f(1))=3
F⊆ℙ(S) ;; s∈F ⊢ inter(F)⊆s ∧ s⊆union(F)
⊢ S→(T→ℕ)≠∅
A⊆S ⊢ ∃B·partition(S,A,B)
r∈S↔S ;; ∀s·s⊆r∼[s] ⇒ s=∅ ;; q⊆r ⊢ ∀s·s⊆q∼[s] ⇒ s=∅
finite(S) ;; f∈S⇸T ⊢ finite(f) ∧ finite(ran(f)) ∧ card(ran(f))≤card(S)
A⊆S ;; card(A)<n :: x∈S ⊢ card(A∪{x})≤n
A⊆S ;; finite(A) :: B⊂A ⊢ card(B)<card(A)
A⊆S ;; B⊆S ;; card(B)<card(A) ⊢ A∖B≠∅
partition(S,A,B,C) ;; finite(S) ⊢ card(A)+card(B)+card(C)=card(S)
A⊆S ;; A∩B=∅ ;; card(A)+card(B)=n :: X⊆A ⊢ card(A∖X)+card(B∪X)=n
f∈S→BOOL ;; n=card(f∼[{TRUE}]) :: f(x)=FALSE ⊢ n+1=card((f<+{x↦TRUE})∼[{TRUE}])
f∈S⇸T ;; ∀t·card(f▷{t})≤3 :: x∉dom(f) ;; card(f▷{u})<3 ⊢ ∀t·card((f∪{x↦u})▷{t})≤3
n≥0 ;; f∈1‥n↣1‥m ;; m≥0 ⊢ n≤m
n≥0 ;; f∈1‥n→S ;; x∈S ⊢ card(f∪{n+1↦x})=n+1
A⊆S ;; finite(A) ;; card(A)=n ⊢ 1‥n⤖A≠∅
finite(S) ;; finite(T) ⊢ finite(S↔T) ∧ card(S×T)=card(S)∗card(T)
A⊆S ;; finite(A) ;; f∈S→ℤ ⊢ finite({x·x∈A∣f(x)+1})
A⊆S ;; finite(A) ;; f∈S→ℙ(T) ;; ∀x·finite(f(x)) ⊢ finite(⋃x·x∈A∣f(x))
A⊆1‥n ⊢ finite(A)
A⊆ℕ ;; finite(A) ⊢ ℕ∖A≠∅
A⊆ℕ ;; A≠∅ ⊢ (∃b·∀x·x∈A ⇒ b≤x) ∧ min(A)≥0
A⊆ℤ ;; finite(A) ;; A≠∅ ;; p>max(A) ⊢ max(A∪{p})=p
A⊆ℤ ;; finite(A) ;; B⊆A ;; B≠∅ ⊢ min(A)≤min(B) ∧ max(B)≤max(A)
f∈S⇸ℕ :: f(x)=1 ⊢ x∈dom(f)
"""

FALSE = """
⊢ (−7)÷2=−4
a<0 ⊢ 2∗(a÷2)≤a
n≥0 ⊢ 0^n=0
⊢ finite(S)
⊢ ¬finite(S)
⊢ ∃x,y·x∈S ∧ x≠y
S={a,b} ⊢ a≠b
S={a,b,c} ;; a≠b ;; b≠c ⊢ card(S)=3
S={a,b,c} ;; card(S)=2 ⊢ a≠b
partition(S,{a},B) ⊢ ∀x·x=a
partition(S,{a,b},{c}) ⊢ a≠b
A⊆S ;; partition(A,{a},{b}) ⊢ ∀x·x=a ∨ x=b
p=TRUE ⇒ f∈S⇸T ⊢ f∈S⇸T
f∈S↔T ;; ∀f·f∈S→T ⇒ f≠∅ ⊢ f∈S⇸T
f∈S⇸T ⊢ dom(f)=S
f∈S↣S ⊢ f∈S↠S
A⊆S ;; finite(A) ⇒ card(A)>0 ⊢ finite(A)
A⊆S ;; x∈S ;; finite(A) ⊢ card(A∪{x})=card(A)+1
A⊆ℕ ;; A≠∅ ⊢ ∃b·∀x·x∈A ⇒ b≥x
A⊆ℤ ;; (∃b·∀x·x∈A ⇒ b≤x) ∧ A≠∅ ⇒ min(A)∈A ⊢ ∃b·∀x·x∈A ⇒ b≤x
⊢ min(ℕ∖{0})=0
f∈S⇸ℕ ;; x∈dom(f) ⇒ f(x)>0 ⊢ x∈dom(f)
f∈S⇸ℕ ;; x∈S ⊢ x∈dom(f) ∧ f(x)≥0
b≠0 ⇒ a÷b=1 ⊢ b≠0
f∈S⇸ℙ(ℕ) ;; ∀s·s∈ran(f) ⇒ s≠∅ ;; x∈dom(f) ⇒ card(f(x))=1 ⊢ x∈dom(f)
x=1 ⊢ ∀x·x=1
x=1 ⊢ (∀x·x>0 ⇒ x≥1) ∧ (∀x·x>0 ⇒ x=1)
⊢ ∃y·∀x·x∈ℤ ⇒ x=y
A⊆ℕ ⊢ {x·x∈A∣x÷2}=A
⊢ S⤖T≠∅
A⊆S ;; B⊆T ⊢ A→B≠∅
"""


@pytest.mark.parametrize("text", TRUE.strip().splitlines())
def test_true_sequents_are_proved(prover, text):
    verdict = prover.prove(sequent(text))
    assert (verdict.status, verdict.by) == ("proved", "z3")


@pytest.mark.parametrize("text", FALSE.strip().splitlines())
def test_no_attempt_proves_a_false_sequent(solvers, text):
    assert attempts_that_prove(solvers, sequent(text)) == []


def test_attempts_are_told_apart_from_failures(solvers):
    assert len(attempts_that_prove(solvers, sequent("x>1 ⊢ x>0"))) > 5


def test_no_attempt_proves_a_false_random_formula(solvers):
    false = (free for _, free in problems(seed=77) if not free.holds)
    for problem in islice(false, 25):
        assert attempts_that_prove(solvers, problem.sequent, 5_000) == []


@pytest.mark.parametrize(
    "name", ["assert", "Int", "select", "ite", "é", "名前", "set", "in", "div_"]
)
def test_names_that_mean_something_to_the_solver_are_only_names(prover, name):
    claims = [f"{name}>1 ⊢ {name}>0", f"{name}>0 ⊢ {name}>1"]
    assert [prover.prove(sequent(each)).status for each in claims] == ["proved", "refuted"]
    counted = sequent(f"finite({name}) ;; s⊆{name} ⊢ finite(s)", carriers=[name])
    assert prover.prove(counted).proved


def test_carrier_sets_may_have_the_names_that_the_laws_use(prover):
    text = "finite(A) ;; f∈A⇸B ;; g∈x⇸r ;; finite(x) ⊢ card(ran(f))≤card(A) ∧ finite(g)"
    assert prover.prove(sequent(text, carriers="ABxr")).proved


def test_a_name_may_have_another_meaning_in_the_next_sequent(prover):
    texts = [
        "partition(S,{a},{b}) ⊢ a≠b",
        "S={a,b} ⊢ a≠b",
        "partition(S,{a},{b},{c}) ⊢ ∀x·x=a ∨ x=b",
        "a∈S⇸S ⊢ a∈S⇸S",
        "a∈S↔S ⊢ a∈S⇸S",
    ]
    verdicts = prover.prove_all([sequent(text) for text in texts])
    assert [verdict.proved for verdict in verdicts] == [True, False, False, True, False]


def test_a_false_sequent_gets_a_counterexample(prover):
    verdict = prover.prove(sequent("n∈0‥3 ⊢ n≥0 ∧ n+1≤3"), quick=True)
    assert verdict.counterexample.values == (("n", "3"),)
    assert verdict.counterexample.failing == "n + 1 ≤ 3"


def test_a_missing_finiteness_axiom_is_named(prover):
    verdict = prover.prove(sequent("A⊆S ;; B⊆T ⊢ finite(A)"))
    assert not verdict.proved
    assert verdict.hint.endswith("finite(S)")


@pytest.mark.parametrize(
    "text",
    [
        "¬finite(S) ;; s⊆S ;; finite(s) ⊢ finite(S∖s)",
        "f∈ℕ↣S ;; s⊆S ⊢ finite(s)",
        "s⊆S ;; t⊆S :: ¬finite(t) ⊢ finite(s)",
        "a∈S ;; S={a,b} ;; a=b ;; x∈S ⊢ x≠a",
    ],
)
def test_no_hint_contradicts_the_hypotheses(prover, text):
    verdict = prover.prove(sequent(text))
    assert not verdict.proved
    assert "axiom" not in (verdict.hint or "")


def test_refuting_never_proves(prover):
    verdicts = prover.refute_all([sequent("x>7 ⊢ x>6"), sequent("x>6 ⊢ x>7")])
    assert [verdict.status for verdict in verdicts] == ["unknown", "refuted"]


@needs_shared
@pytest.mark.parametrize("name", ["abrial-cars", "abrial-brp", "abrial-doors"])
def test_the_textbook_projects_are_proved_quickly(prover, name):
    checked = check_project(load_project(SHARED / "corpus" / name).project)
    verdicts = prover.prove_all([each.sequent for each in all_obligations(checked)], quick=True)
    assert len(verdicts) > 100
    assert all(verdict.proved for verdict in verdicts)
