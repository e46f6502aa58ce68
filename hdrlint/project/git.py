"""Running git on a repository that is not trusted.

A repository's configuration can name programs: filters, monitors, hooks, transports. Callers keep
to commands that read the index, names on disk and the object store, which run no filter. The
monitor, hooks and fetching are turned off here.
"""

import os
import shutil
import subprocess
from collections.abc import Mapping
from functools import partial

from msgspec import Struct

from hdrlint.base import disk
from hdrlint.base.packing import digest

_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}")
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}
# git sets these for a hook. They hold for the hook's own folder, and for no submodule.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")
_LIST = ("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")

Completed = subprocess.CompletedProcess[bytes]


class Listing(Struct, frozen=True):
    """The files of a working tree that git does not ignore, as absolute paths."""

    tracked: list[str]
    untracked: list[str]
    sparse: list[str]  # those of the tracked ones that git need not check out


def find_git() -> str | None:
    program = shutil.which("git")
    return program if program and os.path.isabs(program) else None  # Windows looks in `.` first


def run_git(
    program: str,
    folder: str,
    *arguments: str,
    feed: bytes = b"",
    environment: Mapping[str, str] = os.environ,
) -> Completed:
    return subprocess.run(
        [program, *_OPTIONS, *arguments],
        cwd=folder,
        env={**environment, **_ENVIRONMENT},
        input=feed,
        capture_output=True,
        check=False,
    )


def list_files(folder: str) -> Listing | None:
    """Return what git has below a folder, or None if git is absent or refuses."""
    if (output := _ask(folder, *_LIST)) is None:
        return None
    listing, prefix = Listing([], [], []), os.path.join(folder, "")
    for entry in os.fsdecode(output).replace("/", os.sep).split("\0")[:-1]:
        tag, path = entry[0], prefix + entry[2:].removesuffix(os.sep)
        (listing.untracked if tag == "?" else listing.tracked).append(path)
        if tag == "S":
            listing.sparse.append(path)
    return listing


@partial(disk.recorded, gist=digest)
def _committed_names(folder: str) -> bytes:
    return _ask(folder, "ls-tree", "-r", "-z", "--name-only", "HEAD") or b""


def committed_files(folder: str) -> list[str]:
    """Return the absolute paths of what the last commit has below a folder."""
    names = os.fsdecode(_committed_names(folder))
    return [os.path.join(folder, name) for name in names.replace("/", os.sep).split("\0")[:-1]]


@partial(disk.recorded, gist=digest)
def committed_content(path: str) -> bytes:
    """Return a file as the last commit has it; empty if it does not."""
    folder, name = os.path.split(path)
    return _ask(folder, "cat-file", "blob", f"HEAD:./{name}") or b""


def _ask(folder: str, *arguments: str) -> bytes | None:
    if (program := find_git()) is None:
        return None
    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES}
    try:
        done = run_git(program, folder, *arguments, environment=environment)
    except OSError:
        return None
    return None if done.returncode else done.stdout
