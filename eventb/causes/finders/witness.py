"""Witnesses that are missing, mislabelled, unprimed or wrong."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.finders.witness_candidates import WantedWitness
from eventb.causes.screening import EditScreen
from eventb.causes.situation import Situation
from eventb.drafting.spelling import spelled
from eventb.explore import guards_of, is_damaged, stated_axioms, stated_invariants
from eventb.formula import Becomes, Formula, FormulaError, Name, Op, conj, free_names, make, size
from eventb.formula.lexer import NAME, tokenize
from eventb.model import Clause, Edit, Severity, replacement
from eventb.pog import Kind, Obligation, Sequent, obligations
from eventb.pog.transition import Transition
from eventb.static import CheckedEvent, CheckedMachine, CheckedProject

_MOST_RIVALS = 3
_MOST_PASSED = 8
"""Of the candidates that close the POs, how many are compared."""
_MOST_SEEKING = 30
_MOST_DOUBTING = 8
"""The failed proofs to spend on finding a witness, and on a rival to one that is at hand."""
_MOST_PARTIAL = 12
"""Where none closes them all, how many are tried for the one that closes most."""


def witness_causes(situation: Situation) -> Iterator[Cause]:
    places = [(error.component, error.event) for error in situation.errors]
    places += [(r.obligation.component, r.obligation.event) for r in situation.failing]
    for name, label in dict.fromkeys(places):
        machine = situation.checked.machines.get(name)
        event = machine.events.get(label or "") if machine else None
        if machine is None or event is None or not (event.witnesses or event.source.witnesses):
            continue
        if _is_intact(machine, event) and (cause := _Event(situation, machine, event).cause()):
            yield cause


def _is_intact(machine: CheckedMachine, event: CheckedEvent) -> bool:
    """Whether it is known what needs a witness: nothing else of the two events is in error."""
    own = {f"{event.label}/{witness.label}" for witness in event.source.witnesses}
    problems = (*machine.state.problems, *(p for p in event.problems if p.element not in own))
    above = machine.abstract
    return (
        above is not None
        and not any(problem.severity is Severity.ERROR for problem in problems)
        and not any(is_damaged(above, each) for each in event.abstract)
        and not any(action.default for each in event.abstract for action in each.actions)
    )


@dataclass(frozen=True)
class _Draft:
    """Witnesses for some of the names."""

    edits: tuple[Edit, ...]
    checked: CheckedProject
    open: int = 0
    """How many of the POs that they bear on are not proved."""


class _Event:
    def __init__(self, situation: Situation, machine: CheckedMachine, event: CheckedEvent) -> None:
        self._situation = situation
        self._machine = machine
        self._label = event.label
        self._screen = EditScreen(situation, machine.name)
        self._edited = cache(self._screen.edited)
        self._start = _Draft((), self._screen.checked)
        self._event = self._event_in(self._start)
        self._failing = [
            result.obligation
            for result in situation.failing
            if (result.key[0], result.obligation.event) == (machine.name, event.label)
        ]
        self._names = {name.name: name for name in _needed(machine, event)}
        self._written = {witness.label: witness for witness in event.source.witnesses}
        self._unset = [witness.label for witness in event.witnesses if witness.default]

    def cause(self) -> Cause | None:
        return self._misnamed() or self._needless() or self._missing() or self._wrong()

    def _misnamed(self) -> Cause | None:
        """The author's witness, under the label and with the primes that it needs."""
        for clause in self._event.source.witnesses:
            known = clause.label in self._names and clause is self._written[clause.label]
            free = [clause.label] if known else [n for n in self._unset if n not in self._written]
            readings = [(n, text) for n in free for text in self._readings(clause, n)]
            drafts = []
            for name, text in readings:
                edits = replacement(
                    self._situation.project, self._removal(clause), text=text, label=name
                )
                if checked := self._screen.edited(edits):
                    draft = _Draft(edits, checked)
                    if name not in self._unset_in(draft):
                        drafts.append(self._scored(draft, name, None) or draft)
            if not drafts:
                continue
            best = min(drafts, key=lambda draft: draft.open)
            name = best.edits[-1].label
            if known and name not in self._unset and (best.open or not self._bears_on(name)):
                continue
            plain = best.edits[-1].text.count("'") <= self._primed(clause.text, {name}).count("'")
            doubts = [] if plain else [f"It primes more than {name} in {best.edits[0].quoted}."]
            if len({draft.edits[-1].label for draft in drafts if draft.open == best.open}) > 1:
                doubts.append(f"@{clause.label} could be the witness of another name.")
            if known:
                message = f"The witness for {name} in {self._label} lacks a prime."
                reason = "an unprimed variable is its value before the event"
            else:
                message = f"The witness @{clause.label} of {self._label} should be labelled {name}."
                reason = "a witness is labelled with the name that it gives a value to"
            return self._cause(message, [Remedy(best.edits, reason, tuple(doubts))])
        return None

    def _readings(self, clause: Clause, name: str) -> Iterator[str]:
        """The text with a prime on the witnessed variable, then on those that the event assigns."""
        assigned = {f"{t.name}'" for each in self._event.actions for t in each.assignment.targets}
        own = self._primed(clause.text, {name})
        for text in dict.fromkeys([own, self._primed(own, assigned)]):
            is_new = (name, text) != (clause.label, clause.text)
            if is_new and name in (word for word, _ in self._words(text)):
                yield text

    def _primed(self, text: str, names: set[str]) -> str:
        words = self._words(text)
        lacking = names - {word for word, _ in words}
        for end in (end for word, end in reversed(words) if f"{word}'" in lacking):
            text = f"{text[:end]}'{text[end:]}"
        return text

    def _words(self, text: str) -> list[tuple[str, int]]:
        """The names in it, each with its end."""
        try:
            tokens = tokenize(text, self._machine.language.declaring(self._event.parameters))
        except FormulaError:
            return []
        return [(token.text, token.end) for token in tokens if token.kind == NAME]

    def _needless(self) -> Cause | None:
        """A witness for what has its value already."""
        given = {
            f"{target.name}'": "the abstract action gives it its value"
            for above in self._event.abstract
            for action in above.actions
            if action.assignment.kind is Becomes.EQUAL
            for target in action.assignment.targets
        }
        given |= {f"{name}'": "the machine keeps it" for name in self._machine.variables}
        given |= dict.fromkeys(self._event.parameters, "the event keeps it")
        for label, clause in self._written.items():
            why = given.get(label) or given.get(f"{label}'")
            if why and label not in self._names and not self._failing:
                gone = self._removal(clause)
                doubt = f"It removes what you wrote in {gone.place}: {gone.quoted}."
                remedy = Remedy((gone,), f"the POs of {self._label} hold without it", (doubt,))
                return self._cause(f"{self._label} needs no witness for {label}: {why}.", [remedy])
        return None

    def _missing(self) -> Cause | None:
        used = {name for po in self._failing for name in _names_in(po)}
        names = [name for name in self._unset if name in used or name in self._written]
        drafts = [self._start] if names else []
        for index, name in enumerate(names):
            later = set(names[index + 1 :])
            found = [d for each in drafts for d in self._closing(each, name, later)]
            found = found or [d for each in drafts for d in self._nearest(each, name, later)]
            drafts = sorted(found, key=lambda draft: draft.open)[:_MOST_RIVALS]
        if not drafts:
            return None
        drafts = [draft for draft in drafts if draft.open == drafts[0].open]
        listed = " and ".join(names)
        lacks = "no witness" if self._written.keys().isdisjoint(names) else "no valid witness"
        message = f"{self._label} has {lacks} for {listed}, which may then take any value."
        doubts = [f"Another witness for {listed} does as well."] if drafts[1:] else []
        return self._cause(message, list(self._remedies(drafts, names, doubts)))

    def _wrong(self) -> Cause | None:
        if any(action.default for action in self._event.actions):
            return None
        for name in (n for n in self._written if n in self._names and self._bears_on(n)):
            drafts = [
                draft
                for draft in self._closing(self._start, name, set())
                if self._screen.closes(self._pos(draft)) and not self._hides_a_loss(draft, name)
            ]
            if drafts:
                message = f"The witness for {name} in {self._label} does not fit what it does."
                return self._cause(message, list(self._remedies(drafts, [name], [])))
        return None

    def _bears_on(self, name: str) -> bool:
        """Whether a failing PO depends on the written witness."""
        without = self._without(self._start, name)
        others = {po.name: po.sequent for po in self._pos(without)}
        return any(others.get(po.name) != po.sequent for po in self._failing)

    def _hides_a_loss(self, draft: _Draft, name: str) -> bool:
        """Whether it only makes an abstract action idle, as if to excuse a lost concrete one."""
        event = self._event_in(draft)
        step = Transition(draft.checked.machines[self._machine.name].state, event)
        for assignment in (action.assignment for action in event.abstract[0].actions):
            reads = {n for value in assignment.values for n in free_names(value)}
            if name in reads or name in (target.primed().name for target in assignment.targets):
                same = conj(make(Op.EQ, step.after(t)[0], t) for t in assignment.targets)
                if not event.is_initialisation and self._holds(same, step.hypotheses(same)):
                    return True
        return False

    def _closing(self, draft: _Draft, name: str, later: set[str]) -> list[_Draft]:
        """The draft with each witness that closes the name's POs, the shortest of each meaning."""
        wanted = self._wanted(draft, name)
        found: list[tuple[Formula, _Draft]] = []
        for candidates in (chain(wanted.suggested(), wanted.guessed()), wanted.loose()):
            passed = 0
            limit = self._screen.wasted + (
                _MOST_DOUBTING if name not in self._unset else _MOST_SEEKING
            )
            for witness in dict.fromkeys(candidates):
                enough = passed == _MOST_PASSED or len(found) == _MOST_RIVALS
                if enough or self._screen.wasted >= limit or self._situation.budget.spent:
                    break
                longer = self._with(draft, name, witness)
                if not longer or not (scored := self._scored(longer, name, 0, later)):
                    continue
                passed, limit = passed + 1, min(limit, self._screen.wasted + _MOST_DOUBTING)
                same = next((i for i, (w, _) in enumerate(found) if self._agree(witness, w)), None)
                if same is None:
                    found.append((witness, scored))
                elif size(witness) < size(found[same][0]):
                    found[same] = witness, scored
            if found:
                break
        return [each for _, each in found]

    def _nearest(self, draft: _Draft, name: str, later: set[str]) -> list[_Draft]:
        """The draft with the witness that closes most POs. Something else is missing too."""
        wanted, best = self._wanted(draft, name), None
        suggested = wanted.suggested()
        most = sum(name in _names_in(po) for po in self._failing)
        for witness in list(dict.fromkeys([*suggested, *wanted.guessed()]))[:_MOST_PARTIAL]:
            # A guess has to close something; what the abstract event points to need not.
            allowed = most - (best is not None or witness not in suggested)
            longer = self._with(draft, name, witness)
            if self._situation.budget.spent or allowed < 0:
                break
            if longer and (scored := self._scored(longer, name, allowed, later)):
                best, most = scored, scored.open - draft.open
        return [best] if best else []

    def _scored(
        self, draft: _Draft, name: str, most: int | None, later: set[str] | None = None
    ) -> _Draft | None:
        """The draft with the open POs of its last witness counted; None if they exceed `most`."""
        waiting = set(self._unset_in(draft)) if later is None else later
        without = {po.name: po.sequent for po in self._pos(self._without(draft, name))}
        pos = [
            po
            for po in self._pos(draft)
            if without.get(po.name) != po.sequent and waiting.isdisjoint(_names_in(po))
        ]
        left = self._screen.left_open(pos, len(pos) if most is None else most)
        if left is None or (most is not None and any(po.kind is Kind.WFIS for po in left)):
            return None
        return replace(draft, open=draft.open + len(left))

    def _remedies(
        self, drafts: Sequence[_Draft], names: Sequence[str], shared: Sequence[str]
    ) -> Iterator[Remedy]:
        for draft in drafts:
            after = self._situation.after(draft.edits)
            left = {result.key for result in after.diagnosis.open}
            bare = draft
            for name in names:
                bare = self._without(bare, name)
            at_stake = [po for po in self._pos(bare) if not _names_in(po).isdisjoint(names)]
            doubts = [
                f"It rewrites what you wrote in {edit.place}: {edit.quoted}."
                for edit in draft.edits
                if edit.op == "remove"
            ]
            if draft.open or any(po.key in left for po in at_stake):
                doubts.append(f"The witness alone does not close the POs of {self._label}.")
            closed = [po.name for po in self._failing if po.key not in left]
            said = " and ".join(edit.text for edit in draft.edits if edit.op == "add")
            reason = f"with {said}, {self._label} matches the abstract event"
            reason += f" in {', '.join(closed[:3])}" if closed else " most nearly"
            yield Remedy(draft.edits, reason, (*doubts, *shared))

    def _cause(self, message: str, remedies: Sequence[Remedy]) -> Cause | None:
        name = self._machine.name
        cause = Cause(CauseKind.WITNESS, name, self._label, message, tuple(remedies))
        return cause if remedies else None

    def _wanted(self, draft: _Draft, name: str) -> WantedWitness:
        bare = self._without(draft, name)
        goals = [po.sequent.goal for po in self._pos(bare) if name in _names_in(po)]
        machine = bare.checked.machines[self._machine.name]
        return WantedWitness(machine, self._event_in(bare), self._names[name], goals)

    def _with(self, draft: _Draft, name: str, witness: Formula) -> _Draft | None:
        text = spelled(witness, self._machine.source)
        edits: tuple[Edit, ...] = (
            Edit("add", "witness", self._machine.name, self._label, name, text),
        )
        if name in self._written:
            gone = self._removal(self._written[name])
            edits = replacement(self._situation.project, gone, text=text)
        checked = self._screen.edited([*draft.edits, *edits])
        longer = checked and _Draft((*draft.edits, *edits), checked, draft.open)
        return longer if longer and name not in self._unset_in(longer) else None

    def _without(self, draft: _Draft, name: str) -> _Draft:
        """The draft with no witness for the name. The candidates for one name share it."""
        edits = tuple(edit for edit in draft.edits if (edit.op, edit.label) != ("add", name))
        if name in self._written and not any(e.op == "remove" and e.label == name for e in edits):
            edits += (self._removal(self._written[name]),)
        return _Draft(edits, self._edited(edits) or self._screen.checked)

    def _removal(self, clause: Clause) -> Edit:
        return Edit("remove", "witness", self._machine.name, self._label, clause.label, clause.text)

    def _event_in(self, draft: _Draft) -> CheckedEvent:
        return draft.checked.machines[self._machine.name].events[self._label]

    def _unset_in(self, draft: _Draft) -> list[str]:
        return [witness.label for witness in self._event_in(draft).witnesses if witness.default]

    def _pos(self, draft: _Draft) -> tuple[Obligation, ...]:
        return obligations(draft.checked, self._machine.name, self._label)

    def _agree(self, one: Formula, other: Formula) -> bool:
        step = Transition(self._machine.state, self._event)
        same = step.unprimed(make(Op.IFF, one, other))
        return self._holds(same, step.choices(free_names(same)))

    def _holds(self, goal: Formula, given: Sequence[Formula]) -> bool:
        state = self._machine.state
        initial = self._event.is_initialisation
        known = stated_axioms(state.contexts) if initial else stated_invariants(state)
        sequent = Sequent(known, (*guards_of(self._event), *given), goal)
        return self._situation.prover.prove(sequent, quick=True).proved


def _needed(machine: CheckedMachine, event: CheckedEvent) -> Iterator[Name]:
    types = {f"{name}'": type_ for name, type_ in machine.state.vanished.items()}
    types |= {name: type_ for above in event.abstract for name, type_ in above.parameters.items()}
    return (Name(witness.label, types[witness.label]) for witness in event.witnesses)


def _names_in(po: Obligation) -> set[str]:
    return set(free_names(po.sequent.goal))
