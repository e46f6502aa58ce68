"""Getting the facts of files: from the cache where they still hold, else by reading them."""

import os
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from importlib import import_module
from stat import S_ISREG
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.base import disk, tuning
from hdrlint.base.errors import UnreadableError
from hdrlint.base.packing import digest, pack, unpack
from hdrlint.engine.faces import face_of
from hdrlint.engine.jobs import LooseReading, Outlining, Refusal, Scanning, read_words
from hdrlint.engine.workers import Stage, WorkerPool
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Mask, Node
from hdrlint.preprocessor.records import Include, Outline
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
_WEIGHT_OF_ANY_FILE = 1_000  # that is only searched for includes
_LOOSE = "loose includes"


class Memory(Struct):
    """What a loader hands on to the next. All of it is kept under a key, so none goes stale."""

    facts: dict[str, dict[str, tuple[bytes, Any]]] = {}  # by kind and path, each with its key
    loose: dict[bytes, tuple[Include, ...]] = {}  # by a file's path and stamp


class Loader:
    """Holds each file's facts packed, which takes a small part of the room that the text does."""

    def __init__(
        self, project: Project, use_cache: bool, workers: WorkerPool, memory: Memory
    ) -> None:
        self._project = project
        self._sources = project.sources
        self._workers = workers
        self.cache = _open_cache(project.root) if use_cache else None
        self.memory = memory
        self.contents: dict[str, bytes] = {}  # a digest of each file
        self.written: Mapping[str, tuple[Include, ...]] = {}  # in the files that are not scanned
        self._symbols: dict[str, bytes] = {}
        self._words: dict[str, bytes] = {}

    def build_graph(self, earlier: "Loader | None") -> Graph:
        """An earlier loader of the same tree spares a look at the files that are not scanned."""

        def read_includes(paths: Sequence[str]) -> Mapping[str, tuple[Include, ...]]:
            self.written = earlier.written if earlier else self.loose_includes(paths)
            return self.written

        return Graph(self._project, self.outlines, read_includes)

    def attach(self, graph: Graph) -> None:
        """Take the graph, built or stored, that scans need."""
        self.graph = graph
        self.identify(list(graph.files))
        self._as_read = {node: node.outline for node in graph.files.values()}
        self._macros = MacroIndex(graph.numbering)
        for facts in self.memory.facts.values():
            for path in facts.keys() - graph.files:
                del facts[path]

    def faces(self, paths: Sequence[str]) -> dict[str, bytes]:
        def compute(missing: Sequence[str]) -> list[bytes]:
            outlines = self.outlines(missing)
            return [face_of(replace(outline)) for outline in outlines]  # copies unpack alone

        return self._cached("face", {path: self.contents[path] for path in paths}, compute)

    def vouches_for(self, question: str, path: str) -> bool:
        """Whether a file's digest stands for an answer from the disk."""
        return question in (disk.STATUS, disk.READ) and self.is_scanned(path)

    def is_scanned(self, path: str) -> bool:
        """Any other file of the graph may be a build script as well."""
        return path in self.graph.files and self.graph.files[path].is_scanned

    def reread(self, paths: Collection[str]) -> list[Node] | None:
        """Take in other contents. Return the files that differ, or None if the graph is void."""
        before = {path: self.contents.pop(path) for path in paths}
        for path in paths:
            self._sources.stamps.pop(path, None)
        self.identify(list(before))
        edited = [self.graph.files[p] for p in before if self.contents[p] != before[p]]
        changed = [node.path for node in edited]
        outlines = dict(zip(changed, self.outlines(changed), strict=True))
        if any(face_of(outlines[node.path]) != face_of(self._as_read[node]) for node in edited):
            return None
        for node in edited:
            node.outline = self._as_read[node] = outlines[node.path]
            self._symbols.pop(node.path, None)
            self._words.pop(node.path, None)
        if any(node.kind.is_includable for node in edited):
            self._macros.forget()
        return edited

    def changed_on_disk(self) -> list[str] | None:
        """Return the scanned files that may have been written, or None if the graph is void."""
        files = list(filter(self.is_scanned, self.graph.files))
        known = self.memory.facts.get("digest", {})
        for path in self.written:
            self._sources.stamps.pop(path, None)
        if self.written != self.loose_includes(list(self.written)):
            return None
        stamps = self._stamps(files, os.stat)
        doubtful = (p for p in files if (stamps.get(p), self.contents[p]) != known.get(p))
        return [path for path in doubtful if path not in self._sources.overlay]

    def restore_graph(self) -> None:
        """Undo what an analysis has left on the graph, for a new one."""
        for node, outline in self._as_read.items():
            node.outline = outline
        self.graph.numbering.forget_tests()

    def pause(self) -> None:
        """Close the cache until it is next needed. A forked process may not inherit it."""
        if self.cache:
            self.cache.disconnect()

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

        self._symbols |= self._cached("symbols", self._keys(files), compute)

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
            {node.path: self.contents[node.path] for node in nodes if node.path not in self._words},
            lambda paths: [read_words(self._sources, path) for path in paths],
        )
        return self._words

    def outlines(self, paths: Sequence[str]) -> list[Outline]:
        def compute(missing: Sequence[str]) -> list[bytes]:
            weights = [_size(self._sources, path) for path in missing]
            return self._workers.run(_OUTLINING, Outlining(self._sources, missing), weights)

        self.identify(paths)
        keys = {path: self.contents[path] for path in paths}
        found = self._cached("outline", keys, compute, lambda data: unpack(data, Outline))
        return [found[path] for path in paths]

    def _cached(
        self,
        kind: str,
        keys: Mapping[str, bytes],
        compute: Callable[[Sequence[str]], list[bytes]],
        held_as: Callable[[bytes], Any] = bytes,
    ) -> dict[str, Any]:
        """Look in memory, then in the cache, and only then do the work."""
        known = self.memory.facts.setdefault(kind, {})
        found = {p: known[p][1] for p, key in keys.items() if p in known and known[p][0] == key}
        missing, packed = [path for path in keys if path not in found], dict[str, bytes]()
        # A run on a planned fix or an editor's buffer leaves the rows of the real files alone.
        rows = kind, f"{kind} under an overlay"
        for row in rows:
            if self.cache and missing:
                packed |= self.cache.load(row, missing, keys)
                missing = [path for path in missing if path not in packed]
        packed.update(zip(missing, compute(missing) if missing else (), strict=True))
        if self.cache:
            sound = [(p, keys[p], packed[p]) for p in missing if not isinstance(packed[p], Refusal)]
            self.cache.store(rows[bool(self._sources.overlay)], sound)
        while packed:
            path, data = packed.popitem()
            found[path] = held_as(data)
            if not isinstance(data, Refusal):
                known[path] = keys[path], found[path]
        return found

    def identify(self, paths: Sequence[str]) -> Mapping[str, bytes]:
        """Find each file's digest, without reading those whose status is as it was."""
        paths = [path for path in paths if path not in self.contents]
        stamps = self._stamps(paths, self._sources.status)
        self.contents |= self._cached("digest", stamps, lambda some: list(map(self._digest, some)))
        self.contents |= {path: bytes(self._digest(path)) for path in paths if path not in stamps}
        return self.contents

    def _digest(self, path: str) -> bytes:
        try:
            return digest(self._sources.bytes(path) + self._sources.encoding(path).encode())
        except UnreadableError as error:
            return Refusal(ascii(error).encode())

    def _stamps(
        self, paths: Sequence[str], status_of: Callable[[str], os.stat_result]
    ) -> dict[str, bytes]:
        """Return a stamp for each regular file that cannot change without getting another."""
        settled_before = time.time_ns() - _SETTLING_NANOSECONDS
        encoding, overlay, stamps = self._sources.encoding, self._sources.overlay, {}
        for path in paths:
            try:
                status = status_of(path)
            except OSError:
                continue
            modified, changed = status.st_mtime_ns, status.st_ctime_ns
            is_settled = modified < settled_before and changed < settled_before
            if is_settled and S_ISREG(status.st_mode) and path not in overlay:
                stamp = modified, changed, status.st_size, status.st_ino, encoding(path).encode()
                stamps[path] = b"%d %d %d %d %b" % stamp
        return stamps

    def loose_includes(self, paths: Sequence[str]) -> dict[str, tuple[Include, ...]]:
        """Return the includes in files that are not scanned.

        Such files are many and few have any, so one row holds them all, by their stamps. Those
        that matter join the graph, and are vouched for by their digests.
        """
        known, row = self.memory.loose, {_LOOSE: b""}
        if not known and self.cache and (stored := self.cache.load(_LOOSE, [_LOOSE], row)):
            known = unpack(stored[_LOOSE], dict[bytes, tuple[Include, ...]])
        stamps = {p: os.fsencode(p) + stamp for p, stamp in self._stamps(paths, os.lstat).items()}
        found = {path: known[stamp] for path, stamp in stamps.items() if stamp in known}
        missing = [path for path in paths if path not in found]
        work = LooseReading(self._sources, self._project.root, missing)
        read = self._workers.run(_OUTLINING, work, [_WEIGHT_OF_ANY_FILE] * len(missing))
        found.update(zip(missing, read, strict=True))
        self.memory.loose = {stamp: found[path] for path, stamp in stamps.items()}
        if self.cache and not stamps.keys().isdisjoint(missing):
            self.cache.store(_LOOSE, [(_LOOSE, b"", pack(self.memory.loose))])
        return found

    def _keys(self, files: Mapping[str, tuple[Node, MacroSources]]) -> dict[str, bytes]:
        """A scan depends on the file, on its dialect, and on every macro in its sight."""

        @cache
        def macros_in(mask: Mask) -> bytes:
            return digest(b"".join([n.outline.macro_digest for n in self.graph.nodes(mask)]))

        return {
            path: digest(
                self.contents[path]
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
