"""Trials on a Dask cluster. Each carries its model and brings back its trace: no file is shared."""

from __future__ import annotations

import logging
import pickle
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from typing import Any

from eval.documents import EvalError
from eval.runs.plan import release
from eval.runs.trial import Trial, TrialResult
from eval.runs.workers import Workers

_CONNECT_SECONDS = 10

_workers = Workers()
"""A Dask worker is one process with many threads. It keeps its children from trial to trial."""


class ClusterRunner:
    """Dask runs a trial again elsewhere if its worker dies."""

    def __init__(self, address: str, jobs: int | None, on_no_worker: Callable[[], None]) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise EvalError("--scheduler needs Dask: install the project's `dask` extra") from None
        # Dask would log as a traceback what we report as an error.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        self._address, self._jobs, self._on_no_worker = address, jobs, on_no_worker
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise EvalError(f"can't reach a Dask scheduler at {address}: {error}") from None

    def capacity(self) -> int:
        threads: int = sum(self._call(self._client.nthreads).values())
        if not threads:
            self._on_no_worker()
        # A cluster that scales with its load starts no worker until a task is waiting.
        return self._jobs or max(1, threads)

    def submit(self, trial: Trial) -> Future[TrialResult]:
        answer: Future[TrialResult] = Future()

        def finish(remote: Any) -> None:
            try:
                answer.set_result(pickle.loads(remote.result()))
            except (Exception, CancelledError) as error:
                if self._client.status == "running" and not remote.cancelled():
                    message = f"on the cluster: {type(error).__name__}: {error}"
                    answer.set_result(TrialResult(trial.mishap("crash", message)))
                else:
                    answer.set_exception(self._lost())

        arguments = release(), trial.options.llm().public(), pickle.dumps(trial)
        remote = self._call(self._client.submit, run_remotely, *arguments, pure=False)
        remote.add_done_callback(finish)
        return answer

    def close(self) -> None:
        self._client.close()

    def _call(self, method: Callable[..., Any], *arguments: object, **options: object) -> Any:
        try:
            return method(*arguments, **options)
        except Exception:
            raise self._lost() from None

    def _lost(self) -> EvalError:
        return EvalError(
            f"lost the Dask scheduler at {self._address}. The results so far are kept, "
            "and the same command goes on from there"
        )


def run_remotely(wanted_release: str, llm: dict[str, Any], content: bytes) -> bytes:
    """On a Dask worker. Its own release or environment must not change the experiment."""
    if release() != wanted_release:
        raise EvalError(f"a worker has eventb-repair {release()}, not {wanted_release}")
    trial: Trial = pickle.loads(content)
    own = trial.options.llm().public()
    if differing := [name for name in llm if own[name] != llm[name]]:
        raise EvalError(f"a worker's environment sets {', '.join(differing)} otherwise")
    return pickle.dumps(_workers.run(trial))
