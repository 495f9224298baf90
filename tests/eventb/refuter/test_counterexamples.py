import pytest

from eventb.formats import load_project
from eventb.formula import GivenType, PowerType, parse_predicate, typecheck
from eventb.pog import Assumptions, Sequent, obligations
from eventb.refuter import after_values, confirm, find_counterexample, find_states, read_state
from eventb.static import check_project
from tests.shared_data import SHARED, needs_shared


def typed(texts):
    types = {name: PowerType(GivenType(name)) for name in "ST"}
    formulas = []
    for text in texts:
        formula, inferred = typecheck(parse_predicate(text), types)
        types |= inferred
        formulas.append(formula)
    return tuple(formulas)


def sequent(*texts):
    *hypotheses, goal = typed(texts)
    return Sequent(Assumptions(None, tuple(hypotheses)), (), goal)


def refute(*texts, **options):
    return find_counterexample(sequent(*texts), seconds=120, **options)


FALSE = {
    "large numbers": ("n>100000", "m∈0‥n", "m+1≤n"),
    "a longer sequence": ("n∈ℕ", "f∈1‥n→S", "r∈1‥n", "r+2<n", "r=0"),
    "a long sequence": ("n≥5000", "f∈1‥n→ℕ", "f(1)=f(2)"),
    "more elements": ("finite(S)", "card(S)<5"),
    "a large carrier set": ("card(S)=1000", "f∈S→0‥1", "x∈S", "f(x)=0"),
    "a large enumeration": (
        f"partition(S,{','.join(f'{{c{i}}}' for i in range(150))})",
        "x∈S",
        "x≠c99",
    ),
    "a function on ℕ": ("f∈ℕ→ℕ", "x∈ℕ", "f(x)≤f(x+1)"),
    "an injection on ℕ": ("f∈ℕ↣ℕ", "f(0)=0"),
    "a function given pointwise": ("f∈ℕ→ℕ", "∀x·x∈ℕ⇒f(x)=2∗x+1", "n∈ℕ", "f(n)≠7"),
    "a lambda": ("f=(λx·x∈ℕ∣x mod 3)", "n∈ℕ", "f(n)<2"),
    "a carrier set that only a definition mentions": (
        "f=(λx·x∈ℕ∣x+card({y·y∈S∣y}))",
        "∀x·x∈ℕ⇒f(x)>x",
        "f(0)=1",
    ),
    "a set given pointwise": ("∀x·x∈s⇔x>3", "n∈s", "n>4"),
    "an infinite set": ("s⊆ℕ", "finite(s)"),
    "an unbounded set": ("s⊆ℕ", "∃m·∀x·x∈s⇒x≤m"),
    "an infinite carrier set": ("s⊆S", "finite(s)"),
    "a hypothesis about all numbers": ("∀x·x>n⇒x>5", "n>5"),
    "induction": ("∀s·s⊆ℕ∧0∈s∧(∀n·n∈s⇒n+1∈s)⇒ℕ⊆s", "k∈ℕ", "k>0"),
    "nested functions": ("f∈S→(T⇸ℕ)", "x∈S", "f(x)=∅"),
    "sets of sets": ("z⊆ℙ(S)", "z≠∅", "inter(z)=union(z)"),
    "a solver's words": ("exists∈ℕ", "let∈ℕ", "window∈ℕ", "exists+let≥window"),
}


@pytest.mark.parametrize("texts", FALSE.values(), ids=FALSE)
def test_the_printed_counterexample_is_one(texts):
    found = refute(*texts)
    assert confirm(sequent(*texts), read_state(sequent(*texts), found.values), seconds=120)


TRUE = {
    "by a hypothesis about other names": ("a∈ℕ", "a<0", "b∈ℕ", "b>0"),
    "by a hypothesis that fails only far out": ("∀x·x∈ℕ⇒x≠10^9", "b>0"),
    "wherever it is defined": ("n∈ℕ", "n÷n=1"),
    "or else ill-defined further on": ("n∈ℕ", "∀x·x∈{0,1}⇒1÷x=5"),
    "as no function grows for ever downwards": ("f∈ℕ→ℕ", "∀x·x∈ℕ⇒f(x+1)<f(x)", "⊥"),
    "as a large member is not infinity": ("s={10^12}", "t⊆s", "finite(t)"),
    "by a hypothesis about all sets": ("∀s·s⊆ℕ∧finite(s)⇒card(s)<1000", "⊥"),
    "as a carrier set is not empty": ("S≠∅",),
}


@pytest.mark.parametrize("texts", TRUE.values(), ids=TRUE)
def test_nothing_is_refuted_that_has_no_counterexample(texts):
    assert refute(*texts) is None


