"""From a project to its static errors and the verdict on each of its POs."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

from eventb.errors import EventBError
from eventb.model import Problem, Project, Severity
from eventb.pog import Assumptions, Obligation, obligations
from eventb.prover import Prover, Status, Verdict
from eventb.prover.monotonicity import Monotonicity
from eventb.static import CheckedProject, Code, check_project
from eventb.static.refinement import awaits_variant
from eventb.stored import StoredProofs

Key = tuple[str, str]
"""A PO's component and name."""
Progress = Callable[[int, int], None]
"""Told how many POs are done, and of how many."""


@dataclass(frozen=True, slots=True)
class Result:
    obligation: Obligation
    verdict: Verdict

    @property
    def key(self) -> Key:
        return self.obligation.key


@dataclass(frozen=True, eq=False)
class Diagnosis:
    checked: CheckedProject
    problems: tuple[Problem, ...]
    results: dict[Key, Result]
    unlisted: dict[Key, Result] = field(default_factory=dict)
    """The POs that Rodin lacks and that are not open. They are neither shown nor counted."""

    @cached_property
    def all_results(self) -> dict[Key, Result]:
        return self.results | self.unlisted

    @cached_property
    def proved(self) -> frozenset[Key]:
        return frozenset(key for key, result in self.all_results.items() if result.verdict.proved)

    @cached_property
    def errors(self) -> tuple[Problem, ...]:
        return tuple(problem for problem in self.problems if problem.severity is Severity.ERROR)

    @cached_property
    def faults(self) -> tuple[Problem, ...]:
        """What a repair is to mend: the errors, and the warnings of a lost variant or link."""
        waiting = {
            (name, event.label, Code.CONVERGENCE.value)
            for name, machine in self.checked.machines.items()
            for event in filter(awaits_variant, machine.events.values())
        }
        waiting |= {
            (machine.name, event.label, Code.SAME_LABEL.value)
            for machine in self.checked.project.machines
            for event in machine.events
            if not event.refines and all(event.label not in e.refines for e in machine.events)
        }
        unchecked = (p for p in self.problems if (p.component, p.element, p.code) in waiting)
        return (*self.errors, *unchecked)

    @cached_property
    def open(self) -> tuple[Result, ...]:
        return tuple(result for result in self.results.values() if not result.verdict.proved)

    def named(self, names: Sequence[str], where: str | None = None) -> list[Key]:
        """The POs with these names, each alone or after its component and a slash."""
        keys: list[Key] = []
        for name in names:
            found = [key for key in self.all_results if name in (key[1], "/".join(key))]
            if not found:
                near = get_close_matches(name, [key[1] for key in self.results], 1)
                hint = f"; did you mean '{near[0]}'?" if near else ""
                raise EventBError(f"{where or self.checked.project.name} has no PO '{name}'{hint}")
            keys += found
        return list(dict.fromkeys(keys))


