"""All that a file must still reach after an edit: its uses of every strength, with their homes."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from hdrlint import stdlib
from hdrlint.analysis.index import Entry
from hdrlint.analysis.linkage import is_entity, is_internal
from hdrlint.analysis.needs import LibraryMasks, Need, Strength
from hdrlint.analysis.unspelled import is_number, library_name, macro_words
from hdrlint.preprocessor.conditions import ALWAYS, Condition
from hdrlint.preprocessor.lexer import Position
from hdrlint.preprocessor.nodes import Mask
from hdrlint.preprocessor.reach import mask_of
from hdrlint.symbols.keywords import CXX
from hdrlint.symbols.records import Form, Kind, Trait

if TYPE_CHECKING:
    from hdrlint.analysis.facts import Facts

ANYWHERE: Position = -1

# Macros that C23 made keywords, and others too common to blame on a header that is not there.
OFTEN_BUILT_IN = frozenset(
    {"bool", "true", "false", "static_assert", "alignas", "alignof", "thread_local", "nullptr",
     "noreturn", "complex", "imaginary", "I", "and", "or", "not", "xor", "unreachable"}
)  # fmt: skip
# With only one pair, `abs(0.5)` may still compile, and mean something else.
_ABS_OVERLOADS = (("cmath", "math.h"), ("cstdlib", "stdlib.h"))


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


class Wants:
    """Each list is worked out on demand, as few files need more than the cheap ones."""

    def __init__(self, facts: "Facts", masks: LibraryMasks) -> None:
        self._facts = facts
        self._masks = masks
        self._node = facts.node
        self._symbols = facts.symbols
        self._reach = facts.reach
        self._lookup = facts.lookup
        self._resolution = facts.resolution

    @cached_property
    def all(self) -> list[Want]:
        return [
            *self._of_needs(self._resolution.needs),
            *self.implied,
            *self._named_wants(self._facts.unspelled.from_macros, Strength.IMPLIED),
            *self._named_wants(self._symbols.mentions, Strength.POSSIBLE),
            *self._type_wants(self._facts.unspelled.types),
            *self._namespace_wants(),
        ]

    @cached_property
    def tested(self) -> list[Want]:
        """Return those of the file's `#if`s."""
        return self._of_needs(need for need in self._resolution.needs if need.use.form is Form.TEST)

    @cached_property
    def of_library(self) -> list[Want]:
        spelled = self._of_needs(need for need in self._resolution.needs if need.library)
        words = self._facts.unspelled.from_macros
        suspects = [w for w in words if stdlib.lookup(w) or self._uses_std]
        return [w for w in (*spelled, *self._named_wants(suspects, Strength.IMPLIED)) if w.library]

    @cached_property
    def implied(self) -> list[Want]:
        """Return those that keep the include that provides them, though no use resolves to it."""
        # A header's macros are expanded, and their names looked up, somewhere else.
        wants = [
            replace(want, library=None)
            if want.library and self._node.is_header and want.symbol not in self._symbols.implied
            else want
            for want in self._named_wants(self._implied_names(), Strength.IMPLIED)
        ]
        wants += self._earlier_declarations()
        wants += [
            Want(declaration.name, node.bit, Strength.IMPLIED)
            for node, declaration in self._facts.unspelled.accessed()
            if node is not self._node
        ]
        return wants

    @cached_property
    def _uses_std(self) -> bool:
        return "std" in self._lookup.view("").ranks

    def _of_needs(self, needs: Iterable[Need]) -> list[Want]:
        return [want for need in needs for want in self._need_wants(need)]

    def _implied_names(self) -> set[str]:
        names = set(self._symbols.implied)
        for use in self._resolution.unresolved:
            names.update(use.name.split("::")[-2:])
        names.update(self._found_by_arguments())
        for macro in self._node.outline.macros:
            if macro.body and not is_number(macro.body):
                names |= macro_words(macro)[0]
        return names

    def _earlier_declarations(self) -> Iterator[Want]:
        """What the file defines, a header may give its linkage, attributes or default arguments."""
        for declaration in self._symbols.declarations:
            name = declaration.name
            is_overload = name == "swap" or name.startswith("operator")
            if is_overload or not is_entity(declaration) or declaration.traits & Trait.QUALIFIED:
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
                yield from self._entry_wants(name, earlier, strength)

    def _found_by_arguments(self) -> Iterator[str]:
        """`sort(v.begin(), v.end())` needs no `std::`, and still needs <algorithm>."""
        if self._node.has_cxx_syntax:
            needs = (n.use for n in self._resolution.needs if not (n.macros or n.is_own))
            for use in (*self._resolution.unresolved, *needs):
                library = stdlib.lookup(f"std::{use.name}") if use.form is Form.CALL else None
                if library and library.kind == "function" and not _wraps_c(library):
                    yield f"std::{use.name}"

    def _namespace_wants(self) -> Iterator[Want]:
        """A namespace must exist to be named in `using namespace` or in an alias."""
        naming = (Kind.DIRECTIVE, Kind.NAMESPACE_ALIAS)
        targets = [d.signature for d in self._symbols.declarations if d.kind in naming]
        for target in (*targets, *self._symbols.local_directives):
            name = target.removeprefix("::")
            if library := stdlib.lookup(name):
                yield Want(name, self._masks.of(library.providers), Strength.POSSIBLE)
            elif name.partition("::")[0] == "std":
                yield Want(name, self._masks.cxx, Strength.POSSIBLE)
            else:
                entries = self._lookup.visible(name.rpartition("::")[2])
                if all(node is not self._node for node, _ in entries):
                    yield Want(name, mask_of(node for node, _ in entries), Strength.POSSIBLE)

    def _need_wants(self, need: Need) -> Iterator[Want]:
        use = need.use
        place = (ANYWHERE if use.form is Form.IN_OWN_MACRO else use.position), use.condition
        strength = max(need.strength, Strength.IMPLIED)
        if need.library:
            providers = self._masks.of(need.library.providers)
            if not providers & self._reach:
                providers |= self._masks.of(need.library.forward)
            is_deferred = use.form is Form.IN_OWN_MACRO and self._node.is_header
            is_doubted = need.strength is Strength.IMPLIED or not _is_telling(
                need.symbol, need.library
            )
            is_sure = not (need.is_own or need.entries or need.macros or is_deferred or is_doubted)
            library = need.library if is_sure else None
            yield Want(need.symbol, providers, strength, *place, library)
            if self._node.has_cxx_syntax and need.symbol.removeprefix("std::") == "abs":
                for headers in _ABS_OVERLOADS:
                    yield Want(need.symbol, self._masks.of(headers), strength, *place)
        for node, _ in need.macros:
            if node is not self._node:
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
        for name in sorted(set(names) - CXX.keywords if self._node.has_cxx_syntax else names):
            entries = self._lookup.visible(name.removeprefix("struct "))
            yield from self._entry_wants(name, entries, strength)
            definitions = [
                entry for entry in self._facts.macros[name] if entry[0] is not self._node
            ]
            for node, _ in definitions:
                yield Want(name, node.bit, strength)
            is_foreign = name.startswith("std::") and not self._node.has_cxx_syntax
            if not is_foreign and (library := library_name(name, self._uses_std)):
                is_sure = strength is Strength.IMPLIED and library.origin == "iso"
                is_sure = is_sure and _is_telling(name, library)
                is_sure = (
                    is_sure and not entries and not definitions and name not in self._facts.declared
                )
                providers = self._masks.of(library.providers)
                yield Want(name, providers, strength, library=library if is_sure else None)

    def _type_wants(self, words: Iterable[str]) -> Iterator[Want]:
        for word in sorted(words):
            for node, declaration in self._lookup.visible(word.removeprefix("struct ")):
                if declaration.kind is Kind.CLASS and node is not self._node:
                    yield Want(word, node.bit, Strength.IMPLIED, condition=declaration.condition)
            if word.startswith(("std::", "struct ")) and (library := stdlib.lookup(word)):
                yield Want(word, self._masks.of(library.providers), Strength.IMPLIED)


def _wraps_c(library: stdlib.LibraryName) -> bool:
    header = stdlib.header(library.providers[0])
    return bool(header and header.twin)


def _is_telling(name: str, library: stdlib.LibraryName) -> bool:
    """Whether a name can only be the library's, even where none of its headers is in sight."""
    return library.origin != "extension" and name not in OFTEN_BUILT_IN
