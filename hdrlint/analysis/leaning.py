"""Headers that compile only because of what their includers have included before them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cache, lru_cache

from hdrlint.analysis.effects import Effect, only_sets_switches
from hdrlint.analysis.exports import Exports
from hdrlint.analysis.facts import FactBase
from hdrlint.analysis.unspelled import type_words
from hdrlint.analysis.wants import Want
from hdrlint.preprocessor.nodes import Edge, Mask, Node
from hdrlint.preprocessor.reach import mask_of
from hdrlint.symbols.records import Kind

_FEW_ASKERS = 12
_MANY_INCLUDERS = 50
_OPTIONAL_TEST = re.compile(r"__has_include|HA(?:VE|S)_\w+_H\b")


class Leaning:
    def __init__(self, facts: FactBase, exports: Exports) -> None:
        self._exports = exports
        self._facts = facts
        self._graph = facts.graph
        self._reach = facts.graph.reach
        self._askers: dict[str, list[Node]] = defaultdict(list)
        self._asked: dict[Node, tuple[str, ...]] = {}
        self._callers: dict[str, Mask] = defaultdict(int)
        self._library_leans: dict[Node, list[Want]] = {}
        self._asking: Mask = 0
        self._library_leaners: Mask = 0
        self._library_testers: Mask = 0
        self._indexed: Mask = 0
        self._classified: Mask = 0
        self._configuring: Mask = 0
        self._switches: Mask = 0
        self._includers: dict[Node, Mask] = {}
        self._offered = lru_cache(maxsize=1 << 10)(self._find_offered)
        self.stands_alone = cache(_stands_alone)
        self._borrowers: dict[Node, tuple[Mask, Mask]] = {}  # and the headers looked at

    def settings(self, within: Mask) -> tuple[Mask, Mask]:
        """Return the headers that configure what follows them, and those that only set switches."""
        for node in self._graph.nodes(within & ~self._classified):
            self._classified |= node.bit
            if node.path and self._facts.effects[node] is Effect.CONFIGURES:
                self._configuring |= node.bit
            if node.path and only_sets_switches(node):
                self._switches |= node.bit
        return self._configuring & within, self._switches & within

    def entries(self, header: Node, within: Mask) -> list[Edge]:
        """Return the includes of a header that stand in some other headers."""
        if len(header.includers) < _MANY_INCLUDERS:
            return [edge for edge in header.includers if edge.source.bit & within]
        if header not in self._includers:
            self._includers[header] = mask_of(edge.source for edge in header.includers)
        includers = self._graph.nodes(self._includers[header] & within)
        return [edge for node in includers for edge in node.edges if edge.target is header]

    def loans(self, lenders: Mask, within: Mask) -> Iterator[tuple[Node, list[Node]]]:
        """Yield each of some headers whose names others use without including it, with those."""
        if lenders:
            self._index(within)
        for lender in self._graph.nodes(lenders) if self._asking & within else ():
            if borrowers := self._borrowers_of(lender, within):
                yield lender, self._graph.nodes(borrowers)

    def _borrowers_of(self, lender: Node, within: Mask) -> Mask:
        known, covered = self._borrowers.get(lender, (0, 0))
        if fresh := within & self._asking & ~covered:
            for node in self._suspects(lender, fresh):
                if not self._reach.always(node) & lender.bit and self.borrowed(node, lender):
                    known |= node.bit
            self._borrowers[lender] = known, covered | within
        return known & within

    def _suspects(self, lender: Node, among: Mask) -> list[Node]:
        """Return the headers that ask for any name that one declares."""
        declared = self._facts[lender].declared
        if among.bit_count() < _FEW_ASKERS:
            return [n for n in self._graph.nodes(among) if not declared.isdisjoint(self._asked[n])]
        askers = {node for name in declared & self._askers.keys() for node in self._askers[name]}
        return [node for node in askers if node.bit & among]

    def borrowed(self, borrower: Node, lender: Node) -> str:
        """Return a name that a header may be taking from one that it does not always include."""
        ours, theirs = self._facts[borrower], self._facts[lender]
        for name in sorted(ours.unmet & theirs.declared):
            if not self._includes_where_used(borrower, lender, name):
                return name
        if self.stands_alone(borrower):
            return ""
        for declaration in theirs.symbols.declarations:
            name = declaration.name
            if declaration.kind is Kind.CLASS and name in ours.incomplete:
                is_accessed = not ours.unspelled.members.isdisjoint(declaration.members or ())
                if is_accessed or ours.incomplete[name]:
                    return name
        return ""

    def is_called_by_templates(self, lender: Node, within: Mask, gone: Mask) -> bool:
        """Whether a header overloads a function that others call, for a class that stays."""
        self._index(within)
        facts = self._facts[lender]
        for declaration in facts.symbols.declarations:
            if (
                declaration.kind is Kind.FUNCTION
                and self._callers.get(declaration.name, 0) & within
            ):
                owners = facts.owners(type_words(declaration.signature.partition("@")[2]))
                if owners and not owners & gone:
                    return True
        return False

    def completes_templates(self, lender: Node, within: Mask, members: Set[str]) -> bool:
        """Whether a header has the body of a class that templates use. It may come after them."""
        self._index(within)
        for declaration in self._facts[lender].symbols.declarations:
            name, own_members = declaration.name, declaration.members or ()
            askers = self._askers.get(name, ()) if own_members else ()
            for asker in (node for node in askers if node.bit & within):
                facts = self._facts[asker]
                is_accessed = not (members | facts.symbols.members).isdisjoint(own_members)
                if is_accessed and facts.has_templates and name in facts.incomplete:
                    return True
        return False

    def library_tests(self, within: Mask) -> Iterator[tuple[Node, Want]]:
        """Yield the library macros that headers test, as in `#ifndef PATH_MAX`, but lack."""
        self._index(within)
        for node in self._graph.nodes(self._library_testers & within):
            for want in self._open_tests(node):
                yield node, want

    def _open_tests(self, node: Node) -> list[Want]:
        wants = self._facts[node].wants.tested
        reached = self._reach.maybe(node)
        return [w for w in wants if w.providers & self._facts.system and not w.providers & reached]

    def library_leans(self, within: Mask) -> Iterator[tuple[Node, Want]]:
        """Yield the standard names that headers use without including a provider."""
        self._index(within)
        for node in self._graph.nodes(self._library_leaners & within):
            for want in self._library_leans[node]:
                yield node, want

    def _includes_where_used(self, node: Node, lender: Node, name: str) -> bool:
        """Whether a header reaches a lender itself, or leaves the choice of one to a facade."""
        if self._offered(node) & lender.bit:
            return True
        optional = (edge for edge in node.edges if edge.target is lender and edge.condition)
        if any(_OPTIONAL_TEST.search(test) for edge in optional for test in edge.condition):
            return True
        if not self._reach.maybe(node) & lender.bit:
            return False
        uses = self._facts[node].symbols.uses
        given = {use.condition for use in uses if use.name.rpartition("::")[2] == name}
        return all(self._reach.assures(node.edges, lender.bit, c + node.ambient) for c in given)

    def _find_offered(self, node: Node) -> Mask:
        """Return all that is provided by the headers that one always reaches."""
        offered = self._reach.always(node)
        for facade in self._graph.nodes(offered):
            if facade.edges:
                offered |= self._exports.provided_by(facade)
        return offered

    def _index(self, mask: Mask) -> None:
        fresh = mask & ~self._indexed
        self._indexed |= fresh
        for node in self._graph.nodes(fresh) if fresh else ():
            if not node.path or node.is_opaque:
                continue
            facts = self._facts[node]
            names = self._asked[node] = tuple(facts.unmet | facts.incomplete.keys())
            for name in names:
                self._askers[name].append(node)
            self._asking |= node.bit if names else 0
            if self._open_tests(node):
                self._library_testers |= node.bit
            for name in facts.open_calls:
                self._callers[name] |= node.bit
            if not self.stands_alone(node) and (leans := self._unprovided(node)):
                self._library_leans[node] = leans
                self._library_leaners |= node.bit

    def _unprovided(self, node: Node) -> list[Want]:
        reach = self._reach
        always, maybe = reach.always(node), reach.maybe(node)
        return [
            want
            for want in self._facts[node].wants.of_library
            if not (want.providers & always or self._facts.is_ubiquitous(want, always))
            # A platform's header under any condition is taken to be under the right one.
            and (want.is_standard or not want.providers & maybe)
            and not reach.assures(node.edges, want.providers, want.condition + node.ambient)
        ]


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
