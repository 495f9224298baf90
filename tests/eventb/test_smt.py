import os
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from eventb import smt
from eventb.smt import Satisfiability, Solver, SolverError
from tests.shared_data import ROOT

DECLARED = "(declare-const x Int)(declare-const y Int)(declare-const z Int)"
CUBES = "(assert (and (> x 0) (> y 0) (= (+ (* x x x) (* y y y)) (* z z z))))"


@pytest.fixture(params=[False, True], ids=["plain", "simplifying"])
def solver(request):
    with closing(Solver({}, simplify=request.param)) as made:
        made.add(DECLARED)
        yield made


def test_a_model_has_the_integers_and_booleans(solver):
    solver.add("(declare-const p Bool)(declare-const q.1 Bool)(declare-fun f (Int) Int)")
    solver.add(f"(assert (and (= x (- 3)) (= y {10**30}) (= z 0) p (not q.1) (= (f x) 7)))")
    assert solver.check() is Satisfiability.SAT
    assert solver.model() == {"x": -3, "y": 10**30, "z": 0, "p": True, "q.1": False}


def test_pop_forgets_assertions_but_not_declarations(solver):
    solver.push()
    solver.add("(declare-const w Int)(assert (< w w))")
    assert solver.check() is Satisfiability.UNSAT
    solver.pop()
    solver.add("(assert (= w 1))")
    assert solver.check() is Satisfiability.SAT


def test_the_core_names_the_assumptions_in_conflict(solver):
    for name, claim in {"a.1": "(> x 0)", "b": "(< x 0)", "c": "(> y 0)"}.items():
        solver.add(f"(declare-const {name} Bool)(assert (=> {name} {claim}))")
    assert solver.check(["a.1", "b", "c"]) is Satisfiability.UNSAT
    assert solver.core() == {"a.1", "b"}
    assert solver.check(["b", "c"]) is Satisfiability.SAT


def test_solvers_share_no_declarations(solver):
    with closing(Solver({})) as other, pytest.raises(SolverError, match="unknown constant x"):
        other.add("(assert (> x 0))")


def test_an_unknown_option_is_an_error():
    with pytest.raises(SolverError, match="no_such_option"):
        Solver({"no_such_option": 1}).check()


def test_a_resource_limit_gives_unknown(solver):
    solver.configure({"rlimit": 1000})
    solver.add(CUBES)
    assert solver.check() is Satisfiability.UNKNOWN


def test_another_thread_can_end_a_check(solver):
    solver.add(CUBES)
    answers = []
    checking = threading.Thread(target=lambda: answers.append(solver.check()), daemon=True)
    checking.start()
    for _ in range(600):
        solver.interrupt()
        checking.join(0.05)
    assert answers == [Satisfiability.UNKNOWN]


def test_closing_frees_the_memory_at_once():
    used = smt._z3().Z3_get_estimated_alloc_size
    before, solver = used(), Solver({})
    solver.add("(declare-const p Bool)")
    solver.check(["p"])
    taken = used() - before
    solver.close()
    assert used() - before < taken / 4


def test_no_room_for_a_solver_is_an_error(solver, monkeypatch):
    monkeypatch.setattr(smt, "_MEGABYTES", 0)
    with pytest.raises(SolverError, match="out of memory"):
        Solver({})


def test_z3_is_imported_late_and_takes_no_library_from_the_current_folder(tmp_path):
    for library in smt.library_folder().iterdir():
        (tmp_path / library.name).touch()
    program = (
        "import sys, eventb.prover, eventb.refuter, eventb.smt\n"
        "assert 'z3' not in sys.modules\n"
        "sys.addaudithook(lambda event, args: event == 'ctypes.dlopen' and print(args[0]))\n"
        "eventb.smt.Solver({})\n"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", program],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        text=True,
    )
    assert "libz3" in loaded
    assert tmp_path.name not in loaded
