"""Where a new include can go and change nothing else.

If a header already arrives through one of a file's includes, naming it right after that include
is a no-op for the preprocessor. That point is what makes an addition safe. `placement` may then
move it to a prettier one.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter

from msgspec import Struct

from hdrlint.analysis import AnalysedFile
from hdrlint.preprocessor.conditions import ALWAYS, Condition
from hdrlint.preprocessor.lexer import END_OF_FILE, Position, offset_of, position_at
from hdrlint.preprocessor.records import Branch, Include
from hdrlint.stdlib.traits import FEATURE_MACRO

TOP = 0  # as a line: below the banner, wherever that ends
_POSITION = attrgetter("position")


class InsertionPoint(Struct, frozen=True):
    position: Position
    line: int  # the new include goes above this one
    host: Condition = ALWAYS  # of the branch that it is in


class InsertionPoints:
    def __init__(self, file: AnalysedFile) -> None:
        self._includes_start = file.symbols.includes_start
        self._outline = outline = file.outline
        self._not_plain = {*file.symbols.enclosed_includes, *file.symbols.wrapped_includes}
        starts = (position_at(span.start) for span in outline.code_spans)
        self.first_code = next((p for p in starts if p > self._includes_start), END_OF_FILE)
        self._last = {edge.include for edge in file.analysis.style.trailing(file.node)}
        self._anchors: dict[Condition, list[InsertionPoint]] = {}

    def is_plain(self, include: Include) -> bool:
        """Whether an include is at file scope, and inside the guard if there is one."""
        guard = self._outline.guard
        is_guarded = not guard or guard.define_line < include.line < guard.end_line
        return include.position not in self._not_plain and (is_guarded or bool(include.condition))

    def hosts(self, condition: Condition, before: Position) -> bool:
        """Whether a branch with this condition has an include that another could stand beside."""
        return bool(self._above(condition, before))

    def after(self, route_start: Position, host: Condition, before: Position) -> InsertionPoint:
        """Return the first point past an include, or else the last that is above a position."""
        points = self._above(host, before)
        later = bisect_right(points, route_start, key=_POSITION)
        return points[min(later, len(points) - 1)] if points else self._top()

    def last(self, host: Condition, before: Position) -> InsertionPoint:
        """Return the point below the includes that a file, or a branch, starts with."""
        opening = self._above(host, min(before, self.first_code))
        return (opening or self._above(host, before) or [self._top()])[-1]

    def condition_at(self, position: Position) -> Condition:
        branch = next(self._around(position), None)
        if branch is None:
            return ALWAYS
        is_in_test = offset_of(position) == offset_of(branch.position)
        return branch.condition[:-1] if is_in_test else branch.condition

    def _around(self, position: Position) -> Iterator[Branch]:
        """Yield the branches that hold a position, innermost first."""
        branches = self._outline.branches
        number = bisect_left(branches, position, key=_POSITION) - 1
        while number >= 0:
            if position < branches[number].end:
                yield branches[number]
            number = self._parents[number]

    @cached_property
    def _parents(self) -> list[int]:
        """Return for each branch the number of the one that holds it, or -1."""
        branches = self._outline.branches
        parents: list[int] = []
        for number, branch in enumerate(branches):
            parent = number - 1
            while parent >= 0 and branches[parent].end <= branch.position:
                parent = parents[parent]
            parents.append(parent)
        return parents

    @cached_property
    def _last_of_group(self) -> dict[int, Branch]:
        return {branch.group: branch for branch in self._outline.branches}

    def _top(self) -> InsertionPoint:
        outline, start = self._outline, self._includes_start
        if start:
            line = next(s.line for s in outline.code_spans if position_at(s.end) > start)
            return InsertionPoint(start + 1, line + 1)
        guard_line = outline.guard.define_line if outline.guard else 0
        if line := max(guard_line, outline.once_line):
            return InsertionPoint(outline.guard.position + 1 if outline.guard else 0, line + 1)
        return InsertionPoint(0, TOP)

    def _above(self, host: Condition, before: Position) -> list[InsertionPoint]:
        if host not in self._anchors:
            self._anchors[host] = sorted(set(self._find(host)), key=_POSITION)
        points = self._anchors[host]
        return points[: bisect_left(points, before, key=_POSITION)]

    def _find(self, host: Condition) -> Iterator[InsertionPoint]:
        """Yield a point after each include and feature-test macro, or after the `#if` around it."""
        outline = self._outline
        anchors = [
            (i.position, i.condition, i.last_line)
            for i in outline.includes
            if self.is_plain(i) and i not in self._last
        ]
        anchors += [
            (macro.position, macro.condition, macro.last_line)
            for macro in outline.macros
            if macro.position < self.first_code and FEATURE_MACRO.fullmatch(macro.name)
        ]
        for position, condition, line in anchors:
            if condition == host:
                yield InsertionPoint(position + 1, line + 1, host)
            elif condition[: len(host)] == host and (point := self._after_group(position, host)):
                yield point

    def _after_group(self, position: Position, host: Condition) -> InsertionPoint | None:
        deeper = [branch for branch in self._around(position) if len(branch.condition) > len(host)]
        if not deeper:
            return None
        last = self._last_of_group[deeper[-1].group]
        return InsertionPoint(last.end + 1, last.endif_line + 1, host)
