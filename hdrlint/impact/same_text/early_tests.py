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
from hdrlint.graph.model import Mask
from hdrlint.graph.trace import Time
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.replay import Loss, Replay
from hdrlint.impact.same_text.bindings import settings_of
from hdrlint.impact.same_text.macros import Macros
from hdrlint.preprocessor.builds import REAL, Builds
from hdrlint.preprocessor.conditions import Condition
from hdrlint.preprocessor.lexer import NAME
from hdrlint.sema.project_facts import ProjectFacts


class EarlyTests:
    def __init__(self, facts: ProjectFacts, macros: Macros) -> None:
        self._maybe = facts.graph.reach.maybe
        self._definers = macros.definers

    def losses(self, replay: Replay) -> Iterator[Loss]:
        removed, reads, maybe = replay.removed, replay.after.reads, self._maybe
        behind: Mask = 0
        for edge in removed:
            behind |= maybe(edge.target)
        settings = Memo(partial(self._settings, replay))
        for node in reads if behind else ():
            for read in reads[node] if maybe(node) & behind else ():
                for name in _names(read.edge.condition) if read.edge else ():
                    if not any(at > read.end and b & read.builds for at, b in settings[name]):
                        continue
                    causes = [
                        edge
                        for edge in removed
                        if maybe(edge.target) & maybe(node) and edge.source in reads
                        if reads[edge.source][-1].time_at(edge.include.position) > read.end
                    ]
                    if causes:
                        kind = HazardKind.TESTED_TOO_EARLY
                        yield Loss(Hazard(kind, replay.root, Level.DOUBT, node, name=name), causes)

    def _settings(self, replay: Replay, name: str) -> list[tuple[Time, Builds]]:
        """A default, as in `#ifndef N / #define N 0`, and a file's own clean-up change no answer
        that counts. Nor does a header that an include only may mean."""
        return [
            (read.time_at(setting.position), read.builds & setting.builds & REAL)
            for node in self._definers(replay, name)
            for setting in settings_of(node, name)
            if setting.value is not None and not setting.is_default
            for read in replay.after.reads.get(node, ())
            if not any(edge.is_guess for edge in read.edges())
        ]


@lru_cache(maxsize=1 << 12)
def _names(condition: Condition) -> list[str]:
    return sorted(set(re.findall(NAME, " ".join(condition))) - {"defined"})
