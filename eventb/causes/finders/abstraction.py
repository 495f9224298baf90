"""A slip in an abstract event, which shows only as failing POs of a refinement that is right."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.screening import EditScreen
from eventb.causes.situation import Situation
from eventb.drafting.clauses import ClauseTree, formulas_in
from eventb.drafting.neighbours import neighbours
from eventb.drafting.spelling import spelled
from eventb.explore import guards_of, is_damaged, sample, stated_invariants
from eventb.formula import Formula, Name, conj, free_names, neg, size
from eventb.model import Edit, ElementKind, clauses_of, removal, replacement
from eventb.pog import Kind, Obligation, Sequent, obligations
from eventb.static import CheckedEvent, CheckedMachine, CheckedProject, Role

_MOST_NEIGHBOURS = 60
_MOST_WASTED = 18
"""Most failures are the refinement's own, so few proofs are spent on the abstract event."""
_MOST_EVENTS = 4
"""More failing abstract events than this are no slip."""
_BODY: tuple[ElementKind, ...] = ("parameter", "guard", "action")


def abstraction_causes(situation: Situation) -> Iterator[Cause]:
    for machine in situation.checked.machines.values():
        failing = [r for r in situation.failing if r.key[0] == machine.name]
        above = machine.abstract
        if above is None or not any(result.verdict.refuted for result in failing):
            continue
        groups: dict[str, list[Obligation]] = {}
        for po in (result.obligation for result in failing):
            event = machine.events.get(po.event or "")
            if event and len(event.abstract) == 1:
                groups.setdefault(event.abstract[0].label, []).append(po)
        suspects = {
            label: pos
            for label, pos in groups.items()
            if all(_is_about_refinement(machine, po) for po in pos)
            and not is_damaged(above, above.events[label])
        }
        if 0 < len(suspects) <= _MOST_EVENTS:
            yield from _Pair(situation, machine.name, suspects).causes()


def _is_about_refinement(machine: CheckedMachine, po: Obligation) -> bool:
    """Any other failure shows that the concrete event is wrong by itself."""
    if is_damaged(machine, machine.events[po.event or ""]):
        return False
    glues = any(name in machine.state.vanished for name, _ in po.after)
    return po.kind in (Kind.GRD, Kind.SIM) or (po.kind is Kind.INV and glues)


