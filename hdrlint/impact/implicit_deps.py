"""Headers that compile only because of what their includers have included before them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from hdrlint.base import tuning
from hdrlint.graph.model import Mask, Node
from hdrlint.headers.exports import Exports
from hdrlint.scanner.records import Kind
from hdrlint.sema.project_facts import ProjectFacts, Visits

_OPTIONAL_TEST = re.compile(r"__has_include|HA(?:VE|S)_\w+_H\b")


class ImplicitDependencies:
    def __init__(self, facts: ProjectFacts, exports: Exports) -> None:
        self._exports = exports
        self._facts = facts
        self._graph = facts.graph
        self._reach = facts.graph.reach
        self._visits = Visits(facts.graph)
        self._asked: dict[Node, tuple[str, ...]] = {}  # the names that each does not provide for
        self._askers: dict[str, list[Node]] = defaultdict(list)
        self._asking: Mask = 0
        self._dependents: dict[Node, tuple[Mask, Mask]] = {}  # and the headers looked at
        self._offered = lru_cache(maxsize=1 << 10)(self._find_offered)
        self.stands_alone = cache(_stands_alone)

    def dependencies(self, providers: Mask, within: Mask) -> Iterator[tuple[Node, list[Node]]]:
        """Yield each of some headers whose names others use without including it, with those."""
        if providers:
            self._index(within)
        for provider in self._graph.nodes(providers) if self._asking & within else ():
            if dependents := self._dependents_of(provider, within):
                yield provider, self._graph.nodes(dependents)

    def _dependents_of(self, provider: Node, within: Mask) -> Mask:
        known, covered = self._dependents.get(provider, (0, 0))
        if fresh := within & self._asking & ~covered:
            for node in self._suspects(provider, fresh):
                if not self._reach.always(node) & provider.bit and self.name_taken(node, provider):
                    known |= node.bit
            self._dependents[provider] = known, covered | within
        return known & within

    def _suspects(self, provider: Node, among: Mask) -> list[Node]:
        """Return the headers that ask for any name that one declares."""
        declared = self._facts[provider].declared
        if among.bit_count() < tuning.FEW_DEPENDENTS:
            return [n for n in self._graph.nodes(among) if not declared.isdisjoint(self._asked[n])]
        askers = {node for name in declared & self._askers.keys() for node in self._askers[name]}
        return [node for node in askers if node.bit & among]

    def name_taken(self, dependent: Node, provider: Node) -> str:
        """Return a name that a header may be taking from one that it does not always include."""
        ours, theirs = self._facts[dependent], self._facts[provider]
        for name in sorted(ours.unmet & theirs.declared):
            if not self._includes_where_used(dependent, provider, name):
                return name
        if self.stands_alone(dependent):
            return ""
        for declaration in theirs.symbols.declarations:
            name = declaration.name
            if declaration.kind is Kind.CLASS and name in ours.incomplete:
                is_accessed = not ours.implicit_uses.members.isdisjoint(declaration.members or ())
                if is_accessed or ours.incomplete[name]:
                    return name
        return ""

    def _includes_where_used(self, node: Node, provider: Node, name: str) -> bool:
        """Whether a header reaches a lender itself, or leaves the choice of one to a facade."""
        if self._offered(node) & provider.bit:
            return True
        optional = (edge for edge in node.edges if edge.target is provider and edge.condition)
        if any(_OPTIONAL_TEST.search(test) for edge in optional for test in edge.condition):
            return True
        if not self._reach.maybe(node) & provider.bit:
            return False
        uses = self._facts[node].symbols.uses
        given = {use.condition for use in uses if use.name.rpartition("::")[2] == name}
        return all(
            self._reach.assures(node.edges, provider.bit, c + node.platform_condition)
            for c in given
        )

    def _find_offered(self, node: Node) -> Mask:
        """Return all that is provided by the headers that one always reaches."""
        offered = self._reach.always(node)
        for facade in self._graph.nodes(offered):
            if facade.edges:
                offered |= self._exports.provided_by(facade)
        return offered

    def _index(self, mask: Mask) -> None:
        for node in self._visits.fresh(mask):
            facts = self._facts[node]
            names = self._asked[node] = tuple(facts.unmet | facts.incomplete.keys())
            self._asking |= node.bit if names else 0
            for name in names:
                self._askers[name].append(node)


def _stands_alone(node: Node) -> bool:
    """Whether some source reads a header first, which shows that it compiles alone."""
    leading, seen = [node], {node}
    for header in leading:
        for edge in header.includers:
            first = edge.source
            if edge is first.edges[0] and first not in seen and _opens_with_include(first):
                if not first.is_header:
                    return True
                seen.add(first)
                leading.append(first)
    return False


def _opens_with_include(node: Node) -> bool:
    first = node.edges[0]
    return not first.condition and first.include.line <= node.outline.code_line
