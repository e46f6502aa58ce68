"""What each source file of the build reads, with a compiler's help or without."""

from collections.abc import Iterable, Iterator
from functools import partial

from hdrlint.base.memo import Memo
from hdrlint.base.wording import some_of
from hdrlint.engine import Session
from hdrlint.explain.typical import TYPICAL_SIZES, TypicalHeaders, dialect_of, own_size
from hdrlint.graph.model import Node
from hdrlint.graph.reach import includers_of
from hdrlint.project.project import Project
from hdrlint.translation.compiler import Compiler
from hdrlint.translation.configuration import Configurations
from hdrlint.translation.survey import Passages, Survey, Visit
from hdrlint.translation.unit import Listings


class Units:
    """Iterates over the first visit of each translation unit. `notes` then qualify them."""

    def __init__(self, session: Session, compiler: Compiler) -> None:
        self._session = session
        self._compiler = compiler
        self._sources, self.notes = sources_of(session)

    def __iter__(self) -> Iterator[Visit]:
        roots = self._surveyed() if self._compiler.command else self._over_every_branch()
        for done, root in enumerate(roots, 1):
            yield root
            self._session.progress("Measuring", done, len(self._sources))

    def _over_every_branch(self) -> Iterator[Visit]:
        self.notes.append(f"{TYPICAL_SIZES} --compiler CC measures one real configuration.")
        project, files = self._session.project, self._session.graph.files.values()
        visits = Memo(partial(visits_of, project, files))
        return (visits[dialect_of(project, source)][source] for source in self._sources)

    def _surveyed(self) -> Iterator[Visit]:
        project, graph = self._session.project, self._session.graph
        configurations = Configurations(project, graph.search, self._compiler, self._infer)
        passages = Passages(Listings(project.sources))
        absent: set[str] = set()
        stopped = []
        for node in self._sources:
            survey = Survey(configurations.of(node.path, node.language), passages, measures=True)
            survey.run()
            absent |= survey.absent
            if any(problem.severity == "fatal" for problem in survey.problems):
                stopped.append(node.name)
            else:
                yield survey.visits[node.path]
        if absent:
            self.notes.append(f"Not found, and so left out: {some_of(sorted(absent))}.")
        if stopped:
            self.notes.append(f"Left out, for `hdrlint deps` stops on them: {some_of(stopped)}.")

    def _infer(self, includer: str, name: str, delimiter: str) -> str | None:
        """With no flags to go by, take the linter's word for where a header is."""
        graph = self._session.graph
        if (node := graph.files.get(includer)) is None:
            return None
        found = graph.search.finder((node.folder,), node.flags)(name, delimiter)
        return found.paths[0] if found.is_sure else None


def sources_of(session: Session) -> tuple[list[Node], list[str]]:
    """Return the sources named, or that reach a header named, and a note if some are left out."""
    headers = [node for node in session.files if node.path in session.project.named]
    nodes = dict.fromkeys([*session.files, *includers_of(headers)])
    sources = [node for node in nodes if not node.is_header and not node.outline.problem]
    built = [node for node in sources if node.path in session.project.build.commands]
    if built and len(built) < len(sources):
        return built, ["Only the sources in the compile database are counted."]
    return sources, []


def visits_of(project: Project, files: Iterable[Node], dialect: str) -> dict[Node, Visit]:
    """Join up some files, which hold all that they reach, as if every `#if` branch were taken."""
    visits = {node: Visit(node.path, own_size(project, node)) for node in files}
    typical = TypicalHeaders(dialect)
    for node, visit in visits.items():
        for edge in node.edges:
            header = edge.target
            found = visits[header] if header.kind.has_text else typical.of(header)
            if found and not edge.is_guess:
                visit.includes.append((edge.include.line, found))
    return visits
