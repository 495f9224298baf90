"""An LLM's reasoning among a conversation's items. Many providers want it sent back."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

Item = dict[str, Any]

DETAILS = "reasoning_details"
"""OpenRouter's field, and its key in the `provider_data` of a reasoning item."""
LEFT_OUT = "(left out, to save room)"


def is_reasoning(item: Item) -> bool:
    return item.get("type") == "reasoning"


def words_of(reasoning: Item) -> str:
    """Its plain text. The length of what is encrypted says nothing of its tokens."""
    parts = [*(reasoning.get("summary") or ()), *(reasoning.get("content") or ())]
    return "".join(part.get("text") or "" for part in parts)


def details_by_call(items: Sequence[Item], model: str) -> dict[str, list[Item]]:
    """The `DETAILS` that this model gave, by the id of the first call of the same reply."""
    found, details = {}, None
    for item in items:
        if is_reasoning(item):
            data = item.get("provider_data") or {}
            details = data.get(DETAILS) if data.get("model") == model else None
        elif item.get("type") != "message":
            if details and item.get("type") == "function_call":
                found[item["call_id"]] = details
            details = None
    return found


def without_stray_reasoning(items: Sequence[Item]) -> list[Item]:
    """The items, less reasoning that led to no words and no call, which endpoints refuse."""
    return [
        item
        for item, following in pairwise([*items, {}])
        if not is_reasoning(item)
        or following.get("type") in ("reasoning", "message", "function_call")
    ]


def shed(items: Sequence[Item]) -> list[Item]:
    """The items with only what a provider insists on left of their reasoning."""
    kept, orphaned = [], False
    for item in items:
        kind = item.get("type")
        if kind == "reasoning" and item.get("provider_data"):
            kept.append(_token_of(item))
        elif kind == "reasoning":
            orphaned = True
        # Responses refuses an item that has an id, if its reasoning is gone.
        elif orphaned and kind == "function_call":
            kept.append({key: value for key, value in item.items() if key != "id"})
        elif orphaned and kind == "message":
            text = "".join(part.get("text", "") for part in item["content"])
            kept.append({"role": "assistant", "content": text})
        else:
            kept.append(item)
            orphaned = False
    return kept


def _token_of(reasoning: Item) -> Item:
    """Kimi wants some reasoning with every call, and Gemini its encrypted signatures."""
    data = dict(reasoning["provider_data"])
    if DETAILS in data:
        data[DETAILS] = [each for each in data[DETAILS] if each["type"] == "reasoning.encrypted"]
    texts = {
        key: [parts[0] | {"text": LEFT_OUT}]
        for key in ("summary", "content")
        if (parts := reasoning.get(key))
    }
    return reasoning | texts | {"provider_data": data}
