"""Each trait by itself: a clause that has it, and one that hasn't. No weight plays a part."""

from functools import cache

import pytest

from eventb.evaluator import compile_assignment
from eventb.search.masks import mask_of
from eventb.search.po_tests import glance
from eventb.search.ranking import TRAITS
from eventb.search.ranking.action_effects import ActionEffect, ActionRewrite
from eventb.search.ranking.candidates import Candidate, Outline, Placement
from eventb.search.ranking.def_use import FreeParameters
from eventb.search.ranking.exploration import Exploration
from eventb.search.ranking.forms import ActionForm, ClauseOrigin, GuardForm, Replacement
from eventb.search.ranking.guard_effects import GuardEffect, GuardRewrite, Steps
from eventb.search.ranking.registry import combined, cost_of, measure
from eventb.search.ranking.similarity import Peers, Surroundings
from eventb.search.ranking.weights import WEIGHTS
from tests.eventb.search.sites import clause_at, samples_of, site_of

SHOP = """context c sets ITEM USER end
  machine top sees c variables n open invariants @i n ∈ ℕ @j open ∈ BOOL events
    event INITIALISATION then @a n ≔ 0 @b open ≔ FALSE end
    event sell where @g n > 0 then @a n ≔ n − 1 end
    event unlock where @g open = FALSE then @a open ≔ TRUE end end
  machine m refines top sees c variables n open stock sold staff alarm day
    invariants @i stock ⊆ ITEM @j sold ⊆ ITEM @k staff ⊆ USER @l day ∈ ℕ
      @m alarm = TRUE ⇒ day > 3 events
    event INITIALISATION then @a stock ≔ ITEM end
    event sell refines sell any i u where @g u ∈ USER @h i ∈ ITEM @k open = TRUE
      then @a sold ≔ sold ∪ {i} end
    event refund any i u where @g u ∈ staff @h i ∈ sold @k open = TRUE
      then @a sold ≔ sold ∖ {i} @b stock ≔ stock ∪ {i} end
    event scrap any i where @g i ∈ ITEM then @a stock ≔ stock ∪ {i} end
    event unlock refines unlock where @g open = FALSE then @a open ≔ TRUE end
    event ring where @g sold ≠ ∅ then @a alarm ≔ TRUE end
    event rest where @g n > 9 end end
  machine low refines m sees c variables n open stock sold staff alarm day events
    event INITIALISATION extends INITIALISATION end
    event sell extends sell where @z day < 7 end end"""
TILL = """machine m variables n bag paid invariants @i n ∈ ℕ @j bag ⊆ ℕ @k paid ∈ BOOL events
    event INITIALISATION then @a n ≔ 0 @b bag ≔ ∅ @c paid ≔ FALSE end
    event put any k where @g k ∈ 0‥3 then @a n ≔ n − 1 @b bag ≔ bag ∪ {k} end
    event also any k where @g k ∈ 0‥3 @h k < 2 then @a n ≔ n − 1 @b bag ≔ bag ∪ {k} end
    event pay any k where @g k ∈ 0‥3 then @a paid ≔ TRUE end end"""
PRICES = """context c sets ITEM constants price tax axioms @a price ∈ ITEM → ℕ @b tax ∈ ITEM → ℕ end
  machine m sees c variables due invariants @i due ∈ ITEM ⇸ ℕ events
    event INITIALISATION then @a due ≔ ∅ end
    event sell any i where @g tax(i) > 0 end end"""
DOOR = """machine m variables n invariants @i n ∈ 0‥3 events
    event INITIALISATION then @a n ≔ 0 end
    event up where @g {} then @a n ≔ n + 1 end
    event down where @g n > 0 ∧ n < 3 then @a n ≔ n − 1 end
    event reset where @g n = 3 then @a n ≔ 0 end end"""


@cache
def shop(event):
    return Surroundings(site_of(SHOP, event))


@cache
def till(event="put", most=3):
    bags = [frozenset(), frozenset({0, 1}), frozenset({2})]
    return samples_of(site_of(TILL, event), n=range(most), bag=bags, paid=[False], k=range(4))


def form(text, event="sell", origin=ClauseOrigin.LISTED):
    model = shop(event)
    kind = ActionForm if "≔" in text or ":∈" in text else GuardForm
    return kind(clause_at(model.site, text), model, origin)


def replaced(text, near=False):
    return Replacement(form(text).clause, shop("sell"), near)


