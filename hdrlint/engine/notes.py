"""What a run says once, about the project as a whole."""

from collections import Counter

from hdrlint.base.wording import some_of
from hdrlint.engine.check import Result
from hdrlint.engine.diagnostics import Diagnostic
from hdrlint.headers.portability import lacking
from hdrlint.project.languages import Language
from hdrlint.project.platforms import SYSTEM_MACROS
from hdrlint.project.source import display

_MANY_FINDINGS = 200
_MOST_CAUSES = 5
_LEAST_SHARE = 0.02


def notes_on(result: Result) -> list[str]:
    notes = _opaque_note(result), _unparsed_note(result), _targets_note(result)
    return [note for note in notes if note]


def causes_of(result: Result) -> list[str]:
    """Return the lines that end a run with more findings than anyone will read."""
    findings, project = result.findings, result.session.project
    if len(findings) < _MANY_FINDINGS:
        return []
    first, *others = Counter(map(_cause, findings)).most_common(_MOST_CAUSES)
    causes = [first, *(other for other in others if other[1] >= _LEAST_SHARE * len(findings))]
    explained = sum(count for _, count in causes)
    lines = ["", f"{100 * explained // len(findings)}% of the findings have these causes:"]
    lines += [f"{count:8,}  {cause}" for cause, count in causes]
    if not project.home.file:
        lines.append("`hdrlint init` writes a configuration that follows this project's habits.")
    lines.append("`hdrlint --write-baseline FILE` accepts today's findings, so only new ones fail.")
    return lines


def _cause(finding: Diagnostic) -> str:
    """Findings that take one route share a remedy: the header on it may be meant as an umbrella."""
    if finding.route and (first := finding.route[0].target) is not finding.target:
        return f"{finding.rule}: reached through {first.label}"
    return finding.rule


def _opaque_note(result: Result) -> str:
    reported = {finding.target for finding in result.findings}
    names = sorted(
        {
            edge.include.spelling
            for node in result.session.files
            for edge in node.edges
            if edge.include.delimiter == '"'
            and not (edge.target.kind.has_text or edge.target.system or edge.target in reported)
        }
    )
    if not names:
        return ""
    return (
        f"Not found, and so never called unused: {display(some_of(names))}. "
        "-I or -p says where to look."
    )


def _unparsed_note(result: Result) -> str:
    """Name the files that should stand alone, and whose brackets or declarations make no sense."""
    names = [
        node.name
        for node in result.malformed
        if node.language in (Language.C, Language.CXX)
        and (node.outline.is_guarded if node.is_header else not node.includers)
    ]
    if not names:
        return ""
    return (
        f"Not understood, and so not checked for unused or missing includes: {some_of(names)}. "
        "Look for an unclosed bracket, or a macro whose header is not found."
    )


def _targets_note(result: Result) -> str:
    session = result.session
    settings_for = session.project.settings_for
    rules = {rule.name for rule in session.selection.rules if rule.enforces_targets}
    found = (f for f in result.findings if f.rule in rules)
    headers = {f.target for f in found if f.target and settings_for(f.path).config.targets is None}
    if not any(lacking(header, ["windows"]) for header in headers):
        return ""
    mentions_windows = any(
        node.platform == "windows"
        or any(macro in b.test for b in node.outline.branches for macro in SYSTEM_MACROS["windows"])
        for node in session.graph.files.values()
    )
    if mentions_windows:
        return ""
    return (
        "Nothing here mentions Windows. If the project does not build there, "
        'put targets = ["linux", "macos"] in .hdrlint.toml.'
    )
