"""`compile_commands.json` and `compile_flags.txt`."""

import codecs
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice

import msgspec

from hdrlint.base import disk
from hdrlint.base.errors import UnreadableError, UserError
from hdrlint.project.conventions import UNITY_SOURCE
from hdrlint.project.flags import Flags, absolute, is_msvc, parse_flags
from hdrlint.project.source import BOM, Sources, to_path, to_text

DATABASE_NAME = "compile_commands.json"
FLAGS_NAME = "compile_flags.txt"

# On Windows a backslash escapes only a quote, or the backslashes before one.
_WINDOWS_ARGUMENT = re.compile(r'(?:\\[\\"]|"(?:\\[\\"]|[^"])*"?|[^\s"])+')
_WINDOWS_QUOTING = re.compile(r'(?=[\\"])(\\*)("?)')
_POSIX_ARGUMENT = re.compile(r"""(?:[^\s"'\\]+|\\.|"(?:\\.|[^"\\])*"|'[^']*'|["'\\])+""", re.S)
_unquote = cache(shlex.split)  # it is slow, and the commands of a database share most words
_LONGEST = 1 << 17  # Linux passes no longer argument to a program, and `shlex` is quadratic
_OUTPUT = re.compile(r"-(?<=[ \0]-)(?:o|MF|MT|MQ)[ \0][^ \0]+")
_INCLUDED = r'#include ?["<]([^"<>\n]+)'
_DRIVER_WORDS = 4  # enough for a launcher, the driver and its mode
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]")


class Command(msgspec.Struct, frozen=True):
    """One entry of a compile database."""

    directory: str
    file: str
    arguments: tuple[str, ...] = ()
    command: str = ""

    @property
    def path(self) -> str:
        return absolute(self.file, self.directory)

    @property
    def recipe(self) -> tuple[str, str]:
        """Return what is left without the input and the outputs, which many commands share."""
        line = "\0".join(self.arguments) or self.command
        return self.directory, _OUTPUT.sub("", line.removesuffix(self.file))

    def argv(self) -> list[str]:
        """Return the command's words, with response files read in, however they nest."""
        words = list(self.arguments) or _split(self.command, self._is_for_windows)
        if not any(word.startswith("@") for word in words):
            return words
        pending, words, seen = words[::-1], [], set()
        while pending:
            word = pending.pop()
            path = absolute(word[1:], self.directory) if word.startswith("@") else ""
            if not disk.is_file(path):
                words.append(word)
            elif (real := disk.real_path(path)) not in seen:  # or a loop would never end
                seen.add(real)
                pending += reversed(_split(_read(path), self._is_for_windows))
        return words

    def flags(self) -> Flags:
        argv = self.argv()
        return parse_flags(argv[1:], self.directory, is_msvc(argv))

    @property
    def _is_for_windows(self) -> bool:
        start = self.arguments or list(islice(_windows_words(self.command), _DRIVER_WORDS))
        return bool(_WINDOWS_PATH.match(self.directory)) or is_msvc(start)


def _split(line: str, is_for_windows: bool) -> list[str]:
    if not any(special in line for special in "\"'\\"):
        return line.split()
    if not is_for_windows:
        with suppress(ValueError):  # a quote is left open, and one bad entry may not stop the run
            words = (quoted for quoted in _POSIX_ARGUMENT.findall(line) if len(quoted) < _LONGEST)
            return [word for quoted in words for word in _unquote(quoted)]
    return list(_windows_words(line))


def _windows_words(line: str) -> Iterator[str]:
    return (_WINDOWS_QUOTING.sub(_unescaped, word[0]) for word in _WINDOWS_ARGUMENT.finditer(line))


def _unescaped(match: re.Match[str]) -> str:
    pairs, is_odd = divmod(len(match[1]), 2)
    return "\\" * pairs + '"' * is_odd if match[2] else match[1]


def _read(path: str) -> str:
    """Return a file of arguments, which MSBuild writes in UTF-16."""
    with suppress(UnreadableError):
        return to_path(to_text(Sources({}, ()).bytes(path)).removeprefix(BOM))
    return ""


def find_database(root: str) -> str | None:
    if not os.path.isdir(root):  # of an editor's buffer that is not saved yet
        return None
    builds = sorted(name for name in os.listdir(root) if name.startswith("build"))
    candidates = (os.path.join(root, folder, DATABASE_NAME) for folder in ["", *builds])
    return next(filter(disk.is_file, candidates), None)


def load_database(path: str) -> list[Command]:
    try:
        data = disk.read(path).removeprefix(codecs.BOM_UTF8)
        commands = msgspec.json.decode(data, type=list[Command])
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UserError(f"{path}: not a compile database in UTF-8: {error}") from error
    home = os.path.dirname(path)
    return [
        command
        if os.path.isabs(command.directory) or _WINDOWS_PATH.match(command.directory)
        else msgspec.structs.replace(command, directory=absolute(command.directory, home))
        for command in commands
    ]


def load_flags_file(path: str) -> Flags:
    arguments = [line.strip() for line in _read(path).splitlines() if line.strip()]
    return parse_flags(arguments, os.path.dirname(path))


def unity_members(command: Command) -> list[str]:
    """Return the sources that a unity build's generated file includes, and so compiles."""
    if not UNITY_SOURCE.search(command.file):
        return []
    folder = os.path.dirname(command.path)
    return [absolute(name, folder) for name in re.findall(_INCLUDED, _read(command.path))]
