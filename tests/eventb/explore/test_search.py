import pytest

from eventb.evaluator import evaluate
from eventb.explore import Instance, Occurrences, instances_of, ordinary_events, sample
from eventb.explore.engine.frontiers import ByDistance
from eventb.explore.engine.search import Bounds, Search
from eventb.explore.engine.system import slice_for, system_of
from eventb.pog import obligations
from tests.eventb.explore.machines import context, event, garage, machine, sound, split_garage


def walk(text, constants=(), states=500, **options):
    system = system_of(sound(text).machines["m"])
    search = Search(system, Instance(dict(constants)), Bounds(states), **options)
    return search, [visit.state for visit in search if visit.state is not None]


def test_a_finite_machine_is_exhausted():
    search, states = walk(garage(), {"cap": 3})
    assert (sorted(states), search.exhausted) == ([(0,), (1,), (2,), (3,)], True)


def test_the_bound_counts_states():
    search, states = walk(garage(""), {"cap": 3}, states=7)
    assert (len(states), search.exhausted) == (7, False)


def test_actions_happen_at_once():
    swap = event("swap", actions="x, y ≔ y, x")
    assert walk(machine("x y", "x ∈ ℕ ;; y ∈ ℕ", "x ≔ 1 ;; y ≔ 2", swap))[1] == [(1, 2), (2, 1)]


def test_by_distance_a_trace_is_the_shortest():
    events = event("one", "n < 20", "n ≔ n + 1"), event("five", "n < 20", "n ≔ n + 5")
    search, _ = walk(machine("n", "n ∈ ℕ", "n ≔ 0", *events), order=ByDistance())
    assert search.trace((11,)).summary() == "INITIALISATION, one, five ×2"


@pytest.mark.parametrize(
    ("guard", "reached"),
    [
        ("k ∈ ℕ1 ;; n + k ≤ 5", range(6)),
        ("k ∈ ℕ1 ;; 5 − k − n ≥ 0", range(6)),
        ("k > 1 ;; n + k ∈ 0 ‥ 5", [0, 2, 3, 4, 5]),
        ("k < 0 ;; 2 + (n + k) ∈ ℕ", [-2, -1, 0]),
        ("n − (1 − k) = 3", [0, 4]),
    ],
)
def test_a_bound_on_a_sum_lets_a_parameter_be_listed(guard, reached):
    search, states = walk(machine("n", "n ∈ ℤ", "n ≔ 0", event("add", guard, "n ≔ n + k", "k")))
    assert (sorted(n for (n,) in states), search.exhausted) == (list(reached), True)


@pytest.mark.parametrize(
    "step",
    [
        event("sampled", "k ∈ ℕ", "n ≔ k", "k"),
        event("chosen", actions="n :∈ ℕ"),
        event("ill_defined", actions="n ≔ 1 ÷ (n − 2)"),
        event("ill_guarded", "1 ÷ (n − 2) = 0", "n ≔ 3"),
        event("exploding", actions="n ≔ n ∗ n"),
    ],
)
def test_a_search_that_left_steps_out_is_not_exhaustive(step):
    search, states = walk(machine("n", "n ∈ ℕ", "n ≔ 2", step))
    assert (2,) in states
    assert not search.exhausted


def test_a_parameter_without_effect_need_not_be_listed():
    step = event("ping", "k ∈ ℕ", "n ≔ 1 − n", "k")
    assert walk(machine("n", "n ∈ ℕ", "n ≔ 0", step))[0].exhausted


def test_an_infinite_set_can_be_a_value():
    take = event("take", "k ∈ free ;; k < 2", "free ≔ free ∖ {k}", "k")
    search, states = walk(machine("free", "free ⊆ ℕ", "free ≔ ℕ", take))
    assert (len(states), search.exhausted) == (4, True)


def test_remembered_moves_do_not_carry_a_search_further():
    grow = event("grow", "k ∈ 1 ‥ 60", "s ≔ s ∪ {k}", "k")
    system = system_of(sound(machine("s", "s ⊆ ℕ", "s ≔ ∅", grow)).machines["m"])
    instance = Instance({})
    first, second = ([v.state for v in Search(system, instance, Bounds(200))] for _ in range(2))
    assert first == second
    assert len(first) < 200  # the work ran out before the states did


