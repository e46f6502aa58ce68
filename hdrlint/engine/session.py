"""A project, opened for questions."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from hdrlint.analysis import Analysis
from hdrlint.api.model import all_rules
from hdrlint.engine.foreign import is_foreign
from hdrlint.engine.jobs import working_on
from hdrlint.engine.loader import Loader
from hdrlint.engine.selection import Selection
from hdrlint.engine.workers import Progress, Stage, WorkerPool, available_cores
from hdrlint.graph.model import Node
from hdrlint.project.project import Options, Project

if TYPE_CHECKING:
    from hdrlint.engine.ipc import Channel

T = TypeVar("T")

_WEIGHT_OF_A_FILE = 8_000  # however short it is, beside its size in bytes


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
    """Files are scanned as questions need them."""

    def __init__(self, request: Request, progress: Progress | None = None) -> None:
        self.request = request
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self.project = Project(request.paths, request.options, all_rules(), request.overlay)
        self.selection = Selection(
            self.project, request.select, request.extend_select, request.ignore
        )
        self._workers = WorkerPool(request.jobs or available_cores(), self.progress)
        self._loader = Loader(self.project, request.use_cache, self._workers)
        self.graph = self._loader.graph
        self.analysis = Analysis(self.graph, self._loader)
        self.files = [
            node
            for node in map(self.graph.files.__getitem__, self.project.files)
            if self.project.is_selected(node.path, node.origin)
            and not is_foreign(node, self.project)
        ]

    def each(
        self, stage: Stage, question: Callable[[Node], T], nodes: Sequence[Node]
    ) -> dict[Node, T]:
        """Ask one question about many files, in bounded memory and on all cores.

        A worker may be the one to answer, so a question changes nothing and answers with no mask.
        """

        def answer(number: int) -> T:
            self.analysis.make_room()
            with working_on(nodes[number].path), self.analysis.derived.query(nodes[number]):
                return question(nodes[number])

        weights = [node.outline.size + _WEIGHT_OF_A_FILE for node in nodes]
        return dict(
            zip(nodes, self._workers.run(stage, answer, weights, self._channel), strict=True)
        )

    def close(self) -> None:
        self._loader.close()

    def _channel(self) -> "Channel":
        from hdrlint.engine.ipc import Channel

        self._loader.pause()
        return Channel(self.graph)
