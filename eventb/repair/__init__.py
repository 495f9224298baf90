"""What edits to a model achieve."""

from eventb.repair.additions import addition, edit_errors
from eventb.repair.assessment import Assessment, Outcome, is_clean
from eventb.repair.confinement import Confinement
from eventb.repair.diagnosis import Checker, Diagnosis, Key, Progress, Result
from eventb.repair.minimise import minimise
from eventb.repair.task import RepairTask

__all__ = [
    "Assessment",
    "Checker",
    "Confinement",
    "Diagnosis",
    "Key",
    "Outcome",
    "Progress",
    "RepairTask",
    "Result",
    "addition",
    "edit_errors",
    "is_clean",
    "minimise",
]
