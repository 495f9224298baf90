"""The other ways in which a failing event could refine or extend the abstract events."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from eventb.causes.situation import Situation
from eventb.causes.slips.labels import relabelled
from eventb.causes.slips.names import is_misspelling, likeness
from eventb.causes.slips.trials import EditTrial
from eventb.causes.slips.written import written_at
from eventb.formula import free_names, neg
from eventb.model import INITIALISATION, Edit, Event
from eventb.pog import Kind, Obligation
from eventb.static import CheckedEvent, CheckedMachine, Code

_MOST_TRIED = 12
_OF_LINKS = (Code.NO_ABSTRACT_EVENT, Code.EXTENSION, Code.MERGE, Code.WITNESS)
_OF_REPEATS = (Code.ASSIGNED_TWICE, Code.NAME_CLASH, Code.VANISHED)
_OF_REFINEMENT = (Kind.GRD, Kind.SIM, Kind.EQL, Kind.MRG)


@dataclass(frozen=True)
class Link:
    refines: tuple[str, ...]
    extended: bool
    trial: EditTrial
    expected: bool
    """Whether the model points to these abstract events by more than the POs."""
    slight: bool
    """Whether it newly extends, and the event needs just one of the clauses that this brings."""


def links(situation: Situation, name: str, label: str) -> list[Link]:
    """The links for which there is evidence, the likeliest first."""
    machine = situation.checked.machines.get(name)
    event = machine.source.event(label) if machine else None
    if machine is None or event is None or machine.abstract is None:
        return []
    return _Relinking(situation, machine, machine.abstract, event).ranked()


def is_namesake(label: str, abstract: str) -> bool:
    """`enter_gate` and `enter1` are named after `enter`."""
    return abstract.casefold() in label.casefold() or is_misspelling(label, abstract)


class _Relinking:
    def __init__(
        self, situation: Situation, machine: CheckedMachine, above: CheckedMachine, event: Event
    ) -> None:
        self._situation = situation
        self._machine = machine
        self._above = above
        self._event = event
        self._now = EditTrial(situation, (), machine.name, event.label)
        self._codes = {error.code for error in self._now.errors}
        self._failing = [
            each.obligation
            for each in situation.failing
            if (each.key[0], each.obligation.event) == (machine.name, event.label)
        ]
        self._taken = {each for other in machine.source.events for each in other.refines}
        self._unknown = [each for each in event.refines if not above.source.event(each)]

    def ranked(self) -> list[Link]:
        if Code.SYNTAX in self._codes:
            return []
        found = []
        for refines, extended in dict.fromkeys(self._candidates()):
            if self._situation.budget.spent:
                break
            link = self._link(refines, extended)
            if self._is_borne_out(link):
                found.append(link)
        return sorted(
            found, key=lambda link: (link.trial.faults[:2], not link.expected, self._oddness(link))
        )

    def _oddness(self, link: Link) -> int:
        """Where `extends` does as well as `refines`, the author's habit and labels decide."""
        if not link.extended:
            return 1
        habit = any(each.extended and each.refines for each in self._machine.source.events)
        empty = not self._event.guards and not self._event.actions
        return 0 if (habit or empty) and not any(edit.text for edit in link.trial.edits) else 2

    def _candidates(self) -> Iterator[tuple[tuple[str, ...], bool]]:
        event = self._event
        is_single = len(event.refined) == 1 and event.refined[0] in self._above.events
        if is_single and (self._repeats() if event.extended else self._omits(event.refined[0])):
            yield event.refined, not event.extended
        if event.label == INITIALISATION:
            return
        kept = tuple(each for each in event.refines if each not in self._unknown)
        disagrees = self._codes or any(po.kind in _OF_REFINEMENT for po in self._failing)
        if event.label in kept and not disagrees:
            return  # It refines its namesake, and only breaks an invariant.
        others = [each for each in self._above.events if each not in (INITIALISATION, *kept)]
        # A new event that changes an abstract variable must refine some event or other.
        forced = not kept and (
            not self._codes.isdisjoint(_OF_LINKS)
            or any(po.kind is Kind.EQL or self._ungluing(po) for po in self._failing)
        )
        others = [each for each in others if forced or self._is_expected(each)]
        others.sort(key=lambda each: (not self._is_expected(each), -self._likeness(each)))
        others = [each for each in others if self._covers(self._above.events[each])][:_MOST_TRIED]
        for other in others:
            if not (kept and self._unknown):
                yield (other,), event.extended
            if not event.extended and not kept and self._omits(other):
                yield (other,), True
            if kept and not event.extended:
                yield (*kept, other), False
        free = tuple(each for each in others if each not in self._taken)
        if not kept and len(free) > 1:
            yield free, False

    def _ungluing(self, po: Obligation) -> bool:
        """Whether each step breaks a gluing invariant that no further action could restore."""
        machine = self._machine
        stated = (each.formula for each in machine.invariants if each.label == po.label)
        names = {name for each in stated for name in free_names(each)}
        if po.kind is not Kind.INV or names.isdisjoint(machine.state.vanished):
            return False
        broken = replace(po.sequent, goal=neg(po.sequent.goal))
        return (
            names & machine.variables.keys() <= self._assigned()
            and self._situation.prover.prove(broken, quick=True).proved
        )

    def _likeness(self, abstract: str) -> float:
        return max(likeness(each, abstract) for each in (self._event.label, *self._unknown))

    def _is_expected(self, abstract: str) -> bool:
        """It is not refined, or the event is named after it rather than after what it refines."""
        event = self._event
        if abstract == event.label or abstract not in self._taken:
            return True
        if any(is_misspelling(e, abstract) for e in self._unknown):
            return True
        # Beside `tx_on`, `rx_on` is another event; so is `tx_on_done`, if it acts on new variables.
        is_part = abstract.casefold() in event.label.casefold()
        is_new = not event.refines and self._assigned().isdisjoint(self._above.variables)
        if self._machine.source.event(abstract) and (not is_part or (is_new and not self._codes)):
            return False
        return is_namesake(event.label, abstract) and all(
            likeness(event.label, abstract) > likeness(event.label, each)
            for each in event.refines
            if each not in self._unknown
        )

    def _covers(self, abstract: CheckedEvent) -> bool:
        """Whether it changes one of the abstract variables that the event changes, if any."""
        own = self._assigned() & self._above.variables.keys()
        return not own or not own.isdisjoint(_targets(abstract))

    def _assigned(self) -> set[str]:
        event = self._machine.events.get(self._event.label)
        return _targets(event, own=True) if event else set()

    def _repeats(self) -> bool:
        """Whether an extended event says again what it inherits, or can't inherit it."""
        above = self._above.events[self._event.refined[0]].source
        texts = {"".join(each.text.split()) for each in above.actions}
        again = any("".join(each.text.split()) in texts for each in self._event.actions)
        return again or not self._codes.isdisjoint(_OF_REPEATS)

    def _omits(self, label: str) -> bool:
        """Whether the event lacks more of the abstract one than a single lost clause explains."""
        abstract, event = self._above.events[label], self._event
        parameters = {each.name for each in event.parameters}
        if event.witnesses or parameters & abstract.parameters.keys():
            return False
        if self._assigned() & _targets(abstract):
            return False
        texts = {"".join(each.text.split()) for each in event.guards}
        if any("".join(each.text.split()) in texts for each in abstract.source.guards):
            return False
        lacks = self._lacks(label)
        if lacks != 1 or label not in event.refined:
            return lacks > 0
        labels = {each.label for each in abstract.guards} | {a.label for a in abstract.actions}
        clash = any(each.label in labels for each in (*event.guards, *event.actions))
        return not clash and any(each.extended for each in self._machine.source.events)

    def _lacks(self, label: str) -> int:
        """How many elements of the abstract event this one needs."""
        abstract = self._above.events[label]
        guards = len(abstract.guards)
        if label in self._event.refined and not self._codes:
            guards = sum(po.kind is Kind.GRD for po in self._failing)
        return guards + len(abstract.parameters) + sum(not a.default for a in abstract.actions)

    def _link(self, refines: tuple[str, ...], extended: bool) -> Link:
        event, name = self._event, self._machine.name
        edits = []
        if event.extended and not extended:
            edits.append(Edit("remove", "extends", name, event.label, event.refined[0], ""))
        for each in event.refines if event.label != INITIALISATION else ():
            if each not in refines:
                edits.append(Edit("remove", "refines", name, event.label, each, ""))
        for each in refines:
            if each not in event.refined:
                edits.append(Edit("add", "refines", name, event.label, each, ""))
        if extended and not event.extended:
            edits.append(Edit("add", "extends", name, event.label, refines[0], ""))
        trial = EditTrial(self._situation, tuple(edits), name, event.label)
        # Whoever forgets `extends` numbers the event's own clauses from 1.
        for error in [each for each in trial.errors if each.code == Code.LABEL_CLASH]:
            if extended and not event.extended:
                edits += relabelled(written_at(trial.checked, error)[-1])
                trial = EditTrial(self._situation, tuple(edits), name, event.label)
        new = [each for each in refines if each not in event.refined]
        slight = extended and not (event.extended or new) and self._lacks(refines[0]) == 1
        return Link(refines, extended, trial, all(map(self._is_expected, new)), slight)

    def _is_borne_out(self, link: Link) -> bool:
        trial, event = link.trial, self._event
        if event.label not in trial.checked.machines[self._machine.name].events:
            return False
        if len(trial.errors) >= max(1, len(self._now.errors)) and not self._unknown:
            return False
        orphans = all(each == event.label and each not in self._taken for each in link.refines)
        if trial.holds and (self._codes or orphans or len(trial.open) < len(self._failing)):
            return True
        # The event has a second mistake. Only an error or a changed abstract variable tells then.
        if link.refines == event.refined:
            return link.extended and not trial.errors and not _of_refinement(trial)
        changes = not event.refines and any(po.kind is Kind.EQL for po in self._failing)
        return link.expected and (changes or not self._codes.isdisjoint(_OF_LINKS))


def _of_refinement(trial: EditTrial) -> bool:
    return any(po.kind in _OF_REFINEMENT for po in trial.refuted)


def _targets(event: CheckedEvent, *, own: bool = False) -> set[str]:
    actions = (a for a in event.actions if not a.default and not (own and a.inherited))
    return {target.name for action in actions for target in action.assignment.targets}
