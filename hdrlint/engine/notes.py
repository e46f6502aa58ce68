"""What a run says once, about the project as a whole."""

from collections import Counter, defaultdict

from hdrlint.base.wording import some_of
from hdrlint.engine.check import Result
from hdrlint.engine.diagnostics import Diagnostic
from hdrlint.graph.model import FileKind
from hdrlint.headers.portability import lacking
from hdrlint.impact.system_headers import is_of_platform, is_optional
from hdrlint.libraries.catalogue import contents_key
from hdrlint.project.conventions import VENDOR_FOLDER, is_moc_output
from hdrlint.project.discovery import is_inside
from hdrlint.project.languages import Language
from hdrlint.project.platforms import SYSTEM_MACROS
from hdrlint.project.project import Origin
from hdrlint.project.source import display

_MANY_FINDINGS = 200
_MOST_CAUSES = 5
_LEAST_SHARE = 0.02


def notes_on(result: Result) -> list[str]:
    writers = (
        _style_note,
        _imported_note,
        _fixtures_note,
        _opaque_note,
        libraries_note,
        _unparsed_note,
        _language_note,
        _targets_note,
    )
    return [note for write in writers if (note := write(result))]


def causes_of(result: Result) -> list[str]:
    """Return the lines that end a run with more findings than anyone will read."""
    findings = result.findings
    if len(findings) < _MANY_FINDINGS:
        return []
    first, *others = Counter(map(_cause, findings)).most_common(_MOST_CAUSES)
    causes = [first, *(other for other in others if other[1] >= _LEAST_SHARE * len(findings))]
    explained = sum(count for _, count in causes)
    lines = ["", f"{100 * explained // len(findings)}% of the findings have these causes:"]
    lines += [f"{count:8,}  {cause}" for cause, count in causes]
    if any(finding.route for finding in findings):
        lines.append("`umbrellas` in .hdrlint.toml names headers whose includes may be relied on.")
    lines.append("`hdrlint --write-baseline FILE` accepts today's findings, so only new ones fail.")
    return lines


def _cause(finding: Diagnostic) -> str:
    """Findings that take one route share a remedy: the header on it may be meant as an umbrella."""
    if finding.route and (first := finding.route[0].target) is not finding.target:
        return f"{finding.rule}: reached through {first.label}"
    return finding.rule


def _style_note(result: Result) -> str:
    """Name the habits that were inferred, if they bear on the files that were checked."""
    session = result.session
    reached = 0
    for header in {edge.target for node in session.files for edge in node.edges}:
        reached |= session.graph.reach.maybe(header)
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for settings in session.project.reported_settings:
        habits = session.analysis.style.habits[settings]
        for key, headers in habits.by_key.items():
            for header in sorted(headers, key=lambda header: -len(header.includers)):
                if header.bit & reached:
                    found[key][header.short_name] = None
        targets, evidence = habits.targets
        if evidence:
            found["targets"] |= dict.fromkeys(targets)
    found["indirect"] = dict.fromkeys(result.indirect)
    shown = [f"`{key}` {display(some_of(list(names)))}" for key, names in found.items() if names]
    if not (listed := "; ".join(shown)):
        return ""
    return f"Inferred house style: {listed}. To overrule it, set the key in .hdrlint.toml."


def _imported_note(result: Result) -> str:
    """Name the folders that a licence or a telling file has kept out of the run."""
    project = result.session.project
    names = [
        project.relative(folder)
        for folder in project.imported
        if project.settings_for(folder).match("vendored", folder + "*") is None
        and project.origin(folder + "*") is Origin.VENDORED
        and not VENDOR_FOLDER.search(project.relative(folder))
        and any(is_inside(folder, path) or path.startswith(folder) for path in project.named)
    ]
    if not names:
        return ""
    return (
        f"Not checked, as imported from another project: {display(some_of(names))}. "
        f'vendored = ["!/{display(names[0])}"] takes one back.'
    )


def _fixtures_note(result: Result) -> str:
    if not (suites := result.session.fixture_suites):
        return ""
    return (
        f"Not checked, as the inputs of tests: the small projects in {display(some_of(suites))}. "
        f'exclude = ["!/{display(suites[0])}"] takes them back.'
    )


def _language_note(result: Result) -> str:
    counts = Counter(result.unjudged.values())
    if not counts:
        return ""
    listed = ", ".join(f"{count:,} {language}" for language, count in sorted(counts.items()))
    return f"Files that are not checked for unused or missing includes: {listed}."


def _opaque_note(result: Result) -> str:
    reported = {finding.target for finding in result.findings}
    names = sorted(
        {
            edge.include.spelling
            for node in result.session.files
            for edge in node.edges
            if edge.include.delimiter == '"'
            and not (edge.target.kind.has_text or edge.target.system or edge.target in reported)
            and not edge.target.library
            and not is_moc_output(edge.target.basename)
        }
    )
    if not names:
        return ""
    options = result.session.project.options
    flags = [
        flag
        for flag, given in (("-I", options.include_dirs), ("-p", options.build_dir))
        if not given
    ]
    hint = f"{' or '.join(flags) or '`include-dirs`'} says where to look."
    return f"Not found, and so never called unused: {display(some_of(names))}. {hint}"


def libraries_note(result: Result) -> str:
    """Count the includes of libraries that have no table. A platform's headers are no library."""
    search = result.session.graph.search
    counts = Counter(
        f"<{contents_key(header.name)}>"
        for node in result.session.files
        for edge in node.edges
        if edge.include.delimiter == "<"
        and (header := edge.target).kind is FileKind.UNKNOWN_HEADER
        and not (header.library or is_of_platform(header) or is_optional(header))
        and not (search.is_generated(header.name) or search.candidates(header.name))
    )
    if not counts:
        return ""
    libraries = some_of([f"{name} ({count:,})" for name, count in counts.most_common()])
    total = f"; {counts.total():,} in all" if len(counts) > 1 else ""
    return (
        f"Includes of unknown libraries are not judged: {display(libraries)}{total}. "
        "`hdrlint index` makes a library known."
    )


def _unparsed_note(result: Result) -> str:
    """Name the files that should stand alone, and whose brackets or declarations make no sense."""
    names = [
        node.name + fault
        for node, fault in result.malformed.items()
        if node.language in (Language.C, Language.CXX)
        and (node.outline.is_guarded if node.is_header else not node.includers)
    ]
    if not names:
        return ""
    return (
        f"Not understood, and so not checked for unused or missing includes: {some_of(names)}. "
        "A macro whose header is not found may be the cause."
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
