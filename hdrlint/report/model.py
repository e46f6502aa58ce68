"""What every output format is given."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct

from hdrlint.engine import Diagnostic
from hdrlint.fix import Fix

Span = tuple[str, str]  # text, and its style in rich's words

_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_real_folder = lru_cache(maxsize=1)(os.path.realpath)


class Report(Struct, frozen=True):
    findings: Sequence[Diagnostic]
    fixes: Mapping[Diagnostic, Fix]
    files_checked: int
    root: str  # of the project or sub-project that was checked
    fixed: int = 0
    notes: Sequence[str] = ()  # for the summary
    are_fixes_proven: bool = True  # if not, those with no hazard may still be unsafe
    took_unsafe: bool = False  # so the fixes that are left are beyond `--unsafe-fixes`


def shown_path(path: str) -> str:
    """Return a path from the working directory, with `/`."""
    return path_from(_real_folder(os.getcwd()), path)


@lru_cache(maxsize=4096)
def path_from(folder: str, path: str) -> str:
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:  # on another drive
        return path.replace(os.sep, "/")


def printable(text: str) -> str:
    """Replace what could steer a terminal. One character stays one, so columns still match."""
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str) -> str:
    return text.replace("\n", "\ufffd")


def route_steps(finding: Diagnostic, name: Callable[[str], str] = shown_path) -> Iterator[str]:
    """Yield the steps of `main.c:1 -> utils.h:3 -> <stdlib.h>`."""
    for edge in finding.route:
        place = name(edge.source.path)
        yield f"{place} (-include)" if edge.is_forced else f"{place}:{edge.include.line}"
    for edge in finding.route[-1:]:
        yield name(edge.target.path) if edge.target.kind.has_text else edge.target.label


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"
