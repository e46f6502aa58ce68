"""The include graph of the whole project, over every `#if` branch."""

import os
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
from hdrlint.preprocessor.reach import Reach, mask_of
from hdrlint.preprocessor.records import Include, Macro, Outline
from hdrlint.preprocessor.search import Found, Search
from hdrlint.project.languages import Language, Role, classify
from hdrlint.project.platforms import platform_test
from hdrlint.project.project import Origin, Project
from hdrlint.project.source import from_path

ReadOutlines = Callable[[Sequence[str]], list[Outline]]

GUESS = "__hdrlint_guess"  # the made-up macro that decides between the files a name may mean
_MOST_GUESSES = 16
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
        self._numbered: list[Node] = []
        self._own_macros: dict[Node, dict[str, list[Macro]]] = {}
        self._connect()
        for node in self.files.values():
            if node.includers or node.is_header:
                self._number(node)
        self._assign_languages()

    def header(self, name: str) -> Node:
        """Return the system or opaque header of a name, whether or not anything includes it."""
        if (node := self._others.get(name)) is None:
            node = self._others[name] = Node(name, system=stdlib.header(name))
            self._number(node)
        return node

    def included_header(self, name: str) -> Node | None:
        node = self._others.get(name)
        return node if node and node.includers else None

    def nodes(self, mask: Mask) -> Iterator[Node]:
        digits = bin(mask)[:1:-1]
        index = digits.find("1")
        while index >= 0:
            yield self._numbered[index]
            index = digits.find("1", index + 1)

    def mask_where(self, test: Callable[[Node], object]) -> Mask:
        return mask_of(filter(test, self._numbered))

    def context(self, node: Node) -> Mask:
        """Return what a header's first includer, and that one's, have in sight."""
        mask = 0
        while node.parent:
            node = node.parent
            mask |= self.reach.maybe(node)
        return mask

    def find(self, node: Node, name: str, delimiter: str) -> Found:
        folders = [os.path.dirname(node.path)]
        above = node.parent if node.flags.msvc else None
        while above:
            folders.append(os.path.dirname(above.path))
            above = above.parent
        return self.search.find(name, delimiter, tuple(dict.fromkeys(folders)), node.flags)

    def _number(self, node: Node) -> None:
        node.bit = 1 << len(self._numbered)
        self._numbered.append(node)

    def _file(self, path: str, outline: Outline) -> Node:
        project = self.project
        origin = project.origin(path)
        if origin is Origin.OWN and outline.looks_generated:
            origin = Origin.GENERATED
        role, _ = classify(os.path.basename(path))
        node = Node(project.relative(path), path, outline, origin=origin, role=role)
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
                node.edges = [edge for i in _includes(node) for edge in self._edges(node, i)]
                for edge in node.edges:
                    target = edge.target
                    target.includers.append(edge)
                    if target.path and target not in reached and not edge.is_guess:
                        reached.add(target)
                        target.parent, target.flags = node, node.flags
                        pending.append(target)

    def _edges(self, node: Node, include: Include) -> Iterable[Edge]:
        if not include.delimiter:
            spellings = self._computed_names(node, include)
            paths = [path for s in spellings for path in self.find(node, *s).paths]
            return self._guesses(node, include, paths)
        if include.keyword == "include_next":
            found = self.search.find_next(include.name, node.path, node.flags)
        else:
            found = self.find(node, include.name, include.delimiter)
        if not found.is_sure:
            return self._guesses(node, include, found.paths)
        target = self._file_at(found.paths[0])
        return [
            Edge(node, target, include, include.condition, found.root, False, found.is_miscased)
        ]

    def _guesses(self, node: Node, include: Include, paths: Sequence[str]) -> Iterator[Edge]:
        """Yield an edge to a header that is no file, and one to each file that may be meant."""
        name = include.name.replace("\\", "/") if include.delimiter else f"({include.name})"
        yield Edge(node, self.header(name), include, include.condition)
        for number, path in enumerate(list(dict.fromkeys(paths))[:_MOST_GUESSES]):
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
            own = [*map(command_line_macro, node.flags.defines), *node.outline.macros]
            self._own_macros[node] = _by_name(own)
        steps = count()

        def definitions(name: str) -> list[Macro]:
            return self._own_macros[node].get(name) or self._macros.get(name, [])

        for first in definitions("".join(tokens[:1]))[:_MOST_GUESSES]:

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
        outlines = (self.files[path].outline for path in self.project.files)
        return _by_name(macro for outline in outlines for macro in outline.macros)

    def _assign_languages(self) -> None:
        """A header that C code includes is C. Others follow their includers, then contents."""
        decided: set[Node] = set()
        for node in self.files.values():
            language = classify(os.path.basename(node.path))[1]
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
