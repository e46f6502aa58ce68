"""The project's include guards as a whole: who has which, and the habit that they follow."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, count

from msgspec import Struct

from hdrlint import stdlib
from hdrlint.base.memo import Memo
from hdrlint.graph.model import Node
from hdrlint.preprocessor.conditions import excludes, implies
from hdrlint.preprocessor.lexer import tokenize
from hdrlint.preprocessor.records import GuardFault, Outline
from hdrlint.project.config import GuardStyle
from hdrlint.project.conventions import LIBRARY_GUARDS
from hdrlint.project.project import Origin
from hdrlint.project.settings import Settings
from hdrlint.sema.project_facts import ProjectFacts

_LATEST_GUARD = 4  # of the macros in a header


class _Habit(Struct, frozen=True):
    """How a project makes a guard's name from a header's path."""

    prefix: str = ""
    depth: int = 1  # parts of the path; all but so many, if not positive
    with_extension: bool = True
    suffix: str = ""
    is_lower: bool = False


def is_reserved(name: str, node: Node) -> bool:
    is_for_cxx = node.has_cxx_syntax or any("__cplusplus" in b.test for b in node.outline.branches)
    return bool(re.match("_[A-Z_]", name)) or (is_for_cxx and "__" in name)


def covers_everything(outline: Outline) -> bool:
    """Whether a header has a guard with no `#else`, and no code or macro outside it."""
    guard = outline.guard
    if guard is None or any(branch.endif_line == guard.end_line for branch in outline.branches):
        return False
    lines = [item.line for item in outline.code_spans] + [m.last_line for m in outline.macros]
    return all(guard.line < line < guard.end_line for line in lines)


def guards_itself(outline: Outline) -> bool:
    """Whether a header has a guard of an unusual shape: inside another `#if`, or as an `#else`."""
    for macro in outline.macros[:_LATEST_GUARD]:
        unset = (f"!defined({macro.name})",)
        is_flag = macro.body in ("", "1") and macro.parameters is None
        if is_flag and any(macro.name in branch.test for branch in outline.branches):
            errors = (p.condition for p in outline.pragmas if p.keyword == "error")
            rest = [s.condition for s in outline.code_spans] or [
                m.condition for m in outline.macros
            ]
            if all(implies(c, unset) for c in rest) or any(excludes(e, unset) for e in errors):
                return True
    return False


class Guards:
    def __init__(self, facts: ProjectFacts) -> None:
        self._graph = graph = facts.graph
        self._words = facts.words
        self._customs: Memo[Settings, _Customs] = Memo(
            lambda settings: _Customs(settings, graph.own_files(settings))
        )

    @cached_property
    def owners(self) -> dict[str, list[Node]]:
        """Return the project's headers by guard: vendored and generated first, then by name."""
        owners = defaultdict(list)
        files = self._graph.files.values()
        for node in sorted(files, key=lambda node: (node.origin is Origin.OWN, node.name)):
            if node.outline.guard and node.origin is not Origin.EXTERNAL and node.is_header:
                owners[node.outline.guard.tested].append(node)
        return owners

    def style(self, node: Node) -> str:
        """Return the configured style for a header, or else the one that prevails round it."""
        return self._customs_at(node).style

    def models(self, node: Node) -> list[Node]:
        """Return the headers round one that have a sound `#ifndef` guard."""
        return self._customs_at(node).models

    def configured_name(self, node: Node) -> str:
        """Return the name that the configured template gives a header and no other, or ""."""
        customs = self._customs_at(node)
        name = customs.from_template(node)
        return name if customs.claims[name] == 1 and name.isidentifier() else ""

    def fresh_name(self, node: Node, taken: set[str]) -> str:
        """Return a valid, unreserved name in the project's habit that nothing else has."""
        habit = self._customs_at(node).habit
        parts = _path_parts(node, habit.with_extension)
        depth = habit.depth
        shortest = min(depth, len(parts)) if depth > 0 else max(len(parts) + depth, 1)
        longer = ["_".join(parts[-length:]) for length in range(shortest, len(parts) + 1)]
        stems = chain(longer, (f"{longer[-1]}_{number}" for number in count(2)))
        made = (habit.prefix + (s.lower() if habit.is_lower else s) + habit.suffix for s in stems)
        valid = (re.sub(r"^(?=\d)", "H_", re.sub("__+", "_", name).lstrip("_")) for name in made)
        names = chain([self.configured_name(node)], valid)
        return next(
            name for name in names if name and name not in taken and not self.is_taken(name, node)
        )

    def is_taken(self, name: str, node: Node) -> bool:
        """Whether a name means something in the project or in a library, but for being the guard
        of one header."""
        return self.is_referred_to(name, node) or (
            not (node.outline.guard and node.outline.guard.tested == name)
            and (name.upper() in self._library_guards or stdlib.lookup(name) is not None)
        )

    def is_referred_to(self, name: str, node: Node) -> bool:
        """Whether anything but a header's own guard spells a name, short of a comment."""
        guard, project = node.outline.guard, self._graph.project
        own = [guard.tested, guard.defined].count(name) if guard else 0
        is_set_by_build = name in self._build_words or project.builds(f"-D{name}")
        return is_set_by_build or any(
            file.is_opaque
            or tokenize(project.sources.text(file.path)).count(name) > (own if file is node else 0)
            for file in self._words.mentioning({name}, list(self._graph.files.values()))
        )

    @cached_property
    def _library_guards(self) -> set[str]:
        """Return the likely guards of the headers that are not in the tree."""
        unread = self._graph.nodes(self._graph.mask_where(lambda node: not node.kind.has_text))
        names = {name for node in unread if node.includers for name in (node.name, node.basename)}
        stems = {_mangle(name) for name in names} | LIBRARY_GUARDS
        return {stem + suffix for stem in stems for suffix in ("", "_", "_INCLUDED")}

    @cached_property
    def _build_words(self) -> set[str]:
        """Return the macros that a compiler's command line defines."""
        flags = {node.flags for node in self._graph.files.values()}
        return {define.partition("=")[0] for each in flags for define in each.defines}

    def _customs_at(self, node: Node) -> "_Customs":
        return self._customs[self._graph.project.settings_for(node.path)]


