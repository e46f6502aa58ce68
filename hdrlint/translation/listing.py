"""A file as a list of directives to run, with each `#if` linked to the branch that follows it.

Those links turn a conditional into a jump, so the place in a file is just an index.
"""

import re

from msgspec import Struct

from hdrlint.preprocessor.directives import branch_test, split_directives
from hdrlint.preprocessor.lexer import GAP, NAME, Text
from hdrlint.preprocessor.records import Macro

END = "end of file"
OPENERS = ("if", "ifdef", "ifndef")
ALTERNATIVES = ("elif", "elifdef", "elifndef", "else")

_BLANK = re.compile(GAP, re.ASCII)
_GUARD_TEST = re.compile(rf"! ?defined ?(?:\( ?({NAME}) ?\)|({NAME}))", re.ASCII)
_TRIGRAPHS = dict(zip("=/'()!<>-", "#\\^[]|{}~", strict=True))
_TRIGRAPH = re.compile(r"\?\?([=/'()!<>-])")


class Directive(Struct, eq=False):
    keyword: str
    text: str
    code_start: int  # the code above it runs from here to `start`
    start: int
    end: int
    next_branch: int = 0
    macro: Macro | None = None  # what a `#define` defines, once it has been run


class Listing:
    def __init__(self, source: str, has_trigraphs: bool) -> None:
        if has_trigraphs:
            source = _TRIGRAPH.sub(lambda match: _TRIGRAPHS[match[1]], source)
        self.text = Text(source)
        self.directives: list[Directive] = []
        self.faults: list[tuple[int, str]] = []  # with the offset of each
        self._read()
        self.guard = self._guard()

    def _read(self) -> None:
        code = self.text.code
        latest: list[Directive] = []  # the last branch so far of each open group
        for start, end, keyword, text in split_directives(code):
            directive = self._append(keyword, text, start, end)
            if keyword in OPENERS:
                latest.append(directive)
            elif keyword == "endif" or keyword in ALTERNATIVES:
                self._continue_group(latest, directive)
        while latest:
            self.faults.append((latest[-1].start, f"unterminated #{latest[-1].keyword}"))
            self._continue_group(latest, self._append("endif", "", len(code), len(code)))
        self._append(END, "", len(code), len(code))

    def _append(self, keyword: str, text: str, start: int, end: int) -> Directive:
        code_start = self.directives[-1].end if self.directives else 0
        self.directives.append(Directive(keyword, text, code_start, start, end))
        return self.directives[-1]

    def _continue_group(self, latest: list[Directive], directive: Directive) -> None:
        if not latest:
            self.faults.append((directive.start, f"#{directive.keyword} without #if"))
            directive.keyword = "endif"
            return
        previous = latest.pop()
        previous.next_branch = len(self.directives) - 1
        if directive.keyword != "endif":
            latest.append(directive)
            if previous.keyword == "else":
                self.faults.append((directive.start, f"#{directive.keyword} after #else"))

    def _guard(self) -> str:
        """Return the macro that makes the whole file vanish, and so not worth opening again."""
        first, last = self.directives[0], self.directives[-1]
        if first.keyword not in OPENERS or first.next_branch != len(self.directives) - 2:
            return ""
        match = _GUARD_TEST.fullmatch(branch_test(first.keyword, first.text))
        if not match or self._has_code_above(first) or self._has_code_above(last):
            return ""
        return match[1] or match[2]

    def _has_code_above(self, directive: Directive) -> bool:
        blank = _BLANK.match(self.text.code, directive.code_start, directive.start)
        return blank is None or blank.end() < directive.start
