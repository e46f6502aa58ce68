"""`hdrlint cost`."""

import sys
from argparse import Namespace

from msgspec.structs import replace

from hdrlint.cli.output import emit
from hdrlint.cli.request import make_request
from hdrlint.cli.translating import open_compiler, refuse_unknown
from hdrlint.engine import check
from hdrlint.explain.cost import CUTTING_RULES, measure
from hdrlint.report import terminal
from hdrlint.report.cost import as_json, tables


def run(options: Namespace) -> int:
    refuse_unknown(options, options.paths)
    with terminal.ProgressBar() as progress, open_compiler(options) as compiler:
        result = check(
            replace(make_request(options, options.paths), select=CUTTING_RULES), progress
        )
        costs = measure(result, compiler)
        result.session.close()
    spans = as_json(costs) if options.output_format == "json" else tables(costs, options.top)
    emit(spans, options.output_file, result.session.project.root, sys.stdout)
    return 0
