"""Moving new includes from their safe points to where a maintainer would have put them.

A new row may slide up or down past includes that it commutes with, and never past code or a macro:
that is its *window*. Within it, the row takes the first of these places that it can:

1. in the block of its own kind, in that block's order;
2. in a new block above the others, if its kind comes first;
3. in a new block below them.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

from msgspec import Struct

from hdrlint.analysis import AnalysedFile
from hdrlint.fix.plan.additions import Adder, Addition
from hdrlint.fix.write.document import Document
from hdrlint.fix.write.include_style import IncludeStyle
from hdrlint.fix.write.layout import NO_BLOCK, IncludeRows, Row
from hdrlint.graph.reach import Reach
from hdrlint.preprocessor.lexer import Position
from hdrlint.stdlib.traits import READ_ANEW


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
        self,
        file: AnalysedFile,
        additions: Iterable[Addition],
        adder: Adder,
        after: Reach,
        document: Document,
        system_first: Callable[[], bool],
    ) -> None:
        node = self._node = file.node
        self._ordering = file.analysis.impact.order
        self._after = after
        self._system_first = system_first
        additions = sorted(additions, key=lambda addition: _arrival(file, addition))
        self._layout = IncludeRows(
            node, adder.points(node), set(after.edges(node)), additions, document
        )
        self._style = IncludeStyle(file, self._layout.in_blocks())

    def place(self) -> None:
        """Write the additions into the document."""
        for row in self._layout.new_rows:
            self._settle(row)
        self._layout.write()

    def _settle(self, row: Row) -> None:
        point = self._layout.take_out(row)
        if row.new_condition:
            self._put_below(row, point, len(self._layout))
            row.block = NO_BLOCK
            return
        window = self._window(row, point)
        peers = [peer for peer in self._layout.in_blocks() if peer.edge.condition == row.host]
        others = self._style.without_main(peers)
        kin = self._style.closest_kin(row.edge, list(filter(window.touches, others)))
        if kin and self._join(row, self._layout.block(kin.block), window):
            return
        if follower := self._follower(row, others, window, has_kin=kin is not None):
            self._layout.put(row, follower.index, self._layout.new_block(), follower.above)
        else:
            ends = (peer.index + 1 for peer in peers if window.holds(peer.index + 1))
            self._put_below(row, max([point, *ends]), window.high)

    def _window(self, row: Row, point: int) -> _Window:
        header, ordering = row.edge.target, self._ordering
        providing = self._providing(row)

        def may_precede(other: Row) -> bool:
            return not other.edge.is_forced and ordering.may_precede(header, other.edge)

        def may_follow(other: Row) -> bool:
            above = [provider.edge for provider in providing if provider.index < other.index]
            is_provided = self._after.assures(
                above, header.bit, row.host + self._node.platform_condition
            )
            return is_provided or ordering.may_follow(header, other.edge)

        passed_up = list(takewhile(may_precede, self._layout.upward(point)))
        passed_down = list(takewhile(may_follow, self._layout.downward(point)))
        return _Window(point - len(passed_up), point + len(passed_down))

    def _providing(self, new: Row) -> list[Row]:
        """Return the includes that stay, and may bring a new row's header anyway."""
        header = new.edge.target
        if header.name in READ_ANEW:
            return []
        staying = (row for row in self._layout if not row.is_new and not row.is_removed)
        return [row for row in staying if self._after.maybe(row.edge.target) & header.bit]

    def _join(self, row: Row, block: Sequence[Row], window: _Window) -> bool:
        """Put a row into a block, unless it cannot get there, or would spoil a sorted one."""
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
        layout.put(row, index, before.block if joins else layout.new_block(), before.below)


def _arrival(file: AnalysedFile, addition: Addition) -> list[Position]:
    """Order additions as the preprocessor now meets them."""
    route = file.analysis.graph.reach.route(file.node.edges, addition.edge.target.bit)
    return [edge.include.position for edge in route] or [addition.point.position]
