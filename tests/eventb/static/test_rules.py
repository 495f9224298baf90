"""Each static rule, with a model that breaks it."""

from pathlib import Path

import pytest

from eventb.pog import obligations
from eventb.static import Code
from tests.small_models import checked, problems

INIT = "event INITIALISATION then @a x,y ≔ 0,0 end"
CONTEXT = "context c sets S constants k RED axioms @k k∈ℕ @r RED∈S end\n"
STATE = "variables x y invariants @i x∈ℕ ∧ y∈ℕ"
ABSTRACT = f"""{CONTEXT}
machine a sees c {STATE} events {INIT}
  event e any p where @g p∈ℕ then @a x ≔ p end
  event pick then @a x :∈ ℕ end
  event same where @g y>0 then @a x :∈ ℕ end
  event relabelled then @b x :∈ ℕ end
  event flag any p where @g p∈BOOL then @a x :∈ ℕ end
  event number any p where @g p∈ℕ then @a x :∈ ℕ end
end
"""


def machine(events, more=""):
    return f"{CONTEXT} machine m sees c {STATE} {more} events {INIT} {events} end"


def refinement(events, more=""):
    """It keeps y, and has z for x."""
    return f"""{ABSTRACT} machine m refines a sees c variables y z invariants @glue z=x {more}
        events event INITIALISATION then @a y,z ≔ 0,0 end {events} end"""


def errors(text):
    return [(element, code) for _, element, code in problems(text, "error")]


ERRORS = [
    (machine("event e where @g x>) end"), [("e/g", "syntax")]),
    (machine("event e where @g x=TRUE end"), [("e/g", "type")]),
    (machine("event e where @g ∅=∅ end"), [("e/g", "type")]),
    (machine("event e where @g (∅⦂ℙ(T))=∅ end"), [("e/g", "type")]),
    (machine("event e where @g (∅⦂ℙ(k))=∅ end"), [("e/g", "type")]),
    (machine("event e where @g x'>0 end"), [("e/g", "undeclared")]),
    (machine("event e then @a x :∣ x'=y' end"), [("e/a", "undeclared")]),
    (machine("event e then @a w ≔ 1 end"), [("e/a", "undeclared")]),
    (machine("event e any p end"), [("e/p", "untyped")]),
    (machine("event e any p then @a x ≔ p end"), [("e/p", "untyped"), ("e/a", "untyped")]),
    (machine("event e any p q where @g p=q @h p∈ℕ ∧ q∈ℕ end"), [("e/g", "type")]),
    (machine("event e any x end"), [("e/x", "name-clash")]),
    (machine("event e any p p end"), [("e/p", "name-clash")]),
    (machine("event e any card end"), [("e/card", "invalid-name")]),
    (machine("event e where @g x>0 @g x>1 end"), [("e/g", "label-clash")]),
    (machine("event e where @g x>0 then @g x ≔ 1 end"), [("e/g", "label-clash")]),
    (machine("event i end"), [("i", "label-clash")]),
    (machine("", "variant @i x"), [("i", "label-clash")]),
    (machine("event e then @a k ≔ 1 end"), [("e/a", "not-assignable")]),
    (machine("event e then @a S ≔ ∅ end"), [("e/a", "not-assignable")]),
    (machine("event e any p where @g p∈ℕ then @a p ≔ 1 end"), [("e/a", "not-assignable")]),
    (machine("event e then @a x,x ≔ 1,2 end"), [("e/a", "assigned-twice")]),
    (
        machine("event e then @a x ≔ 1 @b x :∈ ℕ end"),
        [("e/a", "assigned-twice"), ("e/b", "assigned-twice")],
    ),
    (machine("", "variant @v x↦y"), [("v", "invalid-variant")]),
    (machine("event e refines f end"), [("e/f", "no-abstract-event")]),
    (machine("event e with @p p=1 end"), [("e/p", "invalid-witness")]),
    (
        f"machine m {STATE} events event INITIALISATION any p where @g ⊤ then @a x ≔ y end end",
        [(f"INITIALISATION/{label}", "initialisation") for label in "pga"],
    ),
    (refinement("event f refines gone end"), [("f/gone", "no-abstract-event")]),
    (refinement("event f refines INITIALISATION end"), [("f/INITIALISATION", "initialisation")]),
    (refinement("event f where @g x>0 end"), [("f/g", "vanished-variable")]),
    (refinement("event f then @a z ≔ x end"), [("f/a", "vanished-variable")]),
    (refinement("event f then @a x ≔ 1 end"), [("f/a", "vanished-variable")]),
    (refinement("", "variant @v x"), [("v", "vanished-variable")]),
    (refinement("event f any x end"), [("f/x", "name-clash")]),
    (refinement("event e extends e end"), [("e", "vanished-variable")]),
    (refinement("event e refines e where @g p>0 end"), [("e/g", "undeclared")]),
    (
        refinement("event e refines e any p where @g p∈BOOL end"),
        [("e/g", "parameter-type"), ("e/p", "untyped")],
    ),
    (refinement("event e refines e with @x' x'=1 end"), [("e/x'", "invalid-witness")]),
    (refinement("event e refines e with @p p=x' end"), [("e/p", "undeclared")]),
    (refinement("event e refines e with @p p=TRUE end"), [("e/p", "type")]),
    (refinement("event f refines e pick end"), [("f", "invalid-merge")]),
    (refinement("event f refines pick relabelled end"), [("f", "invalid-merge")]),
    (refinement("event f refines flag number end"), [("f", "invalid-merge")]),
]

