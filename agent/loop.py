"""The one agent loop, on openai-agents. A repair and a chat differ only in what they send."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from typing import Any

from agents import (
    Agent,
    FunctionTool,
    ModelResponse,
    ModelSettings,
    RunConfig,
    Runner,
    Tool,
    ToolExecutionConfig,
)
from agents import Usage as SdkUsage
from agents.models.interface import Model
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

from agent.dialogue import Stop, Turn, Usage
from agent.endpoint import CutOffError, Endpoint
from agent.errors import ContextOverflowError, EndpointError
from agent.event_loop import run_to_end
from agent.fitting import Fitting
from agent.history import History, encodable, estimate_tokens
from agent.settings import LlmSettings
from agent.trace.events import Prompt, Reply, Stopped
from agent.trace.writer import TraceWriter
from agent.wire import is_json_object
from tools.briefing import Briefer
from tools.toolbox import Skip, Toolbox


class Conversation:
    """The history is kept here, not by the SDK, so that it outlives any failure."""

    def __init__(
        self,
        settings: LlmSettings,
        trace: TraceWriter,
        usage: Usage,
        instructions: str,
        toolbox: Toolbox | None,
        *,
        history: History | None = None,
        on_text: Callable[[str], None] | None = None,
    ) -> None:
        self.toolbox = toolbox
        self.history = history or History()
        self._settings = settings
        self._trace = trace
        self._usage = usage
        self._before = Usage()
        self._instructions = instructions
        self._on_text = on_text
        tools = [(s.description, s.schema) for s in toolbox.specs()] if toolbox else []
        fixed = estimate_tokens([instructions, tools])
        self._fitting = Fitting(self.history, trace, settings.context_tokens, fixed)
        self._arguments: dict[str, str] = {}
        self._waiting: list[str] = []
        """The tools that the latest reply calls after the call at hand."""
        self._answer = Turn("", Stop.ANSWERED)
        self._fault: BaseException | None = None
        self._edit_refused = self._used_tools = self._must_call = self._rambled = False
        trace.write(Prompt(role="system", text=instructions))

    def renew_bounds(self) -> None:
        """Count turns and tokens from here."""
        self._before = replace(self._usage)

    def send(
        self,
        text: str | None,
        *,
        briefer: Briefer,
        rebrief: bool = False,
        until: Callable[[], bool] | None = None,
        must_call: bool = False,
    ) -> Turn:
        """`briefer` shows the model: at first, on `rebrief`, and when the machine changes."""
        if must_call and self._rambled:  # Shown its own endless talk, a small model repeats it.
            self.history.drop_reply()
        if rebrief or not self.history.items:
            self._fitting.brief(briefer)
        if text is not None:
            self.history.say(text)
            self._trace.write(Prompt(role="user", text=text))
        self._answer, self._fault, self._used_tools = Turn("", Stop.ANSWERED), None, False
        self._must_call = must_call
        try:
            stop = run_to_end(self._converse(briefer, until or (lambda: False)))
        except KeyboardInterrupt:
            self._trace.write(Stopped(reason=Stop.INTERRUPTED))
            raise
        except EndpointError as error:
            self._trace.write(Stopped(reason=str(error)))
            raise
        finally:
            self.history.answer_the_rest("This call was not made: the turn was stopped.")
        self._trace.write(Stopped(reason=stop))
        return Turn(self._answer.text, stop, self._used_tools)

    async def _converse(self, briefer: Briefer, until: Callable[[], bool]) -> Stop:
        async with Endpoint(self._settings) as endpoint:
            while True:
                try:
                    stop = await self._run(endpoint, until)
                except ContextOverflowError as error:
                    self._fitting.make_room(briefer, error)
                    continue
                if self._fault is not None:
                    raise self._fault
                if stop is not None:
                    return stop
                self._fitting.brief(briefer)

    async def _run(self, endpoint: Endpoint, until: Callable[[], bool]) -> Stop | None:
        """Run the SDK's loop on one machine. None: the next is at hand, and needs new tools."""
        machine = self._machine()
        stop: Stop | None = None

        async def ask(tools: list[Tool]) -> ModelResponse:
            nonlocal stop
            stop = self._reason_to_stop(until)
            if stop is None and self._machine() == machine:
                response = await self._ask(endpoint, tools)
                if self._answer.stop is Stop.ANSWERED and calls_in(response) and tools:
                    return response
                stop = self._answer.stop
            # An empty reply is what ends the SDK's loop.
            return ModelResponse([], SdkUsage(), None)

        agent: Agent[None] = Agent(
            name="eventb-repair", model=_Gateway(ask), tools=self._tools(until)
        )
        config = RunConfig(
            # Left on, the SDK uploads every prompt and reply to OpenAI, whatever the endpoint.
            tracing_disabled=True,
            tool_execution=ToolExecutionConfig(max_function_tool_concurrency=1),
            tool_not_found_behavior="return_error_to_model",
            tool_error_formatter=lambda call: self._call(call.tool_name, call.call_id, until),
        )
        await Runner.run(agent, "", run_config=config, max_turns=None)
        return stop

    def _reason_to_stop(self, until: Callable[[], bool]) -> Stop | None:
        usage, before, settings = self._usage, self._before, self._settings
        if self._fault is not None or until():
            return Stop.DONE
        if usage.calls - before.calls >= settings.max_turns:
            return Stop.TURNS
        if usage.charged - before.charged >= settings.max_tokens:
            return Stop.TOKENS
        return None

    async def _ask(self, endpoint: Endpoint, tools: list[Tool]) -> ModelResponse:
        size = self._fitting.checked_size()
        started = time.monotonic()
        try:
            items = self.history.request()
            response = await endpoint.ask(
                self._instructions, items, tools, self._on_text, must_call=self._must_call
            )
            self._answer = _answer_in(response)
        except CutOffError as error:
            response = ModelResponse([], error.usage, None)
            self._answer = Turn("", Stop.CUT_OFF)
        self._record(response, size, started)
        return response

    def _record(self, response: ModelResponse, size: int, started: float) -> None:
        calls = calls_in(response)
        self._arguments |= mend_calls(calls, self.history.call_ids() | self._arguments.keys())
        items = response.to_input_items()
        spent = response.usage
        self._fitting.anchor(spent.input_tokens)
        self.history.extend(items)
        self._edit_refused = self._must_call = False
        self._used_tools |= bool(calls)
        self._rambled = not calls and spent.output_tokens == self._settings.reply_tokens
        self._waiting = [call.name for call in calls]
        self._usage.calls += 1
        self._usage.input_tokens += spent.input_tokens
        self._usage.output_tokens += spent.output_tokens
        reported = spent.input_tokens + spent.output_tokens
        self._usage.charged += reported or size + estimate_tokens(items)
        reply = Reply(
            text=self._answer.text,
            calls=tuple(call.name for call in calls),
            input_tokens=spent.input_tokens,
            output_tokens=spent.output_tokens,
            seconds=time.monotonic() - started,
        )
        self._trace.write(reply)

    def _tools(self, until: Callable[[], bool]) -> list[Tool]:
        async def invoke(context: Any, _: str) -> str:
            return self._call(context.tool_name, context.tool_call_id, until)

        specs = self.toolbox.specs() if self.toolbox else []
        return [FunctionTool(s.name, s.description, s.schema, invoke) for s in specs]

    def _call(self, name: str, call_id: str, until: Callable[[], bool]) -> str:
        assert self.toolbox is not None
        if self._fault is not None or until():
            return ""
        del self._waiting[:1]
        try:
            arguments = self._arguments[call_id]
            result = self.toolbox.call(name, arguments, skip=self._skip())
        except (Exception, KeyboardInterrupt) as fault:
            # The SDK would wrap or swallow it. It is raised as it is, once the SDK has let go.
            self._fault = fault
            return ""
        self._edit_refused |= not result.ok and self.toolbox.edits(name)
        self.history.answer(call_id, result.text)
        return result.text

    def _skip(self) -> Skip | None:
        assert self.toolbox is not None
        if self._edit_refused:
            return Skip.REFUSAL
        is_early = not self.toolbox.workspace.edits and any(map(self.toolbox.edits, self._waiting))
        return Skip.TOO_EARLY if is_early else None

    def _machine(self) -> str | None:
        return self.toolbox.workspace.machine if self.toolbox else None


