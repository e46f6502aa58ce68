"""The same text: a header that an `#if` lets in is not counted on if the answer changes later.

    #ifdef WANT_LOG   // false here,
    #include "log.h"
    #endif
    #define WANT_LOG  // and true from here on,
    #include "log.h"  // so this is no repeat

A sampled build gives each test one answer from the first line to the last, so its trace shows
nothing when the second include goes.
"""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from hdrlint.base.memo import Memo
from hdrlint.graph.model import Edge, Mask
from hdrlint.graph.trace import Read, Time
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.places import Places
from hdrlint.impact.replay import Loss, Replay
from hdrlint.impact.same_text.bindings import is_defined, settings_of
from hdrlint.impact.same_text.macros import Macros
from hdrlint.preprocessor.builds import REAL, Builds
from hdrlint.preprocessor.conditions import Condition
from hdrlint.preprocessor.lexer import NAME
from hdrlint.sema.project_facts import ProjectFacts


class EarlyTests:
    def __init__(self, facts: ProjectFacts, places: Places, macros: Macros) -> None:
        self._facts = facts
        self._maybe = facts.graph.reach.maybe
        self._places = places
        self._couplings = macros.couplings

    def losses(self, replay: Replay) -> Iterator[Loss]:
        removed, reads = replay.removed, replay.after.reads
        behind: Mask = 0
        for edge in removed:
            behind |= self._maybe(edge.target)
        changes = Memo(partial(self._changes, replay))
        for node in reads if behind else ():
            for read in reads[node] if self._maybe(node) & behind else ():
                for test, name in _names(read.edge.condition) if read.edge else ():
                    is_early = any(
                        time > read.end and builds & read.builds and test != made_false
                        for time, builds, made_false in changes[name]
                    )
                    if is_early and (causes := self._later_routes(replay, read)):
                        kind = HazardKind.TESTED_TOO_EARLY
                        yield Loss(Hazard(kind, replay.root, Level.DOUBT, node, name=name), causes)

    def _later_routes(self, replay: Replay, read: Read) -> list[Edge]:
        reads = replay.after.reads
        return [
            edge
            for edge in replay.removed
            if self._maybe(edge.target) & self._maybe(read.node) and edge.source in reads
            if reads[edge.source][-1].time_at(edge.include.position) > read.end
        ]

    def _changes(self, replay: Replay, name: str) -> list[tuple[Time, Builds, str]]:
        """Return when a macro is set and then tested again, and the test that this makes false.

        A default, as in `#ifndef N / #define N 0`, and a file's own clean-up change no answer that
        counts. Nor does a header that an include only may mean.
        """
        changes = [
            (
                read.time_at(setting.position),
                read.builds & setting.builds & REAL,
                f"!defined({name})" if is_defined(setting.value) else f"defined({name})",
            )
            for node in self._couplings.definers(replay, name)
            for setting in settings_of(node, name)
            if setting.value is not None and not setting.is_default
            for read in replay.after.reads.get(node, ())
            if not any(edge.is_guess for edge in read.edges())
        ]
        tests = (
            read.time_at(place.position)
            for node in (self._couplings.users(replay, name) if changes else ())
            if name in self._facts[node].implicit_uses.in_tests
            for read in replay.after.reads.get(node, ())[-1:]
            for place in self._places.of_test(node, name)
        )
        last_test = max(tests, default=-1)
        return [change for change in changes if change[0] <= last_test]


@lru_cache(maxsize=1 << 12)
def _names(condition: Condition) -> list[tuple[str, str]]:
    """Return each test of a condition with each macro that it names."""
    pairs = ((test, name) for test in condition for name in re.findall(NAME, test))
    return [pair for pair in dict.fromkeys(pairs) if pair[1] != "defined"]
