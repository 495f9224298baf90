"""A project held open, for a chat or an MCP client: its unsaved edits, its files and its trace."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from agent.strategies.symbolic import search, task_left_by
from agent.suggestions import ALTERNATIVES, suggestions_in, suggestions_text
from agent.trace import records
from agent.trace.events import UNCHECKED, Changed, Finished, Saved
from agent.trace.writer import TraceWriter
from eventb.causes import doubts_about
from eventb.errors import EventBError
from eventb.formats import ProjectFiles, load_project
from eventb.formula import to_unicode
from eventb.model import Edit, Problem, Severity, blocks_verification
from eventb.questions import Ask
from eventb.repair import Assessment, Checker, Confinement, Key, RepairTask
from eventb.search import Suggestion
from eventb.stored import StoredProofs
from tools.carrying import carry_over
from tools.spelling import choices
from tools.tool import Reviewer, ToolContext
from tools.toolbox import Toolbox
from tools.wording import edit_text, key_text
from tools.workspace import Workspace


class Session:
    """`source` is the path as the user gave it, from which `files` were read."""

    def __init__(
        self,
        source: Path,
        files: ProjectFiles,
        checker: Checker,
        trace: TraceWriter,
        budget: float | None = None,
        confinement: Confinement | None = None,
    ) -> None:
        self.source = source.resolve()
        self._given = source.absolute()  # a link to a file has other siblings than its target
        self.files = files
        self.trace = trace
        self.prover_runs = 0
        self._checker = checker
        self._budget = budget
        self.confinement = confinement or Confinement()
        self._saved: Assessment | None = None
        self._workspace: Workspace | None = None
        self._suggested: dict[tuple[tuple[Edit, ...], Key | None], list[Suggestion]] = {}
        self._doubted: dict[frozenset[tuple[str | None, ...]], tuple[str, ...]] = {}
        _machine_names(files)

    @property
    def workspace(self) -> Workspace:
        """The first use checks the project, which an MCP client would not wait for at the start."""
        files = self.files
        return self._workspace or self._adopt(files, self._new_workspace(files, files.focus))

    @property
    def unverified(self) -> list[Problem]:
        """The warnings, of the files too, for which `check` fails even with every PO proved."""
        of_files = (p for p in self.files.problems if p.severity is not Severity.ERROR)
        return [*filter(blocks_verification, of_files), *self.workspace.unverified]

    def toolbox(
        self, by: Literal["llm", "user"], review: Reviewer | None = None, *, search: bool = True
    ) -> Toolbox:
        """It lasts until the next save or reload, which bring a new workspace."""

        def suggest() -> str:
            return suggestions_text(self.suggest(), on_top=True)

        workspace = self.workspace
        return Toolbox(
            ToolContext(workspace, review, suggest if search else None),
            lambda result: self.trace.write(records.tool_call(result, workspace.edits, by)),
        )

    def choose_machine(self, name: str) -> None:
        names = _machine_names(self.files)
        if name not in names:
            raise EventBError(f"There is no machine {name}. {choices(name, names)}")
        self.workspace.machine = name
        self._changed(f"moved to {name}")

    def undo(self) -> bool:
        undone = self.workspace.undo()
        if undone:
            self._changed("undo")
        return undone

    def suggest(self, po: Key | None = None, ask: Ask | None = None) -> list[Suggestion]:
        """Repairs that build on the edits so far: of all the targets, or of this PO.

        With `ask`, the questions begin anew. Their answers last until the next save or reload.
        """
        workspace = self.workspace
        now = workspace.check()
        if ask is not None:
            workspace.task, self._suggested = self._unanswered, {}
        if (now.edits, po) not in self._suggested:
            if po is not None:
                task = RepairTask(
                    self._checker, now.project, pos=[key_text(po)], confinement=self.confinement
                ).answered(*workspace.task.answers)
            elif now.remaining or now.remaining_errors:
                task = task_left_by(workspace.task, now)
            else:
                return []
            searched = search(task, self._budget, ALTERNATIVES, self.trace, ask)
            if ask is not None:
                workspace.task = workspace.task.answered(*searched.answers)
            found = self._suggested[now.edits, po] = suggestions_in(searched)
            for each in found if searched.doubts else ():
                rivals = ("; ".join(map(edit_text, r.edits)) for r in found if r is not each)
                also = (f"The search also found: {rival}." for rival in rivals)
                self._doubted[_additions(each.edits)] = (*searched.doubts, *also)
        return self._suggested[now.edits, po]

    def doubts(self) -> list[str]:
        """Why the unsaved edits may not be what the author meant.

        Edits that were copied from an unsure search keep its doubts.
        """
        now = self.workspace.check()
        found = doubts_about(self.workspace.task, now)
        for additions, doubts in self._doubted.items():
            found += doubts if additions and additions <= _additions(now.edits) else ()
        return list(dict.fromkeys(found))

    def apply(self, suggestion: Suggestion) -> None:
        self.workspace.set_edits(self.workspace.with_edits(*suggestion.edits))
        self._changed("applied a suggestion")

    def restore(self, files: ProjectFiles, edits: Sequence[Edit], machine: str | None) -> list[str]:
        """Go on with these files and edits. Says which edits no longer fit, and why.

        A failure, or Ctrl-C, changes nothing.
        """
        workspace = self._new_workspace(files, machine)
        dropped = carry_over(workspace, edits)
        if self._adopt(files, workspace).edits:
            self._changed("restored the unsaved edits")
        return dropped

    def reload(self) -> list[str]:
        """Read the files again, keeping the edits that still fit."""
        return self.restore(self._read(), self.workspace.edits, self.workspace.machine)

    def _read(self) -> ProjectFiles:
        return load_project(self._given, theories=self.files.theory_folders)

    def save_warnings(self) -> list[str]:
        """What the user should know of a save, other than the prover's verdict."""
        now = self.workspace.check()
        before = self.workspace.task.before.checked
        warnings = self.files.write_warnings(now.project)
        if stale := self._checker.stale_proofs(before, now.diagnosis.checked):
            names = ", ".join(map(key_text, stale))
            warnings.append(f"these manual Rodin proofs become stale: {names}")
        return warnings

    def save(self) -> list[Path]:
        """Write the edits. Later ones are judged against the saved model."""
        now = self.workspace.check()
        written = self.files.write(now.project)
        self._saved = now
        self.trace.write(
            Saved(files=tuple(map(str, written)), outcome=now.outcome, edits=now.edits)
        )
        self.restore(self._read(), (), self.workspace.machine)
        return written

    def finish(self, llm_calls: int = 0, tokens: int = 0) -> None:
        workspace = self._workspace
        if workspace is None:
            self.trace.write(Finished(outcome=UNCHECKED))
            return
        last = self._saved if self._saved and not workspace.edits else workspace.checked
        finished = Finished(
            outcome=last.outcome,
            objections=records.objections(last),
            prover_runs=self.prover_runs,
            llm_calls=llm_calls,
            tokens=tokens,
            edits=last.edits,
        )
        if workspace.stale:
            finished = replace(finished, outcome=UNCHECKED, objections=(), edits=workspace.edits)
        self.trace.write(finished)

    def _new_workspace(self, files: ProjectFiles, machine: str | None) -> Workspace:
        names = _machine_names(files)
        self._checker.stored = StoredProofs(files.read_sibling, files.project.language)
        task = RepairTask(self._checker, files.project, confinement=self.confinement)
        workspace = Workspace(task, on_run=self._ran)
        workspace.machine = machine if machine in names else workspace.machine or names[-1]
        return workspace

    def _adopt(self, files: ProjectFiles, workspace: Workspace) -> Workspace:
        self.files, self._workspace, self._suggested = files, workspace, {}
        self._unanswered = workspace.task
        self.trace.write(replace(records.loaded(workspace.task), at_hand=workspace.machine))
        return workspace

    def _ran(self, assessment: Assessment, seconds: float) -> None:
        self.prover_runs += 1
        self.trace.write(records.prover_run(assessment, seconds))

    def _changed(self, cause: str) -> None:
        workspace = self.workspace
        self.trace.write(Changed(cause=cause, machine=workspace.machine, edits=workspace.edits))


def _additions(edits: Sequence[Edit]) -> frozenset[tuple[str | None, ...]]:
    """The new clauses, whatever their labels and spelling."""
    added = (edit for edit in edits if edit.op == "add")
    return frozenset(
        (e.machine, e.event, e.kind, "".join(to_unicode(e.text).split()) or e.label) for e in added
    )


def _machine_names(files: ProjectFiles) -> list[str]:
    if not files.project.machines:
        raise EventBError(f"{files.path}: there is no machine to edit; `check` reads contexts")
    return [machine.name for machine in files.project.machines]
