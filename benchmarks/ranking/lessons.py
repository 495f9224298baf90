"""For each faulty guard or action: the search's candidates, and which are the author's clause."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from eval.mutants.changes import Change, apply_changes
from eval.mutants.operators import PAPER_OPERATORS, mutations
from eventb.drafting.clauses import ClauseTree
from eventb.evaluator import EvaluationError, State, Value, successors
from eventb.formula import Assignment, conj, to_text
from eventb.model import Project
from eventb.pog import obligations
from eventb.prover import Prover
from eventb.repair import Checker, Diagnosis
from eventb.repair.budget import Budget
from eventb.search.event_search import EventSearch
from eventb.search.generators.retyping import parameter_typings
from eventb.search.masks import mask_of
from eventb.search.po_tests import glance
from eventb.search.ranking.candidates import Candidate
from eventb.search.ranking.registry import Traits
from eventb.search.ranking.similarity import key_of
from eventb.search.samples import Samples
from eventb.search.site import Site, actions_among, guards_among
from eventb.search.tuning import CLOSE, SHORTLIST
from eventb.search.verifying import Verifier
from eventb.static import CheckedProject, check_project, errors_of, new_errors, try_edits

_MOST_COPIED = 0.2
"""Deletions that the abstract event gives away teach little, so they get this share at most."""
_SLIPS = ("weaken-guard", "change-operator", "change-constant", "change-variable")
_SHARE_OF_SLIPS = 0.15
_MOST_OPTIONS = 250
_SECONDS_EACH = 20.0


@dataclass
class Option:
    text: str
    kind: str
    traits: Traits
    meaning: int
    right: bool
    explored: Traits | None = None
    """The traits of a short run of the machine, for the best few."""


@dataclass
class Lesson:
    project: str
    title: str
    is_deletion: bool
    options: list[Option]


def lessons(project: Project, prover: Prover, most: int, budget: Budget) -> Iterator[Lesson]:
    checked = check_project(project)
    yield from _lessons(checked, PAPER_OPERATORS, prover, most, budget)
    yield from _lessons(checked, _SLIPS, prover, round(most * _SHARE_OF_SLIPS), budget)


def _lessons(
    checked: CheckedProject, operators: Sequence[str], prover: Prover, most: int, budget: Budget
) -> Iterator[Lesson]:
    changes = [
        (name, change)
        for name, machine in checked.machines.items()
        for operator in operators
        for (change,) in mutations(machine, operator)
        if change.event is not None
    ]
    Random(0).shuffle(changes)
    most = min(most, len(changes) if operators is PAPER_OPERATORS else len(changes) // 12)
    given = copied = 0
    for name, change in changes:
        if given == most or budget.spent:
            return
        if change.in_abstract and copied >= most * _MOST_COPIED:
            continue
        try:
            options = _options(checked, name, change, prover)
        except EvaluationError:
            continue  # The search gives up on such an event too.
        if options:
            given, copied = given + 1, copied + change.in_abstract
            yield Lesson(checked.project.name, f"{name}/{change}", change.mutated is None, options)


def _options(original: CheckedProject, name: str, change: Change, prover: Prover) -> list[Option]:
    assert change.event is not None
    mutant = check_project(apply_changes(original.project, name, [change]), original)
    errors = new_errors(errors_of(original), errors_of(mutant))
    typings = parameter_typings(mutant, [e for e in errors if e.component == name], lambda _: "")
    mended = try_edits(mutant, typings)[0]
    if new_errors(errors_of(original), errors_of(mended)):
        return []

    def verdicts(checked: CheckedProject) -> dict[str, bool | None]:
        pos = obligations(checked, name, change.event)
        found = prover.prove_all([po.sequent for po in pos], quick=True)
        return {po.name: v.proved or (False if v.refuted else None) for po, v in zip(pos, found)}  # noqa: B905

    tolerated = frozenset(po for po, holds in verdicts(original).items() if not holds)
    after = {po: holds for po, holds in verdicts(mended).items() if po not in tolerated}
    placeholder = next((each.label for each in typings if each.event == change.event), None)
    if False not in after.values() and placeholder is None:
        return []
    site = Site(mended, mended, name, change.event, tolerated)
    budget = Budget(_SECONDS_EACH)
    verifier = Verifier(Checker(prover), Diagnosis(mended, (), {}))
    failing = [po for po, holds in after.items() if not holds]
    search = EventSearch(site, failing, verifier, budget, placeholder)
    if not search.samples.enabled:
        return []
    event = original.machines[name].events[change.event]
    written: dict[str, ClauseTree] = {guard.label: guard.formula for guard in event.guards}
    written |= {action.label: action.assignment for action in event.actions}
    return _judged(search, written[change.label], change)


def _judged(search: EventSearch, meant: ClauseTree, change: Change) -> list[Option]:
    meanings: dict[object, int] = {}
    options: list[Option] = []
    candidates = search.candidates(CLOSE if change.mutated is None else float("inf"))
    if change.mutated is None:
        effect = _effect([meant], search.samples)
        adding = [c for c in candidates if c.clauses and not c.rewrites]
        firsts = {each.meaning: each for each in reversed(adding)}.values()
        good = [c for c in firsts if effect and _effect(list(c.clauses), search.samples) == effect]
    else:
        replacing = (each for each in candidates if each.replaces == change.label)
        good = [each for each in replacing if [*map(key_of, each.clauses)] == [key_of(meant)]]
    rights = {each.meaning for each in good}
    for candidate in candidates:
        right = candidate.meaning in rights
        if len(options) >= _MOST_OPTIONS and not right:
            continue
        is_new = candidate.meaning not in meanings
        option = _option(candidate, meanings.setdefault(candidate.meaning, len(meanings)))
        option.right = right
        close = len(meanings) <= SHORTLIST + 1 and candidate.cost <= candidates[0].cost + 2 * CLOSE
        if is_new and (close or right):
            option.explored = search.explored(candidate)
        options.append(option)
    return options


def _option(candidate: Candidate, meaning: int) -> Option:
    text = " ; ".join(map(to_text, candidate.clauses))
    traits = {name: float(value) for name, value in candidate.traits.items() if value}
    return Option(text, candidate.kind, traits, meaning, False)


def _effect(clauses: list[ClauseTree], samples: Samples) -> object:
    """A value that is the same for clauses that the sampled states can't tell apart."""
    if not (actions := actions_among(clauses)):
        return mask_of(conj(guards_among(clauses)), samples.good)
    try:
        return [_results(actions, state) for state in samples.enabled[:60]]
    except EvaluationError:
        return None


def _results(actions: list[Assignment], state: State) -> dict[str, set[Value]]:
    found: dict[str, set[Value]] = {}
    for action in actions:
        for after in successors(action, state, glance()):
            for name, value in after.items():
                found.setdefault(name, set()).add(value)
    return found
