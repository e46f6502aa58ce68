"""Times every way in which users call hdrlint, with a warm cache."""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks import tools
from benchmarks.corpus import Release
from benchmarks.linter import lint, run_hdrlint
from benchmarks.output import print_table
from benchmarks.speed import median_seconds

FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab", "junit")
Step = tuple[str, list[str], Callable[[], object]]  # a name, arguments, and what precedes each run


def main(releases: Sequence[Release], repeats: int) -> None:
    columns = [dict(_measure(release, repeats)) for release in releases]
    rows = [[name, *(f"{column[name]:.2f} s" for column in columns)] for name in columns[0]]
    bare = median_seconds(lambda: tools.run([sys.executable, "-S", "-c", "pass"]), 9)
    title = f"Wall time, warm, median of {repeats}; `python -S -c pass` takes {bare:.4f} s"
    print_table(title, ["Interface", *(release.project.name for release in releases)], rows)


def _measure(release: Release, repeats: int) -> Iterator[tuple[str, float]]:
    with release.copy() as tree:
        git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@localhost"]
        tools.must_run([*git, "add", "--all"], tree)
        tools.must_run([*git, "commit", "--quiet", "--message", "As released"], tree)
        run_hdrlint(release, tree, *release.roots)
        for name, arguments, prepare in _steps(release, tree):

            def run(arguments: list[str] = arguments) -> None:
                run_hdrlint(release, tree, *arguments)

            yield name, median_seconds(run, repeats, prepare)


def _steps(release: Release, tree: Path) -> Iterator[Step]:
    roots = release.roots
    compiled = {unit.path for unit in release.linted_units if unit.in_database}
    findings = [f for f in lint(release, tree).findings if f.path in compiled and f.symbol]
    source, symbol = (middle := findings[len(findings) // 2]).path, middle.symbol or ""
    scratch = str(tree.parent / "output")

    def nothing() -> None:
        pass

    def edit() -> None:
        with (tree / source).open("a") as file:
            file.write("/* edited */\n")

    def restore() -> None:
        tools.must_run(["git", "checkout", "--quiet", "."], tree)
        (tree / ".hdrlint.toml").unlink(missing_ok=True)

    yield "one changed source, as in a hook", [source], edit
    yield "the project, after such a change", list(roots), edit
    for name in FORMATS:
        yield f"check, {name}", ["--output-format", name, *roots], nothing
    yield "--write-baseline", ["--write-baseline", scratch, *roots], nothing
    yield "--baseline", ["--baseline", scratch, *roots], nothing
    yield "--since", ["--since", "HEAD", *roots], nothing
    yield "why", ["why", source, symbol], nothing
    yield "graph", ["graph", "--output-format", "dot"], nothing
    yield "cost", ["cost", *roots], nothing
    yield "report", ["report", "-o", scratch, *roots], nothing
    yield "deps, one source", ["deps", "--compiler", "gcc", source], nothing
    yield "preprocess, one source", ["preprocess", "--compiler", "gcc", source], nothing
    yield "--diff", ["--diff", *roots], nothing
    yield "init", ["init"], restore
    yield "--fix", ["--fix", *roots], restore
