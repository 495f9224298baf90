import os
import subprocess
import sys

import pytest

from eval.mutants.changes import apply_changes, surroundings, undo_changes
from eval.mutants.operators import OPERATORS, chosen_operators, mutations
from eval.mutants.rewrites import Operands, stronger, weaker, written_like
from eventb.errors import EventBError
from eventb.formats import project_text
from eventb.formula import (
    INT,
    GivenType,
    Name,
    PowerType,
    parse_assignment,
    parse_predicate,
    relation_type,
    to_text,
    typed_predicate,
)
from eventb.model import elements_of, kinds_in, owners_in
from eventb.pog import Assumptions, Sequent
from eventb.static import check_project, errors_of
from tests.eval.pond import POND, example_projects, pond
from tests.shared_data import ROOT

REWRITING = [
    name for name in OPERATORS if name.startswith(("weak", "strength", "change", "invert"))
]


def described(operator, machine="boats", text=POND, seed=0):
    checked = check_project(pond(text)).machines[machine]
    return ["; ".join(map(str, each)) for each in mutations(checked, operator, seed)]


def test_deletions_take_each_clause_that_the_machine_itself_writes():
    assert described("delete-guard", "flags") == [
        "hire/grd1: deleted flag = green",
        "invite/grd1: deleted k ∈ ℕ1",
        "invite/grd2: deleted out + k ≤ fleet",
    ]
    assert len(described("delete-action", "flags")) == 5
    assert described("delete-invariant") == ["inv1: deleted out ∈ ℕ", "inv2: deleted out ≤ fleet"]


def test_theorems_are_not_mutated():
    text = POND.replace("@inv2 out ≤ fleet", "@inv2 out ≤ fleet\n  theorem @thm out < fleet + 1")
    text = text.replace("@grd1 out > 0", "@grd1 out > 0\n      theorem @thm out ≥ 1")
    mutating = [name for name in OPERATORS if "thm:" in " ".join(described(name, text=text))]
    assert mutating == ["delete-helper-invariants"]


@pytest.mark.parametrize("guard", ["k > 0 ∧ out > 0", "k > 0 ∧ (∃x,y·x = y ∧ y > 0)"])
def test_a_weakened_guard_still_gives_each_name_its_type(guard):
    project = pond(POND.replace("k ∈ ℕ1", guard).replace("out + k ≤ fleet", "k = k"))
    checked = check_project(project)
    for seed in range(30):
        for changes in mutations(checked.machines["flags"], "weaken-guard", seed):
            assert not errors_of(check_project(apply_changes(project, "flags", changes), checked))


def test_a_clause_that_the_abstract_event_has_is_marked():
    machine = check_project(pond()).machines["flags"]
    changes = [each[0] for each in mutations(machine, "delete-action")]
    assert [(c.event, c.label) for c in changes if c.in_abstract] == [("hire", "act1")]


@pytest.mark.parametrize("operator", OPERATORS)
def test_a_mutant_differs_from_its_original_by_its_changes_alone(operator):
    count = 0
    for project in example_projects():
        checked = check_project(project)
        for name, component in (checked.contexts | checked.machines).items():
            original = surroundings(project, name)
            for changes in mutations(component, operator):
                mutant = apply_changes(project, name, changes)
                assert [c.name for c in mutant.components if c not in original.components] == [name]
                assert _elements(undo_changes(mutant, name, changes)) == _elements(original)
                if operator in REWRITING:
                    assert not errors_of(check_project(mutant, checked)), str(changes[0])
                elif operator == "syntax-slip":
                    assert errors_of(check_project(mutant, checked)), str(changes[0])
                count += 1
    assert count > (2 if operator in ("delete-variant", "delete-witness") else 15)


def _elements(project):
    return [
        [(each.label, each.text, each.theorem) for each in elements_of(owner, kind)]
        for component in project.components
        for owner in owners_in(component)
        for kind in kinds_in(owner)
    ]


def test_a_deleted_clause_takes_its_comment_and_later_refinements_along():
    [changes, _] = mutations(check_project(pond()).machines["boats"], "delete-guard")
    text = project_text(apply_changes(pond(), "boats", changes))
    assert "< fleet" not in text
    assert "one is left" not in text


def test_the_seed_alone_decides_in_any_process():
    script = (
        "from tests.eval.test_operators import *;"
        "print(ascii([described(name, 'flags') for name in OPERATORS]))"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "77"}
    elsewhere = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment)
    assert elsewhere.decode().strip() == ascii([described(name, "flags") for name in OPERATORS])
    assert len({tuple(described("change-operator", seed=seed)) for seed in range(5)}) > 1


THING = GivenType("THING")
NAMES = {"THING": PowerType(THING), "x": INT, "y": INT, "a": THING, "b": THING, "c": THING}
NAMES |= {"s": PowerType(THING), "t": PowerType(THING), "f": relation_type(THING, THING)}


@pytest.mark.parametrize(
    "text",
    [
        "x < y ∧ x ≥ 0",
        "x = y ∨ ¬(x > 3)",
        "x ≤ y ⇒ a ∈ s ∖ t",
        "x ∈ ℕ1 ⇔ y ∈ ℕ",
        "a = b ⇒ x ∈ 1 ‥ y",
        "∀z·z ∈ s ∩ t ⇒ z ∈ {a, b}",
        "∃z·z ∉ s ∪ t ∧ s ⊂ t",
        "f ∈ s → t ∧ s ⊆ t",
        "f ∈ s ⤔ t ∨ f ∈ s ⇸ t",
    ],
)
def test_weaker_predicates_follow_and_stronger_ones_imply(text, prover):
    predicate = typed_predicate(text, NAMES)
    names = Operands((Name("b", THING), Name("c", THING)), ())
    pairs = [(predicate, each) for each in weaker(predicate, names)]
    pairs += [(each, predicate) for each in stronger(predicate, names)]
    assert pairs
    for premise, goal in pairs:
        verdict = prover.prove(Sequent(Assumptions(), (premise,), goal))
        assert verdict.proved, f"{to_text(premise)} ⊢ {to_text(goal)}"


@pytest.mark.parametrize(
    ("original", "new", "written"),
    [
        ("a+b  < d", "a+b≤d", "a+b  ≤ d"),
        ("x≔x+1", "x≔x−1", "x≔x−1"),
        ("a > 0 ∧ b > 0", "b>0", "b > 0"),
        ("n ≤ d", "n≤d+1", "n ≤ d + 1"),
        ("x=a+b", "x=a mod b", "x=a mod b"),
        ("x : NAT & y = 1", "x∈ℕ ∧ y=2", "x ∈ ℕ ∧ y = 2"),
    ],
)
def test_a_rewritten_clause_keeps_the_looks_of_the_original(original, new, written):
    parsed = parse_assignment(new) if "≔" in new else parse_predicate(new)
    assert written_like(original, parsed) == written


def test_operators_are_chosen_by_name():
    assert chosen_operators(["two-faults, delete-guard"]) == ("delete-guard", "two-faults")
    assert chosen_operators(["all"]) == tuple(OPERATORS)
    with pytest.raises(EventBError, match="no operator 'delete'; choose from delete-guard"):
        chosen_operators(["delete"])
