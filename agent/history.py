"""The messages of a conversation, as the SDK's input items, and how they are cut to fit."""

import json
from collections.abc import Callable, Iterable, Sequence

from agent.reasoning import LEFT_OUT, Item, is_reasoning, shed, without_stray_reasoning, words_of

_BRIEFING = "briefing"
_SPOKEN = ("content", "name", "arguments", "output")


def estimate_tokens(value: object) -> int:
    """A rough count that errs high for prose, since mathematical symbols take several tokens."""
    return len(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace")) // 3


def encodable(text: str) -> str:
    """JSON can carry half a surrogate pair, which no later request could be encoded with."""
    return text.encode("utf-8", "replace").decode("utf-8")


class History:
    def __init__(self, items: Iterable[Item] = ()) -> None:
        self.items = list(items)
        self.on_growth: Callable[[], None] = lambda: None

    def brief(self, text: str) -> None:
        """Show the model as it is now. An earlier view would only mislead, and goes."""
        self.items = [item for item in self.items if item.get("role") != _BRIEFING]
        place = len(self.items)
        while place and self.items[place - 1].get("role") == "user":
            place -= 1
        self.items.insert(place, {"role": _BRIEFING, "content": encodable(text)})

    def say(self, text: str) -> None:
        self.extend([{"role": "user", "content": text}])

    def answer(self, call_id: str, output: str) -> None:
        self.extend([{"type": "function_call_output", "call_id": call_id, "output": output}])

    def extend(self, items: Sequence[object]) -> None:
        self.items += json.loads(encodable(json.dumps(items, ensure_ascii=False)))
        self.on_growth()

    def drop_reply(self) -> None:
        """Take back the LLM's latest reply, which has had no answer."""
        while self.items and _is_llms(self.items[-1]):
            self.items.pop()

    def call_ids(self) -> set[str]:
        return {item["call_id"] for item in self.items if "call_id" in item}

    def answer_the_rest(self, output: str) -> None:
        """An endpoint refuses a conversation in which a call has no result."""
        answered = {i["call_id"] for i in self.items if i.get("type") == "function_call_output"}
        for item in list(self.items):
            if item.get("type") == "function_call" and item["call_id"] not in answered:
                self.answer(item["call_id"], output)

    def spoken(self) -> list[tuple[str, str]]:
        """What the user and the LLM said in words, each with its role."""
        said = [item for item in self.items if item.get("role") in ("user", "assistant")]
        return [(item["role"], text) for item in said if (text := _words(item["content"]))]

    def tokens(self) -> int:
        """An estimate for the words that are sent, without ids and encrypted reasoning."""
        said = [[i[key] for key in _SPOKEN if key in i] for i in self.items if not is_reasoning(i)]
        return estimate_tokens(said) + self.reasoning_tokens()

    def reasoning_tokens(self) -> int:
        return sum(estimate_tokens(words_of(item)) for item in self.items if is_reasoning(item))

    def shed_reasoning(self, *, latest: bool) -> bool:
        """Drop the reasoning of all replies but the latest, or of that too."""
        end = len(self.items)
        if not latest:
            while end and not _is_llms(self.items[end - 1]):
                end -= 1
            while end and _is_llms(self.items[end - 1]):
                end -= 1
        before, self.items = self.items, shed(self.items[:end]) + self.items[end:]
        return before != self.items

    def briefing_tokens(self) -> int:
        return sum(estimate_tokens(i) for i in self.items if i.get("role") == _BRIEFING)

    def shorten(self) -> bool:
        """Blank the long tool results but the last. What the user said always stays."""
        outputs = [item for item in self.items if item.get("type") == "function_call_output"]
        long = [item for item in outputs[:-1] if len(item["output"]) > 200]
        for item in long:
            item["output"] = f"{item['output'].splitlines()[0][:120]} {LEFT_OUT}"
        return bool(long)

    def forget(self) -> bool:
        """Drop the LLM's own part in all but the last exchange."""
        spoken = [n for n, item in enumerate(self.items) if _is_ours(item)]
        last = spoken[-1] if spoken else 0
        kept = [item for item in self.items[:last] if _is_ours(item)] + self.items[last:]
        dropped, self.items = len(kept) < len(self.items), kept
        return dropped

    def request(self) -> list[Item]:
        """Many chat templates want the user to speak first, never twice, nor after a tool."""
        merged: list[Item] = []
        for item in without_stray_reasoning(self.items):
            if _is_ours(item) and merged and merged[-1].get("type") == "function_call_output":
                merged.append({"role": "assistant", "content": "I have read the results."})
            if not _is_ours(item):
                merged.append(dict(item))  # the SDK takes fields out of what it is given
            elif merged and _is_ours(merged[-1]):
                heading = "# The user says\n" if item["role"] == "user" else ""
                merged[-1]["content"] += f"\n\n{heading}{item['content']}"
            else:
                merged.append({"role": "user", "content": item["content"]})
        if merged and not _is_ours(merged[0]):
            merged.insert(0, {"role": "user", "content": "Repair the model."})
        return merged


def _words(content: str | list[Item] | None) -> str:
    return (
        content if isinstance(content, str) else "".join(p.get("text", "") for p in content or ())
    )


def _is_llms(item: Item) -> bool:
    return not _is_ours(item) and item.get("type") != "function_call_output"


def _is_ours(item: Item) -> bool:
    return item.get("role") in ("user", _BRIEFING)
