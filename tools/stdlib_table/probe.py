"""Parses a C library's headers with libclang, and tells which header declares what."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

import msgspec
from clang import cindex
from clang.cindex import Cursor, CursorKind, TranslationUnit

from tools.stdlib_table.platforms import Target

_TAGS = (CursorKind.STRUCT_DECL, CursorKind.UNION_DECL, CursorKind.ENUM_DECL)
_KINDS = {
    CursorKind.FUNCTION_DECL: "function",
    CursorKind.TYPEDEF_DECL: "type",
    CursorKind.VAR_DECL: "value",
    CursorKind.ENUM_CONSTANT_DECL: "value",
}
# Many BSD headers do not compile unless these come first.
_PRELUDE = ("sys/types.h", "sys/socket.h", "netinet/in.h")
_MAIN = "probe.c"

# The Python bindings lack this attribute, which Darwin uses, and raise when they meet it.
CursorKind.FLAG_ENUM_ATTR = CursorKind(437)


class Probe(msgspec.Struct, frozen=True):
    """What a target declares once `header` is included. Files go by their include names."""

    target: Target
    header: str
    includes: dict[str, set[str]]
    declarations: dict[str, dict[str, str]]  # file -> name -> kind, "alias" or "flag"

    def depths(self, follows: Callable[[str], bool]) -> dict[str, int]:
        """How many includes away each file is, by way of those that it `follows`."""
        depths = {self.header: 0}
        queue = [self.header]
        for file in queue:
            for included in sorted(self.includes.get(file, ())):
                if included not in depths and follows(included):
                    depths[included] = depths[file] + 1
                    queue.append(included)
        return depths


def probe(target: Target, header: str) -> Probe:
    flags = ["-std=gnu2x", *target.flags(target.extensions)]
    unit = _parse([header], flags)
    if any(problem.severity >= problem.Error for problem in unit.diagnostics):
        unit = _parse([*filter(target.has, _PRELUDE), header], flags)
    includes: dict[str, set[str]] = defaultdict(set)
    declarations: dict[str, dict[str, str]] = defaultdict(dict)
    for cursor in unit.cursor.get_children():
        if cursor.kind == CursorKind.MACRO_INSTANTIATION or not (file := cursor.location.file):
            continue
        name = _include_name(file.name, target)
        if cursor.kind == CursorKind.INCLUSION_DIRECTIVE:
            includes[name].add(cursor.spelling)
        else:
            declarations[name].update(_declared(cursor))
    return Probe(target, header, dict(includes), dict(declarations))


def strict_names(target: Target, headers: Iterable[str], features: str) -> set[str]:
    """The names that `headers` declare when only `features` are asked for."""
    unit = _parse(filter(target.has, headers), ["-std=c2x", *target.flags(features)])
    return {name for cursor in unit.cursor.get_children() for name, _ in _declared(cursor)}


def _parse(headers: Iterable[str], flags: list[str]) -> TranslationUnit:
    text = "".join(f"#include <{header}>\n" for header in headers)
    options = (
        TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        | TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
    )
    return TranslationUnit.from_source(_MAIN, flags, [(_MAIN, text)], options)


@cache
def _include_name(path: str, target: Target) -> str:
    for folder in target.folders:
        path = path.removeprefix(f"{folder}/")
    return path


def _declared(cursor: Cursor) -> Iterator[tuple[str, str]]:
    kind = cursor.kind
    if kind == CursorKind.MACRO_DEFINITION:
        yield cursor.spelling, _macro_kind(cursor)
    elif kind in _KINDS:
        yield cursor.spelling, _KINDS[kind]
    elif kind in _TAGS and cursor.is_definition():
        if _has_tag(cursor):
            yield f"struct {cursor.spelling}", "type"
        for member in cursor.get_children():
            yield from _declared(member)


def _has_tag(cursor: Cursor) -> bool:
    """libclang spells the struct of `typedef struct {...} div_t` as `div_t` too."""
    return bool(cursor.spelling.isidentifier() and " " in cursor.type.spelling)


def _macro_kind(cursor: Cursor) -> str:
    if cindex.conf.lib.clang_Cursor_isMacroFunctionLike(cursor):
        return "function"
    extent = cursor.extent
    is_empty = extent.end.offset - extent.start.offset == len(cursor.spelling)
    return "flag" if is_empty else "alias"
