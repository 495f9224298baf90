"""What components hold, gathered across their parts."""

from collections.abc import Iterable, Iterator

from eventb.formats.document import Component
from eventb.model import Clause, Context, Project


def clauses_in(component: Component) -> Iterator[tuple[str, Clause]]:
    """Each clause, with the sort of its formula: predicate, expression or assignment."""
    if isinstance(component, Context):
        yield from (("predicate", axiom) for axiom in component.axioms)
        return
    yield from (("predicate", invariant) for invariant in component.invariants)
    yield from (("expression", variant) for variant in component.variants)
    for event in component.events:
        yield from (("predicate", clause) for clause in event.guards + event.witnesses)
        yield from (("assignment", action) for action in event.actions)


def components_in(project: Project) -> tuple[Component, ...]:
    return (*project.contexts, *project.machines)


def declared_in(components: Iterable[Component]) -> set[str]:
    names: set[str] = set()
    for component in components:
        if isinstance(component, Context):
            declarations = component.sets + component.constants
        else:
            parameters = (each for event in component.events for each in event.parameters)
            declarations = (*component.variables, *parameters)
        names.update(declaration.name for declaration in declarations)
    return names


def visible_names(project: Project, component: Component) -> set[str]:
    """Rodin allows names such as `or` and `NAT`; where one is declared, it is no operator."""
    if not isinstance(component, Context):
        return declared_in(components_in(project.up_to(component.name)))
    wanted = {component.name}
    for context in reversed(project.contexts):
        if context.name in wanted:
            wanted.update(context.extends)
    return declared_in(context for context in project.contexts if context.name in wanted)
