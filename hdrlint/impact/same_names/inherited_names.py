"""The same names: a header that takes a name from its includers still gets it in time.

    static inline int weight(void) { return store_first()->weight; }  // and it includes nothing

This needs whichever header declares `store_first`, and the body of the class that it returns. The
header cannot say which those are, so each replay is searched for them by name.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import partial

from hdrlint.graph.model import Node
from hdrlint.impact.couplings import Couplings
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.places import Places
from hdrlint.impact.replay import Loss, Replay
from hdrlint.project.conventions import may_be_flag
from hdrlint.scanner.records import Declaration, Kind, Trait
from hdrlint.sema.implicit_uses import type_words
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.sema.references import Strength
from hdrlint.sema.requirements import Requirement

_LEADS_TO_TYPES = (Kind.FUNCTION, Kind.VARIABLE, Kind.ALIAS)


class InheritedNames:
    def __init__(self, facts: ProjectFacts, places: Places) -> None:
        self._facts = facts
        self._places = places
        self._couplings = Couplings(facts, places, self._unmet, self._declared)
        self._inherited_types = facts.derived.memo(partial(_types_from_includer, facts)).__getitem__

    def losses(self, replay: Replay) -> Iterator[Loss]:
        for name, users in self._couplings.suspects(replay, with_root=False).items():
            for user in users:
                yield from self._judge(replay, user, name)

    def _unmet(self, node: Node) -> Set[str]:
        facts = self._facts[node]
        if self._places.stands_alone(node):  # that source may have had them from a `-D`
            flags = set(filter(may_be_flag, facts.unmet))
            return flags | facts.incomplete.keys() if self._may_pass_any_pointer(node) else flags
        uses, settled = facts.implicit_uses, self._places.settled(node) | node.bit
        unsettled = {
            each.name
            for word in uses.types
            for header, each in uses.meanings(word)
            if each.kind is Kind.CLASS and not header.bit & settled
        }
        return facts.unmet | facts.incomplete.keys() | unsettled | self._inherited_types(node)

    def _declared(self, node: Node) -> Set[str]:
        facts = self._facts[node]
        return facts.declarations_of.keys() | facts.namespaces

    def requirements(self, root: Node) -> Iterator[Requirement]:
        """Yield the classes that a header includes itself, for functions that it does not."""
        for name in sorted(self._inherited_types(root)) if root.is_header else ():
            for node, each in self._facts[root].lookup.visible(name):
                if node is not root and self._needs_body(root, each):
                    yield Requirement(name, node.bit, Strength.POSSIBLE)

    def _judge(self, replay: Replay, user: Node, name: str) -> Iterator[Loss]:
        """Judge a name that a header does not resolve for itself."""
        groups = self._equal_providers(replay, user, name)
        if may_be_flag(name) and not replay.root.is_header:
            yield from self._overrides_flag(replay, user, name, [n for g in groups for n in g])
        for providers in groups:
            may_choose = self._may_choose_overload(user, providers[0], name)
            for position, builds in self._places.of_word(user, name):
                lost = self._places.lost_name(replay, user, position, providers, name)
                if may_choose:
                    had, has = replay.had_and_has(user, position, providers)
                    lost |= has & ~had
                is_provable = not (may_choose or may_be_flag(name))
                if lost & builds and not (
                    is_provable and self._places.does_without(replay, user, providers)
                ):
                    kind = HazardKind.LOST_NAME_FOR_HEADER
                    hazard = Hazard(kind, replay.root, Level.HARM, providers[0], user, name)
                    yield replay.loss(hazard, lost & builds, providers, user)
                    return

    def _overrides_flag(
        self, replay: Replay, user: Node, name: str, providers: Sequence[Node]
    ) -> Iterator[Loss]:
        """A source that compiles with no declaration of a name has it from the command line."""
        for node in providers:
            if not any(map(replay.before.builds, providers)) and node in replay.new:
                hazard = Hazard(
                    HazardKind.OTHER_MACRO_IN_HEADER, replay.root, other=user, name=name
                )
                yield replay.loss(hazard, replay.new[node], [node])

    def _equal_providers(self, replay: Replay, user: Node, name: str) -> list[list[Node]]:
        """Group the declarers of a name, so that any one of a group will do."""
        facts = self._facts[user]
        groups: dict[object, dict[Node, None]] = defaultdict(dict)
        for node in self._couplings.definers(replay, name):
            theirs = self._facts[node]
            if name in theirs.namespaces and name in facts.named_namespaces:
                groups[Kind.NAMESPACE][node] = None
            for each in theirs.declarations_of.get(name, ()) if node is not user else ():
                if name in facts.unmet:
                    groups[each.scope, Kind.FORWARD][node] = None
                    is_body = each.kind is not Kind.FORWARD
                else:
                    is_body = self._needs_body(user, each)
                # Two definitions of a function are two functions, whatever they are called.
                is_unique = each.kind is Kind.FUNCTION and each.traits & Trait.DEFINITION
                if is_body:
                    groups[node if is_unique else each.scope][node] = None
        return [list(group) for group in groups.values()]

    def _needs_body(self, user: Node, declaration: Declaration) -> bool:
        """Whether a header may need more than the name of a class that it deals with."""
        facts, name = self._facts[user], declaration.name
        is_accessed = not facts.implicit_uses.members.isdisjoint(declaration.members or ())
        # A pointer that a call returns may be converted to one to a base.
        may_convert = bool(declaration.signature) and name not in facts.uses_of
        is_needed = is_accessed or may_convert or facts.incomplete.get(name, False)
        return declaration.kind is Kind.CLASS and is_needed

    def _may_choose_overload(self, user: Node, provider: Node, name: str) -> bool:
        """A pointer converts to `Base *` if its class is complete, and else to `void *`. Either
        compiles, so the body may neither go nor come."""
        facts, declarations = self._facts[user], self._facts[provider].declarations_of.get(name, ())
        has_bases = any(each.kind is Kind.CLASS and each.signature for each in declarations)
        return has_bases and name not in facts.uses_of and self._may_pass_any_pointer(user)

    def _may_pass_any_pointer(self, user: Node) -> bool:
        """Whether a file calls a function that takes `void *`, or one that it cannot see."""
        facts = self._facts[user]
        if not user.has_cxx_syntax:
            return False
        names = facts.implicit_uses.from_macros.union(facts.symbols.called.split())
        takes_any = (
            each.kind is Kind.FUNCTION and "void *" in each.signature.partition("@")[2]
            for name in names
            for _, each in facts.lookup.visible(name)
        )
        return any(takes_any) or bool(self._inherited_types(user))


def _types_from_includer(facts: ProjectFacts, header: Node) -> set[str]:
    """`sema.implicit_uses` follows the types of what a file reaches. This does the same, more
    roughly, for what only its first includer reaches."""
    context, file = facts.graph.context(header), facts[header]
    types: set[str] = set()
    names = file.unmet if context and header.outline.code_spans else set()
    while names:
        declarers = facts.graph.nodes(facts.words.load_declaring(names, context))
        words = {
            word.removeprefix("struct ")
            for node in declarers
            for name in facts[node].declarations_of.keys() & names
            for each in facts[node].declarations_of[name]
            if each.kind in _LEADS_TO_TYPES
            for word in type_words(each.signature)
        }
        names = words - types
        types |= words
    return types
