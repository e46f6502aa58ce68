"""The outline of a file: all that its bytes say without the help of any other file."""

import re
from collections import defaultdict
from enum import Enum
from functools import cached_property

from msgspec import Struct

from hdrlint.base import limits
from hdrlint.base.packing import pack, unpack
from hdrlint.preprocessor.conditions import Condition
from hdrlint.preprocessor.lexer import END_OF_FILE, Position

# `"//'SYS1.H(NAME)'"` is no path, but how z/OS names a data set.
_ABSOLUTE = re.compile(r"(?!//')[/\\]|[A-Za-z]:[/\\]")


class Record(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A fact about one file, compact enough to cache and to send between processes."""


class Include(Record, frozen=True):
    position: Position
    line: int
    last_line: int
    condition: Condition
    name: str  # for a computed include, its macro expression
    delimiter: str  # `<`, `"`, or nothing if computed
    follows_include: bool = False  # with only white space between the two
    keyword: str = "include"  # or include_next, import

    @property
    def spelling(self) -> str:
        return self.delimiter + self.name + self.delimiter.replace("<", ">")

    @property
    def is_absolute(self) -> bool:
        return bool(_ABSOLUTE.match(self.name))


class Macro(Record, frozen=True):
    """A `#define`, or an `#undef` if it has no body."""

    name: str
    parameters: tuple[str, ...] | None  # a variadic one ends in `...`
    body: str | None
    position: Position = 0
    condition: Condition = ()
    last_line: int = 0
    is_temporary: bool = False  # its own file takes it back, so no includer sees it


class Branch(Record, frozen=True):
    """One branch of an `#if` group. The branches of a group share `group`."""

    group: int
    test: str  # empty for `#else`
    condition: Condition
    position: Position
    end: Position  # of the directive that ends it
    line: int
    body_line: int
    end_line: int
    endif_line: int = 0


class CodeSpan(Record, frozen=True):
    """Code between two directives, as offsets."""

    start: int
    end: int
    condition: Condition
    line: int


class GuardFault(Enum):
    NONE = 0
    NAMES_DIFFER = 1
    INVALID_NAME = 2
    CODE_OUTSIDE = 3


class Guard(Record, frozen=True):
    """`#ifndef` and `#define` around a header, sound or not."""

    tested: str
    defined: str
    position: Position
    line: int
    define_line: int
    end_line: int
    fault: GuardFault
    tail: Position = 0  # where it ends, if something stands below it: every include reads that


class Pragma(Record, frozen=True):
    """`#pragma`, `#error`, `#warning`, or a `#line` whose number is a macro."""

    keyword: str
    text: str
    position: Position
    line: int
    condition: Condition


class Annotation(Record, frozen=True):
    """A comment that speaks to a linter."""

    tool: str  # hdrlint, IWYU or NOLINT
    verb: str
    argument: str
    position: Position
    line: int
    stands_alone: bool


class Layout(Record, frozen=True):
    branches: tuple[Branch, ...] = ()  # without the guard
    code_spans: tuple[CodeSpan, ...] = ()
    pragmas: tuple[Pragma, ...] = ()  # without `#pragma once`


class Outline(Struct, frozen=True, array_like=True, dict=True):
    """A run holds every file's. The bulky parts are unpacked only for the files that it needs."""

    includes: tuple[Include, ...] = ()
    packed_macros: bytes = pack(())
    packed_layout: bytes = pack(Layout())
    macro_count: int = 0
    macro_digest: bytes = b""  # of what they mean to other files, and not of where they stand
    annotations: tuple[Annotation, ...] = ()
    guard: Guard | None = None
    once_line: int = 0  # of `#pragma once`
    switched_off: tuple[str, ...] = ()  # options that a configuration header shows as comments
    first_line: int = 1  # of the first token or directive
    code_line: int = END_OF_FILE  # of the first token outside directives
    has_temporaries: bool = False
    names_headers: bool = False  # some macro looks like the operand of an include
    looks_like_cxx: bool = False
    looks_generated: bool = False
    size: int = 0
    problem: str = ""  # why the file is opaque

    @cached_property
    def macros(self) -> tuple[Macro, ...]:
        return unpack(self.packed_macros, tuple[Macro, ...])

    @cached_property
    def definitions(self) -> dict[str, tuple[Macro, ...]]:
        """Return the `#define`s by name."""
        named: dict[str, tuple[Macro, ...]]
        named = {macro.name: (macro,) for macro in self.macros if macro.body is not None}
        if len(named) < self.macro_count:
            repeats = defaultdict(list)
            for macro in self.macros:
                if macro.body is not None and named[macro.name][0] is not macro:
                    repeats[macro.name].append(macro)
            named.update({name: (*earlier, *named[name]) for name, earlier in repeats.items()})
        return named

    @cached_property
    def undefs(self) -> list[Macro]:
        return [macro for macro in self.macros if macro.body is None]

    @property
    def has_unpacked_macros(self) -> bool:
        return "macros" in vars(self)

    @cached_property
    def _layout(self) -> Layout:
        return unpack(self.packed_layout, Layout)

    @property
    def branches(self) -> tuple[Branch, ...]:
        return self._layout.branches

    @property
    def code_spans(self) -> tuple[CodeSpan, ...]:
        return self._layout.code_spans

    @property
    def pragmas(self) -> tuple[Pragma, ...]:
        return self._layout.pragmas

    @property
    def is_guarded(self) -> bool:
        return self.guard is not None or self.once_line > 0

    @property
    def is_table(self) -> bool:
        """Whether it has so many macros that searches of the whole project pass over it."""
        return self.macro_count > limits.SEARCHED_MACROS

    def release(self) -> None:
        """Give back the room of what has been unpacked."""
        vars(self).clear()
