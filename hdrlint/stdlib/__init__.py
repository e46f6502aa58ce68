"""What the standard libraries and the operating systems declare, and in which headers.

The answers come from the tables beside this file, so they are the same on every machine. Each
table is sorted by its first column and searched where it lies: a run looks up a few hundred of
its rows, and parsing all of them would cost more than linting a file.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Set
from functools import cache, lru_cache

import msgspec

_GUARD = re.compile(r"__?([A-Z_]+?)_H(?:_*|_INCLUDED)")


class SystemHeader(msgspec.Struct, frozen=True):
    """A header that comes with the language, the compiler or the operating system."""

    name: str
    family: str  # c, c++, posix, system, compiler or pre-standard
    platforms: frozenset[str]  # of linux, macos, windows (MSVC), mingw, freebsd, netbsd, openbsd
    c_since: int  # year of the first C standard that has it, else 0
    cxx_since: int  # year of the first C++ standard that has it, else 0
    deprecation: str  # a phrase to follow the name, or ""
    deprecated_since: int  # year of the C++ standard that deprecated it; 0 if it applies always
    replacement: str  # the header to use instead, or ""
    twin: str  # <cstdio> for <stdio.h> and the reverse, else ""
    includes: tuple[str, ...]  # what it is guaranteed to include, directly or not
    listed: bool  # whether its names are known well enough to call an include of it unused


class StdlibName(msgspec.Struct, frozen=True):
    """A name that system headers declare."""

    kind: str  # function, type, value, namespace or guard
    origin: str  # iso, posix or extension
    providers: tuple[str, ...]  # any one satisfies a use; the first is proposed
    forward: tuple[str, ...]  # headers that declare it without defining it


@cache
def header(name: str) -> SystemHeader | None:
    """Describe the system header spelled `name`, or the family of headers that it is in."""
    folder, slash, _ = name.partition("/")
    row = _row("headers", name) or _windows_row(name) or (slash and _row("headers", folder + slash))
    if not row:
        return None
    family, platforms, c, cxx, deprecation, since, replacement, twin, includes, listed = row
    return SystemHeader(
        name=name,
        family=family,
        platforms=frozenset(platforms.split()),
        c_since=int(c),
        cxx_since=int(cxx),
        deprecation=deprecation,
        deprecated_since=int(since),
        replacement=replacement,
        twin=twin,
        includes=tuple(includes.split()),
        listed=listed == "listed",
    )


@lru_cache(maxsize=1 << 16)
def lookup(name: str) -> StdlibName | None:
    """Describe a name spelled like `free`, `struct stat` or `std::chrono::seconds`."""
    row = _row("names", name)
    if not row:
        return None
    kind, origin, providers, *forward = row
    return StdlibName(kind, origin, tuple(providers.split()), tuple("".join(forward).split()))


def names_among(words: Set[str]) -> set[str]:
    """Sift many words at once for those that `lookup` describes."""
    return set(_names().intersection(words))


def guarded_by(name: str) -> StdlibName | None:
    """Describe a macro that C libraries guard a header with, such as `_STDIO_H`."""
    match = _GUARD.fullmatch(name)
    spelling = f"{match[1].lower().replace('_', '/', 1)}.h" if match else ""
    found = header(spelling) if spelling else None
    return StdlibName("guard", "extension", (spelling,), ()) if found and found.listed else None


def portable_replacement(name: str, cxx: bool) -> str:
    """What standard C or C++ offers in place of a platform's `name`, or ""."""
    in_c, in_cxx = _row("replacements", name) or ("", "")
    return in_cxx if cxx else in_c


def public_header(private: str) -> str:
    """The header to include in place of a library's internal one, or ""."""
    return "".join(_row("private", private))


def _windows_row(name: str) -> list[str]:
    """Windows ignores letter case, and its own manuals write <WinSock2.h> and <winsock2.h>."""
    row = _row("headers", name.lower())
    return row if row and set(row[1].split()) <= {"windows", "mingw"} else []


def _row(table: str, key: str) -> list[str]:
    """The other columns of the row whose first column is `key`; empty if there is none."""
    lines = _read(table)
    prefix = key.encode(errors="replace") + b"\t"
    line = lines[min(bisect_left(lines, prefix), len(lines) - 1)]
    return line[len(prefix) :].decode().split("\t") if line.startswith(prefix) else []


@cache
def _names() -> frozenset[str]:
    return frozenset(line.partition(b"\t")[0].decode() for line in _read("names"))


@cache
def _read(table: str) -> list[bytes]:
    with open(os.path.join(os.path.dirname(__file__), f"{table}.tsv"), "rb") as file:
        return file.read().splitlines()