def test_a_counterexample_is_small_and_begins_with_the_goal():
    found = refute("other⊆T", "cap∈ℕ1", "n∈0‥cap", "n+1∈ℕ ∧ n+1≤cap")
    assert found.values == (("n", "1"), ("cap", "1"), ("other", "∅"), ("T", "{T1}"))
    assert (found.relevant, found.failing) == (2, "n + 1 ≤ cap")


def test_a_universal_goal_shows_its_exception_under_a_free_name():
    found = refute("x=9", "s={1,4}", "∀x·x∈s⇒x>0∧x<3")
    assert found.failing == "x0 < 3"
    assert dict(found.values) == {"x0": "4", "s": "{1, 4}", "x": "9"}


def test_listed_constants_differ_and_name_their_elements():
    found = refute("S={on,off}", "x∈S", "x∉{off}")
    assert found.values[0] == ("x", "off")
    assert found.values[1:] in ((("S", "{on, off}"),), (("S", "{off, on}"),))
    assert found.hint is None


def test_a_failure_that_needs_equal_constants_says_so():
    assert refute("S={on,off}", "on≠off").hint == "no axiom says that on ≠ off"


def test_an_undecidable_hypothesis_counts_only_if_proved():
    texts = "∀F·F⊆ℙ(ℕ)⇒union(F)⊆ℕ", "n∈ℕ", "n>0"
    asked = []
    assert refute(*texts) is None
    assert refute(*texts, proves=lambda _: False) is None
    assert refute(*texts, proves=lambda s: not asked.append(s.goal)).state == {"n": 0}
    assert asked == [typed(texts)[0]]


def test_confirm_needs_every_hypothesis_and_a_false_defined_goal():
    problem = sequent("n∈ℕ", "6÷n=6")
    assert [confirm(problem, {"n": n}) for n in (-1, 0, 1, 2)] == [False, False, False, True]


def test_no_time_gives_no_answer_and_is_not_remembered():
    problem = sequent("late∈ℕ", "late>3")
    assert find_counterexample(problem, seconds=0) is None
    assert find_counterexample(problem, seconds=120)


def test_states_are_lively_different_and_repeatable():
    predicates = typed(["n∈ℕ", "a∈S", "b∈S", "r∈S↔T", "f∈1‥n→S"])
    states = find_states(predicates, limit=4, seconds=120)
    assert len(states) == 4
    assert states == find_states(predicates, limit=4, seconds=120)
    for state, size in zip(states, (3, 2), strict=False):
        assert len(state["S"]) == len(state["T"]) == size
        assert len(state["f"]) == state["n"] >= 2
        assert state["r"] and state["a"] != state["b"]


def test_the_smallest_state_and_one_that_extends_another():
    predicates = typed(["n∈ℕ1", "m>n"])
    assert find_states(predicates, limit=1, seed=None, seconds=120) == [{"n": 1, "m": 2}]
    [state] = find_states(predicates, limit=1, given={"n": 70}, seconds=120)
    assert state["n"] == 70 < state["m"]


def test_an_undecidable_predicate_gives_states_only_if_tolerated():
    predicates = typed(["∀F·F⊆ℙ(ℕ)⇒union(F)⊆ℕ", "n=1"])
    assert find_states(predicates, seconds=120) == []
    assert find_states(predicates, tolerant=True, seconds=120) == [{"n": 1}]


def corpus_obligation(project, component, name):
    checked = check_project(load_project(SHARED / "corpus" / project).project)
    return next(each for each in obligations(checked, component) if each.name == name)


@needs_shared
@pytest.mark.parametrize(
    "place",
    [
        "traffic-eecs m0 EXIT_WEST/inv1/INV",
        "etcs-modes m3_driver switch_SB_IS/inv11/INV",
        "parafe M1 Fin/act1/SIM",
        "mp2 m0 retirer_module/act1/FIS",
        "trusted-software m0 INITIALISATION/inv3/INV",
        "prob-scheduler Scheduler0 inv4/WD",
        "hd-machine AlarmTypesCtx02_BloodEntryPressure01 axm8/THM",
    ],
)
def test_genuine_faults(place):
    problem = corpus_obligation(*place.split()).sequent
    assert confirm(problem, find_counterexample(problem, seconds=120).state, seconds=120)


@needs_shared
def test_the_after_state():
    obligation = corpus_obligation("traffic-eecs", "m0", "EXIT_SOUTH/inv2/INV")
    found = find_counterexample(obligation.sequent, seconds=120)
    assert after_values(obligation, found.values) == (("NS'", "−1"),)
