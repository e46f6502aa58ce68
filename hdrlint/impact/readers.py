"""Every reader is known: each text that may include an edited file can be asked about the edit.

    // cpu.h                 // start.S
    #include "fpu.h"         #include "cpu.h"
    #define CPU_COUNT 2      #if HAS_FPU  // from fpu.h, for which no C file has any use

The other mechanisms ask each file that reaches an edit whether it survives, so they show nothing
about a reader that the graph lacks. Hence every reader that has a text is put into the graph:

- Assembler, grammars, templates, scripts, and hidden or ignored files are not scanned. Each needs
  every word that it holds, and cannot be mended (`graph.unscanned`). A header that a build makes
  from one of them leads to it.
- A header that a build script forces or precompiles may be read by any source (`graph.forced`).
- An include names each file that it finds in any context, or through a link (`graph.contexts`).
- A generated fragment that is absent needs all that stands above it (`sema.requirements`).

What is left for this module are the readers with no text or no edge: other people's programs,
files that are not checked out, and includes whose file is not known. It also speaks
for the readers that are not C, to which a new header may be a syntax error.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property, reduce
from operator import or_

from hdrlint.graph.model import Edge, FileKind, Mask, Node
from hdrlint.graph.reach import includers_of
from hdrlint.headers.visibility import Visibility
from hdrlint.impact.hazards import Hazard, HazardKind
from hdrlint.preprocessor.conditions import excludes
from hdrlint.preprocessor.directives import split_header_name
from hdrlint.project import conventions
from hdrlint.project.source import from_path, to_path
from hdrlint.sema.project_facts import ProjectFacts

_ANY_HEADER: Mask = -1
# By these a header tells a C compiler from its other readers.
_LANGUAGE_TEST = re.compile(r"ASSEMBL|(?<![A-Z])ASM|RC_INVOKED|OPENCL|METAL|LINKER|__cplusplus")


class Readers:
    def __init__(self, facts: ProjectFacts, visibility: Visibility) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._reach = facts.graph.reach
        self._visibility = visibility
        self._unexplained = cache(self._find_unexplained)
        self._guessed_at = cache(lambda n: {e.include.position for e in n.edges if e.is_guess})
        self._declarers = cache(lambda name: facts.words.load_declaring({name}))

    def hazard_of_removing(self, edge: Edge) -> Hazard | None:
        node = edge.source
        if self._visibility.is_public(node):
            return Hazard(HazardKind.PUBLIC_HEADER, node)
        if node.bit & self._graph.behind_unfollowed:
            return Hazard(HazardKind.AMBIGUOUS_READERS, node)
        if node.is_header and self._absent:
            return Hazard(HazardKind.ABSENT_READER, node, name=self._absent)
        return None

    def hazard_by_computed_include(self, edge: Edge) -> Hazard | None:
        """Judge a removal for the files whose includes may name anything. It scans them all."""
        node, behind = edge.source, self._reach.maybe(edge.target)
        for includers, candidates in self._blind_includes:
            unexplained = (
                self._unexplained(includers) if node.is_header and candidates & node.bit else {}
            )
            for providers, (reader, name) in unexplained.items():
                if providers & behind and reader is not node:
                    return Hazard(HazardKind.COMPUTED_READER, reader, name=name)
        return None

    def are_all_known(self, node: Node) -> bool:
        """Whether a header has includers, and is read by nobody else."""
        is_included = node.is_header and bool(node.includers)
        return is_included and not self._visibility.is_public(node)

    def hazard_of_adding(self, edge: Edge) -> Hazard | None:
        """Judge an include that is not in the graph yet."""
        node, header = edge.source, edge.target
        if self._is_lost_behind_link(edge):
            return Hazard(HazardKind.MAY_NOT_BE_FOUND, node, name=edge.include.spelling)
        for reader in self._foreign if node.is_header else ():
            if self._reach.maybe(reader) & node.bit and not self._suits_any_language(edge):
                return Hazard(HazardKind.FOREIGN_READER, reader, header=header)
        return None

    @cached_property
    def _absent(self) -> str:
        """Return a file that a sparse checkout has left out, if any may hold code."""
        project = self._graph.project
        names = filter(conventions.may_hold_code, map(project.relative, project.tree.absent))
        return from_path(next(names, ""))

    @cached_property
    def _blind_includes(self) -> list[tuple[tuple[Node, ...], Mask]]:
        """Return the includers of each header that is not found, and what it may be or lead to.

        A computed include may be any header. <kit/board.h> may be the project's `src/board.h`,
        which the build copies.
        """
        graph, found = self._graph, []
        for header in graph.nodes(graph.mask_where(_is_not_found)):
            paths = graph.search.candidates(to_path(header.basename)).values()
            namesakes = reduce(or_, (self._reach.maybe(graph.files[path]) for path in paths), 0)
            if edges := list(filter(self._is_blind, header.includers)):
                candidates = namesakes if edges[0].include.delimiter else _ANY_HEADER
                found.append((tuple(edge.source for edge in edges), candidates))
        return [each for each in found if each[1]]

    def _is_blind(self, edge: Edge) -> bool:
        """Whether an include has no edge to any file, or a macro whose value a script works out."""
        include = edge.include
        values = () if include.delimiter else self._graph.project.scripts.defines.get(include.name)
        if not all(split_header_name(value)[1] and "$" not in value for value in values or ()):
            return True
        return include.position not in self._guessed_at(edge.source)

    def _find_unexplained(self, includers: tuple[Node, ...]) -> dict[Mask, tuple[Node, str]]:
        """A blind include matters only for the names that its readers find nowhere else. Return
        the providers of those."""
        found: dict[Mask, tuple[Node, str]] = {}
        readers = includers_of(includers)
        self._facts.index.prepare(readers)
        for reader in readers:
            for name, providers in self._unreached(reader):
                found.setdefault(providers, (reader, name))
        return found

    def _unreached(self, reader: Node) -> Iterator[tuple[str, Mask]]:
        file = self._facts[reader]
        computed = [i.condition for i in reader.outline.includes if not i.delimiter]
        beside = (
            edge
            for edge in reader.edges
            if not edge.is_forced_by_script and not (edge.is_guess and self._is_blind(edge))
            if not any(excludes(edge.condition, each) for each in computed)
        )
        in_sight = reader.bit | self._reach.maybe_through(beside)
        if reader.parent:
            in_sight |= self._graph.context(reader) & ~file.reach
        names = {use.name.rpartition("::")[2] for use in file.resolution.unresolved}
        names.update(file.implicit_uses.from_macros, file.symbols.mentions)
        wanted = [(name, self._declarers(name)) for name in sorted(names - file.declared)]
        wanted += [(r.symbol, r.providers) for r in self._facts.requirements[reader].all]
        # A reserved name comes from the compiler, whatever header has a stand-in for it.
        return (each for each in wanted if not (each[1] & in_sight or each[0].startswith("__")))

    @cached_property
    def _foreign(self) -> list[Node]:
        unscanned = (node for node in self._graph.files.values() if not node.is_scanned)
        return [node for node in unscanned if conventions.is_other_language(node.name)]

    def _suits_any_language(self, edge: Edge) -> bool:
        """Whether a new include is for C alone, brings nothing new, or brings only macros."""
        node, header = edge.source, edge.target
        return (
            any(map(_LANGUAGE_TEST.search, edge.condition))
            or self._reach.assures(node.edges, header.bit, edge.condition)
            or all(map(_has_only_directives, self._graph.nodes(self._reach.maybe(header))))
        )

    def _is_lost_behind_link(self, edge: Edge) -> bool:
        """Whether a path from a file's own folder fails where a link in another leads to it."""
        node, name = edge.source, to_path(edge.include.name)
        if not (folders := self._graph.links.folders.get(node.path)):
            return False
        holder, intended = self._graph.search.first_holder, (0, edge.target.path)
        is_relative = holder(name, [node.folder]) == intended
        return is_relative and any(holder(name, [folder]) != intended for folder in folders)


def _is_not_found(node: Node) -> bool:
    return node.kind is FileKind.UNKNOWN_HEADER


def _has_only_directives(node: Node) -> bool:
    return not node.is_opaque and node.kind.has_text and not node.outline.code_spans
