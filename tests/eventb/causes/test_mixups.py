"""Mistakes in the order of clauses, in how actions combine, and in a single sign."""

from dataclasses import replace

import pytest

from eventb.causes import analyse, causes_of
from eventb.formats import load_project, parse_project_text, save_as_rodin, save_as_text
from eventb.model import apply_edits, removal, replacement
from eventb.repair import Checker, Confinement, RepairTask
from eventb.search import search_repair
from tests.eventb.causes.test_slips import meaning, task_for

DEPOT = """
context c sets CRATE BAY constants room weight dock
axioms
  @axm1 room ∈ ℕ1
  @axm2 weight ∈ CRATE → ℕ1
  @axm3 dock ∈ BAY
end
machine m sees c variables stored shipped fragile bay load spare locked busy
invariants
  @inv1 stored ⊆ CRATE
  @inv2 shipped ⊆ CRATE
  @inv3 stored ∩ shipped = ∅
  @inv4 bay ∈ stored → BAY
  @inv5 fragile ⊆ stored
  @inv6 ∀k·k ∈ fragile ⇒ bay(k) ≠ dock
  @inv7 load ∈ BAY → ℕ
  @inv8 spare ∈ 0‥room
  @inv9 busy = TRUE ⇒ locked = TRUE
events
  event INITIALISATION then
    @act1 stored ≔ ∅ @act2 shipped ≔ ∅ @act3 fragile ≔ ∅ @act4 bay ≔ ∅
    @act5 load ≔ BAY × {0} @act6 spare ≔ room @act7 locked ≔ FALSE @act8 busy ≔ FALSE end
  event store any k b where @grd1 k ∉ stored ∪ shipped @grd2 b ∈ BAY @grd3 spare > 0
    then @act1 stored ≔ stored ∪ {k} @act2 bay(k) ≔ b @act3 spare ≔ spare − 1
    @act4 load(b) ≔ load(b) + weight(k) end
  event mark any k where @grd1 k ∈ stored @grd2 bay(k) ≠ dock
    then @act1 fragile ≔ fragile ∪ {k} end
  event ship any k where @grd1 k ∈ stored @grd2 k ∉ fragile
    then @act1 stored ≔ stored ∖ {k} @act2 shipped ≔ shipped ∪ {k} @act3 bay ≔ {k} ⩤ bay end
  event shift any a b where @grd1 load(a) > 0 @grd2 a ≠ b @grd3 b ∉ ran(bay)
    then @act1 load ≔ load <+ {a ↦ load(a) − 1, b ↦ load(b) + 1} end
  event grow where @grd1 ∃n·n ∈ 1‥room ∧ spare < n then @act1 spare ≔ spare + 1 end
  event lock where @grd1 locked = FALSE then @act1 locked ≔ TRUE end
  event work where @grd1 locked = TRUE then @act1 busy ≔ TRUE end
  event rest then @act1 busy ≔ FALSE @act2 locked ≔ FALSE end
end"""
FRAGILE = "  @inv5 fragile ⊆ stored\n"
AWAY = "  @inv6 ∀k·k ∈ fragile ⇒ bay(k) ≠ dock\n"
SHIFT = "load ≔ load <+ {a ↦ load(a) − 1, b ↦ load(b) + 1}"


def draft(right, wrong):
    assert DEPOT.count(right) == 1
    return DEPOT.replace(right, wrong)


def repaired(prover, right, wrong):
    return search_repair(task_for(prover, draft(right, wrong)), budget=600)


def is_as_meant(project):
    return meaning(project) == meaning(parse_project_text(DEPOT))


def test_the_depot_is_proved(prover):
    before = task_for(prover, DEPOT).before
    assert before.results and not before.open and not before.errors


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (FRAGILE, AWAY),
        ("@inv1 stored ⊆ CRATE\n  @inv2 shipped ⊆ CRATE\n  ", "@inv3 stored ∩ shipped = ∅\n  "),
        ("@grd1 k ∈ stored ", "@grd2 bay(k) ≠ dock"),
    ],
)
def test_a_clause_is_moved_after_the_one_that_it_needs(prover, first, second):
    found = repaired(prover, first + second, f"{second} {first}")
    gone, added = found.best.edits
    assert [cause.kind for cause in found.causes] == ["order"]
    assert (gone.quoted, found.best.clean, found.doubts) == (added.quoted, True, [])


def test_a_theorem_is_moved_after_its_axioms(prover):
    text = "context c constants n axioms @a n ∈ ℤ theorem @t n > 0 @b n > 1 @c n < 9 end"
    mended = analyse(task_for(prover, text)).mended
    assert [(c.label, c.theorem) for c in mended.project.contexts[0].axioms] == [
        *(("a", False), ("b", False), ("t", True), ("c", False))
    ]


def test_no_order_helps_two_clauses_that_need_each_other(prover):
    text = """context c constants f x axioms @a f ∈ ℕ ⇸ ℕ @b f(x) > 0 @c f(x) < 9 end"""
    assert all(cause.kind != "order" for cause in causes_of(task_for(prover, text)))


