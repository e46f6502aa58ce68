"""The comment that hides a finding on its line."""

import re

from hdrlint.engine import Diagnostic

_LIST = re.compile(r"hdrlint:\s*ignore\s*\[")
# What follows these is not at the end of a line of code: a splice, an open comment, a raw string.
_RUNS_ON = re.compile(r'\\\s*$|/\*(?!.*\*/)|R"')


def suppression(finding: Diagnostic) -> tuple[int, str]:
    """Return the column, from 0, at which to insert some text, and that text."""
    line, words = finding.source, f"hdrlint: ignore[{finding.rule}]"
    if existing := _LIST.search(line):
        return existing.end(), f"{finding.rule}, "
    if _RUNS_ON.search(line):
        return finding.column - 1, f"/* {words} */ "
    is_cxx = finding.file.has_cxx_syntax  # C89 has no `//`
    return len(line.rstrip()), f" // {words}" if is_cxx else f" /* {words} */"
