"""Getting the facts of files: from the cache where they still hold, else by reading them."""

import os
import time
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

import msgspec

from hdrlint.engine.jobs import Outlining, Scanning, read_words
from hdrlint.engine.workers import Progress, Stage
from hdrlint.errors import UnreadableError
from hdrlint.preprocessor.graph import Graph
from hdrlint.preprocessor.nodes import Mask, Node
from hdrlint.preprocessor.records import Outline
from hdrlint.project.project import Project
from hdrlint.project.source import Sources
from hdrlint.symbols.records import Symbols
from hdrlint.symbols.visibility import MacroIndex, Sight, sight_of

if TYPE_CHECKING:
    from hdrlint.engine.cache import Cache

T = TypeVar("T")

_OUTLINING = Stage("Reading", Outline, weight_per_worker=5_000_000)
_SCANNING = Stage("Scanning", Symbols, weight_per_worker=500_000)
# A file this young could be edited again without its timestamp moving.
_SETTLING_NANOSECONDS = 2_000_000_000
_FEW_NAMES = 24


class Loader:
    def __init__(self, project: Project, use_cache: bool, jobs: int, progress: Progress) -> None:
        self.macros = MacroIndex()
        self._sources = project.sources
        self._jobs = jobs
        self._progress = progress
        self._cache: Cache | None = None
        if use_cache:
            from hdrlint.engine import cache

            self._cache = cache.Cache(project.root)
            self._digest = cache.digest
        self._contents: dict[str, bytes] = {}  # a digest of each file
        self._macro_digests: dict[Node, int] = {}
        self._lenders_digests: dict[Mask, int] = {}
        self._words: dict[str, bytes] = {}
        self._macros_added: Mask = 0
        self.graph = Graph(project, self._outlines)

    def close(self) -> None:
        if self._cache:
            self._cache.save(self.graph.files)
            self._cache.close()

    def scan(self, nodes: Sequence[Node]) -> list[Symbols]:
        files = {n.path: (n, sight_of(self.graph, n)) for n in nodes if not n.outline.problem}
        in_sight = 0
        for _, sight in files.values():
            in_sight |= sight.reach | sight.context
        self.macros.add([*self.graph.nodes(in_sight & ~self._macros_added), *nodes])
        self._macros_added |= in_sight

        def compute(paths: Sequence[str]) -> list[Symbols]:
            if paths:  # before workers fork, so that they need not each import it
                import_module("hdrlint.symbols.scan")
            work = Scanning(self._sources, self.macros, [files[path] for path in paths])
            weights = [files[path][0].outline.size for path in paths]
            return _SCANNING.run(work, weights, self._jobs, self._progress)

        found = self._cached(
            "symbols", Symbols, list(files), lambda p: self._key(*files[p]), compute
        )
        return [found.get(node.path) or Symbols() for node in nodes]

    def words(self, nodes: Sequence[Node]) -> Mapping[str, bytes]:
        self._words |= self._cached(
            "words",
            bytes,
            [node.path for node in nodes if node.path not in self._words],
            self._contents.__getitem__,
            lambda paths: [read_words(self._sources, path) for path in paths],
        )
        return self._words

    def mentioning(self, names: Set[str], nodes: Sequence[Node]) -> list[Node]:
        words = self.words(nodes)
        wanted = {name.encode("latin-1") for name in names}
        if len(wanted) > _FEW_NAMES:
            return [node for node in nodes if not wanted.isdisjoint(words[node.path].split())]
        padded = [b" %b " % name for name in wanted]
        return [node for node in nodes if any(map(words[node.path].__contains__, padded))]

    def _outlines(self, paths: Sequence[str]) -> list[Outline]:
        def compute(missing: Sequence[str]) -> list[Outline]:
            weights = [_size(self._sources, path) for path in missing]
            work = Outlining(self._sources, missing)
            return _OUTLINING.run(work, weights, self._jobs, self._progress)

        if self._cache:
            self._identify(paths, self._cache)
        found = self._cached("outline", Outline, paths, self._contents.__getitem__, compute)
        return [found[path] for path in paths]

    def _cached(
        self,
        kind: str,
        shape: type[T],
        paths: Sequence[str],
        key: Callable[[str], bytes],
        compute: Callable[[Sequence[str]], list[T]],
    ) -> dict[str, T]:
        if self._cache is None:
            return dict(zip(paths, compute(paths), strict=True))
        keys = {path: key(path) for path in paths}
        found = dict(self._cache.load(kind, shape, keys))
        missing = [path for path in paths if path not in found]
        for path, fact in zip(missing, compute(missing), strict=True):
            found[path] = fact
            if path not in self._sources.overlay and not getattr(fact, "problem", ""):
                self._cache.store(kind, path, keys[path], fact)
        return found

    def _identify(self, paths: Sequence[str], cache: "Cache") -> None:
        """Find each file's digest, without reading those whose status is as it was."""
        settled_before = time.time_ns() - _SETTLING_NANOSECONDS
        encoding = self._sources.encoding
        stamps = {}
        for path in paths:
            with suppress(OSError):
                status = self._sources.status(path)
                times = status.st_mtime_ns, status.st_ctime_ns
                if max(times) < settled_before and path not in self._sources.overlay:
                    stamps[path] = f"{times}{status.st_size} {status.st_ino} {encoding}".encode()
        self._contents.update(cache.load("digest", bytes, stamps))
        for path in paths:
            if path not in self._contents:
                self._contents[path] = b""
                with suppress(UnreadableError):
                    self._contents[path] = self._digest(
                        self._sources.bytes(path) + encoding.encode()
                    )
                    if path in stamps:
                        cache.store("digest", path, stamps[path], self._contents[path])

    def _key(self, node: Node, sight: Sight) -> bytes:
        """A scan depends on the file, on its dialect, and on every macro in its sight."""
        lenders = self._lenders_digest(sight.reach), self._lenders_digest(sight.context)
        details = node.has_cxx_syntax, sight.lent, lenders
        return self._digest(self._contents[node.path] + ascii(details).encode())

    def _lenders_digest(self, mask: Mask) -> int:
        if (known := self._lenders_digests.get(mask)) is None:
            known = sum(map(self._macro_digest, self.graph.nodes(mask)))
            self._lenders_digests[mask] = known
        return known

    def _macro_digest(self, node: Node) -> int:
        if (known := self._macro_digests.get(node)) is None:
            macros = [(m.name, m.parameters, m.body, m.condition) for m in node.outline.macros]
            data = os.fsencode(node.path) + msgspec.msgpack.encode(macros)
            known = self._macro_digests[node] = int.from_bytes(self._digest(data), "big")
        return known


def _size(sources: Sources, path: str) -> int:
    try:
        return sources.status(path).st_size
    except OSError:
        return 0
