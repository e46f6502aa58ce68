"""Includes that a file has and does not need."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from hdrlint import stdlib
from hdrlint.analysis.breakage import Break, Breakage
from hdrlint.analysis.effects import Effect, describes_options
from hdrlint.analysis.exports import THIRD_PARTY, Exports
from hdrlint.analysis.factbase import FactBase
from hdrlint.analysis.gaps import Gap
from hdrlint.analysis.needs import Need, Strength
from hdrlint.preprocessor.nodes import Edge, Mask, Node
from hdrlint.project.project import Origin
from hdrlint.symbols.records import Form

# Precompiled headers, by their customary names.
_PRECOMPILED = ("stdafx", "pch", "precomp", "precompiled", "precompiled_header", "stdinc")


def is_precompiled(node: Node) -> bool:
    stem = node.basename.partition(".")[0].lower()
    return stem in _PRECOMPILED or stem.endswith(("_pch", "-pch"))


class IdleFinder:
    def __init__(self, facts: FactBase, exports: Exports, breakage: Breakage, node: Node) -> None:
        self._base = facts
        self._facts = facts[node]
        self._exports = exports
        self._breakage = breakage
        self._node = node
        self._offers = {edge: exports.provided_by(edge.target) for edge in node.edges}

    def idle(self, own_headers: Sequence[Edge], gaps: Sequence[Gap]) -> list[Edge]:
        """Return the includes that can all go together, once the gaps are filled."""
        named = self.named(own_headers)
        candidates = [edge for edge in self._node.edges if edge not in named and self._may_go(edge)]
        if candidates:
            offered = reduce(or_, (self._offers[edge] for edge in candidates))
            wants = (w for w in self._facts.wants.implied if w.strength is Strength.IMPLIED)
            implied = {want.providers for want in wants if want.providers & offered}
            unmet = (providers for providers in implied if not self._is_met(providers, named))
            kept = {edge for providers in unmet for edge in self._suppliers(providers)}
            candidates = [edge for edge in candidates if edge not in kept]
        return self._dispensable(candidates, gaps)

    def named(self, own_headers: Sequence[Edge]) -> set[Edge]:
        """Return the includes that provide something that the file names."""
        offered = reduce(or_, self._offers.values(), 0)
        wanted: set[Mask] = set()
        choices: dict[Mask, Need] = {}
        for need in self._facts.resolution.needs:
            if need.strength is Strength.POSSIBLE:
                continue
            if need.library and need.providers & offered and not (need.entries or need.macros):
                choices.setdefault(need.providers, need)
            elif need.is_own or need.providers & offered:
                wanted.add(need.providers)
            else:
                wanted.add(need.providers | need.declarers)
            mapped = self._exports.mappings.symbols.get(need.symbol, ())
            wanted.update(self._exports.named(spelling, self._node).bit for spelling in mapped)
        named = set(own_headers)
        for providers in wanted:
            named.update(self._suppliers(providers))
        # `NULL` has a dozen homes. It keeps the best one, and another only if it has no other.
        for providers in sorted(choices, key=int.bit_count):
            named.update(self._best_homes(choices[providers], named))
        return named

    def _suppliers(self, providers: Mask) -> list[Edge]:
        """Return the includes to keep for a name. An umbrella yields to the part itself, and of a
        library's headers, which all lead to its basics, only the nearest counts."""
        suppliers = [edge for edge, offer in self._offers.items() if offer & providers]
        sure = [edge for edge in suppliers if not edge.condition]
        if len(suppliers) < 2 or not sure:
            return suppliers
        nearest = self._base.graph.reach.route(sure, providers)
        return [
            edge
            for edge in suppliers
            if edge.target.bit & providers
            or edge in nearest
            or not (
                edge.target.origin in THIRD_PARTY
                or (len(nearest) == 1 and self._exports.is_umbrella(edge.target))
            )
        ]

    def _best_homes(self, need: Need, named: set[Edge]) -> list[Edge]:
        assert need.library
        homes = [edge for edge, offer in self._offers.items() if offer & need.providers]
        ranking = need.library.providers
        best = self._base.masks.of(ranking[:1])
        if (first := stdlib.header(ranking[0])) and first.twin in ranking:
            best |= self._base.masks.of((first.twin,))
        first_rate = [edge for edge in homes if edge.target.bit & best]
        if any(edge in named and not edge.condition for edge in homes):
            return first_rate
        sure = [edge for edge in first_rate or homes if not edge.condition and edge.target.system]
        ranked = sorted(sure, key=lambda edge: ranking.index(edge.target.name))
        return first_rate + ranked[:1] if ranked else homes

    def _is_met(self, providers: Mask, named: set[Edge]) -> bool:
        """Whether one of several equal providers is already kept for another reason."""
        return providers.bit_count() > 1 and any(
            edge.target.bit & providers and not edge.condition for edge in named
        )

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
        if self._base.effects[target] is not Effect.NONE or not target.is_header:
            return False
        if target.outline.switched_off or (
            target.origin is Origin.GENERATED and describes_options(target)
        ):
            return False
        # `#define STB_IMPLEMENTATION` before it, or `#define NDEBUG`: it is included to be read.
        settings = {m.name for m in self._node.outline.macros if m.position < include.position}
        uses = self._base[target].symbols.uses if settings else ()
        return settings.isdisjoint(use.name for use in uses if use.form is Form.TEST)

    def _dispensable(self, candidates: list[Edge], gaps: Sequence[Gap]) -> list[Edge]:
        """Drop from the candidates each include whose loss something would notice."""
        node, reach = self._node, self._base.graph.reach
        while candidates:
            after = reach.with_edges({node: [e for e in node.edges if e not in candidates]})
            breaks = self._breakage.after_removing(node, after, candidates)
            broken = next((each for each in breaks if not self._is_tolerable(each, gaps)), None)
            if broken is None:
                break
            culprits = [edge for edge in candidates if reach.maybe(edge.target) & broken.lost]
            direct = [edge for edge in culprits if edge.target.bit & broken.lost]
            candidates.remove((direct or culprits or candidates)[0])
        return candidates

    def _is_tolerable(self, broken: Break, gaps: Sequence[Gap]) -> bool:
        """Whether an include is unused in spite of a break: one that another include should mend,
        or a mere doubt, which only makes the fix unsafe."""
        want = broken.want
        if want is None:
            return not broken.is_evident
        if broken.file is not self._node or (
            want.is_standard and want.strength is Strength.SPELLED
        ):
            return True
        always = self._base.graph.reach.always
        supplied = reduce(or_, (always(gap.header) for gap in gaps), 0)
        reported = (need.symbol for gap in gaps for need in gap.needs)
        return not broken.lost & ~supplied or want.symbol in reported
