"""`label`: a clause has no label, or one that is taken."""

from collections.abc import Iterator

from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.situation import Situation
from eventb.causes.slips.labels import relabelled
from eventb.causes.slips.links import links
from eventb.causes.slips.written import written_at, written_in
from eventb.static import Code


def label_causes(situation: Situation) -> Iterator[Cause]:
    for error in situation.errors:
        if error.code not in (Code.LABEL_CLASH, Code.BAD_LABEL):
            continue
        clauses = [each for each in written_at(situation.checked, error) if each.kind != "witness"]
        if error.element == error.event:  # No edit renames an event, so the invariant gives way.
            clauses = [
                each
                for each in written_in(situation.checked, error.component)
                if each.event is None and each.clause.label == error.event
            ]
        if not clauses or (
            error.event and _should_not_extend(situation, error.component, error.event)
        ):
            continue
        written = clauses[-1]
        gone, added = relabelled(written)
        reason = f"{error.message}, so it becomes @{added.label}; its formula stays as it is"
        message = f"{gone.quoted} is left out: {error.message}."
        remedy = Remedy((gone, added), reason, is_reading=True)
        if any(each.clause.text == written.clause.text for each in clauses[:-1]):
            remedy = Remedy((gone,), f"{gone.quoted} stands twice in {gone.place}")
        yield Cause(CauseKind.LABEL, error.component, error.element, message, (remedy,))


def _should_not_extend(situation: Situation, machine: str, label: str) -> bool:
    event = situation.project.machine(machine).event(label)
    found = links(situation, machine, label) if event and event.extended else []
    return any(link.trial.holds for link in found)
