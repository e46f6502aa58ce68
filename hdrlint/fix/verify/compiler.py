"""Running a build's commands on planned contents, without writing to the tree or the build.

The C and C++ files of the project and of its build are copied to a temporary folder. Each command
is turned to that copy, told where to stop, and relieved of every option that names an output.
"""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from itertools import product
from tempfile import NamedTemporaryFile

from msgspec import Struct

from hdrlint.base.errors import UnreadableError
from hdrlint.fix.verify.assembly import comparable_flags
from hdrlint.fix.verify.commands import Unit
from hdrlint.fix.verify.messages import Warnings, first_error, warnings_in
from hdrlint.graph.build import Graph
from hdrlint.project.database import Command
from hdrlint.project.discovery import is_inside
from hdrlint.project.flags import absolute, is_msvc, without_launcher
from hdrlint.project.languages import Language, is_c_family

_GNU_INPUT = re.compile(
    r"-(?:[IFB]|i(?:quote|system|dirafter|sysroot|nclude|macros|framework)|cxx-isystem|-?specs="
    r"|-(?:sysroot|imacros|include(?:-directory(?:-after)?)?)=?)"
)
_GNU_OUTPUT_PAIR = re.compile(
    r"-(?:o|M[FTQJ]|-output|-?serialize-diagnostics|include-pch|aux-info)"
)
_GNU_OUTPUT = re.compile(
    r"-(?:c|o.+|M.*|Wp,-M.*|-output=.*|-?save-temps.*|emit-llvm|-coverage"
    r"|f(?:dump|time-trace|opt-info|optimization-record|deps-|module-output).*"
    r"|f(?:profile|test-coverage|coverage).*)"
)
_MSVC_INPUT = re.compile(r"[/-](?:I|external:I|imsvc|FI|T[cp])")
_MSVC_OUTPUT_PAIR = re.compile(r"[/-](?:F[odpae]:|sourceDependencies|scanDependencies)")
_MSVC_OUTPUT = re.compile(r"[/-](?:c|F[odpaeRr].*|FA.*|Y[cu].*|showIncludes)")
# New warnings are looked for anyway, and the rest would put times and places in the code.
_STEADY = (
    *("-Wno-error", "-fno-sanitize=all", "-fno-verbose-asm"),
    *(f'-D{macro}="0"' for macro in ("__DATE__", "__TIME__", "__TIMESTAMP__")),
)
_IN_ENGLISH = {"LC_ALL": "C", "VSLANG": "1033"}


class Step(Enum):
    """How far a compiler goes."""

    PREPROCESS = "preprocess"
    CHECK = "check"
    GENERATE = "generate"


class Output(Struct, frozen=True):
    text: str = ""  # preprocessed source, or assembly
    error: str = ""  # the first
    warnings: Warnings = {}


