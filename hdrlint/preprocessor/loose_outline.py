"""The includes in a text that cannot be read as C: assembler, a grammar, a template, a script.

    %{
    #include "ast.h"      // is read, for sure
    #ifdef TRACE
    #include "trace.h"    // may be read
    #endif
    echo '#include "gen.h"' > out.c  // so may this

No test is understood here. An include counts as sure only at the start of a line, outside every
`#if` and comment. Any other gets a made-up condition of its own, which implies nothing.
"""

import re

from hdrlint.base.packing import pack
from hdrlint.preprocessor.conditions import ALWAYS
from hdrlint.preprocessor.lexer import position_at
from hdrlint.preprocessor.records import CodeSpan, Include, Layout, Outline

_UNREAD = "__hdrlint_unread"
# The preprocessor's own, then SWIG's and an assembler's, then Cython's and Zig's.
_KEYWORD = r"[#%.][ \t]{0,80}(?:include(?:_next)?|import)|extern from|@cInclude\("
_OPERAND = r"""\\?(?P<delimiter>[<"])(?P<name>[^\s<>"]{0,400}[^\s<>"\\])\\?[>"]"""
_STRUCTURE = re.compile(
    rf"(?:{_KEYWORD})[ \t]{{0,80}}{_OPERAND}|#include (?P<macro>[A-Z][A-Z\d_]*)\n"
    r"|#[ \t]{0,80}(?P<group>if|endif)|(?P<comment>/\*|\*/)"
)
# A search that starts with fixed text is far quicker, and rules out nearly all files.
_HINTS = [
    re.compile(word + r'(?:_next|\()?[ \t]{0,80}(?:\\?[<"]|[A-Z][A-Z\d_]*\n)')
    for word in ("nclude", "import", "extern from")
]
# What may stand above the includes without using any: comments, and the `%` lines of a grammar.
_PREAMBLE = re.compile(r"(?:\s+|/\*(?s:.*?)\*/|(?://|%|#[ \t]*(?:include|pragma once)).*)*")


def loose_outline(text: str, includes: tuple[Include, ...]) -> Outline:
    """Return an outline with nothing in it but includes, and the place where code begins."""
    preamble = _PREAMBLE.match(text)
    start = preamble.end() if preamble else 0
    line = text.count("\n", 0, start) + 1
    return Outline(
        includes=includes,
        packed_layout=pack(Layout(code_spans=(CodeSpan(start, len(text), ALWAYS, line),))),
        code_line=line,
        looks_like_cxx="std::" in text or "namespace std" in text,
        size=len(text),
    )


def loose_includes(text: str) -> tuple[Include, ...]:
    if not any(hint.search(text) for hint in _HINTS):
        return ()
    includes: list[Include] = []
    depth, in_comment, line, counted = 0, False, 1, 0
    for match in _STRUCTURE.finditer(text):
        start = match.start()
        if match["comment"]:
            in_comment = match["comment"] == "/*"
        elif match["group"]:
            depth = depth + 1 if match["group"] == "if" else max(depth - 1, 0)
        else:
            line, counted = line + text.count("\n", counted, start), start
            is_sure = not (depth or in_comment) and text[start - 1 : start + 1] in ("\n#", "")
            condition = ALWAYS if is_sure else (f"{_UNREAD}_{len(includes)}",)
            name, delimiter = match["name"] or match["macro"], match["delimiter"] or ""
            includes.append(Include(position_at(start), line, line, condition, name, delimiter))
    return tuple(includes)
