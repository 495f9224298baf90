"""What providers add to OpenAI's protocols, and the SDK's models would lose on the way."""

import json
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, field
from typing import Any

import openai
from agents import ModelBehaviorError, Usage
from openai.resources.chat import AsyncCompletions
from openai.resources.responses import AsyncResponses
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall

from agent.reasoning import DETAILS, Item


@dataclass
class Exchange:
    """What goes with one request and its reply, beside the SDK's items."""

    earlier_details: dict[str, list[Item]] = field(default_factory=dict)
    """OpenRouter's reasoning in earlier replies, by the id of the call that followed it."""
    details: list[Item] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    """Known also where the SDK raises, as for a reply that was cut off."""

    def count(self, usage: Any) -> None:
        if usage is not None:
            said = dict(usage)
            self.usage = Usage(
                requests=1,
                input_tokens=said.get("prompt_tokens") or said.get("input_tokens") or 0,
                output_tokens=said.get("completion_tokens") or said.get("output_tokens") or 0,
            )

    def add_details(self, pieces: Iterable[Item] | None) -> None:
        """A stream gives a block in pieces, and its signature holds only for the whole."""
        for piece in pieces or ():
            last = self.details[-1] if self.details else {}
            text = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece["type"])
            if text and all(last.get(key) == piece.get(key) for key in ("type", "index")):
                whole = (last.get(text) or "") + (piece.get(text) or "")
                last.update({key: value for key, value in piece.items() if value}, **{text: whole})
            else:
                self.details.append(dict(piece))


class Wire:
    """Stands between the SDK's models and a client. Set `exchange` anew for each request."""

    def __init__(self, client: openai.AsyncOpenAI) -> None:
        self.exchange = Exchange()
        # These are cached properties, which the client's annotations take for read-only ones.
        client.chat.completions = _Completions(client, self)  # type: ignore[misc]
        client.responses = _Responses(client, self)  # type: ignore[misc]


class _Responses(AsyncResponses):
    def __init__(self, client: openai.AsyncOpenAI, wire: Wire) -> None:
        super().__init__(client)
        self._wire = wire

    async def create(self, **request: Any) -> Any:
        reply = await super().create(**request)
        self._wire.exchange.count(getattr(reply, "usage", None))
        return reply


class _Completions(AsyncCompletions):
    def __init__(self, client: openai.AsyncOpenAI, wire: Wire) -> None:
        super().__init__(client)
        self._wire = wire

    async def create(self, **request: Any) -> Any:
        exchange = self._wire.exchange
        for message in request["messages"]:
            for call in message.get("tool_calls", ())[:1]:
                if details := exchange.earlier_details.get(call["id"]):
                    message[DETAILS] = details
                    message.pop("reasoning", None)  # the same words again
        reply = await super().create(**request)
        if isinstance(reply, openai.AsyncStream):
            return _chunks(reply, exchange)
        if isinstance(reply, ChatCompletion):
            exchange.count(reply.usage)
            for choice in reply.choices or ():
                if error := getattr(choice, "error", None):
                    raise ModelBehaviorError(str(error))
                exchange.add_details(getattr(choice.message, DETAILS, None))
        return reply


async def _chunks(
    stream: openai.AsyncStream[ChatCompletionChunk], exchange: Exchange
) -> AsyncIterator[ChatCompletionChunk]:
    calls: list[_Call] = []
    async with stream:
        async for chunk in stream:
            exchange.count(chunk.usage)
            for delta in (choice.delta for choice in chunk.choices or () if choice.delta):
                exchange.add_details(getattr(delta, DETAILS, None))
                for piece in delta.tool_calls or ():
                    piece.index = _place(piece, calls)
            yield chunk


@dataclass
class _Call:
    place: int
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""


def _place(piece: ChoiceDeltaToolCall, calls: list[_Call]) -> int:
    """The number of the call that a piece belongs to. Gemini gives all no index, or the same."""
    function = piece.function
    name, arguments = (function.name or "", function.arguments or "") if function else ("", "")
    alike = [call for call in calls if piece.index in (None, call.index)]
    call = next(reversed([each for each in alike if each.id == piece.id] or alike), None)
    if call and call.name and name:
        is_other = name != call.name or (piece.id or call.id) != call.id
        call = None if is_other or (arguments and is_json_object(call.arguments)) else call
    if call is None:
        calls.append(call := _Call(len(calls), piece.index))
    call.id, call.name = call.id or piece.id or "", call.name or name
    call.arguments += arguments
    return call.place


def is_json_object(text: str) -> bool:
    try:
        values = json.loads(text)
        json.dumps(values, ensure_ascii=False).encode()  # half a surrogate pair stops the SDK
        return isinstance(values, dict)
    except (ValueError, RecursionError):
        return False
