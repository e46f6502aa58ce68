"""What the project's sources define for the linker, by name. Few are scanned for one question."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from functools import cached_property

from msgspec.structs import replace

from hdrlint.graph.model import Node
from hdrlint.project.project import Origin
from hdrlint.scanner.records import Declaration, Symbols
from hdrlint.sema.derived import EVERY_SOURCE, Inquiry, Topic
from hdrlint.sema.index import Entry, SymbolIndex
from hdrlint.sema.linkage import is_external_definition
from hdrlint.sema.word_index import WordIndex


class ExternalDefinitions:
    """A definition is given without its position, so moving it concerns no other file."""

    def __init__(self, index: SymbolIndex, words: WordIndex) -> None:
        self._index = index
        self._words = words
        self._entries: dict[str, list[Entry]] = defaultdict(list)
        self._names: dict[Node, list[str]] = {}  # of each source that has been added
        self._noted: dict[str, int] = {}  # how many entries of each name
        self._searched: set[str] = set()

    @property
    def is_complete(self) -> bool:
        return not self._unread

    def named(self, name: str) -> Sequence[Entry]:
        """Return those in the sources that have been added or found so far."""
        entries, note = self._entries.get(name, ()), self._index.derived.note
        note(EVERY_SOURCE, Inquiry(Topic.DEFINES, name))
        for source, definition in entries[self._noted.get(name, 0) :]:
            note(source.path, inquiry_about(definition))
        self._noted[name] = len(entries)
        return entries

    def search(self, names: Set[str]) -> None:
        """Add every source that may define any of some names."""
        if fresh := set(names) - self._searched:
            self.add(self._words.sift(fresh, list(self._unread)))
            self._searched |= fresh

    def add(self, sources: Iterable[Node]) -> None:
        """Index some files, or rather those of them that are the project's sources."""
        fresh = [node for node in sources if node not in self._names and self._counts(node)]
        scanner = self._index.scanner
        scanner.scan(fresh)
        for source in fresh:
            definitions = defined_in(source, scanner.symbols(source))
            self._unread.pop(source, None)
            self._names[source] = [definition.name for definition in definitions]
            for definition in definitions:
                self._entries[definition.name].append((source, definition))

    def refresh(self, source: Node) -> None:
        """Read a source again, which has been edited."""
        for name in self._names.pop(source, ()):
            self._noted.pop(name, None)
            self._entries[name] = [entry for entry in self._entries[name] if entry[0] is not source]
        self.add([source])

    def _counts(self, node: Node) -> bool:
        is_ours = node.origin is Origin.OWN or self._index.graph.project.is_insisted_on(node.path)
        return is_ours and not node.is_header

    @cached_property
    def _unread(self) -> dict[Node, None]:
        return dict.fromkeys(filter(self._counts, self._index.graph.files.values()))


def defined_in(source: Node, symbols: Symbols) -> list[Declaration]:
    definitions = (each for each in symbols.declarations if is_external_definition(each, source))
    return [replace(definition, position=0) for definition in definitions]


def inquiry_about(definition: Declaration) -> Inquiry:
    return Inquiry(Topic.DEFINES, definition.name, repr(definition))
