"""One configuration of one source file: its dialect, its macros and its search path.

Folders keep the spelling that the command gave them, since `__FILE__`, linemarkers and Make rules
all show it.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from hdrlint.graph.search import Search
from hdrlint.preprocessor.directives import command_line_macro
from hdrlint.preprocessor.records import Macro
from hdrlint.project.flags import is_msvc, parse_standard, read_options
from hdrlint.project.languages import Language, classify
from hdrlint.project.project import Project
from hdrlint.project.source import from_path, to_path
from hdrlint.translation.compiler import Compiler, CompilerMode, passed_on

# How much of a system header a file is. GCC's linemarkers show these as "", "3" and "3 4".
USER, SYSTEM, C_SYSTEM = range(3)
_X_LANGUAGES = ("c", "c++", "objective-c", "objective-c++")

# From an includer's path, a name and its delimiter to the file that is probably meant.
Infer = Callable[[str, str, str], str | None]
_Options = list[tuple[str, str]]


class Folder(Struct, frozen=True):
    spelled: str
    real: str
    system: int = USER


class Located(Struct, frozen=True, cache_hash=True):
    """A file, as a search found it."""

    spelled: str
    path: str
    system: int = USER
    resume: int = 0  # the folder where its `#include_next` starts


class SearchPath:
    def __init__(
        self,
        search: Search,
        quoted: Sequence[Folder],
        angled: Sequence[Folder],
        infer: Infer | None,
    ) -> None:
        self._search = search
        self._folders = [*quoted, *angled]
        self._first_angled = len(quoted)
        self._infer = infer
        self._found: dict[tuple[str, str, Located, bool], Located | None] = {}

    def find(self, name: str, delimiter: str, includer: Located, is_next: bool) -> Located | None:
        """Return the regular file that an include names. A device or a pipe is never found."""
        key = name, delimiter, includer, is_next
        if key not in self._found:
            self._found[key] = None if "\0" in name else self._find(*key)
        return self._found[key]

    def _find(self, name: str, delimiter: str, includer: Located, is_next: bool) -> Located | None:
        wanted = to_path(name)
        is_local = os.path.isabs(wanted) or (delimiter == '"' and not is_next)
        start = includer.resume if is_next else 0 if is_local else self._first_angled
        folders = self._folders[start:]
        if is_local:
            own = os.path.dirname(includer.spelled)
            folders.insert(0, Folder(own, os.path.realpath(own)))
        if holder := self._search.first_holder(wanted, [folder.real for folder in folders]):
            index, path = holder
            spelled, system = os.path.join(folders[index].spelled, wanted), folders[index].system
            if system and len(path) < len(spelled):  # as GCC shortens them
                spelled = path
            return Located(spelled, path, system, start + index + 1 - is_local)
        inferred = self._infer(includer.path, name, delimiter) if self._infer else None
        return Located(inferred, inferred) if inferred else None


class Configuration(Struct, frozen=True):
    source: Located
    compiler: Compiler
    dialect: CompilerMode
    search_path: SearchPath
    macros: dict[str, Macro | None]  # from -D, and None from -U
    macro_files: Sequence[str]  # from -imacros
    forced: Sequence[str]  # from -include
    has_trigraphs: bool


class Configurations:
    """Works out each source's configuration. Those with equal flags share the costly parts."""

    def __init__(
        self, project: Project, search: Search, compiler: Compiler, infer: Infer | None = None
    ) -> None:
        self._project = project
        self._search = search
        self._compiler = compiler
        self._infer = infer
        self._search_paths: dict[tuple[object, ...], SearchPath] = {}

    def of(self, spelled: str, language: Language | None = None) -> Configuration:
        path = os.path.realpath(spelled)
        options, flags = self._options(path)
        values: dict[str, list[str]] = defaultdict(list)
        for meaning, value in options:
            values[meaning].append(value)
        std = "".join(values["std"][-1:])
        name = self._language(path, language, "".join(values["language"][-1:]), std)
        standard = parse_standard(std)
        if not standard or standard[0] != ("++" in name):  # borrowed from the other language
            std = ""
        flags += [f"--sysroot={root}" for root in values["sysroot"][-1:]]
        dialect = self._compiler.dialect(name, std, flags)
        is_old_iso = std.startswith(("c", "iso")) and _is_old(standard)
        return Configuration(
            Located(spelled, path),
            self._compiler,
            dialect,
            self._search_path(values, dialect),
            dict(_macros(options)),
            values["macros"],
            values["forced"],
            is_old_iso or "-trigraphs" in flags or "-ansi" in flags,
        )

    def _options(self, path: str) -> tuple[_Options, list[str]]:
        """Return a file's options in the order that they apply, and the flags for the compiler."""
        project = self._project
        settings = project.settings_for(path)
        user, config = project.options, settings.config
        options = [("include", folder) for folder in user.include_dirs]
        flags: list[str] = []
        if command := project.build.command(path):
            argv = command.argv()
            configured = [("include", folder) for folder in config.include_dirs]
            options += _from_folder(configured, settings.base("include_dirs"))
            options += _from_folder(read_options(argv[1:], is_msvc(argv)), command.directory)
            options += [("define", define) for define in config.defines + user.defines]
            options += [("std", std) for std in (config.std, user.std) if std]
            flags += passed_on(argv[1:])
        else:
            known = project.build.default_flags(path)
            options += [("quote", folder) for folder in known.quote_dirs]
            options += [("include", folder) for folder in known.include_dirs]
            options += [("forced", name) for name in known.forced]
            options += [("undefine", name) for name in known.undefines]
            options += [("define", define) for define in known.defines]
            options += [("std", known.std), ("language", known.language)]
        return options + [("undefine", name) for name in user.undefines], flags

    def _language(self, path: str, language: Language | None, written: str, std: str) -> str:
        if (written := written.removesuffix("-header")) in _X_LANGUAGES:
            return written
        language = language or classify(os.path.basename(path))[1]
        if language is None:
            is_cxx = "++" in std or "++" in (self._compiler.command or "") or path.endswith(".C")
            return "c++" if is_cxx else "c"
        return "c++" if language is Language.CUDA else language.value

    def _search_path(self, values: dict[str, list[str]], dialect: CompilerMode) -> SearchPath:
        key = dialect, *(tuple(values[kind]) for kind in ("quote", "include", "system", "after"))
        if key not in self._search_paths:
            system = _folders([*values["system"], *dialect.folders, *values["after"]], True)
            # A system folder keeps its place and its rank even if -I names it too.
            taken = {folder.real for folder in system}
            quoted, angled = (
                [folder for folder in _folders(values[kind], False) if folder.real not in taken]
                for kind in ("quote", "include")
            )
            self._search_paths[key] = SearchPath(self._search, quoted, angled + system, self._infer)
        return self._search_paths[key]


