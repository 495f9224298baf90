"""Witnesses, variants and slips in the abstract event: what is blamed, and what is not."""

import pytest

from eventb.causes import analyse
from eventb.formats import parse_project_text
from eventb.objections import ObjectionKind
from eventb.repair import Checker, Outcome, RepairTask, addition
from eventb.search import search_repair

SEARCH = """
context c constants n f v axioms @a1 n ∈ ℕ1 @a2 f ∈ 1‥n → ℤ @a3 v ∈ ran(f) end
machine m0 sees c variables r invariants @i1 r ∈ ℕ events
  event INITIALISATION then @a1 r ≔ 0 end
  event final any k where @g1 k ∈ 1‥n @g2 f(k) = v then @a1 r ≔ k end
end
machine m1 refines m0 sees c variables r i invariants @i2 i ∈ 1‥n @i3 v ∉ f[1‥i − 1]
variant n − i events
  event INITIALISATION extends INITIALISATION then @a2 i ≔ 1 end
  event final refines final where @g1 f(i) = v with @k k = i then @a1 r ≔ i end
  event progress status convergent where @g1 f(i) ≠ v then @a1 i ≔ i + 1 end
end
"""
LAMP = """
machine m0 variables on invariants @i on ∈ BOOL events
  event INITIALISATION then @a on :∈ BOOL end
  event put any v where @g v ∈ BOOL then @a on ≔ v end
  event flicker then @a on :∈ BOOL end
  event off then @a on ≔ FALSE end
end
machine m1 refines m0 variables volt invariants @j volt ∈ {0, 5} @k on = TRUE ⇔ volt = 5 events
  event INITIALISATION with @on' on' = FALSE then @a volt ≔ 0 end
  event put refines put any u where @g u ∈ {0, 5} with @v v = bool(u = 5) then @a volt ≔ u end
  event flicker refines flicker with @on' on' = bool(volt' = 5) then @a volt :∈ {0, 5} end
  event light refines put with @v v = TRUE then @a volt ≔ 5 end
  event off refines off then @b volt ≔ 0 end
end
"""
BANK = """
context c sets ACC CARD constants holder axioms @a1 holder ∈ CARD → ACC end
machine m0 sees c variables bal invariants @i1 bal ∈ ACC → ℕ events
  event INITIALISATION then @a1 bal ≔ ACC × {0} end
  event pay any a q where @g1 a ∈ ACC @g2 q ∈ ℕ then @a1 bal(a) ≔ bal(a) + q end
  event audit any s where @g1 s ∈ ℕ @g2 ∃x·bal(x) > s end
end
machine m1 refines m0 sees c variables bal events
  event INITIALISATION extends INITIALISATION end
  event pay refines pay any k notes where @g1 k ∈ CARD @g2 notes ∈ ℕ
    with @a a = holder(k) @q q = 10 ∗ notes
    then @a1 bal(holder(k)) ≔ bal(holder(k)) + 10 ∗ notes end
end
"""
POOL = """
context c sets JOB end
machine m0 sees c variables jobs invariants @i1 jobs ⊆ JOB events
  event INITIALISATION then @a1 jobs ≔ ∅ end
  event add any j where @g1 j ∉ jobs then @a1 jobs ≔ jobs ∪ {j} end
  event clear any j where @g1 j ∈ jobs then @a1 jobs ≔ ∅ end
end
machine m1 refines m0 sees c variables jobs events
  event INITIALISATION extends INITIALISATION end
  event add extends add end
  event clear refines clear where @g1 jobs ≠ ∅ with @j j ∈ jobs then @a1 jobs ≔ ∅ end
end
"""
CARS = """
context c constants d axioms @a1 d ∈ ℕ1 end
machine m0 sees c variables n invariants @i1 n ∈ 0‥d events
  event INITIALISATION then @a1 n ≔ 0 end
  event enter where @g1 n < d then @a1 n ≔ n + 1 end
  event leave where @g1 n > 0 then @a1 n ≔ n − 1 end
end
machine m1 refines m0 sees c variables a b c
invariants @i1 a ∈ ℕ @i2 b ∈ ℕ @i3 c ∈ ℕ @i4 a + b + c = n
variant 2 ∗ a + b events
  event INITIALISATION then @a1 a ≔ 0 @a2 b ≔ 0 @a3 c ≔ 0 end
  event enter refines enter where @g1 a + b + c < d then @a1 a ≔ a + 1 end
  event leave refines leave where @g1 c > 0 then @a1 c ≔ c − 1 end
  event on status convergent where @g1 a > 0 then @a1 a ≔ a − 1 @a2 b ≔ b + 1 end
  event off status convergent where @g1 b > 0 then @a1 b ≔ b − 1 @a2 c ≔ c + 1 end
end
"""
DOOR = """
machine m0 variables locked visits invariants @i1 locked ∈ BOOL @i2 visits ∈ ℕ events
  event INITIALISATION then @a1 locked ≔ FALSE @a2 visits ≔ 0 end
  event lock then @a1 locked :∈ BOOL end
  event pass where @g1 locked = FALSE then @a1 visits ≔ visits + 1 end
end
machine m1 refines m0 variables locked visits events
  event INITIALISATION extends INITIALISATION end
  event lock extends lock end
  event walk refines pass where @g2 locked = FALSE then @a2 visits ≔ visits + 1 end
  event drive refines pass where @g3 locked = FALSE then @a3 visits ≔ visits + 1 end
end
"""
TOKENS = """
machine m variables x y turn invariants @i1 x ∈ 0‥1 @i2 y ∈ 0‥1 @i3 turn ∈ BOOL
variant x + y events
  event INITIALISATION then @a x, y, turn ≔ 1, 1, TRUE end
  event left status convergent where @g turn = TRUE @h x = 1 then @a turn ≔ FALSE @b x ≔ 0 end
  event right status convergent where @g turn = FALSE @h y = 1 then @a turn ≔ TRUE @b y ≔ 0 end
end
"""


