"""How a file should spell an include of a header: as the project does, and so that it is found."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache

from msgspec import Struct

from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.project.discovery import ancestors, is_inside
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
        self._usual_forms = cache(_usual_forms_of)
        self._users_of = cache(self._find_users_of)
        self.spell = lru_cache(maxsize=1 << 12)(self._spell)

    def _spell(self, file: Node, header: Node) -> Spelling:
        if not header.kind.has_text:
            quoted = not header.system and any(e.include.delimiter == '"' for e in header.includers)
            return Spelling(header.name, '"' if quoted else "<", bool(header.system))
        for name, delimiter in self._candidates(file, header):
            found = self._graph.find(file, name, delimiter)
            is_right = found.is_sure and found.paths[0] == header.path and not found.is_miscased
            if is_right and (not found.root or self._is_searched(found.root, file)):
                return Spelling(name, delimiter)
        # A path from the file's own folder always works, but no maintainer wants one that climbs.
        if searched := _commonest(edge for edge in header.includers if edge.root):
            return Spelling(*searched[0], is_sure=False)
        return Spelling(_relative(header.path, file.folder), '"')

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

    def _is_searched(self, root: str, file: Node) -> bool:
        """Whether flags name a folder, or includes that are compiled with the file prove it."""
        build = self._graph.project.build
        is_borrowed = file.path not in build.commands and file.flags is not build.default_flags
        if root in file.flags.include_dirs + file.flags.quote_dirs and not is_borrowed:
            return True
        return self._proves(file, root) or (
            bool(file.includers) and all(self._proves(e.source, root) for e in file.includers)
        )

    def _proves(self, file: Node, root: str) -> bool:
        return any(edge.root == root for edge in file.edges) or bool(
            self._graph.reach.maybe(file) & self._users_of(root)
        )

    def _find_users_of(self, root: str) -> Mask:
        return mask_of(edge.source for edge in self._edges_by_root.get(root, ()))

    @cached_property
    def _edges_by_root(self) -> dict[str, list[Edge]]:
        edges = defaultdict(list)
        for node in self._graph.files.values():
            for edge in node.edges:
                if edge.root:
                    edges[edge.root].append(edge)
        return edges

    @cached_property
    def _delimiters(self) -> dict[str, str]:
        """Return the delimiter that the project prefers for each search folder."""
        return {
            root: Counter(edge.include.delimiter for edge in edges).most_common(1)[0][0]
            for root, edges in self._edges_by_root.items()
        }


def _usual_forms_of(header: Node) -> _UsualForms:
    written = [
        edge
        for edge in header.includers
        if edge.include.delimiter and not edge.is_guess and not edge.include.is_absolute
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
