"""One file, traced before an edit and after it. Each mechanism asks its questions of this.

    #include "util.h"  // removed: util.h is gone, and point.h, which it read, has moved
    #include "shape.h"  // to here

Two files that are still read by the same includes, in the same builds, keep their order. So only
the headers that have come, gone or moved can make a difference, and they are few.
"""

from bisect import bisect_right
from collections.abc import Callable, Container, Iterable, Sequence
from functools import cached_property, partial
from operator import attrgetter

from msgspec import Struct

from hdrlint.base.memo import Memo
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.graph.trace import Read, Time, Trace, Tracer
from hdrlint.impact.hazards import Hazard
from hdrlint.preprocessor.builds import ALL, Builds
from hdrlint.preprocessor.lexer import END_OF_FILE, Position
from hdrlint.sema.requirements import Requirement

_NEVER: Time = 1 << 62
_END = attrgetter("end")

Since = Callable[[Node], Position]  # the point from which a file provides something


class Loss(Struct, frozen=True):
    """A hazard, with the edits that bring it about."""

    hazard: Hazard
    causes: Sequence[Edge]  # removed includes, or else added ones
    providers: Mask = 0  # headers that would put it right, if they were there in time
    requirement: Requirement | None = None
    before: Position = END_OF_FILE  # the point in the hazard's file by which they are needed


class Edit:
    """Two states of the include graph."""

    def __init__(self, graph: Graph, before: Tracer, after: Tracer, files: Iterable[Node]) -> None:
        self.nodes = graph.nodes
        self.before = before
        self.after = after
        self.removed: dict[Edge, None] = {}  # in an order that every run shares
        self.added: set[Edge] = set()
        for node in files:
            old, new = before.edges(node), set(after.edges(node))
            self.removed.update(dict.fromkeys(edge for edge in old if edge not in new))
            self.added |= new.difference(old)


def _at_end(_: Node) -> Position:
    return END_OF_FILE


