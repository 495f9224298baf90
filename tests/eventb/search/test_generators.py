"""Each generator by itself: what it offers and what it rules out, in whatever order."""

import pytest

from eventb.formula import size
from eventb.repair.budget import Budget
from eventb.search import tuning
from eventb.search.generators.compound_guards import disjunctions
from eventb.search.generators.guard_sources import GuardSources
from eventb.search.generators.guards import Guards
from eventb.search.generators.retyping import parameter_typings
from eventb.search.generators.stages import stages
from eventb.search.generators.weakening import weakenings
from eventb.search.machine_search import find_faults
from eventb.search.ranking.candidates import Placement
from eventb.static import errors_of, try_edits
from tests.eventb.repair.models import task_for
from tests.eventb.search.sites import clause_at, samples_of, site_of, tight

PLANE = {"x": range(4), "y": range(4)}


def model(step, invariant="x + y ≥ 0", others=""):
    return f"""machine m variables x y invariants @i x ∈ ℕ @j y ∈ ℕ @k {invariant} events
      event INITIALISATION then @a x ≔ 0 @b y ≔ 0 end  event step {step} end  {others} end"""


def sampled(text, **ranges):
    return samples_of(site_of(text, "step"), **(ranges or PLANE))


def guards(text):
    samples = sampled(text)
    return Guards(GuardSources(samples, samples.failing))


def offered(candidates):
    return {tight(*each.clauses): each for each in candidates}


def staged(samples):
    families = (f for _, stage in stages(samples, list(samples.failing), None) for f in stage())
    return [candidate for family in families for candidate in family.candidates()]


def test_a_guard_shuts_out_every_failure_and_the_weakest_is_known():
    found = offered(guards(model("then @a x ≔ x − 1")).single())
    assert found["x>0"].is_weakest and not found["x>y"].is_weakest
    assert found["x>0"].meaning != found["x>y"].meaning
    assert not {"y>0", "x≥y", "x<0"} & found.keys()


def test_a_guard_is_borrowed_from_another_event():
    other = "event other where @g x ∗ x > y + 2 then @a y ≔ 0 end"
    assert "x∗x>y+2" in offered(guards(model("then @a x ≔ x − 1", others=other)).single())
    assert "x∗x>y+2" not in offered(guards(model("then @a x ≔ x − 1")).single())


def test_a_stricter_guard_may_take_the_place_of_the_present_one():
    found = offered(guards(model("where @g x ≥ y then @a x ≔ x − y − 1")).single())
    assert (found["x>y"].placement, found["x>y"].replaces) == (Placement.SHARPENS, "g")


def test_two_failures_get_a_conjunction():
    generator = guards(model("then @a x ≔ x − 1 @b y ≔ y − 1"))
    assert not any(each.is_weakest for each in generator.single())
    assert {"x>0;y>0", "y>0;x>0"} & offered(generator.compound()).keys()


def test_a_disjunction_is_offered_where_no_simple_guard_allows_all():
    samples = sampled(model("then @a x ≔ x − 1", "x > 0 ∨ y > 0"))
    safe = [clause_at(samples.site, text) for text in ("x > 1", "x > 0 ∧ y > 0", "x > 2")]
    found = disjunctions(safe, samples, size)
    assert tight(found[0]) == "x>1∨(x>0∧y>0)" and len(found) == 3
    assert disjunctions([*safe, found[0]], samples, size) == []


def test_an_action_keeps_the_pos_true_in_every_state():
    samples = sampled(model("then @a x ≔ x + 1", "y = 2 ∗ x"), x=[0], y=[0])
    for x in range(1, 9):
        samples.add({"x": x, "y": 2 * x})
    added = offered(each for each in staged(samples) if each.placement is Placement.ADDS)
    assert {"y≔y+2", "y≔2∗(x+1)"} & added.keys() and "y≔y+1" not in added
    assert {each.kind for each in added.values()} == {"action"}


def test_several_actions_are_offered_together():
    text = """machine m variables x y invariants @i x ∈ ℕ @j y = x + 1 events
      event INITIALISATION end end"""
    samples = samples_of(site_of(text, "INITIALISATION"))
    assert "x≔0;y≔1" in offered(staged(samples))


@pytest.mark.parametrize(
    ("step", "label", "right"),
    [
        ("where @g x ≥ 0 then @a x ≔ x − 1", "a", "x≔x+1"),
        ("where @g x = 0 then @a x ≔ x − 1", "g", "x≠0"),
    ],
)
def test_a_near_miss_is_offered_in_the_place_of_a_clause(step, label, right):
    found = offered(each for each in staged(sampled(model(step))) if each.rewrites)
    assert (found[right].replaces, found[right].traits["near_miss"]) == (label, 1)


def test_a_weakening_is_the_nearest_invariant_that_holds(prover):
    task = task_for(prover, model("where @g x < 3 then @a x ≔ x + 1", "x < 3"))
    fix = next(weakenings(find_faults(task, task.judge(()), "m"), Budget(600)))
    assert [(edit.op, edit.text.replace(" ", "")) for edit in fix.edits] == [
        ("remove", "x<3"),
        ("add", "x≤3"),
    ]


def test_a_parameter_with_no_type_gets_a_placeholder():
    checked = site_of(model("any k then @a x ≔ k"), "step").checked
    (edit,) = parameter_typings(checked, errors_of(checked), lambda _: "")
    assert (edit.event, edit.label, edit.text.replace(" ", "")) == ("step", "grd1", "k∈ℤ")
    assert not errors_of(try_edits(checked, [edit])[0])


def test_a_solver_call_for_states_that_runs_out_of_time_is_noted(monkeypatch):
    samples = sampled(model(""))
    samples.solve([], 1)
    assert not samples.budget.ran_short
    monkeypatch.setattr(tuning, "SAMPLING_SECONDS", 0.0)
    samples.solve([], 1)
    assert samples.budget.ran_short
