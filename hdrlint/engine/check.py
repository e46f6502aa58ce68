"""One run of the linter: from the paths named to the findings."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from hdrlint.analysis.analysis import AnalysedFile, Analysis
from hdrlint.engine.diagnostics import Diagnostic, diagnose
from hdrlint.engine.jobs import working_on
from hdrlint.engine.loader import Loader
from hdrlint.engine.rule import Rule, all_rules
from hdrlint.engine.selection import Selection
from hdrlint.engine.suppressions import Suppressions, listed_names
from hdrlint.engine.workers import Progress, available_cores
from hdrlint.preprocessor.nodes import Node
from hdrlint.preprocessor.reach import includers_of
from hdrlint.preprocessor.records import Annotation
from hdrlint.project.project import Options, Origin, Project


class Request(Struct, frozen=True):
    paths: tuple[str, ...] = (".",)
    options: Options = Options()
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    use_cache: bool = True
    jobs: int = 0  # 0 for one per core
    overlay: Mapping[str, bytes] = {}  # contents that stand in for files, by real path


class Session:
    """A project, opened for questions. Files are scanned as questions need them."""

    def __init__(self, request: Request, progress: Progress | None = None) -> None:
        self.request = request
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self.project = Project(request.paths, request.options, all_rules(), request.overlay)
        self.selection = Selection(
            self.project.config, request.select, request.extend_select, request.ignore
        )
        jobs = request.jobs or available_cores()
        self._loader = Loader(self.project, request.use_cache, jobs, self.progress)
        self.graph = self._loader.graph
        self.analysis = Analysis(self.graph, self._loader)
        self.files = [
            node
            for node in map(self.graph.files.__getitem__, self.project.files)
            if self.project.is_selected(node.path, node.origin)
        ]

    def close(self) -> None:
        """Save what has been learnt to the cache."""
        self._loader.close()


class Result(Struct, frozen=True):
    session: Session
    findings: list[Diagnostic]
    errors: list[tuple[Node, str]]  # files to report that could not be analysed


def check(request: Request, progress: Progress | None = None) -> Result:
    """Run the rules. The result's session stays open, for fixes to be planned in."""
    session = Session(request, progress)
    analysis, selection = session.analysis, session.selection
    dependants = _dependants(session)
    analysis.index.load(session.files + dependants)
    errors = [(n, reason) for n in session.files if (reason := analysis.file(n).problem)]
    files = [node for node in session.files if not analysis.file(node).problem]
    for rule in selection.rules:
        if rule.prepare:
            rule.prepare(analysis, files)
    plan = [(node, selection.for_file(node)) for node in files]
    plan += [(n, [r for r in selection.for_file(n) if r.follows_headers]) for n in dependants]
    findings: list[Diagnostic] = []
    for done, (node, rules) in enumerate(plan, 1):
        with working_on(node.path):
            findings += _check_file(analysis.file(node), rules)
        session.progress("Checking", done, len(plan))
    findings.sort(key=lambda d: (d.file.name, d.line, d.column, d.rule, d.message))
    return Result(session, findings, errors)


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
        file.idle_suppressions = _idle_suppressions(file, rules, suppressions)


def _idle_suppressions(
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
