"""Each test plants a fault in a correct model, and expects the author's clause back."""

import pytest

from eventb.formats import parse_project_text
from eventb.formula import to_text
from eventb.prover import Prover, ProverSettings
from eventb.repair import Checker, Outcome, RepairTask
from eventb.search import search_repair
from tests.eventb.repair.models import DOCK, KILN, LIBRARY, changed, task_for


def tight(edits):
    signs = {"add": "+", "remove": "-"}
    return sorted(f"{e.event or e.machine} {signs[e.op]}{e.text.replace(' ', '')}" for e in edits)


def repaired(prover, text, **options):
    best = search_repair(task_for(prover, text, **options), budget=600).best
    assert best.clean
    return tight(best.edits)


@pytest.mark.parametrize(
    ("model", "deleted", "expected"),
    [
        (DOCK, "where @grd1 ships < berths", "arrive +ships<berths"),
        (DOCK, "where @grd1 ships > 0", "depart +ships>0"),
        (DOCK, "where @grd1 full + empty < berths", "arrive +full+empty<berths"),
        (DOCK, "@act2 empty ≔ empty + 1", "unload +empty≔empty+1"),
        (DOCK, "then @act1 full ≔ full + 1", "arrive +full≔full+1"),
        (DOCK, "@act2 empty ≔ 0", "INITIALISATION +empty≔0"),
        (LIBRARY, "@grd3 rating(b) ≤ age(r)", "lend +rating(b)≤age(r)"),
        (LIBRARY, "@grd1 b ∈ shelf", "lend +b∈shelf"),
        (LIBRARY, "where @grd1 b ∈ binding", "reshelve +b∈binding"),
        (LIBRARY, "@act1 loans ≔ {b} ⩤ loans", "take_back +loans≔{b}⩤loans"),
        (LIBRARY, "@act2 loans(b) ≔ r", "lend +loans(b)≔r"),
    ],
)
def test_a_deleted_clause_comes_back(prover, model, deleted, expected):
    assert repaired(prover, changed(model, deleted, "")) == [expected]


@pytest.mark.parametrize(
    ("model", "right", "wrong", "event"),
    [
        (DOCK, "ships < berths", "ships ≤ berths", "arrive"),
        (DOCK, "empty ≔ empty + 1", "empty ≔ empty − 1", "unload"),
        (LIBRARY, "b ∈ binding", "b ∉ binding", "reshelve"),
        (LIBRARY, "b ∈ binding", "b ∈ Binding", "reshelve"),
    ],
)
def test_a_wrong_clause_is_replaced_in_its_place(prover, model, right, wrong, event):
    task = task_for(prover, changed(model, right, wrong))
    best = search_repair(task, budget=600).best
    assert best.clean
    assert best.project == task_for(prover, model).project
    assert {edit.event for edit in best.edits} == {event}


def test_forgotten_primes_are_put_in(prover):
    text = changed(LIBRARY, "binding ≔ binding ∪ {b}", "binding :∣ binding = binding ∪ {b}")
    assert repaired(prover, text) == [
        "take_back +binding:∣binding'=binding∪{b}",
        "take_back -binding:∣binding=binding∪{b}",
    ]


def test_an_unprimed_membership_becomes_the_least_change(prover):
    text = changed(LIBRARY, "binding ≔ binding ∖ {b}", "binding :∣ b ∉ binding")
    assert repaired(prover, text) == [
        "reshelve +binding≔binding∖{b}",
        "reshelve -binding:∣b∉binding",
    ]


def test_a_missing_guard_is_likelier_than_a_wrong_action(prover):
    text = """machine road variables north east invariants @i north ∈ ℕ @j east ∈ ℕ events
      event INITIALISATION then @a north ≔ 0 @b east ≔ 0 end
      event come then @a north ≔ north + 1 end  event go then @a north ≔ north − 1 end
      event enter then @a east ≔ east + 1 end  event leave then @a east ≔ east − 1 end end"""
    assert repaired(prover, text) == ["go +north>0", "leave +east>0"]


def test_a_guard_missing_from_two_machines_is_added_to_both(prover):
    text = changed(DOCK, "where @grd1 ships < berths", "", "where @grd1 full + empty < berths", "")
    assert repaired(prover, text) == ["arrive +full+empty<berths", "arrive +ships<berths"]


def test_two_faults_in_one_event(prover):
    text = changed(LIBRARY, "@grd3 rating(b) ≤ age(r)", "", "@act1 shelf ≔ shelf ∖ {b}", "")
    assert repaired(prover, text) == ["lend +rating(b)≤age(r)", "lend +shelf≔shelf∖{b}"]


