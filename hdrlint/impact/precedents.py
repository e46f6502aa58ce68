"""A question about a header is asked once for all the sources that come to it by the same text.

    #include "common.h"  // 200 headers, and the first line of 900 sources

What a header sees depends only on what has been read by its end. If that is the same in two
replays, before the edit and after it, then so is the answer. Only "no difference" is kept, and
only from a question that looks at nothing else: the order of the replays must not show.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from hdrlint.base import tuning
from hdrlint.graph.model import Node
from hdrlint.impact.replay import Replay

T = TypeVar("T")


class Precedents:
    def __init__(self) -> None:
        self._cleared: set[Hashable] = set()

    def of(
        self, replay: Replay, user: Node, topic: Hashable, ask: Callable[[], Iterable[T]]
    ) -> list[T]:
        """Return what `ask` finds. `topic` stands for all that it reads beside the text."""
        case = replay.before.past(user), replay.after.past(user), topic
        if case in self._cleared:
            return []
        if not (found := list(ask())) and user is not replay.root:
            if len(self._cleared) >= tuning.PRECEDENTS:
                self._cleared.clear()
            self._cleared.add(case)
        return found
