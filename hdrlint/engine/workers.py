"""Sharing a list of jobs between this process and, where it pays, some workers."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

import msgspec

from hdrlint.errors import UserError

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

Progress = Callable[[str, int, int], None]  # a stage's name, the files done, and their total

_CHUNKS_PER_PROCESS = 12
_KILLED = "a worker process was killed; if memory is short, try -j 1"


class Work(Protocol[T_co]):
    """Numbered jobs. Where processes cannot fork, it must be picklable."""

    def __call__(self, number: int, /) -> T_co: ...


_work: Work[object]


def available_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Stage(Generic[T]):
    """One kind of job. A worker is worth starting for each `weight_per_worker` of them."""

    def __init__(self, name: str, result: type[T], weight_per_worker: int) -> None:
        self._name = name
        self._result = result
        self._weight_per_worker = weight_per_worker

    def run(self, work: Work[T], weights: Sequence[int], jobs: int, progress: Progress) -> list[T]:
        results: dict[int, T] = {}
        workers = min(jobs - 1, sum(weights) // self._weight_per_worker, len(weights) - 1)
        numbered = self._shared(work, weights, workers) if workers > 0 else ()
        for number, result in numbered:
            results[number] = result
            progress(self._name, len(results), len(weights))
        for number in range(len(weights)):
            if number not in results:
                results[number] = work(number)
                progress(self._name, len(results), len(weights))
        return [results[number] for number in range(len(weights))]

    def _shared(
        self, work: Work[T], weights: Sequence[int], workers: int
    ) -> Iterator[tuple[int, T]]:
        """Workers take chunks from the heavy end while this process takes them from the other."""
        from concurrent.futures import BrokenExecutor

        chunks = _chunks(weights, (workers + 1) * _CHUNKS_PER_PROCESS)
        decoder = msgspec.msgpack.Decoder(self._result)
        try:
            pool = _start_pool(workers, work)
            futures = [pool.submit(_run_chunk, chunk) for chunk in chunks]
        except (OSError, ImportError, NotImplementedError):  # no processes or semaphores here
            return
        try:
            for chunk, future in zip(reversed(chunks), reversed(futures), strict=True):
                if future.cancel():
                    yield from ((number, work(number)) for number in chunk)
                else:
                    yield from zip(chunk, map(decoder.decode, future.result()), strict=True)
        except BaseException as error:
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C waits for no chunk
            if isinstance(error, BrokenExecutor):
                raise UserError(_KILLED) from error
            raise
        pool.shutdown()


def _chunks(weights: Sequence[int], count: int) -> list[list[int]]:
    """Group the jobs, heaviest first, into chunks of about equal weight."""
    target = sum(weights) / count
    chunks: list[list[int]] = []
    filled = target
    for number in sorted(range(len(weights)), key=lambda n: -weights[n]):
        if filled >= target:
            chunks.append([])
            filled = 0
        chunks[-1].append(number)
        filled += weights[number]
    return chunks


def _start_pool(workers: int, work: Work[object]) -> "Executor":
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context, get_start_method

    threading.excepthook = _report_thread_error
    method = get_start_method(allow_none=True) or ("fork" if sys.platform == "linux" else None)
    return ProcessPoolExecutor(workers, get_context(method), _start_worker, (work,))


def _report_thread_error(error: threading.ExceptHookArgs) -> None:
    """Before Python 3.12, a pool that loses a worker trips over the futures that were cancelled."""
    from concurrent.futures import InvalidStateError

    if error.exc_type is not InvalidStateError:
        threading.__excepthook__(error)


def _start_worker(work: Work[object]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker that outlived its run would wait for jobs for ever, and hold its pipes open."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_chunk(numbers: Sequence[int]) -> list[bytes]:
    return [msgspec.msgpack.encode(_work(number)) for number in numbers]
