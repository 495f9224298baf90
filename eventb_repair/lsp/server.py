"""The protocol's messages, each answered from the workspace."""

import asyncio
import hashlib
import logging
import os
import re
import uuid
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.exceptions import JsonRpcContentModified, JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from eventb.formats.document import Notation, notation_of
from eventb.prover import ProverSettings, Status
from eventb.vacuity import CONTRADICTION
from eventb_repair.lsp.findings import Finding
from eventb_repair.lsp.messages import Offer
from eventb_repair.lsp.names import Meaning, meaning_at
from eventb_repair.lsp.places import Element, Place
from eventb_repair.lsp.positions import Positions
from eventb_repair.lsp.session import Session
from eventb_repair.lsp.transport import Protocol, standard_streams
from eventb_repair.lsp.workspace import Buffer, Workspace
from eventb_repair.render.terminal import count, safe

_NAME = "eventb-repair"
_BATCH_SECONDS = 0.01
"""Edits, or verdicts, that come this close together are dealt with as one."""
_MOST_LISTED = 20
_WORST_FIRST = [Status.REFUTED, Status.UNKNOWN, Status.UNCHECKED, Status.PROVED]
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "information": types.DiagnosticSeverity.Information,
}
_positions_in = lru_cache(maxsize=16)(Positions)


def serve(settings: ProverSettings) -> int:
    """The exit status, once the client has gone."""
    # The client is told of errors. One that doesn't read standard error would stall us there.
    logging.getLogger("pygls").addHandler(logging.NullHandler())
    server = _Server(settings)
    try:
        server.lsp.start_io(*standard_streams())
    finally:
        server.workspace.close()
    assert isinstance(server.lsp.protocol, Protocol)
    return 0 if server.lsp.protocol.was_shut_down else 1


def _path_of(uri: str) -> Path:
    """A buffer that has no file is alone in a folder that can't exist."""
    if path := to_fs_path(uri):
        return Path(path)
    name = uri.rpartition("/")[2]
    folder = Path(os.devnull, hashlib.sha256(ascii(uri).encode()).hexdigest())
    return folder / ("untitled" + (Path(name).suffix if notation_of(name) else ".eventb"))


