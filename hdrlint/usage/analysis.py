"""The analysed project, and one file of it as rules see it."""

import gc
from functools import cached_property

from msgspec import Struct

from hdrlint.base import limits
from hdrlint.base.budget import Budget
from hdrlint.checks.externals import Externals
from hdrlint.checks.misspelling import NearMatches
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.headers.exports import Exports
from hdrlint.headers.guards import Guards
from hdrlint.headers.spelling import Speller
from hdrlint.headers.visibility import Visibility
from hdrlint.impact.check import Impact
from hdrlint.impact.implicit_deps import ImplicitDependencies
from hdrlint.preprocessor.records import Annotation
from hdrlint.project.languages import Language, Role
from hdrlint.sema.index import Scanner, SymbolIndex
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.sema.references import Reference, Strength
from hdrlint.usage.missing import MissingInclude, MissingIncludes, Providers
from hdrlint.usage.verdicts import IdleFinder, is_precompiled


class Analysis:
    def __init__(self, graph: Graph, scanner: Scanner) -> None:
        self.graph = graph
        self.project = graph.project
        self.config = graph.project.config
        self.index = SymbolIndex(graph, scanner)
        self.facts = ProjectFacts(self.index)
        self.exports = Exports(self.facts)
        self.implicit = ImplicitDependencies(self.facts, self.exports)
        self.impact = Impact(self.facts, self.implicit)
        self.providers = Providers(self.facts, self.exports)
        self.visibility = Visibility(self.facts)
        self.speller = Speller(graph)
        self.near_matches = NearMatches(graph)
        self.guards = Guards(graph)
        self.externals = Externals(self.facts)
        self._budget = Budget()
        self._room_for_sources = 2 * limits.RECORDS_IN_MEMORY
        self._files: dict[Node, AnalysedFile] = {}

    def file(self, node: Node) -> "AnalysedFile":
        if node not in self._files:
            self._files[node] = AnalysedFile(self, node)
        return self._files[node]

    def make_room(self) -> None:
        """Between two files, forget what has been unpacked if it has grown large.

        Sources go first, as other files seldom ask about them. Summaries stay, and anything else
        is worked out again if it is asked for.
        """
        index = self.index
        forgotten = index.macros.release_tables()
        with_headers = self._budget.is_spent(index.header_records)
        if with_headers or index.source_records > self._room_for_sources:
            # They are kept for the next stage, which is of no use unless nearly all of them fit.
            self._room_for_sources = limits.RECORDS_IN_MEMORY // 8
            forgotten += index.forget(with_headers)
        for node in forgotten:
            self._files.pop(node, None)
            self.facts.pop(node, None)
        if forgotten:
            gc.collect(0)


class Leak(Struct, frozen=True):
    """An include in a header that only its implementation file needs."""

    edge: Edge
    source: Node
    references: list[Reference]


