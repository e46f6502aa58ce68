"""The first pass over a file: its directives, each with the condition under which it exists."""

import re
from collections.abc import Sequence
from operator import attrgetter
from sys import intern

from msgspec import Struct, msgpack
from msgspec.structs import force_setattr, replace

from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.base.packing import digest, pack
from hdrlint.preprocessor.annotations import find_annotations
from hdrlint.preprocessor.conditions import ALWAYS, Condition, constant_value, negate
from hdrlint.preprocessor.directives import (
    branch_test,
    split_definition,
    split_directives,
    split_header_name,
    without_comments,
)
from hdrlint.preprocessor.guards import find_guard
from hdrlint.preprocessor.lexer import END_OF_FILE, GAP, Text, open_string, position_at, tokenize
from hdrlint.preprocessor.records import Branch, CodeSpan, Include, Layout, Macro, Outline, Pragma
from hdrlint.project.languages import is_c_family

_GAP = re.compile(GAP, re.ASCII)
# Every run is bounded, so that a search costs linear time.
_CXX_LINE = re.compile(
    r"\n[ \t]{0,80}(?![ \t])(?:namespace\s{1,80}(?!\s)[\w:]{0,200}\s{0,80}\{|template\s{0,80}<"
    r"|class\s{1,80}\w[^;=\n]{0,400}[{:;\n]|using\s{1,80}\w{1,200}[\s:]{1,80}[\w=]"
    r"|(?:public|private):|#[ \t]{0,80}include[ \t]{0,80}<[a-z_]+>|[\w \t]{0,200}\bstd::)"
)
_GENERATED_BANNER = re.compile(
    r"@generated|(?:do not|don't|never) (?:hand.)?(?:edit|modify)|made by gnu bison"
    r"|(?:should|must) not be (?:edited|modified) (?:by hand|directly|manually)"
    r"|(?:auto-?|automatically |machine.)generated"
    r"|generated (?:automatically|file|by [\w .-]*(?:flex|configure|cython|swig|gperf|re2c|ragel))"
    r"|(?:file|code|header) (?:is|was|has been) (?:generated|amalgamated|merged from)"
    r"|is an amalgamation|amalgamated (?:source|header|version)"
    r"|(?:changes|edits|made in this file)[\w ]{0,40} will be (?:lost|overwritten)"
)
# These are quicker to rule out.
_BANNER_WORDS = ("generated", "edit", "modif", "bison", "amalgamat", "merged", "will be")
_FLEX_OUTPUT = "#define FLEX_SCANNER\n"  # its banner may stand below other directives
_ONCE = "#pragma once"
_NAMED_LINE = re.compile(r'\d+\s+"([^"]+)"')
_HEADER_NAME = re.compile(r'(?m)^(?:<[^>\n]+>|"[^"\n]+\.(?:[hH][\w+]*|in[cl]|def|[it]pp|c\w*)")$')
_MEANING = attrgetter("name", "parameters", "body", "condition", "is_temporary")
_SWITCHED_OFF = re.compile(
    r"\n/(?:\*[ \t]*#[ \t]*(?:undef|define)|/[ \t]*#(?:undef|define))[ \t]+(\w+)"
)
# A byte that could lead a double-byte character, then a backslash that ends a line or a string.
_DOUBTFUL_BACKSLASH = re.compile(r'[\x81-\xfe]\\(?:\n|\\?"[^\n]*)')


class _Group(Struct):
    """An `#if` whose `#endif` has not come yet."""

    number: int
    line: int
    outer: Condition | None  # None where the code is dead
    remaining: Condition | None  # the condition of an `#else`, were it to come now
    branches: list[int] = []  # the live ones


def read_outline(
    physical: str, language_is_known: bool, encoding_is_known: bool, is_bulk: bool = False
) -> Outline:
    """Outline a file, or raise UnreadableError if no compiler would accept it."""
    _refuse_non_source(physical, encoding_is_known)
    outline = _Outliner(Text(physical), is_bulk).run()
    if not language_is_known and _CXX_LINE.search("\n" + physical):
        return replace(outline, looks_like_cxx=True)
    return outline


def _refuse_non_source(physical: str, encoding_is_known: bool) -> None:
    def line(offset: int) -> int:
        return physical.count("\n", 0, offset) + 1

    if "\0" in physical:
        raise UnreadableError("holds NUL bytes: it is binary, or UTF-16 without a byte order mark")
    marker = 0 if physical.startswith("<<<<<<< ") else physical.find("\n<<<<<<< ")
    if marker >= 0 and physical.find("\n>>>>>>> ", marker) >= 0:
        raise UnreadableError(f"line {line(marker + 1)}: unresolved merge conflict")
    if not (encoding_is_known or physical.isascii()) and (offset := _doubtful_backslash(physical)):
        raise UnreadableError(
            f"line {line(offset)}: a backslash may be half of a Shift-JIS, GBK or Big5 "
            "character; set `encoding` in the configuration"
        )


