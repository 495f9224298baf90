"""Each kind of PO: when there is one, its name, its hypotheses and its goal."""

import pytest

from eventb.errors import EventBError
from eventb.pog import Kind, all_obligations, obligations
from tests.small_models import checked, sequents, tight


def plain(events, more="", head="machine m"):
    """Its invariants are true by typing, and so give no PO."""
    return f"{head} variables x y invariants @tx x∈ℤ @ty y∈ℤ {more} events {events} end\n"


def refining(abstract, concrete, state="variables x y"):
    return f"{plain(abstract, head='machine a')} machine m refines a {state} events {concrete} end"


VANISHED_X = "variables y z invariants @glue z=x"


def test_axioms_and_invariants_assume_only_those_before_them():
    project = checked("""
        context c constants k axioms @a k>0 theorem @t 1÷k≥0 @b k<9 end
        machine a sees c variables x invariants @i x>k end
        machine m refines a sees c variables x invariants @j x mod k=0 theorem @u x>1 @l x<99
        events event e where @g x>2 end end""")
    found = {po.name: list(map(tight, po.sequent.hypotheses)) for po in all_obligations(project)}
    assert found == {
        "t/WD": ["k>0"],
        "t/THM": ["k>0"],
        "j/WD": ["k>0", "1÷k≥0", "k<9", "x>k"],
        "u/THM": ["k>0", "1÷k≥0", "k<9", "x>k", "xmodk=0"],
    }


def test_each_of_many_theorems_has_its_own_prefix():
    axioms = " ".join(f"theorem @t{n} {n}≥0" for n in range(40))
    for n, po in enumerate(all_obligations(checked(f"context c axioms {axioms} end"))):
        assert list(map(tight, po.sequent.hypotheses)) == [f"{before}≥0" for before in range(n)]


def test_the_initialisation_assumes_no_invariant():
    project = checked(plain("event INITIALISATION then @a x ≔ 0 end", "@i x<y @j 1=1"))
    found = [
        (po.name, po.sequent.hypotheses, tight(po.sequent.goal)) for po in all_obligations(project)
    ]
    assert found == [("INITIALISATION/i/INV", (), "0<y'"), ("INITIALISATION/j/INV", (), "1=1")]


def test_inv_is_for_the_invariants_that_an_event_touches():
    text = plain(
        """event swap where @g x>0 then @a x,y ≔ y,x end
        event pick then @a x :∈ 1‥y @b y :∣ y'>y end
        event idle end""",
        "@i x<y @j x>0 theorem @t x≠y",
    )
    assert sequents(text) == {
        "t/THM": "⊢x≠y",
        "swap/i/INV": "x>0⊢y<x",
        "swap/j/INV": "x>0⊢y>0",
        "pick/i/INV": "x'∈1‥y;y'>y⊢x'<y'",
        "pick/j/INV": "x'∈1‥y⊢x'>0",
        "pick/a/FIS": "⊢1‥y≠∅",
        "pick/b/FIS": "⊢∃y'·y'>y",
    }


def test_substitution_captures_no_name():
    text = plain("event e any p where @g p∈ℤ then @a x ≔ p end", "@i ∀p·p>x ⇒ p>0")
    assert sequents(text) == {"e/i/INV": "p∈ℤ⊢∀p0·p0>p⇒p0>0"}


def test_a_goal_that_substitution_makes_trivial_is_left_out():
    text = """machine m variables s t invariants @ts s⊆ℤ @i t⊆s
        events event fill then @a s ≔ ℤ end event other then @a s ≔ ℕ end end"""
    assert sequents(text) == {"other/i/INV": "⊢t⊆ℕ"}


def test_guards_and_actions_are_well_defined():
    text = plain("event e where @g 1÷x=1 theorem @t x≠0 @h y>0 then @a x ≔ x÷y end")
    assert sequents(text) == {
        "e/g/WD": "⊢x≠0",
        "e/t/THM": "1÷x=1⊢x≠0",
        "e/a/WD": "1÷x=1;x≠0;y>0⊢y≠0",
    }


