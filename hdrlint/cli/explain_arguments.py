"""The options of the commands that explain the graph, besides those that describe the project."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

# Each format of `graph`, and its function in `hdrlint.report.graph`.
GRAPH_FORMATS = {"tree": "tree", "dot": "dot", "mermaid": "mermaid", "json": "as_json"}


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"`{text}` is not a number")
    return int(text)


def _compiler(parser: ArgumentParser) -> None:
    text = "ask this GCC or Clang for its macros and system headers"
    parser.add_argument("--compiler", metavar="CC", help=text)


def _output(parser: ArgumentParser, *formats: str) -> None:
    if formats:
        parser.add_argument(
            "--output-format", "--format", choices=formats, default=formats[0],
            help="(default: %(default)s)",
        )  # fmt: skip
    parser.add_argument("-o", "--output-file", metavar="FILE", help="write it here")


def _why(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("subject", metavar="HEADER|SYMBOL", help="util.h, '<stdio.h>' or free")


def _cost(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="what to measure (default: .)")
    parser.add_argument("--top", metavar="N", type=_count, default=10, help="rows in each table")
    _compiler(parser)
    _output(parser, "table", "json")


def _slim(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="what to edit (default: .)")
    parser.add_argument("--top", metavar="N", type=_count, help="take only the best N steps")
    _output(parser, "table", "json")


def _graph(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="*", help="files to focus on, or folders (default: .)")
    add("--reverse", action="store_true", help="follow includers in place of includes")
    add("--depth", metavar="N", type=_count, help="go at most this many includes away")
    add("--folders", action="store_const", const=0, help="collapse files into their folders")
    add("--folder-depth", dest="folders", metavar="N", type=_count, help="or into N levels of them")
    add("--system", action="store_true", help="show the headers outside the project too")
    _output(parser, *GRAPH_FORMATS)


def _report(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", nargs="*", help="what to report on (default: .)")
    parser.add_argument("--baseline", metavar="FILE", help="set apart what this file accepts")
    parser.set_defaults(no_baseline=False, write_baseline=None, since=None)  # as in a plain check
    _compiler(parser)
    text = "write the page here, or to stdout with - (default: %(default)s)"
    parser.add_argument(
        "-o", "--output-file", metavar="FILE", default="hdrlint-report.html", help=text
    )


def _deps(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+")
    parser.add_argument("-M", "--system", action="store_true", help="name system headers too")
    _compiler(parser)
    _output(parser)


def _preprocess(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("-P", dest="markers", action="store_false", help="write no linemarkers")
    _compiler(parser)
    _output(parser)


AddOptions = Callable[[ArgumentParser], None]


def explain_commands(
    project: AddOptions, rules: AddOptions, fixes: AddOptions
) -> dict[str, tuple[str, AddOptions]]:
    """Return each command's summary and options, given the options that commands share."""

    def options(*groups: AddOptions) -> AddOptions:
        def add(parser: ArgumentParser) -> None:
            for group in (*groups, project):
                group(parser)

        return add

    return {
        "why": ("Show how a header or symbol gets into a file, and what keeps it.", options(_why)),
        "cost": ("Show what each header costs the build, and what to cut.", options(_cost)),
        "slim": ("Plan the edits that make the build smaller.", options(_slim, fixes)),
        "graph": ("Draw the include graph.", options(_graph)),
        "report": ("Write an HTML page of findings, costs and folders.", options(_report, rules)),
        "deps": ("Write Make rules, as `gcc -MM` does.", options(_deps)),
        "preprocess": ("Print a translation unit, as `gcc -E` does.", options(_preprocess)),
    }
