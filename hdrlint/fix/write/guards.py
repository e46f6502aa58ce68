"""Writing include guards."""

import re
from collections import Counter
from collections.abc import Iterable

from hdrlint.fix.write.document import Document
from hdrlint.graph.model import Node
from hdrlint.headers.guards import Guards, is_reserved
from hdrlint.impact.edits import SetGuard
from hdrlint.preprocessor.records import Guard, GuardFault, Outline
from hdrlint.project.source import Sources

_ENDING = re.compile(r"#endif(?:\s*(?://\s*!?\{\}|/\*\s*!?\{\}\s*\*/))?")
_COMMENT = re.compile(r"//.*|/\*.*?\*/|(?P<unclosed>/\*.*)")
_ENOUGH_MODELS = 20


class GuardWriter:
    def __init__(self, guards: Guards, sources: Sources) -> None:
        self._sources = sources
        self._guards = guards
        self._taken: set[str] = set()

    def write(self, intent: SetGuard, document: Document) -> None:
        outline = intent.file.outline
        guard = outline.guard
        style = intent.style or ("ifndef" if guard else self._guards.style(intent.file))
        if style == "pragma-once":
            _write_pragma(outline, document)
        elif guard is None:
            _wrap(outline, self._name(intent), self._ending(intent.file), document)
        elif guard.fault is GuardFault.CODE_OUTSIDE:
            _drop([guard.line, guard.define_line, guard.end_line], document)
            _wrap(outline, guard.tested, self._ending(intent.file), document)
        else:
            _rename(guard, self._name(intent), document)
            if intent.style and outline.once_line:
                _drop([outline.once_line], document)

    def _name(self, intent: SetGuard) -> str:
        guard, name = intent.file.outline.guard, intent.name
        if not name and guard and guard.fault is GuardFault.NAMES_DIFFER:
            # Of two names that differ by a typo, the one nearer to the file's name is right.
            stem = re.sub(r"\W", "_", intent.file.name.rpartition("/")[2].upper())
            is_defined_right = stem in guard.defined.upper() and stem not in guard.tested.upper()
            name = guard.defined if is_defined_right else guard.tested
            name = name if name.isidentifier() and not is_reserved(name, intent.file) else ""
        if not name or name in self._taken:
            name = self._guards.fresh_name(intent.file, self._taken)
        self._taken.add(name)
        return name

    def _ending(self, header: Node) -> str:
        """Return the project's way to write a guard's `#endif`, with `{}` for the name."""
        endings: Counter[str] = Counter()
        for node in self._guards.models(header)[:_ENOUGH_MODELS]:
            if guard := node.outline.guard:
                line = Document(self._sources.bytes(node.path))[guard.end_line]
                endings[line.strip().replace(guard.tested, "{}")] += 1
        usual = (ending for ending, _ in endings.most_common() if _ENDING.fullmatch(ending))
        return next(usual, "#endif /* {} */")


def _drop(lines: Iterable[int], document: Document) -> None:
    """Delete directives, but not the start of a comment that runs on below one."""
    for line in lines:
        comments = _COMMENT.finditer(document[line])
        if unclosed := next((comment for comment in comments if comment["unclosed"]), None):
            document[line] = unclosed[0]
        else:
            # A directive's line is its last, which may be the end of a comment.
            first = next((n for n in range(line, 0, -1) if "#" in document[n]), line)
            document.delete(range(first, line + 1))


def _write_pragma(outline: Outline, document: Document) -> None:
    if guard := outline.guard:
        _drop([guard.line, guard.define_line, guard.end_line], document)
        if not outline.once_line:
            document.insert(guard.line, ["#pragma once"])
    else:
        document.insert(document.below_banner(outline.first_line), ["", "#pragma once", ""])


def _wrap(outline: Outline, name: str, ending: str, document: Document) -> None:
    opening = [f"#ifndef {name}", f"#define {name}"]
    if outline.once_line and not outline.guard:
        _drop([outline.once_line], document)
    if outline.once_line == outline.first_line:
        document.insert(outline.once_line, opening)
    else:
        document.insert(document.below_banner(outline.first_line), ["", *opening, ""])
    # The blank line also ends a macro whose last line has a stray backslash.
    document.insert(len(document) + 1, ["", ending.format(name)])


def _rename(guard: Guard, name: str, document: Document) -> None:
    old = "|".join(map(re.escape, sorted({guard.tested, guard.defined}, key=len, reverse=True)))
    for line in (guard.line, guard.define_line, guard.end_line):
        document[line] = re.sub(rf"(?<!\w)(?:{old})(?!\w)", name, document[line])
