"""What components hold, gathered across their parts."""

from collections.abc import Iterable

from eventb.formula import Language
from eventb.model.components import Clause, Component, Context, Project
from eventb.model.kinds import ElementKind, Owner, clauses_in


def owners_in(component: Component) -> tuple[Owner, ...]:
    """The component, then its events."""
    return (component,) if isinstance(component, Context) else (component, *component.events)


def all_clauses(component: Component) -> list[tuple[ElementKind, Clause]]:
    """The clauses of a component and of its events, each with its kind."""
    return [each for owner in owners_in(component) for each in clauses_in(owner)]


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


def language_of(project: Project, *components: Component) -> Language:
    """The language in which these components are read, given the names that they can see."""
    seen = (each for component in components for each in project.up_to(component.name).components)
    return project.language.declaring(declared_in(seen))
