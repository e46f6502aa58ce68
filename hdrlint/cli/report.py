"""`hdrlint report`."""

import sys
from argparse import Namespace

from hdrlint.cli.output import write_file
from hdrlint.cli.request import make_request
from hdrlint.cli.translating import open_compiler, refuse_unknown
from hdrlint.engine import check
from hdrlint.explain.cost import measure
from hdrlint.fix import plan_fixes
from hdrlint.report import terminal
from hdrlint.report.page import render


def run(options: Namespace) -> int:
    refuse_unknown(options, options.paths)
    with terminal.ProgressBar() as progress, open_compiler(options) as compiler:
        result = check(make_request(options, options.paths), progress)
        fixes = plan_fixes(result, result.findings).fixes
        page = render(result, fixes, measure(result.session, compiler)).encode()
        result.session.close()
    if options.output_file == "-":
        sys.stdout.buffer.write(page)
    else:
        write_file(options.output_file, page, result.session.project.root)
        terminal.complain("note", f"wrote {options.output_file}")
    return 0
