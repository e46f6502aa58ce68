"""A project, opened for questions."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.analysis import Analysis
from hdrlint.api.model import all_rules
from hdrlint.base import disk
from hdrlint.base.errors import ChangedError
from hdrlint.base.packing import digest
from hdrlint.engine.answers import Answer, Answers, Question
from hdrlint.engine.foreign import is_foreign
from hdrlint.engine.jobs import working_on
from hdrlint.engine.loader import Loader, Memory
from hdrlint.engine.selection import Selection
from hdrlint.engine.store.ledger import Ledger
from hdrlint.engine.store.stored_graph import StoredGraph
from hdrlint.engine.workers import Outfit, Progress, Stage, Work, WorkerPool, available_cores
from hdrlint.graph.model import Node
from hdrlint.headers.house.fixtures import Fixtures
from hdrlint.project.project import Options, Project
from hdrlint.sema.derived import Inquiry

if TYPE_CHECKING:
    from hdrlint.engine.ipc import Channel

T = TypeVar("T")
_News = list[tuple[str, Inquiry]]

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
    """Files are scanned as questions need them.

    An earlier session lends the facts of the files that are as they were. It lends its project too
    if `is_same_tree`: if nothing differs but the contents of some of its files.
    """

    def __init__(
        self,
        request: Request,
        progress: Progress | None = None,
        earlier: "Session | None" = None,
        is_same_tree: bool = False,
        memory: Memory | None = None,
    ) -> None:
        self.request = request
        self.progress: Progress = progress or (lambda stage, done, total: None)
        same = earlier if is_same_tree else None
        self.observed: disk.Observations = same.observed if same else {}
        disk.observe(self.observed)
        if same:
            self.project: Project = same.project.with_overlay(request.overlay)
            self.shaping: disk.Observations = same.shaping
        else:
            self.project = open_project(request)
            self.shaping = dict(self.observed)  # all that the project was made from
        self.selection = Selection(
            self.project, request.select, request.extend_select, request.ignore
        )
        self._workers = WorkerPool(request.jobs or available_cores(), self.progress)
        memory = earlier.loader.memory if earlier else memory or Memory()
        self.loader: Loader = Loader(self.project, request.use_cache, self._workers, memory)
        cache = None if earlier else self.loader.cache
        self._stored_graph = cache and StoredGraph(cache, self.loader, self.project)
        restored = self._stored_graph and self._stored_graph.read()
        self._is_restored = bool(restored)
        self.graph = restored or self.loader.build_graph(same.loader if same else None)
        self.loader.attach(self.graph)
        self.analysis = Analysis(self.graph, self.loader)
        selected, suite_of = self._select(), Fixtures(self.graph).suite_of
        self.files = [node for node in selected if not suite_of(node)]
        self.files_by_path = {node.path: node for node in self.files}
        self.fixture_suites = sorted(set(filter(None, map(suite_of, selected))))
        self._answers = Answers()
        self._ledger: Ledger | None = None
        self.is_sound = True  # until a question fails half-way

    def open_ledger(self) -> None:
        """Take up the answers of an earlier run, and store this one's on closing."""
        request, cache = self.request, self.loader.cache
        # A hook names other files each time, and git's last commit bears on its findings.
        if cache and all(map(os.path.isdir, request.paths)):
            question = replace(request, use_cache=True, jobs=0, overlay={})
            self._ledger = Ledger(cache, self.loader, self.analysis, question, self.shaping)
            self._answers = self._ledger.read()

    def lay_over(self, overlay: Mapping[str, bytes]) -> None:
        self.request = replace(self.request, overlay=overlay)
        self.project.sources.overlay = overlay
        self._stored_graph = None  # what has been read of the disk no longer all fits together

    def overlooks(self, edited: Collection[Node]) -> bool:
        """Take in edits that have left the graph as it was, if they concern no other file."""
        analysis = self.analysis
        if not self.is_sound or any(map(_is_read_with_headers, edited)):
            return False
        for node in edited:
            analysis.refresh(node)
        self._answers.drop(edited)
        return all(analysis.answers_alike(n, analysis.derived.inquiries) for n in edited)

    def analyse_anew(self) -> None:
        self.loader.restore_graph()
        self.analysis = Analysis(self.graph, self.loader)
        self._answers.clear()
        self.is_sound = True

    def unanswered(self, stage: Stage, given: Mapping[Node, object]) -> list[Node]:
        """Return the files for which `each_kept` would have to ask its question."""
        return [node for node in given if not self._kept((stage.name, node), given[node])]

    def each_kept(
        self, stage: Stage, question: Callable[[Node], T], given: Mapping[Node, object]
    ) -> dict[Node, T]:
        """Like `each`, and keep the answers for as long as they hold, from run to run.

        Beside the project and the request, the question may read only what is given for its file.
        """
        if fresh := self.unanswered(stage, given):
            for node, (value, opened) in self._ask(stage, question, fresh).items():
                self._answers[stage.name, node] = Answer(_gist(given[node]), opened, value)
            if self._ledger:
                self._ledger.note_answers(are_of_files=True)
        return {node: self._value(self._answers[stage.name, node]) for node in given}

    def kept(self, name: str, question: Callable[[], T], given: object) -> T:
        """Like `each_kept`, for one question about the whole project."""
        if not self._kept((name, None), given):
            self._answers[name, None] = Answer(_gist(given), (), question())
            if self._ledger:
                self._ledger.note_answers(are_of_files=False)
        value: T = self._value(self._answers[name, None])
        return value

    def each(
        self, stage: Stage, question: Callable[[Node], T], nodes: Sequence[Node]
    ) -> dict[Node, T]:
        """Ask one question about many files, in bounded memory and on all cores.

        A worker may be the one to answer, so a question changes nothing and answers with no mask.
        """
        return {node: value for node, (value, _) in self._ask(stage, question, nodes).items()}

    def close(self) -> None:
        if self._stored_graph:
            self._stored_graph.write()
        if self._ledger:
            self._ledger.write(self._answers)
        if (cache := self.loader.cache) and not self._is_restored:  # else no file has gone
            cache.close(self.graph.files)
        self.loader.pause()

    def _select(self) -> list[Node]:
        return [
            node
            for node in map(self.graph.files.__getitem__, self.project.files)
            if self.project.is_selected(node.path, node.origin)
            and not is_foreign(node, self.project)
        ]

    def _kept(self, key: Question, given: object) -> bool:
        return key in self._answers and self._answers[key].given == _gist(given)

    def _value(self, answer: Answer) -> Any:
        if answer.value is None and answer.packed and self._ledger:
            answer.value = self._ledger.unpacked(answer)
        return answer.value

    def _ask(
        self, stage: Stage, question: Callable[[Node], T], nodes: Sequence[Node]
    ) -> dict[Node, tuple[T, list[Node]]]:
        """Return each answer with the files that it opened, and learn what workers have read."""
        derived, answers = self.analysis.derived, {}
        work = partial(Session._answer, self, question, nodes)
        weights = [node.outline.size + _WEIGHT_OF_A_FILE for node in nodes]
        replica = partial(self._replica, work) if stage.is_portable else None
        derived.news()
        results = self._workers.run(stage, work, weights, self._channel, replica)
        for node, (value, opened, news, read) in zip(nodes, results, strict=True):
            answers[node] = value, opened
            self.observed.update(read)
            for path, inquiry in news:
                derived.inquiries[path].add(inquiry)
        return answers

    def _answer(
        self, question: Callable[[Node], T], nodes: Sequence[Node], number: int
    ) -> tuple[T, list[Node], _News, disk.Observations]:
        analysis, node, observed = self.analysis, nodes[number], disk.observed()
        analysis.make_room()
        count, was_sound, self.is_sound = len(observed), self.is_sound, False
        with working_on(node.path), analysis.derived.query(node) as opened:
            value = question(node)
        self.is_sound = was_sound
        read = list(islice(reversed(observed.items()), len(observed) - count))
        return value, list(opened), analysis.derived.news(), dict(reversed(read))

    def _channel(self) -> "Channel":
        from hdrlint.engine.ipc import Channel

        self.loader.pause()
        return Channel(self, self.graph)

    def _replica(self, work: Work[object]) -> Outfit:
        request, sent = replace(self.request, jobs=1), self._channel().send(work)
        return partial(_replicate, request, self.loader.memory, self.loader.contents, sent)


def _replicate(
    request: Request, memory: Memory, contents: Mapping[str, bytes], work: bytes
) -> "tuple[Work[Any], Channel]":
    """Open the same session in a worker that is no fork. Its parent has read the files for it."""
    session = Session(request, memory=memory)
    for path in session.graph.files:
        if contents.get(path) != session.loader.contents[path]:
            raise ChangedError(path)
    channel = session._channel()
    return channel.receive(work), channel


def _is_read_with_headers(node: Node) -> bool:
    """Whether what is remembered of some header may rest on a file's code."""
    last = node.outline.includes[-1:]
    return node.kind.is_includable or any(node.outline.code_line < each.line for each in last)


def open_project(request: Request) -> Project:
    return Project(request.paths, request.options, all_rules(), request.overlay)


def _gist(given: object) -> bytes:
    return digest(ascii(given).encode())
