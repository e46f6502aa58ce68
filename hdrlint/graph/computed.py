"""What `#include MACRO` may name. It is asked while the graph is still being built."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property

from hdrlint.base import limits
from hdrlint.base.errors import UnreadableError
from hdrlint.graph.model import Node
from hdrlint.graph.search import Search
from hdrlint.preprocessor.directives import command_line_macro, split_header_name
from hdrlint.preprocessor.lexer import tokenize
from hdrlint.preprocessor.macros import Expander, bounded
from hdrlint.preprocessor.records import Include, Macro
from hdrlint.project.project import Project


class ComputedIncludes:
    def __init__(
        self,
        project: Project,
        search: Search,
        files: Mapping[str, Node],
        defines: Callable[[], Mapping[str, list[Macro]]],
    ) -> None:
        self._defines = defines
        self._project = project
        self._search = search
        self._files = files
        self._near = cache(_macros_near)

    def names(self, node: Node, include: Include) -> Iterator[tuple[str, str]]:
        """Yield a name and its delimiter under each definition of the include's first macro."""
        tokens = tokenize(include.name)

        def definitions(name: str) -> list[Macro]:
            written = self._near(node).get(name) or self._elsewhere.get(name, [])
            return list(dict.fromkeys([*written, *self._defines().get(name, ())]))

        for first in definitions("".join(tokens[:1]))[: limits.COMPUTED_DEFINITIONS]:

            def lookup(name: str, first: Macro = first) -> Macro | None:
                return first if name == first.name else next(iter(definitions(name)), None)

            try:
                expansion = Expander(bounded(lookup, limits.COMPUTED_LOOKUPS)).expand(tokens)
            except UnreadableError:
                return
            name, delimiter = split_header_name("".join(expansion))
            if delimiter:
                yield name, delimiter

    @cached_property
    def _elsewhere(self) -> dict[str, list[Macro]]:
        """Return the macros that name headers, and all that any computed include has in sight."""
        files = [self._files[path] for path in self._project.files]
        pending = [node for node in files if not all(i.delimiter for i in node.outline.includes)]
        reached = set(pending)
        for node in pending:
            find = self._search.finder((node.folder,), self._project.build.flags(node.path))
            for include in node.outline.includes:
                found = find(include.name, include.delimiter)
                header = self._files.get(found.paths[0]) if found.paths else None
                if header and header not in reached:
                    reached.add(header)
                    pending.append(header)
        definers = (node for node in files if node in reached or node.outline.names_headers)
        return _by_name(macro for node in definers for macro in node.outline.macros)


def _macros_near(node: Node) -> dict[str, list[Macro]]:
    inherited = node.parent.outline.macros if node.parent else ()
    own = [*map(command_line_macro, node.flags.defines), *node.outline.macros]
    return _by_name(inherited) | _by_name(own)


def _by_name(macros: Iterable[Macro]) -> dict[str, list[Macro]]:
    named = defaultdict(list)
    for macro in macros:
        if macro.body:
            named[macro.name].append(macro)
    return named
