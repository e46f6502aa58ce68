"""Looks in the code for a reason why advice that both peers give is wrong by hdrlint's design.

It sees the source and never hdrlint's findings. Each reason names what it rests on, so that it
can be checked in the details file.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import PurePosixPath

from benchmarks.corpus import Release
from benchmarks.headers import identify, is_system, system_files
from benchmarks.outline import classes_with_bodies, declared_names
from benchmarks.peers import Opinions
from benchmarks.source import Directive, Source
from benchmarks.units import FRAGMENT_SUFFIXES, Unit
from benchmarks.usage import Usage, headers_read, usage_in
from benchmarks.verdict import Excuse

Reason = tuple[Excuse, str]

# Macros whose only purpose is to change what system headers declare.
_FEATURE_TEST = re.compile(
    r"_\w+_SOURCE|_FILE_OFFSET_BITS|__STDC_\w+|_CRT_\w+|_WIN32_WINNT|WIN32_LEAN_AND_MEAN|NOMINMAX"
)
# System headers that declare things on behalf of the header that includes them.
_IMPLEMENTATION = re.compile(r"<(bits|asm|asm-generic)/")
# Nearly every system header declares these, so they show no need for any one of them.
_UBIQUITOUS = frozenset({"size_t", "ptrdiff_t", "nullptr_t", "NULL"})


class Evidence:
    def __init__(self, release: Release, opinions: Mapping[str, Opinions]) -> None:
        self._release = release
        self._unparsed = {path for path, each in opinions.items() if not each.given}
        self.source = cache(self._read)
        self._names = cache(self._find_names)
        self._includes = cache(self._find_includes)

    def against_removal(self, unit: Unit, include: Directive) -> Reason | None:
        header = identify(self._release, unit, include.text)
        usage = usage_in(self._release, unit)
        checks = (
            (Excuse.EFFECT, self._effects(unit, include, header, usage)),
            (Excuse.CONFIGURATION, self._other_configurations(unit, header, usage)),
            (Excuse.FACADE, self._exports_in_use(unit, header, usage)),
        )
        return next(((excuse, why) for excuse, reasons in checks for why in reasons), None)

    def against_addition(self, unit: Unit, header: str) -> Reason | None:
        included = list(self._includes(unit, unit.path).values())
        stem = PurePosixPath(unit.path).stem
        for own_header in [each for each in included if PurePosixPath(each).stem == stem]:
            included += self._includes(unit, own_header).values()
        for facade in included:
            if header in self._exported_by(unit, facade):
                return Excuse.FACADE, f"{facade} exports it"
        return None

    def _effects(self, unit: Unit, include: Directive, header: str, usage: Usage) -> Iterator[str]:
        if is_system(header):
            return
        if header.endswith(FRAGMENT_SUFFIXES):
            yield "it is a fragment of the file"
        source = self.source(header)
        macros = sorted(define.words[0] for define in source.defines)
        for macro in filter(_FEATURE_TEST.fullmatch, macros):
            yield f"it defines {macro}"
        for name in sorted(classes_with_bodies(source) & usage.compiled):
            yield f"it has the bodies of members of {name}"
        for later, other in self._includes(unit, unit.path).items():
            if later.line > include.line:
                yield from self._configures(unit, header, other)

    def _configures(self, unit: Unit, header: str, later: str) -> Iterator[str]:
        """Macros that a later header tests, and gets from nowhere but this one."""
        own = self._project_closure(unit, later)
        supplied = self._project_closure(unit, header) - own
        tested = {macro for each in own for macro in self.source(each).tested_macros}
        for macro in sorted((tested & self._macros(supplied)) - self._macros(own)):
            yield f"it supplies {macro}, which {later} tests"

    def _other_configurations(self, unit: Unit, header: str, usage: Usage) -> Iterator[str]:
        providers = {header, *self._only_exported_by(unit, header)}
        for name in sorted(usage.skipped & set().union(*map(self._names, providers))):
            yield f"a skipped branch uses {name}"
        macros = self._macros(each for each in providers if not is_system(each))
        for name in sorted(self.source(unit.path).tested_macros & macros):
            yield f"a condition tests {name}"

    def _exports_in_use(self, unit: Unit, header: str, usage: Usage) -> Iterator[str]:
        if unit.is_header and header in self._exports(unit, unit.path):
            yield "this file exports it"
        for exported in sorted(self._only_exported_by(unit, header)):
            for name in sorted(usage.compiled & self._names(exported)):
                # Another platform's stand-in for a standard name is not what this file uses.
                if is_system(exported) or exported in headers_read(self._release, unit):
                    yield f"it exports {name} from {exported}"

    def _only_exported_by(self, unit: Unit, header: str) -> set[str]:
        """What the file gets through this facade, and does not include for itself."""
        return self._exported_by(unit, header) - set(self._includes(unit, unit.path).values())

    def _exported_by(self, unit: Unit, header: str) -> set[str]:
        return _closure(header, lambda each: self._exports(unit, each)) - {header}

    def _exports(self, unit: Unit, header: str) -> list[str]:
        """All that an umbrella includes. Otherwise back ends, fragments and marked includes."""
        includes = self._includes(unit, header)
        if not includes:
            return []
        source = self.source(header)
        if not source.code.strip("\\ \t\r\n") and not source.defines:
            return list(includes.values())
        own = {include: each for include, each in includes.items() if not is_system(each)}
        back_ends = [each for include, each in own.items() if source.is_conditional(include)]
        return [
            each
            for include, each in includes.items()
            if (each in back_ends and len(back_ends) > 1)
            or each in self._unparsed
            or each.endswith(FRAGMENT_SUFFIXES)
            or "IWYU pragma: export" in source.lines[include.line - 1]
        ]

    def _project_closure(self, unit: Unit, header: str) -> set[str]:
        reached = _closure(header, lambda each: self._includes(unit, each).values())
        return {each for each in reached if not is_system(each)}

    def _macros(self, headers: Iterable[str]) -> set[str]:
        return {define.words[0] for each in headers for define in self.source(each).defines}

    def _read(self, path: str) -> Source:
        return Source((self._release.root / path).read_bytes())

    def _find_includes(self, unit: Unit, header: str) -> dict[Directive, str]:
        includes = [] if is_system(header) else self.source(header).includes
        return {each: identify(self._release, unit, each.text, header) for each in includes}

    def _find_names(self, header: str) -> set[str]:
        if not is_system(header):
            return declared_names(self.source(header))

        def sources(name: str) -> list[Source]:
            return [self.source(str(path)) for path in system_files(name)]

        def parts(name: str) -> Iterator[str]:
            included = (each.text for source in sources(name) for each in source.includes)
            return filter(_IMPLEMENTATION.match, included)

        files = (source for part in _closure(header, parts) for source in sources(part))
        names = {name for file in files for name in declared_names(file) if name[:2] != "__"}
        return names if header == "<stddef.h>" else names - _UBIQUITOUS


def _closure(start: str, successors: Callable[[str], Iterable[str]]) -> set[str]:
    seen, pending = {start}, [start]
    while pending:
        new = set(successors(pending.pop())) - seen
        seen |= new
        pending += new
    return seen
