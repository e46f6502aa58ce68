"""Headers that a file needs and does not include."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property, partial

from msgspec import Struct

from hdrlint import stdlib
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.headers.exports import Export, Exports
from hdrlint.headers.portability import exists_under, lacking
from hdrlint.preprocessor.conditions import Condition, excludes, implies
from hdrlint.project.languages import Language
from hdrlint.project.platforms import platform_test
from hdrlint.project.project import TEST_PATH, Origin
from hdrlint.scanner.records import Form, Kind, Trait, Use
from hdrlint.sema.lookup import Lookup
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.sema.references import Reference, Resolver, Strength
from hdrlint.sema.requirements import OFTEN_BUILT_IN

_UNWRITTEN = (Form.TEST, Form.FROM_MACRO, Form.IN_OWN_MACRO)
_FREESTANDING = frozenset(
    {"float.h", "iso646.h", "limits.h", "stdalign.h", "stdarg.h", "stdbool.h", "stddef.h",
     "stdint.h", "stdnoreturn.h"}
)  # fmt: skip


class MissingInclude(Struct, frozen=True):
    """A header that a file should include, and the uses that ask for it."""

    header: Node
    references: list[Reference]  # in order of use
    route: Sequence[Edge]  # by which the first arrives, if that is known
    is_reached: bool  # False if nothing that the file includes could supply it

    @property
    def symbol(self) -> str:
        return self.references[0].symbol

    @property
    def first_use(self) -> Use:
        return self.references[0].use

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(dict.fromkeys(reference.use.condition for reference in self.references))


class Providers:
    """Chooses the header to propose for a symbol."""

    def __init__(self, facts: ProjectFacts, exports: Exports) -> None:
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

    def stdlib_header(self, node: Node, symbol: str, stdlib_name: stdlib.StdlibName) -> Node:
        """Return the first provider, as <cstdio> or as <stdio.h> after the file's own habit."""
        header = self._graph.header(stdlib_name.providers[0])
        twin = header.system.twin if header.system else ""
        if twin in stdlib_name.providers and "::" not in symbol and self._prefers_cxx_names(node):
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


