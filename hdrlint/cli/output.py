"""Where results go."""

import os
from collections.abc import Iterable
from io import TextIOWrapper
from typing import TextIO

from hdrlint.base.errors import UserError
from hdrlint.project.discovery import ancestors, is_inside
from hdrlint.report import terminal
from hdrlint.report.model import Span, printable, shown_path

# Their readers take UTF-8, whatever the locale or a Windows pipe has. JSON and XML are pure ASCII.
_UTF8_FORMATS = ("github", "dot", "mermaid")


def emit(
    spans: Iterable[Span], path: str | None, root: str, stream: TextIO, output_format: str
) -> None:
    """Write to a file if one is named, else to the stream."""
    if path is None:
        if output_format in _UTF8_FORMATS and isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
        terminal.write(spans, stream)
    else:
        write_file(path, printable("".join(text for text, _ in spans)).encode(), root)


def write_file(path: str, data: bytes, root: str) -> None:
    refuse_links(path, root)
    try:
        with open(path, "wb") as file:
            file.write(data)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error


def refuse_links(path: str, root: str) -> None:
    """Whoever wrote the project chose where its links lead, so none is followed to our files."""
    for place in ancestors(os.path.join(os.getcwd(), path)):
        if os.path.islink(place) and is_inside(os.path.realpath(os.path.dirname(place)), root):
            raise UserError(
                f"{shown_path(place)} is a symbolic link in the project, which hdrlint does not "
                "follow to a baseline or an output file; name the real place"
            )
