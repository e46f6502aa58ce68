"""Which tables know a header: a project's own, or else those that come with hdrlint."""

import os
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache

from hdrlint import stdlib
from hdrlint.libraries.records import SUFFIX
from hdrlint.libraries.table import LibraryHeader, Table
from hdrlint.stdlib.traits import is_for_windows

SHIPPED = os.path.join(os.path.dirname(__file__), "tables")
# Sorted rows: a header's spelling, or the folder that it starts with, and a table that may have it.
CONTENTS = os.path.join(SHIPPED, "contents.tsv")


class Catalogue:
    def __init__(self, own_paths: Iterable[str]) -> None:
        self._own = list(map(Table, dict.fromkeys(own_paths)))
        for table in self._own:
            table.check()
        self.find = cache(self._find)

    def _find(self, name: str) -> tuple[LibraryHeader, ...]:
        """Return a header as each table has it, such as one for every version of its library."""
        if system := stdlib.header(name):
            if system.listed:
                return ()
            name = name.lower() if is_for_windows(system) else name
        return _in_tables(name, self._own) or _in_tables(name, _shipped_for(name))


def contents_key(spelling: str) -> str:
    return "".join(spelling.partition("/")[:2])


def _in_tables(name: str, tables: Iterable[Table]) -> tuple[LibraryHeader, ...]:
    return tuple(filter(None, (table.header(name) for table in tables)))


def _shipped_for(name: str) -> list[Table]:
    rows, key = _contents(), contents_key(name)
    found = rows[bisect_left(rows, f"{key}\t") : bisect_left(rows, f"{key}\n")]
    return [_shipped(row.partition("\t")[2]) for row in found]


@cache
def _shipped(name: str) -> Table:
    return Table(os.path.join(SHIPPED, name + SUFFIX))


@cache
def _contents() -> list[str]:
    with open(CONTENTS, encoding="ascii") as file:
        return file.read().splitlines()
