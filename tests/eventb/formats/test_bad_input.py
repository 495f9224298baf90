"""Whatever is wrong with the files, the user gets one message with the file and the cause."""

import random
import re
import zipfile
from pathlib import Path

import pytest

from eventb.formats import FormatError, limits, load_project
from eventb.formats.assembly import assemble
from eventb.formats.locate.selection import read_document
from tests.eventb.formats.samples import EXAMPLES, folder_with, machine_xml
from tests.eventb.formats.test_finding_projects import zip_with
from tests.eventb.formats.test_text_editing import NOTATIONS

SALES = (EXAMPLES / "box-office/sales.bum").read_bytes()
THEORY_USE = '<core:invariant name="i" core:label="i" core:predicate="{}"/>'


def refers(kind, target):
    return machine_xml(f'<core:{kind} name="r" core:target="{target}"/>')


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"m.bum": ""}, r"m\.bum: the file is empty"),
        ({"m.bum": SALES[:400]}, r"m\.bum:\d+: the XML is truncated"),
        ({"m.bum": b"\0\1" * 99}, r"m\.bum: is not XML"),
        ({"m.bum": "machine m end"}, "is not XML; a model in a text notation needs"),
        ({"m.bum": machine_xml("<<<<<<< HEAD\n=======\n>>>>>>> b")}, r"m\.bum:3: holds merge"),
        ({"m.txt": "<<<<<<< HEAD\nmachine m\n=======\nmachine n\n>>>>>>> b\nend"}, "holds merge"),
        ({"m.bum": machine_xml("<a>")}, r"m\.bum:4: the XML is not well formed"),
        ({"m.buc": machine_xml()}, "its root element is org.eventb.core.machineFile"),
        ({"m.bum": machine_xml().replace('"5"', '"6"')}, "has file version '6'"),
        ({"m.bum": machine_xml().replace("UTF-8", "klingon")}, "unknown encoding klingon"),
        ({"m.bum": machine_xml().replace("UTF-8", "hex")}, "unknown encoding hex"),
        ({"m.eventb": b"machine m\n// \x81\nend"}, r"m\.eventb:1: is not text in UTF-8"),
        ({"m.bum": machine_xml("<a>" * 300 + "</a>" * 300)}, "nested more than 256 deep"),
        ({"m.bum": refers("seesContext", "c")}, r"m\.bum:3: m sees c, but that context is missing"),
        ({"m.bum": refers("seesContext", "../c")}, r"m sees \.\./c, but that context is missing"),
        ({"m.bum": refers("refinesMachine", "m")}, "form a cycle: m refines m"),
        (
            {"m.txt": "context a extends b end context b extends a end"},
            "cycle: . extends . extends",
        ),
        ({"m.txt": "context Ctx end machine m sees ctx end"}, r"did you mean Ctx\?"),
        ({"m.txt": "machine a end machine m sees a end"}, "which is not a context"),
        ({"m.txt": "machine ../m end"}, "it would be a path"),
        ({"a.txt": "machine m end", "b.txt": "machine m end"}, r"already defined in a\.txt"),
        ({"m.txt": "machine m\nvariables n\n"}, r"m\.txt:2: expected `end`"),
        ({"m.txt": "machine m\nvariabels n\nend"}, r"m\.txt:2: .* but found `variabels`"),
        ({"m.eventb": "machine m\n/* open\nend"}, r"m\.eventb:2: this comment is never closed"),
        ({"m.eventb": "MACHINE m\nEVENTS\ne ≙\nEND"}, "Rodin's pretty print"),
        ({"m.bumx": "machine m includes n end"}, "`includes` is an extension of CamilleX"),
        ({"m.eventb": "package(load_event_b_project([],[],[],_Error))."}, "is a ProB export"),
        ({"notes.txt": "to do"}, "holds no Event-B model"),
        ({"m.bcm": "<a/>"}, "a file that Rodin derives"),
        ({"t.tuf": "", "m.bum": machine_xml(THEORY_USE.format("a=nil"))}, "Theory plug-in"),
    ],
)
def test_the_message_names_the_file_and_the_cause(files, message, tmp_path):
    with pytest.raises(FormatError, match=message) as raised:
        load_project(folder_with(tmp_path, files))
    assert str(raised.value).startswith(str(tmp_path))


