"""Questions to the file system, each noted with its answer.

Stored results are used again only if every answer that their run got still holds. So whatever
findings depend on is asked here. The listing of the tree is not: it is compared as a whole.
"""

import os
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import wraps
from typing import TypeVar

from hdrlint.base.packing import digest

T = TypeVar("T")

Observations = dict[tuple[str, str], object]  # answers, by the name of a question and a path

# The names of the questions about a file's contents.
READ, STATUS = "_read", "stat"

_questions: dict[str, Callable[[str], object]] = {}
_observed: Observations = {}


def observe(record: Observations) -> None:
    """Name the record to which all answers go from now on."""
    global _observed
    _observed = record


def observed() -> Observations:
    return _observed


@contextmanager
def set_apart() -> Iterator[Observations]:
    """Keep the answers out of the record for a while, in one of their own."""
    global _observed
    outer, _observed = _observed, {}
    try:
        yield _observed
    finally:
        _observed = outer


def still_hold(earlier: Mapping[tuple[str, str], object]) -> bool:
    """Ask again in the same order, so that nothing is read that a run would not read now."""
    for (name, path), answer in earlier.items():
        if (name, path) not in _observed and name in _questions:
            with suppress(OSError):
                _questions[name](path)
        if _observed.get((name, path)) != answer:
            return False
    return True


def recorded(
    question: Callable[[str], T], gist: Callable[[T], object] = lambda answer: answer
) -> Callable[[str], T]:
    """Note a function's answers. The `gist` of one is a string, a number or bytes."""
    name = question.__name__

    @wraps(question)
    def ask(path: str) -> T:
        try:
            answer = question(path)
        except OSError as error:
            _observed.setdefault((name, path), f"error {error.errno}")
            raise
        if (name, path) not in _observed:
            _observed[name, path] = gist(answer)
        return answer

    _questions[name] = ask
    return ask


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _regular_size(status: os.stat_result) -> int:
    return status.st_size if stat.S_ISREG(status.st_mode) else -1


read: Callable[[str], bytes] = recorded(_read, digest)
status: Callable[[str], os.stat_result] = recorded(os.stat, _regular_size)
is_file: Callable[[str], bool] = recorded(os.path.isfile)
is_link: Callable[[str], bool] = recorded(os.path.islink)
real_path: Callable[[str], str] = recorded(os.path.realpath)
