"""`hdrlint why`."""

import os
import sys
from argparse import Namespace

from hdrlint.base.errors import UserError
from hdrlint.cli.request import make_request
from hdrlint.engine import Session
from hdrlint.explain.names import find_node
from hdrlint.explain.routes import explain
from hdrlint.report import terminal
from hdrlint.report.why import render


def run(options: Namespace) -> int:
    with terminal.ProgressBar() as progress:
        paths = [options.file] if os.path.isfile(options.file) else []
        session = Session(make_request(options, paths), progress)
        node = find_node(session.graph, options.file)
        if not node.kind.has_text:
            raise UserError(f"{node.label} is not a file of the project")
        if problem := session.analysis.file(node).problem:
            raise UserError(f"{options.file}: {problem}")
        answer = explain(session.analysis, node, options.subject)
        session.close()
    terminal.write(render(answer), sys.stdout)
    return int(not answer.is_reached)
