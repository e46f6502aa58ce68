"""The `json` format. Keys may be added to it, and none is taken away."""

import json
from collections.abc import Iterator

from hdrlint.engine import Diagnostic
from hdrlint.fix import Fix
from hdrlint.impact.edits import RemoveInclude
from hdrlint.report.model import Report, Span, shown_path
from hdrlint.report.reasons import hazard_text

_VERSION = 1


def render(report: Report) -> Iterator[Span]:
    head = json.dumps({"version": _VERSION, "files_checked": report.files_checked})
    findings = (json.dumps(_finding(f, report.fixes.get(f))) for f in report.findings)
    yield f'{head[:-1]}, "findings": [' + ",".join(f"\n  {text}" for text in findings) + "]}\n", ""


def _finding(finding: Diagnostic, fix: Fix | None) -> dict[str, object]:
    target = finding.target
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": shown_path(finding.path),
        "line": finding.line,
        "column": finding.column,
        "end_column": finding.end_column,
        "message": finding.message,
        "symbol": finding.symbol or None,
        "header": finding.header or None,
        "header_path": shown_path(target.path) if target and target.kind.has_text else None,
        "route": [
            {"path": shown_path(edge.source.path), "line": edge.include.line}
            for edge in finding.route
        ],
        "help": finding.help or None,
        "fix": fix
        and {
            "safety": fix.safety,
            "description": fix.description,
            "reason": hazard_text(fix.hazard),
            "moves_to": _destination(finding),
        },
    }


def _destination(finding: Diagnostic) -> str | None:
    then = finding.intent.then if isinstance(finding.intent, RemoveInclude) else None
    return shown_path(then.file.path) if then and then.file is not finding.file else None