class Checker:
    """Diagnoses projects. With no prover, every PO is left unchecked."""

    def __init__(
        self,
        prover: Prover | None,
        stored: StoredProofs | None = None,
        progress: Progress | None = None,
        *,
        trust_stored: bool = True,
    ) -> None:
        self._prover = prover
        self.stored = stored
        self.progress = progress
        self._trust_stored = trust_stored

    @property
    def prover(self) -> Prover:
        assert self._prover is not None, "this checker only lists POs"
        return self._prover

    def diagnose(
        self,
        project: Project,
        components: Collection[str] | None = None,
        previous: Diagnosis | None = None,
        given_up: Collection[Key] = (),
        on_result: Callable[[Result], None] | None = None,
    ) -> Diagnosis:
        """`previous`, the diagnosis before an edit, lends the verdicts that still stand.

        The POs in `given_up` are not tried again just because they have more hypotheses.
        `on_result` is given each PO that the prover decides, as it does.
        """
        checked = check_project(project, previous.checked if previous else None)
        names = [*checked.contexts, *checked.machines]
        wanted = [name for name in names if components is None or name in components]
        found = [each for name in wanted for each in obligations(checked, name)]
        lender = Lender(previous, given_up)
        verdicts = [lender.verdict_for(each) for each in found]
        pending = [o for o, v in zip(found, verdicts, strict=True) if v is None]
        fresh = iter(self._decide(pending, on_result))
        results = {o.key: Result(o, v or next(fresh)) for o, v in zip(found, verdicts, strict=True)}
        problems = tuple(p for p in checked.problems if p.component in wanted)
        unlisted = {
            each.key: results.pop(each.key)
            for each in found
            if not each.in_rodin
            and results[each.key].verdict.status in (Status.PROVED, Status.UNCHECKED)
        }
        return Diagnosis(checked, problems, results, unlisted)

    def _decide(
        self, pending: Sequence[Obligation], on_result: Callable[[Result], None] | None
    ) -> list[Verdict]:
        if self._prover is None or not pending:
            return [Verdict(Status.UNCHECKED)] * len(pending)
        done = 0

        def report(index: int, verdict: Verdict, *, final: bool = True) -> None:
            nonlocal done
            done += final or verdict.status is not Status.UNKNOWN
            if self.progress:
                self.progress(done, len(pending))
            if on_result and (final or verdict.status is not Status.UNKNOWN):
                on_result(Result(pending[index], verdict))

        sequents = [each.sequent for each in pending]
        names = [f"{each.component}/{each.name}" for each in pending]
        if self.stored is None or not self._trust_stored:
            return self._prover.prove_all(sequents, report, names=names)
        # Our own proof is the better evidence, so a stored one only spares us the hard POs.
        verdicts = self._prover.prove_all(
            sequents, lambda i, v: report(i, v, final=False), names=names, quick=True
        )
        hard = [i for i, verdict in enumerate(verdicts) if verdict.status is Status.UNKNOWN]
        vouched = [i for i in hard if self.vouches_for(pending[i])]
        doubts = self._prover.doubt_all(
            [sequents[i] for i in vouched],
            lambda i, doubt: report(vouched[i], _despite(doubt)),
            [names[i] for i in vouched],
        )
        for index, doubt in zip(vouched, doubts, strict=True):
            verdicts[index] = _despite(doubt)
        rest = [i for i in hard if verdicts[i].status is Status.UNKNOWN]
        again = self._prover.prove_all(
            [sequents[i] for i in rest],
            lambda i, verdict: report(rest[i], verdict),
            names=[names[i] for i in rest],
        )
        for index, verdict in zip(rest, again, strict=True):
            verdicts[index] = verdict
        return verdicts

    def vouches_for(self, obligation: Obligation) -> bool:
        """Whether a stored proof counts for it."""
        return self._trust_stored and self.stored is not None and self.stored.proves(obligation)

    def stale_proofs(self, before: CheckedProject, after: CheckedProject) -> list[Key]:
        """The manual Rodin proofs that hold before an edit, and must be done again after it."""
        stale: list[Key] = []
        earlier = before.contexts | before.machines
        for name, component in (after.contexts | after.machines).items():
            if self.stored is None or component is earlier.get(name):
                continue
            new = {each.name: each for each in obligations(after, name)}
            stale += [
                old.key
                for old in obligations(before, name)
                if old.name in new
                and new[old.name] is not old
                and self.stored.is_manual(old)
                and self.stored.proves(old)
                and not self.stored.proves(new[old.name])
            ]
        return stale


def _despite(doubt: Verdict) -> Verdict:
    """The verdict on a PO with a stored proof, after the search for a counterexample."""
    return doubt if doubt.refuted else Verdict(Status.PROVED, "rodin")


class Lender:
    """An unchanged sequent keeps its verdict, and a proof survives added hypotheses."""

    def __init__(self, previous: Diagnosis | None, given_up: Collection[Key] = ()) -> None:
        self._given_up = given_up
        self._results = previous.all_results if previous else {}
        self._monotonicity = Monotonicity[Assumptions](lambda shared: set(shared.all()))

    def verdict_for(self, obligation: Obligation) -> Verdict | None:
        old = self._results.get(obligation.key)
        if old is None or old.verdict.status is Status.UNCHECKED:
            return None
        was, now = old.obligation.sequent, obligation.sequent
        lasting = old.verdict.proved or obligation.key in self._given_up
        if was is now or was == now or (lasting and self._monotonicity.follows(was, now)):
            return old.verdict
        return None
