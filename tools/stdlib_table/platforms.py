"""The C libraries that are read, from the header trees inside the ziglang wheel."""

from pathlib import Path

import msgspec
import ziglang

_LIB = Path(ziglang.__file__).parent / "lib"
COMPILER_HEADERS = _LIB / "include"


class Target(msgspec.Struct, frozen=True):
    """One C library on one processor."""

    library: str
    platform: str
    triple: str
    trees: str
    defines: str = ""  # what Zig's driver would set to choose the library's version
    extensions: str = ""  # what makes the library declare all that it has

    @property
    def folders(self) -> list[Path]:
        return [COMPILER_HEADERS, *(_LIB / "libc/include" / tree for tree in self.trees.split())]

    def has(self, header: str) -> bool:
        return any((folder / header).is_file() for folder in self.folders)

    def flags(self, features: str) -> list[str]:
        return [
            f"--target={self.triple}",
            "-nostdinc",
            "-ferror-limit=0",
            *(f"-isystem{folder}" for folder in self.folders),
            *(f"-D{macro}" for macro in f"{self.defines} {features}".split()),
        ]


def _glibc(processor: str, tree: str) -> Target:
    trees = f"{tree}-linux-gnu generic-glibc {tree}-linux-any any-linux-any"
    triple = f"{processor}-linux-gnu"
    return Target("glibc", "linux", triple, trees, "__GLIBC_MINOR__=43", "_GNU_SOURCE")


def _darwin(processor: str) -> Target:
    triple = f"{processor}-apple-macos14"
    return Target("darwin", "macos", triple, "any-darwin-any", "", "_XOPEN_SOURCE _DARWIN_C_SOURCE")


def _bsd(name: str, defines: str = "") -> Target:
    trees = f"x86_64-{name}-none generic-{name}"
    return Target(name, name, f"x86_64-unknown-{name}", trees, defines)


GLIBC = _glibc("x86_64", "x86")
MUSL = Target(
    "musl",
    "linux",
    "x86_64-linux-musl",
    "x86_64-linux-musl generic-musl x86-linux-any any-linux-any",
    extensions="_GNU_SOURCE",
)
DARWIN = _darwin("arm64")
FREEBSD = _bsd("freebsd", "__FreeBSD_version=1500000")
MINGW = Target(
    "mingw",
    "mingw",
    "x86_64-windows-gnu",
    "any-windows-any",
    "__MSVCRT_VERSION__=0xE00 _WIN32_WINNT=0x0a00",
    "_USE_MATH_DEFINES _CRT_RAND_S WIN32_LEAN_AND_MEAN",
)

# In order of authority, where they disagree about a name.
TARGETS = (
    GLIBC,
    _glibc("aarch64", "aarch64"),
    MUSL,
    DARWIN,
    _darwin("x86_64"),
    FREEBSD,
    _bsd("netbsd", "__NetBSD_Version__=1001000000"),
    _bsd("openbsd", "___OpenBSD=202510"),
    MINGW,
)
