"""The builds benchmark: a newcomer fixes a whole tree. Is every build still what it was?"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import unified_diff
from fnmatch import fnmatch
from pathlib import Path

import msgspec
from msgspec import Struct

from benchmarks import tools
from benchmarks.compiler import Compilation
from benchmarks.corpus import Release
from benchmarks.judge import Edits, Harm, Judge, compilations_of
from benchmarks.linter import REMOVAL_RULES, Finding, Report, outside_public_headers, run_hdrlint
from benchmarks.output import print_table, share, write_sections
from benchmarks.store import digest


class Way(Struct, frozen=True):
    database: bool = False
    init: bool = False
    configuration: str = ""


WAYS = {
    "bare": Way(),
    "init": Way(init=True),
    "database": Way(database=True),
    # With no additions to cover for it, a wrong removal shows.
    "removals": Way(configuration=f"select = {list(REMOVAL_RULES)}\npublic = []\n"),
}

COLUMNS = (
    *("Project", "Way", "Files edited", "Preprocessed", "Compiled"),
    *("Broken", "Changed", "Unlinked", "New warnings", "Safe fixes"),
)


class Scope(Struct, frozen=True):
    ways: Sequence[str]
    targets: Sequence[str]
    sample: int | None
    """In place of the project's own."""
    also: Sequence[str]
    """Patterns of sources that are compiled in any case."""
    counts_safe_fixes: bool


class Trial(Struct, frozen=True):
    """One project, fixed in one way."""

    way: str
    edits: Edits
    harm: Harm
    findings: list[Finding]
    """Of the four include rules, outside public headers."""


def main(releases: Sequence[Release], scope: Scope, details: Path) -> bool:
    """Print the table, and return whether all is unharmed."""
    tools.stderr.print(f"judging {tools.program('hdrlint')}")
    rows: list[list[object]] = []
    trials: list[Trial] = []
    for release in releases:
        name = release.project.name
        compilations = compilations_of(release, scope.targets)
        unsampled = outside_sample(release, compilations, scope.sample, scope.also)
        with release.copy() as tree:
            judge = Judge(tree, release.store, compilations, only_preprocessed=unsampled)
            counts = len(judge.baseline), len(judge.baseline.keys() - unsampled)
            tools.stderr.print(f"{name}: {counts[0]} of {len(compilations)} commands are judged")
            write_sections(details / f"{name}-released.txt", {"Do not compile": judge.left_out})
            if not judge.baseline:
                raise tools.BenchmarkError(f"nothing in {name} compiles as released")
            for way in scope.ways:
                trials.append(trial := _try(release, judge, way, scope))
                rows.append([name, way, len(trial.edits), *counts, *_figures([trial])])
                tools.stderr.print(" | ".join(map(str, rows[-1])))
                write_sections(details / f"{name}-{way}.txt", _sections(trial))
                patch = "".join(patch_lines(release, trial.edits))
                (details / f"{name}-{way}.diff").write_text(patch, "latin-1", newline="")
    for way in scope.ways:
        rows.append(["All", way, "", "", "", *_figures([t for t in trials if t.way == way])])
    print_table("Whole trees, fixed", COLUMNS, rows)
    return not any(trial.harm.failures for trial in trials)


def outside_sample(
    release: Release, compilations: Sequence[Compilation], sample: int | None, also: Sequence[str]
) -> set[Compilation]:
    """The draw depends on nothing that hdrlint does, and a larger sample holds a smaller one."""
    size = release.project.sample if sample is None else sample
    if size is None:
        return set()
    drawn: dict[str, Compilation] = {}
    for compilation in sorted(compilations, key=lambda each: digest(msgspec.json.encode(each))):
        drawn.setdefault(compilation.unit.path, compilation)
    also = [*also, *(release.project.also.split() if size else ())]
    chosen = set(list(drawn.values())[:size])
    return {
        each
        for each in compilations
        if each not in chosen and not any(fnmatch(each.unit.path, glob) for glob in also)
    }


def _try(release: Release, judge: Judge, name: str, scope: Scope) -> Trial:
    way = WAYS[name]
    findings = []
    with release.copy(database=way.database) as tree:
        if way.configuration:
            (tree / ".hdrlint.toml").write_text(way.configuration)
        if way.init:
            run_hdrlint(release, tree, "init")
        if scope.counts_safe_fixes:
            output = run_hdrlint(release, tree, "--output-format", "json")
            findings = msgspec.json.decode(output, type=Report).findings
        run_hdrlint(release, tree, "--fix", "--statistics")
        edits = release.edits_in(tree)
    return Trial(name, edits, judge.harm(edits), outside_public_headers(release, findings))


def _figures(trials: Sequence[Trial]) -> list[object]:
    kinds = zip(*(msgspec.structs.astuple(trial.harm) for trial in trials), strict=True)
    safe = [finding.has_safe_fix for trial in trials for finding in trial.findings]
    counts = [sum(map(len, kind)) for kind in kinds]
    return [*counts, f"{share(sum(safe), len(safe))} of {len(safe)}"]


def _sections(trial: Trial) -> Mapping[str, Sequence[object]]:
    held_back = [each for each in trial.findings if not each.has_safe_fix]
    reasons = Counter(each.reason for each in held_back).most_common(20)
    return {
        "Broken": trial.harm.broken,
        "Changed": trial.harm.changed,
        "Unlinked": trial.harm.unlinked,
        "New warnings": trial.harm.warned,
        "The commonest reasons to hold a fix back": [f"{n} {reason}" for reason, n in reasons],
        "Findings without a safe fix": [f"{each}: {each.reason}" for each in held_back],
    }


def patch_lines(release: Release, edits: Edits) -> Iterator[str]:
    for path, new in edits.items():
        old = (release.root / path).read_bytes()
        before, after = (
            [line.decode("latin-1") for line in each.splitlines(keepends=True)]
            for each in (old, new)
        )
        yield from unified_diff(before, after, f"a/{path}", f"b/{path}")
