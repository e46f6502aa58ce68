"""What a file is shown to be built for: which platform, and which standard at the least.

    #include <mach/mach.h>  // so `mac.c` is about macOS, and not about HMAC
    #include <thread>       // so there is C++11, and with it <cstdint>

A word in a path is enough to keep quiet about a file, and not enough to edit it.
"""

import re
from collections import defaultdict
from functools import cache, cached_property, lru_cache
from typing import get_args

from hdrlint.graph.model import Node
from hdrlint.graph.reach import includers_of
from hdrlint.headers.portability import (
    first_standard,
    lacking,
    refuses_other_platforms,
    standard_year,
)
from hdrlint.preprocessor.conditions import ALWAYS, Condition, implies_any
from hdrlint.project.languages import Language
from hdrlint.project.platforms import DEFAULT_TARGETS, Target
from hdrlint.scanner.records import Form, Kind
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.sema.references import Reference

_C99 = 1999  # compilers offer its headers in every mode, and to C++ too
_LAST_COMPLETE = 2014  # libraries lag behind later standards: GCC 12 has C++20, and no <format>
_MAY_NOT_BE_COMPILED = (Form.TEST, Form.FROM_MACRO, Form.IN_OWN_MACRO)


class Availability:
    def __init__(self, facts: ProjectFacts) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._reach = facts.graph.reach
        self.platform_condition = cache(self._find_platform_condition)
        self._oldest_standard = lru_cache(maxsize=1)(self._find_oldest_standard)

    def has_standard_header(self, file: Node, header: Node, condition: Condition) -> bool:
        """Whether a header is in every standard that may compile a file under a condition."""
        system = header.system
        since = first_standard(header, file) or (system.c_since if system else 0)
        if 0 < since <= _C99 or (system and 0 < system.c_since <= _C99):
            return True
        if self._reach.assures(file.edges, header.bit, condition):
            return True
        is_optional = since > _LAST_COMPLETE and self._reach.maybe(file) & header.bit
        if not is_optional and 0 < since <= self._oldest_standard(file):
            return True
        references = self._facts[file].resolution.references
        needs = [r.use.condition for r in references if self._needs(file, r, header)]
        return bool(needs) and implies_any(condition, needs)

    def may_lack(self, file: Node, header: Node) -> list[str]:
        """Return the platforms without a header, but for those that cannot build a file anyway."""
        absent = lacking(header, get_args(Target))
        if self._reach.maybe(file) & header.bit:
            return absent  # the project knows better, as it has the header under an `#if`
        for other in self._graph.nodes(self._reach.always(file) & self._facts.system):
            if not self._graph.search.candidates(other.name):  # no port has a stand-in
                absent = [target for target in absent if not lacking(other, [target])]
        return absent

    def _needs(self, file: Node, reference: Reference, header: Node) -> bool:
        """Whether a use can mean nothing but a name that came with a header."""
        use, name = reference.use, reference.stdlib_name
        if name is None or name.providers[0] != header.name or use.form in _MAY_NOT_BE_COMPILED:
            return False
        if reference.entries or reference.macros:
            return False  # the project has a stand-in for older standards
        if file.language is not Language.CXX or use.name.lstrip(":").startswith("std::"):
            return True
        # An alias or a directive under an `#if` may mean Boost in another build.
        return reference.symbol == f"std::{use.name}" and any(
            d.kind is Kind.DIRECTIVE and d.signature == "std" and not d.condition
            for d in self._facts[file].symbols.declarations
        )

    def _find_oldest_standard(self, file: Node) -> int:
        """Return the year that the flags state, or that the file's own includes call for."""
        sources = [node for node in includers_of([file]) if not node.is_header] or [file]
        stated = min(map(standard_year, sources))
        included = self._graph.nodes(self._reach.always(file) & self._facts.system)
        is_cxx = file.language is Language.CXX
        systems = (node.system for node in included if node.system)
        return max([stated, *(s.cxx_since for s in systems if is_cxx and s.family == "c++")])

    def _find_platform_condition(self, file: Node) -> Condition:
        """Return what the platform in a file's path implies, if more than the word shows it."""
        is_shown = file.platform_condition and (
            len(self._ports[self._port_family(file)]) > 1
            or refuses_other_platforms(file)
            or any(
                _is_peculiar(header, file.platform)
                for header in self._graph.nodes(self._reach.always(file) & self._facts.system)
            )
        )
        return file.platform_condition if is_shown else ALWAYS

    @cached_property
    def _ports(self) -> dict[tuple[str, ...], set[str]]:
        platforms = defaultdict(set)
        for node in self._graph.files.values():
            if node.platform:
                platforms[self._port_family(node)].add(node.platform)
        return platforms

    def _port_family(self, file: Node) -> tuple[str, ...]:
        """Return what `os/win/` shares with `os/unix/`, and `env_win.c` with `env_posix.c`."""
        platform = self._graph.project.platform
        *folders, _ = file.name.split("/")
        if platform(file.basename):
            words = [word for word in re.split(r"[\W_]", file.stem) if not platform(word)]
            return (*folders, "", *(words or [file.stem]))
        depth = max((n for n, folder in enumerate(folders) if platform(folder)), default=0)
        return tuple(folders[:depth])


def _is_peculiar(header: Node, platform: str) -> bool:
    """Whether a system header keeps a file from compiling anywhere but on a platform."""
    others = ["windows"] if platform == "unix" else [t for t in DEFAULT_TARGETS if t != platform]
    return lacking(header, others) == others
