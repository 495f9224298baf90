"""`syntax`: a clause doesn't parse or type, and a text near it does."""

from collections.abc import Iterator
from dataclasses import dataclass

from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.situation import Situation
from eventb.causes.slips.primes import forgotten_primes, step_rule
from eventb.causes.slips.readings import Reading, is_slip, readings, retypings
from eventb.causes.slips.trials import EditTrial
from eventb.causes.slips.uses import is_inherited, types, undeclared
from eventb.causes.slips.written import Written, culprit, written_at, written_in
from eventb.formula import (
    COMPARISONS,
    Apply,
    Assignment,
    Formula,
    Op,
    before_after,
    conj,
    free_names,
    is_predicate,
    make,
    walk,
)
from eventb.model import Problem
from eventb.pog import Assumptions, Sequent
from eventb.static import Code, Role, errors_of

_MOST_TRIED = 12
_MOST_OFFERED = 4
_OF_TWO = COMPARISONS | {Op.UNION, Op.INTER, Op.SET_MINUS}
_FAULTS: dict[str, str] = {
    Code.SYNTAX: "does not parse",
    Code.TYPE: "mixes types",
    Code.PARAMETER_TYPE: "gives a parameter another type than the abstract event does",
}


@dataclass(frozen=True)
class _Option:
    written: Written
    reading: Reading
    trial: EditTrial

    @property
    def mends(self) -> int:
        """How many errors fewer the project has with it."""
        return len(errors_of(self.trial.situation.checked)) - self.trial.all_errors

    @property
    def shown(self) -> str:
        return " ‖ ".join(" ".join(e.text.split()) for e in self.trial.edits if e.op == "add")


def syntax_causes(situation: Situation) -> Iterator[Cause]:
    tried = set()
    lacking: set[str] = set()  # A name that is undeclared in one clause is no slip in the next.
    for error in (e for e in situation.errors if is_slip(e) or e.code == Code.PARAMETER_TYPE):
        clauses = written_at(situation.checked, error)
        if not clauses or (error.component, error.element) in tried or situation.budget.spent:
            continue
        tried.add((error.component, error.element))
        written = clauses[0]
        if rule := step_rule(situation, written):
            yield rule
        elif error.code == Code.UNDECLARED and culprit(written, error) in lacking:
            continue
        elif _lacks_declaration(situation, written, error):
            lacking.add(culprit(written, error))
        elif options := _ranked(situation, written, error):
            yield _cause(situation, error, options)
    yield from forgotten_primes(situation)


def _lacks_declaration(situation: Situation, written: Written, error: Problem) -> bool:
    if error.code != Code.UNDECLARED:
        return False
    name = culprit(written, error)
    if name in written.scope.faulty or is_inherited(situation, written, name):
        return True
    return undeclared(written, name) is not None


def _ranked(situation: Situation, written: Written, error: Problem) -> list[_Option]:
    """The readings that leave the fewest errors, those that leave fewer POs false first."""
    found = [(written, each) for each in readings(written, situation.budget)[:_MOST_TRIED]]
    if error.code == Code.PARAMETER_TYPE:
        found = [(written, each) for each in retypings(written)]
    if error.code == Code.TYPE:
        found += [(w, each) for w in _typings(situation, written) for each in retypings(w)]
    scope = written.event if all(w.event == written.event for w, _ in found) else None
    options = [
        _Option(w, each, EditTrial(situation, w.rewritten(each.text), error.component, scope))
        for w, each in found
    ]
    fault = error.element, error.code
    options = [o for o in options if all((e.element, e.code) != fault for e in o.trial.errors)]
    options = [each for each in options if each.written is written or each.mends > 0]
    if len(options) < 2:
        return options
    fewest = min(each.trial.all_errors for each in options)
    options = [each for each in options if each.trial.all_errors == fewest]
    options = [each for each in options if not _is_idle(each.reading)] or options
    distinct: list[_Option] = []
    for option in sorted(options, key=lambda each: each.reading.cost):
        if not situation.budget.spent and not any(_agree(situation, option, e) for e in distinct):
            distinct.append(option)
    if len(distinct) > 1:
        distinct.sort(key=lambda each: len(each.trial.refuted))
    return distinct


