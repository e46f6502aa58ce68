"""Headers that a file needs and does not include."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial

from msgspec import Struct

from hdrlint import stdlib
from hdrlint.analysis.exports import Export, Exports
from hdrlint.analysis.factbase import FactBase
from hdrlint.analysis.lookup import Lookup
from hdrlint.analysis.needs import Need, Resolver, Strength
from hdrlint.analysis.portability import exists_under, lacking
from hdrlint.analysis.wants import OFTEN_BUILT_IN
from hdrlint.preprocessor.conditions import Condition, excludes, implies
from hdrlint.preprocessor.nodes import Edge, Mask, Node
from hdrlint.preprocessor.reach import mask_of
from hdrlint.project.languages import Language
from hdrlint.project.platforms import platform_test
from hdrlint.project.project import TEST_PATH, Origin
from hdrlint.symbols.records import Form, Kind, Trait, Use

_UNWRITTEN = (Form.TEST, Form.UNSPELLED, Form.IN_OWN_MACRO)
_FREESTANDING = frozenset(
    {"float.h", "iso646.h", "limits.h", "stdalign.h", "stdarg.h", "stdbool.h", "stddef.h",
     "stdint.h", "stdnoreturn.h"}
)  # fmt: skip


class Gap(Struct, frozen=True):
    """A header that a file should include, and the uses that ask for it."""

    header: Node
    needs: list[Need]  # in order of use
    route: Sequence[Edge]  # by which the first arrives, if that is known
    is_reached: bool  # False if nothing that the file includes could supply it

    @property
    def symbol(self) -> str:
        return self.needs[0].symbol

    @property
    def first_use(self) -> Use:
        return self.needs[0].use

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(dict.fromkeys(need.use.condition for need in self.needs))


class Providers:
    """Chooses the header to propose for a symbol."""

    def __init__(self, facts: FactBase, exports: Exports) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._exports = exports

    def facade(self, route: Sequence[Edge]) -> Node:
        """Return the last header on a route that is meant to be included by others."""
        last = len(route) - 1
        while last and self._exports.kind(route[last]) is Export.HIDDEN:
            last -= 1
        header = route[last].target
        if self._exports.is_private(header):
            return next(iter(self._exports.public_headers(header)), header)
        return header

    def library_header(self, node: Node, symbol: str, library: stdlib.LibraryName) -> Node:
        """Return the first provider, as <cstdio> or as <stdio.h> after the file's own habit."""
        header = self._graph.header(library.providers[0])
        twin = header.system.twin if header.system else ""
        if twin in library.providers and "::" not in symbol and self._prefers_cxx_names(node):
            return self._graph.header(twin) if header.name.endswith(".h") else header
        return header

    def _prefers_cxx_names(self, node: Node) -> bool:
        if node.language is not Language.CXX:
            return False
        if node.is_header and not node.outline.looks_like_cxx and node.name.endswith(".h"):
            return False  # it may be meant for C as well
        return (_cxx_name_lead([node]) or self._project_lead) > 0

    @cached_property
    def _project_lead(self) -> int:
        own = (n for n in self._graph.files.values() if n.origin is Origin.OWN)
        return _cxx_name_lead([n for n in own if n.language is Language.CXX])


def _cxx_name_lead(nodes: Sequence[Node]) -> int:
    """Count how many more includes are spelled like <cstdio> than like <stdio.h>."""
    systems = (edge.target.system for node in nodes for edge in node.edges)
    return sum(1 if system.family == "c++" else -1 for system in systems if system and system.twin)


