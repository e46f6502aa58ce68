"""Chooses the providers of each C name from what seven C libraries declare.

A header *owns* a name if it declares it, itself or through internal files such as bits/*.h. One
library alone cannot tell a promise from an accident (FreeBSD's <stdio.h> declares `mmap`), so the
libraries vote. A header is a provider if the manual names it, if it wins the vote, if it is the
nearest owner in two libraries, or if some library would otherwise have no provider at all. The
votes of glibc, musl and Darwin count double.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial

import msgspec

from hdrlint.stdlib import StdlibName
from tools.stdlib_table.catalogue import Catalogue
from tools.stdlib_table.platforms import FREEBSD, GLIBC, MUSL
from tools.stdlib_table.probe import Probe, strict_names

_MAIN_LIBRARIES = ("glibc", "musl", "darwin")
_DOCUMENTED_RESERVED = re.compile(
    r"_(SC|PC|CS|POSIX2?|XOPEN|PATH|NL|IOC)_\w+(?<!_SOURCE)|_IO([FLN]BF|C|R|W|WR)?|_NSIG"
    r"|_(Exit|Fork|exit|setjmp|longjmp|tolower|toupper|Complex_I|Imaginary_I)"
    r"|__(BYTE_ORDER|(BIG|LITTLE|PDP)_ENDIAN|NR_\w+|STDC_ENDIAN_\w+)"
)
_MICROSOFT_NAME = re.compile(r"_(?!_|CRT|INC_|MINGW|UCRT|SECIMP)\w+(?<!_DEFINED)|__arg[cv]")
# ISO C reserves these families, so even a strict library has more of them than the standard does.
_OPEN_FAMILY = re.compile(r"(E|SIG|LC_)[A-Z0-9]+|LC_\w+|SIG_HOLD|_NSIG|_setjmp|__\w+(ENDIAN|ORDER)")
_ISO_MEMBERS = re.compile(
    r"E(DOM|ILSEQ|RANGE|OF)|SIG(ABRT|FPE|ILL|INT|SEGV|TERM)"
    r"|LC_(ALL|COLLATE|CTYPE|MONETARY|NUMERIC|TIME)"
)


class _Sightings(msgspec.Struct, frozen=True):
    """Where one name was seen, by library."""

    kinds: list[str] = []
    owners: dict[str, dict[str, int]] = {}  # library -> header -> includes away
    visible: dict[str, set[str]] = {}  # library -> headers that declare it by any route


def c_names(
    probes: Iterable[Probe], catalogue: Catalogue, manual: dict[str, list[str]]
) -> dict[str, StdlibName]:
    origins = _origins(catalogue)
    names = {}
    for name, seen in _sightings(probes, catalogue).items():
        if not _belongs_in_table(seen, catalogue):
            continue
        origin = origins.get(name, "extension")
        providers = _providers(seen, origin, manual.get(name, []), catalogue)
        names[name] = StdlibName(_kind(seen), origin, tuple(providers), ())
    return names


def _sightings(probes: Iterable[Probe], catalogue: Catalogue) -> dict[str, _Sightings]:
    sightings: dict[str, _Sightings] = defaultdict(_Sightings)
    for probe in probes:
        library = probe.target.library
        own_files = probe.depths(follows=partial(catalogue.is_part_of, probe.header))
        for file in probe.depths(follows=lambda _: True):
            for name, kind in probe.declarations.get(file, {}).items():
                if not _is_public(name, kind, library):
                    continue
                seen = sightings[name]
                seen.visible.setdefault(library, set()).add(probe.header)
                if file in own_files:
                    seen.kinds.append(kind)
                    owners = seen.owners.setdefault(library, {})
                    depth = own_files[file]
                    owners[probe.header] = min(depth, owners.get(probe.header, depth))
    return sightings


def _is_public(name: str, kind: str, library: str) -> bool:
    bare = name.removeprefix("struct ")
    if kind == "flag" or re.search(r"_H_*$|_(DEFINED|DECLARED)_*$|^USE_CLANG_", name):
        return False
    if not bare.startswith("_") or _DOCUMENTED_RESERVED.fullmatch(bare):
        return True
    return library == "mingw" and bool(_MICROSOFT_NAME.fullmatch(bare) or bare == "__stat64")


def _belongs_in_table(seen: _Sightings, catalogue: Catalogue) -> bool:
    """MinGW stands in for MSVC, so its own POSIX headers bring no names."""
    return any(
        catalogue.roles[header] in ("listed", "named")
        and (library != "mingw" or "windows" in catalogue.headers[header].platforms)
        for library, owners in seen.owners.items()
        for header in owners
    )


def _kind(seen: _Sightings) -> str:
    """An object-like macro may only rename a function or type that another library declares."""
    kinds = Counter(kind for kind in seen.kinds if kind != "alias")
    return kinds.most_common(1)[0][0] if kinds else "value"


def _origins(catalogue: Catalogue) -> dict[str, str]:
    standard = catalogue.of_family("c", "posix")
    origins = {}
    for features in ("_XOPEN_SOURCE=600", "_XOPEN_SOURCE=700"):
        agreed = [strict_names(target, standard, features) for target in (GLIBC, MUSL, FREEBSD)]
        origins |= dict.fromkeys(set.intersection(*agreed), "posix")
    for name in strict_names(GLIBC, catalogue.of_family("c"), ""):
        if not _OPEN_FAMILY.fullmatch(name) or _ISO_MEMBERS.fullmatch(name):
            origins[name] = "iso"
    return origins


def _providers(
    seen: _Sightings, origin: str, documented: list[str], catalogue: Catalogue
) -> list[str]:
    nearest = _nearest_owners(seen, catalogue)
    votes: Counter[str] = Counter()
    for library, headers in nearest.items():
        votes.update(dict.fromkeys(headers, 2 if library in _MAIN_LIBRARIES else 1))
    owned = Counter(header for owners in seen.owners.values() for header in owners)
    order = list(catalogue.headers)
    ranked = sorted(votes, key=lambda header: (-votes[header], -owned[header], order.index(header)))

    chosen = [header for header in documented if header in seen.visible.get("glibc", ())]
    chosen += ranked[:1]
    for header in ranked:
        voters = [library for library, headers in nearest.items() if header in headers]
        if voters == ["mingw"] or (len(voters) > 1 and voters[0] in _MAIN_LIBRARIES):
            chosen.append(header)
    for library, headers in nearest.items():
        # Standard names are where the standard says, however a library gets them there.
        reach = seen.owners[library] if origin == "extension" else seen.visible[library]
        if not any(header in reach for header in chosen):
            chosen.append(min(headers, key=ranked.index))
    chosen += _secondary_owners(seen, catalogue)
    if origin == "iso":
        chosen.sort(key=lambda header: catalogue.headers[header].family != "c")
    return list(dict.fromkeys(chosen))


def _is_secondary(header: str, catalogue: Catalogue) -> bool:
    """Kernel, internal and Windows headers satisfy a use, but have no vote."""
    only_windows = catalogue.headers[header].platforms <= {"windows", "mingw"}
    return only_windows or catalogue.roles[header] == "part"


def _nearest_owners(seen: _Sightings, catalogue: Catalogue) -> dict[str, list[str]]:
    nearest = {}
    for library, owners in seen.owners.items():
        depths = {h: depth for h, depth in owners.items() if not _is_secondary(h, catalogue)}
        if depths:
            least = min(depths.values())
            nearest[library] = [header for header, depth in depths.items() if depth == least]
    if len(nearest) > 1:
        nearest.pop("mingw", None)
    return nearest


def _secondary_owners(seen: _Sightings, catalogue: Catalogue) -> list[str]:
    owners = (header for owners in seen.owners.values() for header in owners)
    return [header for header in owners if _is_secondary(header, catalogue)]
