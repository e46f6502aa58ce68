"""The files that include the project's headers and are not scanned, and what is made from them.

They are whatever else the repository holds, short of prose and data: no list of languages could be
complete. C and C++ files count too if they are hidden or ignored, since findings may not depend on
what they declare.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from stat import S_ISLNK

from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.base.memo import Memo
from hdrlint.graph.forced import IN_SOME_BUILDS
from hdrlint.graph.model import Edge
from hdrlint.graph.search import Search
from hdrlint.preprocessor.loose_outline import loose_includes, loose_outline
from hdrlint.preprocessor.records import Include, Outline
from hdrlint.project import conventions
from hdrlint.project.discovery import is_inside
from hdrlint.project.languages import is_c_family
from hdrlint.project.project import Project
from hdrlint.project.source import Sources, from_path, to_path

ReadIncludes = Callable[[Sequence[str]], Mapping[str, tuple[Include, ...]]]


class UnscannedFiles:
    def __init__(
        self, project: Project, search: Search, scanned: Collection[str], read: ReadIncludes
    ) -> None:
        self._project = project
        self._search = search
        self._scanned = scanned
        self._paths = [
            path
            for path in project.tree.others
            if path not in scanned and conventions.may_hold_code(project.relative(path))
        ]
        self._written = Memo[str, tuple[Include, ...]](
            lambda path: loose_includes(loose_text(project.sources, project.root, path))
        )
        self._written.update(read(self._paths))

    def outline(self, path: str) -> Outline:
        return loose_outline(
            loose_text(self._project.sources, self._project.root, path), self._includes(path)
        )

    @cached_property
    def readers(self) -> list[str]:
        """Return the files that lead to a scanned one, be it through others of their kind."""
        includers: dict[str, list[str]] = defaultdict(list)
        for path in filter(self._may_include, self._paths):
            for target in self._targets(path):
                includers[target].append(path)
        found = [path for path in includers if not path or path in self._scanned]
        seen = set(found)
        for target in found:
            found += (fresh := [p for p in dict.fromkeys(includers[target]) if p not in seen])
            seen.update(fresh)
        return sorted(seen.intersection(self._paths))

    def originals(self, edge: Edge) -> list[str]:
        """Return the files that a header which is not found may be, or may be made from."""
        name = to_path(edge.target.name)
        paths = self._by_stem.get(conventions.product_stem(name.rpartition("/")[2]), [])
        if edge.include.delimiter != '"' and not self._search.is_generated(name):
            paths = [path for path in paths if path.endswith(os.sep + os.path.normpath(name))]
        return paths[: limits.GUESSES]

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        """Return the readers, and the headers and their templates, which may lean on an includer.

        One of options leans on nothing, but tells what it brings if it has includes.
        """
        paths = defaultdict(list)
        headers = [
            path
            for path in filter(conventions.ends_up_included, self._paths)
            if self._written[path] or not conventions.holds_options(path)
        ]
        for path in sorted({*self.readers, *headers}):
            for stem in conventions.stems_made_from(os.path.basename(path)):
                paths[stem].append(path)
        return paths

    def _may_include(self, path: str) -> bool:
        is_built = path in self._project.build.commands
        return bool(self._written[path]) or is_built or path.endswith(conventions.SKETCH_SUFFIXES)

    def _targets(self, path: str) -> Iterator[str]:
        """Yield what a file's includes may name, and "" for one that may name anything."""
        folders, flags = (os.path.dirname(path),), self._project.build.flags
        for include in self._includes(path):
            find = self._search.finder(folders, flags(path))
            yield from find(include.name, include.delimiter).paths if include.delimiter else [""]

    def _includes(self, path: str) -> tuple[Include, ...]:
        is_tab = path.endswith(conventions.SKETCH_SUFFIXES)
        shared = [
            Include(-1, 0, 0, IN_SOME_BUILDS, include.name, include.delimiter)
            for tab in (self._sketches[os.path.dirname(path)] if is_tab else ())
            for include in (self._written[tab] if tab != path else ())
        ]
        build = self._project.build
        forced = [
            Include(-1, 0, 0, IN_SOME_BUILDS, from_path(name), '"')
            for flags in (build.all_flags(path) if path in build.commands else ())
            for name in flags.forced
        ]
        return (*dict.fromkeys(forced), *shared, *self._written[path])

    @cached_property
    def _sketches(self) -> dict[str, list[str]]:
        """Return the tabs of each Arduino sketch, which are joined and so share their includes."""
        tabs = defaultdict(list)
        for path in self._paths:
            if path.endswith(conventions.SKETCH_SUFFIXES):
                tabs[os.path.dirname(path)].append(path)
        return tabs


def loose_text(sources: Sources, root: str, path: str) -> str:
    """Return nothing for data, or for a link to a file that is read at its real place."""
    with suppress(OSError, UnreadableError):
        status = os.lstat(path)
        if S_ISLNK(status.st_mode) and is_inside(os.path.realpath(path), root):
            return ""
        if status.st_size <= limits.UNSCANNED_BYTES or is_c_family(path):
            return "" if "\0" in (text := sources.text(path)) else text
    return ""
