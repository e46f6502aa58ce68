"""Which project each open file belongs to, and one kept engine for each project."""

import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.base.errors import ChangedError
from hdrlint.engine import Diagnostic, Request, Result
from hdrlint.engine.workers import Progress
from hdrlint.engine.workspace import Change, Edited, Touched, Workspace
from hdrlint.fix.rounds import Choose
from hdrlint.graph.model import Node
from hdrlint.project.discovery import (
    configured_folders,
    is_inside,
    repository_of,
)
from hdrlint.server.editor import Document, Editor

T = TypeVar("T")


class Checked(Struct, frozen=True):
    """What the command line says of an open file. It is good until the next change."""

    document: Document
    result: Result
    findings: Sequence[Diagnostic]  # without those of the baseline

    @property
    def node(self) -> Node | None:
        """Return the file, unless it is no C or C++ that the project knows."""
        return self.result.session.graph.files.get(self.document.path)


class Projects:
    def __init__(
        self, editor: Editor, request: Request, choose: Choose, progress: Progress
    ) -> None:
        self._choose = choose
        self._editor = editor
        self._request = request
        self._progress = progress
        self._workspaces: dict[str, Workspace] = {}

    def edit(self, document: Document) -> None:
        self._editor.documents[document.path] = document
        self._apply([Edited(document.path, document.contents)])

    def close(self, document: Document) -> None:
        self._editor.documents.pop(document.path, None)
        self._apply([Edited(document.path, None)])
        self._drop_unused()

    def touch(self, paths: Iterable[str]) -> None:
        self._apply([Touched(path) for path in paths])

    def look_around(self, document: Document) -> None:
        """Take up the changes on disk that the editor would not report. It lists the tree again."""
        folder = self._folder_of(document.path)
        is_in_sight = self._editor.folder_of(repository_of(folder) or folder)
        self.touch([document.path if self._editor.watches_files and is_in_sight else folder])

    def set_folders(self, uris: Iterable[str]) -> None:
        self._editor.set_folders(uris)
        self._drop_unused()

    def close_all(self) -> None:
        while self._workspaces:
            self._workspaces.popitem()[1].close()

    def ask(self, document: Document, question: Callable[[Checked], T]) -> T:
        """Check a file as a plain `hdrlint` in the folder of its project would, and go on."""
        os.chdir(folder := self._folder_of(document.path))
        try:
            return self._ask(self._workspace(folder), document, question)
        except ChangedError:  # the editor has yet to report it, or never will
            self.touch([folder])
            return self._ask(self._workspace(folder), document, question)

    def _ask(self, workspace: Workspace, document: Document, question: Callable[[Checked], T]) -> T:
        result = workspace.check([document.path])
        checked = Checked(document, result, self._choose(result))
        # Outside a query, reading the file would make its next edit void every answer.
        with result.session.analysis.derived.query(*filter(None, [checked.node])):
            return question(checked)

    def _workspace(self, folder: str) -> Workspace:
        if folder not in self._workspaces:
            overlay = {path: each.contents for path, each in self._editor.documents.items()}
            options = replace(self._request.options, is_flat=_is_no_project(folder))
            request = replace(self._request, paths=(folder,), options=options, overlay=overlay)
            self._workspaces[folder] = Workspace(request, self._progress)
        return self._workspaces[folder]

    def _folder_of(self, path: str) -> str:
        """Return a file's workspace folder, unless its repository starts further in."""
        beside = os.path.dirname(path)
        top = max(self._editor.folder_of(path), repository_of(beside) or "", key=len)
        if top and not _is_no_project(top):
            return top
        return [beside, *configured_folders(beside)][-1]

    def _apply(self, changes: Sequence[Change]) -> None:
        for workspace in self._workspaces.values():  # one may read another's headers
            workspace.apply(changes)

    def _drop_unused(self) -> None:
        """A project in a workspace folder stays, as the next file is likely to be one of its."""
        in_use = set(map(self._folder_of, self._editor.documents))
        for folder in self._workspaces.keys() - in_use:
            if not self._editor.folder_of(folder):
                self._workspaces.pop(folder).close()


def _is_no_project(folder: str) -> bool:
    """Whether a folder holds all sorts, which is too much to read for a scratch file."""
    crowded = map(os.path.realpath, (os.path.expanduser("~"), tempfile.gettempdir()))
    is_marked = repository_of(folder) or any(configured_folders(folder))
    return not is_marked and any(is_inside(each, folder) for each in crowded)
