import pytest

from eventb.causes import analyse
from eventb.formats import load_project, parse_project_text, save_as_rodin, save_as_text
from eventb.repair import Checker, RepairTask
from eventb.search import search_repair
from eventb.static import check_project

HOTEL = """
context c sets GUEST ROOM STATE constants rooms limit clean dirty
axioms
  @axm1 rooms ⊆ ROOM
  @axm2 limit ∈ ℕ1
  @axm3 partition(STATE, {clean}, {dirty})
  @axm4 finite(GUEST)
end
machine m0 sees c variables guests count open state
invariants
  @inv1 guests ⊆ GUEST
  @inv2 count ∈ 0‥limit
  @inv3 open ∈ BOOL
  @inv4 state ∈ rooms → STATE
  @inv5 open = FALSE ⇒ count = 0
  @inv6 ∀r·r ∈ rooms ⇒ state(r) ∈ {clean, dirty}
events
  event INITIALISATION then
    @act1 guests ≔ ∅ @act2 count ≔ 0 @act3 open ≔ FALSE @act4 state ≔ rooms × {clean} end
  event arrive any guest where
    @grd1 guest ∉ guests
    @grd2 open = TRUE ∧ count < limit
    then @act1 guests ≔ guests ∪ {guest} @act2 count ≔ count + 1 end
  event leave any guest room where
    @grd1 guest ∈ guests
    @grd2 room ∈ rooms
    @grd3 count ≠ 0 ∧ (state(room) = clean ∨ open = TRUE)
    then @act1 guests ≔ guests ∖ {guest} @act2 count ≔ count − 1 @act3 state(room) ≔ dirty end
  event switch where @grd1 count ≤ 0 then @act1 open ≔ bool(open = FALSE) end
  event sweep where @grd1 0 ≤ count ∧ count ≤ 1 then @act1 state ≔ state <+ (rooms × {clean}) end
end
machine m1 refines m0 sees c variables guests count open state keys
invariants @inv7 keys = limit − count
events
  event INITIALISATION extends INITIALISATION then @act5 keys ≔ limit end
  event arrive extends arrive where @grd3 keys > 0 then @act3 keys ≔ keys − 1 end
  event leave extends leave then @act4 keys ≔ keys + 1 end
  event toggle refines switch where @grd1 keys = limit then @act1 open ≔ bool(open = FALSE) end
  event sweep extends sweep end
end"""


def meaning(project):
    """What the checker makes of it, labels apart."""
    checked = check_project(project)
    found = [(p.component, p.element, p.code) for p in checked.problems]
    for context in checked.contexts.values():
        found += [list(context.constants), [each.formula for each in context.axioms]]
    for machine in checked.machines.values():
        found += [list(machine.variables), [each.formula for each in machine.invariants]]
        for event in machine.events.values():
            found += [event.source.refines, list(event.parameters)]
            found += [[g.formula for g in event.guards], [a.assignment for a in event.actions]]
    return found


def task_for(prover, text):
    return RepairTask(Checker(prover), parse_project_text(text))


def draft(right, wrong, text=HOTEL):
    assert right in text
    return text.replace(right, wrong, 1)


