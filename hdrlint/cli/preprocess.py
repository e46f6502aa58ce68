"""`hdrlint preprocess`."""

import sys
from argparse import Namespace

from hdrlint.cli.output import write_file
from hdrlint.cli.translating import open_compiler, open_project, report_problems
from hdrlint.preprocessor.configuration import Configurations
from hdrlint.preprocessor.output import Output
from hdrlint.preprocessor.search import Search
from hdrlint.preprocessor.translation import Listings
from hdrlint.project.source import display
from hdrlint.report import terminal


def run(options: Namespace) -> int:
    project = open_project(options, [options.file])
    parts: list[str] = []
    with open_compiler(options) as compiler:
        configuration = Configurations(project, Search(project, {}), compiler).of(options.file)
        unit = Output(configuration, Listings(project.sources), parts.append, options.markers)
        unit.run()
    text = "".join(parts)
    if options.output_file:
        write_file(options.output_file, text.encode("latin-1"), project.root)
    elif sys.stdout.isatty():
        terminal.write([(display(text), "")], sys.stdout)
    else:
        sys.stdout.buffer.write(text.encode("latin-1"))
    if unit.absent:
        terminal.complain("note", "system includes are left as they are; --compiler CC reads them")
    return report_problems(unit.problems, quotable=None)
