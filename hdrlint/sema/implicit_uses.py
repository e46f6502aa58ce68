"""The uses that a file never spells.

`store_first()->weight` needs the body of whatever `store_first` returns. Without a type checker we
take the wider answer: follow the types in the declarations of everything that the file uses, then
their bases and the types of the members that it names, and so on. Macros are followed first, in
`expansions`. Names here are mostly unqualified, which can only make the answer wider.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from functools import lru_cache
from itertools import chain

from hdrlint import stdlib
from hdrlint.base import limits
from hdrlint.graph.model import Node
from hdrlint.preprocessor.lexer import is_name, tokenize
from hdrlint.scanner.keywords import CXX
from hdrlint.scanner.macro_index import MacroView
from hdrlint.scanner.records import Declaration, Form, Kind, Symbols, Trait
from hdrlint.sema.expansions import Expansion, pieces_among
from hdrlint.sema.index import Entry, SymbolIndex
from hdrlint.sema.lookup import Lookup
from hdrlint.sema.references import Reference, Resolution

_TYPE_WORD = re.compile(r"std(?: :: \w+)+|(?:struct|union) \w+|[^\W\d][\w$]*")
_ASKED = re.compile(r"\bdefined ?\(? ?\w+|__has_include\w* ?\( ?[<\"][^)]*")
# A type that comes from an expression, or a default argument, leads to whatever that names.
_DEDUCED = re.compile(r"\b(?:auto|decltype|_*typeof_*)\b| = [\w: ]+\(")
_NOT_EXPANDED = (Form.IN_OWN_MACRO, Form.TEST)
_TYPE_KINDS = (Kind.CLASS, Kind.FORWARD, Kind.ALIAS, Kind.USING)
# Members that code reaches without naming them.
SILENT_MEMBERS = frozenset({"()", "begin", "end", "get", "value_type", "promise_type"})


@lru_cache(maxsize=1 << 16)
def type_words(signature: str) -> frozenset[str]:
    """Return the words of a signature that may name types: `T`, `struct tag`, `std::ostream`."""
    words = {
        word.replace(" :: ", "::").replace("union ", "struct ")
        for word in _TYPE_WORD.findall(signature)
    }
    return frozenset(words - CXX.keywords)


@lru_cache(maxsize=1 << 14)
def _expanded_words(test: str) -> frozenset[str]:
    """Return the words and numbers of an `#if`, but for those that it only asks about."""
    return frozenset(pieces_among(tokenize(_ASKED.sub("", test))))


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
        self.in_tests: set[str] = set()  # every name that its `#if`s and computed includes may read
        self.types: set[str] = set()
        self.followed: list[Entry] = []  # the declarations that they come from
        self.members = set(symbols.members) | resolution.members
        self._owners: dict[str, list[Entry]] = defaultdict(list)  # of each member that it names
        self._meanings: dict[str, dict[int, Entry]] = defaultdict(dict)
        self._unambiguous: set[str] = set()  # the types that need no second look
        self._named_members = frozenset(self.members)
        self._lookup = lookup
        # A constructor, destructor or assignment handles every member of its class.
        self._constructed = {
            declaration.scope.rpartition("::")[2]
            if declaration.name.replace(" ", "") == "operator="
            else declaration.name.lstrip("~")
            for declaration in symbols.declarations
            if declaration.kind is Kind.FUNCTION and declaration.traits & Trait.QUALIFIED
        }
        self._node = node
        self._index = index
        in_sight = index.graph.reach.maybe(node) | index.graph.context(node)
        self._macros = MacroView(index.macros, in_sight, node)
        self._follow_directives(symbols)
        self._follow_macros(symbols, resolution)
        self._may_be_members = self.members | symbols.mentions
        self._may_be_members.update(use.name for use in resolution.unresolved)
        unresolved = {part for use in resolution.unresolved for part in use.name.split("::")}
        imported = self._with_named_members() if symbols.imports else set()
        self._follow_types(resolution, self.from_macros | symbols.mentions | unresolved | imported)

    def meanings(self, word: str) -> Iterable[Entry]:
        """Return the declarations that one of `types` stands for."""
        return self._meanings[word].values()

    def accessed(self) -> list[Entry]:
        """Return the classes of which the file names a member that no other class in sight has."""
        owners = self._owners.values()
        return [entry for each in owners if len({e[1].name for e in each}) == 1 for entry in each]

    def may_name_any(self, members: Iterable[str]) -> bool:
        return any(each in self._may_be_members or each in self.from_macros for each in members)

    def macros_name_any(self, names: Set[str]) -> bool:
        return not (
            names.isdisjoint(self.from_macros) and names.isdisjoint(self._members_in_macros)
        )

    def owned_members(self) -> Set[str]:
        """Return the members that it names, and that some class of the project has."""
        return self._owners.keys()

    def named_member_signatures(self) -> Iterator[str]:
        """Yield the signature of each member that the file may mean by one that it names."""
        for name, owners in self._owners.items():
            for node, owner in owners:
                if owner.members and node is not self._node:
                    yield owner.members[name]

    def _with_named_members(self) -> set[str]:
        """A module may hand out any class, so any with a member that is named may be meant."""
        graph = self._index.graph
        return {
            declaration.name
            for header in graph.nodes(graph.reach.maybe(self._node))
            for declaration in self._index.symbols(header).declarations
            if not self.members.isdisjoint(declaration.members or ())
        }

    def _follow_directives(self, symbols: Symbols) -> None:
        outline = self._node.outline
        tests = [branch.test for branch in outline.branches]
        tests += [include.name for include in outline.includes if not include.delimiter]
        words = set().union(*map(_expanded_words, tests))
        written = {use.name for use in symbols.uses if use.form is Form.TEST}
        expansion = self._expand(words, words, self._tested_among)
        self.in_tests = set(filter(is_name, words | written | expansion.names)) - {"defined"}
        # In a directive, only other macros matter.
        self.from_macros.update(
            name for name in self.in_tests - written if name.isupper() or self._macros[name]
        )

    def _follow_macros(self, symbols: Symbols, resolution: Resolution) -> None:
        unresolved = {use.name for use in resolution.unresolved if use.form not in _NOT_EXPANDED}
        names, pieces = set(unresolved), set(unresolved)
        for each in (symbols, *self._templates()):
            names.update(each.mentions, (use.name for use in each.uses if use.form is Form.MACRO))
            pieces.update(each.pieces, filter(str.isidentifier, each.mentions))
            if each is not symbols:  # its scan knew the macros of one includer only
                unknown = {use.name for use in each.uses if not self._lookup.visible(use.name)}
                names |= unknown
                pieces |= unknown
        names.update(r.use.name for r in resolution.references if _is_expanded(r))
        expansion = self._expand(names, pieces, self._known_among)
        self.from_macros |= expansion.names
        self.members |= expansion.members
        self._members_in_macros = expansion.members

    def _templates(self) -> Iterator[Symbols]:
        """Yield the headers whose code is read under this file's macros, and so is its own."""
        node = self._node
        own = node.outline.definitions.keys()
        has_parameters = len(own) > bool(node.outline.guard)
        pending, seen = [node], {node}
        for includer in pending:
            for edge in includer.edges:
                header = edge.target
                if header in seen or not header.kind.has_text:
                    continue
                seen.add(header)
                symbols = self._index.symbols(header)
                if not header.outline.is_guarded:
                    pending.append(header)
                    yield symbols
                elif has_parameters and not own.isdisjoint(symbols.words.split()):
                    yield symbols

    def _expand(
        self, names: Set[str], pieces: Set[str], known: Callable[[Set[str]], Set[str]]
    ) -> Expansion:
        expansion = Expansion(self._macros, self._index.graph.defines, known)
        expansion.follow(names, pieces)
        return expansion

    def _known_among(self, names: Set[str]) -> set[str]:
        found = set(filter(self._macros.__getitem__, self._macros.candidates(names)))
        found.update(filter(self._lookup.visible, self._index.entries.keys() & names))
        return found | stdlib.names_among(names)

    def _tested_among(self, names: Set[str]) -> Set[str]:
        """A test also reads a macro that is not in sight, and may come to be."""
        return names if len(names) <= limits.PASTED_IN_TESTS else self._known_among(names)

    def _follow_types(self, resolution: Resolution, names: Iterable[str]) -> None:
        visible = self._lookup.visible
        entries = (entry for reference in resolution.references for entry in reference.entries)
        pending = [entry for entry in entries if entry[0] is not self._node or entry[1].members]
        for name in names:
            pending += visible(name.removeprefix("struct "))
        done: set[int] = set()
        while pending or (pending := self._member_types()):
            entry = pending.pop()
            if id(entry[1]) in done:
                continue
            done.add(id(entry[1]))
            self.followed.append(entry)
            for signature in filter(None, (*self._signatures(entry), entry[1].template_parameters)):
                if _DEDUCED.search(signature):
                    pending += chain.from_iterable(map(visible, type_words(signature)))
                for word in type_words(signature) - self._unambiguous:
                    self.types.add(word)
                    pending += self._resolve(word, signature, entry)

    def _member_types(self) -> list[Entry]:
        """Return the aliases inside classes that a signature names, and that are new.

        The scan keeps `using Ptr = Part *;` only as a member, which `visible` does not find.
        """
        found = []
        for node, owner in self.followed if self._node.has_cxx_syntax else ():
            members = owner.members or {}
            for name in self.types & members.keys():
                is_alias = "@" not in members[name] or "typedef" in members[name]
                if is_alias and id(owner) not in (meanings := self._meanings[name]):
                    alias = Declaration(
                        name, owner.scope, Kind.ALIAS, owner.position, (), signature=members[name]
                    )
                    meanings[id(owner)] = node, alias
                    found.append((node, alias))
        return found

    def _resolve(self, word: str, signature: str, user: Entry) -> list[Entry]:
        """Return the types that a word may name. One in the signature's own namespace hides those
        of other namespaces, and else any may be meant."""
        found = [
            e
            for e in self._lookup.visible(word.removeprefix("struct "))
            if e[1].kind in _TYPE_KINDS
        ]
        file, scope, position = user[0], user[1].scope, user[1].position
        near = [e for e in found if e[1].scope == scope or e[1].traits & Trait.NESTED]
        is_hiding = any(
            each.scope == scope
            and not each.condition
            and (node is not file or each.position <= position)
            for node, each in near
        )
        if is_hiding and len(near) < len(found) and f":: {word}" not in signature:
            found = near
        else:
            self._unambiguous.add(word)
        self._meanings[word].update((id(entry[1]), entry) for entry in found)
        return found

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
            names.update(n for n in members if n in SILENT_MEMBERS or n.startswith("operator"))
            deduced = [members[name] for name in names if "auto" in members[name]]
            names.update(word for each in deduced for word in type_words(each) if word in members)
        if declaration.name in self._constructed:
            names.update(name for name in members if "(" not in members[name])
        if entry[0] is self._node:  # it spells the types of its own members
            return []
        named = (f"{name} {members[name]}" for name in names)
        return [declaration.name, declaration.signature, declaration.held, *named]


def _is_expanded(reference: Reference) -> bool:
    return bool(reference.macros) and reference.use.form not in _NOT_EXPANDED


def find_in_stdlib(word: str, uses_std: bool) -> stdlib.StdlibName | None:
    stdlib_name = stdlib.lookup(word) or (stdlib.lookup(f"std::{word}") if uses_std else None)
    return stdlib_name if stdlib_name and stdlib_name.kind != "namespace" else None
