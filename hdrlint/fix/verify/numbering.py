"""Gives an edited file the line numbers of its original, so that `__LINE__` does not differ.

Redefining `__LINE__` would be simpler, but libc++ pastes it into the names of members. The text is
read here, and not by hdrlint's lexer, so that the judge does not share the linter's mistakes.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import lru_cache

_COMMENT_OR_LITERAL = re.compile(
    rb"""/\*.*?\*/ | //(?:\\\r?\n|[^\n])* | R"(\w*)\(.*?\)\1"
       | "(?:\\.|[^"\\\n])*" | (?<![0-9a-fA-F])'(?:\\.|[^'\\\n])*'""",
    re.DOTALL | re.VERBOSE,
)
_CONDITIONAL = re.compile(
    rb"^[ \t]*#[ \t]*(?:(?:el)?if(?:n?def)?|else|endif)\b(?:\\\r?\n|[^\n])*\n", re.MULTILINE
)


@lru_cache(maxsize=1024)
def with_original_numbers(original: bytes, edited: bytes) -> bytes:
    # A `#line` in a skipped branch does nothing, so it is said again wherever a stretch starts.
    starts = set(stretch_starts(edited))
    kept = SequenceMatcher(None, _lines(original), _lines(edited)).get_matching_blocks()
    return with_insertions(
        edited,
        {
            new + offset + 1: f"#line {old + offset + 1}"
            for old, new, length in kept
            for offset in range(length)
            if offset == 0 or new + offset + 1 in starts
        },
    )


def stretch_starts(content: bytes) -> list[int]:
    """Return the first line of each stretch between conditionals: it is read whole, or skipped."""
    # Spliced newlines keep a directive going through a comment of several lines.
    bare = _COMMENT_OR_LITERAL.sub(
        lambda match: b" " + b"\\\n" * match[0].count(b"\n"), content.removeprefix(BOM_UTF8)
    )
    starts, position = [1], 0
    for conditional in _CONDITIONAL.finditer(bare):
        starts.append(starts[-1] + bare.count(b"\n", position, conditional.end()))
        position = conditional.end()
    return starts


def with_insertions(content: bytes, insertions: Mapping[int, str]) -> bytes:
    """Return a file with a new line above each of some lines."""
    lines = (
        b"%s\n%s" % (insertions[number].encode(), line) if number in insertions else line
        for number, line in enumerate(_lines(content), start=1)
    )
    return BOM_UTF8 * content.startswith(BOM_UTF8) + b"\n".join(lines)


def _lines(content: bytes) -> list[bytes]:
    return content.removeprefix(BOM_UTF8).split(b"\n")
