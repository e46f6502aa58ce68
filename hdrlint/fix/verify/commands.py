"""The commands that `--verify` runs: a database's, or ones made up for `--compiler`."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from typing import NamedTuple

from hdrlint.base.errors import UserError
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Node
from hdrlint.project.database import Command
from hdrlint.project.flags import is_msvc, parse_standard
from hdrlint.project.languages import Language
from hdrlint.project.project import Origin


class Unit(NamedTuple):
    """A source, and one of the ways in which it is compiled."""

    path: str  # real
    command: Command

    @property
    def is_assembler(self) -> bool:
        return self.path.lower().endswith((".s", ".sx"))

    @property
    def is_msvc(self) -> bool:
        return is_msvc(self.command.argv())


def database_units(graph: Graph) -> list[Unit]:
    commands = graph.project.build.commands
    if not commands:
        raise UserError("--verify has nothing to run: the database names no file of this project")
    return list(dict.fromkeys(Unit(path, each) for path in commands for each in commands[path]))


def inferred_units(graph: Graph, compiler: str) -> list[Unit]:
    """Give each source the search folders that its includes need as they are, and no others.

    With every folder of the project, an added include would be found where the build finds none.
    """
    program = _words_of(compiler)
    return [
        Unit(node.path, Command(os.getcwd(), node.path, (*program, *_flags(node), node.path)))
        for node in graph.files.values()
        if not node.is_header and node.origin is not Origin.EXTERNAL
    ]


def _words_of(compiler: str) -> list[str]:
    try:
        words = [compiler] if os.path.isfile(compiler) else shlex.split(compiler)
    except ValueError as error:
        raise UserError(f"--compiler {compiler}: {error}") from error
    if not (words and shutil.which(words[0])):
        raise UserError(f"--compiler {compiler}: no such program")
    return words


def _flags(source: Node) -> Iterator[str]:
    flags = source.flags
    yield from ("-x", source.language.value)
    standard = parse_standard(flags.std)
    if standard and standard[0] == (source.language is not Language.C):
        yield "-std=" + re.sub("^c", "gnu", flags.std)  # the strict dialects hide POSIX
    yield from (f"-D{macro}" for macro in flags.defines)
    yield from (f"-U{macro}" for macro in flags.undefines)
    yield from (f"-include{header}" for header in flags.forced)
    yield from (f"-F{folder}" for folder in flags.framework_dirs)
    searched = [edge for edge in _edges_below(source) if edge.root]
    bracketed = [edge.root for edge in searched if edge.include.delimiter != '"']
    folders = dict.fromkeys([*flags.include_dirs, *bracketed])
    # A folder that only quotes need must not hide <time.h> behind the project's "time.h".
    quoted = [edge.root for edge in searched if edge.root not in folders]
    yield from (f"-iquote{folder}" for folder in dict.fromkeys([*flags.quote_dirs, *quoted]))
    yield from (f"-I{folder}" for folder in folders)


def _edges_below(source: Node) -> Iterator[Edge]:
    found, seen = [source], {source}
    for node in found:
        for edge in node.edges:
            if not edge.is_guess:
                yield edge
                if edge.target not in seen:
                    seen.add(edge.target)
                    found.append(edge.target)
