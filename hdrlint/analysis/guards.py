"""The project's include guards as a whole: who has which, and the habit that they follow."""

import os
import re
from collections import Counter, defaultdict
from functools import cached_property

from hdrlint.preprocessor.graph import Graph
from hdrlint.preprocessor.nodes import Node
from hdrlint.preprocessor.records import GuardFault
from hdrlint.project.project import Origin

_DEFAULT_HABIT = "", 1, True, ""

# A prefix, how many parts of the path follow (all but so many, if not positive), whether the
# extension does, and a suffix.
_Habit = tuple[str, int, bool, str]


def is_reserved(name: str) -> bool:
    return bool(re.match("_[A-Z_]", name)) or "__" in name


class Guards:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._own = [n for n in graph.files.values() if n.origin is Origin.OWN and n.is_header]
        self._settings = graph.project.config.guard_style

    @cached_property
    def owners(self) -> dict[str, list[Node]]:
        """Return the project's headers by the macro that guards them, in order of name."""
        owners = defaultdict(list)
        for node in sorted(self._graph.files.values(), key=lambda node: node.name):
            if node.outline.guard and node.origin is not Origin.EXTERNAL and node.is_header:
                owners[node.outline.guard.tested].append(node)
        return owners

    @cached_property
    def style(self) -> str:
        """Return the configured style, or else the prevailing one."""
        if self._settings and self._settings.style != "prevailing":
            return self._settings.style
        once = sum(node.outline.once_line > 0 for node in self._own)
        macros = sum(node.outline.guard is not None for node in self._own)
        return "pragma-once" if once > macros else "ifndef"

    def configured_name(self, node: Node) -> str:
        """Return the name that the configured template gives a header's guard, or ""."""
        if not self._settings or not self._settings.name:
            return ""
        fields = {
            "{FILE}": node.name.rpartition("/")[2],
            "{PATH}": re.sub(r"^(?:.*/)?include/|^src/", "", node.name),
            "{PROJECT}": os.path.basename(self._graph.project.root),
        }
        return re.sub(
            "|".join(fields), lambda field: _mangle(fields[field[0]]), self._settings.name
        )

    def fresh_name(self, node: Node, taken: set[str]) -> str:
        """Return a valid, unreserved name in the project's habit that no other macro has."""
        prefix, depth, with_extension, suffix = self._habit
        parts = _path_parts(node, with_extension)
        shortest = min(depth, len(parts)) if depth > 0 else max(len(parts) + depth, 1)
        stems = ["_".join(parts[-count:]) for count in range(shortest, len(parts) + 1)]
        names = [self.configured_name(node), *(prefix + stem + suffix for stem in stems)]
        names += [f"{prefix}{stems[-1]}_{number}{suffix}" for number in range(2, len(taken) + 99)]
        valid = (re.sub(r"^(?=\d)", "H_", re.sub("__+", "_", name).lstrip("_")) for name in names)
        return next(
            name for name in valid if name and name not in taken and name not in self._macros
        )

    def is_mentioned_elsewhere(self, name: str, node: Node) -> bool:
        """Whether another file tests a guard's name, and so would notice a change of it."""
        word = re.compile(rf"\b{re.escape(name)}\b")
        return any(
            name in branch.test and word.search(branch.test)
            for other in self._graph.files.values()
            if other is not node
            for branch in other.outline.branches
        )

    def is_defined_elsewhere(self, name: str, node: Node) -> bool:
        return any(other is not node for other in self._macros.get(name, ()))

    @cached_property
    def _macros(self) -> dict[str, list[Node]]:
        definers = defaultdict(list)
        for node in self._graph.files.values():
            for macro in node.outline.macros:
                definers[macro.name].append(node)
        return definers

    @cached_property
    def _habit(self) -> _Habit:
        votes: Counter[_Habit] = Counter()
        for node in self._own:
            guard = node.outline.guard
            name = guard.tested.upper() if guard and guard.fault is GuardFault.NONE else ""
            for with_extension in (True, False):
                parts = _path_parts(node, with_extension)
                for count in range(1, len(parts) + 1):
                    prefix, stem, suffix = name.rpartition("_".join(parts[-count:]))
                    if stem and (with_extension or not suffix.startswith("_H")):
                        votes[prefix, count, with_extension, suffix] += 1
                        votes[prefix, count - len(parts), with_extension, suffix] += 1
        if not votes:
            return _DEFAULT_HABIT
        return max(votes, key=lambda habit: (votes[habit], -len(habit[0] + habit[3]), habit[1] > 0))


def _path_parts(node: Node, with_extension: bool) -> list[str]:
    name = node.name if with_extension else node.name.rpartition(".")[0] or node.name
    return [_mangle(part) for part in name.split("/")]


def _mangle(text: str) -> str:
    return re.sub(r"[^A-Z0-9]", "_", text.upper())
