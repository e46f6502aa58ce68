"""What a compiler brings to a translation unit: macros, folders and `__has_builtin` answers.

The compiler is only ever run with `-E` on a few lines written here. Of a project's flags it gets
those in `_PASSED_ON`, so no compile database can make it load a plugin or write a file.
"""

import os
import re
import shlex
import subprocess
from collections.abc import Iterator, Sequence

from msgspec import Struct

from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError, UserError
from hdrlint.preprocessor.directives import split_definition
from hdrlint.preprocessor.records import Macro
from hdrlint.project.flags import parse_standard
from hdrlint.project.source import to_path

QUESTIONS = (
    "__has_builtin", "__has_attribute", "__has_cpp_attribute", "__has_c_attribute",
    "__has_feature", "__has_extension", "__has_declspec_attribute", "__has_warning",
    "__has_constexpr_builtin", "__is_identifier", "__is_target_arch", "__is_target_vendor",
    "__is_target_os", "__is_target_environment", "__building_module",
)  # fmt: skip

# The `-f` options that change a predefined macro or an answer.
_FEATURES = (
    "exceptions|cxx-exceptions|rtti|pic|PIC|pie|PIE|(?:un)?signed-char|short-wchar|short-enums"
    "|char8_t|concepts|coroutines|openmp|openacc|fast-math|finite-math-only|math-errno|builtin"
    "|freestanding|hosted|gnu89-inline|inline|ms-extensions|ms-compatibility|blocks|objc-arc"
    "|sized-deallocation|aligned-new|threadsafe-statics|stack-protector(?:-all|-strong)?"
    r"|asynchronous-unwind-tables|cf-protection(?:=\w+)?|sanitize=[\w,-]+|abi-version=\d+"
)
_PASSED_ON = re.compile(
    rf"-f(?:no-)?(?:{_FEATURES})|-m(?!llvm|odule)[\w.,=+-]+|-O\w*|--target=[\w.-]+"
    r"|-stdlib=[\w+]+|-ansi|-pthread|-undef|-trigraphs|-nostd(?:lib)?inc(?:\+\+)?"
)
_TAKES_A_WORD = ("-target", "-arch")
_FOR_ANOTHER_TOOL = re.compile(r"-X\w+|-mllvm")
_OPERAND = re.compile(r'\w+(?:::\w+)?|"-[\w=+#-]+"', re.ASCII)
_MARKER = re.compile(r'# \d+ "(.*)"((?: \d)*)')
_SEARCH_LIST = re.compile(r"#include <\.\.\.> search starts here:\n(.*?)End of search", re.DOTALL)
_PROBE = "".join(f'#ifdef {name}\n"{name}"\n#endif\n' for name in QUESTIONS)

_CXX_VERSIONS = {1998: 199711, 2003: 199711, 2011: 201103, 2014: 201402, 2017: 201703,
                 2020: 202002, 2023: 202302, 2026: 202400}  # fmt: skip
_C_VERSIONS = {1999: 199901, 2011: 201112, 2017: 201710, 2018: 201710, 2023: 202311}
_DEFAULT_YEAR = 2017


class CompilerMode(Struct, frozen=True, eq=False):
    """A language as one compiler speaks it under some flags."""

    arguments: tuple[str, ...]
    macros: dict[str, Macro]
    questions: Sequence[str]  # the operators that it has, of `QUESTIONS`
    folders: Sequence[str] = ()
    preincluded: Sequence[str] = ()

    @property
    def is_cxx(self) -> bool:
        return "__cplusplus" in self.macros


def passed_on(arguments: Sequence[str]) -> Iterator[str]:
    """Yield the language and target flags among a command's arguments."""
    rest = iter(arguments)
    for argument in rest:
        if _FOR_ANOTHER_TOOL.fullmatch(argument):
            next(rest, "")
        elif argument in _TAKES_A_WORD and re.fullmatch(r"\w[\w.-]*", word := next(rest, "")):
            yield from (argument, word)
        elif _PASSED_ON.fullmatch(argument):
            yield argument


