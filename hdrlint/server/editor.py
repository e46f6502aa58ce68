"""What the editor has open, and how it names files and places."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from msgspec import Struct
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from hdrlint.fix.write.replacements import Corner, replacements
from hdrlint.project.discovery import is_inside

_LINE_END = re.compile(r"\r\n|\r|\n")  # `splitlines` would also break at a form feed
_REPORTING_ONLY_OWN_WRITES = ("helix",)  # though they offer to watch files


class Document(Struct, frozen=True, eq=False, dict=True):
    """One version of an open file."""

    uri: str
    path: str  # the real one
    version: int
    text: str

    @property
    def contents(self) -> bytes:
        """The editor has decoded the file, so a byte order mark overrules any `encoding` key."""
        text = self.text.removeprefix("\ufeff")
        return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")

    @cached_property
    def lines(self) -> list[str]:
        return _LINE_END.split(self.text)


def real_path(uri: str) -> str | None:
    """Return the file that a URI names, or None for a buffer that is no file."""
    path = to_fs_path(uri)
    return os.path.realpath(path) if path else None


def touched_paths(uri: str) -> set[str]:
    """Return what a change on disk may be to: a link, or what it leads to."""
    if not (path := to_fs_path(uri)):
        return set()
    folder, name = os.path.split(path)
    return {os.path.join(os.path.realpath(folder), name), os.path.realpath(path)}


class Editor:
    def __init__(self, introduction: types.InitializeParams, codec: PositionCodec) -> None:
        self.documents: dict[str, Document] = {}  # by real path
        self.folders: dict[str, str] = {}  # the path that the editor has for each real one
        self._capabilities = introduction.capabilities
        self._codec = codec
        name = introduction.client_info.name if introduction.client_info else ""
        self.watches_files = name not in _REPORTING_ONLY_OWN_WRITES and bool(
            self.can("workspace.did_change_watched_files.dynamic_registration")
        )

    def can(self, capability: str) -> object:
        """Return a capability such as `window.work_done_progress`, or None if it is not given."""
        found: object = self._capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def set_folders(self, uris: Iterable[str]) -> None:
        paths = filter(None, map(to_fs_path, uris))
        self.folders = {os.path.realpath(path): path for path in paths}

    def folder_of(self, path: str) -> str:
        """Return the innermost workspace folder that holds a file, or ""."""
        return max((f for f in self.folders if is_inside(path, f)), key=len, default="")

    def uri(self, path: str) -> str:
        """Name a file as the editor does, or a folder that is a link would open it twice."""
        if document := self.documents.get(path):
            return document.uri
        if folder := self.folder_of(path):
            return Path(self.folders[folder], os.path.relpath(path, folder)).as_uri()
        return Path(path).as_uri()

    def range(self, line: int, text: str, start: int, end: int) -> types.Range:
        """Return the place of some characters in the text of a line. All count from 0."""
        first, last = Corner(line, text[:start]), Corner(line, text[:end])
        return types.Range(self._position(first), self._position(last))

    def column(self, text: str, position: types.Position) -> int:
        """Return how many characters of a line stand before a position in it."""
        alone = types.Position(0, position.character)
        return self._codec.position_from_client_units([text + "\n"], alone).character

    def text_edits(self, old: bytes, new: bytes) -> list[types.TextEdit]:
        return [
            types.TextEdit(types.Range(self._position(r.start), self._position(r.end)), r.text)
            for r in replacements(old, new)
        ]

    def workspace_edit(self, edits: Mapping[str, list[types.TextEdit]]) -> types.WorkspaceEdit:
        """With versions, the editor can refuse an edit to a file that has changed since."""
        if not self.can("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit(changes={self.uri(path): edits[path] for path in edits})
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(self._versioned(path), edits[path]) for path in edits
            ]
        )

    def _versioned(self, path: str) -> types.OptionalVersionedTextDocumentIdentifier:
        version = self.documents[path].version if path in self.documents else None
        return types.OptionalVersionedTextDocumentIdentifier(self.uri(path), version)

    def _position(self, corner: Corner) -> types.Position:
        return types.Position(corner.line, self._codec.client_num_units(corner.before))
