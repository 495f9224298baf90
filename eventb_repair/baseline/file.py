"""The baseline's file. People edit it, so nothing in it is passed over in silence."""

import json
from collections import Counter
from pathlib import Path
from typing import Any, Final, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from eventb.errors import EventBError
from eventb.repair import Key
from eventb_repair.api.saving import BASELINE, check_output, save_output

KIND: Final = "eventb-repair baseline"


class BaselineError(EventBError):
    """A file that can't serve as a baseline."""


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    component: str
    name: str
    reason: str = ""
    status: Literal["refuted", "unknown"]
    goal: str = ""
    """For the reader only."""
    sequent: str = Field(pattern=r"^[0-9a-f]{32}$")

    @property
    def key(self) -> Key:
        return self.component, self.name


class Baseline(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: Literal["eventb-repair baseline"] = KIND
    format: Literal[1] = 1
    accepted: list[Entry]
    retired: list[Entry] = []
    """They accept nothing, and only keep the reasons of POs that are no longer open."""


def read_baseline(path: Path) -> Baseline:
    try:
        document = json.loads(path.read_text("utf-8-sig"), object_pairs_hook=_without_repeats)
    except FileNotFoundError:
        raise BaselineError(f"{path}: no such baseline; --write-baseline makes one") from None
    except OSError as error:
        raise BaselineError(f"{path}: can't be read: {error.strerror}") from None
    except json.JSONDecodeError as error:
        cause = f"its JSON breaks at line {error.lineno}, column {error.colno}: {error.msg}"
        raise BaselineError(f"{path}: is not a baseline, or is broken: {cause}") from None
    except (ValueError, RecursionError) as error:
        raise BaselineError(f"{path}: is not a baseline, or is broken: {error}") from None
    if not isinstance(document, dict) or document.get("kind") != KIND:
        raise BaselineError(f'{path}: is not a baseline: it lacks "kind": "{KIND}"')
    if (version := document.get("format")) != 1:
        raise BaselineError(f"{path}: has format {json.dumps(version)}, and this release reads 1")
    try:
        baseline = Baseline.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        raise BaselineError(f"{path}: {_place(document, fault['loc'])}: {fault['msg']}") from None
    for key, times in Counter(entry.key for entry in baseline.accepted).items():
        if times > 1:
            raise BaselineError(f"{path}: {'/'.join(key)} is accepted {times} times; keep one")
    return baseline


def baseline_to_replace(path: Path) -> Baseline:
    """What a new baseline at this path takes the place of. Raises if that is any other file."""
    check_output(path, BASELINE)
    target = path.resolve()
    if not target.exists() or not target.stat().st_size:
        return Baseline(accepted=[])
    try:
        return read_baseline(path if path.exists() else target)
    except BaselineError as error:
        raise BaselineError(f"{error}; it is left alone") from None


def save_baseline(path: Path, baseline: Baseline) -> None:
    document = baseline.model_dump(exclude=None if baseline.retired else {"retired"})
    text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    save_output(path, text.encode(errors="backslashreplace"), BASELINE)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON lets the last of two win, which would lose a reason."""
    document = dict(pairs)
    for field, times in Counter(field for field, _ in pairs).items():
        if times > 1:
            where = f" of {document['name']}" if "name" in document else ""
            raise ValueError(f'"{field}"{where} is given twice')
    return document


def _place(document: dict[str, Any], steps: tuple[int | str, ...]) -> str:
    match steps:
        case str(section), int(index), *fields:
            entry = document[section][index]
            name = f" ({entry['name']})" if isinstance(entry, dict) and "name" in entry else ""
            return ", ".join([f"{section} entry {index + 1}{name}", *(f'"{f}"' for f in fields)])
    return ", ".join(f'"{step}"' for step in steps)
