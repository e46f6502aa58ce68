"""Name lookup as seen from one file: namespaces, using-directives, classes and their bases."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from hdrlint.base import limits, tuning
from hdrlint.base.memo import Memo
from hdrlint.graph.model import Mask, Node
from hdrlint.scanner.records import Kind, Trait
from hdrlint.sema.index import Entry, SymbolIndex, provides

_TEMPLATE_ARGUMENTS = re.compile(r" ?<[^<>]*>")
_BASE_NOISE = re.compile(r"\b(?:public|protected|private|virtual|typename|template|const)\b| ")
_NAMESPACES = (Kind.NAMESPACE, Kind.NAMESPACE_ALIAS)


class ScopeView(Struct):
    """What is in sight from one scope."""

    ranks: dict[str, int]  # the scopes to search; the lowest rank that has a name hides the rest
    members: set[str]
    has_unknown_base: bool = False
    # Members of a template's bases. If a base depends on a parameter, they hide nothing.
    dependent: frozenset[str] = frozenset()


class LookupResult(Struct, frozen=True):
    """What a written name leads to. With no entries, `name` may be the standard library's."""

    name: str  # up to the first part that is no namespace
    entries: Sequence[Entry] = ()
    aliases: Sequence[Entry] = ()  # namespace aliases on the way


class _Reachable:
    def __init__(self, index: SymbolIndex, reach: Mask) -> None:
        self.own: dict[str, list[Entry]] = defaultdict(list)
        self._graph = index.graph
        self._entries = index.entries
        self._reach = reach

    def named(self, name: str) -> list[Entry]:
        found = self.reached(self._entries[name]) if name in self._entries else []
        return found + self.own[name] if name in self.own else found

    def reached(self, entries: Sequence[Entry]) -> list[Entry]:
        if len(entries) < tuning.MANY_DECLARATIONS:
            reach = self._reach
            return [entry for entry in entries if entry[0].bit & reach]
        nodes = self._nodes  # in a project this large masks are long, and a set is quicker
        return [entry for entry in entries if entry[0] in nodes]

    @cached_property
    def _nodes(self) -> set[Node]:
        return set(self._graph.nodes(self._reach))


