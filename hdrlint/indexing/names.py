"""The names that a library declares, and what a use of each brings into play.

    QHeaderView *QTableView::verticalHeader() const;

The member leads to `QHeaderView`, so a file that calls it may need that class without spelling it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from itertools import chain

from msgspec import Struct, field
from msgspec.structs import replace

from hdrlint.base import limits
from hdrlint.graph.model import Mask, Node
from hdrlint.indexing.reading import Library
from hdrlint.libraries.records import CONSTRUCTOR, Member, Name, NameKind
from hdrlint.project.conventions import PLATFORM_MACRO, is_internal_namespace
from hdrlint.scanner.records import Declaration, Form, Kind, Trait, qualify
from hdrlint.sema.expansions import body_of, is_number
from hdrlint.sema.implicit_uses import SILENT_MEMBERS, type_words
from hdrlint.sema.index import provides
from hdrlint.stdlib.traits import FEATURE_MACRO

_KINDS = {
    Kind.CLASS: NameKind.CLASS,
    Kind.ALIAS: NameKind.ALIAS,
    Kind.USING: NameKind.ALIAS,
    Kind.FUNCTION: NameKind.FUNCTION,
    Kind.VARIABLE: NameKind.VALUE,
    Kind.ENUMERATOR: NameKind.VALUE,
    Kind.NAMESPACE: NameKind.NAMESPACE,
    Kind.NAMESPACE_ALIAS: NameKind.NAMESPACE,
}
_TYPES = (NameKind.CLASS, NameKind.ALIAS)
_STREAM_OPERATORS = ("operator<<", "operator>>")  # each returns an operand


class Entity(Struct, eq=False):
    """All the declarations of one name, of one kind and in one scope."""

    name: str
    kind: NameKind
    scope: str
    parts: Mask = 0
    words: set[str] = field(default_factory=set)  # in its signatures, bases or bodies
    accessed: set[str] = field(default_factory=set)  # the members that a macro names
    members: dict[str, set[str]] = field(default_factory=dict)  # with the words of each
    is_trait: bool = True  # a class template with nothing but types and constants in it
    leads: "set[Entity]" = field(default_factory=set)

    @property
    def qualified_name(self) -> str:
        return qualify(self.scope, self.name)


class Names:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._by_name: dict[str, dict[tuple[NameKind, str], Entity]] = defaultdict(dict)
        self._opened_in = _openings(library)
        self._classes = {node: _names_of(library, node, Kind.CLASS) for node in library.files}
        functions = (_names_of(library, node, Kind.FUNCTION) for node in library.files)
        self._overloaders = Counter(chain.from_iterable(functions))  # how many parts have each
        for node in library.files:
            self._add_declarations(node)
            self._add_macros(node)
        for node in library.files:
            self._add_options(node)
        self._entities = [each for named in self._by_name.values() for each in named.values()]
        self._link()

    def called(self, word: str) -> Iterable[Entity]:
        return self._by_name[word].values() if word in self._by_name else ()

    def types_among(self, words: Set[str], scope: str) -> Iterator[Entity]:
        """Yield the types that the words of a declaration in some scope may name."""
        for entity in (each for word in words for each in self.called(word)):
            is_around = f"{scope}::".startswith(f"{entity.scope}::") or not entity.scope
            if entity.kind in _TYPES and (is_around or entity.scope.rpartition("::")[2] in words):
                yield entity

    def rows(self) -> Iterator[str]:
        owners: dict[tuple[str, frozenset[str]], list[str]] = defaultdict(list)
        for entity in self._entities:
            leads = sorted({each.qualified_name for each in entity.leads})
            name = Name(entity.name, entity.kind, entity.scope, entity.parts, leads)
            yield replace(name, accessed=sorted(entity.accessed)).row()
            for member, words in entity.members.items():
                types = self._objects_among(words, entity)
                names = frozenset(each.qualified_name for each in types if _is_or_leads(each))
                owners[member, names].append(entity.qualified_name)
        for (member, names), classes in owners.items():
            yield Member(sorted(names), sorted(classes)).row(member)

    def _entity(self, name: str, kind: NameKind, scope: str = "") -> Entity:
        return self._by_name[name].setdefault((kind, scope), Entity(name, kind, scope))

    def _add_declarations(self, node: Node) -> None:
        classes: list[Entity] = []  # what the last class at namespace scope is known as
        for each in self._library.symbols[node].declarations:
            if each.traits & Trait.NESTED:  # its members count as those of the class around it
                for entity in classes:
                    _add_members(entity, each)
            elif each.name and each.kind in _KINDS and provides(each):
                entities = [self._declare(node, each, scope) for scope in self._scopes(each)]
                classes = entities if each.kind is Kind.CLASS else classes

    def _scopes(self, declaration: Declaration) -> list[str]:
        """Return the scopes in which users may find a name. Other operators have no name to use."""
        name, scope = declaration.name, declaration.scope
        if name.startswith("operator") and not name.isidentifier() and '"' not in name:
            return []
        scopes = dict.fromkeys([scope, *self._opened_in.get(scope, ())])
        return [each for each in scopes if not is_internal_namespace(each)]

    def _declare(self, node: Node, declaration: Declaration, scope: str) -> Entity:
        entity = self._entity(declaration.name, _KINDS[declaration.kind], scope)
        if self._comes_with_its_class(node, declaration):
            entity.words |= words_of(declaration.signature.partition("@")[0]) - self._classes[node]
        elif entity.kind is not NameKind.NAMESPACE:
            entity.parts |= node.bit
            entity.is_trait &= _is_trait(declaration)
            entity.words |= words_of(f"{declaration.signature} {declaration.held}")
            _add_members(entity, declaration)
        return entity

    def _comes_with_its_class(self, node: Node, declaration: Declaration) -> bool:
        """Match `swap(QPen &, QPen &)`, which matters only to a file that has a `QPen`."""
        return (
            declaration.kind is Kind.FUNCTION
            and self._overloaders[declaration.name] >= limits.OVERLOADING_PARTS
            and not self._classes[node].isdisjoint(
                words_of(declaration.signature.partition("@")[2])
            )
        )

    def _add_macros(self, node: Node) -> None:
        for macro in node.outline.macros:
            if macro.body is not None and not macro.is_temporary:
                entity = self._entity(macro.name, NameKind.MACRO)
                entity.parts |= node.bit
                if macro.body and not is_number(macro.body):
                    body = body_of(macro)
                    entity.words |= words_of(" ".join(body.names))
                    entity.accessed |= body.members

    def _add_options(self, node: Node) -> None:
        for use in self._library.symbols[node].uses:
            is_compilers = PLATFORM_MACRO.fullmatch(use.name) or FEATURE_MACRO.fullmatch(use.name)
            is_known = any(each.kind is NameKind.MACRO for each in self.called(use.name))
            if use.form is Form.TEST and not (is_compilers or is_known):
                self._entity(use.name, NameKind.OPTION).parts |= node.bit

    def _link(self) -> None:
        """Find the leads, and keep those that end in a class or in what a part does not bring."""
        members = {member for entity in self._entities for member in entity.members}
        users: dict[Entity, list[Entity]] = defaultdict(list)
        for entity in self._entities:
            entity.accessed &= members
            for other in self._named_by(entity):
                users[other].append(entity)
        always, nodes = self._library.reach.always, self._library.numbering.nodes
        for other, entities in users.items():
            for entity in entities:
                if not all(always(node) & other.parts for node in nodes(entity.parts)):
                    entity.leads.add(other)
        pending = list(filter(_is_or_leads, self._entities))
        for other in pending:
            for entity in users.pop(other, ()):
                entity.leads.add(other)
                pending.append(entity)

    def _objects_among(self, words: Set[str], user: Entity) -> set[Entity]:
        """A signature that names a trait does not compile without it, so no user need bring it."""
        types = self.types_among(words, user.scope)
        return {each for each in types if not each.is_trait and each is not user}

    def _named_by(self, entity: Entity) -> set[Entity]:
        found = self._objects_among(entity.words, entity)
        if entity.kind is NameKind.MACRO:
            named = (each for word in entity.words for each in self.called(word))
            found.update(
                each
                for each in named
                if not each.scope or each.scope.rpartition("::")[2] in entity.words
                if each.kind not in (NameKind.OPTION, NameKind.NAMESPACE)
            )
        elif entity.kind is NameKind.ALIAS and entity.name in entity.words:  # `using other::name;`
            found.update(each for each in self.called(entity.name) if each.parts)
        return found - {entity}


def words_of(signature: str) -> set[str]:
    """Return the words that may name a library's types. The standard library's are left out."""
    words = type_words(signature)
    return {word.removeprefix("struct ") for word in words if not word.startswith("std::")}


def _names_of(library: Library, node: Node, kind: Kind) -> set[str]:
    declarations = library.symbols[node].declarations
    return {
        d.name
        for d in declarations
        if d.kind is kind and provides(d) and not d.traits & Trait.NESTED
    }


def _is_trait(declaration: Declaration) -> bool:
    signatures = (declaration.members or {}).values()
    return (
        declaration.kind is Kind.CLASS
        and bool(declaration.traits & Trait.TEMPLATE)
        and all(not each or each.startswith(("typedef", "static const")) for each in signatures)
        and not any("(" in each for each in signatures)
        and (bool(signatures) or not declaration.signature)
    )


def _is_or_leads(entity: Entity) -> bool:
    return entity.kind is NameKind.CLASS or bool(entity.leads or entity.accessed)


def _add_members(entity: Entity, declaration: Declaration) -> None:
    for name, signature in (declaration.members or {}).items():
        is_silent = name in SILENT_MEMBERS or name.startswith("operator")
        if is_silent and name not in (CONSTRUCTOR, *_STREAM_OPERATORS):
            entity.words |= words_of(signature.partition("(")[0])
        if name == CONSTRUCTOR or name.isidentifier():
            entity.members.setdefault(name, set()).update(words_of(signature))


def _openings(library: Library) -> dict[str, list[str]]:
    """Return the scopes in which the library says `using namespace` of each of its namespaces."""
    found = defaultdict(list)
    for symbols in library.symbols.values():
        for each in symbols.declarations:
            if each.kind is Kind.DIRECTIVE:
                target = each.signature.removeprefix("::")
                for name in (target, qualify(each.scope, target)):
                    found[name].append(each.scope)
    return found
