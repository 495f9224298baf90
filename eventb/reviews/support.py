"""The hypotheses that a proof needs, found by proving the goal again from ever fewer of them."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace

from eventb.formula import TOP, Formula, conj, free_names, well_definedness
from eventb.prover import Prover, Status, Verdict
from eventb.prover.tasks import Mode
from eventb.sequents import Assumptions, Sequent

_EFFORTS = {Mode.SIFT: 60, Mode.BRIEF: 6, Mode.FULL: 2}
"""How hard to try, with how many attempts may stay undecided. Each is dearer than the last."""
_FIRST_GUESS, _GROWTH = 4, 3

Support = tuple[Formula, ...]
_Trial = tuple[Mode, Sequent]
_Search = Generator[_Trial, Verdict, Support | None]


def find_supports(
    prover: Prover, sequents: Sequence[Sequent], on_done: Callable[[], None]
) -> list[Support | None]:
    """For each sequent, whole hypotheses from which alone its goal was proved, or None.

    A proof may assume that its sequent is well defined, and so would need none of the hypotheses
    that make it so. Here that is proved too, of the goal and of each hypothesis that is kept.
    """
    searches = [_search(sequent) for sequent in sequents]
    trials = {index: next(search) for index, search in enumerate(searches)}
    found: list[Support | None] = [None] * len(sequents)
    while trials:
        for mode in _EFFORTS:
            due = [index for index, trial in trials.items() if trial[0] is mode]
            verdicts = prover.decide([trials[index][1] for index in due], mode)
            for index, verdict in zip(due, verdicts, strict=True):
                try:
                    trials[index] = searches[index].send(verdict)
                except StopIteration as end:
                    found[index] = end.value
                    del trials[index]
                    on_done()
    return found


def _search(sequent: Sequent) -> _Search:
    kept = yield from _needed(
        replace(sequent, goal=conj([well_definedness(sequent.goal), sequent.goal]))
    )
    if kept is None:
        return None
    shared, local = sequent.shared.all(), sequent.local
    every, chosen = shared + local, set(kept)
    # Each hypothesis is well defined by those before it, which may bring in more.
    for index in reversed(range(len(every))):
        if every[index] not in chosen or (condition := well_definedness(every[index])) == TOP:
            continue
        earlier = tuple(each for each in every[:index] if each in chosen)
        if (yield Mode.SIFT, Sequent(Assumptions(), earlier, condition)).proved:
            continue
        before = Assumptions(None, shared[:index]), local[: max(0, index - len(shared))]
        if (more := (yield from _needed(Sequent(*before, condition)))) is None:
            return None
        chosen.update(more)
    return tuple(dict.fromkeys(each for each in every if each in chosen))


def _needed(sequent: Sequent) -> _Search:
    if not (yield Mode.FULL, sequent).proved:
        return None
    kept = every = _nearest_first(sequent)
    for mode, patience in _EFFORTS.items():
        kept = yield from _Sifting(sequent, every, mode, patience).run()
        if len(kept) < len(every):
            break
    return tuple(kept)


class _Sifting:
    """`kept` is always a set of hypotheses from which the goal has been proved."""

    def __init__(self, sequent: Sequent, kept: list[Formula], mode: Mode, patience: int) -> None:
        self._sequent, self._kept, self._mode, self._patience = sequent, kept, mode, patience
        self._shared = sequent.shared.all()

    def run(self) -> Generator[_Trial, Verdict, list[Formula]]:
        size = _FIRST_GUESS
        while size < len(self._kept):
            yield from self._try(self._kept[:size])
            size *= _GROWTH
        chunk = len(self._kept)
        while chunk > 0:
            chunk = (chunk + 1) // 2
            for end in range(len(self._kept), 0, -chunk):
                yield from self._try(self._kept[: max(0, end - chunk)] + self._kept[end:])
            chunk = 0 if chunk == 1 else chunk
        return self._kept

    def _try(self, fewer: list[Formula]) -> Generator[_Trial, Verdict, None]:
        if self._patience:
            chosen = set(fewer)
            shared = Assumptions(None, tuple(each for each in self._shared if each in chosen))
            local = tuple(each for each in self._sequent.local if each in chosen)
            verdict = yield self._mode, Sequent(shared, local, self._sequent.goal)
            self._patience -= verdict.status is Status.UNKNOWN
            if verdict.proved:
                self._kept = fewer


def _nearest_first(sequent: Sequent) -> list[Formula]:
    """The hypotheses, by how much of each is about the goal's names or about their neighbours."""
    names = {each: free_names(each).keys() for each in reversed(sequent.hypotheses)}
    own = free_names(sequent.goal).keys()
    weights = {name: 0.3 for each in names.values() if each & own for name in each}
    weights |= {name: 0.6 for each in sequent.local for name in names[each]}
    weights |= dict.fromkeys(own, 1.0)

    def nearness(hypothesis: Formula) -> float:
        total = sum(weights.get(name, 0.0) for name in names[hypothesis])
        return total / (len(names[hypothesis]) or 1) + 0.3 * (hypothesis in sequent.local)

    return sorted(names, key=nearness, reverse=True)
