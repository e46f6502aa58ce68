"""Moving new includes from their safe slots to where a maintainer would have put them.

A file's opening is a list of rows. A new row slides up or down past includes that it commutes
with, never past code or a macro, and stops in the block of its own kind, in that block's order.
"""

import os
import re
from collections.abc import Callable, Collection, Sequence
from itertools import count, pairwise

from msgspec import Struct

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.ordering import group_of
from hdrlint.fix.additions import Adder, Addition
from hdrlint.fix.clang_format import sort_style
from hdrlint.fix.document import Document
from hdrlint.fix.slots import TOP
from hdrlint.preprocessor.conditions import Condition, to_expression
from hdrlint.preprocessor.lexer import Position, position_at
from hdrlint.preprocessor.nodes import Edge
from hdrlint.preprocessor.reach import Reach

_TEST_SUFFIX = r"(?:[-_]?(?:unit)?test)?"


class _Row(Struct, eq=False):
    position: Position
    edge: Edge | None = None  # None for code, a macro or a pragma
    above: int = 0  # the line above which a row before this one goes
    below: int = 0  # likewise for one after it
    block: int = 0  # includes on consecutive lines share one; 0 if no row can join this one
    addition: Addition | None = None
    is_removed: bool = False


class Placer:
    def __init__(
        self,
        file: AnalysedFile,
        adder: Adder,
        after: Reach,
        document: Document,
        system_first: Callable[[], bool],
    ) -> None:
        self._file = file
        self._adder = adder
        self._after = after
        self._document = document
        self._system_first = system_first
        self._style = sort_style(os.path.dirname(file.node.path))
        self._blocks = count(1)
        outline = file.outline
        barriers = [position_at(stretch.start) for stretch in outline.stretches]
        barriers += [macro.position for macro in outline.macros]
        barriers += [pragma.position for pragma in outline.pragmas]
        self._rows = [_Row(position) for position in barriers] + self._include_rows(
            set(after.edges(file.node))
        )
        self._main = self._main_include()
        self._regroups = self._style.blocks == "Regroup" and self._is_grouped()

    def place(self, additions: Sequence[Addition]) -> None:
        """Write the additions into the document."""
        new = [
            _Row(addition.slot.position, addition.edge, line, line, addition=addition)
            for addition in sorted(additions, key=self._arrival)
            for line in [self._line(addition)]
        ]
        self._rows = sorted(self._rows + new, key=lambda row: row.position)
        for row in new:
            self._settle(row)
        self._write()

    def _include_rows(self, staying: Collection[Edge]) -> list[_Row]:
        slots = self._adder.slots(self._file.node)
        rows: list[_Row] = []
        for edge in self._file.node.edges:
            include = edge.include
            row = _Row(include.position, edge, include.line, include.last_line + 1)
            if slots.is_plain(include) and not edge.is_guess and not edge.is_forced:
                joins = rows and rows[-1].block and rows[-1].below == include.line
                row.block = rows[-1].block if joins else next(self._blocks)
                row.is_removed = edge not in staying
            rows.append(row)
        return rows

    def _main_include(self) -> Edge | None:
        """Return the include that stays first: `hash.h` in `hash.cc`, or in `hash_test.cc`."""
        rows = [row for row in self._rows if row.block]
        if self._style.blocks == "Preserve":
            rows = [row for row in rows if row.block == 1]
        return next((row.edge for row in rows if row.edge and self._is_namesake(row.edge)), None)

    def _is_namesake(self, edge: Edge) -> bool:
        node, include = self._file.node, edge.include
        pattern = re.escape(_stem(include.name)) + _TEST_SUFFIX
        is_named = re.fullmatch(pattern, _stem(node.name), re.IGNORECASE)
        return bool(is_named) and include.delimiter == '"' and not node.is_header

    def _is_grouped(self) -> bool:
        """Whether the file's blocks are the ones that its `.clang-format` would make."""
        rows = [row for row in self._rows if row.block]
        return all(
            (upper.block == lower.block) == (self._key(upper)[0] == self._key(lower)[0])
            for upper, lower in pairwise(rows)
        )

    def _arrival(self, addition: Addition) -> list[Position]:
        """Order additions as the preprocessor now meets them."""
        node = self._file.node
        route = self._file.analysis.graph.reach.route(node.edges, addition.edge.target.bit)
        return [edge.include.position for edge in route] or [addition.slot.position]

    def _line(self, addition: Addition) -> int:
        if addition.slot.line != TOP:
            return addition.slot.line
        return self._document.below_banner(self._file.outline.first_line)

    def _settle(self, row: _Row) -> None:
        rows = self._rows
        index = rows.index(row)
        del rows[index]
        assert row.addition and row.edge
        if row.addition.wrapper:
            index, row.block = self._after_block(index, len(rows), row), 0
        else:
            low, high = self._window(row.edge, index)
            index = self._choose(row, row.edge, index, low, high)
        rows.insert(index, row)

    def _window(self, edge: Edge, index: int) -> tuple[int, int]:
        """Return the lowest and highest index that a new include may take."""
        rows, ordering = self._rows, self._adder.ordering
        low = high = index
        while low and (other := rows[low - 1].edge) and not other.is_forced:
            if not ordering.may_precede(edge.target, other):
                break
            low -= 1
        while high < len(rows) and (other := rows[high].edge):
            is_supplied = self._is_supplied(edge, high)
            if not is_supplied and not ordering.may_follow(edge.target, other):
                break
            high += 1
        return low, high

    def _is_supplied(self, edge: Edge, index: int) -> bool:
        """Whether an include that stays, above an index, already brings the header."""
        if edge.target.name in ("assert.h", "cassert"):  # it is read anew each time
            return False
        above = [row for row in self._rows[:index] if not row.is_removed and not row.addition]
        given = edge.condition + self._file.node.ambient
        return self._after.assures([r.edge for r in above if r.edge], edge.target.bit, given)

    def _choose(self, row: _Row, edge: Edge, neutral: int, low: int, high: int) -> int:
        rows = self._rows
        peers = [n for n, other in enumerate(rows) if self._is_peer(other, edge.condition)]
        members = self._matching_block(edge, [n for n in peers if low - 1 <= n <= high], peers)
        if members:
            ideal = self._index_in(members, edge)
            index = min(max(ideal, low), high)
            in_block = members[0] <= index <= members[-1] + 1
            if index == ideal or (in_block and not self._is_sorted(members)):
                self._join(row, index, members[0] if index == members[0] else index - 1)
                return index
        is_early = not members and (edge.include.delimiter == "<") == self._system_first()
        blocks = {
            rows[n].block: n
            for n in reversed(peers)
            if rows[n].edge is not self._main or n > peers[0]
        }
        starts = sorted(n for n in blocks.values() if low <= n <= high and self._starts_block(n))
        if self._regroups:
            starts = [
                n for n in starts if self._key(rows[n]) > self._style.key(edge.include.spelling)
            ]
            is_early = True
        if is_early and starts:
            self._join(row, starts[0], starts[0])
            row.block = next(self._blocks)
            return starts[0]
        ends = [n + 1 for n in peers if low <= n + 1 <= high]
        return self._after_block(max([neutral, *ends]), high, row)

    def _is_peer(self, row: _Row, host: Condition) -> bool:
        return bool(row.block and row.edge and row.edge.condition == host)

    def _starts_block(self, index: int) -> bool:
        return index == 0 or self._rows[index - 1].block != self._rows[index].block

    def _after_block(self, index: int, high: int, row: _Row) -> int:
        """Start a new block at the end of the one that an index is in."""
        rows = self._rows
        above = next(
            (n for n in range(index - 1, -1, -1) if rows[n].block or not rows[n].addition), -1
        )
        host = row.addition.slot.host if row.addition else ()
        if above >= 0 and self._is_peer(rows[above], host) and rows[above].below >= row.above:
            block = rows[above].block
            last = max(n for n, other in enumerate(rows) if other.block == block)
            index = max(index, min(last + 1, high))
            above = max(n for n in range(index) if rows[n].block == block)
            row.above = row.below = rows[above].below
            # Pinned inside a block, it splits a sorted one, or clang-format would move it.
            if index <= last and not self._is_sorted(
                [n for n, r in enumerate(rows) if r.block == block]
            ):
                row.block = block
                return index
        row.block = next(self._blocks)
        return index

    def _join(self, row: _Row, index: int, neighbour: int) -> None:
        while not self._rows[neighbour].block:
            neighbour -= 1
        other = self._rows[neighbour]
        row.block = other.block
        row.above = row.below = other.above if neighbour >= index else other.below

    def _matching_block(self, edge: Edge, near: Sequence[int], peers: Sequence[int]) -> list[int]:
        """Return the rows of the block where an include belongs, if one is within reach."""
        rows, include = self._rows, edge.include
        group = group_of(edge.target, include.delimiter)
        priority = self._style.priority(include.spelling)

        def likeness(index: int) -> tuple[bool, bool, int]:
            other = rows[index].edge
            assert other
            is_main = index == peers[0] and other is self._main
            if self._regroups:
                is_kin = self._style.priority(other.include.spelling) == priority
            else:
                is_kin = other.include.delimiter == include.delimiter
            folders = zip(_folder(other).split("/"), _folder(edge).split("/"), strict=False)
            shared = sum(a == b for a, b in folders)
            same_group = group_of(other.target, other.include.delimiter) == group
            depth = include.name.count("/") == other.include.name.count("/")
            return is_kin and not is_main, same_group, 2 * shared + depth

        best = max(reversed(near), key=likeness, default=None)
        if best is None or not likeness(best)[0]:
            return []
        return [index for index in peers if rows[index].block == rows[best].block]

    def _key(self, row: _Row) -> tuple[int, str, str]:
        assert row.edge
        return (0, "", "") if row.edge is self._main else self._style.key(row.edge.include.spelling)

    def _is_sorted(self, members: Sequence[int]) -> bool:
        keys = [self._key(self._rows[n]) for n in members if not self._rows[n].is_removed]
        return all(a <= b for a, b in pairwise(keys))

    def _index_in(self, members: Sequence[int], edge: Edge) -> int:
        rows = self._rows
        if self._main is None and self._is_namesake(edge) and rows[members[0]].block == 1:
            return members[0]
        key = self._style.key(edge.include.spelling)
        staying = [n for n in members if not rows[n].is_removed] or members
        if not self._is_sorted(members):
            delimiter = edge.include.delimiter
            staying = [
                n for n in members if (e := rows[n].edge) and e.include.delimiter == delimiter
            ]
            folder = _folder(edge)
            kin = [n for n in staying if (e := rows[n].edge) and _folder(e) == folder]
            staying = kin or staying
            if not self._is_sorted(staying):
                return staying[-1] + 1
        later = (n for n in staying if self._key(rows[n]) > key)
        return next(later, (staying or members)[-1] + 1)

    def _write(self) -> None:
        rows = [row for row in self._rows if row.edge and (row.addition or row.block)]
        existing = {row.block for row in rows if not row.addition}
        for before, row, after in zip([None, *rows], rows, [*rows[1:], None], strict=False):
            if row.addition is None:
                continue
            wrapper, is_new = row.addition.wrapper, row.block not in existing
            lines = [f"{self._indent(row)}include {row.addition.edge.include.spelling}"]
            if not _continues(before, row):
                lines[:0] = [_opening(wrapper)] if wrapper else []
                if is_new and not self._is_directive(row.above - 1, ("if", "el")):
                    lines.insert(0, "")
            if not _continues(row, after):
                lines += ["#endif"] if wrapper else []
                ends_branch = row.addition.slot.host and self._is_directive(row.below, ("el", "en"))
                if is_new and not ends_branch:
                    lines.append("")
            self._document.insert(row.above, lines)

    def _is_directive(self, line: int, keywords: tuple[str, ...]) -> bool:
        text = self._document[line].lstrip()
        return text.startswith("#") and text.lstrip("# \t").startswith(keywords)

    def _indent(self, row: _Row) -> str:
        """Return `#` with the blanks that the includes beside it have around theirs."""
        mates = (r for r in self._rows if r.block == row.block and r.block and not r.addition)
        text = next((self._document[mate.above] for mate in mates), "#include")
        prefix = text.partition("include")[0]
        return prefix if prefix.strip(" \t") == "#" else "#"


def _stem(name: str) -> str:
    return os.path.splitext(os.path.basename(name))[0]


def _folder(edge: Edge) -> str:
    return edge.include.name.rpartition("/")[0]


def _continues(upper: _Row | None, lower: _Row | None) -> bool:
    """Whether two rows stand on consecutive lines of one block, or of one new `#if`."""
    if upper is None or lower is None or upper.below != lower.above:
        return False
    if upper.addition and lower.addition and upper.addition.wrapper:
        return upper.addition.wrapper == lower.addition.wrapper
    return upper.block == lower.block != 0


def _opening(wrapper: Condition) -> str:
    expression = to_expression(wrapper)
    for prefix, directive in (("defined(", "#ifdef"), ("!defined(", "#ifndef")):
        name = expression.removeprefix(prefix)[:-1]
        if expression.startswith(prefix) and name.isidentifier():
            return f"{directive} {name}"
    return f"#if {expression}"
