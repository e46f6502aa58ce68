"""Folders of other people's code that only a file in them gives away.

COPYING                 the project's
gl/c++defs.h            part of gnulib, so `gl/` was imported
libs/zip/LICENSE        another one, so `libs/zip/` was imported
libs/widgets/COPYING    the project's again, as in a repository of several packages
"""

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from hdrlint.base import limits
from hdrlint.project.conventions import KIT_MARKERS, LICENCE_NAME, OWN_FOLDER, TEST_PATH
from hdrlint.project.discovery import name_in
from hdrlint.project.tree import Tree

_TERMS = re.compile(rb"copyright|publicdomain")


def imported_folders(tree: Tree) -> list[str]:
    """Return the outermost such folders, each with a final separator."""
    found = {*_with_own_licence(tree), *_kits(tree)}
    return sorted(f for f in found if not f.startswith(tuple(found - {f})))


def _kits(tree: Tree) -> set[str]:
    """A kit may well be larger than the project, but is not all of it."""
    paths = (path.rpartition(os.sep) for path in tree.files)
    folders = {folder + os.sep for folder, _, name in paths if name in KIT_MARKERS}
    return {folder for folder in folders if _count(tree.files, folder) < len(tree.files)}


def _with_own_licence(tree: Tree) -> list[str]:
    """Return the folders whose licence is not the project's.

    Most of a project is its own, so a folder that holds half of the files is not imported. Nor are
    several that do so together, where the top has no licence to tell them from.
    """
    licences = defaultdict(set)
    for path in tree.in_sight:
        folder, _, name = path.rpartition(os.sep)
        if LICENCE_NAME.fullmatch(name):
            licences[os.path.join(folder, "")].add(_wording(path))
    own = licences.pop(os.path.join(tree.root, ""), set())
    found: dict[str, int] = {}
    for folder, texts in sorted(licences.items()):
        name, size = name_in(tree.root, folder.rstrip(os.sep)) + "/", _count(tree.files, folder)
        is_ours = not texts.isdisjoint(own) or OWN_FOLDER.search(name) or TEST_PATH.search(name)
        is_foreign = not is_ours and any(map(_TERMS.search, texts))
        if is_foreign and 0 < 2 * size < len(tree.files) and not folder.startswith(tuple(found)):
            found[folder] = size
    return list(found) if own or 2 * sum(found.values()) < len(tree.files) else []


def _wording(path: str) -> bytes:
    """Return the letters that a licence opens with. Years and line ends differ between copies."""
    if not os.path.islink(path):
        with suppress(OSError), open(path, "rb") as file:
            letters = re.sub(rb"[^a-z]", b"", file.read(2 * limits.LICENCE_LETTERS).lower())
            return letters[: limits.LICENCE_LETTERS]
    return b""


def _count(paths: Sequence[str], folder: str) -> int:
    """Count the sorted paths that lie in a folder."""
    return bisect_left(paths, folder[:-1] + chr(ord(os.sep) + 1)) - bisect_left(paths, folder)
