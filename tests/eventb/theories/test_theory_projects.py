"""Projects with theories, from their files to a repair."""

import shutil
from dataclasses import replace

import pytest

import eventb_repair
from benchmarks.random_theories import LISTS
from eventb.formats import FormatError, load_project
from eventb.formats.rodin.theory_reader import path_file
from eventb.pog import all_obligations
from eventb.prover import Prover, ProverSettings
from eventb.static import check_project
from eventb.theories import Theory
from eventb.theories.source import Operator
from tests.theory_files import QUEUE, STACK, deploy, project

PLAIN = """
machine plain variables n invariants @i n ∈ ℕ
events event INITIALISATION then @a n ≔ 0 end end
"""


@pytest.fixture
def workspace(tmp_path):
    """Deep enough that a search for theories meets no other test's."""
    return tmp_path / "a" / "b"


def verdicts(folder, prover):
    checked = check_project(load_project(folder).project)
    assert not checked.problems
    found = all_obligations(checked)
    decided = prover.prove_all([po.sequent for po in found])
    return {f"{po.component}/{po.name}": each for po, each in zip(found, decided, strict=True)}


def with_body(symbol, body):
    operators = (o._replace(body=body) if o.symbol == symbol else o for o in LISTS.operators)
    return replace(LISTS, operators=tuple(operators))


def test_correct_models_are_proved(workspace, prover):
    deploy(workspace / "Library")
    found = verdicts(project(workspace, QUEUE, STACK), prover)
    assert {"queue/add/a/WD", "stack/take/a/WD"} <= found.keys()
    assert [name for name, verdict in found.items() if not verdict.proved] == []


def test_a_lost_guard_is_refuted_and_repaired(workspace, prover):
    deploy(workspace / "Library")
    folder = project(workspace, STACK.replace("@g2 count < 3", ""))
    values = dict(verdicts(folder, prover)["stack/put/bound/INV"].counterexample.values)
    assert values["count"] == "3"
    assert values["items"].count("cons(") == 3
    eventb_repair.repair(folder).write(pick=1)
    assert all(verdict.proved for verdict in verdicts(folder, prover).values())


def test_a_misspelt_operator_is_repaired(workspace):
    deploy(workspace / "Library")
    folder = project(workspace, QUEUE.replace("push(", "psuh("))
    eventb_repair.repair(folder, prover=ProverSettings(jobs=1)).write(pick=1)
    assert (folder / "queue.eventb").read_text() == QUEUE


def test_mutants_carry_their_theories(workspace, tmp_path):
    deploy(workspace / "Library")
    settings = ProverSettings(jobs=1)
    dataset = eventb_repair.mutate(project(workspace, QUEUE), tmp_path / "out", prover=settings)
    shutil.rmtree(workspace)
    assert {dataset.case(each).model.theories for each in dataset.noticed} == {(LISTS,)}


def test_a_changed_definition_changes_a_cached_verdict(workspace):
    folder = project(workspace, QUEUE)
    with Prover(ProverSettings(jobs=1)) as cached:
        deploy(workspace / "Library")
        assert verdicts(folder, cached)["queue/INITIALISATION/bound/INV"].proved
        deploy(workspace / "Library", with_body("size", "card(s)+4"))
        assert verdicts(folder, cached)["queue/INITIALISATION/bound/INV"].refuted


def test_a_missing_theory_is_named_and_the_rest_is_checked(workspace):
    files = load_project(project(workspace, QUEUE, PLAIN))
    assert [machine.name for machine in files.project.machines] == ["plain"]
    (problem,) = files.problems
    assert (problem.component, problem.code) == ("queue", "missing-theory")
    assert "Library/Lists.dtf" in problem.message
    assert str(workspace.parent) in problem.message
    with pytest.raises(FormatError, match="Lists is missing"):
        load_project(files.path / "queue.eventb")


def test_theories_are_found_in_a_given_folder(workspace, tmp_path, monkeypatch):
    deploy(tmp_path / "elsewhere")
    folder = project(workspace, QUEUE)
    assert eventb_repair.check(folder, theories=tmp_path / "elsewhere", prove=False).results
    with pytest.raises(FormatError, match="Lists is missing"):
        eventb_repair.load(folder)
    monkeypatch.setenv("EVENTB_REPAIR_THEORIES", str(tmp_path / "elsewhere"))
    assert eventb_repair.load(folder).project.theories == (LISTS,)


def test_two_versions_of_a_theory_are_not_chosen_between(workspace):
    deploy(workspace / "old" / "Library")
    deploy(workspace / "new" / "Library", with_body("size", "0"))
    with pytest.raises(FormatError, match="different versions of Lists"):
        load_project(project(workspace, QUEUE))


