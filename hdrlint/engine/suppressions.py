"""Comments that hide findings: `hdrlint: ignore[...]` and NOLINT."""

from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from hdrlint.api.model import Rule
from hdrlint.preprocessor.records import Annotation, Outline

_END_OF_FILE = 1 << 30


def listed_names(annotation: Annotation) -> list[str]:
    return annotation.argument.replace(",", " ").split()


class Suppressions:
    """The suppressions of one file, and which of them have hidden something."""

    def __init__(self, outline: Outline) -> None:
        self.used: set[tuple[Annotation, str]] = set()
        self._by_line: dict[int, list[Annotation]] = defaultdict(list)
        self._ranges: list[tuple[range, Annotation]] = []
        self._ranges_by_rule: dict[str, list[tuple[range, Annotation]]] = {}
        for lines, annotation in _covered_lines(outline):
            if len(lines) > 2:
                self._ranges.append((lines, annotation))
            else:
                for line in lines:
                    self._by_line[line].append(annotation)

    def hides(self, rule: Rule, line: int) -> bool:
        if not (self._by_line or self._ranges):
            return False
        if rule.name not in self._ranges_by_rule:
            self._ranges_by_rule[rule.name] = [
                entry for entry in self._ranges if _covers(entry[1], rule)
            ]
        hiding = [note for note in self._by_line.get(line, ()) if _covers(note, rule)]
        hiding += [note for lines, note in self._ranges_by_rule[rule.name] if line in lines]
        self.used.update((note, name) for note in hiding for name in (rule.name, "ALL"))
        return bool(hiding)


def _covers(annotation: Annotation, rule: Rule) -> bool:
    names = listed_names(annotation)
    if annotation.tool == "hdrlint":
        return rule.name in names or "ALL" in names
    checks = (rule.name, *rule.replaces)
    return not names or any(fnmatchcase(check, name) for check in checks for name in names)


def _covered_lines(outline: Outline) -> Iterator[tuple[range, Annotation]]:
    ends: dict[str, int] = {}  # the nearest NOLINTEND below, by its argument
    for note in reversed(outline.annotations):
        if note.tool == "IWYU":
            continue
        if note.verb == "ignore-file":
            yield range(_END_OF_FILE), note
        elif note.verb == "END":
            ends[note.argument] = note.line
        elif note.verb == "BEGIN":
            yield range(note.line, ends.get(note.argument, _END_OF_FILE) + 1), note
        elif note.verb == "NEXTLINE" or (note.verb == "ignore" and note.stands_alone):
            yield range(note.line + (note.verb == "NEXTLINE"), note.line + 2), note
        else:
            yield range(note.line, note.line + 1), note
