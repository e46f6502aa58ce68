"""Showing the editor how far a long task has come."""

import asyncio
from contextlib import suppress
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.progress import Progress

from hdrlint.server.worker import Worker

_SECONDS_BEFORE_PROGRESS = 1.0
_SECONDS_BETWEEN_REPORTS = 0.2


async def show_progress(
    bar: Progress, worker: Worker, task: "asyncio.Task[None]", at_once: bool
) -> None:
    """Report on the worker until a task is done, unless that is soon."""
    if not at_once and await _ends_within(task, _SECONDS_BEFORE_PROGRESS):
        return
    with suppress(JsonRpcException):  # the editor may refuse
        await bar.create_async(token := str(uuid4()))
        bar.begin(token, types.WorkDoneProgressBegin("hdrlint", message="Reading the project"))
        while not await _ends_within(task, _SECONDS_BETWEEN_REPORTS):
            stage, done, total = worker.status
            if total:
                bar.report(token, types.WorkDoneProgressReport(message=f"{stage} {done}/{total}"))
        bar.end(token, types.WorkDoneProgressEnd())


async def _ends_within(task: "asyncio.Task[None]", seconds: float) -> bool:
    await asyncio.wait([task], timeout=seconds)
    return task.done()
