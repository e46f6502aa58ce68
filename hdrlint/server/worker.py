"""The one thread that touches the engine, so that the protocol is answered while it works."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import TypeVar

from pygls.exceptions import JsonRpcContentModified

T = TypeVar("T")


class _Interrupted(BaseException):
    """No `Exception`, which the engine would take for a fault of its own."""


class Worker:
    """Jobs run in the order in which they are given, so each sees all the changes before it."""

    def __init__(self) -> None:
        self.status = ("", 0, 0)  # the last stage, with the files done and their total
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._interrupts: list[Event] = []  # of the job that is running

    def progress(self, stage: str, done: int, total: int) -> None:
        """Take the engine's report, which is also the moment at which it can be stopped."""
        self.status = stage, done, total
        if any(event.is_set() for event in self._interrupts):
            raise _Interrupted

    def run(self, job: Callable[[], T], until: Event | None = None) -> "asyncio.Future[T]":
        """Queue a job. Setting the event stops it, and so does cancelling the future."""
        cancelled = Event()

        def work() -> T:
            self._interrupts = [cancelled, until] if until else [cancelled]
            try:
                self.progress("", 0, 0)
                return job()
            except _Interrupted:
                raise JsonRpcContentModified from None

        future = asyncio.wrap_future(self._thread.submit(work))
        future.add_done_callback(lambda _: cancelled.set() if future.cancelled() else None)
        return future
