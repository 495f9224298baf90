import pytest

from tests.agent.rig import guard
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
    with ScriptedServer(step) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        ran = cli("doctor", "--model", "m", "--json")
    said = {finding["subject"]: finding["text"] for finding in ran.json["findings"]}
    assert (ran.code, said["base_url"]) == (code, f"{server.url} (OPENAI_BASE_URL)")
    assert answer in said["tool calls"] and "sk-not" not in ran.out
    assert server.headers[0]["authorization"] == "Bearer sk-not-a-real-key"
