"""Comments that hide findings: `hdrlint: ignore[...]` and NOLINT."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import chain

from msgspec.structs import replace

from hdrlint.api.model import Rule
from hdrlint.preprocessor.records import Annotation, Outline

_END_OF_FILE = 1 << 30
_FILE_WIDE = "build/header_guard"  # cpplint heeds it on any line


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
    yield from _blocks(outline.annotations)
    for note in outline.annotations:
        if note.tool == "IWYU" or note.verb in ("BEGIN", "END"):
            continue
        if note.verb == "ignore-file":
            yield range(_END_OF_FILE), note
        elif note.verb == "NEXTLINE" or (note.verb == "ignore" and note.stands_alone):
            yield range(note.line + (note.verb == "NEXTLINE"), note.line + 2), note
        else:
            yield range(note.line, note.line + 1), note
        if note.tool == "NOLINT" and _FILE_WIDE in listed_names(note):
            yield range(_END_OF_FILE), replace(note, argument=_FILE_WIDE)


def _blocks(notes: Iterable[Annotation]) -> Iterator[tuple[range, Annotation]]:
    """Pair NOLINTBEGIN with NOLINTEND.

    As in clang-tidy, an end closes the innermost block that names the same checks. With none such
    it closes them all, since cpplint's ends name nothing.
    """
    opened: dict[frozenset[str], list[Annotation]] = defaultdict(list)
    for note in notes:
        checks = frozenset(listed_names(note))
        if note.verb == "BEGIN":
            opened[checks].append(note)
        elif note.verb == "END" and opened.get(checks):
            begin = opened[checks].pop()
            yield range(begin.line, note.line + 1), begin
        elif note.verb == "END":
            yield from ((range(b.line, note.line + 1), b) for b in chain(*opened.values()))
            opened.clear()
    yield from ((range(begin.line, _END_OF_FILE), begin) for begin in chain(*opened.values()))
