"""Rewrites hdrlint/stdlib/{headers,names,private}.tsv."""

from collections.abc import Iterable, Sequence
from multiprocessing import Pool
from pathlib import Path

from hdrlint.stdlib import StdlibName, SystemHeader
from tools.stdlib_table.c_names import c_names
from tools.stdlib_table.catalogue import Catalogue, load_catalogue
from tools.stdlib_table.cxx_names import cxx_names
from tools.stdlib_table.manual import documented_headers
from tools.stdlib_table.platforms import TARGETS
from tools.stdlib_table.private import public_headers
from tools.stdlib_table.probe import Probe, probe
from tools.stdlib_table.standards import corrected, load_standards

_TABLES = Path(__file__).parents[2] / "hdrlint" / "stdlib"


def main() -> None:
    catalogue = load_catalogue()
    standards = load_standards()
    probes = _probe_all(catalogue)
    observed = c_names(probes, catalogue, documented_headers())
    names = corrected(observed | cxx_names(catalogue, observed), standards, catalogue)
    _write("headers", map(_header_row, catalogue.headers.values()))
    _write("names", (_name_row(name, entry) for name, entry in names.items()))
    _write("private", (public_headers(probes, names, catalogue) | standards.private).items())


def _probe_all(catalogue: Catalogue) -> list[Probe]:
    headers = catalogue.with_role("listed", "named", "echo", "part")
    jobs = [(target, header) for target in TARGETS for header in headers if target.has(header)]
    with Pool() as pool:
        return pool.starmap(probe, jobs)


def _header_row(header: SystemHeader) -> Sequence[str]:
    return (
        header.name,
        header.family,
        " ".join(sorted(header.platforms)),
        str(header.c_since),
        str(header.cxx_since),
        header.deprecation,
        str(header.deprecated_since),
        header.replacement,
        header.twin,
        " ".join(header.includes),
        "listed" if header.listed else "opaque",
    )


def _name_row(name: str, entry: StdlibName) -> Sequence[str]:
    forward = [" ".join(entry.forward)] if entry.forward else []
    return (name, entry.kind, entry.origin, " ".join(entry.providers), *forward)


def _write(table: str, rows: Iterable[Sequence[str]]) -> None:
    lines = sorted(("\t".join(row) + "\n").encode() for row in rows)
    (_TABLES / f"{table}.tsv").write_bytes(b"".join(lines))
    print(f"{table}.tsv: {len(lines)} rows")


if __name__ == "__main__":
    main()
