"""The include graph of the whole project, over every `#if` branch."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count

from hdrlint import stdlib
from hdrlint.errors import UnreadableError
from hdrlint.preprocessor.directives import command_line_macro, split_header_name
from hdrlint.preprocessor.lexer import tokenize
from hdrlint.preprocessor.macros import Expander
from hdrlint.preprocessor.nodes import Edge, Mask, Node
from hdrlint.preprocessor.numbering import Numbering
from hdrlint.preprocessor.reach import Reach
from hdrlint.preprocessor.records import Include, Macro, Outline
from hdrlint.preprocessor.search import Found, Search
from hdrlint.project.languages import Language, Role, classify
from hdrlint.project.platforms import platform_test
from hdrlint.project.project import Origin, Project
from hdrlint.project.source import from_path

ReadOutlines = Callable[[Sequence[str]], list[Outline]]

GUESS = "__hdrlint_guess"  # the made-up macro that decides between the files a name may mean
_MOST_GUESSES = 6
_MOST_DEFINITIONS = 16  # of the macro in a computed include
_DEEPEST_INCLUDE = 3
_MOST_LOOKUPS = 2_000  # to expand one computed include; past that it is opaque


class Graph:
    def __init__(self, project: Project, read_outlines: ReadOutlines) -> None:
        self.project = project
        self._read_outlines = read_outlines
        outlines = dict(zip(project.files, read_outlines(project.files), strict=True))
        self.search = Search(project, outlines)
        self.files = {path: self._file(path, outline) for path, outline in outlines.items()}
        self.reach = Reach()
        self._others: dict[str, Node] = {}
        self.numbering = Numbering()
        self.nodes, self.mask_where = self.numbering.nodes, self.numbering.mask_where
        self._own_macros: dict[Node, dict[str, list[Macro]]] = {}
        self._unfollowed: set[str] = set()
        self._connect()
        self.search.finder.cache_clear()
        for node in sorted(self.files.values(), key=_include_depth):
            if node.includers or node.is_header:
                self.numbering.add(node)
        self._assign_languages()

    def header(self, name: str) -> Node:
        """Return the system or opaque header of a name, whether or not anything includes it."""
        if (node := self._others.get(name)) is None:
            node = self._others[name] = Node(name, system=stdlib.header(name))
            self.numbering.add(node)
        return node

    def included_header(self, name: str) -> Node | None:
        node = self._others.get(name)
        return node if node and node.includers else None

    @cached_property
    def behind_unfollowed(self) -> Mask:
        """Return the headers that an ambiguous include may reach with no edge to show for it."""
        mask = 0
        for path in self._unfollowed & self.files.keys():
            mask |= self.reach.maybe(self.files[path])
        return mask

    def context(self, node: Node) -> Mask:
        """Return what the file that first leads to a header has in sight."""
        top = node
        while top.parent:
            top = top.parent
        return self.reach.maybe(top) if top is not node else 0

    def find(self, node: Node, name: str, delimiter: str) -> Found:
        return self._finder(node)(name, delimiter)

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
        node = Node(name, path, outline, origin=origin, role=role)
        if origin is not Origin.EXTERNAL and (platform := project.platform(path)):
            node.platform, test = platform, platform_test(platform)
            # A file that asks whether it is on its platform is compiled on others too.
            if not any(test.lstrip("!") in branch.test for branch in outline.branches):
                node.ambient = (test,)
        return node

    def _connect(self) -> None:
        """Resolve includes outward from the sources, so that a header gets an includer's flags."""
        build = self.project.build
        starts = sorted(
            self.files.values(),
            key=lambda n: (n.is_header, n.path not in build.commands, n.origin is not Origin.OWN),
        )
        reached: set[Node] = set()
        for start in starts:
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
                    if target.path and target not in reached and not edge.is_guess:
                        reached.add(target)
                        target.parent, target.flags = node, node.flags
                        pending.append(target)

    def _edges(self, node: Node) -> list[Edge]:
        find, files = self._finder(node), self.files
        edges: list[Edge] = []
        for include in _includes(node):
            if not include.delimiter:
                names = self._computed_names(node, include)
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
                edges += self._guesses(node, include, self._followed(found))
        return edges

    def _followed(self, found: Found) -> Sequence[str]:
        """Of many candidates, as for <asm/io.h> in a kernel, the likeliest stands for all."""
        if len(found.paths) <= _MOST_GUESSES:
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
            self.files[path] = self._file(path, *self._read_outlines([path]))
        return self.files[path]

    def _computed_names(self, node: Node, include: Include) -> Iterator[tuple[str, str]]:
        """Yield what `#include MACRO` names, under each definition of the macro."""
        tokens = tokenize(include.name)
        if node not in self._own_macros:
            lent = node.parent.outline.macros if node.parent else ()
            own = [*map(command_line_macro, node.flags.defines), *node.outline.macros]
            self._own_macros[node] = _by_name(lent) | _by_name(own)
        steps = count()

        def definitions(name: str) -> list[Macro]:
            return self._own_macros[node].get(name) or self._macros.get(name, [])

        for first in definitions("".join(tokens[:1]))[:_MOST_DEFINITIONS]:

            def lookup(name: str, first: Macro = first) -> Macro | None:
                if next(steps) > _MOST_LOOKUPS:
                    raise UnreadableError
                return first if name == first.name else next(iter(definitions(name)), None)

            try:
                name, delimiter = split_header_name("".join(Expander(lookup).expand(tokens)))
            except UnreadableError:
                continue
            if delimiter:
                yield name, delimiter

    @cached_property
    def _macros(self) -> dict[str, list[Macro]]:
        """Return the macros that a computed include may use: those that name headers, and those
        that files with such an include reach."""
        files = [self.files[path] for path in self.project.files]
        askers = [node for node in files if not all(i.delimiter for i in node.outline.includes)]
        reached = set(askers)
        for node in askers:
            find = self.search.finder((node.folder,), self.project.build.flags(node.path))
            for include in node.outline.includes:
                found = find(include.name, include.delimiter)
                header = self.files.get(found.paths[0]) if found.paths else None
                if header and header not in reached:
                    reached.add(header)
                    askers.append(header)
        lenders = (node for node in files if node in reached or node.outline.names_headers)
        return _by_name(macro for node in lenders for macro in node.outline.macros)

    def _assign_languages(self) -> None:
        """A header that C code includes is C. Others follow their includers, then contents."""
        decided: set[Node] = set()
        for node in self.files.values():
            language = classify(node.basename)[1]
            if not node.is_header and node.flags.language == "c++":
                language = Language.CXX
            if language:
                node.language = language
                decided.add(node)
        sources = [node for node in decided if node.role is Role.SOURCE]
        for language in (Language.C, Language.CXX, Language.CUDA, Language.OBJC):
            spread = [node for node in decided if node.language is language]
            for node in spread:
                for edge in node.edges:
                    is_cxx_only = (
                        language is Language.C and "defined(__cplusplus)" in edge.condition
                    )
                    if edge.target not in decided and not edge.is_guess and not is_cxx_only:
                        edge.target.language = language
                        decided.add(edge.target)
                        spread.append(edge.target)
        is_all_cxx = bool(sources) and all(node.language is not Language.C for node in sources)
        for node in self.files.values():
            if node not in decided and (is_all_cxx or node.outline.looks_like_cxx):
                node.language = Language.CXX


def _include_depth(node: Node) -> int:
    """Give the low bits, which are quicker to test, to the headers that most files reach."""
    before, include, _ = f"/{node.name}".partition("/include/")
    return min(before.count("/"), _DEEPEST_INCLUDE) if include else _DEEPEST_INCLUDE


def _by_name(macros: Iterable[Macro]) -> dict[str, list[Macro]]:
    named = defaultdict(list)
    for macro in macros:
        if macro.body:
            named[macro.name].append(macro)
    return named


def _includes(node: Node) -> Sequence[Include]:
    if node.is_header or not node.flags.forced:
        return node.outline.includes
    forced = [Include(-1, 0, 0, (), from_path(name), '"') for name in node.flags.forced]
    return [*forced, *node.outline.includes]
