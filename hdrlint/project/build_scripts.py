"""What the build scripts say, found without running any.

    set(PRELUDE src/common.h)
    target_precompile_headers(app PRIVATE ${PRELUDE})  # so every source may read common.h

No script is parsed. Statements are matched by their shape, a variable stands for every value that
is ever given to it, and conditions are ignored. So each answer says what some build may do, and
errs towards too much.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import filter as matching
from functools import cache, cached_property
from itertools import islice

from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.project.discovery import ancestors
from hdrlint.project.flags import absolute, parse_standard
from hdrlint.project.languages import Role, classify, is_c_family
from hdrlint.project.source import Sources, to_path
from hdrlint.project.tree import Tree

# Besides the tree's `build_scripts`: what those include, and the files of other tools.
_SUFFIXES = (
    ".cmake", ".mk", ".mak", ".make", ".am", ".ac", ".pro", ".pri", ".vcxproj", ".vcproj", ".props",
    ".pbxproj", ".xcconfig", ".podspec", ".bzl", ".bazelrc", ".gn", ".gni", ".gyp", ".gypi", ".qbs",
    ".cbp", ".ninja", "platformio.ini", "CMakePresets.json", "SConscript", "wscript", "Kbuild",
    "premake4.lua", "setup.py", "build.rs", "build.zig", "build.sh", "build.bat", "build.cmd",
)  # fmt: skip
_MAKEFILES = ("Makefile.", "makefile.")

_LIBRARY_RULE = (
    r"(?i)library ?\(|_(?:LT)?LIBRARIES *\+?=|include_HEADERS|install_headers|includedir"
    r"|install ?\( *(?:FILES|DIRECTORY)|\$[({]AR[)}]|-shared\b|\blib\w+\.(?:a|so)\b"
    r"|(?:static|shared)lib"
)

# Each statement is a word that rules most scripts out quickly, and a pattern for its operands.
_Statements = tuple[tuple[str, str], ...]
_ARGUMENTS = r"([^)]{0,50000})"
_OPERAND = r"""[\s=,;"']{0,80}(\S{1,400})"""
_VALUE = r"""["']?\s{0,80}[:+*?]?=[ \t]{0,80}(\[[^\]]{0,50000}|.*)"""
_FORCING: _Statements = (
    # At the start of a line, `-include` is Make's own.
    ("-include", rf"-include(?<=[^\w\n]-include)(?!-){_OPERAND}"),
    ("-imacros", rf"-imacros{_OPERAND}"),
    ("--preinclude", rf"--preinclude{_OPERAND}"),
    ("/FI", rf"/FI{_OPERAND}"),
    ("-FI", rf"-FI{_OPERAND}"),
    ("precompile_headers", rf"precompile_headers\s*\({_ARGUMENTS}"),
    ("PRECOMPILE_HEADERS", rf"PRECOMPILE_HEADERS{_ARGUMENTS}"),
    ("COTIRE_", rf"PREFIX_HEADER_INIT{_OPERAND}"),
    ("_pch", r"_pch\s*:(\s*\[[^\]]{0,2000}|[^,\n]*)"),  # Meson
    ("PRECOMPILED_HEADER", rf"PRECOMPILED_HEADER{_VALUE}"),  # qmake
    ("ForcedIncludeFiles", r"ForcedIncludeFiles(?: [^>\n]{0,400})?[>=]([^<\n]*)"),
    ("GCC_PREFIX_HEADER", rf"GCC_PREFIX_HEADER{_VALUE}"),  # Xcode
    ("prefix_header_file", rf"prefix_header_file{_VALUE}"),  # CocoaPods
    ("precompiled_header", rf"precompiled_header{_VALUE}"),  # GN
    ("pchheader", r"pchheader(.*)"),  # Premake
    ("forceincludes", r"forceincludes(.*)"),  # Premake and xmake
    ("xheader", r"set_pcx?xheader(.*)"),
    ("set_pcheader", r"set_pcheader(.*)"),
)
_PASSING_ON: _Statements = (
    (
        "precompile_headers",
        rf"precompile_headers\s*\([^)]{{0,2000}}?(?:PUBLIC|INTERFACE){_ARGUMENTS}",
    ),
)
_INSTALLING: _Statements = (
    ("FILES", rf"(?i:install)\s*\(\s*FILES{_ARGUMENTS}"),
    ("PUBLIC_HEADER", rf"PUBLIC_HEADER(?<!\wPUBLIC_HEADER)\s{_ARGUMENTS}"),
    ("FILE_SET", rf"(?:PUBLIC|INTERFACE)\s+FILE_SET{_ARGUMENTS}"),
    ("_HEADERS", rf"_HEADERS(?<=[a-z]_HEADERS)(?<!noinst_HEADERS)(?<!check_HEADERS){_VALUE}"),
    ("install_headers", rf"install_headers\s*\({_ARGUMENTS}"),
    (".files", rf"\.files{_VALUE}"),  # qmake
    ("install", r"(?m)^(?!un)[\w-]{0,80}install[\w-]{0,80} *:(.*(?:\n+\t.*)*)"),  # a recipe
)
_INSTALLING_FOLDERS: _Statements = (
    ("DIRECTORY", r"(?i:install)\s*\(\s*DIRECTORY([^)]{0,2000}?)(?:DESTINATION|TYPE)"),
    ("install_subdir", r"install_subdir\s*\(([^,)]{0,400})"),
    ("\tcp -", r"\tcp -[a-z]{0,8}[rRa][a-z]{0,8} (.{0,400}) \S{0,400}(?i:include|incdir)"),
)
_DEFINING: _Statements = (
    ("definitions", rf"definitions\s*\({_ARGUMENTS}"),
    ("DEFINITIONS", rf"DEFINITIONS{_ARGUMENTS}"),
    ("DEFINES", rf"DEFINES{_VALUE}"),
    ("defines", r"defines\s*(?:\+?=|\()?\s*(\[[^\]]{0,50000}|\{[^}]{0,50000}|.*)"),
    ("PreprocessorDefinitions", r"PreprocessorDefinitions(?: [^>\n]{0,400})?[>=]([^<\n]*)"),
)
_DEFINE_FLAG = r"[-/]D(?<![\w/-].D) ?([A-Za-z_]\w*)(?:=([^\s;]*))?"
_DEFINITION = r"(?<![\w${(])(?:[-/]D)?([A-Za-z_]\w*)(?:=([^\s;]*))?"
_HEADER_VALUE = re.compile(r'[<"][\w./+-]{1,400}\.\w{1,8}\\?[>"]')
_SCOPES = frozenset({"PRIVATE", "PUBLIC", "INTERFACE"})
_STANDARD_FLAG = (
    r"(?:std *[=:]|CONFIG *[+*]=[^\n]{0,200}?\s|LANGUAGE_STANDARD *=)[\s\"']{0,8}"
    r"((?:c|gnu|iso9899:)[\w+]+)"
)
_STANDARD_YEAR = {
    "c": r"(?:C_STANDARD\s+\"?|c_std_|stdc)(\d\d)\b",
    "c++": r"(?:CXX_STANDARD\s+\"?|cxx_std_|stdcpp|CXX_COMPILE_STDCXX[(_]\[?)(\d\d)\b",
}

_VARIABLE = r"\$\$?[({](\w+)[)}]|\$\$(\w+)"
_BARE_VARIABLE = r"(?<![\w./'-])\w+(?![\w./'-])"  # Meson's
_ASSIGNMENT = (
    rf"\b(?:(?i:set)\s*\(\s*|(?:APPEND|PREPEND|GLOB|GLOB_RECURSE)\s+)(\w+)\s{_ARGUMENTS}"
    rf"|\b(\w+) *\+?= *files\({_ARGUMENTS}|\b(\w+){_VALUE}"
)
_UNKNOWN = "\0"  # stands for the value of a variable that no script sets
_WORD = r"[\w./\\*+\0\x80-\xff-]+"


class BuildScripts:
    """Each answer is worked out when it is first asked for."""

    def __init__(self, tree: Tree, sources: Sources) -> None:
        self._tree = tree
        self._sources = sources
        self._text = cache(self._read)
        self._variables = cache(self._find_variables)
        self._values = cache(self._find_values)

    def mention(self, name: str) -> bool:
        """Whether a script speaks of a file."""
        return name in self._main_scripts

    @cached_property
    def make_a_library(self) -> bool:
        """Whether any has a rule that makes a library or installs headers."""
        return bool(re.search(_LIBRARY_RULE, self._main_scripts))

    @cached_property
    def forced(self) -> list[tuple[str, str]]:
        """Return the headers that are forced or precompiled: a script's folder, and a name."""
        found = self._operands(self._statements(_FORCING))
        named = ((folder, word.removesuffix(".gch")) for folder, word in found)
        return sorted({(folder, name) for folder, name in named if _names_header(name)})

    @cached_property
    def forced_on_dependents(self) -> set[tuple[str, str]]:
        """Return those of `forced` that a target passes on to all that link to it."""
        return set(self._operands(self._statements(_PASSING_ON)))

    @cached_property
    def installed(self) -> set[str]:
        """Return the paths of the headers that are installed."""
        found = self._operands(self._statements(_INSTALLING))
        patterns = {(folder, word) for folder, word in found if _names_header(word.rstrip("*"))}
        # A folder of the build's own is no namesake in the tree.
        copying = (
            (path, " ".join(word for word in operands.split() if "BINARY_DIR" not in word))
            for path, operands in self._statements(_INSTALLING_FOLDERS)
        )
        patterns.update((folder, f"{word}/*") for folder, word in self._operands(copying))
        return {path for pattern in patterns for path in self._headers_named(*pattern)}

    @cached_property
    def defines(self) -> dict[str, list[str]]:
        """Return the macros that some `-D` may define, each with the values that are spelled."""
        values: dict[str, list[str]] = {}
        found = [m for path in self._paths for m in re.findall(_DEFINE_FLAG, self._text(path))]
        for _, operands in self._statements(_DEFINING):
            found += re.findall(_DEFINITION, operands)
        for name, written in found:
            header = _HEADER_VALUE.search(written)  # without the shell's quoting
            value = header[0].replace("\\", "") if header else written
            if name not in _SCOPES:
                known = values.setdefault(name, [])
                known += [value] if value and value not in known else []
        return values

    def oldest_standard(self, cxx: bool) -> int | None:
        """Return the year of the oldest standard of C or C++ that is asked for, if any is."""
        return min((year for is_cxx, year in self._standards if is_cxx == cxx), default=None)

    @cached_property
    def _standards(self) -> set[tuple[bool, int]]:
        names: set[str] = set()
        for text in map(self._text, self._paths):
            names.update(re.findall(_STANDARD_FLAG, text))
            for language, pattern in _STANDARD_YEAR.items():
                names.update(language + year for year in re.findall(pattern, text))
        return set(filter(None, map(parse_standard, names)))

    @cached_property
    def _main_scripts(self) -> str:
        return "\n".join(map(self._text, self._tree.build_scripts))

    @cached_property
    def _paths(self) -> list[str]:
        """Return all scripts but those that Automake wrote, which are long and add nothing."""
        others = sorted(filter(_is_script, self._tree.in_sight), key=lambda p: p.count(os.sep))
        paths = {*self._tree.build_scripts, *others[: limits.OTHER_SCRIPTS]}
        return sorted(path for path in paths if f"{path.removesuffix('.in')}.am" not in paths)

    def _read(self, path: str) -> str:
        with suppress(UnreadableError):
            return self._sources.text(path).replace("\\\n", " ")
        return ""

    def _statements(self, statements: _Statements) -> Iterator[tuple[str, str]]:
        """Yield the script and the operands of each statement that is not commented out."""
        for path in self._paths:
            text = self._text(path)
            for word, pattern in statements:
                for match in re.finditer(pattern, text) if word in text else ():
                    line = text[max(match.start() - limits.SCRIPT_LINE, 0) : match.start()]
                    if not line.rpartition("\n")[2].lstrip().startswith("#"):
                        yield path, match[1]

    def _operands(self, statements: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        """Yield each word that may name a file, without any unknown start, and where it stands."""
        for path, operands in statements:
            if path.endswith("meson.build"):
                operands = re.sub(_BARE_VARIABLE, r"${\g<0>}", operands)
            for word in self._expanded(operands, path):
                _, unknown, known = word.replace("\\", "/").rpartition(_UNKNOWN)
                if name := known.lstrip("/") if unknown else known:
                    yield os.path.dirname(path), to_path(name)

    def _expanded(self, text: str, script: str) -> Iterator[str]:
        """Yield the words of a text, under every value of its variables."""
        pending = text.split()
        seen = set(pending)
        for word in pending:
            variable = re.search(_VARIABLE, word)
            if variable is None:
                yield from re.findall(_WORD, word)
                continue
            values = self._values(variable[1] or variable[2], script)
            if word.startswith("/", variable.end()) and len(values) > 1:
                values = []  # of many folders, only the part below them is of use
            has_room = len(pending) < limits.SCRIPT_WORDS and len(word) < limits.SCRIPT_LINE
            for value in (values if has_room else ()) or (_UNKNOWN,):
                replaced = word[: variable.start()] + value + word[variable.end() :]
                if replaced not in seen:
                    seen.add(replaced)
                    pending.append(replaced)

    def _find_values(self, name: str, script: str) -> list[str]:
        """Return the words that a script gives to a variable, or else that those near it do."""
        if own := self._variables(script).get(name):
            return own
        folder = os.path.dirname(script)
        near = (path for above in ancestors(folder) for path in self._shared_in.get(above, ()))
        tables = (self._variables(path) for path in near if name in self._text(path))
        return [word for table in tables for word in table.get(name, ())]

    def _find_variables(self, script: str) -> dict[str, list[str]]:
        variables: dict[str, list[str]] = defaultdict(list)
        for match in re.finditer(_ASSIGNMENT, self._text(script)):
            name, *value = filter(None, match.groups())
            variables[name] += (word.strip("\"'") for word in "".join(value).split())
        return variables

    @cached_property
    def _shared_in(self) -> dict[str, list[str]]:
        """Return the scripts by the folder that may see their variables. Parts are kept in
        subfolders such as `cmake/`, and so count for the folder above too."""
        shared, main = defaultdict(list), set(self._tree.build_scripts)
        for path in self._paths:
            for folder in islice(ancestors(os.path.dirname(path)), 1 if path in main else 2):
                shared[folder].append(path)
        return shared

    def _headers_named(self, folder: str, word: str) -> Iterable[str]:
        """Look from the script's folder, and failing that for any path that ends in the word."""
        name = os.path.basename(word)
        headers = self._headers.get("*" if "*" in name else name, [])
        near = matching(headers, absolute(word, folder).replace("[", "[[]"))
        suffix = os.path.normpath(os.sep + word)
        return near or ([] if suffix == f"{os.sep}*" else matching(headers, f"*{suffix}"))

    @cached_property
    def _headers(self) -> dict[str, list[str]]:
        """Return the headers by name, and all of them under `*`."""
        by_name = defaultdict(list)
        for path in filter(_names_header, self._tree.files):
            by_name[os.path.basename(path)].append(path)
            by_name["*"].append(path)
        return by_name


def _is_script(path: str) -> bool:
    return path.endswith(_SUFFIXES) or path.startswith(_MAKEFILES, path.rfind(os.sep) + 1)


def _names_header(word: str) -> bool:
    return word.endswith(".pch") or (is_c_family(word) and classify(word)[0] is not Role.SOURCE)
