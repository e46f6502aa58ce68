"""The names of the C++ library, from the export lists of libc++'s `std` module."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from clang.cindex import Cursor, CursorKind, TranslationUnit

from hdrlint.stdlib import LibraryName
from tools.stdlib_table.catalogue import Catalogue
from tools.stdlib_table.platforms import GLIBC

LIBCXX = Path("/usr/lib/llvm-19/include/c++/v1")
_EXPORTS = Path("/usr/lib/llvm-19/share/libc++/v1/std")

# The lists also hold, commented out, the names that libc++ has yet to implement.
_EXPORT = re.compile(r'using (std::(?:\w+::)*(?:operator""\w+|\w+))(?: _LIBCPP\w+)?;?$', re.M)
_INLINE_NAMESPACE = re.compile(r"\b(\w*literals|__\w+)::")
_KINDS = {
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


def cxx_names(catalogue: Catalogue, c_names: dict[str, LibraryName]) -> dict[str, LibraryName]:
    homes = _exports(catalogue)
    kinds = {f"std::{name}": entry.kind for name, entry in c_names.items()}
    kinds |= _declared_kinds(catalogue)
    names = {}
    for name, headers in homes.items():
        kind = kinds.get(name) or _kind_by_spelling(name)
        if kind == "value" and _is_function_object(name):
            kind = "function"
        names[name] = LibraryName(kind, "iso", tuple(headers), ())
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


def _declared_kinds(catalogue: Catalogue) -> dict[str, str]:
    headers = [name for name in catalogue.of_family("c++") if (LIBCXX / name).is_file()]
    text = "".join(f"#include <{header}>\n" for header in headers)
    flags = ["-std=c++23", "-fexperimental-library", f"-isystem{LIBCXX}"]
    flags += GLIBC.flags(GLIBC.extensions)
    options = TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
    unit = TranslationUnit.from_source("all.cpp", flags, [("all.cpp", text)], options)
    return dict(_members(unit.cursor, ""))


def _members(scope: Cursor, prefix: str) -> Iterator[tuple[str, str]]:
    for cursor in scope.get_children():
        if cursor.kind == CursorKind.NAMESPACE:
            yield from _members(cursor, _INLINE_NAMESPACE.sub("", f"{prefix}{cursor.spelling}::"))
        elif cursor.kind == CursorKind.LINKAGE_SPEC:
            yield from _members(cursor, prefix)
        elif cursor.kind in _KINDS:
            yield prefix + cursor.spelling, _KINDS[cursor.kind]
        elif cursor.kind == CursorKind.UNEXPOSED_DECL:  # a variable template
            yield prefix + cursor.spelling, "value"


def _kind_by_spelling(name: str) -> str:
    """For the names that libc++ has yet to implement."""
    if name.endswith("_v"):
        return "value"
    return "function" if re.search(r"::(make_|get_|start_|views::\w+(?<!_t)$)", name) else "type"


def _is_function_object(name: str) -> bool:
    return name.startswith("std::ranges::") and not re.search(r"::(en|dis)able_", name)
