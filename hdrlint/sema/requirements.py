"""All that a file must still reach after an edit: its uses of every strength, with providers."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from hdrlint import stdlib
from hdrlint.graph.model import Mask
from hdrlint.graph.reach import mask_of
from hdrlint.preprocessor.conditions import ALWAYS, Condition
from hdrlint.preprocessor.lexer import Position
from hdrlint.project.languages import Language
from hdrlint.scanner.keywords import CXX
from hdrlint.scanner.records import Declaration, Form, Kind, Trait
from hdrlint.sema.expansions import body_of
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.handled_types import HandledTypes
from hdrlint.sema.implicit_uses import find_in_stdlib
from hdrlint.sema.index import Entry
from hdrlint.sema.linkage import is_entity, is_internal
from hdrlint.sema.overloads import unnamed_overloads
from hdrlint.sema.references import Reference, StdlibMasks, Strength, longest_stdlib_name

if TYPE_CHECKING:
    from hdrlint.sema.pointers import Pointers

ANYWHERE: Position = -1

# Macros that C23 made keywords, and others too common to blame on a header that is not there.
_OF_PMR = ("memory_resource",)
OFTEN_BUILT_IN = frozenset(
    {"bool", "true", "false", "static_assert", "alignas", "alignof", "thread_local", "nullptr",
     "noreturn", "complex", "imaginary", "I", "and", "or", "not", "xor", "unreachable"}
)  # fmt: skip
_TELLING_AFFIX = 3  # characters; `name##_t` says nothing of where its names come from
# With only one pair, `abs(0.5)` may still compile, and mean something else.
_ABS_OVERLOADS = (("cmath", "math.h"), ("cstdlib", "stdlib.h"))


class Requirement(Struct, frozen=True):
    """Something that a file must still reach after any edit: one of `providers`."""

    symbol: str
    providers: Mask
    strength: Strength
    position: Position = ANYWHERE
    condition: Condition = ALWAYS
    stdlib_name: stdlib.StdlibName | None = None  # set if it is surely that name of the library
    body: Declaration | None = None  # set if it is the body of a class that a signature leads to

    @property
    def is_standard(self) -> bool:
        return self.stdlib_name is not None and self.stdlib_name.origin == "iso"


class Requirements:
    """Each list is worked out on demand, as few files need more than the cheap ones."""

    def __init__(self, file: FileFacts, masks: StdlibMasks) -> None:
        self._file = file
        self._index = file.index
        self._masks = masks
        self._node = file.node
        self._symbols = file.symbols
        self._reach = file.reach
        self._lookup = file.lookup
        self._resolution = file.resolution

    @cached_property
    def all(self) -> list[Requirement]:
        return [
            *self._of_references(self._resolution.references),
            *self.implied,
            *self._of_names(self._file.implicit_uses.from_macros, Strength.IMPLIED),
            *self._of_names(self._symbols.mentions, Strength.POSSIBLE),
            *self._of_types(),
            *self._of_overloads(),
            *self._of_namespaces(),
            *self._of_inline_namespaces(),
            *self._of_generated_code(),
            *self._of_names(self._file.renamed_by_includer, Strength.POSSIBLE),
            *self._of_keywords(),
            *self._of_opened_std(),
        ]

    @cached_property
    def of_stdlib(self) -> list[Requirement]:
        """Return those for names that are the library's, or that nothing else in sight declares."""
        references = [each for each in self._resolution.references if each.stdlib_name]
        spelled = self._of_references(references)
        untelling = {
            each.symbol
            for each in references
            if each.strength is Strength.SPELLED and each.use.form <= Form.TAG
            if not each.has_stand_in
        }
        words = self._file.implicit_uses.from_macros
        suspects = [w for w in words if stdlib.lookup(w) or self._uses_std]
        found = *spelled, *self._of_names(suspects, Strength.IMPLIED)
        sure = (each for each in found if each.stdlib_name or each.symbol in untelling)
        return [*sure, *self._of_keywords(), *self._of_opened_std()]

    @cached_property
    def implied(self) -> list[Requirement]:
        """Return those that keep the include that provides them, though no use resolves to it."""
        # A header's macros are expanded, and their names looked up, somewhere else.
        requirements = [
            replace(requirement, stdlib_name=None)
            if requirement.stdlib_name
            and self._node.is_header
            and requirement.symbol not in self._symbols.implied
            else requirement
            for requirement in self._of_names(self._implied_names(), Strength.IMPLIED)
        ]
        for name in sorted(self._symbols.dropped):  # another build's macro may keep them
            requirements += self._of_entries(name, self._lookup.visible(name), Strength.IMPLIED)
        requirements += self._earlier_declarations()
        requirements += self._stood_in_for()
        requirements += [
            Requirement(declaration.name, node.bit, Strength.IMPLIED)
            for node, declaration in self._file.implicit_uses.accessed()
            if node is not self._node
        ]
        return requirements

    @cached_property
    def handled(self) -> list[Requirement]:
        """Return the types that it works with. Those too keep the include that provides them."""
        if not self._node.has_cxx_syntax:
            return []
        types = HandledTypes(self._file)
        found = [(name, node.bit) for name, node in types.of_project if node is not self._node]
        for word in types.of_library:
            stdlib_name, name = longest_stdlib_name(word)
            found += [(name, self._masks.of(stdlib_name.providers[:1]))] if stdlib_name else []
        return [Requirement(name, mask, Strength.IMPLIED) for name, mask in sorted(found)]

    def is_needless(self, requirement: Requirement) -> bool:
        """Whether a closer look, which is too slow to take at all, rules a requirement out."""
        return requirement.body is not None and self._pointers.are_only_passed_on(requirement.body)

    @cached_property
    def _pointers(self) -> "Pointers":
        from hdrlint.sema.pointers import Pointers

        return Pointers(self._file)

    @cached_property
    def _uses_std(self) -> bool:
        return "std" in self._lookup.view("").ranks

    def _of_keywords(self) -> Iterator[Requirement]:
        """A header that both languages read is scanned as C++, where `bool` needs no header."""
        if self._node.has_cxx_syntax and self._node.language is not Language.CXX:
            for word in sorted(
                CXX.keywords.intersection(OFTEN_BUILT_IN, self._symbols.words.split())
            ):
                if stdlib_name := stdlib.lookup(word):
                    providers, in_c = (
                        self._masks.of(stdlib_name.providers),
                        ("!defined(__cplusplus)",),
                    )
                    yield Requirement(word, providers, Strength.POSSIBLE, condition=in_c)

    def _of_references(self, references: Iterable[Reference]) -> list[Requirement]:
        return [
            requirement for reference in references for requirement in self._of_reference(reference)
        ]

    def _implied_names(self) -> set[str]:
        names = set(self._symbols.implied)
        for use in self._resolution.unresolved:
            names.update(use.name.split("::")[-2:])
        names.update(self._found_by_arguments())
        names.update(self._left_to_users() if self._node.is_header else ())
        return names.union(*(body.names for body in self._file.macro_bodies))

    def _left_to_users(self) -> Iterator[str]:
        """A header with `USE_##name` brings every `USE_` name of its includes for its users."""
        macros = (macro for macro in self._node.outline.macros if "##" in (macro.body or ""))
        pastes = {paste for macro in macros for paste in body_of(macro).pastes}
        telling = [paste for paste in pastes if len("".join(paste)) >= _TELLING_AFFIX]
        if telling:
            pattern = re.compile("|".join(".+".join(paste) for paste in telling))
            yield from filter(pattern.fullmatch, self._file.included_names())

    def _earlier_declarations(self) -> Iterator[Requirement]:
        """What the file defines, a header may give its linkage, attributes or default arguments."""
        for declaration in self._symbols.declarations:
            name = declaration.name
            is_overload = name == "swap" or name.startswith("operator")
            if declaration.traits & Trait.QUALIFIED:
                yield from self._of_entries(name, self._declared_as(declaration), Strength.IMPLIED)
                continue
            if is_overload or not is_entity(declaration):
                continue
            earlier = [
                (node, other)
                for node, other in self._lookup.visible(name)
                if node is not self._node
                and other.scope == declaration.scope
                and other.kind is declaration.kind
            ]
            if earlier:
                strength = Strength.POSSIBLE if is_internal(declaration) else Strength.IMPLIED
                yield from self._of_entries(name, earlier, strength)

    def _declared_as(self, definition: Declaration) -> list[Entry]:
        """Return the declarations without which `void a::b::f() {}` does not compile."""
        lookup = self._lookup
        found = lookup.find(definition.qualified_name, lookup.view("")).entries
        return [
            (node, other)
            for node, other in lookup.visible(definition.name)
            if node is not self._node and not other.traits & Trait.NESTED
            if (node, other) in found or f"::{other.scope}".endswith(f"::{definition.scope}")
        ]

    def _stood_in_for(self) -> Iterator[Requirement]:
        """A header that declares `uint` for some platforms has a system header for the others."""
        for declaration in self._symbols.declarations if self._node.is_header else ():
            if declaration.condition and (name := stdlib.lookup(declaration.qualified_name)):
                yield Requirement(
                    declaration.name, self._masks.of(name.providers), Strength.IMPLIED
                )

    def _of_overloads(self) -> Iterator[Requirement]:
        for node, function in unnamed_overloads(self._file) if self._node.has_cxx_syntax else ():
            yield Requirement(
                function.name, node.bit, Strength.POSSIBLE, ANYWHERE, function.condition
            )

    def _found_by_arguments(self) -> Iterator[str]:
        """`sort(v.begin(), v.end())` needs no `std::`, and still needs <algorithm>."""
        if self._node.has_cxx_syntax:
            references = (n.use for n in self._resolution.references if not (n.macros or n.is_own))
            for use in (*self._resolution.unresolved, *references):
                stdlib_name = stdlib.lookup(f"std::{use.name}") if use.form is Form.CALL else None
                if stdlib_name and stdlib_name.kind == "function" and not _wraps_c(stdlib_name):
                    yield f"std::{use.name}"

    def _of_opened_std(self) -> Iterator[Requirement]:
        """`deque` is `std::deque` after a using-directive that the file does not see."""
        for use in self._resolution.unresolved if self._node.has_cxx_syntax else ():
            qualifier, _, name = use.name.rpartition("::")
            is_ours = not qualifier or self._lookup.visible(qualifier.rpartition("::")[2])
            if is_ours and use.form <= Form.POINTER and (known := stdlib.lookup(f"std::{name}")):
                providers = self._masks.of(known.providers)
                yield Requirement(name, providers, Strength.POSSIBLE, use.position, use.condition)

    def _of_namespaces(self) -> Iterator[Requirement]:
        """A namespace must exist to be named in `using namespace` or in an alias."""
        for target in self._file.namespace_targets:
            name = target.removeprefix("::")
            if stdlib_name := stdlib.lookup(name):
                yield Requirement(name, self._masks.of(stdlib_name.providers), Strength.POSSIBLE)
            elif name.partition("::")[0] == "std":
                yield Requirement(name, self._masks.cxx, Strength.POSSIBLE)
            else:
                entries = self._lookup.visible(name.rpartition("::")[2])
                if all(node is not self._node for node, _ in entries):
                    yield Requirement(name, mask_of(node for node, _ in entries), Strength.POSSIBLE)

    def _of_inline_namespaces(self) -> Iterator[Requirement]:
        """A namespace is inline if it was when first opened, whatever this file says."""
        opened = (d for d in self._symbols.declarations if d.kind is Kind.NAMESPACE)
        for name in sorted({d.name for d in opened if not d.traits & Trait.INLINE}):
            entries = self._lookup.visible(name)
            first = (n for n, d in entries if d.kind is Kind.NAMESPACE and d.traits & Trait.INLINE)
            if providers := mask_of(first):
                yield Requirement(name, providers, Strength.POSSIBLE)

    def _of_generated_code(self) -> Iterator[Requirement]:
        """What a build writes for a file may use every word of its original, or else anything."""
        graph, edges = self._index.graph, self._node.edges
        for number, edge in enumerate(edges):
            if not edge.target.is_scanned and (above := graph.reach.maybe_through(edges[:number])):
                words = self._index.symbols(edge.target).mentions
                yield from (
                    r for r in self._of_names(words, Strength.POSSIBLE) if r.providers & above
                )
        for word in sorted(self._file.words_for_moc):
            classes = (e for e in self._lookup.visible(word) if e[1].kind is Kind.CLASS)
            yield from self._of_entries(word, classes, Strength.POSSIBLE)
        for fragment in self._file.absent_fragments[-1:]:
            for header in graph.nodes(graph.reach.maybe_through(edges[: edges.index(fragment)])):
                yield Requirement(header.name, header.bit, Strength.POSSIBLE)

    def _of_reference(self, reference: Reference) -> Iterator[Requirement]:
        use = reference.use
        place = (ANYWHERE if use.form is Form.IN_OWN_MACRO else use.position), use.condition
        strength = max(reference.strength, Strength.IMPLIED)
        if reference.stdlib_name:
            providers = self._masks.of(reference.stdlib_name.providers)
            if not providers & self._reach:
                providers |= self._masks.of(reference.stdlib_name.forward)
            is_deferred = use.form is Form.IN_OWN_MACRO and self._node.is_header
            is_others = reference.is_own or reference.has_stand_in or is_deferred
            requirement = Requirement(reference.symbol, providers, strength, *place)
            # What a mere test has by accident is for `impact.same_text.library_probes`.
            is_probe = use.form is Form.TEST and reference.stdlib_name.origin == "extension"
            if is_others or is_probe:
                yield requirement
            else:
                is_sure = reference.strength is not Strength.IMPLIED
                yield from _of_library(requirement, reference.stdlib_name, is_sure)
            if reference.symbol.startswith("std::pmr::"):  # the containers only declare it
                yield Requirement(reference.symbol, self._masks.of(_OF_PMR), strength, *place)
            if self._node.has_cxx_syntax and reference.symbol.removeprefix("std::") == "abs":
                for headers in _ABS_OVERLOADS:
                    yield Requirement(reference.symbol, self._masks.of(headers), strength, *place)
        for node, _ in reference.macros:
            if node is not self._node:
                yield Requirement(reference.symbol, node.bit, strength, *place)
        yield from self._of_entries(reference.symbol, reference.entries, strength, *place)
        if not (reference.entries or reference.macros or reference.stdlib_name):
            yield Requirement(reference.symbol, reference.providers, strength, *place)

    def _of_entries(
        self,
        symbol: str,
        entries: Iterable[Entry],
        strength: Strength,
        position: Position = ANYWHERE,
        condition: Condition = ALWAYS,
    ) -> Iterator[Requirement]:
        """Any one of several equal declarations will do. Overloads and variants are all wanted."""
        equal: dict[tuple[str, Kind], Mask] = {}
        satisfied = set()
        overloads = self._node.has_cxx_syntax
        for node, declaration in entries:
            key = declaration.scope, declaration.kind
            if declaration.kind is Kind.NAMESPACE:
                continue
            if node is self._node:
                is_before = position == ANYWHERE or declaration.position <= position
                if declaration.kind is Kind.FORWARD and is_before and not declaration.condition:
                    satisfied.add(key)
            elif declaration.kind is Kind.FORWARD and declaration.traits & Trait.HAS_DEFAULTS:
                yield Requirement(symbol, node.bit, strength, position, condition)
            elif declaration.kind is not Kind.FORWARD and (
                declaration.condition
                or declaration.traits & Trait.DEFINITION
                or (overloads and declaration.kind in (Kind.FUNCTION, Kind.USING))
            ):
                yield Requirement(
                    symbol, node.bit, strength, position, condition + declaration.condition
                )
                if declaration.kind is Kind.CLASS:
                    forward = declaration.scope, Kind.FORWARD
                    equal[forward] = equal.get(forward, 0) | node.bit
            else:
                equal[key] = equal.get(key, 0) | node.bit
        for key, providers in equal.items():
            if key not in satisfied:
                yield Requirement(symbol, providers, strength, position, condition)

    def _of_names(self, names: Iterable[str], strength: Strength) -> Iterator[Requirement]:
        for name in sorted(set(names) - CXX.keywords if self._node.has_cxx_syntax else names):
            entries = self._lookup.visible(name.removeprefix("struct "))
            yield from self._of_entries(name, entries, strength)
            definitions = [entry for entry in self._file.macros[name] if entry[0] is not self._node]
            for node, _ in definitions:
                yield Requirement(name, node.bit, strength)
            is_cxx_only = name.startswith("std::") and not self._node.has_cxx_syntax
            if not is_cxx_only and (stdlib_name := find_in_stdlib(name, self._uses_std)):
                requirement = Requirement(name, self._masks.of(stdlib_name.providers), strength)
                is_others = entries or definitions or name in self._file.declared
                if is_others or strength is not Strength.IMPLIED:
                    yield requirement
                else:
                    yield from _of_library(requirement, stdlib_name, stdlib_name.origin == "iso")

    def _of_types(self) -> Iterator[Requirement]:
        uses = self._file.implicit_uses
        for word in sorted(uses.types):
            for node, declaration in uses.meanings(word):
                if declaration.kind is Kind.CLASS and node is not self._node:
                    yield Requirement(
                        word,
                        node.bit,
                        Strength.IMPLIED,
                        ANYWHERE,
                        declaration.condition,
                        body=declaration,
                    )
            if word.startswith(("std::", "struct ")) and (stdlib_name := stdlib.lookup(word)):
                yield Requirement(word, self._masks.of(stdlib_name.providers), Strength.IMPLIED)


def _wraps_c(stdlib_name: stdlib.StdlibName) -> bool:
    header = stdlib.header(stdlib_name.providers[0])
    return bool(header and header.twin)


def _of_library(
    requirement: Requirement, stdlib_name: stdlib.StdlibName, is_sure: bool
) -> Iterator[Requirement]:
    """A name that is only likely to be the library's demands no header. Yet it may have come by
    accident with any, as `u_int` does with <stdlib.h>, and then that one must stay."""
    if requirement.symbol in OFTEN_BUILT_IN:
        yield requirement
    elif is_sure and stdlib_name.origin != "extension":
        yield replace(requirement, stdlib_name=stdlib_name)
    else:
        yield requirement
        yield replace(requirement, strength=Strength.POSSIBLE, stdlib_name=stdlib_name)
