"""Every key here is made up, and every request goes to a loopback server of the test's own."""

import asyncio
import base64
import json
import logging
import traceback

import pytest

from agent.endpoint import Endpoint
from agent.errors import EndpointError, SettingsError
from agent.keys import OPENAI_URL, RedactedStream, Redactor
from agent.settings import FILE_NAME, load_settings
from eventb.home import config_folder
from tests.scripted_server import Call, Raw, Say, ScriptedServer, failure

THEIRS, OURS = "sk-made-up-for-openai", "made-up/for+another"
OPENAI_VARIABLES = {
    "OPENAI_API_KEY": THEIRS,
    "OPENAI_ADMIN_KEY": "sk-admin-for-openai",
    "OPENAI_ORG_ID": "org-for-openai",
    "OPENAI_PROJECT_ID": "project-for-openai",
    "OPENAI_WEBHOOK_SECRET": "hook-for-openai",
    "OPENAI_CUSTOM_HEADERS": "X-Token: token-for-openai\nUser-Agent: agent-for-openai",
}
protocols = pytest.mark.parametrize("api", ["chat", "responses"])
streaming = pytest.mark.parametrize("stream", [False, True])


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for name, value in {**OPENAI_VARIABLES, "EVENTB_REPAIR_API_KEY": OURS}.items():
        monkeypatch.setenv(name, value)


def ask(stream=False, text="Hello", **flags):
    """The reply's items, and the text that streamed."""
    settings, pieces = load_settings({"model": "m", **flags}), []
    assert settings.host == "127.0.0.1"

    async def once():
        async with Endpoint(settings) as endpoint:
            items = [{"role": "user", "content": text}]
            return await endpoint.ask(None, items, [], pieces.append if stream else None)

    return asyncio.run(once()).to_input_items(), "".join(pieces)


@protocols
@streaming
@pytest.mark.parametrize("in_file", [False, True])
def test_a_named_endpoint_gets_only_its_own_key(monkeypatch, api, stream, in_file):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: for-openai\nAccept: for-openai")
    with ScriptedServer("Hi", repeat=True) as server:
        config_folder().mkdir(parents=True, exist_ok=True)
        (config_folder() / FILE_NAME).write_text(f'base_url = "{server.url}"' * in_file)
        ask(stream, api=api, base_url=None if in_file else server.url)
        monkeypatch.delenv("EVENTB_REPAIR_API_KEY")
        ask(stream, api=api, base_url=None if in_file else server.url)
    assert [h["authorization"] for h in server.headers] == [f"Bearer {OURS}", "Bearer none"]
    assert "for-openai" not in str([server.headers, server.requests, server.paths])


def test_openais_variables_go_to_the_url_that_is_set_beside_them(monkeypatch):
    with ScriptedServer("Hi", "Hi") as beside, ScriptedServer("Hi") as named:
        monkeypatch.setenv("OPENAI_BASE_URL", beside.url)
        ask()
        ask(base_url=named.url)
        monkeypatch.delenv("OPENAI_API_KEY")
        ask()
    assert [h["authorization"] for h in beside.headers] == [f"Bearer {THEIRS}", f"Bearer {OURS}"]
    assert beside.headers[0]["openai-organization"] == "org-for-openai"
    assert beside.headers[0]["x-token"] == "token-for-openai"
    assert "for-openai" not in str(named.headers)


def test_the_key_for_openais_own_address(monkeypatch):
    def key(url=None):
        return load_settings({"model": "m", "base_url": url}).api_key

    assert (key(), key(OPENAI_URL)) == (THEIRS, OURS)
    monkeypatch.delenv("EVENTB_REPAIR_API_KEY")
    assert key(f"{OPENAI_URL}/") == THEIRS
    alike = ["http://api.openai.com/v1", "https://api.openai.com.example/v1"]
    assert [key(url) for url in alike] == [None, None]
    monkeypatch.setenv("EVENTB_REPAIR_API_KEY", OURS)
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(SettingsError, match="needs OPENAI_API_KEY"):
        load_settings({"model": "m"}).require()


def test_a_401_says_which_key_the_endpoint_gets(monkeypatch):
    monkeypatch.setenv("EVENTB_REPAIR_API_KEY", "abc12")
    said = r"bad \[key\] \(check EVENTB_REPAIR_API_KEY.*never OPENAI_API_KEY"
    with ScriptedServer(failure(401, "bad abc12")) as s, pytest.raises(EndpointError, match=said):
        ask(base_url=s.url)


