"""Judges edits to a project: does every compilation still succeed, and mean what it meant?"""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from benchmarks.compiler import Compilation, Compiler, Outcome, mark
from benchmarks.corpus import Release
from benchmarks.projects import BORROWING
from benchmarks.source import Source
from benchmarks.store import Store, digest
from benchmarks.tools import in_parallel
from benchmarks.units import Unit
from hdrlint.fix.verify import assembly
from hdrlint.fix.verify.assembly import Difference
from hdrlint.fix.verify.messages import first_new_warning
from hdrlint.fix.verify.numbering import with_original_numbers

Edits = Mapping[str, bytes]
"""The new contents of files, by path from the project's root."""

# A kept comparison is good only while the code that made it is unchanged.
_COMPARER = digest(Path(assembly.__file__).read_bytes())


class Failure(Struct, frozen=True):
    compilation: Compilation
    reason: str

    def __str__(self) -> str:
        return f"{self.compilation}: {self.reason}"


class Harm(Struct, frozen=True):
    broken: list[Failure]
    """They no longer compile."""
    changed: list[Failure]
    unlinked: list[Failure]
    """They lost a definition that the linker may need."""
    warned: list[Failure]

    @property
    def failures(self) -> list[Failure]:
        return self.broken + self.changed + self.unlinked


class Judge:
    """Owns a disposable tree. Only what compiles before any edit is judged."""

    def __init__(
        self,
        tree: Path,
        store: Store,
        compilations: Sequence[Compilation],
        watched: Iterable[str] = (),
        only_preprocessed: Container[Compilation] = (),
    ) -> None:
        """`watched` names the files of which `reaches` may be asked."""
        self._store = store
        self._compiler = Compiler(tree, store)
        self._only_preprocessed = only_preprocessed
        self._apply({path: self._with_marked_includes(path) for path in watched})
        outcomes = self._outcomes(compilations, "compiling as released")
        self.baseline = {each: old for each, old in outcomes.items() if not old.error}
        self.left_out = [Failure(each, old.error) for each, old in outcomes.items() if old.error]

    def original(self, path: str) -> bytes:
        return self._compiler.original(path)

    def reaches(self, path: str, line: int) -> bool:
        """Whether any compilation reads the include on this line."""
        return f"{path}:{line}" in self._marks

    def failures(self, edits: Edits, among: Iterable[Compilation] | None = None) -> list[Failure]:
        return self.harm(edits, among).failures

    def harm(self, edits: Edits, among: Iterable[Compilation] | None = None) -> Harm:
        """Compile again whatever read an edited file."""
        self._apply(edits)
        affected = [
            compilation
            for compilation in (self.baseline if among is None else among)
            if not self.baseline[compilation].reads.keys().isdisjoint(edits)
        ]
        outcomes = self._outcomes(affected, "compiling the edits" if among is None else "")
        harm = Harm([], [], [], [])
        for compilation, new in outcomes.items():
            old = self.baseline[compilation]
            if new.error:
                harm.broken.append(Failure(compilation, new.error))
                continue
            difference = self._difference(old.assembly, new.assembly)
            if difference.change:
                harm.changed.append(Failure(compilation, difference.change))
            elif difference.loss:
                harm.unlinked.append(Failure(compilation, difference.loss))
            if warning := first_new_warning(old.warnings, new.warnings):
                harm.warned.append(Failure(compilation, warning))
        return harm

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

    def _outcomes(
        self, compilations: Sequence[Compilation], label: str
    ) -> dict[Compilation, Outcome]:
        def outcome(compilation: Compilation) -> Outcome:
            if compilation in self._only_preprocessed:
                return self._compiler.preprocess(compilation)
            return self._compiler.compile(compilation)

        return dict(zip(compilations, in_parallel(outcome, compilations, label), strict=True))

    def _first_success(self, choices: Sequence[Compilation]) -> Compilation | None:
        return next((each for each in choices if not self._compiler.compile(each).error), None)

    def _difference(self, old: str, new: str) -> Difference:
        def compare() -> Difference:
            return assembly.compare(self._assembly(old), self._assembly(new))

        if old == new:
            return Difference()
        return self._store.remember((_COMPARER, old, new), Difference, compare)

    def _assembly(self, key: str) -> str:
        text = self._store.get(key, bytes)
        assert text is not None, "the cache is damaged: delete it"
        return text.decode("latin-1")


@contextmanager
def judge_of(release: Release, targets: Sequence[str]) -> Iterator[Judge]:
    compilations = compilations_of(release, targets)
    with release.copy() as tree:
        yield Judge(tree, release.store, compilations, filter(release.is_linted, release.files))


def compilations_of(release: Release, targets: Sequence[str]) -> list[Compilation]:
    if release.project not in BORROWING:
        return [Compilation(unit, "linux") for unit in release.built_units]
    sources = [unit for unit in release.units if not unit.is_header]
    return [_for_target(release, unit, target) for target in targets for unit in sources]


def standalone_headers(release: Release, judge: Judge, targets: Sequence[str]) -> list[Compilation]:
    headers = [unit for unit in release.linted_units if unit.is_header]
    return judge.standalone(
        [[_for_target(release, header, target) for target in targets] for header in headers]
    )


def _for_target(release: Release, unit: Unit, target: str) -> Compilation:
    extra = release.project.target_flags.get(target, "").split()
    return Compilation(replace(unit, flags=(*unit.flags, *extra)), target)
