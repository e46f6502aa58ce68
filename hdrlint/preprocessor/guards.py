"""Recognising include guards, broken ones too."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter
from typing import TypeVar

from msgspec.structs import replace

from hdrlint.preprocessor.lexer import NAME, Position, Text, offset_of, position_at
from hdrlint.preprocessor.records import Branch, CodeSpan, Guard, GuardFault, Include, Macro
from hdrlint.stdlib.traits import FEATURE_MACRO

_GUARD_TEST = re.compile(rf"\(? ?! ?\(? ?defined ?\(? ?({NAME}|\d\w*) ?\)? ?\)? ?\)?", re.ASCII)
_WRITTEN_NAME = re.compile(r"#\s*(?:ifndef|define)\s+([^\s/]+)", re.ASCII)
_GUARD_LIKE = re.compile(r"(?i)(?:_|^)(?:h|hh|hpp|hxx|inc|inl|included?|guard|header)_*$")
_TYPO_SIMILARITY = 0.5
_LONGEST_COMPARED = 200

_Placed = TypeVar("_Placed", Macro, Include)


def find_guard(
    text: Text,
    branches: Sequence[Branch],
    macros: Sequence[Macro],
    code_spans: Sequence[CodeSpan],
    includes: Sequence[Include],
) -> Guard | None:
    """Return the guard: the first outermost `#ifndef X` that holds all of the file, or most."""
    group_ends = {branch.group: branch.end for branch in branches}
    for branch in branches:
        if len(branch.condition) == 1 and (match := _GUARD_TEST.fullmatch(branch.test)):
            end = group_ends[branch.group]
            outside = [
                span
                for span in code_spans
                if not branch.position < position_at(span.start) < branch.end
            ]
            if any(branch.end < position_at(span.start) < end for span in outside):
                return None
            inside = _between(macros, branch.position, branch.end)
            has_body = len(outside) < len(code_spans) or len(inside) > 1
            has_body = has_body or bool(_between(includes, branch.position, end))
            is_whole = not outside and len(inside) == len(macros)
            if guard := _guard(text, branch, match[1], inside, outside, has_body, is_whole):
                last = (each[-1].position for each in (macros, includes) if each)
                code = (position_at(span.start) for span in outside)
                return replace(guard, tail=end) if max([0, *last, *code]) > end else guard
            if has_body or outside:
                return None
    return None


def _between(records: Sequence[_Placed], start: Position, end: Position) -> Sequence[_Placed]:
    first, last = (bisect_left(records, at, key=attrgetter("position")) for at in (start, end))
    return records[first:last]


def _guard(
    text: Text,
    branch: Branch,
    tested: str,
    inside: Sequence[Macro],
    outside: Sequence[CodeSpan],
    has_body: bool,
    is_whole: bool,
) -> Guard | None:
    own = [m for m in inside if m.body is not None and m.condition == branch.condition]
    define = next((m for m in own if m.name == tested), own[0] if own else None)
    if define is None or define.parameters is not None:
        return None
    if any(macro.name in (tested, define.name) and macro.body is None for macro in inside):
        return None
    # `#ifndef LIMIT / #define LIMIT 8 / #endif` is a default, not a guard.
    if not _GUARD_LIKE.search(tested) and not (
        (has_body and not any(not span.condition for span in outside))
        or (is_whole and not define.body and not FEATURE_MACRO.fullmatch(tested))
    ):
        return None
    written = _written_name(text, branch.position, tested)
    defined = _written_name(text, define.position, define.name)
    if define.name != tested:
        if not has_body or not _is_typo(tested, define):
            return None
        fault = GuardFault.NAMES_DIFFER
    elif written != tested or tested[0].isdigit():
        fault = GuardFault.INVALID_NAME
    elif any(not span.condition for span in outside):
        fault = GuardFault.CODE_OUTSIDE
    else:
        fault = GuardFault.NONE
    lines = branch.line, define.last_line, branch.endif_line
    return Guard(written, defined, branch.position, *lines, fault)


def _written_name(text: Text, position: int, lexed: str) -> str:
    """Return a name as its author meant it: `#ifndef SOLVE.H` tests `SOLVE`."""
    match = _WRITTEN_NAME.match(text.code, offset_of(position))
    return match[1] if match else lexed


def _is_typo(tested: str, define: Macro) -> bool:
    from difflib import SequenceMatcher

    one, other = (name[-_LONGEST_COMPARED:].upper() for name in (tested, define.name))
    similarity = SequenceMatcher(None, one, other).ratio()
    return define.body in ("", "1") and similarity >= _TYPO_SIMILARITY
