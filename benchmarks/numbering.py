"""Gives an edited file the line numbers of its original, so that `__LINE__` does not differ.

Redefining `__LINE__` would be simpler, but libc++ pastes it into the names of members.
"""

from difflib import SequenceMatcher
from functools import cache

from benchmarks.source import BRANCHES, Source


@cache
def with_original_numbers(original: bytes, edited: bytes) -> bytes:
    before, after = Source(original), Source(edited)
    # A `#line` in a skipped branch does nothing, so it is said again wherever a branch starts.
    branch_starts = {each.last_line for each in after.directives if each.name in BRANCHES}
    kept = SequenceMatcher(None, before.lines, after.lines).get_matching_blocks()
    return after.with_insertions(
        {
            new + offset + 1: f"#line {old + offset + 1}"
            for old, new, length in kept
            for offset in range(length)
            if offset == 0 or new + offset in branch_starts
        }
    )
