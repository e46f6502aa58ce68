"""Writing include guards."""

import re

from hdrlint.analysis.guards import Guards, is_reserved
from hdrlint.engine.intents import SetGuard
from hdrlint.fix.document import Document
from hdrlint.preprocessor.records import Guard, GuardFault, Outline


class GuardWriter:
    def __init__(self, guards: Guards) -> None:
        self._guards = guards
        self._taken: set[str] = set()

    def write(self, intent: SetGuard, document: Document) -> None:
        outline = intent.file.outline
        guard = outline.guard
        style = intent.style or ("ifndef" if guard else self._guards.style)
        if style == "pragma-once":
            _write_pragma(outline, document)
        elif guard is None:
            _wrap(outline, self._name(intent), document)
        elif guard.fault is GuardFault.CODE_OUTSIDE:
            document.delete([guard.line, guard.define_line, guard.end_line])
            _wrap(outline, guard.tested, document)
        else:
            _rename(guard, self._name(intent), document)
            if intent.style and outline.once_line:
                document.delete([outline.once_line])

    def _name(self, intent: SetGuard) -> str:
        guard, name = intent.file.outline.guard, intent.name
        if not name and guard and guard.fault is GuardFault.NAMES_DIFFER:
            # Of two names that differ by a typo, the one nearer to the file's name is the right one.
            stem = re.sub(r"\W", "_", intent.file.name.rpartition("/")[2].upper())
            is_defined_right = stem in guard.defined.upper() and stem not in guard.tested.upper()
            name = guard.defined if is_defined_right else guard.tested
            name = name if name.isidentifier() and not is_reserved(name) else ""
        if not name or name in self._taken:
            name = self._guards.fresh_name(intent.file, self._taken)
        self._taken.add(name)
        return name


def _write_pragma(outline: Outline, document: Document) -> None:
    if guard := outline.guard:
        document.delete([guard.define_line, guard.end_line])
        if outline.once_line:
            document.delete([guard.line])
        else:
            document[guard.line] = "#pragma once"
    else:
        document.insert(document.below_banner(outline.first_line), ["", "#pragma once", ""])


def _wrap(outline: Outline, name: str, document: Document) -> None:
    opening = [f"#ifndef {name}", f"#define {name}"]
    if outline.once_line and not outline.guard:
        document.delete([outline.once_line])
    if outline.once_line == outline.first_line:
        document.insert(outline.once_line, opening)
    else:
        document.insert(document.below_banner(outline.first_line), ["", *opening, ""])
    # The blank line also ends a macro whose last line has a stray backslash.
    document.insert(len(document) + 1, ["", f"#endif /* {name} */"])


def _rename(guard: Guard, name: str, document: Document) -> None:
    old = "|".join(map(re.escape, sorted({guard.tested, guard.defined}, key=len, reverse=True)))
    for line in (guard.line, guard.define_line, guard.end_line):
        document[line] = re.sub(rf"(?<!\w)(?:{old})(?!\w)", name, document[line])
