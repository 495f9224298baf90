"""Small models written as text, and what the front end makes of them."""

from eventb.formats import parse_project_text
from eventb.formula import to_text
from eventb.pog import all_obligations
from eventb.static import check_project


def checked(text):
    return check_project(parse_project_text(text))


def problems(text, severity):
    found = checked(text).problems
    return [(p.component, p.element, p.code) for p in found if p.severity == severity]


def sequents(text, component="m"):
    """Each PO of a model that has no error, as `local hypotheses ⊢ goal` without spaces."""
    project = checked(text)
    assert [p for p in project.problems if p.severity == "error"] == []
    return {
        po.name: f"{';'.join(map(tight, po.sequent.local))}⊢{tight(po.sequent.goal)}"
        for po in all_obligations(project)
        if po.component == component
    }


def tight(formula):
    return to_text(formula).replace(" ", "")
