"""Getting the facts of files: from the cache where they still hold, else by reading them."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from msgspec.structs import replace

from hdrlint.base import tuning
from hdrlint.base.errors import UnreadableError
from hdrlint.base.packing import digest, unpack
from hdrlint.engine.jobs import Outlining, Refusal, Scanning, read_words
from hdrlint.engine.workers import Stage, WorkerPool
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Mask, Node
from hdrlint.preprocessor.records import Outline
from hdrlint.project.project import Project
from hdrlint.project.source import Sources
from hdrlint.scanner.macro_index import MacroIndex
from hdrlint.scanner.records import Symbols
from hdrlint.scanner.visible_macros import MacroSources, macro_sources

if TYPE_CHECKING:
    from hdrlint.engine.cache import Cache

_OUTLINING = Stage("Reading", weight_per_worker=2_000_000)
_SCANNING = Stage("Scanning", weight_per_worker=300_000)
# A file this young could be edited again without its timestamp moving.
_SETTLING_NANOSECONDS = 2_000_000_000
_UNREADABLE = b""  # as a file's digest


class Loader:
    """Holds each file's facts packed, which takes a small part of the room that the text does."""

    def __init__(self, project: Project, use_cache: bool, workers: WorkerPool) -> None:
        self._sources = project.sources
        self._workers = workers
        self._cache = _open_cache(project.root) if use_cache else None
        self._contents: dict[str, bytes] = {}  # a digest of each file
        self._symbols: dict[str, bytes] = {}
        self._words: dict[str, bytes] = {}
        self.graph = Graph(project, self._outlines)
        if self._cache:
            files = self.graph.files.values()
            self._identify([node.path for node in files if not node.is_scanned], self._cache)
        self._macros = MacroIndex(self.graph.numbering)

    def pause(self) -> None:
        """Let go of what a forked process may not inherit."""
        if self._cache:
            self._cache.disconnect()

    def close(self) -> None:
        if self._cache:
            self._cache.close(self.graph.files)

    def scan(self, nodes: Sequence[Node]) -> None:
        fresh = (n for n in nodes if n.path not in self._symbols and not n.outline.problem)
        files = {node.path: (node, macro_sources(self.graph, node)) for node in fresh}

        def compute(paths: Sequence[str]) -> list[bytes]:
            import_module("hdrlint.scanner.scan")  # once, and not in each worker that is forked
            work = Scanning(self._sources, self._macros, [files[path] for path in paths])
            found = self._workers.run(
                _SCANNING, work, [node.outline.size for node, _ in work.files]
            )
            if len(paths) > tuning.BULK_FILES:  # few scans follow
                self._macros.forget()
            return found

        self._symbols |= self._cached("symbols", list(files), lambda: self._keys(files), compute)

    def symbols(self, node: Node) -> Symbols:
        if node.path not in self._symbols:
            self.scan([node])
        packed = self._symbols.get(node.path)
        return unpack(packed, Symbols) if packed else Symbols()

    def read_as(self, node: Node, content: bytes) -> tuple[Outline, Symbols]:
        sources = Sources({node.path: content}, [("", self._sources.encoding(node.path))])
        outline = unpack(Outlining(sources, [node.path])(0), Outline)
        file = replace(node, outline=outline), macro_sources(self.graph, node)
        return outline, unpack(Scanning(sources, self._macros, [file])(0), Symbols)

    def words(self, nodes: Sequence[Node]) -> Mapping[str, bytes]:
        self._words |= self._cached(
            "words",
            [node.path for node in nodes if node.path not in self._words],
            lambda: self._contents,
            lambda paths: [read_words(self._sources, path) for path in paths],
        )
        return self._words

    def _outlines(self, paths: Sequence[str]) -> list[Outline]:
        def compute(missing: Sequence[str]) -> list[bytes]:
            weights = [_size(self._sources, path) for path in missing]
            return self._workers.run(_OUTLINING, Outlining(self._sources, missing), weights)

        if self._cache:
            self._identify(paths, self._cache)
        found = self._cached("outline", paths, lambda: self._contents, compute)
        return [unpack(found.pop(path), Outline) for path in paths]

    def _cached(
        self,
        kind: str,
        paths: Sequence[str],
        make_keys: Callable[[], Mapping[str, bytes]],
        compute: Callable[[Sequence[str]], list[bytes]],
    ) -> dict[str, bytes]:
        if not paths:
            return {}
        if self._cache is None:
            return dict(zip(paths, compute(paths), strict=True))
        keys = make_keys()
        found: dict[str, bytes] = {}
        # A run on a planned fix or an editor's buffer leaves the rows of the real files alone.
        rows, missing = (kind, f"{kind} under an overlay"), paths
        for row in rows:
            found |= self._cache.load(row, missing, keys)
            if not (missing := [path for path in missing if path not in found]):
                return found
        found.update(zip(missing, compute(missing), strict=True))
        sound = [(p, keys[p], found[p]) for p in missing if not isinstance(found[p], Refusal)]
        self._cache.store(rows[bool(self._sources.overlay)], sound)
        return found

    def _identify(self, paths: Sequence[str], kept: "Cache") -> None:
        """Find each file's digest, without reading those whose status is as it was."""
        settled_before = time.time_ns() - _SETTLING_NANOSECONDS
        encoding = self._sources.encoding
        stamps = {}
        for path in paths:
            try:
                status = self._sources.status(path)
            except OSError:
                continue
            modified, changed = status.st_mtime_ns, status.st_ctime_ns
            if max(modified, changed) < settled_before and path not in self._sources.overlay:
                stamp = modified, changed, status.st_size, status.st_ino, encoding(path).encode()
                stamps[path] = b"%d %d %d %d %b" % stamp
        self._contents |= kept.load("digest", list(stamps), stamps)
        read = []
        for path in paths:
            if path not in self._contents:
                self._contents[path] = _UNREADABLE
                with suppress(UnreadableError):
                    data = self._sources.bytes(path)
                    self._contents[path] = digest(data + encoding(path).encode())
                    read.append(path)
        kept.store("digest", [(p, stamps[p], self._contents[p]) for p in read if p in stamps])

    def _keys(self, files: Mapping[str, tuple[Node, MacroSources]]) -> dict[str, bytes]:
        """A scan depends on the file, on its dialect, and on every macro in its sight."""

        @cache
        def macros_in(mask: Mask) -> bytes:
            return digest(b"".join([n.outline.macro_digest for n in self.graph.nodes(mask)]))

        return {
            path: digest(
                self._contents[path]
                + macros_in(visible.reach)
                + macros_in(visible.context)
                + ascii((node.has_cxx_syntax, node.is_scanned, visible.inherited)).encode()
            )
            for path, (node, visible) in files.items()
        }


def _open_cache(root: str) -> "Cache":
    from hdrlint.engine.cache import Cache

    return Cache(root)


def _size(sources: Sources, path: str) -> int:
    try:
        return sources.status(path).st_size
    except OSError:
        return 0
