"""The same text: a test of which library this is comes after one of its headers, as it did.

    #include <string.h>  // nothing in it is named
    #ifdef __GLIBC__     // but with no header of the C library above, this is false on Linux too

No table lists such a macro, since nearly every header of the library defines it.
"""

from collections.abc import Iterator

from hdrlint.graph.model import Node
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.places import Places
from hdrlint.impact.replay import Loss, Replay
from hdrlint.impact.roster import Roster
from hdrlint.impact.system_headers import is_of_library
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.stdlib.traits import C_LIBRARY_PROBE, CXX_LIBRARY_PROBE


class LibraryProbes:
    def __init__(self, facts: ProjectFacts, places: Places) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._places = places
        self._probers = Roster(facts.graph, self._probes_in)

    def losses(self, replay: Replay) -> Iterator[Loss]:
        root = replay.root
        for user, names in {
            root: self._probes_in(root),
            **self._probers.among(replay.within),
        }.items():
            for name in names:
                yield from self._judge(replay, user, name)

    def _judge(self, replay: Replay, user: Node, name: str) -> Iterator[Loss]:
        is_cxx = CXX_LIBRARY_PROBE.fullmatch(name)
        headers = self._facts.masks.cxx if is_cxx else self._graph.mask_where(is_of_library)
        if not (headers | user.bit) & replay.moved_mask:
            return
        definers = self._graph.nodes(headers & replay.within)
        for position, builds in self._places.of_test(user, name):
            had, has = replay.had_and_has(user, position, definers)
            # Alone, a header lacks what its includers bring. Their own replays will tell.
            if differing := builds & (had & ~has if replay.root.includers else had ^ has):
                is_root = user is replay.root
                kind = HazardKind.OTHER_MACRO if is_root else HazardKind.OTHER_MACRO_IN_HEADER
                hazard = Hazard(kind, replay.root, Level.HARM, other=user, name=name)
                early = [n for n in definers if replay.lost(user, position, [n]) & differing]
                yield replay.loss(
                    hazard, differing, early or [n for n in definers if n in replay.moved], user
                )
                return

    def _probes_in(self, node: Node) -> list[str]:
        """A file that sets such a macro is giving the library a setting, and asks it nothing."""
        return sorted(
            name
            for name in self._facts[node].implicit_uses.in_tests
            if C_LIBRARY_PROBE.fullmatch(name) or CXX_LIBRARY_PROBE.fullmatch(name)
            if name not in node.outline.definitions
        )
