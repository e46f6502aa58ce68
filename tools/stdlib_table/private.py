"""The public header that stands for each internal header of glibc, Darwin and the C++ libraries."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from hdrlint.stdlib import StdlibName
from tools.stdlib_table.catalogue import Catalogue
from tools.stdlib_table.cxx_names import LIBCXX
from tools.stdlib_table.probe import Probe

_LIBSTDCXX = Path("/usr/include/c++/12")
_INTERNAL_C = ("bits/", "_types/", "sys/_types/", "sys/_pthread/")


def public_headers(
    probes: Iterable[Probe], names: dict[str, StdlibName], catalogue: Catalogue
) -> dict[str, str]:
    pairs = (*_by_contents(probes, names), *_of_libstdcxx(), *_of_libcxx())
    return {private: public for private, public in pairs if public in catalogue.headers}


def _by_contents(
    probes: Iterable[Probe], names: dict[str, StdlibName]
) -> Iterator[tuple[str, str]]:
    """A C library's internal file belongs to the home of most of its names."""
    contents: dict[str, set[str]] = defaultdict(set)
    for probe in probes:
        for file, declared in probe.declarations.items():
            if file.startswith(_INTERNAL_C):
                contents[file] |= declared.keys() & names.keys()
    for file, public_names in contents.items():
        homes = Counter(names[name].providers[0] for name in sorted(public_names))
        yield from ((file, home) for home, _ in homes.most_common(1))


def _of_libstdcxx() -> Iterator[tuple[str, str]]:
    for path in (_LIBSTDCXX / "bits").iterdir():
        if match := re.search(r"@headername\{([\w.]+)", path.read_text(encoding="utf-8")):
            yield f"bits/{path.name}", match[1]


def _of_libcxx() -> list[tuple[str, str]]:
    mapping = (LIBCXX / "libcxx.imp").read_text(encoding="utf-8")
    return re.findall(r'"<(\S+)>", "private", "<(\S+)>"', mapping)