class MissingIncludes:
    def __init__(
        self, facts: ProjectFacts, exports: Exports, providers: Providers, node: Node, at_hand: Mask
    ) -> None:
        self._facts = facts
        self._file = facts[node]
        self._graph = facts.graph
        self._exports = exports
        self._providers = providers
        self._node = node
        self._at_hand = at_hand
        self._reaches_opaque = bool(self._file.reach & facts.opaque)

    def missing_includes(self) -> list[MissingInclude]:
        found: dict[Node, MissingInclude] = {}
        for reference, header, route, is_reached in (*self._reached(), *self._unreached()):
            if header is self._node or header.bit & self._at_hand or self._is_unwanted(header):
                continue
            twin = self._graph.included_header(header.system.twin) if header.system else None
            missing = found.get(header) or (
                found.get(twin) if twin and "::" not in reference.symbol else None
            )
            if missing:
                missing.references.append(reference)
            else:
                found[header] = MissingInclude(header, [reference], route, is_reached)
        for missing in found.values():
            missing.references.sort(key=lambda reference: reference.use.position)
        return list(found.values())

    def _is_unwanted(self, header: Node) -> bool:
        names = self._file.iwyu.never_include
        return any(header.name == name or header.name.endswith("/" + name) for name in names)

    def _reached(self) -> Iterator[tuple[Reference, Node, Sequence[Edge], bool]]:
        node = self._node
        route_to = cache(partial(self._graph.reach.route, node.edges))
        for reference in self._file.resolution.references:
            if reference.strength < Strength.SPELLED or reference.declarers & self._at_hand:
                continue
            providers = self._proper_providers(reference)
            if providers & self._at_hand or not self._demands(reference):
                continue
            mapped = (
                self._exports.mappings.symbols.get(reference.symbol)
                if self._exports.mappings
                else ()
            )
            substitutes = [self._exports.named(name, node) for name in mapped or ()]
            if mask_of(substitutes) & self._at_hand:
                continue
            route = route_to(providers)
            if route and route[-1].target.path:
                if self._has_one_provider(reference):
                    yield (
                        reference,
                        next(iter(substitutes), self._providers.facade(route)),
                        route,
                        True,
                    )
            elif reference.stdlib_name and (
                header := self._stdlib_header(reference, reference.stdlib_name, route)
            ):
                yield reference, header, route, bool(route) or self._may_arrive(reference)

    def _proper_providers(self, reference: Reference) -> Mask:
        """Leave out the stand-ins that a project has for a standard name on some platforms,
        unless they are headers that hide the difference."""
        if not (
            reference.stdlib_name
            and reference.stdlib_name.origin == "iso"
            and (reference.entries or reference.macros)
        ):
            return reference.providers or reference.declarers
        standard = self._facts.masks.of(reference.stdlib_name.providers)
        substitutes = self._graph.nodes(reference.providers & ~standard)
        facades = mask_of(n for n in substitutes if self._exports.provided_by(n) & standard)
        if (facades | standard) & self._at_hand:
            return reference.providers
        return facades or standard & self._file.reach or reference.providers or reference.declarers

    def _demands(self, reference: Reference) -> bool:
        """Whether a use asks for more than a `struct name;` that the language supplies itself."""
        if excludes(reference.use.condition, self._node.platform_condition):
            return False
        if reference.use.form is not Form.TAG_POINTER:
            return True
        if reference.stdlib_name:
            return not self._node.is_header and bool(reference.providers & self._file.reach)
        members = self._file.symbols.members
        return any(not members.isdisjoint(entry[1].members or ()) for entry in reference.entries)

    def _has_one_provider(self, reference: Reference) -> bool:
        """Overloads in several headers leave open which one a call needs."""
        providing = {
            node for node, declaration in reference.entries if declaration.kind is Kind.FUNCTION
        }
        return (
            len(providing) < 2
            or not self._node.has_cxx_syntax
            or any(n.platform for n in providing)
        )

    def _stdlib_header(
        self, reference: Reference, stdlib_name: stdlib.StdlibName, route: Sequence[Edge]
    ) -> Node | None:
        node, use = self._node, reference.use
        header = self._providers.stdlib_header(node, reference.symbol, stdlib_name)
        if node.flags.freestanding and header.name not in _FREESTANDING:
            return None
        given = use.condition + node.platform_condition
        is_windows = implies(given, (platform_test("windows"),))
        if not exists_under(header, given) or (is_windows and lacking(header, ["windows"])):
            return None
        if route:
            facade = self._providers.facade(route)
            is_everywhere = stdlib_name.origin == "iso" and not self._exports.has_fallback(
                route[-1]
            )
            return header if facade is route[-1].target or is_everywhere else facade
        if use.form in (Form.TEST, Form.IN_OWN_MACRO) or reference.symbol in OFTEN_BUILT_IN:
            return None
        if stdlib_name.origin == "extension" or self._file.may_reach_namesakes:
            return None
        if stdlib_name.origin != "iso" and (self._reaches_opaque or use.condition):
            return None
        in_context = self._file.context_macros[use.name]
        return None if in_context or self._file.symbols.has_unknown_macro_call else header

    def _may_arrive(self, reference: Reference) -> bool:
        """Whether a standard name could be coming through a system or opaque header."""
        unread = self._file.reach & self._facts.unread
        if not reference.symbol.startswith("std::"):
            return bool(unread)
        return any(not n.system or n.system.family != "c" for n in self._graph.nodes(unread))

    def _unreached(self) -> Iterator[tuple[Reference, Node, Sequence[Edge], bool]]:
        """Look for the names that resolve nowhere in the headers that the file does not reach."""
        node, index, words = self._node, self._facts.index, self._facts.words
        context = self._graph.context(node)
        is_blind = self._reaches_opaque or self._file.symbols.has_unknown_macro_call
        uses = [use for use in self._file.unknown_uses if use.form not in _UNWRITTEN]
        if not uses or (is_blind and not context):
            return
        candidates = words.load_declaring(_words(uses), context) if context else 0
        if not is_blind:
            candidates |= words.load_declaring(_words(filter(_is_evident, uses)))
        lookup = Lookup(index, node, candidates | self._file.reach)
        resolver = Resolver(index, self._facts.masks, node, lookup, candidates | self._file.reach)
        for use in uses:
            view = lookup.view(use.scope)
            if view.has_unknown_base and use.form is Form.CALL and "::" not in use.name:
                continue
            if use.name.partition("::")[0] in view.members:
                continue
            reference = resolver.resolve(use, view, [])
            if reference and (header := self._sole_provider(reference, context)):
                yield reference, header, (), False

    def _sole_provider(self, reference: Reference, context: Mask) -> Node | None:
        node = self._node
        providers = reference.providers & context or reference.providers
        if reference.strength < Strength.SPELLED or providers.bit_count() != 1:
            return None
        if (
            any(entry[1].traits & Trait.GENERATED for entry in reference.entries)
            and not providers & context
        ):
            return None
        is_type = any(entry[1].kind > Kind.ENUMERATOR for entry in reference.entries)
        if not _is_evident(reference.use) and not (is_type and providers & context):
            return None
        (header,) = self._graph.nodes(providers)
        if not header.path or self._exports.is_fragment(header) or header.bit & self._file.reach:
            return None
        if providers & context:
            route = self._graph.reach.route(node.parent.edges, providers) if node.parent else ()
            header = self._providers.facade(route) if route else header
            return None if self._graph.reach.maybe(header) & node.bit else header
        is_stranger = (
            header.origin is not Origin.OWN
            or reference.use.condition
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
