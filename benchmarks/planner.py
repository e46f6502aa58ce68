"""The one use of hdrlint's Python interface: applying some of its removals and not the rest."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.linter import REMOVAL_RULES, Finding
from hdrlint.engine import Request, check
from hdrlint.fix import plan_fixes
from hdrlint.fix.write.render import render


class Planner:
    def __init__(self, tree: Path, roots: Sequence[str]) -> None:
        self._tree = tree
        with _working_in(tree):
            self._result = check(Request(paths=tuple(roots), use_cache=False))
        self._originals = {
            Finding(each.rule, self._relative(each.path), each.line, header=each.header): each
            for each in self._result.findings
            if each.rule in REMOVAL_RULES
        }
        self.removals = list(self._originals)

    def edits(self, removals: Sequence[Finding]) -> dict[str, bytes]:
        """The files after these removals and the additions that they make necessary."""
        chosen = [self._originals[removal] for removal in removals]
        with _working_in(self._tree):
            contents = render(plan_fixes(self._result, chosen, unsafe=True, edit_anywhere=True))
        return {self._relative(path): content for path, content in contents.items()}

    def _relative(self, path: str) -> str:
        return os.path.relpath(path, self._tree)


@contextmanager
def _working_in(folder: Path) -> Iterator[None]:
    previous = Path.cwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(previous)
