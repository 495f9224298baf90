"""Whole commands against a loopback server that echoes a made-up key."""

import io
import sys

import pytest

from eventb.home import data_folder
from tests.agent.rig import guard
from tests.eval.pond import SAMPLES
from tests.eventb_repair.garage import FAULTY, as_text
from tests.scripted_server import Say, ScriptedServer, failure

KEYS = {"OPENAI_API_KEY": "sk-made_up-1", "EVENTB_REPAIR_API_KEY": "made_up_key_2"}


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for name, value in KEYS.items():
        monkeypatch.setenv(name, value)


def stored_in(folder):
    return "".join(path.read_text("utf-8") for path in folder.rglob("*.json*"))


def test_a_chat_neither_shows_nor_stores_it(cli, tmp_path, monkeypatch):
    key = KEYS["EVENTB_REPAIR_API_KEY"]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Mend it\n")))
    with ScriptedServer(Say(f"I got {key}.", [guard(f"n < {key}")]), failure(401, key)) as server:
        ran = cli("chat", as_text(tmp_path, FAULTY), "--model", "m", "--base-url", server.url)
    for text in (ran.out + ran.err, *(stored_in(data_folder() / f) for f in ("chats", "traces"))):
        assert "I got [key]." in text and "made_up" not in text


@pytest.mark.parametrize("variable", KEYS)
def test_evals_workers_send_the_same_key_and_store_none(cli, tmp_path, monkeypatch, variable):
    key = KEYS[variable]
    reply = f'{{"add": ["grd9: {key} > 0"], "remove": []}}'
    with ScriptedServer(reply, failure(401, key)) as server:
        command = ["eval", SAMPLES / "dataset-1", "--out", tmp_path, "--limit", "2", "--jobs", "1"]
        if variable == "OPENAI_API_KEY":
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        else:
            command += ["--base-url", server.url]
        ran = cli(*command, "--strategy", "paper", "--rechecks", "0", "--model", "m")
    assert [headers["authorization"] for headers in server.headers] == [f"Bearer {key}"] * 2
    kept = ran.out + ran.err + stored_in(tmp_path)
    assert "[key] > 0" in kept and "made_up" not in kept