def converging(variables, invariants, start, *events):
    bodies = (f"event e{i} status convergent {body} end" for i, body in enumerate(events))
    return f"""
context c sets JOB PHASE constants n all idle busy over
axioms @a1 n ∈ ℕ @a2 all ⊆ JOB @a3 finite(all) @a4 partition(PHASE, {{idle}}, {{busy}}, {{over}})
end
machine m sees c variables {variables} invariants @i {invariants} events
  event INITIALISATION then @a {start} end
  {" ".join(bodies)}
end"""


def task_of(prover, text, *changes):
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    return RepairTask(Checker(prover), parse_project_text(text))


def added(analysis):
    return [edit.quoted for edit in analysis.mended.edits if edit.op == "add"]


def is_sure(analysis):
    return not any(cause.remedies[0].doubts for cause in analysis.found)


@pytest.mark.parametrize(
    ("text", "old", "new", "witnesses", "sure"),
    [
        (SEARCH, "with @k k = i", "", ["@k k = i"], True),
        (SEARCH, "@k k = i", "@wit1 k = i", ["@k k = i"], True),
        (SEARCH, "@k k = i", "@k k = i + 1", ["@k k = i"], False),
        (LAMP, "with @v v = bool(u = 5)", "", ["@v v = bool(u = 5)"], True),
        (LAMP, "with @v v = TRUE", "", ["@v v = TRUE"], True),
        (LAMP, "@v v = TRUE", "@v v = FALSE", ["@v v = TRUE"], False),
        (LAMP, "with @on' on' = FALSE", "", ["@on' on' = FALSE"], True),
        (LAMP, "with @on' on' = bool(volt' = 5)", "", ["@on' on' = bool(volt' = 5)"], True),
        (LAMP, "@on' on' = FALSE", "@on on = FALSE", ["@on' on' = FALSE"], True),
        (LAMP, "@on' on' = FALSE", "@on' on = FALSE", ["@on' on' = FALSE"], True),
        (LAMP, "on' = bool(volt' = 5)", "on = bool(volt'=5)", ["@on' on' = bool(volt'=5)"], True),
        (LAMP, "bool(volt' = 5)", "bool(volt = 5)", ["@on' on' = bool(volt' = 5)"], False),
        (LAMP, "then @b", "with @on' on' = FALSE then @b", [], False),
        (
            BANK,
            "with @a a = holder(k) @q q = 10 ∗ notes",
            "",
            ["@a a = holder(k)", "@q q = 10 ∗ notes"],
            True,
        ),
        (POOL, "with @j j ∈ jobs", "", ["@j j ∈ jobs"], True),
    ],
    ids=lambda value: str(value)[:24].strip(),
)
def test_a_witness_is_found_or_mended(prover, text, old, new, witnesses, sure):
    analysis = analyse(task_of(prover, text, (old, new)))
    assert [cause.kind for cause in analysis.found] == ["witness"]
    assert (added(analysis), is_sure(analysis)) == (witnesses, sure)
    assert analysis.mended.outcome is Outcome.SOLVED