def test_an_empty_initialisation_is_filled(prover):
    text = changed(LIBRARY, "then @act1 shelf ≔ BOOK @act2 loans ≔ ∅ @act3 binding ≔ ∅", "")
    edits = repaired(prover, text)
    assert [edit.split("+")[1].split("≔")[0] for edit in edits] == ["binding", "loans", "shelf"]


def test_one_invariant_is_preferred_to_a_guard_in_each_event(prover):
    (edit,) = repaired(prover, changed(KILN, "@inv4 heat = TRUE ⇒ door = FALSE", ""))
    assert edit in ("kiln +heat=TRUE⇒door=FALSE", "kiln +door=TRUE⇒heat=FALSE")


def test_a_gluing_invariant_is_found_again(prover):
    (edit,) = repaired(prover, changed(DOCK, "@inv3 ships = full + empty", ""))
    assert edit.startswith("quay +")
    assert {frozenset(side.split("+")) for side in edit[6:].split("=")} == {
        frozenset({"ships"}),
        frozenset({"full", "empty"}),
    }


def test_a_variable_gets_its_type_back(prover):
    assert repaired(prover, changed(LIBRARY, "@inv2 loans ∈ BOOK ⇸ READER", "")) == [
        "desk +loans∈BOOK⇸READER"
    ]


def test_an_invariant_goes_before_the_theorem_that_needs_it(prover):
    text = """machine m variables x y
    invariants @inv1 x ∈ ℕ @inv2 y ∈ ℤ theorem @thm1 y ≥ 0
    events
      event INITIALISATION then @a1 x ≔ 0 @a2 y ≔ 0 end
      event up then @a1 x ≔ x + 1 @a2 y ≔ y + 1 end
      event down where @g1 x > 0 then @a1 x ≔ x − 1 @a2 y ≔ y − 1 end
    end"""
    best = search_repair(task_for(prover, text), budget=600).best
    assert best.clean
    assert [(edit.kind, edit.before) for edit in best.edits] == [("invariant", "thm1")]


def test_too_strong_an_invariant_is_only_offered_for_weakening(prover):
    text = changed(DOCK, "@inv1 ships ∈ ℕ", "@inv1 ships ∈ ℕ1", "berths ∈ ℕ1", "berths = 0")
    found = search_repair(task_for(prover, text, pos=["port/INITIALISATION/inv1/INV"]), budget=600)
    assert (found.best.outcome, found.best.edits) == (Outcome.INDIFFERENT, ())
    assert tight(found.alternatives[0].edits) == ["port +ships∈ℕ", "port -ships∈ℕ1"]


def test_a_universal_invariant_is_offered_for_fewer_elements(prover):
    text = changed(LIBRARY, "∀x·x ∈ dom(loans) ⇒ rating", "∀x·rating")
    found = search_repair(task_for(prover, text), budget=600, alternatives=3)
    offered = [tight(each.edits)[0] for each in found.alternatives]
    assert "desk +∀x·x∈dom(loans)⇒rating(x)≤age(loans(x))" in offered


def test_a_fault_in_a_context_is_explained_and_left(prover):
    text = changed(DOCK, "@axm1 berths ∈ ℕ1", "@axm1 berths ∈ ℕ1 theorem @thm1 berths < 1")
    found = search_repair(task_for(prover, text))
    assert found.best.edits == ()
    assert "only a change to the context would close harbour/thm1/THM" in found.notes[0]


def test_a_correct_project_is_left_alone(prover):
    found = search_repair(task_for(prover, LIBRARY), alternatives=2)
    assert (found.best.outcome, found.best.edits, found.alternatives) == (Outcome.UNNEEDED, (), [])


def test_alternatives_differ_and_close_the_targets_too(prover):
    task = task_for(prover, changed(KILN, "@grd3 hot = FALSE", ""))
    found = search_repair(task, budget=600, alternatives=3)
    repairs = [found.best.edits, *(each.edits for each in found.alternatives)]
    assert len({tuple(tight(edits)) for edits in repairs}) == len(repairs) > 1
    assert all(task.judge(edits).outcome is Outcome.SOLVED for edits in repairs)
    assert all(each.reason for each in found.alternatives)


