"""The `paper` strategy: the baseline of Carvalho, Kobayashi and Ishikawa. No tools; one JSON
reply, and a retry prompt when it fails."""

import time
from dataclasses import dataclass, replace

from agent.dialogue import DialogueFactory, Stop
from agent.strategies.options import LlmFailure, RepairOptions, RepairResult
from agent.strategies.paper_reply import UnusableReplyError, read_reply
from agent.trace import records
from agent.trace.events import Note
from agent.trace.writer import TraceWriter
from eventb.causes import Cause, causes_of
from eventb.model import INITIALISATION, ElementKind
from eventb.repair import Assessment, Outcome, RepairTask
from prompts import render
from tools.briefing import Briefing, Detail, ModelView
from tools.findings import told_causes
from tools.wording import problem_text

_Target = tuple[str, str | None]
"""A machine and its failing event; no event where an invariant itself is at fault."""


@dataclass(frozen=True)
class _Attempt:
    outcome: Outcome
    assessment: Assessment
    """For a reply that could not be applied, that of the model it was meant for."""
    unusable: UnusableReplyError | None = None


def repair_by_replies(
    task: RepairTask, options: RepairOptions, trace: TraceWriter, llm: DialogueFactory
) -> RepairResult:
    """One conversation for each failing event, each on the model that the last one left."""
    asker = _Asker(task, options, trace, llm)
    base = task.judge(())
    last = _Attempt(base.outcome, base)
    asked: list[_Target] = []
    first = _places(base)
    while last.outcome is not Outcome.ERROR:
        # What an edit breaks in its own machine was for that conversation's retries to mend.
        waiting = [
            place
            for place in _places(base)
            if place not in asked and (place in first or all(place[0] != a[0] for a in asked))
        ]
        if not waiting:
            break
        first += [place for place in waiting if place not in first]
        asked.append(waiting[0])
        attempt = asker.best_attempt(base, waiting[0])
        if attempt.outcome is not Outcome.INVALID or not base.edits:
            last, base = attempt, attempt.assessment
    if not asked:
        trace.write(Note(text="what is wrong is in a context, which a repair never edits"))

    result = RepairResult(last.outcome, last.assessment, prover_runs=asker.prover_runs)
    if last.unusable is not None:
        trace.write(Note(text=str(last.unusable)))
        entries = tuple(filter(None, [last.unusable.entry]))
        return replace(result, failure=last.unusable.failure, refused=entries)
    return (
        replace(result, failure=LlmFailure.ILL_FORMED) if last.outcome is Outcome.ERROR else result
    )


def _places(assessment: Assessment) -> list[_Target]:
    """Most abstract machine first; within one, invariants first, then the events in order."""
    failing = {(error.component, error.event) for error in assessment.remaining_errors}
    failing |= {(r.obligation.component, r.obligation.event) for r in assessment.remaining}
    return [
        (machine.name, event)
        for machine in assessment.project.machines
        for event in (None, *dict.fromkeys(event.label for event in machine.events))
        if (machine.name, event) in failing
    ]


