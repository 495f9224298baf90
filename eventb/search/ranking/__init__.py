"""Which of the candidates the author most likely meant.

A trait is one function under `@trait`, in the module of what it looks at. Importing this package
registers them all.
"""

from eventb.search.ranking import (
    action_effects,
    candidates,
    def_use,
    exploration,
    forms,
    guard_effects,
)
from eventb.search.ranking.registry import TRAITS

__all__ = [
    "TRAITS",
    "action_effects",
    "candidates",
    "def_use",
    "exploration",
    "forms",
    "guard_effects",
]
