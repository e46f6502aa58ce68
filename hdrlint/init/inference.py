"""Reading a project's habits off its tree. Each is claimed only where the evidence is plain."""

import os
import re
from collections import Counter
from collections.abc import Iterable

from hdrlint.engine import Session
from hdrlint.graph.model import Edge, Node
from hdrlint.headers.guards import is_reserved
from hdrlint.project import conventions
from hdrlint.project.conventions import (
    BUILD_FOLDER,
    GENERATED_FOLDER,
    TEST_PATH,
    VENDOR_FOLDER,
)
from hdrlint.project.discovery import is_inside, name_in
from hdrlint.project.project import Origin
from hdrlint.project.source import to_path

_HABIT_SHARE = 0.9


def include_roots(session: Session) -> list[str]:
    """Return the folders that includes are found through, the busiest first.

    A configured folder is searched for every file. So one is left out, and stays inferred, if it
    has a namesake of a header that some file finds elsewhere.
    """
    project = session.project
    edges = [edge for node in session.files for edge in node.edges if not edge.is_guess]
    roots = Counter(
        edge.root
        for edge in edges
        if edge.target.origin in (Origin.OWN, Origin.VENDORED)
        and edge.root
        and is_inside(edge.root, project.home.folder)
    )
    searched = [edge for edge in edges if edge.root or not edge.target.kind.has_text]
    return [
        os.path.relpath(root, project.home.folder).replace(os.sep, "/")
        for root, _ in roots.most_common()
        if not any(_would_divert(root, edge, session) for edge in searched)
    ]


def _would_divert(root: str, edge: Edge, session: Session) -> bool:
    path = os.path.normpath(os.path.join(root, to_path(edge.include.name)))
    return path in session.graph.files and path != edge.target.path


def public_folders(session: Session) -> list[str]:
    names = (node.local_name for node in session.files if not TEST_PATH.search(node.local_name))
    return _outermost(filter(None, map(conventions.public_folder, names)))


def vendored_folders(session: Session) -> list[str]:
    """Return the folders that are named as other people's, or have a licence of their own."""
    project, folders = session.project, []
    for node in (node for node in _in_tree(session) if node.origin is Origin.VENDORED):
        if match := VENDOR_FOLDER.search(node.local_name):
            folders.append(node.local_name[: match.end()])
        for folder in filter(node.path.startswith, project.imported):
            folders.append(name_in(project.home.folder, folder.rstrip(os.sep)) + "/")
    return _outermost(folders)


def generated_folders(session: Session) -> list[str]:
    names = (node.local_name for node in _in_tree(session) if node.origin is Origin.GENERATED)
    found = (name[: match.end()] for name in names if (match := GENERATED_FOLDER.search(name)))
    return _outermost(folder for folder in found if not BUILD_FOLDER.match(folder))


def guard_style(session: Session) -> str:
    """Return the style that nearly all headers would pass `guard-style` with, or ""."""
    guarded = [n for n in session.files if n.is_header and n.outline.is_guarded]
    if not guarded:
        return ""
    style = session.analysis.guards.style(guarded[0])
    if style == "pragma-once":
        conforming = sum(node.outline.once_line > 0 for node in guarded)
    else:
        conforming = sum(not is_reserved(g.tested, n) for n in guarded if (g := n.outline.guard))
    return style if conforming >= _HABIT_SHARE * len(guarded) else ""


def _in_tree(session: Session) -> list[Node]:
    project = session.project
    inside = (path for path in project.files if is_inside(path, project.home.folder))
    return [session.graph.files[p] for p in inside if project.settings_for(p) is project.home]


def _folders_of(name: str) -> list[str]:
    return [name[: slash.end()] for slash in re.finditer("/", name)]


def _outermost(folders: Iterable[str]) -> list[str]:
    found = set(folders)
    return sorted(folder for folder in found if found.isdisjoint(_folders_of(folder)[:-1]))
