"""Why a model is not verified, even if it has no error and every PO is proved."""

from eventb.model import Problem, Severity, blocks_verification
from eventb.prover import Prover
from eventb.repair.diagnosis import Diagnosis
from eventb.vacuity import vacuity_problems


def unverified(diagnosis: Diagnosis, machine: str | None, prover: Prover) -> tuple[Problem, ...]:
    """The warnings for which `check` fails, such as a contradiction; with `machine`, only its."""
    proved = {key for key, result in diagnosis.results.items() if result.verdict.proved}
    vacuity = vacuity_problems(diagnosis.checked, prover, [machine] if machine else None, proved)
    return tuple(
        problem
        for problem in (*diagnosis.problems, *vacuity)
        if problem.severity is not Severity.ERROR and blocks_verification(problem)
    )
