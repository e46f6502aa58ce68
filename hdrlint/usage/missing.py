"""Headers that a file needs and does not include.

    #include "utils.h"  // includes <stdlib.h>
    free(p);            // so <stdlib.h> is missing, though it is reached

Only a spelled use asks for an include, and only if there is no doubt which header is meant. A
header that the file does not reach at all is proposed on stronger evidence than one that it does
(`unreached`).
"""

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from hdrlint import stdlib
from hdrlint.analysis import AnalysedFile, per_file
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.headers.portability import exists_under, lacking, standard_year
from hdrlint.preprocessor.conditions import Condition, excludes, implies
from hdrlint.preprocessor.lexer import END_OF_FILE, Position
from hdrlint.project.conventions import implemented_stem
from hdrlint.project.platforms import DEFAULT_TARGETS, platform_test
from hdrlint.scanner.records import Form, Kind, Use
from hdrlint.sema.references import Reference, Strength
from hdrlint.sema.requirements import OFTEN_BUILT_IN
from hdrlint.stdlib.traits import (
    DEVICE_NUMBERS,
    FIXED_WIDTH,
    FREESTANDING,
    is_for_windows,
    is_hosted,
)
from hdrlint.usage.missing_library import library_headers
from hdrlint.usage.options import unreached_options
from hdrlint.usage.unreached import calls_in_macros, unreached_headers
from hdrlint.usage.used import at_hand, from_preludes, shared_with_source

_C23 = 2023


class MissingInclude(Struct, frozen=True):
    """A header that a file should include, and the uses that ask for it."""

    header: Node
    references: list[Reference]  # in order of use
    route: Sequence[Edge]  # by which the first arrives, if that is known
    is_reached: bool  # False if nothing that the file includes could supply it
    carrier: Node | None = None  # with no route: the likeliest to supply it

    @property
    def symbol(self) -> str:
        return self.references[0].symbol

    @property
    def first_use(self) -> Use:
        return self.references[0].use

    @property
    def is_guess(self) -> bool:
        """Whether an unknown header may have its own meaning for the name, as for `bool`."""
        return self.symbol in OFTEN_BUILT_IN and self.is_reached and not self.route

    @property
    def needed_by(self) -> Position:
        """Return the point above which to include it. A macro's body may name what comes later."""
        arrival = self.route[0].include.position if self.route else 0
        uses = (reference.use for reference in self.references)
        due = (u.position for u in uses if u.form is not Form.IN_OWN_MACRO or u.position > arrival)
        return min(due, default=END_OF_FILE)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(dict.fromkeys(reference.use.condition for reference in self.references))


@per_file
def missing_includes(file: AnalysedFile) -> list[MissingInclude]:
    return _Search(file).run() if file.has_reliable_uses else []


