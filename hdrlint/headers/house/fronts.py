"""Headers that stand for others: umbrellas, libc wrappers, front headers and companions."""

import os
from collections.abc import Iterator

from hdrlint.base import limits
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Node
from hdrlint.headers.house.census import Census, Evidence, folder_label, gathers
from hdrlint.headers.rivals import is_libc
from hdrlint.project import conventions
from hdrlint.project.discovery import is_inside

_FEW = 0.2
_MANY_USERS = 2 * limits.HABIT_FILES
_FEWEST_INCLUDES = 3  # in a header that is there for their sake


def find_umbrellas(census: Census) -> Evidence:
    """Find the headers that many files include for the sake of what those include."""
    shown = {
        header: _is_house_header(header, users)
        or _wraps_libc(header, users)
        or _is_hub(census, header)
        for header, users in census.users.items()
        if len(users) >= limits.HABIT_FILES and len(header.edges) >= _FEWEST_INCLUDES
    }
    return {header: why for header, why in shown.items() if why}


def _is_house_header(header: Node, users: list[Edge]) -> str:
    is_named = conventions.HOUSE_HEADER.search(header.basename)
    return f"it is named as a house header, and {len(users)} files include it" if is_named else ""


def _is_hub(census: Census, header: Node) -> str:
    """Match a header that gathers includes as a prelude does, and need not come first."""
    folders = census.by_folder(census.users[header]) if gathers(header) else ()
    for edges, size in sorted(folders, key=lambda folder: -len(folder[0])):
        if len(edges) >= max(_MANY_USERS, (1 - _FEW) * size):
            return f"{len(edges)} of {size} sources in {folder_label(edges[0].source)} include it"
    return ""


def _wraps_libc(header: Node, users: list[Edge]) -> str:
    """Match a header that has nothing to include but the C library, which its users never name."""
    targets = [edge.target for edge in header.edges]
    if sum(map(_is_c_library, targets)) < _FEWEST_INCLUDES or not all(t.system for t in targets):
        return ""
    direct = sum(any(_is_c_library(edge.target) for edge in user.source.edges) for user in users)
    if direct > _FEW * len(users):
        return ""
    return f"{len(users) - direct} of its {len(users)} includers take the C library from it alone"


def _is_c_library(header: Node) -> bool:
    return bool(header.system and header.system.family == "c" and is_libc(header))


def parts_of(graph: Graph, front: Node) -> list[Node]:
    """Return the headers of a library that outsiders get through this one, and seldom name.

    A front header is named after its library's folder, as <curl/curl.h>. Any public header with
    many users stands for the internal ones below it. In an SDK, a master header lends its name to
    parts that lead back to it, as `hal.h` to `hal_gpio.h`.
    """
    if not (front.kind.has_text and front.is_header and front.edges):
        return []
    is_public = bool(conventions.public_folder(front.local_name))
    if not (is_public or graph.reach.is_in_loop(front)):
        return []
    loop = _loop_of_master(graph, front)
    users = sum(1 for _ in _outsiders(front, front, loop))
    namesake = os.path.splitext(front.path)[0]  # git2/ beside <git2.h>
    library = front.folder if os.path.basename(front.folder).lower() == front.stem else namesake

    def belongs(header: Node) -> bool:
        if is_public and is_inside(header.path, library):
            return True
        if is_public and users >= _MANY_USERS and conventions.is_internal(header.local_name):
            return is_inside(header.folder, front.folder) and header.folder != front.folder
        return header in loop

    return [
        header
        for header in graph.nodes(graph.reach.maybe(front) & ~front.bit if users else 0)
        if header.kind.has_text and belongs(header)
        if sum(1 for _ in _outsiders(header, front, loop)) <= _FEW * users
    ]


def _loop_of_master(graph: Graph, master: Node) -> set[Node]:
    """Return the headers that lead back to one, if most of them are named after it."""
    if not graph.reach.is_in_loop(master):
        return set()
    others = graph.nodes(graph.reach.maybe(master) & ~master.bit)
    loop = {header for header in others if graph.reach.maybe(header) & master.bit}
    named = sum(header.stem.startswith(f"{master.stem}_") for header in loop)
    return loop if 2 * named > len(loop) else set()


def _outsiders(header: Node, front: Node, loop: set[Node]) -> Iterator[Node]:
    """Yield the includers that are neither headers of the library nor what implements this one."""
    for edge in header.includers:
        user = edge.source
        is_insider = user in loop or (user.is_header and is_inside(user.path, front.folder))
        is_implementer = user.stem == header.stem or conventions.implemented_stem(header.stem)
        if not (is_insider or edge.is_guess or (header is not front and is_implementer)):
            yield user


def is_companion(edge: Edge) -> bool:
    """Match `json.hpp` including `json_fwd.hpp`, and `town_func.h` including `town_type.h`.

    So is the header that declares what an `-inl.h` defines, and <regex.h> for `xregex.h`.
    """
    header, other = edge.source, edge.target
    if other.system:
        return header.is_header and conventions.wraps_by_name(header.stem, other.name)
    is_beside = other.kind.has_text and header.is_header and header.folder == other.folder
    return is_beside and (
        conventions.is_companion(header.stem, other.stem)
        or conventions.implemented_stem(header.stem) == other.stem
    )
