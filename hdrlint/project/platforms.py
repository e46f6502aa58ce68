"""Operating systems: how paths name them, and how the preprocessor detects them."""

import re
from collections.abc import Mapping
from typing import Literal

Target = Literal["linux", "macos", "windows", "mingw", "freebsd", "netbsd", "openbsd"]
FREESTANDING = "freestanding"  # a target too, but no system: it has no test and no C library
DEFAULT_TARGETS: tuple[Target, ...] = ("linux", "macos", "windows")

# The first macro of a system is defined wherever any of the others is. Systems exclude each other.
SYSTEM_MACROS: Mapping[str, tuple[str, ...]] = {
    "windows": ("_WIN32", "_WIN64", "WIN32", "WIN64", "__WIN32__", "_MSC_VER", "_WIN32_WCE",
                "__MINGW32__", "__MINGW64__"),
    "linux": ("__linux__", "__linux", "linux", "__gnu_linux__", "__ANDROID__"),
    "macos": ("__APPLE__", "__APPLE_CC__"),
    "freebsd": ("__FreeBSD__",),
    "netbsd": ("__NetBSD__",),
    "openbsd": ("__OpenBSD__",),
    "dragonfly": ("__DragonFly__",),
    "hpux": ("__hpux",),
    "irix": ("__sgi",),
    "os2": ("__OS2__",),
    "vms": ("__VMS",),
    "amiga": ("__AMIGA__",),
    "vxworks": ("__VXWORKS__",),
    "plan9": ("__PLAN9__",),
    "solaris": ("__sun", "__sun__"),
    "aix": ("_AIX", "__PASE__"),
    "zos": ("__MVS__",),
    "haiku": ("__HAIKU__",),
    "qnx": ("__QNX__", "__QNXNTO__"),
    "hurd": ("__GNU__",),
    "cygwin": ("__CYGWIN__", "__MSYS__"),
    "fuchsia": ("__Fuchsia__",),
    "emscripten": ("__EMSCRIPTEN__",),
}  # fmt: skip

_WORDS = {
    "windows": "win win32 win64 windows w32 msvc mingw wince uwp winrt winapi iocp",
    "linux": "linux android epoll inotify procfs futex",
    "macos": "mac macos macosx osx darwin apple ios cocoa fsevents",
    "freebsd": "freebsd",
    "netbsd": "netbsd",
    "openbsd": "openbsd",
    "dragonfly": "dragonfly dragonflybsd",
    "hpux": "hpux",
    "irix": "irix",
    "os2": "os2",
    "vms": "vms openvms",
    "amiga": "amiga amigaos",
    "vxworks": "vxworks",
    "plan9": "plan9",
    "solaris": "solaris sunos illumos",
    "aix": "aix ibmi os400",
    "zos": "os390 zos",
    "haiku": "haiku",
    "qnx": "qnx",
    "hurd": "hurd",
    "cygwin": "cygwin",
    "fuchsia": "fuchsia",
    "emscripten": "emscripten",
    "unix": "unix posix bsd kqueue pthread pthreads elf",
}
_PORT_FOLDERS = frozenset({"arch", "board", "bsp", "cpu", "platform", "port", "soc", "target"})
PLATFORMS = tuple(_WORDS)
PATH_WORDS = {word: platform for platform, words in _WORDS.items() for word in words.split()}
_PATH_WORD = re.compile("[A-Z]?[a-z]+[0-9]*|[A-Z]+[0-9]*")


def platform_of(relative_path: str, words: Mapping[str, str]) -> str:
    """Return the platform that the last platform word in a path names, or ""."""
    for word in reversed(_PATH_WORD.findall(relative_path)):
        if platform := words.get(word.lower()):
            return platform
    return ""


def are_ports(one: str, other: str) -> bool:
    """Whether two paths lie in siblings of which a build takes one: `arch/arm`, `arch/x86`."""
    ours, theirs = one.split("/")[:-1], other.split("/")[:-1]
    fork = next(
        (n for n, pair in enumerate(zip(ours, theirs, strict=False)) if len(set(pair)) > 1), 0
    )
    return fork > 0 and ours[fork - 1].lower().removesuffix("s") in _PORT_FOLDERS


def platform_test(platform: str) -> str:
    """Return the `#if` expression that holds on a platform or target."""
    if platform == "unix":
        return "!defined(_WIN32)"
    if platform == "mingw":
        return "defined(__MINGW32__)"
    return f"defined({SYSTEM_MACROS[platform][0]})"