class Compiler:
    """The compiler that the user named. With none, there is only what the standards promise."""

    def __init__(self, command: str | None) -> None:
        self.command = command
        # By the dialect's arguments and version, then by the question. A cache may fill it in.
        self.answers: dict[str, dict[str, str]] = {}
        self._asked = 0
        self._dialects: dict[tuple[str, ...], CompilerMode] = {}

    def dialect(self, language: str, std: str, flags: Sequence[str]) -> CompilerMode:
        arguments = ("-x", language, *([f"-std={std}"] if std else ()), *flags)
        if arguments not in self._dialects:
            self._dialects[arguments] = (
                self._probe(arguments)
                if self.command
                else CompilerMode(arguments, _standard_macros(language, std), QUESTIONS[:4])
            )
        return self._dialects[arguments]

    def answer(self, dialect: CompilerMode, operator: str, operand: str) -> str:
        """Return the value of `operator(operand)`."""
        if not self.command or not _OPERAND.fullmatch(operand):
            return "0"
        known = self.answers.setdefault(
            f"{dialect.arguments} {dialect.macros.get('__VERSION__')}", {}
        )
        question = f"{operator}({operand})"
        if question not in known:
            self._asked += 1
            if self._asked > limits.COMPILER_QUESTIONS:
                raise UnreadableError(
                    f"more than the limit of {limits.COMPILER_QUESTIONS:,} compiler queries"
                )
            done = self._run([*dialect.arguments, "-P"], question)
            known[question] = "0" if done.returncode else "".join(done.stdout.split()[-1:])
        return known[question]

    def _probe(self, arguments: tuple[str, ...]) -> CompilerMode:
        done = self._run([*arguments, "-dD", "-v"], _PROBE)
        search_list = _SEARCH_LIST.search(done.stderr)
        if done.returncode or not search_list:
            errors = (line for line in done.stderr.splitlines() if "error" in line)
            reason = next(errors, "it does not answer as GCC and Clang do")
            raise UserError(f"--compiler {self.command}: {reason}")
        lines = (to_path(line.strip()) for line in search_list[1].splitlines())
        folders = [line for line in lines if not line.endswith("(framework directory)")]
        questions = [name for name in QUESTIONS if f'"{name}"' in done.stdout]
        macros, preincluded = _predefined(done.stdout)
        return CompilerMode(arguments, macros, questions, folders, preincluded)

    def _run(self, arguments: Sequence[str], source: str) -> subprocess.CompletedProcess[str]:
        program = self.command or ""
        try:
            return subprocess.run(
                [*([program] if os.path.isfile(program) else shlex.split(program)), "-E",
                 *arguments, "-"],
                input=source + "\n",
                capture_output=True,
                encoding="latin-1",
                env=os.environ | {"LC_ALL": "C"},
                timeout=limits.COMPILER_SECONDS,
            )  # fmt: skip
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            reason = getattr(error, "strerror", None) or error
            raise UserError(f"--compiler {program}: {reason}") from error


def _predefined(output: str) -> tuple[dict[str, Macro], list[str]]:
    """Read `-dD` output: the compiler's own macros, and the files that it includes unasked."""
    macros: dict[str, Macro] = {}
    preincluded = []
    current = "<built-in>"
    for line in output.splitlines():
        if marker := _MARKER.fullmatch(line):
            if current.startswith("<") and not marker[1].startswith("<") and "1" in marker[2]:
                preincluded.append(to_path(marker[1]))
            current = marker[1]
        elif current.startswith("<") and line.startswith("#define "):
            macro = Macro(*split_definition(line.removeprefix("#define ")))
            macros[macro.name] = macro
        elif current.startswith("<") and line.startswith("#undef "):
            macros.pop(line.split()[1], None)
    return macros, preincluded


def _standard_macros(language: str, std: str) -> dict[str, Macro]:
    _, year = parse_standard(std) or (False, _DEFAULT_YEAR)
    name, versions = (
        ("__cplusplus", _CXX_VERSIONS) if "++" in language else ("__STDC_VERSION__", _C_VERSIONS)
    )
    bodies = {"__STDC__": "1", "__STDC_HOSTED__": "1"}
    if known := [version for since, version in versions.items() if since <= year]:
        bodies[name] = f"{known[-1]}L"
    return {name: Macro(name, None, body) for name, body in bodies.items()}
