"""Runs hdrlint's command line."""

from pathlib import Path

import msgspec
from msgspec import Struct

from benchmarks import tools
from benchmarks.corpus import Release

REMOVAL_RULES = ("unused-include", "leaked-include")
ADDITION_RULES = ("transitive-include", "missing-include")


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
    command: tools.Command = [tools.program("hdrlint"), *arguments]
    done = tools.run(command, tree, env={"HDRLINT_CACHE_DIR": str(release.work / "user-cache")})
    # Python exits with 1 on an uncaught exception, as hdrlint does on findings.
    if done.returncode not in (0, 1) or "Traceback (most recent call last)" in done.stderr:
        raise tools.BenchmarkError(f"hdrlint failed on {release.project.name}:\n{done.stderr}")
    return done.stdout


def lint(release: Release, tree: Path) -> Report:
    output = hdrlint(release, tree, "--no-cache", "--output-format", "json")
    return msgspec.json.decode(output, type=Report)
