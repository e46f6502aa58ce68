"""The speed benchmark: hdrlint beside clang-include-cleaner, on the same files and cores."""

from collections.abc import Callable, Iterator, Sequence
from statistics import geometric_mean, median
from time import perf_counter

from msgspec import Struct

from benchmarks import tools
from benchmarks.corpus import Release
from benchmarks.linter import hdrlint, lint
from benchmarks.output import print_table
from benchmarks.peers import include_cleaner_command
from benchmarks.units import Unit


class Interface(Struct, frozen=True):
    name: str
    options: tuple[str, ...]
    warm: bool = False
    """Run once, to fill the cache, before it is timed."""


INTERFACES = (
    Interface("Cold", ("--no-cache",)),
    Interface("Cold, JSON", ("--no-cache", "--output-format", "json")),
    Interface("Warm", (), warm=True),
    Interface("Warm, JSON", ("--output-format", "json"), warm=True),
    Interface("--diff, cold", ("--no-cache", "--diff")),
)


class Timing(Struct, frozen=True):
    release: Release
    files_checked: int
    peer_seconds: float
    seconds: dict[str, float]

    def ratio(self, interface: Interface) -> float:
        return self.peer_seconds / self.seconds[interface.name]


def main(releases: Sequence[Release], repeats: int) -> None:
    timings = [_measure(release, repeats) for release in releases]
    columns = ["Project", "Peer's files", "hdrlint's files", "clang-include-cleaner"]
    for interface in INTERFACES:
        columns += [interface.name, "Ratio"]
    title = f"Wall time on {tools.CORES} cores, median of {repeats}"
    print_table(title, columns, [*map(_row, timings), *_mean_rows(timings)])


def run_peer(release: Release) -> None:
    """One process a file on every core. A peer that fails is fast, so it is checked."""

    def errors(unit: Unit) -> str:
        done = tools.run(include_cleaner_command(unit, "--print=changes"), release.root)
        return f"{unit.path}:\n{done.stderr}" if done.returncode and unit.in_database else ""

    if failures := [each for each in tools.in_parallel(errors, release.linted_units) if each]:
        count = len(failures)
        raise tools.BenchmarkError(f"the peer cannot parse {count} sources, first {failures[0]}")


def _measure(release: Release, repeats: int) -> Timing:
    tools.stderr.print(f"timing {release.project.name}")
    files_checked = lint(release, release.root).files_checked  # and the files are now in memory
    peer_seconds = median_seconds(lambda: run_peer(release), repeats)
    seconds = {each.name: _time_interface(release, each, repeats) for each in INTERFACES}
    return Timing(release, files_checked, peer_seconds, seconds)


def _time_interface(release: Release, interface: Interface, repeats: int) -> float:
    def run() -> None:
        hdrlint(release, release.root, *interface.options)

    if interface.warm:
        run()
    return median_seconds(run, repeats)


def median_seconds(
    action: Callable[[], object], repeats: int, prepare: Callable[[], object] = lambda: None
) -> float:
    def once() -> float:
        prepare()
        start = perf_counter()
        action()
        return perf_counter() - start

    return median(once() for _ in range(repeats))


def _row(timing: Timing) -> list[object]:
    release = timing.release
    row: list[object] = [release.project.name, len(release.linted_units), timing.files_checked]
    row.append(f"{timing.peer_seconds:.2f} s")
    for interface in INTERFACES:
        row += [f"{timing.seconds[interface.name]:.2f} s", f"{timing.ratio(interface):.1f}"]
    return row


def _mean_rows(timings: Sequence[Timing]) -> Iterator[list[object]]:
    for language in sorted({timing.release.project.language for timing in timings}):
        group = [timing for timing in timings if timing.release.project.language == language]
        row: list[object] = [f"{language.upper()}, geometric mean", "", "", ""]
        for interface in INTERFACES:
            row += ["", f"{geometric_mean(timing.ratio(interface) for timing in group):.1f}"]
        yield row
