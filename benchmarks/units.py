"""Gives every source and header a compile command, from the database or borrowed from it."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from benchmarks.projects import Language

SOURCE_LANGUAGES: dict[str, Language] = {".c": "c", ".cc": "c++", ".cpp": "c++", ".cxx": "c++"}
HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx")
FRAGMENT_SUFFIXES = (".inc", ".inl", ".ipp", ".tpp", ".def")

# Optimisation, debug information and outputs are left to whoever runs the command.
MACRO_FLAGS = ("-D", "-U")
KEPT_FLAGS = ("-std=", "-ansi", "-nostdinc", "-f", "-m", "-pthread", "-Wp,-D", "-Wp,-U")
FOLDER_FLAGS = ("-I", "-isystem", "-iquote", "-idirafter")
PATH_FLAGS = (*FOLDER_FLAGS, "-include", "-imacros")
_WARNING_FLAG = re.compile(r"-W(?![alp],).*|-w|-pedantic.*")


class Unit(Struct, frozen=True):
    """A file and how to compile it. Paths are relative, so it holds for any copy of the tree."""

    path: str
    language: Language
    flags: tuple[str, ...] = ()
    in_database: bool = False
    warnings: tuple[str, ...] = ()
    """The build's own warning flags."""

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
        return [value for flag, value in pairs if flag in FOLDER_FLAGS]

    @property
    def flags_after_preprocessing(self) -> list[str]:
        pairs = pairwise(("", *self.flags))
        return [
            flag
            for previous, flag in pairs
            if previous not in PATH_FLAGS and not flag.startswith(PATH_FLAGS + MACRO_FLAGS)
        ]


class _Entry(Struct, frozen=True):
    directory: str
    file: str
    command: str = ""
    arguments: tuple[str, ...] = ()


def read_database(database: Path, root: Path) -> Iterator[Unit]:
    """Every command for a source that is there. A build also compiles probes, and deletes them."""
    for entry in msgspec.json.decode(database.read_bytes(), type=list[_Entry]):
        directory = Path(entry.directory)
        path = _relative(directory / entry.file, root)
        language = SOURCE_LANGUAGES.get(PurePosixPath(path).suffix)
        if language and (root / path).is_file():
            arguments = entry.arguments or shlex.split(entry.command)
            flags = tuple(portable_flags(arguments, directory, root))
            warnings = tuple(filter(_WARNING_FLAG.fullmatch, arguments))
            yield Unit(path, "c++" if "++" in arguments[0] else language, flags, True, warnings)


def portable_flags(arguments: Sequence[str], directory: Path, root: Path) -> Iterator[str]:
    """The flags that decide what the code means, with paths relative to the root."""
    remaining = iter(arguments)
    for argument in remaining:
        if flag := next((flag for flag in PATH_FLAGS if argument.startswith(flag)), None):
            value = argument.removeprefix(flag) or next(remaining)
            is_searched_for = flag not in FOLDER_FLAGS and not (directory / value).exists()
            yield from (flag, value if is_searched_for else _relative(directory / value, root))
        elif argument.startswith(MACRO_FLAGS):
            yield argument + next(remaining) if argument in MACRO_FLAGS else argument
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