def assert_mended(prover, right, wrong, kind, *, sure=True):
    analysis = analyse(task_for(prover, draft(right, wrong)))
    assert {cause.kind for cause in analysis.found} == {kind}
    assert meaning(analysis.mended.project) == meaning(parse_project_text(HOTEL))
    assert any(cause.remedies[0].doubts for cause in analysis.found) != sure


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("TRUE ∧ count", "TRUE && count"),
        ("open = TRUE ∧ count", "open == true and count"),
        ("open = TRUE ∧ count", "open ∧ count"),
        ("open = TRUE ∧ count", "open := TRUE, count"),
        ("count ≠ 0 ∧ (state(room) = clean ∨", "count != 0 && (state[room] == clean ||"),
        ("count ≠ 0", "count <> 0"),
        ("clean ∨ open = TRUE", "clean || open = TRUE"),
        ("finite(GUEST)", "finiteGUEST)"),
        ("count ≤ 0", "count =< 0"),
        ("guest ∈ guests", "guest in guests"),
        ("room ∈ rooms", "room ⊆ rooms"),
        ("guest ∉ guests", "guest not in guests"),
        ("open ≔ FALSE", "open ≔ False"),
        ("open ≔ FALSE", "open = false;"),
        ("count ≔ count + 1", "count = count + 1"),
        ("count ≔ count + 1", "count' = count + 1"),
        ("count ≔ count − 1", "count--"),
        ("count ≔ count − 1", "count -= 1"),
        ("count ≔ count − 1", "count ≔ count – 1"),
        ("count ≔ count − 1", "count ≔ cuont − 1"),
        ("count ≔ count − 1", "cont ≔ count − 1"),
        ("{guest} @act2 count ≔ count + 1", "{guest}; count ≔ count + 1"),
        ("guests ∪ {guest}", "guests ∪ guest"),
        ("guests ∪ {guest}", "guests + guest"),
        ("guests ∖ {guest}", "guests − {guest}"),
        ("guests ∖ {guest}", "guests ∖ {guest"),
        ("guests ∖ {guest}", "guests ∖ {guest)"),
        ("guests ⊆ GUEST", "guests ∈ GUEST"),
        ("rooms ⊆ ROOM", "rooms ∈ ROOM"),
        ("limit ∈ ℕ1", "limit ∈ Nat1"),
        ("limit ∈ ℕ1", "limt ∈ ℕ1"),
        ("{dirty})", "{dirty}"),
        ("{clean}, {dirty})", "clean, dirty)"),
        ("finite(GUEST)", "finite GUEST"),
        ("0‥limit", "[0, limit]"),
        ("0‥limit", "{0..limit}"),
        ("open ∈ BOOL", "open ∈ bool"),
        ("rooms → STATE", "rooms -> STATE"),
        ("FALSE ⇒ count", "FALSE -> count"),
        ("∀r·r", "∀r r"),
        ("∀r·r ∈ rooms ⇒", "∀r ∈ rooms ·"),
        ("state(r) ∈", "state(r ∈"),
        ("0 ≤ count ∧ count ≤ 1", "0 ≤ count ≤ 1"),
        ("(state(room) = clean ∨ open = TRUE)", "state(room) = clean ∨ open = TRUE"),
        ("bool(open = FALSE)", "not open"),
        ("state ≔ rooms × {clean}", "∀r·r ∈ rooms ⇒ state(r) ≔ clean"),
        ("state ≔ state <+ (rooms × {clean})", "∀r·r ∈ rooms ⇒ state(r) = clean"),
    ],
)
def test_a_slip_with_one_reading_is_mended_in_place(prover, right, wrong):
    assert_mended(prover, right, wrong, "syntax")


def test_two_readings_that_both_prove_are_both_offered(prover):
    text = draft("count ≤ 0", "count = 0 ∧ open = TRUE ∨ keys = 1").replace("keys = 1", "1 > count")
    cause = analyse(task_for(prover, text)).found[0]
    assert {remedy.edits[1].text for remedy in cause.remedies} == {
        "(count = 0 ∧ open = TRUE) ∨ 1 > count",
        "count = 0 ∧ (open = TRUE ∨ 1 > count)",
    }
    assert all(remedy.doubts for remedy in cause.remedies)


def test_a_name_that_looks_like_another_is_a_rival_to_another_sign(prover):
    cause = analyse(task_for(prover, draft("guest ∉ guests", "guests ∉ guests"))).found[0]
    assert cause.remedies[0].edits[1].text == "guest ∉ guests"


def test_what_the_author_wrote_draws_no_objection_but_half_of_its_mending_does(prover):
    text = draft("@act1 open ≔ bool(open = FALSE)", "@act1 open = open")
    task = task_for(prover, text)
    gone, added = analyse(task).found[0].remedies[0].edits
    assert added.text == "open ≔ open"
    assert not task.judge([gone, added]).objections
    assert task.judge([gone]).objections


