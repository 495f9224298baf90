"""Every kind of edit is written in place, in every format, and reads back as the model says."""

import random
import re
from dataclasses import replace
from typing import get_args

import pytest

from eventb.formats import load_project, parse_project_text, save_as_rodin
from eventb.formula import to_unicode
from eventb.model import (
    INITIALISATION,
    SLOTS,
    Edit,
    ElementKind,
    Event,
    apply_edits,
    elements_of,
    fact_kind,
    kinds_in,
    owners_in,
    removal,
    replacement,
)
from eventb_repair.render.diff import diff_lines, file_diff_lines
from tests.eventb.formats.samples import (
    OWN_PROJECTS,
    RODIN_PROJECTS,
    TEXT_PROJECTS,
    copy_of,
    each,
    folder_with,
    snapshot,
)

KINDS = get_args(ElementKind)
CAMILLE = """\
context empty
end

context c
sets S
constants cap top // the bounds
axioms
  @axm1 cap ∈ ℕ // never negative
  theorem @thm1 cap ≥ 0
end

machine bare
end

machine m sees c
variables
  n // the count
  k
invariants
  @inv1 n ∈ ℕ /* in
     short */
  @inv2 k ∈ (ℕ // unclosed
variant cap − n // what is left
events
  event INITIALISATION then @act1 n ≔ 0 end
  event e refines a
    any d
    where @grd1 d ∈ ℕ // small
          theorem @grd2 d ≥ 0
    with
      @p p = d // as before
    then
      // the step
      @act1 n ≔ n + d
  end
  event f extends b
  end
  event idle
  end
end
"""
TEXTS = {
    "camille": {"all.txt": CAMILLE},
    "rossi": {
        "all.eventb": """\
CONTEXT c
CONSTANTS
    cap,
    top
AXIOMS
    @axm1 cap : NAT // never negative
END

MACHINE m
SEES c
VARIABLES
    n, k // the count
INVARIANTS
    @inv1 n : NAT
    theorem @thm1 n >= 0
EVENTS
    EVENT INITIALISATION EXTENDS INITIALISATION
    END

    EVENT e
    STATUS anticipated
    REFINES
        a
    ANY d, g
    WHERE
        @grd1 d > 0 // small
    WITH
        @p p = d
    THEN
        @act1 n := n + d
    END

    EVENT idle
    END
END
"""
    },
    "camillex": {
        "c.bucx": "context c\ncst cap // the bound\naxm @axm1: cap ∈ ℕ\nthm @t: cap ≥ 0\nend\n",
        "m.bumx": """\
machine m
sees c
variable n
"the type"
invariant @inv 1: n ∈ ℕ
variant @v: cap − n
event e
refines a
any d
where
  @grd1: d ∈ ℕ // small
then
  @act1: n ≔ d
with
  @p: p = d
end
event f extends b end
event idle
end
""",
    },
}
FORMULAS = {"predicate": "1 < 2 ∧ ∅ ⊆ ℕ", "expression": "7 − 1", "assignment": "z ≔ {1 ↦ 2}"}


@pytest.fixture(params=[*TEXTS, "rodin"])
def folder(request, tmp_path):
    if request.param == "rodin":
        save_as_rodin(parse_project_text(CAMILLE), tmp_path / "p")
        return tmp_path / "p"
    return folder_with(tmp_path / "p", TEXTS[request.param])


def places(project):
    for component in project.components:
        for owner in owners_in(component):
            yield component.name, owner.label if isinstance(owner, Event) else None, owner


def additions(project, kind, label="fresh"):
    """An edit for each place where an element of this kind can be added."""
    for name, event, owner in places(project):
        if kind == "theorem":
            plain = (c for c in elements_of(owner, fact_kind(owner)) if not c.theorem)
            yield from (Edit("add", kind, name, event, c.label, c.text) for c in plain)
        elif kind == "extends":
            if event and owner.refined and not owner.extended:
                yield Edit("add", kind, name, event, owner.refined[0], "")
        elif kind in kinds_in(owner) and (kind, event) != ("refines", INITIALISATION):
            text = FORMULAS.get(SLOTS[kind].form, "")
            for before in [*(c.label for c in elements_of(owner, kind)), None]:
                yield Edit("add", kind, name, event, label, text, before)