def test_a_theory_that_the_model_does_not_use_is_only_noted(tmp_path):
    folder_with(tmp_path, {"t.tuf": "", "m.bum": machine_xml(THEORY_USE.format("1=1"))})
    assert "Theory plug-in" in load_project(tmp_path).notes[0]


def test_a_missing_path(tmp_path):
    with pytest.raises(FormatError, match="nowhere: no such file or folder"):
        load_project(tmp_path / "nowhere")


def test_entities_are_not_read(tmp_path):
    secret = folder_with(tmp_path, {"private": "1=1"}) / "private"
    doctype = f'?>\n<!DOCTYPE a [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    folder_with(tmp_path, {"m.bum": machine_xml("&e;").replace("?>", doctype)})
    with pytest.raises(FormatError, match="has a DOCTYPE"):
        load_project(tmp_path)


@pytest.mark.parametrize("member", ["../x.txt", "p/../../x.txt", "/x.txt", "C:\\x.txt", "..\\x"])
def test_a_zip_member_cannot_point_outside(member, tmp_path):
    path = zip_with(tmp_path / "p.zip", {"m.bum": machine_xml(), member: "x"})
    with pytest.raises(FormatError, match="points outside the archive"):
        load_project(path)


def test_a_damaged_zip_gives_a_message_wherever_the_damage_is(tmp_path):
    path = zip_with(tmp_path / "p.zip", {"p/m.bum": machine_xml()})
    whole, messages = path.read_bytes(), []
    for offset in range(len(whole)):
        path.write_bytes(whole[:offset] + bytes([whole[offset] ^ 0x41]) + whole[offset + 1 :])
        try:
            load_project(path)
        except FormatError as error:
            messages.append(str(error))
    assert all(message.startswith(str(path)) for message in messages)
    assert sum("damaged" in message for message in messages) > 100


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("COMPONENT_BYTES", 10, "larger than the limit"),
        ("MODEL_BYTES", 30, "larger than the limit"),
        ("COMPONENT_FILES", 1, "more component files than the limit"),
        ("CHAIN_LENGTH", 1, "chain of more than 1 components"),
        ("ENTRIES", 1, "more members than the limit"),
        ("UNPACKED_BYTES", 30, "unpacks to more than the limit"),
    ],
)
def test_each_limit_is_enforced(limit, value, message, tmp_path, monkeypatch):
    files = {"a.eventb": "machine a end", "b.eventb": "machine b refines a end"}
    path = zip_with(tmp_path / "p.zip", files)
    assert load_project(path).project.machines
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(FormatError, match=message):
        load_project(path)


def test_a_huge_member_is_refused_without_unpacking_it(tmp_path, monkeypatch):
    path = zip_with(tmp_path / "p.zip", {"m.bum": b" " * (limits.COMPONENT_BYTES + 1)})
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    with pytest.raises(FormatError, match=r"m\.bum: is larger than the limit of 16 MB"):
        load_project(path)


def mangled(text, generator):
    pieces = re.findall(r"\w+|\s+|.", text, re.DOTALL)
    strays = [*'@:`"<>&\\()=,\0\r\ufeff', "/*", "//", "end", "theorem", "event", "var", "skip"]
    for _ in range(generator.randint(1, 4)):
        start = generator.randrange(len(pieces) + 1)
        stop = start + generator.choice([0, 1, 1, 2, 9, len(pieces)])
        pieces[start:stop] = generator.choices(pieces + strays * 9, k=generator.randint(0, 2))
    return "".join(pieces)


@pytest.mark.parametrize("name", [*NOTATIONS, "sales.bum", "old.bum"])
def test_mangled_files_give_only_located_errors(name):
    sales = SALES.decode()
    original = NOTATIONS.get(name, sales.replace('version="5"', "") if "old" in name else sales)
    generator, failures = random.Random(name), 0
    for _ in range(400):
        text = mangled(original, generator)
        try:
            assemble("fuzz", [read_document(Path(name), text.encode())])
        except FormatError as error:
            failures += 1
            assert error.path == Path(name)
            whole_file = re.match(
                "the file is empty|is not XML|has file|its root|declares", error.cause
            )
            assert whole_file or 1 <= error.line <= len(text.splitlines()) + 1, text
    assert failures > 100
