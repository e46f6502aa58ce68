"""Rewrites hdrlint/stdlib/weights.tsv, from what GCC makes of each header alone."""

import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from hdrlint import stdlib
from hdrlint.stdlib.weights import DIALECTS

_TABLES = Path(stdlib.__file__).parent
_LINEMARKER = re.compile(r'# \d+ "(.*)"')
_SEARCH_FOLDER = re.compile(r".*?/include/(?:[\w-]+-linux-gnu/)?(?:c\+\+/\d+/)?")

_Users = frozenset[str]  # the headers that bring a file


def main() -> None:
    rows = [line.partition("\t")[0] for line in (_TABLES / "headers.tsv").read_text().splitlines()]
    headers = [header for header in map(stdlib.header, rows) if header and header.listed]
    names = [header.name for header in headers if "linux" in header.platforms]
    lines = []
    for dialect in DIALECTS:
        with ThreadPoolExecutor(2) as pool:
            sizes = dict(zip(names, pool.map(partial(_sizes, dialect), names), strict=True))
        lines += ["\t".join((dialect, *row)) + "\n" for row in _rows(sizes)]
    (_TABLES / "weights.tsv").write_text("".join(sorted(lines)))
    print(f"weights.tsv: {len(lines)} rows")


def _sizes(dialect: str, header: str) -> Counter[str]:
    """Return the bytes of code from each file that a header reads; none if it cannot be read."""
    language, standard = ("c", "gnu17") if dialect == "c" else ("c++", f"gnu{dialect[1:]}")
    command = ["gcc", "-E", "-x", language, f"-std={standard}", "-"]
    done = subprocess.run(command, input=f"#include <{header}>\n", capture_output=True, text=True)
    sizes: Counter[str] = Counter()
    path = ""
    for line in () if done.returncode else map(str.rstrip, done.stdout.splitlines()):
        if marker := _LINEMARKER.match(line):
            path = marker[1]
        elif line and not line.startswith("#"):
            sizes[path] += len(line) + 1
    return sizes


def _rows(sizes: Mapping[str, Counter[str]]) -> Iterator[tuple[str, str, str]]:
    """Join the files that always come together into pieces, each named after its largest."""
    users: dict[str, set[str]] = defaultdict(set)
    largest: Counter[str] = Counter()
    for header, files in sizes.items():
        largest |= files
        for path in files:
            users[path].add(header)
    pieces: dict[_Users, list[str]] = defaultdict(list)
    for path, _ in largest.most_common():
        pieces[frozenset(users[path])].append(path)
    names: dict[_Users, str] = {}
    for key, (path, *_) in pieces.items():
        name = _SEARCH_FOLDER.sub("", path)
        names[key] = f"c++/{name}" if "/c++/" in path or name in names.values() else name

    def nearest(brought: list[_Users]) -> str:
        direct = (key for key in brought if not any(other < key for other in brought))
        return " ".join(sorted(names[key] for key in direct))

    for key, paths in pieces.items():
        size = sum(largest[path] for path in paths)
        yield names[key], str(size), nearest([other for other in pieces if key < other])
    for header in filter(sizes.__getitem__, sizes):
        yield f"<{header}>", "0", nearest([key for key in pieces if header in key])


if __name__ == "__main__":
    main()
