"""`hdrlint deps`."""

import os
import re
from argparse import Namespace
from collections.abc import Sequence

from hdrlint.base.errors import UserError
from hdrlint.cli.translating import emit_bytes, open_compiler, open_project, report_problems
from hdrlint.graph.search import Search
from hdrlint.translation.configuration import Configurations
from hdrlint.translation.survey import Passages, Survey
from hdrlint.translation.unit import Listings

_WIDTH = 72


def run(options: Namespace) -> int:
    if options.system and not options.compiler:
        raise UserError("--system needs --compiler, to know where the system headers are")
    project = open_project(options, options.files)
    passages = Passages(Listings(project.sources))
    rules, code = [], 0
    with open_compiler(options) as compiler:
        configurations = Configurations(project, Search(project, {}), compiler)
        for source in options.files:
            survey = Survey(configurations.of(source), passages, measures=False)
            survey.run()
            code = max(code, report_problems(survey.problems, quotable=project.root))
            if all(problem.severity != "fatal" for problem in survey.problems):
                files = [f.spelled for f, system in survey.opened if options.system or not system]
                rules.append(_rule(source, files))
    emit_bytes(os.fsencode("".join(rules)), options.output_file, project.root)
    return code


def _rule(source: str, files: Sequence[str]) -> str:
    lines = [_escaped(os.path.splitext(os.path.basename(source))[0]) + ".o:"]
    for name in (_escaped(re.sub(r"^(?:\./+)+", "", file)) for file in files):
        if len(lines[-1]) + len(name) > _WIDTH:
            lines.append("")
        lines[-1] += f" {name}"
    return " \\\n".join(lines) + "\n"


def _escaped(name: str) -> str:
    """Quote a file name for Make, which has no way to write a newline in one."""
    name = re.sub(r"(\\*)([ \t])", r"\1\1\\\2", name.replace("\n", "?"))
    return name.replace("$", "$$").replace("#", "\\#")
