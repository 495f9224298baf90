"""One request to the LLM's endpoint, through the SDK's models, with failures put plainly."""

import asyncio
import re
from collections.abc import Callable
from contextlib import ExitStack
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
from pydantic import BaseModel

from agent.client import RedirectError, open_client, redacted_logs
from agent.errors import ContextOverflowError, EndpointError
from agent.keys import OPENAI_KEY, OPENAI_URL, RedactedStream, Redactor, secrets_in_reply
from agent.settings import LlmSettings
from tools.wording import shortened

_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|prompt is too long|too many (input )?tokens", re.IGNORECASE
)
_CUT_OFF = re.compile(r"finish_reason='length'|response\.incomplete")
_NOT_FOUND = "check --model, --api, and that --base-url ends as the server wants (often in /v1)"


class CutOffError(Exception):
    """The reply ran out of room before it said anything. That is the LLM's failure."""

    def __init__(self, usage: Usage) -> None:
        self.usage = usage


class Endpoint:
    """Use it within one event loop, as an async context manager."""

    def __init__(self, settings: LlmSettings, *, retries: int = 2) -> None:
        settings.require()
        assert settings.model is not None
        self._settings = settings
        self._client = open_client(settings, retries)
        self._redact = Redactor(settings.credentials)
        self._open = ExitStack()
        protocol = (
            OpenAIChatCompletionsModel if settings.protocol == "chat" else OpenAIResponsesModel
        )
        self._model: Model = protocol(settings.model, self._client)

    async def __aenter__(self) -> "Endpoint":
        self._open.enter_context(redacted_logs(self._redact))
        return self

    async def __aexit__(self, *_: object) -> None:
        with self._open:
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
        redact = Redactor(secrets_in_reply(settings.credentials, f"{instructions} {items}"))
        try:
            async with asyncio.timeout(settings.llm_timeout) as deadline:
                if on_text is None:
                    response = await self._model.get_response(**request)
                else:
                    response = await self._stream(
                        request, RedactedStream(redact, on_text), deadline
                    )
            response.output = _redacted(response.output, redact)
            return response
        except RedirectError as error:
            raise self._failure(
                f"it redirects to {error}, which is not followed; "
                "if you trust that server, name it with --base-url"
            ) from None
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
            ) from None

    async def _stream(
        self, request: dict[str, Any], text: RedactedStream, deadline: asyncio.Timeout
    ) -> ModelResponse:
        response = None
        async for event in self._model.stream_response(**request):
            deadline.reschedule(asyncio.get_running_loop().time() + self._settings.llm_timeout)
            if event.type == "response.output_text.delta":
                text.write(event.delta)
            elif event.type == "response.completed":
                response = event.response
        text.end()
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
        advice = {401: self._key_advice(), 404: _NOT_FOUND}.get(error.status_code)
        return EndpointError(str(self._failure(cause)) + (f" ({advice})" if advice else ""))

    def _key_advice(self) -> str:
        access = self._settings.access
        advice = f"{'check' if self._settings.api_key else 'set'} {access.variable}"
        if access.openai:
            return advice
        return f"{advice}: an endpoint that you name gets only that key, never {OPENAI_KEY}"

    def _failure(self, cause: str) -> EndpointError:
        cause = shortened(" ".join(self._redact(cause).split()), 300)
        return EndpointError(f"LLM endpoint {self._settings.endpoint}: {cause}")


def _redacted(value: Any, redact: Redactor) -> Any:
    """The part of a reply, with no secret in any of its fields."""
    match value:
        case str():
            return redact(value)
        case list():
            return [_redacted(item, redact) for item in value]
        case dict():
            return {redact(name): _redacted(item, redact) for name, item in value.items()}
        case BaseModel():
            fields = {name: _redacted(item, redact) for name, item in value}
            return value.model_copy(update={n: fields[n] for n, old in value if fields[n] != old})
    return value


def _root_cause(error: BaseException) -> str:
    while (deeper := error.__cause__ or error.__context__) is not None:
        error = deeper
    if isinstance(error, ConnectionRefusedError):
        return "connection refused; is the server running?"
    return str(error) or type(error).__name__
