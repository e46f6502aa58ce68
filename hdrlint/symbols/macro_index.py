"""The definitions of each macro name, in the headers that have been asked for."""

from bisect import insort
from collections.abc import Set

from hdrlint.preprocessor.nodes import Mask, Node
from hdrlint.preprocessor.numbering import Numbering
from hdrlint.preprocessor.records import Macro

Definition = tuple[Node, Macro]


class MacroIndex:
    def __init__(self, numbering: Numbering) -> None:
        self.definitions: dict[str, list[Definition]] = {}
        self.size = 0
        self._numbering = numbering
        self._covered: Mask = 0

    def cover(self, mask: Mask) -> None:
        """Add the macros of some headers. Those of one name stay in the order of their headers."""
        if not (fresh := mask & ~self._covered):
            return
        self._covered |= fresh
        definitions = self.definitions
        for node in self._numbering.nodes(fresh):
            self.size += node.outline.macro_count
            for macro in node.outline.macros:
                if macro.body is None:
                    continue
                if macro.name in definitions:
                    insort(definitions[macro.name], (node, macro), key=_bit)
                else:
                    definitions[macro.name] = [(node, macro)]

    def within(self, name: str, mask: Mask) -> list[Definition]:
        self.cover(mask)
        return self.covered_within(name, mask)

    def covered_within(self, name: str, mask: Mask) -> list[Definition]:
        return [entry for entry in self.definitions.get(name, ()) if entry[0].bit & mask]

    def forget(self) -> None:
        for node in self._numbering.nodes(self._covered):
            node.outline.release()
        self.definitions.clear()
        self.size = self._covered = 0


class MacroView:
    """The definitions that one file has in sight, its own too."""

    def __init__(self, index: MacroIndex, node: Node, mask: Mask) -> None:
        self._index = index
        self._mask = mask | node.bit
        index.cover(self._mask)
        self._own: dict[str, list[Definition]] = {}  # of a source, which no index holds
        for macro in () if node.bit else node.outline.macros:
            if macro.body is not None:
                self._own.setdefault(macro.name, []).append((node, macro))

    def __getitem__(self, name: str) -> list[Definition]:
        index = self._index
        found = index.covered_within(name, self._mask) if name in index.definitions else []
        return found + self._own[name] if name in self._own else found

    def candidates(self, names: Set[str]) -> set[str]:
        """Sift names in bulk. Those that are left may still have no definition in sight."""
        return self._index.definitions.keys() & names | self._own.keys() & names


def _bit(definition: Definition) -> Mask:
    return definition[0].bit