@pytest.mark.parametrize("save", [save_as_rodin, save_as_text])
@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("{guest} @act2 count ≔ count + 1", "{guest}; count ≔ count + 1"),
        ("rooms ⊆ ROOM", "rooms ∈ ROOM"),
        ("@grd2 room", "@grd1 room"),
        ("variables guests count open", "variables guests cuont open"),
        ("arrive any guest", "arrive"),
        ("leave extends leave then @act4", "leave then @act1"),
        ("leave extends leave", "leave extends Leave"),
    ],
)
def test_a_remedy_can_be_written(prover, tmp_path, save, right, wrong):
    save(parse_project_text(draft(right, wrong)), tmp_path)
    files = load_project(tmp_path)
    found = search_repair(RepairTask(Checker(prover), files.project), budget=600)
    assert found.best.clean
    files.write(found.best.project)
    assert meaning(load_project(tmp_path).project) == meaning(parse_project_text(HOTEL))


def test_a_guess_is_in_doubt(prover):
    assert_mended(prover, "TRUE ∧ count", "TRUE count", "syntax", sure=False)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("@act5 keys", "@act1 keys"),
        ("@act3 keys", "@grd1 keys"),
        ("@grd3 keys", "@grd1 keys"),
        ("@grd2 room", "@grd1 room"),
        ("@inv3", "@inv1"),
        ("@inv5", "@sweep"),
        ("@axm2", "@axm1"),
    ],
)
def test_a_clashing_label_gives_way(prover, right, wrong):
    assert_mended(prover, right, wrong, "label")


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("variables guests count open", "variables guests open"),
        ("variables guests count open", "variables guests cuont open"),
        ("count open state keys", "count state keys"),
        ("state keys", "state"),
        ("rooms limit clean", "rooms clean"),
        ("limit clean dirty", "limit dirty"),
        ("any guest room", "any room"),
        ("any guest room", "any guest"),
        ("arrive any guest", "arrive"),
    ],
)
def test_a_name_is_declared_where_it_was_meant(prover, right, wrong):
    assert_mended(prover, right, wrong, "declaration")


@pytest.mark.parametrize(
    ("right", "wrong", "sure"),
    [
        ("toggle refines switch", "toggle", True),
        ("toggle refines switch", "toggle refines swich", True),
        ("toggle refines switch", "toggle refines sweep", False),
        ("leave extends leave", "leave", True),
        ("sweep extends sweep", "sweep", True),
        ("leave extends leave", "leave refines leave", True),
        ("leave extends leave then @act4", "leave refines leave then @act1", True),
        ("leave extends leave", "leave extends Leave", True),
        ("leave extends leave", "leave extends arrive", True),
        ("INITIALISATION extends INITIALISATION", "INITIALISATION", True),
        ("toggle refines switch where @grd1", "toggle extends switch where @grd1", False),
    ],
)
def test_an_event_is_linked_to_the_one_that_it_refines(prover, right, wrong, sure):
    assert_mended(prover, right, wrong, "refines", sure=sure)


@pytest.mark.parametrize(
    "lost",
    ["@grd1 guest ∉ guests", "@inv1 guests ⊆ GUEST", "@grd1 keys = limit", "@act5 keys ≔ limit"],
)
def test_a_lost_clause_is_no_slip(prover, lost):
    kinds = {cause.kind for cause in analyse(task_for(prover, draft(lost, ""))).found}
    assert kinds.isdisjoint({"syntax", "label", "declaration", "refines"})


def test_a_variable_that_is_never_initialised_starts_like_its_sibling(prover):
    text = """machine m variables lamp1 invariants @i lamp1 : BOOL @j lamp2 : BOOL events
      event INITIALISATION then @act1 lamp1 := TRUE end
      event dim then @act1 lamp2 := FALSE end end"""
    found = search_repair(task_for(prover, text), budget=600)
    assert [edit.quoted for edit in found.best.edits] == ["lamp2", "@act2 lamp2 := TRUE"]
    assert found.doubts


