"""A part of the include graph, chosen and perhaps collapsed for showing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from hdrlint.graph.model import Edge, Node
from hdrlint.preprocessor.conditions import to_expression
from hdrlint.project.discovery import name_in
from hdrlint.project.project import Origin
from hdrlint.project.source import display


class Link(Struct, frozen=True):
    source: str
    target: str
    count: int  # of the includes that it stands for
    line: int  # 0 if it joins folders
    condition: str
    in_cycle: bool


class View(Struct, frozen=True):
    kinds: dict[str, str]  # source, header, folder, system or opaque, by name
    links: list[Link]
    roots: list[str]
    is_reversed: bool  # whether it is to be read from headers to their includers


class Extent(Struct, frozen=True):
    is_reversed: bool = False
    depth: int | None = None
    folders: int | None = None  # collapse to this many levels; 0 for each file's own folder
    with_system: bool = False
    top: str = ""  # the folder where the names of files start


def view_of(starts: Sequence[Node], is_focused: bool, extent: Extent) -> View:
    """Return what the given files reach. Without a focus, the roots are those nothing reaches."""
    if not is_focused and extent.depth is not None:
        starts = _tops(starts, extent)
    kinds = {_name(node, extent): _kind(node, extent) for node in starts}
    grouped: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    for edge in within_reach(starts, extent):
        source, target = _name(edge.source, extent), _name(edge.target, extent)
        kinds |= {source: _kind(edge.source, extent), target: _kind(edge.target, extent)}
        if source != target or extent.folders is None:
            grouped[source, target].append(edge)
    component = components(grouped)
    links = [
        _link(*ends, edges, component[ends[0]] == component[ends[1]], extent)
        for ends, edges in grouped.items()
    ]
    roots = [_name(node, extent) for node in starts]
    if not is_focused:
        crossing = [(s, t) for s, t in grouped if component[s] != component[t]]
        below = {component[s if extent.is_reversed else t] for s, t in crossing}
        tops = {component.get(name, name): name for name in reversed(roots)}
        roots = sorted(name for group, name in tops.items() if group not in below)
    return View(kinds, links, list(dict.fromkeys(roots)), extent.is_reversed)


def _onward(node: Node, extent: Extent) -> Iterator[tuple[Edge, Node]]:
    for edge in node.includers if extent.is_reversed else node.edges:
        end = edge.source if extent.is_reversed else edge.target
        if not edge.is_guess and (extent.with_system or end.origin is not Origin.EXTERNAL):
            yield edge, end


def _tops(nodes: Sequence[Node], extent: Extent) -> list[Node]:
    below = {end for node in nodes for _, end in _onward(node, extent)}
    return [node for node in nodes if node not in below] or list(nodes)


def within_reach(starts: Sequence[Node], extent: Extent) -> Iterator[Edge]:
    """Yield the includes that a view of some files is made of."""
    depths = dict.fromkeys(starts, 0)
    pending = list(depths)
    for node in pending:
        for edge, end in _onward(node, extent) if depths[node] != extent.depth else ():
            yield edge
            if end not in depths:
                depths[end] = depths[node] + 1
                pending.append(end)


def _name(node: Node, extent: Extent) -> str:
    if not node.kind.has_text:
        return display(node.label)
    name = name_in(extent.top, node.path)
    return name if extent.folders is None else folder_of(name, extent.folders)


def folder_of(name: str, depth: int = 0) -> str:
    """Return a file's folder, as in `src/net/`, or the first levels of it."""
    return "/".join(name.split("/")[:-1][: depth or None] or ["."]) + "/"


def _kind(node: Node, extent: Extent) -> str:
    if not node.kind.has_text:
        return "system" if node.system else "opaque"
    return "folder" if extent.folders is not None else "header" if node.is_header else "source"


def condition_of(edge: Edge) -> str:
    """Return an include's condition for showing. What files outside the project say stays there."""
    if edge.source.origin is Origin.EXTERNAL:
        return ""
    if edge.include.condition and not edge.source.is_scanned:
        return "a test that is not read"
    return display(to_expression(edge.include.condition))


def _link(source: str, target: str, edges: list[Edge], in_cycle: bool, extent: Extent) -> Link:
    if extent.folders is not None:
        return Link(source, target, len(edges), 0, "", in_cycle)
    edge = min(edges, key=lambda edge: len(edge.condition))
    return Link(source, target, len(edges), edge.include.line, condition_of(edge), in_cycle)


def components(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Map each vertex to one that stands for all on a cycle with it (Kosaraju's two passes)."""
    forward: dict[str, list[str]] = defaultdict(list)
    backward: dict[str, list[str]] = defaultdict(list)
    for source, target in pairs:
        forward[source].append(target)
        backward[target].append(source)
    finished: list[str] = []
    seen: set[str] = set()
    stack = [(vertex, False) for vertex in forward]
    while stack:
        vertex, is_done = stack.pop()
        if is_done:
            finished.append(vertex)
        elif vertex not in seen:
            seen.add(vertex)
            stack += [(vertex, True), *((target, False) for target in forward[vertex])]
    component: dict[str, str] = {}
    for leader in reversed(finished):
        members = [leader]
        for member in members:
            if member not in component:
                component[member] = leader
                members += backward[member]
    return component
