"""Sites, clauses and samples for testing the parts of the search by themselves."""

from itertools import product

from eventb.formats import parse_project_text
from eventb.formula import (
    parse_assignment,
    parse_predicate,
    to_text,
    typecheck,
    typecheck_assignment,
)
from eventb.repair.budget import Budget
from eventb.search.samples import Samples
from eventb.search.site import Site
from eventb.static import check_project


def site_of(text, event, machine="m"):
    checked = check_project(parse_project_text(text))
    return Site(checked, checked, machine, event)


def clause_at(site, text):
    types = {name: node.type for name, node in site.names.items()} | dict(site.machine.variables)
    if any(sign in text for sign in ("≔", ":∈", ":∣")):
        return typecheck_assignment(parse_assignment(text), types)[0]
    return typecheck(parse_predicate(text), types)[0]


def samples_of(site, **ranges):
    """Every combination of the values, with no solver and no chance."""
    samples = Samples(site, Budget(600))
    for values in product(*ranges.values()):
        samples.add(dict(zip(ranges, values, strict=True)), wanted=True)
    return samples


def tight(*clauses):
    return ";".join(to_text(each).replace(" ", "") for each in clauses)
