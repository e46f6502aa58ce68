"""Telling an include that is repeated by accident from one that is read again on purpose."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from hdrlint.analysis import AnalysedFile
from hdrlint.base import limits
from hdrlint.graph.model import Edge, Node
from hdrlint.headers.guards import covers_everything
from hdrlint.preprocessor.conditions import implies
from hdrlint.preprocessor.lexer import position_at
from hdrlint.preprocessor.records import GuardFault
from hdrlint.project.conventions import PAIRED_HEADER
from hdrlint.stdlib.traits import READ_ANEW

_JOINED = 3


def repeats(file: AnalysedFile) -> list[tuple[Edge, Edge]]:
    """Return each include that has no effect, after the earlier one that makes it so.

    A file that repeats some at several places amid its code was joined from parts, which each
    keep their own.
    """
    found = list(_all_repeats(file))
    starts = [span.line for span in file.outline.code_spans] if found else []
    parts = [bisect_left(starts, edge.include.line) for _, edge in found]
    if len(set(parts) - {0}) < _JOINED:
        return found
    return [each for each, part in zip(found, parts, strict=True) if not part]


def _all_repeats(file: AnalysedFile) -> Iterator[tuple[Edge, Edge]]:
    earlier: dict[Node, list[Edge]] = {}
    for edge in file.includes:
        same = earlier.setdefault(edge.target, [])
        if first := next((other for other in same if _is_repeat(file, other, edge)), None):
            if edge.include.line not in file.facts.iwyu.deliberate:
                yield first, edge
        elif len(same) < limits.COMPARED_REPEATS:
            same.append(edge)


def _is_repeat(file: AnalysedFile, first: Edge, again: Edge) -> bool:
    target, include = again.target, again.include
    if not include.delimiter or include.keyword != first.include.keyword:
        return False
    if not implies(again.condition, first.condition):
        return False
    changed = _macros_changed(file, first, again)
    tested = {word for test in first.condition for word in re.findall(r"\w+", test)}
    if tested and (changed | _set_between(file, first, again)) & tested:
        return False
    if target.kind.has_text:
        guard = target.outline.guard
        return bool(target.outline.once_line) or (
            guard is not None
            and guard.fault is GuardFault.NONE
            and covers_everything(target.outline)
            and guard.tested not in changed | _set_between(file, first, again)
        )
    if target.name in READ_ANEW:
        return (changed | _set_between(file, first, again)).isdisjoint(("NDEBUG", "assert"))
    if target.system and target.system.listed:
        return not any(name.startswith("__need_") for name in changed)
    if include.delimiter != first.include.delimiter:
        return False  # "config.h" and <config.h> need not be one file
    # An unseen header may have no guard, so nothing may have happened in between.
    is_enclosed = include.position in file.symbols.enclosed_includes
    has_code = any(
        first.include.position < position_at(span.start) < include.position
        for span in file.outline.code_spans
    )
    return not (changed or has_code or is_enclosed or PAIRED_HEADER.search(target.name))


def _macros_changed(file: AnalysedFile, first: Edge, again: Edge) -> set[str]:
    """Return what the file sets between two includes, itself or by a header with no guard."""
    start, end = first.include.position, again.include.position
    between = [edge.target for edge in file.includes if start < edge.include.position < end]
    return {macro.name for macro in file.outline.macros if start < macro.position < end} | {
        macro.name
        for header in between
        for macro in header.outline.macros
        if not header.outline.is_guarded
    }


def _set_between(file: AnalysedFile, first: Edge, again: Edge) -> set[str]:
    """Return what is set by the headers that may first be read between two includes."""
    graph, start, end = file.analysis.graph, first.include.position, again.include.position
    between = (edge for edge in file.node.edges if start < edge.include.position < end)
    headers = graph.nodes(graph.reach.maybe_through(between) & ~first.target.bit)
    return {macro.name for header in headers for macro in header.outline.macros}
