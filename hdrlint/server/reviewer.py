"""Keeping the diagnostics of the open files up to date.

After any change every open file is due, the one that was last edited first. The engine knows which
of them the change has affected. There is no delay: changes that come during a check are taken
together by the next, and what that check found is not sent.
"""

import asyncio
from collections.abc import Callable
from threading import Event

from lsprotocol import types
from msgspec import Struct

from hdrlint.server.editor import Document
from hdrlint.server.protocol import Connection, error_text, pulls_diagnostics
from hdrlint.server.worker import Worker


class _Review(Struct, frozen=True):
    document: Document
    diagnostics: list[types.Diagnostic]
    problem: str = ""  # why there are none


class Reviewer:
    def __init__(
        self,
        connection: Connection,
        worker: Worker,
        diagnose: Callable[[Document], list[types.Diagnostic]],
    ) -> None:
        self.documents: dict[str, Document] = {}  # by URI, in the order of their last edits
        self._connection = connection
        self._worker = worker
        self._diagnose = diagnose
        self._is_pulled = pulls_diagnostics(connection.client_capabilities)
        self._due: list[Document] = []
        self._reviews: dict[str, _Review] = {}
        self._task: asyncio.Task[None] | None = None
        self._stopped = Event()

    def put(self, document: Document) -> None:
        self.documents.pop(document.uri, None)
        self.documents[document.uri] = document

    def remove(self, document: Document) -> None:
        del self.documents[document.uri]
        if self._reviews.pop(document.uri, None) and not self._is_pulled:
            self._publish(_Review(document, []))

    def has_problem(self, document: Document) -> bool:
        return document.uri in self._reviews and bool(self._reviews[document.uri].problem)

    def start_over(self) -> "asyncio.Task[None] | None":
        """Make every open file due. Return the task that checks them, if it is a new one."""
        self._due = list(self.documents.values())
        if not self._due or (self._task and not self._task.done()):
            return None
        self._task = asyncio.create_task(self._review_all())
        return self._task

    def stop(self) -> None:
        self._stopped.set()
        self.documents.clear()
        self._due.clear()

    async def pull(self, document: Document) -> list[types.Diagnostic]:
        # Editors cancel a pull at the next key, and a first scan that starts over would never end.
        review = await asyncio.shield(self._review(document))
        if self._is_pulled:
            self._note(review)
        return review.diagnostics

    async def _review_all(self) -> None:
        needs_refresh = False
        while self._due:
            review = await self._review(self._due.pop())
            last = self._reviews.get(review.document.uri)
            if not self._note(review) or review == last:
                continue
            if not self._is_pulled:
                self._publish(review)
            elif last and last.document is review.document:  # else the editor asks by itself
                needs_refresh = True
        if needs_refresh:
            self._connection.workspace_diagnostic_refresh(None)

    async def _review(self, document: Document) -> _Review:
        try:
            found = await self._worker.run(lambda: self._diagnose(document), self._stopped)
            return _Review(document, found)
        except Exception as error:  # no file may end the server, or silence it for the others
            return _Review(document, [], error_text(error))

    def _note(self, review: _Review) -> bool:
        """Keep a review unless its file has moved on. A problem is told once while it lasts."""
        if self.documents.get(review.document.uri) is not review.document:
            return False
        if review.problem and all(
            each.problem != review.problem for each in self._reviews.values()
        ):
            self._connection.complain(review.problem)
        self._reviews[review.document.uri] = review
        return True

    def _publish(self, review: _Review) -> None:
        document = review.document
        self._connection.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(document.uri, review.diagnostics, document.version)
        )
