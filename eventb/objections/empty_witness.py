"""A witness that no value satisfies: every PO that assumes it holds vacuously."""

from collections.abc import Iterator

from eventb.objections.objection import Objection, ObjectionKind
from eventb.objections.revision import Remark, Revision
from eventb.pog import Kind
from eventb.pog.events import event_obligations


def empty_witnesses(change: Revision) -> Iterator[Remark]:
    for edit in change.edited("add", "witness"):
        event = change.after.events.get(edit.event or "")
        for po in event_obligations(change.after.state, event) if event else ():
            is_its_own = (po.kind, po.label) == (Kind.WFIS, edit.label)
            if is_its_own and change.prover.prove(po.sequent).refuted:
                message = f"in some states no value satisfies {edit.quoted} in {edit.place}"
                yield Objection(ObjectionKind.EMPTY_WITNESS, message)