WARNINGS = [
    (f"machine m {STATE} events event INITIALISATION end end", "INITIALISATION", "uninitialised"),
    (f"machine m {STATE} end", "m", "no-initialisation"),
    (machine("convergent event e end"), "e", "convergence"),
    (machine("", "variant @v x"), "v", "unused-variant"),
    (machine("event e where @g {k ∣ k>0}=∅ end"), "e/g", "shadowed-name"),
    (machine("event e where @g ∀n·n>0 ⇒ (∃n·n<0) end"), "e/g", "shadowed-name"),
    (machine("event e where @g x>0 ∧ (∃n·n>0 ⇒ n<x) end"), "e/g", "exists-implies"),
    (machine("event e then @a x :∣ ∃n·n>0 ⇒ x'=n end"), "e/a", "exists-implies"),
    (f"{CONTEXT} context d extends c end machine m sees c d end", "c", "redundant"),
    (refinement("event e refines e end"), "e", "missing-witness"),
    (refinement(""), "m", "not-refined"),
    (refinement("event e end"), "e", "label-not-refined"),
    (refinement("anticipated event f refines pick end"), "f", "convergence"),
    (f"{ABSTRACT} machine m refines a end", "c", "unseen-context"),
]


@pytest.mark.parametrize(("text", "expected"), ERRORS, ids=range(len(ERRORS)))
def test_errors(text, expected):
    assert errors(text) == expected


@pytest.mark.parametrize(("text", "element", "code"), WARNINGS, ids=[w[2] for w in WARNINGS])
def test_warnings(text, element, code):
    assert ("m", element, code) in problems(text, "warning")
    assert errors(text) == []


@pytest.mark.parametrize(
    "events",
    [
        "event f where theorem @t x=z end",
        "event f refines pick same with @x' x'=z' ∧ x'>x then @a z ≔ z+1 end",
        "event f refines e any q where @p q∈ℕ with @p p=q end",
        "event f any or where @g or∈ℕ then @a z ≔ or+1 end",
        "event f any prix€ नाम where @g prix€∈ℕ ∧ नाम∈ℕ end",
        "event f any p where @g p∈S end event g any p where @g p∈ℕ end",
    ],
)
def test_what_is_allowed(events):
    assert errors(refinement(events)) == []


def test_a_correct_model_has_no_problem():
    assert checked(machine("event e where @g ∀n·n>x then @a x ≔ k end")).problems == ()


def test_a_problem_has_its_position_and_the_name_that_was_meant():
    (problem,) = checked(machine("event e any s where @t s∈S @g s = red end")).problems
    assert (problem.component, problem.element, problem.event) == ("m", "e/g", "e")
    assert problem.span == (4, 7)
    assert problem.message.endswith("did you mean 'RED'?")


def test_one_bad_clause_hides_no_other():
    project = checked(machine("event e where @g w>0 @h 1÷x=1 then @a x ≔ TRUE @b y ≔ y−1 end"))
    assert [problem.element for problem in project.problems] == ["e/g", "e/a"]
    assert [po.name for po in obligations(project, "m", "e")] == ["e/h/WD", "e/i/INV"]


def test_a_name_declared_twice_is_not_declared():
    text = "machine m variables x x invariants @i x∈ℕ events event e then @a x ≔ 1 end end"
    assert errors(text) == [("x", "name-clash"), ("i", "undeclared"), ("e/a", "undeclared")]
    assert "until its declaration is mended" in checked(text).problems[1].message
    assert errors("context c sets S constants S end") == [("S", "name-clash")]


def test_an_untyped_constant_is_not_called_undeclared():
    found = checked("context c constants k end context d extends c axioms @a k>0 end").problems
    assert [problem.code for problem in found] == ["untyped", "undeclared"]
    assert "until its declaration is mended" in found[1].message


def test_events_with_one_label_are_both_left_out():
    text = f"{machine('event e end event e end')} machine r refines m sees c events"
    found = problems(f"{text} event f refines e end end", "error")
    assert found == [("m", "e", "label-clash"), ("r", "f/e", "no-abstract-event")]


def test_the_axioms_of_clashing_contexts_are_not_assumed():
    project = checked("""
        context one constants k axioms @a k=1 end
        context two constants k axioms @a k=2 end
        context fine constants n axioms @a n=3 end
        machine m sees one two fine invariants theorem @t ⊥ end""")
    assert [context.name for context in project.machines["m"].contexts] == ["fine"]
    assert project.problems[0].code == "name-clash"


@pytest.mark.parametrize(
    "clash",
    [
        "machine m refines a sees c variables x y p",
        "context d constants p axioms @a p=1 end machine m refines a sees c d variables x y",
    ],
)
def test_an_abstract_parameter_keeps_its_name(clash):
    text = f"{ABSTRACT} {clash} events event e refines e then @a x ≔ 1 end end"
    assert errors(text) == [("p", "name-clash")]
    simulation = obligations(checked(text), "m", "e")[-1]
    assert simulation.name == "e/a/SIM"
    assert len(simulation.sequent.shared.all()) == 3  # the axioms of c and the invariant of a


def test_a_variable_stays_gone():
    below = f"{refinement('')} machine r refines m sees c"
    assert errors(f"{below} variables x end") == [("x", "vanished-variable")]
    assert errors(f"{below} invariants @j x>0 end") == [("j", "vanished-variable")]


def test_an_extended_event_may_not_redo_what_it_inherits():
    head = f"{ABSTRACT} machine m refines a sees c variables x y events event e extends e"
    assert errors(f"{head} where @g y>0 end end") == [("e/g", "label-clash")]
    assert errors(f"{head} then @b x ≔ 1 end end") == [("e/b", "assigned-twice")]
    assert errors(f"{head} any p end end") == [("e/p", "name-clash")]


def test_every_code_is_documented():
    page = (Path(__file__).parents[3] / "docs" / "obligations.md").read_text(encoding="utf-8")
    assert [code for code in Code if f"`{code}`" not in page] == []
