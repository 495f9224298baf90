"""A real Dask scheduler and two workers, all on loopback."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest

import eventb_repair
from agent.trace.reader import read_trace
from eval.documents import EvalError
from eval.runs import cluster
from tests.eval.pond import WEAK, lines, paper
from tests.scripted_server import ScriptedServer, Stall

pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(folder, role, *arguments):
    folder.mkdir()
    command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *arguments, *LOOPBACK]
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def address_in(path, scheduler):
    while scheduler.poll() is None:
        try:
            return json.loads(path.read_bytes())["address"]
        except (OSError, ValueError):
            time.sleep(0.05)
    raise AssertionError("the scheduler did not start")


def test_a_run_outlives_a_worker_and_reports_the_loss_of_the_scheduler(dataset, tmp_path):
    out, file = tmp_path / "run", tmp_path / "scheduler.json"
    both_busy = threading.Barrier(2, timeout=120)

    def kill_the_first_worker(request):
        """Each worker has one trial under way now, so the first one's is lost with it."""
        if both_busy.wait() == 0:
            workers[0].kill()
        both_busy.wait()
        return WEAK

    def kill_the_scheduler(request):
        scheduler.kill()
        return Stall()

    script = [kill_the_first_worker] * 2 + [WEAK] * 3 + [kill_the_scheduler]
    with ExitStack() as stack:
        server = stack.enter_context(ScriptedServer(*script))
        flags = ["--port", "0", "--scheduler-file", file]
        scheduler = stack.enter_context(dask(tmp_path / "scheduler", "scheduler", *flags))
        address = address_in(file, scheduler)
        flags = [address, "--nthreads", "1", "--no-nanny", "--local-directory", "."]
        workers = [stack.enter_context(dask(tmp_path / name, "worker", *flags)) for name in "ab"]
        options = paper(server, rechecks=0)

        evaluation = eventb_repair.evaluate(dataset, out, options, limit=4, scheduler=address)
        assert not evaluation.failures
        assert len(server.requests) == 5
        assert len({line["mutant"] for line in lines(out / "results.jsonl")}) == 4
        for record in evaluation.records:
            assert read_trace(out / record.trace).outcome == record.outcome

        with pytest.raises(EvalError, match="lost the Dask scheduler"):
            eventb_repair.evaluate(dataset, out, options, limit=5, scheduler=address)
        assert len(lines(out / "results.jsonl")) == 4


def test_an_address_with_no_scheduler_is_an_error(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(EvalError, match="can't reach a Dask scheduler"):
            eventb_repair.evaluate(dataset, tmp_path / "run", scheduler=address)
    assert not (tmp_path / "run").exists()


def test_a_worker_with_another_release_refuses():
    with pytest.raises(EvalError, match=r"a worker has eventb-repair .*, not 0\.0\.0"):
        cluster.run_remotely("0.0.0", {}, b"")
