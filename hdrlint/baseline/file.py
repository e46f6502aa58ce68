"""The file of accepted findings: one sorted line for each, so that branches merge."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Set

from msgspec import Struct

from hdrlint.analysis import Analysis, per_project
from hdrlint.api.model import all_rules
from hdrlint.base.errors import UserError
from hdrlint.base.memo import Memo
from hdrlint.baseline.identity import Key, beyond, portable, renamed, tally
from hdrlint.engine.check import Result
from hdrlint.engine.diagnostics import Diagnostic
from hdrlint.engine.session import Session
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Node
from hdrlint.project.discovery import is_inside, name_in
from hdrlint.project.source import Stamp, stamp_of

_VERSION = "1"
_TITLE = "# hdrlint baseline, version "
_LEGEND = "# Accepted findings, written by `hdrlint --write-baseline`: file, rule, subject, count."
_MERGE_MARKER = re.compile(r"^(?:<{7}|>{7}|={7})(?: |$)", re.MULTILINE)
_ENTRY = re.compile(r"([^\t]+)\t([^\t]+)\t([^\t]*)\t([0-9]{1,6})")


class Baseline(Struct, frozen=True):
    folder: str  # where its paths start
    entries: Counter[Key]

    def beyond(self, findings: Iterable[Diagnostic]) -> list[Diagnostic]:
        return beyond(self.entries, findings, self.folder)


def read_baseline(path: str, folder: str, session: Session) -> Baseline:
    if not os.path.isfile(path):
        raise UserError(f"{path}: no such baseline file; --write-baseline makes one")
    return _baselines(session.analysis)[path, folder, stamp_of(os.stat(path))]


@per_project
def _baselines(analysis: Analysis) -> Memo[tuple[str, str, Stamp], Baseline]:
    """An editor asks after every key, and a baseline may be as long as the project's code."""
    return Memo(lambda key: _read(*key[:2], analysis.graph))


def _read(path: str, folder: str, graph: Graph) -> Baseline:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            entries = _parse(file.read())
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise UserError(f"{path}: {error}") from error
    return Baseline(folder, renamed(entries, _moves(entries, _files_in(folder, graph).keys())))


def baseline_text(old: Baseline, findings: Iterable[Diagnostic], result: Result) -> str:
    """Return a baseline of some findings, with the old entries that their run did not judge."""
    was_judged = _judged_by(result, old.folder)
    kept = Counter({key: count for key, count in old.entries.items() if not was_judged(key)})
    entries = sorted((kept | tally(findings, old.folder)).items())
    lines = ["\t".join((*key, str(count))) for key, count in entries]
    return "\n".join([_TITLE + _VERSION, _LEGEND, *lines, ""])


def count_fixed(baseline: Baseline, result: Result) -> int:
    """Count the accepted findings that a run looked for and did not find."""
    was_judged = _judged_by(result, baseline.folder)
    gone = baseline.entries - tally(result.findings, baseline.folder)
    return sum(count for key, count in gone.items() if was_judged(key))


def _parse(text: str) -> Counter[Key]:
    if _MERGE_MARKER.search(text):
        raise ValueError("it has merge conflict markers; delete them, and keep both sides' lines")
    lines = [line.rstrip() for line in text.split("\n")]
    if text and not text.startswith(_TITLE):
        raise ValueError(f"not a baseline, which starts with `{_TITLE}{_VERSION}`")
    if text and (version := lines[0].removeprefix(_TITLE)) != _VERSION:
        raise ValueError(
            f"a baseline of version {version}, and this hdrlint reads version {_VERSION}; "
            "upgrade hdrlint, or delete the file and write it again"
        )
    entries: Counter[Key] = Counter()
    for number, line in enumerate(lines, 1):
        if match := _ENTRY.fullmatch(line):
            key = Key(match[1], match[2], match[3])
            entries[key] = max(entries.get(key, 0), int(match[4]))  # a merge may keep both sides
        elif line and not line.startswith("#"):
            raise ValueError(f"line {number} is not file, rule, subject and count between tabs")
    return entries


def _moves(entries: Counter[Key], present: Set[str]) -> dict[str, str]:
    """Pair each file that is gone with the nearest namesake that the baseline does not know."""
    listed = {key.path for key in entries}
    listed |= {key.subject for key in entries if "." in key.subject}
    newcomers = defaultdict(list)
    for name in present - listed:
        newcomers[os.path.basename(name)].append(name)
    moves = {}
    for name in listed - present:
        ranked = sorted((_distance(name, new), new) for new in newcomers[os.path.basename(name)])
        is_clear = len(ranked) == 1 or (ranked and ranked[0][0] < ranked[1][0])
        if is_clear and not name.startswith("<"):
            moves[name] = ranked[0][1]
    return moves


def _distance(one: str, other: str) -> int:
    return len(set(one.split("/")) ^ set(other.split("/")))


def _judged_by(result: Result, folder: str) -> Callable[[Key], bool]:
    """Return a test of whether a run would have come upon a finding, were it still there."""
    session = result.session
    present = _files_in(folder, session.graph)
    checked = set(session.files) - {node for node, _ in result.errors}
    named = (max(path, folder, key=len) for path in session.project.named if _meet(path, folder))
    prefixes = tuple(portable(name_in(folder, os.path.join(path, ""))) for path in named)

    def was_judged(key: Key) -> bool:
        if (node := present.get(key.path)) is None:
            return key.path.startswith(prefixes)
        is_skipped = key.rule not in session.selection.names_for(node.path)
        return node in checked and not (is_skipped and key.rule in all_rules())

    return was_judged


def _meet(one: str, other: str) -> bool:
    return is_inside(one, other) or is_inside(other, one)


def _files_in(folder: str, graph: Graph) -> dict[str, Node]:
    """Return the files of a folder, by the names that its baseline has for them."""
    files = graph.files.items()
    return {portable(name_in(folder, p)): node for p, node in files if is_inside(p, folder)}