class Lookup:
    def __init__(self, index: SymbolIndex, node: Node, reach: Mask) -> None:
        reachable = _Reachable(index, reach & ~node.bit)
        # Every declaration of an unqualified name that the file reaches, in any scope.
        self.visible = Memo(reachable.named).__getitem__
        self._views: dict[str, ScopeView] = {}
        self._directives: dict[str, list[str]] = defaultdict(list)
        self._entered = 0  # classes whose views are being filled in, each for a base of the last
        symbols = index.symbols(node)
        directives = [entry[1] for entry in reachable.reached(index.directives)]
        for declaration in symbols.declarations:
            if declaration.kind is Kind.DIRECTIVE:
                directives.append(declaration)
            elif provides(declaration):
                reachable.own[declaration.name].append((node, declaration))
        for directive in directives:
            target = self._namespace(directive.signature, directive.scope)
            self._directives[directive.scope].append(target)
        home = next((d.scope for d in symbols.declarations if d.kind is Kind.FUNCTION), "")
        for written in symbols.local_directives:
            self._directives[""].append(self._namespace(written, home))
        self._views.clear()

    def view(self, scope: str) -> ScopeView:
        if (view := self._views.get(scope)) is None:
            view = self._views[scope] = ScopeView({}, set())
            if scope:
                self._enter(scope, view)
            else:
                view.ranks = dict.fromkeys(self._with_directives(""), 0)
        return view

    def find(self, written: str, view: ScopeView) -> LookupResult:
        """Look up `name`, `a::b::name` or `::name`."""
        if "::" not in written:
            return LookupResult(written, self._unqualified(written, view))
        first, *rest = written.split("::")
        if not first:
            view, first, rest = self.view(""), rest[0], rest[1:]
            if not rest:
                return self.find(first, view)
        if first == "std":
            return LookupResult("::".join([first, *rest]))
        entries = self._unqualified(first, view)
        entries = [e for e in entries if e[1].kind > Kind.ENUMERATOR] or self._outer(first, view)
        aliases: list[Entry] = []
        name = first
        for number, part in enumerate(rest):
            if not entries or entries[0][1].kind not in _NAMESPACES:
                break
            declaration = entries[0][1]
            if declaration.kind is Kind.NAMESPACE_ALIAS:
                aliases += entries
                namespace = self._namespace(declaration.signature, declaration.scope)
            elif declaration.traits & Trait.INLINE:
                namespace = declaration.scope
            else:
                namespace = declaration.qualified_name
            if namespace.partition("::")[0] == "std":
                return LookupResult("::".join([namespace, *rest[number:]]), (), aliases)
            scopes = self._with_directives(namespace)
            entries = [entry for entry in self.visible(part) if entry[1].scope in scopes]
            name += "::" + part
        return LookupResult(name if entries else written.removeprefix("::"), entries, aliases)

    def _unqualified(self, name: str, view: ScopeView) -> Sequence[Entry]:
        entries = self.visible(name)
        ranks = view.ranks
        if len(entries) < 2:
            return entries if entries and entries[0][1].scope in ranks else ()
        entries = [entry for entry in entries if entry[1].scope in ranks]
        nearest = min((ranks[entry[1].scope] for entry in entries), default=0)
        return [entry for entry in entries if ranks[entry[1].scope] == nearest]

    def _outer(self, name: str, view: ScopeView) -> list[Entry]:
        """Before `::`, a function or variable does not hide a namespace or class."""
        entries = self.visible(name)
        return [e for e in entries if e[1].kind > Kind.ENUMERATOR and e[1].scope in view.ranks]

    def _with_directives(self, namespace: str) -> list[str]:
        scopes = [namespace]
        seen = {namespace}
        for scope in scopes:
            for other in self._directives.get(scope, ()):
                if other not in seen:
                    seen.add(other)
                    scopes.append(other)
        return scopes

    def _namespace(self, written: str, scope: str, depth: int = 0) -> str:
        """Return the full name of the namespace that a directive or alias names."""
        entries = (
            self.find(written, self.view(scope)).entries if depth < limits.LOOKUP_DEPTH else ()
        )
        if not entries or written.partition("::")[0] == entries[0][1].name == "std":
            return written.removeprefix("::")
        declaration = entries[0][1]
        if declaration.kind is Kind.NAMESPACE_ALIAS:
            return self._namespace(declaration.signature, declaration.scope, depth + 1)
        return (
            declaration.scope if declaration.traits & Trait.INLINE else declaration.qualified_name
        )

    def _enter(self, scope: str, view: ScopeView) -> None:
        """Fill in the view of a scope, from that of the scope around it."""
        outer_name, _, last = scope.rpartition("::")
        outer = self.view(outer_name)
        view.ranks, view.members = dict(outer.ranks), outer.members
        view.has_unknown_base, view.dependent = outer.has_unknown_base, outer.dependent
        entries = self._unqualified(last, outer)
        rank = min(outer.ranks.values()) - 2
        if entries and entries[0][1].kind in _NAMESPACES:
            # `void a::f()` inside `namespace a` opens `a`, not `a::a`.
            for name in self._with_directives(entries[0][1].qualified_name):
                view.ranks[name] = view.ranks.get(name, 0)
            view.ranks[entries[0][1].qualified_name] = rank
            return
        view.members = set(outer.members)
        view.ranks[scope] = rank
        self._entered += 1
        classes = (
            list(self._classes(entries, view, set(), 0))
            if self._entered < limits.LOOKUP_DEPTH
            else []
        )
        self._entered -= 1
        view.has_unknown_base |= not classes
        for _, declaration in classes:
            view.members.update(declaration.members or ())
            view.ranks[declaration.qualified_name] = rank
        for _, declaration in classes[:1]:
            view.ranks.setdefault(declaration.scope, rank + 1)
            view.members.discard(declaration.name)
            if declaration.traits & Trait.TEMPLATE and "<" in declaration.signature:
                view.dependent |= view.members.difference(outer.members, declaration.members or ())

    def _classes(
        self, entries: Sequence[Entry], view: ScopeView, seen: set[int], depth: int
    ) -> Iterator[Entry]:
        """Yield the classes that entries stand for, then their bases, each once."""
        view.has_unknown_base |= bool(entries) and depth >= limits.LOOKUP_DEPTH
        for entry in entries if depth < limits.LOOKUP_DEPTH else ():
            declaration = entry[1]
            if id(declaration) in seen:
                continue
            seen.add(id(declaration))
            if declaration.members is not None:
                yield entry
            if declaration.kind not in (Kind.CLASS, Kind.ALIAS, Kind.USING):
                continue
            for base in base_names(declaration.signature) if declaration.signature else ():
                around = self.view(declaration.scope)
                found = [e for e in self.find(base, around).entries if e[1] is not declaration]
                view.has_unknown_base |= not found and not base.startswith("std::")
                yield from self._classes(found, view, seen, depth + 1)


def base_names(signature: str) -> list[str]:
    """Return `Base` and `a::Other` from `: public Base<T>, a::Other`."""
    text = signature.replace(">>", "> >")
    while (shorter := _TEMPLATE_ARGUMENTS.sub("", text)) != text:
        text = shorter
    text = text.partition("@")[0].strip().removeprefix("typedef").removeprefix(": ")
    return [name for name in _BASE_NOISE.sub("", text).split(",") if name.strip(":")]
