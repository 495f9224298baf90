"""A file as people type or save it is read as they mean it, or refused with the cause."""

import codecs
import random

import pytest

from eventb.formats import FormatError, WriteError, load_project, parse_project_text, project_text
from eventb.model import Clause, Context, Project
from tests.eventb.formats.samples import folder_with, machine_xml, meaning, spliced

TANK = """// A water tank
context c0
sets Fluid
constants cap // the capacity
axioms
  @axm1 cap ∈ ℕ1
end
machine tank
sees c0
variables level
invariants
  @inv1 level ∈ ℕ // typing
  @inv2 level ≤ cap
events
  event fill
  any k
  where
    k ∈ ℕ1
    k < 9
  then
    @act1 level ≔ level + k
  end
end
"""
GUARDS = ("tank", "fill", "guards")


def read(folder, content, name="m.eventb"):
    return load_project(folder_with(folder, {name: content}))


@pytest.mark.parametrize("end", ["\u2028", "\u2029", "\x85", "\v", "\f", "\r", "\x1e"])
def test_any_line_end_ends_a_comment_and_a_clause(end, tmp_path):
    plain = read(tmp_path, TANK).project
    assert read(tmp_path, TANK.replace("typing\n", "typing" + end)).project == plain
    files = read(tmp_path, TANK.replace("\n", end))
    assert files.project == plain
    files.write(spliced(files.project, GUARDS, 0, 1))
    assert (tmp_path / "m.eventb").read_bytes() == TANK.replace("    k ∈ ℕ1\n", "").replace(
        "\n", end
    ).encode()


@pytest.mark.parametrize(
    ("plain", "typed"),
    [
        ("@inv2 ", "@inv2/* safe */ "),
        ("@inv2 ", "@inv2// safe: yes\n"),
        ("variables", "Variables"),
        ("variables", "  VARIABLES"),
        ("constants", "Constants"),
        ("invariants", "Invariants"),
        ("where", "WHERE"),
        ("machine", "\ufeffmachine"),
    ],
)
def test_another_spelling_means_the_same(plain, typed, tmp_path):
    expected = meaning(read(tmp_path, TANK).project)
    assert meaning(read(tmp_path, TANK.replace(plain, typed)).project) == expected


@pytest.mark.parametrize(
    "text", ["sets\n  A\n  SETS\nend", "sets A SETS end", "sets\nA\nSETS\naxioms @a SETS ≠ ∅ end"]
)
def test_a_name_in_capitals_is_no_keyword(text):
    [context] = parse_project_text("context c\n" + text).contexts
    assert [each.name for each in context.sets] == ["A", "SETS"]


@pytest.mark.parametrize(
    "clause", ["axiom @t: theorem k = 1", "axioms @t: theorem k = 1", "thm @t: k = 1"]
)
def test_a_theorem_is_never_assumed(clause, tmp_path):
    files = read(tmp_path, f"context c\nconstant k\naxiom @a: k ∈ ℕ\n{clause}\nend", "c.bucx")
    assert [axiom.theorem for axiom in files.project.context("c").axioms] == [False, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("context c axioms\n @t 1 > 5 theorem\n @a 1 ≥ 0\nend", ":2: `theorem` at the end"),
        ("context c axioms\n @t 1 > 5 THEOREM // why\nend", ":2: `theorem` at the end"),
        ("context c axioms\ntheorem\n @t 1 > 0\n @u 1 > 5\nend", ":2: `theorem` marks one clause"),
        ("context c axioms /* a\n @t 1 > 5 /* b */\nend", ":1: this comment is not closed"),
        ('context c axioms @a: 1 = 1"\n@b: 1 = 2\n@c: 1 = 1"\nend', ":1: .* hides the clauses"),
        ("context c end\naxioms @a 1 = 2", ":2: expected `machine` or `context`"),
        ("machine m refines\nvariables n end", "the name of what machine m refines"),
        ("machine m events event e refines where @g 1 = 1 end end", "what event e refines"),
        ("machine m events event e end convergent\nevent f end end", "this event or the next"),
        ("machine m convergent event e status ordinary end end", "both convergent and ordinary"),
        (
            "context c axioms\n@a 1 ∈ ℤ // ".encode() + b"caf\xe9\nend",
            ":2: its symbols are garbled",
        ),
        ("machine m end".encode("utf-16-le"), "UTF-16 with a byte-order mark"),
    ],
)
def test_what_is_ambiguous_is_refused(text, message, tmp_path):
    with pytest.raises(FormatError, match=message):
        read(tmp_path, text, "m.txt")


