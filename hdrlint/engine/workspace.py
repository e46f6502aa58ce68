"""A project that stays open while its files change."""

import gc
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.base import disk
from hdrlint.base.errors import ChangedError
from hdrlint.engine.changes import changed_files
from hdrlint.engine.check import Result, check_session
from hdrlint.engine.session import Request, Session
from hdrlint.engine.workers import Progress

_MOST_LITTER = 100  # in edits of a source
_LITTER_OF_AN_ANALYSIS = 20


class Edited(Struct, frozen=True):
    """Contents now stand in for a file. With None, the disk speaks for it again."""

    path: str
    contents: bytes | None


class Touched(Struct, frozen=True):
    """Something was written, created or deleted on disk: a file, or anything in a folder."""

    path: str


Change = Edited | Touched


class Workspace:
    """Answers as a new session would, and works out again only what the changes call for.

    Paths are real paths. A session or a result, and all that it holds, is good until the next
    change. Changes cost nothing until a question is asked, which may raise a `UserError`; the
    workspace outlives that.
    """

    def __init__(self, request: Request, progress: Progress | None = None) -> None:
        self._request = request
        self._progress = progress
        self._session: Session | None = None
        self._is_spent = False  # the session is good only for lending its facts to the next
        self._touched: set[str] = set()
        self._litter = 0

    def apply(self, changes: Iterable[Change]) -> None:
        overlay = dict(self._request.overlay)
        for change in changes:
            if isinstance(change, Touched):
                self._touched.add(change.path)
            elif change.contents is not None:
                overlay[change.path] = change.contents
            elif overlay.pop(change.path, None) is not None:
                self._touched.add(change.path)
        self._request = replace(self._request, overlay=overlay)

    @property
    def session(self) -> Session:
        was_spent, self._is_spent = self._is_spent, True  # and it stays so after an error
        if self._session is None or was_spent:
            self._session = self._reopen(is_same_tree=False)
        else:
            self._session = self._caught_up(self._session)
        self._touched.clear()
        self._is_spent = False
        return self._session

    def check(self, paths: Iterable[str] | None = None) -> Result:
        """Run the rules on the files that the request reports, or on those among some paths."""
        only = None if paths is None else set(paths)
        try:
            return check_session(self.session, only)
        except ChangedError:  # word of it has yet to come
            self._is_spent = True
            return check_session(self.session, only)

    def close(self) -> None:
        if self._session:
            self._session.close()

    def _caught_up(self, session: Session) -> Session:
        """Keep the analysis if that is sound, else the graph, else the project, else the scans."""
        disk.observe(session.observed)
        overlay = self._request.overlay
        if overlay is session.request.overlay and not self._touched and session.is_sound:
            return session
        if (paths := changed_files(session, self._request, self._touched)) is None:
            return self._reopen(is_same_tree=False)
        session.lay_over(overlay)
        if (edited := session.loader.reread(paths)) is None:
            return self._reopen(is_same_tree=True)
        if session.overlooks(edited):
            self._sweep(1)
        else:
            session.analyse_anew()
            self._sweep(_LITTER_OF_AN_ANALYSIS)
        return session

    def _reopen(self, is_same_tree: bool) -> Session:
        self.close()
        self._sweep(_LITTER_OF_AN_ANALYSIS if self._session else 0)
        return Session(self._request, self._progress, self._session, is_same_tree)

    def _sweep(self, litter: int) -> None:
        """What is let go is full of loops, and a look at all objects is too slow for each edit."""
        self._litter += litter
        if self._litter >= _MOST_LITTER:
            self._litter = 0
            gc.collect()
