"""The headers that sources open with, and those that they close their includes with.

    #include "setup.h"     // a prelude: what it brings is meant to be used
    #include "parser.h"
    #include "memdebug.h"  // a last header: it redefines `malloc` for the code below

Either may be a run of several headers, so both are found from the outside in.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from hdrlint import stdlib
from hdrlint.base import limits
from hdrlint.graph.model import Edge, Node
from hdrlint.headers.house.census import (
    GATHERED,
    Census,
    Evidence,
    folder_label,
    gathers,
    is_house_made,
    written,
)
from hdrlint.project.conventions import PREREQUISITE_HEADER
from hdrlint.project.discovery import is_inside

_NEARLY_ALL = 0.8
_MOST = 0.7
_MANY = 0.35
_FEWEST_NAMES = 2  # that a header with code of its own overrides
_FEWEST_ENDINGS = 3  # where a header's own text shows that it must come last


def find_preludes(census: Census) -> Evidence:
    return _peel(census, _opens, limits.WHOLE_FOLDER_FILES)


def find_last_headers(census: Census) -> Evidence:
    return _peel(census, _closes, _FEWEST_ENDINGS)


def find_prerequisites(census: Census) -> Evidence:
    """Find the system header that is put first for the sake of the others, as in BSD's style."""
    firsts = Counter(edges[0].target for node in census.sources if (edges := written(node)))
    return {
        header: f"{count} of {len(census.sources)} sources open with it"
        for header, count in firsts.items()
        if header.name == PREREQUISITE_HEADER
        and count >= max(limits.HABIT_FILES, _MANY * len(census.sources))
    }


def find_safety_nets(census: Census) -> Evidence:
    """Find the headers that files include in case they come to call what those replace."""
    return {
        header: f"it overrides library names, and {len(users)} files include it"
        for header, users in census.users.items()
        if len(users) >= 2 * limits.HABIT_FILES and _overrides_library(header)
    }


def _peel(
    census: Census, shows: Callable[[Census, Node, Collection[Node]], str], fewest: int
) -> Evidence:
    """Find the outermost headers, then those that only these stand outside of, and so on."""
    candidates = [header for header, users in census.users.items() if len(users) >= fewest]
    found: Evidence = {}
    for _ in range(limits.HABIT_RUN):
        fresh = {h: why for h in candidates if h not in found and (why := shows(census, h, found))}
        if not fresh:
            break
        found |= fresh
    return found


def _opens(census: Census, header: Node, preludes: Collection[Node]) -> str:
    """A prelude opens nearly all sources of a folder, or many if it plainly gathers includes. It
    also opens most sources that include it at all, which a header that merely sorts first does not.
    """
    users = [edge for edge in census.users[header] if not edge.source.is_header]
    folders = [folder for folder in census.by_folder(users) if _is_widespread(header, *folder)]
    opening = {edge for edge in users if _is_on_top(edge, preludes)} if folders else set()
    if len(opening) < _MOST * len(users):
        return ""
    for edges, size in sorted(folders, key=lambda folder: -len(folder[0])):
        if (count := len(opening.intersection(edges))) >= _NEARLY_ALL * len(edges):
            return f"{count} of {size} sources in {folder_label(edges[0].source)} open with it"
    return ""


def _is_widespread(header: Node, edges: Sequence[Edge], size: int) -> bool:
    """A small folder has a prelude only if that is its own, and brings much to nearly all."""
    gathered, count = len(header.outline.includes), len(edges)
    if count >= limits.HABIT_FILES:
        return count >= size * (_MANY if gathers(header) else _NEARLY_ALL)
    is_own = header.folder == edges[0].source.folder and 2 * gathered >= GATHERED
    return is_own and count >= max(limits.WHOLE_FOLDER_FILES, size * _NEARLY_ALL)


def _is_on_top(edge: Edge, preludes: Collection[Node]) -> bool:
    """Whether only preludes and the source's own header stand above an include.

    Some projects put the system's headers above their house header. But so do the examples of a
    library with its public header, which lies elsewhere and is no prelude.
    """
    source, edges = edge.source, written(edge.source)
    is_at_home = is_inside(source.path, edge.target.folder)
    known = {edge.include, *(other.include for other in edges if other.target in preludes)}
    return all(
        other.include in known
        or other.target.stem == source.stem
        or (is_at_home and not is_house_made(other.target))
        for other in edges[: edges.index(edge)]
    )


def _closes(census: Census, header: Node, last: Collection[Node]) -> str:
    """Some header has to sort last. Only one that bans or replaces names is there on purpose."""
    edges = [e for e in census.users[header] if not e.source.is_header and len(e.source.edges) > 1]
    if len(edges) < _FEWEST_ENDINGS:
        return ""
    count = sum(_is_at_end(edge, last) for edge in edges)
    if count < max(_FEWEST_ENDINGS, _MOST * len(edges)) or not _overrides_library(header):
        return ""
    return f"it overrides library names, and is last in {count} of the {len(edges)} that include it"


def _is_at_end(edge: Edge, last: Collection[Node]) -> bool:
    """An include that follows some code is another matter than those at the top."""
    below: Sequence[Edge] = edge.source.edges[edge.source.edges.index(edge) + 1 :]
    code_line = edge.source.outline.code_line
    return all(
        other.target in last or edge.include.line < code_line < other.include.line
        for other in below
    )


def _overrides_library(header: Node) -> bool:
    """Match `#pragma GCC poison`, and `#define malloc` unless that only fills a gap."""
    outline = header.outline
    if any(pragma.text.split()[1:2] == ["poison"] for pragma in outline.pragmas):
        return True
    undefined = {macro.name for macro in outline.undefs}
    names = {
        macro.name
        for macro in outline.macros
        if macro.body is not None and (not macro.condition or macro.name in undefined)
    }
    return sum(map(_is_library_function, names)) >= (_FEWEST_NAMES if outline.code_spans else 1)


def _is_library_function(name: str) -> bool:
    known = stdlib.lookup(name) if name.islower() else None
    return name == "new" or bool(known and known.kind == "function")