class AnalysedFile:
    def __init__(self, analysis: Analysis, node: Node) -> None:
        self.analysis = analysis
        self.node = node
        self.outline = node.outline
        self.facts = analysis.facts[node]
        self.symbols = self.facts.symbols
        self.problem = node.outline.problem or self.symbols.problem
        self.unused_suppressions: dict[Annotation, list[str]] = {}  # known once the rules have run

    def spelling(self, header: Node) -> str:
        """Return what an include of a header should say in this file, with its delimiters."""
        return self.analysis.speller.spell(self.node, header).text

    @cached_property
    def includes(self) -> list[Edge]:
        """Return one edge for each include that is written in the file."""
        return [edge for edge in self.node.edges if not edge.is_guess and not edge.is_forced]

    @cached_property
    def is_fragment(self) -> bool:
        return self.analysis.exports.is_fragment(self.node)

    @property
    def is_header(self) -> bool:
        """Whether it is a header in its own right, and no fragment."""
        return self.node.role is Role.HEADER and not self.is_fragment

    @cached_property
    def has_reliable_uses(self) -> bool:
        """Whether enough is known of what the file uses to judge its includes."""
        symbols = self.symbols
        return not (
            self.node.language in (Language.OBJC, Language.CUDA)
            or self.problem
            or symbols.has_import
            or symbols.is_objective_c
            or symbols.is_malformed
            or self.is_fragment
        )

    @cached_property
    def own_headers(self) -> list[Edge]:
        """Return the includes of the headers that a source file implements."""
        stem = self.node.stem
        return [
            edge
            for edge in self.includes
            if edge.include.line in self.facts.iwyu.associated
            or (edge.target.path and not self.node.is_header and edge.target.stem == stem)
        ]

    @property
    def tested_header(self) -> list[Edge]:
        """Return a test's first include, if it is of the header under test."""
        leading = () if self.node.is_header else self.includes[:1]
        return [e for e in leading if e.target.path and e.target.stem == self.node.subject]

    @cached_property
    def missing_includes(self) -> list[MissingInclude]:
        """Return the headers that the file needs and does not include."""
        if not self.has_reliable_uses:
            return []
        analysis = self.analysis
        at_hand = self._provided
        for own in self.own_headers:
            at_hand |= analysis.file(own.target)._shared_with_source
        finder = MissingIncludes(
            analysis.facts, analysis.exports, analysis.providers, self.node, at_hand
        )
        return [
            missing
            for missing in finder.missing_includes()
            if not self._is_moving_here(missing.header)
        ]

    def _is_moving_here(self, header: Node) -> bool:
        """Whether `leaked-include` will bring a header from the file's own, so says it all."""
        analysis = self.analysis
        return any(
            any(edge.target is header for edge in own.target.edges)
            and not analysis.visibility.is_public(own.target)
            and any(leak.edge.target is header for leak in analysis.file(own.target).leaks)
            for own in self.own_headers
        )

    @cached_property
    def idle_includes(self) -> list[Edge]:
        """Return the includes that the file itself does not need."""
        if not self.has_reliable_uses or is_precompiled(self.node):
            return []
        return self._idle_finder.idle(self.own_headers + self.tested_header, self.missing_includes)

    @cached_property
    def _idle_finder(self) -> IdleFinder:
        analysis = self.analysis
        return IdleFinder(analysis.facts, analysis.exports, analysis.impact, self.node)

    @cached_property
    def _shared_with_source(self) -> Mask:
        """Return what a header includes and needs: its own source need not include that again."""
        if not self.has_reliable_uses:
            return self._provided
        mask = self.analysis.exports.provided_by(self.node)
        for edge in self._idle_finder.named(()):
            mask |= self.analysis.exports.provided_by(edge.target)
        return mask

    @cached_property
    def leaks(self) -> list[Leak]:
        if not self.node.is_header or not self.idle_includes:
            return []
        analysis = self.analysis
        sources = [
            analysis.file(edge.source)
            for edge in self.node.includers
            if edge.source.stem == self.node.stem or edge.source.outline.annotations
        ]
        sources = [s for s in sources if any(e.target is self.node for e in s.own_headers)]
        leaks = []
        for edge in self.idle_includes:
            offered = analysis.exports.provided_by(edge.target)
            for source in sources:
                references = [
                    reference
                    for reference in source.facts.resolution.references
                    if reference.providers & offered
                    and reference.strength is Strength.SPELLED
                    and not reference.providers & source._provided
                ]
                if references:
                    leaks.append(Leak(edge, source.node, references))
                    break
        return leaks

    @cached_property
    def _provided(self) -> Mask:
        """Return what the file's includes provide. A precompiled header provides all it reaches."""
        mask = 0
        for edge in self.node.edges:
            mask |= self.analysis.exports.provided_by(edge.target)
            if self.analysis.exports.is_private(edge.target):  # `private-include` says it all
                mask |= mask_of(self.analysis.exports.public_headers(edge.target))
            if edge.is_forced or is_precompiled(edge.target):
                mask |= self.analysis.graph.reach.maybe(edge.target)
        return mask
