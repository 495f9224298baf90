import pytest

from eventb.formats import parse_project_text
from eventb.model import EditError, apply_edits, free_label, removal
from eventb.repair import addition, edit_errors
from tests.eventb.repair.models import DOCK, LIBRARY, changed

EXTENDED = """\
machine a
variables n
invariants @inv1 n ∈ ℕ
events
  event INITIALISATION then @act1 n ≔ 0 end
  event tick where @grd1 n < 9 then @act1 n ≔ n + 1 end
end
machine b refines a
variables n
events
  event INITIALISATION extends INITIALISATION end
  event tick extends tick where @grd2 n < 5 end
end
"""


def test_removing_an_added_clause_gives_the_project_back():
    project = parse_project_text(DOCK)
    edit = addition(project, "guard", "port", "arrive", "ships /= 3")
    assert (edit.label, edit.text) == ("grd2", "ships ≠ 3")
    edited = apply_edits(project, [edit])
    assert edited != project
    assert apply_edits(edited, [removal(edited, "port", "arrive", "grd2")]) == project


def test_a_new_label_is_free_in_the_events_that_extend_this_one():
    assert free_label(parse_project_text(EXTENDED), "guard", "a", "tick") == "grd3"


def test_an_inherited_clause_can_only_be_removed_where_it_is_written():
    with pytest.raises(EditError, match="inherits @grd1 from a/tick"):
        removal(parse_project_text(EXTENDED), "b", "tick", "grd1")


@pytest.mark.parametrize(
    ("machine", "event", "message"),
    [("pier", "arrive", "no component 'pier'"), ("port", "sail", "no event 'sail'")],
)
def test_an_unknown_place_is_named(machine, event, message):
    with pytest.raises(EditError, match=message):
        addition(parse_project_text(DOCK), "guard", machine, event, "ships > 0")


def test_a_guard_goes_before_the_first_that_needs_it():
    text = changed(LIBRARY, "@grd1 b ∈ dom(loans)", "@grd1 b ∈ BOOK @grd2 age(loans(b)) > 0")
    edit = addition(parse_project_text(text), "guard", "desk", "take_back", "b ∈ dom(loans)")
    assert edit.before == "grd2"


def test_only_the_errors_that_an_edit_brings_in_are_its_own():
    project = parse_project_text(changed(DOCK, "@grd1 ships > 0", "@grd1 shps > 0"))
    sound = addition(project, "guard", "port", "arrive", "ships < 7")
    wrong = addition(project, "guard", "port", "arrive", "boats < 7")
    assert edit_errors(project, [], sound) == []
    assert [error.element for error in edit_errors(project, [], wrong)] == ["arrive/grd2"]
