"""A client of the language server, for the benchmark and the tests."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.lsp.client import LanguageClient

_PATIENCE_SECONDS = 90


class Editor(LanguageClient):
    """pygls' client, with the buffers and the diagnostics that an editor would keep."""

    def __init__(self) -> None:
        super().__init__("editor", "1")
        self.versions: dict[str, int] = {}
        self.shown: dict[str, types.PublishDiagnosticsParams] = {}
        self.complaints: list[str] = []
        self.is_busy = False
        self._news = asyncio.Event()

        @self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def show(params: types.PublishDiagnosticsParams) -> None:
            self.shown[params.uri] = params
            self._news.set()

        @self.feature(types.WINDOW_SHOW_MESSAGE)
        def complain(params: types.ShowMessageParams) -> None:
            self.complaints.append(params.message)

        @self.feature(types.WINDOW_WORK_DONE_PROGRESS_CREATE)
        def begin(_: types.WorkDoneProgressCreateParams) -> None:
            self.is_busy = True

        @self.feature(types.PROGRESS)
        def end(params: types.ProgressParams) -> None:
            self.is_busy = params.value["kind"] != "end"
            self._news.set()

    @property
    def process(self) -> asyncio.subprocess.Process:
        assert self._server
        return self._server

    def write(self, uri: str, text: str) -> None:
        """Opens the buffer with this text, or changes it to that."""
        version = self.versions[uri] = self.versions.get(uri, 0) + 1
        if version == 1:
            item = types.TextDocumentItem(uri, "eventb", version, text)
            self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(version, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def until(self, condition: Callable[[], object]) -> None:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            while not condition():
                self._news.clear()
                await self._news.wait()

    async def diagnostics(self, uri: str, holding: str = "") -> list[types.Diagnostic]:
        """Those of the buffer as it is now, once a code or message holds these words."""

        def are_in() -> bool:
            shown = self.shown.get(uri)
            if shown is None or shown.version != self.versions.get(uri):
                return False
            return not holding or any(holding in f"{d.code} {d.message}" for d in shown.diagnostics)

        await self.until(are_in)
        return list(self.shown[uri].diagnostics)

    async def settled(self, uri: str) -> list[types.Diagnostic]:
        """The diagnostics once the server is idle. It needs the capability `workDoneProgress`."""
        cursor = types.TextDocumentIdentifier(uri), types.Position(0, 0)
        for _ in range(2):  # Any work that the first answer started is announced before the second.
            await self.text_document_hover_async(types.HoverParams(*cursor))
        await self.until(lambda: not self.is_busy)
        await self.text_document_hover_async(types.HoverParams(*cursor))
        return await self.diagnostics(uri)


@asynccontextmanager
async def started(
    *options: str, capabilities: types.ClientCapabilities | None = None
) -> AsyncIterator[Editor]:
    editor = Editor()
    await editor.start_io(sys.executable, "-m", "eventb_repair", "lsp", "--stdio", *options)
    try:
        window = types.WindowClientCapabilities(work_done_progress=True)
        capabilities = capabilities or types.ClientCapabilities(window=window)
        await editor.initialize_async(types.InitializeParams(capabilities))
        editor.initialized(types.InitializedParams())
        yield editor
    finally:
        assert editor.process.stdin
        editor.process.stdin.close()
        await editor.stop()
