"""Searches of the whole project, for a name that a file uses and does not reach.

A file's words tell without a scan that it cannot declare a name, so few files are ever scanned.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence, Set
from functools import cached_property

from hdrlint.base import tuning
from hdrlint.base.memo import Memo
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.sema.derived import EVERY_SOURCE, Inquiry, Topic
from hdrlint.sema.index import SymbolIndex, declared_names

_BUCKETS = 1 << 16


class WordIndex:
    def __init__(self, index: SymbolIndex) -> None:
        self._index = index
        self._graph = index.graph
        self._scanner = index.scanner
        self._searched = 0
        self._declarers: dict[str, list[Node]] = {}
        self._declared = Memo(self._find_declared)  # names between blanks, which is compact

    def mentioning(self, names: Set[str], nodes: Sequence[Node]) -> list[Node]:
        """Return the files whose text holds any of the names, for the caller to read."""
        found, derived = self.sift(names, nodes), self._index.derived
        if not all(node.kind.is_includable for node in nodes):
            for name in names:
                derived.note(EVERY_SOURCE, Inquiry(Topic.MENTIONS, name))
            for node in found:
                derived.expose(node)
        return found

    def sift(self, names: Set[str], nodes: Sequence[Node]) -> list[Node]:
        """Like `mentioning`, for a caller that only spares itself the scan of the others."""
        if not names:
            return []
        words = self._scanner.words(nodes)
        if len(names) > tuning.FEW_NAMES:
            wanted = {name.encode("latin-1") for name in names}
            return [node for node in nodes if not wanted.isdisjoint(words[node.path].split())]
        padded = [_padded([name]) for name in names]
        return [node for node in nodes if any(map(words[node.path].__contains__, padded))]

    def mentioned(self, names: Set[str], nodes: Sequence[Node]) -> set[str]:
        """Return those of some names that any of the files holds."""
        words = self._scanner.words(nodes if names else ())
        wanted, found = {name.encode("latin-1") for name in names}, set[bytes]()
        for node in self.mentioning(names, nodes):
            found.update(wanted.intersection(words[node.path].split()))
        return {word.decode("latin-1") for word in found}

    def declares(self, node: Node, names: Collection[str]) -> bool:
        answer = any(_padded([name]) in self._declared[node] for name in names)
        if not node.kind.is_includable:
            inquiry = Inquiry(Topic.DECLARES, " ".join(sorted(names)), str(answer))
            self._index.derived.note(node.path, inquiry)
        return answer

    def forget(self, main_file: Node) -> None:
        self._declared.pop(main_file, None)

    def load_declaring(self, names: Set[str], among: Mask | None = None) -> Mask:
        """Load the headers that spell and declare any of some names, and return them.

        Headers are searched one by one until that has cost as much as an index of their words.
        """
        self._searched += len(self._headers) if among is None else among.bit_count()
        if self._searched > tuning.PASSES_PER_INDEX * len(self._headers):
            found = [node for name in names for node in self._declarers_of(name)]
            found = found if among is None else [node for node in found if node.bit & among]
        else:
            headers = self._headers if among is None else _searchable(self._graph.nodes(among))
            found = self._declaring(names, headers)
        self._index.load(found)
        return mask_of(found)

    def _declarers_of(self, name: str) -> list[Node]:
        if name not in self._declarers:
            suspects = self._by_word.get(hash(name.encode("latin-1")) % _BUCKETS, [])
            self._declarers[name] = self._declaring({name}, suspects)
        return self._declarers[name]

    def _declaring(self, names: Set[str], headers: Sequence[Node]) -> list[Node]:
        suspects = self.sift(names, headers)
        self._scanner.scan(suspects)
        words, padded = self._scanner.words(()), [_padded([name]) for name in names]
        return [
            node
            for node in suspects
            if any(name in self._declared[node] and name in words[node.path] for name in padded)
        ]

    def _find_declared(self, node: Node) -> bytes:
        names = declared_names(node.outline, self._index.unnoted(node))
        node.outline.release()
        return _padded(names)

    @cached_property
    def _headers(self) -> list[Node]:
        return _searchable(self._graph.files.values())

    @cached_property
    def _by_word(self) -> dict[int, list[Node]]:
        """Return the headers by the hashes of their words, which take far less room than words."""
        words = self._scanner.words(self._headers)
        headers = defaultdict(list)
        for node in self._headers:
            for bucket in {hash(word) % _BUCKETS for word in words[node.path].split()}:
                headers[bucket].append(node)
        return headers


def _searchable(nodes: Iterable[Node]) -> list[Node]:
    return [
        node
        for node in nodes
        if node.kind.has_text and node.is_header and not node.outline.is_table
    ]


def _padded(names: Iterable[str]) -> bytes:
    return f" {' '.join(names)} ".encode("latin-1")
