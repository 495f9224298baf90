"""Repairs and chats against each provider's rules, as the loopback server enforces them."""

import pytest

from agent.errors import EndpointError
from agent.strategies import RepairOptions, run_repair
from tests import providers
from tests.agent.rig import MEND, PROVE, clauses, guard, scripted, task_for
from tests.agent.test_context import LARGE
from tests.agent.test_keys import ask
from tests.eventb_repair.garage import FAULTY, REFINEMENT
from tests.scripted_server import Raw, Say, ScriptedServer, call, failure

MODES = {
    "openai": (providers.Responses(), {"api": "responses"}),
    "openai-older": (providers.NoReasoning(), {"api": "responses"}),
    "azure": (providers.Azure(), {"query": "?api-version=2030-01-01"}),
    "anthropic": (providers.Anthropic(), {}),
    "gemini": (providers.Gemini(), {"model": "gemini-3"}),
    "gemini-index-0": (providers.Gemini(index=0), {"model": "gemini-3"}),
    "gemini-no-ids": (providers.Gemini(index=0, ids=False), {"model": "gemini-3"}),
    "openrouter": (providers.OpenRouter(), {}),
    "kimi": (providers.Kimi(), {}),
    "groq": (providers.Groq(), {}),
    "mistral": (providers.Mistral(), {}),
    "ollama": (providers.Ollama(4096), {}),
    "vllm": (providers.Vllm(8192), {}),
    "llama.cpp": (providers.LlamaCpp(8192), {}),
}
ADAPTED = ("azure", "openai-older")


def options_for(mode, server):
    given = {"model": "scripted", "reply_tokens": 900} | MODES[mode][1]
    query = given.pop("query", "")
    return given | {"base_url": server.url + query}


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("EVENTB_REPAIR_API_KEY", "a-made-up-key")


@pytest.mark.parametrize("mode", MODES)
def test_a_repair_over_two_machines(mode):
    with ScriptedServer(call("list_pos"), MEND, MEND, provider=MODES[mode][0]) as server:
        options = RepairOptions("agent", **options_for(mode, server))
        result = run_repair(task_for(FAULTY + REFINEMENT), options)
    assert result.clean and [machine for _, machine, *_ in clauses(result)] == ["m0", "m1"]
    assert len(server.refusals) == (mode in ADAPTED)


@pytest.mark.parametrize("context", [8000, 100_000])
@pytest.mark.parametrize("kind", ["Responses", "Kimi", "Ollama", "OpenRouter"])
def test_long_reasoning_neither_cuts_the_model_nor_ends_the_run(kind, context):
    provider = getattr(providers, kind)(context, "Hmm, well. " * 5500)
    script = *[call("list_pos")] * 8, guard("n < cap"), PROVE
    api = "responses" if kind == "Responses" else "chat"
    result, server = scripted(*script, provider=provider, api=api, context_tokens=context)
    assert (result.outcome, result.notes, server.refusals) == ("solved", (), [])
    assert max(map(provider.size, server.requests)) <= context


def test_reasoning_goes_first_when_the_endpoint_has_no_room():
    provider = providers.Kimi(8000, "Hmm, well. " * 5500)
    result, server = scripted(guard("n < cap"), PROVE, provider=provider)
    assert (result.outcome, result.notes, len(server.refusals)) == ("solved", (), 1)


def test_the_endpoints_count_is_believed_where_it_is_higher():
    class Dense(providers.Responses):
        def size(self, request):
            return 2000 + 3500 * sum(item.get("type") == "reasoning" for item in request["input"])

    script = *[call("list_pos")] * 5, MEND
    result, server = scripted(*script, provider=Dense(), api="responses", context_tokens=10_000)
    assert (result.outcome, result.notes) == ("solved", ())
    assert max(map(Dense().size, server.requests)) <= 10_000


@pytest.mark.parametrize(
    "refusal",
    [
        Raw(400, [{"error": {"message": "The input token count (9) exceeds the maximum number"}}]),
        failure(400, "This model's maximum prompt length is 131072 but the request contains"),
        failure(400, "Please reduce the length of the messages or completion."),
        failure(400, "Input is too long for requested model."),
        failure(400, "input length and `max_tokens` exceed context limit: 9 + 9 > 8"),
        Raw(400, {"error": {"message": "Error", "metadata": {"raw": "prompt is too long"}}}),
        Say(error="Input is too long for requested model."),
    ],
)
def test_an_overflow_in_any_words_cuts_the_model(refusal):
    result, _ = scripted(refusal, MEND, text=LARGE)
    assert result.outcome == "solved" and "cut to fit" in result.notes[0]


@pytest.mark.parametrize(
    ("said", "kind"),
    [("Input is too long.", "ContextOverflowError"), ("Too many tokens, please wait", "Endpoint")],
)
def test_an_overflow_within_a_stream_is_one_too(said, kind):
    with ScriptedServer(Say(error=said)) as server, pytest.raises(EndpointError) as raised:
        ask(True, base_url=server.url)
    assert raised.typename.startswith(kind)


def test_the_cause_that_a_router_quotes_is_shown():
    body = {"error": {"message": "Provider returned error", "metadata": {"raw": "no signature"}}}
    with pytest.raises(EndpointError, match="Provider returned error: no signature"):
        scripted(Raw(400, body))


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_the_tokens_of_a_reply_that_was_cut_off_count(api):
    assert scripted(Say(cut_off=True), api=api)[0].tokens == 110


def test_a_key_echoed_in_reasoning_is_not_kept():
    with ScriptedServer("Hi", provider=providers.OpenRouter(thought="a-made-up-key")) as server:
        items, _ = ask(base_url=server.url)
    assert "made-up" not in str(items) and "reasoning_details" in str(items)
