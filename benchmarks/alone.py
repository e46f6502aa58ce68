"""After `--fix`, does each header compile alone, or is there a finding that says why not?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from enum import Enum
from pathlib import Path

from benchmarks import tools
from benchmarks.corpus import Release
from benchmarks.linter import ADDITION_RULES, hdrlint
from benchmarks.output import print_table, share, write_details
from benchmarks.units import Unit
from hdrlint.engine import Request, Result, check
from hdrlint.fix.verify.messages import first_error
from hdrlint.graph.model import Node
from hdrlint.preprocessor.conditions import excludes
from hdrlint.project.platforms import platform_test

_EXPLAINING = (*ADDITION_RULES, "include-cycle", "unresolved-include")
_MOST_PRELUDES = 2


class Outcome(Enum):
    COMPILES = "Compiles"
    FRAGMENT = "Fragment"
    EXPLAINED = "Has a finding"
    FAILS = "Fails"
    UNJUDGED = "Needs an absent library"


def main(releases: Sequence[Release], sample: int) -> None:
    counts: dict[str, Counter[Outcome]] = {}
    for release in releases:
        judged = list(_judge_project(release, sample))
        counts[release.project.name] = Counter(outcome for outcome, _ in judged)
        sections = {o.value: [text for outcome, text in judged if outcome is o] for o in Outcome}
        write_details(release, "alone", True, sections)
    if len(counts) > 1:
        counts["all"] = sum(counts.values(), Counter())
    columns = ["Project", *(outcome.value for outcome in Outcome), "Share"]
    print_table("Headers after --fix", columns, (_row(*each) for each in counts.items()))


def _row(name: str, count: Counter[Outcome]) -> list[object]:
    judged = count.total() - count[Outcome.UNJUDGED]
    return [name, *(count[each] for each in Outcome), share(judged - count[Outcome.FAILS], judged)]


def _judge_project(release: Release, sample: int) -> Iterator[tuple[Outcome, str]]:
    with release.copy() as tree:
        hdrlint(release, tree, "--fix")
        paths = tuple(str(tree / root) for root in release.roots)
        result = check(Request(paths, select=_EXPLAINING, use_cache=False, jobs=1))
        with closing(result.session):
            nodes = {node.name: node for node in result.session.files if _is_for_linux(node)}
            units = [unit for unit in release.linted_units if unit.is_header and unit.path in nodes]
            for unit in units[:: -(-len(units) // sample) or 1]:
                outcome, error = _judge(result, tree, unit, nodes[unit.path])
                yield outcome, f"{unit.path} {error}"


def _is_for_linux(node: Node) -> bool:
    return not excludes(node.platform_condition, (platform_test("linux"),))


def _judge(result: Result, tree: Path, unit: Unit, header: Node) -> tuple[Outcome, str]:
    analysis = result.session.analysis
    if analysis.exports.is_fragment(header):
        return Outcome.FRAGMENT, ""
    # A header may assume the preludes of several folders. The commonest are those of them all.
    assumed = sorted(analysis.style.preludes_assumed(header), key=lambda each: -len(each.includers))
    preludes = (*analysis.style.preludes_reached(header), *assumed[:_MOST_PRELUDES])
    source = "".join(f'#include "{_path_of(each)}"\n' for each in (*preludes, header))
    command = [
        "gcc",
        *unit.arguments,
        "-Werror=implicit-function-declaration",
        "-fsyntax-only",
        "-",
    ]
    done = tools.run(command, tree, stdin=source)
    if not done.returncode:
        return Outcome.COMPILES, ""
    error = (first_error(done.stderr) or "").replace(f"{tree}/", "")
    if "No such file" in error:
        return Outcome.UNJUDGED, error
    read = analysis.graph.reach.maybe(header)
    is_explained = any(each.file.bit & read and each.symbol in error for each in result.findings)
    return Outcome.EXPLAINED if is_explained else Outcome.FAILS, error


def _path_of(header: Node) -> str:
    """A build makes a header from a template, and puts it on the search path."""
    return header.path if header.is_scanned else header.basename.removesuffix(".in")