@pytest.mark.parametrize(
    ("guards", "expected"),
    [
        ("@p x>0 @q y>0 @w 1÷x=1 theorem @t x≠0", []),
        ("@w 1÷x=1 @p x>0 theorem @t x≠0", ["e/w/WD"]),
        ("@p x>0 theorem @t x≠0 @w 1÷x=1", ["e/t/THM"]),
        ("theorem @p x>0 @w 1÷x=1", ["e/p/THM"]),
    ],
)
def test_what_the_abstract_event_proved_of_a_guard_is_not_asked_again(guards, expected):
    abstract = "event e where @g x>0 @h 1÷x=1 theorem @t x≠0 end"
    assert list(sequents(refining(abstract, f"event e refines e where {guards} end"))) == expected


def test_an_extended_event_owes_nothing_for_what_it_inherits():
    abstract = "event e any p where @g 1÷p=1 then @a x :∈ 1‥p end"
    text = refining(abstract, "event e extends e where @h 2÷p=1 end")
    assert sequents(text) == {"e/h/WD": "1÷p=1⊢p≠0"}


def test_grd_is_for_guards_that_are_not_repeated():
    abstract = "event e any p where @t p∈ℤ @g ∀a·a>x @h p>y theorem @u y<p end"
    concrete = "event e refines e where @k ∀b·b>x with @p p=x+1 end"
    assert sequents(refining(abstract, concrete)) == {"e/h/GRD": "∀b·b>x⊢x+1>y"}


def test_a_missing_witness_leaves_the_parameter_free():
    text = refining("event e any p where @g p>y end", "event e refines e end")
    assert sequents(text) == {"e/g/GRD": "⊤⊢p>y"}


def test_witnesses_are_well_defined_and_feasible():
    concrete = "event e refines e with @p p>1÷x' @q q=1÷y' then @a x :∈ ℕ end"
    text = refining("event e any p q where @g p>q then @a x :∈ ℕ end", concrete)
    assert sequents(text) == {
        "e/p/WWD": "x'∈ℕ⊢x'≠0",
        "e/p/WFIS": "x'∈ℕ⊢∃p·p>1÷x'",
        "e/q/WWD": "⊢y≠0",
        "e/g/GRD": "p>1÷x';x'∈ℕ⊢p>1÷y",
        "e/a/FIS": "⊢ℕ≠∅",
    }


def test_mrg_asks_for_one_of_the_merged_guards():
    abstract = "event e where @g x>0 @h y>0 end event f where @g x<0 @h y<0 end"
    merged = "event m refines e f where %s end"
    assert sequents(refining(abstract, merged % "@g y>0")) == {"m/MRG": "y>0⊢x>0∨(x<0∧y<0)"}
    assert sequents(refining(abstract, merged % "@g y>0 @h x>0")) == {}


def test_sim_and_eql():
    abstract = "event e then @a x :∣ x'>x end"
    concrete = """event e refines e then @a x ≔ x+1 @b y :∈ ℕ end
        event lazy refines e end event new then @a y ≔ 2 end"""
    assert sequents(refining(abstract, concrete)) == {
        "e/b/FIS": "x'>x⊢ℕ≠∅",
        "e/a/SIM": "⊢x+1>x",
        "e/y/EQL": "y'∈ℕ⊢y'=y",
        "lazy/a/SIM": "⊢x>x",
        "new/y/EQL": "⊢2=y",
    }


def test_a_vanished_variable_gets_its_value_from_the_abstract_action_or_the_witness():
    abstract = "event set then @a x,y ≔ 1,2 end event pick then @a x :∈ ℕ end"
    concrete = """event set refines set then @a z,y ≔ 3,4 end
        event sure refines pick with @x' x'=z' then @a z ≔ 5 end
        event loose refines pick with @x' x'>z end"""
    assert sequents(refining(abstract, concrete, VANISHED_X)) == {
        "set/glue/INV": "⊢3=1",
        "set/a/SIM": "⊢4=2",
        "sure/glue/INV": "⊢5=5",
        "sure/a/SIM": "⊢5∈ℕ",
        "loose/x'/WFIS": "⊢∃x'·x'>z",
        "loose/glue/INV": "x'>z⊢z=x'",
        "loose/a/SIM": "x'>z⊢x'∈ℕ",
    }


def test_sim_follows_rodin_past_an_action_on_a_vanished_variable():
    abstract = "event e then @gone x ≔ 1 @kept y ≔ 2 end"
    text = refining(abstract, "event e refines e then @a z ≔ 1 @b y ≔ 2 end", VANISHED_X)
    assert sequents(text)["e/kept/SIM"] == "⊢2=2"