def test_a_witness_that_does_not_suffice_is_unsure_and_the_search_goes_on(prover):
    task = task_of(prover, SEARCH, ("where @g1 f(i) = v with @k k = i", ""))
    found = search_repair(task)
    assert [edit.text for edit in found.best.edits] == ["k = i", "f(i) = v"]
    assert found.best.clean
    assert "The witness alone does not close the POs of final." in found.doubts


def test_a_witness_with_no_value_draws_an_objection(prover):
    task = task_of(prover, SEARCH, ("with @k k = i", ""))
    judged = task.judge([addition(task.project, "witness", "m1", "final", "k ∈ 1‥0", "k")])
    assert ObjectionKind.EMPTY_WITNESS in [each.kind for each in judged.objections]


@pytest.mark.parametrize(
    ("text", "variants"),
    [
        (SEARCH.replace("variant n − i", ""), ["n − i"]),
        (CARS.replace("variant 2 ∗ a + b", ""), ["2 ∗ a + b"]),
        (
            converging(
                "done", "done ⊆ all", "done ≔ ∅",
                "any j where @g j ∈ all @h j ∉ done then @a done ≔ done ∪ {j}",
            ),
            ["all ∖ done"],
        ),
        (
            converging(
                "todo doing", "todo ⊆ all ∧ doing ⊆ all", "todo, doing ≔ all, ∅",
                "any j where @g j ∈ todo then @a todo ≔ todo ∖ {j} @b doing ≔ doing ∪ {j}",
                "any j where @g j ∈ doing then @a doing ≔ doing ∖ {j}",
            ),
            ["2 ∗ card(todo) + card(doing)"],
        ),
        (
            converging("b", "b ∈ BOOL", "b ≔ FALSE", "where @g b = FALSE then @a b ≔ TRUE"),
            ["{FALSE} ∩ {b}"],
        ),
        (
            converging(
                "p", "p ∈ PHASE", "p ≔ idle",
                "where @g p = idle then @a p ≔ busy", "where @g p = busy then @a p ≔ over",
            ),
            ["{idle ↦ 2, busy ↦ 1, over ↦ 0}(p)"],
        ),
        (
            converging(
                "x y", "x ∈ ℕ ∧ y ∈ ℕ", "x, y ≔ n, n",
                "where @g x > 0 then @a x ≔ x − 1 @b y :∈ ℕ", "where @g y > 0 then @a y ≔ y − 1",
            ),
            ["x", "y"],
        ),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)  # fmt: skip
def test_a_missing_variant_is_a_target_and_is_found(prover, text, variants):
    found = search_repair(task_of(prover, text))
    assert [(edit.kind, edit.text) for edit in found.best.edits] == [
        ("variant", each) for each in variants
    ]
    assert found.best.clean
    assert not found.doubts


def test_a_variant_that_does_not_decrease_solves_nothing(prover):
    task = task_of(prover, SEARCH, ("variant n − i", ""))
    judged = task.judge([addition(task.project, "variant", "m1", None, "i")])
    assert [result.key for result in judged.remaining] == [("m1", "progress/VAR")]


def test_an_event_that_never_stops_gets_no_variant(prover):
    text = converging("x", "x ∈ ℕ", "x ≔ 0", "then @a x ≔ x + 1")
    found = search_repair(task_of(prover, text))
    assert not found.best.edits
    assert found.best.outcome is Outcome.INDIFFERENT
    assert [cause.kind for cause in found.causes] == ["variant"]


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [(SEARCH, "n − i", "i"), (CARS, "2 ∗ a + b", "a + b"), (CARS, "2 ∗ a + b", "a")],
    ids=["rises", "stands", "partial"],
)
def test_a_wrong_variant_is_replaced_with_a_doubt(prover, text, right, wrong):
    analysis = analyse(task_of(prover, text, (f"variant {right}", f"variant {wrong}")))
    assert (added(analysis), is_sure(analysis)) == ([f"@vrn {right}"], False)


