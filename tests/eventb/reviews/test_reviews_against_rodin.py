"""Exported reviews against the sequents that Rodin 3.9 makes for real projects."""

import zipfile

import pytest
from lxml import etree

from eventb.formats import load_project
from eventb.formula import canonical
from eventb.pog import Assumptions, Kind, Sequent, all_obligations
from eventb.reviews import Fate, plan_export
from eventb.reviews.export import as_in_rodin
from eventb.reviews.review import Review
from eventb.static import check_project
from eventb.static.formulas import FormulaCache
from eventb.stored.files import read_obligations
from eventb.stored.sequents import SequentReader
from tests.shared_data import SHARED, needs_shared

pytestmark = needs_shared
CORE = "org.eventb.core."


def rodins(project, component):
    with zipfile.ZipFile(SHARED / "answers" / f"{project}.zip") as archive:
        return SequentReader(read_obligations(archive.read(f"{component}.bpo")), FormulaCache())


def reusable(proof, reader):
    """The sequent of a `prProof`, after the checks by which Rodin decides that it is not broken."""
    name = proof.get("name")
    layer = reader.layer(name)
    types = {key: text for each in layer.declarations for key, text in each.items()}
    sets = proof.get(CORE + "prSets", "").split(",")
    declared = {each: f"ℙ({each})" for each in sets if each}
    declared |= {e.get("name"): e.get(CORE + "type") for e in proof.iter(CORE + "prIdent")}
    assert declared.items() <= types.items(), name
    formulas = {
        each.get("name"): reader.predicate(each.get(CORE + "predicate"), layer)
        for each in proof.iter(CORE + "prPred")
    }
    goal = formulas[proof.get(CORE + "prGoal")]
    used = tuple(formulas[key] for key in proof.get(CORE + "prHyps").split(",") if key)
    theirs = {
        canonical(reader.predicate(text, each))
        for each in reader.layers(name)
        for text in each.predicates
    }
    assert canonical(goal) == canonical(reader.goal(name)), name
    assert set(map(canonical, used)) <= theirs, name
    return Sequent(Assumptions(), used, goal)


def test_each_review_of_the_cars_follows_from_whole_hypotheses_of_rodins(prover, tmp_path):
    files, names = load_project(SHARED / "corpus/abrial-cars"), ["m0", "m1", "m2", "m3"]
    export = plan_export(files, names, prover)
    files.write_to(tmp_path / "cars", files.project, export.new)
    sequents = []
    for name in names:
        reader = rodins("abrial-cars", name)
        proofs = etree.parse(tmp_path / "cars" / f"{name}.bpr").getroot()
        sequents += [reusable(proof, reader) for proof in proofs]
    assert len(sequents) == 237
    assert all(verdict.proved for verdict in prover.prove_all(sequents))
    assert sum(len(each.local) for each in sequents) < 2 * len(sequents)
    again = plan_export(load_project(tmp_path / "cars"), names, prover)
    assert (again.new, {each.fate for each in again.proofs}) == ({}, {Fate.CURRENT})


@pytest.mark.parametrize("project", ["vizing", "abrial-doors", "exp-lambdas", "abrial-train"])
def test_a_review_spells_formulas_and_types_as_rodin_has_them(project):
    checked = check_project(load_project(SHARED / "corpus" / project).project)
    pos = [po for po in all_obligations(checked) if po.in_rodin]
    readers = {name: rodins(project, name) for name in {po.component for po in pos}}
    for po in [*pos[::7], *(po for po in pos if po.kind in (Kind.FIS, Kind.WFIS))]:
        sequent = as_in_rodin(po)
        review = Review.of(sequent.hypotheses[-6:], sequent.goal)
        assert review.fits(sequent)
        reusable(etree.fromstring("".join(review.lines(po.name))), readers[po.component])
