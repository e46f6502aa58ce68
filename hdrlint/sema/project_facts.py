"""The facts of all files, and which headers have no text to take facts from."""

from functools import cached_property

from hdrlint.base.memo import Memo
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Mask, Node
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.index import SymbolIndex
from hdrlint.sema.references import StdlibMasks
from hdrlint.sema.requirements import Requirements
from hdrlint.sema.word_index import WordIndex
from hdrlint.stdlib.traits import is_hosted


class Visits:
    """Hands each readable header out once, to an index that grows as it is asked."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._visited: Mask = 0

    def fresh(self, mask: Mask) -> list[Node]:
        if not (fresh := mask & ~self._visited):
            return []
        self._visited |= fresh
        return [
            node for node in self._graph.nodes(fresh) if node.kind.has_text and not node.is_opaque
        ]


class ProjectFacts(Memo[Node, FileFacts]):
    """The facts of every file that has been asked about."""

    def __init__(self, index: SymbolIndex) -> None:
        super().__init__(lambda node: FileFacts(index, self.masks, node))
        self.index = index
        self.graph = index.graph
        self.words = WordIndex(index)
        self.masks = StdlibMasks(index)
        self.requirements: Memo[Node, Requirements] = Memo(
            lambda node: Requirements(self[node], self.masks)
        )

    def forget(self, node: Node) -> None:
        self.pop(node, None)
        self.requirements.pop(node, None)

    @cached_property
    def system(self) -> Mask:
        """Return the system headers that some file includes."""
        return self.graph.mask_where(_is_included_system_header)

    @property
    def opaque(self) -> Mask:
        return self._never_read | self.index.refused

    @property
    def unread(self) -> Mask:
        """Return the headers whose text is not known: the system's, and the opaque ones."""
        return self.system | self.opaque

    @property
    def hosted(self) -> Mask:
        return self.graph.mask_where(_is_hosted)

    @cached_property
    def _never_read(self) -> Mask:
        return self.graph.mask_where(lambda node: node.is_opaque)


def _is_included_system_header(node: Node) -> bool:
    return bool(node.system and node.includers)


def _is_hosted(node: Node) -> bool:
    return node.system is not None and is_hosted(node.system)
