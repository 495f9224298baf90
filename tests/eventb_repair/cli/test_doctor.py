import pytest

from tests.agent.rig import guard
from tests.providers import Kimi, LlamaCpp, Ollama, Refusing
from tests.scripted_server import ScriptedServer, failure


def test_with_no_llm_it_tests_the_prover(cli):
    ran = cli("doctor")
    assert ran.code == 0
    assert "proves a true test goal" in ran.out and "nothing leaves this machine" in ran.out


@pytest.mark.parametrize(
    ("step", "code", "answer"),
    [(guard("n < 3"), 0, "yes"), ("I can't.", 1, "no: "), (failure(401, "who?"), 2, "HTTP 401")],
)
def test_it_says_whether_the_endpoint_calls_tools(cli, monkeypatch, step, code, answer):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key")
    with ScriptedServer(step, repeat=True) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        ran = cli("doctor", "--model", "m", "--json")
    said = {finding["subject"]: finding["text"] for finding in ran.json["findings"]}
    assert (ran.code, said["base_url"]) == (code, f"{server.url} (OPENAI_BASE_URL)")
    assert answer in said["tool calls"] and "sk-not" not in ran.out
    assert server.headers[0]["authorization"] == "Bearer sk-not-a-real-key"


@pytest.mark.parametrize(
    ("provider", "flags", "code", "subject", "answer"),
    [
        (Ollama(4096), [], 1, "context", "silently cut a request of about 8000 tokens to 4096"),
        (Ollama(4096), ["--context-tokens", "4096"], 0, "context", "whole"),
        (Ollama(32768), [], 0, "context", "whole"),
        (Ollama(32768), ["--context-tokens", "2000"], 1, "context", "too few"),
        (LlamaCpp(4096), [], 1, "context", "refuses 8000 tokens"),
        (Kimi(), [], 0, "tool calls", "took the result"),
        (Refusing(), [], 2, "tool calls", "no tool role"),
    ],
)
def test_it_sends_the_result_back_in_a_long_request(cli, provider, flags, code, subject, answer):
    with ScriptedServer(guard("n < 3"), "Done.", provider=provider) as server:
        ran = cli("doctor", "--model", "m", "--base-url", server.url, "--json", *flags)
    said = {finding["subject"]: finding["text"] for finding in ran.json["findings"]}
    assert ran.code == code and answer in said[subject]
