"""The order in which the preprocessor would read a file's headers, in all sampled builds at once.

    #ifdef FAST
    #include "a.h"  // a.h is read here in the builds with FAST,
    #endif
    #include "b.h"  // and from inside b.h in the others

No text is read: the walk follows the edges of the graph, and a guard stops it as it would stop a
compiler. Each stretch of a file between two headers gets a time of its own.

Most sources of a project begin alike. So each read also notes its *past*, a hash of the text that
has been read by its end, which is equal in the traces of two files for as long as they agree.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from hdrlint.base import limits
from hdrlint.base.memo import Memo
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.preprocessor.builds import Builds, builds_of
from hdrlint.preprocessor.lexer import END_OF_FILE, Position, position_at
from hdrlint.preprocessor.records import GuardFault
from hdrlint.project.conventions import asks_if_exists
from hdrlint.project.languages import Language
from hdrlint.stdlib.traits import READ_ANEW

Time = int
Includes = Mapping[Node, Sequence[Edge]]  # of the files that differ from the graph, in order
# Where it leads, when, whether that is reread, and whether text stands above it.
_Step = tuple[Edge, Node, Builds | None, bool, bool]


class Read(Struct, eq=False, gc=False):
    """One pass through a file, in some builds."""

    node: Node
    builds: Builds
    edge: Edge | None
    parent: "Read | None"
    route: int  # equal for two reads that come by the same includes
    start: Time
    end: Time
    positions: list[Position]  # of the includes that read something
    times: list[Time]  # at which each of them is done
    past: int = 0
    guarded_until: Position = 0  # a guard hides what is above this
    first: Builds = 0  # from all builds but these

    def builds_at(self, position: Position) -> Builds:
        return self.first if position < self.guarded_until else self.builds

    def time_at(self, position: Position) -> Time:
        done = bisect_right(self.positions, position)
        return self.times[done - 1] if done else self.start

    def edges(self) -> Iterator[Edge]:
        """Yield the includes that lead to it, innermost first."""
        read = self
        while read.edge and read.parent:
            yield read.edge
            read = read.parent


class Trace(Struct, frozen=True, eq=False):
    reads: dict[Node, list[Read]]  # of each file, earliest first
    headers: Mask

    def past(self, node: Node) -> int:
        """Return a hash of all that is read by the time that a file is last done."""
        return self.reads[node][-1].past if node in self.reads else 0

    def builds(self, node: Node) -> Builds:
        """Return the builds that read a file."""
        return _builds(self.reads.get(node, ()))


def _builds(reads: Sequence[Read]) -> Builds:
    builds = 0
    for read in reads:
        builds |= read.builds
    return builds


def is_reread(node: Node) -> bool:
    """Whether each include of a header reads it again."""
    if not node.kind.has_text:
        return node.name in READ_ANEW
    guard = node.outline.guard
    return not (
        node.outline.once_line or (guard and guard.fault is GuardFault.NONE and not guard.tail)
    )


def _when(edge: Edge) -> Builds | None:
    """`#ifdef HAVE_STDINT_H` holds in every build in which anything can include <stdint.h>."""
    condition = edge.condition
    if condition and edge.target.system:
        condition = tuple(test for test in condition if not asks_if_exists(test, edge.target.name))
    return builds_of(condition) if condition else None


def _start_of_text(node: Node) -> Position:
    """Return where a file first has something other than its guard and its includes."""
    outline = node.outline
    guard = outline.guard.defined if outline.guard else ""
    return min(
        next((macro.position for macro in outline.macros if macro.name != guard), END_OF_FILE),
        next((position_at(span.start) for span in outline.code_spans), END_OF_FILE),
        next((pragma.position for pragma in outline.pragmas), END_OF_FILE),
        min((branch.position for branch in outline.branches), default=END_OF_FILE),
    )


class Tracer:
    """Traces the graph as it is, or as it would be with other includes in some files."""

    def __init__(self, base: "Tracer | None" = None, includes: Includes | None = None) -> None:
        self._base = base
        self._includes = includes or {}
        self._steps = Memo(self._find_steps)
        self._last: tuple[Node, Trace] | None = None

    def edges(self, node: Node) -> Sequence[Edge]:
        return self._includes.get(node, node.edges)

    def trace(self, root: Node) -> Trace:
        if not (self._last and self._last[0] is root):
            self._last = root, self._walk(root)
        return self._last[1]

    def _find_steps(self, node: Node) -> list[_Step]:
        if self._base and node not in self._includes:
            return self._base._steps[node]
        edges = self.edges(node)
        text = _start_of_text(node) if edges else END_OF_FILE
        return [
            (e, e.target, _when(e), is_reread(e.target), e.include.position > text) for e in edges
        ]

    def _walk(self, root: Node) -> Trace:
        # Dense, and with a stack of its own: it runs twice for each file that an edit reaches.
        language = ("defined(__cplusplus)",) if root.language is Language.CXX else ()
        builds = builds_of(root.platform_condition + language)
        top = Read(root, builds, None, None, 0, 0, 0, [], [])
        reads, unread, steps = {root: [top]}, {root: 0}, self._steps
        stack = [(top, iter(steps[root] if root.kind.is_includable else self._find_steps(root)), 0)]
        clock, headers, past = 0, root.bit, 0
        while stack:
            read, pending, _ = stack[-1]
            for edge, target, when, is_again, is_below_text in pending:
                if not (left := unread.get(target, builds)):
                    continue
                here = read.builds_at(edge.include.position) if read.guarded_until else read.builds
                if not (fresh := left & here if when is None else left & here & when):
                    continue
                if (earlier := reads.get(target)) is None:
                    earlier = reads[target] = []
                    headers |= target.bit
                elif len(earlier) >= limits.READS_OF_A_HEADER and target.kind.has_text:
                    fresh, is_again = left, False
                unread[target] = left ^ fresh
                clock += 1
                if is_below_text:
                    past = hash((past, read.node, edge.include.position))
                route = hash((read.route, edge))
                inner = Read(target, fresh, edge, read, route, clock, 0, [], [])
                if is_again and earlier and (guard := target.outline.guard):
                    inner.guarded_until, inner.first = guard.tail, fresh & ~_builds(earlier)
                earlier.append(inner)
                read.positions.append(edge.include.position)
                stack.append((inner, iter(steps[target]), fresh if is_again else 0))
                break
            else:
                again = stack.pop()[2]
                if again:
                    unread[read.node] |= again
                read.end = clock
                read.past = past = hash((past, read.node, read.builds))
                clock += 1
                if read.parent:
                    read.parent.times.append(clock)
        return Trace(reads, headers)
