"""Edits to a model, and what they achieve."""

from eventb.repair.additions import addition, edit_errors
from eventb.repair.assessment import Assessment, Objection, Outcome
from eventb.repair.diagnosis import Checker, Diagnosis, Key, Progress, Result
from eventb.repair.doubts import doubts_about
from eventb.repair.edits import ClauseKind, Edit, EditError, apply_edits, free_label, removal
from eventb.repair.minimise import minimise
from eventb.repair.task import RepairTask

__all__ = [
    "Assessment",
    "Checker",
    "ClauseKind",
    "Diagnosis",
    "Edit",
    "EditError",
    "Key",
    "Objection",
    "Outcome",
    "Progress",
    "RepairTask",
    "Result",
    "addition",
    "apply_edits",
    "doubts_about",
    "edit_errors",
    "free_label",
    "minimise",
    "removal",
]