class _Gateway(Model):
    """Gives the SDK's runner our own request, which is made from the kept history."""

    def __init__(self, ask: Callable[[list[Tool]], Awaitable[ModelResponse]]) -> None:
        self._ask = ask

    async def get_response(
        self,
        system_instructions: str | None,
        input: Any,
        model_settings: ModelSettings,
        tools: list[Tool],
        *_: Any,
        **__: Any,
    ) -> ModelResponse:
        return await self._ask(tools)

    def stream_response(self, *_: Any, **__: Any) -> AsyncIterator[Any]:
        raise NotImplementedError("the endpoint streams within get_response")


def calls_in(response: ModelResponse) -> list[ResponseFunctionToolCall]:
    return [item for item in response.output if isinstance(item, ResponseFunctionToolCall)]


def mend_calls(calls: list[ResponseFunctionToolCall], taken: set[str]) -> dict[str, str]:
    """The arguments as they came, by each call's id, once the calls are fit to be sent back.

    Small servers repeat or omit call ids, and then refuse the broken JSON that they sent.
    """
    arguments = {}
    for call in calls:
        number = len(taken)
        while not call.call_id or call.call_id in taken:
            call.call_id = f"call{(number := number + 1):05}"
        taken.add(call.call_id)
        call.name = encodable(call.name)
        arguments[call.call_id] = encodable(call.arguments)
        if not is_json_object(call.arguments):
            call.arguments = "{}"
    return arguments


def _answer_in(response: ModelResponse) -> Turn:
    parts = [
        part
        for item in response.output
        if isinstance(item, ResponseOutputMessage)
        for part in item.content or ()
    ]
    text = "".join(part.refusal if part.type == "refusal" else part.text for part in parts)
    refused = any(part.type == "refusal" for part in parts)
    return Turn(encodable(text), Stop.REFUSED if refused else Stop.ANSWERED)
