"""The platforms that a project builds on, where its code plainly leaves one out."""

from collections import Counter

from hdrlint.base import limits
from hdrlint.graph.model import Node
from hdrlint.headers.house.census import Census
from hdrlint.headers.portability import is_shielded, lacking
from hdrlint.headers.rivals import is_libc
from hdrlint.project.build_scripts import BuildScripts
from hdrlint.project.conventions import HOST_PATH, TEST_PATH
from hdrlint.project.platforms import DEFAULT_TARGETS, FREESTANDING, SYSTEM_MACROS

_MARGIN = 2  # times as many files must rule a platform out as provide for it
_STRAY = 0.05


def find_targets(census: Census, scripts: BuildScripts) -> tuple[tuple[str, ...], str]:
    """Return the targets, and what shows them if they are not the default ones."""
    if why := _is_freestanding(census, scripts):
        return (FREESTANDING,), why
    ruled_out = [_ruled_out_by(node) for node in census.files]
    against = Counter(target for targets in ruled_out for target in targets)
    dropped = {}
    for target in DEFAULT_TARGETS:
        if against[target] < limits.HABIT_FILES:
            continue
        support = sum(_provides_for(node, target) for node in census.files)
        if target == "linux":  # it is what code for POSIX is written on, and seldom named
            support += sum(bool(others) and target not in others for others in ruled_out)
        if against[target] >= _MARGIN * support:
            dropped[target] = (
                f"{against[target]} files cannot build on {target}, and {support} provide for it"
            )
    targets = tuple(target for target in DEFAULT_TARGETS if target not in dropped)
    return (targets, "; ".join(dropped.values())) if targets else (DEFAULT_TARGETS, "")


def _ruled_out_by(node: Node) -> set[str]:
    return {
        target
        for edge in node.edges
        if (absent := lacking(edge.target, DEFAULT_TARGETS)) and not is_shielded(edge)
        for target in absent
    }


def _provides_for(node: Node, target: str) -> bool:
    tests = (branch.test for branch in node.outline.branches)
    return node.platform == target or any(m in t for t in tests for m in SYSTEM_MACROS[target])


def _is_freestanding(census: Census, scripts: BuildScripts) -> str:
    """The flag alone may be for one boot file, and a program may well leave libc to a library."""
    flag = next(filter(scripts.mention, ("-ffreestanding", "-nostdinc")), "")
    sources = [node for node in census.sources if flag and not runs_on_host(node)]
    if len(sources) < limits.HABIT_FILES:
        return ""
    hosted = len(_with_libc(census).intersection(sources))
    if hosted > _STRAY * len(sources):
        return ""
    return f"the build has {flag}, and {hosted} of {len(sources)} sources include the C library"


def _with_libc(census: Census) -> set[Node]:
    """Return the files that include the C library in every build, however indirectly."""
    edges = (edge for node in census.files for edge in node.edges if not edge.condition)
    found = {edge.source for edge in edges if is_libc(edge.target)}
    pending = list(found)
    for node in pending:
        fresh = {edge.source for edge in node.includers if not edge.condition} - found
        found |= fresh
        pending += fresh
    return found


def runs_on_host(node: Node) -> bool:
    """Whether a file of a freestanding project is a tool or a test, and has a C library."""
    return bool(HOST_PATH.search(node.local_name) or TEST_PATH.search(node.local_name))
