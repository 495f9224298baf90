"""The findings of `check` as a SARIF 2.1.0 log, which CI services show beside the source."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from eventb.formula import displayable, to_text
from eventb.model import Problem, blocks_verification
from eventb.pog import Kind, Obligation
from eventb.prover import Status, Verdict
from eventb_repair.render.advice import with_means

Json = dict[str, Any]
Locate = Callable[[str, str | None, str | None], tuple[Path, int] | None]
"""From a component, an event and a label to a file and a line."""

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_ROOT = "%SRCROOT%"
_LEVELS = {Status.REFUTED: "error", Status.UNKNOWN: "warning"}
_DESCRIPTIONS = {
    "po-refuted": "A proof obligation is false",
    "po-unknown": "A proof obligation is neither proved nor refuted",
}


def sarif_log(
    problems: Iterable[Problem],
    results: Iterable[tuple[Obligation, Verdict]],
    locate: Locate,
    blocking: Collection[Problem] | None = None,
    accepted: Mapping[tuple[str, str], str] | None = None,
    remarks: Collection[str] = (),
) -> Json:
    """One result for each problem and each open PO. Paths are relative to the working folder.

    The `blocking` problems are errors, whatever their severity in Rodin. The `accepted` POs are
    suppressed, with their reasons. `remarks` are on the baseline.
    """
    blocks = blocks_verification if blocking is None else set(blocking).__contains__
    found = [_of_problem(p, "error" if blocks(p) else "warning", locate) for p in problems]
    found += [
        _of_po(po, verdict, locate, (accepted or {}).get(po.key))
        for po, verdict in results
        if verdict.status in _LEVELS
    ]
    codes = list(dict.fromkeys(result["ruleId"] for result in found))
    for result in found:
        result["ruleIndex"] = codes.index(result["ruleId"])
    driver = {
        "name": "eventb-repair",
        "version": version("eventb-repair"),
        "rules": [_rule(code) for code in codes],
    }
    run: Json = {
        "tool": {"driver": driver},
        "originalUriBaseIds": {_ROOT: {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
        "results": found,
    }
    if remarks:
        notes = [{"level": "warning", "message": {"text": _literal(each)}} for each in remarks]
        run["invocations"] = [
            {"executionSuccessful": True, "toolConfigurationNotifications": notes}
        ]
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(code: str) -> Json:
    description = _DESCRIPTIONS.get(code, f"Event-B model check: {code.replace('-', ' ')}")
    return {"id": code, "shortDescription": {"text": description}}


def _of_problem(problem: Problem, level: str, locate: Locate) -> Json:
    label: str | None = problem.element
    if problem.event is not None:
        label = problem.element.removeprefix(problem.event).removeprefix("/") or None
    name = f"{problem.component}/{problem.element}"
    position = f", character {problem.span[0] + 1}" if problem.span else ""
    location = _location(name, locate(problem.component, problem.event, label))
    text = f"{name}{position}: {problem.message}"
    return _result(problem.code, level, text, location, name + problem.message)


def _of_po(po: Obligation, verdict: Verdict, locate: Locate, reason: str | None) -> Json:
    name = f"{po.component}/{po.name}"
    label = po.clause[1] if po.clause and po.clause[0] == po.event else None
    location = _location(name, locate(po.component, po.event, label))
    code, text = f"po-{verdict.status}", _explanation(name, po, verdict)
    if reason is None:
        result = _result(code, _LEVELS[verdict.status], text, location, name)
    else:
        # GitHub ignores suppressions, so the level and the text say it too.
        text = f"Accepted, not proved: {text}" + (f"\nReason: {reason}" if reason else "")
        result = _result(code, "note", text, location, name)
        justification = {"justification": reason} if reason else {}
        result["suppressions"] = [{"kind": "external", "status": "accepted", **justification}]
    if po.kind is Kind.INV:
        invariant = _location(f"{po.component}/{po.label}", locate(po.component, None, po.label))
        result["relatedLocations"] = [{"id": 1, "message": {"text": "The invariant"}, **invariant}]
    return result


def _explanation(name: str, po: Obligation, verdict: Verdict) -> str:
    outcome = "is false" if verdict.refuted else "could not be proved or refuted"
    lines = [f"{name} {outcome}.", f"Goal: {to_text(po.sequent.goal, spaced=True)}"]
    if (example := verdict.counterexample) and example.values:
        values = example.values[: example.relevant or None]
        lines.append("Counterexample: " + ", ".join(f"{name} = {value}" for name, value in values))
    if verdict.hint:
        lines.append(f"Hint: {with_means(verdict.hint)}")
    return "\n".join(lines)


def _result(code: str, level: str, text: str, location: Json, identity: str) -> Json:
    """`identity` lets a CI service follow a finding when its lines move."""
    digest = hashlib.sha256(identity.encode(errors="replace")).hexdigest()
    return {
        "ruleId": code,
        "level": level,
        "message": {"text": _literal(displayable(text))},
        "locations": [location],
        "partialFingerprints": {"eventbElement/v1": digest[:32]},
    }


def _literal(text: str) -> str:
    """SARIF doubles braces, and reads `r[s](1)` as a link. Event-B doesn't mind a space."""
    return text.replace("{", "{{").replace("}", "}}").replace("](", "] (")


def _location(name: str, place: tuple[Path, int] | None) -> Json:
    location: Json = {"logicalLocations": [{"fullyQualifiedName": name}]}
    if place is not None:
        path, line = place
        location["physicalLocation"] = {
            "artifactLocation": _artifact(path.resolve()),
            "region": {"startLine": line},
        }
    return location


def _artifact(path: Path) -> Json:
    root = Path.cwd().resolve()
    if not path.is_relative_to(root):
        return {"uri": path.as_uri()}
    relative = path.relative_to(root).as_posix()
    return {"uri": quote(relative, errors="surrogateescape"), "uriBaseId": _ROOT}
