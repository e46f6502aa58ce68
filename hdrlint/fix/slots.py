"""Where a new include can go and change nothing else.

If a header already arrives through one of a file's includes, naming it right after that include
is a no-op for the preprocessor. That slot is what makes an addition safe. `placement` may then
move it to a prettier one.
"""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.effects import FEATURE_MACRO
from hdrlint.preprocessor.conditions import ALWAYS, Condition
from hdrlint.preprocessor.lexer import END_OF_FILE, Position, offset_of, position_at
from hdrlint.preprocessor.records import Include

TOP = 0  # as a line: below the banner, wherever that ends


class Slot(Struct, frozen=True):
    position: Position
    line: int  # the new include goes above this one
    host: Condition = ALWAYS  # of the branch that it is in


class Slots:
    def __init__(self, file: AnalysedFile) -> None:
        self._file = file
        self._outline = outline = file.outline
        self._not_plain = {*file.symbols.enclosed_includes, *file.symbols.wrapped_includes}
        starts = (position_at(stretch.start) for stretch in outline.stretches)
        self.first_code = next((p for p in starts if p > file.symbols.includes_start), END_OF_FILE)
        self._anchors: dict[Condition, list[Slot]] = {}

    def is_plain(self, include: Include) -> bool:
        """Whether an include is at file scope, and inside the guard if there is one."""
        guard = self._outline.guard
        is_guarded = not guard or guard.define_line < include.line < guard.end_line
        return include.position not in self._not_plain and (is_guarded or bool(include.condition))

    def hosts(self, condition: Condition, before: Position) -> bool:
        """Whether a branch with this condition has an include that another could stand beside."""
        return any(slot.position < before for slot in self._slots(condition))

    def after(self, route_start: Position, host: Condition, before: Position) -> Slot:
        """Return the first slot past an include, or else the last that is above a position."""
        slots = [slot for slot in self._slots(host) if slot.position < before]
        later = (slot for slot in slots if slot.position > route_start)
        return next(later, slots[-1] if slots else self._top())

    def last(self, host: Condition, before: Position) -> Slot:
        """Return the slot below the includes that a file, or a branch, starts with."""
        slots = [slot for slot in self._slots(host) if slot.position < before]
        opening = [slot for slot in slots if slot.position < self.first_code]
        return (opening or slots or [self._top()])[-1]

    def condition_at(self, position: Position) -> Condition:
        around = [b for b in self._outline.branches if b.position < position < b.end]
        is_in_test = around and offset_of(position) == offset_of(around[-1].position)
        return around[-1].condition[: -1 if is_in_test else None] if around else ALWAYS

    def _top(self) -> Slot:
        outline, start = self._outline, self._file.symbols.includes_start
        if start:
            line = next(s.line for s in outline.stretches if position_at(s.end) > start)
            return Slot(start + 1, line + 1)
        guard_line = outline.guard.define_line if outline.guard else 0
        if line := max(guard_line, outline.once_line):
            return Slot(outline.guard.position + 1 if outline.guard else 0, line + 1)
        return Slot(0, TOP)

    def _slots(self, host: Condition) -> list[Slot]:
        if host not in self._anchors:
            self._anchors[host] = sorted(set(self._find(host)), key=lambda slot: slot.position)
        return self._anchors[host]

    def _find(self, host: Condition) -> Iterator[Slot]:
        """Yield a slot after each include and feature-test macro, or after the `#if` around it."""
        outline = self._outline
        anchors = [
            (i.position, i.condition, i.last_line) for i in outline.includes if self.is_plain(i)
        ]
        anchors += [
            (macro.position, macro.condition, macro.last_line)
            for macro in outline.macros
            if macro.position < self.first_code and FEATURE_MACRO.fullmatch(macro.name)
        ]
        for position, condition, line in anchors:
            if condition == host:
                yield Slot(position + 1, line + 1, host)
            elif condition[: len(host)] == host and (slot := self._after_group(position, host)):
                yield slot

    def _after_group(self, position: Position, host: Condition) -> Slot | None:
        branches = self._outline.branches
        around = (b for b in branches if b.position < position < b.end)
        branch = next((b for b in around if len(b.condition) > len(host)), None)
        if branch is None:
            return None
        last = [other for other in branches if other.group == branch.group][-1]
        return Slot(last.end + 1, last.endif_line + 1, host)


def common_prefix(conditions: Sequence[Condition]) -> Condition:
    first, last = min(conditions), max(conditions)
    length = next((n for n, test in enumerate(first) if test != last[n]), len(first))
    return first[:length]
