"""A file's includes as rows in blocks, and writing the new rows among the old.

#include <stdio.h>     row, block 1
#include <string.h>    row, block 1
#define LIMIT 8        barrier
#include "util.h"      row, block 2
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import count
from operator import itemgetter

from msgspec import Struct

from hdrlint.fix.plan.additions import Addition
from hdrlint.fix.plan.insertion_points import TOP, InsertionPoints
from hdrlint.fix.write.document import Document
from hdrlint.graph.model import Edge, Node, at_position
from hdrlint.preprocessor.conditions import ALWAYS, Condition, to_expression
from hdrlint.preprocessor.lexer import Position, position_at
from hdrlint.preprocessor.records import Outline

NO_BLOCK = 0  # of a row that no other can join
FIRST_BLOCK = 1


class Row(Struct, eq=False):
    edge: Edge
    above: int  # the line above which a row before this one goes
    below: int  # likewise for one after it
    block: int = NO_BLOCK  # includes on consecutive lines share one
    index: int = 0  # among the rows and barriers
    is_new: bool = False
    is_removed: bool = False
    has_moved: bool = False  # from its safe point
    host: Condition = ALWAYS  # of the branch that a new row is in
    new_condition: Condition = ALWAYS  # of the `#if` that is written around a new row


class IncludeRows:
    """At first each new row is in its safe point, and in no block."""

    def __init__(
        self,
        node: Node,
        points: InsertionPoints,
        staying: Collection[Edge],
        additions: Iterable[Addition],
        document: Document,
    ) -> None:
        self._document = document
        self._blocks = count(FIRST_BLOCK)
        placed: list[tuple[Position, Row | None]] = [(p, None) for p in _barriers(node.outline)]
        placed += [(r.edge.include.position, r) for r in self._old_rows(node, points, staying)]
        new = [(a.point.position, self._new_row(a, node.outline)) for a in additions]
        self.new_rows = [row for _, row in new]
        self._rows = [row for _, row in sorted([*placed, *new], key=itemgetter(0))]
        self._renumber(0)
        self._branches = node.outline.branches

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Row]:
        return (row for row in self._rows if row is not None)

    def at(self, index: int) -> Row | None:
        """Return None for a barrier, and beyond either end."""
        return self._rows[index] if 0 <= index < len(self._rows) else None

    def upward(self, index: int) -> Iterator[Row]:
        """Yield the rows above an index, nearest first, as far as a barrier."""
        while row := self.at(index := index - 1):
            yield row

    def downward(self, index: int) -> Iterator[Row]:
        """Yield the rows from an index on, as far as a barrier."""
        while row := self.at(index):
            yield row
            index += 1

    def in_blocks(self) -> list[Row]:
        return [row for row in self if row.block]

    def block(self, number: int) -> list[Row]:
        return [row for row in self if row.block == number]

    def starts_block(self, row: Row) -> bool:
        before = self.at(row.index - 1)
        return before is None or before.block != row.block

    def new_block(self) -> int:
        return next(self._blocks)

    def take_out(self, row: Row) -> int:
        """Return the index at which the row would be back where it was."""
        del self._rows[row.index]
        self._renumber(row.index)
        return row.index

    def put(self, row: Row, index: int, block: int, line: int) -> None:
        """Put a new row back in, to be written above a line."""
        row.block, row.above, row.below = block, line, line
        row.has_moved = index != row.index
        self._rows.insert(index, row)
        self._renumber(index)

    def edges(self) -> list[tuple[Edge, Edge]]:
        """Return each include that the file will have: as it was planned, and as it now stands."""
        staying = (row for row in self if not row.is_removed)
        return [(row.edge, self._moved(row) if row.has_moved else row.edge) for row in staying]

    def _moved(self, row: Row) -> Edge:
        """No row passes a barrier, so only includes and tests can bound its position."""
        above = [r.edge.include.position for r in self.upward(row.index) if not r.is_new]
        above += [branch.position for branch in self._branches if branch.line < row.above]
        below = [r.edge.include.position for r in self.downward(row.index) if not r.is_new]
        below += [branch.position for branch in self._branches if branch.line >= row.above]
        position = max([row.edge.include.position, *(each + 1 for each in above)])
        return at_position(row.edge, min([position, *below]))

    def write(self, document: Document) -> None:
        """Write the new rows, with blank lines around each new block."""
        rows = [row for row in self if row.is_new or row.block]
        old_blocks = {row.block for row in rows if not row.is_new}
        for before, row, after in zip([None, *rows], rows, [*rows[1:], None], strict=False):
            if row.is_new:
                is_apart = row.block not in old_blocks
                lines = [] if _continues(before, row) else self._opening(row, is_apart)
                lines.append(f"{self._hash_sign(row)}include {row.edge.include.spelling}")
                lines += [] if _continues(row, after) else self._closing(row, is_apart)
                document.insert(row.above, lines)

    def _old_rows(
        self, node: Node, points: InsertionPoints, staying: Collection[Edge]
    ) -> list[Row]:
        rows: list[Row] = []
        for edge in node.edges:
            include = edge.include
            row = Row(edge, include.line, include.last_line + 1)
            if points.is_plain(include) and not edge.is_guess and not edge.is_forced:
                joins = rows and rows[-1].block and rows[-1].below == include.line
                row.block = rows[-1].block if joins else self.new_block()
            row.is_removed = edge not in staying
            rows.append(row)
        return rows

    def _new_row(self, addition: Addition, outline: Outline) -> Row:
        point = addition.point
        line = self._document.below_banner(outline.first_line) if point.line == TOP else point.line
        opening = max(outline.guard.define_line if outline.guard else 0, outline.once_line)
        if opening and line == opening + 1:
            line = self._document.below_notice(line)
        return Row(
            addition.edge,
            line,
            line,
            is_new=True,
            host=point.host,
            new_condition=addition.new_condition,
        )

    def _renumber(self, start: int) -> None:
        for index, row in enumerate(self._rows[start:], start):
            if row is not None:
                row.index = index

    def _opening(self, row: Row, is_apart: bool) -> list[str]:
        starts_branch = self._is_directive(row.above - 1, ("if", "el"))
        gap = [""] if is_apart and not starts_branch else []
        return [*gap, _if_directive(row.new_condition)] if row.new_condition else gap

    def _closing(self, row: Row, is_apart: bool) -> list[str]:
        ends_branch = row.host and self._is_directive(row.below, ("el", "en"))
        gap = [""] if is_apart and not ends_branch else []
        return ["#endif", *gap] if row.new_condition else gap

    def _is_directive(self, line: int, keywords: tuple[str, ...]) -> bool:
        text = self._document[line].lstrip()
        return text.startswith("#") and text.lstrip("# \t").startswith(keywords)

    def _hash_sign(self, row: Row) -> str:
        """Return `#` with the blanks that the includes beside it have around theirs."""
        mates = (r for r in self if row.block and r.block == row.block and not r.is_new)
        text = next((self._document[mate.above] for mate in mates), "#include")
        prefix = text.partition("include")[0]
        return prefix if prefix.strip(" \t") == "#" else "#"


def _barriers(outline: Outline) -> Iterator[Position]:
    yield from (position_at(span.start) for span in outline.code_spans)
    yield from (macro.position for macro in outline.macros)
    yield from (pragma.position for pragma in outline.pragmas)


def _continues(upper: Row | None, lower: Row | None) -> bool:
    """Whether two rows stand on consecutive lines of one block, or of one new `#if`."""
    if upper is None or lower is None or upper.below != lower.above:
        return False
    if upper.new_condition and lower.is_new:
        return upper.new_condition == lower.new_condition
    return upper.block == lower.block != NO_BLOCK


def _if_directive(new_condition: Condition) -> str:
    expression = to_expression(new_condition)
    for prefix, directive in (("defined(", "#ifdef"), ("!defined(", "#ifndef")):
        name = expression.removeprefix(prefix)[:-1]
        if expression.startswith(prefix) and name.isidentifier():
            return f"{directive} {name}"
    return f"#if {expression}"
