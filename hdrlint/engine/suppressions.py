"""Comments that hide findings: `hdrlint: ignore[...]` and NOLINT."""

from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from hdrlint.engine.rule import Rule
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
        for lines, annotation in _covered_lines(outline):
            if len(lines) > 2:
                self._ranges.append((lines, annotation))
            else:
                for line in lines:
                    self._by_line[line].append(annotation)

    def hides(self, rule: Rule, line: int) -> bool:
        ranged = [annotation for lines, annotation in self._ranges if line in lines]
        is_hidden = False
        for annotation in self._by_line.get(line, []) + ranged:
            names = listed_names(annotation)
            if annotation.tool == "hdrlint":
                matched = {rule.name, "ALL"}.intersection(names)
                self.used.update((annotation, name) for name in matched)
                is_hidden |= bool(matched)
            else:
                checks = (rule.name, *rule.replaces)
                is_hidden |= not names or any(fnmatchcase(c, n) for c in checks for n in names)
        return is_hidden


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
