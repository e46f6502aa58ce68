"""Which platforms have a header, and which code is meant for only some of them."""

from collections.abc import Iterable
from typing import get_args

from hdrlint import stdlib
from hdrlint.graph.model import Edge, Node
from hdrlint.preprocessor.conditions import Condition, excludes, implies_any
from hdrlint.project import platforms
from hdrlint.project.flags import parse_standard
from hdrlint.project.languages import Language
from hdrlint.project.platforms import Target, platform_test
from hdrlint.stdlib.traits import FREESTANDING

# Tests that say nothing about the platform. Any other may be a project's own name for one.
_NEUTRAL_TESTS = frozenset(
    sign + test
    for sign in ("", "!")
    for test in ("defined(__cplusplus)", "defined(NDEBUG)", "defined(DEBUG)", "defined(_DEBUG)")
)


def exists_under(header: Node, condition: Condition) -> bool:
    """Whether a system header exists on any platform where a condition can hold."""
    if header.system is None or not condition:
        return True
    absent = lacking(header, get_args(Target))
    if "mingw" not in absent and "windows" in absent:  # `_WIN32` leaves open which of the two
        absent.remove("windows")
    return not implies_any(condition, [(platform_test(target),) for target in absent])


def lacking(header: Node, targets: Iterable[str]) -> list[str]:
    """Return the targets that do not have a system header."""
    system = header.system
    if system is None or system.family == "pre-standard":
        return []
    return [target for target in targets if not _has(target, system)]


def _has(target: str, header: stdlib.SystemHeader) -> bool:
    if target == platforms.FREESTANDING:
        return header.family in ("c++", "compiler") or header.name in FREESTANDING
    return target in header.platforms


def may_name_platform(condition: Condition) -> bool:
    return not _NEUTRAL_TESTS.issuperset(condition)


def is_platform_specific(node: Node) -> bool:
    """Whether a file's path names a platform, or only such code includes it."""
    pending, seen, is_chosen = [node], {node}, False
    for current in pending:
        if current.platform or refuses_other_platforms(current):
            is_chosen = True
            continue
        users = _users(current)
        if not users:
            return False
        for edge in users:
            if may_name_platform(edge.include.condition):
                is_chosen = True
            elif edge.source not in seen:
                seen.add(edge.source)
                pending.append(edge.source)
    return is_chosen


def _users(node: Node) -> list[Edge]:
    """Return the includes that decide where a file is built. A source goes with its own header."""
    stem = node.name.rpartition(".")[0]
    own = [edge.target for edge in node.edges if edge.target.name.rpartition(".")[0] == stem]
    header = own[0] if own and not node.is_header and not node.includers else node
    return [edge for edge in header.includers if edge.source.name.rpartition(".")[0] != stem] or [
        edge for edge in node.includers if edge.source is not node
    ]


def refuses_other_platforms(node: Node) -> bool:
    """Match `#ifndef __linux__ / #error`."""
    errors = (pragma for pragma in node.outline.pragmas if pragma.keyword == "error")
    return any(
        len(error.condition) == 1
        and any(
            excludes(error.condition, (platform_test(p),)) for p in ("linux", "windows", "macos")
        )
        and error.condition[0].startswith("!")
        for error in errors
    )


def is_shielded(edge: Edge) -> bool:
    """Whether an include is compiled only on the platforms that it was written for, or may well
    name a header of the project."""
    return (
        may_name_platform(edge.condition)
        or any(other.is_guess and other.include is edge.include for other in edge.source.edges)
        or is_platform_specific(edge.source)
    )


def standard_year(node: Node) -> int:
    """Return the year of the standard that a file is compiled to, or 0 if that is not known."""
    standard = parse_standard(node.flags.std)
    return standard[1] if standard and standard[0] == (node.language is Language.CXX) else 0


def first_standard(header: Node, user: Node) -> int:
    """Return the year of the first standard of the user's language that has a header, or 0."""
    if header.system is None:
        return 0
    return header.system.cxx_since if user.language is Language.CXX else header.system.c_since


def deprecation(header: Node, user: Node) -> str:
    """Return why a file should not include a header, or ""."""
    system = header.system
    if system is None or not system.deprecation:
        return ""
    if system.deprecated_since and user.language is not Language.CXX:
        return ""
    successor = stdlib.header(system.replacement) if system.replacement else None
    if successor and successor.family == "c++" and not user.has_cxx_syntax:
        return ""  # to C, <algo.h> is some library's header
    if user.platform == "windows" and "windows" in system.platforms and not system.deprecated_since:
        return ""  # what POSIX has dropped, Windows may still need
    year = standard_year(user)
    return "" if year and year < system.deprecated_since else system.deprecation
