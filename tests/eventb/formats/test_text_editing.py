"""Edits of a text look like the author's own lines."""

from textwrap import dedent

import pytest

from eventb.formats import WriteError, load_project
from eventb.model import Clause
from tests.eventb.formats.samples import (
    SAVED_AS,
    add,
    clauses_at,
    folder_with,
    lists_of,
    remove,
    spliced,
)

GUARDS, ACTIONS = ("m", "e", "guards"), ("m", "e", "actions")
INVARIANTS = ("m", None, "invariants")

NOTATIONS = {
    "m.txt": """\
machine m // a counter
variables n
invariants
\t@inv1 n ∈ ℕ /* never
\t   negative */
events
\tevent INITIALISATION then @act1 n ≔ 0 end
\tevent e
\t  any d where @grd1 d ∈ ℕ
\t              @grd2 d < 9 // small
\t                          // enough
\t  then
\t\t// the step
\t\t@act1 n ≔ n +
\t\t    d
\tend
\tevent idle
\tend
\tevent bare end
end
""",
    "m.bumx": """\
machine m
variable n
"the type"
invariant @inv 1: n ∈ ℕ
event INITIALISATION
begin
  @act1: n ≔ 0
end
event e
with
  @p: p = 1
end
""",
    "m.eventb": """\
MACHINE m
VARIABLES
    n

EVENTS
    EVENT INITIALISATION
    THEN
        n := 0
    END

    EVENT e
    STATUS anticipated
    WHEN
        n > 0
        n < 9
    THEN
        skip
    END
END
""",
    "all.txt": """\
context c
end

machine m
    sees c

variables
    n

invariants
    @inv1:
        n ∈ ℕ

events
    event e
      then
        @act1: n ≔ 1
    end

end
""",
}


def edited(tmp_path, name, text, change, *arguments):
    folder_with(tmp_path, {name: dedent(text)})
    change(tmp_path, *arguments)
    return (tmp_path / name).read_bytes().decode()


@pytest.mark.parametrize("name", NOTATIONS)
@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_clause_at_any_place_can_be_added_and_removed(name, saved_as, tmp_path):
    content = SAVED_AS[saved_as](NOTATIONS[name])
    project = load_project(folder_with(tmp_path, {name: content})).project
    for place in lists_of(project):
        for index in range(len(clauses_at(project, place)) + 1):
            add(tmp_path, place, "new", "k ≔ 1" if place[2] == "actions" else "n ≠ 7", index)
            assert clauses_at(load_project(tmp_path).project, place)[index].label == "new"
            remove(tmp_path, place, "new")
            assert (tmp_path / name).read_bytes() == content


@pytest.mark.parametrize("name", NOTATIONS)
def test_every_clause_can_be_removed_and_the_comments_stay(name, tmp_path):
    files = load_project(folder_with(tmp_path, {name: NOTATIONS[name]}))
    project = files.project
    for place in lists_of(project):
        project = spliced(project, place, 0, 99)
    files.write(project)
    reread = load_project(tmp_path).project
    assert not any(clauses_at(reread, place) for place in lists_of(reread))
    text = (tmp_path / name).read_text("utf-8")
    for comment in ("a counter", "never", "negative", "small", "enough", "the step", "the type"):
        assert (comment in text) == (comment in NOTATIONS[name])
    assert "where" not in text and "invariants" not in text


@pytest.mark.parametrize(
    ("name", "place", "text", "index", "expected"),
    [
        ("m.txt", GUARDS, "n < 5", 2, "// enough\n\t              @new n < 5\n\t  then"),
        ("m.txt", GUARDS, "n < 5", 0, "where @new n < 5\n\t              @grd1 d"),
        ("m.txt", ACTIONS, "k := 1", 0, "then\n\t\t@new k ≔ 1\n\t\t// the step"),
        ("m.txt", INVARIANTS, "n < 5", 1, "negative */\n\t@new n < 5\nevents"),
        ("m.txt", ("m", "idle", "guards"), "n < 5", 0, "idle\n\t  where\n\t\t@new n < 5\n\tend"),
        ("m.txt", ("m", "bare", "actions"), "n ≔ 5", 0, "event bare then @new n ≔ 5 end"),
        ("m.bumx", INVARIANTS, "n < 5", 1, "n ∈ ℕ\ninvariant @new: n < 5\nevent"),
        ("m.bumx", INVARIANTS, "n < 5", 0, 'n\ninvariant @new: n < 5\n"the type"'),
        ("m.bumx", ACTIONS, "n ≔ 5", 0, "event e\nbegin\n  @new: n ≔ 5\nwith"),
        ("m.eventb", INVARIANTS, "n ∈ ℕ", 0, "n\n\nINVARIANTS\n    @new n : NAT\n\nEVENTS"),
        ("m.eventb", ACTIONS, "n ≔ n−1", 0, "skip\n        @new n := n-1\n    END"),
        ("all.txt", INVARIANTS, "n < 5", 1, "ℕ\n    @new:\n        n < 5\n\nevents"),
        ("all.txt", GUARDS, "n < 5", 0, "e\n      where\n        @new: n < 5\n      then"),
    ],
)
def test_a_new_clause_follows_the_layout(name, place, text, index, expected, tmp_path):
    assert expected in edited(tmp_path, name, NOTATIONS[name], add, place, "new", text, index)


