"""The declarations of the project by name. Files are scanned only once something asks for them.

Since the index holds whatever has been asked for so far, no answer may depend on all of it:
callers load what a file reaches, or what declares a name, and look at nothing else.
"""

import re
from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from msgspec.structs import replace

from hdrlint.graph.build import Graph
from hdrlint.graph.model import Mask, Node
from hdrlint.preprocessor.records import Outline
from hdrlint.scanner.macro_index import MacroIndex
from hdrlint.scanner.records import Declaration, Kind, Symbols, Trait
from hdrlint.sema.derived import Derived

Entry = tuple[Node, Declaration]

_OPERATOR = re.compile(r'operator ?[^\w" ]')
_NOTHING = Symbols()
_RECORDS_PER_USE = 4  # what is derived from a use takes that much more room than a macro


class Scanner(Protocol):
    def scan(self, nodes: Sequence[Node]) -> None:
        """Make the symbols of files ready. One call for many lets workers share them."""

    def symbols(self, node: Node) -> Symbols:
        """Unpack a file's symbols, anew each time."""

    def read_as(self, node: Node, content: bytes) -> tuple[Outline, Symbols]:
        """Return the facts that a file would have with other content, and keep nothing."""

    def words(self, nodes: Sequence[Node]) -> Mapping[str, bytes]:
        """Return the words of at least these files, between blanks, by path."""


class SymbolIndex:
    def __init__(self, graph: Graph, scanner: Scanner) -> None:
        self.graph = graph
        self.scanner = scanner
        self.derived = Derived()
        self.macros = MacroIndex(graph.numbering)
        self.entries: dict[str, list[Entry]] = defaultdict(list)  # in the order of their headers
        self.directives: list[Entry] = []
        self.operators: set[str] = set()  # the names among `entries` such as `operator<<`
        self.switched_off: dict[str, Mask] = defaultdict(int)
        self.refused: Mask = 0  # files that turned out opaque when they were scanned
        self._symbols: dict[Node, Symbols] = {}
        self._loaded: Mask = 0
        self._indexed_records = 0
        self.source_records = 0

    @property
    def header_records(self) -> int:
        return self._indexed_records + self.macros.size

    def symbols(self, node: Node) -> Symbols:
        if not node.kind.is_includable:
            self.derived.look_at(node)
        if node not in self._symbols and node.kind.has_text:
            self.load([node])
        return self._symbols.get(node, _NOTHING)

    def peek(self, node: Node) -> Symbols:
        """Return a file's symbols, without loading it and all that it reaches."""
        self.derived.expose(node)
        return self.unnoted(node)

    def unnoted(self, node: Node) -> Symbols:
        """Like `peek`, for a caller that notes an inquiry, or that only loads ahead."""
        return self._symbols.get(node) or self.scanner.symbols(node)

    def prepare(self, nodes: Iterable[Node]) -> list[Node]:
        """Scan files and all that they reach. Return those that are not loaded yet."""
        wanted = [node for node in nodes if node not in self._symbols]
        reached = 0
        for node in wanted:
            reached |= self.graph.reach.maybe(node)
        everything = dict.fromkeys([*self.graph.nodes(reached & ~self._loaded), *wanted])
        self.scanner.scan([node for node in everything if node.kind.has_text])
        return list(everything)

    def load(self, nodes: Iterable[Node]) -> None:
        for node in self.prepare(nodes):
            self._loaded |= node.bit
            if node.kind.has_text:
                self._add(node, self.scanner.symbols(node))

    def forget(self, with_headers: bool) -> list[Node]:
        """Unload the sources that nothing includes, or else all files. Return them."""
        nodes = [node for node in self._symbols if with_headers or not node.kind.is_includable]
        for node in nodes:
            del self._symbols[node]
            node.outline.release()
        self.source_records = 0
        if with_headers:
            self.entries.clear()
            self.directives.clear()
            self.macros.forget()
            self._loaded = self._indexed_records = 0
        return nodes

    def unload(self, main_file: Node) -> None:
        if symbols := self._symbols.pop(main_file, None):
            self.source_records -= _records(symbols)

    def _add(self, node: Node, symbols: Symbols) -> None:
        self._symbols[node] = symbols
        if node.kind.is_includable:
            self._indexed_records += _records(symbols)
        else:
            self.source_records += _records(symbols)
        if symbols.problem:
            node.outline = replace(node.outline, problem=symbols.problem)
            self.refused |= node.bit
        if not node.kind.is_includable:
            return
        for name in node.outline.switched_off:
            self.switched_off[name] |= node.bit
        for declaration in symbols.declarations:
            if declaration.kind is Kind.DIRECTIVE:
                insort(self.directives, (node, declaration), key=_bit)
            elif declaration.name and provides(declaration):
                insort(self.entries[declaration.name], (node, declaration), key=_bit)
                if _OPERATOR.match(declaration.name):
                    self.operators.add(declaration.name)


def provides(declaration: Declaration) -> bool:
    """Whether a declaration makes a name available, and does not just complete one."""
    if declaration.traits & Trait.SPECIALISATION or declaration.kind is Kind.DIRECTIVE:
        return False
    if declaration.kind is Kind.ALIAS and declaration.signature == f"typedef {declaration.name} @":
        return False
    return not declaration.traits & Trait.QUALIFIED or declaration.kind is Kind.CLASS


def declared_names(outline: Outline, symbols: Symbols) -> frozenset[str]:
    """Return the unqualified names that a file declares or defines as macros."""
    declared = {
        declaration.name
        for declaration in symbols.declarations
        if declaration.kind is not Kind.NAMESPACE and not declaration.traits & Trait.NESTED
        if provides(declaration)
    }
    macros = (macro.name for macro in outline.macros if macro.body is not None)
    return frozenset(declared.union(macros, outline.switched_off))


def _records(symbols: Symbols) -> int:
    return len(symbols.declarations) + _RECORDS_PER_USE * len(symbols.uses)


def _bit(entry: Entry) -> Mask:
    return entry[0].bit
