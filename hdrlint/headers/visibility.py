"""Which headers other people may include. The guess only ever makes fixes unsafe."""

import os
import re
from functools import cached_property

from hdrlint.graph.model import Edge, Node
from hdrlint.project.patterns import Patterns
from hdrlint.project.project import TEST_PATH, Origin
from hdrlint.scanner.records import Kind
from hdrlint.sema.project_facts import ProjectFacts

_INCLUDE_FOLDER = re.compile(r"(?:^|/)include/")
_INTERNAL_FOLDER = re.compile(r"(?:^|/)(?:internal|details?|private)/")


class Visibility:
    def __init__(self, facts: ProjectFacts) -> None:
        self._facts = facts
        self._project = project = facts.graph.project
        self._own = [node for node in facts.graph.files.values() if node.origin is Origin.OWN]
        self._public = Patterns(project.config.public or ())
        self._private = Patterns(project.config.private)

    def is_marked_private(self, node: Node) -> bool:
        return bool(node.path) and node.name in self._private

    def is_exposed(self, edge: Edge) -> bool:
        """Whether a public header includes one that the configuration says is not public."""
        target = edge.target
        is_unlisted = bool(self._public) and target.name not in self._public
        is_hidden = self.is_marked_private(target) or (is_unlisted and target.origin is Origin.OWN)
        return is_hidden and self.is_public(edge.source)

    def is_public(self, node: Node) -> bool:
        if not node.is_header or self.is_marked_private(node):
            return False
        if self._project.config.public is not None:
            return node.name in self._public
        if os.path.basename(self._project.root) == "include":
            return True
        if self._has_include_folder:
            return _is_under_include(node)
        if _INTERNAL_FOLDER.search(node.name) or TEST_PATH.search(node.name):
            return False
        return not self._is_only_a_program

    @cached_property
    def _has_include_folder(self) -> bool:
        return any(map(_is_under_include, self._own))

    @cached_property
    def _is_only_a_program(self) -> bool:
        if self._project.builds_a_library():
            return False
        sources = [n for n in self._own if not n.is_header and not TEST_PATH.search(n.name)]
        return any(
            declaration.name == "main" and declaration.kind is Kind.FUNCTION
            for node in self._facts.words.mentioning({"main"}, sources)
            for declaration in self._facts.index.peek(node).declarations
            if not declaration.condition
        )


def _is_under_include(node: Node) -> bool:
    """An `include/` inside `internal/` or `tests/` is no sign of what a project publishes."""
    match = _INCLUDE_FOLDER.search(node.name)
    above = node.name[: match.start() + 1] if match else ""
    return bool(match) and not (_INTERNAL_FOLDER.search(above) or TEST_PATH.search(above))