@pytest.mark.parametrize("save", [save_as_rodin, save_as_text])
@pytest.mark.parametrize("remark", ["they have a place", "they have\na place"])
def test_a_moved_clause_is_written_with_its_comment(prover, tmp_path, save, remark):
    away = AWAY.replace("dock", "dock // keep the dock clear")
    fragile = "".join(f"// {line}\n" for line in remark.split("\n")) + FRAGILE
    save(parse_project_text(draft(FRAGILE + AWAY, away + fragile)), tmp_path)
    files = load_project(tmp_path)
    files.write(search_repair(RepairTask(Checker(prover), files.project), budget=600).best.project)
    written = load_project(tmp_path).project
    comments = [each.comment for each in written.machine("m").invariants[4:6]]
    assert is_as_meant(written) and comments == [remark, "keep the dock clear"]


@pytest.mark.parametrize(
    ("right", "wrong", "sure"),
    [
        (SHIFT, "load(a) ≔ load(a) − 1 @act2 load(b) ≔ load(b) + 1", True),
        ("@act2 shipped ≔ ∅", "@act2 stored ≔ ∅", False),
        ("@act2 shipped ≔ shipped ∪ {k}", "@act2 stored ≔ shipped ∪ {k}", False),
        ("@act1 spare ≔ spare + 1", "@act1 spare ≔ spare + 1 @act2 spare ≔ spare + 1", True),
        ("@act8 busy ≔ FALSE", "@act8 busy ≔ locked", True),
        ("load ≔ BAY × {0}", "load(BAY) ≔ 0", True),
        ("bay ≔ {k} ⩤ bay", "bay(k) ≔ ∅", True),
        ("shipped ≔ shipped ∪ {k}", "k ∈ shipped", True),
        ("load(b) + weight(k)", "load(b) + weight", False),
        ("load(b) + weight(k)", "load(b) + weight(b)", False),
        ("bay ∈ stored → BAY", "bay ∈ BAY → stored", True),
        ("b ∉ ran(bay)", "b ∉ dom(bay)", True),
        ("locked = FALSE then @act1 locked ≔ TRUE", "locked = FALSE @grd2 locked ≔ TRUE", False),
    ],
)
def test_a_mixup_is_read_as_it_was_meant(prover, right, wrong, sure):
    found = repaired(prover, right, wrong)
    assert {cause.kind for cause in found.causes} == {"syntax"}
    assert found.best.clean and is_as_meant(found.best.project)
    assert bool(found.doubts) is not sure


def test_a_new_clause_takes_the_place_of_one_that_has_no_reading(prover):
    found = repaired(prover, "@act3 bay ≔ {k} ⩤ bay", "@act3 forget its bay")
    assert is_as_meant(found.best.project) and found.doubts
    assert [edit.label for edit in found.best.edits] == ["act3", "act3"]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [("k ∉ stored ∪ shipped", "k ∉ stored ∩ shipped"), ("room ∧ spare < n", "room ⇒ spare < n")],
)
def test_a_guard_that_forbids_nothing_is_mended_and_gets_no_other_beside_it(prover, right, wrong):
    found = repaired(prover, right, wrong)
    assert is_as_meant(found.best.project) and found.doubts


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("stored ∩ shipped = ∅", "stored ∩ shipped ≠ ∅"),
        ("busy = TRUE ⇒ locked", "busy = TRUE ∧ locked"),
        ("fragile ⊆ stored", "stored ⊆ fragile"),
        ("spare ∈ 0‥room", "spare ∈ 0‥room − 1"),
    ],
)
def test_no_event_is_bent_to_fit_a_miswritten_invariant(prover, right, wrong):
    found = repaired(prover, right, wrong)
    assert [cause.kind for cause in found.causes] == ["requirement"]
    assert not found.best.edits and not found.alternatives[0].assessment.remaining
    assert [edit.kind for edit in found.alternatives[0].edits] == ["invariant"] * 2


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("busy = TRUE ⇒ locked = TRUE", "locked = TRUE ⇒ busy = TRUE"),
        ("shipped ⊆ CRATE", "shipped ⊂ CRATE"),
    ],
)
def test_a_repair_of_one_event_is_unsure_if_the_invariant_has_a_common_slip(prover, right, wrong):
    found = repaired(prover, right, wrong)
    assert any("itself may be wrong" in doubt for doubt in found.doubts)
    assert is_as_meant(found.alternatives[0].assessment.project)


def test_a_wrong_sign_in_a_gluing_invariant_is_found(prover):
    text = """machine m0 variables n invariants @i n ∈ ℕ events
      event INITIALISATION then @a n ≔ 0 end event up then @a n ≔ n + 1 end
      event down where @g n > 0 then @a n ≔ n − 1 end event idle where @g n = 0 end end
    machine m1 refines m0 variables came went invariants @i came ∈ ℕ @j went ∈ ℕ @k n = came + went
    events event INITIALISATION then @a came, went ≔ 0, 0 end
      event up refines up then @a came ≔ came + 1 end
      event down refines down where @g came > went then @a went ≔ went + 1 end
      event idle refines idle where @g came = went end end"""
    found = search_repair(task_for(prover, text), budget=600)
    assert found.alternatives[0].edits[1].text == "n = came − went"