def test_two_theories_that_define_one_name_are_not_chosen_between(workspace):
    other = Theory("Other", operators=(Operator("size", (("s", "ℤ"),), "ℤ", body="0"),))
    folder = project(workspace, QUEUE, PLAIN)
    for theory in LISTS, other:
        deploy(workspace / "Library", theory)
    (folder / "path.tul").write_bytes(
        path_file(replace(t, project="Library") for t in (LISTS, other))
    )
    (problem,) = load_project(folder).problems
    assert problem.component == "queue"
    assert "Lists and Other both define 'size'" in problem.message


def test_a_source_that_differs_from_what_is_deployed_is_noted(workspace):
    deploy(workspace / "Library")
    deploy(workspace / "Library", suffix=".tuf")
    folder = project(workspace, QUEUE)
    assert not load_project(folder).notes
    deploy(workspace / "Library", with_body("size", "0"), ".tuf")
    assert "differs from the deployed Lists.dtf in size" in load_project(folder).notes[0]
    stricter = tuple(o._replace(condition="a≠b") if o.infix else o for o in LISTS.operators)
    deploy(workspace / "Library", replace(LISTS, operators=stricter), ".tuf")
    assert "Lists.dtf in larger" in load_project(folder).notes[0]


@pytest.mark.parametrize(
    ("axiom", "code"),
    [
        ("∀s⦂ℙ(T)·weight(s) ≥ 0", "consistency-unknown"),
        ("∀s⦂ℙ(T)·weight(s) > weight(∅ ⦂ ℙ(T))", "contradiction"),
        ("∀s⦂ℙ(T)·finite(s) ∧ weight(s) = card(s)", "contradiction"),
    ],
)
def test_the_axioms_of_a_theory_are_tested_like_any_others(workspace, axiom, code):
    operators = (Operator("weight", (("s", "ℙ(T)"),), "ℤ"),)
    axioms = ("fine", "∀s⦂ℙ(T)·weight(s) ≠ −5"), ("a", axiom)
    deploy(workspace / "Library", replace(LISTS, operators=operators, axioms=axioms))
    model = PLAIN.replace("n ∈ ℕ", "n ∈ ℕ @j weight({n}) = weight({n})")
    report = eventb_repair.check(project(workspace, model), prover=ProverSettings(jobs=1))
    assert not report.open
    assert [problem.code for problem in report.problems] == [code]
    assert report.ok == (code != "contradiction")
    assert ("the axiom Lists/a can't hold" in report.problems[0].message) != report.ok


def test_a_definition_that_is_not_used_is_noted(workspace):
    deploy(workspace / "Library", with_body("size", "1+size(s)"))
    files = load_project(project(workspace, QUEUE))
    assert not check_project(files.project).problems
    assert "the definition of size in Lists.dtf is not used" in files.notes[0]


def test_a_proof_with_a_theory_is_not_exported(workspace):
    deploy(workspace / "Library")
    eventb_repair.convert(project(workspace, STACK), workspace / "copy", to="rodin")
    report = eventb_repair.export_proofs(workspace / "copy", prover=ProverSettings(jobs=1))
    reasons = {each.obligation.name: each.reason for each in report.proofs}
    assert reasons["put/bound/INV"] == "it uses a theory"


def test_a_zip_and_a_conversion_carry_their_theories(workspace, tmp_path):
    deploy(workspace / "Library")
    folder = project(workspace, STACK)
    archive = shutil.make_archive(tmp_path / "all", "zip", workspace)
    assert load_project(archive).project.theories == (LISTS,)
    assert ".tul" in eventb_repair.convert(folder, tmp_path / "text", to="text").notes[-1]
    eventb_repair.convert(folder, tmp_path / "copy", to="rodin")
    shutil.rmtree(workspace)
    assert load_project(tmp_path / "copy").project.theories == (LISTS,)


def test_a_folder_of_theories_is_told_from_a_model(workspace):
    deploy(workspace)
    with pytest.raises(FormatError, match="is a theory"):
        load_project(workspace)


@pytest.mark.parametrize("other", [QUEUE, "machine broken variables"])
def test_a_component_is_not_blocked_by_one_that_it_does_not_need(workspace, other):
    folder = project(workspace, PLAIN, other)
    assert eventb_repair.check(folder, components=["plain"]).ok


def test_a_component_that_lacks_a_theory_survives_an_edit_to_its_file(workspace):
    faulty = PLAIN.replace("end end", "end event down then @a n ≔ n − 1 end end")
    folder = project(workspace, faulty + QUEUE)
    eventb_repair.repair(folder).write(pick=1)
    text = (folder / "plain.eventb").read_text()
    assert text.endswith(QUEUE)
    assert eventb_repair.check(folder, components=["plain"]).ok
