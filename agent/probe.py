"""Tries an endpoint as a repair would use it, with requests that hold nothing of the user's."""

from dataclasses import dataclass
from typing import Any

from agents import FunctionTool, ModelResponse, Tool

from agent.endpoint import CutOffError, Endpoint
from agent.errors import ContextOverflowError
from agent.event_loop import run_to_end
from agent.history import History, estimate_tokens
from agent.loop import calls_in, mend_calls
from agent.settings import LlmSettings
from eventb.model import Event, Machine
from prompts import render
from tools.toolbox import TOOLS_WITH_SEARCH, tool_specs

_USUAL_TOKENS = 8000
"""The size that the repair of a small model grows to."""
_LEAST_TOKENS = 3000
"""The first request of one."""
_REMEDY = (
    "raise the server's context (OLLAMA_CONTEXT_LENGTH, llama.cpp's -c, vLLM's --max-model-len), "
    "and give its size as --context-tokens"
)


@dataclass(frozen=True)
class Probed:
    calls_tools: bool
    context: str
    """What is known of the room for a request."""
    is_cramped: bool = False


def probe(settings: LlmSettings) -> Probed:
    """What a call and the return of its result show. Raises `EndpointError` if either fails."""
    return run_to_end(_round_trip(settings))


async def _round_trip(settings: LlmSettings) -> Probed:
    async def never_run(*_: Any) -> str:
        return ""

    specs = tool_specs(TOOLS_WITH_SEARCH, [Machine("m", events=(Event("enter"), Event("leave")))])
    tools: list[Tool] = [FunctionTool(s.name, s.description, s.schema, never_run) for s in specs]
    history = History()
    history.say(render("probe"))
    async with Endpoint(settings) as endpoint:

        async def ask(padding: int) -> ModelResponse:
            # Every tokeniser takes this word for one token.
            instructions = f"Ignore this padding:{' the' * padding}" if padding > 0 else None
            try:
                return await endpoint.ask(instructions, history.request(), tools)
            except CutOffError as error:
                return ModelResponse([], error.usage, None)

        first = await ask(0)
        calls = calls_in(first)
        if calls:
            mend_calls(calls, set())
            history.extend(first.to_input_items())
            history.answer_the_rest("Added. Reply with one word.")
        size = min(_USUAL_TOKENS, settings.context_tokens * 9 // 10)
        counted = first.usage.input_tokens
        padding = size - history.tokens() - estimate_tokens([s.schema for s in specs])
        try:
            read = (await ask(padding)).usage.input_tokens
        except ContextOverflowError:
            await ask(0)
            return Probed(bool(calls), f"it refuses {size} tokens as too long: {_REMEDY}", True)
    if settings.context_tokens < _LEAST_TOKENS:
        text = f"{settings.context_tokens} tokens are too few for a repair: {_REMEDY}"
        return Probed(bool(calls), text, True)
    if read in (0, counted):
        return Probed(bool(calls), "not known: the endpoint doesn't count a request's tokens")
    if read < counted + padding * 0.9:
        text = f"it silently cut a request of about {size} tokens to {read}: {_REMEDY}"
        return Probed(bool(calls), text, True)
    return Probed(bool(calls), f"it reads a request of {read} tokens whole")