def free(name, event):
    return FreeParameters({shop(event).site.scope[name]}, shop(event).peers)


def guard(text, *idle, **options):
    samples = till(**options)
    site = samples.site
    predicate, actions = clause_at(site, text), [clause_at(site, each) for each in idle]
    kept = mask_of(predicate, samples.good)
    return GuardEffect(predicate, kept, Steps(samples, Peers(site)), actions)


def regarded(old, new):
    return GuardRewrite(clause_at(till().site, old), guard(new), is_neighbour=True)


def priced(text):
    model = Surroundings(site_of(PRICES, "sell"))
    return ActionForm(clause_at(model.site, text), model, ClauseOrigin.LISTED)


def action(text):
    assignment = clause_at(till().site, text)
    results = [tuple(compile_assignment(assignment)(state, glance())) for state in till().enabled]
    return ActionEffect(assignment, tuple(results), till())


def rewrite(old, new, event="put"):
    samples = till(event)
    return ActionRewrite(
        clause_at(samples.site, old), new and action(new), samples, Peers(samples.site)
    )


def run(condition):
    return Exploration(site_of(DOOR.replace("{}", condition), "up"))


def by_origin(origin, text="n > 1"):
    return lambda: (form(text, origin=origin), form(text))


def forms(has, lacks, event="sell"):
    return lambda: (form(has, event), form(lacks, event))


def pair(make, has, lacks):
    return lambda: (make(has), make(lacks))


ADDS = Placement.ADDS
CASES = {
    "guard": lambda: (Outline("guard", ADDS), Outline("action", ADDS)),
    "action": lambda: (Outline("action", ADDS), Outline("guard", ADDS)),
    "more_clauses": lambda: (Outline("guard", ADDS, 2), Outline("guard", ADDS, 1)),
    "replaces": pair(lambda p: Outline("guard", p), Placement.REWRITES, Placement.RETYPES),
    "sharpens": pair(lambda p: Outline("guard", p), Placement.SHARPENS, Placement.REWRITES),
    "new_size": forms("n > 1", "i ∈ sold"),
    "borrowed_size": forms("i ∈ sold", "n > 1"),
    "new_terms": forms("n + day > 0", "n > day"),
    "in_abstract_event": forms("0 < n", "n > 9"),
    "in_refinement": forms("day < 7", "n > 0"),
    "goes_with": forms("u ∈ staff", "sold ≠ ∅"),
    "copies_event": forms("alarm ≔ TRUE", "stock ≔ ∅", "rest"),
    "usual_pattern": forms("i ∈ stock", "i ∉ stock"),
    "completes_pattern": forms("i ∈ stock", "i ∉ stock"),
    "completes_fine_pattern": forms("alarm = FALSE", "day = 4"),
    "from_goal": by_origin(ClauseOrigin.GOAL),
    "last_resort": by_origin(ClauseOrigin.LAST_RESORT, "day :∈ ℕ"),
    "types_as_namesake": by_origin(ClauseOrigin.RETYPING, "u ∈ staff"),
    "patchwork": forms("i ∈ sold ∪ {i}", "i ∈ ITEM"),
    "only_types": forms("i ∈ ITEM", "i ∈ sold ∪ {i}"),
    "opposite_elsewhere": forms("sold = ∅", "sold ≠ ∅"),
    "equation": forms("n = 1", "n ≠ 1"),
    "membership": forms("i ∉ sold", "{i} ⊆ sold"),
    "chooses": forms("day :∈ {1}", "day ≔ 1"),
    "plain_start": forms("day ≔ 0", "day ≔ 1", "INITIALISATION"),
    "near_miss": lambda: (replaced("n > 1", near=True), replaced("n > 1")),
    "turns_round": pair(lambda old: regarded(old, "n > 0"), "n < 0", "n ≥ 0"),
    "revives_event": pair(lambda old: regarded(old, "n > 0"), "n < 0", "n = 1"),
    "frees_steps": pair(lambda old: regarded(old, "n > 0"), "n = 1", "n ≥ 0"),
    "reads_idle_table": pair(priced, "due(i) ≔ price(i)", "due(i) ≔ tax(i)"),
    "drops_usual": pair(replaced, "i ∈ stock", "i ∉ stock"),
    "ignores_parameters": forms("n > 0", "i ∈ stock"),
    "tests_again": forms("open ≠ FALSE", "open = alarm"),
    "tests_aside": forms("day > 0", "n > 0"),
    "tests_untested": forms("day > 0", "n > 0"),
    "tests_old_variables": forms("n > 1", "n > day"),
    "awaits_value": forms("alarm = TRUE", "alarm = FALSE"),
    "type_constrained": lambda: (free("u", "sell"), free("i", "refund")),
    "uses_idle_parameter": forms("staff ≔ {u}", "stock ≔ {i}"),
    "sole_writer": forms("day ≔ 1", "alarm ≔ FALSE"),
    "usually_written": forms("stock ≔ ∅", "day ≔ 1"),
    "written_apart": forms("alarm ≔ FALSE", "stock ≔ ∅"),
    "balances": forms("stock ≔ stock ∖ {i}", "stock ≔ stock ∪ {i}"),
    "unsampled": lambda: (guard("n > 0", most=0), guard("n > 0")),
    "allows_all": pair(guard, "n > 0", "n > 1"),
    "steps_lost": pair(guard, "n > 1", "n > 0"),
    "steps_lost_unasked": lambda: (guard("n > 1", event="pay"), guard("n > 1")),
    "mostly_fails": lambda: (guard("n > 0"), guard("n > 0", event="pay")),
    "undone": pair(guard, "n = 1", "n > 0"),
    "arms_action": pair(guard, "k ∉ bag", "n > 0"),
    "disarms_action": pair(guard, "k ∈ bag", "k ∉ bag"),
    "checks_membership": pair(guard, "k ∉ bag", "bag = ∅"),
    "rearms_action": pair(lambda text: guard(text, "bag ≔ bag ∪ {k}"), "k ∉ bag", "k ∈ bag"),
    "complements_twin": pair(guard, "k ≥ 2", "k = 3"),
    "changes_nothing": pair(action, "paid ≔ bool(n = 0)", "paid ≔ TRUE"),
    "only_patches": pair(action, "paid ≔ bool(n = 0)", "paid ≔ TRUE"),
    "needless_change": pair(action, "paid ≔ TRUE", "paid ≔ bool(n = 0)"),
    "wipes": pair(action, "bag ≔ bag ∖ bag", "bag ≔ ∅"),
    "guts_action": pair(lambda new: rewrite("n ≔ n − 1", new), None, "n ≔ n + 1"),
    "narrows_action": pair(lambda new: rewrite("n :∈ {1, 2}", new), "n ≔ 2", "n ≔ 3"),
    "orphans_parameter": pair(lambda new: rewrite("n ≔ k", new, "pay"), "n ≔ 1", "n ≔ k + 1"),
    "dead_events": pair(run, "n < 2", "n < 3"),
    "surely_dead_events": pair(run, "n < 2", "n < 3"),
    "deadlocks": pair(run, "n < 0", "n < 3"),
    "few_states": pair(run, "n < 2", "n < 3"),
    "seldom_occurs": pair(run, "n < 1", "n < 3"),
}
RELATIVE = ("few_states", "seldom_occurs")


