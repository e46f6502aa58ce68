"""Which files a translation unit opens, from where, and how much code each gives it.

A hundred sources run the same system headers a hundred times, nearly always to the same effect.
So a file is run in *passages*, from one include to the next, and each passage is remembered with
the macros that it read. Where those are the same again, its effect is replayed in one step.
Only what its directives read counts: the size of its code is taken to stay as it first was.
"""

from collections import defaultdict

from msgspec import Struct, field

from hdrlint.preprocessor.records import Macro
from hdrlint.translation.compiler import CompilerMode
from hdrlint.translation.configuration import SYSTEM, Configuration, Located
from hdrlint.translation.listing import Directive, Listing
from hdrlint.translation.sizes import expanded_size
from hdrlint.translation.unit import Frame, Listings, Translation

_MOST_VARIANTS = 16


class Visit(Struct, eq=False):
    """One reading of a file. A later one that gives no code is folded into the first."""

    path: str
    size: int = 0
    includes: "list[tuple[int, Visit]]" = field(default_factory=list)  # with the line of each


class _Passage(Struct, frozen=True):
    names: tuple[str, ...]
    values: tuple[Macro | None, ...]
    changes: dict[str, Macro | None]
    size: int
    next_index: int
    line: int  # of the include that ends it
    turns_system: bool


class Passages:
    """What the surveys of one run share."""

    def __init__(self, listings: Listings) -> None:
        self.listings = listings
        self.known: dict[CompilerMode, dict[tuple[Listing, int], list[_Passage]]] = defaultdict(
            lambda: defaultdict(list)
        )


class _Recording(Struct):
    read: dict[str, Macro | None] = field(default_factory=dict)
    changes: dict[str, Macro | None] = field(default_factory=dict)
    size: int = 0
    is_repeatable: bool = True  # False once it has depended on more than macros


class Survey(Translation):
    def __init__(self, configuration: Configuration, passages: Passages, measures: bool) -> None:
        """A survey that measures goes on past any missing header. Others do as `gcc -MM` does."""
        super().__init__(configuration, passages.listings)
        self.visits: dict[str, Visit] = {}  # the first of each file
        self.opened: list[tuple[Located, bool]] = []  # with whether it is a system header
        self._passages = passages.known[configuration.dialect]
        self._measures = measures
        self._open: list[tuple[Visit, int]] = []  # with the line that includes each
        self._line = 0
        self._recording = _Recording()

    def advance(self, frame: Frame) -> Directive:
        variants = self._passages[frame.listing, frame.index]
        for passage in variants:
            if tuple(map(self.macros.get, passage.names)) == passage.values:
                self.macros.update(passage.changes)
                frame.index = passage.next_index
                frame.system = frame.system or SYSTEM * passage.turns_system
                break
        else:
            passage = self._record(frame)
            if self._recording.is_repeatable and len(variants) < _MOST_VARIANTS:
                variants.append(passage)
        self._open[-1][0].size += passage.size
        self._line = passage.line
        return frame.listing.directives[frame.index - 1]

    def _record(self, frame: Frame) -> _Passage:
        recording = self._recording = _Recording(is_repeatable=len(self.frames) > 1)
        system, frame.system = frame.system, 0
        problems, shift = len(self.problems), frame.line_shift
        last = super().advance(frame)
        turns_system = bool(frame.system)
        frame.system = system or frame.system
        if len(self.problems) > problems or frame.line_shift != shift:
            recording.is_repeatable = False
        self._recording = _Recording(is_repeatable=recording.is_repeatable)
        return _Passage(
            tuple(recording.read),
            tuple(recording.read.values()),
            recording.changes,
            recording.size,
            frame.index,
            frame.listing.text.line(last.start),
            turns_system,
        )

    def lookup(self, name: str) -> Macro | None:
        macro = self.macros.get(name)
        if name not in self._recording.changes:
            self._recording.read[name] = macro
        return macro

    def define(self, name: str, macro: Macro | None) -> None:
        self.macros[name] = self._recording.changes[name] = macro

    def value_of(self, name: str, line: int) -> str:
        self._recording.is_repeatable = False
        return super().value_of(name, line)

    def has_include(self, name: str, delimiter: str, is_next: bool) -> bool:
        self._recording.is_repeatable = False
        return super().has_include(name, delimiter, is_next)

    def push_or_pop(self, verb: str, name: str) -> None:
        self._recording.is_repeatable = False
        super().push_or_pop(verb, name)

    def may_lack(self, name: str, delimiter: str) -> bool:
        is_system = delimiter == "<" or self.frames[-1].system or self.is_left_to_compiler(name)
        return self._measures or bool(is_system)

    def on_code(self, frame: Frame, start: int, end: int) -> None:
        if self._measures and end - start > 1 and not self.is_discarding:
            self._recording.size += expanded_size(frame.listing.text.code[start:end], self.macros)

    def on_enter(self, frame: Frame) -> None:
        visit = Visit(frame.file.path)
        if self.visits.setdefault(visit.path, visit) is visit:
            self.opened.append((frame.file, bool(frame.system)))
        self._open.append((visit, self._line))

    def on_leave(self, frame: Frame) -> None:
        visit, line = self._open.pop()
        first = self.visits[visit.path]
        if visit is not first and not visit.size:
            first.includes += [link for link in visit.includes if link not in first.includes]
            visit = first
        if self._open:
            self._open[-1][0].includes.append((line, visit))
        self._line = 0

    def on_skip(self, file: Located) -> None:
        self._open[-1][0].includes.append((self._line, self.visits[file.path]))
