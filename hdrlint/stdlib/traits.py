"""What C libraries have in common beyond their tables of names."""

from hdrlint.stdlib import SystemHeader

# Names that every hosted header brings along, on every platform.
UBIQUITOUS = frozenset({"size_t", "NULL", "std::size_t"})
# What an implementation with no operating system must still have.
FREESTANDING = frozenset(
    {"float.h", "iso646.h", "limits.h", "stdalign.h", "stdarg.h", "stdbool.h", "stddef.h",
     "stdint.h", "stdnoreturn.h"}
)  # fmt: skip
ONLY_MACROS = frozenset(
    {"assert.h", "cassert", "cfloat", "ciso646", "climits", "float.h", "iso646.h", "limits.h",
     "stdalign.h", "stdbool.h", "stdnoreturn.h", "version"}
)  # fmt: skip
# These have no guard: each include defines `assert` again, as `NDEBUG` then stands.
READ_ANEW = frozenset({"assert.h", "cassert"})
# Their functions are found by the types of their arguments, and some have namesakes in `std`.
NESTED_NAMESPACES = ("std::filesystem", "std::chrono")

_HOSTED_C = ("stddef.h", "stdio.h", "stdlib.h", "string.h", "time.h", "unistd.h", "wchar.h")
_BARE_CXX = ("cassert", "cerrno", "cfloat", "climits", "cstdarg", "cctype", "cstdint", "limits")


def is_hosted(header: SystemHeader) -> bool:
    """Whether a header brings along the C library's basics."""
    return header.name in _HOSTED_C or (header.family == "c++" and header.name not in _BARE_CXX)
