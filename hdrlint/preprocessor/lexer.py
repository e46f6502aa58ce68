"""Preprocessing tokens.

A token is a plain string, and a stretch of code is lexed by one `findall`: no object is made per
token. So tokens carry no place. A `Position` names one by the offset where lexing began and the
number of tokens since, and `Text.locate` works out a line and column for the few that are reported.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import accumulate, islice

Position = int
_ORDINAL_BITS = 27
END_OF_FILE: Position = 1 << 62

# As in GCC, an unterminated literal ends with its line and an unterminated comment with the file.
# Nothing here can fail halfway, so no pattern that is built from these backtracks.
COMMENT = r"//[^\n]*|/\*[^*]*(?:\*+[^*/][^*]*)*\**/?"
STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
CHARACTER = r"'[^'\\\n]*(?:\\.[^'\\\n]*)*'?"
RAW_STRING = r'"(?P<delimiter>[^\s()\\"]{0,16})\((?s:.*?)(?:\)(?P=delimiter)"|\Z)'
NAME = r"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*"
GAP = rf"\s*(?:(?:{COMMENT})\s*)*"

_NUMBER = r"\.?\d(?:[eEpP][-+]|[\w.]|'\w)*"
_OPERATOR = (
    r"::|->\*?|\.\.\.|\.\*|<=>|<<=?|>>=?|&&|\|\||\+\+|--|##|[-+*/%&|^!=<>]="
    r"|<%|%>|<:(?!:[^:>])|:>|%:(?:%:)?"
)
_LITERAL = rf"(?:u8|[uUL])?(?:{STRING}|{CHARACTER})\w*"
_TOKEN = rf"[(),;{{}}\[\]]|(?![uUL]8?[\"']){NAME}|{_NUMBER}|{_LITERAL}|{NAME}|{_OPERATOR}|\S"
_RAW_TOKEN = rf"(?:u8|[uUL])?R{RAW_STRING}\w*"
_UNIVERSAL_NAME = rf"(?:{NAME})?(?:\\[uU][\da-fA-F]{{4}}[\w$\x80-\xff]*)+"
_OPEN_STRING = re.compile(r'(?:u8|[uUL])?(?:"[^"\\]*(?:\\.[^"\\]*)*|R"([^(]*)\((?s:(?!.*\)\1").*))')

DIGRAPHS = {"<%": "{", "%>": "}", "<:": "[", ":>": "]", "%:": "#", "%:%:": "##"}
SPACE = " "

NAME_START = frozenset(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_$\\" + "".join(map(chr, range(128, 256)))
)


@cache
def _pattern(rare_tokens: bool) -> re.Pattern[str]:
    token = f"{_RAW_TOKEN}|{_UNIVERSAL_NAME}|{_TOKEN}" if rare_tokens else _TOKEN
    return re.compile(rf"{GAP}({token}|\Z)", re.ASCII)


def _has_rare_tokens(code: str) -> bool:
    """Whether code may hold raw strings or universal character names, which slow lexing down."""
    return 'R"' in code or ("\\" in code and ("\\u" in code or "\\U" in code))


def tokenize(code: str) -> list[str]:
    if _has_rare_tokens(code):
        tokens = [match[1] for match in _pattern(True).finditer(code)]
    else:
        tokens = _pattern(False).findall(code)
    while tokens and not tokens[-1]:
        tokens.pop()
    return tokens


def tokenize_spaced(code: str) -> list[str]:
    """Tokenize, with a `SPACE` wherever white space or a comment was. `#` needs to know."""
    tokens = []
    for match in _pattern(_has_rare_tokens(code)).finditer(code):
        if match[1]:
            if match.start(1) > match.start():
                tokens.append(SPACE)
            tokens.append(match[1])
    return tokens


def token_matches(code: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """Match each token of a stretch. Group 1 is the token, and is empty at the end."""
    return _pattern(_has_rare_tokens(code[start:end])).finditer(code, start, end)


def is_name(token: str) -> bool:
    return token[:1] in NAME_START and '"' not in token and "'" not in token


def open_string(tokens: Iterable[str]) -> str:
    """Return the first string literal that is never closed, or ""."""
    strings = [token for token in tokens if '"' in token]
    return next(filter(_OPEN_STRING.fullmatch, strings), "")


def position_at(offset: int) -> Position:
    """Return the position of the first token from an offset. Add one for each later token."""
    return offset << _ORDINAL_BITS


def offset_of(position: Position) -> int:
    return position >> _ORDINAL_BITS


class Text:
    """A file's text with its line splices removed, and the way back to its physical lines."""

    def __init__(self, physical: str) -> None:
        self.physical = physical
        self.code = physical
        self._splices: list[int] = []
        if "\\" in physical:
            # GCC and Clang allow blanks between the backslash and the line's end.
            parts = re.split(r"\\[ \t]*\n", physical)
            self.code = "".join(parts)
            self._splices = list(accumulate(map(len, parts[:-1])))
        self._counted = self._newlines = 0

    def line(self, offset: int) -> int:
        """Return the physical line of an offset in `code`. Quickest when offsets ascend."""
        if offset < self._counted:
            self._newlines -= self.code.count("\n", offset, self._counted)
        else:
            self._newlines += self.code.count("\n", self._counted, offset)
        self._counted = offset
        return 1 + self._newlines + bisect_right(self._splices, offset)

    @cached_property
    def lines(self) -> list[str]:
        return self.physical.split("\n")

    def locate(self, positions: list[Position]) -> dict[Position, tuple[int, int, int]]:
        """Return the line, byte column from 0 and length of the token at each position."""
        pattern = _pattern(_has_rare_tokens(self.code))
        places = {}
        last = -1
        start = end = 0
        for position in sorted(set(positions)):
            opener = offset_of(position) - 1
            if opener >= 0 and self.code.startswith(("//", "/*"), opener):  # inside a comment
                places[position] = self.line(opener), self._column(opener), 2
                continue
            if offset_of(position) != offset_of(last):
                end = offset_of(position)
                last = position_at(end) - 1
            for match in islice(pattern.finditer(self.code, end), position - last - 1, None):
                start, end = match.span(1)
                break
            places[position] = self.line(start), self._column(start), end - start
            last = position
        return places

    def _column(self, offset: int) -> int:
        splice = bisect_right(self._splices, offset)
        continued = self._splices[splice - 1] if splice else 0
        return offset - max(self.code.rfind("\n", 0, offset) + 1, continued)