def _is_idle(reading: Reading) -> bool:
    """Nobody means `S ⊆ S` or `S ∪ S`."""
    return any(
        isinstance(node, Apply) and node.op in _OF_TWO and node.args[0] == node.args[1]
        for tree in reading.trees
        for node in walk(before_after(tree) if isinstance(tree, Assignment) else tree)
    )


def _typings(situation: Situation, written: Written) -> Iterator[Written]:
    """The first clause to type each name of this one. `s ∈ S` for `s ⊆ S` fails only elsewhere."""
    waiting = set(written.names)
    for component in situation.project.up_to(written.component.name).components:
        for each in written_in(situation.checked, component.name):
            if each.clause is written.clause:
                return
            seen = each.event is None or each.owner is written.owner
            # Whichever guard first uses a parameter gives it its type.
            own = {n for n, role in written.scope.roles.items() if role is Role.PARAMETER}
            typed = {name for name in waiting & each.names if name in own or types(each, name)}
            if seen and typed:
                waiting -= typed
                yield each


def _agree(situation: Situation, one: _Option, other: _Option) -> bool:
    """Whether the two readings are proved to say the same."""
    if one.written is not other.written or not (one.reading.trees and other.reading.trees):
        return False
    left, right = (_statement(each.reading) for each in (one, other))
    if {*_typed_names(left)} != {*_typed_names(right)} or left.type != right.type:
        return False
    same = make(Op.IFF if is_predicate(left) else Op.EQ, left, right)
    return situation.prover.prove(Sequent(Assumptions(), (), same), quick=True).proved


def _typed_names(formula: Formula) -> Iterator[tuple[str, object]]:
    return ((name, node.type) for name, node in free_names(formula).items())


def _statement(reading: Reading) -> Formula:
    parts = [before_after(t) if isinstance(t, Assignment) else t for t in reading.trees]
    return parts[0] if len(parts) == 1 else conj(parts)


def _cause(situation: Situation, error: Problem, options: list[_Option]) -> Cause:
    options = situation.agreeing(options, lambda each: each.trial.edits)
    offered = options[:_MOST_OFFERED]
    if options[1:] or options[0].reading.guessed:
        offered = [each for each in offered if not each.trial.draws_objection] or offered
    best = offered[0]
    written = best.written
    fault = _FAULTS.get(error.code)
    if written.element != error.element or written.component.name != error.component:
        fault = f"gives a type that {error.element} can't use"
    elif fault is None:
        fault = f"can't use {culprit(written, error)}"
    likely = "may mean" if _doubts(best, options) else "means"
    message = f"{written.removal.quoted} {fault}; it {likely} {best.shown}."
    remedies = tuple(
        Remedy(
            tuple(each.trial.edits),
            _reason(each, options),
            _doubts(each, options),
            is_reading=not each.reading.guessed,
        )
        for each in offered
    )
    return Cause(CauseKind.SYNTAX, written.component.name, written.element, message, remedies)


def _reason(option: _Option, options: list[_Option]) -> str:
    reason = f"{option.shown} is the nearest text to {option.written.element} that parses and types"
    worse = next((e for e in options if e is not option and e.trial.refuted), None)
    if worse and option.trial.holds:
        return f"{reason}; read as {worse.shown}, it makes {worse.trial.refuted[0].name} false"
    return reason if option is options[0] else f"{option.written.element} may mean {option.shown}"


def _doubts(option: _Option, options: list[_Option]) -> tuple[str, ...]:
    """The POs may choose among readings of an event, but never weaken what is required of it."""
    written = option.written
    if option.reading.guessed:
        return (f"{option.shown} is only a guess at {written.removal.quoted}.",)
    if option.mends < 2 and not isinstance(written.read(written.clause.text), Problem):
        return (f"Only one use speaks against {written.removal.quoted}.",)
    for other in (each for each in options if each is not option):
        ruled_out = written.event and option.trial.holds and not other.trial.holds
        if not ruled_out:
            return (f"{other.written.removal.quoted} could also mean {other.shown}.",)
    return ()
