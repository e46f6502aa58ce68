"""One run of the linter: from the paths named to the findings."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.analysis import AnalysedFile
from hdrlint.api.model import Rule, all_rules
from hdrlint.api.view import FileView
from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.engine.diagnostics import Diagnostic, diagnose
from hdrlint.engine.foreign import is_fixture, is_piece
from hdrlint.engine.precedence import outranked
from hdrlint.engine.session import Request, Session
from hdrlint.engine.suppressions import Suppressions, listed_names
from hdrlint.engine.workers import Progress, Stage
from hdrlint.graph.model import Node
from hdrlint.graph.reach import includers_of
from hdrlint.headers.house.leaning import EVERY_HEADER
from hdrlint.preprocessor.lexer import Text
from hdrlint.preprocessor.records import Annotation
from hdrlint.project.project import Origin
from hdrlint.project.settings import Settings

_CHECKING = Stage("Checking", weight_per_worker=800_000, is_portable=True)


class Result(Struct, frozen=True):
    session: Session
    findings: list[Diagnostic]
    errors: list[tuple[Node, str]]  # files to report that could not be analysed
    malformed: dict[Node, str]  # files that make no sense, each with the line and the cause
    unjudged: dict[Node, str]  # files in a language whose uses are not read, and its name
    indirect: list[str]  # what is inferred for that key, in a run that is large enough to ask
    only: Set[str] | None = None  # the paths that were asked for, if not all

    @classmethod
    def of_no_rules(cls, session: Session) -> "Result":
        return cls(session, [], [], {}, {}, [])

    @property
    def settings(self) -> list[Settings]:
        """Return the settings of the files that were reported, and of those that depend on them."""
        project = self.session.project
        paths = {finding.path: None for finding in self.findings}
        return list(dict.fromkeys([*project.reported_settings, *map(project.settings_for, paths)]))


class _Checked(Struct, frozen=True):
    findings: list[Diagnostic]
    problem: str = ""
    fault: str = ""
    unread_language: str = ""


def check(request: Request, progress: Progress | None = None) -> Result:
    """Run the rules. The result's session stays open, for fixes to be planned in."""
    session = Session(request, progress)
    session.open_ledger()
    return check_session(session)


def check_session(session: Session, only: Set[str] | None = None) -> Result:
    """Run the rules on the files that the request reports, or on those among some paths."""
    if only is None:
        return _check_files(session, session.files, set(_dependants(session)), None)
    files = filter(None, map(session.files_by_path.get, only))
    return _check_files(session, files, (), only)


def check_again(result: Result, contents: Mapping[str, bytes]) -> Result:
    """Repeat a run with other contents in some of its files. The first result stays good."""
    session = result.session
    request = replace(session.request, overlay={**session.request.overlay, **contents})
    later = Session(request, session.progress, session, is_same_tree=True)
    return check_session(later, result.only)


def _check_files(
    session: Session, files: Iterable[Node], dependants: Collection[Node], only: Set[str] | None
) -> Result:
    """Run the rules on some of a session's files, and those that follow headers on some others."""
    analysis, selection = session.analysis, session.selection
    nodes = sorted({*files, *dependants}, key=lambda node: node.name)
    given = {node: node in dependants for node in nodes}
    if fresh := session.unanswered(_CHECKING, given):
        analysis.index.prepare(fresh)
        for rule in selection.rules:
            if rule.prepare:
                rule.prepare(analysis, [node for node in fresh if node not in dependants])
    indirect = _indirect(session) if only is None and len(nodes) >= limits.HABIT_FILES else []
    checked = session.each_kept(_CHECKING, partial(_check_one, session, dependants), given)
    findings = [finding for outcome in checked.values() for finding in outcome.findings]
    findings.sort(key=lambda d: (d.file.name, d.line, d.column, d.rule, d.message))
    errors = [(node, outcome.problem) for node, outcome in checked.items() if outcome.problem]
    malformed = {node: fault for node in nodes if (fault := checked[node].fault)}
    unjudged = {n: language for n in nodes if (language := checked[n].unread_language)}
    return Result(session, findings, errors, malformed, unjudged, indirect, only)


def _check_one(session: Session, dependants: Collection[Node], node: Node) -> _Checked:
    selection = session.selection
    file, rules = session.analysis.file(node), selection.for_file(node)
    selected = selection.names_for(node.path)
    if node in dependants:
        following = [rule for rule in rules if rule.follows_headers]
        return _Checked(list(_check_file(file, following, selected)))
    if file.problem and (is_piece(node, session.project) or is_fixture(node, session.project)):
        return _Checked([], fault=f" ({file.problem})")
    if file.problem:
        return _Checked([], file.problem)
    return _Checked(
        list(_check_file(file, rules, selected)), "", _fault(file), file.unread_language
    )


def _indirect(session: Session) -> list[str]:
    """Name the headers that files need not include. An edit to any source may change which."""

    def infer() -> list[str]:
        graph, names = session.graph, []
        reached = graph.nodes(graph.reach.maybe_through(e for n in session.files for e in n.edges))
        for settings in session.project.reported_settings:
            leaning = session.analysis.leaning[settings]
            names += [EVERY_HEADER] if leaning.throughout else []
            names += sorted(header.short_name for header in leaning.inferred(reached))
        return names

    return session.kept("indirect", infer, None)


def _fault(file: AnalysedFile) -> str:
    """Return `:12 (a bracket is never closed)`, to follow the name of a malformed file."""
    if file.symbols.fault and not file.symbols.is_objective_c:
        position, cause = file.symbols.fault
        with suppress(UnreadableError):  # it has just been deleted
            text = Text(file.analysis.project.sources.text(file.node.path))
            return f":{text.locate([position])[position][0]} ({cause})"
    return ""


def _dependants(session: Session) -> list[Node]:
    """Return the other files that an edit to a header named on the command line could break."""
    project = session.project
    if not any(rule.follows_headers for rule in session.selection.rules):
        return []
    named = set(project.named)
    selected = set(session.files)
    orphans = (edge.source for gone in session.analysis.deleted_headers for edge in gone.includers)
    return [
        node
        for node in (*includers_of(node for node in session.files if node.path in named), *orphans)
        if node not in selected and node.origin is Origin.OWN and not project.is_excluded(node.path)
    ]


def _check_file(
    file: AnalysedFile, rules: Sequence[Rule], selected: Collection[str]
) -> Iterator[Diagnostic]:
    suppressions = Suppressions(file.outline)

    def run(view: FileView, batch: Iterable[Rule]) -> Iterator[Diagnostic]:
        found = [(rule, finding) for rule in batch for finding in rule.check(view)]
        for (rule, _), diagnostic, is_outranked in zip(
            found, diagnose(file, found), outranked(found, selected), strict=False
        ):
            if not suppressions.hides(rule, diagnostic.line) and not is_outranked:
                yield diagnostic

    yield from run(FileView(file), (rule for rule in rules if not rule.runs_last))
    unused = _unused_suppressions(file, rules, suppressions)
    yield from run(FileView(file, unused), (rule for rule in rules if rule.runs_last))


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
