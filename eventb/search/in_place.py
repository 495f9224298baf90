"""A new guard or action takes the place of one that can't be read, and never stands beside it."""

from __future__ import annotations

from contextlib import suppress
from difflib import SequenceMatcher

from eventb.causes.slips.written import written_at
from eventb.model import EditError, replacement
from eventb.repair import Assessment, RepairTask


def in_place_of_faulty(task: RepairTask, best: Assessment) -> Assessment:
    """The repair, where each clause with an error gives way to the new one that is most like it."""
    for error in best.remaining_errors:
        for written in written_at(best.diagnosis.checked, error)[:1] if error.event else ():
            gone = written.removal
            replaced = {(e.place, e.label) for e in best.edits if e.op == "remove"}
            beside = [
                edit
                for edit in best.edits
                if (edit.op, edit.kind, edit.place) == ("add", gone.kind, gone.place)
                and (edit.place, edit.label) not in replaced
            ]
            if not beside:
                continue
            new = max(beside, key=lambda edit: SequenceMatcher(None, edit.text, gone.text).ratio())
            rest = [edit for edit in best.edits if edit is not new]
            with suppress(EditError):  # It is kept, or another edit builds on the new clause.
                judged = task.judge([*rest, *replacement(best.project, gone, text=new.text)])
                best = max(best, judged, key=lambda each: each.rank)
    return best
