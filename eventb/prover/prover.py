"""The prover as its callers see it: sequents in, verdicts out."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from eventb.pog import Sequent
from eventb.prover.digests import Digests, digest
from eventb.prover.pool import Pool
from eventb.prover.tasks import Effort, Task
from eventb.prover.verdict import Status, Verdict

OnVerdict = Callable[[int, Verdict], None]


@dataclass(frozen=True, slots=True)
class ProverSettings:
    timeout: float = 10.0
    """The most seconds to spend on one sequent."""
    jobs: int | None = None
    """How many processes to use. None is one for each core."""
    cache: bool = True
    """Whether to keep verdicts on disk."""
    emit_smt: Path | None = None
    """A folder for the solver queries."""


class Prover:
    """Use it in a `with` block, which ends its worker processes."""

    def __init__(self, settings: ProverSettings | None = None) -> None:
        self.settings = settings or ProverSettings()
        self._pool = Pool(self.settings.jobs or _cores())
        self._digests = Digests()
        self._known: dict[tuple[bytes, Effort | None], Verdict] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()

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
        """With `quick`, only the easy ones are decided. `names` are for the emitted queries."""
        return self._decide(sequents, Effort.QUICK if quick else Effort.FULL, on_verdict)

    def refute_all(self, sequents: Sequence[Sequent]) -> list[Verdict]:
        """Only look for counterexamples."""
        return self._decide(sequents, Effort.REFUTE, None)

    def _decide(
        self, sequents: Sequence[Sequent], effort: Effort, on_verdict: OnVerdict | None
    ) -> list[Verdict]:
        verdicts: dict[int, Verdict] = {}
        places: dict[bytes, list[int]] = {}
        tasks = []

        def settle(index: int, verdict: Verdict) -> None:
            verdicts[index] = verdict
            if on_verdict:
                on_verdict(index, verdict)

        for index, sequent in enumerate(sequents):
            shared = self._digests.of_block(sequent.shared)
            key = digest(shared, *map(self._digests.of_formula, (*sequent.local, sequent.goal)))
            if known := self._known.get((key, None)) or self._known.get((key, effort)):
                settle(index, known)
                continue
            if key not in places:
                timeout = self.settings.timeout
                tasks.append(Task(shared, sequent.local, sequent.goal, effort, timeout, False))
            places.setdefault(key, []).append(index)
        keys = list(places)
        for number, outcome in self._pool.run(tasks, self._digests.blocks):
            unknown = outcome.verdict.status is Status.UNKNOWN
            self._known[keys[number], effort if unknown else None] = outcome.verdict
            for index in places[keys[number]]:
                settle(index, outcome.verdict)
        return [verdicts[index] for index in range(len(sequents))]


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
