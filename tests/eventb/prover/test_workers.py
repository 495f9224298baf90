"""A solver that hangs or dies costs one verdict, and no process outlives its prover."""

import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from eventb import processes
from eventb.prover import Prover, ProverSettings
from eventb.prover.runtime import pool
from eventb.prover.tasks import Mode
from tests.eventb.prover.sequents import sequent
from tests.shared_data import ROOT

CLAIMS = [sequent(f"x>{number} ⊢ x≥{number}") for number in range(30)]


@contextmanager
def started(**settings):
    before = set(psutil.Process().children())
    with Prover(ProverSettings(jobs=1, **settings)) as prover:
        assert prover.prove(sequent("⊢ 1<2")).proved
        [worker] = set(psutil.Process().children()) - before
        yield prover, worker
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize("used", [True, False])
def test_a_worker_with_a_head_start_is_the_one_used_and_is_never_left_behind(monkeypatch, used):
    monkeypatch.setattr(processes, "cores", lambda: 2)
    before = set(psutil.Process().children())
    with processes.head_start(processes.PROVER):
        [early] = set(psutil.Process().children()) - before
        if used:
            with Prover(ProverSettings(jobs=1, cache=False)) as prover:
                assert prover.prove(CLAIMS[0]).proved
                assert set(psutil.Process().children()) - before == {early}
    assert not early.is_running()


def test_a_crash_costs_one_verdict_and_is_not_cached():
    with started() as (prover, worker):
        worker.kill()
        first, *rest = prover.prove_all(CLAIMS)
    assert (first.status, first.hint) == ("unknown", "the solver crashed or ran out of memory")
    assert all(verdict.proved for verdict in rest)
    with Prover(ProverSettings(jobs=1)) as prover:
        assert prover.prove(CLAIMS[0], quick=True).proved


def test_a_hang_costs_one_verdict(monkeypatch):
    def relent(*_):
        monkeypatch.setattr(pool, "_GRACE_SECONDS", 60)

    with started() as (prover, worker):
        worker.suspend()
        monkeypatch.setattr(pool, "_GRACE_SECONDS", -prover.settings.timeout)
        first, *rest = prover.prove_all(CLAIMS, relent)
    assert (first.status, first.hint) == ("unknown", "the solver did not stop at the time limit")
    assert all(verdict.proved for verdict in rest)


def test_after_an_interruption_late_replies_are_not_taken_for_new_ones():
    def interrupt(*_):
        raise KeyboardInterrupt

    with started() as (prover, worker):
        with pytest.raises(KeyboardInterrupt):
            prover.prove_all(CLAIMS, interrupt)
        assert not worker.is_running()
        assert prover.prove(sequent("x>0 ⊢ x>1")).refuted


def test_workers_end_with_a_parent_that_is_killed():
    program = (
        "from eventb.prover import *\n"
        "from tests.eventb.prover.sequents import sequent\n"
        "with Prover(ProverSettings(timeout=9999, jobs=1)) as prover:\n"
        "    fermat = sequent('x>0 ;; y>0 ;; z>0 \\u22a2 x^7+y^7/=z^7')\n"
        "    print(prover.prove(fermat, quick=True).status, flush=True)\n"
        "    prover.prove(fermat)\n"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, cwd=ROOT) as run:
        assert run.stdout.readline().strip() == b"unknown"
        [worker] = psutil.Process(run.pid).children()
        run.kill()
    for _ in range(600):
        if has_ended(worker):
            break
    assert has_ended(worker)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE or process.wait(0.1) is None
    except psutil.NoSuchProcess:
        return True
    except psutil.TimeoutExpired:
        return False


def test_verdicts_keep_their_order_and_each_is_reported_once():
    claims = [sequent(f"x>{number % 7} ⊢ x>3") for number in range(40)]
    reported = []
    with Prover(ProverSettings(jobs=2, cache=False)) as prover:
        verdicts = prover.prove_all(claims, lambda *report: reported.append(report))
    assert [verdict.proved for verdict in verdicts] == [n % 7 >= 3 for n in range(40)]
    assert sorted(reported, key=lambda report: report[0]) == list(enumerate(verdicts))


@pytest.mark.parametrize(
    ("seconds", "done", "left", "workers"),
    [
        (0.001, 1, 1000, 1),  # too early to tell the pace
        (0.1, 0, 1000, 1),  # the first is still starting
        (0.06, 100, 100, 1),  # it will end before another worker has started
        (0.06, 10, 1000, 2),
        (0.3, 0, 2, 4),  # one hard task holds up another
        (1.0, 100, 1000, 32),
    ],
)
def test_the_pool_grows_only_for_work_that_will_last(seconds, done, left, workers):
    assert pool._worth_having(seconds, done, left) == workers


def test_a_worker_imports_nothing_that_reads_models_or_keeps_verdicts():
    program = "import sys, eventb.prover.runtime.worker, eventb.refuter; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split()
    assert {"eventb.model", "eventb.static", "eventb.pog", "sqlite3"}.isdisjoint(loaded)


def test_replies_to_a_run_that_was_never_cleared_up_do_not_pass_for_later_ones():
    with Prover(ProverSettings(jobs=1, cache=False)) as prover:
        true = [prover._task(sequent(f"x>{n} ⊢ x≥{n}"), Mode.QUICK, False) for n in range(9)]
        abandoned = prover._pool.run(true, prover._digests.blocks)
        next(abandoned)
        assert prover.prove(sequent("x>0 ⊢ x>1")).refuted