@pytest.mark.parametrize(
    ("own", "new", "expected"),
    [
        ("n : NAT", "n∈ℕ∨¬(n≤0)", "n:NAT or not(n<=0)"),
        ("n ∈ ℕ", "n : NAT & n <= 3", "n ∈ ℕ ∧ n ≤ 3"),
        ("n ∈ ℕ & n >= 0", "n ≥ 1 ∧ n ∉ ∅", "n >= 1 & n ∉ ∅"),
        ("n ,, n : id", "n ↦ 1 ∈ id", "n ,, 1 : id"),
        ("n : NAT", "n÷2<−1", "n/2< -1"),
    ],
)
def test_operators_are_spelled_as_the_file_spells_them(own, new, expected, tmp_path):
    text = f"machine m variables n invariants\n  @i {own}\nend\n"
    assert f"@new {expected}\n" in edited(tmp_path, "m.txt", text, add, INVARIANTS, "new", new)


def test_an_operator_keeps_its_symbol_where_its_word_is_a_name(tmp_path):
    text = "machine m variables or invariants\n  @i or : INT\nend\n"
    result = edited(tmp_path, "m.txt", text, add, INVARIANTS, "new", "or = 1 ∨ or = 2")
    assert "@new or = 1 ∨ or = 2\n" in result


def test_an_invariant_is_not_put_among_the_theorems(tmp_path):
    text = "MACHINE m\nVARIABLES n\nINVARIANTS\n  @i n ∈ ℕ\nTHEOREMS\n  @t n ≥ 0\nEND\n"
    result = edited(tmp_path, "m.eventb", text, add, INVARIANTS, "new", "n < 5")
    assert result == text.replace("THEOREMS", "  @new n < 5\nTHEOREMS")


def test_a_comment_inside_a_removed_clause_stays(tmp_path):
    text = "machine m invariants\n  @a 1 < 2 ∧ // first\n     2 < 3 // second\n  @b 1 = 1\nend\n"
    result = edited(tmp_path, "m.txt", text, remove, INVARIANTS, "a")
    assert result == "machine m invariants\n  // first\n  // second\n  @b 1 = 1\nend\n"


def test_replacing_the_only_guard_keeps_its_heading(tmp_path):
    text = "machine m events event e\n when // always\n   @g 1 = 2\n end end"
    files = load_project(folder_with(tmp_path, {"m.txt": text}))
    files.write(spliced(files.project, GUARDS, 0, 1, Clause("g", "1 = 1")))
    assert (tmp_path / "m.txt").read_text("utf-8") == text.replace("1 = 2", "1 = 1")


def test_a_clause_that_a_declaration_stands_for_is_not_removed(tmp_path):
    text = "machine m\nvar n : ℕ = 0\n"
    with pytest.raises(WriteError, match="part of the declaration of n"):
        edited(tmp_path, "m.bumx", text, remove, INVARIANTS, "n-typeof")
    assert (tmp_path / "m.bumx").read_text("utf-8") == text


def test_an_edit_that_would_read_back_otherwise_is_refused(tmp_path):
    text = "MACHINE m INVARIANTS\n  (1 = 1)\nEND\n"
    with pytest.raises(WriteError, match="reads back the same"):
        edited(tmp_path, "m.eventb", text, add, INVARIANTS, "new", "1 < 2", 0)
    assert (tmp_path / "m.eventb").read_text("utf-8") == text
