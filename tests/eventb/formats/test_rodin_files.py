"""Rodin's XML: what is read from it, and what an edit does to it."""

import unicodedata

import pytest

from eventb.formats import load_project, save_as_rodin
from eventb.model import Convergence
from tests.eventb.formats.samples import add, folder_with, machine_xml, remove, spliced

GUARDS = ("m", "e", "guards")
EVENT = (
    '<core:event name="e" core:convergence="0" core:extended="false" core:label="e">{}</core:event>'
)


def guard(label, predicate="1=1", more=""):
    return f'<core:guard name="{label}" core:label="{label}" core:predicate="{predicate}"{more}/>'


def machine_in(folder, body, root=""):
    return load_project(folder_with(folder, {"m.bum": machine_xml(body, root)}))


def test_children_may_be_interleaved_with_those_of_plug_ins(tmp_path):
    body = """<core:invariant name="a" core:label="é 1.a" core:predicate="x\u00a0∈&#10;ℕ"/>
<ac.example.diagram name="d"><core:variable name="v" core:identifier="ghost"/></ac.example.diagram>
<core:event name="e" core:convergence="2" core:extended="false" core:label="go on"/>
<core:variable name="b" core:identifier="x" ac.example.colour="red"/>
<core:invariant name="c" core:label="t" core:predicate="x≥0" core:theorem="true"/>
<core:invariant name="d" core:label="u" core:predicate="x≥0" core:theorem="false"/>"""
    files = machine_in(tmp_path, body)
    machine = files.project.machine("m")
    assert [variable.name for variable in machine.variables] == ["x"]
    assert [(c.label, c.text, c.theorem) for c in machine.invariants] == [
        ("é 1.a", "x\u00a0∈\nℕ", False),
        ("t", "x≥0", True),
        ("u", "x≥0", False),
    ]
    assert machine.event("go on").convergence is Convergence.ANTICIPATED
    assert files.locate("m", None, "t") == (tmp_path / "m.bum", 7)
    assert files.conversion_losses() == ["the elements of plug-ins, such as diagrams"]


def test_what_rodin_ignores_is_ignored_and_reported(tmp_path):
    nameless = '<core:guard core:label="h" core:predicate="1=2"/>'
    event = EVENT.format(guard("g") + guard("g", "1=3") + nameless)
    files = machine_in(tmp_path, event.replace(' core:extended="false"', ""))
    assert [c.text for c in files.project.machine("m").event("e").guards] == ["1=1"]
    assert [(p.element, p.severity, p.code) for p in files.problems] == [
        ("e", "error", "missing-attribute"),
        ("e/g", "warning", "ignored-element"),
        ("e/h", "warning", "ignored-element"),
    ]


def test_a_file_name_with_decomposed_accents_is_found(tmp_path):
    above = unicodedata.normalize("NFD", "étage.bum")
    refines = '<core:refinesMachine name="r" core:target="étage"/>'
    project = load_project(
        folder_with(tmp_path, {above: machine_xml(""), "m.bum": machine_xml(refines)})
    ).project
    assert [machine.name for machine in project.machines] == ["étage", "m"]


def test_an_edit_adds_one_element_and_changes_nothing_else(tmp_path):
    children = (
        f"\n\t{guard('g')}<!-- <core:guard/> -->\n\t<ac.example.note name='repair1' a='>'/>\n"
    )
    before = machine_xml(EVENT.format(children))
    add(folder_with(tmp_path, {"m.bum": before}), GUARDS, "new", 'x<1 & y/="\n', 0)
    element = (
        '<org.eventb.core.guard name="repair2" org.eventb.core.label="new" '
        'org.eventb.core.predicate="x&lt;1 ∧ y≠&quot;&#10;"/>\n\t'
    )
    start = before.index("<org.eventb.core.guard")
    assert (tmp_path / "m.bum").read_text("utf-8") == before[:start] + element + before[start:]


@pytest.mark.parametrize("event", [EVENT.format(""), EVENT.replace(">{}</core:event>", "/>")])
def test_an_empty_event_gets_its_own_form_back(event, tmp_path):
    add(folder_with(tmp_path, {"m.bum": machine_xml(event)}), GUARDS, "new", "1=1")
    remove(tmp_path, GUARDS, "new")
    assert (tmp_path / "m.bum").read_text("utf-8") == machine_xml(event)


def test_symbols_that_the_declared_encoding_lacks_become_references(tmp_path):
    text = machine_xml(EVENT.format(guard("é"))).replace("UTF-8", "ISO-8859-1")
    add(folder_with(tmp_path, {"m.bum": text.encode("latin-1")}), GUARDS, "new", "1≤2")
    assert b"1&#8804;2" in (tmp_path / "m.bum").read_bytes()
    guards = load_project(tmp_path).project.machine("m").event("e").guards
    assert [(c.label, c.text) for c in guards] == [("é", "1=1"), ("new", "1≤2")]