def test_a_deep_event_is_found_among_many_idle_switches():
    names = [f"s{i}" for i in range(14)]
    flips = [event(f"flip_{s}", actions=f"{s} ≔ 1 − {s}") for s in names]
    steps = [event(f"go{i}", f"pc = {i} ;; {names[i % 14]} = 1", "pc ≔ pc + 1") for i in range(20)]
    start = " ;; ".join(f"{name} ≔ 0" for name in (*names, "pc"))
    typing = " ;; ".join(f"{name} ∈ ℕ" for name in (*names, "pc"))
    checked = sound(machine(" ".join([*names, "pc"]), typing, start, *flips, *steps)).machines["m"]
    assert Occurrences(checked, ordinary_events(checked)).glance() == []


def test_a_slice_keeps_what_the_guards_depend_on():
    events = (
        event("feed", "on = TRUE", "x ≔ y ;; log ≔ log + 1"),
        event("tick", actions="log ≔ log + 1"),
        event("test", "x = 1"),
    )
    typing, start = "x ∈ ℕ ;; y ∈ ℕ ;; on ∈ BOOL ;; log ∈ ℕ", "x, y, on, log ≔ 0, 1, TRUE, 0"
    checked = sound(machine("x y on log", typing, start, *events)).machines["m"]
    system = slice_for(checked, [checked.events["test"]])
    assert system.variables == ("x", "y", "on")
    assert [rule.label for rule in system.rules] == ["feed", "test"]


def test_instances_satisfy_the_axioms_and_include_the_smallest():
    text = context("cap f", "cap ∈ ℕ1 ;; f ∈ 1 ‥ cap ↣ S", "S") + machine(
        "", "", "", head="m sees c"
    )
    project = sound(text)
    instances = [each.values for each in instances_of(project.machines["m"]).usual()]
    axioms = project.contexts["c"].axioms
    assert all(evaluate(axiom.formula, values) for axiom in axioms for values in instances)
    assert min(values["cap"] for values in instances) == 1 < max(v["cap"] for v in instances)


def test_a_sample_has_the_vanished_variables_without_a_gluing_invariant():
    found = sample(sound(split_garage(gluing="")).machines["r"])
    assert found.exhausted
    assert all(state["n"] == state["a"] + state["b"] <= state["cap"] for state in found.states)
    assert {step.event for step in found.transitions} == {
        "INITIALISATION",
        "enter",
        "park",
        "leave",
    }


def test_a_witness_gives_the_abstract_parameter():
    text = machine("n", "n ∈ ℕ", "n ≔ 0", event("add", "k ∈ 1 ‥ 9 ;; n < 4", "n ≔ n + k", "k"))
    add = event("add refines add", "h < 2", "h ≔ h + 1", witnesses="@k k = 2")
    found = sample(
        sound(text + machine("h", "h ∈ ℕ", "h ≔ 0", add, head="r refines m")).machines["r"]
    )
    assert [(state["h"], state["n"]) for state in found.states] == [(0, 0), (1, 2), (2, 4)]


def test_a_sample_lists_a_faulty_step_and_stops_there():
    found = sample(sound(garage("")).machines["m"])
    assert all(state["n"] <= state["cap"] for state in found.states)
    faulty = [step for step in found.transitions if not step.lawful]
    assert faulty
    assert all(step.event == "enter" and step.before["n"] == step.before["cap"] for step in faulty)


def test_a_watched_po_makes_a_step_faulty_though_the_invariants_hold():
    refined = event("enter refines enter", "", "n ≔ n + 1")
    text = garage("n < 1") + machine("n", "", "n ≔ 0", refined, head="r refines m sees c")
    project = sound(text)
    watched = [po for po in obligations(project, "r") if po.kind == "GRD"]
    assert max(state["n"] for state in sample(project.machines["r"]).states) > 1
    assert max(state["n"] for state in sample(project.machines["r"], watched=watched).states) == 1
