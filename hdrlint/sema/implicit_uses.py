"""The uses that a file never spells.

`store_first()->weight` needs the body of whatever `store_first` returns. Without a type checker we
take the wider answer: follow the types in the declarations of everything that the file uses, then
their bases and the types of the members that it names, and so on. Macros are followed the same
way, through every definition. Names here are unqualified, which can only make the answer wider.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Set
from functools import lru_cache

from hdrlint import stdlib
from hdrlint.graph.model import Node
from hdrlint.preprocessor.lexer import is_name
from hdrlint.preprocessor.records import Macro
from hdrlint.preprocessor.replacements import body_tokens, parameter_names
from hdrlint.scanner.keywords import CXX, ISO_C
from hdrlint.scanner.macro_index import MacroView
from hdrlint.scanner.records import Declaration, Form, Kind, Symbols, Trait
from hdrlint.sema.index import Entry, SymbolIndex
from hdrlint.sema.lookup import Lookup
from hdrlint.sema.references import Resolution

_TYPE_WORD = re.compile(r"std(?: :: \w+)+|(?:struct|union) \w+|[^\W\d][\w$]*")
_PASTE = re.compile(r"\b\w+(?:\s*##\s*\w+)+")
_TYPE_KINDS = (Kind.CLASS, Kind.FORWARD, Kind.ALIAS, Kind.USING)
# Members that code reaches without naming them.
_SILENT_MEMBERS = frozenset({"()", "begin", "end", "get", "value_type", "promise_type"})


@lru_cache(maxsize=1 << 16)
def type_words(signature: str) -> frozenset[str]:
    """Return the words of a signature that may name types: `T`, `struct tag`, `std::ostream`."""
    words = {
        word.replace(" :: ", "::").replace("union ", "struct ")
        for word in _TYPE_WORD.findall(signature)
    }
    return frozenset(words - CXX.keywords)


def is_number(body: str) -> bool:
    """Match the body of most macros, which is not worth lexing."""
    return body[0].isdigit() and body.isalnum()


@lru_cache(maxsize=1 << 16)
def macro_words(macro: Macro) -> tuple[frozenset[str], frozenset[str]]:
    """Return the names in a macro's body, and apart from them the members that it selects."""
    tokens = body_tokens(macro.body or "")
    names, members = set(), set()
    qualified = ""
    for before, token in zip(("", *tokens), tokens, strict=False):
        if not is_name(token):
            qualified = qualified if token == "::" else ""
        elif before in (".", "->"):
            members.add(token)
        elif qualified or token == "std":
            qualified = f"{qualified}::{token}" if qualified else token
            names.add(qualified)
        elif before in ("struct", "union"):
            names.add(f"struct {token}")
        else:
            names.add(token)
    if "new" in names:
        names.add("std::nothrow_t")
    if "typeid" in names:
        names.add("std::type_info")
    return frozenset(names - ISO_C - {"std", *parameter_names(macro)}), frozenset(members)


@lru_cache(maxsize=1 << 12)
def _affixes(macro: Macro) -> set[tuple[str, str]]:
    """Return what a macro pastes before and after an argument: `DBL_##name` gives ("DBL_", "")."""
    parameters = parameter_names(macro)
    affixes = set()
    for chain in _PASTE.findall(macro.body or ""):
        parts = [part.strip() for part in chain.split("##")]
        places = [n for n, part in enumerate(parts) if part in parameters]
        if len(places) == 1:
            affixes.add(("".join(parts[: places[0]]), "".join(parts[places[0] + 1 :])))
    return affixes


