"""The fix benchmark: does `--fix` do its work, and leave every build as it was?"""

import shlex
from collections.abc import Iterator, Sequence

from benchmarks import peers, tools
from benchmarks.compiler import Compilation
from benchmarks.corpus import Release
from benchmarks.judge import Edits, Judge, judge_of, standalone_headers
from benchmarks.linter import hdrlint, lint, outside_public_headers
from benchmarks.output import print_table, share, write_details, yes_or_no
from benchmarks.source import Source

PEER_FIXES = {"clang-include-cleaner": peers.include_cleaner_fix, "IWYU": peers.iwyu_fix}

COLUMNS = (
    *("Project", "Tool", "Database", "Files edited"),
    *("Compilations broken or changed", "Headers broken"),
    *("Edited again", "Safe fixes", "Unsorted", "Own tests"),
)


def main(
    releases: Sequence[Release], targets: Sequence[str], modes: Sequence[bool], with_peers: bool
) -> None:
    rows: list[list[object]] = []
    for release in releases:
        with judge_of(release, targets) as judge:
            headers = standalone_headers(release, judge, targets)
            rows += [_hdrlint_row(release, judge, headers, database) for database in modes]
            if with_peers:
                rows += _peer_rows(release, judge, headers)
    print_table(f"Fixes, judged for {', '.join(targets)}", COLUMNS, rows)


def _hdrlint_row(
    release: Release, judge: Judge, headers: Sequence[Compilation], database: bool
) -> list[object]:
    with release.copy(database=database) as tree:
        findings = outside_public_headers(release, lint(release, tree).findings)
        hdrlint(release, tree, "--fix")
        edits = release.edits_in(tree)
        hdrlint(release, tree, "--fix")
        again = sorted({path for path, _ in edits.items() ^ release.edits_in(tree).items()})
    held_back = [each for each in findings if not each.has_safe_fix]
    broken, broken_headers = judge.failures(edits), judge.errors(edits, headers)
    unsorted = _newly_unsorted(release, edits)
    tests, test_failures = _own_tests(release, edits)
    sections: dict[str, Sequence[object]] = {
        "Compilations broken or changed": broken,
        "Headers that no longer compile alone": broken_headers,
        "Edited again by a second run": again,
        "Includes that clang-format would now reorder": unsorted,
        "Failures of the project's tests": test_failures,
        "Findings without a safe fix": [f"{each}: {each.reason}" for each in held_back],
    }
    write_details(release, "fix", database, sections)
    return [
        *(release.project.name, "hdrlint", yes_or_no(database), len(edits)),
        *(f"{len(broken)} of {len(judge.baseline)}", f"{len(broken_headers)} of {len(headers)}"),
        len(again),
        f"{share(len(findings) - len(held_back), len(findings))} of {len(findings)}",
        *(len(unsorted), tests),
    ]


def _peer_rows(
    release: Release, judge: Judge, headers: Sequence[Compilation]
) -> Iterator[list[object]]:
    for name, fix in PEER_FIXES.items():
        edits = fix(release)
        yield [
            *(release.project.name, name, "yes", len(edits)),
            f"{len(judge.failures(edits))} of {len(judge.baseline)}",
            f"{len(judge.errors(edits, headers))} of {len(headers)}",
        ]


def _newly_unsorted(release: Release, edits: Edits) -> list[str]:
    def was_sorted_and_is_not(path: str) -> bool:
        before, after = release.files[path], edits[path]
        return not _is_sorted(release, path, after) and _is_sorted(release, path, before)

    verdicts = tools.in_parallel(was_sorted_and_is_not, edits, "clang-format")
    return [path for path, unsorted in zip(edits, verdicts, strict=True) if unsorted]


def _is_sorted(release: Release, path: str, content: bytes) -> bool:
    """Whether clang-format, in the project's style or else its own, keeps the includes' order."""
    source = Source(content)
    if not source.includes:
        return True
    lines = [f"--lines={each.line}:{each.line}" for each in source.includes]
    command: tools.Command = [
        tools.program("clang-format"),
        f"--assume-filename={release.root / path}",
        *lines,
    ]
    done = tools.run(command, stdin=source.text)
    if done.returncode:
        raise tools.BenchmarkError(f"clang-format failed on {path}:\n{done.stderr}")
    return _include_blocks(Source(done.stdout.encode())) == _include_blocks(source)


def _include_blocks(source: Source) -> list[tuple[str, bool]]:
    """Each include, and whether it directly follows another."""
    lines = {each.line for each in source.includes}
    return [(each.text, each.line - 1 in lines) for each in source.includes]


def _own_tests(release: Release, edits: Edits) -> tuple[str, list[str]]:
    """A word for the table, and the output of a failure."""
    if release.project.test is None:
        return "-", []
    if failure := failure_of_own_tests(release, {}):
        return "fail as released", [failure]
    if failure := failure_of_own_tests(release, edits):
        return "fail", [failure]
    return "pass", []


def failure_of_own_tests(release: Release, edits: Edits) -> str:
    """Build the edited project afresh and test it. Empty if all is well."""

    def build_and_test() -> str:
        with release.copy(database=False) as tree:
            for path, content in edits.items():
                (tree / path).write_bytes(content)
            build = tree / "build"
            build.mkdir()
            steps: list[tools.Command] = [
                release.configure_command(tree, build),
                ["cmake", "--build", ".", "--parallel", str(tools.CORES)],
                shlex.split(release.project.test or "true"),
            ]
            try:
                for step in steps:
                    tools.must_run(step, build)
            except tools.BenchmarkError as error:
                return str(error)
        return ""

    key = ("own tests", release.project, release.identity, edits)
    return release.store.remember(key, str, build_and_test)
