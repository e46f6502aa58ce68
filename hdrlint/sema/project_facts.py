"""The facts of all files, and the kinds of header that they add up to."""

from functools import cached_property

from hdrlint.base.memo import Memo
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Mask, Node
from hdrlint.headers.effects import Effect, effect_of, only_sets_switches
from hdrlint.impact.system_headers import UBIQUITOUS, is_hosted
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.index import SymbolIndex
from hdrlint.sema.references import StdlibMasks
from hdrlint.sema.requirements import Requirement
from hdrlint.sema.word_index import WordIndex


class Visits:
    """Hands each readable header out once, to an index that grows as it is asked."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._visited: Mask = 0

    def fresh(self, mask: Mask) -> list[Node]:
        if not (fresh := mask & ~self._visited):
            return []
        self._visited |= fresh
        return [node for node in self._graph.nodes(fresh) if node.path and not node.is_opaque]


class ProjectFacts(Memo[Node, FileFacts]):
    """The facts of every file that has been asked about."""

    def __init__(self, index: SymbolIndex) -> None:
        super().__init__(lambda node: FileFacts(index, self.masks, node))
        self.index = index
        self.graph = index.graph
        self.words = WordIndex(index)
        self.masks = StdlibMasks(index)
        self.effects = Memo(self._effect)  # these outlast the facts
        self._visits = Visits(self.graph)
        self._configuring: Mask = 0
        self._switches: Mask = 0

    def _effect(self, node: Node) -> Effect:
        return effect_of(node, self[node].symbols, self[node].iwyu)

    def settings(self, within: Mask) -> tuple[Mask, Mask]:
        """Return the headers that configure what follows them, and those that only set switches."""
        for node in self._visits.fresh(within):
            self._configuring |= node.bit if self.effects[node] is Effect.CONFIGURES else 0
            self._switches |= node.bit if only_sets_switches(node) else 0
        return self._configuring & within, self._switches & within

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
        return self.graph.mask_where(is_hosted)

    def is_ubiquitous(self, requirement: Requirement, always: Mask) -> bool:
        return requirement.symbol in UBIQUITOUS and bool(always & self.hosted)

    @cached_property
    def _never_read(self) -> Mask:
        return self.graph.mask_where(lambda node: node.is_opaque)


def _is_included_system_header(node: Node) -> bool:
    return bool(node.system and node.includers)
