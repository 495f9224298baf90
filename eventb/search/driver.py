"""The search over a whole project, machine by machine, most abstract first."""

from __future__ import annotations

from bisect import insort
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from eventb.advice import Advice
from eventb.causes import Analysis, Cause, CauseKind, Remedy, doubts_about
from eventb.formula import Assignment, Becomes
from eventb.model import Edit, EditError, gist_of
from eventb.objections import ObjectionKind
from eventb.questions import Answer, Contest, Question, best_question, contests_among
from eventb.repair import Assessment, Outcome, RepairTask, minimise
from eventb.repair.budget import Budget
from eventb.search import tuning
from eventb.search.in_place import in_place_of_faulty
from eventb.search.machine_search import MachineSearch, find_faults
from eventb.search.obstacles import obstacles
from eventb.search.plans import Fix, Plan, Planner
from eventb.search.reasons import difference, why_needed

_MOST_RIVALS = 3
_MOST_WEAKENINGS = 2
_CONTESTED = "Another repair of {} is about as likely, and behaves otherwise."
_ONE_FAULT = "It edits several events, which all keep the weaker {} as they are."
_CUT_SHORT = "The search ran out of time, so it doesn't know this repair's rivals."


@dataclass(frozen=True)
class Suggestion:
    assessment: Assessment
    reason: str

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self.assessment.edits


@dataclass(frozen=True)
class Rival:
    """A proved repair that makes one event behave otherwise than the best does."""

    gap: float
    """How much more it costs."""
    fix: Fix
    """What it does to that event."""
    suggestion: Suggestion


@dataclass
class SearchResult:
    """What a search found. It is filled in as it goes, so an interrupted one has a result too."""

    best: Assessment
    reason: str = ""
    """Why the best was chosen; empty if it has no edit."""
    alternatives: list[Suggestion] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    flaws: list[str] = field(default_factory=list)
    """The doubts that hold whatever the margin."""
    fixes: list[Fix] = field(default_factory=list)
    """The fixes that the best is made of."""
    rivals: list[Rival] = field(default_factory=list)
    """The rivals within the margin, nearest first."""
    answers: tuple[Answer, ...] = ()
    question: Question | None = None
    """If one was wanted: the question that would best settle the doubts."""

    @property
    def doubts(self) -> list[str]:
        """Why the best may not be what the author meant; empty if the search is sure."""
        places = dict.fromkeys(rival.fix.edits[-1].place for rival in self.rivals)
        return [*self.flaws, *map(_CONTESTED.format, places)]


def search_repair(
    task: RepairTask,
    *,
    budget: float | None = None,
    alternatives: int = 0,
    margin: float = tuning.RIVAL_MARGIN,
    asking: bool = False,
) -> SearchResult:
    """The best repair found in `budget` seconds, its rivals, and up to so many `alternatives`.

    A rival behaves otherwise than the best, and costs at most `margin` more. With `asking`, an
    unsure repair comes with a question.
    """
    clock = Budget(tuning.DEFAULT_BUDGET if budget is None else budget)
    search = _ProjectSearch(task, clock, margin)
    clock.enforce(lambda: search.run(alternatives, asking))
    found = search.result
    if found.best.edits and not search.rivals_known:
        found.flaws.append(_CUT_SHORT)
    left = list(obstacles(found.best, found.causes))
    if left and found.best.outcome is not Outcome.UNNEEDED:
        found.notes += [*left, *(f"as you asked, {rule}" for rule in task.confinement.rules)]
        if clock.spent or clock.ran_short:
            found.notes.append(f"the search ran out of time; {Advice.BUDGET}")
    return found


