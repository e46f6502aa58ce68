"""`compile_commands.json` and `compile_flags.txt`."""

import codecs
import os
import re
import shlex
from functools import cache

import msgspec

from hdrlint.base.errors import UserError
from hdrlint.project.flags import Flags, absolute, is_msvc, parse_flags

DATABASE_NAME = "compile_commands.json"
FLAGS_NAME = "compile_flags.txt"

_WINDOWS_ARGUMENT = re.compile(r'(?:\\"|"(?:\\"|[^"])*"|[^\s"])+')
_POSIX_ARGUMENT = re.compile(r"""(?:[^\s"'\\]+|\\.|"(?:\\.|[^"\\])*"|'[^']*'|["'\\])+""", re.S)
_unquote = cache(shlex.split)  # it is slow, and the commands of a database share most words
_LONGEST = 1 << 17  # Linux passes no longer argument to a program, and `shlex` is quadratic
_OUTPUT = re.compile(r"-(?<=[ \0]-)(?:o|MF|MT|MQ)[ \0][^ \0]+")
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
        """Return the command's words, with response files read in."""
        words: list[str] = []
        for word in self.arguments or self._split(self.command):
            if word.startswith("@") and os.path.isfile(path := absolute(word[1:], self.directory)):
                with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
                    words += self._split(file.read())
            else:
                words.append(word)
        return words

    def flags(self) -> Flags:
        argv = self.argv()
        return parse_flags(argv[1:], self.directory, is_msvc(argv))

    def _split(self, line: str) -> list[str]:
        if not any(special in line for special in "\"'\\"):
            return line.split()
        windows = [re.sub(r'\\(")|"', r"\1", word) for word in _WINDOWS_ARGUMENT.findall(line)]
        if _WINDOWS_PATH.match(self.directory) or is_msvc(windows):
            return windows
        try:
            words = (quoted for quoted in _POSIX_ARGUMENT.findall(line) if len(quoted) < _LONGEST)
            return [word for quoted in words for word in _unquote(quoted)]
        except ValueError:  # a quote is left open, and one bad entry may not stop the run
            return windows


def find_database(root: str) -> str | None:
    if not os.path.isdir(root):  # of an editor's buffer that is not saved yet
        return None
    builds = sorted(name for name in os.listdir(root) if name.startswith("build"))
    candidates = (os.path.join(root, folder, DATABASE_NAME) for folder in ["", *builds])
    return next(filter(os.path.isfile, candidates), None)


def load_database(path: str) -> list[Command]:
    try:
        with open(path, "rb") as file:
            data = file.read().removeprefix(codecs.BOM_UTF8)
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
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        arguments = [line.strip() for line in file if line.strip()]
    return parse_flags(arguments, os.path.dirname(path))
