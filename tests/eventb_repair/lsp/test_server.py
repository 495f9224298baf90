"""The server as a process, under pygls' own client."""

import asyncio
import functools
import os
import re
import shutil
from pathlib import Path

import attrs
import psutil
import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

import eventb_repair
from benchmarks.editor.client import started
from tests.shared_data import ROOT

LIMITS = "context limits\nconstants cap\naxioms\n  @axm1 cap ∈ ℕ1\nend\n"
TANK = """machine tank sees limits
variables level
invariants
  @inv1 level ∈ ℕ
  @inv2 level ≤ cap
events
  event INITIALISATION
    then
      @act1 level ≔ 0
  end
  event fill
    where
      @grd1 level < cap
    then
      @act1 level ≔ level + 1
  end
end
"""
OVERFLOWING = TANK.replace("    where\n      @grd1 level < cap\n", "")
HARD = "theorem @hard ∀x,y,z·x>0 ∧ y>0 ∧ z>0 ⇒ x∗x∗x + y∗y∗y ≠ z∗z∗z"
FERMAT = f"context fermat axioms {HARD}\nend\n"
PLAIN = types.ClientCapabilities()
RESOLVING = types.ClientCapabilities(
    workspace=types.WorkspaceClientCapabilities(
        workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=True)
    ),
    text_document=types.TextDocumentClientCapabilities(
        code_action=types.CodeActionClientCapabilities(
            resolve_support=types.ClientCodeActionResolveOptions(["edit"])
        )
    ),
)


def in_a_loop(test):
    @functools.wraps(test)
    def run(*arguments, **named):
        asyncio.run(asyncio.wait_for(test(*arguments, **named), 60))

    return run


@pytest.fixture
def tank(tmp_path):
    (tmp_path / "tank").mkdir()
    (tmp_path / "tank/limits.eventb").write_text(LIMITS, "utf-8")
    (tmp_path / "tank/tank.eventb").write_text(TANK, "utf-8")
    return tmp_path / "tank/tank.eventb"


def index(text, position):
    """In units of UTF-16, worked out apart from the server's own code."""
    lines = re.findall(r"[^\n]*\n|[^\n]+", text)
    return len("".join(lines[: position.line]).encode("utf-16-le")) + 2 * position.character


def covered(text, span):
    return text.encode("utf-16-le")[index(text, span.start) : index(text, span.end)].decode(
        "utf-16"
    )


def applied(text, edits):
    units = text.encode("utf-16-le")
    for edit in reversed(edits):
        start, end = index(text, edit.range.start), index(text, edit.range.end)
        units = units[:start] + edit.new_text.encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le")


