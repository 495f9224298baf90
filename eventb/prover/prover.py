"""The prover as its callers see it: sequents in, verdicts out."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from eventb.home import cache_folder
from eventb.pog import Sequent
from eventb.prover.runtime.audit import AuditFolder
from eventb.prover.runtime.cache import DiskCache, decoded, encoded, prover_version
from eventb.prover.runtime.digests import Digests, digest
from eventb.prover.runtime.monotone_cache import Precedents
from eventb.prover.runtime.pool import Pool
from eventb.prover.runtime.tasks import DEFAULT_TIMEOUT, Effort, Outcome, Task
from eventb.prover.verdict import PROVED, Status, Verdict

OnVerdict = Callable[[int, Verdict], None]
_DOUBT_SECONDS = 2.0
"""How long a sequent that is believed to hold is doubted, at the default timeout or below."""


@dataclass(frozen=True, slots=True)
class ProverSettings:
    timeout: float = DEFAULT_TIMEOUT
    """The most seconds to spend on one sequent."""
    jobs: int | None = None
    """The most processes to use. None is one for each core."""
    cache: bool = True
    """Whether to keep verdicts on disk."""
    emit_smt: Path | None = None
    """A folder for the solver queries of the sequents that have names."""


class Prover:
    """Use it in a `with` block, which ends its worker processes."""

    def __init__(self, settings: ProverSettings | None = None) -> None:
        self.settings = settings = settings or ProverSettings()
        self._pool = Pool(settings.jobs or _cores())
        self._digests = Digests()
        self._known: dict[bytes, Verdict] = {}
        self._disk = DiskCache(cache_folder(), prover_version()) if settings.cache else None
        self._precedents = self._disk and Precedents(self._disk, self._digests)
        self._audit = settings.emit_smt and AuditFolder(settings.emit_smt)
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        # Workers take a moment to start, which the caller can spend on making sequents.
        if self._disk is None or not os.access(self._disk.path, os.F_OK):
            self._pool.warm_up()
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()

    @property
    def notes(self) -> list[str]:
        """What the user should hear of: trouble with the cache."""
        return self._disk.notes if self._disk else []

    def prove(self, sequent: Sequent, *, quick: bool = False) -> Verdict:
        return self.prove_all([sequent], quick=quick)[0]

    def prove_all(
        self,
        sequents: Sequence[Sequent],
        on_verdict: OnVerdict | None = None,
        *,
        names: Sequence[str] | None = None,
        quick: bool = False,
    ) -> list[Verdict]:
        """With `quick`, only the easy ones are decided.

        `names` name the emitted queries, and let the cache know a PO again after an edit.
        """
        efforts = [Effort.QUICK] if quick else [Effort.QUICK, Effort.FULL]
        return self._decide(sequents, efforts, on_verdict, names)

    def prove_briefly(self, sequent: Sequent) -> Verdict:
        """More than `quick`, without the attempts that take seconds."""
        return self._decide([sequent], [Effort.BRIEF], None, None)[0]

    def refute_all(
        self,
        sequents: Sequence[Sequent],
        on_verdict: OnVerdict | None = None,
        *,
        names: Sequence[str] | None = None,
    ) -> list[Verdict]:
        """Only look for counterexamples, and briefly: these sequents are believed to hold."""
        return self._decide(sequents, [Effort.REFUTE], on_verdict, names)

    def _decide(
        self,
        sequents: Sequence[Sequent],
        efforts: Sequence[Effort],
        on_verdict: OnVerdict | None,
        names: Sequence[str] | None,
    ) -> list[Verdict]:
        verdicts: dict[int, Verdict] = {}
        with self._lock:
            places: dict[bytes, list[int]] = {}
            for index, sequent in enumerate(sequents):
                places.setdefault(self._digests.of_sequent(sequent), []).append(index)
            distinct = {key: sequents[indices[0]] for key, indices in places.items()}
            named = {key: names[indices[0]] for key, indices in places.items() if names}
            audit = self._audit if names and Effort.REFUTE not in efforts else None
            with closing(self._outcomes(distinct, named, efforts, bool(audit))) as found:
                for key, outcome in found:
                    for index in places[key]:
                        verdicts[index] = outcome.verdict
                        if audit and names:
                            audit.write(names[index], sequents[index], outcome)
                        if on_verdict:
                            on_verdict(index, outcome.verdict)
        return [verdicts[index] for index in range(len(sequents))]

    def _outcomes(
        self,
        waiting: dict[bytes, Sequent],
        names: dict[bytes, str],
        efforts: Sequence[Effort],
        audit: bool,
    ) -> Generator[tuple[bytes, Outcome], None, None]:
        """All the easy sequents come first, so that none waits behind a hard one."""
        if not audit:
            for key, verdict in self._recall(list(waiting), efforts[-1]):
                del waiting[key]
                yield key, Outcome(verdict)
            for key, verdict in self._inherit(waiting, names, efforts[-1]):
                del waiting[key]
                yield key, Outcome(verdict)
        try:
            for effort in efforts:
                keys = list(waiting)
                tasks = [self._task(waiting[key], effort, audit) for key in keys]
                with closing(self._pool.run(tasks, self._digests.blocks)) as outcomes:
                    for number, outcome in outcomes:
                        key, decided = keys[number], outcome.verdict.status is not Status.UNKNOWN
                        self._remember(key if decided else self._undecided(key, effort), outcome)
                        if key in names:
                            self._set_precedent(names[key], waiting[key], effort, outcome)
                        if decided or outcome.fatal or effort is efforts[-1]:
                            del waiting[key]
                            yield key, outcome
        finally:
            if self._disk:
                self._disk.flush()

    def _task(self, sequent: Sequent, effort: Effort, audit: bool) -> Task:
        shared = self._digests.of_block(sequent.shared)
        timeout = self.settings.timeout
        if effort is Effort.REFUTE:
            timeout = min(timeout, max(_DOUBT_SECONDS, timeout * _DOUBT_SECONDS / DEFAULT_TIMEOUT))
        return Task(shared, sequent.local, sequent.goal, effort, timeout, audit)

    def _undecided(self, key: bytes, effort: Effort) -> bytes:
        """An unknown verdict only stands for the limits that gave it."""
        return digest(key, f"{effort} {float(self.settings.timeout)}".encode())

    def _recall(self, keys: list[bytes], effort: Effort) -> Iterator[tuple[bytes, Verdict]]:
        for decided in True, False:
            wanted = {key if decided else self._undecided(key, effort): key for key in keys}
            if self._disk:
                stored = self._disk.find([k for k in wanted if k not in self._known])
                self._known |= {key: decoded(text) for key, text in stored.items()}
            keys = [key for k, key in wanted.items() if k not in self._known]
            yield from ((key, self._known[k]) for k, key in wanted.items() if k in self._known)

    def _inherit(
        self, waiting: dict[bytes, Sequent], names: dict[bytes, str], effort: Effort
    ) -> Iterator[tuple[bytes, Verdict]]:
        for verdict in PROVED, Verdict(Status.UNKNOWN):
            if self._precedents and (finding := self._finding(verdict, effort)):
                pos = {key: (names[key], each) for key, each in waiting.items() if key in names}
                yield from ((key, verdict) for key in self._precedents.covered(finding, pos))

    def _set_precedent(self, name: str, sequent: Sequent, effort: Effort, outcome: Outcome) -> None:
        finding = self._finding(outcome.verdict, effort)
        if self._precedents and finding and outcome.lasting:
            self._precedents.record(finding, name, sequent)

    def _finding(self, verdict: Verdict, effort: Effort) -> bytes | None:
        """What outlasts new hypotheses. They may well let a full attempt succeed that failed."""
        if verdict.proved:
            return b"proved"
        undecided = verdict.status is Status.UNKNOWN and effort in (Effort.QUICK, Effort.REFUTE)
        return self._undecided(b"", effort) if undecided else None

    def _remember(self, key: bytes, outcome: Outcome) -> None:
        self._known[key] = outcome.verdict
        if self._disk and outcome.lasting:
            self._disk.add(key, encoded(outcome.verdict))


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
