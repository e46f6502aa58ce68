"""The command line."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from typing import NoReturn

from hdrlint import __version__
from hdrlint.base.errors import UserError
from hdrlint.cli.explain_arguments import explain_commands

# Each format's module in `hdrlint.report`, and its function from a report to text.
FORMATS = {
    "full": "text.full",
    "concise": "text.concise",
    "json": "json.render",
    "sarif": "sarif.render",
    "github": "github.render",
    "gitlab": "gitlab.render",
    "junit": "junit.render",
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see `{self.prog} --help`)")


def parse_arguments(arguments: Sequence[str]) -> Namespace:
    """Parse a command line. Only the named command's parser is built, to start up sooner."""
    is_named = bool(arguments) and arguments[0] in COMMANDS
    command = arguments[0] if is_named else "check"
    summary, add_options = COMMANDS[command]
    others = ", ".join(name for name in COMMANDS if name != "check")
    parser = _Parser(
        prog=f"hdrlint {command}" if is_named else "hdrlint",
        description=summary,
        epilog=None if is_named else f"Other commands, each with its own --help: {others}.",
        allow_abbrev=False,
    )
    add_options(parser)
    words = list(arguments[is_named:])
    # `parse_intermixed_args` loses a `--` in some versions of Python.
    end = words.index("--") if command == "check" and "--" in words else len(words)
    options = parser.parse_intermixed_args(words[:end], Namespace(command=command))
    if words[end:]:
        options.paths += words[end + 1 :]
    return options


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise ArgumentTypeError(f"`{text}` is not a positive number")
    return int(text)


def _project_options(parser: ArgumentParser, has_workers: bool = True) -> None:
    """Add the options of every command that reads a project."""
    add = parser.add_argument_group("project").add_argument
    add("-p", dest="build_dir", metavar="BUILD_DIR", help="folder of compile_commands.json")
    add("-I", dest="include_dirs", metavar="DIR", action="append", default=[], help="search here")
    add(
        "-D", dest="defines", metavar="NAME[=V]", action="append", default=[], help="define a macro"
    )
    add("-U", dest="undefines", metavar="NAME", action="append", default=[], help="undo a -D")
    add("--std", default="", help="the oldest standard that the code must meet, such as c++17")
    add("--config", metavar="FILE", help="read this in place of .hdrlint.toml")
    add("--exclude", metavar="GLOB", action="append", default=[], help="do not report these files")
    add("--force-exclude", action="store_true", help="exclude files that are named, too")
    add("--no-cache", action="store_true", help="neither read nor write the cache")
    if has_workers:
        text = "processes (one per core)"
        add("-j", dest="jobs", metavar="N", type=_positive, default=0, help=text)


def _rule_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("rules (names with commas between, or ALL)").add_argument
    for flag, text in (
        ("--select", "run only these"),
        ("--extend-select", "run these as well"),
        ("--ignore", "do not run these"),
    ):
        add(flag, metavar="R,..", type=_names, action="extend", help=text)


def _fix_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("fixes").add_argument
    add("--fix", action="store_true", help="apply the safe fixes")
    add("--unsafe-fixes", action="store_true", help="with --fix or --diff: the unsafe ones too")
    add("--diff", action="store_true", help="print the fixes as a patch, and write nothing")
    add("--verify", action="store_true", help="keep only the fixes that leave the code the same")
    add("--compiler", metavar="CC", help="with --verify, in place of -p: run this GCC or Clang")


def _check_options(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="what to report on (default: .)")
    parser.add_argument("--version", action="version", version=f"hdrlint {__version__}")
    parser.add_argument(
        "--stdin-filename", metavar="FILE", help="check what stdin holds, as if it were this file"
    )
    add = parser.add_argument_group("old findings").add_argument
    add("--baseline", metavar="FILE", help="report only what this file does not accept")
    add("--no-baseline", action="store_true", help="report what the configured one accepts, too")
    add("--write-baseline", metavar="FILE", help="accept today's findings, in this file")
    add("--since", metavar="GIT_REF", help="report only what is new since the merge base with it")
    _fix_options(parser)
    add = parser.add_argument_group("output").add_argument
    add("--output-format", choices=list(FORMATS), default="full", help="(default: full)")
    add("-o", "--output-file", metavar="FILE", help="write the findings here")
    add("--statistics", action="store_true", help="count the findings of each rule")
    add("--fail-on", choices=("error", "warning"), help="the lowest severity that exits with 1")
    _rule_options(parser)
    _project_options(parser)


def _rule_command_options(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="the rule to explain")


def _init_options(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", nargs="?", default=".", help="the project")
    _project_options(parser)


def _index_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="what to call the library")
    add("folders", metavar="DIR", nargs="+", help="a folder that its users search, as with -I")
    add(
        "--headers",
        metavar="GLOB",
        action="append",
        default=[],
        help="those that its users include, if DIR holds others too",
    )
    add("--mapping-file", metavar="FILE", action="append", default=[], help="one of IWYU's")
    add("--source", metavar="TEXT", default="", help="which version it is, for the record")
    add("-o", "--output-file", metavar="FILE", help="(default: NAME.hdrlib)")


def _server_options(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the default; some editors pass it")
    _rule_options(parser)
    _project_options(parser, has_workers=False)
    parser.set_defaults(jobs=1)  # workers are forks, and the server has threads


def _completion_options(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="the shell to write it for")


COMMANDS: dict[str, tuple[str, Callable[[ArgumentParser], None]]] = {
    "check": ("Check the includes and headers of C and C++ code.", _check_options),
    "rule": ("List the rules, or explain one.", _rule_command_options),
    "init": ("Write a .hdrlint.toml that follows the project's habits.", _init_options),
    **explain_commands(_project_options, _rule_options, _fix_options),
    "index": ("Write a table of a library's installed headers.", _index_options),
    "server": ("Serve an editor by the Language Server Protocol, on stdio.", _server_options),
    "completion": ("Print a shell's completion script.", _completion_options),
    "schema": ("Print the JSON Schema of .hdrlint.toml.", lambda parser: None),
}
