"""The chat's commands for every kind of edit, and what it says of causes and of verification."""

import pytest

from agent.trace.events import Note
from eventb.formats import parse_project_text
from eventb_repair.chat import commands
from tests.eval.test_ordinary_faults import KILN
from tests.eventb_repair.garage import CORRECT
from tests.eventb_repair.test_chat import shared_prover, talk  # noqa: F401
from tests.scripted_server import call

SLIP = KILN.replace("then @act1 d ≔ d + 1", "then @act1 d = d + 1")


@pytest.fixture
def chat(talk):  # noqa: F811
    def run(text, *lines, **options):
        talk.start_with(text)
        return talk(*lines, **options), talk.on_disk

    return run


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("@axm2 top ≥ 5", "", "/axiom top >= 5"),
        ("@axm2 top ≥ 5", "", "/axiom limits top >= 5"),
        ("@axm2 top", "theorem @axm2 top", "/theorem axm2"),
        ("with @v v = d + 1", "", "/witness set v v = d + 1"),
        ("v = d + 1", "v = d", "/witness set @v v = d + 1"),
        ("variant t − d", "", "/variant t - d"),
        ("variant t − d", "variant d", "/variant t - d"),
        ("variables t d", "variables t", "/variable d"),
        ("constants top", "", "/constant top"),
        ("any v ", "", "/parameter heat/set v"),
        ("event set refines set", "event set", "/refines set set"),
        ("@act1 d ≔ d + 1", "@act1 d = d + 1", "/replace turn/act1 d := d + 1"),
        ("@inv4 d", "@inv3 d", "/label inv3 inv4"),
        ("convergent event turn", "convergent event turn refines up", "/remove turn refines"),
        ("@axm2 top ≥ 5", "@axm2 top ≥ 5 @axm3 top ≥ ", "/remove axm3"),
    ],
)
def test_a_command_mends_each_kind_of_fault_in_the_file(chat, old, new, line):
    assert old in KILN
    out, saved = chat(KILN.replace(old, new), "/machine dial", line, "/save", "y")
    assert "Saved" in out, out
    assert parse_project_text(saved) == parse_project_text(KILN)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("/replace turn grd1", "Give the new formula"),
        ("/label turn grd1", "Give the new label"),
        ("/parameter trun k", "Did you mean turn?"),
        ("/remove limits axm9", "limits has no axm9"),
        ("/variable fan", "To mend next: dial/fan"),
        ("/theorem nothing", "has no clause nothing"),
    ],
)
def test_a_slip_gets_a_message(chat, line, message):
    assert message in chat(KILN, line)[0]


def test_the_causes_come_first_with_their_edits(chat):
    opening, listed = chat(SLIP, "/pos")[0].split("> /pos\n")
    for part in (opening, listed):
        assert part.startswith("cause (syntax) dial/turn/act1")
        assert "by @act1 d ≔ d + 1 in dial/turn" in part
        assert "refuted dial/turn/" not in part, "it fails only because the action was left out"


def test_a_contradiction_is_never_called_proved_and_left_at_that(chat):
    text = KILN.replace("@axm2 top ≥ 5", "@axm2 top ≥ 5 @axm3 top < 0")
    out, _ = chat(text, "/pos", "/prove", "/suggest", "/remove axm3", "/pos")
    *before, _, after = out.split("> /")
    assert all("not verified: the POs that assume a contradiction" in part for part in before)
    assert "all proved" not in before[0] and "No error, and every PO" not in before[1]
    assert "No error, and every PO is proved." in after and "not verified" not in after


def test_a_replacement_is_reviewed_as_one_edit(chat, cli):
    mend = call("replace_clause", place="turn", label="act1", formula="d := t", new_label=None)
    out, saved = chat(SLIP, "mend it", "c d := ", "d := d + 1", "/save", script=[mend, "Done."])
    assert out.count("Accept?") == 1 and saved == KILN
    assert cli("trace", "replay").out.endswith("The outcome is the same: solved.\n")


def test_a_note_is_printed_once_for_a_model(chat, monkeypatch):
    def remark(shell, _):
        shell.session.trace.write(Note(text="mind the gap"))

    monkeypatch.setitem(commands.COMMANDS, "/remark", commands.Command("", "", remark))
    out, _ = chat(CORRECT, "/remark", "/remark", "/invariant n >= 0", "/remark")
    assert out.count("note: mind the gap") == 2


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("/theorem cap > 0", "  theorem @thm1 cap > 0\nend"),
        ("/theorem n < cap + 1", "  theorem @thm1 n < cap + 1\nevents"),
        ("/theorem leave cap >= n", "      theorem @thm1 cap ≥ n\n    then"),
    ],
)
def test_a_predicate_after_theorem_is_a_lemma(chat, line, shown):
    out, saved = chat(CORRECT, line, "/save", "y")
    assert "Saved" in out and shown in saved, out
