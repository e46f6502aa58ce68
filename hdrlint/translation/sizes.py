"""How many bytes a stretch of code gives the compiler."""

import re
from collections.abc import Mapping
from contextlib import suppress

from hdrlint.base.errors import UnreadableError
from hdrlint.preprocessor.directives import without_comments
from hdrlint.preprocessor.lexer import CHARACTER, NAME, STRING, tokenize_spaced
from hdrlint.preprocessor.macros import Expander
from hdrlint.preprocessor.records import Macro

_WORD = re.compile(rf"{NAME}|{STRING}", re.ASCII)
_OPENING = re.compile(r"\s*\(")
_BRACKET = re.compile(rf"[()]|{STRING}|{CHARACTER}")


def written_size(code: str) -> int:
    """Count all but comments and blank lines."""
    return 0 if code.isspace() else _size(without_comments(code))


def expanded_size(code: str, macros: Mapping[str, Macro | None]) -> int:
    """Count the same with macros replaced. Only their invocations are lexed, which is quick."""
    if code.isspace():
        return 0
    code = without_comments(code)
    expander = Expander(macros.get, spaced=True)
    expansions: dict[str, str] = {}
    parts = []
    end = 0
    for word in _WORD.finditer(code):
        if (macro := macros.get(word[0])) is None or word.start() < end:
            continue
        parts.append(code[end : word.start()])
        end = word.end() if macro.parameters is None else _end_of_arguments(code, word.end())
        invocation = code[word.start() : end]
        if invocation not in expansions:
            expansions[invocation] = invocation
            with suppress(UnreadableError):
                expansions[invocation] = "".join(expander.expand(tokenize_spaced(invocation)))
        parts.append(expansions[invocation])
    return _size("".join(parts) + code[end:])


def _end_of_arguments(code: str, start: int) -> int:
    if not _OPENING.match(code, start):
        return start
    depth = 0
    for bracket in _BRACKET.finditer(code, start):
        depth += (bracket[0] == "(") - (bracket[0] == ")")
        if not depth:
            return bracket.end()
    return len(code)


def _size(code: str) -> int:
    return sum(len(line) + 1 for line in map(str.rstrip, code.split("\n")) if line)
