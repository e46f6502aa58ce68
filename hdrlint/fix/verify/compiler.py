"""Running a database's commands on planned contents, without writing to the tree or the build.

The project's C and C++ files are copied to a temporary folder, and each command is turned to that
copy, told to stop after checking, and relieved of every option that names an output.
"""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from hdrlint.base.errors import UnreadableError
from hdrlint.graph.build import Graph
from hdrlint.project.database import Command
from hdrlint.project.discovery import is_inside
from hdrlint.project.flags import absolute, is_msvc, without_launcher
from hdrlint.project.languages import Language, is_c_family

_GNU_INPUT = re.compile(
    r"-(?:[IFB]|i(?:quote|system|dirafter|sysroot|nclude|macros)|-sysroot=?|-?specs=)"
)
_GNU_OUTPUT_PAIR = re.compile(
    r"-(?:o|M[FTQJ]|-output|-?serialize-diagnostics|include-pch|aux-info)"
)
_GNU_OUTPUT = re.compile(
    r"-(?:c|o.+|M.*|Wp,-M.*|-output=.*|-?save-temps.*|f(?:dump|time-trace|opt-info|deps-).*)"
)
_MSVC_INPUT = re.compile(r"[/-](?:I|external:I|imsvc|FI|T[cp])")
_MSVC_OUTPUT_PAIR = re.compile(r"[/-](?:F[odpae]:|sourceDependencies|scanDependencies)")
_MSVC_OUTPUT = re.compile(r"[/-](?:c|F[odpaeRr].*|FA.*|Y[cu].*|showIncludes)")
_ERROR_LINE = re.compile(r"^.*\berror\b.*", re.MULTILINE)


class Sandbox:
    def __init__(self, graph: Graph, folder: str) -> None:
        self._graph = graph
        self._root = graph.project.root
        self._scratch = os.path.realpath(folder)
        self._copy = os.path.join(self._scratch, "tree")
        self._shown: dict[str, bytes] = {}
        self._copy_tree()

    def show(self, contents: Mapping[str, bytes]) -> None:
        """Make the copy hold these contents, and elsewhere those that the run began with."""
        for path in self._shown.keys() - contents.keys():
            self._write(path, self._graph.project.sources.bytes(path))
        for path, data in contents.items():
            if self._shown.get(path) != data:
                self._write(path, data)
        self._shown = dict(contents)

    def error_in(self, path: str, command: Command) -> str:
        """Compile one source, and return the first error or ""."""
        try:
            done = subprocess.run(
                self._arguments(path, command),
                cwd=self._scratch,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                check=False,
            )
        except OSError as error:
            return f"{error.filename}: {error.strerror}"
        if done.returncode == 0:
            return ""
        output = done.stdout.decode(errors="replace").replace(self._copy + os.sep, "")
        found = _ERROR_LINE.search(output)
        return found[0].strip() if found else f"the compiler exited with {done.returncode}"

    def _copy_tree(self) -> None:
        sources = self._graph.project.sources
        for folder, folders, files in os.walk(self._root):
            folders[:] = [name for name in folders if name != ".git"]
            os.makedirs(self._in_copy(folder))
            for path in (os.path.join(folder, name) for name in folders + files):
                with suppress(UnreadableError):
                    if os.path.islink(path):
                        os.symlink(self._in_copy(os.path.realpath(path)), self._in_copy(path))
                    elif is_c_family(path) or path in self._graph.files:
                        self._write(path, sources.bytes(path))

    def _write(self, path: str, data: bytes) -> None:
        if is_inside(path, self._root):
            # A generated prefix header names the project's headers by their absolute paths.
            old, new = (os.fsencode(f'"{folder}/') for folder in (self._root, self._copy))
            os.makedirs(os.path.dirname(self._in_copy(path)), exist_ok=True)
            with open(self._in_copy(path), "wb") as file:
                file.write(data.replace(old, new))

    def _in_copy(self, path: str) -> str:
        if not is_inside(path, self._root):
            return path
        return os.path.normpath(os.path.join(self._copy, os.path.relpath(path, self._root)))

    def _arguments(self, path: str, command: Command) -> list[str]:
        program, *words = without_launcher(command.argv()) or [""]
        msvc = is_msvc([program, *words])
        if os.path.dirname(program):
            program = absolute(program, command.directory)
        checks = ["/Zs"] if msvc else ["-fsyntax-only"]
        if self._graph.files[path].language is Language.C:
            # To many compilers, a function that has lost its declaration is only worth a warning.
            checks.append("/we4013" if msvc else "-Werror=implicit-function-declaration")
        return [program, *checks, *self._redirected(_without_outputs(words, msvc), command, msvc)]

    def _redirected(self, words: Sequence[str], command: Command, msvc: bool) -> Iterator[str]:
        inputs = _MSVC_INPUT if msvc else _GNU_INPUT
        option = ""  # one whose value is the next word
        for word in words:
            if word == "-Xclang":
                yield word
                continue
            match = None if option else inputs.match(word)
            prefix = match[0] if match else ""
            if prefix == word:
                option = word
                yield word
                continue
            option, place = option or prefix, absolute(word[len(prefix) :], command.directory)
            # A forced include that is not beside the build is found on the search path.
            is_path = os.path.exists(place) if option else place == command.path
            yield prefix + self._in_copy(os.path.realpath(place)) if is_path else word
            option = ""


def _without_outputs(words: Sequence[str], msvc: bool) -> list[str]:
    single, pair = (_MSVC_OUTPUT, _MSVC_OUTPUT_PAIR) if msvc else (_GNU_OUTPUT, _GNU_OUTPUT_PAIR)
    kept: list[str] = []
    rest = iter(words)
    for word in rest:
        if pair.fullmatch(word):
            if next(rest, "") == "-Xclang":  # -Xclang -include-pch -Xclang FILE
                next(rest, "")
                del kept[-1:]
        elif not single.fullmatch(word):
            kept.append(word)
    return kept
