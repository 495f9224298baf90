"""Models and conversations that don't fit the LLM's context."""

import pytest

from agent.errors import EndpointError
from agent.history import History
from tests.agent.rig import MEND, events_of, scripted
from tests.eventb_repair.garage import FAULTY
from tests.scripted_server import failure

TOO_LONG = failure(400, "This model's maximum context length is 4096 tokens.")
_PADDING = "".join(f"event idle{n} // {'words ' * 40}\n end\n" for n in range(60))
LARGE = FAULTY.replace("  event leave", _PADDING + "  event leave")


def test_a_large_model_is_cut_to_what_the_failing_pos_need():
    result, server = scripted(MEND, text=LARGE, context_tokens=8000)
    [briefing] = server.said("user")
    assert "event enter" in briefing and "@inv2" in briefing and "@axm1" in briefing
    assert "event idle" not in briefing
    assert "cut to fit" in events_of(result, "note")[0].text
    assert result.outcome == "solved"


@pytest.mark.parametrize("strategy", ["agent", "paper"])
def test_it_is_cut_when_the_endpoint_says_that_it_is_too_long(strategy):
    reply = MEND if strategy == "agent" else '{"add": ["grd1: n < cap"], "remove": []}'
    result, server = scripted(TOO_LONG, reply, text=LARGE, strategy=strategy)
    assert ["event idle" in server.said("user", n)[0] for n in (0, 1)] == [True, False]
    assert result.outcome == "solved"
    assert any("cut to fit" in note for note in result.notes)


def test_a_context_that_nothing_fits_is_an_endpoint_failure():
    with pytest.raises(EndpointError, match="even with the model cut to the least"):
        scripted(TOO_LONG, repeat=True)


def test_cutting_a_conversation_keeps_what_the_user_said():
    history = History()
    history.brief("the model")
    for number, wish in enumerate(["no invariants", "mend it"]):
        history.say(wish)
        history.extend([{"type": "function_call", "call_id": str(number)}])
        history.answer(str(number), "first line\n" + "x" * 500)
    assert history.shorten() and history.forget() and not history.forget()
    first, made, answer = history.request()
    assert all(text in first["content"] for text in ("the model", "no invariants", "mend it"))
    assert (made["call_id"], len(answer["output"])) == ("1", 511)
