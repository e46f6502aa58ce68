"""What a header that we cannot read may need above it, and what may need a build's own options.

    #include "config.h"   // written by the build, so it may set anything for the C library
    #include <stdio.h>    // <jpeglib.h> uses `FILE`, and includes nothing
    #include <jpeglib.h>

With no text to ask, such a header keeps all that it may need, unless some source does without.
"""

from collections.abc import Iterator
from functools import lru_cache

from hdrlint.graph.model import Mask, Node
from hdrlint.graph.reach import includers_of, mask_of
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.places import Places
from hdrlint.impact.replay import Loss, Replay
from hdrlint.impact.system_headers import (
    is_of_platform,
    is_optional,
    is_prerequisite,
    keeps_lead,
    may_prepare,
)
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.stdlib.traits import COMPILERS_OWN


class Prerequisites:
    def __init__(self, facts: ProjectFacts, places: Places) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._places = places
        self._is_read_without = lru_cache(maxsize=1 << 12)(self._find_is_read_without)

    def losses(self, replay: Replay) -> Iterator[Loss]:
        unknown = replay.before.headers & replay.after.headers & self._facts.opaque
        for node in self._graph.nodes(unknown & replay.within & ~self._facts.system):
            if self._is_configuration(node):
                yield from self._configured_too_late(replay, node)
            elif not self._places.stands_alone(node):
                yield from self._unprepared(replay, node)
        yield from self._system_order(replay)

    def _is_configuration(self, header: Node) -> bool:
        return not (header.kind.has_text or header.library) and self._graph.search.is_configuration(
            header.name
        )

    def _configured_too_late(self, replay: Replay, options: Node) -> Iterator[Loss]:
        """A build's own header may set any macro, for the C library and for every test."""
        among = replay.within if options.bit & replay.moved_mask else replay.moved_mask
        for node in self._graph.nodes(among & replay.after.headers & ~options.bit):
            if node.kind.has_text:
                is_heeded = not node.is_opaque and self._facts[node].tests_unknown_options
                positions = [b.position for b in node.outline.branches] if is_heeded else []
            else:
                positions = [] if node.name in COMPILERS_OWN else [0]
            for position in positions:
                had, has = replay.had_and_has(node, position, [options])
                if had != has:
                    hazard = Hazard(
                        HazardKind.LOST_PREREQUISITE, replay.root, Level.HARM, options, node
                    )
                    yield replay.loss(hazard, had ^ has, [options], node)
                    break
        system = self._graph.nodes(replay.within & self._facts.system)
        library = [node for node in system if node.name not in COMPILERS_OWN]
        had, has = replay.had_and_has(options, 0, library)
        if has & ~had:
            early = [node for node in library if node in replay.new]
            hazard = Hazard(
                HazardKind.LOST_PREREQUISITE, replay.root, header=options, other=library[0]
            )
            yield replay.loss(hazard, has & ~had, early, options)

    def _unprepared(self, replay: Replay, unknown: Node) -> Iterator[Loss]:
        among = replay.within if unknown.bit & replay.moved_mask else replay.moved_mask
        # Another unknown header may be needed too, if the file itself names this one.
        is_direct = any(edge.source is replay.root for edge in unknown.includers)
        among &= self._facts.unread if is_direct else self._facts.system
        among &= ~self._facts.of_libraries  # `library_headers` knows what those hold
        nodes = self._graph.nodes
        needs = [[n] for n in nodes(among & replay.before.headers) if may_prepare(n, unknown)]
        is_library = not (is_optional(unknown) or is_of_platform(unknown))
        if unknown.name.endswith(".h") and is_library:  # any of each group has the basic types
            groups = self._facts.hosted, self._graph.mask_where(_is_of_posix)
            needs += [nodes(group & replay.within) for group in groups if group & among]
        for providers in needs:
            lost = replay.lost(unknown, 0, providers)
            if lost and not self._does_without(replay, unknown, mask_of(providers)):
                first = next(node for node in providers if replay.lost(unknown, 0, [node]) & lost)
                kind = HazardKind.LOST_BEFORE_OPAQUE
                hazard = Hazard(kind, replay.root, header=first, other=unknown)
                yield replay.loss(hazard, lost, [first], unknown)

    def _does_without(self, replay: Replay, unknown: Node, providers: Mask) -> bool:
        """Whether some source shows that an unknown header compiles with none of some others."""
        entries = {read.edge for read in replay.after.reads[unknown] if read.edge}
        return self._places.is_vouched_for(replay, unknown, providers) or all(
            self._is_read_without(edge.source, providers) for edge in entries
        )

    def _find_is_read_without(self, header: Node, providers: Mask) -> bool:
        reach = self._graph.reach
        return any(
            reach.always(node) & header.bit and not reach.maybe(node) & providers
            for node in includers_of([header])
            if not node.is_header
        )

    def _system_order(self, replay: Replay) -> Iterator[Loss]:
        """A platform's own headers are often particular about their order."""
        system = replay.before.headers & self._facts.system
        particular = self._graph.mask_where(_is_system_specific) & system & replay.after.headers
        for second in self._graph.nodes(particular):
            among = system if second.bit & replay.moved_mask else system & replay.moved_mask
            for first in self._graph.nodes(among & ~second.bit):
                is_needed = is_prerequisite(first, second)
                if is_needed or keeps_lead(first, second):
                    lost = replay.lost(second, 0, [first])
                    if lost := lost if is_needed else lost & replay.after.builds(first):
                        level = Level.HARM if is_needed else Level.DOUBT
                        hazard = Hazard(
                            HazardKind.LOST_PREREQUISITE, replay.root, level, first, second
                        )
                        yield replay.loss(hazard, lost, [first], second)


def _is_system_specific(node: Node) -> bool:
    return node.system is not None and node.system.family == "system"


def _is_of_posix(node: Node) -> bool:
    return node.system is not None and node.system.family == "posix"
