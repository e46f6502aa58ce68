"""The headers that a source reads before its first line: by `-include`, or precompiled."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from hdrlint.base import limits
from hdrlint.graph.model import Node
from hdrlint.graph.search import Search
from hdrlint.project.discovery import ancestors, is_inside
from hdrlint.project.flags import absolute
from hdrlint.project.languages import Language, Role, classify
from hdrlint.project.project import Project

IN_SOME_BUILDS = ("__hdrlint_guess_forced",)  # the condition of an include that no line spells


class ForcedHeaders:
    """A command says just what it forces. A build script does not say on which sources, so it is
    taken to mean all in the smallest folder that holds the script, the header and any source."""

    def __init__(self, project: Project, search: Search) -> None:
        self._project = project
        self._search = search
        self._by_folder: dict[str, dict[str, None]] = defaultdict(dict)
        for folder, name in project.scripts.forced:
            for path in self._named(folder, name):
                is_passed_on = (folder, name) in project.scripts.forced_on_dependents
                scope = project.root if is_passed_on else self._scope(folder, path)
                self._by_folder[scope][path] = None
        self.by_scripts = {path for paths in self._by_folder.values() for path in paths}

    def of_commands(self, source: Node) -> dict[str, bool]:
        """Return the names that a source's commands force, and whether all of them do."""
        each = [flags.forced for flags in self._project.build.all_flags(source.path)]
        return {name: all(name in names for names in each) for names in each for name in names}

    def of_scripts(self, source: Node) -> Iterator[str]:
        is_c = classify(source.basename)[1] is Language.C
        for folder in ancestors(source.folder) if self._by_folder else ():
            for path in self._by_folder.get(folder, ()):
                if not (is_c and classify(path)[1] is Language.CXX):
                    yield path

    def _named(self, folder: str, name: str) -> list[str]:
        """Look from the script's folder, and failing that for the nearest paths that end so."""
        if found := self._search.first_holder(name, [folder]):
            return [found[1]] if is_inside(found[1], self._project.root) else []
        paths = self._search.candidates(absolute(name, os.sep).lstrip(os.sep)).values()
        return ([path for path in paths if is_inside(path, folder)] or [*paths])[: limits.GUESSES]

    def _scope(self, folder: str, header: str) -> str:
        around = ancestors(os.path.commonpath([folder, header]))
        return next(filter(self._above_sources.__contains__, around), folder)

    @cached_property
    def _above_sources(self) -> set[str]:
        sources = (path for path in self._project.files if classify(path)[0] is Role.SOURCE)
        return {
            above for folder in set(map(os.path.dirname, sources)) for above in ancestors(folder)
        }