def test_a_sim_that_rodin_leaves_out_is_made_and_marked():
    def model(actions):
        return f"""machine a variables x y w invariants @i x∈ℤ ∧ y∈ℤ ∧ w∈ℤ
            events event e then {actions} end end
            machine m refines a variables y w
            events event e refines e then @b y ≔ 2 @c w ≔ 0 end end"""

    hidden, shown = model("@a x ≔ 1 @b y ≔ 2 @c w ≔ 3"), model("@b y ≔ 2 @c w ≔ 3 @a x ≔ 1")
    assert sequents(hidden) == {"e/b/SIM": "⊢2=2", "e/c/SIM": "⊢0=3"}
    assert [po.name for po in all_obligations(checked(hidden)) if not po.in_rodin] == ["e/c/SIM"]
    assert sequents(shown) == {"e/c/SIM": "⊢0=3"}
    assert all(po.in_rodin for po in all_obligations(checked(shown)))


@pytest.mark.parametrize(
    ("invariants", "events"),
    [
        ("@b/c x<5 @c x≥0", ["a", "a/b"]),
        ("@b/c x<5 @c x≥0 @[b/c] x<6", ["a", "a/b", "[a/b]"]),
        ("@a/g 1÷x=1", ["a"]),
    ],
)
def test_labels_with_slashes_never_give_two_obligations_one_name(invariants, events):
    body = " ".join(f"event {label} where @g 2÷y=1 then @s x ≔ 6 end" for label in events)
    project = checked(plain(body, invariants))
    found = obligations(project, "m")
    assert len({po.name for po in found}) == len(found)
    assert len(found) == len(all_obligations(checked(plain(body, invariants).replace("/", "_"))))
    assert obligations(project, "m", "a") == tuple(po for po in found if po.event == "a")


def test_a_numeric_variant():
    events = """convergent event down then @a x ≔ x−1 end convergent event still end
        anticipated event may then @a x :∣ x'≤x end anticipated event other then @a y ≔ 0 end"""
    assert sequents(plain(events, "variant x")) == {
        "down/NAT": "⊢x∈ℕ",
        "down/VAR": "⊢x−1<x",
        "still/NAT": "⊢x∈ℕ",
        "still/VAR": "⊢x<x",
        "may/a/FIS": "⊢∃x'·x'≤x",
        "may/VAR": "x'≤x⊢x'≤x",
    }


def test_a_set_variant():
    event = "convergent event e then @a x ≔ 0 end"
    assert sequents(plain(event, "variant 1‥9÷x")) == {
        "VWD": "⊢x≠0",
        "FIN": "⊢finite(1‥9÷x)",
        "e/VAR": "⊢1‥9÷0⊂1‥9÷x",
    }
    assert list(sequents(plain(event, "variant @v {bool(x>0)}"))) == ["e/v/VAR"]


def test_several_variants_are_ordered():
    events = """convergent event both then @a x,y ≔ 1,2 end
        convergent event first then @a x ≔ 1 end
        anticipated event may then @a x,y ≔ 1,2 end"""
    assert sequents(plain(events, "variant @u x @v y")) == {
        "both/u/NAT": "⊢x∈ℕ",
        "both/u/VAR": "⊢1≤x",
        "both/v/NAT": "1=x⊢y∈ℕ",
        "both/v/VAR": "1=x⊢2<y",
        "first/u/NAT": "⊢x∈ℕ",
        "first/u/VAR": "⊢1<x",
        "may/u/NAT": "⊢x∈ℕ",
        "may/u/VAR": "⊢1≤x",
        "may/v/VAR": "1=x⊢2≤y",
    }


@pytest.mark.parametrize(
    ("above", "expected"), [("convergent", []), ("anticipated", ["e/NAT", "e/VAR"]), ("", [])]
)
def test_convergence_is_proved_once(above, expected):
    abstract = plain(f"{above} event e then @a x ≔ 0 end", "variant x", "machine a")
    concrete = "machine m refines a variables x y variant x events convergent event e extends e end"
    assert list(sequents(f"{abstract} {concrete} end")) == expected


def test_an_obligation_knows_where_it_is_from():
    (po,) = obligations(checked(plain("event e then @a x ≔ x+1 end", "@i x<y")), "m")
    assert (po.component, po.event, po.label, po.kind) == ("m", "e", "i", Kind.INV)
    assert [(name, tight(value)) for name, value in po.after] == [("x", "x+1")]


def test_an_unknown_component_is_refused():
    with pytest.raises(EventBError, match="did you mean 'm'"):
        obligations(checked(plain("")), "M")
