"""`convert`: the model as new files, in Rodin's format or as text."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal

from typing_extensions import TypedDict

from eventb.errors import EventBError
from eventb.formats import save_as_rodin, save_as_text
from eventb_repair.api.loading import Folders, ProjectSource, load
from eventb_repair.api.recursion import deep_recursion


class ConvertJson(TypedDict):
    """The output of `convert --json`."""

    format: Literal[1]
    written: list[str]
    notes: list[str]


@dataclass(frozen=True)
class ConvertReport:
    written: tuple[Path, ...]
    notes: tuple[str, ...]
    """Among them, what the original holds and the new files do not."""

    def to_json(self) -> ConvertJson:
        return ConvertJson(format=1, written=list(map(str, self.written)), notes=list(self.notes))


@deep_recursion()
def convert(
    project: ProjectSource,
    out: str | PathLike[str],
    *,
    to: Literal["rodin", "text"],
    theories: Folders = (),
) -> ConvertReport:
    """Write the model into the folder `out`, which must not hold another model."""
    if to not in ("rodin", "text"):
        raise EventBError(f"a model converts to 'rodin' or 'text', not to {to!r}")
    files = load(project, theories=theories)
    files.refuse_itself(Path(out))
    save = save_as_rodin if to == "rodin" else save_as_text
    written = save(files.project, Path(out))
    notes = files.notes
    losses = files.conversion_losses()
    if to == "text" and (names := [theory.name for theory in files.project.theories]):
        losses.append(f"the theory path: to use {', '.join(names)}, copy the .tul file there")
    if losses:
        notes += (f"not carried over: {'; '.join(losses)}",)
    return ConvertReport(tuple(written), notes)
