"""`hdrlint graph`."""

import os
import sys
from argparse import Namespace

from hdrlint.cli.explain_arguments import GRAPH_FORMATS
from hdrlint.cli.output import emit
from hdrlint.cli.request import make_request
from hdrlint.engine import Session
from hdrlint.explain.names import find_node
from hdrlint.explain.views import Extent, view_of
from hdrlint.report import graph, terminal


def run(options: Namespace) -> int:
    with terminal.ProgressBar() as progress:
        paths = [path for path in options.paths if os.path.exists(path)]
        session = Session(make_request(options, paths), progress)
        session.close()
    focus = [find_node(session.graph, path) for path in options.paths if not os.path.isdir(path)]
    is_focused = bool(focus) and len(focus) == len(options.paths)
    top = session.project.home.folder
    extent = Extent(options.reverse, options.depth, options.folders, options.system, top)
    view = view_of(focus if is_focused else [*focus, *session.files], is_focused, extent)
    spans = getattr(graph, GRAPH_FORMATS[options.output_format])(view)
    emit(spans, options.output_file, session.project.root, sys.stdout, options.output_format)
    return 0
