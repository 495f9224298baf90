"""Runs every kind of objection on every machine that a repair changes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence

from eventb.model import Edit
from eventb.objections.chaotic_action import chaotic_actions
from eventb.objections.contradiction import contradictions
from eventb.objections.dead_event import dead_events
from eventb.objections.deadlock import deadlocks
from eventb.objections.empty_witness import empty_witnesses
from eventb.objections.gutted_event import gutted_events
from eventb.objections.new_axioms import unsound_axioms
from eventb.objections.new_invariants import pointless_invariants
from eventb.objections.objection import Objection
from eventb.objections.replacements import pointless_replacements
from eventb.objections.revision import Remark, Revision
from eventb.objections.weakened_invariant import weakened_invariants
from eventb.pog import obligations
from eventb.prover import Prover
from eventb.static import CheckedProject

JUDGES: tuple[Callable[[Revision], Iterator[Remark]], ...] = (
    contradictions,
    weakened_invariants,
    pointless_invariants,
    gutted_events,
    pointless_replacements,
    empty_witnesses,
    chaotic_actions,
    dead_events,
    deadlocks,
)
"""To add a kind of objection, write its module and list it here."""


def find_objections(
    before: CheckedProject,
    after: CheckedProject,
    edits: Sequence[Edit],
    prover: Prover,
    *,
    machines: Collection[str] | None = None,
    proved: Collection[tuple[str, str]] = (),
) -> tuple[tuple[Objection, ...], tuple[str, ...]]:
    """The objections to the edits, and notes on what the bounds left open.

    `machines` confines the judgement. Naming the POs that were `proved` before saves time.
    """
    remarks = list(unsound_axioms(before, after, prover, proved))
    for name, machine in after.machines.items():
        old = before.machines.get(name)
        if old is None or old is machine or (machines is not None and name not in machines):
            continue
        own = tuple(edit for edit in edits if edit.machine == name)
        suspects = tuple(each for each in obligations(before, name) if each.key not in proved)
        change = Revision(old, machine, own, suspects, prover)
        remarks += [remark for judge in JUDGES for remark in judge(change)]
    remarks = list(dict.fromkeys(remarks))
    objections = tuple(remark for remark in remarks if isinstance(remark, Objection))
    return objections, tuple(remark for remark in remarks if isinstance(remark, str))