def removals(project, kind):
    for name, event, owner in places(project):
        for each_one in elements_of(owner, kind) if kind in (*kinds_in(owner), "theorem") else ():
            yield Edit("remove", kind, name, event, each_one.label, each_one.text)


def replacements(project, kind):
    for gone in removals(project, kind) if kind in SLOTS and SLOTS[kind].has_formula else ():
        yield replacement(project, gone, text=FORMULAS[SLOTS[kind].form])
        yield replacement(project, gone, label="renamed")


def said(project, *, comments=False):
    return [
        (name, event, kind, c.label, "".join(to_unicode(c.text).split()), c.theorem)
        + (c.comment,) * comments
        for name, event, owner in places(project)
        for kind in kinds_in(owner)
        for c in elements_of(owner, kind)
    ]


def written(folder, edits, *, comments=False):
    files = load_project(folder)
    edited = apply_edits(files.project, edits)
    assert files.write(edited)
    assert said(load_project(folder).project, comments=comments) == said(edited, comments=comments)
    return b"\n".join(snapshot(folder).values()).decode()


def test_the_table_has_every_kind():
    assert {*SLOTS, "theorem"} == set(KINDS)


@pytest.mark.parametrize("kind", KINDS)
def test_an_addition_reads_back_and_its_removal_restores_the_bytes(kind, folder):
    before, files = snapshot(folder), load_project(folder)
    edits = list(additions(files.project, kind))
    assert edits
    for edit in edits:
        edited = apply_edits(files.project, [edit])
        for diff in (diff_lines(files.project, edited), file_diff_lines(files, edited)):
            word = kind if kind in ("theorem", "extends") else "fresh"
            assert any(re.match(rf"(?i)\+.*({word}|thm)", row.plain) for row in diff), edit
        written(folder, [edit])
        written(folder, [replace(edit, op="remove")])
        spelt_out = rb' org.eventb.core.theorem="false"|@vrn '
        assert {n: re.sub(spelt_out, b"", c) for n, c in snapshot(folder).items()} == before, edit
        folder_with(folder, before)


@pytest.mark.parametrize("kind", KINDS)
def test_a_removal_reads_back_and_a_text_keeps_its_comments(kind, folder):
    before, files = snapshot(folder), load_project(folder)
    comments = re.findall(r"// .*", b"\n".join(before.values()).decode())
    for edit in removals(files.project, kind):
        text = written(folder, [edit])
        assert all(comment in text for comment in comments), edit
        folder_with(folder, before)


@pytest.mark.parametrize("kind", [kind for kind in SLOTS if SLOTS[kind].has_formula])
def test_a_replacement_keeps_its_place_mark_and_comment(kind, folder):
    before, project = snapshot(folder), load_project(folder).project
    for edits in replacements(project, kind):
        old, new = said(project, comments=True), said(apply_edits(project, edits), comments=True)
        [(was, now)] = [pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]]
        assert was[-2:] == now[-2:]
        rows = written(folder, edits, comments=True).splitlines()
        old_rows = b"\n".join(before.values()).decode().splitlines()
        assert sum(a != b for a, b in zip(old_rows, rows, strict=True)) == 1, edits
        folder_with(folder, before)


def random_edits(project, generator, count):
    edits = []
    for number in range(count):
        kind = generator.choice(KINDS)
        options = [
            [(edit,) for edit in additions(project, kind, f"fresh{number}")],
            [(edit,) for edit in removals(project, kind)],
            [
                (gone, replace(new, label=new.label.replace("renamed", f"renamed{number}")))
                for gone, new in replacements(project, kind)
            ],
        ]
        if choices := generator.choice(options):
            edits += (chosen := generator.choice(choices))
            project = apply_edits(project, chosen)
    return edits


@pytest.mark.parametrize("seed", range(12))
def test_many_edits_at_once_read_back(seed, folder):
    written(folder, random_edits(load_project(folder).project, random.Random(seed), 16))


