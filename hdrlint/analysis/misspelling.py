"""Includes whose name is not quite that of the file that was meant."""

import re
from posixpath import basename, dirname, splitext

from hdrlint import stdlib
from hdrlint.preprocessor.graph import Graph
from hdrlint.preprocessor.nodes import Edge, Node
from hdrlint.project.source import from_path

# `"//'SYS1.H(NAME)'"` is no path, but how z/OS names a data set.
_ABSOLUTE = re.compile(r"(?!//')[/\\]|[A-Za-z]:[/\\]")
_SIMILARITY = 0.9
_MOST_FILES_WITH_ONE_TYPO = 2


def is_absolute(edge: Edge) -> bool:
    return bool(_ABSOLUTE.match(edge.include.name))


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
    standard = None if target.path or target.system else stdlib.header(name.lower())
    is_standard = standard and standard.family == "c" and edge.include.delimiter == "<"
    return name.lower() if is_standard else name


def is_lost(graph: Graph, edge: Edge) -> bool:
    """Whether a quoted include names no file, and nothing says that a build will supply one."""
    include, target = edge.include, edge.target
    if target.path or target.system or include.delimiter != '"' or is_absolute(edge):
        return False
    return not (
        include.keyword == "include_next"
        or any("__has_include" in test for test in edge.condition)
        or graph.find(edge.source, include.name, '"').paths
        or graph.search.is_generated(target.name)
        or graph.project.builds(basename(target.name))
    )


def is_lone(edge: Edge) -> bool:
    """Whether a name is too bare and too rare to be that of a library's header."""
    target = edge.target
    is_rare = all(other.source is edge.source for other in target.includers)
    return is_rare and "/" not in target.name and not edge.condition


def near_match(graph: Graph, edge: Edge) -> Node | None:
    """Return the project header that a lost include was probably meant to name."""
    if len({other.source for other in edge.target.includers}) > _MOST_FILES_WITH_ONE_TYPO:
        return None
    name = re.sub(r"^(?:\.\.?/)+", "", edge.target.name)
    depth = name.count("/") + 1
    included = {other.target for other in edge.source.edges} | {edge.source}
    headers = {
        "/".join(from_path(node.name).split("/")[-depth:]): node
        for node in graph.files.values()
        if node.is_header and node not in included
    }
    if name in headers or edge.condition:
        return headers.get(name)
    return headers.get(_closest(name, list(headers)))


def _closest(name: str, paths: list[str]) -> str:
    """Allow one slip: in the file's name, its extension or its folder."""
    from difflib import get_close_matches

    siblings = [path for path in paths if dirname(path) == dirname(name)]
    namesakes = [path for path in paths if basename(path) == basename(name)]
    if siblings and len(namesakes) == 1:
        return namesakes[0]  # it has moved out of one of the project's own folders
    retyped = [path for path in siblings if splitext(path)[0] == splitext(name)[0]]
    by_file = {basename(path): path for path in siblings}
    by_folder = {dirname(path): path for path in namesakes}
    matches = [
        *(by_file[n] for n in get_close_matches(basename(name), by_file, cutoff=_SIMILARITY)),
        *(by_folder[n] for n in get_close_matches(dirname(name), by_folder, cutoff=_SIMILARITY)),
    ]
    return next(iter(retyped + matches), "")