def test_a_converse_that_demands_nothing_is_no_sign(prover):
    text = """machine m variables a b invariants @i a ∈ BOOL @j b ∈ BOOL @k a = TRUE ⇒ b = TRUE
    events event INITIALISATION then @x a, b ≔ FALSE, FALSE end event on then @x a ≔ TRUE end end"""
    assert [cause.kind for cause in causes_of(task_for(prover, text))] == ["event"]


def test_a_guard_is_not_turned_round_to_spare_a_lost_action(prover):
    assert is_as_meant(repaired(prover, "@act3 bay ≔ {k} ⩤ bay", "").best.project)


VALVES = """machine m variables up down way invariants @i up ∈ BOOL @j down ∈ BOOL @k way ∈ −1‥1
  @l up = TRUE ⇔ way = 1 @m down = TRUE ⇔ way = −1 events
  event INITIALISATION then @a up, down, way ≔ FALSE, FALSE, 0 end
  event rise where @g way = 0 then @a way ≔ 1 @b up ≔ TRUE end
  event sink where @g way = 0 then @a way ≔ −1 @b down ≔ TRUE end
  event halt then @a up, down, way ≔ FALSE, FALSE, 0 end end"""


def test_an_action_that_was_copied_with_its_variable_is_moved_to_the_sibling(prover):
    found = search_repair(task_for(prover, VALVES.replace("@b down ≔", "@b up ≔")), budget=600)
    assert meaning(found.best.project) == meaning(parse_project_text(VALVES))
    assert found.best.clean and found.doubts


def test_guards_for_several_events_are_unsure_where_one_premise_would_do(prover):
    text = """machine m variables test door heat invariants
      @i test ∈ BOOL @j door ∈ BOOL @k heat ∈ BOOL @l heat = TRUE ⇒ door = FALSE events
      event INITIALISATION then @a test, door, heat ≔ FALSE, FALSE, FALSE end
      event service then @a test ≔ TRUE end
      event fire where @g door = FALSE then @a heat ≔ TRUE end
      event probe where @g test = TRUE then @a heat ≔ TRUE end
      event peek where @g test = TRUE then @a door ≔ TRUE end
      event halt then @a door, heat ≔ FALSE, FALSE end end"""
    found = search_repair(task_for(prover, text), budget=600)
    assert any("several events" in doubt and "test" in doubt for doubt in found.doubts)


def test_a_typing_that_is_marked_as_a_theorem_loses_its_mark_and_keeps_its_place(prover):
    text = "context c constants n axioms theorem @a n ∈ ℕ @b n > 1 end"
    assert [cause.kind for cause in analyse(task_for(prover, text)).found] == ["theorem-mark"]


def test_guards_that_follow_their_keyword_change_places_with_their_comments(prover, tmp_path):
    head = "machine m variables f invariants @i f ∈ ℕ ⇸ ℕ events\n"
    head += "event INITIALISATION then @a f ≔ ∅ end\nevent look any k\n"
    first, second = "@g f(k) > 1 // big", "@h k ∈ dom(f) // known"
    path = tmp_path / "m.eventb"
    path.write_text(f"{head}  where {first}\n        {second}\nend end\n", "utf-8")
    files = load_project(tmp_path)
    files.write(search_repair(RepairTask(Checker(prover), files.project), budget=600).best.project)
    assert path.read_text("utf-8") == f"{head}  where {second}\n        {first}\nend end\n"


def test_the_events_are_mended_once_the_user_keeps_the_invariant(prover):
    project = parse_project_text(draft("spare ∈ 0‥room", "spare ∈ 0‥room − 1"))
    kept = Confinement.of(project, keep=["inv8"])
    found = search_repair(RepairTask(Checker(prover), project, confinement=kept), budget=600)
    assert "INITIALISATION" in {edit.event for edit in found.best.edits}


def test_a_moved_clause_leaves_the_comment_of_a_removed_neighbour(tmp_path):
    facts = ["@a x ∈ ℕ", "@b x < 9", "@c x < 8", "@d x < 7 // moves", "@e x < 6 // stays"]
    path = tmp_path / "c.eventb"
    path.write_text("\n".join(["context c constants x axioms", *facts, "end\n"]), "utf-8")
    files = load_project(tmp_path)
    gone, added = replacement(files.project, removal(files.project, "c", None, "d"))
    edits = [gone, replace(added, before="b"), removal(files.project, "c", None, "e")]
    files.write(apply_edits(files.project, edits))
    text = path.read_text("utf-8")
    assert "@d x < 7 // moves\n@b" in text and text.count("//") == 2 and "// stays" in text
