"""What a file's IWYU pragmas say about it and about its includes."""

import re
from collections.abc import Sequence

from msgspec import Struct, field

from hdrlint.preprocessor.records import Annotation, Outline

_HEADER = re.compile(r'"[^"]*"|<[^>]*>')
_RANGES = {"begin_keep": "keep", "begin_exports": "export"}


class Marks(Struct):
    kept: set[int] = field(default_factory=set)  # by the line of the include
    exported: set[int] = field(default_factory=set)
    associated: set[int] = field(default_factory=set)
    never_include: set[str] = field(default_factory=set)  # without delimiters
    never_declare: set[str] = field(default_factory=set)
    friends: list[str] = field(default_factory=list)
    is_private: bool = False
    public_header: str = ""  # with delimiters
    always_keep: bool = False


_UNMARKED = Marks()


def read_marks(outline: Outline) -> Marks:
    pragmas = [note for note in outline.annotations if note.tool == "IWYU"]
    if not pragmas:
        return _UNMARKED
    marks = Marks()
    lines = {"keep": marks.kept, "export": marks.exported, "associated": marks.associated}
    for number, pragma in enumerate(pragmas):
        verb = pragma.verb
        header = _HEADER.search(pragma.argument)
        if verb in lines or verb in _RANGES:
            last = _range_end(pragmas, number) if verb in _RANGES else pragma.line
            lines[_RANGES.get(verb, verb)].update(
                include.line
                for include in outline.includes
                if include.last_line >= pragma.line and include.line <= last
            )
        elif verb == "private":
            marks.is_private, marks.public_header = True, header[0] if header else ""
        elif verb == "no_include" and header:
            marks.never_include.add(header[0][1:-1])
        elif verb == "no_forward_declare":
            marks.never_declare.update(pragma.argument.split()[:1])
        elif verb == "friend":
            marks.friends += [word.strip('"') for word in pragma.argument.split()[:1]]
        elif verb == "always_keep":
            marks.always_keep = True
    return marks


def _range_end(pragmas: Sequence[Annotation], begin: int) -> int:
    end = pragmas[begin].verb.replace("begin", "end")
    return next((p.line for p in pragmas[begin:] if p.verb == end), 1 << 30)
