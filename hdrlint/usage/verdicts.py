"""Includes that a file has and does not need."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from hdrlint import stdlib
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.headers.effects import Effect, describes_options
from hdrlint.headers.exports import THIRD_PARTY, Exports
from hdrlint.impact.check import Break, Impact
from hdrlint.project.project import Origin
from hdrlint.scanner.records import Form
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.sema.references import Reference, Strength
from hdrlint.usage.missing import MissingInclude

# Precompiled headers, by their customary names.
_PRECOMPILED = ("stdafx", "pch", "precomp", "precompiled", "precompiled_header", "stdinc")


def is_precompiled(node: Node) -> bool:
    stem = node.basename.partition(".")[0].lower()
    return stem in _PRECOMPILED or stem.endswith(("_pch", "-pch"))


class IdleFinder:
    def __init__(self, facts: ProjectFacts, exports: Exports, impact: Impact, node: Node) -> None:
        self._facts = facts
        self._file = facts[node]
        self._exports = exports
        self._breakage = impact
        self._node = node
        self._offers = {edge: exports.provided_by(edge.target) for edge in node.edges}

    def idle(
        self, own_headers: Sequence[Edge], missing_includes: Sequence[MissingInclude]
    ) -> list[Edge]:
        """Return the includes that can all go together, once the gaps are filled."""
        named = self.named(own_headers)
        candidates = [edge for edge in self._node.edges if edge not in named and self._may_go(edge)]
        if candidates:
            offered = reduce(or_, (self._offers[edge] for edge in candidates))
            requirements = (
                w for w in self._file.requirements.implied if w.strength is Strength.IMPLIED
            )
            implied = {
                requirement.providers
                for requirement in requirements
                if requirement.providers & offered
            }
            unmet = (providers for providers in implied if not self._is_met(providers, named))
            kept = {edge for providers in unmet for edge in self._providing(providers)}
            candidates = [edge for edge in candidates if edge not in kept]
        return self._dispensable(candidates, missing_includes)

    def named(self, own_headers: Sequence[Edge]) -> set[Edge]:
        """Return the includes that provide something that the file names."""
        offered = reduce(or_, self._offers.values(), 0)
        wanted: set[Mask] = set()
        choices: dict[Mask, Reference] = {}
        for reference in self._file.resolution.references:
            if reference.strength is Strength.POSSIBLE:
                continue
            if (
                reference.stdlib_name
                and reference.providers & offered
                and not (reference.entries or reference.macros)
            ):
                choices.setdefault(reference.providers, reference)
            elif reference.is_own or reference.providers & offered:
                wanted.add(reference.providers)
            else:
                wanted.add(reference.providers | reference.declarers)
            mapped = self._exports.mappings.symbols.get(reference.symbol, ())
            wanted.update(self._exports.named(spelling, self._node).bit for spelling in mapped)
        named = set(own_headers)
        for providers in wanted:
            named.update(self._providing(providers))
        # `NULL` has a dozen homes. It keeps the best one, and another only if it has no other.
        for providers in sorted(choices, key=int.bit_count):
            named.update(self._best_providers(choices[providers], named))
        return named

    def _providing(self, providers: Mask) -> list[Edge]:
        """Return the includes to keep for a name. An umbrella yields to the part itself, and of a
        library's headers, which all lead to its basics, only the nearest counts."""
        providing = [edge for edge, offer in self._offers.items() if offer & providers]
        sure = [edge for edge in providing if not edge.condition]
        if len(providing) < 2 or not sure:
            return providing
        nearest = self._facts.graph.reach.route(sure, providers)
        return [
            edge
            for edge in providing
            if edge.target.bit & providers
            or edge in nearest
            or not (
                edge.target.origin in THIRD_PARTY
                or (len(nearest) == 1 and self._exports.is_umbrella(edge.target))
            )
        ]

    def _best_providers(self, reference: Reference, named: set[Edge]) -> list[Edge]:
        assert reference.stdlib_name
        providing = [edge for edge, offer in self._offers.items() if offer & reference.providers]
        ranking = reference.stdlib_name.providers
        best = self._facts.masks.of(ranking[:1])
        if (first := stdlib.header(ranking[0])) and first.twin in ranking:
            best |= self._facts.masks.of((first.twin,))
        first_rate = [edge for edge in providing if edge.target.bit & best]
        if any(edge in named and not edge.condition for edge in providing):
            return first_rate
        sure = [
            edge for edge in first_rate or providing if not edge.condition and edge.target.system
        ]
        ranked = sorted(sure, key=lambda edge: ranking.index(edge.target.name))
        return first_rate + ranked[:1] if ranked else providing

    def _is_met(self, providers: Mask, named: set[Edge]) -> bool:
        """Whether one of several equal providers is already kept for another reason."""
        return providers.bit_count() > 1 and any(
            edge.target.bit & providers and not edge.condition for edge in named
        )

    def _may_go(self, edge: Edge) -> bool:
        target, include = edge.target, edge.include
        if target.is_opaque or edge.is_guess or edge.is_forced or target is self._node:
            return False
        if self._exports.kind(edge) or include.line in self._file.iwyu.kept:
            return False
        if include.position in self._file.symbols.enclosed_includes or is_precompiled(target):
            return False
        if not target.path:
            return True
        if self._facts.effects[target] is not Effect.NONE or not target.is_header:
            return False
        if target.outline.switched_off or (
            target.origin is Origin.GENERATED and describes_options(target)
        ):
            return False
        # `#define STB_IMPLEMENTATION` before it, or `#define NDEBUG`: it is included to be read.
        settings = {m.name for m in self._node.outline.macros if m.position < include.position}
        uses = self._facts[target].symbols.uses if settings else ()
        return settings.isdisjoint(use.name for use in uses if use.form is Form.TEST)

    def _dispensable(
        self, candidates: list[Edge], missing_includes: Sequence[MissingInclude]
    ) -> list[Edge]:
        """Drop from the candidates each include whose loss something would notice."""
        node, reach = self._node, self._facts.graph.reach
        while candidates:
            after = reach.with_edges({node: [e for e in node.edges if e not in candidates]})
            breaks = self._breakage.after_removing(node, after, candidates)
            broken = next(
                (each for each in breaks if not self._is_tolerable(each, missing_includes)), None
            )
            if broken is None:
                break
            culprits = [edge for edge in candidates if reach.maybe(edge.target) & broken.lost]
            direct = [edge for edge in culprits if edge.target.bit & broken.lost]
            candidates.remove((direct or culprits or candidates)[0])
        return candidates

    def _is_tolerable(self, broken: Break, missing_includes: Sequence[MissingInclude]) -> bool:
        """Whether an include is unused in spite of a break: one that another include should mend,
        or a mere doubt, which only makes the fix unsafe."""
        requirement = broken.requirement
        if requirement is None:
            return not broken.is_evident
        if broken.file is not self._node or (
            requirement.is_standard and requirement.strength is Strength.SPELLED
        ):
            return True
        always = self._facts.graph.reach.always
        provided = reduce(or_, (always(missing.header) for missing in missing_includes), 0)
        reported = (
            reference.symbol for missing in missing_includes for reference in missing.references
        )
        return not broken.lost & ~provided or requirement.symbol in reported