class Replay:
    def __init__(self, edit: Edit, root: Node) -> None:
        self.root = root
        self.before = before = edit.before.trace(root)
        self.after = after = edit.after.trace(root)
        self.within: Mask = (before.headers | after.headers) & ~root.bit
        then, now = before.reads, after.reads
        # Those that are read by other includes or in other builds, so also those that come or go.
        self.moved = [node for node in then if not _are_same(then[node], now.get(node, ()))]
        self.moved += [node for node in now if node not in then]
        self.moved_mask = mask_of(self.moved)
        self._edit = edit
        # When every build has read one of some headers, after the edit. It answers most questions.
        self.done = Memo(partial(_time_done, edit, after, root))

    def kept(self, node: Node) -> Builds:
        """Return the builds that read a file both before and after."""
        return self.before.builds(node) & self.after.builds(node)

    @cached_property
    def removed(self) -> list[Edge]:
        """Return the includes that the edit takes out of the files that were read."""
        return [edge for edge in self._edit.removed if edge.source in self.before.reads]

    @cached_property
    def gone(self) -> dict[Node, Builds]:
        """Return the headers that some builds no longer read."""
        return self._only_in(self.before, self.after)

    @cached_property
    def new(self) -> dict[Node, Builds]:
        """Return the headers that some builds did not read."""
        return self._only_in(self.after, self.before)

    def had_and_has(
        self, user: Node, position: Position, providers: Sequence[Node], since: Since = _at_end
    ) -> tuple[Builds, Builds]:
        """Return the builds in which some provider precedes a point of a file: before the edit,
        and after it. Builds that do not read the file both times are left out."""
        kept = self.kept(user)
        return (
            kept & precede(self.before, providers, user, position, since),
            kept & precede(self.after, providers, user, position, since),
        )

    def lost(
        self, user: Node, position: Position, providers: Sequence[Node], since: Since = _at_end
    ) -> Builds:
        """Return the builds in which some provider preceded a point of a file, and none does."""
        had, has = self.had_and_has(user, position, providers, since)
        return had & ~has

    def is_late(self, header: Node, then: Time, now: Time, builds: Builds) -> Builds:
        """Return the builds that had read a header by `then`, and have not by `now`."""
        had = has = 0
        for read in self.before.reads.get(header, ()):
            had |= read.builds if read.start < then else 0
        for read in self.after.reads.get(header, ()):
            has |= read.builds if read.end < now else 0
        return had & ~has & builds

    def delayed_past(self, first: Read, last: Read) -> Mask:
        """Return at least the headers that preceded part of an unmoved file, and do not now."""
        marks, spans = self._delays
        start, end = bisect_right(marks, first.start), bisect_right(marks, last.end)
        return mask_of(node for node, was, becomes in spans if was <= end and becomes >= start)

    @cached_property
    def _delays(self) -> tuple[list[Time], list[tuple[Node, int, int]]]:
        """Return the times at which unmoved files begin and end, and each moved header's span.

        Times of two traces cannot be compared. But the unmoved files begin and end in the same
        order in both, so the number of those that have passed is a clock that both share. On it, a
        span runs from a header's first read before the edit to its last read after it.
        """
        old, new = (
            sorted(
                time
                for node, reads in trace.reads.items()
                if not node.bit & self.moved_mask
                for read in reads
                for time in (read.start, read.end)
            )
            for trace in (self.before, self.after)
        )
        spans = []
        for node in self.moved:
            if reads := self.before.reads.get(node):
                end = None if node in self.gone else self.after.reads[node][-1].end
                becomes = len(new) if end is None else bisect_right(new, end)
                spans.append((node, bisect_right(old, reads[0].start), becomes))
        return old, spans

    def loss(
        self,
        hazard: Hazard,
        builds: Builds,
        providers: Sequence[Node],
        user: Node | None = None,
        requirement: Requirement | None = None,
        position: Position = END_OF_FILE,
    ) -> Loss:
        """Blame the edits that have moved the providers or the user, in some builds.

        Removals come first: an addition at its safe point does nothing until one uncovers it.
        """
        users = [user] if user else []
        removed, added = (self.before, self._edit.removed), (self.after, self._edit.added)
        causes = (
            _edits_leading_to(providers, builds, *removed)
            or _edits_leading_to(users, builds, *removed)
            or _edits_leading_to(users, builds, *added)
            or _edits_leading_to(providers, builds, *added)
            or _edits_leading_to(self.moved, ALL, *removed)
            or _edits_leading_to(self.moved, ALL, *added)
        )
        if user and user is not hazard.file:  # a repair goes in the root, above the way to the user
            entries = (list(read.edges())[-1] for read in self.after.reads.get(user, ()))
            position = min((edge.include.position for edge in entries), default=END_OF_FILE)
        return Loss(hazard, causes, mask_of(providers) & self.before.headers, requirement, position)

    def _only_in(self, one: Trace, other: Trace) -> dict[Node, Builds]:
        differences = ((node, one.builds(node) & ~other.builds(node)) for node in self.moved)
        return {node: builds for node, builds in differences if builds}


def precede(
    trace: Trace, providers: Sequence[Node], user: Node, position: Position, since: Since = _at_end
) -> Builds:
    """Return the builds that have read some provider when they first come to a point of a file."""
    reads, found, seen = trace.reads, 0, 0
    for read in reads.get(user, ()):
        now, builds = read.time_at(position), 0
        for node in providers:
            for other in reads.get(node, ()):
                if other.start >= now:
                    break
                if other.end < now or other.time_at(since(node)) < now:
                    builds |= other.builds
        found |= builds & read.builds & ~seen
        seen |= read.builds
    return found


def _edits_leading_to(
    nodes: Sequence[Node], builds: Builds, trace: Trace, edits: Container[Edge]
) -> list[Edge]:
    reads = (read for node in nodes for read in trace.reads.get(node, ()))
    edges = (edge for read in reads if read.builds & builds for edge in read.edges())
    return [edge for edge in dict.fromkeys(edges) if edge in edits]


def _time_done(edit: Edit, trace: Trace, root: Node, providers: Mask) -> Time:
    nodes, waiting = edit.nodes(providers & trace.headers), trace.builds(root)
    for read in sorted((read for node in nodes for read in trace.reads[node]), key=_END):
        if not (waiting := waiting & ~read.builds):
            return read.end
    return _NEVER


def _are_same(old: Sequence[Read], new: Sequence[Read]) -> bool:
    if len(old) != len(new):
        return False
    for one, other in zip(old, new, strict=True):
        if one.route != other.route or one.builds != other.builds:
            return False
    return True
