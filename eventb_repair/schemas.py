"""The JSON Schemas of the commands' output. `python -m eventb_repair.schemas docs/schemas`."""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from eval.mutants.dataset import Manifest
from eval.reports.export import ReportJson
from eventb_repair.api.converting import ConvertJson
from eventb_repair.api.doctor import DoctorJson
from eventb_repair.api.documents import CheckJson, RepairJson, ShowJson
from eventb_repair.api.explaining import ExplainJson
from eventb_repair.api.exporting import ExportJson
from eventb_repair.api.trace_documents import ReplayJson, TraceListJson

DOCUMENTS: dict[str, Any] = {
    "check": CheckJson,
    "convert": ConvertJson,
    "doctor": DoctorJson,
    "eval": ReportJson,
    "explain": ExplainJson,
    "export-proofs": ExportJson,
    "mutate": Manifest,
    "repair": RepairJson,
    "report": ReportJson,
    "show": ShowJson,
    "trace list": TraceListJson,
    "trace replay": ReplayJson,
}
"""The type of what each command prints with `--json`."""


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False  # a title would only repeat the field's name


def schema(command: str) -> dict[str, Any]:
    adapter: TypeAdapter[object] = TypeAdapter(DOCUMENTS[command])
    body = adapter.json_schema(mode="serialization", schema_generator=_Generator)
    title = f"eventb-repair {command} --json"
    return {"$schema": _Generator.schema_dialect, **body, "title": title}


def schema_path(folder: Path, command: str) -> Path:
    return folder / f"{command.replace(' ', '-')}.schema.json"


def write_schemas(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for command in DOCUMENTS:
        text = json.dumps(schema(command), ensure_ascii=False, indent=2) + "\n"
        schema_path(folder, command).write_bytes(text.encode())


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
