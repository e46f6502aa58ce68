"""What system headers do besides declaring their own names."""

import re

from hdrlint import stdlib
from hdrlint.graph.model import Node
from hdrlint.project.conventions import asks_if_exists
from hdrlint.scanner.records import Form, Use
from hdrlint.sema.requirements import Requirement
from hdrlint.stdlib import StdlibName
from hdrlint.stdlib.traits import COMPILERS_OWN, OF_IMPLEMENTATION, is_for_windows

# Macros that a test may have from some system header, though the table does not say which.
_HEADER_FEATURE = re.compile(
    r"__cpp_lib_\w+|__WORDSIZE|_POSIX_(?!C_SOURCE|SOURCE)\w+|_{0,2}(?:BYTE_ORDER|(?:BIG|LITTLE)_ENDIAN)"
    r"|__(?:Free|Net)BSD_[Vv]ersion_*"
)
# On the BSDs, many system headers compile only after these.
_PREREQUISITES = frozenset({"sys/types.h", "sys/param.h", "sys/socket.h", "netinet/in.h"})
# In every C library these declare little but their own names, and a few basic types.
_SELF_CONTAINED = frozenset(
    {"assert.h", "ctype.h", "errno.h", "fenv.h", "float.h", "iso646.h", "limits.h", "locale.h",
     "setjmp.h", "stdalign.h", "stdarg.h", "stdbool.h", "stddef.h", "stdint.h"}
)  # fmt: skip
# What some libraries build their standard headers on.
_BEHIND_STANDARD = frozenset(
    {"endian.h", "pthread.h", "sched.h", "sys/resource.h", "sys/select.h", "sys/stat.h",
     "sys/time.h", "sys/types.h", "sys/wait.h", "unistd.h"}
)  # fmt: skip
_ASKS_FOR_PLATFORM = re.compile(r"\(?(?:defined ?\(? ?)?(?!__cplusplus|__has_|__STDC)_[_A-Z]")
_BASIC_TYPES = "sys/types.h"  # any other header of POSIX has them too
_OF_TYPES = frozenset(
    {"inttypes.h", "setjmp.h", "signal.h", "stdarg.h", "stdbool.h", "stddef.h", "stdint.h",
     "stdio.h", "time.h", "wchar.h"}
)  # fmt: skip


def may_bring(header: Node, requirement: Requirement) -> bool:
    """Whether a system header might declare a name by accident. No C header has `std::` names."""
    system = header.system
    if _is_self_contained(header):
        return requirement.symbol.endswith(("_t", "NULL")) or bool(
            requirement.stdlib_name and requirement.stdlib_name.origin != "iso"
        )
    return not (system and system.family != "c++" and requirement.symbol.startswith("std::"))


def may_define(header: Node, macro: StdlibName) -> bool:
    """Whether a system header might define another's macro. A standard one brings no sockets."""
    if header.system and header.system.family in ("c", "c++"):
        owners = filter(None, map(stdlib.header, macro.providers))
        if not any(each.family == "c" or each.name in _BEHIND_STANDARD for each in owners):
            return False
    return not _is_self_contained(header)


def _is_self_contained(header: Node) -> bool:
    system = header.system
    return system is not None and not _SELF_CONTAINED.isdisjoint((system.name, system.twin))


def may_explain(header: Node, use: Use) -> bool:
    """Whether a name that the table lacks may still be a system header's."""
    is_cxx = header.system is not None and header.system.family == "c++"
    if use.form is not Form.TEST:
        is_reserved = is_of_library(header) and OF_IMPLEMENTATION.fullmatch(use.name)
        return bool(is_reserved) or (is_cxx and use.name.startswith("std::"))
    if use.name.startswith("__cpp") and not is_cxx:
        return False
    return bool(_HEADER_FEATURE.fullmatch(use.name))


def is_of_library(node: Node) -> bool:
    """Whether a header is the standard library's or the system's, and not the compiler's."""
    return node.system is not None and node.name not in COMPILERS_OWN


def is_prerequisite(first: Node, second: Node) -> bool:
    system = second.system
    if first.name not in _PREREQUISITES or system is None or second.name in _PREREQUISITES:
        return False
    return system.family == "system" and any(name.endswith("bsd") for name in system.platforms)


def keeps_lead(first: Node, second: Node) -> bool:
    """Whether a platform's header may mind coming before another, if it followed that one.

    <net/if.h> needs <sys/socket.h> on many systems, and <windows.h> must follow <winsock2.h>.
    """
    one, other = first.system, second.system
    if one is None or other is None or one.family not in ("posix", "system"):
        return False
    return is_for_windows(one) == is_for_windows(other) and bool(one.platforms & other.platforms)


def may_prepare(first: Node, unknown: Node) -> bool:
    """Whether an opaque header might need another first, as <jpeglib.h> does <stdio.h>."""
    if first is unknown or not unknown.name.endswith(".h"):
        return False  # by custom, a C++ library's headers stand alone
    if first.system is None or first.system.family in ("posix", "system"):
        return first.name != _BASIC_TYPES
    name = first.system.twin if first.system.family == "c++" else first.name
    # A library may leave types to its users, but not functions. A project's header may leave both.
    is_quoted = any(edge.include.delimiter == '"' for edge in unknown.includers)
    if is_quoted:
        return bool(name)
    if is_of_platform(unknown):
        return False
    return name == "stdio.h" if is_optional(unknown) else name in _OF_TYPES


def is_of_platform(unknown: Node) -> bool:
    """Whether a header is only included for some system, compiler or processor."""
    return all(
        edge.include.delimiter == "<" and any(map(_ASKS_FOR_PLATFORM.match, edge.condition))
        for edge in unknown.includers
    )


def is_optional(unknown: Node) -> bool:
    """Whether the project asks if a header exists, as it would for one of some platform's."""
    return all(
        any(
            asks_if_exists(test, unknown.name) or "__has_include" in test for test in edge.condition
        )
        for edge in unknown.includers
    )
