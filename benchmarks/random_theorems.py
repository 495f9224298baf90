"""Hard theorems with random slips, for the methods that random formulas are too easy to reach.

Proof and refutation share no code, so each judges the other: no sequent may get both.
"""

import math
import random
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from eventb.formula import FormulaError, GivenType, PowerType, parse_predicate, typecheck
from eventb.pog import Assumptions, Sequent
from eventb.prover.tactics import portfolio
from eventb.prover.tactics.hypothesis_index import HypothesisIndex
from eventb.prover.tactics.methods import Methods
from eventb.prover.tactics.proofs import ProofSearch, Solvers
from eventb.refuter import Refutation, find_counterexample, find_large_counterexample

_SLIPS = ("≤<≥", "<≤", "≥>≤", ">≥", "=≠≤", "≠=", "∈∉", "∉∈", "⊆⊂=", "∪∩", "∩∪", "∖∩", "+−∗", "−+")
_SLIPS += (
    "∗+",
    "01",
    "102",
    "213",
    "32",
    "ℕℤ",
    "ℤℕ",
    "→⇸↔",
    "↣→",
    "↠→",
    "∧∨",
    "⇒∧",
    "∀∃",
    "ab",
    "xy",
)
_SECONDS = 30


class Theorem(NamedTuple):
    name: str
    text: str
    holds: bool


def theorems() -> list[Theorem]:
    lines = Path(__file__).with_name("hard_theorems.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split(maxsplit=2) for line in lines if line and not line.startswith("#"))
    return [Theorem(name, text, truth == "true") for truth, name, text in rows]


def sequent(text: str, carriers: tuple[str, ...] = ("S", "T")) -> Sequent:
    """The sequent `hypothesis ;; hypothesis ⊢ goal`. Those after `::` are local, as guards are."""
    env = {name: PowerType(GivenType(name)) for name in carriers}

    def typed(group: str) -> tuple:
        formulas = []
        for each in filter(str.strip, group.split(";;")):
            formula, inferred = typecheck(parse_predicate(each), env)
            env.update(inferred)
            formulas.append(formula)
        return tuple(formulas)

    hypotheses, goal = text.split("⊢")
    shared, _, local = hypotheses.partition("::")
    return Sequent(Assumptions(None, typed(shared)), typed(local), *typed(goal))


def slipped(seed: int) -> Iterator[tuple[str, Sequent]]:
    """Each theorem in turn, with a hypothesis lost or a symbol changed."""
    draw, others = random.Random(seed), {slip[0]: slip[1:] for slip in _SLIPS}
    while True:
        for _, text, _ in draw.sample(theorems(), len(theorems())):
            hypotheses, goal = text.split("⊢")
            parts = hypotheses.split(";;")
            if draw.random() < 0.3:
                del parts[draw.randrange(len(parts))]
                text = f"{';;'.join(parts)}⊢{goal}"
            else:
                place = draw.choice([n for n, char in enumerate(text) if char in others])
                text = text[:place] + draw.choice(others[text[place]]) + text[place + 1 :]
            with suppress(FormulaError):
                yield text, sequent(text)


def proves(solvers: Solvers, claim: Sequent) -> bool:
    """Whether the methods or the usual attempts prove it, with no refuter in front of them."""
    index = HypothesisIndex(None, claim.shared.all())
    search = ProofSearch(solvers, index, claim.local, claim.goal, math.inf)
    usual = portfolio.QUICK + portfolio.STEADY
    return search.overcome(Methods(search).prove, portfolio.QUICK) or search.advance(usual)


def refutes_at_large(solvers: Solvers, claim: Sequent) -> Refutation | None:
    return find_large_counterexample(claim, seconds=_SECONDS, proves=lambda s: proves(solvers, s))


def both_ways(solvers: Solvers, claim: Sequent) -> tuple[bool, bool]:
    """Whether it is proved, and whether it is refuted."""
    refuted = find_counterexample(claim, seconds=_SECONDS, effort=0) or refutes_at_large(
        solvers, claim
    )
    return proves(solvers, claim), refuted is not None
