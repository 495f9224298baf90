"""Whether the POs say anything: they all hold if the axioms or invariants contradict each other.

Every `check` runs this, so `eventb.explore`, which is slow to import, waits until there is a doubt.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from eventb.formula import BOTTOM
from eventb.model import INITIALISATION, Problem, Severity
from eventb.pog import Assumptions, Sequent, obligations
from eventb.prover import Prover
from eventb.static import CheckedContext, CheckedMachine, CheckedProject

CONTRADICTION = "contradiction"
UNSETTLED = "consistency-unknown"

Contexts = tuple[CheckedContext, ...]


def vacuity_problems(
    checked: CheckedProject,
    prover: Prover,
    components: Collection[str] | None = None,
    proved: Collection[tuple[str, str]] = (),
) -> list[Problem]:
    """The contradictions in `components` or what they build on, and axioms that may hold one.

    `proved` has the keys of the POs that are known to be proved, which spares most of the work.
    """
    contexts = [c for c in checked.contexts.values() if components is None or c.name in components]
    chosen = [m for m in checked.machines.values() if components is None or m.name in components]
    needed = {each for machine in chosen for each in _lineage(machine)}
    machines = [machine for machine in checked.machines.values() if machine in needed]
    groups = _widest([*((*c.ancestors, c) for c in contexts), *(m.contexts for m in machines)])
    models = prover.refute_all([_absurdity(group) for group in groups])
    doubtful = [group for group, model in zip(groups, models, strict=True) if not model.refuted]
    problems = list(dict.fromkeys(_of_axioms(group, machines, prover) for group in doubtful))
    if any(each.axioms for theory in checked.project.theories for each in theory.closure):
        names = [*(c.name for group in groups for c in group), *(c.name for c in contexts)]
        problems += _of_theories(checked, [*names, *(m.name for m in machines)], prover)
    for machine in machines:
        if not is_void(machine, problems) and not _established(checked, machine, proved):
            problems += _of_machine(machine, prover)
    return problems


def is_void(machine: CheckedMachine, problems: Collection[Problem]) -> bool:
    """Whether one of the problems is a contradiction that the machine builds on."""
    bases = {each.name for each in machine.contexts}.union(m.name for m in _lineage(machine))
    return any(p.code == CONTRADICTION and p.component in bases for p in problems)


def _lineage(machine: CheckedMachine) -> list[CheckedMachine]:
    return [machine, *_lineage(machine.abstract)] if machine.abstract else [machine]


def _absurdity(group: Contexts) -> Sequent:
    """A counterexample to it is a model of the axioms, and is cached like any verdict."""
    axioms = (axiom.formula for context in group for axiom in context.axioms if not axiom.theorem)
    return Sequent(Assumptions(None, tuple(axioms)), (), BOTTOM)


def _widest(groups: Sequence[Contexts]) -> list[Contexts]:
    """A model of some contexts is one of any part of them."""
    by_members = {frozenset(c for c in group if c.axioms): group for group in reversed(groups)}
    return [
        group
        for members, group in reversed(by_members.items())
        if members and not any(members < others for others in by_members)
    ]


def _of_axioms(group: Contexts, machines: Sequence[CheckedMachine], prover: Prover) -> Problem:
    from eventb.explore.analyses.consistency import conflicting_axioms

    conflict = conflicting_axioms(group, prover)
    if not conflict:
        names = [context.name for context in group if context.axioms]
        message = _unsettled(", ".join(names))
        return Problem(names[-1], names[-1], Severity.WARNING, UNSETTLED, message)
    last, element = conflict[-1]
    owner, involved = last.name, {context for context, _ in conflict}
    if not involved <= {last, *last.ancestors}:
        # Each context is sound alone: the fault arises where they first meet.
        meetings = [c.name for c in group if involved <= {c, *c.ancestors}]
        meetings += [m.name for m in machines if involved <= set(m.contexts)]
        owner = element = meetings[0]
    labels = [label if c.name == owner else f"{c.name}/{label}" for c, label in conflict]
    return Problem(owner, element, Severity.WARNING, CONTRADICTION, _void("axiom", labels))


def _of_theories(checked: CheckedProject, names: Sequence[str], prover: Prover) -> list[Problem]:
    """The axioms of the theories are tested together, at each type that the POs use them at."""
    from eventb.explore.analyses.consistency import conflicting_facts
    from eventb.theories import theories_in
    from eventb.theories.instances import axiom_instances

    stated = {
        name: list(
            dict.fromkeys(p for o in obligations(checked, name) for p in o.sequent.predicates())
        )
        for name in names
    }
    bases = {
        name: [each.name for one in theories_in(formulas) for each in one.closure if each.axioms]
        for name, formulas in stated.items()
    }
    users = [name for name in stated if bases[name]]
    formulas = [each for name in users for each in stated[name]]
    if labels := conflicting_facts(axiom_instances(checked.project.theories, formulas), prover):
        message = f"in the theories, {_void('axiom', labels)}"
        return [
            Problem(n, n, Severity.WARNING, CONTRADICTION, message) for n in (users or names)[:1]
        ]
    used = ", ".join(dict.fromkeys(theory for name in users for theory in bases[name]))
    message = _unsettled(f"the theory {used}")
    return [Problem(name, name, Severity.WARNING, UNSETTLED, message) for name in users[:1]]


def _unsettled(owners: str) -> str:
    return (
        f"neither a model of the axioms of {owners} nor a contradiction was found;"
        " if they have no model, every PO that assumes them is true and says nothing"
    )


def _established(
    checked: CheckedProject, machine: CheckedMachine, proved: Collection[tuple[str, str]]
) -> bool:
    """Whether the initialisation is proved to satisfy the invariants, which shows they can hold."""
    return all(
        INITIALISATION in each.events
        and all(
            o.key in proved for o in obligations(checked, each.name) if o.event == INITIALISATION
        )
        for each in _lineage(machine)
    )


def _of_machine(machine: CheckedMachine, prover: Prover) -> Iterator[Problem]:
    from eventb.explore.analyses.consistency import (
        conflicting_invariants,
        infeasible_initialisation,
    )

    name = machine.name
    if labels := conflicting_invariants(machine, prover):
        yield Problem(name, labels[-1], Severity.WARNING, CONTRADICTION, _void("invariant", labels))
    elif labels := infeasible_initialisation(machine, prover):
        message = "no initial state exists: this action has no value to give (proved)"
        element = f"{INITIALISATION}/{labels[0]}"
        yield Problem(name, element, Severity.WARNING, CONTRADICTION, message, INITIALISATION)


def _void(kind: str, labels: list[str]) -> str:
    named = f"{', '.join(labels[:-1])} and {labels[-1]}"
    what, them = f"the {kind}s {named} can't hold together", "them"
    if len(labels) == 1:
        what, them = f"the {kind} {labels[0]} can't hold", "it"
    return f"{what} (proved), so every PO that assumes {them} is true and says nothing"
