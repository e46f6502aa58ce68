"""A connected graph as plain records, in which nodes and edges are numbers."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.graph.model import Edge, Node
from hdrlint.preprocessor.conditions import Condition
from hdrlint.preprocessor.records import Include, Outline
from hdrlint.project.flags import Flags

_NO_PARENT = -1


class _File(Struct, array_like=True):
    node: Node  # alone, and without its outline if that is cached by itself
    flags: int
    parent: int
    forced: list[Include]  # those that no line spells, numbered after the others
    edges: list[tuple[int, int, Condition, str, bool, bool]]  # a target, an include, and the rest


class Snapshot(Struct, array_like=True):
    files: list[_File]
    headers: list[str]  # those with no text, numbered after the files
    flags: list[Flags]
    includers: list[list[int]]  # of each node; edges are numbered file after file

    @property
    def nodes(self) -> list[Node]:
        return [file.node for file in self.files]

    def connect(self, headers: Iterable[Node]) -> None:
        """Join the files, which must have their outlines by now, to each other and the headers."""
        nodes, edges = [*self.nodes, *headers], list[Edge]()
        for file in self.files:
            node, includes = file.node, (*file.node.outline.includes, *file.forced)
            node.flags = self.flags[file.flags]
            node.parent = None if file.parent == _NO_PARENT else nodes[file.parent]
            node.edges = [Edge(node, nodes[e[0]], includes[e[1]], *e[2:]) for e in file.edges]
            edges += node.edges
        for node, numbers in zip(nodes, self.includers, strict=True):
            node.includers = list(map(edges.__getitem__, numbers))


def take_snapshot(files: Sequence[Node], headers: Sequence[Node]) -> Snapshot:
    numbers = {node: number for number, node in enumerate((*files, *headers))}
    edges = {edge: n for n, edge in enumerate(edge for node in files for edge in node.edges)}
    flags = {each: n for n, each in enumerate(dict.fromkeys(node.flags for node in files))}

    def flattened(node: Node) -> _File:
        # Includes are told apart by identity.
        places = {id(include): n for n, include in enumerate(node.outline.includes)}
        forced = {id(e.include): e.include for e in node.edges if id(e.include) not in places}
        places |= {key: n for n, key in enumerate(forced, len(node.outline.includes))}
        outline = Outline() if node.is_scanned else node.outline
        return _File(
            replace(
                node, outline=outline, flags=Flags(), parent=None, edges=[], includers=[], bit=0
            ),
            flags[node.flags],
            numbers[node.parent] if node.parent else _NO_PARENT,
            list(forced.values()),
            [
                (
                    numbers[e.target],
                    places[id(e.include)],
                    e.condition,
                    e.root,
                    e.is_guess,
                    e.is_miscased,
                )
                for e in node.edges
            ],
        )

    return Snapshot(
        list(map(flattened, files)),
        [header.name for header in headers],
        list(flags),
        [list(map(edges.__getitem__, node.includers)) for node in numbers],
    )
