"""The replay benchmark: would hdrlint have asked for what a project later had to repair?"""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import islice
from pathlib import Path, PurePosixPath

from msgspec import Struct

from benchmarks.history import Commit, Include, include_commits
from benchmarks.linter import ADDITION_RULES, REMOVAL_RULES, Finding, lint_files
from benchmarks.output import print_table, share, write_sections
from benchmarks.tools import must_run
from hdrlint import stdlib

DEPTH = 4000  # commits to look through


class Outcome(Enum):
    ASKED = "Asked for"
    EQUAL = "Equal provider"
    MISSED = "Missed"
    UNREAD = "Not read"  # the header of a library or an SDK, or a generated one
    CALLED_UNUSED = "Called unused"
    REPORTED = "Removal reported"
    KEPT = "Removal missed"


class Result(Struct, frozen=True):
    outcome: Outcome
    description: str


def main(repositories: Sequence[Path], most: int, details: Path) -> None:
    counts: dict[str, Counter[Outcome]] = {}
    for repository in repositories:
        name = _name_of(repository)
        results = list(_replay(repository, most))
        counts[name] = Counter(result.outcome for result in results)
        sections = {o.value: [r.description for r in results if r.outcome is o] for o in Outcome}
        write_sections(details / f"{name}-replay.txt", sections)
    if len(counts) > 1:
        counts["all"] = sum(counts.values(), Counter())
    print_table(
        "Includes that commits added and removed",
        ["History", *(outcome.value for outcome in Outcome), "Caught", "Raw", "Removals reported"],
        (_row(name, count) for name, count in counts.items()),
    )


def _name_of(repository: Path) -> str:
    is_nameless = repository.name in (".git", "repo")
    return (repository.parent if is_nameless else repository).name.removesuffix(".git")


def _row(name: str, count: Counter[Outcome]) -> list[object]:
    asked, reported = count[Outcome.ASKED], count[Outcome.REPORTED]
    caught = asked + count[Outcome.EQUAL]
    readable = caught + count[Outcome.MISSED]
    return [
        name,
        *(count[outcome] for outcome in Outcome),
        share(caught, readable),
        share(asked, readable + count[Outcome.UNREAD]),
        share(reported, reported + count[Outcome.KEPT]),
    ]


def _replay(repository: Path, most: int) -> Iterator[Result]:
    commits = list(include_commits(repository, DEPTH))
    additions = islice((commit for commit in commits if commit.added), most)
    removals = islice((commit for commit in commits if commit.removed), most)
    chosen = {commit.name for commit in (*additions, *removals)}
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch) / "tree"
        must_run(["git", "clone", "--quiet", "--shared", "--no-checkout", repository, tree])
        for commit in commits:  # in order, so that the cache stays warm
            if commit.name in chosen:
                yield from (_addition if commit.added else _removal)(tree, commit)


def _addition(tree: Path, commit: Commit) -> Iterator[Result]:
    after = _lint(tree, commit.name, commit.added)
    before = _lint(tree, commit.parent, commit.added)
    known = {PurePosixPath(path).name for path in must_run(["git", "ls-files"], tree).splitlines()}
    for include in commit.added:
        where = f"{commit.name[:10]} {include.path} {include.header}"
        asked, left = (_in_file(each, include, ADDITION_RULES) for each in (before, after))
        answered = [each for each in asked if all(each.symbol != other.symbol for other in left)]
        # Another include that the commit adds has answered the findings that name it.
        others = {_basename(each.header) for each in commit.added if each.path == include.path}
        if any(_is_about(each, include) for each in asked):
            yield Result(Outcome.ASKED, where)
        elif equal := [each for each in answered if _basename(each.header) not in others]:
            yield Result(Outcome.EQUAL, f"{where}: {equal[0]}")
        else:
            yield Result(Outcome.MISSED if _is_read(include, known) else Outcome.UNREAD, where)
        if any(_is_about(each, include) for each in _in_file(after, include, REMOVAL_RULES)):
            yield Result(Outcome.CALLED_UNUSED, where)


def _removal(tree: Path, commit: Commit) -> Iterator[Result]:
    before = _lint(tree, commit.parent, commit.removed)
    rules = (*REMOVAL_RULES, "duplicate-include", "unresolved-include")
    for include in commit.removed:
        is_reported = any(_is_about(each, include) for each in _in_file(before, include, rules))
        where = f"{commit.name[:10]} {include.path} {include.header}"
        yield Result(Outcome.REPORTED if is_reported else Outcome.KEPT, where)


def _lint(tree: Path, commit: str, includes: Sequence[Include]) -> list[Finding]:
    must_run(["git", "checkout", "--quiet", "--force", "--detach", commit], tree)
    return lint_files(tree, sorted({include.path for include in includes}))


def _in_file(findings: Sequence[Finding], include: Include, rules: Sequence[str]) -> list[Finding]:
    return [each for each in findings if each.path == include.path and each.rule in rules]


def _is_about(finding: Finding, include: Include) -> bool:
    return _basename(finding.header) == _basename(include.header)


def _basename(header: str | None) -> str:
    return PurePosixPath((header or "").strip('<>"')).name


def _is_read(include: Include, known: set[str]) -> bool:
    """Whether a header is the project's, or one whose names are in the table."""
    system = stdlib.header(include.header[1:-1])
    return _basename(include.header) in known or bool(system and system.listed)