def test_a_stricter_guard_that_small_states_do_not_tell_apart_is_an_alternative(prover):
    text = """context c sets ROOM constants door hall axioms
      @a door ∈ ROOM ↔ ROOM @b door = door∼ @c door ∩ id = ∅ @d hall ∈ ROOM
      @e ROOM ∖ {hall} ⊆ door[{hall}] end
    machine a sees c variables at invariants @i at ∈ ROOM events
      event INITIALISATION then @a at ≔ hall end
      event go any r where @g at ≠ r then @a at ≔ r end end
    machine b refines a sees c variables at events
      event INITIALISATION then @a at ≔ hall end
      event go refines go any r where @t r ∈ ROOM then @a at ≔ r end end"""
    found = search_repair(task_for(prover, text), budget=600, alternatives=3)
    repairs = [tight(found.best.edits), *(tight(each.edits) for each in found.alternatives)]
    assert ["go +at≠r"] in repairs
    assert ["go +at↦r∈door"] in repairs or ["go +r↦at∈door"] in repairs


def test_a_spent_budget_gives_the_model_back_and_says_so(prover):
    found = search_repair(task_for(prover, changed(KILN, "@grd3 hot = FALSE", "")), budget=0)
    assert found.best.edits == ()
    assert "ran out of time" in found.notes[-1]


def test_the_repair_does_not_depend_on_how_things_are_named(prover):
    text = changed(LIBRARY, "@act2 binding ≔ binding ∪ {b}", "")
    names = {"binding": "a", "shelf": "zz", "loans": "q7", "take_back": "e", "@act": "@x"}
    expected = repaired(prover, text)
    for old, new in names.items():
        text, expected = text.replace(old, new), [each.replace(old, new) for each in expected]
    assert repaired(prover, text) == expected


TABLE = """context c sets ROW COLUMN end
  machine sheet sees c variables cells pending row column
    invariants @i cells ∈ ROW → (COLUMN → BOOL) @j pending ∈ BOOL @k row ∈ ROW @l column ∈ COLUMN
    events
    event INITIALISATION then @a cells ≔ ROW × {COLUMN × {FALSE}} @b pending ≔ FALSE
      @c row :∈ ROW @d column :∈ COLUMN end
    event mark any r k where @g pending = FALSE @h r ∈ ROW @i k ∈ COLUMN
      then @a cells(r) ≔ cells(r) <+ {k ↦ TRUE} @b pending ≔ TRUE @c row ≔ r @d column ≔ k end
    event settle where @g pending = TRUE then @a pending ≔ FALSE end end
  machine lazy refines sheet sees c variables stored pending row column
    invariants @i stored ∈ ROW → (COLUMN → BOOL) @j pending = FALSE ⇒ cells = stored
      @k pending = TRUE ⇒ cells = stored <+ {row ↦ stored(row) <+ {column ↦ TRUE}}
    events
    event INITIALISATION then @a stored ≔ ROW × {COLUMN × {FALSE}} @b pending ≔ FALSE
      @c row :∈ ROW @d column :∈ COLUMN end
    event mark refines mark any r k where @g pending = FALSE @h r ∈ ROW @i k ∈ COLUMN
      then @b pending ≔ TRUE @c row ≔ r @d column ≔ k end
    event settle refines settle where @g pending = TRUE then @a pending ≔ FALSE end end"""


def test_a_gluing_invariant_under_a_condition_gives_the_action(prover):
    [edit] = repaired(prover, TABLE)
    assert edit == "settle +stored(row)≔stored(row)\ue103{column↦TRUE}"


def test_a_quantified_gluing_invariant_gives_the_action(prover):
    text = """context c sets KEY end
      machine m0 sees c variables low out invariants @i low ∈ KEY → ℤ @j out ∈ ℤ events
        event INITIALISATION then @a low ≔ KEY × {0} @b out ≔ 0 end
        event raise any k where @g k ∈ KEY then @a low(k) ≔ low(k) + 1 end
        event read any k where @g k ∈ KEY then @a out ≔ low(k) end end
      machine m1 refines m0 sees c variables a b out
        invariants @i a ∈ KEY → ℤ @j b ∈ KEY → ℤ @k ∀x· x ∈ KEY ⇒ low(x) = 7 ∗ a(x) + b(x) events
        event INITIALISATION then @a a ≔ KEY × {1} @b out ≔ 0 @c b ≔ KEY × {−7} end
        event raise refines raise any k where @g k ∈ KEY then @a b(k) ≔ b(k) + 1 end
        event read refines read any k where @g k ∈ KEY end end"""
    assert repaired(prover, text) == ["read +out≔7∗a(k)+b(k)"]


def test_one_lost_guard_typed_several_parameters(prover):
    text = """context c sets A B end
      machine m sees c variables open taken last
      invariants @i open ⊆ A @j taken ⊆ open @k last ∈ B events
      event INITIALISATION then @a open ≔ ∅ @b taken ≔ ∅ @c last :∈ B end
      event offer any x where @g x ∈ A then @a open ≔ open ∪ {x} end
      event take any x y then @a taken ≔ taken ∪ {x} @b last ≔ y end end"""
    assert repaired(prover, text) == ["take +y∈B∧x∈open"]


