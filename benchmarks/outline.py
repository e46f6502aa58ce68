"""Guesses from a header's text what it declares."""

import re

from benchmarks.source import Source

_NOT_NAMES = re.compile(
    r"void|bool|char|short|int|long|float|double|unsigned|const|final|override|noexcept|default"
    r"|delete|sizeof|alignas|decltype|static_assert|operator|enum|struct|union|true|false|nullptr"
    r"|inline|static|constexpr|typename|class|auto|return|if|__attribute__|[A-Z]"
)
_OPEN_SCOPE = re.compile(r'(\bnamespace\b[\w\s:]*|\bextern\s*""\s*|\benum\b[\w\s:]*)$')
_BRACKETED_NAME = re.compile(r"\(\s*\*?\s*(\w+)\s*\)(?=\s*\()")  # int (*name)(void)
_DECLARED = re.compile(r"(?<![\w:])([A-Za-z_]\w*)\s*(?=[(;=\[,{]|:[^:])")
_LAST_ENUMERATOR = re.compile(r",\s*([A-Za-z_]\w*)\s*\}")
_MEMBER_BODY = re.compile(r"(\w+)(?:<[^;{}()]*>)?::(?:~?\w+|operator[^(]+)\s*\(\)[^;{}]*\{")


def declared_names(source: Source) -> set[str]:
    macros = {define.words[0] for define in source.defines}
    outline = re.sub(r"\bnamespace\b[\w\s:]*|\btemplate\s*<[^;{]*?>", "", _outline(source))
    names = _DECLARED.findall(outline) + _LAST_ENUMERATOR.findall(outline)
    return macros | {name for name in names if not _NOT_NAMES.fullmatch(name)}


def classes_with_bodies(source: Source) -> set[str]:
    """Classes that are defined elsewhere and have member functions defined here."""
    return set(_MEMBER_BODY.findall(_outline(source))) - declared_names(source)


def _outline(source: Source) -> str:
    """The code at namespace scope: bodies and parameter lists are emptied."""
    pieces = re.split(r"([(){}])", _BRACKETED_NAME.sub(r" \1", source.code))
    kept = [pieces[0]]
    hidden_depth = 0
    for bracket, text in zip(pieces[1::2], pieces[2::2], strict=True):
        if bracket in ")}":
            hidden_depth = max(hidden_depth - 1, 0)
        elif hidden_depth:
            hidden_depth += 1
        elif bracket == "(" or not _OPEN_SCOPE.search(kept[-1]):
            kept.append(bracket)
            hidden_depth = 1
        if not hidden_depth:
            kept.append(bracket + text)
    return "".join(kept)
