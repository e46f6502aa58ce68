"""How a file should spell an include of a header: as the project does, and so that it is found."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from hdrlint.preprocessor.graph import Graph
from hdrlint.preprocessor.nodes import Edge, Node
from hdrlint.project.discovery import is_inside
from hdrlint.project.source import from_path


class Spelling(Struct, frozen=True):
    name: str
    delimiter: str
    is_sure: bool = True  # False if the build might not find it

    @property
    def text(self) -> str:
        return self.delimiter + self.name + self.delimiter.replace("<", ">")


class Speller:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._spellings: dict[tuple[Node, Node], Spelling] = {}
        self._roots: dict[Node, frozenset[str]] = {}

    def spell(self, file: Node, header: Node) -> Spelling:
        if not header.path:
            quoted = not header.system and any(e.include.delimiter == '"' for e in header.includers)
            return Spelling(header.name, '"' if quoted else "<", bool(header.system))
        if (file, header) not in self._spellings:
            self._spellings[file, header] = self._choose(file, header)
        return self._spellings[file, header]

    def _choose(self, file: Node, header: Node) -> Spelling:
        for name, delimiter in self._candidates(file, header):
            found = self._graph.find(file, name, delimiter)
            is_right = found.is_sure and found.paths[0] == header.path and not found.is_miscased
            if is_right and (not found.root or self._is_searched(found.root, file)):
                return Spelling(name, delimiter)
        # A path from the file's own folder always works, but no maintainer wants one that climbs.
        habits = Counter(_form(edge) for edge in header.includers if edge.root)
        if habits:
            return Spelling(*habits.most_common(1)[0][0], is_sure=False)
        return Spelling(_relative(header.path, os.path.dirname(file.path)), '"')

    def _candidates(self, file: Node, header: Node) -> Iterator[tuple[str, str]]:
        """Yield spellings, likeliest first: the neighbours', this file's habit, anyone's."""
        folder = os.path.dirname(file.path)
        written = [e for e in header.includers if e.include.delimiter and not e.is_guess]
        written = [edge for edge in written if not os.path.isabs(edge.include.name)]
        near = Counter(_form(e) for e in written if os.path.dirname(e.source.path) == folder)
        yield from (form for form, _ in near.most_common())
        for edge in file.edges:
            root = edge.root or folder
            is_sibling = os.path.dirname(edge.target.path) == os.path.dirname(header.path)
            if is_sibling and is_inside(header.path, root) and edge.include.delimiter:
                yield _relative(header.path, root), edge.include.delimiter
        yield from (form for form, _ in Counter(map(_form, written)).most_common())
        for root, delimiter in sorted(self._delimiters.items(), key=lambda item: -len(item[0])):
            if is_inside(header.path, root):
                yield _relative(header.path, root), delimiter
        if is_inside(header.path, folder):
            yield _relative(header.path, folder), '"'

    def _is_searched(self, root: str, file: Node) -> bool:
        """Whether flags name a folder, or includes that are compiled with the file prove it."""
        build = self._graph.project.build
        is_borrowed = file.path not in build.commands and file.flags is not build.default_flags
        if root in file.flags.include_dirs + file.flags.quote_dirs and not is_borrowed:
            return True
        if root in self._proven_roots(file):
            return True
        includers = [edge.source for edge in file.includers]
        return bool(includers) and all(root in self._proven_roots(other) for other in includers)

    def _proven_roots(self, file: Node) -> frozenset[str]:
        if file not in self._roots:
            reached = [file, *self._graph.nodes(self._graph.reach.maybe(file))]
            self._roots[file] = frozenset(edge.root for node in reached for edge in node.edges)
        return self._roots[file]

    @cached_property
    def _delimiters(self) -> dict[str, str]:
        """Return the delimiter that the project prefers for each search folder."""
        counts = Counter(
            (edge.root, edge.include.delimiter)
            for node in self._graph.files.values()
            for edge in node.edges
            if edge.root
        )
        return {root: delimiter for (root, delimiter), _ in reversed(counts.most_common())}


def _form(edge: Edge) -> tuple[str, str]:
    return edge.include.name.replace("\\", "/"), edge.include.delimiter


def _relative(path: str, folder: str) -> str:
    return from_path(os.path.relpath(path, folder).replace(os.sep, "/"))
