"""How a file groups and sorts its includes, and so where it would have one more."""

import os
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from hdrlint.analysis import AnalysedFile, Analysis, per_project
from hdrlint.checks.include_groups import group_of
from hdrlint.fix.write.clang_format import FormatFiles, SortKey
from hdrlint.fix.write.layout import FIRST_BLOCK, Row
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge
from hdrlint.project import conventions

_MAIN_KEY: SortKey = (0, "", "")


@per_project
def _format_files(_: Analysis) -> FormatFiles:
    return FormatFiles()


class IncludeStyle:
    def __init__(self, file: AnalysedFile, rows: Sequence[Row]) -> None:
        """The rows are those in the file's blocks, before any is added."""
        node = self._node = file.node
        self._tested = file.tested_header
        formats, folder = _format_files(file.analysis), os.path.dirname(node.path)
        self._style = formats.sort_style(folder)
        self.is_formatted = formats.cover(folder)
        self._main = self._main_include(rows)
        # Whether the blocks are the ones that `.clang-format` would make, one for each priority.
        self.regroups = self._style.blocks == "Regroup" and all(
            (upper.block == lower.block) == (self.key(upper)[0] == self.key(lower)[0])
            for upper, lower in pairwise(rows)
        )

    def key(self, row: Row) -> SortKey:
        return _MAIN_KEY if row.edge is self._main else self._style.key(row.edge.include.spelling)

    def is_sorted(self, rows: Sequence[Row]) -> bool:
        return all(a <= b for a, b in pairwise(self.key(r) for r in rows if not r.is_removed))

    def without_main(self, rows: Sequence[Row]) -> Sequence[Row]:
        """Leave out the file's own header if it leads, for nothing goes above or beside it."""
        return rows[1:] if rows and rows[0].edge is self._main else rows

    def closest_kin(self, edge: Edge, rows: Sequence[Row]) -> Row | None:
        """Return the row that an include has most in common with, if any is of its kind."""
        kin = [row for row in reversed(rows) if self._are_kin(edge, row.edge)]
        return max(kin, key=lambda row: _likeness(edge, row.edge), default=None)

    def index_in(self, block: Sequence[Row], new: Row) -> int:
        """Return where a row belongs in a block, if nothing were in its way."""
        if self._main is None and self._is_namesake(new.edge) and block[0].block == FIRST_BLOCK:
            return block[0].index
        if self.is_sorted(block):
            mates = [row for row in block if not row.is_removed] or block
        else:  # a part of it may be sorted all the same
            mates = _alike(new.edge, block)
            if not self.is_sorted(mates):
                return mates[-1].index + 1
        key = self.key(new)
        later = (row.index for row in mates if self.key(row) > key)
        return next(later, (mates or block)[-1].index + 1)

    def _are_kin(self, one: Edge, other: Edge) -> bool:
        if self.regroups:
            priority = self._style.priority
            return priority(one.include.spelling) == priority(other.include.spelling)
        return one.include.delimiter == other.include.delimiter

    def _main_include(self, rows: Sequence[Row]) -> Edge | None:
        """Return the include that stays first: `hash.h` in `hash.cc`, or in `hash_test.cc`."""
        if self._style.blocks == "Preserve":
            rows = [row for row in rows if row.block == FIRST_BLOCK]
        return next((row.edge for row in rows if self._is_namesake(row.edge)), None)

    def _is_namesake(self, edge: Edge) -> bool:
        if self._node.is_header or edge.include.delimiter != '"':
            return False
        return edge in self._tested or conventions.sorts_first(
            _stem(edge.include.name), self._node.stem
        )


def _likeness(one: Edge, other: Edge) -> tuple[bool, int, bool]:
    """Compare groups, then folders, then depths."""
    ours, theirs = one.include, other.include
    folders = zip(_folder(one).split("/"), _folder(other).split("/"), strict=False)
    return (
        group_of(one.target, ours.delimiter) == group_of(other.target, theirs.delimiter),
        sum(a == b for a, b in folders),
        ours.name.count("/") == theirs.name.count("/"),
    )


def _alike(edge: Edge, rows: Sequence[Row]) -> list[Row]:
    """Return the rows with an include's delimiter, and if possible with its folder too."""
    alike = [row for row in rows if row.edge.include.delimiter == edge.include.delimiter]
    return [row for row in alike if _folder(row.edge) == _folder(edge)] or alike


def _stem(name: str) -> str:
    return os.path.splitext(os.path.basename(name))[0].lower()


def _folder(edge: Edge) -> str:
    return edge.include.name.rpartition("/")[0]


def puts_system_headers_first(graph: Graph) -> bool:
    """Return the project's habit, for a file that shows none of its own."""
    votes = Counter(
        upper.include.delimiter
        for node in graph.files.values()
        for upper, lower in pairwise(node.edges[0 if node.is_header else 1 :])
        if bool(upper.target.system) != bool(lower.target.system)
    )
    return votes["<"] >= votes['"']
