"""Findings as the editor shows them.

Code is malformed at most moments of typing. The command line says nothing of such a file, and may
say anything of its readers. So they all keep their last findings until it is whole or is saved.
"""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from pathlib import Path

from lsprotocol import types
from msgspec import Struct

from hdrlint.base.errors import UnreadableError
from hdrlint.engine import Diagnostic
from hdrlint.graph.model import Edge
from hdrlint.impact.edits import RemoveInclude
from hdrlint.project.config import Severity
from hdrlint.project.source import display, to_text
from hdrlint.server.editor import Document, Editor
from hdrlint.server.projects import Checked

_SEVERITIES: dict[Severity, types.DiagnosticSeverity] = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
}


def to_diagnostic(finding: Diagnostic, editor: Editor) -> types.Diagnostic:
    intent = finding.intent
    is_needless = isinstance(intent, RemoveInclude) and not (intent.then or intent.declarations)
    route = [_step(edge, editor) for edge in finding.route if not edge.is_forced]
    return types.Diagnostic(
        editor.range(finding.line - 1, finding.source, finding.column - 1, finding.end_column - 1),
        "; ".join(filter(None, (finding.message, finding.help))),
        _SEVERITIES[finding.severity],
        code=finding.rule,
        source="hdrlint",
        tags=[types.DiagnosticTag.Unnecessary] if is_needless else None,
        related_information=route or None,
    )


def _step(edge: Edge, editor: Editor) -> types.DiagnosticRelatedInformation:
    place = editor.range(edge.include.line - 1, "", 0, 0)
    message = f"includes {display(edge.include.spelling)}"
    return types.DiagnosticRelatedInformation(
        types.Location(editor.uri(edge.source.path), place), message
    )


class _Mark(Struct, frozen=True):
    diagnostic: types.Diagnostic
    anchor: str  # its line, up to where it ends


class _Shown(Struct, frozen=True):
    document: Document
    marks: list[_Mark]
    is_malformed: bool = False  # and not just by an unsaved edit
    is_half_typed: bool = False


class Diagnostics:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._shown: dict[str, _Shown] = {}

    def of(self, checked: Checked) -> list[types.Diagnostic]:
        uri = checked.document.uri
        self._shown[uri] = shown = self._next(checked, self._shown.get(uri))
        return [mark.diagnostic for mark in shown.marks]

    def forget(self, document: Document) -> None:
        self._shown.pop(document.uri, None)

    def _next(self, checked: Checked, last: _Shown | None) -> _Shown:
        document, result = checked.document, checked.result
        is_malformed = bool(result.malformed or result.errors)
        if last and is_malformed and not last.is_malformed and not _is_saved(document):
            return _Shown(document, list(_moved(last, document)), is_half_typed=True)
        if last and last.document is document and self._reads_half_typed(checked):
            return _Shown(document, last.marks, last.is_malformed)
        marks = [
            _Mark(to_diagnostic(finding, self._editor), finding.source[: finding.end_column - 1])
            for finding in checked.findings
        ]
        return _Shown(document, marks, is_malformed)

    def _reads_half_typed(self, checked: Checked) -> bool:
        graph, node = checked.result.session.graph, checked.node
        paths = (shown.document.path for shown in self._shown.values() if shown.is_half_typed)
        headers = (header for header in map(graph.files.get, paths) if header is not node)
        return any(node and header and header.bit & graph.reach.maybe(node) for header in headers)


def _is_saved(document: Document) -> bool:
    """An editor may add a line ending, or drop a byte order mark, and call that no change."""
    with suppress(OSError, UnreadableError):
        saved = display(to_text(Path(document.path).read_bytes()))
        return saved.removeprefix("\ufeff").split() == document.text.split()
    return False


def _moved(last: _Shown, document: Document) -> Iterator[_Mark]:
    """Yield each mark on the nearest line that still starts as its own did."""
    old, new = last.document.lines, document.lines
    unchanged = next(
        (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(new)
    )
    for mark in last.marks:
        was = mark.diagnostic.range.start.line
        expected = was if was < unchanged else was + len(new) - len(old)
        distances = {
            n: abs(n - expected) for n, text in enumerate(new) if text.startswith(mark.anchor)
        }
        if distances:
            yield _Mark(
                _on_line(mark.diagnostic, min(distances, key=distances.__getitem__)), mark.anchor
            )


def _on_line(diagnostic: types.Diagnostic, line: int) -> types.Diagnostic:
    moved = copy(diagnostic)
    start, end = diagnostic.range.start.character, diagnostic.range.end.character
    moved.range = types.Range(types.Position(line, start), types.Position(line, end))
    return moved
