"""How a file should spell an include of a header: as the project does, and so that it is found."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache

from msgspec import Struct

from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Node
from hdrlint.headers.search_folders import SearchFolders
from hdrlint.preprocessor.conditions import ALWAYS, Condition
from hdrlint.preprocessor.records import Include
from hdrlint.project.discovery import ancestors, is_inside
from hdrlint.project.project import Origin
from hdrlint.project.source import from_path

_Form = tuple[str, str]  # a name, and its opening delimiter


class Spelling(Struct, frozen=True):
    name: str
    delimiter: str
    is_sure: bool = True  # False if the build might not find it

    @property
    def text(self) -> str:
        return self.delimiter + self.name + self.delimiter.replace("<", ">")


class _UsualForms(Struct, frozen=True):
    """How the includes of one header are written, commonest first."""

    by_folder: dict[str, list[_Form]]
    anywhere: list[_Form]


class Speller:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._folders = SearchFolders(graph)
        self._usual_forms = cache(_usual_forms_of)
        self.spell = lru_cache(maxsize=1 << 12)(self._spell)

    def _spell(self, file: Node, header: Node, condition: Condition = ALWAYS) -> Spelling:
        if not header.kind.has_text:
            quoted = not header.system and any(e.include.delimiter == '"' for e in header.includers)
            is_sure = bool(header.system or header.library)
            return Spelling(header.name, '"' if quoted else "<", is_sure)
        usual = self._usual_forms(header).anywhere
        # Where a build puts its own output, or finds a library, differs from machine to machine.
        is_in_tree = header.origin in (Origin.OWN, Origin.VENDORED)
        for name, delimiter in dict.fromkeys(self._candidates(file, header)):
            found = self._graph.find(file, name, delimiter)
            if not found.is_sure or found.paths[0] != header.path or found.is_miscased:
                continue
            if found.root and name.startswith("../"):
                continue  # it is written for another folder, and a search finds it by chance
            include = Include(0, 0, 0, condition, name, delimiter)
            edge = Edge(file, header, include, condition, found.root)
            if self._folders.finds(edge) if found.root else is_in_tree or (name, '"') in usual:
                return Spelling(name, delimiter)
        # A path that climbs always works, but only a maintainer who writes such paths wants one.
        searched = _commonest(edge for edge in header.includers if edge.root)
        if searched and not (is_in_tree and file.folder in self._climbing_folders):
            return Spelling(*searched[0], is_sure=False)
        return Spelling(_relative(header.path, file.folder), '"', is_in_tree)

    def _candidates(self, file: Node, header: Node) -> Iterator[_Form]:
        """Yield spellings, likeliest first: the neighbours', this file's habit, anyone's."""
        usual = self._usual_forms(header)
        yield from usual.by_folder.get(file.folder, ())
        for edge in file.edges:
            root = edge.root or file.folder
            is_sibling = edge.target.folder == header.folder
            if is_sibling and is_inside(header.path, root) and edge.include.delimiter:
                yield _relative(header.path, root), edge.include.delimiter
        yield from usual.anywhere
        for root in filter(self._delimiters.__contains__, ancestors(header.folder)):
            yield _relative(header.path, root), self._delimiters[root]
        if is_inside(header.path, file.folder):
            yield _relative(header.path, file.folder), '"'

    @cached_property
    def _climbing_folders(self) -> set[str]:
        """Return the folders in which some file includes by a path like "../a.h"."""
        edges = (e for node in self._graph.files.values() if node.is_scanned for e in node.edges)
        return {edge.source.folder for edge in edges if edge.include.name.startswith("../")}

    @cached_property
    def _delimiters(self) -> dict[str, str]:
        """Return the delimiter that the project prefers for each search folder."""
        return {
            root: Counter(edge.include.delimiter for edge in edges).most_common(1)[0][0]
            for root, edges in self._folders.edges.items()
        }


def _usual_forms_of(header: Node) -> _UsualForms:
    written = [
        edge
        for edge in header.includers
        if edge.include.delimiter and not edge.is_guess and not edge.include.is_absolute
        if edge.source.is_scanned
    ]
    by_folder = defaultdict(list)
    for edge in written:
        by_folder[edge.source.folder].append(edge)
    anywhere = _commonest(written)
    if len(anywhere) == 1:
        return _UsualForms(dict.fromkeys(by_folder, anywhere), anywhere)
    return _UsualForms({folder: _commonest(edges) for folder, edges in by_folder.items()}, anywhere)


def _commonest(edges: Iterable[Edge]) -> list[_Form]:
    return [form for form, _ in Counter(map(_form, edges)).most_common()]


def _form(edge: Edge) -> _Form:
    return edge.include.name.replace("\\", "/"), edge.include.delimiter


def _relative(path: str, folder: str) -> str:
    return from_path(os.path.relpath(path, folder).replace(os.sep, "/"))
