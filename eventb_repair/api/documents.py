"""The JSON that `check`, `show` and `repair` print. Its schemas are made from these types."""

from typing import TYPE_CHECKING, Literal, NotRequired, cast

from typing_extensions import TypedDict  # pydantic can't read typing's own before Python 3.12

from eventb.formula import to_text
from eventb.model import Edit, ElementKind, Problem
from eventb.repair import Result

if TYPE_CHECKING:
    from eventb.causes import Cause

CauseName = Literal[
    "syntax",
    "label",
    "declaration",
    "refines",
    "order",
    "theorem-mark",
    "lemma",
    "axiom",
    "witness",
    "variant",
    "invariants",
    "event",
    "requirement",
    "unknown",
]
Staleness = Literal["changed", "refuted", "proved", "gone"]


class ProblemJson(TypedDict):
    """A static error or a warning. `position` counts characters in the formula, from 1."""

    component: str
    element: str
    severity: Literal["error", "warning"]
    code: str
    message: str
    position: NotRequired[int]


class ImpasseJson(TypedDict):
    """Where the proof of an unknown PO got stuck.

    `goal` is the first part of its goal that is left, which may assume `premises`; `untried` counts
    the parts after it. `hypotheses` bear on it. Only with `out_of_time` may a longer timeout help.
    """

    goal: str
    premises: list[str]
    untried: int
    hypotheses: list[str]
    tried: list[str]
    out_of_time: bool


class ObligationJson(TypedDict):
    """A PO is open unless its status is `proved`. Values are Event-B text.

    `after` has the variables' values after the counterexample's step, under their primed names, and
    `failing` the conjunct of the goal that is false. `hint` may say what an unknown PO lacks.
    """

    component: str
    name: str
    status: Literal["proved", "refuted", "unknown", "unchecked"]
    by: str | None
    goal: str
    counterexample: dict[str, str] | None
    after: NotRequired[dict[str, str]]
    failing: NotRequired[str]
    hint: NotRequired[str]
    impasse: NotRequired[ImpasseJson]


class CheckedJson(ObligationJson):
    """A PO that a baseline accepts keeps its open status, and has `accepted` and its `reason`."""

    accepted: NotRequired[Literal[True]]
    reason: NotRequired[str]


class StaleJson(TypedDict):
    """A baseline's entry that accepts nothing. `refuted`: its PO was accepted as unknown."""

    component: str
    name: str
    why: Staleness
    reason: str


class EditJson(TypedDict):
    """`machine` names the component, and `event` is null outside an event.

    `theorem` is there if an added clause is one.
    """

    op: Literal["add", "remove"]
    kind: ElementKind
    machine: str
    event: str | None
    label: str
    text: str
    theorem: NotRequired[Literal[True]]


class ProofJson(TypedDict):
    component: str
    name: str


class CauseJson(TypedDict):
    """A root cause, with the errors and POs that it accounts for.

    `edits` is its likeliest repair, if finding the cause gave one. Each cause is found on the model
    with the edits of those before it, so it may name a PO that only exists then.
    """

    cause: CauseName
    component: str
    element: str | None
    message: str
    errors: list[ProblemJson]
    obligations: list[ProofJson]
    edits: list[EditJson]


class CheckJson(TypedDict):
    """The output of `check --json`.

    `ok` is true if the exit status is 0. `blocking` has the codes of the problems that prevent it.
    `stale` is there if the baseline has such entries.
    """

    format: Literal[1]
    ok: bool
    blocking: list[str]
    causes: list[CauseJson]
    problems: list[ProblemJson]
    obligations: list[CheckedJson]
    notes: list[str]
    stale: NotRequired[list[StaleJson]]


class ComponentJson(TypedDict):
    name: str
    kind: Literal["context", "machine"]
    text: str


class ShowJson(TypedDict):
    """The output of `show --json`."""

    format: Literal[1]
    components: list[ComponentJson]


class ObjectionJson(TypedDict):
    kind: str
    message: str


class AlternativeJson(TypedDict):
    edits: list[EditJson]
    reason: str


class RepairJson(TypedDict):
    """The output of `repair --json`. `open` has every PO that is open after the edits."""

    format: Literal[1]
    outcome: Literal["unneeded", "invalid", "error", "solved", "partial", "indifferent"]
    confidence: Literal["sure", "unsure"]
    doubts: list[str]
    causes: list[CauseJson]
    strategy: str
    edits: list[EditJson]
    objections: list[ObjectionJson]
    open: list[ObligationJson]
    errors: list[ProblemJson]
    unverified: list[ProblemJson]
    """The warnings for which `check` would still fail."""
    prover_runs: int
    trace: str | None
    alternatives: list[AlternativeJson]
    stale_proofs: list[ProofJson]
    notes: list[str]
    written: list[str]


def problem_json(problem: Problem) -> ProblemJson:
    document = ProblemJson(
        component=problem.component,
        element=problem.element,
        severity=problem.severity.value,
        code=problem.code,
        message=problem.message,
    )
    if problem.span:
        document["position"] = problem.span[0] + 1
    return document


def obligation_json(result: Result) -> ObligationJson:
    obligation, verdict = result.obligation, result.verdict
    example = verdict.counterexample
    document = ObligationJson(
        component=obligation.component,
        name=obligation.name,
        status=verdict.status.value,
        by=verdict.by,
        goal=to_text(obligation.sequent.goal),
        counterexample=dict(example.values) if example else None,
    )
    if after := after_state(result):
        document["after"] = dict(after)
    if example and example.failing:
        document["failing"] = example.failing
    if verdict.hint:
        document["hint"] = verdict.hint
    if stuck := verdict.impasse:
        document["impasse"] = ImpasseJson(
            goal=stuck.goal,
            premises=list(stuck.premises),
            untried=stuck.untried,
            hypotheses=list(stuck.hypotheses),
            tried=list(stuck.tried),
            out_of_time=stuck.out_of_time,
        )
    return document


def checked_json(result: Result, reason: str | None) -> CheckedJson:
    """`reason` is None unless the PO is accepted."""
    document = cast(CheckedJson, obligation_json(result))
    if reason is not None:
        document["accepted"], document["reason"] = True, reason
    return document


def after_state(result: Result) -> tuple[tuple[str, str], ...]:
    """What the event makes of a counterexample: primed names with their values."""
    if result.verdict.counterexample is None:
        return ()
    from eventb.refuter import after_values

    return tuple(after_values(result.obligation, result.verdict.counterexample.values))


def cause_json(cause: "Cause") -> CauseJson:
    return CauseJson(
        cause=cause.kind.value,
        component=cause.component,
        element=cause.element,
        message=cause.message,
        errors=[problem_json(error) for error in cause.errors],
        obligations=[ProofJson(component=component, name=name) for component, name in cause.pos],
        edits=[edit_json(edit) for remedy in cause.remedies[:1] for edit in remedy.edits],
    )


def edit_json(edit: Edit) -> EditJson:
    document = EditJson(
        op=edit.op,
        kind=edit.kind,
        machine=edit.machine,
        event=edit.event,
        label=edit.label,
        text=edit.text,
    )
    if edit.adds_fact and edit.theorem:
        document["theorem"] = True
    return document
