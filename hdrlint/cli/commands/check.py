"""`hdrlint [check]`."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from msgspec.structs import replace

from hdrlint.base.errors import UserError
from hdrlint.cli.arguments import FORMATS
from hdrlint.cli.output import emit
from hdrlint.cli.request import make_request
from hdrlint.engine import Diagnostic, Request, Result, check
from hdrlint.engine.notes import causes_of, notes_on
from hdrlint.engine.workers import Progress
from hdrlint.fix.labels import Labels, label_fixes
from hdrlint.report import terminal
from hdrlint.report.model import Report, Span, shown_path

if TYPE_CHECKING:
    from hdrlint.cli.adoption import OldFindings

_WITH_SAFETY = ("json", "sarif")  # programs act on what these say of a fix
_EXCLUSIVE_OPTIONS = (
    ("baseline", "no_baseline"),
    ("write_baseline", "baseline"),
    ("write_baseline", "since"),
    ("write_baseline", "fix"),
    ("write_baseline", "diff"),
    ("write_baseline", "stdin_filename"),
)


def run(options: Namespace) -> int:
    _check_usage(options)
    request = _request(options)
    if options.fix and not (options.diff or options.stdin_filename):
        from hdrlint.cli.fixing import taking_turns

        with taking_turns(request.paths):
            return _run(request, options)
    return _run(request, options)


def _run(request: Request, options: Namespace) -> int:
    with terminal.ProgressBar() as progress:
        result, old = check_new_and_old(request, options, progress)

        def choose(result: Result) -> Sequence[Diagnostic]:
            return old.choose(result) if old else result.findings

        outcome = None
        if options.fix or options.diff:
            from hdrlint.cli import fixing

            outcome = fixing.plan(result, choose, options)
            result, labels = outcome.result, Labels(outcome.plan.fixes, outcome.plan.is_proven)
        else:
            is_exact = options.statistics or options.output_format in _WITH_SAFETY
            findings = () if options.write_baseline else choose(result)
            labels = label_fixes(result, findings, is_exact)
        result.session.close()
    complain(result, list(fixing.notes(outcome)) if outcome else ())
    failure = 2 if result.errors else 0
    if options.write_baseline:
        from hdrlint.cli.adoption import write_baseline

        write_baseline(options.write_baseline, result)
        return failure
    if outcome and options.diff:
        return max(fixing.show_patch(outcome, options.output_file), failure)
    if outcome:
        fixing.write(outcome, options.stdin_filename)
    session, findings = result.session, choose(result)
    notes = [*notes_on(result), *(old.notes(result, findings) if old else causes_of(result))]
    project = session.project
    report = Report(findings, labels.fixes, len(session.files), project.home.folder, notes=notes)
    report = replace(report, are_fixes_proven=labels.is_proven)
    if outcome:
        notes = [*fixing.hints(outcome, options), *notes]
        report = replace(report, fixed=outcome.fixed, notes=notes, took_unsafe=options.unsafe_fixes)
    stream = sys.stderr if outcome and options.stdin_filename else sys.stdout
    spans = _render(report, result, options)
    emit(spans, options.output_file, project.root, stream, options.output_format)

    def fails(finding: Diagnostic) -> bool:
        fail_on = options.fail_on or project.settings_for(finding.path).config.fail_on
        return fail_on in ("warning", finding.severity)

    return failure or int(any(map(fails, findings)))


def check_verify_usage(options: Namespace) -> None:
    if options.verify and not (options.fix or options.diff):
        raise UserError("--verify needs --fix or --diff")
    if options.verify and bool(options.build_dir) == (options.compiler is not None):
        raise UserError("--verify needs either -p or --compiler, to name what it may run")
    if options.compiler is not None and not options.verify:
        raise UserError("--compiler is for --verify")


def _check_usage(options: Namespace) -> None:
    check_verify_usage(options)
    if options.stdin_filename and options.paths not in ([], ["-"]):
        raise UserError("--stdin-filename names the one file to check; give no other path")
    if "-" in options.paths and not options.stdin_filename:
        raise UserError("reading stdin needs --stdin-filename, to say where the file belongs")
    for pair in _EXCLUSIVE_OPTIONS:
        if all(getattr(options, name) for name in pair):
            raise UserError("--{} cannot be used with --{}".format(*pair).replace("_", "-"))


def _request(options: Namespace) -> Request:
    if not (name := options.stdin_filename):
        return make_request(options, options.paths)
    if os.path.isdir(name):
        raise UserError(f"--stdin-filename: {name} is a folder")
    overlay = {os.path.realpath(name): sys.stdin.buffer.read()}
    return replace(make_request(options, [name]), overlay=overlay)


def check_new_and_old(
    request: Request, options: Namespace, progress: Progress
) -> "tuple[Result, OldFindings | None]":
    """Run the rules, and learn which findings are old if anything says so."""
    earlier = None
    if options.since:
        from hdrlint.baseline.since import findings_at

        earlier = findings_at(options.since, request, progress)  # first: the cache keeps the last
    result = check(request, progress)
    has_baseline = options.baseline or any(s.config.baseline for s in result.settings)
    if not (has_baseline or options.since):
        return result, None
    from hdrlint.cli.adoption import OldFindings

    return result, OldFindings(result, options, earlier)


def _render(report: Report, result: Result, options: Namespace) -> Iterable[Span]:
    name = "text.statistics" if options.statistics else FORMATS[options.output_format]
    module, _, function = name.partition(".")
    formatter = import_module(f"hdrlint.report.{module}")
    render: Callable[..., Iterable[Span]] = getattr(formatter, function)
    if module != "sarif":
        return render(report)
    for note in formatter.notes(report):
        terminal.complain("note", note)
    return render(report, result)  # it spells out each fix, and so needs the analysis too


def complain(result: Result, notes: Sequence[str]) -> None:
    for note in (*result.session.project.build.notes, *notes):
        terminal.complain("note", note)
    for node, reason in result.errors:
        terminal.complain("error", f"{shown_path(node.path)}: {reason}")
