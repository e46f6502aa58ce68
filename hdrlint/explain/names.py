"""From what a user types to the file or header that it means."""

import os
from collections.abc import Iterable

from hdrlint.base.errors import UserError, did_you_mean
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Node
from hdrlint.project.discovery import is_inside

_SUGGESTIONS = 3


def all_nodes(graph: Graph) -> list[Node]:
    """Return every file, and every other header that something includes."""
    others = (edge.target for node in graph.files.values() for edge in node.edges)
    return list(dict.fromkeys([*graph.files.values(), *others]))


def matching(graph: Graph, name: str) -> list[Node]:
    """Return what a name may mean: a path, a system header, or the end of a file's path."""
    if file := graph.files.get(os.path.realpath(name)):
        return [file]
    bare = name.strip('<>"')
    files = [node for node in graph.files.values() if f"/{node.name}".endswith(f"/{bare}")]
    header = graph.included_header(bare)
    home = graph.project.home
    near = [node for node in files if is_inside(node.path, home.folder)]
    if header and (name.startswith("<") or not near):
        return [header]
    return [node for node in near if home.name(node.path) == bare] or near or files


def only(name: str, nodes: list[Node]) -> Node:
    if len(nodes) > 1:
        raise UserError(f"`{name}` could be {' or '.join(node.name for node in nodes[:8])}")
    return nodes[0]


def find_node(graph: Graph, name: str) -> Node:
    if nodes := matching(graph, name):
        return only(name, nodes)
    raise unknown("file", name, (node.name for node in all_nodes(graph)))


def unknown(kind: str, name: str, known: Iterable[str]) -> UserError:
    """Return the error for a name that means nothing. A path is judged by as much as was typed."""
    depth = name.count("/") + 1
    ends = {"/".join(other.split("/")[-depth:]) for other in known}
    return UserError(f"unknown {kind} `{name}`{did_you_mean(name, sorted(ends), _SUGGESTIONS)}")