class _Asker:
    def __init__(
        self, task: RepairTask, options: RepairOptions, trace: TraceWriter, llm: DialogueFactory
    ) -> None:
        self.prover_runs = 0
        self._task = task
        self._options = options
        self._trace = trace
        self._llm = llm

    def best_attempt(self, base: Assessment, place: _Target) -> _Attempt:
        if not self._options.by_kind or place[1] is None:
            return self._converse(base, place, None)
        kinds: list[ElementKind] = ["guard", "action", "invariant"]
        if place[1] == INITIALISATION:
            kinds.remove("guard")
        allows = self._task.confinement.allows
        allowed = [k for k in kinds if allows(k, place[0], None if k == "invariant" else place[1])]
        attempts = [self._converse(base, place, kind) for kind in allowed or kinds[:1]]
        return max(attempts, key=lambda a: (a.unusable is None, a.assessment.rank))

    def _converse(self, base: Assessment, place: _Target, kind: ElementKind | None) -> _Attempt:
        """The last attempt of one conversation."""
        causes = [cause for cause in causes_of(self._task, base) if _explains(cause, base, place)]

        def briefer(detail: Detail) -> Briefing:
            return _briefing(base, place, causes, kind, detail, self._task.confinement.rules)

        dialogue = self._llm(render("paper_system", constraints=self._options.constraints), None)
        attempt = _Attempt(Outcome.INVALID, base)
        retry: str | None = None
        for _ in range(1 + self._options.rechecks):
            turn = dialogue.send(retry, briefer=briefer)
            if turn.stop in (Stop.TURNS, Stop.TOKENS):
                self._trace.write(Note(text=f"the LLM was stopped: {turn.stop}"))
                break
            attempt = self._judge(base, place, turn.text)
            retry = _retry_prompt(base, place, attempt)
            if retry is None:
                break
        return attempt

    def _judge(self, base: Assessment, place: _Target, reply: str) -> _Attempt:
        try:
            edits = read_reply(reply, base.project, *place)
            if refusal := self._task.refusal((*base.edits, *edits)):
                raise UnusableReplyError(LlmFailure.UNSUPPORTED_OPERATION, refusal)
        except UnusableReplyError as unusable:
            broken = unusable.failure in (LlmFailure.ILL_FORMED, LlmFailure.NO_SUCH_CLAUSE)
            return _Attempt(Outcome.ERROR if broken else Outcome.INVALID, base, unusable)
        started = time.monotonic()
        assessment = self._task.judge((*base.edits, *edits))
        self.prover_runs += 1
        self._trace.write(records.prover_run(assessment, time.monotonic() - started))
        return _Attempt(assessment.outcome, assessment)


def _explains(cause: Cause, base: Assessment, place: _Target) -> bool:
    pos = (result.obligation for result in base.remaining if result.key in cause.pos)
    return any((each.component, each.event) == place for each in pos) or any(
        (error.component, error.event) == place for error in cause.errors
    )


def _briefing(
    base: Assessment,
    place: _Target,
    causes: list[Cause],
    kind: ElementKind | None,
    detail: Detail,
    rules: list[str],
) -> Briefing:
    machine, event = place
    view = ModelView(base.project, base, machine, detail, event)
    typed = base.diagnosis.checked.machines[machine].events.get(event or "")
    source = base.project.machine(machine).event(event or "")
    parameters = [*(typed.parameters if typed else ())]
    parameters += [p.name for p in (source.parameters if source else ())]
    text = render(
        "paper_user",
        **view.texts(),
        event=event,
        causes=told_causes(causes, remedies=False),
        kind=kind,
        rules=rules,
        variables=[variable.name for variable in view.machine.variables],
        parameters=list(dict.fromkeys(parameters)),
        failing=[
            r.obligation.name
            for r in base.remaining
            if (r.obligation.component, r.obligation.event) == place
        ],
        errors=[problem_text(e) for e in base.remaining_errors if (e.component, e.event) == place],
    )
    return Briefing(text, view.cut)


def _retry_prompt(base: Assessment, place: _Target, attempt: _Attempt) -> str | None:
    """None if the event is mended and nothing else in its machine was broken."""
    if attempt.outcome is Outcome.INVALID:
        return render("paper_retry_format", cause=str(attempt.unusable))
    if attempt.unusable is not None:
        return render("paper_retry_error", errors=[str(attempt.unusable)])
    now = attempt.assessment
    if attempt.outcome is Outcome.ERROR:
        return render("paper_retry_error", errors=list(map(problem_text, now.new_errors)))
    before = {result.obligation.key for result in base.remaining}
    failing = [
        po.name
        for po in (result.obligation for result in now.remaining)
        if po.component == place[0] and (po.event == place[1] or po.key not in before)
    ]
    errors = [problem_text(e) for e in now.remaining_errors if (e.component, e.event) == place]
    return render("paper_retry_po", failing=failing, errors=errors) if failing or errors else None
