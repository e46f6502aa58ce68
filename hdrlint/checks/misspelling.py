"""Includes whose name is not quite that of the file that was meant."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice, pairwise
from math import ceil
from posixpath import splitext

from hdrlint import stdlib
from hdrlint.analysis import AnalysedFile, Analysis, per_project
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Node
from hdrlint.project.conventions import LIBRARY_HEADER
from hdrlint.project.flags import absolute
from hdrlint.project.ignores import would_ignore
from hdrlint.project.source import from_path, to_path

_SIMILARITY = 0.9
_MOST_FILES_WITH_ONE_TYPO = 2

_Tail = tuple[str, Node]  # the last parts of a header's path, and the header


def portable_name(edge: Edge) -> str:
    """Return an include's name with forward slashes, in the letter case of the file."""
    parts = re.split(r"[/\\]+" if "\\" in edge.include.name else "/", edge.include.name)
    target = edge.target
    if edge.is_miscased:
        real = from_path(target.name).split("/")
        for back in range(1, min(len(parts), len(real)) + 1):
            if parts[-back].lower() == real[-back].lower():
                parts[-back] = real[-back]
    name = "/".join(parts)
    standard = None if target.kind.has_text or target.system else stdlib.header(name.lower())
    is_standard = standard and standard.family == "c" and edge.include.delimiter == "<"
    return name.lower() if is_standard else name


def unresolved_includes(file: AnalysedFile) -> Iterator[tuple[Edge, Node | None]]:
    """Yield each include that looks like a mistake, with the header that was likely meant."""
    for edge in file.includes:
        if _is_lost(file.analysis.graph, edge):
            near = _near_matches(file.analysis).find(edge)
            if near or _is_lone(edge) or edge.target in file.analysis.deleted_headers:
                yield edge, near


@per_project
def _near_matches(analysis: Analysis) -> "_NearMatches":
    return _NearMatches(analysis.graph)


def _is_lost(graph: Graph, edge: Edge) -> bool:
    """Whether a quoted include names no file, and nothing says that a build will supply one."""
    include, target = edge.include, edge.target
    if (
        target.kind.has_text
        or target.system
        or include.delimiter != '"'
        or edge.include.is_absolute
    ):
        return False
    return not (
        include.keyword == "include_next"
        or any("__has_include" in test for test in edge.condition)
        or graph.find(edge.source, include.name, '"').paths
        or graph.search.is_generated(target.name)
        or graph.project.builds(target.basename)
        or any(other.is_guess and other.include is include for other in edge.source.edges)
        or _is_ignored(graph, edge)
    )


def _is_ignored(graph: Graph, edge: Edge) -> bool:
    """Whether `.gitignore` expects the file. One that lists the includer too says nothing."""
    root, path = graph.project.root, absolute(to_path(edge.target.name), edge.source.folder)
    return would_ignore(root, path) and not would_ignore(root, edge.source.path)


def _is_lone(edge: Edge) -> bool:
    """Whether a name is too bare and too rare to be that of a library's header."""
    target = edge.target
    is_rare = all(other.source is edge.source for other in target.includers)
    is_bare = "/" not in target.name and not LIBRARY_HEADER.fullmatch(target.name)
    return is_rare and is_bare and not edge.condition


