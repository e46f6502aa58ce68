"""An editor to which diagnostics are pushed, and which reports changes on disk."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from benchmarks import tools

_CAPABILITIES = types.ClientCapabilities(
    workspace=types.WorkspaceClientCapabilities(
        did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(True)
    ),
    general=types.GeneralClientCapabilities(position_encodings=["utf-32"]),  # as findings count
)


class Editor:
    def __init__(self, tree: Path) -> None:
        self.tree = tree
        self.buffers: dict[str, str] = {}
        self.complaints: list[str] = []
        self.client = client = LanguageClient("benchmark", "1")
        self._versions: dict[str, int] = {}
        self._pushes: dict[str, types.PublishDiagnosticsParams] = {}
        self._pushed = asyncio.Event()

        @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def publish(params: types.PublishDiagnosticsParams) -> None:
            self._pushes[params.uri] = params
            self._pushed.set()

        @client.feature(types.WINDOW_SHOW_MESSAGE)
        def complain(params: types.ShowMessageParams) -> None:
            self.complaints.append(params.message)

        for method in types.CLIENT_REGISTER_CAPABILITY, types.WINDOW_LOG_MESSAGE:
            client.feature(method)(lambda params: None)

    @property
    def server(self) -> psutil.Process:
        return psutil.Process(self.client._server.pid)

    def named(self, name: str) -> types.TextDocumentIdentifier:
        return types.TextDocumentIdentifier((self.tree / name).as_uri())

    def read(self, name: str) -> str:
        return (self.tree / name).read_bytes().decode("utf-8-sig", "replace")

    def open(self, name: str) -> None:
        version = self._store(name, self.read(name))
        item = types.TextDocumentItem(self.named(name).uri, "c", version, self.buffers[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def edit(self, name: str, text: str) -> None:
        document = types.VersionedTextDocumentIdentifier(
            self._store(name, text), self.named(name).uri
        )
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def save(self, name: str) -> None:
        self.write(name, self.buffers[name])
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.named(name)))

    def close(self, name: str) -> None:
        del self.buffers[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.named(name)))

    def write(self, name: str, text: str | None) -> None:
        """Write a file, or delete it with None."""
        path, kinds = self.tree / name, types.FileChangeType
        kind = kinds.Deleted if text is None else kinds.Changed if path.exists() else kinds.Created
        if text is None:
            path.unlink()
        else:
            path.write_bytes(text.encode())
        event = types.FileEvent(self.named(name).uri, kind)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    async def pushed(self, name: str) -> Sequence[types.Diagnostic]:
        """Return the last diagnostics that were pushed, once they are of the file's last edit."""
        uri = self.named(name).uri
        while uri not in self._pushes or self._pushes[uri].version != self._versions[name]:
            self._pushed.clear()
            await self._pushed.wait()
        return self._pushes[uri].diagnostics

    async def settle(self) -> None:
        """Wait until every open file has been checked.

        The server takes turns between requests and the files that are due, so a request for each
        file outlasts them.
        """
        for name in [*self.buffers, *list(self.buffers)[:1]]:
            await self.client.text_document_diagnostic_async(
                types.DocumentDiagnosticParams(self.named(name))
            )

    def _store(self, name: str, text: str) -> int:
        self.buffers[name] = text
        self._versions[name] = self._versions.get(name, 0) + 1
        return self._versions[name]


@asynccontextmanager
async def editing(tree: Path, cache: Path) -> AsyncIterator[Editor]:
    editor = Editor(tree)
    client, environment = editor.client, os.environ | {"HDRLINT_CACHE_DIR": str(cache)}
    await client.start_io(str(tools.program("hdrlint")), "server", env=environment)
    try:
        await client.initialize_async(types.InitializeParams(_CAPABILITIES, root_uri=tree.as_uri()))
        client.initialized(types.InitializedParams())
        yield editor
        await client.shutdown_async(None)
    finally:
        client.exit(None)
        await client.stop()
    if editor.complaints:
        raise tools.BenchmarkError("\n".join(dict.fromkeys(editor.complaints)))
