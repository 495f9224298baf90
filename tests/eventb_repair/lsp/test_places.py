"""What is underlined, and where a name leads. No prover runs here."""

import random
import re

import pytest

from eventb.formats import FormatError, load_project
from eventb.repair import Checker
from eventb.static import check_project
from eventb_repair.lsp.findings import standing, static_findings
from eventb_repair.lsp.names import meaning_at
from eventb_repair.lsp.places import Places
from eventb_repair.lsp.reading import Reading, Snapshot, as_saved
from tests.shared_data import ROOT

MODEL = """context base
sets CAR
constants cap
axioms
  @axm1 cap ∈ ℕ1
end
machine park sees base
variables inside
invariants
  @inv1 inside ⊆ CAR
events
  event INITIALISATION
    then
      @act1 inside ≔ ∅
  end
  event enter
    any car
    where
      @grd1 car ∉ inside
    then
      @act1 inside ≔ inside ∪ {car}
  end
end
machine gate refines park sees base
variables inside open
invariants
  @inv2 open ∈ BOOL
  @inv3 ∀one·one ∈ inside // every car
      ⇒ cap > 0
events
  event INITIALISATION extends INITIALISATION
    then
      @act2 open ≔ FALSE
  end
  event pass extends enter
    where
      @grd2 open = TRUE ∧ car ∈ CAR
    then
      @act2 open ≔ FALSE
  end
end
"""
LATE = {"open = TRUE": "«opn» = TRUE"}
CAMILLEX = """machine m
variables x
invariants
  @the type: x ∈ ℕ "a comment"
events
  event INITIALISATION then @act1: x ≔ «y» end
end
"""
ROSSI = """MACHINE m
VARIABLES x
INVARIANTS
  x : NAT
  x < «y»
EVENTS
  EVENT initialisation THEN x := «TRUE» END
END
"""


def opened(path, text):
    reading = Reading(Snapshot(path, {path.name: as_saved(path, text)}))
    checked = check_project(reading.files.project) if reading.files else None
    return reading, Places(reading), checked


def assert_underlined(path, marked):
    """The errors are just where the text has « and »."""
    text = re.sub("[«»]", "", marked)
    errors = [each for each in static_findings(*opened(path, text)) if each.level == "error"]
    for _, start, end in sorted({each.place for each in errors}, reverse=True):
        text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
    assert text == marked, [each.message for each in errors]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"⇒ cap > 0": "⇒ /* 🙂 */ «cup» > 0"},
        {"cap > 0": "cap «>»"},
        {"@inv3": "@«inv2»"},
        {"inside open": "inside open «spare»"},
        {"extends enter": "extends «entre»", "∧ car ∈ CAR": ""},
        {"event pass extends enter": "event «INITIALISATION»"},
        {"∅\n  end": "∅ «∪» end", **LATE},
        {"∅\n  end\n  event enter": "∅\n  «event» enter", **LATE},
        {"∅\n  end": "∅\n  end end", "event enter": "«event» enter", **LATE},
        {"invariants\n  @inv1": "«invarients»\n  @inv1", **LATE},
        {"car\n    where": "car\n    «wher»", **LATE},
        {"event enter": "«evnt» enter", **LATE},
        {"machine park": "«machin» park", **LATE},
        {"    then\n      @act1 inside ≔ ∅": "      «@act1» inside ≔ ∅", **LATE},
        {"@grd1 car ∉ inside": "@grd1 car ∉ inside\n «@»", **LATE},
        {"sets CAR": "sets CAR «/*»", **LATE},
        {"FALSE\n  end\nend\n": "«FALSE»\n", **LATE},
        {"park sees base\nvariables inside\n": "park sees «bas»\nvariables inside\n"},
        {"gate refines park": "gate refines «gate»", "cap > 0": "cap «>»"},
    ],
    ids=lambda changes: next(iter(changes.values()), "sound"),
)
def test_each_slip_is_underlined_and_hides_no_other(changes, line_end, tmp_path):
    marked = MODEL
    for old, new in changes.items():
        assert old in marked
        marked = marked.replace(old, new, 1)
    assert_underlined(tmp_path / "m.eventb", marked.replace("\n", line_end))


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("m.bumx", CAMILLEX),
        ("m.eventb", "\ufeff" + ROSSI),
        ("m.txt", MODEL.replace("> 0", "> «o»")),
    ],
)
def test_in_every_notation(name, marked, tmp_path):
    assert_underlined(tmp_path / name, marked)


