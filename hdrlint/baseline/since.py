"""The findings that a project had at an earlier commit.

Nothing is checked out. The old contents of the files that differ are laid over the working tree,
so the old run has today's configuration, flags and generated headers, and shares today's cache.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.baseline.git import Git, holds
from hdrlint.baseline.identity import Key, portable, renamed, tally
from hdrlint.engine.check import check
from hdrlint.engine.session import Request, Session
from hdrlint.engine.workers import Progress
from hdrlint.project.discovery import is_inside
from hdrlint.project.languages import is_c_family
from hdrlint.project.project import Origin, Project

_RENAME_SIMILARITY = 0.5

Contents = dict[str, bytes]


class _Changes(Struct, frozen=True):
    edited: Contents  # as they were
    deleted: Contents
    added: Contents  # as they are


def findings_at(ref: str, request: Request, progress: Progress) -> Counter[Key]:
    """Return the findings at the merge base of HEAD and `ref`, under today's file names."""
    with closing(Session(request, progress)) as session:
        changes = _changes_since(ref, session)
    project = session.project
    renames = _renames(changes.deleted, changes.added)
    overlay = dict.fromkeys(changes.added, b"") | changes.edited | changes.deleted
    for old in _found_at_new_place(renames, replace(request, overlay=overlay)):
        overlay[renames[old]] = overlay.pop(old)
    # A finding in a named file may have been in any file that has changed since.
    near = (path for path in overlay if is_inside(path, project.home.folder))
    others = [path for path in near if not any(is_inside(path, named) for named in project.named)]
    result = check(replace(request, paths=(*request.paths, *others), overlay=overlay), progress)
    result.session.close()
    names = {
        portable(project.relative(a)): portable(project.relative(b)) for a, b in renames.items()
    }
    emptied = {path for path in changes.added if not overlay[path]}
    found = (finding for finding in result.findings if finding.path not in emptied)
    return renamed(tally(found, project.root), names)


def _changes_since(ref: str, session: Session) -> _Changes:
    project, files = session.project, session.graph.files
    git = Git(project.root)
    snapshot = git.snapshot(git.merge_base(ref))
    known = set(project.files)
    now = {  # only where it differs, so that git is asked for no more than that
        path: _with_lf(data)
        for path, data in _readable(project)
        if path not in snapshot.blobs or not holds(snapshot.blobs[path], data)
    }
    paths = [
        path
        for path in snapshot.blobs
        if path in now or (path not in known and is_c_family(path) and not os.path.lexists(path))
    ]
    then = dict(zip(paths, git.read([snapshot.blobs[path] for path in paths]), strict=True))
    return _Changes(
        edited={p: data for p, data in then.items() if p in now and _with_lf(data) != now[p]},
        deleted={path: data for path, data in then.items() if path not in known},
        added={
            path: now[path]
            for path in sorted(now.keys() - then.keys())
            if files[path].origin is Origin.OWN
            and not any(is_inside(path, submodule) for submodule in snapshot.submodules)
        },
    )


def _readable(project: Project) -> Iterator[tuple[str, bytes]]:
    for path in project.files:
        with suppress(UnreadableError):
            yield path, project.sources.bytes(path)


def _with_lf(data: bytes) -> bytes:
    """Undo what git does to line endings when it checks a file out."""
    return data.replace(b"\r\n", b"\n")


def _renames(deleted: Contents, added: Contents) -> dict[str, str]:
    """Pair deleted files with added ones that share most of their lines, the most alike first."""
    lines = {path: set(data.splitlines()) for path, data in (deleted | added).items()}
    namesakes = defaultdict(list)
    for path in added:
        namesakes[os.path.basename(path)].append(path)
    others = added if len(deleted) * len(added) <= limits.RENAME_PAIRS else ()
    pairs = [
        (similarity, old, new)
        for old in deleted
        for new in namesakes.get(os.path.basename(old), others)
        if (similarity := _similarity(lines[old], lines[new])) >= _RENAME_SIMILARITY
    ]
    renames: dict[str, str] = {}
    taken = set()
    for _, old, new in sorted(pairs, reverse=True):
        if old not in renames and new not in taken:
            renames[old] = new
            taken.add(new)
    return renames


def _similarity(one: set[bytes], other: set[bytes]) -> float:
    return len(one & other) / max(len(one), len(other), 1)


def _found_at_new_place(renames: Mapping[str, str], old_tree: Request) -> list[str]:
    """Return the moved files that the old includes find where they are now.

    An overlay can empty a file but cannot hide it, so such a file must not be in both places.
    Files that moved together stay together, since they find each other by their folder.
    """
    if not renames:
        return []
    with closing(Session(old_tree)) as session:
        files = session.graph.files
    lead: Counter[tuple[str, str]] = Counter()  # of the new place, in includes that find it
    for old, new in renames.items():
        outsiders = [edge for edge in files[old].includers if edge.source.path not in renames]
        lead[_move(old, new)] += len(files[new].includers) - sum(not e.is_guess for e in outsiders)
    return [old for old, new in renames.items() if lead[_move(old, new)] > 0]


def _move(old: str, new: str) -> tuple[str, str]:
    """Return what was moved where: `a/b/x.h` and `c/b/x.h` give `a` and `c`."""
    while os.path.basename(old) == os.path.basename(new):
        old, new = os.path.dirname(old), os.path.dirname(new)
    return old, new
