"""Which headers the Linux manual pages tell a programmer to include for a function."""

import gzip
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator

_SYNOPSIS = re.compile(r"^\.SH SYNOPSIS\n(.*?)^(?:\.SH|Feature Test)", re.MULTILINE | re.DOTALL)
_INCLUDE_OR_CALL = re.compile(r"#include <(?P<header>[^>]+)>(?P<aside>.*)|(?P<function>\w+)\(")


def documented_headers() -> dict[str, list[str]]:
    listing = subprocess.check_output(["dpkg-query", "--listfiles", "manpages-dev"], text=True)
    headers: dict[str, list[str]] = defaultdict(list)
    for page in sorted(re.findall(r"^.*\.[23]\.gz$", listing, re.MULTILINE)):
        with gzip.open(page, "rt", encoding="utf-8") as text:
            synopsis = _SYNOPSIS.search(text.read())
        for function, header in _prototypes(synopsis[1] if synopsis else ""):
            if header not in headers[function]:
                headers[function].append(header)
    return dict(headers)


def _prototypes(synopsis: str) -> Iterator[tuple[str, str]]:
    """Pair each function with the last include above it that is not there for constants only."""
    header = ""
    for match in _INCLUDE_OR_CALL.finditer(synopsis):
        if match["function"] and header:
            yield match["function"], header
        elif match["header"] and "Definition of" not in match["aside"]:
            header = match["header"]
