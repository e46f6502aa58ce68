"""`hdrlint [check]`."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from importlib import import_module

from hdrlint.cli.arguments import FORMATS
from hdrlint.cli.request import make_request
from hdrlint.engine import Diagnostic, Result, check
from hdrlint.engine.notes import notes_on
from hdrlint.errors import UserError
from hdrlint.fix import plan_fixes
from hdrlint.report import terminal
from hdrlint.report.model import Report, Span, shown_path


def run(options: Namespace) -> int:
    if options.verify and not ((options.fix or options.diff) and options.build_dir):
        raise UserError("--verify needs --fix or --diff, and -p to name the commands it may run")

    def choose(result: Result) -> Sequence[Diagnostic]:
        return result.findings

    fixed = 0
    with terminal.ProgressBar() as progress:
        result = check(make_request(options, options.paths), progress)
        if options.fix or options.diff:
            from hdrlint.cli import fixing

            outcome = fixing.plan(result, choose, options)
            result, plan, fixed = outcome.result, outcome.plan, outcome.fixed
        else:
            plan = plan_fixes(result, choose(result))
        result.session.close()
    _complain(result)
    if options.diff:
        return max(fixing.show_patch(outcome, options.output_file), 2 * bool(result.errors))
    if options.fix:
        fixing.write(outcome)
    session, findings = result.session, choose(result)
    report = Report(
        findings, plan.verdicts, len(session.files), session.project.root, fixed, notes_on(result)
    )
    module, _, function = (
        "text.statistics" if options.statistics else FORMATS[options.output_format]
    ).partition(".")
    emit(getattr(import_module(f"hdrlint.report.{module}"), function)(report), options.output_file)
    if result.errors:
        return 2
    fail_on = options.fail_on or session.project.config.fail_on
    return int(any(fail_on in ("warning", finding.severity) for finding in findings))


def emit(spans: Iterable[Span], path: str | None) -> None:
    if path is None:
        terminal.write(spans, sys.stdout)
        return
    try:
        with open(path, "w", encoding="utf-8", newline="\n") as file:
            terminal.write(((text, "") for text, _ in spans), file)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error


def _complain(result: Result) -> None:
    for note in result.session.project.build.notes:
        terminal.complain("note", note)
    for node, reason in result.errors:
        terminal.complain("error", f"{shown_path(node.path)}: {reason}")