class _Search:
    def __init__(self, file: AnalysedFile) -> None:
        analysis = file.analysis
        self._analysed = file
        self._facts = analysis.facts
        self._file = file.facts
        self._graph = analysis.graph
        self._exports = analysis.exports
        self._providers = analysis.providers
        self._node = file.node
        self._at_hand = at_hand(file)
        for own in file.own_headers:
            self._at_hand |= shared_with_source(analysis.file(own.target))
        self._behind_umbrellas = analysis.style.behind_umbrellas(file.node)
        self._reaches_opaque = bool(file.facts.reach & analysis.facts.opaque)
        imports = file.symbols.imports
        self._imports_headers = any(first[0] in '<"' for first in imports)
        self._may_import_stdlib = "std" in imports

    def run(self) -> list[MissingInclude]:
        found: dict[Node, MissingInclude] = {}
        unreached = (
            (each, header, (), False)
            for search in (unreached_headers, unreached_options)
            for each, header in search(self._analysed)
        )
        known = ((*each, True) for each in library_headers(self._analysed, self._at_hand))
        for reference, header, route, is_reached in (*self._reached(), *known, *unreached):
            if header is self._node or header.bit & self._at_hand or self._is_unwanted(header):
                continue
            if self._is_by_habit(header, is_reached) and not self._is_by_luck(reference, header):
                continue
            if self._has_stand_in(header):
                continue
            twin = self._graph.included_header(header.system.twin) if header.system else None
            missing = found.get(header) or (
                found.get(twin) if twin and "::" not in reference.symbol else None
            )
            if missing:
                missing.references.append(reference)
            else:
                is_lost = is_reached and not (route or (header.library and not header.system))
                carrier = self._carrier(reference) if is_lost else None
                if not (carrier and self._is_relied_on(carrier)):
                    found[header] = MissingInclude(header, [reference], route, is_reached, carrier)
        for missing in found.values():
            missing.references.sort(key=lambda reference: reference.use.position)
        return list(found.values())

    def _is_by_habit(self, header: Node, is_reached: bool) -> bool:
        """Whether the project's files come by a header through others, or from their includers."""
        analysis = self._analysed.analysis
        if not is_reached:
            is_handed_down = header.kind.has_text and header.bit & self._graph.context(self._node)
            if not is_handed_down or analysis.style.is_published(self._node):
                return False
        leaning = analysis.leaning[analysis.project.settings_for(self._node.path)]
        return bool(header.bit & self._behind_umbrellas) or leaning.allows(header)

    def _is_by_luck(self, reference: Reference, header: Node) -> bool:
        """Whether `uint32_t` comes from `<string>` or the like, as it does less with each GCC."""
        is_met = reference.providers & self._file.reach or self._reaches_opaque
        return header.name in FIXED_WIDTH and not is_met

    def _has_stand_in(self, header: Node) -> bool:
        """Match <cm/memory> or <experimental/optional>, which stand in for a C++ header."""
        is_cxx = header.system is not None and header.system.family == "c++"
        named = (edge.target for edge in self._node.edges if edge.target.is_opaque)
        return is_cxx and any(other.name.endswith(f"/{header.name}") for other in named)

    def _is_unwanted(self, header: Node) -> bool:
        names = self._file.iwyu.never_include
        return any(header.name == name or header.name.endswith("/" + name) for name in names)

    def _reached(self) -> Iterator[tuple[Reference, Node, Sequence[Edge], bool]]:
        node = self._node
        edges = [edge for edge in node.edges if not edge.is_forced_by_script]
        # What a prelude reaches and does not provide comes that way on some other platform.
        edges.sort(key=lambda edge: self._exports.style.is_prelude(edge.target))
        # Nor does anything come by an include at the end, such as that of an `-inl.h`.
        opening = [edge for edge in edges if not _ends_file(edge)]
        find = self._graph.reach.route
        route_to = cache(lambda providers: find(opening, providers) or find(edges, providers))
        references = map(self._without_stand_in, self._file.resolution.references)
        for reference in (*references, *calls_in_macros(self._analysed)):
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
            route = route_to(providers & ~mask_of(_with_bodies_only(reference)))
            if route and route[-1].target.kind.has_text:
                is_evident = substitutes or self._providers.has_evident_facade(route)
                if is_evident and self._has_one_provider(reference):
                    yield (
                        reference,
                        next(iter(substitutes), self._providers.facade(route)),
                        route,
                        True,
                    )
            elif reference.stdlib_name and (
                header := self._stdlib_header(reference, reference.stdlib_name, route)
            ):
                yield reference, header, route, bool(route or self._carrier(reference))

    def _without_stand_in(self, reference: Reference) -> Reference:
        """`#define unlink _unlink` for Windows alone leaves the other systems without a header."""
        name = reference.stdlib_name
        if not (reference.macros and name and name.origin == "posix") or reference.entries:
            return reference
        linux, given = (
            platform_test("linux"),
            reference.use.condition + self._node.platform_condition,
        )
        providers = self._facts.masks.of(name.providers)
        is_lacking = (
            reference.use.form is Form.CALL
            and not providers & self._file.reach
            and all(excludes(macro.condition, (linux,)) for _, macro in reference.macros)
            and self._has_only_the_system(given)
        )
        return replace(reference, providers=providers, macros=()) if is_lacking else reference

    def _proper_providers(self, reference: Reference) -> Mask:
        """Leave out a project's fallbacks for a standard name, unless one hides the difference."""
        if reference.stdlib_name and self._needs_sysmacros(reference):
            return self._facts.masks.of(reference.stdlib_name.providers[:1])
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

    def _needs_sysmacros(self, reference: Reference) -> bool:
        given = reference.use.condition + self._node.platform_condition
        return (
            reference.symbol in DEVICE_NUMBERS
            and not (reference.entries or reference.macros)
            and self._has_only_the_system(given)
        )

    def _demands(self, reference: Reference) -> bool:
        """Whether a use asks for more than a `struct name;` that the language supplies itself."""
        if excludes(reference.use.condition, self._node.platform_condition):
            return False
        if self._imports_headers or (reference.stdlib_name and self._may_import_stdlib):
            return False
        if self._analysed.libraries.may_inherit(reference.use):
            return False
        if self._reaches_opaque and not reference.providers:
            return False  # the class is only declared, and its body may be a library's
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
        } - _with_bodies_only(reference)
        return (
            len(providing) < 2
            or not self._node.has_cxx_syntax
            or any(n.platform for n in providing)
        )

    def _stdlib_header(
        self, reference: Reference, stdlib_name: stdlib.StdlibName, route: Sequence[Edge]
    ) -> Node | None:
        node, use = self._node, reference.use
        # Under `using namespace std`, a plain `strlen` is as much C's as it is `std::strlen`.
        in_c = stdlib.lookup(use.name) if reference.symbol == f"std::{use.name}" else None
        symbol, name = (
            (use.name, in_c) if in_c and in_c.origin == "iso" else (reference.symbol, stdlib_name)
        )
        header = self._providers.stdlib_header(node, symbol, name)
        if self._analysed.analysis.style.is_freestanding(node) and header.name not in FREESTANDING:
            return None  # this build has no such header
        given = use.condition + node.platform_condition
        is_windows = implies(given, (platform_test("windows"),))
        if not exists_under(header, given) or (is_windows and lacking(header, ["windows"])):
            return None  # nor has the platform that the use is for
        if route:
            facade = self._providers.facade(route)
            is_everywhere = stdlib_name.origin == "iso" and not self._exports.has_fallback(
                route[-1]
            )
            return header if facade is route[-1].target or is_everywhere else facade
        if use.form in (Form.TEST, Form.IN_OWN_MACRO) or self._may_be_built_in(reference):
            return None  # the code may well compile without it
        if self._file.may_reach_namesakes or self._file.has_unseen_names:
            return None  # the name may be the project's own, or need no header
        if stdlib_name.origin != "iso" and not self._is_the_systems(reference, header, given):
            return None  # or another library's, or another platform's
        in_context = self._file.context_macros[use.name]
        return None if in_context or self._file.symbols.has_unknown_macro_call else header

    def _may_be_built_in(self, reference: Reference) -> bool:
        """`bool` is taken to be a macro where a library may bring it, and no build asks for C23."""
        if reference.symbol != "bool" or not self._reaches_opaque:
            return reference.symbol in OFTEN_BUILT_IN
        year = standard_year(self._node) or self._graph.project.scripts.oldest_standard(cxx=False)
        return (year or 0) >= _C23 or self._is_declared_in_project(reference)

    def _is_the_systems(self, reference: Reference, header: Node, given: Condition) -> bool:
        """Whether a name that is not in ISO C, and that no header in reach has, is the table's."""
        use = reference.use
        is_posix = reference.stdlib_name and reference.stdlib_name.origin == "posix"
        if is_posix and not (self._reaches_opaque or use.condition):
            return True
        if use.form not in (Form.CALL, Form.TAG) or reference.entries or reference.macros:
            return False
        # No SDK has `getuid`, so a plain call shows that the file is not for Windows.
        is_unix = is_posix and not use.condition and not self._is_on_windows(reference)
        if (
            is_unix
            or self._needs_sysmacros(reference)
            or (is_posix and self._has_only_the_system(given))
        ):
            return not self._is_declared_in_project(reference)
        absent = self._providers.availability.may_lack(self._node, header)
        if not all(excludes(given, (platform_test(target),)) for target in absent):
            return False
        # Each platform has its own extensions, and any library may have their names.
        is_for_one_platform = any(implies(given, (platform_test(t),)) for t in DEFAULT_TARGETS)
        is_alone = is_for_one_platform and not self._file.reach & self._unknown
        is_telling = is_alone or (bool(is_posix) and not use.condition)
        return is_telling and not self._is_declared_in_project(reference)

    def _is_on_windows(self, reference: Reference) -> bool:
        providers = reference.stdlib_name.providers if reference.stdlib_name else ()
        return any(not lacking(self._graph.header(name), ["windows"]) for name in providers)

    def _has_only_the_system(self, given: Condition) -> bool:
        """Whether some code is built for Linux, where no library and no SDK is in its reach."""
        graph, on_linux = self._graph, (*given, platform_test("linux"))
        if "linux" not in self._exports.style.targets(self._node) or excludes(given, on_linux[-1:]):
            return False
        others = mask_of(
            header
            for header in graph.nodes(self._file.reach & self._facts.unread)
            if (is_for_windows(header.system) if header.system else self._is_library(header))
        )
        routes, is_all = graph.reach.conditions(self._node.edges, others)
        return is_all and all(excludes(route, on_linux) for route in routes)

    @property
    def _unknown(self) -> Mask:
        return self._facts.opaque & ~self._facts.system

    def _is_declared_in_project(self, reference: Reference) -> bool:
        """Whether a header has the name, but for a stand-in that has been set aside."""
        declarers = self._facts.words.load_declaring({reference.use.name.removeprefix("::")})
        macros = () if reference.macros else self._file.macros[reference.use.name]
        return bool(declarers & ~mask_of(node for node, _ in macros))

    def _carrier(self, reference: Reference) -> Node | None:
        """Return the system or opaque header that a standard name likeliest comes through.

        A library's header brings more than a standard one, and a prelude is there to bring things.
        """
        unread = self._graph.nodes(
            (self._file.reach | from_preludes(self._analysed)) & self._facts.unread
        )
        if reference.symbol.startswith("std::"):
            unread = [n for n in unread if not n.system or n.system.family != "c"]
        direct = {edge.target for edge in self._node.edges}
        return min(
            unread,
            key=lambda n: (
                not self._is_preludes_library(n),
                not self._is_library(n),
                n not in direct,
                not (n.system and is_hosted(n.system)),
                n.name,
            ),
            default=None,
        )

    def _is_library(self, header: Node) -> bool:
        is_standard = header.system and header.system.family == "c++"
        return header.is_opaque and not (
            is_standard or self._graph.search.is_generated(header.name)
        )

    def _is_relied_on(self, carrier: Node) -> bool:
        """Whether a file takes its standard names from a prelude that cannot be read to the end.

        One that includes standard headers itself evidently does not.
        """
        if not self._is_preludes_library(carrier):
            return False
        is_own = any(edge.target.system and not edge.is_forced for edge in self._node.edges)
        return not is_own or self._exports.style.is_prelude(carrier)

    def _is_preludes_library(self, header: Node) -> bool:
        return bool(header.bit & from_preludes(self._analysed)) and self._is_library(header)


def _ends_file(edge: Edge) -> bool:
    spans = edge.source.outline.code_spans
    return bool(spans) and spans[-1].line < edge.include.line


def _with_bodies_only(reference: Reference) -> set[Node]:
    """Return the `os-inl.h` that defines what `os.h` declares."""
    if len(reference.entries) < 2:
        return set()
    stems = {node.stem for node, _ in reference.entries}
    return {node for node, _ in reference.entries if implemented_stem(node.stem) in stems}
