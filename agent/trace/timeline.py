"""A trace as people read it: each step with a title, a one-line summary and its full text."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import assert_never

from agent.trace import events
from agent.trace.reader import RunTrace
from eventb.model import Edit, EditError, Project, apply_edits
from tools.wording import edit_text


@dataclass(frozen=True)
class Entry:
    title: str
    summary: str
    body: str = ""
    good: bool | None = None
    """Whether it went well; None for a step that is neither."""
    seconds: float | None = None
    tokens: int | None = None
    number: int = 0
    at: float = 0.0
    kind: str = ""
    models: tuple[Project, Project] | None = None
    """The model as it was loaded, and with the edits in place at this step, if there are any."""


def timeline(trace: RunTrace) -> list[Entry]:
    """The texts are raw: whoever shows them escapes them."""
    entries = []
    model: Project | None = None
    edits: tuple[Edit, ...] = ()
    saved: tuple[Project, Project] | None = None
    for step in trace.steps:
        event = step.event
        if isinstance(event, events.Loaded):
            model, edits = event.model, ()
        if isinstance(event, events.Searched):
            # What it finds is only offered: it changes nothing for the steps that follow.
            models = _models(model, (*edits, *event.edits))
        elif isinstance(event, events.Finished) and saved and not edits:
            models = saved
        else:
            edits = getattr(event, "edits", edits)
            models = _models(model, edits)
        if isinstance(event, events.Saved):
            saved = models
        entry = replace(describe(event), number=step.number, at=step.at, kind=event.event)
        entries.append(replace(entry, models=models))
    return entries


def describe(event: events.TraceEvent) -> Entry:
    match event:
        case events.Started():
            facts = {"path": event.path, **event.settings, **event.versions}
            body = "\n".join(f"{k}: {v}" for k, v in facts.items() if v is not None)
            model = f", {event.settings['model']}" if event.settings.get("model") else ""
            return Entry("start", f"{event.command} {event.project}, {event.strategy}{model}", body)
        case events.Loaded():
            wrong = [*event.errors, *event.targets]
            summary = f"to repair: {', '.join(wrong)}" if wrong else "nothing to repair"
            return Entry("loaded", summary, _lists(Errors=event.errors, Targets=event.targets))
        case events.Prompt():
            return Entry(event.role, _first_line(event.text), event.text)
        case events.Reply():
            calls = f"calls {', '.join(event.calls)}" if event.calls else ""
            counts = f"{event.input_tokens} tokens in, {event.output_tokens} out"
            return Entry(
                "reply",
                _first_line(event.text) or calls or "(empty)",
                "\n\n".join(filter(None, [event.text, calls, counts])),
                seconds=event.seconds,
                tokens=event.input_tokens + event.output_tokens,
            )
        case events.ToolCall():
            body = f"{event.name} {event.arguments}\n\n{event.result}"
            title = "tool" if event.by == "llm" else "command"
            return Entry(title, call_summary(event), body, event.ok and None, event.seconds)
        case events.ProverRun():
            body = _lists(
                Closed=event.closed,
                Opened=event.opened,
                Open=event.remaining,
                Errors=event.errors,
                Objections=event.objections,
            )
            changes = [
                f"{what} {', '.join(names)}"
                for what, names in (("closed", event.closed), ("opened", event.opened))
                if names
            ]
            summary = "; ".join([_verdict(event), *changes])
            return Entry("prover", summary, body, _is_good(event), event.seconds)
        case events.Searched():
            others = ["; ".join(map(edit_text, edits)) for edits in event.alternatives]
            best = list(map(edit_text, event.edits))
            body = _lists(Best=best, Closed=event.closed, Alternatives=others)
            return Entry("search", "; ".join([event.outcome, *best]), body, None, event.seconds)
        case events.Asked():
            answer = dict[int | None, str](enumerate(event.choices)).get(event.choice, "not known")
            summary = f"{event.question} {answer}"
            return Entry("question", summary, f"{summary}\n{_lists(Choices=event.choices)}")
        case events.Changed():
            return Entry("command", event.cause, _lists(Edits=map(edit_text, event.edits)))
        case events.Saved():
            return Entry("saved", ", ".join(event.files), _lists(Files=event.files), True)
        case events.Stopped():
            return Entry("stop", event.reason)
        case events.Note():
            return Entry("note", event.text, event.text)
        case events.Failed():
            return Entry("failed", event.message, event.message, False)
        case events.Finished():
            body = _lists(Edits=map(edit_text, event.edits), Objections=event.objections)
            return Entry("end", _verdict(event), body, _is_good(event))
        case _:
            assert_never(event)


def call_summary(call: events.ToolCall) -> str:
    """The tool and the first line of its answer; for a refused call, its arguments too."""
    if call.ok:
        return f"{call.name}: {_first_line(call.result)}"
    try:
        given = [str(value) for value in json.loads(call.arguments).values() if value is not None]
    except (ValueError, AttributeError, RecursionError):
        given = [call.arguments]
    return f"{call.name}({', '.join(given)}): {_first_line(call.result)}"


def totals(trace: RunTrace) -> dict[str, int]:
    """Counted from the steps, so that a trace that was cut off has them too."""
    steps = [step.event for step in trace.steps]
    replies = [event for event in steps if isinstance(event, events.Reply)]
    return {
        "LLM call": len(replies),
        "token": sum(reply.input_tokens + reply.output_tokens for reply in replies),
        "tool call": sum(isinstance(event, events.ToolCall) for event in steps),
        "prover run": sum(isinstance(event, events.ProverRun) for event in steps),
    }


def _models(model: Project | None, edits: tuple[Edit, ...]) -> tuple[Project, Project] | None:
    try:
        return (model, apply_edits(model, edits)) if model and edits else None
    except EditError:  # as in a trace that lacks a line
        return None


def _verdict(event: events.ProverRun | events.Finished) -> str:
    kinds = dict.fromkeys(objection.partition(":")[0] for objection in event.objections)
    return event.outcome + (f", with objection {', '.join(kinds)}" if kinds else "")


def _is_good(event: events.ProverRun | events.Finished) -> bool:
    return event.outcome in ("solved", "unneeded") and not event.objections


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0]


def _lists(**lists: Iterable[str]) -> str:
    blocks = {title: "\n".join(f"  {item}" for item in items) for title, items in lists.items()}
    return "\n".join(f"{title}:\n{block}" for title, block in blocks.items() if block)