def test_a_declared_name_is_never_taken_for_an_ascii_operator(tmp_path):
    body = '<core:variable name="v" core:identifier="NAT"/>' + EVENT.format(guard("g", "NAT:INT"))
    add(folder_with(tmp_path / "a", {"m.bum": machine_xml(body)}), GUARDS, "new", "NAT >= 0")
    save_as_rodin(load_project(tmp_path / "a").project, tmp_path / "b")
    guards = load_project(tmp_path / "b").project.machine("m").event("e").guards
    assert [clause.text for clause in guards] == ["NAT∈ℤ", "NAT ≥ 0"]


def test_camilles_cached_text_goes_from_an_edited_file_only(tmp_path):
    cache = (
        ' org.eventb.texttools.text_lastmodified="1"'
        ' org.eventb.texttools.text_representation="machine other end"'
    )
    both = machine_xml(EVENT.format(guard("g")), cache)
    remove(folder_with(tmp_path, {"m.bum": both, "n.bum": both}), GUARDS, "g")
    assert (tmp_path / "m.bum").read_text("utf-8") == machine_xml(EVENT.format(""))
    assert (tmp_path / "n.bum").read_text("utf-8") == both


@pytest.mark.parametrize(
    ("root", "event", "clause", "named"),
    [
        (' org.eventb.core.generated="true"', "", "", "machine m"),
        ("", ' org.eventb.emf.persistence.generator_ID="umlb"', "", "event e of m"),
        ("", "", ' core:generated="true"', "guard g of event e of m"),
    ],
)
def test_editing_a_generated_element_gets_a_warning(root, event, clause, named, tmp_path):
    body = EVENT.replace(">{}", event + ">{}").format(guard("g", more=clause))
    files = machine_in(tmp_path, body, root)
    [warning] = files.write_warnings(spliced(files.project, GUARDS, 0, 1))
    assert warning.startswith(f"{named} was generated")
    assert files.write_warnings(files.project) == []


OLD_ABSTRACTION = """<core:machineFile>
<core:theorem name="1" core:label="thm" core:predicate="partition⊆id(ℕ)"/>
<core:variable name="1" core:identifier="partition"/>
<core:invariant name="1" core:label="inv" core:predicate="partition ∈ ℕ ↔ ℕ"/>
<core:event name="e" core:convergence="0" core:inherited="false" core:label="e">
<core:variable name="p" core:identifier="p"/>
<core:guard name="g" core:label="g" core:predicate="p ∈ ℕ → ℕ → ℕ"/>
</core:event>
</core:machineFile>""".replace("core:", "org.eventb.core.")
OLD_REFINEMENT = """<core:machineFile version="2">
<core:refinesMachine name="r" core:target="m"/>
<core:event name="e" core:convergence="0" core:inherited="true" core:label="e">
<core:guard name="g" core:label="stale" core:predicate="⊥"/>
</core:event>
</core:machineFile>""".replace("core:", "org.eventb.core.")


def test_old_versions_are_read_as_rodin_upgrades_them(tmp_path):
    files = load_project(folder_with(tmp_path, {"m.bum": OLD_ABSTRACTION, "n.bum": OLD_REFINEMENT}))
    above, below = files.project.machines
    assert [variable.name for variable in above.variables] == ["partition1"]
    assert [(c.label, c.text.replace(" ", ""), c.theorem) for c in above.invariants] == [
        ("inv", "partition1∈ℕ↔ℕ", False),
        ("thm", "partition1⊆ℕ◁id", True),
    ]
    assert [parameter.name for parameter in above.events[0].parameters] == ["p"]
    assert above.events[0].guards[0].text.replace(" ", "") == "p∈(ℕ→ℕ)→ℕ"
    heir = below.events[0]
    assert (heir.extended, heir.refines, heir.guards) == (True, ("e",), ())
    assert "old file version" in files.notes[0]


def test_only_an_edited_file_is_upgraded_and_the_user_is_told_first(tmp_path):
    files = load_project(folder_with(tmp_path, {"m.bum": OLD_ABSTRACTION, "n.bum": OLD_REFINEMENT}))
    edited = spliced(files.project, GUARDS, 0, 1)
    [warning] = files.write_warnings(edited)
    assert "m.bum is in file version 0" in warning
    files.write(edited)
    assert 'version="5"' in (tmp_path / "m.bum").read_text("utf-8")
    assert (tmp_path / "n.bum").read_text("utf-8") == OLD_REFINEMENT
    assert load_project(tmp_path).project == edited
