"""Writing to the user. rich is slow to import, so it is loaded only to draw on a terminal."""

import os
import sys
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

from hdrlint.report.model import Span, printable

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_PROGRESS = 1.0


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        stream.isatty() and os.environ.get("TERM") != "dumb"
    )


def write(spans: Iterable[Span], stream: TextIO) -> None:
    if not wants_colour(stream):
        stream.write(printable("".join(text for text, _ in spans)))
        return
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    segments = [Segment(printable(text), Style.parse(style or "none")) for text, style in spans]
    Console(file=stream, force_terminal=True).print(Segments(segments), crop=False, end="")


def complain(label: str, message: str) -> None:
    """Write one line to stderr."""
    style = "bold red" if label == "error" else "bold"
    write([(f"{label}:", style), (f" {' '.join(message.splitlines())}\n", "")], sys.stderr)


class ProgressBar:
    """Appears on a terminal once a run has taken a second, and leaves no trace."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _SECONDS_BEFORE_PROGRESS if sys.stderr.isatty() else None
        self._bar: Progress | None = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self._due is None or time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 0.1
        if self._bar is None:
            self._bar = _start_bar()
        self._bar.update(
            self._bar.task_ids[0], description=stage, completed=done, total=total, refresh=True
        )

    def __enter__(self) -> "ProgressBar":
        return self

    def __exit__(self, *exception: object) -> None:
        self._due = None
        if self._bar:
            self._bar.stop()


def _start_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    columns = "{task.description}", BarColumn(), MofNCompleteColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False)
    bar.add_task("")
    bar.start()
    return bar
