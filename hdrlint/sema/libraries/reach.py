"""The library headers that one file reaches, and what it needs of their libraries."""

from collections.abc import Callable
from functools import cached_property, partial, reduce
from operator import or_

from hdrlint.base.memo import Memo
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.libraries.records import Parts
from hdrlint.libraries.table import LibraryHeader, Table
from hdrlint.scanner.records import Use
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.libraries.uses import LibraryUses
from hdrlint.sema.libraries.vocabulary import Vocabulary


class Libraries:
    def __init__(self, file: FileFacts) -> None:
        self._file = file
        self._graph = graph = file.index.graph
        self.uses = Memo[Table, LibraryUses](partial(LibraryUses, Vocabulary(file)))
        self._reached = graph.nodes(file.reach & graph.mask_where(is_of_library))
        self.tables: dict[Table, list[tuple[Node, LibraryHeader]]] = {}
        for node in self._reached:
            for header in node.library:
                self.tables.setdefault(header.table, []).append((node, header))

    def headers(self, table: Table) -> list[tuple[Node, LibraryHeader]]:
        return self.tables.get(table, [])

    def provided_by(self, table: Table, nodes: Mask) -> Parts:
        return reduce(or_, (h.provided for node, h in self.headers(table) if node.bit & nodes), 0)

    def always_bringing(self, node: Node) -> Mask:
        """Return the headers in reach that bring another's content, by each of their tables."""
        content = {header.table: header.content for header in node.library}
        return mask_of(
            other
            for other in self._reached
            if all(header.always & content.get(header.table, 0) for header in other.library)
        )

    def bringing(
        self, table: Table, wanted: Parts, parts: Callable[[LibraryHeader], Parts]
    ) -> Mask:
        """Return the headers in reach of which some set of parts has any that is wanted."""
        return mask_of(node for node, header in self.headers(table) if parts(header) & wanted)

    def may_need(self, spelling: str) -> bool:
        """Whether the file needs any of a header that one library includes of another."""
        headers = filter(None, (table.header(spelling) for table in self._in_sight))
        return any(self.uses[header.table].first_in(header.maybe) for header in headers)

    def may_inherit(self, use: Use) -> bool:
        """Whether `raise()` in a class may call a member of a library's base."""
        has_base = "::" not in use.name and self._file.lookup.view(use.scope).has_unknown_base
        return has_base and any(self.uses[table].has_member(use.name) for table in self._in_sight)

    def explains(self, written: str) -> bool:
        return any(self.uses[table].explains(written) for table in self._in_sight)

    @cached_property
    def unknown_uses(self) -> list[Use]:
        """Return the uses that neither the project nor any table explains."""
        file = self._file
        if not self._in_sight:
            return file.unknown_uses
        # The body of `TEST_F(Fixture, Name)` is in a class that only the macro names.
        named = (each for word in file.symbols.mentions for _, each in file.lookup.visible(word))
        own = {member for each in named for member in each.members or ()}
        own.update(name.removeprefix('operator""') for name in file.declarations_of)
        return [u for u in file.unknown_uses if u.name not in own and not self.explains(u.name)]

    @cached_property
    def _in_sight(self) -> list[Table]:
        """A header may rely on its includer, so what that reaches counts too."""
        graph = self._graph
        theirs = graph.context(self._file.node) & graph.mask_where(is_of_library)
        tables = (header.table for node in graph.nodes(theirs) for header in node.library)
        return list(dict.fromkeys([*self.tables, *tables]))


def is_of_library(node: Node) -> bool:
    return bool(node.library)
