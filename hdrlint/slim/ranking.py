"""Putting cuts in order of what they save, and finding those that pay only together.

    #include "a.h"  // leads to <regex>
    #include "b.h"  // and so does this

Neither cut saves anything alone, so no search from the whole build would start on one. This one
starts with every cut made, and puts back the cheapest, again and again. Putting back the first of
those two costs all of <regex>, and the second is then free: that makes them a group.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush

from hdrlint.graph.model import Node
from hdrlint.slim.build import Build, Item, Sources
from hdrlint.slim.cuts import Cut


def ranked(build: Build, cuts: Sequence[Cut]) -> list[list[Cut]]:
    """Return the groups that save something, those that save most for each line first.

    The build holds all the includes of the cuts, and is left so.
    """
    for cut in cuts:
        build.remove(cut.link)
    return list(_Restorer(build, cuts).groups())[::-1]


class _Restorer:
    def __init__(self, build: Build, cuts: Sequence[Cut]) -> None:
        self._build = build
        self._cuts = cuts
        self._gains: dict[int, dict[Item, Sources]] = {}  # of the cuts that are still made
        self._costs: dict[int, int] = {}
        self._queue: list[tuple[int, int]] = []
        self._in_headers: set[int] = set()
        self._in_sources: dict[Sources, set[int]] = defaultdict(set)
        for number, cut in enumerate(cuts):
            self._peers(cut.edge.source).add(number)
            self._price(number)

    def groups(self) -> Iterator[list[Cut]]:
        group: list[Cut] = []
        saving = 0
        while (number := self._cheapest()) is not None:
            cost = self._costs[number]
            if group and cost * len(group) >= saving:  # it owes nothing to the last ones
                yield group
                group, saving = [], 0
            self._restore(number)
            if group or cost:
                group.append(self._cuts[number])
                saving += cost
        yield from [group] if group else ()

    def _cheapest(self) -> int | None:
        """A price may have risen unseen, since a header that comes back brings its own cuts."""
        while self._queue:
            cost, number = heappop(self._queue)
            if self._costs.get(number) == cost and self._price(number) == cost:
                return number
        return None

    def _price(self, number: int) -> int:
        gain = self._gains[number] = self._build.gain(self._cuts[number].link)
        cost = self._costs[number] = self._build.size_of(gain)
        heappush(self._queue, (cost, number))
        return cost

    def _restore(self, number: int) -> None:
        cut, gain = self._cuts[number], self._gains.pop(number)
        del self._costs[number]
        self._peers(cut.edge.source).remove(number)
        self._build.add(cut.link)
        if not gain:
            return
        sources = gain[cut.edge.target]
        if cut.edge.source.kind.is_includable:
            groups = [each for bit, each in self._in_sources.items() if bit & sources]
        else:
            groups = [self._in_sources[sources]]
        for other in sorted(self._in_headers.union(*groups)):
            theirs = self._gains[other]
            if theirs.get(self._cuts[other].edge.target, 0) & sources and any(
                gain[item] & theirs[item] for item in gain.keys() & theirs.keys()
            ):
                self._price(other)

    def _peers(self, file: Node) -> set[int]:
        if file.kind.is_includable:
            return self._in_headers
        return self._in_sources[self._build.readers[file]]
