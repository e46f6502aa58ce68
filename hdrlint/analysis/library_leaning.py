"""Headers that take the standard library's names from what their includers have included."""

from collections.abc import Callable, Iterator

from hdrlint.analysis.factbase import FactBase, Visits
from hdrlint.analysis.leaning import Leaning
from hdrlint.analysis.wants import Want
from hdrlint.preprocessor.nodes import Mask, Node


class LibraryLeaning:
    def __init__(self, facts: FactBase, leaning: Leaning) -> None:
        self._facts = facts
        self._reach = facts.graph.reach
        self._stands_alone = leaning.stands_alone
        # `#ifndef PATH_MAX` with no <limits.h>, and `size_t` with no <stddef.h>.
        self.tests = _WantsByHeader(facts, self._open_tests)
        self.uses = _WantsByHeader(facts, self._unprovided)

    def _open_tests(self, node: Node) -> list[Want]:
        if not node.outline.branches:
            return []
        system, reached = self._facts.system, self._reach.maybe(node)
        wants = self._facts[node].wants.tested
        return [want for want in wants if want.providers & system and not want.providers & reached]

    def _unprovided(self, node: Node) -> list[Want]:
        reach = self._reach
        always, maybe = reach.always(node), reach.maybe(node)
        return [
            want
            for want in (() if self._stands_alone(node) else self._facts[node].wants.of_library)
            if not (want.providers & always or self._facts.is_ubiquitous(want, always))
            # A platform's header under any condition is taken to be under the right one.
            and (want.is_standard or not want.providers & maybe)
            and not reach.assures(node.edges, want.providers, want.condition + node.ambient)
        ]


class _WantsByHeader:
    """Few headers have any, so a mask says which."""

    def __init__(self, facts: FactBase, find: Callable[[Node], list[Want]]) -> None:
        self._graph = facts.graph
        self._find = find
        self._visits = Visits(facts.graph)
        self._wants: dict[Node, list[Want]] = {}
        self._wanting: Mask = 0

    def within(self, mask: Mask) -> Iterator[tuple[Node, Want]]:
        for node in self._visits.fresh(mask):
            if wants := self._find(node):
                self._wants[node] = wants
                self._wanting |= node.bit
        for node in self._graph.nodes(self._wanting & mask):
            for want in self._wants[node]:
                yield node, want
