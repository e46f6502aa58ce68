"""Corrects the observed names with names.toml, and closes their providers."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import filter as matching
from pathlib import Path

import msgspec
import tomli
from msgspec.structs import replace

from hdrlint.stdlib import StdlibName
from tools.stdlib_table.catalogue import Catalogue

Names = dict[str, StdlibName]

_SPELLING = re.compile(r"(?:struct )?\S+")
# A macro in C and a keyword in C++, so <cassert> does not provide it.
_ONLY_IN_C = ("static_assert",)


class _Shared(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    names: str
    headers: str


class Standards(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of names.toml, whose comments explain each table."""

    home: dict[str, str]
    only: dict[str, str]
    also: dict[str, str]
    shared: list[_Shared]
    builds_on: dict[str, str]
    forward: dict[str, str]
    missing: dict[str, dict[str, str]]
    missing_extensions: dict[str, dict[str, str]]
    private: dict[str, str]


def load_standards() -> Standards:
    text = Path(__file__).with_name("names.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomli.loads(text), Standards)


def corrected(observed: Names, standards: Standards, catalogue: Catalogue) -> Names:
    names = dict(observed)
    _add_missing(names, standards.missing, "iso")
    _add_missing(names, standards.missing_extensions, "extension")
    for header, name in _pairs(standards.only, names):
        names[name] = replace(names[name], providers=(header,))
    _move_home(names, standards, catalogue)
    _add_providers(names, standards)
    forward: dict[str, list[str]] = {}
    for header, name in _pairs(standards.forward, names):
        forward.setdefault(name, []).append(header)
    return {
        name: _closed(name, entry, forward.get(name, []), standards, catalogue)
        for name, entry in names.items()
    }


def _add_missing(names: Names, missing: dict[str, dict[str, str]], origin: str) -> None:
    for kind, homes in missing.items():
        for header, spelled in homes.items():
            for name in _SPELLING.findall(spelled):
                others = names[name].providers if name in names else ()
                names[name] = StdlibName(kind, origin, (header, *others), ())


def _move_home(names: Names, standards: Standards, catalogue: Catalogue) -> None:
    for header, name in _pairs(standards.home, names):
        entry = names[name]
        if name.startswith("std::"):
            if header in entry.providers:  # a pattern may match names of other headers too
                names[name] = replace(entry, providers=(header, *entry.providers))
            continue
        # The standards are silent about kernel and Windows headers, so there the sightings stand.
        unlisted = [h for h in entry.providers if catalogue.roles[h] in ("part", "echo")]
        kept = [] if entry.origin == "iso" else unlisted
        names[name] = replace(entry, providers=(header, *kept))


def _add_providers(names: Names, standards: Standards) -> None:
    pairs = list(_pairs(standards.also, names))
    for shared in standards.shared:
        pairs += _pairs(dict.fromkeys(shared.headers.split(), shared.names), names)
    for header, name in pairs:
        names[name] = replace(names[name], providers=(*names[name].providers, header))


def _pairs(table: dict[str, str], names: Names) -> Iterator[tuple[str, str]]:
    """Each header of `table` with each name that its patterns match."""
    for header, patterns in table.items():
        for pattern in _SPELLING.findall(patterns):
            found = matching(names, pattern)
            if not found:
                raise SystemExit(f"names.toml: `{pattern}` under {header} matches no name")
            yield from ((header, name) for name in found)


def _closed(
    name: str, entry: StdlibName, forward: list[str], standards: Standards, catalogue: Catalogue
) -> StdlibName:
    providers = [header for header in entry.providers if header not in forward]
    providers = providers or list(entry.providers)
    providers += [
        header
        for header, bases in standards.builds_on.items()
        if not set(bases.split()).isdisjoint(providers)
    ]
    providers = _with_includers(providers, catalogue)
    if not name.startswith("std::") and name not in _ONLY_IN_C:
        providers = _with_includers(_with_twins(providers, catalogue), catalogue)
    declarers = [h for h in _with_includers(forward, catalogue) if h not in providers]
    return replace(entry, providers=tuple(dict.fromkeys(providers)), forward=tuple(declarers))


def _with_includers(headers: Iterable[str], catalogue: Catalogue) -> list[str]:
    given = dict.fromkeys(headers)
    known = catalogue.headers.values()
    return [*given, *(h.name for h in known if not given.keys().isdisjoint(h.includes))]


def _with_twins(headers: Iterable[str], catalogue: Catalogue) -> Iterator[str]:
    for header in headers:
        yield header
        twin = catalogue.headers[header].twin
        # The deprecated twins (<cstdbool>, <ccomplex>) declare nothing of their C header.
        if twin and not catalogue.headers[twin].deprecation:
            yield twin
