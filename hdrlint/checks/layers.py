"""The includes that the configuration forbids: banned headers, and routes to a higher layer."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache

from hdrlint.graph.model import Edge, Node
from hdrlint.project.config import Ban
from hdrlint.project.patterns import Patterns

_compiled = cache(Patterns)


def bans_in(node: Node, bans: Sequence[Ban]) -> list[Ban]:
    return [ban for ban in bans if not ban.files or node.name in _compiled(ban.files)]


def is_banned(edge: Edge, ban: Ban) -> bool:
    names = edge.include.name, edge.include.spelling, edge.target.name
    return any(fnmatchcase(name, pattern) for name in names for pattern in ban.headers)


def layer_of(node: Node, layers: Sequence[str]) -> str:
    """Return the innermost layer that holds a file, or ""."""
    holders = (layer for layer in layers if node.name.startswith(layer.strip("/") + "/"))
    return max(holders, key=len, default="") if node.kind.has_text else ""


def route_upward(edge: Edge, layers: Sequence[str]) -> list[Edge]:
    """Return the shortest route from an include to a higher layer, through files in no layer."""
    own = layer_of(edge.source, layers)
    higher = layers[: layers.index(own)] if own else ()
    routes, seen = [[edge]] if higher else [], set()
    for route in routes:
        target = route[-1].target
        layer = layer_of(target, layers)
        if layer in higher:
            return route
        if not layer and target not in seen:
            seen.add(target)
            routes += [[*route, onward] for onward in target.edges if not onward.is_guess]
    return []
