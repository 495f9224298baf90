"""One request to the LLM's endpoint, through the SDK's models, with failures put plainly."""

import asyncio
import logging
import re
from collections.abc import Callable
from typing import Any

import openai
from agents import (
    ModelBehaviorError,
    ModelResponse,
    ModelSettings,
    ModelTracing,
    OpenAIChatCompletionsModel,
    OpenAIResponsesModel,
    Tool,
    Usage,
)
from agents.models.interface import Model
from openai.types.shared import Reasoning

from agent.errors import ContextOverflowError, EndpointError
from agent.settings import OPENAI_URL, LlmSettings
from tools.wording import shortened

_CONNECT_SECONDS = 10.0
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|prompt is too long|too many (input )?tokens", re.IGNORECASE
)
_CUT_OFF = re.compile(r"finish_reason='length'|response\.incomplete")
_ADVICE = {
    401: "check OPENAI_API_KEY",
    404: "check --model, --api, and that --base-url ends as the server wants (often in /v1)",
}


class CutOffError(Exception):
    """The reply ran out of room before it said anything. That is the LLM's failure."""

    def __init__(self, usage: Usage) -> None:
        self.usage = usage


class Endpoint:
    """Use it within one event loop, as an async context manager."""

    def __init__(self, settings: LlmSettings, *, retries: int = 2) -> None:
        settings.require()
        assert settings.model is not None
        # Without a handler of its own, the SDK's logger prints on standard error.
        if not (sdk_logger := logging.getLogger("openai.agents")).handlers:
            sdk_logger.addHandler(logging.NullHandler())
        self._settings = settings
        self._client = openai.AsyncOpenAI(
            base_url=settings.base_url or OPENAI_URL,
            api_key=settings.api_key or "none",
            timeout=openai.Timeout(None, connect=_CONNECT_SECONDS),
            max_retries=retries,
        )
        protocol = (
            OpenAIChatCompletionsModel if settings.protocol == "chat" else OpenAIResponsesModel
        )
        self._model: Model = protocol(settings.model, self._client)

    async def __aenter__(self) -> "Endpoint":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def ask(
        self,
        instructions: str | None,
        items: Any,
        tools: list[Tool],
        on_text: Callable[[str], None] | None = None,
    ) -> ModelResponse:
        """With `on_text` the reply streams, and the timeout counts from its latest piece."""
        settings = self._settings
        request: dict[str, Any] = {
            "system_instructions": instructions,
            "input": items,
            "model_settings": self._model_settings(),
            "tools": tools,
            "output_schema": None,
            "handoffs": [],
            "tracing": ModelTracing.DISABLED,
            "previous_response_id": None,
            "conversation_id": None,
            "prompt": None,
        }
        try:
            async with asyncio.timeout(settings.llm_timeout) as deadline:
                if on_text is None:
                    return await self._model.get_response(**request)
                return await self._stream(request, on_text, deadline)
        except TimeoutError:
            raise self._failure(
                f"no reply within {settings.llm_timeout:g} s (--llm-timeout sets the limit)"
            ) from None
        except openai.APIStatusError as error:
            raise self._refusal(error) from None
        except openai.APIConnectionError as error:
            raise self._failure(f"can't connect: {_root_cause(error)}") from None
        except (ModelBehaviorError, openai.APIError) as error:
            if _CUT_OFF.search(str(error)):
                raise CutOffError(getattr(error, "_terminal_usage", None) or Usage()) from None
            raise self._failure(f"unusable reply: {error}") from None
        except Exception as error:
            # The client doesn't validate replies, so a web page or odd JSON fails deep inside it.
            raise self._failure(
                f"the reply broke off or is not in the {settings.protocol} protocol "
                f"({type(error).__name__}: {error})"
            ) from error

    async def _stream(
        self, request: dict[str, Any], on_text: Callable[[str], None], deadline: asyncio.Timeout
    ) -> ModelResponse:
        response = None
        async for event in self._model.stream_response(**request):
            deadline.reschedule(asyncio.get_running_loop().time() + self._settings.llm_timeout)
            if event.type == "response.output_text.delta":
                on_text(event.delta)
            elif event.type == "response.completed":
                response = event.response
        if response is None or not (response.output or response.usage):
            raise ModelBehaviorError("the stream ended with no reply")
        usage = Usage(requests=1)
        if response.usage is not None:
            usage.input_tokens = response.usage.input_tokens or 0
            usage.output_tokens = response.usage.output_tokens or 0
        return ModelResponse(output=response.output, usage=usage, response_id=None)

    def _model_settings(self) -> ModelSettings:
        settings = self._settings
        effort: Any = settings.reasoning_effort
        # OpenAI keeps replies unless told not to. Other chat servers may not know the field.
        may_store = settings.protocol == "responses" or settings.endpoint == OPENAI_URL
        return ModelSettings(
            store=False if may_store else None,
            include_usage=True,
            max_tokens=settings.reply_tokens,
            reasoning=Reasoning(effort=effort) if effort else None,
        )

    def _refusal(self, error: openai.APIStatusError) -> EndpointError:
        body = error.body
        said = body.get("message", body) if isinstance(body, dict) else body
        cause = f"HTTP {error.status_code}: {said or error.response.reason_phrase}"
        if error.status_code in (400, 413) and _OVERFLOW.search(str(body)):
            return ContextOverflowError(str(self._failure(cause)))
        advice = _ADVICE.get(error.status_code)
        return EndpointError(str(self._failure(cause)) + (f" ({advice})" if advice else ""))

    def _failure(self, cause: str) -> EndpointError:
        for secret in self._settings.secrets:
            cause = cause.replace(secret, "[key]")
        cause = shortened(" ".join(cause.split()), 300)
        return EndpointError(f"LLM endpoint {self._settings.endpoint}: {cause}")


def _root_cause(error: BaseException) -> str:
    while (deeper := error.__cause__ or error.__context__) is not None:
        error = deeper
    if isinstance(error, ConnectionRefusedError):
        return "connection refused; is the server running?"
    return str(error) or type(error).__name__
