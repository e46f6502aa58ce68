"""Which header to propose for a name, of all that provide it."""

from collections.abc import Sequence
from functools import cached_property

from hdrlint import stdlib
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Node
from hdrlint.headers.exports import Export, Exports
from hdrlint.project.languages import Language
from hdrlint.project.project import Origin


class Providers:
    def __init__(self, graph: Graph, exports: Exports) -> None:
        self._graph = graph
        self._exports = exports

    def facade(self, route: Sequence[Edge]) -> Node:
        """Return the last header on a route that is meant to be included by others."""
        last = len(route) - 1
        while last and self._exports.kind(route[last]) is Export.HIDDEN:
            last -= 1
        header = route[last].target
        if self._exports.is_private(header):
            return next(iter(self._exports.public_headers(header)), header)
        return header

    def stdlib_header(self, node: Node, symbol: str, stdlib_name: stdlib.StdlibName) -> Node:
        """Return the first provider, as <cstdio> or as <stdio.h> after the file's own habit."""
        header = self._graph.header(stdlib_name.providers[0])
        twin = header.system.twin if header.system else ""
        if twin in stdlib_name.providers and "::" not in symbol and self._prefers_cxx_names(node):
            return self._graph.header(twin) if header.name.endswith(".h") else header
        return header

    def _prefers_cxx_names(self, node: Node) -> bool:
        if node.language is not Language.CXX:
            return False
        if node.is_header and not node.outline.looks_like_cxx and node.name.endswith(".h"):
            return False  # it may be meant for C as well
        return (_cxx_name_lead([node]) or self._project_lead) > 0

    @cached_property
    def _project_lead(self) -> int:
        own = (n for n in self._graph.files.values() if n.origin is Origin.OWN)
        return _cxx_name_lead([n for n in own if n.language is Language.CXX])


def _cxx_name_lead(nodes: Sequence[Node]) -> int:
    """Count how many more includes are spelled like <cstdio> than like <stdio.h>."""
    systems = (edge.target.system for node in nodes for edge in node.edges)
    return sum(1 if system.family == "c++" else -1 for system in systems if system and system.twin)
