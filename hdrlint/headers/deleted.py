"""The headers that the commit in the making deletes or renames, and that a file still includes.

The tree alone cannot tell one from a library's header. The last commit can, and is asked only in a
run on named files, which is how a hook runs.
"""

import os

from hdrlint.graph.build import Graph
from hdrlint.graph.model import FileKind, Node


def deleted_headers(graph: Graph) -> frozenset[Node]:
    project = graph.project
    is_on_files = any(path in graph.files for path in project.named)
    if not (lost := graph.nodes(graph.mask_where(_is_lost)) if is_on_files else []):
        return frozenset()
    from hdrlint.project.git import committed_files  # `subprocess` is slow to import

    names = {header.basename for header in lost}
    gone = [
        "/" + project.relative(path)
        for path in set(committed_files(project.root)).difference(project.tree.absent)
        if os.path.basename(path) in names and not os.path.lexists(path)
    ]
    return frozenset(each for each in lost if any(path.endswith(_tail(each)) for path in gone))


def _is_lost(node: Node) -> bool:
    return node.kind is FileKind.UNKNOWN_HEADER and any(
        edge.include.delimiter == '"' for edge in node.includers
    )


def _tail(header: Node) -> str:
    """Return `/net/wire.h` for `../net/wire.h`."""
    return "/" + header.name.rpartition("./")[2]
