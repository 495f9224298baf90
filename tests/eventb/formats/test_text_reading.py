"""Camille, CamilleX, eventb-to-txt and Rossi."""

import json

import pytest

from eventb.formats import load_project, parse_project_text, project_text
from eventb.model import Clause, Context, Convergence, Declaration, Event, Machine, Project
from tests.eventb.formats.samples import folder_with, meaning
from tests.shared_data import SHARED, needs_shared

ABSTRACTION = "machine a events event e any p where @g p ∈ ℕ end end"
SPELLINGS = {
    "m.txt": """machine m refines a variables n
        invariants @inv n ∈ ℕ theorem @thm n ≥ 0 variant n
        events convergent event e refines e when @grd n > 0 with @p p = n begin @act1 n ≔ 0 end
        end""",
    "m.bumx": """machine m refines a
        var n
        inv @inv: n ∈ ℕ
        theorem @thm: n ≥ 0
        variant @vrn: n
        convergent event e refines e where @grd: n > 0 then @act1: n ≔ 0 with @p: p = n end""",
    "m.eventb": """MACHINE m REFINES a VARIABLES n
        INVARIANTS @inv: n ∈ ℕ
        THEOREMS @thm n ≥ 0
        VARIANT n
        EVENTS EVENT e STATUS convergent REFINES e WHERE @grd n > 0 WITNESS @p p = n
        THEN n ≔ 0 END END""",
    "mixed.eventb": """Machine m Refines a Variables n
        Invariants @inv n ∈ ℕ @thm theorem n ≥ 0 Variant n
        events Convergent EVENT e refines e Where @grd n > 0 With @p p = n Then n ≔ 0 end End""",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_each_notation_gives_the_same_machine(name, tmp_path):
    above = "a.bumx" if name.endswith("x") else "a.txt"
    folder_with(tmp_path, {name: SPELLINGS[name], above: ABSTRACTION})
    event = Event(
        "e",
        Convergence.CONVERGENT,
        refines=("e",),
        guards=(Clause("grd", "n > 0"),),
        witnesses=(Clause("p", "p = n"),),
        actions=(Clause("act1", "n ≔ 0"),),
    )
    invariants = Clause("inv", "n ∈ ℕ"), Clause("thm", "n ≥ 0", theorem=True)
    assert load_project(tmp_path).project.machine("m") == Machine(
        "m", "a", (), (Declaration("n"),), invariants, (Clause("vrn", "n"),), (event,)
    )


def test_comments_belong_to_the_nearest_element_and_are_no_part_of_a_formula():
    machine = parse_project_text(
        """// about m
        machine m variables
          a // about a
          b
        invariants
          /* about i */
          @i a : b /\\ b // and more
          @j a /* inside */ /: b
        end"""
    ).machine("m")
    assert machine.comment == "about m"
    assert [variable.comment for variable in machine.variables] == ["about a", ""]
    assert [(c.text.split(), c.comment) for c in machine.invariants] == [
        (["a", ":", "b", "/\\", "b"], "about i\nand more"),
        (["a", "/:", "b"], "inside"),
    ]


def test_a_typed_declaration_stands_for_its_clauses(tmp_path):
    folder_with(tmp_path, {"m.bumx": "machine m\nvar n : 0‥3 = 1\n"})
    machine = load_project(tmp_path).project.machine("m")
    assert [clause.text for clause in machine.invariants] == ["n ∈ 0‥3"]
    assert [clause.text for clause in machine.event("INITIALISATION").actions] == ["n ≔ 1"]


def test_numbered_labels_avoid_those_that_an_event_inherits():
    project = parse_project_text(
        """MACHINE a EVENTS EVENT e THEN x := 1 END END
        MACHINE b-1 REFINES a EVENTS EVENT e EXTENDS e THEN y := 1  z := 1 END END"""
    )
    assert [clause.label for clause in project.machine("b-1").events[0].actions] == ["act2", "act3"]


@pytest.mark.parametrize(
    "name", ["end", "any", "event", "status", "theorem", "END", "sets", "skip"]
)
def test_a_name_that_is_a_keyword_survives_printing(name):
    declared = (Declaration(name),)
    clauses = (Clause("a b:c", f"{name} = 1 ∧\n1 = {name}"), Clause("@", f"1 < {name}", True))
    event = Event(name, parameters=declared, guards=clauses, actions=(Clause("x", f"{name} ≔ 1"),))
    context = Context(name + "_", constants=declared, axioms=clauses)
    machine = Machine(name, None, (), declared, clauses, (Clause("vrn", name),), (event,))
    project = Project("project", (context,), (machine,))
    text = project_text(project)
    assert project_text(parse_project_text(text)) == text
    assert meaning(parse_project_text(text)) == meaning(project)


@pytest.mark.parametrize("formula", ["x ≔ if a then b else c end", "a // b", 'x = "a"', "a\nb @c"])
def test_a_faulty_formula_survives_printing(formula):
    event = Event("e", guards=(Clause("g", formula),), actions=(Clause("a", formula),))
    project = Project("project", (), (Machine("m", events=(event,)),))
    assert parse_project_text(project_text(project)) == project


@needs_shared
def test_texts_have_the_pos_of_their_xml_twins():
    index = json.loads((SHARED / "text/index.json").read_text("utf-8"))
    # The texts in the other notations can be older or newer than their twins.
    twins = [entry for entry in index if entry["notation"] == "eventb-to-txt"]
    assert twins
    for entry in twins:
        text = load_project(SHARED / "text" / entry["notation"] / entry["name"]).project
        xml = load_project(SHARED / "corpus" / entry["xml_twin"]).project
        assert {name for _, name in meaning(text)[1]} == {name for _, name in meaning(xml)[1]}


def test_stray_quotes_hide_no_clause():
    text = 'machine m invariants @a 1 = 1"\n@b 1 = 2\n@c 1 = 1"\nend'
    assert len(parse_project_text(text).machine("m").invariants) == 3


def test_membership_does_not_end_a_label_in_rossi(tmp_path):
    text = "MACHINE m INVARIANTS @a: 1 = 1\n@b: 1 = 1\n@c n : NAT END"
    last = load_project(folder_with(tmp_path, {"m.eventb": text})).project.machines[0].invariants[2]
    assert last == Clause("c", "n : NAT")


def test_a_camillex_label_runs_up_to_its_colon(tmp_path):
    folder_with(tmp_path, {"c.bucx": "context c axioms @n > 0 (R1):n∈ℕ1 @a: n : NAT"})
    axioms = load_project(tmp_path).project.context("c").axioms
    assert axioms == (Clause("n > 0 (R1)", "n∈ℕ1"), Clause("a", "n : NAT"))
