"""Which headers other people may include. The guess only ever makes fixes unsafe."""

import os
from functools import cache

from hdrlint.graph.model import Node
from hdrlint.project import conventions
from hdrlint.project.conventions import TEST_PATH
from hdrlint.project.project import Origin
from hdrlint.project.settings import Settings
from hdrlint.scanner.records import Kind
from hdrlint.sema.project_facts import ProjectFacts


class Visibility:
    """Each sub-project publishes its own headers, whatever its neighbours do."""

    def __init__(self, facts: ProjectFacts) -> None:
        self._facts = facts
        self._project = facts.graph.project
        self._has_include_folder = cache(self._find_include_folder)
        self._is_only_a_program = cache(self._find_only_a_program)

    def is_marked_private(self, node: Node) -> bool:
        return bool(self._project.settings_for(node.path).match("private", node.path))

    def is_configured_as_hidden(self, node: Node) -> bool:
        """Whether `private` lists a header, or `public` is set and leaves it out."""
        settings = self._project.settings_for(node.path)
        is_unlisted = bool(settings.config.public) and not settings.match("public", node.path)
        return self.is_marked_private(node) or (is_unlisted and node.origin is Origin.OWN)

    def is_public(self, node: Node) -> bool:
        settings = self._project.settings_for(node.path)
        if not node.is_header or self.is_marked_private(node) or settings.config.public == ():
            return False
        return self._is_published(node, settings) or node.path in self._project.scripts.installed

    def _is_published(self, node: Node, settings: Settings) -> bool:
        """Whether the configuration, or else a header's place, makes it public."""
        if settings.config.public:
            return bool(settings.match("public", node.path))
        if os.path.basename(settings.folder) == "include" or conventions.public_folder(node.name):
            return True
        if self._has_include_folder(settings):
            return bool(conventions.public_folder(node.local_name))
        if conventions.is_internal(node.local_name):
            return False
        return not self._is_only_a_program(settings)

    def _find_include_folder(self, settings: Settings) -> bool:
        own = self._facts.graph.own_files(settings)
        return any(conventions.public_folder(node.local_name) for node in own)

    def _find_only_a_program(self, settings: Settings) -> bool:
        if self._project.scripts.make_a_library:
            return False
        own = self._facts.graph.own_files(settings)
        sources = [n for n in own if not n.is_header and not TEST_PATH.search(n.local_name)]
        return any(
            declaration.name == "main" and declaration.kind is Kind.FUNCTION
            for node in self._facts.words.mentioning({"main"}, sources)
            for declaration in self._facts.index.peek(node).declarations
            if not declaration.condition
        )
