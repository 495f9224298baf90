"""Small but lively states that satisfy some predicates: instances of a context, or seed states."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

from eventb.evaluator import State, Value, value_text
from eventb.formula.nodes import Formula, Name
from eventb.refuter.encoding.unfolding import conditions
from eventb.refuter.encoding.unknowns import Known, names_in, typing
from eventb.refuter.models import satisfy
from eventb.refuter.reductions import reductions, sampled_states
from eventb.refuter.soft_constraints import MEDIUM
from eventb.refuter.solver import GIVING_UP, Limits
from eventb.theories import uses_theories

_SPARE_TRIES = 2


def find_states(
    predicates: Sequence[Formula],
    *,
    limit: int = 4,
    seconds: float = 5.0,
    names: Iterable[Name] = (),
    given: State | None = None,
    seed: int | None = MEDIUM,
    tolerant: bool = False,
) -> list[dict[str, Value]]:
    """Up to `limit` different states, each confirmed. An empty list proves nothing.

    A state has a value for each free name and carrier set, and for `names`; it extends `given`.
    Each state takes the next seed, and those beyond `MEDIUM` and `SMALL` draw at random.
    If `tolerant`, a predicate that cannot be decided is taken to hold.
    """
    limits = Limits(1, time.monotonic() + seconds)
    given, names = given or {}, list(names)
    conjuncts = [*map(typing, names), *(c for p in predicates for c in conditions(p))]
    if uses_theories(conjuncts):
        states: list[dict[str, Value]] = []
        with suppress(*GIVING_UP):
            stated = [*map(typing, names), *predicates]
            sampled = islice(sampled_states(stated, given, limits), limit)
            if states := [{**given, **state} for state in sampled]:
                return states
            for reduction in reductions(stated, given, limits):
                cores = find_states(
                    reduction.predicates,
                    limit=1 if reduction.shapes else limit,
                    seconds=limits.seconds_left(),
                    given=reduction.given,
                    seed=seed,
                    tolerant=tolerant,
                )
                restored = (reduction.restored(core, limits) for core in cores)
                states += [{**given, **state} for state in restored if state is not None]
                if len(states) >= limit:
                    break
        return states[:limit]
    used = {key: name for conjunct in conjuncts for key, name in names_in(conjunct).items()}
    settled = {key: Known(name, given[key]) for key, name in used.items() if key in given}
    found: dict[tuple[str, ...], dict[str, Value]] = {}
    with suppress(*GIVING_UP):
        for attempt in range(limit + _SPARE_TRIES):
            if len(found) == limit:
                break
            turn = (attempt - 1 if attempt else None) if seed is None else seed + attempt
            solution = satisfy(conjuncts, limits, given=settled, seed=turn, tolerant=tolerant)
            if solution is not None:
                state = {key: solution.state[key] for key in used}
                found.setdefault(tuple(map(value_text, state.values())), {**given, **state})
            elif not found:
                break
    return list(found.values())