ENTER, LEAVE = "n < d then @a1 n ≔ n + 1", "n > 0 then @a1 n ≔ n − 1"


@pytest.mark.parametrize(
    ("text", "changes", "clauses"),
    [
        (
            CARS,
            [(LEAVE, ENTER), (ENTER, LEAVE)],
            ["@g1 n < d", "@g1 n > 0", "@a1 n ≔ n + 1", "@a1 n ≔ n − 1"],
        ),
        (DOOR, [("@g1 locked = FALSE", "@g1 locked = TRUE")], ["@g1 locked = FALSE"]),
        (DOOR, [("visits + 1", "visits + 2")], ["@a1 visits ≔ visits + 1"]),
        (CARS, [("n > 0", "n < 0")], ["@g1 n > 0"]),
        (CARS, [("n > 0", "n > 1")], ["@g1 n ≥ 1"]),
    ],
    ids=["swapped", "guard", "action", "dead", "strict"],
)
def test_a_slip_in_the_abstract_event_is_mended_there(prover, text, changes, clauses):
    analysis = analyse(task_of(prover, text, *changes))
    assert [(cause.kind, cause.component) for cause in analysis.found] == [("event", "m0")]
    assert (added(analysis), is_sure(analysis)) == (clauses, False)
    assert analysis.mended.outcome is Outcome.SOLVED


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (LAMP, "then @a volt ≔ 5", ""),
        (LAMP, "then @a volt ≔ u", ""),
        (SEARCH, "where @g1 f(i) = v", ""),
        (SEARCH, "then @a1 i ≔ i + 1", ""),
        (SEARCH, "i ≔ i + 1", "i ≔ i − 1"),
        (CARS, "@a1 a ≔ a − 1", ""),
        (CARS, "where @g1 b > 0", ""),
        (CARS, "where @g1 a + b + c < d", ""),
        (CARS, "a + b + c < d", "a + b + c ≤ d"),
        (TOKENS, "@b x ≔ 0", ""),
        (DOOR, "where @g2 locked = FALSE", ""),
        (DOOR, "@g2 locked = FALSE", "@g2 locked = TRUE"),
    ],
    ids=lambda value: value[:24].strip(),
)
def test_a_fault_in_the_concrete_event_is_not_blamed_on_them(prover, text, old, new):
    task = task_of(prover, text, (old, new))
    assert task.target_pos
    found = analyse(task).found
    assert not [c for c in found if c.kind in ("witness", "variant") or c.component == "m0"]


@pytest.mark.parametrize(("label", "sure"), [("off", True), ("fuse", False)])
def test_a_new_event_that_always_breaks_the_gluing_should_refine_one(prover, label, sure):
    text = f"""
    machine m0 variables on invariants @i on ∈ BOOL events
      event INITIALISATION then @a on ≔ TRUE end
      event off then @a on ≔ FALSE end
    end
    machine m1 refines m0 variables volt invariants @j volt ∈ 0‥5 @k on = TRUE ⇔ volt = 5 events
      event INITIALISATION then @a volt ≔ 5 end
      event dim refines off then @a volt ≔ 1 end
      event {label} where @g volt = 5 then @a volt ≔ 0 end
    end"""
    found = search_repair(RepairTask(Checker(prover), parse_project_text(text)))
    assert [(e.kind, e.event, e.label) for e in found.best.edits] == [("refines", label, "off")]
    assert bool(found.doubts) is not sure
