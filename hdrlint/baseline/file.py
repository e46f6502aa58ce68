"""The file of accepted findings: one sorted line for each, so that branches merge."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable

from hdrlint.api.model import all_rules
from hdrlint.base.errors import UserError
from hdrlint.baseline.identity import Key, portable, renamed, tally
from hdrlint.engine.check import Result
from hdrlint.engine.session import Session

_VERSION = "1"
_TITLE = "# hdrlint baseline, version "
_LEGEND = "# Accepted findings, written by `hdrlint --write-baseline`: file, rule, subject, count."
_MERGE_MARKER = re.compile(r"^(?:<{7}|>{7}|={7})(?: |$)", re.MULTILINE)
_ENTRY = re.compile(r"([^\t]+)\t([^\t]+)\t([^\t]*)\t([0-9]{1,6})")


def read_baseline(path: str, session: Session) -> Counter[Key]:
    if not os.path.isfile(path):
        raise UserError(f"{path}: no such baseline file; --write-baseline makes one")
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            entries = _parse(file.read())
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise UserError(f"{path}: {error}") from error
    return renamed(entries, _moves(entries, session))


def baseline_text(old: Counter[Key], result: Result) -> str:
    """Return a baseline of a run's findings, with the old entries that the run did not judge."""
    was_judged = _judged_by(result)
    kept = Counter({key: count for key, count in old.items() if not was_judged(key)})
    entries = sorted((kept | tally(result.findings)).items())
    lines = ["\t".join((*key, str(count))) for key, count in entries]
    return "\n".join([_TITLE + _VERSION, _LEGEND, *lines, ""])


def count_fixed(entries: Counter[Key], result: Result) -> int:
    """Count the accepted findings that a run looked for and did not find."""
    was_judged = _judged_by(result)
    gone = entries - tally(result.findings)
    return sum(count for key, count in gone.items() if was_judged(key))


def _parse(text: str) -> Counter[Key]:
    if _MERGE_MARKER.search(text):
        raise ValueError("it has merge conflict markers; delete them, and keep both sides' lines")
    lines = text.split("\n")
    if text and not text.startswith(_TITLE):
        raise ValueError(f"not a baseline, which starts with `{_TITLE}{_VERSION}`")
    if text and (version := lines[0].removeprefix(_TITLE).strip()) != _VERSION:
        raise ValueError(
            f"a baseline of version {version}, and this hdrlint reads version {_VERSION}; "
            "upgrade hdrlint, or delete the file and write it again"
        )
    entries: Counter[Key] = Counter()
    for number, line in enumerate(lines, 1):
        if match := _ENTRY.fullmatch(line):
            key = Key(match[1], match[2], match[3])
            entries[key] = max(entries.get(key, 0), int(match[4]))  # a merge may keep both sides
        elif line.strip() and not line.startswith("#"):
            raise ValueError(f"line {number} is not file, rule, subject and count between tabs")
    return entries


def _moves(entries: Counter[Key], session: Session) -> dict[str, str]:
    """Pair each file that is gone with the nearest namesake that the baseline does not know."""
    present = _names_present(session)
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


def _judged_by(result: Result) -> Callable[[Key], bool]:
    """Return a test of whether a run would have come upon a finding, were it still there."""
    session = result.session
    project, present = session.project, _names_present(session)
    checked = {portable(node.name) for node in session.files}
    checked -= {portable(node.name) for node, _ in result.errors}
    skipped_rules = all_rules().keys() - session.selection.names
    folders = tuple(portable(project.relative(os.path.join(path, ""))) for path in project.named)

    def was_judged(key: Key) -> bool:
        if key.path in present:
            return key.path in checked and key.rule not in skipped_rules
        return key.path.startswith(folders)

    return was_judged


def _names_present(session: Session) -> set[str]:
    return {portable(node.name) for node in session.graph.files.values()}
