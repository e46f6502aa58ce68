"""The formats for people: `full`, `concise` and `--statistics`."""

from collections import Counter
from collections.abc import Iterator
from unicodedata import east_asian_width

from hdrlint.engine import Diagnostic
from hdrlint.impact.hazards import HazardKind, Level
from hdrlint.project.config import Severity
from hdrlint.report.model import Report, Span, one_line, plural, route_steps, shown_path
from hdrlint.report.reasons import hazard_text

_COLOURS: dict[Severity, str] = {"error": "bold red", "warning": "bold yellow"}
_MARGIN = "bold blue"
_TAB = "    "
_WIDEST_EXCERPT = 160


def full(report: Report) -> Iterator[Span]:
    for finding in report.findings:
        colour = _COLOURS[finding.severity]
        gutter = " " * len(str(finding.line))
        source, indent, width = _excerpt(finding)
        yield f"{finding.severity}[{finding.rule}]", colour
        yield f": {one_line(finding.message)}\n", "bold"
        yield f"{gutter}--> ", _MARGIN
        yield f"{_place(finding)}\n", ""
        yield f"{gutter} |\n{finding.line} |", _MARGIN
        yield f" {source}".rstrip() + "\n", ""
        yield f"{gutter} | ", _MARGIN
        yield f"{' ' * indent}{'^' * width}\n", colour
        for label, text in remarks(finding, report):
            yield f"{gutter} = ", _MARGIN
            yield f"{label}:", "bold"
            yield f" {one_line(text)}\n", ""
        yield "\n", ""
    yield from summary(report)


def concise(report: Report) -> Iterator[Span]:
    for finding in report.findings:
        yield f"{_place(finding)}: ", "bold"
        yield f"{finding.severity}[{finding.rule}]", _COLOURS[finding.severity]
        yield f": {one_line(finding.message)}\n", ""
    yield from summary(report)


def statistics(report: Report) -> Iterator[Span]:
    counts = Counter(finding.rule for finding in report.findings)
    safe = Counter(f.rule for f, fix in report.fixes.items() if not fix.hazard)
    width = max(map(len, counts), default=0)
    for name, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        yield f"{count:6} ", "bold"
        yield f"{name:{width}}  {safe[name]} with a safe fix\n" if safe[name] else f"{name}\n", ""
    yield from summary(report)


def summary(report: Report) -> Iterator[Span]:
    files = plural(report.files_checked, "file")
    severities = Counter(finding.severity for finding in report.findings)
    counts = " and ".join(plural(severities[s], s) for s in _COLOURS if severities[s])
    if report.fixed:
        yield f"Fixed {plural(report.fixed, 'finding')}. ", "bold green"
    if counts:
        yield f"{counts} {'left ' if report.fixed else ''}in {files}.\n", "bold"
    else:
        yield f"No findings {'left ' if report.fixed else ''}in {files}.\n", "bold green"
    for line in (*fix_hints(report), *report.notes):
        yield f"{one_line(line)}\n", ""


def fix_hints(report: Report) -> Iterator[str]:
    """Name an option only for the fixes that it would make."""
    hazards = [fix.hazard for fix in report.fixes.values() if fix.hazard]
    if safe := len(report.fixes) - len(hazards):
        if report.are_fixes_proven:
            yield f"{safe:,} can be fixed with --fix."
        else:
            count = plural(safe, "possible fix", "possible fixes")
            yield f"{count}: --fix makes those that prove safe, and --diff shows them."
    unsafe = [] if report.took_unsafe else [h for h in hazards if h.level is not Level.NEVER]
    if unsafe:
        count = plural(len(unsafe), "fix is", "fixes are")
        yield f"{count} held back as unsafe (see --unsafe-fixes)."
    if public := sum(hazard.kind is HazardKind.PUBLIC_HEADER for hazard in unsafe):
        yield (
            f"{public:,} of those would take an include out of a public header; "
            "`public` in .hdrlint.toml says which headers those are."
        )
    if barred := len(hazards) - len(unsafe):
        yield f"{plural(barred, 'fix', 'fixes')} cannot be made; the full format says why."


def _place(finding: Diagnostic) -> str:
    return f"{one_line(shown_path(finding.path))}:{finding.line}:{finding.column}"


def remarks(finding: Diagnostic, report: Report) -> Iterator[tuple[str, str]]:
    if finding.route:
        yield "route", " -> ".join(route_steps(finding))
    yield from advice(finding, report)


def advice(finding: Diagnostic, report: Report) -> Iterator[tuple[str, str]]:
    if finding.help:
        yield "help", finding.help
    if fix := report.fixes.get(finding):
        if fix.hazard:
            yield "unsafe fix", f"{fix.description} ({hazard_text(fix.hazard)})"
        else:
            yield "fix" if report.are_fixes_proven else "possible fix", fix.description


def _excerpt(finding: Diagnostic) -> tuple[str, int, int]:
    """Return the line to show, and the offset and width of the marks under it."""
    source, start, end = finding.source, finding.column - 1, finding.end_column - 1
    if len(source) > _WIDEST_EXCERPT:
        cut = max(0, start - _WIDEST_EXCERPT // 2)
        source = source[cut : cut + _WIDEST_EXCERPT]
        start, end = start - cut, end - cut
    return source.replace("\t", _TAB), _width(source[:start]), max(_width(source[start:end]), 1)


def _width(text: str) -> int:
    text = text.replace("\t", _TAB)
    return len(text) + (0 if text.isascii() else sum(east_asian_width(c) in "WF" for c in text))
