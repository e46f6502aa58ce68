"""Runs hdrlint's command line."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from benchmarks import tools
from benchmarks.corpus import Release
from benchmarks.projects import BORROWING
from benchmarks.units import HEADER_SUFFIXES

REMOVAL_RULES = ("unused-include", "leaked-include")
ADDITION_RULES = ("transitive-include", "missing-include")
PRIVATE_FOLDERS = frozenset({"internal", "detail", "private", "test", "tests"})


class Fix(Struct, frozen=True):
    safety: str
    reason: str | None = None
    moves_to: str | None = None


class Finding(Struct, frozen=True):
    rule: str
    path: str
    line: int
    message: str = ""
    symbol: str | None = None
    header: str | None = None
    header_path: str | None = None
    fix: Fix | None = None

    @property
    def has_safe_fix(self) -> bool:
        return self.fix is not None and self.fix.safety == "safe"

    @property
    def reason(self) -> str:
        """Why the fix is not safe."""
        return (self.fix.reason or "") if self.fix else "no fix"

    def __str__(self) -> str:
        about = " ".join(filter(None, (self.header, self.symbol and f"for {self.symbol}")))
        return f"{self.path}:{self.line} {self.rule} {about}"


class Report(Struct, frozen=True):
    files_checked: int
    findings: list[Finding]


def hdrlint(release: Release, tree: Path, *options: str) -> str:
    """Run on the project's roots in `tree`."""
    return run_hdrlint(release, tree, *options, *release.roots)


def run_hdrlint(release: Release, tree: Path, *arguments: str) -> str:
    """Run in `tree`, away from the user's own cache."""
    # A copy's cache goes with the copy, so no other version of hdrlint has written to it.
    return _run(tree, release.work if tree == release.root else tree.parent, arguments)


def lint_files(tree: Path, paths: Sequence[str]) -> list[Finding]:
    """Run on some files of a disposable tree."""
    output = _run(tree, tree.parent, ["--output-format", "json", "--", *paths])
    return msgspec.json.decode(output, type=Report).findings


def _run(tree: Path, home: Path, arguments: Sequence[str]) -> str:
    command: tools.Command = [tools.program("hdrlint"), *arguments]
    done = tools.run(command, tree, env={"HDRLINT_CACHE_DIR": str(home / "user-cache")})
    # Python exits with 1 on an uncaught exception, as hdrlint does on findings.
    if done.returncode not in (0, 1) or "Traceback (most recent call last)" in done.stderr:
        raise tools.BenchmarkError(f"hdrlint failed in {tree}:\n{done.stderr}")
    return done.stdout


def lint(release: Release, tree: Path) -> Report:
    output = hdrlint(release, tree, "--no-cache", "--output-format", "json")
    return msgspec.json.decode(output, type=Report)


def outside_public_headers(release: Release, findings: Sequence[Finding]) -> list[Finding]:
    """Additions to public headers are left out too: they are safe, and would flatter the share."""
    has_include_folder = (release.root / "include").is_dir()
    held_back_as_public = {each.path for each in findings if "public header" in each.reason}

    def is_installed(path: PurePosixPath) -> bool:
        if release.project not in BORROWING:
            return any(map(path.is_relative_to, release.project.public.split()))
        folders = path.parent.parts
        return "include" in folders if has_include_folder else PRIVATE_FOLDERS.isdisjoint(folders)

    def is_public(path: str) -> bool:
        is_header = path.endswith(HEADER_SUFFIXES)
        return path in held_back_as_public or (is_header and is_installed(PurePosixPath(path)))

    rules = REMOVAL_RULES + ADDITION_RULES
    return [each for each in findings if each.rule in rules and not is_public(each.path)]
