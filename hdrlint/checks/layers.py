"""The includes that the configuration forbids: banned headers, and routes to a higher layer."""

from fnmatch import fnmatchcase

from hdrlint.graph.model import Edge, Node
from hdrlint.project.config import Ban
from hdrlint.project.settings import Settings

_BANS = "forbidden_include"


def bans_in(node: Node, settings: Settings) -> list[Ban]:
    bans = settings.config.forbidden_include
    return [ban for ban in bans if not ban.files or settings.match(_BANS, node.path, ban.files)]


def is_banned(edge: Edge, ban: Ban, settings: Settings) -> bool:
    target = edge.target
    path = settings.name(target.path, _BANS) if target.kind.has_text else target.name
    names = edge.include.name, edge.include.spelling, path
    return any(fnmatchcase(name, pattern) for name in names for pattern in ban.headers)


def layer_of(node: Node, settings: Settings) -> str:
    """Return the innermost layer that holds a file, or ""."""
    name = settings.name(node.path, "layers")
    holders = (layer for layer in settings.config.layers if name.startswith(layer.strip("/") + "/"))
    return max(holders, key=len, default="") if node.kind.has_text else ""


def route_upward(edge: Edge, settings: Settings) -> list[Edge]:
    """Return the shortest route from an include to a higher layer, through files in no layer."""
    own, layers = layer_of(edge.source, settings), settings.config.layers
    higher = layers[: layers.index(own)] if own else ()
    routes, seen = [[edge]] if higher else [], set()
    for route in routes:
        target = route[-1].target
        layer = layer_of(target, settings)
        if layer in higher:
            return route
        if not layer and target not in seen:
            seen.add(target)
            routes += [[*route, onward] for onward in target.edges if not onward.is_guess]
    return []
