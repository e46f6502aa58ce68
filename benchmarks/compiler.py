"""Compiles a unit for a target, unless it has been compiled before from the same bytes."""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from benchmarks import tools
from benchmarks.store import Store, digest
from benchmarks.units import Unit

ZIG_TRIPLES = {"windows": "x86_64-windows-gnu", "macos": "aarch64-macos"}
TARGETS = ("linux", *ZIG_TRIPLES)

_FLAGS = (
    "-S",
    "-O0",
    "-g0",
    "-H",
    "-Werror=implicit-function-declaration",
    # The route by which a header is found changes its `__FILE__`.
    '-D__FILE__="file"',
    "-Wno-builtin-macro-redefined",
    # <iostream>'s initialiser may come and go. This turns it into a function declaration.
    "-D__ioinit=__ioinit()",
)
_GCC_FLAGS = ("-fno-diagnostics-show-caret",)
_ZIG_FLAGS = ("-fno-caret-diagnostics", "-fno-sanitize=all", "-fno-verbose-asm")

_OPENED = re.compile(r"^\.+ ([^/\n].*)$", re.MULTILINE)
_ERROR = re.compile(r"^.*\berror: .*$", re.MULTILINE)
_MARK = re.compile(r'"line-is-reached ([^"]+)"')


def mark(name: str) -> str:
    """A line that makes a compiler say so when it gets there."""
    return f'#warning "line-is-reached {name}"'


def marks_reached(diagnostics: str) -> frozenset[str]:
    return frozenset(_MARK.findall(diagnostics))


def project_files_opened(diagnostics: str) -> frozenset[str]:
    """From the listing of `-H`, in which only the project's paths are relative."""
    return frozenset(map(os.path.normpath, _OPENED.findall(diagnostics)))


class Compilation(Struct, frozen=True):
    unit: Unit
    target: str

    def __str__(self) -> str:
        return f"{self.unit.path} ({self.target})"


class Outcome(Struct, frozen=True):
    reads: dict[str, str]
    """The digest of each project file that the compiler opened."""
    marks: frozenset[str]
    """The marked lines that it reached."""
    error: str | None = None
    assembly: str = ""
    """The output's key in the store."""


class Compiler:
    """Compiles in a tree of its own, which holds the original files with some of them edited."""

    def __init__(self, tree: Path, store: Store) -> None:
        self._tree = tree
        self._store = store
        self._originals: dict[str, bytes] = {}
        self._edits: Mapping[str, bytes] = {}
        self._digests: dict[str, str] = {}

    def original(self, path: str) -> bytes:
        if path not in self._originals:
            self._originals[path] = (self._tree / path).read_bytes()
        return self._originals[path]

    def set_edits(self, edits: Mapping[str, bytes]) -> None:
        """Make the tree differ from the original by these files alone."""
        for path in self._edits.keys() | edits.keys():
            if self._edits.get(path) != edits.get(path):
                (self._tree / path).write_bytes(edits.get(path, self.original(path)))
                self._digests.pop(path, None)
        self._edits = edits

    def compile(self, compilation: Compilation) -> Outcome:
        driver, flags = _driver(compilation)
        unit = compilation.unit
        arguments = [*unit.arguments, *_FLAGS, *flags, unit.path]
        key = ("outcomes", tools.version_of(*driver), arguments, self._digest(unit.path))
        earlier = self._store.get(key, list[Outcome]) or []
        for outcome in earlier:
            if all(self._digest(path) == known for path, known in outcome.reads.items()):
                return outcome
        outcome = self._run([*driver, *arguments], unit.path)
        self._store.put(key, [outcome, *earlier])
        return outcome

    def _run(self, command: list[str], source: str) -> Outcome:
        with tempfile.TemporaryDirectory() as scratch:
            output = Path(scratch, "output.s")
            # zig prints no list of headers when it answers from its own cache.
            env = dict.fromkeys(["ZIG_LOCAL_CACHE_DIR", "ZIG_GLOBAL_CACHE_DIR"], scratch)
            env["SOURCE_DATE_EPOCH"] = "0"
            done = tools.run([*command, "-o", output], self._tree, env=env)
            opened = {source, *project_files_opened(done.stderr)}
            reads = {path: self._digest(path) for path in opened}
            marks = marks_reached(done.stderr)
            if done.returncode == 0:
                return Outcome(reads, marks, assembly=self._keep(output.read_bytes(), scratch))
        error = _ERROR.search(done.stderr)
        if error is None:  # killed, perhaps: not a fact about the code, so not one to keep
            raise tools.BenchmarkError(f"{command[0]} died on {source}: {done.stderr[-500:]}")
        return Outcome(reads, marks, error=error[0])

    def _keep(self, output: bytes, scratch: str) -> str:
        # The Windows target records the name of the temporary file, after the code.
        assembly = output.partition(scratch.encode())[0]
        key = digest(assembly)
        self._store.put(key, assembly)
        return key

    def _digest(self, path: str) -> str:
        if path not in self._digests:
            file = self._tree / path
            self._digests[path] = digest(file.read_bytes()) if file.is_file() else ""
        return self._digests[path]


def _driver(compilation: Compilation) -> tuple[list[str], list[str]]:
    triple = ZIG_TRIPLES.get(compilation.target)
    if triple is None:
        return ["gcc"], [*_GCC_FLAGS]
    mode = "cc" if compilation.unit.language == "c" else "c++"
    return [str(tools.zig()), mode], ["-target", triple, *_ZIG_FLAGS]
