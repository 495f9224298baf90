"""`syntax`: well-formed actions that assign one variable twice, or stand among the guards."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.situation import Situation
from eventb.causes.slips.trials import EditTrial
from eventb.causes.slips.written import Written, culprit, written_in
from eventb.drafting.clauses import renamed
from eventb.drafting.spelling import spelled
from eventb.formula import (
    Apply,
    Assignment,
    Becomes,
    Formula,
    Name,
    Op,
    free_names,
    make,
    substitute,
)
from eventb.model import INITIALISATION, Edit, Event, Problem, apply_edits, free_label
from eventb.static import Code

_MOST_NAMES = 6
_MOST_OFFERED = 4


class _Action(NamedTuple):
    written: Written
    tree: Assignment

    def becomes(self, tree: Assignment) -> tuple[Edit, ...]:
        return self.written.rewritten(spelled(tree, self.written.component))


class _Meaning(NamedTuple):
    edits: tuple[Edit, ...]
    reason: str
    is_plain: bool = False
    """It says all that the two actions say, and no more."""


def actions_among_guards(situation: Situation) -> Iterator[Cause]:
    """An event with no action, whose last guards are assignments."""
    for name, label in dict.fromkeys((error.component, error.event) for error in situation.errors):
        own = [each for each in written_in(situation.checked, name) if each.event == label]
        if not own or not isinstance(own[0].owner, Event) or own[0].owner.actions:
            continue
        guards = [each for each in own if each.kind == "guard"]
        strays: list[Written] = []
        while guards and not isinstance(_as_action(guards[-1]), Problem):
            strays.insert(0, guards.pop())
        edits: list[Edit] = []
        for each in strays:
            free = free_label(apply_edits(situation.project, edits), "action", name, label)
            added = replace(each.removal, op="add", kind="action", label=free)
            edits += each.removal, replace(added, comment=each.clause.comment)
        if strays and not EditTrial(situation, edits, name, label).errors:
            first = strays[0].removal.quoted
            message = f"{first} is an assignment, but stands among the guards of {label}."
            doubt = f"{first} could also be a guard, with = for ≔."
            remedy = Remedy(tuple(edits), f"{label} has no action", (doubt,), is_reading=True)
            yield Cause(CauseKind.SYNTAX, name, strays[0].element, message, (remedy,))


def _as_action(guard: Written) -> object:
    return replace(guard, kind="action").read(guard.clause.text)


def double_assignments(situation: Situation) -> Iterator[Cause]:
    tried = set()
    for error in (each for each in situation.errors if each.code == Code.ASSIGNED_TWICE):
        name, label = error.component, error.event
        actions = list(_actions(situation, name, label))
        faulty = next((each for each in actions if each.written.element == error.element), None)
        variable = culprit(faulty.written, error) if faulty else ""
        both = [each for each in actions if [t.name for t in each.tree.targets] == [variable]]
        if len(both) < 2 or (name, label, variable) in tried:
            continue
        tried.add((name, label, variable))
        taken = {target.name for each in actions for target in each.tree.targets}
        meanings = list(_meanings(situation, both[0], both[1], taken))
        if label == INITIALISATION:  # It gives each variable a value, so none is to be left out.
            meanings = sorted(meanings, key=lambda each: each.is_plain)
        trials = {each: EditTrial(situation, each.edits, name, label) for each in meanings}
        known = len(EditTrial(situation, (), name, label).errors)
        sound = [each for each, trial in trials.items() if len(trial.errors) < known]
        if ranked := sorted(sound, key=lambda each: trials[each].faults):
            rivals = [each for each in ranked if trials[each].faults == trials[ranked[0]].faults]
            labels = " and ".join(f"@{each.written.clause.label}" for each in both[:2])
            message = f"{labels} of {label} both assign {variable}, but actions happen at once."
            guess = f"It is only a guess at what {labels} were meant to do."
            doubts = () if rivals[0].is_plain and not rivals[1:] else (guess,)
            remedies = (Remedy(e.edits, e.reason, doubts, e.is_plain) for e in rivals)
            offered = tuple(remedies)[:_MOST_OFFERED]
            yield Cause(CauseKind.SYNTAX, name, both[1].written.element, message, offered)


def _actions(situation: Situation, name: str, label: str | None) -> Iterator[_Action]:
    for written in written_in(situation.checked, name):
        if (written.event, written.kind) == (label, "action"):
            trees = written.read(written.clause.text)
            if not isinstance(trees, Problem) and isinstance(trees[0], Assignment):
                yield _Action(written, trees[0])


def _meanings(
    situation: Situation, first: _Action, second: _Action, taken: set[str]
) -> Iterator[_Meaning]:
    """What two actions on one variable may stand for, the likeliest first."""
    variable, gone = first.tree.targets[0], second.written.removal
    points = [_points(each.tree) for each in (first, second)]
    if first.tree == second.tree:
        yield _Meaning((gone,), "the two are the same", is_plain=True)
    elif all(points):
        pairs = make(Op.SET, *points[0], *points[1])
        joined = replace(first.tree, values=(make(Op.OVERRIDE, variable, pairs),))
        yield _Meaning((gone, *first.becomes(joined)), "one action updates both", is_plain=True)
    variables = situation.checked.machines[gone.machine].variables
    spare = [n for n, type_ in variables.items() if type_ == variable.type and n not in taken]
    for other in (Name(name, variable.type) for name in spare[:_MOST_NAMES]):
        for action in second, first:
            reason = f"@{action.written.clause.label} may be meant for {other.name}"
            trees = [renamed(action.tree, {variable.name: other})]
            if action.tree.kind is not Becomes.SUCH_THAT and not _points(action.tree):
                trees.append(replace(action.tree, targets=(other,)))
            for tree in dict.fromkeys(trees):
                assert isinstance(tree, Assignment)
                yield _Meaning(action.becomes(tree), reason)
    is_sequence = first.tree.kind is second.tree.kind is Becomes.EQUAL and not all(points)
    if is_sequence and first.tree != second.tree:
        if variable.name in free_names(second.tree.values[0]):
            value = substitute(second.tree.values[0], {variable.name: first.tree.values[0]})
            composed = first.becomes(replace(first.tree, values=(value,)))
            yield _Meaning((gone, *composed), "one action does the one after the other")
        else:
            yield _Meaning((first.written.removal,), "the later one would overwrite the earlier")


def _points(action: Assignment) -> tuple[Formula, ...]:
    """The maplets of `f(a) ≔ b`, or of `f ≔ f <+ {…}`."""
    match action:
        case Assignment(Becomes.EQUAL, (f,), (Apply(Op.OVERRIDE, (old, Apply(Op.SET, pairs))),)):
            return pairs if old == f else ()
    return ()
