"""Includes that a file has and does not need."""

from collections.abc import Sequence

from hdrlint.analysis.breakage import Breakage
from hdrlint.analysis.effects import Effect
from hdrlint.analysis.exports import Exports
from hdrlint.analysis.facts import FactBase
from hdrlint.analysis.gaps import Gap
from hdrlint.analysis.needs import Strength
from hdrlint.preprocessor.nodes import Edge, Mask, Node
from hdrlint.symbols.records import Form

# Precompiled headers, by their customary names.
_PRECOMPILED = ("stdafx", "pch", "precomp", "precompiled", "precompiled_header", "stdinc")


def is_precompiled(node: Node) -> bool:
    stem = node.name.rpartition("/")[2].partition(".")[0].lower()
    return stem in _PRECOMPILED or stem.endswith(("_pch", "-pch"))


class IdleFinder:
    def __init__(self, facts: FactBase, exports: Exports, breakage: Breakage, node: Node) -> None:
        self._base = facts
        self._facts = facts[node]
        self._exports = exports
        self._breakage = breakage
        self._node = node

    def idle(self, own_headers: Sequence[Edge], gaps: Sequence[Gap]) -> list[Edge]:
        """Return the includes that can all go together, once the gaps are filled."""
        provided = self._exports.provided_by
        named = self._named()
        candidates = [
            edge
            for edge in self._node.edges
            if not provided(edge.target) & named and edge not in own_headers and self._may_go(edge)
        ]
        if candidates:
            implied = 0
            for want in self._facts.implied_wants:
                implied |= want.providers if want.strength is Strength.IMPLIED else 0
            candidates = [edge for edge in candidates if not provided(edge.target) & implied]
        return self._dispensable(candidates, gaps)

    def _named(self) -> Mask:
        """Return the headers that provide something that the file names."""
        direct = 0
        for edge in self._node.edges:
            direct |= self._exports.provided_by(edge.target)
        named = 0
        for need in self._facts.resolution.needs:
            if need.strength > Strength.POSSIBLE:
                named |= need.providers
                if not need.is_own and not need.providers & direct:
                    named |= need.declarers
            for spelling in self._exports.mappings.symbols.get(need.symbol, ()):
                named |= self._exports.named(spelling, self._node).bit
        return named

    def _may_go(self, edge: Edge) -> bool:
        target, include = edge.target, edge.include
        if target.is_opaque or edge.is_guess or edge.is_forced or target is self._node:
            return False
        if self._exports.kind(edge) or include.line in self._facts.marks.kept:
            return False
        if include.position in self._facts.symbols.enclosed_includes or is_precompiled(target):
            return False
        if not target.path:
            return True
        target_facts = self._base[target]
        if target_facts.effect is not Effect.NONE or not target.is_header:
            return False
        # `#define STB_IMPLEMENTATION` before it, or `#define NDEBUG`: it is included to be read.
        settings = {m.name for m in self._node.outline.macros if m.position < include.position}
        return settings.isdisjoint(u.name for u in target_facts.symbols.uses if u.form is Form.TEST)

    def _dispensable(self, candidates: list[Edge], gaps: Sequence[Gap]) -> list[Edge]:
        """Drop from the candidates each include whose loss something would notice."""
        node, reach = self._node, self._base.graph.reach
        reported = {need.symbol for gap in gaps for need in gap.needs}
        supplied = 0
        for gap in gaps:
            supplied |= reach.maybe(gap.header)
        while candidates:
            after = reach.with_edges({node: [e for e in node.edges if e not in candidates]})
            for broken in self._breakage.after_removing(node, after, candidates):
                want = broken.want
                if not broken.is_evident or (broken.file is not node and want):
                    continue
                if (want and want.symbol in reported) or not broken.lost & ~supplied:
                    continue
                culprits = [e for e in candidates if reach.maybe(e.target) & broken.lost]
                direct = [edge for edge in culprits if edge.target.bit & broken.lost]
                candidates.remove((direct or culprits or candidates)[0])
                break
            else:
                break
        return candidates