def cursor(uri, text, words):
    *above, before = text[: text.index(words)].split("\n")
    position = types.Position(len(above), len(before.encode("utf-16-le")) // 2)
    return types.TextDocumentIdentifier(uri), position


def actions(editor, uri, **context):
    top = types.Position(0, 0)
    return editor.text_document_code_action_async(
        types.CodeActionParams(
            types.TextDocumentIdentifier(uri),
            types.Range(top, top),
            types.CodeActionContext([], **context),
        )
    )


def files_in(*folders):
    return {p: p.read_bytes() for folder in folders for p in Path(folder).rglob("*") if p.is_file()}


@in_a_loop
async def test_an_unsaved_edit_shows_its_errors_then_its_refuted_po_with_the_cause(tank):
    uri = tank.as_uri()
    async with started("--jobs", "1") as editor:
        text = TANK.replace("level < cap", "/* 🙂\f𝔹 */ levl < cap").replace("\n", "\r\n")
        editor.write(uri, text)
        (error,) = await editor.diagnostics(uri)
        assert (error.code, covered(text, error.range)) == ("undeclared", "levl")

        editor.write(uri, OVERFLOWING)
        po, invariant = await editor.diagnostics(uri, "cause (event)")
        assert (po.code, covered(OVERFLOWING, po.range)) == ("po-refuted", "event fill")
        assert re.search(r"(?s)refuted tank/fill/inv2/INV.*counterexample .*level = ", po.message)
        assert covered(OVERFLOWING, invariant.range) == "@inv2 level ≤ cap"

        place = cursor(uri, OVERFLOWING, "cap\nevents")
        hover = await editor.text_document_hover_async(types.HoverParams(*place))
        assert hover.contents.value.splitlines() == [
            "cap ∈ ℤ",
            "constant of limits",
            "",
            "refuted   tank/fill/inv2/INV",
            "proved    tank/INITIALISATION/inv2/INV",
        ]
        found = await editor.text_document_definition_async(types.DefinitionParams(*place))
        assert found.uri == tank.with_name("limits.eventb").as_uri()
        assert covered(LIMITS, found.range) == "cap"

        editor.write(uri, TANK)
        assert await editor.settled(uri) == []

        editor.write(uri, TANK.removesuffix("end\n"))
        assert [each.code for each in await editor.settled(uri)] == ["syntax"]
        hover = await editor.text_document_hover_async(types.HoverParams(*place))
        assert "proved" not in hover.contents.value
        assert not await actions(editor, uri)


@in_a_loop
async def test_a_plain_client_gets_the_text_of_repair_write_and_no_file_is_written(tank, tmp_path):
    uri, text = tank.as_uri(), ("// 🙂\n" + OVERFLOWING).replace("\n", "\r\n")
    before = files_in(tmp_path, os.environ["EVENTB_REPAIR_HOME"])
    async with started("--jobs", "1", capabilities=PLAIN) as editor:
        editor.write(uri, text)
        assert not await actions(editor, uri, trigger_kind=types.CodeActionTriggerKind.Automatic)
        best, *_ = await actions(editor, uri)
        editor.write(uri, TANK.replace("level < cap", "levl < cap"))
        (sure,) = await actions(editor, uri)
    assert sure.title.startswith("Repair: replace guard") and sure.is_preferred
    assert files_in(tmp_path, os.environ["EVENTB_REPAIR_HOME"]) == before
    (change,) = best.edit.document_changes
    assert (change.text_document.uri, change.text_document.version) == (uri, 1)
    assert list(best.edit.changes[uri]) == list(change.edits)
    tank.write_bytes(text.encode())
    report = eventb_repair.repair(tank.parent, eventb_repair.RepairOptions("symbolic"))
    assert report.write(pick=1) and best.is_preferred == (report.confidence == "sure")
    assert applied(text, change.edits).encode() == tank.read_bytes()


@in_a_loop
async def test_an_unsure_repair_is_marked_and_is_refused_once_any_file_has_changed(tank):
    uri, limits = tank.as_uri(), tank.with_name("limits.eventb")
    loose = LIMITS.replace("ℕ1", "ℤ")
    limits.write_text(loose, "utf-8")
    async with started("--jobs", "1", capabilities=RESOLVING) as editor:
        editor.write(uri, TANK)
        best, *_ = await actions(editor, uri)
        assert best.title.startswith("Repair (unsure): ") and not best.is_preferred
        assert best.edit is None
        (change,) = (await editor.code_action_resolve_async(best)).edit.document_changes
        assert (change.text_document.uri, change.text_document.version) == (limits.as_uri(), None)
        assert applied(loose, change.edits) != loose
        limits.write_text("// moved\n" + loose, "utf-8")
        with pytest.raises(JsonRpcException, match="has changed"):
            await editor.code_action_resolve_async(best)
        overtaken = asyncio.ensure_future(actions(editor, uri))
        await asyncio.sleep(0)
        editor.write(uri, "\n" + TANK)
        assert not await overtaken


@in_a_loop
async def test_typing_cancels_a_long_proof_and_a_killed_worker_is_replaced(tank):
    uri = tank.as_uri()
    async with started("--jobs", "1", "--timeout", "1000") as editor:
        editor.write(uri, OVERFLOWING + FERMAT)
        await editor.diagnostics(uri, "po-refuted")
        assert editor.is_busy
        (worker,) = psutil.Process(editor.process.pid).children()
        editor.write(uri, TANK)
        assert await editor.settled(uri) == []
        assert psutil.Process(editor.process.pid).children() == [worker]
        worker.kill()
        editor.write(uri, OVERFLOWING)
        assert await editor.diagnostics(uri, "po-refuted")


@in_a_loop
async def test_an_unknown_po_is_a_warning_and_a_contradiction_an_error(tank):
    uri, text = tank.as_uri(), TANK + FERMAT
    async with started("--jobs", "1", "--timeout", "0.5") as editor:
        editor.write(uri, text)
        found = await editor.diagnostics(uri, "fermat/hard/THM")
        (po,) = (each for each in found if "hard/THM" in each.message)
        assert (po.code, po.severity) == ("po-unknown", types.DiagnosticSeverity.Warning)
        assert covered(text, po.range) == HARD
        limits = tank.with_name("limits.eventb").as_uri()
        editor.write(uri, TANK)
        editor.write(limits, LIMITS.replace("end", "  @axm2 cap < 0\nend"))
        (error,) = await editor.diagnostics(limits, "contradiction")
        assert error.severity == types.DiagnosticSeverity.Error


@in_a_loop
async def test_projects_stay_apart_and_a_buffer_needs_no_file(tank, tmp_path):
    other = Path(shutil.copytree(ROOT / "examples/faulty/shared-cache", tmp_path / "a b/ç"))
    cache, limits = other / "coherence.eventb", tank.with_name("limits.eventb").as_uri()
    async with started("--jobs", "1") as editor:
        editor.write(cache.as_uri(), cache.read_text("utf-8"))
        editor.write("untitled:Untitled-1", LIMITS + OVERFLOWING)
        editor.write(limits, LIMITS.replace("cap", "size"))
        assert await editor.diagnostics(cache.as_uri(), "refuted coherence/")
        assert await editor.diagnostics("untitled:Untitled-1", "refuted tank/fill")
        assert await editor.diagnostics(tank.as_uri(), "'cap' is not declared")
        closed = types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(limits))
        editor.text_document_did_close(closed)
        await editor.until(lambda: not editor.shown[tank.as_uri()].diagnostics)
        new = tank.with_name("new.txt").as_uri()
        editor.write(new, "machine new sees limits variables x invariants @i x < cup end")
        assert await editor.diagnostics(new, "did you mean 'cap'")
        start = cursor(new, "machine new sees limits variables x invariants @i x < cup", "up")[1]
        span = types.Range(start, types.Position(0, start.character + 1))
        editor.versions[new] = 2
        editor.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(2, new),
                [types.TextDocumentContentChangePartial(span, "a")],
            )
        )
        assert [each.code for each in await editor.diagnostics(new)] == ["no-initialisation"]
        assert editor.complaints == []