def _doubtful_backslash(physical: str) -> int:
    """Return the offset of one that would join two lines or leave a string open, else 0."""
    if "\ufffd" not in physical.encode("latin-1").decode(errors="replace"):
        return 0
    for match in _DOUBTFUL_BACKSLASH.finditer(physical):
        line = physical[physical.rfind("\n", 0, match.start()) + 1 : match.end()]
        if line.endswith("\n") or open_string(tokenize(line)):
            return match.start() + 1
    return 0


def _mark_temporaries(macros: Sequence[Macro]) -> bool:
    """Mark each definition that is surely followed by an `#undef`. Return whether there is any."""
    undefs: dict[str, set[str]] = {}  # the tests of the next one, unless a later one has none
    is_any = False
    for macro in reversed(macros):
        if macro.body is None:
            tests = set(macro.condition) - {f"defined({macro.name})"}
            undefs[macro.name] = tests if undefs.get(macro.name, tests) else set()
        elif macro.name in undefs and undefs[macro.name].issubset(macro.condition):
            force_setattr(macro, "is_temporary", True)
            is_any = True
    return is_any


def _is_amalgamation(includes: Sequence[Include]) -> bool:
    """Whether a file was joined from many, each of which kept its standard headers."""
    names = [each.name for each in includes if each.delimiter == "<" and "/" not in each.name]
    return len(names) - len(set(names)) >= max(limits.AMALGAMATED_REPEATS, len(names) // 2)


def _says_generated(banner: str) -> bool:
    return any(map(banner.__contains__, _BANNER_WORDS)) and bool(_GENERATED_BANNER.search(banner))


class _Outliner:
    def __init__(self, text: Text, is_bulk: bool) -> None:
        self.text = text
        self.is_bulk = is_bulk
        self.condition: Condition | None = ALWAYS
        self.groups: list[_Group] = []
        self.includes: list[Include] = []
        self.macros: list[Macro] = []
        self.branches: list[Branch] = []
        self.code_spans: list[CodeSpan] = []
        self.pragmas: list[Pragma] = []
        self.once_line = self.include_end = 0
        self.has_original = False

    def run(self) -> Outline:
        code = self.text.code
        offset = 0
        for start, end, keyword, rest in split_directives(code):
            if start > offset + 1 or not offset:
                self._code(offset, start)
            self._directive(start, end, keyword, rest)
            offset = end
        self._code(offset, len(code))
        if self.groups:
            raise UnreadableError(f"line {self.groups[-1].line}: #if without #endif")
        self._refuse_open_comment()
        return self._outline()

    def _code(self, start: int, end: int) -> None:
        if self.condition is not None and (first := self._first_token(start)) < end:
            self.code_spans.append(CodeSpan(first, end, self.condition, self.text.line(first)))
            if self.text.code.startswith('_Pragma("once")', first):
                self.once_line = self.text.line(first)

    def _first_token(self, offset: int) -> int:
        gap = _GAP.match(self.text.code, offset)
        return gap.end() if gap else offset

    def _directive(self, start: int, end: int, keyword: str, rest: str) -> None:
        condition = self.condition
        if keyword in ("if", "ifdef", "ifndef"):
            self._open_group(start)
            self._open_branch(start, end, branch_test(keyword, rest))
        elif keyword in ("elif", "elifdef", "elifndef", "else"):
            self._close_branch(start, keyword)
            self._open_branch(start, end, "" if keyword == "else" else branch_test(keyword, rest))
        elif keyword == "endif":
            self._close_branch(start, keyword)
            self._close_group(end)
        elif condition is None:
            return
        elif keyword in ("define", "undef"):
            name, parameters, body = split_definition(rest)
            name = name or "".join(rest.split()[:1])  # kept so that a bad guard is seen
            defined = body if keyword == "define" else None
            place = position_at(start), condition, self.text.line(end)
            self.macros.append(Macro(name, parameters, defined, *place))
        elif keyword in ("include", "include_next", "import"):
            name, delimiter = split_header_name(rest)
            lines = self.text.line(start), self.text.line(end)
            follows = bool(self.includes) and self.text.code[self.include_end : start].isspace()
            self.include_end = end
            self.includes.append(
                Include(
                    position_at(start), *lines, condition, name, delimiter, follows, intern(keyword)
                )
            )
        elif keyword == "line" and (named := _NAMED_LINE.match(rest)):
            self.has_original |= not is_c_family(named[1])  # a grammar, as a rule
        elif keyword in ("pragma", "error", "warning") or (
            keyword == "line" and rest[:1].isidentifier()
        ):
            words, line = without_comments(rest), self.text.line(start)
            if words == "once":
                self.once_line = line
            else:
                self.pragmas.append(Pragma(keyword, words, position_at(start), line, condition))

    def _open_group(self, start: int) -> None:
        line = self.text.line(start)
        if len(self.groups) >= limits.CONDITION_NESTING:
            raise UnreadableError(
                f"line {line}: #if nested deeper than the limit of {limits.CONDITION_NESTING}"
            )
        self.groups.append(_Group(len(self.branches), line, self.condition, self.condition))

    def _open_branch(self, start: int, end: int, test: str) -> None:
        group = self.groups[-1]
        line = self.text.line(start)
        if len(test) > limits.CONDITION_CHARACTERS:
            raise UnreadableError(
                f"line {line}: condition longer than the limit of "
                f"{limits.CONDITION_CHARACTERS} characters"
            )
        value = constant_value(test) if test else True
        if group.remaining is None or value is False:
            self.condition = None
            return
        if value:
            self.condition, group.remaining = group.remaining, None
        else:
            self.condition = (*group.remaining, test)
            # In a long `#elif` chain, later branches forget which earlier tests failed.
            if len(group.remaining) < limits.CONDITION_NESTING:
                group.remaining = (*group.remaining, negate(test))
        group.branches.append(len(self.branches))
        body_line = self.text.line(end) + 1
        position = position_at(start)
        self.branches.append(
            Branch(group.number, test, self.condition, position, 0, line, body_line, 0)
        )

    def _close_branch(self, start: int, keyword: str) -> None:
        line = self.text.line(start)
        if not self.groups:
            raise UnreadableError(f"line {line}: #{keyword} without #if")
        for index in self.groups[-1].branches[-1:]:
            if not (branch := self.branches[index]).end:
                self.branches[index] = replace(branch, end=position_at(start), end_line=line)

    def _close_group(self, end: int) -> None:
        group = self.groups.pop()
        self.condition = group.outer
        for index in group.branches:
            self.branches[index] = replace(self.branches[index], endif_line=self.text.line(end))

    def _refuse_open_comment(self) -> None:
        code = self.text.code
        opener = code.find("/*", max(code.rfind("*/") - 1, 0))
        # Only lexing tells whether the opener is real: a comment would swallow this directive.
        if opener >= 0 and not any(
            keyword == "end_of_file" for *_, keyword, _ in split_directives(code + "\n#end_of_file")
        ):
            raise UnreadableError(f"line {self.text.line(opener)}: unterminated comment")

    def _outline(self) -> Outline:
        text, code = self.text, self.text.code
        guard = find_guard(text, self.branches, self.macros, self.code_spans, self.includes)
        if guard:
            self._forget_guard(next(b for b in self.branches if b.position == guard.position))
        has_temporaries = _mark_temporaries(self.macros) if "undef" in code else False
        first_token = self._first_token(0)
        layout = Layout(tuple(self.branches), tuple(self.code_spans), tuple(self.pragmas))
        return Outline(
            includes=tuple(self.includes),
            packed_macros=pack(self.macros, self.is_bulk),
            packed_layout=pack(layout, self.is_bulk),
            macro_count=len(self.macros),
            macro_digest=digest(msgpack.encode(list(map(_MEANING, self.macros)))),
            annotations=tuple(find_annotations(text)),
            guard=guard,
            once_line=self.once_line,
            switched_off=() if self.code_spans else tuple(_SWITCHED_OFF.findall(code)),
            first_line=text.line(first_token),
            code_line=self.code_spans[0].line if self.code_spans else END_OF_FILE,
            has_temporaries=has_temporaries,
            names_headers=bool(_HEADER_NAME.search("\n".join(m.body or "" for m in self.macros))),
            looks_generated=self.has_original
            or _is_amalgamation(self.includes)
            or _FLEX_OUTPUT in code[: limits.BANNER_CHARACTERS]
            or _says_generated(self._banner(first_token)),
            size=len(text.physical),
        )

    def _banner(self, first_token: int) -> str:
        """Return the comments at the top, which may stand below `#pragma once`."""
        code, end = self.text.code, first_token
        if code.startswith(_ONCE, end):
            end = self._first_token(end + len(_ONCE))
        return code[: min(end, limits.BANNER_CHARACTERS)].lower()

    def _forget_guard(self, guard: Branch) -> None:
        """What a guard holds is not conditional: it is there after any include of the file."""
        self.branches.remove(guard)
        for records in (self.includes, self.macros, self.code_spans, self.pragmas, self.branches):
            for record in records:  # in place, as nobody has seen them yet
                if record.condition[:1] == guard.condition:
                    force_setattr(record, "condition", record.condition[1:])
