"""What the server does with each message. Handlers run on the event loop, and their jobs do not."""

import asyncio
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Any, BinaryIO, TypeVar

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from hdrlint.engine import Request
from hdrlint.fix.rounds import Choose
from hdrlint.server import includes
from hdrlint.server.actions import KINDS, Actions, Deferred
from hdrlint.server.diagnostics import Diagnostics
from hdrlint.server.editor import Document, Editor, real_path, touched_paths
from hdrlint.server.progress import show_progress
from hdrlint.server.projects import Checked, Projects
from hdrlint.server.protocol import Connection, error_text
from hdrlint.server.reviewer import Reviewer
from hdrlint.server.worker import Worker

T = TypeVar("T")


class Handlers:
    """It is made once the editor has said what it can do."""

    def __init__(
        self, connection: Connection, editor: Editor, request: Request, choose: Choose
    ) -> None:
        self.is_shut_down = False
        self._connection = connection
        self._choose = choose
        self._worker = Worker()
        self._editor = editor
        self._projects = Projects(self._editor, request, choose, self._worker.progress)
        self._diagnostics = Diagnostics(self._editor)
        self._reviewer = Reviewer(connection, self._worker, self._diagnose)
        self._next_edit = Event()
        self._progress: asyncio.Task[None] | None = None

    def features(self) -> list[tuple[str, Callable[[Any], object], object]]:
        """Return each method with its handler, and with the options that the editor is told."""
        pulling = types.DiagnosticOptions(inter_file_dependencies=True, workspace_diagnostics=False)
        acting = types.CodeActionOptions(code_action_kinds=list(KINDS), resolve_provider=True)
        return [
            (types.INITIALIZED, self._start, None),
            (types.SHUTDOWN, self._shut_down, None),
            (types.TEXT_DOCUMENT_DID_OPEN, self._open, None),
            (types.TEXT_DOCUMENT_DID_CHANGE, self._edit, None),
            (types.TEXT_DOCUMENT_DID_SAVE, self._save, None),
            (types.TEXT_DOCUMENT_DID_CLOSE, self._close, None),
            (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._touch, None),
            (types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._set_folders, None),
            (types.TEXT_DOCUMENT_DIAGNOSTIC, self._pull, pulling),
            (types.TEXT_DOCUMENT_CODE_ACTION, self._code_actions, acting),
            (types.CODE_ACTION_RESOLVE, self._resolve, None),
            (types.TEXT_DOCUMENT_HOVER, self._hover, None),
            (types.TEXT_DOCUMENT_DOCUMENT_LINK, self._links, types.DocumentLinkOptions()),
        ]

    def _start(self, _: object) -> None:
        workspace = self._connection.workspace
        if workspace.root_uri and not workspace.folders:
            workspace.add_folder(types.WorkspaceFolder(workspace.root_uri, ""))
        self._set_folders(None)
        if self._editor.watches_files:
            # Any file may be included, or be a build script or a mapping. The engine sifts them.
            everything = types.DidChangeWatchedFilesRegistrationOptions(
                [types.FileSystemWatcher("**/*")]
            )
            watch = types.Registration(
                "files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, everything
            )
            self._connection.client_register_capability(types.RegistrationParams([watch]))

    async def _shut_down(self, _: None) -> None:
        self.is_shut_down = True
        self._next_edit.set()
        self._reviewer.stop()
        await self._worker.run(self._projects.close_all)

    def _open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._edit(params)
        self._look_around(params.text_document.uri)

    def _edit(
        self, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams
    ) -> None:
        uri, version = params.text_document.uri, params.text_document.version
        if path := real_path(uri):
            text = self._connection.workspace.get_text_document(uri).source
            self._reviewer.put(document := Document(uri, path, version, text))
            self._next_edit.set()
            self._next_edit = Event()
            self._change(lambda: self._projects.edit(document))

    def _save(self, params: types.DidSaveTextDocumentParams) -> None:
        self._look_around(params.text_document.uri)

    def _look_around(self, uri: str) -> None:
        if document := self._reviewer.documents.get(uri):
            self._change(lambda: self._projects.look_around(document))

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self._reviewer.documents.get(params.text_document.uri):
            self._reviewer.remove(document)
            self._worker.run(lambda: self._diagnostics.forget(document))
            self._change(lambda: self._projects.close(document))

    def _touch(self, params: types.DidChangeWatchedFilesParams) -> None:
        paths = [path for change in params.changes for path in touched_paths(change.uri)]
        self._change(lambda: self._projects.touch(paths))

    def _set_folders(self, _: object) -> None:
        uris = [folder.uri for folder in self._connection.workspace.folders.values()]
        self._change(lambda: self._projects.set_folders(uris))

    def _change(self, job: Callable[[], None]) -> None:
        self._worker.run(job)
        task = self._reviewer.start_over()
        if task and self._editor.can("window.work_done_progress"):
            bar, is_first = self._connection.work_done_progress, self._progress is None
            self._progress = asyncio.create_task(show_progress(bar, self._worker, task, is_first))

    def _diagnose(self, document: Document) -> list[types.Diagnostic]:
        return self._projects.ask(document, self._diagnostics.of)

    async def _pull(
        self, params: types.DocumentDiagnosticParams
    ) -> types.RelatedFullDocumentDiagnosticReport:
        document = self._reviewer.documents.get(params.text_document.uri)
        items = await self._reviewer.pull(document) if document else []
        return types.RelatedFullDocumentDiagnosticReport(items)

    async def _code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction] | None:
        def offered(checked: Checked) -> list[types.CodeAction]:
            return list(self._actions(checked).offered(params.range, params.context))

        if params.context.trigger_kind != types.CodeActionTriggerKind.Automatic:
            self._look_around(params.text_document.uri)  # a fix counts on every reader
        return await self._ask(params.text_document.uri, offered, self._next_edit)

    async def _resolve(self, action: types.CodeAction) -> types.CodeAction:
        if action.data:
            deferred = msgspec.convert(action.data, Deferred)
            action.edit = await self._ask(
                deferred.uri,
                lambda checked: self._actions(checked).resolve(deferred),
                self._next_edit,
            )
        return action

    async def _hover(self, params: types.HoverParams) -> types.Hover | None:
        question = partial(includes.hover, line=params.position.line, editor=self._editor)
        return await self._ask(params.text_document.uri, question)

    async def _links(self, params: types.DocumentLinkParams) -> list[types.DocumentLink] | None:
        return await self._ask(
            params.text_document.uri, partial(includes.links, editor=self._editor)
        )

    def _actions(self, checked: Checked) -> Actions:
        return Actions(checked, self._editor, self._choose)

    async def _ask(
        self, uri: str, question: Callable[[Checked], T], until: Event | None = None
    ) -> T | None:
        """Answer a question on an open file. One whose project is broken has been told of that."""
        document = self._reviewer.documents.get(uri)
        if document is None or self._reviewer.has_problem(document):
            return None
        try:
            return await self._worker.run(lambda: self._projects.ask(document, question), until)
        except JsonRpcException:
            raise
        except Exception as error:
            raise JsonRpcException(error_text(error), types.LSPErrorCodes.RequestFailed) from error


def serve(request: Request, choose: Choose, reader: BinaryIO, writer: BinaryIO) -> bool:
    """Serve an editor until it leaves, and return whether it had asked for that first."""
    connection = Connection()
    started: list[Handlers] = []

    @connection.feature(types.INITIALIZE)
    def initialize(introduction: types.InitializeParams) -> None:
        editor = Editor(introduction, connection.workspace.position_codec)
        started.append(handlers := Handlers(connection, editor, request, choose))
        for method, handler, options in handlers.features():
            connection.feature(method, options)(partial(handler))  # pygls sets attributes on it

    connection.start_io(reader, writer)
    return any(handlers.is_shut_down for handlers in started)
