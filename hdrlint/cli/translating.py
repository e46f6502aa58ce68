"""What the commands that preprocess have in common."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from hdrlint.api.model import all_rules
from hdrlint.base.errors import UserError
from hdrlint.base.packing import pack, unpack
from hdrlint.cli.output import write_file
from hdrlint.cli.request import make_request
from hdrlint.explain.names import unknown
from hdrlint.project.discovery import is_inside
from hdrlint.project.project import Project
from hdrlint.project.source import display
from hdrlint.report import terminal
from hdrlint.report.model import shown_path
from hdrlint.translation.compiler import Compiler
from hdrlint.translation.unit import Problem

_EXIT_CODES = {"warning": 0, "error": 1, "fatal": 2}


def _project(options: Namespace, paths: Sequence[str]) -> Project:
    request = make_request(options, paths)
    return Project(request.paths, request.options, all_rules(), {})


def refuse_unknown(options: Namespace, paths: Sequence[str]) -> None:
    """Answer a path that does not exist with the nearest that do."""
    for path in paths:
        if not os.path.exists(path):
            raise unknown("file", path, map(shown_path, _project(options, ()).files))


def open_project(options: Namespace, files: Sequence[str]) -> Project:
    """Open the project of some files, without reading any of them."""
    refuse_unknown(options, files)
    for file in files:
        if not os.path.isfile(file):
            raise UserError(f"{file}: not a regular file")
    project = _project(options, files)
    for note in project.build.notes:
        terminal.complain("note", note)
    return project


@contextmanager
def open_compiler(options: Namespace) -> Iterator[Compiler]:
    """Keep a compiler's answers between runs, as each costs a process."""
    compiler = Compiler(options.compiler)
    if options.no_cache or not compiler.command:
        yield compiler
        return
    from hdrlint.engine.cache import Cache

    name = f"--compiler {compiler.command}"
    cache = Cache(name)
    if kept := cache.load("answers", [name], {name: b""}):
        compiler.answers = unpack(kept[name], dict[str, dict[str, str]])
    known = sum(map(len, compiler.answers.values()))
    yield compiler
    if sum(map(len, compiler.answers.values())) > known:
        cache.store("answers", [(name, b"", pack(compiler.answers))])
    cache.close([name])


def emit_bytes(data: bytes, path: str | None, root: str) -> None:
    """Write what a program will read. Only a terminal gets it decoded, and made safe to show."""
    if path:
        write_file(path, data, root)
    elif sys.stdout.isatty():
        terminal.write([(data.decode(errors="replace"), "")], sys.stdout)
    else:
        sys.stdout.buffer.write(data)


def report_problems(problems: Sequence[Problem], quotable: str | None) -> int:
    """Print problems and return the exit code. Only files in `quotable` are quoted, if given."""
    for problem in problems:
        may_quote = quotable is None or is_inside(problem.file.path, quotable)
        detail = f": {display(problem.detail)}" if problem.detail and may_quote else ""
        label = "warning" if problem.severity == "warning" else "error"
        terminal.complain(
            label, f"{problem.file.spelled}:{problem.line}: {problem.summary}{detail}"
        )
    return max((_EXIT_CODES[problem.severity] for problem in problems), default=0)
