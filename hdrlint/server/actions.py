"""Quick fixes, and the safe fixes of a whole file.

Some editors ask for the actions whenever the cursor moves. What is slow to work out, such as the
fix in a header that many files read, is then only named, and waits for `codeAction/resolve`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

import msgspec
from lsprotocol import types
from msgspec import Struct

from hdrlint.base.errors import UserError
from hdrlint.engine import Diagnostic, Result
from hdrlint.fix import Fix, Plan, plan_fixes, preview_fixes
from hdrlint.fix.rounds import Choose, fix_in_memory
from hdrlint.fix.write.render import render
from hdrlint.impact.edits import AddInclude, RemoveInclude, RespellInclude, SortIncludes
from hdrlint.impact.hazards import Level
from hdrlint.project.source import display, from_path
from hdrlint.report.model import plural
from hdrlint.report.reasons import hazard_text
from hdrlint.server.diagnostics import to_diagnostic
from hdrlint.server.editor import Editor
from hdrlint.server.projects import Checked
from hdrlint.server.suppression import suppression
from hdrlint.server.undeclared import additions_for

_QUICK_FIX = "quickfix"
_FIX_ALL = "source.fixAll.hdrlint"
_ORGANIZE = "source.organizeImports.hdrlint"
KINDS = (_QUICK_FIX, _FIX_ALL, _ORGANIZE)

_TITLES = {_FIX_ALL: "Apply hdrlint's safe fixes", _ORGANIZE: "Organize includes"}
_ON_INCLUDES = (AddInclude, RemoveInclude, RespellInclude, SortIncludes)
_WORD = re.compile(r"\w+")


class Deferred(Struct, frozen=True):
    """What an action carries in place of its edit."""

    uri: str
    kind: str
    place: tuple[int, int] = (0, 0)  # of the cursor, for a quick fix
    subject: tuple[int, str, str] = (0, "", "")  # its finding's line, rule and header
    is_unsafe: bool = False  # and its title has said so


class Actions:
    """The actions in one file."""

    def __init__(self, checked: Checked, editor: Editor, choose: Choose) -> None:
        self._checked = checked
        self._result = checked.result
        self._sources = checked.result.session.project.sources
        self._editor = editor
        self._choose = choose
        deferrable = editor.can("text_document.code_action.resolve_support.properties")
        self._can_defer = isinstance(deferrable, Sequence) and "edit" in deferrable

    def offered(
        self, place: types.Range, context: types.CodeActionContext
    ) -> Iterator[types.CodeAction]:
        only = context.only or ()
        named = [kind for kind in KINDS if any(f"{kind}.".startswith(f"{k}.") for k in only)]
        is_in_passing = context.trigger_kind == types.CodeActionTriggerKind.Automatic
        if not only or _QUICK_FIX in named:
            yield from self._quick_fixes(place, is_in_passing and self._can_defer)
        for kind, title in _TITLES.items():
            if not _within(kind, self._checked.findings):
                continue
            if kind in named and (contents := self._fixed(kind)):
                yield types.CodeAction(title, kind, edit=self._edit(contents))
            elif not only and self._can_defer and not is_in_passing:
                data = msgspec.to_builtins(Deferred(self._checked.document.uri, kind))
                yield types.CodeAction(title, kind, data=data)

    def resolve(self, deferred: Deferred) -> types.WorkspaceEdit:
        if deferred.kind != _QUICK_FIX:
            return self._edit(self._fixed(deferred.kind))
        candidates = [*self._checked.findings, *self._undeclared(types.Position(*deferred.place))]
        finding = {_subject(each): each for each in candidates if each.intent}.get(deferred.subject)
        if finding is None:
            raise UserError("the file has changed; ask for the fixes again")
        plan = plan_fixes(self._result, [finding], deferred.is_unsafe)
        if not (fix := plan.fixes[finding]).is_planned:
            advice = "" if _is_barred(fix) else "; ask for the fixes again to apply it"
            raise UserError(f"the fix proves unsafe: {hazard_text(fix.hazard)}{advice}")
        return self._edit(render(plan))

    def _quick_fixes(self, place: types.Range, may_defer: bool) -> Iterator[types.CodeAction]:
        lines = range(place.start.line + 1, place.end.line + 2)
        here = [finding for finding in self._checked.findings if finding.line in lines]
        proposed = {finding.target for finding in here if isinstance(finding.intent, AddInclude)}
        offers = [offer for offer in self._undeclared(place.start) if offer.target not in proposed]
        shows_disabled = self._editor.can("text_document.code_action.disabled_support")
        for finding in (each for each in (*here, *offers) if each.intent):
            action = self._quick_fix(finding, place.start, may_defer)
            if finding.rule:
                action.diagnostics = [to_diagnostic(finding, self._editor)]
            if shows_disabled or not action.disabled:
                yield action
        yield from map(self._suppress, {(f.line, f.rule): f for f in here}.values())

    def _quick_fix(
        self, finding: Diagnostic, cursor: types.Position, may_defer: bool
    ) -> types.CodeAction:
        plan = (preview_fixes if may_defer else plan_fixes)(self._result, [finding])
        if plan.fixes[finding].hazard and not may_defer:
            plan = plan_fixes(self._result, [finding], unsafe=True)
        fix = plan.fixes[finding]
        action = types.CodeAction(fix.description[0].upper() + fix.description[1:], _QUICK_FIX)
        if _is_barred(fix):
            action.disabled = types.CodeActionDisabled(hazard_text(fix.hazard))
            return action
        if plan.is_proven and fix.is_planned:
            contents = render(plan)
            action.edit = self._edit(contents)
            action.is_preferred = bool(finding.rule) and not fix.hazard
            if others := len(contents.keys() - {finding.path}):
                action.title += f", with edits to {plural(others, 'other file')}"
        else:
            uri, place = self._checked.document.uri, (cursor.line, cursor.character)
            deferred = Deferred(uri, _QUICK_FIX, place, _subject(finding), bool(fix.hazard))
            action.data = msgspec.to_builtins(deferred)
        if fix.hazard:
            action.title += f" (unsafe: {hazard_text(fix.hazard)})"
        return action

    def _undeclared(self, cursor: types.Position) -> Iterator[Diagnostic]:
        """Yield the headers for the name at the cursor, as findings of no rule."""
        node, lines = self._checked.node, self._checked.document.lines
        if node is None or cursor.line >= len(lines):
            return
        text = lines[cursor.line]
        column = self._editor.column(text, cursor)
        word = next((w[0] for w in _WORD.finditer(text) if w.start() <= column <= w.end()), "")
        file = self._result.session.analysis.file(node)
        for name, intent in additions_for(file, from_path(word)) if word else ():
            header = display(file.spelling(intent.header))
            yield Diagnostic(
                "", "warning", node, cursor.line + 1, column + 1, column + 1, text, "",
                display(name), header, intent.header, (), "", intent,
            )  # fmt: skip

    def _suppress(self, finding: Diagnostic) -> types.CodeAction:
        column, text = suppression(finding)
        place = self._editor.range(finding.line - 1, finding.source, column, column)
        return types.CodeAction(
            f"Suppress {finding.rule} on this line",
            _QUICK_FIX,
            [to_diagnostic(finding, self._editor)],
            edit=self._editor.workspace_edit({finding.path: [types.TextEdit(place, text)]}),
        )

    def _fixed(self, kind: str) -> Mapping[str, bytes]:
        """Do as `hdrlint --fix FILE`: on a save, edits to other files would stay unsaved."""
        path = self._checked.document.path

        def choose(result: Result) -> Sequence[Diagnostic]:
            return _within(kind, [f for f in self._choose(result) if f.path == path])

        def plan(result: Result, findings: Sequence[Diagnostic], unsafe: bool) -> Plan:
            return plan_fixes(result, findings, unsafe, only=result.session.graph.files[path])

        return fix_in_memory(self._result, choose, unsafe=False, planner=plan).contents

    def _edit(self, contents: Mapping[str, bytes]) -> types.WorkspaceEdit:
        return self._editor.workspace_edit(
            {
                path: self._editor.text_edits(self._sources.bytes(path), data)
                for path, data in contents.items()
            }
        )


def _within(kind: str, findings: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Return the findings that an action on the whole file is to fix."""
    return [
        finding
        for finding in findings
        if finding.intent and (kind == _FIX_ALL or isinstance(finding.intent, _ON_INCLUDES))
    ]


def _subject(finding: Diagnostic) -> tuple[int, str, str]:
    return finding.line, finding.rule, finding.header


def _is_barred(fix: Fix) -> bool:
    return fix.hazard is not None and fix.hazard.level is Level.NEVER
