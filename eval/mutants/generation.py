"""From correct projects to a manifest: apply the operators, and see what each mutant opens."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from random import Random

from eval.documents import EvalError
from eval.mutants.changes import apply_changes, surroundings
from eval.mutants.dataset import Manifest, Mutant, Origin
from eval.mutants.operators import TWO_FAULTS, Mutation, mutations
from eventb.model import Problem, Project, blocks_verification
from eventb.prover import Prover
from eventb.repair import Checker, Diagnosis, Progress
from eventb.static import CheckedMachine, CheckedProject, check_project, new_errors


def build_manifest(
    projects: Sequence[Project],
    prover: Prover,
    operators: Sequence[str],
    *,
    seed: int = 0,
    sample: int | None = None,
    focus: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> Manifest:
    """With `sample`, each operator's mutants are drawn at random until that many are noticed.

    `focus` gives, for some projects, the one machine to mutate.
    """
    for name, copies in Counter(project.name for project in projects).items():
        if copies > 1:
            raise EvalError(f"two projects are named {name}; a dataset needs each name once")
    checker = Checker(prover)
    subjects = [
        _Subject(checker, checked, name)
        for checked in map(check_project, projects)
        for name in (*checked.contexts, *checked.machines)
        if (focus or {}).get(checked.project.name, name) == name
    ]
    planned = [
        (subject, operator, mutation)
        for subject in subjects
        for operator in operators
        for mutation in mutations(subject.component, operator, seed)
    ]
    order = list(range(len(planned)))
    if sample is not None:
        Random(seed).shuffle(order)
    made: dict[int, Mutant] = {}
    noticed: Counter[str] = Counter()
    for done, index in enumerate(order, 1):
        subject, operator, mutation = planned[index]
        if (sample is None or noticed[operator] < sample) and subject.counts(operator, mutation):
            made[index] = subject.mutant(operator, mutation)
            noticed[operator] += made[index].noticed
        if progress and sample is None:
            progress(done, len(order))
        elif progress and sample is not None:
            progress(noticed.total(), sample * len(operators))
    used = {planned[index][0] for index in made}
    origins = [_origin(p.name, [each for each in subjects if each in used]) for p in projects]
    return Manifest(
        seed=seed,
        operators=tuple(operators),
        sample=sample,
        projects=tuple(origins),
        mutants=tuple(made[index] for index in sorted(made)),
    )


def _origin(name: str, subjects: Sequence["_Subject"]) -> Origin:
    diagnoses = [each.before for each in subjects if each.project.name == name]
    errors: Counter[Problem] = Counter()
    for each in diagnoses:  # those of a context and of its machines overlap
        errors |= Counter(_faults(each))
    return Origin(
        name=name,
        open=tuple(dict.fromkeys(result.key for each in diagnoses for result in each.open)),
        errors=tuple(errors.elements()),
    )


def _faults(diagnosis: Diagnosis) -> list[Problem]:
    return [problem for problem in diagnosis.problems if blocks_verification(problem)]


class _Subject:
    """One component to mutate. Only the POs that a mutation changes are proved again."""

    def __init__(self, checker: Checker, checked: CheckedProject, name: str) -> None:
        self._whole = checked.project
        self.component = checked.machines.get(name) or checked.contexts[name]
        self._judged = [name] if name in checked.machines else None
        self._checker = checker
        self._unproved = Diagnosis(checked, (), {})
        self._effects: dict[Mutation, tuple[tuple[str, ...], tuple[str, ...]]] = {}

    @cached_property
    def project(self) -> Project:
        return surroundings(self._whole, self.component.name)

    @cached_property
    def before(self) -> Diagnosis:
        return self._checker.diagnose(self.project, self._judged, self._unproved)

    def counts(self, operator: str, mutation: Mutation) -> bool:
        """Two faults are really one, unless each is noticed alone."""
        return operator != TWO_FAULTS or all(any(self._effect((change,))) for change in mutation)

    def mutant(self, operator: str, mutation: Mutation) -> Mutant:
        opens, errors = self._effect(mutation)
        changes = [(c.kind, c.event, c.position, c.mutated_label or c.mutated) for c in mutation]
        digest = hashlib.sha256(ascii((self._fingerprint, operator, changes)).encode())
        stem = re.sub(r"[^A-Za-z0-9_]+", "-", self.project.name).strip("-")[:40] or "mutant"
        return Mutant(
            id=f"{stem}-{digest.hexdigest()[:10]}",
            project=self.project.name,
            machine=self.component.name,
            operator=operator,
            changes=mutation,
            noticed=bool(opens or errors),
            opens=opens,
            errors=errors,
        )

    @cached_property
    def _fingerprint(self) -> str:
        """Only of what the author wrote, so that ids stay the same from release to release."""
        groups = [context.axioms for context in self.project.contexts]
        for machine in self.project.machines:
            groups += [machine.invariants, machine.variants]
            groups += [e.guards + e.witnesses + e.actions for e in machine.events]
        clauses = [[(clause.label, clause.text) for clause in group] for group in groups]
        own = self.component.source.events if isinstance(self.component, CheckedMachine) else ()
        text = ascii((self.project.name, self.component.name, [e.label for e in own], clauses))
        return hashlib.sha256(text.encode()).hexdigest()

    def _effect(self, mutation: Mutation) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The POs that it opens, and the errors that it causes."""
        name = self.component.name

        def placed(component: str, element: str) -> str:
            return element if component == name else f"{component}/{element}"

        if mutation not in self._effects:
            mutated = apply_changes(self.project, name, mutation)
            after = self._checker.diagnose(mutated, self._judged, self.before)
            known = {result.key for result in self.before.open}
            self._effects[mutation] = (
                tuple(placed(*result.key) for result in after.open if result.key not in known),
                tuple(
                    f"{placed(error.component, error.element)}: {error.message}"
                    for error in new_errors(_faults(self.before), _faults(after))
                ),
            )
        return self._effects[mutation]
