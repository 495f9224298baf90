"""The solver-driven search, as a strategy."""

import time

from agent.strategies.options import RepairResult
from agent.trace.events import Asked, Note, Searched
from agent.trace.writer import TraceWriter
from eventb.questions import Answer, Ask, Question
from eventb.repair import Assessment, RepairTask
from tools.wording import key_text

_QUESTIONS = 5


def search(
    task: RepairTask,
    budget: float | None,
    alternatives: int,
    trace: TraceWriter,
    ask: Ask | None = None,
    questions: int | None = None,
) -> RepairResult:
    """The search's result, after at most so many `questions` to `ask`."""
    from eventb.search import inquire

    started = time.monotonic()

    def asked(question: Question) -> int | None:
        nonlocal started
        assert ask is not None
        since = time.monotonic()
        try:
            answer = Answer(question, ask(question))
        finally:
            started += time.monotonic() - since  # The user's time is not the search's.
        text = f"{question.text.removesuffix('?')}{question.where}?"
        trace.write(Asked(question=text, choices=question.choices, choice=answer.choice))
        return answer.choice

    most = 0 if ask is None else _QUESTIONS if questions is None else questions
    found = inquire(task, asked, most, budget=budget, alternatives=alternatives)
    seconds = time.monotonic() - started
    searched = Searched(
        outcome=found.best.outcome,
        closed=tuple(map(key_text, found.best.closed)),
        alternatives=tuple(tuple(other.edits) for other in found.alternatives),
        seconds=seconds,
        edits=tuple(found.best.edits),
    )
    trace.write(searched)
    for note in found.notes:
        trace.write(Note(text=note))
    return RepairResult(
        found.best.outcome,
        found.best,
        search_seconds=seconds,
        reason=found.reason,
        doubts=tuple(found.doubts),
        causes=tuple(found.causes),
        answers=found.answers,
        alternatives=tuple(found.alternatives),
    )


def task_left_by(task: RepairTask, assessment: Assessment) -> RepairTask:
    """What is left to repair, on the model with these edits."""
    if not assessment.edits:
        return task
    # Named POs would narrow the errors down to those of their components.
    named = () if assessment.remaining_errors else assessment.remaining
    return RepairTask(
        task.checker,
        assessment.project,
        machine=task.machine,
        pos=[key_text(result.key) for result in named],
        unknown=task.unknown,
        ignore=task.ignore,
        known_errors=task.known_errors,
        confinement=task.confinement,
    ).answered(*task.answers)
