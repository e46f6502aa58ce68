"""Moving new includes from their safe points to where a maintainer would have put them.

A new row may slide up or down past other includes, but never past code or a macro, and not above an
include that sets things up: that is its *window*. Within it, it takes the first place that it can:

1. in the block of its own kind, in that block's order;
2. in a new block above the others, if its kind comes first;
3. in a new block below them.
"""

from collections.abc import Callable, Container, Sequence
from itertools import takewhile

from msgspec import Struct

from hdrlint.analysis import AnalysedFile
from hdrlint.fix.write.include_style import IncludeStyle
from hdrlint.fix.write.layout import NO_BLOCK, IncludeRows, Row
from hdrlint.graph.model import Edge, Node
from hdrlint.headers.effects import Effect, sets_feature_macro
from hdrlint.project import conventions


class _Window(Struct, frozen=True):
    """The lowest and highest index that a row may take."""

    low: int
    high: int

    def holds(self, index: int) -> bool:
        return self.low <= index <= self.high

    def touches(self, row: Row) -> bool:
        return self.holds(row.index) or self.holds(row.index + 1)

    def nearest(self, index: int) -> int:
        return min(max(index, self.low), self.high)


class Placer:
    def __init__(
        self, file: AnalysedFile, layout: IncludeRows, system_first: Callable[[], bool]
    ) -> None:
        self._analysis = file.analysis
        self._system_first = system_first
        self._layout = layout
        self._style = IncludeStyle(file, layout.in_blocks())
        house = file.analysis.style
        self._frame = {*house.leading(file.node), *house.trailing(file.node)}
        self._leaders = self._find_leaders(file.node) | self._frame

    def place(self, pinned: Container[Edge]) -> None:
        """Move the new rows. Those that are pinned only get a block, where they are."""
        for row in self._layout.new_rows:
            point = self._layout.take_out(row)
            window = _Window(point, point) if row.edge in pinned else self._window(point)
            self._settle(row, point, window)

    def _settle(self, row: Row, point: int, window: _Window) -> None:
        if row.new_condition:
            self._put_below(row, point, window.high)
            row.block = NO_BLOCK
            return
        peers = [peer for peer in self._layout.in_blocks() if peer.edge.condition == row.host]
        others = [row for row in self._style.without_main(peers) if row.edge not in self._frame]
        kin = self._style.closest_kin(row.edge, list(filter(window.touches, others)))
        if kin and self._join(row, self._layout.block(kin.block), window):
            return
        if follower := self._follower(row, others, window, has_kin=kin is not None):
            self._layout.put(row, follower.index, self._layout.new_block(), follower.above)
        else:
            ends = (peer.index + 1 for peer in peers if window.holds(peer.index + 1))
            self._put_below(row, max([point, *ends]), window.high)

    def _window(self, point: int) -> _Window:
        layout = self._layout
        passed_up = list(takewhile(lambda r: r.edge not in self._leaders, layout.upward(point)))
        passed_down = list(takewhile(lambda r: r.edge not in self._frame, layout.downward(point)))
        return _Window(point - len(passed_up), point + len(passed_down))

    def _find_leaders(self, node: Node) -> set[Edge]:
        """Return the includes whose place is chosen, whether or not a move would show why."""
        graph, leaders, seen = self._analysis.graph, set(), 0
        for edge in node.edges:
            header = edge.target
            fresh = graph.nodes(graph.reach.maybe(header) & ~seen)
            # An unknown header that comes first may have to, like <Python.h>.
            is_unknown = not seen and header.is_opaque and not header.system
            is_forced = edge.is_forced or conventions.is_precompiled(header.basename)
            if is_unknown or is_forced or any(self._sets_up(each, header) for each in fresh):
                leaders.add(edge)
            seen |= 0 if edge.condition else graph.reach.always(header)
        return leaders

    def _sets_up(self, node: Node, included: Node) -> bool:
        if not node.kind.has_text:
            return self._analysis.graph.search.is_configuration(node.name)
        if node is included and not node.is_opaque:
            return self._analysis.effects[node] is Effect.CONFIGURES
        return sets_feature_macro(node.outline)

    def _join(self, row: Row, block: Sequence[Row], window: _Window) -> bool:
        """Put a row into a block, unless it cannot get there, or would spoil a sorted one."""
        if not self._style.is_formatted:  # else a new row would be sorted past the prelude
            block = [other for other in block if other.edge not in self._frame]
        ideal = self._style.index_in(block, row)
        index = window.nearest(ideal)
        is_inside = block[0].index <= index <= block[-1].index + 1
        if index != ideal and (not is_inside or self._style.is_sorted(block)):
            return False
        if index == block[0].index:
            self._layout.put(row, index, block[0].block, block[0].above)
        else:
            before = [other for other in self._layout.in_blocks() if other.index < index][-1]
            self._layout.put(row, index, before.block, before.below)
        return True

    def _follower(
        self, row: Row, peers: Sequence[Row], window: _Window, has_kin: bool
    ) -> Row | None:
        """Return the first row of the block that a row should have a new one above, if any."""
        firsts = {peer.block: peer for peer in reversed(peers)}
        starts = [
            peer
            for peer in peers
            if peer is firsts[peer.block]
            and window.holds(peer.index)
            and self._layout.starts_block(peer)
        ]
        if self._style.regroups:
            key = self._style.key
            return next((start for start in starts if key(start) > key(row)), None)
        if has_kin or not starts:
            return None
        return starts[0] if (row.edge.include.delimiter == "<") == self._system_first() else None

    def _put_below(self, row: Row, index: int, highest: int) -> None:
        """Give a row a new block, at the end of the one that an index is in."""
        layout = self._layout
        before = next((r for r in layout.upward(index) if r.block or not r.is_new), None)
        is_peer = before and before.block and before.edge.condition == row.host
        if not (before and is_peer and before.below >= row.above):
            layout.put(row, index, layout.new_block(), row.above)
            return
        block = layout.block(before.block)
        index = max(index, min(block[-1].index + 1, highest))
        before = [other for other in block if other.index < index][-1]
        # Pinned inside a sorted block, it splits that, or clang-format would move it.
        joins = index <= block[-1].index and not self._style.is_sorted(block)
        is_new_kin = all(other.is_new for other in block) and self._style.closest_kin(
            row.edge, block
        )
        joins = joins or bool(is_new_kin and not self._style.is_formatted)
        layout.put(row, index, before.block if joins else layout.new_block(), before.below)