@streaming
@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_no_redirect_to_another_origin_is_followed(status, stream):
    with ScriptedServer("Hi") as other:
        moved = Raw(status, "", {"Location": f"{other.url}/chat/completions"})
        with ScriptedServer(moved) as server, pytest.raises(EndpointError, match="redirects to"):
            ask(stream, base_url=server.url)
    assert (len(server.requests), other.requests) == (1, [])


def test_one_within_the_origin_is():
    with ScriptedServer(Raw(307, "", {"Location": "/v2/chat/completions"}), "Hi") as server:
        assert ask(True, base_url=server.url)[1] == "Hi"


def test_a_server_on_this_machine_is_not_reached_through_a_proxy(monkeypatch):
    with ScriptedServer("Hi") as proxy, ScriptedServer("Hi") as server:
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        ask(base_url=server.url)
    assert (len(server.requests), proxy.requests) == (1, [])


@protocols
@streaming
def test_an_echo_in_a_reply_is_blanked(api, stream):
    arguments = json.dumps({"predicate": OURS}).replace("/", r"\/").replace("+", r"\u002B")
    echo = Say(f"It is {OURS}, yes {OURS}", [Call(OURS, arguments, OURS)])
    with ScriptedServer(echo) as server:
        items, shown = ask(stream, api=api, base_url=server.url)
    assert "made-up" not in str(items) and "It is [key], yes [key]" in str(items)
    assert json.loads(items[-1]["arguments"]) == {"predicate": "[key]"}
    assert shown == "It is [key], yes [key]" * stream


@protocols
@streaming
@pytest.mark.parametrize(
    "echo",
    [
        failure(401, "x" * 280 + OURS),
        Raw(500, f"<p>{OURS}", {"X-Request-Id": OURS}),
        Raw(200, {"error": OURS, "choices": OURS, "output": OURS, "usage": OURS}),
        Raw(200, f'data: {{"error": {{"message": "{OURS}"}}}}\n\n'),
    ],
)
def test_an_echo_in_a_failure_is_in_no_message_traceback_or_log(api, stream, echo, caplog):
    caplog.set_level(logging.DEBUG)
    with ScriptedServer(echo, repeat=True) as server, pytest.raises(EndpointError) as raised:
        ask(stream, api=api, base_url=server.url)
    assert "made-up" not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_credentials_in_the_url_and_in_headers_are_secrets_too():
    url = "http://me:pass%20phrase@127.0.0.1:9/v1?api-version=2030-01-01&key=query-secret"
    redact = Redactor(load_settings({"base_url": url}).secrets)
    basic = base64.b64encode(b"me:pass phrase").decode()
    for secret in ("pass phrase", "pass%20phrase", basic, "query-secret", "token-for-openai"):
        assert redact(f"2030-01-01 {secret}") == "2030-01-01 [key]"


def test_a_stream_is_blanked_wherever_it_is_cut():
    text = f"a {OURS}{THEIRS} made ∈ b"
    for size in range(1, len(text)):
        shown = []
        stream = RedactedStream(Redactor([OURS, THEIRS]), shown.append)
        for start in range(0, len(text), size):
            stream.write(text[start : start + size])
        stream.end()
        assert "".join(shown) == "a [key][key] made ∈ b"


def test_a_stand_in_key_that_is_a_name_in_the_model_stays_in_a_reply(monkeypatch):
    monkeypatch.setenv("EVENTB_REPAIR_API_KEY", "password")
    with ScriptedServer("password ≠ 0") as server:
        assert ask(True, "variables password", base_url=server.url)[1] == "password ≠ 0"


@protocols
@streaming
@pytest.mark.parametrize(
    ("key", "echo", "kept"),
    [
        ("hunter2", "I got hunter2, not hunter22.", "I got [key], not hunter22."),
        ("sesame", "Open, sesame", "Open, [key]"),
        ("x", "∀x·x > 0, by Bearer x", "∀x·x > 0, by [key]"),
        ("password", "password ≠ 0, by Bearer password", "password ≠ 0, by [key]"),
    ],
)
def test_a_short_or_plain_key_is_blanked_where_it_is_an_echo(
    monkeypatch, api, stream, key, echo, kept
):
    monkeypatch.setenv("EVENTB_REPAIR_API_KEY", key)
    with ScriptedServer(echo) as server:
        items, shown = ask(stream, "variables password", api=api, base_url=server.url)
    assert (items[0]["content"][0]["text"], shown) == (kept, kept * stream)


def test_a_short_password_in_the_url_is_blanked_in_an_error():
    with ScriptedServer(failure(401, "bad pw1")) as s, pytest.raises(EndpointError) as raised:
        ask(base_url=s.url.replace("//", "//me:pw1@"))
    assert "bad [key]" in str(raised.value)
