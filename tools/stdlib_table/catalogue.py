"""The headers of headers.toml, completed with their platforms, twins and includes."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
import tomli

from hdrlint.stdlib import SystemHeader
from tools.stdlib_table.platforms import DARWIN, TARGETS

_ALL_PLATFORMS = "linux macos windows mingw freebsd netbsd openbsd"
# Internal files that many headers include for reasons of their own.
_FOREIGN = ("mach/", "libkern/", "os/", "uvm/", "Availability", "_mingw.h", "pthread_compat.h")


class _Group(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    family: str
    names: str
    role: str = "unread"
    platforms: str | None = None
    also: str = ""
    c_since: int = 0
    cxx_since: int = 0


class _Deprecation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    since: int = 0
    removed: int = 0
    why: str = ""
    use: str = ""

    @property
    def phrase(self) -> str:
        if not self.since:
            return self.why
        removal = f"removed in C++{self.removed % 100}"
        if self.since == self.removed:
            return f"was {removal}"
        return f"is deprecated since C++{self.since % 100} and {removal}"


class _Source(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    group: list[_Group]
    pre_standard: dict[str, str]
    deprecated: dict[str, _Deprecation]
    includes: dict[str, str]


class Catalogue(msgspec.Struct, frozen=True):
    """Every known header, in the order that breaks ties between providers."""

    headers: dict[str, SystemHeader]
    roles: dict[str, str]

    def with_role(self, *roles: str) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    def of_family(self, *families: str) -> list[str]:
        return [name for name, header in self.headers.items() if header.family in families]

    def is_part_of(self, header: str, file: str) -> bool:
        """Whether what `file` declares belongs to `header`, which includes it."""
        if self.roles[header] == "part":
            return file.startswith("asm")
        if file not in self.roles:
            return not file.startswith(_FOREIGN)
        # Darwin and the BSDs keep most of <signal.h> in <sys/signal.h>, and so on.
        namesake = file.removeprefix("sys/")
        is_claimed = namesake != file and namesake in self.roles and namesake != header
        return self.roles[file] == "part" and not is_claimed


def load_catalogue() -> Catalogue:
    text = Path(__file__).with_name("headers.toml").read_text(encoding="utf-8")
    source = msgspec.convert(tomli.loads(text), _Source)
    old = _Group("pre-standard", " ".join(source.pre_standard), platforms="")
    groups = {name: group for group in (*source.group, old) for name in group.names.split()}
    return Catalogue(
        headers={name: _describe(name, groups, source) for name in groups},
        roles={name: group.role for name, group in groups.items()},
    )


def _describe(name: str, groups: dict[str, _Group], source: _Source) -> SystemHeader:
    group = groups[name]
    platforms = _platforms(name, group)
    deprecation = source.deprecated.get(name, _Deprecation())
    if name in source.pre_standard:
        deprecation = _Deprecation(why="predates the standard", use=source.pre_standard[name])
    unseen_on_macos = group.family != "c++" and "macos" in platforms and not DARWIN.has(name)
    return SystemHeader(
        name=name,
        family=group.family,
        platforms=platforms,
        c_since=group.c_since,
        cxx_since=group.cxx_since,
        deprecation=deprecation.phrase,
        deprecated_since=deprecation.since,
        replacement=deprecation.use,
        twin=_twin(name, groups),
        includes=tuple(dict.fromkeys(_included_by(name, source.includes))),
        listed=group.role == "listed" and not unseen_on_macos,
    )


def _platforms(name: str, group: _Group) -> frozenset[str]:
    if group.platforms is not None:
        return frozenset(group.platforms.replace("all", _ALL_PLATFORMS).split())
    found = [target.platform for target in TARGETS if target.has(name)]
    return frozenset(found + group.also.split())


def _twin(name: str, groups: dict[str, _Group]) -> str:
    for header, group in groups.items():
        wrapper = "c" + header.removesuffix(".h")
        if group.family == "c" and wrapper in groups and name in (header, wrapper):
            return wrapper if name == header else header
    return ""


def _included_by(name: str, includes: dict[str, str]) -> Iterator[str]:
    direct = includes.get(name, "").split()
    yield from direct
    for header in direct:
        yield from _included_by(header, includes)
