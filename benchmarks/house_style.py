"""The first run, with no configuration and no database: what it reports, and what it infers."""

import os
import random
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from benchmarks.corpus import Release
from benchmarks.linter import run_hdrlint
from benchmarks.output import print_table, share, write_sections
from benchmarks.units import SOURCE_LANGUAGES
from hdrlint.engine import Request, Session
from hdrlint.init.template import configuration_for

HABIT_KEYS = ("preludes", "last", "keep", "umbrellas", "indirect", "targets")
_INCLUDE = re.compile(r"\s*#\s*include\b")

Habits = set[tuple[str, str]]  # each key with each of its values


class _Lines(Struct, frozen=True):
    begin: int


class _Location(Struct, frozen=True):
    path: str
    lines: _Lines


class _Finding(Struct, frozen=True):
    """As the `gitlab` format has it, which does not take the time to prove fixes."""

    check_name: str
    description: str
    location: _Location


def sample(releases: Sequence[Release], seed: int, size: int, is_saved: bool) -> None:
    """Write a seeded sample of each project's findings, for a reader to label."""
    rows = []
    for release in releases:
        name, details = release.project.name, release.work / "details"
        saved = details / f"{name}-first-run.json"
        if not (is_saved and saved.exists()):
            details.mkdir(exist_ok=True)
            with release.copy(database=False) as tree:
                saved.write_bytes(msgspec.json.encode(_findings(release, tree)))
        findings = msgspec.json.decode(saved.read_bytes(), type=list[_Finding])
        drawn = random.Random(seed).sample(findings, min(size, len(findings)))
        entries = [_in_context(release, number, each) for number, each in enumerate(drawn, 1)]
        write_sections(details / f"{name}-sample-{seed}.txt", {str(release.root): entries})
        rows.append((name, len(findings), len(drawn)))
    print_table("Samples to label", ("Project", "Findings", "Drawn"), rows)


def compare_with_init(releases: Sequence[Release]) -> None:
    rows = []
    for release in releases:
        with release.copy(database=False) as tree:
            before = len(_findings(release, tree))
            run_hdrlint(release, tree, "init")
            after = len(_findings(release, tree))
        rows.append((release.project.name, before, after, share(abs(after - before), before)))
    print_table("Findings", ("Project", "No configuration", "After init", "Change"), rows)


def stability(releases: Sequence[Release], seed: int, size: int) -> None:
    """Delete one seeded source or add a copy of one, by turns, and see whether a habit changes."""
    rows = []
    for release in releases:
        sources = [path for path in release.files if Path(path).suffix in SOURCE_LANGUAGES]
        drawn = random.Random(seed).sample(sources, min(size, len(sources)))
        with release.copy(database=False) as tree:
            os.environ["HDRLINT_CACHE_DIR"] = str(tree.parent / "user-cache")
            flips = list(_flips(release, tree, drawn))
        rows.append((release.project.name, len(drawn), len(flips), "; ".join(flips)))
    print_table("Habits", ("Project", "Changes", "Flips", "What flipped"), rows)


def _findings(release: Release, tree: Path) -> list[_Finding]:
    output = run_hdrlint(release, tree, "--output-format", "gitlab")
    return msgspec.json.decode(output, type=list[_Finding])


def _in_context(release: Release, number: int, finding: _Finding) -> str:
    path, line = finding.location.path, finding.location.lines.begin
    lines = (release.root / path).read_bytes().decode(errors="replace").split("\n")
    shown = (
        f"{'>' if at == line else ' '}{at:6} {text.rstrip()}"
        for at, text in enumerate(lines, 1)
        if at == line or _INCLUDE.match(text)
    )
    return "\n".join(
        [f"\n{number}. {path}:{line} {finding.check_name}", finding.description, *shown]
    )


def _flips(release: Release, tree: Path, sources: Sequence[str]) -> Iterator[str]:
    usual = _habits(tree)
    for number, name in enumerate(sources):
        source = tree / name
        if number % 2:
            twin = shutil.copy(source, source.with_stem(f"{source.stem}2nd"))
            change, habits = "doubling", _habits(tree)
            twin.unlink()
        else:
            source.unlink()
            change, habits = "deleting", _habits(tree)
            shutil.copy(release.root / name, source)
        if flipped := sorted(usual ^ habits):
            yield f"{change} {name}: {', '.join(' '.join(habit) for habit in flipped)}"


def _habits(tree: Path) -> Habits:
    """Return what `init` would write. The command itself goes on to check every file."""
    session = Session(Request((str(tree),), jobs=1))
    written = msgspec.toml.decode(configuration_for(session))
    session.close()
    return {(key, value) for key in HABIT_KEYS for value in written.get(key, ())}
