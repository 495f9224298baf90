"""What is saved, edited and restored, or converted comes back as it was."""

import random
import re

import pytest

from eventb.formats import load_project, save_as_rodin, save_as_text
from eventb.model import Clause
from tests.eventb.formats.samples import (
    EXAMPLES,
    OWN_PROJECTS,
    RODIN_PROJECTS,
    SAVED_AS,
    TEXT_PROJECTS,
    clauses_at,
    copy_of,
    each,
    folder_with,
    lists_of,
    meaning,
    snapshot,
    spliced,
)

ALL_PROJECTS = OWN_PROJECTS + RODIN_PROJECTS + TEXT_PROJECTS
CAMILLE_CACHE = re.compile(
    rb'\s+org\.eventb\.texttools\.text_(representation|lastmodified)="[^"]*"'
)


def add_and_remove(folder, generator, places):
    """Writes new clauses at random, then takes them out of the files as read again."""
    files = load_project(folder)
    edited = files.project
    candidates = list(lists_of(edited))
    chosen = generator.sample(candidates, min(places, len(candidates)))
    for place in chosen:
        for label in ("new1", "new2")[: generator.randint(1, 2)]:
            index = generator.randint(0, len(clauses_at(edited, place)))
            text = "x ≔ {1 ↦ 2}" if place[2] == "actions" else "1 < 2 ∧ ∅ ⊆ ℕ"
            edited = spliced(edited, place, index, index, Clause(label, text))
    assert bool(files.write(edited)) == bool(chosen)
    files = load_project(folder)
    restored = files.project
    for place in chosen:
        labels = [clause.label for clause in clauses_at(restored, place)]
        assert "new1" in labels
        for index in reversed([i for i, label in enumerate(labels) if label in ("new1", "new2")]):
            restored = spliced(restored, place, index, index + 1)
    files.write(restored)


def without_cache(files):
    return {name: CAMILLE_CACHE.sub(b"", content) for name, content in files.items()}


@each(ALL_PROJECTS)
def test_load_then_save_keeps_every_byte(source, tmp_path):
    files = load_project(source)
    files.write_to(tmp_path / "out", files.project)
    assert snapshot(tmp_path / "out") == snapshot(source)


@each([path for path in ALL_PROJECTS if not path.name.startswith("old-version")])
def test_adding_and_removing_restores_the_files(source, tmp_path):
    folder = copy_of(source, tmp_path / "project")
    before = snapshot(folder)
    add_and_remove(folder, random.Random(source.name), places=4)
    assert without_cache(snapshot(folder)) == without_cache(before)


@pytest.mark.parametrize("example", ["box-office", "canal-lock"])
@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_line_ends_and_encodings_survive_an_edit(example, saved_as, tmp_path):
    originals = snapshot(EXAMPLES / example)
    before = {name: SAVED_AS[saved_as](content.decode()) for name, content in originals.items()}
    folder = folder_with(tmp_path / example, before)
    assert load_project(folder).project == load_project(EXAMPLES / example).project
    add_and_remove(folder, random.Random(saved_as), places=12)
    assert snapshot(folder) == before


@each(ALL_PROJECTS)
def test_converting_both_ways_keeps_the_errors_and_pos(source, tmp_path):
    project = load_project(source).project
    save_as_text(project, tmp_path / "text")
    save_as_rodin(load_project(tmp_path / "text").project, tmp_path / "rodin")
    assert meaning(load_project(tmp_path / "rodin").project) == meaning(project)
