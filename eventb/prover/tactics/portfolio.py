"""The attempts to prove a goal, in the order in which they are made.

Resources are z3's own count of work, about three million to a second.
"""

from typing import NamedTuple

from eventb.prover.tactics.problems import View
from eventb.smt import Options


class ProofAttempt(NamedTuple):
    """One way to put a subgoal to the solver."""

    view: View
    resources: int
    options: Options | None = None
    """With options of its own an attempt gets a new solver, which no earlier query has swayed."""
    simplify: bool = False
    glance: bool = False
    """Glances share a solver of their own, so that they sway no attempt after them."""


USUAL: Options = {"auto_config": False}
MATCHING: Options = {"auto_config": False, "mbqi": False}

FEW_HYPOTHESES = 64
GLANCE = ProofAttempt(View(1, instances=0, sets=0), 15_000, glance=True)
NARROW_GLANCE = ProofAttempt(View(1, narrow=True, instances=0, sets=0), 15_000, glance=True)
OPENING_WITH_ALL = ProofAttempt(View(None, instances=0, sets=0), 30_000)
OPENING = ProofAttempt(View(1, instances=0, sets=0), 30_000)

QUICK = (
    ProofAttempt(View(1, copies=1, sets=8), 60_000),
    ProofAttempt(View(3, unfold=True, defined=True), 50_000),
)
AFRESH = (ProofAttempt(QUICK[-1].view, 50_000, {}, simplify=True),)
"""Where the shared solver gave up. z3 then picks a tactic to suit the problem, which decides linear
arithmetic under quantifiers; and a non-linear proof no longer hangs on the queries before it."""
SLICED = (
    ProofAttempt(View(best=80, ground=True, unfold=True, defined=True), 100_000, USUAL),
    ProofAttempt(View(best=12, copies=1, sets=8), 100_000, USUAL),
    ProofAttempt(View(best=16, unfold=True, defined=True), 100_000, USUAL),
    ProofAttempt(View(best=45, unfold=True, defined=True), 100_000, USUAL),
    ProofAttempt(View(best=30, copies=1, defined=True), 200_000, MATCHING),
)
STEADY = (
    *SLICED,
    ProofAttempt(View(1, copies=1, defined=True), 200_000, MATCHING),
    ProofAttempt(View(2), 300_000, USUAL),
    ProofAttempt(View(2, copies=1, defined=True, sets=20), 300_000, MATCHING),
    ProofAttempt(View(2, copies=1, unfold=True), 300_000, {}, simplify=True),
    ProofAttempt(View(None, copies=1, sets=24, instances=10), 300_000, MATCHING),
    ProofAttempt(View(1, broad=True, arrays=True), 300_000, USUAL),
)
THOROUGH = (
    *SLICED,
    ProofAttempt(View(2, copies=1), 2_000_000, MATCHING),
    ProofAttempt(View(1, defined=True, unfold=True, sets=32, instances=12), 1_000_000, USUAL),
    ProofAttempt(View(None, defined=True, arrays=True, copies=512), 1_000_000, USUAL),
    ProofAttempt(View(None, unfold=True), 1_500_000, {}, simplify=True),
)

# For the cases of a plan, which has already said what the solver would not find.
PLANNED = (
    ProofAttempt(View(2, copies=1, defined=True, instances=2, sets=8), 150_000, USUAL),
    ProofAttempt(View(2, copies=1, unfold=True, instances=0, sets=0), 150_000, {}, simplify=True),
)
SPECIALISED = (
    ProofAttempt(View(0, unfold=True, defined=True, instances=0, sets=0), 50_000, USUAL),
    *SLICED,
    *PLANNED,
)
INSTANTIATED = (ProofAttempt(View(2, copies=1, instances=0, sets=0), 150_000, USUAL),)
WITH_SETS = (
    ProofAttempt(View(2, copies=1, defined=True, instances=8, sets=6), 300_000, MATCHING),
    ProofAttempt(View(2, copies=1, instances=8, sets=0, arrays=True), 300_000, USUAL),
)
BY_REGIONS = (
    ProofAttempt(View(2, copies=1, unfold=True, sets=0, circles=4), 300_000, USUAL),
    ProofAttempt(View(2, copies=1, sets=8, circles=6), 1_000_000, USUAL),
)
SPELT_OUT = (
    ProofAttempt(View(2, copies=512, unfold=True, sets=0), 500_000, USUAL),
    ProofAttempt(View(2, defined=True), 500_000, USUAL),
)
