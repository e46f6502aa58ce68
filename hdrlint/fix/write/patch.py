"""A plan as a patch that `git apply` accepts."""

import os
import re
from collections.abc import Iterator
from difflib import diff_bytes, unified_diff

_NO_NEWLINE = b"\n\\ No newline at end of file\n"


def patch_lines(name: str, old: bytes, new: bytes) -> Iterator[bytes]:
    """Yield the lines of one file's diff. To git only LF ends a line."""
    before, after = (re.findall(rb"[^\n]*\n|[^\n]+", data) for data in (old, new))
    for line in diff_bytes(unified_diff, before, after, _quoted(f"a/{name}"), _quoted(f"b/{name}")):
        yield line if line.endswith(b"\n") else line + _NO_NEWLINE


def _quoted(name: str) -> bytes:
    """Quote a name as git does. One with a blank ends in a tab, for `patch`."""
    raw = os.fsencode(name)
    escaped = re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03o" % byte[0][0], raw)
    if escaped != raw:
        return b'"%b"' % escaped
    return raw + b"\t" if b" " in raw else raw
