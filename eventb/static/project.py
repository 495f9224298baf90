"""Checking a whole project, component by component."""

from __future__ import annotations

from eventb.model import Project
from eventb.static.checked import CheckedContext, CheckedMachine, CheckedProject
from eventb.static.contexts import check_context
from eventb.static.formulas import FormulaCache
from eventb.static.machines import check_machine


def check_project(project: Project, previous: CheckedProject | None = None) -> CheckedProject:
    """With `previous`, whatever the edits since then did not reach is reused as it is."""
    if previous is None or previous.project.language != project.language:
        previous = CheckedProject(Project(project.name), {}, {}, (), FormulaCache(project.language))
    formulas = previous.formulas
    contexts: dict[str, CheckedContext] = {}
    machines: dict[str, CheckedMachine] = {}

    def unchanged(names: tuple[str, ...]) -> bool:
        return all(previous.contexts.get(name) is contexts[name] for name in names)

    for context in project.contexts:
        known = previous.contexts.get(context.name)
        if known is None or known.source != context or not unchanged(context.extends):
            known = check_context(context, [contexts[name] for name in context.extends], formulas)
        contexts[context.name] = known
    for machine in project.machines:
        old = previous.machines.get(machine.name)
        if old is not None and not (old.source.sees == machine.sees and unchanged(machine.sees)):
            old = None
        abstract = None if machine.refines is None else machines[machine.refines]
        seen = [contexts[name] for name in machine.sees]
        machines[machine.name] = check_machine(machine, abstract, seen, formulas, old)

    problems = [problem for context in contexts.values() for problem in context.problems]
    problems += [problem for machine in machines.values() for problem in machine.problems]
    return CheckedProject(project, contexts, machines, tuple(problems), formulas)
