"""Reading a project's habits off its tree. Each is claimed only where the evidence is plain."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import get_args

from hdrlint.engine import Result, Session
from hdrlint.graph.model import Edge, Node
from hdrlint.headers.guards import is_reserved
from hdrlint.headers.portability import is_shielded, lacking
from hdrlint.impact.edits import AddInclude
from hdrlint.project import conventions
from hdrlint.project.conventions import (
    BUILD_FOLDER,
    GENERATED_FOLDER,
    HOUSE_HEADER,
    OWN_FOLDER,
    TEST_PATH,
    VENDOR_FOLDER,
)
from hdrlint.project.discovery import is_inside
from hdrlint.project.platforms import DEFAULT_TARGETS, SYSTEM_MACROS, Target
from hdrlint.project.project import Origin
from hdrlint.project.source import to_path

_FOREIGN_MARKER = re.compile(r"(?i)\.git$|(?:licen[cs]e|copying)\b")
_FEWEST_DEPENDENTS = 5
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
    """Return the folders that are named as other people's, are submodules, or have a licence."""
    names = [node.local_name for node in _in_tree(session)]
    named = [name[: match.end()] for name in names if (match := VENDOR_FOLDER.search(name))]
    sizes = Counter(folder for node in session.files for folder in _folders_of(node.local_name))
    licensed = [
        folder
        for folder, size in sizes.items()
        if 2 * size < len(session.files)
        and not (TEST_PATH.search(folder) or OWN_FOLDER.search(folder))
        and any(
            map(
                _FOREIGN_MARKER.match, os.listdir(os.path.join(session.project.home.folder, folder))
            )
        )
    ]
    return _outermost(named + licensed)


def generated_folders(session: Session) -> list[str]:
    """Return the folders that are named as generated, or hold nothing else."""
    origins: dict[str, set[Origin]] = defaultdict(set)
    for node in _in_tree(session):
        for folder in _folders_of(node.local_name):
            origins[folder].add(node.origin)
    return _outermost(
        folder
        for folder, found in origins.items()
        if (found == {Origin.GENERATED} or GENERATED_FOLDER.fullmatch(folder))
        and not BUILD_FOLDER.match(folder)
    )


def targets(session: Session) -> list[str]:
    """Return the platforms that at least as many files provide for as rule out."""
    chosen = []
    for target in get_args(Target):
        is_usual = target in DEFAULT_TARGETS
        support = sum(
            node.platform == target or (is_usual and _tests_for(node, target))
            for node in session.files
        )
        against = sum(
            any(lacking(edge.target, [target]) and not is_shielded(edge) for edge in node.edges)
            for node in session.files
        )
        if support >= against and (is_usual or support):
            chosen.append(target)
    return chosen


def _tests_for(node: Node, target: str) -> bool:
    tests = [branch.test for branch in node.outline.branches]
    return any(macro in test for test in tests for macro in SYSTEM_MACROS[target])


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


def umbrellas(result: Result) -> list[str]:
    """Return the headers that are evidently included for the sake of what they include."""
    dependents: dict[Node, set[Node]] = defaultdict(set)
    for finding in result.findings:
        if isinstance(finding.intent, AddInclude):
            for edge in finding.route[1:]:
                dependents[edge.source].add(finding.file)
    reported = set(result.session.files)
    sizes = Counter(os.path.dirname(node.local_name) for node in reported)
    return sorted(
        header.local_name
        for header, files in dependents.items()
        if header in reported and _is_umbrella(header, len(files), sizes)
    )


def _is_umbrella(header: Node, dependents: int, folder_sizes: Counter[str]) -> bool:
    """Most of its includers lean on it, and its name or its ubiquity shows that this is meant."""
    includers = {edge.source.local_name for edge in header.includers if not edge.is_guess}
    if dependents < _FEWEST_DEPENDENTS or 2 * dependents < len(includers):
        return False
    neighbours = sum(folder_sizes[folder] for folder in set(map(os.path.dirname, includers)))
    is_everywhere = len(includers) >= 4 * _FEWEST_DEPENDENTS and 2 * len(includers) >= neighbours
    return is_everywhere or bool(HOUSE_HEADER.search(header.local_name))


def _in_tree(session: Session) -> list[Node]:
    project = session.project
    inside = (path for path in project.files if is_inside(path, project.home.folder))
    return [session.graph.files[p] for p in inside if project.settings_for(p) is project.home]


def _folders_of(name: str) -> list[str]:
    return [name[: slash.end()] for slash in re.finditer("/", name)]


def _outermost(folders: Iterable[str]) -> list[str]:
    found = set(folders)
    return sorted(folder for folder in found if found.isdisjoint(_folders_of(folder)[:-1]))
