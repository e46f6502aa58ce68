"""What C libraries have in common beyond their tables of names."""

import re

from hdrlint.stdlib import StdlibName, SystemHeader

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
FIXED_WIDTH = ("stdint.h", "cstdint")
# <sys/types.h> has these on the BSDs, but no longer on Linux.
DEVICE_NUMBERS = frozenset({"major", "minor", "makedev"})
ASSERT, NO_ASSERTS = "assert", "NDEBUG"
# These come with the compiler, and read none of the C library's settings.
COMPILERS_OWN = FREESTANDING - {"limits.h", "stdint.h"}
# Before GCC 13, each source that includes it sets up `std::cout` ahead of its own constructors.
STARTS_STREAMS = "iostream"

# Macros that change what system headers declare. The first kind is read by the Windows SDK only.
WINDOWS_FEATURE_MACRO = re.compile(
    r"_?UNICODE|_WIN32_(?:WINNT|IE)|WINVER|NTDDI_VERSION|WIN32_(?:LEAN_AND_MEAN|NO_STATUS)"
    r"|VC_EXTRALEAN|NO(?:MINMAX|GDI|USER|CRYPT)|STRICT|INITGUID|COBJMACROS|SECURITY_WIN32"
    r"|_WINSOCK\w+"
)
FEATURE_MACRO = re.compile(
    rf"{WINDOWS_FEATURE_MACRO.pattern}|_{{1,2}}\w+_SOURCE\w*|_(?:FILE_OFFSET|TIME)_BITS|NDEBUG"
    r"|__STDC_(?:WANT_\w+|\w+_MACROS)|_REENTRANT|_THREAD_SAFE|_LARGE_FILES|__EXTENSIONS__"
    r"|_POSIX_PTHREAD_SEMANTICS|_USE_MATH_DEFINES|_CRT\w+|_SCL_\w+|FD_SETSIZE|__USE_\w+"
    r"|__APPLE_USE_\w+|_DARWIN_\w+|_GLIBCXX_\w+|_LIBCPP_\w+|_HAS_\w+|_ITERATOR_DEBUG_LEVEL"
    r"|_ENABLE_\w+|_SILENCE_\w+|__BSD_VISIBLE|_WANT_\w+|_KERNEL|_KMEMUSER"
)

# Macros that describe a standard library, and that any of its headers may define.
C_LIBRARY_PROBE = re.compile(
    r"__GLIBC\w*_|__\w+_PREREQ|__GNU_LIBRARY__|__(?:UCLIBC|BIONIC|NEWLIB)__|__MINGW\w+_VERSION\w*"
    r"|__USE_\w+|_(?:POSIX_C|POSIX|XOPEN|DEFAULT|BSD)_SOURCE|__\w+_VISIBLE|_BITS_\w+_H"
)
CXX_LIBRARY_PROBE = re.compile(
    r"__GLIBCXX__|_GLIBCXX_\w+|_LIBCPP_\w+|_MSVC_STL_\w+|_CPPLIB_VER|_HAS_\w+"
)

# Names that a library keeps for itself, such as `__off_t` and `__BEGIN_DECLS`.
OF_IMPLEMENTATION = re.compile(r"__(?!builtin_|atomic_|sync_|is_|has_|c11_)\w*[^_]")
# Those of them that a library sets for its users' sake as much as for its own.
WIDENING_MACRO = re.compile(
    r"_\w+_SOURCE\w*|_(?:FILE_OFFSET|TIME)_BITS|_USE_MATH_DEFINES|__STDC_\w+_MACROS|NOMINMAX|INITGUID"
)

# Members of the standard classes, which the table does not list, and that a macro may be called.
CXX_MEMBERS = frozenset(
    {"at", "back", "clear", "erase", "fail", "first", "flags", "front", "good", "insert", "length",
     "pointer", "reference", "release", "reset", "second", "type", "value", "what", "width"}
)  # fmt: skip

_HOSTED_C = ("stddef.h", "stdio.h", "stdlib.h", "string.h", "time.h", "unistd.h", "wchar.h")
_BARE_CXX = ("cassert", "cerrno", "cfloat", "climits", "cstdarg", "cctype", "cstdint", "limits")


def is_hosted(header: SystemHeader) -> bool:
    """Whether a header brings along the C library's basics."""
    return header.name in _HOSTED_C or (header.family == "c++" and header.name not in _BARE_CXX)


def is_for_windows(header: SystemHeader) -> bool:
    return header.platforms <= {"windows", "mingw"}


def global_overloads(function: str, known: StdlibName) -> tuple[str, ...]:
    """Return the headers that each add C++ overloads of a C function to the global namespace."""
    if function in ("abs", "div"):
        return "stdlib.h", "math.h"
    return ("math.h",) if known.kind == "function" and "math.h" in known.providers else ()
