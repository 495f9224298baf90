"""Keeps a conversation within the LLM's context, and says in the trace what that cost."""

from agent.errors import ContextOverflowError, EndpointError
from agent.history import History, estimate_tokens
from agent.trace.events import Note, Prompt
from agent.trace.writer import TraceWriter
from tools.briefing import Briefer, Detail


class Fitting:
    """`fixed` is the size of what every request holds: the instructions and the tools."""

    def __init__(self, history: History, trace: TraceWriter, limit: int, fixed: int) -> None:
        self._history = history
        self._trace = trace
        self._limit = limit
        self._fixed = fixed
        self._detail = Detail.WHOLE
        self._unseen = 0
        """What the endpoint last counted beyond the estimate, as for encrypted reasoning."""

    def anchor(self, input_tokens: int) -> None:
        """Take the endpoint's count of the request just sent. One that cuts it counts too few."""
        self._unseen = max(0, input_tokens - self._fixed - self._history.tokens())

    def checked_size(self) -> int:
        # Every request pays for the old reasoning again, so it goes well before the limit.
        if self._history.reasoning_tokens() + self._unseen > self._limit // 4:
            self._shed_reasoning(latest=False)
        size = self._fixed + self._history.tokens() + self._unseen
        if size > self._limit:
            raise ContextOverflowError(
                f"the request needs about {size} tokens, and --context-tokens is {self._limit}"
            )
        return size

    def brief(self, briefer: Briefer) -> None:
        """Show as much of the model as leaves a quarter of the context for the conversation."""
        room = self._limit * 3 // 4 - self._fixed
        briefing = briefer(self._detail)
        while self._detail < Detail.LEAST and estimate_tokens(briefing.text) > room:
            self._detail = Detail(self._detail + 1)
            briefing = briefer(self._detail)
        if briefing.cut:
            self._trace.write(Note(text=f"the model was cut to fit the context: {briefing.cut}"))
        self._history.brief(briefing.text)
        self._trace.write(Prompt(role="briefing", text=briefing.text))

    def make_room(self, briefer: Briefer, error: ContextOverflowError) -> None:
        """Cut reasoning, then the larger of the model and the replies. Raise if nothing is left."""
        history = self._history
        # Some providers refuse a request without the latest reasoning, so a short one stays.
        is_long = history.reasoning_tokens() + self._unseen > history.briefing_tokens()
        if self._shed_reasoning(latest=False) or (is_long and self._shed_reasoning(latest=True)):
            return
        self._unseen = 0
        can_cut = self._detail < Detail.LEAST
        model_is_most = 2 * history.briefing_tokens() > history.tokens()
        if not (can_cut and model_is_most) and (history.shorten() or history.forget()):
            self._trace.write(Note(text="earlier replies were cut to fit the context"))
        elif can_cut:
            self._detail = Detail(self._detail + 1)
            self.brief(briefer)
        elif not self._shed_reasoning(latest=True):
            raise EndpointError(f"{error}, even with the model cut to the least") from None

    def _shed_reasoning(self, *, latest: bool) -> bool:
        if shed := self._history.shed_reasoning(latest=latest):
            self._unseen = 0
        return shed
