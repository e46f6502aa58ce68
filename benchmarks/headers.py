"""Finds the file behind a header's name, so that different spellings can be compared."""

import os
import re
from functools import cache
from pathlib import Path

from benchmarks.corpus import Release
from benchmarks.tools import run
from benchmarks.units import Unit

_C_LIBRARY = re.compile(
    r"c(assert|complex|ctype|errno|fenv|float|inttypes|iso646|limits|locale|math|setjmp|signal"
    r"|stdalign|stdarg|stdbool|stddef|stdint|stdio|stdlib|string|tgmath|time|uchar|wchar|wctype)"
)


def identify(release: Release, unit: Unit, spelling: str, includer: str | None = None) -> str:
    """A project header's path from the root, or `<name>`, with <cstdio> as <stdio.h>."""
    beside = [os.path.dirname(includer or unit.path)] if spelling.startswith('"') else []
    name = spelling[1:-1]
    for folder in [*beside, *unit.include_folders]:
        path = os.path.normpath(os.path.join(folder, name))
        if not os.path.isabs(path) and (release.root / path).is_file():
            return path
    c_header = _C_LIBRARY.fullmatch(name)
    return f"<{c_header[1]}.h>" if c_header else f"<{name}>"


def is_system(header: str) -> bool:
    return header.startswith("<")


def system_files(header: str) -> list[Path]:
    """Every file of that name on the compiler's path: its own may wrap the C library's."""
    candidates = (folder / header[1:-1] for folder in _system_folders())
    return [path for path in candidates if path.is_file()]


@cache
def _system_folders() -> list[Path]:
    listing = run(["gcc", "-x", "c++", "-E", "-v", "-"]).stderr
    return [Path(folder) for folder in re.findall(r"^ (/\S+)$", listing, re.MULTILINE)]