@pytest.mark.parametrize(
    ("use", "description", "declaration"),
    [
        ("car ∈ CAR", "car ∈ CAR\nparameter of park/enter", "car\n    where"),
        ("CAR\n    then", "CAR ∈ ℙ(CAR)\ncarrier set of base", "CAR\nconstants"),
        ("inside // every", "inside ∈ ℙ(CAR)\nvariable of gate", "inside open"),
        ("inside open", "inside ∈ ℙ(CAR)\nvariable of gate", "inside\ninvariants"),
        ("one ∈ inside", "one ∈ CAR\nbound name", "one·"),
        ("cap > 0", "cap ∈ ℤ\nconstant of base", "cap\naxioms"),
        ("park sees base\nvariables inside open", "machine park", "park sees"),
        ("enter\n    where", "event enter of park", "enter\n    any"),
    ],
)
def test_a_name_has_its_type_and_leads_to_its_declaration(use, description, declaration, tmp_path):
    path, offset = tmp_path / "m.eventb", MODEL.index(use) + 1
    _, places, checked = opened(path, MODEL)
    meaning = meaning_at(places.element_at(path, offset), offset, places, checked)
    assert (meaning.description, meaning.definition.start) == (
        description,
        MODEL.index(declaration),
    )


def test_a_guard_that_a_refinement_must_keep_has_that_po(tmp_path):
    text = MODEL.replace("extends enter", "refines enter any car")
    reading, places, checked = opened(tmp_path / "m.eventb", text)
    result = Checker(None).diagnose(checked.project).results["gate", "pass/grd1/GRD"]
    about = [text[start:end] for _, start, end in standing(result, reading, places).places]
    assert about == ["event pass", "@grd1 car ∉ inside"]


def test_a_buffer_that_is_left_out_does_not_come_back_from_the_disk(tmp_path):
    (tmp_path / "b.eventb").write_text("context b extends a end")
    buffers = {"a.eventb": b"context a end", "b.eventb": b"context b extends gone end"}
    reading = Reading(Snapshot(tmp_path / "a.eventb", buffers))
    assert Reading(reading.snapshot).paths == reading.paths == {tmp_path / "a.eventb"}


def test_a_buffer_keeps_the_encoding_of_its_file(tmp_path):
    path = tmp_path / "m.eventb"
    path.write_bytes("// café\ncontext c end".encode("cp1252"))
    assert as_saved(path, "// thé") == "// thé".encode("cp1252")
    assert as_saved(path, "// ∈") == "// ∈".encode()


def test_a_mangled_text_has_a_slip_just_if_it_cannot_be_loaded(tmp_path):
    choose, path = random.Random(1), tmp_path / "m.eventb"
    texts = [MODEL, ROSSI, (ROOT / "examples/shared-cache/parts.eventb").read_text("utf-8")]
    refused = 0
    for _ in range(200):
        words = re.findall(r"\s+|\w+|.", choose.choice(texts))
        for _ in range(choose.randint(1, 4)):
            at = choose.randrange(len(words))
            words[at : at + choose.randint(0, 4)] = [choose.choice([*words, "", "/*", "`", ","])]
        text = "".join(words)
        reading, places, checked = opened(path, text)
        for finding in static_findings(reading, places, checked):
            assert 0 <= finding.place.start <= finding.place.end <= len(text)
        for offset in range(0, len(text), 23):
            if checked and (element := places.element_at(path, offset)):
                meaning_at(element, offset, places, checked)
        path.write_text(text, "utf-8")
        if reading.slips:
            refused += 1
            with pytest.raises(FormatError):
                load_project(path)
        else:
            assert load_project(path).project == reading.files.project
    assert 50 < refused < 150
