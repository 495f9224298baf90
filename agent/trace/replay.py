"""Applies a trace's tool calls or replies again, with no LLM, to the model that it holds."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, cast

from agent.dialogue import Stop, Turn
from agent.errors import TraceError
from agent.strategies.options import RepairOptions
from agent.strategies.run import RECORDED_OPTIONS, apply_strategy
from agent.trace.events import (
    UNCHECKED,
    Asked,
    Changed,
    Finished,
    Loaded,
    ProverRun,
    Reply,
    Saved,
    Stopped,
    ToolCall,
)
from agent.trace.reader import RunTrace, TraceLine
from agent.trace.writer import TraceWriter
from eventb.model import Edit
from eventb.pog import Obligation, obligations
from eventb.prover import Prover, Status, Verdict
from eventb.repair import Assessment, Checker, Confinement, Diagnosis, RepairTask, Result
from eventb.repair.diagnosis import Lender
from eventb.static import check_project
from eventb.stored import StoredProofs
from tools.briefing import Briefer
from tools.proving import ListPos, RunProver, SuggestRepairs
from tools.tool import Decision, ToolContext
from tools.toolbox import Skip, Toolbox
from tools.workspace import Workspace


@dataclass(frozen=True)
class Replay:
    recorded: str | None
    """The outcome in the trace. If it was cut off: that of its last prover run, if it had one."""
    outcome: str
    edits: tuple[Edit, ...]
    differences: tuple[str, ...]

    @property
    def same(self) -> bool:
        return self.recorded in (None, self.outcome) and not self.differences

    @property
    def verdict(self) -> str:
        if self.recorded is None:
            return f"The trace records no outcome; its edits give: {self.outcome}."
        if self.recorded != self.outcome:
            return f"The outcome differs: it was {self.recorded}, and is now {self.outcome}."
        but = ", but the way there differs" if self.differences else ""
        return f"The outcome is the same{but}: {self.outcome}."


def replay(trace: RunTrace, prover: Prover) -> Replay:
    loads = [step.event for step in trace.steps if isinstance(step.event, Loaded)]
    if not loads:
        raise TraceError(f"{trace.path}: the trace ends before the model, so it can't be replayed")
    if inner := [line for line in trace.damaged if line < trace.steps[-1].number]:
        raise TraceError(f"{trace.path}: line {inner[0]} is damaged, so it can't be replayed")
    player = _Player(trace.steps)
    end = trace.end if isinstance(trace.end, Finished) else None
    runs = [step.event for step in trace.steps if isinstance(step.event, ProverRun)]
    if trace.start.command == "repair":
        task = _task(loads[0], prover)
        choices = [step.event.choice for step in trace.steps if isinstance(step.event, Asked)]
        options, answers = replace(_options(trace), questions=len(choices)), iter(choices)
        result = apply_strategy(
            trace.start.strategy, task, options, TraceWriter(), player, lambda _: next(answers)
        )
        outcome, edits = result.outcome, result.assessment.edits
    else:
        assessment = player.play_session(prover)
        outcome, edits = assessment.outcome, assessment.edits
    if end is not None and _clauses(end.edits) != _clauses(edits):
        player.differences.append("the edits are not the same")
    comparable = end or (runs[-1] if runs and runs[-1].edits == edits else None)
    recorded = comparable.outcome if comparable and comparable.outcome != UNCHECKED else None
    return Replay(recorded, outcome, edits, tuple(player.differences))


class _Player:
    """Stands in for the LLM: each turn makes the calls, and gives the text, that were recorded."""

    def __init__(self, steps: tuple[TraceLine, ...]) -> None:
        self.differences: list[str] = []
        self._steps = deque(steps)
        self._toolbox: Toolbox | None = None

    def __call__(self, instructions: str, toolbox: Toolbox | None) -> "_Player":
        self._toolbox = toolbox
        return self

    def send(
        self,
        text: str | None,
        *,
        briefer: Briefer,
        rebrief: bool = False,
        until: Callable[[], bool] | None = None,
        must_call: bool = False,
    ) -> Turn:
        said, used_tools = None, False
        while self._steps:
            step = self._steps.popleft()
            match step.event:
                case Reply(text=reply, calls=calls):
                    said, used_tools = reply, used_tools or bool(calls)
                case ToolCall() if self._toolbox is not None:
                    self._call(self._toolbox, step.number, step.event)
                case Stopped(reason=reason):
                    stop = next((s for s in Stop if s == reason), Stop.DONE)
                    return Turn(said or "", stop, used_tools)
        return Turn(said or "", Stop.TURNS if said is None else Stop.ANSWERED)

    def play_session(self, prover: Prover) -> Assessment:
        """A chat or an MCP session: whatever changed the workspace, in order."""
        workspace: Workspace | None = None
        saved: Assessment | None = None
        for step in self._steps:
            event = step.event
            if isinstance(event, Loaded):
                workspace = Workspace(_task(event, prover))
                workspace.machine = event.at_hand
            elif workspace and isinstance(event, Changed):
                workspace.set_edits(event.edits)
                workspace.machine = event.machine
            elif workspace and isinstance(event, Saved):
                saved = workspace.check()
            elif workspace and isinstance(event, ToolCall) and event.ok:
                every_tool = Toolbox(ToolContext(workspace, suggest=lambda: ""))
                self._call(every_tool, step.number, event)
        assert workspace is not None
        return workspace.check() if workspace.edits or saved is None else saved

    def _call(self, toolbox: Toolbox, number: int, call: ToolCall) -> None:
        if call.name in (ListPos.name, SuggestRepairs.name) or call.result in list(Skip):
            return
        decision = Decision(call.rejected is None, call.rejected or "", call.changed_to)
        toolbox.context = replace(toolbox.context, review=lambda _: decision)
        result = toolbox.call(call.name, call.arguments)
        was, now = (text.partition("\n")[0] for text in (call.result, result.text))
        if result.ok != call.ok or (call.name == RunProver.name and was != now):
            self.differences.append(f"step {number}, {call.name}: was {was!r}, is now {now!r}")


class _RecordedProofs:
    """The POs that Rodin's stored proofs vouched for. The files themselves are not in a trace."""

    def __init__(self, loaded: Loaded) -> None:
        checked = check_project(loaded.model)
        results = {
            po.key: Result(po, Verdict(Status.PROVED, "rodin"))
            for name in dict.fromkeys(component for component, _ in loaded.proved_by_rodin)
            for po in obligations(checked, name)
            if po.key in loaded.proved_by_rodin
        }
        self._lender = Lender(Diagnosis(checked, (), results))

    def proves(self, obligation: Obligation) -> bool:
        return self._lender.verdict_for(obligation) is not None


def _task(loaded: Loaded, prover: Prover) -> RepairTask:
    stored = cast(StoredProofs, _RecordedProofs(loaded)) if loaded.proved_by_rodin else None
    return RepairTask(
        Checker(prover, stored),
        loaded.model,
        machine=loaded.machine,
        pos=loaded.pos,
        unknown=loaded.unknown,
        ignore=loaded.ignore,
        confinement=Confinement(loaded.only, loaded.keep),
    )


def _options(trace: RunTrace) -> RepairOptions:
    settings: dict[str, Any] = trace.start.settings
    recorded = {name: settings[name] for name in RECORDED_OPTIONS if name in settings}
    return RepairOptions(trace.start.strategy, **recorded)


def _clauses(edits: tuple[Edit, ...]) -> list[Edit]:
    return [replace(edit, before=None, comment="") for edit in edits]
