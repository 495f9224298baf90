"""A conversation about a project: the agent of `repair`, one message at a time, kept on disk."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from agent.chat_store import ChatRecord, write_record
from agent.dialogue import Turn
from agent.history import History
from agent.session import Session
from agent.settings import LlmSettings
from agent.strategies import RepairOptions
from prompts import render
from tools.briefing import agent_briefing
from tools.tool import Decision, Proposal, Reviewer
from tools.wording import edit_text

if TYPE_CHECKING:
    from agent.loop import Conversation


class Chat:
    """`llm` is None where none is configured: the session's commands still work."""

    def __init__(
        self, session: Session, record: ChatRecord, options: RepairOptions, llm: LlmSettings | None
    ) -> None:
        self.session = session
        self.record = record
        self.llm = llm
        self.history = History(record.history)
        self.history.answer_the_rest("The result was lost: the conversation was cut off here.")
        self._options = options
        self._conversation: Conversation | None = None
        self._last_seen: object = None
        if options.intent and options.intent not in record.wishes:
            record.wishes.append(options.intent)

    def send(self, text: str, review: Reviewer | None, on_text: Callable[[str], None]) -> Turn:
        """Whatever ends the turn, an endpoint failure or Ctrl-C too, the conversation goes on."""
        workspace, runs = self.session.workspace, 1 + self._options.rechecks
        conversation = self._conversation = self._conversation or self._begin(runs, on_text)
        conversation.toolbox = self.session.toolbox(
            "llm", partial(self._reviewed, review) if review else None, search=self._searches
        )
        conversation.renew_bounds()
        workspace.check()
        workspace.runs_left = runs
        try:
            return conversation.send(
                text,
                briefer=lambda detail: agent_briefing(
                    workspace, "\n".join(self.record.wishes), detail, remedies=self._searches
                ),
                rebrief=self._last_seen != (workspace.project, workspace.machine, workspace.task),
            )
        finally:
            workspace.runs_left = None
            self._last_seen = workspace.project, workspace.machine, workspace.task

    def store(self) -> None:
        """Raises `OSError`. A conversation in which nothing happened is not worth resuming."""
        record, workspace = self.record, self.session.workspace
        record.machine, record.edits = workspace.machine, workspace.edits
        record.history = self.history.items
        if record.edits or record.history or record.path.exists():
            write_record(record)

    @property
    def _searches(self) -> bool:
        return self._options.strategy != "agent"

    def _begin(self, runs: int, on_text: Callable[[str], None]) -> Conversation:
        from agent.loop import Conversation

        assert self.llm is not None
        instructions = render(
            "agent_system",
            runs=runs,
            constraints=self._options.constraints,
            suggestions=self._searches,
            chat=True,
        )
        return Conversation(
            self.llm,
            self.session.trace,
            self.record.usage,
            instructions,
            self.session.toolbox("llm", search=self._searches),
            history=self.history,
            on_text=on_text,
        )

    def _reviewed(self, review: Reviewer, proposal: Proposal) -> Decision:
        """A rejection is kept among the wishes, since old tool results are cut to save room."""
        decision = review(proposal)
        if not decision.accepted:
            reason = f" Their reason: {decision.reason}" if decision.reason else ""
            edits = "; ".join(map(edit_text, proposal.edits))
            self.record.wishes.append(f"They rejected `{edits}`.{reason}")
        return decision