@pytest.mark.parametrize(
    ("axioms", "lost", "guard"),
    [
        ("@a fst ∈ ℕ @b lst ∈ ℕ @c fst ≤ lst", "fst", "fst > 0"),
        ("@a brake_rate ∈ ℕ @b lst ∈ ℕ @c lst ≤ 9", "brake_rate", "lst > 0"),
        ("@a lsts ∈ ℕ @b lst ∈ ℕ", "lsts", "lst > 0"),
    ],
)
def test_a_lost_constant_is_not_taken_for_one_like_it(prover, axioms, lost, guard):
    text = f"""context c constants lst axioms {axioms} end
      machine m sees c events event INITIALISATION end event e where @g {guard} end end"""
    (cause,) = analyse(task_for(prover, text)).found
    assert [(edit.kind, edit.label) for edit in cause.remedies[0].edits] == [("constant", lost)]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("∀k·k ⊆ S ∧ k ≠ root ⇒ k ∈ dom(f)", "∀k·k ∈ S ∧ k ≠ root ⇒ k ∈ dom(f)"),
        ("f = f ∪ root ↦ 1", "f = f ∪ {root ↦ 1}"),
    ],
)
def test_a_type_error_is_mended_in_its_clause_if_the_typings_are_right(prover, wrong, right):
    text = f"context c sets S constants root f axioms @a root ∈ S @b f ∈ S → ℕ @c {wrong} end"
    (cause,) = analyse(task_for(prover, text)).found
    assert cause.remedies[0].edits[1].text == right


def test_several_slips_make_one_sure_repair(prover):
    text = draft("state keys", "state", draft("open ∈ BOOL", "open ∈ bool"))
    text = draft("toggle refines switch", "toggle", draft("@act3 keys ≔", "@act1 keys =", text))
    found = search_repair(task_for(prover, text), budget=600)
    assert (found.best.clean, found.doubts) == (True, [])
    assert meaning(found.best.project) == meaning(parse_project_text(HOTEL))


def test_an_invariant_with_a_prime_becomes_guards(prover):
    text = """machine m variables held level invariants
      @i held ∈ BOOL @j level ∈ 0‥3 @k held = TRUE ⇒ level' = level events
      event INITIALISATION then @a held ≔ FALSE @b level ≔ 0 end
      event hold then @a held ≔ TRUE end
      event move then @a level :∈ 0‥3 end end"""
    task = task_for(prover, text)
    found = search_repair(task, budget=600)
    gone, guard = found.best.edits
    assert (gone.label, guard.event, guard.text) == ("k", "move", "held = FALSE")
    assert found.best.clean
    assert found.doubts
    assert task.judge([gone]).objections


@pytest.mark.parametrize(
    ("action", "meant", "sure"),
    [
        ("room ≔ room ∖ {g}", "room ≔ {g} ⩤ room", True),
        ("dirty ≔ dirty ∪ {g}", "dirty ≔ dirty ∪ {room(g)}", False),
    ],
)
def test_a_key_is_not_taken_for_its_pair_or_its_value(prover, action, meant, sure):
    text = f"""context c sets GUEST ROOM end
    machine m sees c variables room dirty invariants @i room ∈ GUEST ⇸ ROOM @j dirty ⊆ ROOM
    events event INITIALISATION then @a room, dirty ≔ ∅, ∅ end
      event come any g r where @g g ∈ GUEST @h r ∈ ROOM then @a room(g) ≔ r end
      event go any g where @g g ∈ dom(room) then @a {action} end end"""
    (cause,) = analyse(task_for(prover, text)).found
    assert cause.remedies[0].edits[-1].text == meant
    assert bool(cause.remedies[0].doubts) is not sure
