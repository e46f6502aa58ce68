"""A project that stays open while its files change."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.engine.check import Result, check_files
from hdrlint.engine.session import Request, Session
from hdrlint.engine.workers import Progress


class Edited(Struct, frozen=True):
    """Contents now stand in for a file. With None, the disk speaks for it again."""

    path: str
    contents: bytes | None


class Touched(Struct, frozen=True):
    """Something was written, created or deleted on disk: a file of any kind, or a folder."""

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

    def apply(self, changes: Iterable[Change]) -> None:
        overlay = dict(self._request.overlay)
        for change in changes:
            if isinstance(change, Touched):
                continue
            if change.contents is None:
                overlay.pop(change.path, None)
            else:
                overlay[change.path] = change.contents
        self._request = replace(self._request, overlay=overlay)
        self.close()

    @property
    def session(self) -> Session:
        if self._session is None:
            self._session = Session(self._request, self._progress)
        return self._session

    def check(self, paths: Iterable[str] | None = None) -> Result:
        """Run the rules on the files that the request reports, or on those among some paths."""
        files = self.session.files
        if paths is not None:
            chosen = set(paths)
            files = [node for node in files if node.path in chosen]
        return check_files(self.session, files)

    def close(self) -> None:
        if self._session:
            self._session.close()
        self._session = None
