"""Which file an include names.

The compiler's order comes first: the includer's folder, then the folders that flags name. Where
that finds nothing, the tree itself is asked, since most projects are linted without their flags.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache

from msgspec import Struct

from hdrlint import stdlib
from hdrlint.base import disk, tuning
from hdrlint.libraries.catalogue import Catalogue
from hdrlint.libraries.table import LibraryHeader
from hdrlint.preprocessor.records import Outline
from hdrlint.project import conventions
from hdrlint.project.conventions import SEARCH_FOLDERS, VENDOR_FOLDER
from hdrlint.project.discovery import ancestors, is_inside
from hdrlint.project.flags import Flags, absolute
from hdrlint.project.project import Project
from hdrlint.project.settings import Settings
from hdrlint.project.source import to_path

_MANY_NEIGHBOURS = 5

_Rank = tuple[int, bool, bool, bool, int]


class Found(Struct, frozen=True):
    """One file if the search is sure; else none, or the several that might be meant, best first."""

    paths: tuple[str, ...] = ()
    is_sure: bool = False
    root: str = ""  # the search folder; empty for the includer's own
    is_miscased: bool = False


class Search:
    def __init__(self, project: Project, outlines: Mapping[str, Outline]) -> None:
        self._project = project
        self._outlines = outlines
        self._files = set(project.files)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in project.files:
            self._by_name[os.path.basename(path).lower()].append(path)
        self._probed: dict[tuple[str, str], str | None] = {}
        self.candidates = cache(self._find_candidates)
        self._below = cache(self._find_below)
        self._area = cache(self._find_area)
        self._nearness = lru_cache(1 << 12)(lambda *paths: len(os.path.commonpath(paths)))
        self.finder = cache(self._finder)
        self._libraries = Catalogue(
            os.path.join(settings.base("libraries"), path)
            for settings in project.reported_settings
            for path in settings.config.libraries
        )

    def _finder(self, folders: tuple[str, ...], flags: Flags) -> Callable[[str, str], Found]:
        """Return the search from an includer's folder. For MSVC, its own includers' follow it."""

        @cache
        def find(name: str, delimiter: str) -> Found:
            return self._search(to_path(name).replace("\\", "/"), delimiter == '"', folders, flags)

        return find

    def find_next(self, name: str, includer: str, flags: Flags) -> Found:
        """Search as `#include_next` does: only past the folder that holds the includer."""
        roots = flags.quote_dirs + flags.include_dirs
        holders = [n for n, root in enumerate(roots) if is_inside(includer, disk.real_path(root))]
        for root in roots[holders[0] + 1 if holders else 0 :]:
            if (path := self._probe(root, to_path(name))) and path != includer:
                return Found((path,), True, root)
        return Found()

    def first_holder(self, name: str, roots: Sequence[str]) -> tuple[int, str] | None:
        """Search as a compiler does, with no inference. Return the root's index, and the file."""
        found = ((n, path) for n, root in enumerate(roots) if (path := self._probe(root, name)))
        return next(found, None)

    def library_header(self, name: str) -> tuple[LibraryHeader, ...]:
        """Return what tables say of a header. A file of that name in the project outranks them."""
        found = self._libraries.find(name)
        return () if found and (self.candidates(name) or self.is_replaced(name)) else found

    def is_generated(self, name: str) -> bool:
        """Whether a header that is not in the tree looks like one that the build will write."""
        stem = name.rpartition("/")[2].partition(".")[0]
        return stem in self._project.tree.templates or conventions.is_written_by_build(name)

    def is_replaced(self, name: str) -> bool:
        """Whether the tree has a template for a system header, such as `sys_time.in.h`."""
        return name.replace("/", "_") in self._made_from_templates

    @cached_property
    def _made_from_templates(self) -> set[str]:
        project, mark = self._project, conventions.TEMPLATE_MARK
        inner = (name for name in map(os.path.basename, project.files) if mark.search(name))
        outer = (path for paths in project.tree.templates.values() for path in paths)
        return {mark.sub("", name) for name in inner} | {
            os.path.splitext(os.path.basename(path))[0] for path in outer
        }

    def is_configuration(self, name: str) -> bool:
        """Whether such a header looks like the one that holds a build's options."""
        return self.is_generated(name) and bool(conventions.OPTIONS_HEADER.search(name))

    def _search(self, name: str, quoted: bool, folders: tuple[str, ...], flags: Flags) -> Found:
        own = folders if quoted or os.path.isabs(name) else ()
        roots = (*own, *(flags.quote_dirs if quoted else ()), *flags.include_dirs)
        system = stdlib.header(name)
        for root in roots:
            if path := self._probe(root, name):
                # The table holds on every machine, and a header outside the project on this one.
                is_outside = not is_inside(path, self._project.root)
                if is_outside and (system or (root not in own and self.library_header(name))):
                    return Found()
                return Found((path,), True, "" if root == folders[0] and own else root)
        for root in flags.framework_dirs:
            framework, _, header = name.partition("/")
            if path := self._probe(root, f"{framework}.framework/Headers/{header}"):
                return Found((path,), True, root)
        inferred = self._infer(name, quoted, folders[0], system)
        if inferred.paths or system or (not quoted and self.library_header(name)):
            return inferred
        return self._miscased(name, quoted, roots)

    def _probe(self, root: str, name: str) -> str | None:
        key = root, name
        if key not in self._probed:
            path = absolute(name, root)
            if path in self._files:
                self._probed[key] = path
            elif disk.is_file(path) and not self._other_case(path):
                self._probed[key] = disk.real_path(path)
            else:
                self._probed[key] = None
        return self._probed[key]

    def _other_case(self, path: str) -> str | None:
        return self._by_lower_case.get(path.lower())

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {path.lower(): path for path in reversed(self._project.files)}

    def _miscased(self, name: str, quoted: bool, roots: Sequence[str]) -> Found:
        for root in roots:
            if path := self._other_case(absolute(name, root)):
                return Found((path,), True, root, is_miscased=True)
        suffix = os.sep + os.path.normpath(name).lower()
        namesakes = self._by_name.get(os.path.basename(suffix), ())
        matches = [path for path in namesakes if path.lower().endswith(suffix)]
        if len(matches) == 1 and (quoted or "/" in name) and not self.is_generated(name):
            return Found((matches[0],), True, matches[0][: -len(suffix)], is_miscased=True)
        return Found()

    def _find_candidates(self, name: str) -> dict[str, str]:
        """Return the files whose path ends in a name, by the root that would find each."""
        namesakes = self._by_name.get(name.rpartition("/")[2].lower())
        if not namesakes:
            return {}
        suffix = os.sep + os.path.normpath(name)
        return {path[: -len(suffix)]: path for path in namesakes if path.endswith(suffix)}

    def _infer(
        self, name: str, quoted: bool, folder: str, system: stdlib.SystemHeader | None
    ) -> Found:
        candidates = self.candidates(name)
        templates = self._project.tree.templates.get(name.partition(".")[0], ())
        if any(self._is_at_home(path, folder) for path in templates):
            # A sub-project that writes its own `config.h` means no neighbour's.
            candidates = {r: p for r, p in candidates.items() if self._is_at_home(p, folder)}
        if system:
            candidates = {
                root: path
                for root, path in candidates.items()
                if self._may_shadow(root, system, quoted)
            }
        if not candidates:
            return self._beside_roots(name) if name.startswith("../") else Found()
        if len(candidates) == 1 and "/" in name:
            ((root, path),) = candidates.items()
            return Found((path,), True, root)
        is_many = len(candidates) > tuning.FEW_NAMESAKES and candidates is self.candidates(name)
        ranked = self._ranked(self._favourites(name, folder) if is_many else candidates, folder)
        rank, root = ranked[0]
        if (len(ranked) == 1 or ranked[1][0] < rank) and self._is_credible(
            root, name, quoted, folder
        ):
            return Found((candidates[root],), True, root)
        ranked = self._ranked(candidates, folder) if is_many else ranked
        ranked.sort(key=lambda pair: (pair[0], self._evidence[pair[1], ""]), reverse=True)
        return Found(tuple(candidates[root] for _, root in ranked))

    def _beside_roots(self, name: str) -> Found:
        """`"../include/a.h"` may climb out of a search folder, and not out of its includer's."""
        paths = (os.path.normpath(os.path.join(root, name)) for root in self._roots)
        return Found(tuple(dict.fromkeys(filter(self._files.__contains__, paths))))

    def _may_shadow(self, root: str, system: stdlib.SystemHeader, quoted: bool) -> bool:
        """Whether a project file stands in for a system header, or just shares its name."""
        if quoted:
            return self._evidence[root, ""] > 0
        relative = self._project.settings_for(root).name(root)
        return relative == "include" or (not system.listed and "include" in relative.split("/"))

    def _is_credible(self, root: str, name: str, quoted: bool, folder: str) -> bool:
        """Whether a match is more than a namesake: <png.h> need not be `src/formats/png.h`."""
        if self._evidence[root, self._area(folder)] > 1 or "/" in name:
            return True
        if self.is_generated(name):
            return is_inside(folder, root) or os.path.basename(root) in SEARCH_FOLDERS
        return (
            quoted
            or root in (self._project.root, self._project.settings_for(folder + os.sep).folder)
            or os.path.basename(root) in ("include", "inc")
            or bool(VENDOR_FOLDER.search(self._project.relative(root) + "/"))
        )

    def _ranked(self, roots: Iterable[str], folder: str) -> list[tuple[_Rank, str]]:
        return sorted(((self._rank(root, folder), root) for root in roots), reverse=True)

    def _favourites(self, name: str, folder: str) -> set[str]:
        """Return a few roots, among which are the best and one that ties with it, if any does."""
        roots, above = self.candidates(name), list(ancestors(folder))
        found = {r for r in (*above, *self._roots_of.get(self._area(folder), ())) if r in roots}
        for settings in self._project.settings_for(folder + os.sep), None:
            for is_known in True, False:
                below = (self._below(name).get((settings, is_known, each), ()) for each in above)
                found.update(next(filter(None, below), ())[:2])
        return found

    def _find_below(self, name: str) -> dict[tuple[Settings | None, bool, str], list[str]]:
        """Group the roots that have a name: by sub-project, by evidence, and by folder above."""
        groups = defaultdict(list)
        for root in self.candidates(name):
            for settings in self._project.settings_for(root + os.sep), None:
                for above in ancestors(root):
                    groups[settings, self._evidence[root, ""] > 1, above].append(root)
        return groups

    @cached_property
    def _roots_of(self) -> dict[str, list[str]]:
        """Return the roots that each area is known to search."""
        roots: dict[str, list[str]] = defaultdict(list)
        for (root, area), names in self._evidence.items():
            roots[area] += [root] if names > 1 else []
        return roots

    def _rank(self, root: str, folder: str) -> _Rank:
        return (
            len(root) if is_inside(folder, root) else 0,
            self._evidence[root, self._area(folder)] > 1,
            self._is_at_home(root + os.sep, folder),
            self._evidence[root, ""] > 1,
            self._nearness(root, folder),
        )

    def _is_at_home(self, path: str, folder: str) -> bool:
        """Whether a path is in the same sub-project as an includer's folder."""
        return self._project.settings_for(path) is self._project.settings_for(folder + os.sep)

    def _find_area(self, folder: str) -> str:
        """Return the part of the project that a folder is in: its first two levels."""
        settings = self._project.settings_for(folder + os.sep)
        return "/".join([settings.folder, *settings.name(folder).split("/")[:2]])

    @cached_property
    def _roots(self) -> list[str]:
        return sorted(
            root for (root, area), names in self._evidence.items() if not area and names > 1
        )

    @cached_property
    def _evidence(self) -> Counter[tuple[str, str]]:
        """Count the names that only one root can explain, by root and area ("" for all)."""
        names_by_folder: dict[str, set[str]] = defaultdict(set)
        for path in self._project.files:
            names = (to_path(include.name) for include in self._outlines[path].includes)
            names_by_folder[os.path.dirname(path)].update(names)
        sole = {}
        for name in set().union(*names_by_folder.values()):
            if len(candidates := self.candidates(name)) == 1 and not stdlib.header(name):
                (sole[name],) = candidates
        searched = self._folders_in_brackets(sole)
        explained = {
            (sole[name], area, name)
            for folder, names in names_by_folder.items()
            for area in ("", self._area(folder))
            for name in names & sole.keys()
            if sole[name] != folder or folder in searched
        }
        return Counter((root, area) for root, area, _ in explained)

    def _folders_in_brackets(self, sole: Mapping[str, str]) -> set[str]:
        """Return the folders whose files name many of their neighbours as `<a.h>`, which only a
        search path finds. A few may be namesakes of a library's: `png.h` beside `png.c`."""
        names: dict[str, set[str]] = defaultdict(set)
        for path in self._project.files:
            folder = os.path.dirname(path)
            for include in self._outlines[path].includes:
                if include.delimiter == "<" and sole.get(to_path(include.name)) == folder:
                    names[folder].add(include.name)
        return {folder for folder, each in names.items() if len(each) >= _MANY_NEIGHBOURS}
