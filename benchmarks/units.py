"""Gives every source and header a compile command, from the database or borrowed from it."""

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from benchmarks.projects import Language

SOURCE_LANGUAGES: dict[str, Language] = {".c": "c", ".cc": "c++", ".cpp": "c++", ".cxx": "c++"}
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx")
FRAGMENT_SUFFIXES = (".inc", ".inl", ".ipp", ".tpp", ".def")

# Warnings, optimisation, debug information and outputs are left to whoever runs the command.
KEPT_FLAGS = ("-D", "-U", "-std=", "-f", "-m", "-pthread")
PATH_FLAGS = ("-I", "-isystem", "-iquote", "-idirafter", "-include")


class Unit(Struct, frozen=True):
    """A file and how to compile it. Paths are relative, so it holds for any copy of the tree."""

    path: str
    language: Language
    flags: tuple[str, ...] = ()
    in_database: bool = False

    @property
    def is_header(self) -> bool:
        return self.path.endswith(HEADER_SUFFIXES)

    @property
    def arguments(self) -> list[str]:
        """Everything but the file's name."""
        return ["-x", self.language, *self.flags]

    @property
    def include_folders(self) -> list[str]:
        pairs = zip(self.flags, self.flags[1:], strict=False)
        return [value for flag, value in pairs if flag in PATH_FLAGS and flag != "-include"]


class _Entry(Struct, frozen=True):
    directory: str
    file: str
    command: str


def read_database(database: Path, root: Path) -> dict[str, Unit]:
    """The first command of each source, by path."""
    units: dict[str, Unit] = {}
    for entry in msgspec.json.decode(database.read_bytes(), type=list[_Entry]):
        directory = Path(entry.directory)
        path = _relative(directory / entry.file, root)
        if language := SOURCE_LANGUAGES.get(PurePosixPath(path).suffix):
            flags = portable_flags(shlex.split(entry.command), directory, root)
            units.setdefault(path, Unit(path, language, tuple(flags), in_database=True))
    return units


def portable_flags(arguments: Sequence[str], directory: Path, root: Path) -> Iterator[str]:
    """The flags that decide what the code means, with paths relative to the root."""
    remaining = iter(arguments)
    for argument in remaining:
        if flag := next((flag for flag in PATH_FLAGS if argument.startswith(flag)), None):
            value = argument.removeprefix(flag) or next(remaining)
            yield from (flag, _relative(directory / value, root))
        elif argument.startswith(KEPT_FLAGS):
            yield argument


def borrow(path: str, header_language: Language, lenders: Sequence[Unit]) -> Unit:
    """Take the flags of the source whose path starts most like this one."""
    language = SOURCE_LANGUAGES.get(PurePosixPath(path).suffix, header_language)

    def likeness(unit: Unit) -> tuple[bool, int]:
        # By character, so that `table.h` and `table_test.cc` both find `table.cc`.
        shared = os.path.commonprefix([unit.path, path])  # noqa: RUF071
        return unit.language == language, len(shared)

    lender = max(lenders, key=likeness)
    same_language = lender.language == language
    flags = tuple(flag for flag in lender.flags if same_language or not flag.startswith("-std="))
    return Unit(path, language, flags)


def _relative(path: Path, root: Path) -> str:
    normal = Path(os.path.normpath(path))
    return (normal.relative_to(root) if normal.is_relative_to(root) else normal).as_posix()
