"""Which header to propose for a name, of all that provide it."""

import os
from collections.abc import Sequence
from functools import cached_property
from itertools import dropwhile

from hdrlint import stdlib
from hdrlint.graph.model import Edge, Node
from hdrlint.headers.availability import Availability
from hdrlint.headers.exports import THIRD_PARTY, Export, Exports
from hdrlint.headers.rivals import Rivals
from hdrlint.preprocessor.conditions import ALWAYS
from hdrlint.project.conventions import is_internal
from hdrlint.project.discovery import is_inside
from hdrlint.project.languages import Language
from hdrlint.project.project import Origin
from hdrlint.sema.project_facts import ProjectFacts

_LIBRARY_DEPTH = 2  # of the folders above a header, for `zlib/include/zlib.h`


class Providers:
    def __init__(self, facts: ProjectFacts, exports: Exports) -> None:
        self._graph = facts.graph
        self._masks = facts.masks
        self._exports = exports
        self.rivals = Rivals(facts)
        self.availability = Availability(facts)

    def facade(self, route: Sequence[Edge]) -> Node:
        """Return the last header on a route that is meant to be included by others."""
        if gate := self.rivals.gate(route):
            route = route[: [edge.target for edge in route].index(gate) + 1]
        route = self._up_to_front(route)
        last = len(route) - 1
        while last and self._exports.kind(route[last]) is Export.HIDDEN:
            last -= 1
        header = route[last].target
        if self._exports.is_private(header):
            return next(iter(self._exports.public_headers(header)), header)
        return header

    def _up_to_front(self, route: Sequence[Edge]) -> Sequence[Edge]:
        """End a route where it enters a library from outside, if it leads to one of the parts."""
        user, header = route[0].source, route[-1].target
        for length, edge in enumerate(route, 1):
            is_part = header.bit & self._exports.style.parts[edge.target]
            if is_part and not (user.is_header and is_inside(user.path, edge.target.folder)):
                return route[:length]
        return route

    def has_evident_facade(self, route: Sequence[Edge]) -> bool:
        """Whether the facade is a name's own, and not just where a route enters its library."""
        facade, declarer = self.facade(route), route[-1].target
        if facade is declarer or facade.origin not in THIRD_PARTY:
            return True
        inside = list(dropwhile(lambda edge: edge.source is not facade, route))
        library = facade.folder.lower().split(os.sep)[-_LIBRARY_DEPTH:]
        return (
            not inside  # a pragma or a mapping names it
            or _subject(facade) == _subject(declarer)  # <QString> for qstring.h
            or _subject(facade) in library  # <gtk/gtk.h> for all of gtk/
            or all(self._is_part(edge.target) for edge in inside)
        )

    def _is_part(self, header: Node) -> bool:
        """Whether a library's header is evidently not for its users."""
        exports = self._exports
        return exports.is_private(header) or exports.is_fragment(header) or is_internal(header.name)

    def stdlib_header(self, node: Node, symbol: str, stdlib_name: stdlib.StdlibName) -> Node:
        """Return the first provider, as <cstdio> or as <stdio.h> after the file's own habit."""
        header = self._graph.header(stdlib_name.providers[0])
        wrapper = self.rivals.libc_wrapper(node, header)
        if wrapper and self._graph.reach.maybe(wrapper) & self._masks.of(stdlib_name.providers):
            return wrapper
        twin = header.system.twin if header.system else ""
        is_c_name = "::" not in symbol and header.name.endswith(".h")
        if is_c_name and twin in stdlib_name.providers and self._prefers_cxx_names(node):
            newer = self._graph.header(twin)
            return newer if self.availability.has_standard_header(node, newer, ALWAYS) else header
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


def _subject(header: Node) -> str:
    return header.basename.partition(".")[0].lower()


def _cxx_name_lead(nodes: Sequence[Node]) -> int:
    """Count how many more includes are spelled like <cstdio> than like <stdio.h>."""
    systems = (edge.target.system for node in nodes for edge in node.edges)
    return sum(1 if system.family == "c++" else -1 for system in systems if system and system.twin)
