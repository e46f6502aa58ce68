"""The names of the C++ library, from the export lists of libc++'s `std` module."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from clang.cindex import Cursor, CursorKind, TranslationUnit

from hdrlint.stdlib import StdlibName
from tools.stdlib_table.catalogue import Catalogue
from tools.stdlib_table.platforms import GLIBC

LIBCXX = Path("/usr/lib/llvm-19/include/c++/v1")
_EXPORTS = Path("/usr/lib/llvm-19/share/libc++/v1/std")

# The lists also hold, commented out, the names that libc++ has yet to implement.
_EXPORT = re.compile(r'using (std::(?:\w+::)*(?:operator""\w+|\w+))(?: _LIBCPP\w+)?;?$', re.M)
_INLINE_NAMESPACE = re.compile(r"\b(\w*literals|__\w+)::")
_UNIMPLEMENTED_FUNCTION = re.compile(
    r"::(make_|get_|start_|fold_|shift_|views::|(assoc|comp|cyl|sph)_|ellint|beta|expint|laguerre"
    r"|legendre|riemann|(iota|parse|from_stream|clock_cast|\w*flush\w*|is_\w+_(member|class))$)"
)
_KINDS = {
    CursorKind.UNEXPOSED_DECL: "value",  # a variable template
    CursorKind.FUNCTION_DECL: "function",
    CursorKind.FUNCTION_TEMPLATE: "function",
    CursorKind.VAR_DECL: "value",
    CursorKind.CLASS_DECL: "type",
    CursorKind.CLASS_TEMPLATE: "type",
    CursorKind.CONCEPT_DECL: "type",
    CursorKind.ENUM_DECL: "type",
    CursorKind.STRUCT_DECL: "type",
    CursorKind.TYPE_ALIAS_DECL: "type",
    CursorKind.TYPE_ALIAS_TEMPLATE_DECL: "type",
    CursorKind.TYPEDEF_DECL: "type",
}


def cxx_names(catalogue: Catalogue, c_names: dict[str, StdlibName]) -> dict[str, StdlibName]:
    homes = _exports(catalogue)
    kinds = {f"std::{name}": entry.kind for name, entry in c_names.items()}
    for name, cursor in _members(_parse_library(catalogue).cursor, ""):
        kinds[name] = _KINDS[cursor.kind]
        for enumerator in _enumerators(name, cursor) if name in homes else ():
            homes[enumerator] = homes[name]
            kinds[enumerator] = "value"
    names = {}
    for name, headers in homes.items():
        kind = kinds.get(name) or _kind_by_spelling(name)
        if kind == "value" and _is_function_object(name):
            kind = "function"
        names[name] = StdlibName(kind, "iso", tuple(headers), ())
        if name.startswith("std::ranges::views::"):
            names[name.replace("ranges::", "")] = names[name]
    return names


def _exports(catalogue: Catalogue) -> dict[str, list[str]]:
    homes: dict[str, list[str]] = defaultdict(list)
    for path in sorted(_EXPORTS.glob("*.inc")):
        if path.stem in catalogue.headers:
            for name in dict.fromkeys(_EXPORT.findall(path.read_text(encoding="utf-8"))):
                homes[_INLINE_NAMESPACE.sub("", name)].append(path.stem)
    return homes


def _parse_library(catalogue: Catalogue) -> TranslationUnit:
    headers = [name for name in catalogue.of_family("c++") if (LIBCXX / name).is_file()]
    text = "".join(f"#include <{header}>\n" for header in headers)
    flags = ["-std=c++26", "-fexperimental-library", f"-isystem{LIBCXX}"]
    flags += ["-D_LIBCPP_ENABLE_CXX26_REMOVED_CODECVT", "-D_LIBCPP_ENABLE_CXX26_REMOVED_STRSTREAM"]
    flags += GLIBC.flags(GLIBC.extensions)
    options = TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
    return TranslationUnit.from_source("all.cpp", flags, [("all.cpp", text)], options)


def _members(scope: Cursor, prefix: str) -> Iterator[tuple[str, Cursor]]:
    for cursor in scope.get_children():
        if cursor.kind == CursorKind.NAMESPACE:
            yield from _members(cursor, _INLINE_NAMESPACE.sub("", f"{prefix}{cursor.spelling}::"))
        elif cursor.kind == CursorKind.LINKAGE_SPEC:
            yield from _members(cursor, prefix)
        elif cursor.kind in _KINDS and cursor.semantic_parent.kind == CursorKind.NAMESPACE:
            yield prefix + cursor.spelling, cursor


def _enumerators(name: str, cursor: Cursor) -> Iterator[str]:
    """What an unscoped enumeration adds to its namespace. The export lists leave these out."""
    if cursor.kind != CursorKind.ENUM_DECL or cursor.is_scoped_enum():
        return
    for member in cursor.get_children():
        if member.kind == CursorKind.ENUM_CONSTANT_DECL and not member.spelling.startswith("_"):
            yield f"{name.rpartition('::')[0]}::{member.spelling}"


def _kind_by_spelling(name: str) -> str:
    """For the names that libc++ has yet to implement."""
    if re.search(r"_v$|_size$|::sorted_[a-z]+$", name):
        return "value"
    return "function" if _UNIMPLEMENTED_FUNCTION.search(name) else "type"


def _is_function_object(name: str) -> bool:
    return name.startswith("std::ranges::") and not re.search(r"::(en|dis)able_", name)