class Sandbox:
    def __init__(self, graph: Graph, build_dir: str | None, folder: str) -> None:
        self._graph = graph
        self._root = graph.project.root
        self._scratch = os.path.realpath(folder)
        self._shown: dict[str, bytes] = {}
        self._originals = [self._root]
        if build_dir:
            # Left in place, a build's generated files would lead back to the unedited headers.
            build = os.path.realpath(build_dir)
            build = build if os.path.isdir(build) else os.path.dirname(build)
            if not (is_inside(build, self._root) or is_inside(self._root, build)):
                self._originals.append(build)
        for original in self._originals:
            self._copy_tree(original)

    def show(self, contents: Mapping[str, bytes]) -> None:
        """Make the copy hold these contents, and elsewhere those that the run began with."""
        for path in self._shown.keys() - contents.keys():
            self._write(path, self._graph.project.sources.bytes(path))
        for path, data in contents.items():
            if self._shown.get(path) != data:
                self._write(path, data)
        self._shown = dict(contents)

    def run(self, unit: Unit, step: Step) -> Output:
        try:
            done = subprocess.run(
                self._arguments(unit, step),
                cwd=self._scratch,
                env=os.environ | _IN_ENGLISH,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,
            )
        except OSError as error:
            return Output(error=f"{error.filename}: {error.strerror}")
        said = done.stdout + done.stderr if step is Step.CHECK else done.stderr  # MSVC uses both
        messages = said.decode(errors="replace").replace(self._in_copy(self._root) + os.sep, "")
        if done.returncode:
            status = f"the compiler exited with {done.returncode}"
            return Output(error=first_error(messages) or status)
        return Output(done.stdout.decode("latin-1"), "", warnings_in(messages))

    def keep(self, text: str) -> str:
        """Put assembly on disk, as a project's is too large for memory. Return its name."""
        with NamedTemporaryFile(dir=self._scratch, suffix=".s", delete=False) as file:
            file.write(text.encode("latin-1"))
        return file.name

    def kept(self, name: str) -> str:
        with open(name, encoding="latin-1", newline="") as file:
            return file.read()

    def _copy_tree(self, top: str) -> None:
        sources, commands = self._graph.project.sources, self._graph.project.build.commands
        for folder, folders, files in os.walk(top):
            folders[:] = [name for name in folders if name != ".git"]
            os.makedirs(self._in_copy(folder))
            for path in (os.path.join(folder, name) for name in folders + files):
                with suppress(UnreadableError):
                    if os.path.islink(path):
                        os.symlink(self._in_copy(os.path.realpath(path)), self._in_copy(path))
                    elif is_c_family(path) or path in self._graph.files or path in commands:
                        self._write(path, sources.bytes(path))

    def _write(self, path: str, data: bytes) -> None:
        if (copy := self._in_copy(path)) != path:
            # A generated prefix header names the project's headers by their absolute paths.
            for top, opening in product(self._originals, '"<'):
                old, new = f"{opening}{top}/", f"{opening}{self._in_copy(top)}/"
                data = data.replace(os.fsencode(old), os.fsencode(new))
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            with open(copy, "wb") as file:
                file.write(data)

    def _in_copy(self, path: str) -> str:
        """The whole path is kept, so that one from the build to the project leads to the copy."""
        if not any(is_inside(path, top) for top in self._originals):
            return path
        return os.path.join(self._scratch, "tree", os.path.splitdrive(path)[1].lstrip(os.sep))

    def _arguments(self, unit: Unit, step: Step) -> list[str]:
        command = unit.command
        program, *words = without_launcher(command.argv()) or [""]
        msvc = is_msvc([program, *words])
        if os.path.dirname(program):
            program = absolute(program, command.directory)
        own = list(self._redirected(_without_outputs(words, msvc), command, msvc))
        node = self._graph.files.get(unit.path)
        is_c = (
            node is not None
            and node.language is Language.C
            and "++" not in os.path.basename(program)
        )
        if msvc:  # first, as what follows `/link` is not for the compiler
            return [program, "/Zs", *(["/we4013"] if is_c else []), *own]
        if step is Step.CHECK:
            added = ["-fsyntax-only", *(["-Werror=implicit-function-declaration"] if is_c else [])]
        elif step is Step.PREPROCESS or unit.is_assembler:
            added = [*comparable_flags(is_c), *_STEADY, "-E", "-P"]
        else:
            added = [*comparable_flags(is_c), *_STEADY, "-S", "-o", "-"]
        end = own.index("--") if "--" in own else len(own)
        return [program, *own[:end], *added, *own[end:]]

    def _redirected(self, words: Sequence[str], command: Command, msvc: bool) -> Iterator[str]:
        inputs = _MSVC_INPUT if msvc else _GNU_INPUT
        option = ""  # one whose value is the next word
        for word in _one_by_one(words):
            if word in ("-Xclang", "-Xpreprocessor"):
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


def _one_by_one(words: Sequence[str]) -> Iterator[str]:
    """Take `-Wp,-I,dir` apart, so that a path in it can be turned to the copy."""
    for word in words:
        if word.startswith("-Wp,"):
            yield from (each for part in word.split(",")[1:] for each in ("-Xpreprocessor", part))
        else:
            yield word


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
