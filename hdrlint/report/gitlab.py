"""The `gitlab` format: a Code Quality report."""

import json
from collections.abc import Iterator

from hdrlint.baseline.identity import fingerprints
from hdrlint.project.config import Severity
from hdrlint.report.model import Report, Span
from hdrlint.report.repository import repository_path

_SEVERITIES: dict[Severity, str] = {"error": "major", "warning": "minor"}


def render(report: Report) -> Iterator[Span]:
    issues = [
        {
            "description": finding.message,
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {
                "path": repository_path(finding.path, report.root),
                "lines": {"begin": finding.line},
            },
        }
        for finding, fingerprint in fingerprints(report.findings, report.root)
    ]
    yield json.dumps(issues, indent=2) + "\n", ""
