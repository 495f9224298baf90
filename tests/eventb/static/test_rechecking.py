"""Re-checking an edited project gives what a fresh check gives, and reuses the rest."""

import random
from dataclasses import replace

import pytest

from eventb.formats import load_project
from eventb.model import Clause
from eventb.pog import all_obligations, obligations
from eventb.static import check_project
from tests.shared_data import ROOT
from tests.small_models import checked


def outcome(project):
    pos = all_obligations(project)
    return project.problems, [(po.key, po.sequent.hypotheses, po.sequent.goal) for po in pos]


def changed(clauses, chance):
    """One clause fewer, or one more, which may well be out of place."""
    clauses = list(clauses)
    if clauses and chance.random() < 0.6:
        del clauses[chance.randrange(len(clauses))]
    elif clauses:
        clauses.insert(0, Clause(f"new{chance.randrange(9)}", chance.choice(clauses).text))
    return tuple(clauses)


def edited(project, chance):
    machine = chance.choice(project.machines)
    if chance.random() < 0.2:
        return project.with_component(
            replace(machine, invariants=changed(machine.invariants, chance))
        )
    target, kind = chance.choice(machine.events), chance.choice(["guards", "actions"])
    new = replace(target, **{kind: changed(getattr(target, kind), chance)})
    events = tuple(new if event is target else event for event in machine.events)
    return project.with_component(replace(machine, events=events))


@pytest.mark.parametrize("example", ["auction", "canal-lock", "code-review", "render-farm"])
def test_a_recheck_equals_a_fresh_check(example):
    chance = random.Random(example)
    original = load_project(ROOT / "examples" / example).project
    previous = check_project(original)
    for step in range(30):
        project = edited(original if step % 5 == 0 else previous.project, chance)
        previous = check_project(project, previous)
        assert outcome(previous) == outcome(check_project(project))


def test_what_an_edit_does_not_reach_is_reused():
    text = """
        machine a variables x invariants @i x∈ℕ events
          event up where @g x<%d then @a x ≔ x+1 end
          event down then @a x ≔ x−1 end
        end
        machine m refines a variables x invariants @j x<9 events
          event up extends up end
          event down extends down end
        end"""
    before = checked(text % 5)
    after = check_project(checked(text % 6).project, before)
    for name in "am":
        assert obligations(after, name, "down") is obligations(before, name, "down")
        (old,), (new,) = obligations(before, name, "up"), obligations(after, name, "up")
        assert new.sequent.local != old.sequent.local
        assert new.sequent.shared is old.sequent.shared


def test_a_changed_context_reaches_the_machines_that_see_it():
    text = """context c constants k axioms @a k=%d end context d extends c end
        machine m sees d invariants theorem @t k>0 end"""
    fresh = checked(text % 0)
    assert outcome(check_project(fresh.project, checked(text % 1))) == outcome(fresh)
