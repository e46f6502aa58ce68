"""`hdrlint init`."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator

from msgspec.structs import replace

from hdrlint.base.errors import UserError
from hdrlint.cli.request import make_request
from hdrlint.engine import Session, check
from hdrlint.fix import plan_fixes
from hdrlint.init.template import BASELINE_NAME, configuration_for
from hdrlint.project.config import FILE_NAME
from hdrlint.project.discovery import find_home
from hdrlint.report import terminal, text
from hdrlint.report.model import Report, Span, shown_path


def run(options: Namespace) -> int:
    if not os.path.isdir(options.path):
        raise UserError(f"{options.path}: no such folder")
    root = find_home(os.path.realpath(options.path))
    path = os.path.join(root, FILE_NAME)
    if os.path.lexists(path):
        raise UserError(f"{shown_path(path)} exists already; move it away to start again")
    request = make_request(options, [root])
    request = replace(request, options=replace(request.options, skips_sub_projects=True))
    with terminal.ProgressBar() as progress:
        session = Session(request, progress)
        _create(path, configuration_for(session))
        session.close()
        after = check(replace(request, options=replace(request.options, config=None)), progress)
        fixes = plan_fixes(after, after.findings).fixes
        after.session.close()
    for note in after.session.project.build.notes:
        terminal.complain("note", note)
    report = Report(after.findings, fixes, len(after.session.files), root)
    terminal.write(_account(path, report), sys.stdout)
    return 0


def _create(path: str, content: str) -> None:
    try:
        with open(path, "x", encoding="utf-8", newline="\n") as file:
            file.write(content)
    except OSError as error:
        raise UserError(f"{shown_path(path)}: {error.strerror}") from error


def _account(path: str, report: Report) -> Iterator[Span]:
    yield f"Wrote {shown_path(path)}.", "bold green"
    yield "\n\n", ""
    yield from text.statistics(report)
    yield "\nNext:\n", "bold"
    baseline = shown_path(os.path.join(report.root, BASELINE_NAME))
    steps = [f"Read {shown_path(path)}, and correct it."]
    if any(not fix.hazard for fix in report.fixes.values()):
        steps.append("If you like, see the safe fixes with `hdrlint --diff`, and `hdrlint --fix`.")
    steps.append(f"`hdrlint --write-baseline {baseline}` accepts the findings that are left.")
    steps.append("Commit both files, and run `hdrlint` in a pre-commit hook or in CI.")
    for number, step in enumerate(steps, 1):
        yield f"  {number}. {step}\n", ""
