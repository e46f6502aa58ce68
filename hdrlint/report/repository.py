"""Paths for services that show findings on a repository's files."""

import os
from functools import cache

from hdrlint.project.discovery import ancestors


def repository_path(path: str, root: str) -> str:
    """Return a path from the top of the repository, which may be above the project's root."""
    try:
        return os.path.relpath(path, repository_top(root)).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path.replace(os.sep, "/")


@cache
def repository_top(root: str) -> str:
    return next((f for f in ancestors(root) if os.path.exists(os.path.join(f, ".git"))), root)
