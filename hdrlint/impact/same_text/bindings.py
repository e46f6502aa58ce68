"""The timeline of a macro: the `#define`s and `#undef`s of the project, and the system headers."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hdrlint import stdlib
from hdrlint.graph.model import Node
from hdrlint.graph.trace import Read, Trace
from hdrlint.impact.replay import Replay
from hdrlint.impact.same_text.timeline import Setting, Timeline, Value
from hdrlint.preprocessor.builds import ALL, Builds, builds_of
from hdrlint.preprocessor.records import Macro


class Definition(NamedTuple):
    parameters: tuple[str, ...] | None
    body: str | None  # None once it is undefined, which also takes back a `-D`


class Library(NamedTuple):
    """Whatever a system header makes of a name."""

    mode: Value = None  # for `assert`, how `NDEBUG` stood when the header was read


def is_defined(value: Value) -> bool:
    """Whether a value comes from a `#define` of the project."""
    return isinstance(value, Definition) and value.body is not None


def settings_of(node: Node, name: str) -> Iterator[Setting]:
    """Yield the lines of a file that set a macro."""
    outline = node.outline
    own = outline.definitions.get(name, ())
    for macro in (*own, *(undef for undef in outline.undefs if undef.name == name)):
        is_clean_up = macro.body is None and any(each.is_temporary for each in own)
        value = None if is_clean_up else Definition(macro.parameters, macro.body)
        # The sample answers `defined(X)` at random. Here the true answer is at hand.
        given = tuple(test for test in macro.condition if test not in _tests_of(macro))
        is_default = macro.body is not None and given != macro.condition
        yield Setting(node, macro.position, builds_of(given), value, is_default)


def _tests_of(macro: Macro) -> tuple[str, ...]:
    if macro.body is None:
        return (f"defined({macro.name})",)
    return f"!defined({macro.name})", f"!defined {macro.name}"


def timeline_of(
    replay: Replay,
    name: str,
    definers: Iterable[Node],
    system_headers: Iterable[Node] = (),
    modes: Iterable[Setting] = (),
) -> Timeline:
    """`modes` set the macro that decides how the system headers define this one."""
    settings = [setting for node in definers for setting in settings_of(node, name)]
    settings += [Setting(header, 0, ALL, Library()) for header in system_headers]
    modes = list(modes)

    def with_mode(setting: Setting, trace: Trace, read: Read) -> Iterator[tuple[Value, Builds]]:
        if setting.node.kind.has_text:
            yield setting.value, ALL
            return
        earlier = [
            ((time, mode.position), mode.value, mode.builds & other.builds)
            for mode in modes
            for other in trace.reads.get(mode.node, ())
            if (time := other.time_at(mode.position)) < read.start
        ]
        unset = ALL
        for _, value, builds in sorted(earlier, key=lambda each: each[0], reverse=True):
            yield Library(value), builds & unset
            unset &= ~builds
        yield Library(), unset

    return Timeline(replay, settings, with_mode if modes else None)


def is_value_of_library(name: str) -> bool:
    """Whether a system header may define a name as a macro that needs no arguments."""
    known = stdlib.lookup(name)
    return known is not None and known.kind == "value"
