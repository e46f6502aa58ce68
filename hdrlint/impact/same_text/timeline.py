"""Something that a line sets and that stays set, such as a macro or a `#pragma pack`.

    #define CAP 4      // in small.h
    #define CAP 64     // in large.h
    char buffer[CAP];  // sees whichever was read last, which may differ from build to build

A timeline says which value a point of a file sees, before an edit and after it.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from hdrlint.graph.model import Node
from hdrlint.graph.trace import Read, Time, Trace
from hdrlint.impact.replay import Replay
from hdrlint.preprocessor.builds import ALL, Builds
from hdrlint.preprocessor.lexer import Position

Value = Hashable  # None where nothing has set it
_State = dict[Value, Builds]


class Setting(NamedTuple):
    node: Node
    position: Position
    builds: Builds
    value: Value
    is_default: bool = False  # it takes effect only where nothing is set


class Shift(NamedTuple):
    old: Value
    new: Value
    builds: Builds


_History = list[tuple[tuple[Time, Position], Builds, Value, bool]]
# For a value that depends on when it is set, and so on the build.
Refine = Callable[[Setting, Trace, Read], Iterable[tuple[Value, Builds]]]


class Timeline:
    def __init__(
        self, replay: Replay, settings: Sequence[Setting], refine: Refine | None = None
    ) -> None:
        self.setters = list(dict.fromkeys(setting.node for setting in settings))
        self._replay = replay
        self._settings = settings
        self._refine = refine

    @cached_property
    def _before(self) -> _History:
        return _history(self._replay.before, self._settings, self._refine)

    @cached_property
    def _after(self) -> _History:
        return _history(self._replay.after, self._settings, self._refine)

    @property
    def is_reordered(self) -> bool:
        """Whether the settings themselves come in another order, or are other ones."""
        return [entry[1:] for entry in self._before] != [entry[1:] for entry in self._after]

    def shifts(self, node: Node, position: Position, builds: Builds) -> Iterator[Shift]:
        """Yield each change of what a point sees, in the builds that read it before and after."""
        old = _seen(self._replay.before, self._before, node, position)
        new = _seen(self._replay.after, self._after, node, position)
        if old == new:
            return
        differing = 0
        for value in old.keys() | new.keys():
            differing |= old.get(value, 0) ^ new.get(value, 0)
        for was, then in old.items():
            for becomes, now in new.items():
                if was != becomes and (both := then & now & differing & builds):
                    yield Shift(was, becomes, both)

    def on_arrival(self, node: Node, position: Position) -> Iterator[Shift]:
        """Yield what is set at a point in the builds that did not read its file before."""
        if builds := self._replay.new.get(node):
            seen = _seen(self._replay.after, self._after, node, position)
            yield from (Shift(None, value, where) for value, where in _set_in(builds, seen))

    def on_departure(self, node: Node, position: Position) -> Iterator[Shift]:
        """Yield what was set at a point in the builds that no longer read its file."""
        if builds := self._replay.gone.get(node):
            seen = _seen(self._replay.before, self._before, node, position)
            yield from (Shift(value, None, where) for value, where in _set_in(builds, seen))


def _set_in(builds: Builds, state: _State) -> Iterator[tuple[Value, Builds]]:
    for value, where in state.items():
        if value is not None and where & builds:
            yield value, where & builds


def _history(trace: Trace, settings: Sequence[Setting], refine: Refine | None) -> _History:
    history = [
        ((read.time_at(setting.position), setting.position), builds, value, setting.is_default)
        for setting in settings
        for read in trace.reads.get(setting.node, ())
        for value, where in (refine(setting, trace, read) if refine else [(setting.value, ALL)])
        if (builds := where & setting.builds & read.builds_at(setting.position))
    ]
    history.sort(key=itemgetter(0))
    return history


def _seen(trace: Trace, history: _History, node: Node, position: Position) -> _State:
    """Return each value that a point sees. A file that is read twice may see two in one build."""
    seen: _State = {}
    for read in trace.reads.get(node, ()):
        now = read.time_at(position), position
        state: _State = {None: (here := read.builds_at(position))}
        for moment, builds, value, is_default in history:
            if moment >= now:
                break
            if builds := builds & (state[None] if is_default else here):
                state = {other: where & ~builds for other, where in state.items()}
                state[value] = state.get(value, 0) | builds
        for value, where in state.items():
            if where:
                seen[value] = seen.get(value, 0) | where
    return seen
