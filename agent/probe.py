"""Finds out whether an endpoint can call tools, with a request that holds nothing of the user's."""

from typing import Any

from agents import FunctionTool

from agent.endpoint import CutOffError, Endpoint
from agent.event_loop import run_to_end
from agent.settings import LlmSettings
from prompts import render
from tools.editing import AddGuard


def calls_tools(settings: LlmSettings) -> bool:
    """Raises `EndpointError` if it doesn't answer."""
    return run_to_end(_ask(settings))


async def _ask(settings: LlmSettings) -> bool:
    async def never_run(*_: Any) -> str:
        return ""

    schema = AddGuard.strict_schema(["enter", "leave"])
    tool = FunctionTool(AddGuard.name, AddGuard.description(), schema, never_run)
    async with Endpoint(settings) as endpoint:
        try:
            response = await endpoint.ask(None, render("probe"), [tool])
        except CutOffError:
            return False
    return any(item.type == "function_call" for item in response.output)
