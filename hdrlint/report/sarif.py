"""The `sarif` format: SARIF 2.1.0, as GitHub's code scanning takes it."""

import json
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from hdrlint import __version__
from hdrlint.api.model import Rule
from hdrlint.base import limits
from hdrlint.baseline.identity import fingerprints
from hdrlint.engine import Diagnostic, Result
from hdrlint.fix import plan_fixes
from hdrlint.fix.write import render as rendering
from hdrlint.fix.write.replacements import Corner, Replacement, replacements
from hdrlint.project.source import display
from hdrlint.report.model import Report, Span
from hdrlint.report.repository import repository_path, repository_top

Json = dict[str, object]

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_BASE = "%SRCROOT%"
_MOST_FIXES = 200  # a viewer applies one fix at a time, so each needs a plan of its own


def render(report: Report, result: Result) -> Iterator[Span]:
    rules = result.session.selection.rules
    numbers = {rule.name: number for number, rule in enumerate(rules)}
    errors_first = sorted(report.findings, key=lambda finding: finding.severity != "error")
    written = set(errors_first[: limits.SARIF_RESULTS])
    fixable = (f for f in report.findings if f in written and f in report.fixes)
    safe = (f for f in fixable if not report.fixes[f].hazard)
    fixes = {f: list(_fixes(f, result, report.root)) for f in islice(safe, _MOST_FIXES)}
    results = [
        _result(finding, report.root)
        | {"ruleIndex": numbers[finding.rule], "partialFingerprints": {"hdrlint/v1": fingerprint}}
        | ({"fixes": fixes[finding]} if fixes.get(finding) else {})
        for finding, fingerprint in fingerprints(report.findings, report.root)
        if finding in written
    ]
    invocation: Json = {"executionSuccessful": not result.errors}
    if remarks := [{"level": "warning", "message": _message(note)} for note in notes(report)]:
        invocation["toolExecutionNotifications"] = remarks
    driver = {"name": "hdrlint", "version": __version__, "rules": [_rule(rule) for rule in rules]}
    top = Path(repository_top(report.root)).as_uri().removesuffix("/") + "/"
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "originalUriBaseIds": {_BASE: {"uri": top}},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    yield json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n", ""


def notes(report: Report) -> Iterator[str]:
    if len(report.findings) > limits.SARIF_RESULTS:
        yield (
            f"the SARIF log has {limits.SARIF_RESULTS:,} of {len(report.findings):,} findings, "
            "errors first, since GitHub takes no more; name fewer paths or rules, or use a baseline"
        )


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": rule.manual, "markdown": rule.manual},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Diagnostic, root: str) -> Json:
    region = {"startLine": finding.line, "startColumn": finding.column}
    region["endColumn"] = max(finding.end_column, finding.column)
    route = [
        _location(edge.source.path, {"startLine": edge.include.line}, root)
        | {"id": step, "message": _message(f"includes {display(edge.include.spelling)}")}
        for step, edge in enumerate(finding.route, 1)
        if not edge.is_forced
    ]
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message("; ".join(filter(None, (finding.message, finding.help)))),
        "locations": [_location(finding.path, region, root)],
        "relatedLocations": route,
    }


def _message(text: str) -> Json:
    return {"text": re.sub(r"[\[\]]", r"\\\g<0>", text)}  # bare brackets would start a link


def _location(path: str, region: dict[str, int], root: str) -> Json:
    return {"physicalLocation": {"artifactLocation": _artifact(path, root), "region": region}}


def _artifact(path: str, root: str) -> Json:
    return {"uri": quote(os.fsencode(repository_path(path, root))), "uriBaseId": _BASE}


def _fixes(finding: Diagnostic, result: Result, root: str) -> Iterator[Json]:
    """Yield a finding's fix, with its edits in every file, if it is safe without the others."""
    plan = plan_fixes(result, [finding])
    sources = result.session.project.sources
    changes = [
        {
            "artifactLocation": _artifact(path, root),
            "replacements": list(map(_replacement, replacements(sources.bytes(path), data))),
        }
        for path, data in rendering.render(plan).items()
    ]
    if changes:
        description = _message(plan.fixes[finding].description)
        yield {"description": description, "artifactChanges": changes}


def _replacement(change: Replacement) -> Json:
    region = _corner("start", change.start) | _corner("end", change.end)
    return {"deletedRegion": region, "insertedContent": {"text": change.text}}


def _corner(name: str, corner: Corner) -> dict[str, int]:
    return {f"{name}Line": corner.line + 1, f"{name}Column": len(corner.before) + 1}
