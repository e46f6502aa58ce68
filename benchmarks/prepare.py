"""Fills the cache with everything that does not depend on hdrlint."""

from collections import Counter
from collections.abc import Sequence

from benchmarks.corpus import Release
from benchmarks.judge import judge_of, standalone_headers
from benchmarks.output import print_table
from benchmarks.peers import consult


def main(releases: Sequence[Release], targets: Sequence[str]) -> None:
    columns = ["Project", "Sources", *(f"Compile for {target}" for target in targets)]
    columns += ["Headers that compile alone", "Files linted", "Parsed by both peers"]
    print_table("As released", columns, [_row(release, targets) for release in releases])


def _row(release: Release, targets: Sequence[str]) -> list[object]:
    with judge_of(release, targets) as judge:
        compiled = Counter(compilation.target for compilation in judge.baseline)
        headers = standalone_headers(release, judge, targets)
    opinions = consult(release).values()
    return [
        *(release.project.name, sum(not unit.is_header for unit in release.units)),
        *(compiled[target] for target in targets),
        *(len(headers), len(opinions), sum(len(each.given) == 2 for each in opinions)),
    ]
