"""Paths for services that show findings on a repository's files."""

import os
from functools import cache

from hdrlint.project.discovery import ancestors
from hdrlint.report.model import path_from


@cache
def repository_path(path: str, root: str) -> str:
    """Return a path from the top of the repository, which may be above the project's root."""
    return path_from(repository_top(root), path)


@cache
def repository_top(root: str) -> str:
    return next((f for f in ancestors(root) if os.path.exists(os.path.join(f, ".git"))), root)
