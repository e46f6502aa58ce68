"""The part of `hdrlint check` behind `--fix` and `--diff`."""

import sys
from argparse import Namespace

from hdrlint.engine import Result
from hdrlint.errors import UserError
from hdrlint.fix.patch import patch_lines
from hdrlint.fix.rounds import Choose, Outcome, fix_in_memory
from hdrlint.fix.transaction import write_all
from hdrlint.report import terminal
from hdrlint.report.model import plural, shown_path

_PATCH_STYLES = {b"+": "green", b"-": "red", b"@": "cyan"}


def plan(result: Result, choose: Choose, options: Namespace) -> Outcome:
    return fix_in_memory(result, choose, options.unsafe_fixes)


def write(outcome: Outcome) -> None:
    write_all(outcome.originals, outcome.stages)


def show_patch(outcome: Outcome, output_file: str | None) -> int:
    """Print the patch, and return the exit code. Its paths start at the project's root."""
    project, contents = outcome.result.session.project, outcome.contents
    lines = [
        line
        for path, data in contents.items()
        for line in patch_lines(project.relative(path), outcome.originals[path], data)
    ]
    if output_file:
        try:
            with open(output_file, "wb") as file:
                file.writelines(lines)
        except OSError as error:
            raise UserError(f"{shown_path(output_file)}: {error.strerror}") from error
    elif sys.stdout.isatty() or terminal.wants_colour(sys.stdout):
        texts = (line.decode(errors="replace").replace("\r\n", "\n") for line in lines)
        styles = (_PATCH_STYLES.get(line[:1], "") for line in lines)
        terminal.write(zip(texts, styles, strict=True), sys.stdout)
    else:
        sys.stdout.buffer.writelines(lines)
    if contents:
        counts = plural(outcome.fixed, "finding"), plural(len(contents), "file")
        terminal.complain("note", "--fix would fix {} in {}".format(*counts))
    return int(bool(contents))
