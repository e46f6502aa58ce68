"""Files that are named like C and are not: `Makefile.inc`, `exports.def`, a MATLAB script."""

from contextlib import suppress

from hdrlint.base.errors import UnreadableError
from hdrlint.graph.model import Node
from hdrlint.project.conventions import TEST_PATH
from hdrlint.project.languages import has_shared_extension
from hdrlint.project.project import Project


def is_foreign(node: Node, project: Project) -> bool:
    """Whether only its extension speaks for a file, and other languages have that one too."""
    if not has_shared_extension(node.name) or _is_vouched_for(node, project):
        return False
    return node.is_header or not node.outline.includes


def is_piece(node: Node, project: Project) -> bool:
    """Whether a source begins or ends inside a string, as a piece that a script joins does."""
    if node.is_header or node.outline.includes or _is_vouched_for(node, project):
        return False
    with suppress(UnreadableError):
        text = project.sources.text(node.path)
        return text.startswith('"') or text.rpartition("\n")[2].count('"') % 2 == 1
    return False


def is_fixture(node: Node, project: Project) -> bool:
    """Whether a file that cannot be read is a test's input, which may be broken on purpose."""
    return bool(TEST_PATH.search(node.local_name.rpartition("/")[0] + "/")) and not (
        project.is_insisted_on(node.path) or node.path in project.build.commands
    )


def _is_vouched_for(node: Node, project: Project) -> bool:
    return (
        project.is_insisted_on(node.path)
        or node.path in project.build.commands
        or any(edge.source.is_scanned for edge in node.includers)
    )
