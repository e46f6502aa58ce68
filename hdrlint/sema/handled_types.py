"""The types that a C++ file works with, though it never names them.

    for (const auto &entry : registry.all())   // a `std::map`, so <map> is in use
        print(entry.second);                   // and so is <utility>

`implicit_uses` finds all that a file *may* depend on, and that only keeps the last route to a type.
These are the likely few, and each keeps the include that provides it: the types of the results,
variables and fields that the file names, and of the parameters that an argument is converted to.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from hdrlint.graph.model import Node
from hdrlint.scanner.records import Kind
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.implicit_uses import type_words
from hdrlint.sema.index import Entry

_INDIRECT = re.compile(r"(\w+)(?: const)? [*&]")
_ROUND_BRACKET = re.compile(r"( [()])")
# The iterators of a map lead to these, and its declaration does not say so.
_PAIR, _MEMBERS_OF_PAIR = "std::pair", frozenset({"first", "second"})
# An argument is nearly always converted to one of these, and seldom is one already.
_CONVERTED_TO = frozenset(
    {"std::function", "std::initializer_list", "std::string_view", "std::span"}
)


class Shape(Struct, frozen=True):
    """The types in a signature, by the part that they play."""

    result: frozenset[str]  # of a function; or all of a variable, an alias or a list of bases
    parameters: frozenset[str]
    by_value: frozenset[str]  # those of the result that no `*` or `&` follows


@lru_cache(maxsize=1 << 14)
def shape_of(signature: str) -> Shape:
    outside: list[str] = []
    inside: list[str] = []
    depth = 0
    for part in _ROUND_BRACKET.split(signature):
        depth += (part == " (") - (part == " )")
        (inside if depth else outside).append(part)
    result = " ".join(outside)
    by_value = type_words(_INDIRECT.sub("", result))
    return Shape(type_words(result), type_words(" ".join(inside)), by_value)


class HandledTypes:
    def __init__(self, file: FileFacts) -> None:
        self.of_library: set[str] = set()
        self.of_project: dict[tuple[str, Node], None] = {}
        self._file = file
        self._uses = file.implicit_uses
        self._followed: set[tuple[str, bool]] = set()
        for signature in self._named_signatures():
            self._follow(signature)
            self.of_library |= shape_of(signature).parameters & _CONVERTED_TO
        if _MEMBERS_OF_PAIR & file.symbols.members - self._uses.owned_members():
            self.of_library.add(_PAIR)

    def _named_signatures(self) -> Iterator[str]:
        for reference in self._file.resolution.references:
            for node, declaration in reference.entries:
                if node is not self._file.node:
                    yield declaration.signature
        yield from self._uses.named_member_signatures()

    def _follow(self, signature: str, is_by_value: bool = True) -> None:
        shape = shape_of(signature)
        for word in shape.result:
            key = word, is_by_value and word in shape.by_value
            if word.startswith("std::"):
                self.of_library.add(word)
            elif key not in self._followed:
                self._followed.add(key)
                for entry in self._uses.meanings(word):
                    self._follow_meaning(entry, is_by_value=key[1])

    def _follow_meaning(self, entry: Entry, is_by_value: bool) -> None:
        node, declaration = entry
        if declaration.kind is Kind.CLASS:
            self._follow(declaration.signature, is_by_value=False)  # its bases
            if not is_by_value and self._uses.members.isdisjoint(declaration.members or ()):
                return  # a pointer that is only passed on
            self.of_project[declaration.name, node] = None
        elif declaration.kind is not Kind.FORWARD:
            if declaration.kind is Kind.USING:
                self.of_project[declaration.name, node] = None
            self._follow(declaration.signature, is_by_value)