class _Customs:
    """How the headers of one project or sub-project are guarded."""

    def __init__(self, settings: Settings, files: Iterable[Node]) -> None:
        self._settings = settings
        self._configured = settings.config.guard_style or GuardStyle()
        self._headers = [node for node in files if node.is_header]

    @cached_property
    def style(self) -> str:
        if self._configured.style != "prevailing":
            return self._configured.style
        once = sum(node.outline.once_line > 0 for node in self._headers)
        macros = sum(node.outline.guard is not None for node in self._headers)
        return "pragma-once" if once > macros else "ifndef"

    @cached_property
    def models(self) -> list[Node]:
        guarded = ((node, node.outline.guard) for node in self._headers)
        return [node for node, guard in guarded if guard and guard.fault is GuardFault.NONE]

    def from_template(self, node: Node) -> str:
        path = self._settings.name(node.path, "guard_style")
        fields = {
            "{FILE}": node.basename,
            "{PATH}": re.sub(r"^(?:.*/)?include/|^src/", "", path),
            "{PROJECT}": os.path.basename(self._settings.start("guard_style")),
        }
        return re.sub("|".join(fields), lambda m: _mangle(fields[m[0]]), self._configured.name)

    @cached_property
    def claims(self) -> Counter[str]:
        return Counter(map(self.from_template, self._headers))

    @cached_property
    def habit(self) -> _Habit:
        votes = Counter(habit for node in self.models for habit in _habits_shown_by(node))
        return max(
            votes,
            key=lambda habit: (votes[habit], -len(habit.prefix + habit.suffix), habit.depth > 0),
            default=_Habit(),
        )


def _habits_shown_by(node: Node) -> Iterator[_Habit]:
    """Yield each way in which a header's guard may have been made from its path."""
    name = node.outline.guard.tested if node.outline.guard else ""
    for with_extension in (True, False):
        parts = _path_parts(node, with_extension)
        for depth in range(1, len(parts) + 1):
            stem = "_".join(parts[-depth:])
            start = name.upper().rfind(stem)
            prefix, suffix = name[:start], name[start + len(stem) :]
            if start >= 0 and (with_extension or not suffix.upper().startswith("_H")):
                is_lower = name[start : start + len(stem)].islower()
                yield _Habit(prefix, depth, with_extension, suffix, is_lower)
                yield _Habit(prefix, depth - len(parts), with_extension, suffix, is_lower)


def _path_parts(node: Node, with_extension: bool) -> list[str]:
    path = node.local_name
    name = path if with_extension else path.rpartition(".")[0] or path
    return [_mangle(part) for part in name.split("/")]


def _mangle(text: str) -> str:
    return re.sub(r"[^A-Z0-9]", "_", text.upper())
