"""Compiles a unit for a target, and never does the same work twice.

Preprocessing is kept by the bytes of the files that it read, and code by the preprocessed text.
So an edit that leaves a source's text as it was, or as any other edit made it, costs little.
"""

import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from benchmarks import tools
from benchmarks.store import Store, digest
from benchmarks.units import Unit
from hdrlint.fix.verify.assembly import comparable_flags
from hdrlint.fix.verify.messages import first_error, warnings_in

ZIG_TRIPLES = {"windows": "x86_64-windows-gnu", "macos": "aarch64-macos"}
TARGETS = ("linux", *ZIG_TRIPLES)

_GCC_FLAGS = ("-fno-diagnostics-show-caret",)
_ZIG_FLAGS = ("-fno-caret-diagnostics", "-fno-sanitize=all", "-fno-verbose-asm")

_OPENED = re.compile(r"^\.+ ([^/\n].*)$", re.MULTILINE)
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

    @property
    def flags(self) -> tuple[str, ...]:
        return comparable_flags(is_c=self.unit.language == "c")

    def __str__(self) -> str:
        return f"{self.unit.path} ({self.target})"


class Outcome(Struct, frozen=True):
    reads: dict[str, str]
    """The digest of each project file that the compiler opened."""
    marks: frozenset[str]
    """The marked lines that it reached."""
    warnings: dict[str, str]
    """Each message, and a line that gave it."""
    error: str | None = None
    text: str = ""
    """The digest of the preprocessed text."""
    assembly: str = ""
    """The output's key in the store. Empty if the unit was only preprocessed."""


class _Code(Struct, frozen=True):
    warnings: dict[str, str]
    error: str | None
    assembly: str


class _Run(Struct, frozen=True):
    output: bytes
    diagnostics: str
    error: str | None

    @property
    def warnings(self) -> dict[str, str]:
        return {
            each: at for each, at in warnings_in(self.diagnostics).items() if not _MARK.search(each)
        }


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

    def preprocess(self, compilation: Compilation) -> Outcome:
        version, path = tools.version_of(*_driver(compilation)[0]), compilation.unit.path
        key = ("preprocessed", version, compilation.flags, compilation, self._digest(path))
        earlier = self._store.get(key, list[Outcome]) or []
        for outcome in earlier:
            if all(self._digest(path) == known for path, known in outcome.reads.items()):
                return outcome
        run = self._run(compilation, "-E", "-P", "-H")
        opened = map(self._unlinked, project_files_opened(run.diagnostics))
        reads = {each: self._digest(each) for each in {path, *opened}}
        marks = marks_reached(run.diagnostics)
        outcome = Outcome(reads, marks, run.warnings, run.error, digest(run.output))
        if not run.error:  # it may lack a file, which is not among what it read
            self._store.put(key, [outcome, *earlier])
        return outcome

    def compile(self, compilation: Compilation) -> Outcome:
        outcome = self.preprocess(compilation)
        if outcome.error:
            return outcome

        def generate() -> _Code:
            run = self._run(compilation, "-S")
            self._store.put(assembly := digest(run.output), run.output)
            later = {each: at for each, at in run.warnings.items() if each not in outcome.warnings}
            return _Code(later, run.error, assembly)

        unit, version = compilation.unit, tools.version_of(*_driver(compilation)[0])
        rest = replace(unit, flags=tuple(unit.flags_after_preprocessing))
        key = ("code", version, compilation.flags, rest, compilation.target, outcome.text)
        code = self._store.remember(key, _Code, generate)
        warnings = outcome.warnings | code.warnings
        return replace(outcome, warnings=warnings, error=code.error, assembly=code.assembly)

    def _run(self, compilation: Compilation, *mode: str) -> _Run:
        driver, flags = _driver(compilation)
        unit = compilation.unit
        command = [
            *driver,
            *unit.arguments,
            *unit.warnings,
            *compilation.flags,
            *flags,
            *mode,
            unit.path,
        ]
        with tempfile.TemporaryDirectory() as scratch:
            output = Path(scratch, "output.s")
            # zig prints no list of headers when it answers from its own cache.
            env = dict.fromkeys(["ZIG_LOCAL_CACHE_DIR", "ZIG_GLOBAL_CACHE_DIR"], scratch)
            env["SOURCE_DATE_EPOCH"] = "0"
            done = tools.run([*command, "-o", output], self._tree, env=env)
            if done.returncode == 0:
                # The Windows target records the name of the temporary file, after the code.
                return _Run(output.read_bytes().partition(scratch.encode())[0], done.stderr, None)
        error = first_error(done.stderr)
        # Killed, perhaps: not a fact about the code, so not one to keep.
        if not error or "signal terminated program" in error:
            raise tools.BenchmarkError(f"{command[0]} died on {unit.path}: {done.stderr[-500:]}")
        return _Run(b"", done.stderr, error)

    def _unlinked(self, path: str) -> str:
        """Edits go by a file's own path, and a build may read it through a link."""
        return os.path.relpath((self._tree / path).resolve(), self._tree.resolve())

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
