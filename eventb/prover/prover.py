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
from eventb.processes import cores
from eventb.prover.runtime.audit import AuditFolder
from eventb.prover.runtime.cache import DiskCache, decoded, encoded, prover_version
from eventb.prover.runtime.digests import Digests, digest
from eventb.prover.runtime.monotone_cache import MonotoneCache
from eventb.prover.runtime.pool import Pool
from eventb.prover.tasks import DEFAULT_TIMEOUT, Mode, Task, TaskResult
from eventb.prover.verdict import PROVED, Status, Verdict
from eventb.sequents import Sequent

OnVerdict = Callable[[int, Verdict], None]
_NO_PROOF = (Mode.REFUTE, Mode.DOUBT)
_DOUBT_SECONDS = 2.0
"""How long a sequent that is believed to hold is doubted, at the default timeout or below."""
_MOST_REMEMBERED = 200_000
"""Verdicts and digests in memory. A chat or a server may run for days."""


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
    """Decides sequents. Use it in a `with` block, which ends its worker processes."""

    def __init__(self, settings: ProverSettings | None = None) -> None:
        self.settings = settings = settings or ProverSettings()
        self._pool = Pool(settings.jobs or cores())
        self._disk = DiskCache(cache_folder(), prover_version()) if settings.cache else None
        self._audit = settings.emit_smt and AuditFolder(settings.emit_smt)
        self._lock = threading.RLock()
        self._start_afresh()

    def _start_afresh(self) -> None:
        """Empties the caches in memory, all together since they refer to each other."""
        self._pool.close()  # Workers keep every block that they were sent.
        self._digests = Digests()
        self._known: dict[bytes, Verdict] = {}
        self._monotone = self._disk and MonotoneCache(self._disk, self._digests)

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
        """The verdict on each sequent. With `quick`, only the easy ones are decided.

        `names` name the emitted queries, and let the cache know a PO again after an edit.
        """
        modes = [Mode.QUICK] if quick else [Mode.QUICK, Mode.FULL]
        return self._decide(sequents, modes, on_verdict, names)

    def prove_briefly(self, sequent: Sequent) -> Verdict:
        """The verdict after more steps than `quick` takes, but none that takes seconds."""
        return self._decide([sequent], [Mode.BRIEF], None, None)[0]

    def decide(self, sequents: Sequence[Sequent], mode: Mode) -> list[Verdict]:
        """The verdict on each sequent after the steps of one mode."""
        return self._decide(sequents, [mode], None, None)

    def refute_all(
        self,
        sequents: Sequence[Sequent],
        on_verdict: OnVerdict | None = None,
        *,
        names: Sequence[str] | None = None,
    ) -> list[Verdict]:
        """`refuted` or `unknown` for sequents that are believed to hold, after a brief search."""
        return self._decide(sequents, [Mode.REFUTE], on_verdict, names)

    def doubt_all(
        self, sequents: Sequence[Sequent], on_verdict: OnVerdict, names: Sequence[str]
    ) -> list[Verdict]:
        """The same after a search of the smallest instances, for sequents that have a proof."""
        return self._decide(sequents, [Mode.DOUBT], on_verdict, names)

    def _decide(
        self,
        sequents: Sequence[Sequent],
        modes: Sequence[Mode],
        on_verdict: OnVerdict | None,
        names: Sequence[str] | None,
    ) -> list[Verdict]:
        verdicts: dict[int, Verdict] = {}
        with self._lock:
            if len(self._known) + self._digests.size > _MOST_REMEMBERED:
                self._start_afresh()
            places: dict[bytes, list[int]] = {}
            for index, sequent in enumerate(sequents):
                places.setdefault(self._digests.of_sequent(sequent), []).append(index)
            distinct = {key: sequents[indices[0]] for key, indices in places.items()}
            named = {key: names[indices[0]] for key, indices in places.items() if names}
            audit = self._audit if names and modes[-1] not in _NO_PROOF else None
            with closing(self._results(distinct, named, modes, bool(audit))) as found:
                for key, result in found:
                    for index in places[key]:
                        verdicts[index] = result.verdict
                        if audit and names:
                            audit.write(names[index], sequents[index], result)
                        if on_verdict:
                            on_verdict(index, result.verdict)
        return [verdicts[index] for index in range(len(sequents))]

    def _results(
        self,
        waiting: dict[bytes, Sequent],
        names: dict[bytes, str],
        modes: Sequence[Mode],
        audit: bool,
    ) -> Generator[tuple[bytes, TaskResult], None, None]:
        """Each sequent's key and result. The easy ones come first, and wait behind no hard one."""
        if not audit:
            for key, verdict in self._recall(list(waiting), modes[-1]):
                del waiting[key]
                yield key, TaskResult(verdict)
            for key, verdict in self._inherit(waiting, names, modes[-1]):
                del waiting[key]
                yield key, TaskResult(verdict)
        try:
            for mode in modes:
                keys = list(waiting)
                tasks = [self._task(waiting[key], mode, audit) for key in keys]
                with closing(self._pool.run(tasks, self._digests.blocks)) as results:
                    for number, result in results:
                        key, decided = keys[number], result.verdict.status is not Status.UNKNOWN
                        self._remember(key if decided else self._undecided(key, mode), result)
                        if key in names:
                            self._record_finding(names[key], waiting[key], mode, result)
                        if decided or result.fatal or mode is modes[-1]:
                            del waiting[key]
                            yield key, result
        finally:
            if self._disk:
                self._disk.flush()

    def _task(self, sequent: Sequent, mode: Mode, audit: bool) -> Task:
        shared = self._digests.of_block(sequent.shared)
        timeout = self.settings.timeout
        if mode in _NO_PROOF:
            timeout = min(timeout, max(_DOUBT_SECONDS, timeout * _DOUBT_SECONDS / DEFAULT_TIMEOUT))
        return Task(shared, sequent.local, sequent.goal, mode, timeout, audit)

    def _undecided(self, key: bytes, mode: Mode) -> bytes:
        """The key for an unknown verdict, which only stands for the limits that gave it."""
        return digest(key, f"{mode} {float(self.settings.timeout)}".encode())

    def _recall(self, keys: list[bytes], mode: Mode) -> Iterator[tuple[bytes, Verdict]]:
        for decided in True, False:
            wanted = {key if decided else self._undecided(key, mode): key for key in keys}
            if self._disk:
                stored = self._disk.find([k for k in wanted if k not in self._known])
                self._known |= {key: decoded(text) for key, text in stored.items()}
            keys = [key for k, key in wanted.items() if k not in self._known]
            yield from ((key, self._known[k]) for k, key in wanted.items() if k in self._known)

    def _inherit(
        self, waiting: dict[bytes, Sequent], names: dict[bytes, str], mode: Mode
    ) -> Iterator[tuple[bytes, Verdict]]:
        for verdict in PROVED, Verdict(Status.UNKNOWN):
            if self._monotone and (finding := self._finding(verdict, mode)):
                pos = {key: (names[key], each) for key, each in waiting.items() if key in names}
                yield from ((key, verdict) for key in self._monotone.covered(finding, pos))

    def _record_finding(self, name: str, sequent: Sequent, mode: Mode, result: TaskResult) -> None:
        finding = self._finding(result.verdict, mode)
        if self._monotone and finding and result.lasting:
            self._monotone.record(finding, name, sequent)

    def _finding(self, verdict: Verdict, mode: Mode) -> bytes | None:
        """The name under which a verdict outlasts new hypotheses, or None if it does not.

        A full attempt that failed does not: new hypotheses may well let it succeed.
        """
        if verdict.proved:
            return b"proved"
        undecided = verdict.status is Status.UNKNOWN and mode in (Mode.QUICK, *_NO_PROOF)
        return self._undecided(b"", mode) if undecided else None

    def _remember(self, key: bytes, result: TaskResult) -> None:
        self._known[key] = result.verdict
        if self._disk and result.lasting:
            self._disk.add(key, encoded(result.verdict))