class ImplicitUses:
    """All that one file may depend on, beyond what it names."""

    def __init__(
        self,
        index: SymbolIndex,
        node: Node,
        symbols: Symbols,
        lookup: Lookup,
        resolution: Resolution,
    ) -> None:
        self.from_macros: set[str] = set()  # names in the bodies of the macros that it expands
        self.types: set[str] = set()
        self.members = set(symbols.members) | resolution.members
        self._owners: dict[str, list[Entry]] = defaultdict(list)  # of each member that it names
        self._named_members = frozenset(self.members)
        self._lookup = lookup
        # A constructor or destructor handles every member of its class.
        self._constructed = {
            declaration.name.lstrip("~")
            for declaration in symbols.declarations
            if declaration.kind is Kind.FUNCTION and declaration.traits & Trait.QUALIFIED
        }
        self._node = node
        in_sight = index.graph.reach.maybe(node) | index.graph.context(node)
        self._macros = MacroView(index.macros, in_sight, node)
        self._follow_macros(resolution, symbols.mentions)
        self._may_be_members = self.members | symbols.mentions
        self._may_be_members.update(use.name for use in resolution.unresolved)
        self._follow_types(resolution, self.from_macros | symbols.mentions)

    def accessed(self) -> list[Entry]:
        """Return the classes of which the file names a member that no other class in sight has."""
        owners = self._owners.values()
        return [entry for each in owners if len({e[1].name for e in each}) == 1 for entry in each]

    def _follow_macros(self, resolution: Resolution, mentions: Set[str]) -> None:
        uses = [
            reference.use for reference in resolution.references if reference.macros
        ] + resolution.unresolved
        self._expand({use.name for use in uses if use.form is Form.TEST})
        # In `#if`, only other macros matter.
        tested, self.from_macros = set(filter(str.isupper, self.from_macros)), set()
        names = {use.name for use in uses if use.form not in (Form.IN_OWN_MACRO, Form.TEST)}
        if affixes := self._expand(names):
            # The scanner has pasted with one definition of each macro. Others paste other names.
            known = self._macros
            pieces = [w for w in self.from_macros | mentions if w.isupper() and not known[w]]
            pasted = {front + piece + back for front, back in affixes for piece in pieces}
            real = {n for n in pasted if known[n] or self._lookup.visible(n) or stdlib.lookup(n)}
            self.from_macros |= real
            self._expand(real)
        self.from_macros |= tested

    def _expand(self, names: Set[str]) -> set[tuple[str, str]]:
        """Gather the words of macros, and of those in them. Return what they paste."""
        macros = self._macros
        affixes = set()
        pending = list(macros.candidates(names))
        while pending:
            for _, macro in macros[pending.pop()]:
                if macro.body and not is_number(macro.body):
                    words, members = macro_words(macro)
                    if members:
                        self.members |= members
                        words = words.union(filter(macros.__getitem__, members))
                    if fresh := words - self.from_macros:
                        self.from_macros |= fresh
                        pending += macros.candidates(fresh)
                    if "##" in macro.body:
                        affixes |= _affixes(macro)
        return affixes

    def _follow_types(self, resolution: Resolution, names: Iterable[str]) -> None:
        visible = self._lookup.visible
        entries = (entry for reference in resolution.references for entry in reference.entries)
        pending = [entry for entry in entries if entry[0] is not self._node or entry[1].members]
        for name in names:
            pending += visible(name.removeprefix("struct "))
        done: set[int] = set()
        while pending:
            entry = pending.pop()
            if id(entry[1]) in done:
                continue
            done.add(id(entry[1]))
            for signature in self._signatures(entry):
                for word in type_words(signature) - self.types:
                    self.types.add(word)
                    found = visible(word.removeprefix("struct "))
                    pending += [other for other in found if other[1].kind in _TYPE_KINDS]

    def _signatures(self, entry: Entry) -> list[str]:
        declaration = entry[1]
        members = declaration.members
        if declaration.kind is Kind.FORWARD:
            return [declaration.name]
        if members is None:
            return [declaration.signature]
        for name in self._named_members.intersection(members):
            self._owners[name].append(entry)
        names = self._may_be_members & members.keys()
        if self._node.has_cxx_syntax:
            names.update(_silent_members(declaration, members))
        if declaration.name in self._constructed:
            names.update(name for name in members if "(" not in members[name])
        if entry[0] is self._node:  # it spells the types of its own members
            return []
        return [declaration.name, declaration.signature, *(f"{n} {members[n]}" for n in names)]


def _silent_members(declaration: Declaration, members: dict[str, str]) -> list[str]:
    has_destructor = f"~{declaration.name}" in members
    return [
        name
        for name, signature in members.items()
        if name in _SILENT_MEMBERS
        or name.startswith("operator")
        or (not has_destructor and "unique_ptr" in signature)
    ]


def find_in_stdlib(word: str, uses_std: bool) -> stdlib.StdlibName | None:
    stdlib_name = stdlib.lookup(word) or (stdlib.lookup(f"std::{word}") if uses_std else None)
    return stdlib_name if stdlib_name and stdlib_name.kind != "namespace" else None
