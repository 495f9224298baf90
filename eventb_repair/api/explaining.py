"""`explain`: why each open PO fails, and whether the machine can get there."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from typing_extensions import TypedDict  # pydantic can't read typing's own before Python 3.12

from eventb.causes import Cause, in_view_of
from eventb.explore import Explanation, Trace
from eventb.formats import ProjectFiles
from eventb.inference import explained as explain_obligation
from eventb.model import Problem, blocks_verification
from eventb.prover import ProverSettings
from eventb.repair import Checker, Key, Progress, Result
from eventb.vacuity import vacuity_problems
from eventb_repair.api.checking import find_causes, reading_problems
from eventb_repair.api.documents import (
    CauseJson,
    CauseName,
    ObligationJson,
    ProblemJson,
    cause_json,
    obligation_json,
    problem_json,
)
from eventb_repair.api.loading import Folders, ProjectSource, chosen_components, load, open_checker
from eventb_repair.api.recursion import deep_recursion


class StepJson(TypedDict):
    """`changes` has the new value of each variable that changed."""

    event: str
    parameters: dict[str, str]
    changes: dict[str, str]


class TraceJson(TypedDict):
    """The steps to a failure of `po`, from the initialisation. `constants` has the sets too."""

    po: str
    constants: dict[str, str]
    steps: list[StepJson]
    shortest: bool


class ExplanationJson(ObligationJson):
    """`reach` is null for a PO of a context. All five are null for a proved PO."""

    reach: Literal["found", "impossible", "exhausted", "not-found"] | None
    blame: Literal["event", "invariants", "clause", "context", "unknown"] | None
    cause: CauseName | None
    message: str | None
    trace: TraceJson | None


class ExplainJson(TypedDict):
    """The output of `explain --json`."""

    format: Literal[1]
    errors: list[ProblemJson]
    causes: list[CauseJson]
    explanations: list[ExplanationJson]


@dataclass(frozen=True)
class ExplainReport:
    files: ProjectFiles
    errors: tuple[Problem, ...]
    """Static errors, which hide the POs of their clauses, and what else bars verification."""
    explained: tuple[tuple[Result, Explanation | None], ...]
    """Each PO with its explanation. A proved one, asked for by name, has none."""
    causes: tuple[Cause, ...] = ()

    @property
    def ok(self) -> bool:
        """There was nothing to explain."""
        return not self.errors and all(explanation is None for _, explanation in self.explained)

    @deep_recursion()
    def to_json(self) -> ExplainJson:
        kinds: dict[Key, CauseName] = {
            key: cause.kind.value for cause in self.causes for key in cause.pos
        }
        return ExplainJson(
            format=1,
            errors=[problem_json(error) for error in self.errors],
            causes=[cause_json(cause) for cause in self.causes],
            explanations=[
                _explanation_json(result, why, kinds.get(result.key, "unknown"))
                for result, why in self.explained
            ],
        )


@deep_recursion()
def explain(
    project: ProjectSource,
    *,
    pos: Sequence[str] = (),
    components: Sequence[str] = (),
    theories: Folders = (),
    prover: ProverSettings | None = None,
    rodin_proofs: bool = True,
    progress: Progress | None = None,
) -> ExplainReport:
    """Explain every open PO, or those named in `pos`, alone or after a component and a slash."""
    files = load(project, theories=theories)
    names = chosen_components(files, components)
    with open_checker(files, prover, rodin_proofs=rodin_proofs, progress=progress) as checker:
        if pos:
            listing = Checker(None).diagnose(files.project, names)
            keys = listing.named(pos)
            owners = {component for component, _ in keys}
            diagnosis = checker.diagnose(files.project, owners, listing)
            results = tuple(diagnosis.all_results[key] for key in keys)
            errors = files.unread
        else:
            diagnosis = checker.diagnose(files.project, names)
            results = diagnosis.open
            proved = {key for key, result in diagnosis.results.items() if result.verdict.proved}
            problems = [*reading_problems(files, names), *diagnosis.problems]
            problems += vacuity_problems(diagnosis.checked, checker.prover, names, proved)
            errors = tuple(filter(blocks_verification, problems))
        causes = find_causes(checker, diagnosis, list(owners) if pos else names)
        explained: list[tuple[Result, Explanation | None]] = []
        for result in results:
            if progress:
                progress(len(explained), len(results))
            verdict, why = result.verdict, None
            if not verdict.proved:
                why = explain_obligation(
                    diagnosis.checked, result.obligation, checker.prover, refuted=verdict.refuted
                )
            explained.append((result, why))
    if pos:
        causes = tuple(cause for cause in causes if not set(cause.pos).isdisjoint(keys))
    return ExplainReport(
        files,
        errors,
        tuple((each, why and in_view_of(causes, why)) for each, why in explained),
        causes,
    )


def _explanation_json(
    result: Result, explanation: Explanation | None, cause: CauseName
) -> ExplanationJson:
    finding = explanation.finding if explanation else None
    shown = explanation and (explanation.sibling or explanation)
    return {
        **obligation_json(result),
        "reach": finding.reach.value if finding else None,
        "blame": explanation.blame.value if explanation else None,
        "cause": cause if explanation else None,
        "message": explanation.verdict if explanation else None,
        "trace": _trace_json(shown, shown.trace) if shown and shown.trace else None,
    }


def _trace_json(explanation: Explanation, trace: Trace) -> TraceJson:
    return TraceJson(
        po=explanation.obligation.name,
        constants=trace.setting,
        steps=[
            StepJson(event=step.event, parameters=step.parameters, changes=step.changes)
            for step in trace.texts()
        ],
        shortest=explanation.shortest,
    )