CUBES = """machine m0 variables n invariants @i n ∈ ℕ1 events
    event INITIALISATION then @a n ≔ 1 end  event grow then @a n ≔ n + 1 end end
  machine m1 refines m0 variables n
    invariants @euler ∀a,b· a ∈ ℕ1 ∧ b ∈ ℕ1 ⇒ a∗a∗a + b∗b∗b ≠ n∗n∗n events
    event INITIALISATION then @a n ≔ 1 end  event grow refines grow end end"""
EULER = ("m1", "grow/euler/INV")
"""True, too hard for the prover, and no PO at all until `grow` gets its action back."""


class TestAPoThatTheRightClauseLeavesUndecided:
    @pytest.fixture
    def hasty(self):
        with Prover(ProverSettings(timeout=0.5, jobs=1, cache=False)) as prover:
            yield prover

    def test_is_shown_as_an_alternative(self, hasty):
        found = search_repair(task_for(hasty, CUBES), budget=600)
        assert not found.best.clean
        assert tight(found.alternatives[0].edits) == ["grow +n≔n+1"]
        assert found.alternatives[0].reason.endswith("but grow/euler/INV stays undecided")

    def test_does_not_stand_in_the_way_if_it_is_ignored(self, hasty):
        assert repaired(hasty, CUBES, ignore=[EULER]) == ["grow +n≔n+1"]

    @pytest.mark.parametrize("trusted", [True, False])
    def test_nor_if_a_stored_proof_closes_it(self, hasty, trusted):
        class Stored:
            def proves(self, obligation):
                return obligation.key == EULER and "n+1" in to_text(obligation.sequent.goal)

        checker = Checker(hasty, Stored(), trust_stored=trusted)
        best = search_repair(RepairTask(checker, parse_project_text(CUBES)), budget=600).best
        assert (best.clean and tight(best.edits) == ["grow +n≔n+1"]) == trusted


@pytest.mark.parametrize(
    "axiom",
    ["card(SEAT) = 300", "∀n,f· n ∈ ℕ ∧ f ∈ 1‥n ⇸ SEAT ⇒ card(ran(f)) ≤ n"],
    ids=["a large set", "a general law"],
)
def test_an_axiom_that_no_sampled_state_can_meet(axiom):
    text = f"""context c sets SEAT USER axioms @a finite(SEAT) @b {axiom} end
      machine m sees c variables owner free
      invariants @i owner ∈ SEAT ⇸ USER @j partition(SEAT, free, dom(owner)) events
      event INITIALISATION then @a owner ≔ ∅ @b free ≔ SEAT end
      event book any s u where @g s ∈ free @h u ∈ USER
        then @a owner(s) ≔ u @b free ≔ free ∖ {{s}} end
      event cancel any s where @g s ∈ dom(owner) then @a owner ≔ {{s}} ⩤ owner end end"""
    with Prover(ProverSettings(timeout=2, jobs=1, cache=False)) as prover:
        assert repaired(prover, text, unknown=True) == ["cancel +free≔free∪{s}"]


def test_an_action_that_only_another_new_action_calls_for(prover):
    text = """context c sets JOB end
      machine m0 sees c variables todo invariants @i todo ⊆ JOB events
        event INITIALISATION then @a todo ≔ JOB end
        event finish any j where @g j ∈ todo then @a todo ≔ todo ∖ {j} end end
      machine m1 refines m0 sees c variables todo done invariants @i done = JOB ∖ todo events
        event INITIALISATION then @a todo ≔ JOB @b done ≔ ∅ end
        event finish refines finish any j where @g j ∈ todo end end"""
    assert repaired(prover, text) == ["finish +done≔done∪{j}", "finish +todo≔todo∖{j}"]


def test_a_lost_typing_comes_back_as_the_other_events_have_it(prover):
    text = """context c sets USER PAGE end
      machine m sees c variables admins users pages
      invariants @i users ⊆ USER @j admins ⊆ users @k pages ⊆ PAGE events
      event INITIALISATION then @a users, admins :∣ users' = admins' @b pages ≔ ∅ end
      event enrol any by u where @g by ∈ admins @h u ∉ users then @a users ≔ users ∪ {u} end
      event write any by p where @g by ∈ admins @h p ∉ pages then @a pages ≔ pages ∪ {p} end
      event erase any by p where @h p ∈ pages then @a pages ≔ pages ∖ {p} end end"""
    assert repaired(prover, text) == ["erase +by∈admins"]
