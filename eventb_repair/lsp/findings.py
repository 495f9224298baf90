"""What the editor shows of a problem, a PO and a cause: the words of `check`, each at its place."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from eventb.model import Problem, blocks_verification
from eventb.pog import Kind, Obligation
from eventb.prover import Status
from eventb.repair import Key, Result
from eventb.static import CheckedProject, Code
from eventb_repair.api.checking import reading_problems
from eventb_repair.lsp.places import Element, Place, Places
from eventb_repair.lsp.reading import Reading
from eventb_repair.render.advice import with_means
from eventb_repair.render.findings import obligation_lines
from eventb_repair.render.terminal import safe

Level = Literal["error", "warning", "information"]

_OF_THE_TEXT_ALONE = (Code.SYNTAX, Code.BAD_NAME, Code.BAD_LABEL, Code.LABEL_CLASH)


@dataclass(frozen=True)
class Finding:
    place: Place
    level: Level
    code: str
    message: str
    subject: Problem | Key | None = None
    """What a cause would account for."""
    related: tuple[Place, str] | None = None


@dataclass(frozen=True)
class Standing:
    """How one PO stands."""

    key: Key
    status: Status
    places: tuple[Place, ...]
    """The clauses and the event that it is about."""
    findings: tuple[Finding, ...]


def static_findings(
    reading: Reading, places: Places, checked: CheckedProject | None
) -> list[Finding]:
    found = [
        Finding(places.of_slip(slip), "error", Code.SYNTAX.value, safe(with_means(slip.cause)))
        for slip in reading.slips
    ]
    if reading.files is None or checked is None:
        return found
    # Where a link is cut, every name from beyond it would be undeclared.
    whole = reading.whole
    problems = [p for p in checked.problems if p.component in whole or p.code in _OF_THE_TEXT_ALONE]
    problems += reading_problems(reading.files, whole)
    return [*found, *problem_findings(problems, reading, places)]


def problem_findings(
    problems: Iterable[Problem], reading: Reading, places: Places
) -> Iterator[Finding]:
    seen: Counter[Problem] = Counter()
    for problem in problems:
        place, message = places.of_problem(problem, seen[problem]), with_means(problem.message)
        seen[problem] += 1
        if place is None:
            place = _elsewhere(reading)
            message = f"{problem.component}/{problem.element}".removesuffix("/") + f": {message}"
        level: Level = "error" if blocks_verification(problem) else "warning"
        yield Finding(place, level, problem.code, safe(message), problem)


def _elsewhere(reading: Reading) -> Place:
    """Where to show what lies in a file that is no text."""
    return Place(reading.snapshot.path, 0, 0)


def standing(result: Result, reading: Reading, places: Places) -> Standing:
    po, status = result.obligation, result.verdict.status
    event = places.event(po.component, po.event)
    clause = _clause_of(po, reading, places)
    about = tuple(each.place for each in (event, clause) if each)
    if status in (Status.PROVED, Status.UNCHECKED):
        # A proof for our guess at a text says nothing of what its author means.
        return Standing(po.key, Status.UNCHECKED if reading.slips else status, about, ())
    is_own = po.clause is not None and po.clause[0] == po.event
    home = (clause if is_own else None) or places.owner(po.component, po.event)
    place = home.place if home else _elsewhere(reading)
    lines = [line.plain for line in obligation_lines(result)]
    level: Level = "error" if status is Status.REFUTED else "warning"
    related = (clause.place, f"{clause.node.kind} {clause.name}") if clause and not is_own else None
    findings = [Finding(place, level, f"po-{status}", "\n".join(lines), po.key, related)]
    if clause and po.kind is Kind.INV:
        verb = "establish" if po.event == "INITIALISATION" else "preserve"
        doubt = "does not" if status is Status.REFUTED else "is not known to"
        message = safe(f"{po.event} {doubt} {verb} this invariant")
        back = place, f"event {po.event}"
        findings.append(Finding(clause.place, "information", "invariant", message, None, back))
    return Standing(po.key, status, about, tuple(findings))


def _clause_of(po: Obligation, reading: Reading, places: Places) -> Element | None:
    """The clause that a PO's name mentions, which may be written in an abstraction."""
    if po.clause:
        return places.clause(po.component, *po.clause)
    if po.kind in (Kind.GRD, Kind.SIM) and po.event is not None:
        assert reading.files
        project = reading.files.project
        event = project.machine(po.component).event(po.event)
        for machine in reversed(project.abstractions(po.component)):
            event = machine.event(event.refined[0]) if event and event.refined else None
            if event and (clause := places.clause(machine.name, event.label, po.label)):
                return clause
    return None
