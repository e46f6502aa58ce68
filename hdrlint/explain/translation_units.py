"""What each source file of the build reads, with a compiler's help or without."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from hdrlint.base.errors import UnreadableError
from hdrlint.base.wording import some_of
from hdrlint.engine import Session
from hdrlint.graph.model import Node
from hdrlint.graph.reach import includers_of
from hdrlint.preprocessor.lexer import Text
from hdrlint.project.project import Project
from hdrlint.translation.compiler import Compiler
from hdrlint.translation.configuration import Configurations
from hdrlint.translation.sizes import written_size
from hdrlint.translation.survey import Passages, Survey, Visit
from hdrlint.translation.unit import Listings


class Units:
    """Iterates over the first visit of each translation unit. `notes` then qualify them."""

    def __init__(self, session: Session, compiler: Compiler) -> None:
        self.notes: list[str] = []
        self._session = session
        self._compiler = compiler
        self._sources = self._choose_sources()

    def __iter__(self) -> Iterator[Visit]:
        roots = self._surveyed() if self._compiler.command else self._over_every_branch()
        for done, root in enumerate(roots, 1):
            yield root
            self._session.progress("Measuring", done, len(self._sources))

    def _choose_sources(self) -> list[Node]:
        """Return the sources named, or that reach a header named. A database narrows them down."""
        session = self._session
        headers = [node for node in session.files if node.path in session.project.named]
        nodes = dict.fromkeys([*session.files, *includers_of(headers)])
        sources = [node for node in nodes if not node.is_header and not node.outline.problem]
        built = [node for node in sources if node.path in session.project.build.commands]
        if built and len(built) < len(sources):
            self.notes.append("Only the sources in the compile database are counted.")
        return built or sources

    def _over_every_branch(self) -> Iterator[Visit]:
        self.notes.append(
            "System headers are left out, and every #if branch counts. "
            "--compiler CC measures one real configuration."
        )
        visits = visits_of(self._session.project, self._session.graph.files.values())
        return map(visits.__getitem__, self._sources)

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


def visits_of(project: Project, files: Iterable[Node]) -> dict[Node, Visit]:
    """Join up some files, which hold all that they reach, as if every `#if` branch were taken."""
    visits = {node: Visit(node.path, _size(project, node)) for node in files}
    for node, visit in visits.items():
        edges = (edge for edge in node.edges if edge.target.kind.has_text and not edge.is_guess)
        visit.includes = [(edge.include.line, visits[edge.target]) for edge in edges]
    return visits


def _size(project: Project, node: Node) -> int:
    with suppress(UnreadableError):
        code = Text(project.sources.text(node.path)).code
        return sum(written_size(code[part.start : part.end]) for part in node.outline.code_spans)
    return 0
