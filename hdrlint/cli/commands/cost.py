"""`hdrlint cost`."""

import sys
from argparse import Namespace

from hdrlint.cli.output import emit
from hdrlint.cli.request import make_request
from hdrlint.cli.translating import open_compiler, refuse_unknown
from hdrlint.engine import Session
from hdrlint.explain.cost import measure
from hdrlint.report import terminal
from hdrlint.report.cost import as_json, tables


def run(options: Namespace) -> int:
    refuse_unknown(options, options.paths)
    is_json = options.output_format == "json"
    with terminal.ProgressBar() as progress, open_compiler(options) as compiler:
        session = Session(make_request(options, options.paths), progress)
        costs = measure(session, compiler, None if is_json else options.top)
        session.close()
    spans = as_json(costs) if is_json else tables(costs, options.top)
    emit(spans, options.output_file, session.project.root, sys.stdout, options.output_format)
    return 0
