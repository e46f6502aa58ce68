"""The slim benchmark: how much smaller is the build, is it unharmed, and was that foreseen?"""

import os
import resource
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import mean
from typing import TypeVar

import msgspec
from msgspec import Struct

from benchmarks import peers, tools
from benchmarks.builds import outside_sample, patch_lines
from benchmarks.compiler import Compilation, project_files_opened
from benchmarks.corpus import Release
from benchmarks.judge import Edits, Judge
from benchmarks.linter import run_hdrlint
from benchmarks.output import print_table, write_sections
from benchmarks.units import Unit

T = TypeVar("T")

COLUMNS = (
    *("Project", "Files edited", "Preprocessed", "Compiled", "Harmed"),
    *("Before", "Predicted", "Saved", "Predicted", "IWYU saves", "After --fix"),
    *("Rebuilt per header", "Compile time", "Cold checks"),
)


class Prediction(Struct, frozen=True):
    before: int
    after: int


class Footprint(Struct, frozen=True):
    size: int
    """Of all the preprocessed text."""
    readers: dict[str, int]
    """For each of the project's headers, the sources that are rebuilt when it is touched."""
    failures: int


class Trial(Struct, frozen=True):
    edits: Edits
    prediction: Prediction
    cold_checks: float
    """The time of `slim --fix`, in those of a check."""
    edits_after_fix: Edits
    """With those of a plain `--fix` on top."""


def main(releases: Sequence[Release], sample: int | None, with_peers: bool, timed: bool) -> bool:
    """Print the table, and return whether all is unharmed."""
    rows, harmed = [], 0
    for release in releases:
        compilations = [Compilation(unit, "linux") for unit in release.built_units]
        unsampled = outside_sample(release, compilations, sample, ())
        trial = _try(release)
        with release.copy() as tree:
            judge = Judge(tree, release.store, compilations, only_preprocessed=unsampled)
            harm = judge.harm(trial.edits)
        harmed += len(harm.failures)
        details = release.work / "details" / f"{release.project.name}-slim.txt"
        write_sections(details, {"Harmed": harm.failures, "New warnings": harm.warned})
        patch = "".join(patch_lines(release, trial.edits))
        details.with_suffix(".diff").write_text(patch, "latin-1", newline="")
        units = list({each.unit.path: each.unit for each in judge.baseline}.values())
        compiled = [each.unit for each in judge.baseline if each not in unsampled]
        row = [release.project.name, len(trial.edits), len(judge.baseline), len(compiled)]
        row += [len(harm.failures), *_sizes(release, units, trial, with_peers)]
        row += [_compile_time(release, compiled, trial.edits) if timed else "-"]
        rows.append([*row, f"{trial.cold_checks:.1f}"])
        tools.stderr.print(" | ".join(map(str, rows[-1])))
    print_table("Slimmed, with `public = []`", COLUMNS, rows)
    return not harmed


def _try(release: Release) -> Trial:
    with release.copy() as tree:
        (tree / ".hdrlint.toml").write_text("public = []\n")
        _, check = _timed(lambda: run_hdrlint(release, tree, "--no-cache"))
        arguments = "slim", "--fix", "--no-cache", "--format", "json"
        output, slim = _timed(lambda: run_hdrlint(release, tree, *arguments))
        edits = release.edits_in(tree)
        run_hdrlint(release, tree, "--fix", "--statistics")
        prediction = msgspec.json.decode(output, type=Prediction)
        return Trial(edits, prediction, slim / check, release.edits_in(tree))


def _sizes(release: Release, units: Sequence[Unit], trial: Trial, with_peers: bool) -> list[str]:
    before, after = (_footprint(release, units, edits) for edits in ({}, trial.edits))

    def saving(edits: Edits) -> str:
        left = _footprint(release, units, edits)
        broken = f" (breaks {left.failures})" if left.failures else ""
        return f"{1 - left.size / before.size:.1%}{broken}"

    predicted = trial.prediction
    rebuilt = [mean(each.readers.get(h, 0) for h in before.readers) for each in (before, after)]
    return [
        *(f"{size / 1e6:.1f} MB" for size in (before.size, predicted.before)),
        *(saving(trial.edits), f"{1 - predicted.after / predicted.before:.1%}"),
        saving(peers.iwyu_fix(release)) if with_peers else "-",
        saving(trial.edits_after_fix),
        "{:.1f} to {:.1f}".format(*rebuilt),
    ]


def _footprint(release: Release, units: Sequence[Unit], edits: Edits) -> Footprint:
    """A source that cannot be preprocessed counts with what it gave until then."""

    def measure() -> Footprint:
        with _edited(release, edits) as tree:

            def preprocess(unit: Unit) -> tuple[int, frozenset[str], bool]:
                done = tools.run(["gcc", *unit.arguments, "-E", "-P", "-H", unit.path], tree)
                lines = filter(None, map(str.rstrip, done.stdout.split("\n")))
                size = sum(len(line) + 1 for line in lines)
                return size, project_files_opened(done.stderr), bool(done.returncode)

            sizes, opened, failed = zip(*tools.in_parallel(preprocess, units), strict=True)
        readers = Counter(path for paths in opened for path in paths)
        return Footprint(sum(sizes), dict(readers), sum(failed))

    key = ("footprint", tools.version_of("gcc"), release.identity, units, edits)
    return release.store.remember(key, Footprint, measure)


def _compile_time(release: Release, units: Sequence[Unit], edits: Edits) -> str:
    """Each source is compiled as it was and then as it is, so that both see the same machine."""
    seconds = [0.0, 0.0]
    with _edited(release, {}) as old, _edited(release, edits) as new:
        for unit in units:
            command = ["gcc", *unit.arguments, "-c", unit.path, "-o", os.devnull]
            for side, tree in enumerate((old, new)):
                seconds[side] += _timed(partial(tools.must_run, command, tree))[1]
    return "{:.1f} to {:.1f} s".format(*seconds)


@contextmanager
def _edited(release: Release, edits: Edits) -> Iterator[Path]:
    with release.copy() as tree:
        for path, content in edits.items():
            (tree / path).write_bytes(content)
        yield tree


def _timed(action: Callable[[], T]) -> tuple[T, float]:
    """Return a result, and the CPU time of the processes that gave it."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = spent()
    return action(), spent() - start
