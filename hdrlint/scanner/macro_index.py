"""The definitions of each macro name, in the headers that have been asked for."""

from bisect import insort
from collections.abc import Set

from hdrlint.base.budget import Budget
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.numbering import Numbering
from hdrlint.preprocessor.records import Macro

Definition = tuple[Node, Macro]


class MacroIndex:
    """Tables of registers can hold millions of macros, so those stay out and are asked in turn."""

    def __init__(self, numbering: Numbering) -> None:
        self.definitions: dict[str, list[Definition]] = {}  # in the order of their headers
        self.size = 0
        self._numbering = numbering
        self._covered: Mask = 0
        self._table_budget = Budget()
        self._table_mask = numbering.mask_where(_is_table)
        self._tables = numbering.nodes(self._table_mask)

    def cover(self, mask: Mask) -> list[Node]:
        """Add the macros of some headers, and return the tables among them."""
        tables = mask & self._table_mask
        if fresh := (mask ^ tables) & ~self._covered:
            self._covered |= fresh
            for node in self._numbering.nodes(fresh):
                self._add(node)
        return self._numbering.nodes(tables)

    def forget(self) -> None:
        for node in self._numbering.nodes(self._covered):
            node.outline.release()
        self.definitions.clear()
        self.size = self._covered = 0

    def release_tables(self) -> list[Node]:
        """Pack the tables up again if they take too much room. Return those that were."""
        unpacked = [node for node in self._tables if node.outline.has_unpacked_macros]
        if not self._table_budget.is_spent(sum(node.outline.macro_count for node in unpacked)):
            return []
        for node in unpacked:
            node.outline.release()
        return unpacked

    def _add(self, node: Node) -> None:
        definitions = self.definitions
        self.size += node.outline.macro_count
        for macro in node.outline.macros:
            if macro.body is None or macro.is_temporary:
                continue
            if macro.name in definitions:
                insort(definitions[macro.name], (node, macro), key=_bit)
            else:
                definitions[macro.name] = [(node, macro)]


class MacroView:
    """The definitions in some headers, and all of one file's own if it is given."""

    def __init__(self, index: MacroIndex, mask: Mask, file: Node | None = None) -> None:
        self._definitions = index.definitions
        self._mask = mask | file.bit if file else mask
        own = (
            [file] if file and (file.outline.has_temporaries or not file.kind.is_includable) else []
        )
        if own and own[0].kind.is_includable:
            self._mask ^= own[0].bit
        self._others = index.cover(self._mask) + own  # files that the index does not hold whole

    def __getitem__(self, name: str) -> list[Definition]:
        found = []
        if name in self._definitions:
            mask = self._mask
            found = [entry for entry in self._definitions[name] if entry[0].bit & mask]
        for node in self._others:
            if name in (named := node.outline.definitions):
                found += [(node, macro) for macro in named[name]]
        return found

    def may_define(self, name: str) -> bool:
        return name in self._definitions or any(name in n.outline.definitions for n in self._others)

    def candidates(self, names: Set[str]) -> set[str]:
        """Sift names in bulk. Those that are left may still have no definition in sight."""
        found = self._definitions.keys() & names
        for node in self._others if names else ():
            found |= node.outline.definitions.keys() & names
        return found


def _is_table(node: Node) -> bool:
    return node.outline.is_table


def _bit(definition: Definition) -> Mask:
    return definition[0].bit
