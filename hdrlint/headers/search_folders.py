"""Which folders are shown to be searched wherever a file is compiled.

    #include <kite/kite.h>  // only `include/` has it, so this file is built with `-Iinclude`
    #include <kite/fly.h>   // and this is found too

The graph takes any folder that explains an include, which is right for reading a project and wrong
for editing one: another port or program may be the only one that is built with it. So a folder
counts only if the file cannot do without it already, or if every command that reads the file names
it. `-I` and `include-dirs` hold for all files alike, and so show nothing about any one.
"""

from collections import defaultdict
from functools import cache, cached_property, lru_cache

from hdrlint import stdlib
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import includers_of, mask_of
from hdrlint.preprocessor.conditions import Condition, implies
from hdrlint.project.database import Command
from hdrlint.project.flags import Flags
from hdrlint.project.source import to_path


class SearchFolders:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._reach = graph.reach
        self._flags: dict[tuple[str, str], Flags] = {}
        self._dependents = cache(self._find_dependents)
        self._users = cache(lambda root: mask_of(edge.source for edge in self.edges.get(root, ())))
        self._readers = lru_cache(maxsize=1)(lambda file: includers_of([file]))
        self._commands = lru_cache(maxsize=1)(self._find_commands)

    @cached_property
    def edges(self) -> dict[str, list[Edge]]:
        """Return the includes that are found through each folder."""
        edges = defaultdict(list)
        for node in self._graph.files.values():
            for edge in node.edges:
                if edge.root:
                    edges[edge.root].append(edge)
        return edges

    def finds(self, edge: Edge) -> bool:
        """Whether the search for a new include is shown to end at its header, in every context."""
        if self._is_searched_already(edge):
            return True
        if commands := self._commands(edge.source):
            return all(self._first_match(edge, flags) == edge.target.path for flags in commands)
        return self._is_indispensable(edge) and not self._may_be_shadowed(edge)

    def _is_searched_already(self, new: Edge) -> bool:
        """Whether the header arrives by a search for this very name, whatever the folders are."""
        file, header, condition = new.source, new.target, new.condition
        in_sight = self._reach.maybe(file)
        arrivals = [e for e in header.includers if e.source is file or e.source.bit & in_sight]
        alike = [
            edge
            for edge in arrivals
            if edge.root and edge.include.name == new.include.name and _serves(edge, new)
        ]
        if alike and len(alike) == len(arrivals):
            return self._reach.assures(file.edges, header.bit, condition)
        return self._reads(file, mask_of(e.source for e in alike if not e.condition), condition)

    def _is_indispensable(self, new: Edge) -> bool:
        """Whether the file, or else each way to it, fails to compile without the folder."""
        pending, seen = [new.source], {new.source}
        for node in pending:
            if self._needs(node, new, new.condition if node is new.source else ()):
                continue
            if not (node.is_header and node.includers):
                return False  # a source that another includes may be compiled on its own too
            for edge in node.includers:
                if edge.source not in seen and not self._is_witness(edge, new):
                    seen.add(edge.source)
                    pending.append(edge.source)
        return True

    def _needs(self, node: Node, new: Edge, condition: Condition) -> bool:
        return any(
            self._is_witness(edge, new) and implies(condition, edge.condition)
            for edge in node.edges
        ) or self._reads(node, self._dependents(new.root, new.include.delimiter), condition)

    def _reads(self, node: Node, headers: Mask, condition: Condition) -> bool:
        return bool(headers) and self._reach.assures(node.edges, headers, condition)

    def _find_dependents(self, root: str, delimiter: str) -> Mask:
        """Return the headers that never compile unless a folder is searched."""
        return mask_of(
            edge.source
            for edge in self.edges.get(root, ())
            if not edge.condition and edge.include.delimiter in ("<", delimiter)
            if self._has_one_explanation(edge)
        )

    def _is_witness(self, old: Edge, new: Edge) -> bool:
        return old.root == new.root and _serves(old, new) and self._has_one_explanation(old)

    def _has_one_explanation(self, edge: Edge) -> bool:
        """Whether neither another folder nor the C library could supply an include."""
        system = stdlib.header(edge.include.name)
        roots = self._graph.search.candidates(to_path(edge.include.name))
        return roots.keys() <= {edge.root} and not (system and system.listed)

    def _may_be_shadowed(self, new: Edge) -> bool:
        """Whether a namesake lies in a folder that some reader may search first."""
        others = self._graph.search.candidates(to_path(new.include.name)).keys() - {new.root}
        if not others:
            return False
        users = 0
        for root in others:
            users |= self._users(root)
        return any(
            reader.folder in others
            or self._reach.maybe(reader) & users
            or any(edge.root in others for edge in reader.edges)
            for reader in self._readers(new.source)
        )

    def _find_commands(self, file: Node) -> set[Flags]:
        """Return the flags of all that compiles a file; none unless the database has them all."""
        commands = self._graph.project.build.commands
        readers = self._readers(file) if commands else []
        sources = [node for node in readers if not (node.is_header and node.includers)]
        if not all(node.path in commands for node in sources):
            return set()
        return {self._flags_of(command) for node in sources for command in commands[node.path]}

    def _flags_of(self, command: Command) -> Flags:
        """Return a command's flags without those that the user gave hdrlint."""
        if (recipe := command.recipe) not in self._flags:
            self._flags[recipe] = command.flags()
        return self._flags[recipe]

    def _first_match(self, new: Edge, flags: Flags) -> str | None:
        roots = (flags.quote_dirs if new.include.delimiter == '"' else ()) + flags.include_dirs
        found = self._graph.search.first_holder(to_path(new.include.name), roots)
        return found[1] if found else None


def _serves(old: Edge, new: Edge) -> bool:
    """Whether the new search tries all that the old does: `-iquote` is for quotes only."""
    return old.include.delimiter in ("<", new.include.delimiter)
