"""`hdrlint slim`."""

import sys
from argparse import Namespace
from contextlib import ExitStack

from hdrlint.cli import fixing
from hdrlint.cli.commands.check import check_verify_usage
from hdrlint.cli.output import emit
from hdrlint.cli.request import make_request
from hdrlint.cli.translating import refuse_unknown
from hdrlint.engine import Session
from hdrlint.fix.rounds import Outcome, in_one_round
from hdrlint.fix.verify.rounds import verifying
from hdrlint.report import terminal
from hdrlint.report.model import shown_path
from hdrlint.report.slim import as_json, as_text, result_text, summarise
from hdrlint.slim.plan import Slimming, slim


def run(options: Namespace) -> int:
    check_verify_usage(options)
    refuse_unknown(options, options.paths)
    request = make_request(options, options.paths)
    is_writing = options.fix and not options.diff
    with ExitStack() as turn:
        if is_writing:
            turn.enter_context(fixing.taking_turns(request.paths))
        with terminal.ProgressBar() as progress:
            session = Session(request, progress)
            slimming, outcome = _plan(session, options)
            session.close()
        for note in (*session.project.build.notes, *(fixing.notes(outcome) if outcome else ())):
            terminal.complain("note", note)
        if outcome and is_writing:
            fixing.write(outcome, None)
    summary = summarise(slimming, shown_path)
    if outcome and options.diff:
        fixing.write_patch(outcome, options.output_file)
        terminal.complain("note", result_text(summary, is_applied=False))
        return int(bool(outcome.contents))
    is_json = options.output_format == "json"
    spans = as_json(summary) if is_json else as_text(summary, is_writing, bool(options.top))
    emit(spans, options.output_file, session.project.root, sys.stdout, options.output_format)
    return 0


def _plan(session: Session, options: Namespace) -> tuple[Slimming, Outcome | None]:
    if not options.verify:
        slimming = slim(session, options.unsafe_fixes, options.top)
        is_rendered = options.fix or options.diff
        return slimming, in_one_round(slimming.plan) if is_rendered else None
    with verifying(session, options.compiler) as verifier:
        slimming = slim(session, options.unsafe_fixes, options.top, verifier.plan)
    return slimming, verifier.annotated(in_one_round(slimming.plan))
