"""Finds the commits of a git history that do nothing to code but add or remove includes."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from benchmarks.tools import BenchmarkError
from benchmarks.units import HEADER_SUFFIXES, SOURCE_LANGUAGES

# More than this is a tool's sweep over the tree, and no repair of a break.
MOST_INCLUDES = 5

_INCLUDE = re.compile(r'\s*#\s*include\s*([<"][^>"]+[>"])')
_LOG = ("log", "--no-merges", "--no-renames", "--patch", "--unified=0", "--format=%x00%H %P")


class Include(Struct, frozen=True):
    path: str
    header: str  # with its delimiters


class Commit(Struct):
    name: str
    parent: str
    added: list[Include] = []
    removed: list[Include] = []
    does_more: bool = False


def include_commits(repository: Path, depth: int) -> Iterator[Commit]:
    """Yield them newest first, of the last `depth` commits. An undone removal is left out."""
    added_later: set[Include] = set()
    code = [f"*{suffix}" for suffix in (*SOURCE_LANGUAGES, *HEADER_SUFFIXES)]
    command = ["git", "-C", str(repository), *_LOG, f"--max-count={depth}", "--", *code]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as git:
        assert git.stdout
        for commit in _parse(line.decode(errors="replace") for line in git.stdout):
            is_one_way = bool(commit.added) != bool(commit.removed)
            is_small = len(commit.added + commit.removed) <= MOST_INCLUDES
            stands = added_later.isdisjoint(commit.removed)
            if is_one_way and is_small and stands and commit.parent and not commit.does_more:
                yield commit
            added_later.update(commit.added)
    if git.returncode:
        raise BenchmarkError(f"git cannot read the history of {repository}")


def _parse(log: Iterable[str]) -> Iterator[Commit]:
    commit, path, in_hunks = Commit("", ""), "", False
    for line in log:
        if line.startswith("\0"):
            yield commit
            name, _, parent = line[1:].strip().partition(" ")
            commit, in_hunks = Commit(name, parent), False
        elif line.startswith("diff --git"):
            in_hunks = False
        elif line.startswith("@@"):
            in_hunks = True
        elif not in_hunks:
            path = line.removeprefix("+++ b/").strip() if line.startswith("+++") else path
            commit.does_more |= line.startswith(("new file", "deleted file", "Binary"))
        elif include := _INCLUDE.match(line, 1):
            (commit.added if line[0] == "+" else commit.removed).append(Include(path, include[1]))
        elif line[0] in "+-" and line[1:].strip():
            commit.does_more = True
    yield commit
