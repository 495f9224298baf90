"""A loopback LLM endpoint that follows a script, in Chat Completions or Responses.

It tests the plumbing. Nothing that it says is a measure of any LLM.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_TOKENS, OUTPUT_TOKENS = 100, 10


@dataclass
class Call:
    name: str
    arguments: str
    id: str | None = None


@dataclass
class Say:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    usage: bool = True
    cut_off: bool = False
    stall: bool = False
    """In a stream, stop after the text, and keep the connection open."""
    error: str = ""
    """With HTTP 200, in place of a reply."""


@dataclass
class Raw:
    status: int
    body: object
    headers: dict[str, str] = field(default_factory=dict)


class Stall:
    """Accept the request and never answer."""


def call(name, **arguments):
    return Call(name, json.dumps(arguments))


def calls(*made, text=""):
    return Say(text, list(made))


def failure(status, message):
    return Raw(status, {"error": {"message": message}})


class Provider:
    """Takes any request, and replies as OpenAI does. `tests/providers.py` has the others."""

    def refusal(self, path, headers, request):
        return None

    def reply(self, body, request):
        """Change a completion or a response in place."""

    def deltas(self, deltas, body):
        """Those to stream for this completion."""
        return deltas


class ScriptedServer:
    """A step is a `Say`, `Raw` or `Stall`, a string or a `Call` for short, or a function from
    the request to one of those. With `repeat`, the script starts again at its end.
    An LLM whose script ends in words says them again when it is told to call a tool."""

    def __init__(self, *script, repeat=False, provider=None):
        self.provider = provider or Provider()
        self.refusals = []
        self.script = list(script)
        self.repeat = repeat
        self.requests = []
        self.paths = []
        self.headers = []
        self.stalled = threading.Event()
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def said(self, role, request=-1):
        """What one Chat Completions request held in this role."""
        return [m["content"] for m in self.requests[request]["messages"] if m["role"] == role]

    def next_step(self, path, headers, request):
        with self._lock:
            number = len(self.requests)
            self.requests.append(request)
            self.paths.append(path)
            self.headers.append(headers)
        if fault := _protocol_fault(request):
            return number, failure(400, fault)
        if refusal := self.provider.refusal(path, headers, request):
            self.refusals.append(refusal)
            return number, refusal
        place = number - len(self.refusals)
        if place >= len(self.script) and not self.repeat:
            last = (request.get("messages") or request["input"])[-1]
            if "Your reply made no tool call" not in str(last.get("content")):
                return number, failure(400, "the script has ended")
            place = -1
        step = self.script[place % len(self.script)]
        step = step(request) if callable(step) else step
        step = Say(step) if isinstance(step, str) else step
        return number, calls(step) if isinstance(step, Call) else step


def _protocol_fault(request):
    """What real servers refuse: a call with no result, a repeated id, arguments not in JSON."""
    made, answered = [], []
    for item in request.get("messages") or request.get("input") or []:
        made += [(c["id"], c["function"]["arguments"]) for c in item.get("tool_calls") or []]
        if item.get("type") == "function_call":
            made.append((item["call_id"], item["arguments"]))
        if item.get("role") == "tool" or item.get("type") == "function_call_output":
            answered.append(item.get("tool_call_id") or item["call_id"])
    ids = [call_id for call_id, _ in made]
    if sorted(ids) != sorted(answered) or len(set(ids)) < len(ids) or "" in ids:
        return "each tool call needs its own id and one result"
    try:
        for _, arguments in made:
            json.loads(arguments)
    except ValueError:
        return "a tool call's arguments are not JSON"
    return None


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        owner = self.server.owner
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        number, step = owner.next_step(self.path, headers, request)
        responses = self.path.partition("?")[0].endswith("/responses")
        if isinstance(step, Stall):
            self._stall()
        elif isinstance(step, Raw):
            self._send(step.status, step.body, step.headers)
        elif step.error and request.get("stream"):
            self._stream([{"error": {"message": step.error}}], step)
        elif step.error:
            self._send(200, {"error": {"message": step.error}})
        else:
            body = (_response if responses else _completion)(step, number)
            owner.provider.reply(body, request)
            if not request.get("stream"):
                self._send(200, body)
            elif responses:
                self._stream(_response_events(step, body), step)
            else:
                self._stream(_chunks(step, body, owner.provider), step)

    def _stall(self):
        self.server.owner.stalled.set()
        self.server.owner.closing.wait()

    def _send(self, status, body, headers=None):
        is_text = isinstance(body, str)
        data = (body if is_text else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_text else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After-Ms", "1")
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def _stream(self, events, step):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events[: len(_pieces(step.text))] if step.stall else events:
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
        if step.stall:
            self._stall()
        else:
            self.wfile.write(b"data: [DONE]\n\n")


def _pieces(text):
    return [text[start : start + 7] for start in range(0, len(text), 7)]


def _numbered(step, number):
    return [(f"c{number}_{n}" if c.id is None else c.id, c) for n, c in enumerate(step.calls)]


def _tool_calls(step, number):
    return [
        {"id": id_, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
        for id_, c in _numbered(step, number)
    ]


def _envelope(kind, choices, usage=False):
    body = {"id": "r", "object": kind, "created": 0, "model": "scripted", "choices": choices}
    if usage:
        body["usage"] = {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        }
    return body


def _finish(step):
    return "length" if step.cut_off else "tool_calls" if step.calls else "stop"


def _completion(step, number):
    message = {"role": "assistant", "content": step.text or None}
    if step.calls:
        message["tool_calls"] = _tool_calls(step, number)
    choice = {"index": 0, "message": message, "finish_reason": _finish(step)}
    return _envelope("chat.completion", [choice], step.usage)


def _chunks(step, body, provider):
    deltas = [{"content": piece} for piece in _pieces(step.text)]
    for index, made in enumerate(body["choices"][0]["message"].get("tool_calls", ())):
        opening = {"name": made["function"]["name"], "arguments": ""}
        deltas.append({"tool_calls": [{**made, "index": index, "function": opening}]})
        for piece in _pieces(made["function"]["arguments"]):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    deltas = provider.deltas(deltas, body)
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": _finish(step)})
    chunks = [_envelope("chat.completion.chunk", [choice]) for choice in choices]
    return [*chunks, _envelope("chat.completion.chunk", []) | {"usage": body.get("usage")}]


def _response(step, number):
    output = [
        {"type": "function_call", "call_id": id_, "name": c.name, "arguments": c.arguments}
        for id_, c in _numbered(step, number)
    ]
    if step.text:
        content = [{"type": "output_text", "text": step.text, "annotations": []}]
        message = {"type": "message", "id": f"m{number}", "role": "assistant"}
        output.insert(0, {**message, "status": "completed", "content": content})
    usage = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    return {
        "id": f"r{number}",
        "object": "response",
        "created_at": 0,
        "model": "scripted",
        "status": "incomplete" if step.cut_off else "completed",
        "output": output,
        "usage": usage if step.usage else None,
    }


def _response_events(step, body):
    events = [{"type": "response.output_text.delta", "delta": p} for p in _pieces(step.text)]
    return [*events, {"type": f"response.{body['status']}", "response": body}]
