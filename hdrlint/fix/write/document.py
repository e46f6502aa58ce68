"""Editing a file line by line, so that every other byte stays as it is."""

import re
from collections import defaultdict
from collections.abc import Iterable

from hdrlint.project.source import BOM, to_bytes, to_text

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_NOTICE = re.compile(r"(?i)copyright|licen[sc]e|spdx|@file|\(c\)|-\*-")
_LEADING_COMMENT = re.compile(
    r"\s*(?:/\*(?:(?!\*/).)*\*/[ \t]*\n|(?:[ \t]*//[^\n]*\n)+)", re.DOTALL
)
_END_OF_TEXT = "\x1a"


class Document:
    """Lines are numbered from 1, as they were read, whatever has been done to others since."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        text = to_text(data)
        self._prefix = BOM if text.startswith(BOM) else ""
        self._suffix = _END_OF_TEXT if text.endswith(_END_OF_TEXT) else ""
        pairs = _LINE.findall(text.removeprefix(BOM).removesuffix(_END_OF_TEXT))
        pairs = [pair for pair in pairs if any(pair)]
        self._texts: list[str] = ["", *(line for line, _ in pairs)]
        self._endings: list[str] = ["", *(ending for _, ending in pairs)]
        self._inserted: dict[int, list[str]] = defaultdict(list)
        self._deleted: set[int] = set()

    def __len__(self) -> int:
        return len(self._texts) - 1

    def __getitem__(self, number: int) -> str:
        return self._texts[number] if 0 < number <= len(self) else ""

    def __setitem__(self, number: int, text: str) -> None:
        self._texts[number] = text

    def is_blank(self, number: int) -> bool:
        return not self[number].strip(" \t")

    def is_empty(self, numbers: range) -> bool:
        """Whether nothing but blank lines is left of some lines, and something was deleted."""
        return (
            not self._deleted.isdisjoint(numbers)
            and all(number in self._deleted or self.is_blank(number) for number in numbers)
            and not any(
                any(self._inserted.get(n, ())) for n in range(numbers.start, numbers.stop + 1)
            )
        )

    def insert(self, above: int, lines: Iterable[str]) -> None:
        self._inserted[min(above, len(self) + 1)] += lines

    def delete(self, numbers: Iterable[int]) -> None:
        self._deleted.update(numbers)

    def render(self) -> bytes:
        rows: list[tuple[str, str]] = []
        ending = next(filter(None, self._endings), "\n")
        is_seam = False  # whether a blank line here could be one too many because of an edit
        for number in range(1, len(self) + 2):
            for text in self._inserted.get(number, ()):
                if text or (rows and rows[-1][0].strip(" \t")):
                    rows.append((text, ending))
                is_seam = not text
            if number in self._deleted:
                is_seam = True
            elif number <= len(self):
                ending = self._endings[number] or ending
                follows_blank = not rows or not rows[-1][0].strip(" \t")
                if not (is_seam and follows_blank and self.is_blank(number)):
                    rows.append((self._texts[number], ending))
                is_seam = False
        if is_seam and rows and not rows[-1][0].strip(" \t"):
            rows.pop()
        if rows and len(self) and not self._endings[-1]:
            rows[-1] = rows[-1][0], ""
        body = "".join(text + end for text, end in rows)
        return to_bytes(self._prefix + body + self._suffix, self._data)

    def below_banner(self, first_code: int) -> int:
        """Return the line after the comments that open a file, short of one that documents code."""
        is_in_comment = False
        last_gap = 1
        for number in range(1, first_code):
            text = self[number]
            if not is_in_comment and self.is_blank(number):
                last_gap = number + 1
            for token in re.findall(r"/\*|\*/|//", text):
                if token == "//" and not is_in_comment:
                    break
                is_in_comment = token == "/*" or (is_in_comment and token != "*/")
        attached = "\n".join(self[number] for number in range(last_gap, first_code))
        return first_code if _NOTICE.search(attached) and not is_in_comment else last_gap

    def below_notice(self, line: int) -> int:
        """Return the line after a licence notice that starts at or below one; else that line."""
        comment = _LEADING_COMMENT.match("\n".join(self._texts[line:]))
        return line + comment[0].count("\n") if comment and _NOTICE.search(comment[0]) else line
