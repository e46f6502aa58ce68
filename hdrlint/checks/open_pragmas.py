"""Pragmas that a header sets for its own code, and leaves in force for its includers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hdrlint.analysis import AnalysedFile
from hdrlint.graph.model import Node
from hdrlint.preprocessor.records import Pragma
from hdrlint.project.conventions import PAIRED_HEADER

# GCC and Clang keep one stack for both spellings of `diagnostic`.
_STATE = re.compile(r"(?:GCC |clang )?(pack|warning|diagnostic|visibility)\b\W*(push|pop|\d|$)")


def open_pragmas(file: AnalysedFile) -> Iterator[Pragma]:
    if not file.is_whole_header or PAIRED_HEADER.search(file.node.basename):
        return
    by_state = defaultdict(list)
    for pragma in file.outline.pragmas:
        if pragma.keyword == "pragma" and (match := _STATE.match(pragma.text)):
            by_state[match[1]].append((pragma, match[2]))
    for steps in by_state.values():
        left = _left_open(steps)
        if left and _has_own_code(file, left) and not _may_close_unseen(file, left):
            yield left


def _left_open(steps: Sequence[tuple[Pragma, str]]) -> Pragma | None:
    """Replay the pragmas of one state. Which of several branches hold together is not known."""
    if len({pragma.condition for pragma, _ in steps}) > 1:
        is_closed = any(action in ("pop", "") for _, action in steps)
        return None if is_closed else steps[0][0]
    pushes: list[Pragma] = []
    setting = None  # `pack(1)`, outside any push
    for pragma, action in steps:
        if action == "push":
            pushes.append(pragma)
        elif action == "pop":
            del pushes[-1:]
        elif not pushes and pragma.text.startswith("pack"):
            setting = pragma if action else None
    return setting or next(iter(pushes), None)


def _has_own_code(file: AnalysedFile, pragma: Pragma) -> bool:
    """A header with none is the first half of a pair, or is there to set the state."""
    return any(each.position > pragma.position for each in file.symbols.declarations)


def _may_close_unseen(file: AnalysedFile, pragma: Pragma) -> bool:
    """Whether a macro or a later include may do what no directive does."""
    facts = file.facts
    expanded = facts.implicit_uses.from_macros.union(file.symbols.words.split())
    bodies = (macro.body or "" for name in expanded for _, macro in facts.macros[name])
    return (
        bool(file.symbols.pragmas or file.symbols.has_unknown_macro_call)
        or any("_Pragma" in body or "__pragma" in body for body in bodies)
        or any(_may_pop(e.target) for e in file.includes if e.include.position > pragma.position)
    )


def _may_pop(header: Node) -> bool:
    return bool(PAIRED_HEADER.search(header.basename)) or (
        not header.outline.is_guarded and bool(header.outline.pragmas)
    )
