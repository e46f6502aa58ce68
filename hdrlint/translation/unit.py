"""Running the directives of one translation unit, in one configuration, as a compiler does.

The linter reads every branch of a file once. This takes one branch of each `#if` and follows each
include, on the same lexer, expander, evaluator and search. What becomes of the code between the
directives is up to a subclass.
"""

import os
import re
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from functools import cache
from itertools import count

from msgspec import Struct

from hdrlint import stdlib
from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.preprocessor.directives import split_definition, split_header_name, without_comments
from hdrlint.preprocessor.expressions import ExpressionError, evaluate
from hdrlint.preprocessor.lexer import SPACE, is_name, tokenize, tokenize_spaced
from hdrlint.preprocessor.records import Macro
from hdrlint.project.source import Sources, from_path, to_path
from hdrlint.translation.builtin_macros import (
    SEARCHES,
    VALUES,
    ExpansionError,
    StrictExpander,
    builtin,
    date_or_time,
    quoted,
)
from hdrlint.translation.configuration import C_SYSTEM, SYSTEM, USER, Configuration, Located
from hdrlint.translation.listing import ALTERNATIVES, END, OPENERS, Directive, Listing

STOPS = frozenset({"include", "include_next", "import", END})
_IGNORED = ("endif", "assert", "unassert")
_LINE = re.compile(r'(\d{1,10})(?:\s+"((?:[^"\\]|\\.)*)"([\s\d]*))?', re.ASCII)
_MACRO_PRAGMA = re.compile(r'(push|pop)_macro ?\( ?"(.*)" ?\)')
_SILENT_PRAGMA = re.compile(
    r"(?:GCC|clang) (system_header|poison|dependency|warning|error)\b ?(.*)"
)
_SUFFIXED = re.compile(r"""(.+["'])([A-Za-z_]\w*)""", re.DOTALL)
_MAY_BE_SUFFIXED = re.compile(r"""["'][A-Za-z_]""")
_LIBRARY_SUFFIXES = ("s", "sv")
_WORKING_DIRECTORY = Located("./", "")


class Problem(Struct, frozen=True):
    severity: str  # warning, error, or fatal if the unit ends there
    file: Located
    line: int
    summary: str
    detail: str  # the part of the message that quotes the file


class Frame(Struct, eq=False):
    """An open file."""

    file: Located
    listing: Listing
    system: int
    name: str  # as `__FILE__` gives it
    index: int = 0  # of the next directive
    line_shift: int = 0  # from `#line`

    def line(self, offset: int) -> int:
        return self.listing.text.line(offset) + self.line_shift

    @property
    def directive(self) -> Directive:
        """Return the directive that is being run."""
        return self.listing.directives[max(self.index - 1, 0)]


class Listings:
    """Reads each file once, for any number of translation units."""

    def __init__(self, sources: Sources) -> None:
        self.read = cache(lambda path, trigraphs: Listing(sources.text(path), trigraphs))


class _FatalError(Exception):
    """Holds a summary and a detail."""