@pytest.mark.parametrize("name", TRAITS)
def test_a_trait_tells_two_clauses_apart(name):
    has, lacks = (measure(each)[name] for each in CASES[name]())
    assert has > lacks
    assert lacks == 0 or name in RELATIVE


def test_the_weights_and_the_cases_are_those_of_the_traits():
    assert WEIGHTS["any"].keys() == CASES.keys() == TRAITS.keys()


def test_a_missing_weight_is_an_error(monkeypatch):
    monkeypatch.delitem(WEIGHTS["any"], "membership")
    with pytest.raises(KeyError, match="membership"):
        cost_of(measure(form("i ∈ stock")))


def test_sizes_add_up_and_other_traits_average_out():
    parts = [{"new_size": 3, "membership": 1}, {"new_size": 5, "membership": 0}]
    assert combined(parts) == {"new_size": 8, "membership": 0.5}


def test_the_reason_names_the_two_greatest_merits(monkeypatch):
    weights = {"membership": -9, "from_goal": -3, "in_abstract_event": -5, "allows_all": -1}
    monkeypatch.setitem(WEIGHTS, "any", weights)
    monkeypatch.setitem(WEIGHTS, "guard", {"allows_all": 0.5})
    monkeypatch.setitem(WEIGHTS, "action", {"allows_all": -20})
    candidate = Candidate((), "guard", None, ADDS, dict.fromkeys(weights, 1), None)
    assert candidate.cost == -17.5
    assert candidate.reason == "the abstract event has it; it follows from the failing goal"
