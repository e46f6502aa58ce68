"""Reading old commits, from the object store alone."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from io import BytesIO

from msgspec import Struct

from hdrlint.base.errors import UserError
from hdrlint.project.git import Completed, find_git, run_git

_DEEPEN = "run `git fetch --unshallow`, or check out with `fetch-depth: 0` or `GIT_DEPTH: 0`"
_SUBMODULE_MODE = b"160000"
_FILE_MODE = b"100"
_SHA1_DIGITS = 40


class Snapshot(Struct, frozen=True):
    blobs: dict[str, bytes]  # object names, by absolute path
    submodules: list[str]


class Git:
    """The part of a repository that lies in one folder."""

    def __init__(self, folder: str) -> None:
        if (program := find_git()) is None:
            raise UserError("--since needs git on the PATH; install it, or use --baseline")
        self._program = program
        self._folder = folder

    def merge_base(self, ref: str) -> str:
        shallow = self._run("rev-parse", "--is-shallow-repository")
        if shallow.returncode:
            raise UserError(
                f"--since needs a git repository ({_complaint(shallow)}); "
                "without one, use --baseline"
            )
        is_shallow = shallow.stdout.strip() == b"true"
        commit = self._answer("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        if not commit:
            advice = f"this clone is shallow: {_DEEPEN}" if is_shallow else "fetch it first"
            raise UserError(f"--since: git knows no commit `{ref}`; if that is its name, {advice}")
        base = self._answer("merge-base", commit, "HEAD")
        if not base:
            advice = f"this clone is shallow: {_DEEPEN}" if is_shallow else "name another commit"
            raise UserError(f"--since: `{ref}` and HEAD have no commit in common; {advice}")
        return base

    def snapshot(self, commit: str) -> Snapshot:
        snapshot = Snapshot({}, [])
        for entry in self._objects("ls-tree", "-r", "-z", commit).split(b"\0")[:-1]:
            details, _, name = entry.partition(b"\t")
            mode, _, blob = details.split()
            path = os.path.normpath(os.path.join(self._folder, os.fsdecode(name)))
            if mode == _SUBMODULE_MODE:
                snapshot.submodules.append(path)
            elif mode.startswith(_FILE_MODE):
                snapshot.blobs[path] = blob
        return snapshot

    def read(self, blobs: Sequence[bytes]) -> Iterator[bytes]:
        names = b"".join(blob + b"\n" for blob in blobs)
        stream = BytesIO(self._objects("cat-file", "--batch", feed=names))
        for _ in blobs:
            size = stream.readline().split()[-1]
            if not size.isdigit():
                raise _incomplete("an object is missing")
            yield stream.read(int(size))
            stream.readline()

    def _objects(self, *arguments: str, feed: bytes = b"") -> bytes:
        done = self._run(*arguments, feed=feed)
        if done.returncode:
            raise _incomplete(_complaint(done))
        return done.stdout

    def _answer(self, *arguments: str) -> str:
        done = self._run(*arguments)
        return "" if done.returncode else done.stdout.decode().strip()

    def _run(self, *arguments: str, feed: bytes = b"") -> Completed:
        return run_git(self._program, self._folder, *arguments, feed=feed)


def holds(blob: bytes, data: bytes) -> bool:
    """Whether an object name is that of a blob with these contents."""
    algorithm = "sha1" if len(blob) == _SHA1_DIGITS else "sha256"
    digest = hashlib.new(algorithm, b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest().encode() == blob


def _complaint(done: Completed) -> str:
    return done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")


def _incomplete(reason: str) -> UserError:
    return UserError(
        f"--since cannot read the old files ({reason}); hdrlint fetches nothing, "
        "so clone without --filter"
    )
