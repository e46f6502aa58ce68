"""Measure hdrlint on real projects. docs/benchmarks.md explains the method."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks import (
    accuracy,
    alone,
    builds,
    explain,
    fix,
    house_style,
    incremental,
    interfaces,
    kernel,
    prepare,
    replay,
    scaling,
    slim,
    speed,
)
from benchmarks.compiler import TARGETS
from benchmarks.corpus import Release
from benchmarks.projects import CORPUS, HELD_OUT, OWN_BUILDS, PROJECTS
from benchmarks.server import endurance, latency
from benchmarks.tools import BenchmarkError

ON_WHOLE_TREES = ("builds", "sample", "init", "stability")
DATABASE_MODES = {"with": [True], "without": [False], "both": [True, False]}


def main() -> None:
    options = _parser().parse_args()
    try:
        _run(options)
    except BenchmarkError as error:
        sys.exit(f"error: {error}")


def _run(options: argparse.Namespace) -> None:
    if options.command == "scaling":
        scaling.main()
        return
    if options.command == "kernel":
        kernel.main(options.tree.resolve())
        return
    if options.command == "incremental":
        if not incremental.main([path.resolve() for path in options.histories], options.commits):
            sys.exit(1)
        return
    work = options.work.resolve()
    if options.command == "replay":
        replay.main([path.resolve() for path in options.histories], options.most, work / "details")
        return
    default = OWN_BUILDS if options.command in ON_WHOLE_TREES else CORPUS
    projects = [PROJECTS[name] for name in options.projects] or default
    releases = [Release(project, work) for project in projects]
    match options.command:
        case "corpus":
            for release in releases:
                print(f"{release.root}: hdrlint {release.project.roots}")
        case "prepare":
            prepare.main(releases, options.targets)
        case "speed":
            speed.main(releases, options.repeat)
        case "interfaces":
            interfaces.main(releases, options.repeat)
        case "latency":
            trees = {release.root: release.roots for release in releases}
            latency.main(trees | {tree.resolve(): ["."] for tree in options.tree}, options.edits)
        case "endurance":
            if not endurance.main(releases, options.steps, options.seed):
                sys.exit(1)
        case "accuracy":
            modes = DATABASE_MODES[options.database]
            accuracy.main(releases, options.targets, modes, options.skip_removals)
        case "alone":
            alone.main(releases, options.sample)
        case "builds":
            scope = builds.Scope(
                options.ways, options.targets, options.sample, options.also, not options.no_share
            )
            if not builds.main(releases, scope, options.details or work / "details"):
                sys.exit(1)
        case "sample":
            house_style.sample(releases, options.seed, options.size, options.saved)
        case "init":
            house_style.compare_with_init(releases)
        case "stability":
            house_style.stability(releases, options.seed, options.size)
        case "slim":
            if not slim.main(releases, options.sample, options.peers, options.time):
                sys.exit(1)
        case "explain":
            explain.main(releases, options.only or explain.PARTS)
        case "fix":
            fix.main(releases, options.targets, DATABASE_MODES[options.database], options.peers)


def _parser() -> argparse.ArgumentParser:
    working = argparse.ArgumentParser(add_help=False)
    working.add_argument(
        "--work",
        type=Path,
        default=user_cache_path("hdrlint-benchmarks"),
        metavar="DIR",
        help="holds the projects, the cache and the details files (default: %(default)s)",
    )
    common = argparse.ArgumentParser(add_help=False, parents=[working])
    common.add_argument(
        "projects",
        nargs="*",
        type=_project,
        metavar="PROJECT",
        help=f"default: {' '.join(project.name for project in CORPUS)};"
        f" held out: {' '.join(project.name for project in HELD_OUT)};"
        f" the default on whole trees: {' '.join(project.name for project in OWN_BUILDS)}",
    )
    compiling = argparse.ArgumentParser(add_help=False, parents=[common])
    compiling.add_argument(
        "--targets", type=_some_of(TARGETS), default=TARGETS, help=f"default: {','.join(TARGETS)}"
    )
    judging = argparse.ArgumentParser(add_help=False, parents=[compiling])
    judging.add_argument(
        "--database",
        choices=DATABASE_MODES,
        default="both",
        help="whether hdrlint sees the build folder (default: %(default)s)",
    )

    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_subparsers(dest="command", required=True).add_parser
    add("corpus", parents=[common], help="lay out the projects from Debian's source packages")
    add("prepare", parents=[compiling], help="compile them as released, and ask the peers")
    timing = argparse.ArgumentParser(add_help=False, parents=[common])
    timing.add_argument(
        "--repeat", type=int, default=1, metavar="N", help="take the median of N runs"
    )
    add("speed", parents=[timing], help="time hdrlint and clang-include-cleaner")
    add("interfaces", parents=[timing], help="time each command and format, warm")
    typing = add("latency", parents=[common], help="time the language server's diagnostics")
    typing.add_argument("--edits", type=int, default=10, metavar="N", help="of each kind and file")
    typing.add_argument(
        "--tree", type=Path, action="append", default=[], metavar="DIR", help="such as a kernel"
    )
    enduring = add("endurance", parents=[common], help="compare a worn server with a cold run")
    enduring.add_argument("--steps", type=int, default=1000, metavar="N", help="random changes")
    enduring.add_argument("--seed", type=int, default=0)
    add("scaling", help="measure what ten times the input costs, on generated projects")
    add("kernel", help="measure time and memory on the Linux kernel").add_argument(
        "tree", type=Path, metavar="DIR", help="an unpacked copy of its source"
    )
    add("accuracy", parents=[judging], help="judge removals, additions and recall").add_argument(
        "--skip-removals", action="store_true", help="compile nothing: additions and recall only"
    )
    add("fix", parents=[judging], help="judge `hdrlint --fix`").add_argument(
        "--peers", action="store_true", help="judge the peers' own fixes too"
    )
    _add_builds_options(
        add("builds", parents=[common], help="judge `hdrlint --fix` on whole trees, in four ways")
    )
    add("alone", parents=[common], help="compile each header alone after `--fix`").add_argument(
        "--sample", type=int, default=40, metavar="N", help="headers of each project (default: 40)"
    )
    replaying = add("replay", parents=[working], help="lint the commits that repaired includes")
    replaying.add_argument("histories", nargs="+", type=Path, metavar="REPOSITORY")
    replaying.add_argument(
        "--most", type=int, default=12, metavar="N", help="commits of each kind (default: 12)"
    )
    walking = add("incremental", help="compare warm and kept with cold along a history")
    walking.add_argument("histories", nargs="+", type=Path, metavar="REPOSITORY")
    walking.add_argument("--commits", type=int, default=50, metavar="N", help="default: 50")
    drawing = add("sample", parents=[common], help="draw findings of a first run, to be labelled")
    drawing.add_argument("--saved", action="store_true", help="draw from the last run's findings")
    _add_draw_options(drawing, size=25)
    add("init", parents=[common], help="count the findings before and after `hdrlint init`")
    _add_draw_options(
        add("stability", parents=[common], help="see whether one source changes a habit"), size=20
    )
    _add_slim_options(add("slim", parents=[common], help="judge and measure `hdrlint slim --fix`"))
    add("explain", parents=[common], help="compare deps, preprocess and cost to GCC").add_argument(
        "--only", action="append", choices=explain.PARTS, help="measure just this"
    )
    return parser


def _add_draw_options(parser: argparse.ArgumentParser, size: int) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: %(default)s")
    parser.add_argument("--size", type=int, default=size, metavar="N", help="default: %(default)s")


def _add_builds_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    ways = list(builds.WAYS)
    add("--ways", type=_some_of(ways), default=ways, help=f"default: {','.join(ways)}")
    add("--targets", type=_some_of(TARGETS), default=["linux"], help="default: linux")
    add("--sample", type=int, metavar="N", help="compile N sources, and only preprocess the rest")
    add("--also", action="append", default=[], metavar="GLOB", help="add these to the sample")
    add("--no-share", action="store_true", help="skip the check that counts the safe fixes")
    add("--details", type=Path, metavar="DIR", help="write the details files here")


def _add_slim_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--sample", type=int, metavar="N", help="compile N sources, and only preprocess the rest")
    add("--peers", action="store_true", help="measure IWYU's fix too")
    add("--time", action="store_true", help="time the compiler, before and after")


def _project(name: str) -> str:
    if name not in PROJECTS:
        raise argparse.ArgumentTypeError(f"{name} is not one of {', '.join(PROJECTS)}")
    return name


def _some_of(choices: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = set(filter(None, text.split(",")))
        if unknown := names - set(choices):
            raise argparse.ArgumentTypeError(f"{min(unknown)} is not one of {', '.join(choices)}")
        return [choice for choice in choices if choice in names]

    return parse


if __name__ == "__main__":
    main()
