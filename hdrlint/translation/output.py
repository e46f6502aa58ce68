"""The text of a translation unit, laid out as `gcc -E` does it."""

import re
from collections.abc import Callable
from functools import lru_cache

from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.preprocessor.lexer import SPACE, token_matches, tokenize
from hdrlint.preprocessor.macros import Placed
from hdrlint.translation.builtin_macros import (
    ExpansionError,
    StrictExpander,
    UnclosedError,
    quoted,
)
from hdrlint.translation.configuration import Configuration
from hdrlint.translation.unit import STOPS, Frame, Listings, Translation

_MOST_BLANK_LINES = 8
_SYSTEM_FLAGS = ("", " 3", " 3 4")
_COMMAND_LINE = '# 0 "<command-line>"'
_PRAGMA_OPERAND = re.compile(r'\((?:u8|[uUL])?"(.*)"\)', re.DOTALL)


class _Pen:
    """Writes tokens on the lines that they came from, with linemarkers where that takes less."""

    def __init__(self, write: Callable[[str], object], markers: bool) -> None:
        self.is_muted = False
        self._write = write
        self._markers = markers
        self._parts: list[str] = []
        self._line = 0
        self._size = 0

    def mark(self, frame: Frame, line: int, flag: str = "") -> None:
        self.verbatim(f"# {line} {quoted(frame.name)}{flag}{_SYSTEM_FLAGS[frame.system]}")
        self._line = line

    def verbatim(self, marker: str) -> None:
        self.end_line()
        if self._markers:
            self._write(marker + "\n")

    def start_line(self, frame: Frame, line: int) -> None:
        self.end_line()
        if not 0 <= line - self._line < _MOST_BLANK_LINES:
            self.mark(frame, line)
        elif self._markers:
            self._write("\n" * (line - self._line))
        self._line = line

    def indent(self, width: int) -> None:
        self._parts.append(SPACE * width)

    def put(self, token: str, may_paste: bool) -> None:
        """Add a token, apart from the one before it if they would read as something else."""
        self._size += len(token)
        if self._size > limits.OUTPUT_BYTES:
            raise UnreadableError(f"it grows past the limit of {limits.OUTPUT_BYTES >> 20} MiB")
        last = self._parts[-1] if self._parts else SPACE
        is_after_space = not last.strip(SPACE)
        if token == SPACE and is_after_space:
            return
        if may_paste and token != SPACE and not is_after_space and _would_paste(last, token):
            self._parts.append(SPACE)
        self._parts.append(token)

    def end_line(self) -> None:
        text = "".join(self._parts).rstrip(SPACE)
        self._parts.clear()
        if text and not self.is_muted:
            self._write(text + "\n")
            self._line += 1 + text.count("\n")


@lru_cache(maxsize=1 << 14)
def _would_paste(left: str, right: str) -> bool:
    return left == right == "." or tokenize(left + right) != [left, right]


