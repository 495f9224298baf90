"""Where a proof got stuck, in the model's own names."""

from __future__ import annotations

from collections.abc import Sequence

from eventb.formula import Formula, Name, free_names, fresh_name, substitute, to_text
from eventb.prover.tactics.goals import Subgoal
from eventb.prover.tactics.hypothesis_index import HypothesisIndex
from eventb.prover.tactics.problems import View, relevant
from eventb.prover.verdict import Impasse

_MOST_HYPOTHESES = 12
_STEPS_IN_WORDS = {
    "opening": "a proof from the nearest hypotheses",
    "steady proof": "a proof from all",
    "small counterexample": "small counterexamples",
    "medium counterexample": None,
    "methods": "induction, counting and instances",
    "generalised counterexample": None,
    "finiteness hint": None,
    "thorough proof": "a longer proof",
    "large counterexample": "large counterexamples",
    "proof in extra time": None,
}
"""None for a step that a user need not tell from the others."""


def impasse(
    parts: Sequence[Subgoal],
    shared: HypothesisIndex,
    local: Sequence[Formula],
    steps: Sequence[str],
    *,
    out_of_time: bool,
) -> Impasse:
    """The first of the subgoals that are left, with the hypotheses that are linked to it."""
    claim = [parts[0].conclusion, *parts[0].premises]
    near = _linked(claim, local)
    far = relevant(shared, claim, near, View(2))
    hypotheses = list(dict.fromkeys([*near, *far]))[:_MOST_HYPOTHESES]
    hypotheses.sort(key=[*shared.hypotheses(), *local].index)
    goal, *texts = (to_text(each, spaced=True) for each in _readable([*claim, *hypotheses]))
    given = len(claim) - 1
    tried = tuple(filter(None, (_STEPS_IN_WORDS.get(step, step) for step in steps)))
    return Impasse(
        goal, tuple(texts[:given]), tuple(texts[given:]), len(parts) - 1, tried, out_of_time
    )


def _linked(claim: Sequence[Formula], hypotheses: Sequence[Formula]) -> list[Formula]:
    """The hypotheses that share a name with the claim, then those that share one with these."""
    names = {key for each in claim for key, name in free_names(each).items() if not name.is_carrier}
    first = [each for each in hypotheses if not names.isdisjoint(free_names(each))]
    names.update(key for each in first for key in free_names(each))
    return first + [h for h in hypotheses if h not in first and not names.isdisjoint(free_names(h))]


def _readable(formulas: Sequence[Formula]) -> list[Formula]:
    """The formulas with a spelling for each name that the splitter made."""
    names = {key: name for each in formulas for key, name in free_names(each).items()}
    taken, values = set(names), {}
    for key in (key for key in names if "#" in key):
        values[key] = Name(fresh_name(key.partition("#")[0], taken), names[key].type)
        taken.add(values[key].name)
    return [substitute(each, values) for each in formulas]