def _is_old(standard: tuple[bool, int] | None) -> bool:
    """Whether a standard is one of those that have trigraphs."""
    return standard is not None and standard[1] < (2017 if standard[0] else 2023)


def _from_folder(options: Iterable[tuple[str, str]], directory: str) -> _Options:
    """Make the relative paths among options start from the working directory."""
    if os.path.realpath(directory) == os.path.realpath(os.curdir):
        return list(options)
    moved = []
    for meaning, value in options:
        there = os.path.join(directory, value)
        is_path = meaning in ("quote", "include", "system", "after", "sysroot") or (
            meaning in ("forced", "macros") and os.path.isfile(there)
        )
        is_relative = is_path and not os.path.isabs(value)
        moved.append((meaning, os.path.relpath(os.path.realpath(there)) if is_relative else value))
    return moved


def _folders(names: Iterable[str], is_system: bool) -> list[Folder]:
    folders: dict[str, Folder] = {}
    for name in names:
        real = os.path.realpath(name)
        rank = USER if not is_system else SYSTEM if "c++" in real.split(os.sep) else C_SYSTEM
        folders.setdefault(real, Folder(name.rstrip("/") or name, real, rank))
    return list(folders.values())


def _macros(options: _Options) -> Iterable[tuple[str, Macro | None]]:
    for meaning, value in options:
        if meaning == "define":
            macro = command_line_macro(from_path(value))
            yield macro.name, macro
        elif meaning == "undefine":
            yield value, None
