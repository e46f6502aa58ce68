"""A file's edit as replacements of whole lines, for programs that apply it themselves."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from msgspec import Struct

from hdrlint.project.source import display, to_text


class Corner(Struct, frozen=True):
    line: int  # from 0
    before: str = ""  # what stands to its left, so that columns can be counted in any unit


class Replacement(Struct, frozen=True):
    start: Corner
    end: Corner
    text: str


def replacements(old_data: bytes, new_data: bytes) -> Iterator[Replacement]:
    old, new = _lines(old_data), _lines(new_data)
    for change, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if change != "equal":
            yield Replacement(
                _corner(old, start), _corner(old, end), "".join(new[new_start:new_end])
            )


def _lines(data: bytes) -> list[str]:
    """Return lines with their endings, and after the last ending whatever is left, if only ""."""
    text = display(to_text(data)).removeprefix("\ufeff")
    return re.split(r"(?<=\n)|(?<=\r)(?!\n)", text)


def _corner(lines: list[str], index: int) -> Corner:
    """Return the place before a line, which past the last one is the end of the file."""
    return Corner(index) if index < len(lines) else Corner(len(lines) - 1, lines[-1])
