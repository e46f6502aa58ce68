"""Asks gcc what this machine's build makes of a file: which words it compiles, what it needs."""

import os
import re
import tempfile
from pathlib import Path

from msgspec import Struct

from benchmarks import tools
from benchmarks.compiler import mark, marks_reached, project_files_opened
from benchmarks.corpus import Release
from benchmarks.source import BRANCHES, WORD, Source
from benchmarks.units import Unit

_ERROR = re.compile(r"\berror: (.*)")
_MEMBER = re.compile(r"(?:\.|->)\s*\w+")


class Usage(Struct, frozen=True):
    """Words other than members' names. Each is in the first set that fits it."""

    compiled: set[str]
    skipped: set[str]
    """In a branch for another configuration."""
    unexpanded: set[str]
    """In the body of a macro that the file itself does not use."""


def usage_in(release: Release, unit: Unit) -> Usage:
    source = Source(release.files[unit.path])
    live = _live_lines(release, unit, source)
    compiled: set[str] = set()
    skipped: set[str] = set()
    bodies: dict[str, set[str]] = {}
    for number, line in enumerate(source.code.split("\n"), start=1):
        (compiled if number in live else skipped).update(_words(line))
    for directive in source.directives:
        if directive.name == "define" and directive.line in live:
            bodies.setdefault(directive.words[0], set()).update(_words(directive.text))
        elif directive.name == "define" or directive.name in BRANCHES:
            (compiled if directive.line in live else skipped).update(_words(directive.text))
    while expanded := compiled & bodies.keys():
        compiled.update(*(bodies.pop(name) for name in expanded))
    return Usage(compiled, skipped - compiled, set().union(*bodies.values()) - compiled - skipped)


def error_without(release: Release, unit: Unit, line: int) -> str:
    """The compiler's first error without this line, if the file has none with it."""
    lines = release.files[unit.path].split(b"\n")
    lines[line - 1] = b""
    error = _first_error(release, unit, b"\n".join(lines))
    return "" if error and _first_error(release, unit, release.files[unit.path]) else error


def headers_read(release: Release, unit: Unit) -> frozenset[str]:
    """The project's headers that this machine's build of the file opens."""

    def preprocess() -> frozenset[str]:
        listing = _gcc_diagnostics(release, unit, release.files[unit.path], "-E", "-H")
        return project_files_opened(listing)

    return release.store.remember(("reads", release.identity, unit), frozenset[str], preprocess)


def _first_error(release: Release, unit: Unit, content: bytes) -> str:
    def compile_it() -> str:
        options = "-fsyntax-only", "-Werror=implicit-function-declaration"
        error = _ERROR.search(_gcc_diagnostics(release, unit, content, *options))
        return error[1] if error else ""

    return release.store.remember(("error", release.identity, unit, content), str, compile_it)


def _words(text: str) -> list[str]:
    return WORD.findall(_MEMBER.sub("", text))


def _live_lines(release: Release, unit: Unit, source: Source) -> set[int]:
    """Mark the start of each branch, and ask the preprocessor which marks it comes to."""
    starts = [each.last_line + 1 for each in source.directives if each.name in BRANCHES]

    def preprocess() -> frozenset[str]:
        marked = source.with_insertions({line: mark(str(line)) for line in starts})
        return marks_reached(_gcc_diagnostics(release, unit, marked, "-E"))

    key = ("live lines", release.identity, unit, starts)
    reached = {"1", *release.store.remember(key, frozenset[str], preprocess)}
    spans = zip([1, *starts], [*starts, len(source.lines) + 1], strict=True)
    return {line for start, end in spans if str(start) in reached for line in range(start, end)}


def _gcc_diagnostics(release: Release, unit: Unit, content: bytes, *options: str) -> str:
    """What gcc says of other contents in the place of the unit's file."""
    with tempfile.TemporaryDirectory() as scratch:
        stand_in = Path(scratch, "stand-in")
        stand_in.write_bytes(content)
        beside = ["-iquote", os.path.dirname(unit.path) or "."]
        command = ["gcc", *options, *beside, *unit.arguments, str(stand_in), "-o", os.devnull]
        return tools.run(command, release.root).stderr
