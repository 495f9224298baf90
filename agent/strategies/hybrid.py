"""The `hybrid` strategy: the agent, given the search's verified repairs to choose from."""

from dataclasses import replace
from functools import partial

from agent.dialogue import DialogueFactory
from agent.strategies.options import RepairOptions, RepairResult
from agent.strategies.symbolic import search, task_left_by
from agent.strategies.tool_use import repair_with_tools
from agent.suggestions import ALTERNATIVES, rivals_text, suggestions_in, suggestions_text
from agent.trace import records
from agent.trace.events import Note
from agent.trace.writer import TraceWriter
from eventb.causes import doubts_about
from eventb.model import Edit, gist_of
from eventb.questions import Ask
from eventb.repair import Assessment, Outcome, RepairTask, minimise
from eventb.search import Suggestion, difference
from tools.wording import edit_text

_ONLY_THE_LLM = "The search is unsure what you meant, and the LLM had only the model to go by."
_DISSENT = "The LLM would repair it otherwise."


def repair_with_search(
    task: RepairTask,
    options: RepairOptions,
    trace: TraceWriter,
    llm: DialogueFactory,
    ask: Ask | None = None,
) -> RepairResult:
    offered = max(options.alternatives, ALTERNATIVES)
    searched = search(task, options.budget, offered, trace, ask, options.questions)
    task = task.answered(*searched.answers)
    suggest = partial(suggestions_text, suggestions_in(searched), on_top=False)
    own = repair_with_tools(task, options, trace, llm, suggest, rivals_text(searched))
    own = _carried_down(task, own, options, trace)
    others = suggestions_in(searched)
    beaten = own.outcome is Outcome.INVALID or own.assessment.rank < searched.assessment.rank
    if not own.clean and (beaten or searched.clean):
        verdict = "; ".join([own.outcome, *records.objections(own.assessment)])
        trace.write(Note(text=f"the result is the search's, since the LLM's was: {verdict}"))
        own = replace(own, outcome=searched.outcome, assessment=searched.assessment, failure=None)
        own = replace(own, doubts=searched.doubts)
    elif own.clean and searched.clean:
        needed, _ = minimise(task, own.assessment)
        trace.write(Note(text=_agreement(own.assessment, needed, searched)))
        # The LLM has read the names and the intent, so its choice stands, but for one case:
        # we know how seldom a sure search is wrong, and nothing of how good this LLM is.
        if searched.doubts and not options.intent:
            doubts = own.doubts or doubts_about(task, own.assessment)
            own = replace(own, doubts=(*doubts, _ONLY_THE_LLM))
        elif not options.intent and (step := difference(searched.assessment, needed)):
            trace.write(Note(text="the result is the search's, since it is sure"))
            rest = [each for each in others if gist_of(each.edits) != gist_of(needed.edits)]
            others = [Suggestion(needed, f"the LLM's; {step}"), *rest]
            own = replace(own, assessment=searched.assessment, doubts=(_DISSENT,))
    others = [each for each in others if each.edits != own.assessment.edits]
    wanted = options.alternatives or (ALTERNATIVES if own.doubts else 0)
    return replace(
        own,
        search_seconds=searched.search_seconds + own.search_seconds,
        alternatives=tuple(others[:wanted]),
        answers=searched.answers,
    )


def _agreement(own: Assessment, needed: Assessment, searched: RepairResult) -> str:
    """How the LLM's clean repair, whole or cut to what is `needed`, stands to the search's."""
    for number, suggestion in enumerate(suggestions_in(searched), 1):
        if gist_of(suggestion.edits) in (gist_of(own.edits), gist_of(needed.edits)):
            if number == 1:
                return "the LLM and the search agree on this repair"
            return f"the LLM chose the search's repair {number} over its first"
    first = "; ".join(map(edit_text, searched.assessment.edits))
    return f"the LLM wrote a repair of its own; the search's is: {first}"


def _carried_down(
    task: RepairTask, own: RepairResult, options: RepairOptions, trace: TraceWriter
) -> RepairResult:
    """Each machine costs the LLM a prover run, so the search mends those that it didn't reach.

    It also completes the invariants of a machine in which the LLM added nothing else.
    """
    begun = own.assessment
    edited = {edit.machine for edit in begun.edits if not _adds_invariant(edit)}
    if not begun.edits or begun.objections or begun.next_machine in (None, *edited):
        return own
    rest = search(task_left_by(task, begun), options.budget, 0, trace)
    whole = task.judge((*begun.edits, *rest.assessment.edits))
    own = replace(own, search_seconds=rest.search_seconds)
    # An event must not be bent to fit a wrong guess.
    guessed = {edit.machine for edit in begun.edits} - edited
    bent = any(e.machine in guessed and not _adds_invariant(e) for e in rest.assessment.edits)
    if bent or whole.rank <= begun.rank:
        return own
    trace.write(Note(text="the search completed the LLM's repair"))
    doubts = dict.fromkeys([*doubts_about(task, begun), *rest.doubts])
    return replace(own, outcome=whole.outcome, assessment=whole, doubts=tuple(doubts))


def _adds_invariant(edit: Edit) -> bool:
    return (edit.op, edit.kind) == ("add", "invariant")
