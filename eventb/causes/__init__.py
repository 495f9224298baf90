"""Why a model fails: its errors and open POs, grouped by root cause, and what would mend each."""

from eventb.causes.analysis import Analysis, analyse, causes_of
from eventb.causes.blame import in_view_of
from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.doubts import doubts_about

__all__ = [
    "Analysis",
    "Cause",
    "CauseKind",
    "Remedy",
    "analyse",
    "causes_of",
    "doubts_about",
    "in_view_of",
]
