"""What has changed under an open session: the contents of some files, or more than that."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress

from hdrlint.base import disk
from hdrlint.base.errors import UnreadableError
from hdrlint.engine.session import Request, Session, open_project
from hdrlint.project.database import DATABASE_NAME
from hdrlint.project.discovery import ancestors
from hdrlint.project.source import Sources


def changed_files(session: Session, request: Request, touched: Collection[str]) -> set[str] | None:
    """Return the scanned files that may have other contents, or None if the tree differs."""
    old, new, is_scanned = session.request.overlay, request.overlay, session.loader.is_scanned
    edited = {path for path in old.keys() | new.keys() if old.get(path) != new.get(path)}
    if any(_contents(p, old) != _contents(p, new) for p in edited if not is_scanned(p)):
        return None
    changed = set(filter(is_scanned, edited.union(touched)))
    listed = set(session.project.tree.files if touched else ())
    others = [path for path in touched if not (path in listed and _is_only_code(session, path))]
    if not others or _are_overlooked(session, others):
        return changed
    if not _is_same_project(session, request) or (more := session.loader.changed_on_disk()) is None:
        return None
    return changed.union(more)


def _contents(path: str, overlay: Mapping[str, bytes]) -> bytes | None:
    with suppress(UnreadableError), disk.set_apart():
        return Sources(overlay, ()).bytes(path)
    return None


def _is_only_code(session: Session, path: str) -> bool:
    """Whether a file is where it was, and nothing but the graph has read it."""
    is_plain = os.path.isfile(path) and not os.path.islink(path)
    return is_plain and (disk.READ, path) not in session.shaping


def _are_overlooked(session: Session, paths: Collection[str]) -> bool:
    """Whether some paths are a build's or git's own business, and were never asked about."""
    overlooks = session.project.tree.overlooks
    if not all(overlooks(path) and os.path.basename(path) != DATABASE_NAME for path in paths):
        return False
    asked = {path for _, path in session.observed}
    folders = {above for folder in set(map(os.path.dirname, asked)) for above in ancestors(folder)}
    return asked.isdisjoint(paths) and folders.isdisjoint(paths)


def _is_same_project(session: Session, request: Request) -> bool:
    """List the tree again, and ask the disk all that it has been asked."""
    vouched = session.loader.vouches_for
    with disk.set_apart() as now:
        project = open_project(request)
        return (
            (project.listing(), project.named) == (session.project.listing(), session.project.named)
            and now == session.shaping
            and disk.still_hold({q: a for q, a in session.observed.items() if not vouched(*q)})
        )
