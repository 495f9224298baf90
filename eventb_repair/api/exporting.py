"""`export-proofs`: our proofs as reviews in Rodin's proof files."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal

from typing_extensions import TypedDict

from eventb.formats import ProjectFiles
from eventb.prover import Prover, ProverSettings
from eventb.repair import Progress
from eventb.reviews import Export, Fate, ProofExport, plan_export
from eventb_repair.api.loading import Folders, ProjectSource, chosen_components, load
from eventb_repair.api.recursion import deep_recursion


class ProofExportJson(TypedDict):
    """`hypotheses` are those that the review records, and `reason` says why there is none."""

    component: str
    name: str
    fate: Literal["exported", "current", "kept", "withdrawn", "skipped"]
    hypotheses: list[str] | None
    reason: str | None


class ExportJson(TypedDict):
    """The output of `export-proofs --json`.

    `written` has the proof files that were written, and `removed` the status files that are gone.
    """

    format: Literal[1]
    proofs: list[ProofExportJson]
    written: list[str]
    removed: list[str]
    notes: list[str]


@dataclass
class ExportReport:
    files: ProjectFiles
    _export: Export
    notes: tuple[str, ...]
    written: tuple[Path, ...] = ()
    removed: tuple[Path, ...] = ()
    """The status files that were deleted, or left out of the copy. Rodin makes them anew."""

    @property
    def proofs(self) -> tuple[ProofExport, ...]:
        """Each PO (`.obligation`) with its `.fate`, and its `.review` or the `.reason` for none."""
        return tuple(self._export.proofs)

    @property
    def has_changes(self) -> bool:
        return any(each.fate in (Fate.EXPORTED, Fate.WITHDRAWN) for each in self.proofs)

    def write(self) -> None:
        """Change the project's proof files: all of them, or none."""
        self.files.write_beside(self._export.new, self._export.old)
        self._record(self.files.path)

    def write_to(self, folder: str | PathLike[str]) -> None:
        """Copy the project, with the reviews, into a folder that holds no other model."""
        self.files.write_to(Path(folder), self.files.project, self._export.new)
        self._record(Path(folder))

    def _record(self, folder: Path) -> None:
        new = self._export.new
        self.written = tuple(folder / path.name for path in new if new[path] is not None)
        self.removed = tuple(folder / path.name for path in new if new[path] is None)

    def to_json(self) -> ExportJson:
        return ExportJson(
            format=1,
            proofs=[
                ProofExportJson(
                    component=each.obligation.component,
                    name=each.obligation.name,
                    fate=each.fate.value,
                    hypotheses=list(each.review.hypotheses) if each.review else None,
                    reason=each.reason,
                )
                for each in self.proofs
            ],
            written=list(map(str, self.written)),
            removed=list(map(str, self.removed)),
            notes=list(self.notes),
        )


@deep_recursion()
def export_proofs(
    project: ProjectSource,
    *,
    components: Sequence[str] = (),
    theories: Folders = (),
    prover: ProverSettings | None = None,
    progress: Progress | None = None,
) -> ExportReport:
    """Prove a Rodin project's POs, and prepare a review of each that has no proof there.

    Nothing is written until the report's `.write()` or `.write_to(folder)` is called.
    """
    files = load(project, theories=theories)
    with Prover(prover or ProverSettings()) as proving:
        export = plan_export(files, chosen_components(files, components), proving, progress)
        return ExportReport(files, export, (*files.notes, *export.notes, *proving.notes))
