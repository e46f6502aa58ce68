"""Sharing a list of jobs between this process and, where it pays, some workers."""

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct

from hdrlint.base.errors import UserError

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from threading import ExceptHookArgs

    from hdrlint.engine.ipc import Channel

T = TypeVar("T")

Progress = Callable[[str, int, int], None]  # a stage's name, the files done, and their total
Work = Callable[[int], T]  # does the job with a number

_CHUNKS_PER_PROCESS = 32
_LIGHTEST_CHUNK = 30_000
_HEAVIEST_CHUNK = 2_000_000
_SWITCH_SECONDS = 0.0002  # a thread of ours hands out the chunks, and workers wait for it
_MOST_WINDOWS_WORKERS = 61  # `ProcessPoolExecutor` refuses more
_KILLED = "a worker process was killed; if memory is short, try -j 1"

# What a worker is given: it returns the work, and the channel for the results if they need one.
Outfit = Callable[[], "tuple[Work[Any], Channel | None]"]

_outfit: Outfit


class Stage(Struct):
    """One kind of job. A worker is worth starting for each `weight_per_worker` of them."""

    name: str
    weight_per_worker: int
    is_portable: bool = False  # its question can be pickled for a worker that is no fork


def available_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class WorkerPool:
    def __init__(self, processes: int, progress: Progress) -> None:
        self._processes = processes
        self._progress = progress
        self._is_busy = False

    def run(
        self,
        stage: Stage,
        work: Work[T],
        weights: Sequence[int],
        channel: "Callable[[], Channel] | None" = None,
        replica: Callable[[], Outfit] | None = None,
    ) -> list[T]:
        """Return the result of each job.

        Work that comes with a channel lives in this process's memory. A fork can share it, and
        other workers need a `replica` that makes it anew. Any other work must be picklable.
        """
        if self._is_busy:  # one job needs some others done
            return list(map(work, range(len(weights))))
        workers = sum(weights) // stage.weight_per_worker
        workers = min(workers, self._processes - 1, len(weights) - 1)
        if sys.platform == "win32":
            workers = min(workers, _MOST_WINDOWS_WORKERS)
        results: dict[int, T] = {}
        self._is_busy = True
        try:
            is_copied = workers > 0 and channel is not None and _start_method() != "fork"
            if workers > 0 and (replica or not is_copied):
                opened = channel() if channel else None
                outfit = replica() if replica and is_copied else partial(_given, work, opened)
                for number, result in _shared(work, weights, workers, opened, outfit):
                    results[number] = result
                    self._progress(stage.name, len(results), len(weights))
            for number in range(len(weights)):
                if number not in results:
                    results[number] = work(number)
                    self._progress(stage.name, len(results), len(weights))
        finally:
            self._is_busy = False
        return [results[number] for number in range(len(weights))]


def _shared(
    work: Work[T], weights: Sequence[int], workers: int, channel: "Channel | None", outfit: Outfit
) -> Iterator[tuple[int, T]]:
    """Workers take chunks from the front, and this process from the back, until they meet."""
    from concurrent.futures import BrokenExecutor

    try:
        pool = _start_pool(workers, outfit)
        chunks = _chunks(weights, (workers + 1) * _CHUNKS_PER_PROCESS)
        pending = deque((chunk, pool.submit(_run_chunk, chunk)) for chunk in chunks)
    except (OSError, ImportError, NotImplementedError):  # no processes or semaphores here
        return
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        while pending:
            if not pending[0][1].done() and pending[-1][1].cancel():
                yield from ((number, work(number)) for number in pending.pop()[0])
            else:
                chunk, future = pending.popleft()
                results = channel.receive(future.result()) if channel else future.result()
                yield from zip(chunk, results, strict=True)
    except BaseException as error:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C waits for no chunk
        if isinstance(error, BrokenExecutor):
            raise UserError(_KILLED) from error
        raise
    pool.shutdown()


def _given(work: Work[T], channel: "Channel | None") -> "tuple[Work[T], Channel | None]":
    return work, channel


def _chunks(weights: Sequence[int], count: int) -> Iterator[range]:
    """Group the jobs by weight. Neighbours stay together, as they need the same headers."""
    target = min(max(sum(weights) / count, _LIGHTEST_CHUNK), _HEAVIEST_CHUNK)
    start = filled = 0
    for end, weight in enumerate(weights, 1):
        filled += weight
        if filled >= target or end == len(weights):
            yield range(start, end)
            start, filled = end, 0


def _start_method() -> str:
    from multiprocessing import get_start_method

    return get_start_method(allow_none=True) or ("fork" if sys.platform == "linux" else "spawn")


def _start_pool(workers: int, outfit: Outfit) -> "Executor":
    import threading
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    threading.excepthook = _report_thread_error
    context = get_context(_start_method())
    return ProcessPoolExecutor(workers, context, _start_worker, (outfit, gc.get_threshold()))


def _report_thread_error(error: "ExceptHookArgs") -> None:
    """Before Python 3.12, a pool that loses a worker trips over the futures that were cancelled."""
    import threading
    from concurrent.futures import InvalidStateError

    if error.exc_type is not InvalidStateError:
        threading.__excepthook__(error)


def _start_worker(outfit: Outfit, thresholds: tuple[int, int, int]) -> None:
    import threading

    global _outfit
    _outfit = cache(outfit)  # called by the first job, through which an error reaches the parent
    gc.set_threshold(*thresholds)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker that outlived its run would wait for jobs for ever, and hold its pipes open."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_chunk(numbers: range) -> Any:
    work, channel = _outfit()
    results = list(map(work, numbers))
    return channel.send(results) if channel else results
