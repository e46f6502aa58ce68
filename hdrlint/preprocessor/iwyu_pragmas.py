"""What a file's IWYU pragmas say about it and about its includes."""

import re
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from msgspec import Struct, field

from hdrlint.preprocessor.records import Annotation, Outline

_HEADER = re.compile(r'"[^"]*"|<[^>]*>')
_FRIEND = re.compile(r'"([^"]*)"|<(\S*)>|\S+')


class IwyuPragmas(Struct):
    kept: set[int] = field(default_factory=set)  # by the line of the include
    exported: set[int] = field(default_factory=set)
    deliberate: set[int] = field(default_factory=set)  # either
    associated: set[int] = field(default_factory=set)
    never_include: set[str] = field(default_factory=set)  # without delimiters
    never_declare: set[str] = field(default_factory=set)
    friends: list[str] = field(default_factory=list)  # expressions, without delimiters
    is_private: bool = False
    public_header: str = ""  # with delimiters
    always_keep: bool = False


_NO_PRAGMAS = IwyuPragmas()


def read_iwyu_pragmas(outline: Outline) -> IwyuPragmas:
    pragmas = [note for note in outline.annotations if note.tool == "IWYU"]
    if not pragmas:
        return _NO_PRAGMAS
    kept = _includes_in(_spans(pragmas, "keep", "begin_keep"), outline)
    exported = _includes_in(_spans(pragmas, "export", "begin_exports"), outline)
    associated = _includes_in(_spans(pragmas, "associated"), outline)
    iwyu = IwyuPragmas(kept, exported, kept | exported, associated)
    for pragma in pragmas:
        verb = pragma.verb
        header = _HEADER.search(pragma.argument)
        if verb == "private":
            iwyu.is_private, iwyu.public_header = True, header[0] if header else ""
        elif verb == "no_include" and header:
            iwyu.never_include.add(header[0][1:-1])
        elif verb == "no_forward_declare":
            iwyu.never_declare.update(pragma.argument.split()[:1])
        elif verb == "friend" and (friend := _FRIEND.match(pragma.argument)):
            iwyu.friends.append(friend[friend.lastindex or 0])
        elif verb == "always_keep":
            iwyu.always_keep = True
    return iwyu


def _spans(pragmas: Sequence[Annotation], verb: str, begin: str = "") -> Iterator[tuple[int, int]]:
    """Yield the first and last line that each pragma of a kind speaks for, in order.

    One inside a range adds nothing, so no two spans overlap by more than a line.
    """
    end = begin.replace("begin", "end")
    opened = 0
    for pragma in pragmas:
        if opened and pragma.verb == end:
            yield opened, pragma.line
            opened = 0
        elif not opened and pragma.verb == begin:
            opened = pragma.line
        elif not opened and pragma.verb == verb:
            yield pragma.line, pragma.line
    if opened:
        yield opened, sys.maxsize


def _includes_in(spans: Iterable[tuple[int, int]], outline: Outline) -> set[int]:
    """Return the first line of each include that touches a span."""
    includes = outline.includes
    lines: set[int] = set()
    for first, last in spans:
        start = bisect_left(includes, first, key=attrgetter("last_line"))
        stop = bisect_right(includes, last, key=attrgetter("line"))
        lines.update(include.line for include in includes[start:stop])
    return lines
