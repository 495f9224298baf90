"""The published schemas are those of the types, and real output fits them field for field."""

import json

import jsonschema
import pytest

from eventb_repair.schemas import DOCUMENTS, schema, schema_path
from tests.eventb_repair.cli.test_command_line import commands
from tests.eventb_repair.garage import FAULTY, as_text
from tests.shared_data import ROOT


def published(command):
    return json.loads(schema_path(ROOT / "docs/schemas", command).read_text("utf-8"))


def closed(part):
    """The published schemas allow further fields, for later releases. Today's output has none."""
    if isinstance(part, list):
        return [closed(each) for each in part]
    if not isinstance(part, dict):
        return part
    strict = {"additionalProperties": False} if "properties" in part else {}
    return {key: closed(value) for key, value in part.items()} | strict


def bare(document):
    """Without descriptions: which docstrings become one depends on pydantic's version."""
    return json.loads(
        json.dumps(document),
        object_hook=lambda part: {
            key: value
            for key, value in part.items()
            if not (key == "description" and isinstance(value, str))
        },
    )


def test_every_command_with_json_output_has_a_schema():
    with_json = {n for n, command in commands() if any("--json" in p.opts for p in command.params)}
    assert with_json == set(DOCUMENTS)


@pytest.mark.parametrize("command", DOCUMENTS)
def test_the_published_schema_is_up_to_date(command):
    jsonschema.Draft202012Validator.check_schema(published(command))
    assert bare(published(command)) == bare(schema(command)), (
        "run: python -m eventb_repair.schemas docs/schemas"
    )


def test_real_output_fits_the_schemas(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    as_text(tmp_path, FAULTY.replace("@inv1", "@odd n ≠ Cap @inv1"))
    runs = {
        "check": ["garage", "--explore"],
        "explain": ["garage"],
        "show": ["garage"],
        "convert": ["garage", "--to", "rodin", "--out", "converted"],
        "export-proofs": ["converted", "--write"],
        "repair": ["garage", "--alternatives", "1", "--out", "mended"],
        "trace list": [],
        "trace replay": [],
        "doctor": [],
        "mutate": [ROOT / "examples/box-office", "--out", "mutants", "--sample", "1"],
        "eval": ["mutants", "--out", "run", "--limit", "1"],
        "report": ["run"],
    }
    assert runs.keys() == DOCUMENTS.keys()
    for command, arguments in runs.items():
        ran = cli(*command.split(), *arguments, "--json")
        assert ran.code in (0, 1), ran.err
        jsonschema.validate(ran.json, closed(published(command)))
