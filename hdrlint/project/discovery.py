"""Finding where a run is at home, and the root of what it knows."""

import os
from collections.abc import Iterator, Sequence

from hdrlint.project import config


def common_folder(paths: Sequence[str]) -> str:
    return os.path.commonpath([p if os.path.isdir(p) else os.path.dirname(p) for p in paths])


def find_home(start: str) -> str:
    """Return the top of the project or sub-project that holds a folder, which is a real path."""
    if home := _marked_top(start):
        return home
    here = os.path.realpath(os.curdir)
    return here if is_inside(start, here) else start


def wider_roots(home: str) -> Iterator[str]:
    """Yield the folders above that a project may be part of, the widest first.

    The user's own folder is none of them, even if it is a repository of dotfiles.
    """
    repository = repository_of(home)
    outer = repository or [home, *configured_folders(home)][-1]
    working = repository_of(os.path.realpath(os.curdir))
    for root in dict.fromkeys([working, outer]):
        is_wider = root and root != home and is_inside(outer, root)
        if root and is_wider and not is_inside(os.path.realpath(os.path.expanduser("~")), root):
            yield root


def widest_root(paths: Sequence[str]) -> str:
    """Return the folder that holds all that a run on some paths can know."""
    home = find_home(common_folder([os.path.realpath(path) for path in paths]))
    return next(wider_roots(home), home)


def leaves_by_link(path: str) -> bool:
    """Whether a path follows a link out of the project that holds the link.

    Whoever wrote the project chose where its links lead, and `--fix *.c` may not follow them.
    """
    for link in filter(os.path.islink, ancestors(os.path.join(os.getcwd(), path))):
        folder = os.path.realpath(os.path.dirname(link))
        # Outside any marked project, a link to a folder is the user's own shortcut.
        root = _marked_top(folder) or (find_home(folder) if os.path.isfile(link) else None)
        if root and not is_inside(os.path.realpath(path), root):
            return True
    return False


def _marked_top(start: str) -> str | None:
    return next(configured_folders(start), None) or repository_of(start)


def configured_folders(start: str) -> Iterator[str]:
    return (f for f in ancestors(start) if os.path.isfile(os.path.join(f, config.FILE_NAME)))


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


def name_in(folder: str, path: str) -> str:
    """Return a path from a folder, with `/`. One outside the folder stays absolute."""
    return path.removeprefix(folder.rstrip(os.sep) + os.sep).replace(os.sep, "/")
