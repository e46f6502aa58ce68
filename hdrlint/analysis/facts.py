"""Everything that follows from one file and what it reaches, each part worked out on demand."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from hdrlint import stdlib
from hdrlint.analysis.directory import Directory
from hdrlint.analysis.effects import Effect, completions, effect_of
from hdrlint.analysis.index import Entry, SymbolIndex, declared_names
from hdrlint.analysis.linkage import is_entity, is_internal
from hdrlint.analysis.lookup import Lookup
from hdrlint.analysis.marks import Marks, read_marks
from hdrlint.analysis.needs import LibraryMasks, Need, Resolution, Resolver, Strength
from hdrlint.analysis.unspelled import Unspelled, library_name, macro_words
from hdrlint.preprocessor.conditions import ALWAYS, Condition
from hdrlint.preprocessor.lexer import Position
from hdrlint.preprocessor.nodes import Mask, Node
from hdrlint.preprocessor.reach import mask_of
from hdrlint.symbols.keywords import CXX
from hdrlint.symbols.macro_index import MacroView
from hdrlint.symbols.records import Form, Kind, Symbols, Trait, Use

ANYWHERE: Position = -1

# Macros that C23 made keywords, and others too common to blame on a header that is not there.
OFTEN_BUILT_IN = frozenset(
    {"bool", "true", "false", "static_assert", "alignas", "alignof", "thread_local", "nullptr",
     "noreturn", "complex", "imaginary", "I", "and", "or", "not", "xor", "unreachable"}
)  # fmt: skip
# Names that the compiler or the build supplies.
_PREDEFINED = re.compile(r"__(?:builtin|atomic|sync|is|has)_\w+|__\w+__")
_PLATFORM_TEST = re.compile(r"_\w+|N?DEBUG|WIN(?:32|64)")
_UNDEMANDING = (Form.TAG_POINTER, Form.IN_OWN_MACRO)
# With only one pair, `abs(0.5)` may still compile, and mean something else.
_ABS_OVERLOADS = (("cmath", "math.h"), ("cstdlib", "stdlib.h"))
_BY_VALUE = (Form.PLAIN, Form.CALL, Form.TAG)
_BUILD_OPTION = re.compile(r"_\w+|(?:HAVE|USE|ENABLE|WITH|NO|CONFIG)_\w+|N?DEBUG|WIN(?:32|64)")


class Want(Struct, frozen=True):
    """Something that a file must still reach after any edit: one of `providers`."""

    symbol: str
    providers: Mask
    strength: Strength
    position: Position = ANYWHERE
    condition: Condition = ALWAYS
    library: stdlib.LibraryName | None = None  # set if it is surely that name of the library

    @property
    def is_standard(self) -> bool:
        return self.library is not None and self.library.origin == "iso"


class Facts:
    def __init__(self, index: SymbolIndex, masks: LibraryMasks, node: Node) -> None:
        self.node = node
        self.symbols: Symbols = index.symbols(node)
        self.reach: Mask = index.graph.reach.maybe(node)
        self._index = index
        self._masks = masks

    @cached_property
    def marks(self) -> Marks:
        return read_marks(self.node.outline)

    @cached_property
    def effect(self) -> Effect:
        return effect_of(self.node, self.symbols, self.marks)

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self._index, self.node, self.reach)

    @cached_property
    def macros(self) -> MacroView:
        return MacroView(self._index.macros, self.node, self.reach)

    @cached_property
    def resolution(self) -> Resolution:
        resolver = Resolver(self._index, self._masks, self.node, self.lookup, self.reach)
        return resolver.resolve_all(self.symbols.uses)

    @cached_property
    def unspelled(self) -> Unspelled:
        return Unspelled(self._index, self.node, self.symbols, self.lookup, self.resolution)

    @cached_property
    def declared(self) -> frozenset[str]:
        return declared_names(self.node.outline, self.symbols)

    @cached_property
    def may_reach_namesakes(self) -> bool:
        """Whether its standard names may well be the project's own, as in a kernel: it reaches
        project headers that cannot be told apart, and none of the C library's."""
        graph = self._index.graph
        reached = list(graph.nodes(self.reach))
        is_hosted = any(node.system and node.system.listed for node in reached)
        return not is_hosted and any(e.is_guess for n in (self.node, *reached) for e in n.edges)

    @cached_property
    def unknown_uses(self) -> list[Use]:
        """Return the uses that only a header whose names we do not know can explain."""
        return [
            use
            for use in self.resolution.unresolved
            if use.form is not Form.TAG_POINTER
            and not (use.form is Form.IN_OWN_MACRO and self.node.is_header)
            and use.name not in CXX.keywords
            and not (_BUILD_OPTION if use.form is Form.TEST else _PREDEFINED).fullmatch(use.name)
        ]

    @cached_property
    def implied_names(self) -> set[str]:
        """Return names that keep the include that declares them, though no use resolves to it."""
        names = set(self.symbols.implied)
        for use in self.resolution.unresolved:
            names.update(use.name.split("::")[-2:])
        names.update(self._found_by_arguments())
        for macro in self.node.outline.macros:
            if macro.body:
                names |= macro_words(macro)[0]
        return names

    @cached_property
    def implied_wants(self) -> list[Want]:
        # A header's macros are expanded, and their names looked up, somewhere else.
        wants = [
            replace(want, library=None)
            if self.node.is_header and want.symbol not in self.symbols.implied
            else want
            for want in self._named_wants(self.implied_names, Strength.IMPLIED)
        ]
        for declaration in self.symbols.declarations:
            # What the file defines, a header may give its linkage, attributes or default arguments.
            is_overload = declaration.name == "swap" or declaration.name.startswith("operator")
            if (
                is_entity(declaration)
                and not declaration.traits & Trait.QUALIFIED
                and not is_overload
            ):
                earlier = [
                    entry
                    for entry in self.lookup.visible(declaration.name)
                    if entry[1].scope == declaration.scope and entry[1].kind is declaration.kind
                ]
                strength = Strength.POSSIBLE if is_internal(declaration) else Strength.IMPLIED
                wants += self._entry_wants(declaration.name, earlier, strength)
        for node, declaration in self.unspelled.accessed():
            if node is not self.node:
                wants.append(Want(declaration.name, node.bit, Strength.IMPLIED))
        return wants

    @cached_property
    def wants(self) -> list[Want]:
        unspelled = self.unspelled
        return [
            *(want for need in self.resolution.needs for want in self._need_wants(need)),
            *self.implied_wants,
            *self._named_wants(unspelled.from_macros, Strength.IMPLIED),
            *self._named_wants(self.symbols.mentions, Strength.POSSIBLE),
            *self._type_wants(unspelled.types),
            *self._namespace_wants(),
        ]

    @cached_property
    def library_wants(self) -> list[Want]:
        needs = (need for need in self.resolution.needs if need.library)
        return [
            want
            for want in (
                *(want for need in needs for want in self._need_wants(need)),
                *self._named_wants(self.unspelled.from_macros, Strength.IMPLIED),
            )
            if want.library
        ]

    @cached_property
    def tested_wants(self) -> list[Want]:
        tests = (need for need in self.resolution.needs if need.use.form is Form.TEST)
        return [want for need in tests for want in self._need_wants(need)]

    @cached_property
    def tests_unknown_options(self) -> bool:
        return any(
            use.form is Form.TEST and not _PLATFORM_TEST.fullmatch(use.name)
            for use in self.resolution.unresolved
        )

    @cached_property
    def unmet(self) -> set[str]:
        """Return the names that a header may be taking from whoever includes it."""
        always = self._index.graph.reach.always(self.node)
        names = {
            part
            for use in self.resolution.unresolved
            if use.form not in _UNDEMANDING
            for part in use.name.split("::")[-2:]
        }
        for need in self.resolution.needs:
            is_own = need.is_own and need.use.form is not Form.TEST
            is_met = is_own or (need.providers | need.declarers) & always
            if not (is_met or need.use.form in _UNDEMANDING or need.symbol.startswith("std::")):
                names.add(need.use.name.rpartition("::")[2])
        names.update(
            word
            for word in self.unspelled.from_macros | self.symbols.mentions
            if not self.lookup.visible(word) and " " not in word
            if not any(node.bit & always for node, _ in self.macros[word])
        )
        return names

    @cached_property
    def incomplete(self) -> dict[str, bool]:
        """Return the classes that it deals with and has no body for, and whether by value."""
        by_value = {
            use.name.rpartition("::")[2] for use in self.symbols.uses if use.form in _BY_VALUE
        }
        tags = {use.name for use in self.symbols.uses if use.form in (Form.TAG, Form.TAG_POINTER)}
        tags.update(w[7:] for w in self.unspelled.types | self.unspelled.from_macros if " " in w)
        found = {}
        named = {
            declaration.name for need in self.resolution.needs for _, declaration in need.entries
        }
        for name in tags | named | self.unspelled.types:
            kinds = {declaration.kind for _, declaration in self.lookup.visible(name)}
            if Kind.CLASS not in kinds and (name in tags or Kind.FORWARD in kinds):
                found[name] = name in by_value
        return found

    @cached_property
    def completions(self) -> set[Mask]:
        """For each operator, specialisation or out-of-line member: the headers that it is about."""
        found = set()
        for primary, words in completions(self.symbols):
            found.add(
                mask_of(node for node, _ in self.lookup.visible(primary)) | self.owners(words)
            )
        return found

    def owners(self, words: Iterable[str]) -> Mask:
        """Return the headers that define the classes among some words."""
        entries = (entry for word in words for entry in self.lookup.visible(word))
        return mask_of(node for node, declaration in entries if declaration.kind is Kind.CLASS)

    @cached_property
    def has_templates(self) -> bool:
        return any(
            d.traits & Trait.TEMPLATE and d.traits & Trait.DEFINITION
            for d in self.symbols.declarations
        )

    @cached_property
    def open_calls(self) -> set[str]:
        """Return the names that a header's templates may find, by their arguments, elsewhere."""
        uses = self.symbols.uses if self.node.has_cxx_syntax else ()
        calls = {use.name for use in uses if use.form is Form.CALL and use.owner}
        return calls - self.resolution.members

    def _found_by_arguments(self) -> Iterator[str]:
        """`sort(v.begin(), v.end())` needs no `std::`, and still needs <algorithm>."""
        if self.node.has_cxx_syntax:
            needs = (n.use for n in self.resolution.needs if not (n.macros or n.is_own))
            for use in (*self.resolution.unresolved, *needs):
                library = stdlib.lookup(f"std::{use.name}") if use.form is Form.CALL else None
                if library and library.kind == "function" and not _wraps_c(library):
                    yield f"std::{use.name}"

    def _namespace_wants(self) -> Iterator[Want]:
        """A namespace must exist to be named in `using namespace` or in an alias."""
        naming = (Kind.DIRECTIVE, Kind.NAMESPACE_ALIAS)
        targets = [d.signature for d in self.symbols.declarations if d.kind in naming]
        for target in (*targets, *self.symbols.local_directives):
            name = target.removeprefix("::")
            if library := stdlib.lookup(name):
                yield Want(name, self._masks.of(library.providers), Strength.POSSIBLE)
            elif name.partition("::")[0] == "std":
                yield Want(name, self._masks.cxx, Strength.POSSIBLE)
            else:
                entries = self.lookup.visible(name.rpartition("::")[2])
                if all(node is not self.node for node, _ in entries):
                    yield Want(name, mask_of(node for node, _ in entries), Strength.POSSIBLE)

    def _need_wants(self, need: Need) -> Iterator[Want]:
        use = need.use
        place = (ANYWHERE if use.form is Form.IN_OWN_MACRO else use.position), use.condition
        strength = max(need.strength, Strength.IMPLIED)
        if need.library:
            providers = self._masks.of(need.library.providers)
            if not providers & self.reach:
                providers |= self._masks.of(need.library.forward)
            is_deferred = use.form is Form.IN_OWN_MACRO and self.node.is_header
            is_doubted = need.strength is Strength.IMPLIED or not _is_telling(
                need.symbol, need.library
            )
            is_sure = not (need.is_own or need.entries or need.macros or is_deferred or is_doubted)
            library = need.library if is_sure else None
            yield Want(need.symbol, providers, strength, *place, library)
            if self.node.has_cxx_syntax and need.symbol.removeprefix("std::") == "abs":
                for headers in _ABS_OVERLOADS:
                    yield Want(need.symbol, self._masks.of(headers), strength, *place)
        for node, _ in need.macros:
            if node is not self.node:
                yield Want(need.symbol, node.bit, strength, *place)
        yield from self._entry_wants(need.symbol, need.entries, strength, *place)
        if not (need.entries or need.macros or need.library):
            yield Want(need.symbol, need.providers, strength, *place)

    def _entry_wants(
        self,
        symbol: str,
        entries: Iterable[Entry],
        strength: Strength,
        position: Position = ANYWHERE,
        condition: Condition = ALWAYS,
    ) -> Iterator[Want]:
        """Any one of several equal declarations will do. Overloads and variants are all wanted."""
        equal: dict[tuple[str, Kind], Mask] = {}
        satisfied = set()
        overloads = self.node.has_cxx_syntax
        for node, declaration in entries:
            key = declaration.scope, declaration.kind
            if declaration.kind is Kind.NAMESPACE:
                continue
            if node is self.node:
                is_before = position == ANYWHERE or declaration.position <= position
                if declaration.kind is Kind.FORWARD and is_before and not declaration.condition:
                    satisfied.add(key)
            elif declaration.kind is Kind.FORWARD and declaration.traits & Trait.HAS_DEFAULTS:
                yield Want(symbol, node.bit, strength, position, condition)
            elif declaration.kind is not Kind.FORWARD and (
                declaration.condition
                or declaration.traits & Trait.DEFINITION
                or (overloads and declaration.kind in (Kind.FUNCTION, Kind.USING))
            ):
                yield Want(symbol, node.bit, strength, position, condition + declaration.condition)
                if declaration.kind is Kind.CLASS:
                    forward = declaration.scope, Kind.FORWARD
                    equal[forward] = equal.get(forward, 0) | node.bit
            else:
                equal[key] = equal.get(key, 0) | node.bit
        for key, providers in equal.items():
            if key not in satisfied:
                yield Want(symbol, providers, strength, position, condition)

    def _named_wants(self, names: Iterable[str], strength: Strength) -> Iterator[Want]:
        uses_std = "std" in self.lookup.view("").ranks
        for name in sorted(set(names) - CXX.keywords if self.node.has_cxx_syntax else names):
            entries = self.lookup.visible(name.removeprefix("struct "))
            yield from self._entry_wants(name, entries, strength)
            definitions = [entry for entry in self.macros[name] if entry[0] is not self.node]
            for node, _ in definitions:
                yield Want(name, node.bit, strength)
            is_foreign = name.startswith("std::") and not self.node.has_cxx_syntax
            if not is_foreign and (library := library_name(name, uses_std)):
                is_sure = strength is Strength.IMPLIED and library.origin == "iso"
                is_sure = is_sure and _is_telling(name, library)
                is_sure = is_sure and not entries and not definitions and name not in self.declared
                providers = self._masks.of(library.providers)
                yield Want(name, providers, strength, library=library if is_sure else None)

    def _type_wants(self, words: Iterable[str]) -> Iterator[Want]:
        for word in sorted(words):
            for node, declaration in self.lookup.visible(word.removeprefix("struct ")):
                if declaration.kind is Kind.CLASS and node is not self.node:
                    yield Want(word, node.bit, Strength.IMPLIED, condition=declaration.condition)
            if word.startswith(("std::", "struct ")) and (library := stdlib.lookup(word)):
                yield Want(word, self._masks.of(library.providers), Strength.IMPLIED)


def _wraps_c(library: stdlib.LibraryName) -> bool:
    header = stdlib.header(library.providers[0])
    return bool(header and header.twin)


def _is_telling(name: str, library: stdlib.LibraryName) -> bool:
    """Whether a name can only be the library's, even where none of its headers is in sight."""
    return library.origin != "extension" and name not in OFTEN_BUILT_IN


class FactBase:
    """The facts of every file that has been asked about."""

    def __init__(self, index: SymbolIndex) -> None:
        self.index = index
        self.graph = index.graph
        self.directory = Directory(index)
        self.masks = LibraryMasks(index)
        self._facts: dict[Node, Facts] = {}

    def __getitem__(self, node: Node) -> Facts:
        if (facts := self._facts.get(node)) is None:
            facts = self._facts[node] = Facts(self.index, self.masks, node)
        return facts

    def forget(self) -> None:
        self._facts.clear()
        self.index.forget()
