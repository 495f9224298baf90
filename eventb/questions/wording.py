"""Puts what some versions of an event make of a step as a question."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from eventb.evaluator import EvaluationError, State
from eventb.explore import equations
from eventb.questions.behaviour import Behaviour
from eventb.questions.occasions import Occasion
from eventb.questions.question import IMPOSSIBLE, Question, Reaction, reaction

_POSSIBLE: Reaction = (True,)


def question_on(occasion: Occasion, rivals: dict[Behaviour, str]) -> Question | None:
    """A question that tells the rivals apart, if they differ there. Each comes with its clauses."""
    try:
        return _question(occasion, rivals)
    except EvaluationError:  # Some outcome is a set that can't be compared with others.
        return None


def _question(occasion: Occasion, rivals: dict[Behaviour, str]) -> Question | None:
    state, behaviours = occasion.state, list(rivals)
    outcomes = _telling_outcomes(occasion, [b for b in behaviours if b.is_possible(state)])
    clauses: dict[Reaction, str] = {}
    texts: dict[Reaction, str] = {}
    for behaviour in behaviours:
        found = reaction(behaviour, state, outcomes)
        if found is not None and found not in clauses:
            clauses[found] = rivals[behaviour]
            if found != IMPOSSIBLE and outcomes:
                texts[found] = _outcome_text(occasion, behaviour, outcomes, found)
    if len(clauses) < 2:
        return None
    if outcomes:
        text = f"What should {occasion.call} give?"
        if not occasion.event.is_initialisation:
            texts[IMPOSSIBLE] = "it should not be possible"
        choices = (*texts.values(), "something else")
    else:
        text = f"Should {occasion.call} be possible?"
        texts = {_POSSIBLE: "yes", IMPOSSIBLE: "no"}
        choices = tuple(texts.values())
    values = occasion.values(frozenset().union(*(each.names for each in behaviours)))
    hints = (*(clauses.get(each, "") for each in texts), "")[: len(choices)]
    return Question(text, values, choices, hints, occasion, outcomes, tuple(texts))


def _telling_outcomes(occasion: Occasion, behaviours: Sequence[Behaviour]) -> tuple[State, ...]:
    """An outcome of each, for the variables that they disagree on, and more if those overlap."""
    state = occasion.state
    with suppress(EvaluationError):
        own = [each.outcomes(state) for each in behaviours]
        written = dict.fromkeys(name for each in own for outcome in each for name in outcome)
        disputed = [
            name
            for name in written
            if len({frozenset(o.get(name, state.get(name)) for o in each) for each in own}) > 1
        ]
        options = [[{n: o.get(n, state.get(n)) for n in disputed} for o in each] for each in own]
        chosen: list[State] = []
        for outcome in (each[0] for each in options if each and disputed):
            chosen += [outcome] * (outcome not in chosen)

        def kinds(outcomes: list[State]) -> int:
            return len({reaction(each, state, outcomes) for each in behaviours})

        for outcome in (outcome for each in options if disputed for outcome in each[1:]):
            chosen += [outcome] * (kinds([*chosen, outcome]) > kinds(chosen))
        return tuple(chosen) if kinds(chosen) > 1 else ()
    return ()


def _outcome_text(
    occasion: Occasion, behaviour: Behaviour, outcomes: Sequence[State], found: Reaction
) -> str:
    state = occasion.state
    allowed = [outcome for outcome, can in zip(outcomes, found[1:], strict=True) if can]
    texts = [
        equations(
            {
                name: text + " as before" * (name in state and state[name] == outcome[name])
                for name, text in occasion.instance.texts(outcome).items()
            }
        )
        for outcome in allowed
    ]
    own = ({n: o.get(n, state.get(n)) for n in outcomes[0]} for o in behaviour.outcomes(state))
    if any(outcome not in outcomes for outcome in own):
        texts.append("another value")
        others = [occasion.instance.texts(each) for each in outcomes if each not in allowed]
        texts[-1] += "".join(f", but not {equations(each)}" for each in others)
    return texts[0] if len(texts) == 1 else "any of: " + "; ".join(texts)
