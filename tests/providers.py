"""Modes of the loopback server. Each refuses and replies as that provider is reported to."""

import json
import re
from dataclasses import dataclass
from itertools import pairwise

from tests.scripted_server import Provider, Raw, failure


def message_of(body):
    return body["choices"][0]["message"]


def with_calls(request):
    return [message for message in request["messages"] if message.get("tool_calls")]


@dataclass
class Counting(Provider):
    """Reports a token for every four characters that it is sent, and has a context."""

    context: int = 1_000_000
    thought: str = "Let me think."

    def size(self, request):
        sent = [request.get(key) for key in ("instructions", "input", "messages", "tools")]
        plain = re.sub(r'"(encrypted_content|data)": "[^"]*"', "", json.dumps(sent))
        return len(plain) // 4

    def reply(self, body, request):
        name = "prompt_tokens" if "choices" in body else "input_tokens"
        body["usage"][name] = min(self.size(request), self.context)


class Thinking(Counting):
    field = "reasoning_content"

    def reply(self, body, request):
        super().reply(body, request)
        message_of(body)[self.field] = self.thought

    def deltas(self, deltas, body):
        return [{self.field: self.thought[:5]}, {self.field: self.thought[5:]}, *deltas]


class Ollama(Thinking):
    """It cuts a long request without a word."""

    field = "reasoning"


class LlamaCpp(Thinking):
    def refusal(self, path, headers, request):
        if self.size(request) > self.context:
            return failure(400, "the request exceeds the available context size, try increasing it")
        return None


class Vllm(Thinking):
    """The reply's tokens count against the context, and earlier calls must be valid JSON."""

    field = "reasoning"

    def refusal(self, path, headers, request):
        if self.size(request) + request.get("max_tokens", 0) > self.context:
            return failure(400, f"This model's maximum context length is {self.context} tokens.")
        if request.get("tools") == []:
            return failure(400, "`tools` must not be an empty array.")
        for call in (call for message in with_calls(request) for call in message["tool_calls"]):
            try:
                json.loads(call["function"]["arguments"])
            except ValueError as error:
                return failure(400, str(error))
        return None


class Groq(Thinking):
    field = "reasoning"

    def refusal(self, path, headers, request):
        if any("reasoning_content" in message for message in request["messages"]):
            return failure(400, "property 'reasoning_content' is unsupported")
        return None


class Kimi(LlamaCpp):
    def refusal(self, path, headers, request):
        if not all(message.get("reasoning_content") for message in with_calls(request)):
            return failure(400, "reasoning_content is missing in assistant tool call message")
        if request.get("tool_choice") == "required":
            return failure(400, "tool_choice 'required' is incompatible with thinking enabled")
        return super().refusal(path, headers, request)


class Mistral(Counting):
    """Also its chat templates under vLLM."""

    def refusal(self, path, headers, request):
        for before, after in pairwise(message["role"] for message in request["messages"]):
            if (before, after) in (("tool", "user"), ("user", "user"), ("system", "assistant")):
                return failure(400, f"Unexpected role '{after}' after role '{before}'")
        if "max_completion_tokens" in request:
            return failure(422, "max_completion_tokens: Extra inputs are not permitted")
        return None


class Anthropic(Counting):
    def refusal(self, path, headers, request):
        if any(m["role"] == "tool" and not m["content"] for m in request["messages"]):
            return failure(400, "text content blocks must be non-empty")
        if request["messages"][-1]["role"] == "assistant":
            return failure(400, "The conversation must end with a user message.")
        return None


@dataclass
class Gemini(Counting):
    """Each call streams whole, all under one index or none, and the first has a signature."""

    index: int | None = None
    ids: bool = True
    signed = (("google", {"thought_signature": "c2lnbmVk"}),)

    def refusal(self, path, headers, request):
        for message in with_calls(request):
            if message["tool_calls"][0].get("extra_content") != dict(self.signed):
                return Raw(400, [{"error": {"message": "missing a thought_signature"}}])
        return None

    def reply(self, body, request):
        super().reply(body, request)
        for number, call in enumerate(message_of(body).get("tool_calls", ())):
            call |= {} if number else {"extra_content": dict(self.signed)}
            call["id"] = call["id"] if self.ids else ""

    def deltas(self, deltas, body):
        index = {} if self.index is None else {"index": self.index}
        whole = [{"tool_calls": [call | index]} for call in message_of(body).get("tool_calls", ())]
        return [delta for delta in deltas if "content" in delta] + whole


class OpenRouter(Counting):
    """The latest call needs its reasoning whole, and every call its encrypted part."""

    def details(self):
        return [
            {"type": "reasoning.text", "text": self.thought, "signature": "c2ln", "index": 0},
            {"type": "reasoning.encrypted", "data": "ZW5j", "index": 1},
        ]

    def refusal(self, path, headers, request):
        for message in with_calls(request):
            sent = message.get("reasoning_details")
            if sent not in (self.details(), self.details()[1:]):
                error = {"message": "Provider returned error", "metadata": {"raw": "no signature"}}
                return Raw(400, {"error": error})
        return None

    def reply(self, body, request):
        super().reply(body, request)
        message_of(body).update(reasoning=self.thought, reasoning_details=self.details())

    def deltas(self, deltas, body):
        block = {"type": "reasoning.text", "index": 0}
        texts = self.thought[:5], self.thought[5:]
        thinking = [{"reasoning": t, "reasoning_details": [block | {"text": t}]} for t in texts]
        rest = [block | {"signature": "c2ln"}, self.details()[1]]
        return [*thinking, *deltas, {"reasoning_details": rest}]


class Responses(Counting):
    """OpenAI's and Azure's, with nothing stored."""

    def refusal(self, path, headers, request):
        for before, item in pairwise([{}, *request["input"]]):
            if item.get("type") == "reasoning" and not item.get("encrypted_content"):
                return failure(404, "Items are not persisted when `store` is set to false.")
            if item.get("id", "").endswith("_first") and before.get("type") != "reasoning":
                return failure(400, "Item was provided without its required 'reasoning' item")
        return None

    def reply(self, body, request):
        super().reply(body, request)
        body["output"][0]["id"] = f"{body['id']}_first"
        reasoning = {"type": "reasoning", "id": f"rs_{body['id']}", "summary": []}
        if "reasoning.encrypted_content" in request.get("include", ()):
            reasoning["encrypted_content"] = self.thought
        body["output"].insert(0, reasoning)


class NoReasoning(Counting):
    """Responses, for one of OpenAI's older models."""

    def refusal(self, path, headers, request):
        if request.get("include"):
            return failure(400, "Encrypted content is not supported with this model.")
        return None


class Azure(Counting):
    def refusal(self, path, headers, request):
        if path != "/v1/chat/completions?api-version=2030-01-01":
            return failure(404, "Resource not found")
        if "api-key" not in headers:
            return failure(401, "Access denied due to missing subscription key.")
        if "max_tokens" in request:
            return failure(400, "Unsupported parameter. Use 'max_completion_tokens' instead.")
        return None


class Refusing(Counting):
    """A chat template that makes calls, and can't read their results."""

    def refusal(self, path, headers, request):
        return failure(400, "this template has no tool role") if with_calls(request) else None
