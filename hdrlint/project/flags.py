"""The compiler flags that decide how a file is preprocessed."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from msgspec import Struct

from hdrlint.base import disk
from hdrlint.base.errors import UserError

_LAUNCHERS = frozenset({"ccache", "sccache", "distcc", "icecc", "buildcache"})
_MSVC_DRIVER = re.compile(r"(?:cl|icl|clang-cl|icx-cl)(?:-[\d.]+)?")

# Longer spellings come before their prefixes.
_GNU_OPTIONS = {
    "-iquote": "quote", "-isystem": "system", "-cxx-isystem": "system", "-idirafter": "after",
    "-include-pch": "", "-include": "forced", "-imacros": "macros", "-isysroot": "sysroot",
    "-finput-charset=": "encoding", "-std=": "std", "-iframework": "framework",
    "-I": "include", "-F": "framework", "-D": "define", "-U": "undefine", "-x": "language",
    "-o": "", "-MF": "", "-MT": "", "-MQ": "", "-Xlinker": "", "-Xassembler": "",
}  # fmt: skip
# These take `=VALUE`, or the next argument.
_LONG_OPTIONS = {
    "--include-directory": "include", "--include-directory-after": "after", "--include": "forced",
    "--imacros": "macros", "--define-macro": "define", "--undefine-macro": "undefine",
    "--language": "language", "--std": "std", "--sysroot": "sysroot",
}  # fmt: skip
_MSVC_OPTIONS = {
    prefix + name: meaning
    for prefix in "/-"
    for name, meaning in {
        "external:I": "system", "imsvc": "system", "std:": "std", "FI": "forced", "I": "include",
        "D": "define", "U": "undefine",
    }.items()
}  # fmt: skip
_GNU_OPTION = re.compile("|".join(_GNU_OPTIONS))
_MSVC_OPTION = re.compile("|".join(_MSVC_OPTIONS))
_DRAFT_YEARS = {"0x": 11, "1x": 11, "1y": 14, "1z": 17, "2a": 20, "2b": 23, "2c": 26, "2x": 23,
                "2y": 29, "9x": 99, "latest": 26}  # fmt: skip


class Flags(Struct, frozen=True, cache_hash=True):
    quote_dirs: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()  # -I, -isystem and -idirafter, in search order
    framework_dirs: tuple[str, ...] = ()
    forced: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE
    undefines: tuple[str, ...] = ()
    std: str = ""
    language: str = ""
    encoding: str = ""
    msvc: bool = False
    freestanding: bool = False

    def overridden_by(self, user: "Flags") -> "Flags":
        undefined = set(user.undefines)
        kept = tuple(d for d in self.defines if d.partition("=")[0] not in undefined)
        return Flags(
            user.quote_dirs + self.quote_dirs,
            user.include_dirs + self.include_dirs,
            self.framework_dirs,
            self.forced,
            kept + user.defines,
            self.undefines + user.undefines,
            user.std or self.std,
            self.language,
            self.encoding,
            self.msvc,
            self.freestanding,
        )


def parse_standard(std: str) -> tuple[bool, int] | None:
    """Return whether a `-std=` value names C++, and its year: `gnu++17` gives (True, 2017)."""
    match = re.fullmatch(r"(?:c|gnu|iso9899:(?:19|20))(\+\+)?(\d[\da-z]|latest)\d*", std)
    if not match or not (match[2].isdigit() or match[2] in _DRAFT_YEARS):
        return None
    year = _DRAFT_YEARS.get(match[2]) or int(match[2])
    return bool(match[1]), year + (1900 if year > 80 else 2000)


def check_standard(std: str) -> None:
    if std and not parse_standard(std):
        raise UserError(f"unknown standard `{std}`; write it like c11 or c++17")


def without_launcher(command: Sequence[str]) -> Sequence[str]:
    while command and _program(command[0]) in _LAUNCHERS:
        command = command[1:]
    return command


def is_msvc(command: Sequence[str]) -> bool:
    driver = "".join(without_launcher(command)[:1])
    return bool(_MSVC_DRIVER.fullmatch(_program(driver))) or "--driver-mode=cl" in command


def parse_flags(arguments: Sequence[str], directory: str, msvc: bool = False) -> Flags:
    values: dict[str, list[str]] = defaultdict(list)
    for meaning, value in read_options(arguments, msvc):
        values[meaning].append(value)
    sysroot = "".join(values["sysroot"][-1:])

    def folders(*meanings: str) -> tuple[str, ...]:
        named = [value for meaning in meanings for value in values[meaning]]
        rooted = (sysroot + name[1:] if name.startswith("=") else name for name in named)
        return tuple(dict.fromkeys(absolute(name, directory) for name in rooted))

    def forced(name: str) -> str:
        here = absolute(name, directory)
        return here if disk.is_file(here) else name

    # To GCC and Clang a system folder keeps its late place, even if `-I` names it too.
    system = folders("system", "after")
    late = set() if msvc else set(system)
    early = [folder for folder in folders("include") if folder not in late]
    return Flags(
        quote_dirs=tuple(folder for folder in folders("quote") if folder not in late),
        include_dirs=tuple(dict.fromkeys([*early, *system])),
        framework_dirs=folders("framework"),
        forced=tuple(map(forced, values["macros"] + values["forced"])),
        defines=tuple(values["define"]),
        undefines=tuple(values["undefine"]),
        std="".join(values["std"][-1:]),
        language="c++" if "/TP" in arguments else "".join(values["language"][-1:]),
        encoding="".join(values["encoding"][-1:]),
        msvc=msvc,
        freestanding="-nostdinc" in arguments or "-ffreestanding" in arguments,
    )


def absolute(path: str, directory: str) -> str:
    joined = os.path.join(directory, path.replace("\\", "/"))
    return os.path.normpath(joined.replace("\0", "\ufffd"))  # `os` raises on a NUL


def _program(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def read_options(arguments: Sequence[str], msvc: bool) -> Iterator[tuple[str, str]]:
    """Yield the meaning and value of each option, whether written `-Ifoo` or `-I foo`."""
    if not msvc:
        return _gnu_options(_unwrapped(arguments))
    return chain(_msvc_options(arguments), _gnu_options(_for_clang(arguments)))


def _gnu_options(rest: Iterator[str]) -> Iterator[tuple[str, str]]:
    for argument in rest:
        if match := _GNU_OPTION.match(argument):
            yield _GNU_OPTIONS[match[0]], argument[match.end() :] or next(rest, "")
        elif argument.startswith("--"):
            name, equals, value = argument.partition("=")
            if name in _LONG_OPTIONS:
                yield _LONG_OPTIONS[name], value if equals else next(rest, "")


def _msvc_options(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    rest = iter(arguments)
    for argument in rest:
        if argument == "-Xclang":
            next(rest, "")
        elif match := _MSVC_OPTION.match(argument):
            yield _MSVC_OPTIONS[match[0]], argument[match.end() :] or next(rest, "")


def _unwrapped(arguments: Sequence[str]) -> Iterator[str]:
    """Yield the arguments, with those that the driver hands to the preprocessor in place."""
    for argument in arguments:
        if argument.startswith("-Wp,"):
            yield from argument.split(",")[1:]
        elif argument not in ("-Xclang", "-Xpreprocessor"):
            yield argument


def _for_clang(arguments: Sequence[str]) -> Iterator[str]:
    """Yield the GNU-style arguments that `clang-cl` passes on."""
    for previous, argument in pairwise(["", *arguments]):
        if previous == "-Xclang":
            yield argument
        elif argument.startswith(("/clang:", "-clang:")):
            yield argument.partition(":")[2]
