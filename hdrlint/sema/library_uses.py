"""What a file needs of a library that is known from its table.

    void tidy(QTableView *view) { view->verticalHeader()->hide(); }

`QTableView` is spelled. Its member `verticalHeader` leads to `QHeaderView`, so that class is in
play too, with its bases and whatever `hide` leads to in any of them. As in `implicit_uses`, names
are mostly matched without their scopes, which can only make the answer wider.
"""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property

from msgspec import Struct

from hdrlint.graph.model import FileKind, Node
from hdrlint.libraries.records import CONSTRUCTOR, Name, NameKind, Parts, parts_of
from hdrlint.libraries.table import Table
from hdrlint.project.conventions import OPTIONS_HEADER, is_moc_output
from hdrlint.scanner.records import Kind, Use, qualify
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.implicit_uses import type_words

_TYPES = (NameKind.CLASS, NameKind.ALIAS)
_NO_ENTITIES = (NameKind.OPTION, NameKind.NAMESPACE)


class Need(Struct, frozen=True):
    """A name of the library that a file may depend on. Every part that declares it counts."""

    name: Name
    parts: Parts
    uses: Sequence[Use]  # where it is spelled, and nothing of the project's can be meant


class LibraryUses:
    def __init__(self, file: FileFacts, table: Table) -> None:
        self._file = file
        self._table = table
        self._words = frozenset(file.symbols.words.split())

    @cached_property
    def needs(self) -> list[Need]:
        """Return them with the spelled ones first."""
        spelled: dict[int, list[Use]] = {}
        names = {}
        for use in self._open_uses:
            for name in self._meanings(use):
                spelled.setdefault(id(name), []).append(use)
                names[id(name)] = name
        names |= self._in_play
        return [Need(n, parts_of(n.parts), spelled.get(key, ())) for key, n in names.items()]

    @cached_property
    def parts(self) -> Parts:
        return parts_of(part for need in self.needs for part in need.name.parts)

    @cached_property
    def classes(self) -> set[str]:
        return {n.qualified_name for n in self._in_play.values() if n.kind is NameKind.CLASS}

    def explains(self, written: str) -> bool:
        """Whether a name is the library's, or may be a member of one of its classes."""
        first, *_ = parts = written.removeprefix("::").split("::")
        names = (name for part in parts for name in self._table.names(part))
        if any(self._is_in_sight(n) and n.kind is not NameKind.NAMESPACE for n in names):
            return True
        owners = (member.owners for member in self._table.members(first))
        return not all(map(self.classes.isdisjoint, owners)) or first in self._in_macro_arguments

    def may_hold(self, written: str) -> bool:
        """Whether a name that the table lacks looks like the library's, of another version."""
        first, _, rest = written.removeprefix("::").partition("::")
        if self._has_namespace(self._with_targets([first]) if rest else self._opened):
            return True
        return self._table.may_hold(first) and not self._file.lookup.visible(first)

    @cached_property
    def names_namespace(self) -> bool:
        """Whether it says `using namespace`, or makes an alias, of one of the library's."""
        return self._has_namespace(self._with_targets(_split(self._file.namespace_targets)))

    def _has_namespace(self, words: Set[str]) -> bool:
        """Whether any is an outermost namespace of the library's own."""
        names = (name for word in words - {"std"} for name in self._table.names(word))
        return any(name.kind is NameKind.NAMESPACE and not name.scope for name in names)

    @cached_property
    def _open_uses(self) -> list[Use]:
        """Return the uses for which the project has no more than a `class Name;`."""
        resolution = self._file.resolution
        declared = (
            each.use
            for each in resolution.references
            if each.entries and not (each.macros or each.stdlib_name)
            if all(declaration.kind is Kind.FORWARD for _, declaration in each.entries)
        )
        return sorted((*resolution.unresolved, *declared), key=lambda use: use.position)

    def _meanings(self, use: Use) -> Iterator[Name]:
        """Yield what `QTimer::timeout` or `boost::optional` names, by the rules of lookup."""
        scopes: Iterable[str] = self._file.lookup.view(use.scope).ranks
        for part in use.name.removeprefix("::").split("::"):
            names = [name for name in self._table.names(part) if name.scope in scopes]
            yield from (name for name in names if name.kind not in _NO_ENTITIES)
            scopes = [qualify(scope, part) for scope in scopes]

    @cached_property
    def _in_play(self) -> dict[int, Name]:
        found: dict[int, Name] = {}
        members = self._members | self._file.implicit_uses.members
        rows = [row for word in sorted(members) for row in self._table.members(word)]
        classes: set[str] = set()
        pending = list(self._named())
        pending += self._led_to(lead for row in rows if self._is_blind for lead in row.leads)
        while pending:
            name = pending.pop()
            if id(name) in found:
                continue
            found[id(name)] = name
            leads = [lead for lead in name.leads if lead[0] != "."]
            for member in {lead[1:] for lead in name.leads if lead[0] == "."} - members:
                members.add(member)
                rows += (more := self._table.members(member))
                leads += (
                    lead for r in more if not classes.isdisjoint(r.owners) for lead in r.leads
                )
            if name.kind is NameKind.CLASS:
                classes.add(owner := name.qualified_name)
                built = self._table.members(CONSTRUCTOR) if name.name in self._words else ()
                leads += (lead for r in (*rows, *built) if owner in r.owners for lead in r.leads)
            pending += self._led_to(leads)
        return found

    def _led_to(self, leads: Iterable[str]) -> Iterator[Name]:
        for scope, _, word in (lead.rpartition("::") for lead in leads):
            names = self._table.names(word)
            yield from (n for n in names if n.scope == scope and n.kind not in _NO_ENTITIES)

    def _named(self) -> Iterator[Name]:
        """Yield the names that the file spells, or that the project's own declarations lead to."""
        file, names = self._file, self._table.names
        for word in sorted(self._used | self._words | self._types):
            for name in names(word):
                if name.kind is NameKind.OPTION:  # a file that sets one wants what it changes
                    is_meant = word in file.node.outline.definitions
                elif word in self._used:
                    is_meant = self._is_in_sight(name) or name.kind is NameKind.FUNCTION
                elif name.kind in _TYPES:
                    is_meant = self._is_in_sight(name) if word in self._types else not name.scope
                else:  # in code that only the library's macros make sense of
                    is_meant = word in self._words and not name.scope
                if is_meant and name.parts:
                    yield name

    def _is_in_sight(self, name: Name) -> bool:
        return not name.scope or name.scope.rpartition("::")[2] in self._namespaces

    @cached_property
    def _used(self) -> set[str]:
        file, symbols = self._file, self._file.symbols
        written = [use.name for use in symbols.uses if not use.name.startswith("std::")]
        written += (*symbols.mentions, *symbols.implied, *file.implicit_uses.from_macros)
        written += (macro.name for macro in file.node.outline.macros)
        written += (name for body in file.macro_bodies for name in body.names)
        return _split(written) | file.implicit_uses.in_tests

    @cached_property
    def _types(self) -> set[str]:
        """Return the words of the signatures that it deals with, and of its classes' bases."""
        file = self._file
        declarations = (each for word in self._words for _, each in file.lookup.visible(word))
        bases = (type_words(each.signature) for each in declarations if each.kind is Kind.CLASS)
        words = file.implicit_uses.types.union(*bases, file.words_for_moc)
        return _split(word for word in words if not word.startswith("std::"))

    @cached_property
    def _members(self) -> set[str]:
        bodies = (body.members for body in self._file.macro_bodies)
        return self._used.union(self._file.symbols.called.split(), *bodies)

    @cached_property
    def _opened(self) -> set[str]:
        """Return the namespaces in which it finds a name that it does not qualify."""
        scopes = {use.scope for use in self._file.symbols.uses}
        return _split(name for scope in scopes for name in self._file.lookup.view(scope).ranks)

    @cached_property
    def _namespaces(self) -> set[str]:
        return self._with_targets(self._used | self._words | self._types) | self._opened

    def _with_targets(self, words: Iterable[str]) -> set[str]:
        """Return some words, and the namespaces that any of them is an alias of."""
        found = set(words)
        entries = (each for word in found for _, each in self._file.lookup.visible(word))
        return found | _split(d.signature for d in entries if d.kind is Kind.NAMESPACE_ALIAS)

    @cached_property
    def _is_blind(self) -> bool:
        """Whether it may hold an object of any class, from a header such as `ui_dialog.h`."""
        return bool(self._file.reach & self._file.index.graph.mask_where(_may_hand_out_objects))

    @cached_property
    def _in_macro_arguments(self) -> Set[str]:
        """Return the words in `Q_PROPERTY(QUrl url READ url)`, which the scan took for a member."""
        return {
            word
            for each in self._file.symbols.declarations
            for member, signature in (each.members or {}).items()
            if any(name.kind is NameKind.MACRO for name in self._table.names(member))
            for word in type_words(signature)
        }


def _may_hand_out_objects(node: Node) -> bool:
    is_unknown = node.kind is FileKind.UNKNOWN_HEADER and not node.library
    return is_unknown and not (is_moc_output(node.basename) or OPTIONS_HEADER.search(node.name))


def _split(names: Iterable[str]) -> set[str]:
    return {part for name in names for part in name.removeprefix("struct ").split("::") if part}
