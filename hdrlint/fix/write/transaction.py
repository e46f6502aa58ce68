"""Writing a plan to disk: all of it, or none."""

import os
import shutil
import signal
import stat
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from hdrlint.base.errors import UserError
from hdrlint.project.source import Stamp, stamp_of


def write_all(
    originals: Mapping[str, bytes],
    stages: Sequence[Mapping[str, bytes]],
    basis: Mapping[str, Stamp],
) -> None:
    """Write the stages in order. Paths are real ones, so links to them stay links.

    Every new file, and a copy of every old one, is on disk before the first is moved into place.
    From then on there are only renames, which need no space and so can be undone.

    The files of the basis may not have changed either. They are looked at again afterwards, so of
    two writers that each count on the other's file, at least one notices and backs out.
    """
    temporary: list[str] = []
    replaced: set[str] = set()
    backups: dict[str, str] = {}
    unedited = {path: stamp for path, stamp in basis.items() if path not in originals}
    path = ""
    try:
        for path, data in originals.items():
            _check_writable(path)  # first, as Windows would not let go of a read-only copy
            backups[path] = _stage(path, data, temporary)
        moves = []
        for stage in stages:
            for path, data in stage.items():
                moves.append((path, _stage(path, data, temporary)))
        for path, data in originals.items():
            _check_contents(path, data)
        _check_stamps(unedited)
        for path, staged in moves:
            replaced.add(path)
            os.replace(staged, path)
        _check_stamps(unedited)
    except BaseException as error:
        with _uninterrupted():
            for written in replaced:
                with suppress(OSError):
                    os.replace(backups[written], written)
        if isinstance(error, OSError):
            raise UserError(f"{path}: {error.strerror}; no file was changed") from error
        raise
    finally:
        with _uninterrupted():
            for name in temporary:
                with suppress(OSError):
                    os.remove(name)


def _check_writable(path: str) -> None:
    if not os.stat(path).st_mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        raise UserError(f"{path} is read-only; no file was changed")


def _check_contents(path: str, expected: bytes) -> None:
    with open(path, "rb") as file:
        if file.read() != expected:
            raise _changed(path)


def _check_stamps(stamps: Mapping[str, Stamp]) -> None:
    for path, stamp in stamps.items():
        if not os.path.exists(path) or stamp_of(os.stat(path)) != stamp:
            raise _changed(path)


def _changed(path: str) -> UserError:
    return UserError(f"{path} changed while hdrlint was running; no file was changed")


def _stage(path: str, data: bytes, temporary: list[str]) -> str:
    descriptor, name = tempfile.mkstemp(prefix=".hdrlint-", dir=os.path.dirname(path))
    temporary.append(name)
    with open(descriptor, "wb") as file:
        file.write(data)
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(name, (status := os.stat(path)).st_uid, status.st_gid)
    shutil.copymode(path, name)
    return name


@contextmanager
def _uninterrupted() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
