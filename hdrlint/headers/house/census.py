"""How the files of one sub-project write their includes, counted once for all habits."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from hdrlint.graph.model import Edge, Node
from hdrlint.project.project import Origin

Evidence = dict[Node, str]  # the headers that have a habit, each with what shows it

GATHERED = 12  # includes, in a header that is there to gather them


class Census:
    def __init__(self, files: Sequence[Node]) -> None:
        self.files = files
        self.sources = [node for node in files if not node.is_header and node.outline.includes]

    @cached_property
    def sizes(self) -> Counter[str]:
        """Return how many sources each folder holds."""
        return Counter(node.folder for node in self.sources)

    @cached_property
    def users(self) -> dict[Node, list[Edge]]:
        """Return, for each of the project's headers, one include from each file that has one."""
        users = defaultdict(list)
        for node in self.files:
            for header, edge in {edge.target: edge for edge in reversed(written(node))}.items():
                if header.is_header and is_house_made(header):
                    users[header].append(edge)
        return dict(users)

    def by_folder(self, edges: Iterable[Edge]) -> Iterator[tuple[list[Edge], int]]:
        """Yield the includes in the sources of each folder, and how many sources that has."""
        groups = defaultdict(list)
        for edge in edges:
            if not edge.source.is_header:
                groups[edge.source.folder].append(edge)
        return ((group, self.sizes[folder]) for folder, group in groups.items())


def written(node: Node) -> list[Edge]:
    """Return a file's includes. One that a build fills in from a template leads to that."""
    return [
        edge
        for edge in node.edges
        if not edge.is_forced and not (edge.is_guess and edge.target.is_scanned)
    ]


def gathers(header: Node) -> bool:
    return len(header.outline.includes) >= GATHERED


def is_house_made(header: Node) -> bool:
    return header.origin in (Origin.OWN, Origin.GENERATED, Origin.UNSCANNED)


def folder_label(node: Node) -> str:
    folder = node.local_name.rpartition("/")[0]
    return f"{folder}/" if folder else "the top folder"
