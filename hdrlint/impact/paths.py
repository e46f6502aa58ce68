"""Whether a header that leans on another gets it from the headers that include it."""

from functools import cache, lru_cache

from msgspec import Struct

from hdrlint.base import limits, tuning
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import Reach, mask_of
from hdrlint.impact.implicit_deps import ImplicitDependencies
from hdrlint.preprocessor.conditions import ALWAYS, Condition, implies
from hdrlint.sema.project_facts import ProjectFacts


class IncludeSubtree(Struct, frozen=True, cache_hash=True):
    """What one include leads to. All the files with that include share the answers about it."""

    view: Reach
    top: Node
    headers: Mask
    shortened: Mask  # those of them that have lost an include
    is_macro_test: bool = False  # the loan is a tested macro, so compiling alone proves nothing
    given: Condition = ALWAYS  # the configurations that are asked about


class OrderProver:
    def __init__(self, facts: ProjectFacts, implicit: ImplicitDependencies) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._stands_alone = implicit.stands_alone
        self._includers = cache(lambda header: mask_of(edge.source for edge in header.includers))
        self.precedes_on_all_paths = lru_cache(maxsize=1 << 14)(self._precedes_on_all_paths)

    def _precedes_on_all_paths(self, below: IncludeSubtree, header: Node, providers: Mask) -> bool:
        """Whether a lender comes before a header on every way to it."""
        view = below.view
        if not providers & view.maybe(below.top):
            return False
        # It may include a lender itself, or be about to once its own finding is fixed.
        added = (
            e for e in view.edges(header) if e.target.bit & providers and e not in header.edges
        )
        if view.always(header) & providers or any(map(self._covers_uses, added)):
            return True
        return self._precedes(below, providers, header, below.headers, 0)

    def _covers_uses(self, edge: Edge) -> bool:
        """Whether an include is read wherever its file uses something of it."""
        return not edge.condition or all(
            implies(requirement.condition + edge.source.platform_condition, edge.condition)
            for requirement in self._facts.requirements[edge.source].all
            if requirement.providers & edge.target.bit
        )

    def _precedes(
        self, below: IncludeSubtree, providers: Mask, header: Node, within: Mask, depth: int
    ) -> bool:
        view = below.view
        if header.bit & providers:
            return True
        behind = view.maybe(header)
        is_whole = behind & providers and not behind & below.shortened
        if is_whole and not below.is_macro_test and self._stands_alone(header):
            return True
        if header is below.top or depth > limits.INCLUDER_DEPTH:
            return False
        for entry in self._entries(header, within):
            includer, position = entry.source, entry.include.position
            above = [edge for edge in view.edges(includer) if edge.include.position < position]
            if not (
                view.assures(
                    above, providers, entry.condition + header.platform_condition + below.given
                )
                or self._precedes(below, providers, includer, within & ~header.bit, depth + 1)
            ):
                return False
        return True

    def _entries(self, header: Node, within: Mask) -> list[Edge]:
        """Return the includes of a header that stand in some other headers."""
        if len(header.includers) < tuning.MANY_INCLUDERS:
            return [edge for edge in header.includers if edge.source.bit & within]
        includers = self._graph.nodes(self._includers(header) & within)
        return [edge for node in includers for edge in node.edges if edge.target is header]
