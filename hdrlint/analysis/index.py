"""The declarations of the project by name. Files are scanned only once something asks for them.

Since the index holds whatever has been asked for so far, no answer may depend on all of it:
callers load what a file reaches, or what mentions a name, and look at nothing else.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from typing import Protocol

from msgspec.structs import replace

from hdrlint.preprocessor.graph import Graph
from hdrlint.preprocessor.nodes import Mask, Node
from hdrlint.preprocessor.reach import mask_of
from hdrlint.symbols.records import Declaration, Kind, Symbols, Trait
from hdrlint.symbols.visibility import MacroIndex

Entry = tuple[Node, Declaration]

_NOTHING = Symbols()
_SEARCHES_PER_INDEX = 30


class Scanner(Protocol):
    macros: MacroIndex

    def scan(self, nodes: Sequence[Node]) -> list[Symbols]: ...

    def words(self, nodes: Sequence[Node]) -> Mapping[str, bytes]:
        """Return the words of at least these files, between blanks, by path."""

    def mentioning(self, names: Set[str], nodes: Sequence[Node]) -> list[Node]:
        """Return the files whose text holds any of the names."""


class SymbolIndex:
    def __init__(self, graph: Graph, scanner: Scanner) -> None:
        self.graph = graph
        self.macros = scanner.macros
        self.entries: dict[str, list[Entry]] = defaultdict(list)
        self.directives: list[Entry] = []
        self.switched_off: dict[str, Mask] = defaultdict(int)
        self.refused: Mask = 0  # files that turned out opaque when they were scanned
        self._scanner = scanner
        self._symbols: dict[Node, Symbols] = {}
        self._loaded: Mask = 0
        self._searches = 0
        self._mentions: dict[str, Mask] = {}

    def symbols(self, node: Node) -> Symbols:
        if node not in self._symbols:
            self.load([node])
        return self._symbols.get(node, _NOTHING)

    def load(self, nodes: Iterable[Node]) -> None:
        """Scan files and all that they reach. One call for many lets workers share them."""
        wanted = [node for node in nodes if node not in self._symbols and node.path]
        reached = 0
        for node in wanted:
            reached |= self.graph.reach.maybe(node)
        everything = dict.fromkeys([*self.graph.nodes(reached & ~self._loaded), *wanted])
        self._loaded |= reached
        if files := [node for node in everything if node.path]:
            for node, symbols in zip(files, self._scanner.scan(files), strict=True):
                self._add(node, symbols)

    def load_mentioning(self, names: Set[str], nodes: Sequence[Node]) -> list[Node]:
        found = self._scanner.mentioning(names, nodes) if names else []
        self.load(found)
        return found

    def headers_mentioning(self, names: Set[str], among: Mask = -1) -> Mask:
        """Search the headers one by one until that has cost as much as an index of their words."""
        self._searches += 1
        if self._searches < _SEARCHES_PER_INDEX:
            return mask_of(self.load_mentioning(names, [n for n in self._headers if n.bit & among]))
        found = 0
        for name in names:
            if name not in self._mentions:
                self._mentions[name] = mask_of(self._by_word.get(name.encode("latin-1"), ()))
            found |= self._mentions[name] & among
        self.load(self.graph.nodes(found & ~self._loaded))
        return found

    @cached_property
    def _headers(self) -> list[Node]:
        return [node for node in self.graph.files.values() if node.is_header]

    @cached_property
    def _by_word(self) -> dict[bytes, list[Node]]:
        words = self._scanner.words(self._headers)
        headers = defaultdict(list)
        for node in self._headers:
            for word in words[node.path].split():
                headers[word].append(node)
        return headers

    def _add(self, node: Node, symbols: Symbols) -> None:
        self._symbols[node] = symbols
        if symbols.problem:
            node.outline = replace(node.outline, problem=symbols.problem)
            self.refused |= node.bit
        if not node.bit:
            return
        for name in node.outline.switched_off:
            self.switched_off[name] |= node.bit
        for declaration in symbols.declarations:
            if declaration.kind is Kind.DIRECTIVE:
                self.directives.append((node, declaration))
            elif declaration.name and provides(declaration):
                self.entries[declaration.name].append((node, declaration))


def provides(declaration: Declaration) -> bool:
    """Whether a declaration makes a name available, and does not just complete one."""
    if declaration.traits & Trait.SPECIALISATION or declaration.kind is Kind.DIRECTIVE:
        return False
    if declaration.kind is Kind.ALIAS and declaration.signature == f"typedef {declaration.name} @":
        return False
    return not declaration.traits & Trait.QUALIFIED or declaration.kind is Kind.CLASS
