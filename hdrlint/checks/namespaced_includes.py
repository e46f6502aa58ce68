"""Headers that are first read inside a namespace, and so declare their names in it for good."""

from collections.abc import Iterator

from hdrlint.analysis import AnalysedFile
from hdrlint.graph.model import Edge, Node
from hdrlint.graph.reach import includers_of
from hdrlint.stdlib.traits import ONLY_MACROS


def captured_headers(file: AnalysedFile) -> Iterator[tuple[Edge, Node]]:
    """Yield each include in a namespace, with a header behind it that belongs outside."""
    inside = file.symbols.namespaced_includes
    if not inside or file.is_fragment or file.symbols.is_malformed:
        return
    graph = file.analysis.graph
    for edge in (edge for edge in file.includes if edge.include.position in inside):
        earlier = [e for e in file.node.edges if e.include.position < edge.include.position]
        read = graph.nodes(graph.reach.maybe_through(earlier))
        if any(node.is_opaque for node in read):
            return  # it may have read anything
        shielded = {name for node in read for name in _names_read_with(node)}
        for header in (edge.target, *graph.nodes(graph.reach.always(edge.target))):
            if header.name not in shielded and _belongs_outside(file, edge, header):
                yield edge, header
                break


def _names_read_with(header: Node) -> tuple[str, ...]:
    system = header.system
    return (header.name, system.twin, *system.includes) if system else (header.name,)


def _belongs_outside(file: AnalysedFile, edge: Edge, header: Node) -> bool:
    """A project's header may be written for a namespace, unless a reader also wants it outside."""
    if header.system:
        return header.name not in ONLY_MACROS
    index = file.analysis.index
    if header is not edge.target or not header.outline.is_guarded:
        return False
    outside = [
        other.source
        for other in header.includers
        if other.source.is_scanned and not other.is_guess and not other.condition
        if other.include.position not in index.peek(other.source).enclosed_includes
        if not file.analysis.exports.is_fragment(other.source)
    ]
    is_shared = not set(includers_of(outside)).isdisjoint(includers_of([file.node]))
    return is_shared and bool(index.peek(header).declarations)