class _NearMatches:
    """Finds the project header that a lost include was probably meant to name."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._tails = cache(self._group_tails)
        self._spellings = cache(self._index_spellings)

    def find(self, edge: Edge) -> Node | None:
        includers = (other.source for other in edge.target.includers)
        if _has_more(includers, _MOST_FILES_WITH_ONE_TYPO):
            return None
        name = re.sub(r"^(?:\.\.?/)+", "", edge.target.name)
        folder, _, file = name.rpartition("/")
        tails = self._tails(depth := name.count("/") + 1)
        included = {other.target for other in edge.source.edges} | {edge.source}

        def eligible(near: Iterable[_Tail]) -> Iterator[_Tail]:
            may_rely_on = partial(self._graph.may_rely_on, edge.source)
            return ((tail, n) for tail, n in near if n not in included and may_rely_on(n))

        neighbours = tails.get(f"{folder}/", [])
        alike = (neighbours[n] for n in self._spellings(depth, folder).alike(file))
        # One neighbour that is not alike is enough to show that the folder is the project's.
        headers = dict(islice(eligible(neighbours), 1))
        headers.update(eligible((*alike, *tails.get(file, ()))))
        if name in headers or edge.condition:
            return headers.get(name)
        return headers.get(_closest(name, list(headers)))

    def _index_spellings(self, depth: int, folder: str) -> "_Spellings":
        neighbours = self._tails(depth).get(f"{folder}/", ())
        return _Spellings([tail.rpartition("/")[2] for tail, _ in neighbours])

    def _group_tails(self, depth: int) -> dict[str, list[_Tail]]:
        """Return the last parts of each header's path, under both `folder/` and `file`."""
        groups = defaultdict(list)
        for node in self._graph.files.values():
            if node.is_header:
                tail = "/".join(from_path(node.name).split("/")[-depth:])
                folder, _, file = tail.rpartition("/")
                groups[f"{folder}/"].append((tail, node))
                groups[file].append((tail, node))
        return groups


class _Spellings:
    """Sifts many file names at once, one bit for each, as `difflib` is slow to compare two."""

    def __init__(self, names: Sequence[str]) -> None:
        self._all = (1 << len(names)) - 1
        self._with_stem: dict[str, int] = defaultdict(int)
        self._with_letter: dict[tuple[str, int], int] = defaultdict(int)
        for number, name in enumerate(names):
            self._with_stem[splitext(name)[0]] |= 1 << number
            for letter in _letters(name):
                self._with_letter[letter] |= 1 << number

    def alike(self, name: str) -> Iterator[int]:
        """Yield the numbers of the names with its stem, or with enough of its letters."""
        spare = ceil(len(name) * (1 - _SIMILARITY / (2 - _SIMILARITY)))
        lacking = [self._all] * (spare + 1)  # those that lack at most so many letters
        for letter in _letters(name):
            having = self._with_letter.get(letter, 0)
            lacking = [now & having | fewer for fewer, now in pairwise([0, *lacking])]
        found = lacking[-1] | self._with_stem.get(splitext(name)[0], 0)
        return (match.start() for match in re.finditer("1", bin(found)[:1:-1]))


def _letters(name: str) -> Iterator[tuple[str, int]]:
    """Yield each letter, with the number of times that it has come before."""
    return ((letter, n) for letter, count in Counter(name).items() for n in range(count))


def _has_more(items: Iterable[object], count: int) -> bool:
    seen = set()
    for item in items:
        seen.add(item)
        if len(seen) > count:
            return True
    return False


def _closest(name: str, paths: list[str]) -> str:
    """Allow one slip: in the file's name, its extension or its folder."""
    from difflib import get_close_matches

    folder, _, file = name.rpartition("/")
    parts = [path.rpartition("/") for path in paths]
    by_file = {its: path for path, (at, _, its) in zip(paths, parts, strict=True) if at == folder}
    by_folder = {at: path for path, (at, _, its) in zip(paths, parts, strict=True) if its == file}
    if by_file and len(by_folder) == 1:
        return by_folder.popitem()[1]  # it has moved out of one of the project's own folders
    stem = splitext(file)[0]
    matches = [
        *(by_file[n] for n in by_file if n.startswith(stem) and splitext(n)[0] == stem),
        *(by_file[n] for n in get_close_matches(file, by_file, cutoff=_SIMILARITY)),
        *(by_folder[n] for n in get_close_matches(folder, by_folder, cutoff=_SIMILARITY)),
    ]
    return next(iter(matches), "")
