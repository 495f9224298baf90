"""`refines`: an event doesn't say what it refines or extends, or says it wrongly."""

from collections.abc import Iterator

from eventb.causes.cause import Cause, CauseKind, Remedy
from eventb.causes.situation import Situation
from eventb.causes.slips.links import Link, is_namesake, links
from eventb.model import INITIALISATION, Event
from eventb.pog import Kind
from eventb.static import Code

_MOST_OFFERED = 3


def refines_causes(situation: Situation) -> Iterator[Cause]:
    places = {(e.component, e.event) for e in situation.errors if e.code != Code.CONVERGENCE}
    places |= {(r.key[0], r.obligation.event) for r in situation.failing}
    for machine in situation.project.machines:
        for event in machine.events if machine.refines else ():
            if (machine.name, event.label) not in places or situation.budget.spent:
                continue
            found = _distinct(links(situation, machine.name, event.label))[:_MOST_OFFERED]
            if found := [
                link for link in found if _is_plain(event, link) or not link.trial.draws_objection
            ]:
                message = _message(situation, machine.name, event, found[0])
                remedies = tuple(_remedy(event, link, found) for link in found)
                yield Cause(CauseKind.REFINES, machine.name, event.label, message, remedies)


def _is_plain(event: Event, link: Link) -> bool:
    """The event has the abstract one's label and proves. What it inherits was then meant."""
    return link.refines == (event.label,) and link.trial.holds


def _distinct(found: list[Link]) -> list[Link]:
    """The links that do as well as the best. Inheriting guards that hold anyway is no change."""
    best: dict[object, Link] = {}
    for link in found:
        if link.trial.holds == found[0].trial.holds:
            event = link.trial.checked.machines[link.trial.component].events[link.trial.event or ""]
            best.setdefault((link.refines, len(event.actions)), link)
    return list(best.values())


def _verb(link: Link) -> str:
    return f"{'extend' if link.extended else 'refine'} {' and '.join(link.refines)}"


def _message(situation: Situation, machine: str, event: Event, link: Link) -> str:
    label, should = event.label, f"should {_verb(link)}"
    above = situation.project.abstractions(machine)[-1]
    if unknown := [each for each in event.refines if not above.event(each)]:
        return f"{above.name} has no event {unknown[0]}: {label} {should}."
    if link.refines == event.refined:
        if not link.extended:
            return (
                f"{label} can't inherit the clauses of {link.refines[0]}: it should only refine it."
            )
        what = "actions" if label == INITIALISATION else "clauses"
        return (
            f"{label} lacks the {what} of {above.name}'s {link.refines[0]}, so it should extend it."
        )
    if event.refines:
        return f"{label} does not do what {' or '.join(event.refines)} does: it {should}."
    changed = [
        po.label or ""
        for po in (result.obligation for result in situation.failing)
        if (po.component, po.event, po.kind) == (machine, label, Kind.EQL)
    ]
    if changed:
        return f"{label} changes {', '.join(changed)}, so it {should}."
    return f"{label} is a step of {above.name} but refines nothing: it {should}."


def _remedy(event: Event, link: Link, found: list[Link]) -> Remedy:
    label, trial, doubts = event.label, link.trial, []
    named = all(is_namesake(label, each) for each in link.refines)
    for other in found:
        outranked = (link.expected and not other.expected) or (
            named and not all(is_namesake(label, each) for each in other.refines)
        )
        if other is not link and not outranked:
            doubts.append(f"{label} could {_verb(other)} instead.")
    if not trial.holds:
        doubts.append(f"{label} still fails if it is made to {_verb(link)}.")
    elif not link.expected:
        doubts.append(f"Only its POs say that {label} should {_verb(link)}, as another event does.")
    elif not named and _overrules(event, link):
        doubts.append(f"It changes what you said that {label} refines.")
    if event.extended and not link.extended:
        doubts.append(f"You may have meant {label} to inherit, and not to repeat.")
    if link.slight:
        doubts.append(f"{label} may only have lost the one clause that it would inherit.")
    outcome = "fewer of its POs fail" if trial.refuted else "none of its POs fails"
    return Remedy(
        tuple(trial.edits),
        f"once {label} is made to {_verb(link)}, {outcome}",
        tuple(doubts),
        is_reading=_is_plain(event, link),
    )


def _overrules(event: Event, link: Link) -> bool:
    """Whether it drops a link to an event that exists."""
    above = link.trial.situation.project.abstractions(link.trial.component)[-1]
    return any(above.event(each) for each in event.refines if each not in link.refines)
