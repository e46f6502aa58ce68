"""Judges edits to a project: does every compilation still succeed, and mean what it meant?"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from benchmarks import assembly
from benchmarks.compiler import Compilation, Compiler, Outcome, mark
from benchmarks.corpus import Release
from benchmarks.numbering import with_original_numbers
from benchmarks.source import Source
from benchmarks.store import Store, digest
from benchmarks.tools import in_parallel
from benchmarks.units import Unit

Edits = Mapping[str, bytes]
"""The new contents of files, by path from the project's root."""

# A kept comparison is good only while the code that made it is unchanged.
_COMPARER = digest(Path(assembly.__file__).read_bytes())


class Failure(Struct, frozen=True):
    compilation: Compilation
    reason: str

    def __str__(self) -> str:
        return f"{self.compilation}: {self.reason}"


class Judge:
    """Owns a disposable tree. Only what compiles before any edit is judged."""

    def __init__(
        self, tree: Path, store: Store, compilations: Sequence[Compilation], watched: Iterable[str]
    ) -> None:
        """`watched` names the files of which `reaches` may be asked."""
        self._store = store
        self._compiler = Compiler(tree, store)
        self._apply({path: self._with_marked_includes(path) for path in watched})
        self.baseline = self._successes(compilations)

    def original(self, path: str) -> bytes:
        return self._compiler.original(path)

    def reaches(self, path: str, line: int) -> bool:
        """Whether any compilation reads the include on this line."""
        return f"{path}:{line}" in self._marks

    def failures(self, edits: Edits, among: Iterable[Compilation] | None = None) -> list[Failure]:
        """Compile again whatever read an edited file."""
        self._apply(edits)
        affected = [
            compilation
            for compilation in (self.baseline if among is None else among)
            if not self.baseline[compilation].reads.keys().isdisjoint(edits)
        ]
        label = "compiling the edits" if among is None else ""
        return [failure for failure in in_parallel(self._failure, affected, label) if failure]

    def standalone(self, choices: Sequence[Sequence[Compilation]]) -> list[Compilation]:
        """From each header's possible compilations, the first that succeeds before any edit."""
        self._apply({})
        firsts = in_parallel(self._first_success, choices, "compiling headers as released")
        return [compilation for compilation in firsts if compilation]

    def errors(self, edits: Edits, compilations: Sequence[Compilation]) -> list[Failure]:
        """Only whether they compile: a header on its own has no meaning to keep."""
        self._apply(edits)
        outcomes = in_parallel(self._compiler.compile, compilations, "compiling edited headers")
        pairs = zip(compilations, outcomes, strict=True)
        return [Failure(compilation, new.error) for compilation, new in pairs if new.error]

    @cached_property
    def _marks(self) -> set[str]:
        return {name for outcome in self.baseline.values() for name in outcome.marks}

    def _apply(self, edits: Edits) -> None:
        self._compiler.set_edits(
            {path: with_original_numbers(self.original(path), new) for path, new in edits.items()}
        )

    def _with_marked_includes(self, path: str) -> bytes:
        source = Source(self.original(path))
        lines = (include.line for include in source.includes)
        return source.with_insertions({line: mark(f"{path}:{line}") for line in lines})

    def _successes(self, compilations: Sequence[Compilation]) -> dict[Compilation, Outcome]:
        outcomes = in_parallel(self._compiler.compile, compilations, "compiling as released")
        pairs = zip(compilations, outcomes, strict=True)
        return {compilation: outcome for compilation, outcome in pairs if outcome.error is None}

    def _first_success(self, choices: Sequence[Compilation]) -> Compilation | None:
        return next((each for each in choices if not self._compiler.compile(each).error), None)

    def _failure(self, compilation: Compilation) -> Failure | None:
        old, new = self.baseline[compilation], self._compiler.compile(compilation)
        reason = new.error or self._change(old.assembly, new.assembly)
        return Failure(compilation, reason) if reason else None

    def _change(self, old: str, new: str) -> str:
        def compare() -> str:
            before, after = (self._store.get(key, bytes) for key in (old, new))
            assert before is not None and after is not None, "the cache is damaged: delete it"
            texts = before.decode("latin-1"), after.decode("latin-1")
            return assembly.change_in_meaning(*texts) or ""

        return "" if old == new else self._store.remember((_COMPARER, old, new), str, compare)


@contextmanager
def judge_of(release: Release, targets: Sequence[str]) -> Iterator[Judge]:
    sources = [unit for unit in release.units if not unit.is_header]
    compilations = [_for_target(release, unit, target) for target in targets for unit in sources]
    with release.copy() as tree:
        yield Judge(tree, release.store, compilations, filter(release.is_linted, release.files))


def standalone_headers(release: Release, judge: Judge, targets: Sequence[str]) -> list[Compilation]:
    headers = [unit for unit in release.linted_units if unit.is_header]
    return judge.standalone(
        [[_for_target(release, header, target) for target in targets] for header in headers]
    )


def _for_target(release: Release, unit: Unit, target: str) -> Compilation:
    extra = release.project.target_flags.get(target, "").split()
    return Compilation(replace(unit, flags=(*unit.flags, *extra)), target)
