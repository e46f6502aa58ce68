"""Which headers other people may include. The guess only ever makes fixes unsafe."""

import os
from functools import cached_property

from hdrlint.graph.model import Node
from hdrlint.project import conventions
from hdrlint.project.conventions import TEST_PATH
from hdrlint.project.patterns import Patterns
from hdrlint.project.project import Origin
from hdrlint.scanner.records import Kind
from hdrlint.sema.project_facts import ProjectFacts


class Visibility:
    def __init__(self, facts: ProjectFacts) -> None:
        self._facts = facts
        self._project = project = facts.graph.project
        self._own = [node for node in facts.graph.files.values() if node.origin is Origin.OWN]
        self._public = Patterns(project.config.public or ())
        self._private = Patterns(project.config.private)

    def is_marked_private(self, node: Node) -> bool:
        return node.kind.has_text and node.name in self._private

    def is_configured_as_hidden(self, node: Node) -> bool:
        """Whether `private` lists a header, or `public` is set and leaves it out."""
        is_unlisted = bool(self._public) and node.name not in self._public
        return self.is_marked_private(node) or (is_unlisted and node.origin is Origin.OWN)

    def is_public(self, node: Node) -> bool:
        if not node.is_header or self.is_marked_private(node):
            return False
        if self._project.config.public is not None and not self._public:
            return False
        return self._is_published(node) or node.path in self._project.scripts.installed

    def _is_published(self, node: Node) -> bool:
        """Whether the configuration, or else a header's place, makes it public."""
        if self._public:
            return node.name in self._public
        if os.path.basename(self._project.root) == "include":
            return True
        if self._has_include_folder:
            return bool(conventions.public_folder(node.name))
        if conventions.is_internal(node.name):
            return False
        return not self._is_only_a_program

    @cached_property
    def _has_include_folder(self) -> bool:
        return any(conventions.public_folder(node.name) for node in self._own)

    @cached_property
    def _is_only_a_program(self) -> bool:
        if self._project.scripts.make_a_library:
            return False
        sources = [n for n in self._own if not n.is_header and not TEST_PATH.search(n.name)]
        return any(
            declaration.name == "main" and declaration.kind is Kind.FUNCTION
            for node in self._facts.words.mentioning({"main"}, sources)
            for declaration in self._facts.index.peek(node).declarations
            if not declaration.condition
        )
