"""One run of the linter: from the paths named to the findings."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from hdrlint.api.rule import Rule, all_rules
from hdrlint.engine.diagnostics import Diagnostic, diagnose
from hdrlint.engine.session import Request, Session
from hdrlint.engine.suppressions import Suppressions, listed_names
from hdrlint.engine.workers import Progress, Stage
from hdrlint.graph.model import Node
from hdrlint.graph.reach import includers_of
from hdrlint.preprocessor.records import Annotation
from hdrlint.project.project import Origin
from hdrlint.usage.analysis import AnalysedFile

_CHECKING = Stage("Checking", weight_per_worker=800_000)


class Result(Struct, frozen=True):
    session: Session
    findings: list[Diagnostic]
    errors: list[tuple[Node, str]]  # files to report that could not be analysed
    malformed: list[Node]  # files whose brackets or declarations make no sense


class _Checked(Struct, frozen=True):
    findings: list[Diagnostic]
    problem: str = ""
    is_malformed: bool = False


def check(request: Request, progress: Progress | None = None) -> Result:
    """Run the rules. The result's session stays open, for fixes to be planned in."""
    session = Session(request, progress)
    analysis, selection = session.analysis, session.selection
    dependants = set(_dependants(session))
    nodes = sorted(dependants.union(session.files), key=lambda node: node.name)
    analysis.index.prepare(nodes)
    for rule in selection.rules:
        if rule.prepare:
            rule.prepare(analysis, session.files)

    def check_one(node: Node) -> _Checked:
        file, rules = analysis.file(node), selection.for_file(node)
        if node in dependants:
            return _Checked(list(_check_file(file, [r for r in rules if r.follows_headers])))
        if file.problem:
            return _Checked([], file.problem)
        is_malformed = file.symbols.is_malformed and not file.symbols.is_objective_c
        return _Checked(list(_check_file(file, rules)), "", is_malformed)

    checked = session.each(_CHECKING, check_one, nodes)
    findings = [finding for outcome in checked.values() for finding in outcome.findings]
    findings.sort(key=lambda d: (d.file.name, d.line, d.column, d.rule, d.message))
    errors = [(node, outcome.problem) for node, outcome in checked.items() if outcome.problem]
    return Result(session, findings, errors, [n for n in nodes if checked[n].is_malformed])


def _dependants(session: Session) -> list[Node]:
    """Return the other files that an edit to a header named on the command line could break."""
    project = session.project
    if not any(rule.follows_headers for rule in session.selection.rules):
        return []
    named = set(project.named)
    selected = set(session.files)
    return [
        node
        for node in includers_of(node for node in session.files if node.path in named)
        if node not in selected and node.origin is Origin.OWN and not project.is_excluded(node.path)
    ]


def _check_file(file: AnalysedFile, rules: Sequence[Rule]) -> Iterator[Diagnostic]:
    suppressions = Suppressions(file.outline)
    for runs_last in (False, True):
        batch = [rule for rule in rules if rule.runs_last == runs_last]
        found = [(rule, finding) for rule in batch for finding in rule.check(file)]
        places = {(rule.name, finding.at) for rule, finding in found}
        diagnostics = diagnose(file, found)
        for (rule, finding), diagnostic in zip(found, diagnostics, strict=False):
            is_echo = any((other, finding.at) in places for other in rule.yields_to)
            if not suppressions.hides(rule, diagnostic.line) and not is_echo:
                yield diagnostic
        file.unused_suppressions = _unused_suppressions(file, rules, suppressions)


def _unused_suppressions(
    file: AnalysedFile, rules: Sequence[Rule], suppressions: Suppressions
) -> dict[Annotation, list[str]]:
    """Return the names in `hdrlint: ignore` comments that are unknown, or ran and hid nothing."""
    known = all_rules()
    not_run = known.keys() - {rule.name for rule in rules if not rule.runs_last}
    return {
        note: names
        for note in file.outline.annotations
        if note.tool == "hdrlint"
        and (
            names := [
                name
                for name in listed_names(note)
                if name not in not_run and name != "ALL" and (note, name) not in suppressions.used
            ]
        )
    }
