import pickle

import pytest

from eventb.evaluator import (
    Chooser,
    Element,
    IllDefined,
    InfiniteCarrier,
    StepBudget,
    Undecided,
    carrier_set,
    element_names,
    evaluate,
    successors,
    value_text,
    with_steps,
)
from eventb.formula import (
    INT,
    GivenType,
    Name,
    PowerType,
    parse_assignment,
    typecheck_assignment,
    typed_expression,
    typed_predicate,
)

S = GivenType("S")
TYPES = {"S": PowerType(S), "a": S, "b": S, "n": INT, "s": PowerType(S)}
A, B = Element("S", 0), Element("S", 1)
STATE = {"S": carrier_set("S", 3), "a": A, "b": B, "n": 2, "s": frozenset({A})}


def truth(text, state=STATE):
    return evaluate(typed_predicate(text, TYPES), state)


@pytest.mark.parametrize(
    "text",
    [
        "(−7)÷2=−3 ∧ 7÷(−2)=−3 ∧ (−7)÷(−2)=3 ∧ 7 mod 3=1 ∧ 0^0=1 ∧ 2^10=1024",
        "card(S)=3 ∧ card(ℙ(S))=8 ∧ card(ℙ1(S))=7 ∧ card(S×BOOL)=6 ∧ card(3‥1)=0",
        "card(S↔BOOL)=64 ∧ card(S⇸BOOL)=27 ∧ card(S→BOOL)=8 ∧ card(S⤖S)=6",
        "card(S↠BOOL)=6 ∧ card(S⤀BOOL)=12 ∧ card(BOOL↣S)=6 ∧ card(BOOL⤔S)=13",
        "card(S<<->BOOL)=27 ∧ card(S<->>BOOL)=49 ∧ card(S<<->>BOOL)=25",
        "{1↦2,2↦3};{2↦5}={1↦5} ∧ {2↦5}∘{1↦2,2↦3}={1↦5}",
        "{1↦2,1↦3,2↦3}<+{1↦0}={1↦0,2↦3}",
        "{1↦2,3↦4}∼[{4}]={3} ∧ {1}⩤{1↦2,3↦4}={1↦2,3↦4}▷{4}",
        "{1↦2}⊗{1↦3,2↦3}={1↦(2↦3)} ∧ {1↦2}∥{3↦4}={(1↦3)↦(2↦4)}",
        "union({{1},{2}})={1,2} ∧ inter({{1,2},{2}})={2} ∧ (⋃x·x∈1‥2∣{x,2∗x})={1,2,4}",
        "partition(S,{a},{b},S∖{a,b}) ∧ ¬partition(S,{a},S) ∧ partition(s∖s)",
        "{n·n∈1‥3∣n∗n}={1,4,9} ∧ n=2",
        "{x,y·x↦y∈{1↦1,1↦2} ∧ x=y∣x}={1} ∧ {x·x↦x∈{1↦2,3↦3}∣x}={3}",
        "∀x·x>0 ∧ x<5 ⇒ (∃y·y∈1‥4 ∧ x+y=5)",
        "n≠2 ⇒ 1÷0=1",
        "¬finite(ℕ) ∧ ℕ1⊂ℕ ∧ min(ℕ∖{0,1})=2 ∧ max({x∣x<n})=1 ∧ card(0‥10^9)=10^9+1",
        "succ(n)=3 ∧ succ∼(n)=1 ∧ (λx·x∈ℕ∣2∗x)(n)=4 ∧ prj2(a↦b)=b",
        "(ℕ×{0})<+{3↦1}∈ℕ→0‥1 ∧ (ℕ×{0})<+{−3↦1}∉ℕ→0‥1",
        "∃x·x∈ℕ ∧ x>1000",
    ],
)
def test_true_predicates(text):
    assert truth(text) is True
    assert truth(f"¬({text})") is False


@pytest.mark.parametrize(
    "text",
    [
        "1÷0=1",
        "(−1) mod 2=1",
        "(−1)^2=1",
        "card(ℕ)=0",
        "max(ℕ)=0",
        "min(1‥0)=0",
        "{1↦2}(2)=2",
        "{1↦2,3↦4,3↦5}(1)=2",
        "inter(ℙ1(s∖s))=s",
        "∃x·x∈0‥1 ∧ 1÷(1−x)=1",
        "∀x·x∈0‥1 ∧ 1÷x=1 ∧ x=1 ⇒ x>0",
        "1÷0=1 ∨ ⊤",
    ],
)
def test_an_ill_defined_predicate_has_no_value(text):
    with pytest.raises(IllDefined):
        truth(text)


@pytest.mark.parametrize("text", ["∀x·x∈ℕ ⇒ x<10^6 ∨ x>10^6", "∃x·x∗x=10^12"])
def test_samples_never_settle_what_they_cannot(text):
    with pytest.raises(Undecided):
        truth(text)


def test_an_infinite_carrier_set():
    assert truth("¬finite(S∖s) ∧ (∃x·x∉{a,b})", STATE | {"S": InfiniteCarrier("S")})


def test_nested_quantifiers_share_their_steps():
    text = "∀x·x∈1‥40 ⇒ (∀y·y∈1‥40 ⇒ x+y>1)"
    assert truth(text, with_steps(STATE, 2000))
    with pytest.raises(Undecided):
        truth(text, with_steps(STATE, 1000))


@pytest.mark.parametrize(
    ("action", "values"),
    [("n≔n+1", [3]), ("n:∈{5,4}", [4, 5]), ("n:∣n'>n ∧ n'≤2∗n", [3, 4]), ("n:∣n'∈1‥0", [])],
)
def test_successors(action, values):
    assignment = typecheck_assignment(parse_assignment(action), TYPES)[0]
    assert successors(assignment, STATE) == [{"n": value} for value in values]


def test_sampled_choices_say_that_they_are_incomplete():
    choices = Chooser([Name("n", INT)], [typed_predicate("n≥7", TYPES)])
    budget = StepBudget(samples=2)
    assert choices({}, budget) == [(7,), (8,)]
    assert not budget.complete


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("S", "{a, S2, S3}"),
        ("{a↦(−1↦TRUE)}", "{a↦(−1↦TRUE)}"),
        ("1‥100", "(1‥100)"),
        ("ℕ∖{1}", "{0} ∪ {n∣n≥2}"),
        ("ℕ×s", "ℕ × {a}"),
    ],
)
def test_values_as_text(expression, text):
    value = evaluate(typed_expression(expression, TYPES), STATE)
    assert value_text(value, element_names(STATE, ["a"])) == text


def test_the_text_of_a_lambda_holds_the_values_that_it_captured():
    value = evaluate(typed_expression("λx·x∈ℕ∣x+n", TYPES), STATE)
    assert evaluate(typed_expression(f"({value_text(value)})(5)", {}), {}) == 7


def test_an_element_survives_pickling():
    assert value_text(pickle.loads(pickle.dumps(B))) == "S2"
