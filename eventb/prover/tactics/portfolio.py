"""The attempts to prove a goal, in the order in which they are made.

Resources are z3's own count of work, about three million to a second.
"""

from typing import NamedTuple

from eventb.prover.tactics.problems import View
from eventb.smt import Options


class Attempt(NamedTuple):
    view: View
    resources: int
    options: Options | None = None
    """With options of its own an attempt gets a new solver, which no earlier query has swayed."""
    simplify: bool = False


USUAL: Options = {"auto_config": False}
_MATCHING: Options = {"auto_config": False, "mbqi": False}

FEW_HYPOTHESES = 64
OPENING_WITH_ALL = Attempt(View(None, instances=0, sets=0), 30_000)
OPENING = Attempt(View(1, instances=0, sets=0), 30_000)

QUICK = (
    Attempt(View(1, copies=1, sets=8), 60_000),
    Attempt(View(3, unfold=True, defined=True), 50_000),
)
STEADY = (
    Attempt(View(1, copies=1, defined=True), 200_000, _MATCHING),
    Attempt(View(2), 300_000, USUAL),
    Attempt(View(2, copies=1, defined=True, sets=20), 300_000, _MATCHING),
    Attempt(View(2, copies=1, unfold=True), 300_000, {}, simplify=True),
    Attempt(View(None, copies=1, sets=24, instances=10), 300_000, _MATCHING),
    Attempt(View(1, broad=True, arrays=True), 300_000, USUAL),
)
THOROUGH = (
    Attempt(View(2, copies=1), 2_000_000, _MATCHING),
    Attempt(View(1, defined=True, unfold=True, sets=32, instances=12), 1_000_000, USUAL),
    Attempt(View(None, defined=True, arrays=True, copies=512), 1_000_000, USUAL),
    Attempt(View(None, unfold=True), 1_500_000, {}, simplify=True),
)