class Output(Translation):
    def __init__(
        self,
        configuration: Configuration,
        listings: Listings,
        write: Callable[[str], object],
        markers: bool,
    ) -> None:
        super().__init__(configuration, listings)
        self._pen = _Pen(write, markers)
        self._expander = StrictExpander(self, self.macros.get)
        self._has_started = False
        # The tokens that wait, last first, and where each is. Only an open invocation outlasts
        # its stretch of code, for there may be an `#if` among a macro's arguments.
        self._stack: list[str] = []
        self._offsets: list[int] = []
        self._written: list[str] = []  # the stack as it was queued
        self._pragma: list[str] | None = None  # what has followed `_Pragma` so far
        self._line = 0

    def run(self) -> None:
        super().run()
        self._pen.end_line()

    def may_lack(self, name: str, delimiter: str) -> bool:
        return self.is_left_to_compiler(name)

    def on_start(self) -> None:
        self._has_started = True
        self._pen.is_muted = False
        self._pen.mark(self.frames[0], 1)

    def on_enter(self, frame: Frame) -> None:
        if len(self.frames) == 1:
            self._pen.mark(frame, 0)
            self._pen.verbatim(f'# 0 "<built-in>"\n{_COMMAND_LINE}')
            return
        includer = self.frames[-2]
        if self._has_started or len(self.frames) > 2:
            self._pen.start_line(includer, includer.line(includer.directive.start))
        self._pen.mark(frame, 1, " 1")
        self._pen.is_muted = self.is_discarding

    def on_leave(self, frame: Frame) -> None:
        if len(self.frames) == 1 and not self._has_started:
            self._pen.verbatim(f"{_COMMAND_LINE} 2")
        elif self.frames:
            includer = self.frames[-1]
            self._pen.mark(includer, includer.line(includer.directive.end) + 1, " 2")

    def on_renumber(self, frame: Frame, line: int) -> None:
        self._pen.mark(frame, line)

    def on_kept(self, text: str, line: int) -> None:
        self._pen.start_line(self.frames[-1], line)
        self._pen.put(text, may_paste=False)
        self._pen.end_line()
        self._line = -1

    def on_code(self, frame: Frame, start: int, end: int) -> None:
        self._queue(frame, start, end)
        stack, offsets, macros = self._stack, self._offsets, self.macros
        may_paste = False
        self._line = -1
        while stack:
            token, offset = stack[-1], offsets[len(stack) - 1]
            if token != SPACE:
                self._move_to(frame, offset)
            if macros.get(token) is None:
                self._put(stack.pop(), may_paste)
                may_paste = False
                continue
            if (expansion := self._expand(frame, offset)) is None:
                break
            for token in expansion:
                self._put(token, True)
            may_paste = True
        del offsets[len(stack) :]

    def _queue(self, frame: Frame, start: int, end: int) -> None:
        tokens: list[str] = []
        offsets: list[int] = []
        for match in token_matches(frame.listing.text.code, start, end):
            token, offset = match[1], match.start(1)
            if not token:
                break
            if offset > match.start():
                tokens.append(SPACE)
                offsets.append(offset)
            is_literal = '"' in token or "'" in token
            for part in self.split_suffix(token) if is_literal else (token,):
                if self.macros.get(part):
                    part = Placed(part)
                    part.line = frame.line(offset)
                tokens.append(part)
                offsets.append(offset)
        self._stack[:0] = reversed(tokens)
        self._offsets[:0] = reversed(offsets)
        self._written = self._stack.copy()

    def _expand(self, frame: Frame, offset: int) -> list[str] | None:
        """Expand the macro on top of the stack. None if its arguments go on past a directive."""
        stack, height = self._stack, len(self._stack)
        try:
            return self._expander.expand_first(stack)
        except ExpansionError as error:
            stack[:] = self._written[:height]
            following = frame.listing.directives[frame.index].keyword
            if isinstance(error, UnclosedError) and following not in STOPS:
                return None
            self.report("error", "invalid use of a macro", str(error), offset)
            return [stack.pop()]

    def _move_to(self, frame: Frame, offset: int) -> None:
        """Start a new line for a token that is on another, unless it touches the one before."""
        line = frame.line(offset)
        code = frame.listing.text.code
        if line != self._line and (self._line < 0 or code[offset - 1] in " \t\n/"):
            self._line = line
            self._pen.start_line(frame, line)
            self._pen.indent(offset - code.rfind("\n", 0, offset) - 1)

    def _put(self, token: str, may_paste: bool) -> None:
        if self._pragma is None and token != "_Pragma":
            self._pen.put(token, may_paste)
        elif self._pragma is None:
            self._pragma = []
        elif token != SPACE:
            self._pragma.append(token)
            if len(self._pragma) == len("(s)"):
                self._run_pragma("".join(self._pragma))

    def _run_pragma(self, operand: str) -> None:
        self._pragma = None
        if not (match := _PRAGMA_OPERAND.fullmatch(operand)):
            self.report("error", "`_Pragma` takes one string in brackets")
            return
        line = self._line
        self.pragma(re.sub(r'\\([\\"])', r"\1", match[1]), line)
        self._line = line
        self._pen.start_line(self.frames[-1], line)
