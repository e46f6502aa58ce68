"""Includes whose name is not quite that of the file that was meant."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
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

    def find(self, edge: Edge) -> Node | None:
        if len({other.source for other in edge.target.includers}) > _MOST_FILES_WITH_ONE_TYPO:
            return None
        name = re.sub(r"^(?:\.\.?/)+", "", edge.target.name)
        folder, _, file = name.rpartition("/")
        tails = self._tails(name.count("/") + 1)
        included = {other.target for other in edge.source.edges} | {edge.source}
        near = (*tails.get(f"{folder}/", ()), *tails.get(file, ()))
        others = ((tail, node) for tail, node in near if node not in included)
        headers = {tail: n for tail, n in others if self._graph.may_rely_on(edge.source, n)}
        if name in headers or edge.condition:
            return headers.get(name)
        return headers.get(_closest(name, list(headers)))

    def _group_tails(self, depth: int) -> dict[str, list[tuple[str, Node]]]:
        """Return the last parts of each header's path, under both `folder/` and `file`."""
        groups = defaultdict(list)
        for node in self._graph.files.values():
            if node.is_header:
                tail = "/".join(from_path(node.name).split("/")[-depth:])
                folder, _, file = tail.rpartition("/")
                groups[f"{folder}/"].append((tail, node))
                groups[file].append((tail, node))
        return groups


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
