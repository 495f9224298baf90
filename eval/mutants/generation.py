"""From correct projects to a manifest: apply the operators, and see what each mutant opens."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from random import Random

from eval.documents import EvalError
from eval.mutants.changes import apply_changes
from eval.mutants.dataset import Manifest, Mutant, Origin
from eval.mutants.operators import Mutation, mutations
from eventb.model import Project
from eventb.prover import Prover
from eventb.repair import Checker, Diagnosis, Progress
from eventb.static import CheckedProject, check_project, new_errors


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
        for name in checked.machines
        if (focus or {}).get(checked.project.name, name) == name
    ]
    planned = [
        (subject, operator, mutation)
        for subject in subjects
        for operator in operators
        for mutation in mutations(subject.machine, operator, seed)
    ]
    order = list(range(len(planned)))
    if sample is not None:
        Random(seed).shuffle(order)
    made: dict[int, Mutant] = {}
    noticed: Counter[str] = Counter()
    for done, index in enumerate(order, 1):
        subject, operator, mutation = planned[index]
        if (sample is None or noticed[operator] < sample) and subject.all_count(mutation):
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
    return Origin(
        name=name,
        open=tuple(result.key for each in diagnoses for result in each.open),
        errors=tuple(error for each in diagnoses for error in each.errors),
    )


class _Subject:
    """One machine to mutate. Only the POs that a mutation changes are proved again."""

    def __init__(self, checker: Checker, checked: CheckedProject, name: str) -> None:
        self.project = checked.project.up_to(name)
        self.machine = checked.machines[name]
        self._checker = checker
        self._unproved = Diagnosis(checked, (), {})
        self._effects: dict[Mutation, tuple[tuple[str, ...], tuple[str, ...]]] = {}

    @cached_property
    def before(self) -> Diagnosis:
        return self._checker.diagnose(self.project, [self.machine.name], self._unproved)

    def all_count(self, mutation: Mutation) -> bool:
        """Two faults are really one, unless each is noticed alone."""
        return len(mutation) == 1 or all(any(self._effect((change,))) for change in mutation)

    def mutant(self, operator: str, mutation: Mutation) -> Mutant:
        opens, errors = self._effect(mutation)
        changes = [(c.kind, c.event, c.position, c.mutated) for c in mutation]
        digest = hashlib.sha256(ascii((self._fingerprint, operator, changes)).encode())
        stem = re.sub(r"[^A-Za-z0-9_]+", "-", self.project.name).strip("-")[:40] or "mutant"
        return Mutant(
            id=f"{stem}-{digest.hexdigest()[:10]}",
            project=self.project.name,
            machine=self.machine.name,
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
        events = [event.label for event in self.machine.source.events]
        text = ascii((self.project.name, self.machine.name, events, clauses))
        return hashlib.sha256(text.encode()).hexdigest()

    def _effect(self, mutation: Mutation) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The POs that it opens, and the errors that it causes."""
        if mutation not in self._effects:
            name = self.machine.name
            mutated = apply_changes(self.project, name, mutation)
            after = self._checker.diagnose(mutated, [name], self.before)
            known = {result.key for result in self.before.open}
            self._effects[mutation] = (
                tuple(result.obligation.name for result in after.open if result.key not in known),
                tuple(
                    f"{error.element}: {error.message}"
                    for error in new_errors(self.before.errors, after.errors)
                ),
            )
        return self._effects[mutation]
