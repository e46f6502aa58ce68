"""Compares a warm run and a kept workspace with a cold run, at each commit of a git history."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from time import process_time

from msgspec.structs import replace

from benchmarks.output import print_table
from benchmarks.tools import must_run, stderr
from hdrlint.engine import Request, Result, check
from hdrlint.engine.workspace import Touched, Workspace
from hdrlint.fix.labels import label_fixes

_WAYS = ("Cold", "Warm", "Kept")


def main(repositories: Sequence[Path], commits: int) -> bool:
    """Return whether all three agreed everywhere."""
    walks = {repository: _walk(repository, commits) for repository in repositories}
    print_table(
        "Findings and fixes at each commit, and the CPU time of all commits in one process",
        ["History", "Commits", "Differing", *_WAYS],
        (
            [
                path,
                walk["commits"],
                walk["differing"],
                *(f"{walk[way] / 1000:.1f} s" for way in _WAYS),
            ]
            for path, walk in walks.items()
        ),
    )
    return not any(walk["differing"] for walk in walks.values())


def _walk(repository: Path, count: int) -> Counter[str]:
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch).resolve() / "tree"
        os.environ["HDRLINT_CACHE_DIR"] = str(tree.parent / "cache")
        must_run(["git", "clone", "--quiet", "--shared", repository, tree])
        commits = must_run(["git", "rev-list", "--first-parent", f"-{count}", "HEAD"], tree).split()
        request = Request((str(tree),), jobs=1)
        uncached = replace(request, use_cache=False)
        with closing(Workspace(uncached)) as workspace:
            for commit in reversed(commits):
                names = must_run(["git", "diff", "-z", "--name-only", "--no-renames", commit], tree)
                must_run(["git", "checkout", "--quiet", "--force", "--detach", commit], tree)
                workspace.apply(Touched(str(tree / name)) for name in names.split("\0")[:-1])
                runs: list[Callable[[], Result]] = [
                    partial(check, uncached),
                    partial(check, request),
                    workspace.check,
                ]
                cold, *others = (
                    _said(run, way, totals) for way, run in zip(_WAYS, runs, strict=True)
                )
                totals["commits"] += 1
                if any(other != cold for other in others):
                    totals["differing"] += 1
                    stderr.print(f"{repository}: the runs differ at {commit}")
    return totals


def _said(run: Callable[[], Result], way: str, milliseconds: Counter[str]) -> list[str]:
    start, result = process_time(), run()
    fixes = label_fixes(result, result.findings, is_exact=False).fixes
    result.session.close()
    milliseconds[way] += round(1000 * (process_time() - start))
    return [repr((finding, fixes.get(finding))) for finding in result.findings]
