"""Whether a header that leans on another gets it from the headers that include it."""

from functools import cache, lru_cache

from msgspec import Struct

from hdrlint.analysis.factbase import FactBase
from hdrlint.analysis.leaning import Leaning
from hdrlint.preprocessor.conditions import ALWAYS, Condition, implies
from hdrlint.preprocessor.nodes import Edge, Mask, Node
from hdrlint.preprocessor.reach import Reach, mask_of

_DEEPEST = 8
_MANY_INCLUDERS = 50


class Below(Struct, frozen=True, cache_hash=True):
    """What one include leads to. All the files with that include share the answers about it."""

    view: Reach
    top: Node
    headers: Mask
    shortened: Mask  # those of them that have lost an include
    is_heeding: bool = False  # the loan is a tested macro, so compiling alone proves nothing
    given: Condition = ALWAYS  # the configurations that are asked about


class Serving:
    def __init__(self, facts: FactBase, leaning: Leaning) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._stands_alone = leaning.stands_alone
        self._includers = cache(lambda header: mask_of(edge.source for edge in header.includers))
        self.serves = lru_cache(maxsize=1 << 14)(self._serves)

    def _serves(self, below: Below, header: Node, lenders: Mask) -> bool:
        """Whether a lender comes before a header on every way to it."""
        view = below.view
        if not lenders & view.maybe(below.top):
            return False
        # It may include a lender itself, or be about to once its own finding is fixed.
        added = (e for e in view.edges(header) if e.target.bit & lenders and e not in header.edges)
        if view.always(header) & lenders or any(map(self._covers_uses, added)):
            return True
        return self._precedes(below, lenders, header, below.headers, 0)

    def _covers_uses(self, edge: Edge) -> bool:
        """Whether an include is read wherever its file uses something of it."""
        return not edge.condition or all(
            implies(want.condition + edge.source.ambient, edge.condition)
            for want in self._facts[edge.source].wants.all
            if want.providers & edge.target.bit
        )

    def _precedes(
        self, below: Below, lenders: Mask, header: Node, within: Mask, depth: int
    ) -> bool:
        view = below.view
        if header.bit & lenders:
            return True
        behind = view.maybe(header)
        is_whole = behind & lenders and not behind & below.shortened
        if is_whole and not below.is_heeding and self._stands_alone(header):
            return True
        if header is below.top or depth > _DEEPEST:
            return False
        for entry in self._entries(header, within):
            includer, position = entry.source, entry.include.position
            above = [edge for edge in view.edges(includer) if edge.include.position < position]
            if not (
                view.assures(above, lenders, entry.condition + header.ambient + below.given)
                or self._precedes(below, lenders, includer, within & ~header.bit, depth + 1)
            ):
                return False
        return True

    def _entries(self, header: Node, within: Mask) -> list[Edge]:
        """Return the includes of a header that stand in some other headers."""
        if len(header.includers) < _MANY_INCLUDERS:
            return [edge for edge in header.includers if edge.source.bit & within]
        includers = self._graph.nodes(self._includers(header) & within)
        return [edge for node in includers for edge in node.edges if edge.target is header]