class GapFinder:
    def __init__(
        self, facts: FactBase, exports: Exports, providers: Providers, node: Node, at_hand: Mask
    ) -> None:
        self._base = facts
        self._facts = facts[node]
        self._graph = facts.graph
        self._exports = exports
        self._providers = providers
        self._node = node
        self._at_hand = at_hand
        self._reaches_opaque = bool(self._facts.reach & facts.opaque)

    def gaps(self) -> list[Gap]:
        found: dict[Node, Gap] = {}
        for need, header, route, is_reached in (*self._reached_needs(), *self._unreached_needs()):
            if header is self._node or header.bit & self._at_hand or self._is_unwanted(header):
                continue
            twin = self._graph.included_header(header.system.twin) if header.system else None
            gap = found.get(header) or (
                found.get(twin) if twin and "::" not in need.symbol else None
            )
            if gap:
                gap.needs.append(need)
            else:
                found[header] = Gap(header, [need], route, is_reached)
        for gap in found.values():
            gap.needs.sort(key=lambda need: need.use.position)
        return list(found.values())

    def _is_unwanted(self, header: Node) -> bool:
        names = self._facts.marks.never_include
        return any(header.name == name or header.name.endswith("/" + name) for name in names)

    def _reached_needs(self) -> Iterator[tuple[Need, Node, Sequence[Edge], bool]]:
        node = self._node
        route_to = cache(partial(self._graph.reach.route, node.edges))
        for need in self._facts.resolution.needs:
            if need.strength < Strength.SPELLED or need.declarers & self._at_hand:
                continue
            providers = self._proper_providers(need)
            if providers & self._at_hand or not self._demands(need):
                continue
            mapped = (
                self._exports.mappings.symbols.get(need.symbol) if self._exports.mappings else ()
            )
            stand_ins = [self._exports.named(name, node) for name in mapped or ()]
            if mask_of(stand_ins) & self._at_hand:
                continue
            route = route_to(providers)
            if route and route[-1].target.path:
                if self._has_one_home(need):
                    yield need, next(iter(stand_ins), self._providers.facade(route)), route, True
            elif need.library and (header := self._library_header(need, need.library, route)):
                yield need, header, route, bool(route) or self._may_arrive(need)

    def _proper_providers(self, need: Need) -> Mask:
        """Leave out the stand-ins that a project has for a standard name on some platforms,
        unless they are headers that hide the difference."""
        if not (need.library and need.library.origin == "iso" and (need.entries or need.macros)):
            return need.providers or need.declarers
        standard = self._base.masks.of(need.library.providers)
        stand_ins = self._graph.nodes(need.providers & ~standard)
        facades = mask_of(n for n in stand_ins if self._exports.provided_by(n) & standard)
        if (facades | standard) & self._at_hand:
            return need.providers
        return facades or standard & self._facts.reach or need.providers or need.declarers

    def _demands(self, need: Need) -> bool:
        """Whether a use asks for more than a `struct name;` that the language supplies itself."""
        if excludes(need.use.condition, self._node.ambient):
            return False
        if need.use.form is not Form.TAG_POINTER:
            return True
        if need.library:
            return not self._node.is_header and bool(need.providers & self._facts.reach)
        members = self._facts.symbols.members
        return any(not members.isdisjoint(entry[1].members or ()) for entry in need.entries)

    def _has_one_home(self, need: Need) -> bool:
        """Overloads in several headers leave open which one a call needs."""
        homes = {node for node, declaration in need.entries if declaration.kind is Kind.FUNCTION}
        return len(homes) < 2 or not self._node.has_cxx_syntax or any(n.platform for n in homes)

    def _library_header(
        self, need: Need, library: stdlib.LibraryName, route: Sequence[Edge]
    ) -> Node | None:
        node, use = self._node, need.use
        header = self._providers.library_header(node, need.symbol, library)
        if node.flags.freestanding and header.name not in _FREESTANDING:
            return None
        given = use.condition + node.ambient
        is_windows = implies(given, (platform_test("windows"),))
        if not exists_under(header, given) or (is_windows and lacking(header, ["windows"])):
            return None
        if route:
            facade = self._providers.facade(route)
            is_everywhere = library.origin == "iso" and not self._exports.has_stand_in(route[-1])
            return header if facade is route[-1].target or is_everywhere else facade
        if use.form in (Form.TEST, Form.IN_OWN_MACRO) or need.symbol in OFTEN_BUILT_IN:
            return None
        if library.origin == "extension" or self._facts.may_reach_namesakes:
            return None
        if library.origin != "iso" and (self._reaches_opaque or use.condition):
            return None
        in_context = self._facts.context_macros[use.name]
        return None if in_context or self._facts.symbols.has_mystery else header

    def _may_arrive(self, need: Need) -> bool:
        """Whether a standard name could be coming through a system or opaque header."""
        unread = self._facts.reach & self._base.unread
        if not need.symbol.startswith("std::"):
            return bool(unread)
        return any(not n.system or n.system.family != "c" for n in self._graph.nodes(unread))

    def _unreached_needs(self) -> Iterator[tuple[Need, Node, Sequence[Edge], bool]]:
        """Look for the names that resolve nowhere in the headers that the file does not reach."""
        node, index, directory = self._node, self._base.index, self._base.directory
        context = self._graph.context(node)
        is_blind = self._reaches_opaque or self._facts.symbols.has_mystery
        uses = [use for use in self._facts.unknown_uses if use.form not in _UNWRITTEN]
        if not uses or (is_blind and not context):
            return
        candidates = directory.load_declaring(_words(uses), context) if context else 0
        if not is_blind:
            candidates |= directory.load_declaring(_words(filter(_is_evident, uses)))
        lookup = Lookup(index, node, candidates | self._facts.reach)
        resolver = Resolver(index, self._base.masks, node, lookup, candidates | self._facts.reach)
        for use in uses:
            view = lookup.view(use.scope)
            if view.has_unknown_base and use.form is Form.CALL and "::" not in use.name:
                continue
            if use.name.partition("::")[0] in view.members:
                continue
            need = resolver.resolve(use, view, [])
            if need and (header := self._sole_provider(need, context)):
                yield need, header, (), False

    def _sole_provider(self, need: Need, context: Mask) -> Node | None:
        node = self._node
        providers = need.providers & context or need.providers
        if need.strength < Strength.SPELLED or providers.bit_count() != 1:
            return None
        if (
            any(entry[1].traits & Trait.GENERATED for entry in need.entries)
            and not providers & context
        ):
            return None
        is_type = any(entry[1].kind > Kind.ENUMERATOR for entry in need.entries)
        if not _is_evident(need.use) and not (is_type and providers & context):
            return None
        (header,) = self._graph.nodes(providers)
        if not header.path or self._exports.is_fragment(header) or header.bit & self._facts.reach:
            return None
        if providers & context:
            route = self._graph.reach.route(node.parent.edges, providers) if node.parent else ()
            header = self._providers.facade(route) if route else header
            return None if self._graph.reach.maybe(header) & node.bit else header
        is_stranger = (
            header.origin is not Origin.OWN
            or need.use.condition
            or header.platform not in ("", node.platform)
            or (header.has_cxx_syntax and not node.has_cxx_syntax)
            or (TEST_PATH.search(header.name) and not TEST_PATH.search(node.name))
        )
        return None if is_stranger else header


def _words(uses: Iterable[Use]) -> set[str]:
    return {part for use in uses for part in use.name.split("::") if part}


def _is_evident(use: Use) -> bool:
    """Whether an unresolved name is surely no local or member that the scanner missed."""
    return use.form is not Form.PLAIN or not use.name.islower() or "_" in use.name[1:-1]
