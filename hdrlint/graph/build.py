"""The include graph of the whole project, over every `#if` branch and in every context."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from msgspec.structs import replace

from hdrlint import stdlib
from hdrlint.base import limits
from hdrlint.graph.computed import ComputedIncludes
from hdrlint.graph.contexts import Contexts
from hdrlint.graph.forced import IN_SOME_BUILDS, ForcedHeaders
from hdrlint.graph.languages import assign_languages
from hdrlint.graph.links import Links
from hdrlint.graph.model import Edge, FileKind, Mask, Node
from hdrlint.graph.numbering import Numbering
from hdrlint.graph.reach import Reach
from hdrlint.graph.search import Found, Search
from hdrlint.graph.snapshot import Snapshot, take_snapshot
from hdrlint.graph.unscanned import ReadIncludes, UnscannedFiles
from hdrlint.libraries.table import Table
from hdrlint.preprocessor.conditions import ALWAYS
from hdrlint.preprocessor.directives import command_line_macro
from hdrlint.preprocessor.records import Include, Macro, Outline
from hdrlint.project.languages import Role, classify
from hdrlint.project.platforms import platform_test
from hdrlint.project.project import Origin, Project
from hdrlint.project.settings import Settings
from hdrlint.project.source import from_path, to_path

T = TypeVar("T")
ReadOutlines = Callable[[Sequence[str]], list[Outline]]

GUESS = "__hdrlint_guess"  # the made-up macro that decides between the files a name may mean
_UNFOLLOWED = "unfollowed"  # the one fact that only the building of the graph can tell
_DEEPEST_INCLUDE = 3


class Graph:
    def __init__(
        self,
        project: Project,
        read_outlines: ReadOutlines,
        read_includes: ReadIncludes,
        snapshot: Snapshot | None = None,
    ) -> None:
        self.project = project
        self._read_outlines = read_outlines
        outlines = dict(zip(project.files, read_outlines(project.files), strict=True))
        self.search = Search(project, outlines)
        self.files: dict[str, Node] = {}
        self.facts: dict[Hashable, Any] = {}
        self.reach = Reach()
        self._others: dict[str, Node] = {}
        self.numbering = Numbering()
        self.nodes, self.mask_where = self.numbering.nodes, self.numbering.mask_where
        self._computed = ComputedIncludes(project, self.search, self.files, lambda: self.defines)
        self._unfollowed: set[str] = set()
        self.links = Links(project)
        self._connected: set[Node] = set()
        self._unscanned: UnscannedFiles | None = None  # until every scanned file is connected
        if snapshot:
            self._restore(snapshot, outlines)
        else:
            self._build(outlines, read_includes)
        self._first_headers = list(self._others.values())
        for node in sorted(self.files.values(), key=_include_depth):
            if node.includers or node.is_header:
                node.kind = FileKind.INCLUDED_FILE
                self.numbering.add(node)

    def fact(self, key: Hashable, find: Callable[[], T]) -> T:
        """Return something costly that follows from the project, the graph and its directives.

        It outlasts any edit to code alone (`engine.faces`), and is stored with the graph.
        """
        if key not in self.facts:
            self.facts[key] = find()
        found: T = self.facts[key]
        return found

    def snapshot(self) -> Snapshot:
        return take_snapshot(list(self.files.values()), self._first_headers)

    def header(self, name: str) -> Node:
        """Return the system or opaque header of a name, whether or not anything includes it."""
        if (node := self._others.get(name)) is None:
            system = stdlib.header(name)
            if system and self.search.is_replaced(name):  # the build's copy may declare more
                system = replace(system, listed=False)
            kind = FileKind.SYSTEM_HEADER if system else FileKind.UNKNOWN_HEADER
            node = self._others[name] = Node(name, kind, system=system)
            node.library = self.search.library_header(name)
            self.numbering.add(node)
        return node

    def library_headers(self, table: Table) -> Iterator[Node]:
        """Yield the headers of a library that the project's own files include."""
        known = (n for n in self._others.values() if any(h.table is table for h in n.library))
        return (n for n in known if any(edge.source.origin is Origin.OWN for edge in n.includers))

    def own_files(self, settings: Settings) -> list[Node]:
        """Return the project's own files that have these settings."""
        own = (node for node in self.files.values() if node.origin is Origin.OWN)
        return [node for node in own if self.project.settings_for(node.path) is settings]

    def may_rely_on(self, node: Node, other: Node) -> bool:
        """Whether a file is in another's sub-project, or includes something from it."""
        settings_for = self.project.settings_for
        near = (node, *(edge.target for edge in node.edges if edge.target.kind.has_text))
        return any(settings_for(each.path) is settings_for(other.path) for each in near)

    def included_header(self, name: str) -> Node | None:
        node = self._others.get(name)
        return node if node and node.includers else None

    @cached_property
    def behind_unfollowed(self) -> Mask:
        """Return the headers that an ambiguous include may reach with no edge to show for it."""
        mask = 0
        for path in self.facts[_UNFOLLOWED]:
            mask |= self.reach.maybe(self.files[path])
        return mask

    @cached_property
    def defines(self) -> dict[str, list[Macro]]:
        """Return the macros that any command or build script may define for any file."""
        return self.fact("defines", self._find_defines)

    def is_forced_by_script(self, header: Node) -> bool:
        return header.path in self.fact("forced", lambda: sorted(self._forced.by_scripts))

    def _find_defines(self) -> dict[str, list[Macro]]:
        build, scripts = self.project.build, self.project.scripts
        flags = {flags for path in self.project.files for flags in build.all_flags(path)}
        defines = {define for each in flags for define in each.defines}
        for name, values in scripts.defines.items():
            defines.update(f"{name}={value}" for value in values)
        named = defaultdict(list)
        for macro in map(command_line_macro, sorted(defines)):
            named[macro.name].append(macro)
        return dict(named)

    def context(self, node: Node) -> Mask:
        """Return what the file that first leads to a header has in sight."""
        top = node
        while top.parent:
            top = top.parent
        return self.reach.maybe(top) if top is not node else 0

    def find(self, node: Node, name: str, delimiter: str) -> Found:
        return self._finder(node)(name, delimiter)

    def _restore(self, snapshot: Snapshot, outlines: dict[str, Outline]) -> None:
        self.files.update((node.path, node) for node in snapshot.nodes)
        others = [p for p, node in self.files.items() if node.is_scanned and p not in outlines]
        for path, outline in (
            *outlines.items(),
            *zip(others, self._read_outlines(others), strict=True),
        ):
            self.files[path].outline = outline
        snapshot.connect(map(self.header, snapshot.headers))

    def _build(self, outlines: dict[str, Outline], read_includes: ReadIncludes) -> None:
        self.files.update((path, self._file(path, outline)) for path, outline in outlines.items())
        self._connect(sorted(self.files.values(), key=self._turn))
        self._connect_in_other_contexts()
        assign_languages(self.files.values())
        self._connect_unscanned(read_includes)
        self.search.finder.cache_clear()
        self.facts[_UNFOLLOWED] = sorted(self._unfollowed & self.files.keys())

    @cached_property
    def _forced(self) -> ForcedHeaders:
        return ForcedHeaders(self.project, self.search)

    def _finder(self, node: Node) -> Callable[[str, str], Found]:
        folders = [node.folder]
        above = node.parent if node.flags.msvc else None
        while above:
            folders.append(above.folder)
            above = above.parent
        return self.search.finder(tuple(dict.fromkeys(folders)), node.flags)

    def _file(self, path: str, outline: Outline) -> Node:
        project = self.project
        origin = project.origin(path)
        if origin is Origin.OWN and outline.looks_generated:
            origin = Origin.GENERATED
        name = project.relative(path)
        role, _ = classify(name.rpartition("/")[2])
        node = Node(name, FileKind.MAIN_FILE, path, outline, origin=origin, role=role)
        node.local_name = project.local_name(path)
        if origin is not Origin.EXTERNAL and (platform := project.platform(path)):
            node.platform, test = platform, platform_test(platform)
            # A file that asks whether it is on its platform is compiled on others too.
            if not any(test.lstrip("!") in branch.test for branch in outline.branches):
                node.platform_condition = (test,)
        return node

    def _turn(self, node: Node) -> tuple[bool, ...]:
        is_built = node.path in self.project.build.commands
        return node.is_header, not is_built, node.origin is not Origin.OWN

    def _connect(self, starts: Iterable[Node]) -> None:
        """Resolve includes outward from the sources, so that a header gets an includer's flags."""
        build, reached, pending_starts = self.project.build, self._connected, list(starts)
        for start in pending_starts:
            if start in reached:
                continue
            reached.add(start)
            start.flags = build.flags(start.path)
            pending = deque([start])
            while pending:
                node = pending.popleft()
                node.edges = self._edges(node)
                for edge in node.edges:
                    target = edge.target
                    target.includers.append(edge)
                    if not target.kind.has_text or target in reached:
                        continue
                    if edge.is_guess:
                        pending_starts.append(target)
                    else:
                        reached.add(target)
                        target.parent, target.flags = node, node.flags
                        pending.append(target)

    def _connect_in_other_contexts(self) -> None:
        files, build = self.files.values(), self.project.build
        while disputes := list(Contexts(files, build, self.search, self.links).disputes()):
            for edge, paths in disputes:
                self._add_guesses(edge, paths)

    def _connect_unscanned(self, read: ReadIncludes) -> None:
        self._unscanned = unscanned = UnscannedFiles(
            self.project, self.search, set(self.files), read
        )
        self._connect(map(self._file_at, unscanned.readers))
        absent = [node for node in self._others.values() if not node.system]
        for edge in [edge for node in absent for edge in node.includers]:
            if paths := [path for path in unscanned.originals(edge) if path != edge.source.path]:
                self._add_guesses(edge, paths)

    def _add_guesses(self, edge: Edge, paths: Sequence[str]) -> None:
        """Let an include that is connected already name some more files."""
        node, include = edge.source, edge.include
        old = [other for other in node.edges if other.include is include]
        known = [other.target.path for other in old if other.target.kind.has_text]
        new = list(self._guesses(node, include, list(dict.fromkeys([*known, *paths]))))
        start = node.edges.index(old[0])
        node.edges[start : start + len(old)] = new
        for other in old:
            other.target.includers.remove(other)
        for other in new:
            other.target.includers.append(other)
        self._connect(other.target for other in new if other.is_guess)

    def _edges(self, node: Node) -> list[Edge]:
        find, files = self._finder(node), self.files
        edges: list[Edge] = []
        for include in self._includes(node):
            if not include.delimiter:
                names = self._computed.names(node, include)
                paths = (path for name in names for path in self._followed(find(*name)))
                edges += self._guesses(node, include, list(dict.fromkeys(paths)))
                continue
            if include.keyword == "include_next":
                found = self.search.find_next(include.name, node.path, node.flags)
            else:
                found = find(include.name, include.delimiter)
            if found.is_sure:
                target = files.get(found.paths[0]) or self._file_at(found.paths[0])
                how = found.root, False, found.is_miscased
                edges.append(Edge(node, target, include, include.condition, *how))
            else:
                meant = self._followed(found) or self._behind_links(include)
                edges += self._guesses(node, include, meant)
        return edges if node.is_header else [*self._forced_by_scripts(node, edges), *edges]

    def _includes(self, node: Node) -> Sequence[Include]:
        if node.is_header:
            return node.outline.includes
        forced = [
            Include(-1, 0, 0, ALWAYS if is_sure else IN_SOME_BUILDS, from_path(name), '"')
            for name, is_sure in self._forced.of_commands(node).items()
        ]
        return [*forced, *node.outline.includes]

    def _forced_by_scripts(self, source: Node, edges: Sequence[Edge]) -> Iterator[Edge]:
        for header in map(self._file_at, self._forced.of_scripts(source)):
            if not any(edge.target is header and not edge.condition for edge in edges):
                include = Include(-1, 0, 0, IN_SOME_BUILDS, from_path(header.basename), '"')
                yield Edge(source, header, include, include.condition, is_guess=True)

    def _behind_links(self, include: Include) -> Sequence[str]:
        paths = self.links.behind(to_path(include.name))
        return paths[: limits.GUESSES] if paths and not stdlib.header(include.name) else ()

    def _followed(self, found: Found) -> Sequence[str]:
        """Of many candidates, as for <asm/io.h> in a kernel, the likeliest stands for all."""
        if len(found.paths) <= limits.GUESSES:
            return found.paths
        self._unfollowed.update(found.paths[1:])
        return found.paths[:1]

    def _guesses(self, node: Node, include: Include, paths: Sequence[str]) -> Iterator[Edge]:
        """Yield an edge to a header that is no file, and one to each file that may be meant."""
        name = include.name.replace("\\", "/") if include.delimiter else f"({include.name})"
        yield Edge(node, self.header(name), include, include.condition)
        for number, path in enumerate(paths):
            condition = (*include.condition, f"{GUESS} == {number}")
            yield Edge(node, self._file_at(path), include, condition, is_guess=True)

    def _file_at(self, path: str) -> Node:
        if path not in self.files:
            if self._unscanned:
                self.files[path] = self._unscanned_file(path, self._unscanned.outline(path))
            else:
                self.files[path] = self._file(path, *self._read_outlines([path]))
        return self.files[path]

    def _unscanned_file(self, path: str, outline: Outline) -> Node:
        """Such a file is a fragment: it is never judged or edited, and proves nothing."""
        name, origin = self.project.relative(path), Origin.UNSCANNED
        return Node(name, FileKind.MAIN_FILE, path, outline, origin=origin, role=Role.FRAGMENT)


def _include_depth(node: Node) -> int:
    """Give the low bits, which are quicker to test, to the headers that most files reach."""
    before, include, _ = f"/{node.name}".partition("/include/")
    return min(before.count("/"), _DEEPEST_INCLUDE) if include else _DEEPEST_INCLUDE
