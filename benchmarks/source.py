"""A rough reading of C and C++ text, which shares nothing with the linter that it checks."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from functools import cached_property

from msgspec import Struct

BRANCHES = frozenset({"if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif"})

WORD = re.compile(r"\b[A-Za-z_]\w*")
_COMMENT_OR_LITERAL = re.compile(
    r"""/\*.*?\*/ | //(?:\\\r?\n|[^\n])* | R"(\w*)\(.*?\)\1"
      | "(?:\\.|[^"\\\n])*" | (?<![0-9a-fA-F])'(?:\\.|[^'\\\n])*'""",
    re.DOTALL | re.VERBOSE,
)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\r?\n|[^\n])*)", re.MULTILINE)
_HEADER_NAME = re.compile(r'<[^>\n]+>|"[^"\n]+"')


class Directive(Struct, frozen=True):
    name: str
    text: str
    """What follows the name. For an include, the header with its delimiters."""
    line: int
    last_line: int
    depth: int
    """How many conditionals are open around it, a guard included."""

    @property
    def words(self) -> list[str]:
        return WORD.findall(self.text)


class Source:
    def __init__(self, content: bytes) -> None:
        self.text = content.removeprefix(BOM_UTF8).decode("latin-1")
        self.lines = self.text.split("\n")

    @cached_property
    def bare(self) -> str:
        """The text without comments and literals. Every line keeps its number."""
        return _COMMENT_OR_LITERAL.sub(_blank, self.text)

    @cached_property
    def code(self) -> str:
        """The bare text without directives."""
        return _DIRECTIVE.sub(lambda match: "\n" * match[0].count("\n"), self.bare)

    @cached_property
    def directives(self) -> list[Directive]:
        return list(self._read_directives())

    @cached_property
    def includes(self) -> list[Directive]:
        return [each for each in self.directives if each.name == "include"]

    @cached_property
    def defines(self) -> list[Directive]:
        """The macro definitions, other than the guard's."""
        return [
            each for each in self.directives if each.name == "define" and each.words != [self.guard]
        ]

    @cached_property
    def guard(self) -> str | None:
        match self.directives:
            case [test, define, *_] if test.name in ("ifndef", "if") and define.name == "define":
                return define.words[0] if define.words[0] in test.words else None
        return None

    @cached_property
    def tested_macros(self) -> set[str]:
        tests = (each for each in self.directives if each.name in BRANCHES)
        return {word for test in tests for word in test.words} - {"defined", self.guard or ""}

    def is_conditional(self, directive: Directive) -> bool:
        return directive.depth > (1 if self.guard else 0)

    def with_insertions(self, insertions: Mapping[int, str]) -> bytes:
        """The file with a new line above each of the given line numbers."""
        lines = (
            f"{insertions[number]}\n{line}" if number in insertions else line
            for number, line in enumerate(self.lines, start=1)
        )
        return "\n".join(lines).encode("latin-1")

    def _read_directives(self) -> Iterator[Directive]:
        line, position, depth = 1, 0, 0
        for match in _DIRECTIVE.finditer(self.bare):
            line += self.bare.count("\n", position, match.start())
            position = match.start()
            name, text = match[1], match[2].strip()
            if name == "include" and (header := _HEADER_NAME.search(self.lines[line - 1])):
                text = header[0]
            depth -= name == "endif"
            yield Directive(name, text, line, line + match[0].count("\n"), depth)
            depth += name.startswith("if")


def _blank(match: re.Match[str]) -> str:
    # Spliced newlines keep a directive going through a comment of several lines.
    stand_in = " " if match[0].startswith("/") else '""'
    return stand_in + "\\\n" * match[0].count("\n")
