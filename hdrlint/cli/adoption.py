"""The part of `hdrlint check` that tells new findings from old: baselines and `--since`."""

import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence

from hdrlint.base.errors import UserError
from hdrlint.baseline.file import baseline_text, count_fixed, read_baseline
from hdrlint.baseline.identity import Key, beyond
from hdrlint.cli.output import refuse_links, write_file
from hdrlint.engine import Diagnostic, Result, Session
from hdrlint.project.discovery import is_inside
from hdrlint.report import terminal
from hdrlint.report.model import plural, shown_path


class OldFindings:
    """The findings that are neither reported nor fixed."""

    def __init__(self, session: Session, options: Namespace, earlier: Counter[Key] | None) -> None:
        self._ref = options.since
        self._baseline = _baseline(session, options)
        self._known = self._baseline | (earlier or Counter())

    def choose(self, result: Result) -> Sequence[Diagnostic]:
        return beyond(self._known, result.findings)

    def notes(self, result: Result, chosen: Sequence[Diagnostic]) -> Iterator[str]:
        unlisted = len(beyond(self._baseline, result.findings))
        if baselined := len(result.findings) - unlisted:
            yield f"{plural(baselined, 'finding is', 'findings are')} in the baseline."
        if fixed := count_fixed(self._baseline, result):
            yield (
                f"{plural(fixed, 'finding of the baseline has', 'findings of the baseline have')} "
                "been fixed since; --write-baseline brings it up to date."
            )
        if older := unlisted - len(chosen):
            yield f"{plural(older, 'finding was', 'findings were')} already there at {self._ref}."


def write_baseline(path: str, result: Result) -> None:
    project = result.session.project
    refuse_links(path, project.root)
    old = read_baseline(path, result.session) if os.path.exists(path) else Counter()
    write_file(path, baseline_text(old, result).encode(), project.root)
    lines = [f"Accepted {plural(len(result.findings), 'finding')} in {path}.\n"]
    if os.path.realpath(path) != os.path.realpath(
        os.path.join(project.root, project.config.baseline)
    ):
        lines.append("Name it with --baseline, or with `baseline` in .hdrlint.toml.\n")
    terminal.write(((line, "") for line in lines), sys.stdout)


def _baseline(session: Session, options: Namespace) -> Counter[Key]:
    if options.baseline:
        return read_baseline(options.baseline, session)
    root, name = session.project.root, session.project.config.baseline
    if options.no_baseline or options.write_baseline or not name:
        return Counter()
    path = os.path.join(root, name)
    if "\0" in name or not is_inside(os.path.abspath(path), root):
        raise UserError(f"`baseline` must be a file in the project, and {name} is not")
    refuse_links(path, root)
    if not os.path.exists(path):  # as it is straight after `hdrlint init`
        shown = shown_path(path)
        terminal.complain("note", f"no baseline yet; `hdrlint --write-baseline {shown}` makes it")
        return Counter()
    return read_baseline(shown_path(path), session)
