"""`hdrlint preprocess`."""

from argparse import Namespace

from hdrlint.cli.translating import emit_bytes, open_compiler, open_project, report_problems
from hdrlint.graph.search import Search
from hdrlint.report import terminal
from hdrlint.translation.configuration import Configurations
from hdrlint.translation.output import Output
from hdrlint.translation.unit import Listings


def run(options: Namespace) -> int:
    project = open_project(options, [options.file])
    parts: list[str] = []
    with open_compiler(options) as compiler:
        configuration = Configurations(project, Search(project, {}), compiler).of(options.file)
        unit = Output(configuration, Listings(project.sources), parts.append, options.markers)
        unit.run()
    emit_bytes("".join(parts).encode("latin-1"), options.output_file, project.root)
    if unit.absent:
        terminal.complain("note", "system includes are left as they are; --compiler CC reads them")
    return report_problems(unit.problems, quotable=None)