class _Pair:
    """A machine and its abstraction, with the failing POs below each abstract event."""

    def __init__(
        self, situation: Situation, name: str, suspects: dict[str, list[Obligation]]
    ) -> None:
        self._situation = situation
        self._screen = EditScreen(situation, name)
        self._machine = self._screen.checked.machines[name]
        assert self._machine.abstract is not None
        self._above = self._machine.abstract
        self._suspects = suspects

    def causes(self) -> Iterator[Cause]:
        above, name = self._above.name, self._machine.name
        for one, other in combinations(self._suspects, 2):
            edits = self._swap(self._above.events[one], self._above.events[other])
            if edits and self._mended(edits, [one, other]):
                message = f"{one} and {other} have each other's guards and actions in {above}."
                reason = f"{name} keeps its own invariants, and refines both once they are swapped"
                yield from self._cause(one, message, edits, reason)
        for label in self._suspects:
            for edits in self._slips(self._above, label, self._suspects[label]):
                after = self._mended(edits, [label])
                if after and (sign := self._evidence(label, edits[0], after)):
                    message = f"{edits[0].quoted} in {above}/{label} seems to be a slip: {sign}."
                    reason = f"with {edits[1].text} there, {name} refines {label} as it stands"
                    yield from self._cause(label, message, edits, reason)
                    break

    def _swap(self, one: CheckedEvent, other: CheckedEvent) -> tuple[Edit, ...]:
        if any(each.source.extended or each.is_initialisation for each in (one, other)):
            return ()
        project, source = self._situation.project, self._above.source
        edits: list[Edit] = []
        for kind in _BODY:
            for ours, theirs in ((one.label, other.label), (other.label, one.label)):
                old, new = clauses_of(source, ours, kind), clauses_of(source, theirs, kind)
                if old == new:
                    continue
                edits += (removal(project, source.name, ours, each.label, kind) for each in old)
                added = Edit("add", kind, source.name, ours, "", "")
                edits += (
                    replace(added, label=c.label, text=c.text, theorem=c.theorem, comment=c.comment)
                    for c in new
                )
        return tuple(edits)

    def _slips(
        self, machine: CheckedMachine, label: str, failing: Sequence[Obligation]
    ) -> Iterator[tuple[Edit, Edit]]:
        """The replacements, by a neighbour, of a clause that all the failures may be owed to."""
        event = machine.events[label]
        kinds = {po.kind for po in failing}
        clauses: dict[str, ClauseTree] = {}
        if kinds == {Kind.GRD}:
            clauses = {g.label: g.formula for g in event.guards if not (g.inherited or g.theorem)}
        elif Kind.GRD not in kinds:
            own = (action for action in event.actions if not (action.inherited or action.default))
            clauses = {action.label: action.assignment for action in own}
        named = {po.label for po in failing if po.kind is not Kind.INV}
        roles = machine.state.roles
        types = {n: t for n, t in machine.types.items() if roles.get(n) in _READABLE}
        scope = {name: Name(name, type_) for name, type_ in (types | event.parameters).items()}
        for name, clause in clauses.items():
            if machine is self._above and not named <= {name}:
                continue
            gone = removal(self._situation.project, machine.name, label, name)
            near = sorted(neighbours(clause, scope), key=lambda each: _distance(clause, each))
            for other in islice(near, _MOST_NEIGHBOURS):
                is_long = machine is self._above and self._screen.wasted >= _MOST_WASTED
                if is_long or self._screen.spent:
                    return
                text = spelled(other, machine.source)
                yield replacement(self._situation.project, gone, text=text)

    def _mended(self, edits: Sequence[Edit], labels: Sequence[str]) -> CheckedProject | None:
        """The project after the edits, if these abstract events and all that refine them hold."""
        after = self._screen.edited(edits)
        if after is None:
            return None
        name = self._machine.name
        failing = dict.fromkeys(po.event for label in labels for po in self._suspects[label])
        refining = [
            event.label
            for event in self._machine.events.values()
            if event.label not in failing and any(e.label in labels for e in event.abstract)
        ]
        places = [(name, event) for event in (*failing, *refining)]
        places += [(self._above.name, label) for label in labels]
        closed = all(self._screen.closes(obligations(after, *place)) for place in places)
        return after if closed else None

    def _evidence(self, label: str, gone: Edit, after: CheckedProject) -> str | None:
        """Why the abstract event is the likelier place, though the refinement could change too."""
        mended = after.machines[self._above.name]
        if gone.kind == "guard" and self._is_redundant(mended, label, gone.label):
            return None  # That would only excuse a refinement that has lost the guard.
        events = list(dict.fromkeys(po.event or "" for po in self._suspects[label]))
        if not _occurs(mended, label):
            return None
        if events[1:]:
            return f"{' and '.join(events[:2])} both disagree with it in the same way"
        if not _occurs(self._above, label):
            return f"with it, {label} never changed anything in the runs that were tried"
        if gone.kind == "guard" and self._is_too_strict(label, gone, mended):
            return f"it forbids more than {self._above.name} needs, and than {events[0]} does"
        if gone.kind == "guard" and not self._excludes(self._suspects[label][0]):
            is_lost = self._has_no_counterpart(label, after)
        else:
            is_lost = gone.kind == "action" and self._may_lack_action(events[0], gone, label)
        if is_lost or self._has_slip_below(label, events[0]):
            return None
        return f"{self._machine.name}/{events[0]} disagrees with it, and shows no slip of its own"

    def _is_redundant(self, machine: CheckedMachine, label: str, guard: str) -> bool:
        guards = machine.events[label].guards
        others = [each.formula for each in guards if each.label != guard and not each.theorem]
        goal = conj(each.formula for each in guards if each.label == guard)
        return self._proves(machine, others, goal)

    def _is_too_strict(self, label: str, gone: Edit, mended: CheckedMachine) -> bool:
        """Whether the mended guard is weaker, and is still one that its machine's POs need."""
        old, new = (guards_of(each.events[label]) for each in (self._above, mended))
        without = self._screen.edited([gone])
        if without is None or not self._proves(mended, old, conj(new)):
            return False
        pos = obligations(without, mended.name, label)
        failing = self._screen.left_open(pos, len(pos)) or ()
        return any(po.kind is not Kind.WD for po in failing)

    def _excludes(self, po: Obligation) -> bool:
        """Whether the concrete event would be dead with the abstract guard."""
        return self._proves(self._machine, po.sequent.local, neg(po.sequent.goal))

    def _has_no_counterpart(self, label: str, after: CheckedProject) -> bool:
        """Whether the concrete guards say less than, or other than, the mended abstract ones."""
        event = self._machine.events[self._suspects[label][0].event or ""]
        abstract = guards_of(after.machines[self._above.name].events[label])
        return not self._proves(self._machine, abstract, conj(guards_of(event)))

    def _may_lack_action(self, event: str, gone: Edit, label: str) -> bool:
        """Whether a variable of the failing goals, which others assign, is left alone here."""
        own = {t.name for a in self._machine.events[event].actions for t in a.assignment.targets}
        action = next(a for a in self._above.events[label].actions if a.label == gone.label)
        targets = {target.name for target in action.assignment.targets}
        if targets <= self._machine.variables.keys():
            return not targets <= own
        goals = conj(po.sequent.goal for po in self._suspects[label])
        return not free_names(goals).keys() & self._machine.variables.keys() <= own

    def _has_slip_below(self, label: str, event: str) -> bool:
        """Whether one slip in the concrete event explains the failures as well."""
        for edits in self._slips(self._machine, event, self._suspects[label]):
            after = self._screen.edited(edits)
            closes = after and self._screen.closes(obligations(after, self._machine.name, event))
            if after and closes and _occurs(after.machines[self._machine.name], event):
                return True
        return self._screen.spent

    def _proves(self, machine: CheckedMachine, given: Sequence[Formula], goal: Formula) -> bool:
        sequent = Sequent(stated_invariants(machine.state), tuple(given), goal)
        return self._situation.prover.prove(sequent, quick=True).proved

    def _cause(
        self, label: str, message: str, edits: Sequence[Edit], reason: str
    ) -> Iterator[Cause]:
        """The cause, unless the edits do harm further down or draw an objection."""
        known = {result.key for result in self._situation.failing}
        after = self._situation.after(edits)
        if after.new_errors or any(result.key not in known for result in after.remaining):
            return
        if not self._situation.draws_objection(edits):
            doubt = f"It rewrites {self._above.name}, though only POs of its refinement fail."
            remedy = Remedy(tuple(edits), reason, (doubt,))
            yield Cause(CauseKind.EVENT, self._above.name, label, message, (remedy,))


_READABLE = (Role.CONSTANT, Role.VARIABLE)


def _distance(old: ClauseTree, new: ClauseTree) -> tuple[int, int]:
    """Another operator or number comes before another name or shape."""
    was, now = conj(formulas_in(old)), conj(formulas_in(new))
    return len(free_names(was).keys() ^ free_names(now).keys()), abs(size(was) - size(now))


def _occurs(machine: CheckedMachine, label: str) -> bool:
    """False if a search to the end saw the event change nothing."""
    seen = sample(machine)
    acts = bool(machine.events[label].actions)
    steps = (step for step in seen.transitions if step.event == label)
    return not seen.exhausted or any(not acts or step.before != step.after for step in steps)
