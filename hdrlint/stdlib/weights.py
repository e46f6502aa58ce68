"""How much code the standard headers typically give a compiler: GCC 12's, with glibc.

Headers share most of their text, so their sizes cannot be added up. The table splits them into
*pieces*, each of which is the files that always come together. A source pays once for a piece.
"""

import os
from functools import cache
from typing import NamedTuple

DIALECTS = ("c", "c++11", "c++14", "c++17", "c++20")
_USUAL_YEAR = 2017  # the default of GCC and Clang


class Piece(NamedTuple):
    size: int
    brings: list[str]  # other pieces


def dialect_of(is_cxx: bool, year: int) -> str:
    """Return the nearest dialect in the table. The year is 0 if it is not known."""
    older = [each for each in DIALECTS[1:] if 2000 + int(each[-2:]) <= (year or _USUAL_YEAR)]
    return max(older, default=DIALECTS[1]) if is_cxx else DIALECTS[0]


@cache
def pieces(dialect: str) -> dict[str, Piece]:
    """Return the pieces by name. `<vector>` is an empty one that brings all of that header's."""
    with open(os.path.join(os.path.dirname(__file__), "weights.tsv"), encoding="ascii") as file:
        rows = (line.rstrip("\n").split("\t") for line in file if line.startswith(f"{dialect}\t"))
        return {name: Piece(int(size), brings.split()) for _, name, size, brings in rows}