class _ProjectSearch:
    def __init__(self, task: RepairTask, clock: Budget, margin: float) -> None:
        self._margin = margin
        self._task = task
        self._clock = clock
        self._plans: dict[MachineSearch, Plan] = {}
        self.result = SearchResult(task.judge(()), answers=task.answers)
        self.rivals_known = False
        self._analysis = Analysis(task, task.judge((), objections=False))
        self._remedies: dict[Cause, Remedy] = {}

    def run(self, wanted: int, asking: bool) -> None:
        result = self.result
        result.causes = self._analysis.found
        self._find_best(self._remedied())
        result.best = in_place_of_faulty(self._task, result.best)
        kept = [edit for remedy in self._remedies.values() for edit in remedy.edits]
        result.best, dropped = minimise(self._task, result.best, kept)
        result.causes = self._analysis.causes(self._clock)
        result.notes += [f"dropped, as not needed: {part}" for part in dropped]
        result.flaws += doubts_about(self._task, result.best, self._analysis, self._clock)
        rivals: list[Suggestion] = []
        if result.best.edits:
            result.reason = self._reasons(self._why_needed())
            result.fixes = [fix for plan in self._plans.values() for fix in plan.fixes]
            result.flaws += filter(None, map(_lack_of_evidence, result.fixes))
            for weaker in self._weaker_instead():
                result.flaws.append(_ONE_FAULT.format(weaker.edits[-1].quoted))
                rivals.append(weaker)
            rivals += self._other_remedies(self._remedies)
            for rival in self._rivals():
                insort(result.rivals, rival, key=lambda each: each.gap)
            rivals += [each.suggestion for each in result.rivals[:_MOST_RIVALS]]
        self.rivals_known = not self._clock.ran_short
        # The order is the same however many are wanted, so that a number names one repair.
        shown = {gist_of(result.best.edits)}
        unasked, further = self._alternatives(rivals)
        for suggestion in chain(unasked, further if wanted else ()):
            if gist_of(suggestion.edits) not in shown:
                shown.add(gist_of(suggestion.edits))
                result.alternatives.append(self._told_apart(suggestion))
            if len(result.alternatives) == wanted > 0:
                break
        if asking and (result.doubts or result.answers):
            result.question = best_question(
                self._contests(), result.answers, unsure=bool(result.doubts)
            )

    def _weaker_instead(self) -> Iterator[Suggestion]:
        """A wrong invariant that is a known cause has its own doubt."""
        for search, plan in self._plans.items():
            if not search.faults.wrong_invariant and (fix := search.instead_of(plan)):
                yield Suggestion(self._task.judge(search.planner.plan([fix]).edits), fix.reason)

    def _why_needed(self) -> str:
        places = {edit.place for edit in self.result.best.edits}
        fixes = [(search.faults, fix) for search, p in self._plans.items() for fix in p.fixes]
        return why_needed(self._task, [each for each in fixes if each[1].edits[-1].place in places])

    def _told_apart(self, other: Suggestion) -> Suggestion:
        """The alternative, with the step in which it differs if it has no reason of its own."""
        if other.reason:
            return other
        reason = difference(self.result.best, other.assessment)
        return replace(other, reason=reason or "no step was found in which it differs")

    def _remedied(self) -> Assessment:
        """The model with the remedies of the known causes. The rest is left to the search."""
        self._analysis.find(self._clock.share(2))
        start, self._remedies = self._analysis.allowed()
        start = self._task.judge(start.edits)
        if _is_better(start, self.result.best):
            self.result.best, self.result.reason = start, self._reasons()
        return start

    def _reasons(self, *further: str) -> str:
        reasons = [*(remedy.reason for remedy in self._remedies.values()), *further]
        return ". ".join(filter(None, dict.fromkeys(reasons)))

    def _other_remedies(self, causes: Iterable[Cause]) -> Iterator[Suggestion]:
        """The best, with another remedy for one of these causes."""
        best = self.result.best
        for cause in causes:
            chosen = self._remedies[cause]
            ours = {edit.gist for edit in chosen.edits}
            first = next((i for i, edit in enumerate(best.edits) if edit.gist in ours), 0)
            rest = [edit for edit in best.edits if edit.gist not in ours]
            others = [each for each in cause.remedies if each is not chosen]
            for other in others[:_MOST_RIVALS]:
                with suppress(EditError):
                    judged = self._task.judge([*rest[:first], *other.edits, *rest[first:]])
                    if not judged.objections and _work_left(judged) <= _work_left(best):
                        yield Suggestion(judged, other.reason)

    def _find_best(self, current: Assessment) -> None:
        result, reason = self.result, ""
        while not self._clock.spent:
            done = [search.name for search in self._plans]
            name = next((each for each in current.failing_machines if each not in done), None)
            if name is None:
                return
            waiting = {each.obligation.component for each in current.remaining}
            share = self._clock.share(len(waiting) or 1)
            faults = find_faults(self._task, current, name)
            search = MachineSearch(faults, Planner(self._task, faults), share)
            plan = self._plans[search] = search.best()
            current = self._task.judge(plan.edits)
            if _is_better(current, result.best):
                reason = reason or plan.reason
                result.best, result.reason = current, self._reasons(reason)

    def _rivals(self) -> Iterator[Rival]:
        for search, plan in self._plans.items():
            for gap, rival in islice(search.rivals(plan, self._margin), _MOST_RIVALS):
                completed = self._completed(search, rival)
                # A rival counts even if the best's edits to later machines don't suit it.
                if completed or list(self._plans)[-1] is not search:
                    alone = completed or Suggestion(self._task.judge(rival.edits), "")
                    yield Rival(gap, rival.fixes[-1], alone)

    def _contests(self) -> Iterator[Contest]:
        checked, rivals = self.result.best.diagnosis.checked, [r.fix for r in self.result.rivals]
        for cause in (cause for cause, chosen in self._remedies.items() if chosen.doubts):
            others = (each.assessment.diagnosis.checked for each in self._other_remedies([cause]))
            ranked = enumerate([checked, *others])
            yield from contests_among([(tuning.NEXT_REMEDY * n, each) for n, each in ranked])
        for search, plan in self._plans.items():
            yield from search.contests(plan, checked.machines[search.name], rivals)

    def _alternatives(
        self, rivals: list[Suggestion]
    ) -> tuple[Iterator[Suggestion], Iterator[Suggestion]]:
        """The alternatives to show unasked, and those to show after them on request.

        Where the repair fails or is far-fetched, a weaker invariant comes first.
        """
        undecided = self._suggestions(p for search in self._plans for p in search.undecided())
        weaker = (plan for search in self._plans for plan in search.weakened())
        weakened = self._suggestions(islice(weaker, _MOST_WEAKENINGS))
        others = self._others()
        is_likely = all(plan.cost < tuning.DOUBTFUL for plan in self._plans.values())
        is_suspect = any(search.faults.wrong_invariant for search in self._plans)
        if self.result.best.clean and is_likely and not is_suspect:
            runner_up = islice(others, 0 if rivals else 1)
            return chain(undecided, rivals), chain(runner_up, weakened, others)
        return chain(undecided, weakened, rivals), chain(others, self._objected())

    def _suggestions(self, plans: Iterator[Plan]) -> Iterator[Suggestion]:
        while not self._clock.spent and (plan := next(plans, None)):
            yield Suggestion(self._task.judge(plan.edits), plan.reason)

    def _others(self) -> Iterator[Suggestion]:
        for search, chosen in self._plans.items():
            yield from filter(None, (self._completed(search, p) for p in search.others(chosen)))
        for cause, remedy in self._remedies.items():
            if cause.kind is CauseKind.EVENT:
                with suppress(EditError):  # A later edit builds on the remedy.
                    yield from self._searched_without(remedy)

    def _searched_without(self, remedy: Remedy) -> Iterator[Suggestion]:
        """What the search makes of the failures that a likely slip in an event accounts for."""
        best, gone = self.result.best, gist_of(remedy.edits)
        start = self._task.judge([edit for edit in best.edits if edit.gist not in gone])
        if start.next_machine is None or self._clock.spent:
            return
        faults = find_faults(self._task, start, start.next_machine)
        search = MachineSearch(faults, Planner(self._task, faults), self._clock.share(2))
        first = search.best()
        for plan in chain([first], search.others(first)):
            judged = self._task.judge(plan.edits)
            is_as_good = not judged.objections and _work_left(judged) <= _work_left(best)
            if is_as_good and (step := difference(best, judged)):
                yield Suggestion(judged, step)

    def _objected(self) -> Iterator[Suggestion]:
        for plan in (plan for search in self._plans for plan in search.planner.objected):
            judged = self._task.judge(plan.edits)
            if not self.result.best.clean:
                yield Suggestion(judged, f"{plan.reason}; but {judged.objections[0].message}")

    def _completed(self, search: MachineSearch, plan: Plan) -> Suggestion | None:
        """The plan as a repair of the project, if the prover finds it as good as the best.

        It keeps the best's edits to later machines where it needs them.
        """
        best, order = self.result.best, [each.name for each in self._plans]
        later = tuple(e for e in best.edits if e.machine in order[order.index(search.name) + 1 :])
        for edits in dict.fromkeys([plan.edits, plan.edits + later]):
            judged = self._task.judge(edits, objections=False)
            if _work_left(judged) <= _work_left(best) and not judged.new_errors:
                judged = self._task.judge(edits)
                reason = "" if plan.fixes and plan.fixes[-1].edits[-1].event else plan.reason
                return None if judged.objections else Suggestion(judged, reason)
        return None


def _lack_of_evidence(fix: Fix) -> str | None:
    """A doubt about a fix that has too little in its favour, even if it has no rival."""
    clauses = fix.candidate.clauses if fix.candidate else ()
    most = tuning.SOME_SIGN if fix.candidate and fix.candidate.is_odd else tuning.LITTLE_SIGN
    if clauses and fix.cost > most * len(clauses):
        return f"The model gives little sign of what {fix.edits[-1].place} should be."
    if any(isinstance(each, Assignment) and each.kind is not Becomes.EQUAL for each in clauses):
        return f"It leaves a choice in {fix.edits[-1].place}, where you may have meant one value."
    return None


def _work_left(assessment: Assessment) -> int:
    return len(assessment.remaining) + len(assessment.remaining_errors)


def _is_better(new: Assessment, old: Assessment) -> bool:
    """Whether it ranks higher, or solves the task and only its refinements must follow."""
    only_downstream = {objection.kind for objection in new.objections} == {
        ObjectionKind.BROKEN_REFINEMENT
    }
    return new.rank > old.rank or (only_downstream and new.outcome is Outcome.SOLVED)
