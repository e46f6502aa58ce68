"""Splits the words of a file by whether this machine's build compiles them."""

import os
import re
import tempfile
from pathlib import Path

from msgspec import Struct

from benchmarks import tools
from benchmarks.compiler import mark, marks_reached
from benchmarks.corpus import Release
from benchmarks.source import BRANCHES, WORD, Source
from benchmarks.units import Unit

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


def _words(text: str) -> list[str]:
    return WORD.findall(_MEMBER.sub("", text))


def _live_lines(release: Release, unit: Unit, source: Source) -> set[int]:
    """Mark the start of each branch, and ask the preprocessor which marks it comes to."""
    starts = [each.last_line + 1 for each in source.directives if each.name in BRANCHES]

    def preprocess() -> frozenset[str]:
        with tempfile.TemporaryDirectory() as scratch:
            marked = Path(scratch, "marked")
            marked.write_bytes(source.with_insertions({line: mark(str(line)) for line in starts}))
            beside = ["-iquote", os.path.dirname(unit.path) or "."]
            command = ["gcc", "-E", *beside, *unit.arguments, str(marked), "-o", os.devnull]
            return marks_reached(tools.run(command, release.root).stderr)

    key = ("live lines", release.identity, unit, starts)
    reached = {"1", *release.store.remember(key, frozenset[str], preprocess)}
    spans = zip([1, *starts], [*starts, len(source.lines) + 1], strict=True)
    return {line for start, end in spans if str(start) in reached for line in range(start, end)}
