"""The `github` format: workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Iterator

from hdrlint.report.model import Report, Span
from hdrlint.report.repository import repository_path
from hdrlint.report.text import remarks, summary

_IN_MESSAGES = {ord(character): f"%{ord(character):02X}" for character in "%\r\n"}
_IN_PROPERTIES = _IN_MESSAGES | {ord(character): f"%{ord(character):02X}" for character in ":,"}


def render(report: Report) -> Iterator[Span]:
    for finding in report.findings:
        path = repository_path(finding.path, report.root)
        properties = {
            "file": path,
            "line": finding.line,
            "col": finding.column,
            "endLine": finding.line,
            "endColumn": finding.end_column,
            "title": f"hdrlint ({finding.rule})",
        }
        listed = ",".join(f"{k}={str(v).translate(_IN_PROPERTIES)}" for k, v in properties.items())
        # The job's log shows only the message, so it repeats the place.
        lines = [f"{path}:{finding.line}:{finding.column}: {finding.message}"]
        lines += [f"{label}: {text}" for label, text in remarks(finding, report)]
        message = "\n".join(lines).translate(_IN_MESSAGES)
        yield f"::{finding.severity} {listed}::{message}\n", ""
    yield from summary(report)
