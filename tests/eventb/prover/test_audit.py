import pytest
import z3

from eventb.errors import EventBError
from eventb.prover import Prover, ProverSettings
from tests.eventb.prover.sequents import sequent


def emit(folder, claims):
    with Prover(ProverSettings(jobs=1, emit_smt=folder)) as prover:
        prover.prove_all([sequent(text) for text in claims.values()], names=list(claims))
    return {path.name: path.read_text(encoding="ascii") for path in folder.iterdir()}


def answers(script):
    context = z3.Context()
    try:
        return z3.Z3_eval_smtlib2_string(context.ref(), script).split()
    finally:
        z3.reset_params()  # A script's options hold for the whole process.


def test_the_queries_repeat_the_verdicts_even_when_those_are_cached(tmp_path):
    claims = {
        "m/go/inv1/INV": "A⊆S ;; finite(A) ;; x∉A ⊢ finite(A∪{x}) ∧ card(A∪{x})>card(A)",
        "m/go/inv2/INV": "x>0 ⊢ x>1",
        "m/go/inv3/INV": "⊢ 1<2",
    }
    emit(tmp_path / "first", claims)
    scripts = emit(tmp_path / "second", claims)
    assert answers(scripts["m-go-inv1-INV.smt2"]) == ["unsat", "unsat"]
    assert answers(scripts["m-go-inv2-INV.smt2"]) == ["sat"]
    assert answers(scripts["m-go-inv3-INV.smt2"]) == ["unsat"]
    assert "; counterexample: x = 1" in scripts["m-go-inv2-INV.smt2"]


def test_any_label_gives_one_file_in_the_folder_and_stays_a_comment(tmp_path):
    names = ["../../up", "m/A", "m/a", "m/é", "m/è", "m/" + "x" * 400, "m/a\n(assert false)"]
    scripts = emit(tmp_path / "queries", dict.fromkeys(names, "x>0 ⊢ x>1"))
    assert len({name.lower() for name in scripts}) == len(names)
    assert [answers(script) for script in scripts.values()] == [["sat"]] * len(names)


def test_a_folder_that_cannot_be_made_is_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(EventBError, match="can't write the solver query"):
        emit(tmp_path / "file", {"m/a": "⊢ 1<2"})


def test_a_query_replaces_only_an_earlier_query(tmp_path):
    emit(tmp_path, {"m/a": "x>0 ⊢ x>1"})
    assert answers(emit(tmp_path, {"m/a": "⊢ 1<2"})["m-a.smt2"]) == ["unsat"]
    (tmp_path / "m-a.smt2").write_text("; mine")
    with pytest.raises(EventBError, match="is not a solver query"):
        emit(tmp_path, {"m/a": "⊢ 1<2"})
    assert (tmp_path / "m-a.smt2").read_text() == "; mine"
