"""The open buffers, and the projects that they belong to."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from eventb.prover import ProverSettings
from eventb_repair.lsp.findings import Finding
from eventb_repair.lsp.reading import Reading, Snapshot, as_saved
from eventb_repair.lsp.session import Session

_MOST_AWAKE = 3
"""How many projects keep their processes while they have nothing to do."""


@dataclass(frozen=True)
class Buffer:
    uri: str
    version: int
    text: str


class Workspace:
    """A buffer's project is what `check FILE` would read. Buffers share one where they can."""

    def __init__(self, settings: ProverSettings, changed: Callable[[], None]) -> None:
        self._settings = settings
        self._changed = changed
        self.buffers: dict[Path, Buffer] = {}
        self.sessions: dict[Path, Session] = {}
        """By the file that each was read from. The one that changed last comes last."""

    def refresh(self, folder: Path) -> list[Session]:
        """The projects of a folder that have changed, in a buffer or on disk, now read again."""
        paths = [path for path in self.buffers if path.parent == folder]
        contents = {path.name: as_saved(path, self.buffers[path].text) for path in paths}
        covered: set[Path] = set()
        kept, changed = set(), []
        for path in (each for each in paths if each not in covered):
            session = self.sessions.get(path)
            reading = Reading(Snapshot(path, contents), session.reading if session else None)
            covered |= reading.paths
            kept.add(path)
            if session is None or not reading.is_like(session.reading):
                session = session or Session(self._settings, self._changed)
                session.take(reading)
                self.sessions.pop(path, None)
                self.sessions[path] = session
                changed.append(session)
        for path in [each for each in self.sessions if each.parent == folder and each not in kept]:
            self.sessions.pop(path).close()
        return changed

    def rest_idle(self) -> None:
        for session in list(self.sessions.values())[:-_MOST_AWAKE]:
            if not session.is_busy:
                session.rest()

    def session_of(self, path: Path) -> Session | None:
        """A file that several projects read is shown as the first of them sees it."""
        anchors = [path, *self.buffers]
        sessions = (self.sessions[each] for each in anchors if each in self.sessions)
        return next((each for each in sessions if path in each.reading.paths), None)

    def findings(self) -> dict[Path, list[Finding]]:
        found: dict[Path, list[Finding]] = {path: [] for path in self.buffers}
        for session in self.sessions.values():
            own = {path for path in session.reading.paths if self.session_of(path) is session}
            for finding in session.findings:
                if finding.place.path in own:
                    found.setdefault(finding.place.path, []).append(finding)
        return found

    def text(self, path: Path) -> str:
        if path in self.buffers:
            return self.buffers[path].text
        sources = (session.reading.sources.get(path) for session in self.sessions.values())
        return next((source.document.text for source in sources if source), "")

    def close(self, folder: Path | None = None) -> None:
        """Ends the sessions of one folder, or all."""
        for path in [each for each in self.sessions if folder in (None, each.parent)]:
            self.sessions.pop(path).close()