@in_a_loop
async def test_malformed_messages_do_not_end_it_but_a_client_that_goes_does(tank):
    uri = tank.as_uri()
    async with started("--jobs", "1") as editor:
        for body in (b"{", b"[]", b"\xff\xfe", b"7", b'{"jsonrpc":"2.0","method":"initialized"}'):
            editor.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        editor.process.stdin.write(b"Content-Length: 99999999999999999999\r\n\r\nnoise")
        editor.process.stdin.write(b'Content-Length: 3\r\n\r\n{"too": "long"}')
        nowhere = types.HoverParams(*cursor(uri, TANK, "cap"))
        with attrs.validators.disabled():
            nowhere.position.line = -1
        with pytest.raises(JsonRpcException, match="Invalid Params"):
            await editor.text_document_hover_async(nowhere)
        for length in range(0, len(TANK), 7):
            editor.write(uri, TANK[:length])
            await editor.diagnostics(uri)
        editor.write(uri, OVERFLOWING + FERMAT)
        await editor.diagnostics(uri, "po-refuted")
        workers = psutil.Process(editor.process.pid).children(recursive=True)
    assert editor.process.returncode == 1 and len(workers) == 2
    assert await editor.process.stderr.read() == b""

    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    while any(map(is_running, workers)):
        await asyncio.sleep(0.05)


@in_a_loop
async def test_it_exits_with_0_when_asked_to():
    async with started() as editor:
        await editor.shutdown_async(None)
        editor.exit(None)
        assert await editor.process.wait() == 0
        assert await editor.process.stderr.read() == b""
