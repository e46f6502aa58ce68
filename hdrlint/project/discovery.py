"""Finding the project's root."""

import os
from collections.abc import Iterator, Sequence

from hdrlint.project import config


def find_root(paths: Sequence[str]) -> str:
    """Return the root of the project that holds the named paths, which are real and absolute."""
    start = os.path.commonpath([p if os.path.isdir(p) else os.path.dirname(p) for p in paths])
    if root := _marked_root(start):
        return root
    here = os.path.realpath(os.curdir)
    return here if is_inside(start, here) else start


def leaves_by_link(path: str) -> bool:
    """Whether a path follows a link out of the project that holds the link.

    Whoever wrote the project chose where its links lead, and `--fix *.c` may not follow them.
    """
    for link in filter(os.path.islink, ancestors(os.path.join(os.getcwd(), path))):
        folder = os.path.realpath(os.path.dirname(link))
        # Outside any marked project, a link to a folder is the user's own shortcut.
        root = _marked_root(folder) or (find_root([folder]) if os.path.isfile(link) else None)
        if root and not is_inside(os.path.realpath(path), root):
            return True
    return False


def _marked_root(start: str) -> str | None:
    for marker in (config.FILE_NAME, ".git"):
        for folder in ancestors(start):
            if os.path.exists(os.path.join(folder, marker)):
                return folder
    return None


def repository_of(folder: str) -> str | None:
    """Return the top of the innermost git repository that holds a folder."""
    return next((f for f in ancestors(folder) if os.path.exists(os.path.join(f, ".git"))), None)


def ancestors(folder: str) -> Iterator[str]:
    """Yield a folder, then each one above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
