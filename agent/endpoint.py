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
from agents.models.fake_id import FAKE_RESPONSES_ID
from agents.models.interface import Model
from openai.types.responses import ResponseReasoningItem
from openai.types.shared import Reasoning
from pydantic import BaseModel

from agent.client import RedirectError, open_client, redacted_logs
from agent.errors import ContextOverflowError, EndpointError, is_overflow, message_in
from agent.keys import OPENAI_KEY, OPENAI_URL, RedactedStream, Redactor, secrets_in_reply
from agent.reasoning import DETAILS, Item, details_by_call
from agent.settings import LlmSettings
from agent.wire import Exchange, Wire
from tools.wording import shortened

_CUT_OFF = re.compile(r"finish_reason='length'|response\.incomplete")
_REFUSED = {
    "max_tokens": "max_completion_tokens",
    "include": "encrypted content is not supported",
    "tool_choice": "tool_choice",
}
"""Options that some models need and others refuse, with the words of the refusal."""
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
        self._wire = Wire(self._client)
        self._name = settings.model
        self._model: Model = OpenAIResponsesModel(self._name, self._client)
        if settings.protocol == "chat":
            # A model gets back the reasoning that it gave, in the field that it came in.
            self._model = OpenAIChatCompletionsModel(
                self._name, self._client, lambda it: it.reasoning.origin_model == it.model
            )
        self._refused: set[str] = set()

    async def __aenter__(self) -> "Endpoint":
        self._open.enter_context(redacted_logs(self._redact))
        return self

    async def __aexit__(self, *_: object) -> None:
        with self._open:
            await self._client.close()

    async def ask(
        self,
        instructions: str | None,
        items: list[Item],
        tools: list[Tool],
        on_text: Callable[[str], None] | None = None,
        *,
        must_call: bool = False,
    ) -> ModelResponse:
        """With `on_text` the reply streams, and the timeout counts from its latest piece."""
        settings = self._settings
        request: dict[str, Any] = {
            "system_instructions": instructions,
            "input": items,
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
                text = RedactedStream(redact, on_text) if on_text else None
                response = await self._reply(request, text, deadline, must_call)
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
                raise CutOffError(self._wire.exchange.usage) from None
            # An error in a stream comes with HTTP 200.
            said = message_in(getattr(error, "body", None)) or str(error)
            failure = self._failure(f"unusable reply: {said}")
            raise (ContextOverflowError(str(failure)) if is_overflow(said) else failure) from None
        except Exception as error:
            # The client doesn't validate replies, so a web page or odd JSON fails deep inside it.
            raise self._failure(
                f"the reply broke off or is not in the {settings.protocol} protocol "
                f"({type(error).__name__}: {error})"
            ) from None

    async def _reply(
        self,
        request: dict[str, Any],
        text: RedactedStream | None,
        deadline: asyncio.Timeout,
        must_call: bool,
    ) -> ModelResponse:
        """The reply, asked for again without an option that the endpoint says it doesn't take."""
        exchange = self._wire.exchange = Exchange(details_by_call(request["input"], self._name))
        request = request | {"model_settings": self._model_settings(must_call)}
        try:
            if text is None:
                response = await self._model.get_response(**request)
            else:
                response = await self._stream(request, text, deadline)
        except (openai.BadRequestError, openai.NotFoundError) as error:  # OpenRouter says 404
            named = {option for option, words in _REFUSED.items() if words in str(error).lower()}
            if named <= self._refused:
                raise
            self._refused |= named
            return await self._reply(request, text, deadline, must_call)
        if exchange.details:
            _keep_details(response, {"model": self._name, DETAILS: exchange.details})
        return response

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
            elif event.type == "response.incomplete":
                self._wire.exchange.count(event.response.usage)
        text.end()
        if response is None or not (response.output or response.usage):
            raise ModelBehaviorError("the stream ended with no reply")
        usage = Usage(requests=1)
        if response.usage is not None:
            usage.input_tokens = response.usage.input_tokens or 0
            usage.output_tokens = response.usage.output_tokens or 0
        return ModelResponse(output=response.output, usage=usage, response_id=None)

    def _model_settings(self, must_call: bool) -> ModelSettings:
        settings = self._settings
        effort: Any = settings.reasoning_effort
        # OpenAI keeps replies unless told not to. Other chat servers may not know the field.
        may_store = settings.protocol == "responses" or settings.endpoint == OPENAI_URL
        # Where nothing is stored, reasoning can go back only in its encrypted form.
        encrypted = settings.protocol == "responses" and "include" not in self._refused
        renamed = settings.protocol == "chat" and "max_tokens" in self._refused
        # Azure's URLs with an `api-version` take the key in a header of their own.
        key = settings.api_key if "api-version" in self._client.default_query else None
        return ModelSettings(
            store=False if may_store else None,
            include_usage=True,
            tool_choice="required" if must_call and "tool_choice" not in self._refused else None,
            response_include=["reasoning.encrypted_content"] if encrypted else None,
            max_tokens=None if renamed else settings.reply_tokens,
            extra_args={"max_completion_tokens": settings.reply_tokens} if renamed else None,
            extra_headers={"api-key": key} if key else None,
            reasoning=Reasoning(effort=effort) if effort else None,
        )

    def _refusal(self, error: openai.APIStatusError) -> EndpointError:
        said = message_in(error.body)
        cause = f"HTTP {error.status_code}: {said or error.response.reason_phrase}"
        if error.status_code in (400, 413, 422, 500) and is_overflow(str(error.body)):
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


def _keep_details(response: ModelResponse, data: Item) -> None:
    """Put OpenRouter's reasoning with the reply's own, which is kept in the history."""
    item = next((each for each in response.output if each.type == "reasoning"), None)
    if item is None:
        item = ResponseReasoningItem(id=FAKE_RESPONSES_ID, summary=[], type="reasoning")
    others = [each for each in response.output if each is not item]
    data = getattr(item, "provider_data", {}) | data
    response.output = [item.model_copy(update={"provider_data": data}), *others]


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
