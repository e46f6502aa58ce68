"""What a file needs of a library that is known from its table.

    void tidy(QTableView *view) { view->verticalHeader()->hide(); }

`QTableView` is spelled. Its member `verticalHeader` leads to `QHeaderView`, so that class is in
play too, with its bases and whatever `hide` leads to in any of them. As in `implicit_uses`, names
are mostly matched without their scopes, which can only make the answer wider.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cached_property, reduce
from itertools import chain, filterfalse
from operator import or_

from hdrlint.libraries.records import Name, NameKind, Parts
from hdrlint.libraries.table import Table
from hdrlint.scanner.keywords import ISO_CXX
from hdrlint.scanner.records import Kind, Use, qualify
from hdrlint.sema.implicit_uses import type_words
from hdrlint.sema.libraries.vocabulary import Vocabulary

_TYPES = (NameKind.CLASS, NameKind.ALIAS)
_NO_ENTITIES = (NameKind.OPTION, NameKind.NAMESPACE)


class LibraryUses:
    def __init__(self, words: Vocabulary, table: Table) -> None:
        self._words = words
        self._file = words.file
        self._table = table

    @cached_property
    def spelled(self) -> dict[Name, list[Use]]:
        """Return the names that it uses where nothing of the project's can be meant."""
        found = defaultdict(list)
        for use in self._words.open_uses:
            for name in self._meanings(use):
                found[name].append(use)
        return dict(found)

    @cached_property
    def needs(self) -> list[Name]:
        """Return all that it may depend on, with what it spells first."""
        return list(dict.fromkeys([*self.spelled, *self._in_play()]))

    @cached_property
    def parts(self) -> Parts:
        return reduce(or_, (name.parts for name in self.needs), 0)

    def first_in(self, parts: Parts) -> Name | None:
        """Return something that it needs of some parts. What it spells is quicker to find."""
        spelled = next((name for name in self.spelled if name.parts & parts), None)
        return spelled or next((name for name in self.needs if name.parts & parts), None)

    @cached_property
    def classes(self) -> set[str]:
        return {name.qualified_name for name in self.needs if name.kind is NameKind.CLASS}

    @cached_property
    def exposed(self) -> list[Name]:
        """Return the names that mean something else to it without their parts: a macro, and what
        the file declares for itself."""
        return [name for name in self._named if name.kind is NameKind.MACRO or self.declares(name)]

    def declares(self, name: Name) -> bool:
        own = self._file.declarations_of.get(name.name, ())
        return any(each.kind is not Kind.FORWARD and each.scope == name.scope for each in own)

    def explains(self, written: str) -> bool:
        """Whether a name is the library's, or may be a member of one of its classes."""
        first, *_ = parts = written.removeprefix("::").split("::")
        names = (name for part in parts for name in self._table.names(part))
        if any(name.kind is not NameKind.NAMESPACE and self._is_in_sight(name) for name in names):
            return True
        return self.has_member(first) or first in self._in_macro_arguments

    def has_member(self, word: str) -> bool:
        return any(not self.classes.isdisjoint(each.owners) for each in self._table.members(word))

    def may_hold(self, written: str) -> bool:
        """Whether a name that the table lacks looks like the library's, of another version."""
        first, _, rest = written.removeprefix("::").partition("::")
        if self._has_namespace(self._words.with_targets([first]) if rest else self._words.opened):
            return True
        return self._table.may_hold(first) and not self._file.lookup.visible(first)

    @cached_property
    def names_namespace(self) -> bool:
        """Whether it says `using namespace`, or makes an alias, of one of the library's."""
        return self._has_namespace(self._words.with_targets(self._file.namespace_targets))

    def _has_namespace(self, words: Set[str]) -> bool:
        """Whether any is an outermost namespace of the library's own."""
        names = (name for word in words - {"std"} for name in self._table.names(word))
        return any(name.kind is NameKind.NAMESPACE and not name.scope for name in names)

    def _meanings(self, use: Use) -> Iterator[Name]:
        """Yield what `QTimer::timeout` or `boost::optional` names, by the rules of lookup."""
        scopes: Iterable[str] = self._file.lookup.view(use.scope).ranks
        for part in use.name.removeprefix("::").split("::"):
            for name in self._table.names(part):
                if name.scope in scopes and name.kind not in _NO_ENTITIES:
                    yield name
            scopes = [qualify(scope, part) for scope in scopes] if "::" in use.name else ()

    def _in_play(self) -> Iterator[Name]:
        table, members = self._table, set(self._words.members)
        # What the members that it names lead to, for each class that is not in play yet.
        waiting: dict[str, list[Name]] = defaultdict(list)
        for owner, leads in chain.from_iterable(map(table.member_leads, self._words.members)):
            waiting[owner] += leads
        pending = list(self._named)
        pending += chain.from_iterable(waiting.values() if self._words.may_hold_any_object else ())
        found, classes = set(), set()
        for name in pending:
            if name in found:
                continue
            found.add(name)
            yield name
            pending += table.leads(name)
            for member in filterfalse(members.__contains__, name.accessed):
                members.add(member)
                for owner, leads in table.member_leads(member):
                    (pending if owner in classes else waiting[owner]).extend(leads)
            if name.kind is NameKind.CLASS:
                classes.add(owner := name.qualified_name)
                pending += waiting.pop(owner, ())
                if name.name in self._words.written:  # an argument may be converted
                    pending += table.constructor_leads.get(owner, ())

    @cached_property
    def _named(self) -> list[Name]:
        """Return what the file spells, and what the project's own declarations lead to."""
        names = chain.from_iterable(map(self._table.names, self._words.all))
        return [name for name in names if name.parts and self._may_mean(name)]

    def _may_mean(self, name: Name) -> bool:
        word, words = name.name, self._words
        if name.kind is NameKind.OPTION:  # a file that sets one wants what it changes
            return word in self._file.node.outline.definitions
        if word in ISO_CXX and name.kind is not NameKind.MACRO:  # the table's scan misread it
            return False
        if word in words.used:  # a function may be found by its arguments
            return name.kind is NameKind.FUNCTION or self._is_in_sight(name)
        if word in words.types and name.kind in _TYPES:
            return self._is_in_sight(name)
        # The scan may have misread code that only the library's macros make sense of.
        return word in words.written and not name.scope

    def _is_in_sight(self, name: Name) -> bool:
        return not name.scope or name.scope.rpartition("::")[2] in self._words.namespaces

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
