"""Asks clang-include-cleaner and include-what-you-use (IWYU) what they would change."""

import html
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct

from benchmarks import tools
from benchmarks.corpus import Release
from benchmarks.headers import identify
from benchmarks.source import WORD
from benchmarks.units import Unit


class Advice(Struct, frozen=True):
    removals: frozenset[int]
    """Lines."""
    additions: dict[str, frozenset[str]]
    """For each header to add, the unqualified symbols that ask for it."""
    declarations: frozenset[str] = frozenset()
    """Symbols that are missing too, for which a forward declaration would do."""

    @property
    def symbols(self) -> frozenset[str]:
        return self.declarations.union(*self.additions.values())


class Opinions(Struct, frozen=True):
    """What the peers say of one file. A peer that cannot parse it says None."""

    unit: Unit
    include_cleaner: Advice | None
    iwyu: Advice | None

    @property
    def given(self) -> list[Advice]:
        return [advice for advice in (self.include_cleaner, self.iwyu) if advice]


def consult(release: Release) -> dict[str, Opinions]:
    def ask_both(unit: Unit) -> Opinions:
        return Opinions(unit, _include_cleaner_advice(release, unit), _iwyu_advice(release, unit))

    opinions = tools.in_parallel(ask_both, release.linted_units, "asking the peers")
    return {each.unit.path: each for each in opinions}


def unqualified(symbol: str) -> str:
    """`std::vector<T>::size_type` is `size_type`, and `struct stat` is `stat`."""
    if operator := re.search(r"\boperator\b.*", symbol):
        return operator[0].replace(" ", "")
    words: list[str] = WORD.findall(re.sub(r"<.*>|\(.*\)", "", symbol))
    return words[-1] if words else symbol


def include_cleaner_command(unit: Unit, *options: str) -> tools.Command:
    return [tools.include_cleaner(), *options, unit.path, "--", *unit.arguments]


def include_cleaner_fix(release: Release) -> dict[str, bytes]:
    """What `--edit` would write, with every file analysed as released."""

    def fixed(unit: Unit) -> bytes:
        command = include_cleaner_command(unit, "--print")
        done = subprocess.run(command, cwd=release.root, capture_output=True, check=False)
        return release.files[unit.path] if done.returncode else done.stdout

    units = release.linted_units
    pairs = zip(units, tools.in_parallel(fixed, units, "clang-include-cleaner"), strict=True)
    return {unit.path: new for unit, new in pairs if new != release.files[unit.path]}


def iwyu_fix(release: Release) -> dict[str, bytes]:
    reports = tools.in_parallel(lambda unit: _iwyu_report(release, unit), release.linted_units)
    with release.copy() as copy:
        fixer = [sys.executable, str(tools.program("fix_includes.py"))]
        tools.run(fixer, copy, stdin="\n".join(reports))
        return release.edits_in(copy)


def _kept(release: Release, peer: Path, unit: Unit, ask: Callable[[], str]) -> str:
    key = (tools.version_of(peer), release.identity, unit.path, unit.arguments)
    return release.store.remember(key, str, ask)


def _include_cleaner_report(release: Release, unit: Unit) -> str:
    """The list of changes, then the parts of the HTML page that name their symbols."""

    def ask() -> str:
        with tempfile.NamedTemporaryFile() as page:
            command = include_cleaner_command(unit, "--print=changes", f"--html={page.name}")
            done = tools.run(command, release.root)
            lines = page.read().decode(errors="replace").split("\n")
        insertions = (line for line in lines if "class='insertion'" in line)
        return "" if done.returncode else "\n".join(["parsed", done.stdout, *insertions])

    return _kept(release, tools.include_cleaner(), unit, ask)


def _include_cleaner_advice(release: Release, unit: Unit) -> Advice | None:
    report = _include_cleaner_report(release, unit)
    if not report:
        return None
    tables = re.findall(r"<template id='i(.*?)'>(.*)", report)
    symbols = {html.unescape(header): _symbols_in_table(table) for header, table in tables}
    return Advice(
        removals=frozenset(map(int, re.findall(r"^- .* @Line:(\d+)$", report, re.MULTILINE))),
        additions={
            identify(release, unit, header): symbols.get(header, frozenset())
            for header in re.findall(r"^\+ (.*)$", report, re.MULTILINE)
        },
    )


def _symbols_in_table(table: str) -> frozenset[str]:
    # <td><span title='...'>std::string</span>, <a href='#line17'>   or   <td>assert, <a href=...
    cells = re.findall(r"Provides</td><td>(?:<span [^']*'[^']*'[^']*'[^']*'>)?([^<]*)", table)
    return _unqualified_names(html.unescape(cell).removesuffix(", ") for cell in cells)


def _unqualified_names(symbols: Iterable[str]) -> frozenset[str]:
    return frozenset(filter(None, map(unqualified, symbols)))


def _iwyu_report(release: Release, unit: Unit) -> str:
    """The part about this file: IWYU also advises on a source's own header."""
    iwyu = tools.program("include-what-you-use")

    def ask() -> str:
        options = ["-resource-dir", str(tools.clang_resources()), "-Xiwyu"]
        command = [str(iwyu), *options, "--max_line_length=100000", *unit.arguments, unit.path]
        done = tools.run(command, release.root)
        return "" if done.returncode else done.stderr

    path = re.escape(unit.path)
    section = rf"^\({path} has correct .*?\)$|^{path} should add these lines:$.*?^---$"
    found = re.search(section, _kept(release, iwyu, unit, ask), re.MULTILINE | re.DOTALL)
    return found[0] if found else ""


def _iwyu_advice(release: Release, unit: Unit) -> Advice | None:
    report = _iwyu_report(release, unit)
    if not report:
        return None
    to_add, _, rest = report.partition(" should remove these lines:")
    includes = re.findall(r"^#include (\S+)(?: +// for (.*))?", to_add, re.MULTILINE)
    removals = re.findall(r"^- #include .*// lines (\d+)", rest, re.MULTILINE)
    return Advice(
        removals=frozenset(map(int, removals)),
        additions={
            identify(release, unit, header): _unqualified_names(symbols.split(", "))
            for header, symbols in includes
        },
        declarations=frozenset(re.findall(r"(?:class|struct|union) (\w+);", to_add)),
    )
