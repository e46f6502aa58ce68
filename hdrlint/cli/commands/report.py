"""`hdrlint report`."""

import sys
from argparse import Namespace

from hdrlint.cli.commands.check import check_new_and_old, complain
from hdrlint.cli.output import write_file
from hdrlint.cli.request import make_request
from hdrlint.cli.translating import open_compiler, refuse_unknown
from hdrlint.engine.notes import notes_on
from hdrlint.explain.cost import measure
from hdrlint.fix import plan_fixes
from hdrlint.report import terminal
from hdrlint.report.model import Report
from hdrlint.report.page import render
from hdrlint.report.page_data import page_data
from hdrlint.slim.plan import slim


def run(options: Namespace) -> int:
    refuse_unknown(options, options.paths)
    with terminal.ProgressBar() as progress, open_compiler(options) as compiler:
        result, old = check_new_and_old(make_request(options, options.paths), options, progress)
        session = result.session
        checked, top = len(session.files), session.project.home.folder
        new = old.choose(result) if old else result.findings
        notes = [*notes_on(result), *(old.notes(result, new) if old else ())]
        plain = everything = Report(new, plan_fixes(result, new).fixes, checked, top, notes=notes)
        if len(new) < len(result.findings):  # fixes depend on each other, so each run has its own
            fixes = plan_fixes(result, result.findings).fixes
            everything = Report(result.findings, fixes, checked, top)
        data = page_data(result, plain, everything, measure(session, compiler), slim(session))
        page = render(data).encode()
        session.close()
    complain(result, ())
    if options.output_file == "-":
        sys.stdout.buffer.write(page)
    else:
        write_file(options.output_file, page, session.project.root)
        terminal.complain("note", f"wrote {options.output_file}")
    return 0
