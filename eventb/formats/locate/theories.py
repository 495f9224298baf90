"""Tells whether a project relies on Rodin's Theory plug-in."""

from eventb.formats import limits
from eventb.formats.errors import FormatError
from eventb.formats.locate.sources import Folder, Listing
from eventb.model import SLOTS, Project, all_clauses, declared_in


def theory_notes(folder: Folder, listing: Listing, project: Project) -> list[str]:
    """Raises if the model uses a theory: its clauses would look faulty, and be "repaired"."""
    evidence = next((name for name in listing.files if _brings_theories(folder, name)), None)
    if evidence is None:
        return []
    if use := _first_foreign_use(project):
        raise FormatError(
            folder.path,
            f"needs Rodin's Theory plug-in, which is not supported: {evidence} brings in "
            f"theories, and {use}",
        )
    return [f"{evidence} belongs to the Theory plug-in and is ignored: the model uses no theory"]


def _brings_theories(folder: Folder, name: str) -> bool:
    if name.endswith(".tul"):
        return b"deployedTheoryRoot" in folder.read(name, limits.COMPONENT_BYTES)
    return name.endswith((".tuf", ".dtf"))


def _first_foreign_use(project: Project) -> str | None:
    from eventb import formula

    components = project.components
    declared = declared_in(components)
    for component, kind, clause in ((c.name, *each) for c in components for each in all_clauses(c)):
        where = f"{clause.label} of {component}"
        try:
            if SLOTS[kind].form == "assignment":
                names = formula.assignment_names(formula.parse_assignment(clause.text))
            elif SLOTS[kind].form == "expression":
                names = formula.free_names(formula.parse_expression(clause.text))
            else:
                names = formula.free_names(formula.parse_predicate(clause.text))
        except formula.FormulaError:
            return f"{where} is not in core Event-B's syntax"
        for name in names:
            if name.removesuffix("'") not in declared:
                return f"{where} uses {name}, which no component declares"
    return None
