"""Wrong models whose POs could all be proved, if they were made or assumed carelessly."""

import pytest

from eventb.formats import parse_project_text
from eventb.prover import Prover, ProverSettings
from eventb.repair import Checker


@pytest.fixture(scope="module")
def checker():
    with Prover(ProverSettings(timeout=19, jobs=1, cache=False)) as prover:
        yield Checker(prover)


def diagnosed(checker, text):
    diagnosis = checker.diagnose(parse_project_text(text))
    assert diagnosis.errors == ()
    return diagnosis


def open_pos(checker, text):
    return {"/".join(result.key): result.verdict.status for result in diagnosed(checker, text).open}


def averaging(action, witness, guard="", merged=False):
    def event(label, more=""):
        return f"event {label} any result where @g1 result∈ℕ ∧ count≠0 {more} then @a1 {action} end"

    return f"""
        machine m0 variables total count mean invariants @i total∈ℕ ∧ count∈ℕ ∧ mean∈ℕ
        events {event("average")} {event("other", "@g2 total>0") if merged else ""} end
        machine m1 refines m0 variables total count mean
        events event average refines average {"other" if merged else ""} {guard}
            with @result {witness} then @a1 {action} end end"""


@pytest.mark.parametrize("merged", [False, True], ids=["GRD", "MRG"])
@pytest.mark.parametrize("witness", ["result=mean'", "mean'=result", "result>mean'"])
@pytest.mark.parametrize(
    "action", ["mean ≔ total÷count", "mean :∈ {total÷count}", "mean :∣ mean'=total÷count"]
)
def test_a_guard_is_not_proved_from_the_action_that_needs_it(checker, action, witness, merged):
    name = "m1/average/MRG" if merged else "m1/average/g1/GRD"
    assert open_pos(checker, averaging(action, witness, "", merged))[name] == "refuted"
    assert open_pos(checker, averaging(action, witness, "where @h count>0", merged)) == {}


def test_a_guard_is_not_proved_from_a_repeated_function_call(checker):
    text = """context c sets S constants f axioms @a f∈S⇸ℕ end
        machine m0 sees c variables k v invariants @i k∈S ∧ v∈ℕ
        events event get any p where @g0 p∈ℤ @g1 k↦p∈f then @a v ≔ f(k) end end
        machine m1 refines m0 sees c variables k v
        events event get refines get with @p p=v' then @a v ≔ f(k) end end"""
    assert open_pos(checker, text) == {"m1/get/g1/GRD": "refuted"}


def test_a_bound_name_does_not_capture_a_carrier_set_in_a_witness(checker):
    text = """context c0 sets KEY constants k1 k2 axioms @a1 partition(KEY,{k1},{k2}) end
        context c1 extends c0 sets S constants s1 s2 f
        axioms @a2 partition(S,{s1},{s2}) @a3 f∈S→ℕ end
        machine m0 sees c0 events event e any p where @g1 {S·S⊆KEY ∧ card(S)>p ∣ S}=∅ end end
        machine m1 refines m0 sees c1 events event e refines e with @p p=f(s1) end end"""
    assert open_pos(checker, text) == {"m1/e/g1/GRD": "refuted"}


def test_a_captured_carrier_set_refutes_nothing(checker):
    text = """context c1 sets S constants s1 s2 axioms @a1 partition(S,{s1},{s2}) end
        machine m0 events event e any p where @g0 p∈ℕ
            @g1 ∃S·S=(∅⦂ℙ(ℤ)) ∧ 2^(p+5001) mod 3=1 end end
        machine m1 refines m0 sees c1
        events event e refines e with @p p=card({x·x≠s1 ∣ x}) end end"""
    assert "refuted" not in open_pos(checker, text).values()


def test_an_obligation_is_not_lost_to_another_of_its_name(checker):
    text = """machine m variables x invariants @b/c x∈0‥5 @c x≥0
        events event a then @a1 x ≔ 6 end event a/b then @a1 x ≔ 1 end end"""
    assert open_pos(checker, text) == {"m/a/[b/c]/INV": "refuted"}


def stepping(action):
    return f"""machine m0 variables v x y invariants @i v∈ℤ ∧ x∈ℤ ∧ y∈ℤ
        events event step then @a1 v ≔ 0 @a2 x ≔ 1 @a3 y ≔ 2 end end
        machine m1 refines m0 variables x y
        events event step refines step then @a2 x ≔ 1 {action} end end"""


@pytest.mark.parametrize("action", ["@a3 y ≔ 5", "@a3 y :∈ {2,5}", ""])
def test_a_simulation_that_rodin_leaves_out_is_refuted(checker, action):
    assert open_pos(checker, stepping(action)) == {"m1/step/a3/SIM": "refuted"}


def test_it_is_not_listed_where_it_is_proved_or_unchecked(checker):
    key = "m1", "step/a3/SIM"
    right = diagnosed(checker, stepping("@a3 y ≔ 1+1"))
    assert key in right.proved
    assert key not in right.results
    assert key not in diagnosed(Checker(None), stepping("@a3 y ≔ 5")).results