class _Server:
    def __init__(self, settings: ProverSettings) -> None:
        self.lsp = LanguageServer(
            _NAME, version(_NAME), types.TextDocumentSyncKind.Full, protocol_cls=Protocol
        )
        self.workspace = Workspace(settings, self._soon)
        self._stale: set[Path] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._shown: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        self._offered: dict[str, tuple[Path, Session, int, Offer]] = {}
        self._progress: asyncio.Task[None] | None = None
        actions = types.CodeActionOptions([types.CodeActionKind.QuickFix], resolve_provider=True)
        for method, handler, options in (
            (types.INITIALIZED, self._watch_files, None),
            (types.TEXT_DOCUMENT_DID_OPEN, self._opened, None),
            (types.TEXT_DOCUMENT_DID_CHANGE, self._edited, None),
            (types.TEXT_DOCUMENT_DID_SAVE, self._saved, None),
            (types.TEXT_DOCUMENT_DID_CLOSE, self._closed, None),
            (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._changed_on_disk, None),
            (types.TEXT_DOCUMENT_HOVER, self._hover, None),
            (types.TEXT_DOCUMENT_DEFINITION, self._definition, None),
            (types.TEXT_DOCUMENT_CODE_ACTION, self._actions, actions),
            (types.CODE_ACTION_RESOLVE, self._resolve, None),
        ):
            self.lsp.feature(method, options)(partial(handler))  # pygls sets attributes on it

    def _can(self, capability: str) -> Any:
        return get_capability(self.lsp.client_capabilities, capability)

    def _watch_files(self, _: types.InitializedParams) -> None:
        if self._can("workspace.did_change_watched_files.dynamic_registration"):
            watcher = types.FileSystemWatcher("**/*.{eventb,bumx,bucx,bum,buc,txt,dtf,tul}")
            options = types.DidChangeWatchedFilesRegistrationOptions([watcher])
            wish = types.Registration("models", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.lsp.client_register_capability(types.RegistrationParams([wish]))

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        path = _path_of(item.uri)
        if notation_of(path.name) is not Notation.RODIN:
            self.workspace.buffers[path] = Buffer(item.uri, item.version, item.text)
            self._shown.pop(item.uri, None)
            self._soon(path)

    def _edited(self, params: types.DidChangeTextDocumentParams) -> None:
        path = _path_of(params.text_document.uri)
        if buffer := self.workspace.buffers.get(path):
            text = buffer.text
            for change in params.content_changes:
                start, end = 0, len(text)
                if isinstance(change, types.TextDocumentContentChangePartial):
                    offset = Positions(text, self.lsp.workspace.position_codec).offset
                    start, end = offset(change.range.start), offset(change.range.end)
                text = text[:start] + change.text + text[end:]
            self.workspace.buffers[path] = Buffer(buffer.uri, params.text_document.version, text)
            self._soon(path)

    def _saved(self, params: types.DidSaveTextDocumentParams) -> None:
        self._soon(_path_of(params.text_document.uri))

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        path = _path_of(params.text_document.uri)
        self.workspace.buffers.pop(path, None)
        self._soon(path)

    def _changed_on_disk(self, _: types.DidChangeWatchedFilesParams) -> None:
        self._soon(*self.workspace.buffers)

    def _soon(self, *changed: Path) -> None:
        self._stale.update(path.parent for path in changed)
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_BATCH_SECONDS, self._catch_up)

    def _catch_up(self) -> None:
        """Reads what has changed and shows what is known, before any slow work starts."""
        if self._timer:
            self._timer.cancel()
        self._timer, changed = None, []
        while self._stale:
            folder = self._stale.pop()
            try:
                changed += self.workspace.refresh(folder)
            except Exception as error:  # What is known of older texts must not pass for theirs.
                self.workspace.close(folder)
                self.lsp.report_server_error(error, JsonRpcException)
        self._publish()
        for session in changed:
            session.start()
        self.workspace.rest_idle()
        if self._is_busy() and not self._progress and self._can("window.work_done_progress"):
            self._progress = asyncio.create_task(self._show_progress())

    def _is_busy(self) -> bool:
        return any(session.is_busy for session in self.workspace.sessions.values())

    async def _show_progress(self) -> None:
        token, progress = str(uuid.uuid4()), self.lsp.work_done_progress
        await progress.create_async(token)
        progress.begin(token, types.WorkDoneProgressBegin("Proving"))
        while self._is_busy():
            await asyncio.sleep(5 * _BATCH_SECONDS)
        progress.end(token, types.WorkDoneProgressEnd())
        progress.tokens.pop(token, None)
        self._progress = None

    def _publish(self) -> None:
        now: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        for path, findings in self.workspace.findings().items():
            uri, number = self._document(path)
            now[uri] = number, [self._diagnostic(finding) for finding in findings]
        gone: dict[str, tuple[int | None, list[types.Diagnostic]]]
        gone = {uri: (None, []) for uri in self._shown}
        for uri, (number, diagnostics) in (gone | now).items():
            if self._shown.get(uri) != (number, diagnostics):
                self.lsp.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, diagnostics, number)
                )
        self._shown = now

    def _document(self, path: Path) -> tuple[str, int | None]:
        """A file's URI, and its version if it is open."""
        buffer = self.workspace.buffers.get(path)
        return (buffer.uri, buffer.version) if buffer else (path.as_uri(), None)

    def _positions(self, path: Path) -> Positions:
        return _positions_in(self.workspace.text(path), self.lsp.workspace.position_codec)

    def _location(self, place: Place) -> types.Location:
        span = self._positions(place.path).range(place.start, place.end)
        return types.Location(self._document(place.path)[0], span)

    def _diagnostic(self, finding: Finding) -> types.Diagnostic:
        related = finding.related and [
            types.DiagnosticRelatedInformation(
                self._location(finding.related[0]), safe(finding.related[1])
            )
        ]
        return types.Diagnostic(
            range=self._location(finding.place).range,
            message=finding.message,
            severity=_SEVERITIES[finding.level],
            code=finding.code,
            source=_NAME,
            related_information=related,
        )

    def _current(self, path: Path) -> Session | None:
        """The file's project as it is now: not every client tells of changes on disk."""
        self._stale.add(path.parent)
        self._catch_up()
        return self.workspace.session_of(path)

    def _under_cursor(
        self, params: types.HoverParams | types.DefinitionParams
    ) -> tuple[Session, Element, Meaning | None] | None:
        path = _path_of(params.text_document.uri)
        session = self._current(path)
        offset = self._positions(path).offset(params.position)
        element = session.places.element_at(path, offset) if session else None
        if not session or not session.checked or not element:
            return None
        return session, element, meaning_at(element, offset, session.places, session.checked)

    def _definition(self, params: types.DefinitionParams) -> types.Location | None:
        found = self._under_cursor(params)
        return self._location(found[2].definition) if found and found[2] else None

    def _hover(self, params: types.HoverParams) -> types.Hover | None:
        if not (found := self._under_cursor(params)):
            return None
        session, element, meaning = found
        parts = [meaning.description if meaning else "", _obligations(session, element)]
        if not (text := safe("\n\n".join(filter(None, parts)))):
            return None
        content = types.MarkupContent(types.MarkupKind.PlainText, text)
        if types.MarkupKind.Markdown in (self._can("text_document.hover.content_format") or ()):
            fence = "```" + max(re.findall("`+", text), key=len, default="")
            content = types.MarkupContent(types.MarkupKind.Markdown, f"{fence}\n{text}\n{fence}")
        return types.Hover(
            content, self._location(meaning.word if meaning else element.place).range
        )

    async def _actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        path, context = _path_of(params.text_document.uri), params.context
        session = self._current(path)
        # Some editors ask at each move of the cursor. That starts a search only on a finding.
        is_idle = context.trigger_kind == types.CodeActionTriggerKind.Automatic and not any(
            each.source == _NAME for each in context.diagnostics
        )
        is_other = context.only and {"", types.CodeActionKind.QuickFix}.isdisjoint(context.only)
        if session is None or is_idle or is_other:
            return []
        number = session.number
        offers = await session.offers()
        if self._current(path) is not session or session.number != number:
            return []
        offers = [offer for offer in offers if self._fits(offer)]
        self._offered = {key: old for key, old in self._offered.items() if old[1].number == old[2]}
        is_lazy = "edit" in (
            self._can("text_document.code_action.resolve_support.properties") or ()
        )
        actions = []
        for index, offer in enumerate(offers):
            key = f"{id(session)}/{number}/{index}"
            self._offered[key] = path, session, number, offer
            action = types.CodeAction(
                offer.title,
                types.CodeActionKind.QuickFix,
                diagnostics=[each for each in context.diagnostics if each.source == _NAME] or None,
                is_preferred=offer.sure,
                edit=None if is_lazy else self._edit(offer),
                data=key,
            )
            actions.append(action)
        return actions

    def _fits(self, offer: Offer) -> bool:
        return all(old == self.workspace.text(path) for path, (old, _) in offer.texts.items())

    def _resolve(self, action: types.CodeAction) -> types.CodeAction:
        """The action with its edit, unless any file of the project has changed since."""
        if offered := self._offered.get(str(action.data)):
            path, session, number, offer = offered
            if self._current(path) is session and session.number == number:
                action.edit = self._edit(offer)
                return action
        raise JsonRpcContentModified("the model has changed since; ask for the repair again")

    def _edit(self, offer: Offer) -> types.WorkspaceEdit:
        changes = {
            self._document(path): self._positions(path).edits(new)
            for path, (_, new) in offer.texts.items()
        }
        versioned = [
            types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(*document), edits)
            for document, edits in changes.items()
        ]
        if self._can("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit(document_changes=versioned)
        # A client takes the versioned edits if it knows them, which not all of them say.
        return types.WorkspaceEdit({uri: edits for (uri, _), edits in changes.items()}, versioned)


def _obligations(session: Session, element: Element) -> str:
    """The POs of a clause or an event, the worst first."""
    place = element.place
    found = [each for each in session.standings.values() if place in each.places]
    found.sort(key=lambda each: _WORST_FIRST.index(each.status))
    lines = [f"{each.status:<10}{'/'.join(each.key)}" for each in found[:_MOST_LISTED]]
    if found[_MOST_LISTED:]:
        lines.append(f"and {count(len(found) - _MOST_LISTED, 'more PO')}")
    if found and any(each.code == CONTRADICTION for each in session.findings):
        lines.append("The model has a contradiction, so a proof may be void.")
    return "\n".join(lines)