@each([*OWN_PROJECTS, *RODIN_PROJECTS[::6], *TEXT_PROJECTS[::3]])
def test_real_files_take_every_kind(source, tmp_path):
    files = load_project(copy_of(source, tmp_path / "p"))
    generator = random.Random(source.name)
    options = [list(additions(files.project, kind)) for kind in KINDS]
    edits = [generator.choice(some) for some in options if some]
    edits.sort(key=lambda edit: edit.kind != "extends")
    assert files.write(apply_edits(files.project, edits))


def add(kind, name, event, label, text=""):
    return Edit("add", kind, name, event, label, text)


@pytest.mark.parametrize(
    ("notation", "edit", "expected"),
    [
        ("camille", add("constant", "empty", None, "z"), "context empty\nconstants z\nend"),
        ("camille", add("constant", "c", None, "z"), "top // the bounds\n          z\naxioms"),
        ("camille", add("axiom", "empty", None, "a", "1<2"), "empty\naxioms\n  @a 1<2\nend"),
        ("camille", add("variable", "m", None, "z"), "  k\n  z\ninvariants"),
        ("camille", add("variant", "bare", None, "vrn", "1"), "bare\nvariant\n  1\nend"),
        ("camille", add("refines", "m", "idle", "c"), "event idle refines c\n"),
        ("camille", add("extends", "m", "e", "a"), "event e extends a\n"),
        ("camille", add("parameter", "m", "e", "z"), "any d z\n"),
        ("camille", add("parameter", "m", "idle", "z"), "idle\n    any z\n  end"),
        ("camille", add("theorem", "c", None, "axm1"), "theorem @axm1 cap ∈ ℕ // never"),
        ("rossi", add("constant", "c", None, "z"), "    top,\n    z\nAXIOMS"),
        ("rossi", add("parameter", "m", "e", "z"), "ANY d, g, z\n"),
        ("rossi", add("refines", "m", "idle", "c"), "idle\n    REFINES\n        c\n    END"),
        ("rossi", add("witness", "m", "idle", "x'", "x'∈ℕ"), "WITH\n        @x' x':NAT\n    END"),
        ("camillex", add("variable", "m", None, "z"), "variable n\nvariable z\n"),
        ("camillex", add("theorem", "c", None, "axm1"), "\nthm @axm1: cap"),
    ],
)
def test_a_new_element_follows_the_layout(notation, edit, expected, tmp_path):
    assert expected in written(folder_with(tmp_path, TEXTS[notation]), [edit])


def test_a_mark_comes_off_by_moving_the_clause_out_of_the_theorems(tmp_path):
    text = "CONTEXT c\nAXIOMS\n  @a 1 < 2\nTHEOREMS\n  @t 2 < 3\n  @u 3 < 4\nEND\n"
    for label, moved, left in (("t", "@t 2 < 3", "@u 3 < 4"), ("u", "@u 3 < 4", "@t 2 < 3")):
        files = load_project(folder_with(tmp_path, {"c.eventb": text}))
        files.write(apply_edits(files.project, [Edit("remove", "theorem", "c", None, label, "")]))
        expected = f"CONTEXT c\nAXIOMS\n  @a 1 < 2\n  {moved}\nTHEOREMS\n  {left}\nEND\n"
        assert (tmp_path / "c.eventb").read_text("utf-8") == expected


def test_the_axioms_below_a_new_one_get_labels(tmp_path):
    folder_with(tmp_path, {"c.eventb": "CONTEXT c\nAXIOMS\n  1 < 2\n  2 < 3\nEND\n"})
    text = written(tmp_path, [Edit("add", "axiom", "c", None, "new", "0 < 1", "axm1")])
    assert text == "CONTEXT c\nAXIOMS\n  @new 0 < 1\n  @axm1 1 < 2\n  @axm2 2 < 3\nEND\n"


def test_one_of_two_clauses_with_a_label_is_relabelled_where_it_stands(tmp_path):
    text = "machine m invariants\n  @a 1 < 2\n  @b 2 < 3 // mine\n  @a 3 < 4\nend\n"
    project = load_project(folder_with(tmp_path, {"m.txt": text})).project
    middle = replacement(project, removal(project, "m", None, "b"), label="c")
    last = replacement(project, Edit("remove", "invariant", "m", None, "a", "3 < 4"), label="d")
    assert written(tmp_path, [*middle, *last]) == text.replace("@b", "@c").replace("@a 3", "@d 3")
