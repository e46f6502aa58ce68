"""The same text: a macro that the library brings unasked is there, or not, as it was before.

    #include <string.h>  // nothing in it is named
    #ifdef __GLIBC__     // but with no header of the C library above, this is false on Linux too
    #ifdef SIGWINCH      // and without <signal.h>, this is up to what the others bring along

No table lists the first kind, since nearly every header of the library defines it. For the second
the table has the proper header, and does not say which others include that one.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from hdrlint import stdlib
from hdrlint.graph.model import Node
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.places import Place, Places
from hdrlint.impact.precedents import Precedents
from hdrlint.impact.replay import Loss, Replay, precede
from hdrlint.impact.roster import Roster
from hdrlint.impact.system_headers import is_of_library, may_define
from hdrlint.preprocessor.builds import Builds, builds_of
from hdrlint.scanner.records import Form
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.stdlib.traits import C_LIBRARY_PROBE, CXX_LIBRARY_PROBE, OF_IMPLEMENTATION


class _Probe(NamedTuple):
    name: str
    place: Place
    is_test: bool  # else it is code, which minds only a loss


class LibraryProbes:
    def __init__(self, facts: ProjectFacts, places: Places) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._places = places
        self._probers = Roster(facts.graph, self._probes_in)
        self._precedents = Precedents()

    def losses(self, replay: Replay) -> Iterator[Loss]:
        root = replay.root
        probers = {root: self._probes_in(root), **self._probers.among(replay.within)}
        for user, probes in probers.items():
            ask = partial(self._judge, replay, user, probes)
            yield from self._precedents.of(replay, user, bool(root.includers), ask)

    def _judge(self, replay: Replay, user: Node, probes: Sequence[_Probe]) -> Iterator[Loss]:
        for probe in probes:
            # Alone, a header lacks what its includers bring. Their own replays will tell.
            minds_gain = probe.is_test and not replay.root.includers
            for definers, builds in self._definers(replay, user, probe):
                had, has = replay.had_and_has(user, probe.place.position, definers)
                if differing := builds & (had ^ has if minds_gain else had & ~has):
                    is_root = user is replay.root
                    kind = HazardKind.OTHER_MACRO if is_root else HazardKind.OTHER_MACRO_IN_HEADER
                    hazard = Hazard(kind, replay.root, Level.HARM, other=user, name=probe.name)
                    moved = [node for node in definers if node.bit & replay.moved_mask]
                    yield replay.loss(hazard, differing, moved, user)
                    return

    def _definers(
        self, replay: Replay, user: Node, probe: _Probe
    ) -> Iterator[tuple[list[Node], Builds]]:
        """Yield groups of headers, any one of which may define a name, and in which builds."""
        nodes, (position, builds) = self._graph.nodes, probe.place
        is_cxx = CXX_LIBRARY_PROBE.fullmatch(probe.name)
        library = self._facts.masks.cxx if is_cxx else self._graph.mask_where(is_of_library)
        moved = library & (replay.within if user.bit & replay.moved_mask else replay.moved_mask)
        if not moved:
            return
        if (known := stdlib.lookup(probe.name)) is None:
            yield nodes(library & replay.within), builds
            return
        proper = nodes(self._facts.masks.of(known.providers) & replay.within)
        if builds := builds & ~precede(replay.after, proper, user, position):
            yield from (([node], builds) for node in nodes(moved) if may_define(node, known))

    def _probes_in(self, node: Node) -> list[_Probe]:
        facts = self._facts[node]
        tested = sorted(name for name in facts.implicit_uses.in_tests if _is_probe(name, node))
        probes = [
            _Probe(name, place, is_test=True)
            for name in tested
            for place in self._places.of_test(node, name)
        ]
        return probes + [
            _Probe(use.name, Place(use.position, builds_of(use.condition)), is_test=False)
            for use in facts.unknown_uses
            if use.form is not Form.TEST and OF_IMPLEMENTATION.fullmatch(use.name)
        ]


def _is_probe(name: str, tester: Node) -> bool:
    known = stdlib.lookup(name)
    if name in tester.outline.definitions:
        # It is a setting or a stand-in. One for a limit, such as `PATH_MAX`, is only a guess.
        return known is not None and known.origin == "posix" and name.endswith("_MAX")
    if known:
        return known.kind == "value"
    return bool(C_LIBRARY_PROBE.fullmatch(name) or CXX_LIBRARY_PROBE.fullmatch(name))
