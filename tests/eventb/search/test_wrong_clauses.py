"""A wrong clause is mended rather than worked round, and a right one is left alone."""

import pytest

from tests.eventb.repair.models import changed
from tests.eventb.search.test_repairs import repaired

ROUTES = """context c sets ROUTE constants conflict
  axioms @a conflict ∈ ROUTE ↔ ROUTE @b conflict = conflict∼ @c conflict ∩ id = ∅ end
machine m sees c variables locked occupied invariants @i locked ⊆ ROUTE @j occupied ⊆ locked
  @k ∀p,q·p ∈ locked ∧ q ∈ locked ⇒ p ↦ q ∉ conflict events
  event INITIALISATION then @a locked ≔ ∅ @b occupied ≔ ∅ end
  event lock any r where @g r ∉ locked @h conflict[{r}] ∩ locked = ∅
    then @a locked ≔ locked ∪ {r} end
  event enter any r where @g r ∈ locked ∖ occupied then @a occupied ≔ occupied ∪ {r} end
  event leave any r where @g r ∈ occupied then @a occupied ≔ occupied ∖ {r} end
  event release any r where @g r ∈ locked @h r ∉ occupied then @a locked ≔ locked ∖ {r} end
end"""
TANK = """machine m variables litres invariants @i litres ∈ ℕ events
  event INITIALISATION then @a litres ≔ 0 end
  event fill any k where @g k ∈ ℕ then @a litres ≔ litres + k end
  event drain any k where @g k ∈ ℕ @h k ≤ litres then @a litres ≔ litres − k end end"""


@pytest.mark.parametrize(
    ("model", "event", "right", "wrong"),
    [
        (ROUTES, "release", "r ∉ occupied", "r ∈ occupied"),
        (ROUTES, "lock", "conflict[{r}] ∩ locked = ∅", "conflict[{r}] ∖ locked = ∅"),
        (TANK, "drain", "k ≤ litres", "k ≥ litres"),
    ],
)
def test_a_wrong_guard_is_replaced(prover, model, event, right, wrong):
    edits = repaired(prover, changed(model, f"@h {right}", f"@h {wrong}"))
    assert edits == [f"{event} {s}{t.replace(' ', '')}" for s, t in (("+", right), ("-", wrong))]


@pytest.mark.parametrize("bound", ["k ∈ ℕ", "k > 0"])
def test_a_bound_on_a_parameter_is_not_turned_round(prover, bound):
    assert repaired(prover, changed(TANK, "k ∈ ℕ @h k ≤ litres", bound)) == ["drain +litres≥k"]


def test_a_guard_with_harmless_steps_stays_though_its_opposite_would_do(prover):
    model = """machine m variables slow speed
      invariants @i speed ∈ ℕ @j slow = TRUE ⇒ speed ≤ 10 events
      event INITIALISATION then @a slow ≔ TRUE @b speed ≔ 0 end
      event creep where @g slow = TRUE then @a speed ≔ speed + 1 end
      event free where @g slow = TRUE then @a slow ≔ FALSE end
      event stop then @a slow ≔ TRUE @b speed ≔ 0 end end"""
    [edit] = repaired(prover, model)
    assert edit.startswith("creep +")


def test_an_inverted_guard_is_not_excused_by_an_invariant_that_kills_its_event(prover):
    model = """machine m variables open done bids
      invariants @i open ∈ BOOL @j bids ∈ ℕ @k done = TRUE ⇒ open = TRUE events
      event INITIALISATION then @a open ≔ TRUE @b done ≔ FALSE @c bids ≔ 0 end
      event bid any k where @g k ∈ ℕ1 @h open = TRUE then @a bids ≔ bids + k end
      event clear then @a bids ≔ 0 @b open ≔ FALSE @c done ≔ FALSE end
      event reopen then @a open ≔ TRUE end
      event sell where @g open = FALSE @h bids > 0 then @a done ≔ TRUE end end"""
    assert repaired(prover, model) == ["sell +open=TRUE", "sell -open=FALSE"]


def test_a_counter_in_a_listed_range_gets_a_guard_and_keeps_its_action(prover):
    model = f"""machine m variables x invariants @i x ∈ {set(range(100))} events
      event INITIALISATION then @a x ≔ 0 end event up then @a x ≔ x + 1 end end"""
    assert repaired(prover, model) == ["up +x≤98"]


def test_a_lost_action_reads_the_constant_that_was_declared_for_it(prover):
    model = """context c sets LOCKER constants code axioms @a code ∈ LOCKER → ℕ end
    machine m sees c variables taken issued
      invariants @i taken ⊆ LOCKER @j issued ∈ taken → ℕ events
      event INITIALISATION then @a taken ≔ ∅ @b issued ≔ ∅ end
      event rent any l where @g l ∉ taken then @a taken ≔ taken ∪ {l} end
      event leave any l where @g l ∈ taken
        then @a taken ≔ taken ∖ {l} @b issued ≔ {l} ⩤ issued end end"""
    assert repaired(prover, model) == ["rent +issued(l)≔code(l)"]
