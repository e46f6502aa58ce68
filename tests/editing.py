"""An editor for the server's tests: it holds buffers, and applies the edits that it is sent."""

import asyncio
import io
import re
import sys
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent

import pytest_lsp
from lsprotocol import types
from pygls.uris import to_fs_path

COMMAND = [sys.executable, "-m", "hdrlint", "server"]
PATIENCE = 60  # seconds, after which a test fails and does not hang

# Diagnostics are pushed to it, and it takes all that the server has to offer.
CAPABLE = types.ClientCapabilities(
    workspace=types.WorkspaceClientCapabilities(
        workspace_edit=types.WorkspaceEditClientCapabilities(document_changes=True),
        workspace_folders=True,
    ),
    text_document=types.TextDocumentClientCapabilities(
        code_action=types.CodeActionClientCapabilities(
            disabled_support=True,
            resolve_support=types.ClientCodeActionResolveOptions(["edit"]),
        )
    ),
)


async def start(capabilities, root=None, arguments=(), environment=None):
    """Return a client whose server has been initialised, and the server's capabilities."""
    config = pytest_lsp.ClientServerConfig([*COMMAND, *arguments], server_env=environment)
    client = await config.start()
    client.registrations = []

    @client.feature(types.CLIENT_REGISTER_CAPABILITY)
    def register(params):
        client.registrations += params.registrations

    parameters = types.InitializeParams(capabilities, root_uri=root and root.as_uri())
    return client, (await client.initialize_session(parameters)).capabilities


async def stop(client):
    await client.shutdown_session()
    await client.stop()


async def until(condition):
    async def poll():
        while not condition():
            await asyncio.sleep(0.005)

    await asyncio.wait_for(poll(), PATIENCE)


def summary(diagnostics):
    """Return each diagnostic as `rule:line`, with lines from 1."""
    return [f"{each.code}:{each.range.start.line + 1}" for each in diagnostics]


class Editor:
    def __init__(self, client, root, encoding="utf-16-le"):
        self.client = client
        self.root = root
        self.buffers = {}
        self._versions = {}
        self._encoding = encoding

    def uri(self, name):
        return (self.root / name).as_uri()

    @contextmanager
    def in_one_write(self):
        """Have some messages arrive together, however busy this process is."""
        protocol = self.client.protocol
        pipe, protocol.writer = protocol.writer, io.BytesIO()
        yield
        held, protocol.writer = protocol.writer, pipe
        pipe.write(held.getvalue())

    def folders(self, added=(), removed=()):
        added, removed = (
            [types.WorkspaceFolder(self.uri(name), name) for name in names]
            for names in (added, removed)
        )
        event = types.WorkspaceFoldersChangeEvent(added, removed)
        self.client.workspace_did_change_workspace_folders(
            types.DidChangeWorkspaceFoldersParams(event)
        )

    def open(self, *names, text=None):
        for name in names:
            self.buffers[name] = text or (self.root / name).read_bytes().decode("utf-8-sig")
            self._versions[name] = 0
            self.client.diagnostics.pop(self.uri(name), None)
            item = types.TextDocumentItem(self.uri(name), "c", 0, self.buffers[name])
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, name, text):
        self.buffers[name] = text
        self._versions[name] += 1
        self.client.diagnostics.pop(self.uri(name), None)
        document = types.VersionedTextDocumentIdentifier(self._versions[name], self.uri(name))
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def replace(self, name, old, new):
        assert old in self.buffers[name]
        self.type(name, self.buffers[name].replace(old, new))

    def save(self, name):
        (self.root / name).write_bytes(self.buffers[name].encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self._named(name)))

    def close(self, *names):
        for name in names:
            del self.buffers[name]
            self.client.text_document_did_close(types.DidCloseTextDocumentParams(self._named(name)))

    def write(self, files):
        """Write files behind the editor's back, or delete them with None, and report that."""
        events = []
        for name, text in files.items():
            path = self.root / name
            if text is None:
                path.unlink()
            else:
                path.write_bytes(dedent(text).encode())
            kind = types.FileChangeType.Deleted if text is None else types.FileChangeType.Changed
            events.append(types.FileEvent(self.uri(name), kind))
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(events))

    async def pushed(self, name):
        """Return the diagnostics that are pushed for a file's last edit."""
        await until(lambda: self.uri(name) in self.client.diagnostics)
        return self.client.diagnostics[self.uri(name)]

    async def comes_to_show(self, name, expected):
        """Wait for a push that something other than the file's own edit brings about."""
        shown = self.client.diagnostics
        await until(lambda: self.uri(name) in shown and summary(shown[self.uri(name)]) == expected)

    async def pulled(self, name):
        request = types.DocumentDiagnosticParams(self._named(name))
        return (await self.client.text_document_diagnostic_async(request)).items

    async def hover(self, name, line):
        request = types.HoverParams(self._named(name), types.Position(line - 1, 0))
        answer = await self.client.text_document_hover_async(request)
        return answer and answer.contents.value

    async def links(self, name):
        request = types.DocumentLinkParams(self._named(name))
        return await self.client.text_document_document_link_async(request)

    async def actions(self, name, line=1, column=0, only=("quickfix",), trigger=None):
        """Return the actions at a place by their titles."""
        cursor = types.Position(line - 1, column)
        context = types.CodeActionContext([], only and list(only), trigger)
        request = types.CodeActionParams(self._named(name), types.Range(cursor, cursor), context)
        answer = await self.client.text_document_code_action_async(request)
        return {action.title: action for action in answer or ()}

    async def apply(self, action):
        """Make an action's edits in buffers, opening the files that it needs."""
        edit = action.edit or (await self.client.code_action_resolve_async(action)).edit
        versioned = {each.text_document.uri: each for each in edit.document_changes or ()}
        for uri, edits in (edit.changes or {u: e.edits for u, e in versioned.items()}).items():
            name = Path(to_fs_path(uri)).relative_to(self.root).as_posix()
            if uri in versioned:
                version = self._versions[name] if name in self.buffers else None
                assert versioned[uri].text_document.version == version
            if name not in self.buffers:
                self.open(name)
            text = self.buffers[name]
            for each in reversed(edits):
                start, end = (self._offset(name, p) for p in (each.range.start, each.range.end))
                text = text[:start] + each.new_text + text[end:]
            self.type(name, text)

    def text_at(self, name, place):
        return self.buffers[name][self._offset(name, place.start) : self._offset(name, place.end)]

    def _offset(self, name, position):
        lines = re.split(r"(?<=\n)", self.buffers[name])
        unit = len("a".encode(self._encoding))
        before = lines[position.line].encode(self._encoding)[: position.character * unit]
        return sum(map(len, lines[: position.line])) + len(before.decode(self._encoding))

    def _named(self, name):
        return types.TextDocumentIdentifier(self.uri(name))
