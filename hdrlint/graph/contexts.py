"""Includes that name another file in another context.

    cc -Ia a/main.c    // buf.h: #include "board.h"
    cc -Ib b/main.c    // and here it is b/board.h

A source has one context for each of its commands, and a header has those of all its includers. The
graph is first connected in one of them. Few includes have a rival in any folder that is searched,
and only those are looked up again.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from hdrlint.graph.links import Links
from hdrlint.graph.model import Edge, Node
from hdrlint.graph.search import Search
from hdrlint.project.build import Build
from hdrlint.project.source import to_path

_SearchPath = tuple[tuple[str, ...], tuple[str, ...]]  # for quotes only, and for all


class Contexts:
    """It describes the graph as it stands, so a change to the graph calls for a new one."""

    def __init__(self, files: Collection[Node], build: Build, search: Search, links: Links) -> None:
        self._files = files
        self._search = search
        self._links = links
        self._starts: dict[_SearchPath, list[Node]] = defaultdict(list)
        for node in (node for node in files if node.path in build.commands):
            for flags in build.all_flags(node.path):
                self._starts[flags.quote_dirs, flags.include_dirs].append(node)
        self._searched = {root for path in self._starts for roots in path for root in roots}

    def disputes(self) -> Iterator[tuple[Edge, list[str]]]:
        """Yield each include that may name files to which it has no edge, with those."""
        for node in self._files if len(self._starts) > 1 or self._links.folders else ():
            guessed = {(edge.include, edge.target.path) for edge in node.edges if edge.is_guess}
            for edge in node.edges:
                if edge.include.delimiter and edge.include.keyword != "include_next":
                    paths = () if edge.is_guess else dict.fromkeys(self._rivals(edge))
                    if fresh := [path for path in paths if (edge.include, path) not in guessed]:
                        yield edge, fresh

    def _rivals(self, edge: Edge) -> Iterator[str]:
        name, is_quoted = to_path(edge.include.name), edge.include.delimiter == '"'
        paths = [[folder] for folder in self._links.folders.get(edge.source.path, ()) if is_quoted]
        if self._may_differ(edge, name):
            contexts = self._contexts[edge.source]
            paths += [
                [*(quote_dirs if is_quoted else ()), *include_dirs]
                for number, (quote_dirs, include_dirs) in enumerate(self._starts)
                if contexts >> number & 1
            ]
        for roots in paths:
            found = self._search.first_holder(name, roots)
            if found and found[1] != edge.target.path:
                yield found[1]

    def _may_differ(self, edge: Edge, name: str) -> bool:
        is_beside = edge.target.kind.has_text and not edge.root
        return not is_beside and any(
            root in self._searched and path != edge.target.path
            for root, path in self._search.candidates(name).items()
        )

    @cached_property
    def _contexts(self) -> dict[Node, int]:
        """Return the search paths under which each file is read, one bit for each."""
        contexts: dict[Node, int] = defaultdict(int)
        for number, nodes in enumerate(self._starts.values()):
            for node in nodes:
                contexts[node] |= 1 << number
        changed = dict.fromkeys(contexts)
        while changed:
            wave, changed = changed, {}
            for edge in (edge for node in wave for edge in node.edges):
                if contexts[edge.source] & ~contexts[edge.target]:
                    contexts[edge.target] |= contexts[edge.source]
                    changed[edge.target] = None
        return contexts
