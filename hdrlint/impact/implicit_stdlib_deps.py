"""Headers that take the standard library's names from what their includers have included."""

from collections.abc import Callable, Iterator

from hdrlint.graph.model import Mask, Node
from hdrlint.impact.implicit_deps import ImplicitDependencies
from hdrlint.sema.project_facts import ProjectFacts, Visits
from hdrlint.sema.requirements import Requirement


class ImplicitStdlibDependencies:
    def __init__(self, facts: ProjectFacts, implicit: ImplicitDependencies) -> None:
        self._facts = facts
        self._reach = facts.graph.reach
        self._stands_alone = implicit.stands_alone
        # `#ifndef PATH_MAX` with no <limits.h>, and `size_t` with no <stddef.h>.
        self.tests = _RequirementsByHeader(facts, self._open_tests)
        self.uses = _RequirementsByHeader(facts, self._unprovided)

    def _open_tests(self, node: Node) -> list[Requirement]:
        if not node.outline.branches:
            return []
        system, reached = self._facts.system, self._reach.maybe(node)
        requirements = self._facts.requirements[node].tested
        return [
            requirement
            for requirement in requirements
            if requirement.providers & system and not requirement.providers & reached
        ]

    def _unprovided(self, node: Node) -> list[Requirement]:
        reach = self._reach
        always, maybe = reach.always(node), reach.maybe(node)
        return [
            requirement
            for requirement in (
                () if self._stands_alone(node) else self._facts.requirements[node].of_stdlib
            )
            if not (
                requirement.providers & always or self._facts.is_ubiquitous(requirement, always)
            )
            # A platform's header under any condition is taken to be under the right one.
            and (requirement.is_standard or not requirement.providers & maybe)
            and not reach.assures(
                node.edges, requirement.providers, requirement.condition + node.platform_condition
            )
        ]


class _RequirementsByHeader:
    """Few headers have any, so a mask says which."""

    def __init__(self, facts: ProjectFacts, find: Callable[[Node], list[Requirement]]) -> None:
        self._graph = facts.graph
        self._find = find
        self._visits = Visits(facts.graph)
        self._requirements: dict[Node, list[Requirement]] = {}
        self._requiring: Mask = 0

    def within(self, mask: Mask) -> Iterator[tuple[Node, Requirement]]:
        for node in self._visits.fresh(mask):
            if requirements := self._find(node):
                self._requirements[node] = requirements
                self._requiring |= node.bit
        for node in self._graph.nodes(self._requiring & mask):
            for requirement in self._requirements[node]:
                yield node, requirement