class Translation(ABC):
    def __init__(self, configuration: Configuration, listings: Listings) -> None:
        self.configuration = configuration
        self.problems: list[Problem] = []
        self.absent: set[str] = set()  # the headers that were not found, and did not stop it
        self.frames: list[Frame] = []
        dialect = configuration.dialect
        self.macros: dict[str, Macro | None] = {
            **{name: builtin(name) for name in (*VALUES, *SEARCHES, *dialect.questions)},
            **dialect.macros,
            **configuration.macros,
        }
        self.is_discarding = False  # while a file of -imacros is open
        self._listings = listings
        self._entered: dict[str, Listing] = {}
        self._followed = 0
        self._counter = count()
        self._pushed: dict[str, list[Macro | None]] = defaultdict(list)

    @abstractmethod
    def on_code(self, frame: Frame, start: int, end: int) -> None: ...

    @abstractmethod
    def on_enter(self, frame: Frame) -> None:
        """Hear that a file has opened. It is the last of `frames`."""

    @abstractmethod
    def on_leave(self, frame: Frame) -> None:
        """Hear that a file has ended. It is no longer in `frames`."""

    def on_start(self) -> None:  # noqa: B027
        """Hear that the files that the command line includes are done."""

    def on_skip(self, file: Located) -> None:  # noqa: B027
        """Hear that an include names a file that is guarded, and has been read."""

    def on_renumber(self, frame: Frame, line: int) -> None:  # noqa: B027
        """Hear that a file's name, line numbers or rank change, from the given line on."""

    def on_kept(self, text: str, line: int) -> None:  # noqa: B027
        """Hear of a directive that is meant for the compiler."""

    @abstractmethod
    def may_lack(self, name: str, delimiter: str) -> bool:
        """Whether to go on without a header that is not found."""

    def run(self) -> None:
        configuration = self.configuration
        try:
            self._enter(configuration.source, USER)
            for name in configuration.macro_files:
                self.is_discarding = True
                self._force(name)
            self.is_discarding = False
            for path in configuration.dialect.preincluded:
                self._enter(Located(path, os.path.realpath(path), C_SYSTEM), USER)
                self._follow(1)
            for name in configuration.forced:
                self._force(name)
            self.on_start()
            self._follow(0)
        except _FatalError as error:
            self.report("fatal", *error.args)
        except UnreadableError as error:
            self.report("fatal", "cannot be preprocessed", str(error))
        except RecursionError:
            self.report("fatal", "macros are nested too deeply")

    def report(self, severity: str, summary: str, detail: str = "", offset: int = -1) -> None:
        file, line = self.configuration.source, 1
        for frame in self.frames[-1:]:
            file = frame.file
            line = frame.listing.text.line(frame.directive.start if offset < 0 else offset)
        self.problems.append(Problem(severity, file, line, summary, detail))

    def lookup(self, name: str) -> Macro | None:
        return self.macros.get(name)

    def define(self, name: str, macro: Macro | None) -> None:
        self.macros[name] = macro

    def advance(self, frame: Frame) -> Directive:
        """Run a file up to its next include or its end, and return that."""
        directives = frame.listing.directives
        while True:
            directive = directives[frame.index]
            self.on_code(frame, directive.code_start, directive.start)
            frame.index += 1
            if directive.keyword in STOPS:
                return directive
            self._obey(frame, directive)

    def value_of(self, name: str, line: int) -> str:
        frame = self.frames[-1]
        match name:
            case "__LINE__":
                return str(line or frame.line(frame.directive.start))
            case "__FILE__":
                return quoted(frame.name)
            case "__FILE_NAME__":
                return quoted(os.path.basename(frame.name))
            case "__BASE_FILE__":
                return quoted(self.configuration.source.spelled)
            case "__INCLUDE_LEVEL__":
                return str(len(self.frames) - 1)
            case "__COUNTER__":
                return str(next(self._counter))
            case "__TIMESTAMP__":
                return f'"{time.ctime(os.path.getmtime(frame.file.path))}"'
        return date_or_time(name)

    def has_include(self, name: str, delimiter: str, is_next: bool) -> bool:
        return self._find(name, delimiter, is_next) is not None

    def answer(self, operator: str, operand: str) -> str:
        return self.configuration.compiler.answer(self.configuration.dialect, operator, operand)

    def split_suffix(self, token: str) -> tuple[str, ...]:
        """Part `"%"PRId64`. The lexer takes it for one token, as it must `"abc"_id`."""
        if not (match := _SUFFIXED.fullmatch(token)):
            return (token,)
        is_own = match[2][0] == "_" and match[2][:2] != "__"
        is_literal = is_own or match[2] in _LIBRARY_SUFFIXES or match[1] == '""'
        return (token,) if is_literal and self.configuration.dialect.is_cxx else match.groups()

    def pragma(self, text: str, line: int) -> None:
        frame = self.frames[-1]
        text = "".join(tokenize_spaced(text)).strip()
        if text == "once":
            self.define(_once(frame.file), builtin("once"))
        elif match := _MACRO_PRAGMA.fullmatch(text):
            self.push_or_pop(match[1], match[2])
        elif not (match := _SILENT_PRAGMA.match(text)):
            self.on_kept(f"#pragma {text}", line)
        elif match[1] in ("warning", "error"):
            self.report(match[1], f"#pragma {match[1]}", match[2])
        elif match[1] == "system_header" and len(self.frames) > 1:
            self.on_kept("", line)
            frame.system = SYSTEM
            self.on_renumber(frame, line + 1)

    def push_or_pop(self, verb: str, name: str) -> None:
        if verb == "push":
            self._pushed[name].append(self.lookup(name))
        elif self._pushed[name]:
            self.define(name, self._pushed[name].pop())

    def _follow(self, floor: int) -> None:
        frames = self.frames
        while len(frames) > floor:
            directive = self.advance(frames[-1])
            if directive.keyword == END:
                self.on_leave(frames.pop())
            else:
                self._include(directive)

    def _force(self, name: str) -> None:
        file = self.configuration.search_path.find(from_path(name), '"', _WORKING_DIRECTORY, False)
        if file is None:
            raise _FatalError("a file that the command includes is not found", from_path(name))
        self._enter(file, USER)
        self._follow(1)

    def _find(self, name: str, delimiter: str, is_next: bool) -> Located | None:
        is_next = is_next and len(self.frames) > 1
        return self.configuration.search_path.find(name, delimiter, self.frames[-1].file, is_next)

    def _include(self, directive: Directive) -> None:
        name, delimiter = _header_name(directive.text)
        if not delimiter:
            name, delimiter = split_header_name(self._expanded(name))
        if not (name and delimiter):
            self.report("error", f'#{directive.keyword} expects "FILE" or <FILE>')
        elif file := self._find(name, delimiter, directive.keyword == "include_next"):
            if directive.keyword == "import":
                self.define(_once(file), builtin("once"))
            self._enter(file, self.frames[-1].system)
        else:
            spelling = delimiter + name + delimiter.replace("<", ">")
            if not self.may_lack(name, delimiter):
                raise _FatalError("a header is not found, or is no regular file", spelling)
            self.absent.add(spelling)
            frame = self.frames[-1]
            self.on_kept(f"#include {spelling}", frame.line(directive.start))

    def is_left_to_compiler(self, name: str) -> bool:
        """Whether a header is the system's, and no compiler has said where those are."""
        return not self.configuration.compiler.command and stdlib.header(name) is not None

    def _enter(self, file: Located, system: int) -> None:
        listing = self._entered.get(file.path)
        if listing and (self.macros.get(listing.guard) or self.macros.get(_once(file))):
            self.on_skip(file)
            return
        self._followed += 1
        if len(self.frames) >= limits.INCLUDE_DEPTH:
            raise _FatalError(f"includes nested deeper than the limit of {limits.INCLUDE_DEPTH}")
        if self._followed > limits.INCLUDES_FOLLOWED:
            raise _FatalError(f"more than the limit of {limits.INCLUDES_FOLLOWED:,} includes")
        listing = self._listings.read(file.path, self.configuration.has_trigraphs)
        self._entered[file.path] = listing
        self.frames.append(Frame(file, listing, max(system, file.system), file.spelled))
        self.on_enter(self.frames[-1])
        for offset, fault in listing.faults:
            self.report("error", fault, offset=offset)

    def _obey(self, frame: Frame, directive: Directive) -> None:
        keyword, text = directive.keyword, directive.text
        if keyword == "define":
            self._define(directive)
        elif keyword in OPENERS:
            while directive.keyword not in ("else", "endif") and not self._holds(directive):
                frame.index = directive.next_branch + 1
                directive = frame.directive
        elif keyword in ALTERNATIVES:  # the branch above it has run
            while frame.directive.keyword != "endif":
                frame.index = frame.directive.next_branch + 1
        elif keyword == "undef":
            self.define("".join(tokenize(text)[:1]), None)
        elif keyword == "pragma":
            self.pragma(text, frame.line(directive.start))
        elif keyword in ("error", "warning"):
            self.report(keyword, f"#{keyword}", without_comments(text))
        elif keyword == "line" or keyword.isdecimal():
            self._renumber(
                frame, self._expanded(text) if keyword == "line" else f"{keyword} {text}"
            )
        elif keyword in ("ident", "sccs"):
            self.on_kept(f"#ident {self._expanded(text)}", frame.line(directive.start))
        elif keyword not in _IGNORED and (keyword or without_comments(text)):
            self.report("error", "unknown directive", f"#{keyword}")

    def _define(self, directive: Directive) -> None:
        if (macro := directive.macro) is None:
            macro = directive.macro = Macro(*split_definition(directive.text))
        if not macro.name:
            self.report("error", "#define needs a name")
            return
        if _MAY_BE_SUFFIXED.search(macro.body or ""):
            tokens = map(self.split_suffix, tokenize_spaced(macro.body or ""))
            macro = Macro(macro.name, macro.parameters, "".join(map(SPACE.join, tokens)))
        self.define(macro.name, macro)

    def _holds(self, directive: Directive) -> bool:
        if directive.keyword.endswith("def"):
            if not is_name(name := "".join(tokenize(directive.text)[:1])):
                self.report("error", f"#{directive.keyword} needs a name")
                return False
            return (self.lookup(name) is None) == directive.keyword.endswith("ndef")
        expander = StrictExpander(self, self.lookup, in_condition=True)
        try:
            tokens = [t for t in expander.expand(tokenize_spaced(directive.text)) if t != SPACE]
            if "true" in tokens and not self._has_booleans():
                tokens = ["0" if token == "true" else token for token in tokens]
            return bool(evaluate(tokens))
        except (ExpansionError, ExpressionError) as error:
            self.report("error", f"invalid #{directive.keyword}", str(error))
            return False

    def _has_booleans(self) -> bool:
        dialect = self.configuration.dialect
        version = dialect.macros.get("__STDC_VERSION__")
        return dialect.is_cxx or (version is not None and (version.body or "") >= "202311")

    def _expanded(self, text: str) -> str:
        try:
            return "".join(StrictExpander(self, self.lookup).expand(tokenize_spaced(text))).strip()
        except ExpansionError as error:
            self.report("error", "invalid use of a macro", str(error))
            return ""

    def _renumber(self, frame: Frame, text: str) -> None:
        if not (match := _LINE.match(text)):
            self.report("error", "#line needs a number")
            return
        frame.line_shift += int(match[1]) - frame.line(frame.directive.end) - 1
        if match[2] is not None:
            frame.name = to_path(re.sub(r"\\(.)", r"\1", match[2]))
            if frame.directive.keyword != "line":
                frame.system = ("3" in match[3]) + ("4" in match[3])
        self.on_renumber(frame, int(match[1]))


_header_name = cache(split_header_name)


def _once(file: Located) -> str:
    """Name the mark of `#pragma once`. It is kept among the macros, where no token can reach it."""
    return "\n" + file.path
