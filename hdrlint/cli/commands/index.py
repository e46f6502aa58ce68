"""`hdrlint index`."""

import os
import re
import sys
from argparse import Namespace

from hdrlint.base.errors import UserError
from hdrlint.cli.output import write_file
from hdrlint.indexing import index
from hdrlint.libraries.records import SUFFIX
from hdrlint.libraries.table import Table
from hdrlint.project.config import FILE_NAME
from hdrlint.report import terminal

_NAME = re.compile(r"\w[\w.+-]*")


def run(options: Namespace) -> int:
    name = options.name
    if not _NAME.fullmatch(name):
        raise UserError(f"`{name}` is no name for a library; write `hdrlint index NAME DIR ...`")
    text = index(name, options.folders, options.headers, options.mapping_file, options.source)
    path = options.output_file or name + SUFFIX
    write_file(path, text, os.path.realpath(os.curdir))
    headers = len(set(Table(path).spellings.values()))
    advice = f"\nCommit it, and add its path to `libraries` in {FILE_NAME}.\n"
    terminal.write(
        [(f"Wrote {path}. Public headers: {headers:,}.", "bold green"), (advice, "")], sys.stdout
    )
    return 0
