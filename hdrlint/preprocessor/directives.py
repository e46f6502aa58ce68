"""Splitting a file into directives and the code between them."""

import re
from collections.abc import Iterator

from hdrlint.preprocessor.lexer import CHARACTER, COMMENT, NAME, RAW_STRING, STRING, tokenize
from hdrlint.preprocessor.records import Macro

# What may hold a `#`, a quote or a comment opener that is none. The middle one is `1'000`.
OPAQUE_TEXT = (
    rf"{COMMENT}|(?<=R)(?:(?<!\wR)|(?<=\W[uUL]R)|(?<=\Wu8R)){RAW_STRING}|{STRING}"
    rf"|(?<=[\da-fA-F])'(?=[\da-fA-F][^'])|{CHARACTER}"
)
_BLANK = r"[^\S\n]*(?:/\*(?s:.*?)\*/[^\S\n]*)*"
_CODE = re.compile(rf"[^/\"'#]*(?:(?:{OPAQUE_TEXT}|/)[^/\"'#]*)*", re.ASCII)
_DIRECTIVE = re.compile(
    rf"#{_BLANK}(?P<keyword>\w*){_BLANK}"
    rf"(?P<rest>(?:<[^>\n]*>)?[^\n/\"']*(?:(?:{OPAQUE_TEXT}|/)[^\n/\"']*)*)",
    re.ASCII,
)
_LINE_START = re.compile(r"(?:.*\*/)?\s*", re.ASCII)
_COMMENT_OR_LITERAL = re.compile(rf"({COMMENT})|{STRING}|{CHARACTER}")
_DEFINITION = re.compile(rf"({NAME})(?:\(([^)]*)\))?(.*)", re.ASCII | re.DOTALL)
_HEADER_NAME = re.compile(r'<[^>]*>|"[^"]*"')


def split_directives(code: str) -> Iterator[tuple[int, int, str, str]]:
    """Yield the start, end, keyword and remaining text of each directive in spliced text."""
    if "%:" in code:
        code = re.sub(r"(?m)^([ \t]*)%:", r"\1# ", code)
    offset = 0
    while (skipped := _CODE.match(code, offset)) and (
        match := _DIRECTIVE.match(code, skipped.end())
    ):
        start = match.start()
        if code[start - 1] == "\n" or _LINE_START.fullmatch(
            code, code.rfind("\n", 0, start) + 1, start
        ):
            yield start, match.end(), match["keyword"], match["rest"]
        offset = match.end()


def without_comments(text: str) -> str:
    if "/" in text:
        text = _COMMENT_OR_LITERAL.sub(lambda match: " " if match[1] else match[0], text)
    return text.strip(" \t\f\v")


def split_header_name(text: str) -> tuple[str, str]:
    """Return the name and opening delimiter of an include; a computed one has no delimiter."""
    if match := _HEADER_NAME.match(text):
        return match[0][1:-1], text[0]
    return without_comments(text), ""


def split_definition(text: str) -> tuple[str, tuple[str, ...] | None, str]:
    """Return the name, parameters and body that follow `#define`. The name is "" if invalid."""
    match = _DEFINITION.match(without_comments(text))
    if not match:
        return "", None, ""
    name, parameters, body = match.groups()
    if parameters is None:
        return name, None, body.strip(" \t")
    return name, tuple(filter(None, "".join(parameters.split()).split(","))), body.strip(" \t")


def command_line_macro(define: str) -> Macro:
    """Return the macro of `-D NAME` or `-D NAME=VALUE`."""
    head, equals, value = define.partition("=")
    return Macro(*split_definition(f"{head} {value if equals else 1}"))


def branch_test(keyword: str, text: str) -> str:
    """Return the test of a conditional directive, as `#if` would spell it."""
    if not keyword.endswith("def"):
        return " ".join(without_comments(text).split())
    name = "".join(tokenize(text)[:1])
    return f"!defined({name})" if keyword.endswith("ndef") else f"defined({name})"
