"""How much code the standard headers typically give a compiler: GCC 12's, with glibc.

Headers share most of their text, so their sizes cannot be added up. The table splits them into
*pieces*, each of which is the files that always come together. A source pays once for a piece.
"""

import os
from functools import cache
from typing import NamedTuple

_CXX_YEARS = {"c++98": 1998, "c++11": 2011, "c++14": 2014, "c++17": 2017, "c++20": 2020}
DIALECTS = ("c", *_CXX_YEARS)
_USUAL_YEAR = 2017  # the default of GCC and Clang


class Piece(NamedTuple):
    size: int
    brings: list[str]  # other pieces


def dialect_of(is_cxx: bool, year: int) -> str:
    """Return the nearest dialect in the table. The year is 0 if it is not known."""
    wanted = year or _USUAL_YEAR
    return min(_CXX_YEARS, key=lambda each: abs(_CXX_YEARS[each] - wanted)) if is_cxx else "c"


@cache
def pieces(dialect: str) -> dict[str, Piece]:
    """Return the pieces by name. `<vector>` is an empty one that brings all of that header's."""
    with open(os.path.join(os.path.dirname(__file__), "weights.tsv"), encoding="ascii") as file:
        rows = (line.rstrip("\n").split("\t") for line in file if line.startswith(f"{dialect}\t"))
        return {name: Piece(int(size), brings.split()) for _, name, size, brings in rows}
