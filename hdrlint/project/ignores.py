"""Which files are ignored: as git says, or as `.gitignore` files say where it cannot be asked."""

import os
import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from hdrlint.base import disk
from hdrlint.base.errors import UserError
from hdrlint.project.discovery import ancestors, is_inside
from hdrlint.project.patterns import Patterns

if TYPE_CHECKING:
    from hdrlint.project.git import Listing

IGNORE_FILE = ".gitignore"

_FOLDS_NAMES = sys.platform in ("darwin", "win32")


class Ignores:
    """Ignores everything, as holds inside an ignored folder."""

    def hides(self, path: str, is_folder: bool) -> bool:
        return True

    def tracks(self, path: str) -> bool:
        """Whether git is known to track a file, or something in a folder."""
        return False

    def inside(self, folder: str, names: Container[str]) -> "Ignores":
        """Return what holds in a folder that has entries of these names."""
        return self


EVERYTHING = Ignores()


class GitIgnores(Ignores):
    def __init__(self, listing: "Listing") -> None:
        self._tracked = _with_folders(listing.tracked)
        self._untracked = _with_folders(listing.untracked)

    def hides(self, path: str, is_folder: bool) -> bool:
        path = _folded(path)
        return path not in self._tracked and path not in self._untracked

    def tracks(self, path: str) -> bool:
        return _folded(path) in self._tracked


class PatternIgnores(Ignores):
    def __init__(self, unheeded: str = "", *innermost_first: tuple[str, Patterns]) -> None:
        self._unheeded = unheeded  # the folder whose ignore files do not count
        self._files = innermost_first

    def hides(self, path: str, is_folder: bool) -> bool:
        for prefix, patterns in self._files:
            if (match := patterns.match(path[len(prefix) :] + "/" * is_folder)) is not None:
                return match
        return False

    def inside(self, folder: str, names: Container[str]) -> Ignores:
        if folder == self._unheeded or (IGNORE_FILE not in names and ".git" not in names):
            return self
        paths = (os.path.join(folder, name) for name in (".git/info/exclude", IGNORE_FILE))
        patterns = _valid_patterns(tuple(line for path in paths for line in _lines(path)))
        return PatternIgnores(self._unheeded, (os.path.join(folder, ""), patterns), *self._files)


def would_ignore(root: str, path: str) -> bool:
    """Whether the `.gitignore` files below a root list a file, which need not exist."""
    ignores: Ignores = PatternIgnores()
    for folder in reversed([f for f in ancestors(os.path.dirname(path)) if is_inside(f, root)]):
        ignores = ignores.inside(folder, [IGNORE_FILE])
    return ignores.hides(path, is_folder=False)


def _with_folders(paths: list[str]) -> set[str]:
    known = level = set(map(_folded, paths))
    while level := {path.rpartition(os.sep)[0] for path in level} - known:
        known |= level
    return known


def _folded(path: str) -> str:
    """Return one spelling for a file, whose name may have another case or form in git's index."""
    if not _FOLDS_NAMES:
        return path
    from unicodedata import normalize

    return normalize("NFC", path).lower()


def _lines(path: str) -> Iterator[str]:
    if disk.is_file(path):  # git, too, goes on without a file that it cannot read
        with suppress(OSError):
            yield from disk.read(path).decode("utf-8-sig", "surrogateescape").splitlines()


@lru_cache(maxsize=64)
def _valid_patterns(lines: tuple[str, ...]) -> Patterns:
    """To git, a line that is no pattern matches nothing, and the other lines still hold."""
    return _compiled(lines) or Patterns(line for line in lines if _compiled([line]))


def _compiled(lines: Iterable[str]) -> Patterns | None:
    try:
        return Patterns(lines)
    except UserError:
        return None