def test_a_repeated_section_adds_to_the_first():
    [context] = parse_project_text("context c axioms @a 1 = 1 sets S axioms @b 1 = 2 end").contexts
    assert [axiom.label for axiom in context.axioms] == ["a", "b"]


def test_a_label_that_holds_a_comment_sign_survives_printing():
    project = Project("project", (Context("c", axioms=(Clause("a//b", "1 = 1"),)),), ())
    assert parse_project_text(project_text(project)) == project


def test_comments_on_skip_and_on_links_are_kept(tmp_path):
    text = "machine a events event e then\nskip // C1\nend event f then\n@a skip // C2\nend end"
    assert [e.comment for e in parse_project_text(text).machines[0].events] == ["C1", "C2"]
    link = '<core:refinesMachine name="r" core:target="a" core:comment="C3"/>'
    folder_with(tmp_path, {"a.bum": machine_xml(), "m.bum": machine_xml(link)})
    assert "// C3" in project_text(load_project(tmp_path).project)


@pytest.mark.parametrize(
    ("tag", "attribute", "code"),
    [
        ("core:invariant", 'core:theorem="yes"', "missing-attribute"),
        ("core:invariant", 'theorem="true"', "missing-attribute"),
        ("core:theorem", "", "ignored-element"),
        ("core:axiom", "", "ignored-element"),
        ("invariant", "", "ignored-element"),
    ],
)
def test_xml_that_rodin_would_not_understand_is_an_error(tag, attribute, code, tmp_path):
    element = f'<{tag} name="a" core:label="t" core:predicate="1=2" {attribute}/>'
    [problem] = read(tmp_path, machine_xml(element), "m.bum").problems
    assert (problem.element, problem.severity, problem.code) == ("t", "error", code)


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_short_files_of_symbols_are_never_misread(codec, tmp_path):
    draw = random.Random(1)
    for _ in range(100):
        formula = "".join(draw.choices("∈ℕ≔≤¬×÷·‥∧⇒↦é∅\ue103λ−x1", k=draw.randint(1, 20)))
        files = read(tmp_path, f"context c axioms @a {formula} ∅ end".encode(codec))
        assert files.project.context("c").axioms[0].text == formula + " ∅"


def test_windows_1252_is_read_and_kept(tmp_path):
    text = "machine tank // café – 5 €\nevents event fill where\n  @a ¬ 1 = 2\nend end\n"
    files = read(tmp_path, text.encode("cp1252"))
    assert files.project.machine("tank").comment == "café – 5 €"
    with pytest.raises(WriteError, match="its encoding has no α; save the file as UTF-8"):
        files.write(spliced(files.project, GUARDS, 1, 1, Clause("b", "α = 1")))
    files.write(spliced(files.project, GUARDS, 1, 1, Clause("b", "¬ 1 ∈ ℕ")))
    expected = text.replace("= 2\n", "= 2\n  @b ¬ 1 : NAT\n")
    assert (tmp_path / "m.eventb").read_bytes() == expected.encode("cp1252")


def test_xml_saved_as_utf16_under_its_old_declaration(tmp_path):
    xml = machine_xml(root=' core:comment="é∈"')
    files = read(tmp_path, codecs.BOM_UTF16_BE + xml.encode("utf-16-be"), "m.bum")
    assert files.project.machine("m").comment == "é∈"


@pytest.mark.parametrize("broken", ["level++", "level +", "(level ∗"])
def test_a_broken_formula_leaves_the_end_on_its_line_alone(broken, tmp_path):
    files = read(tmp_path, TANK.replace("level + k\n  end", f"{broken} end"))
    assert files.project.machine("tank").events[0].actions[0].text == f"level ≔ {broken}"


def test_a_name_end_from_another_file_is_still_an_operand(tmp_path):
    context, machine = (
        TANK.replace("cap", "end").replace("constants end", "constants `end`").split("machine")
    )
    files = load_project(
        folder_with(
            tmp_path,
            {
                "c.eventb": context.replace("end ∈", "1 < end ∧ end ∈"),
                "m.eventb": "machine" + machine,
            },
        )
    )
    assert files.project.machine("tank").invariants[1].text == "level ≤ end"
