"""Comments that speak to linters: hdrlint's own, IWYU pragmas and NOLINT."""

import re
from collections.abc import Iterator
from functools import cache

from hdrlint.preprocessor.directives import OPAQUE_TEXT
from hdrlint.preprocessor.lexer import Text, position_at
from hdrlint.preprocessor.records import Annotation

# Arguments are bounded, so that a search costs linear time.
_FORMS = {
    # A pragma starts its comment, but IWYU looks for `keep` and `export` anywhere in the line.
    "IWYU": r"(?:^|(?=/[/*] IWYU pragma: (?:keep|export)))"
    r"/[/*]\s*IWYU pragma:\s*(\w+)\b,?(.{0,1000}?)(?=\*/|$|/[/*] IWYU)",
    "hdrlint": r"hdrlint:\s*(ignore(?:-file)?)\s*\[([^\][]{0,1000})\]",
    "NOLINT": r"\bNOLINT(NEXTLINE|BEGIN|END|)\b(?:\(([^()]{0,1000})\))?",
}


@cache
def _opaque_text() -> re.Pattern[str]:
    return re.compile(OPAQUE_TEXT, re.ASCII)


def find_annotations(text: Text) -> Iterator[Annotation]:
    code = text.code
    tools = [tool for tool in _FORMS if tool in code]
    if not tools:
        return
    last_line = code.find("\n", max(map(code.rfind, tools)))
    for comment in _opaque_text().finditer(code):
        if 0 <= last_line < comment.start():
            return
        for tool in tools:
            if tool in comment[0] and comment[0][0] == "/":
                start = comment.start()
                alone = not code[code.rfind("\n", 0, start) + 1 : start].strip()
                for match in re.finditer(_FORMS[tool], comment[0], re.MULTILINE):
                    line = text.line(start + match.start())
                    argument = (match[2] or "").strip()
                    inside = position_at(start + 1)  # `start` would mean the token after it
                    yield Annotation(tool, match[1], argument, inside, line, alone)
