"""The same names: whatever a file uses is still declared by the time that it is used.

    #include "util.h"   // goes, and <stdlib.h> with it
    #include "list.h"   // calls `free`, and has always had it from its includers
    void *p = malloc(1);

The file that is replayed is asked about all of its requirements. The headers that it reads are
asked only about what they do not include for themselves, since each is replayed on its own as well.
What a name *comes* to mean is in `overloads` and `newcomers`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import cache, partial

from hdrlint import stdlib
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.impact.couplings import Couplings
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.places import Places
from hdrlint.impact.replay import Loss, Replay, precede
from hdrlint.impact.same_names.inherited_types import inherited_types
from hdrlint.impact.system_headers import may_bring
from hdrlint.preprocessor.builds import ALL, Builds, builds_of
from hdrlint.preprocessor.lexer import END_OF_FILE, Position
from hdrlint.project.conventions import may_be_flag
from hdrlint.scanner.records import Declaration, Kind, Trait
from hdrlint.sema.project_facts import ProjectFacts, Visits
from hdrlint.sema.references import Strength
from hdrlint.sema.requirements import ANYWHERE, Requirement
from hdrlint.stdlib.traits import UBIQUITOUS


class LostNames:
    def __init__(self, facts: ProjectFacts, places: Places) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._places = places
        self._couplings = Couplings(facts, places, self._unmet, self._declared)
        self._inherited_types = cache(partial(inherited_types, facts))
        self._visits = Visits(facts.graph)
        self._open: dict[Node, list[Requirement]] = {}
        self._dependents: Mask = 0  # the headers that have any

    def losses(self, replay: Replay) -> Iterator[Loss]:
        root = replay.root
        if late := self._late(replay, root):
            for requirement in (*self._facts.requirements[root].all, *self._of_inherited(root)):
                yield from self._judge(replay, root, requirement, late)
        for node in self._visits.fresh(replay.within):
            if requirements := self._open_requirements(node):
                self._open[node] = requirements
                self._dependents |= node.bit
        for node in self._graph.nodes(self._dependents & replay.within & replay.after.headers):
            start = replay.after.reads[node][0].start
            doubtful = [each for each in self._open[node] if replay.done[each.providers] > start]
            if doubtful and (late := self._late(replay, node)):
                for requirement in doubtful:
                    yield from self._judge(replay, node, requirement, late)
        for name, users in self._couplings.suspects(replay, with_root=False).items():
            for user in users:
                yield from self._from_includers(replay, user, name)

    def _late(self, replay: Replay, user: Node) -> Mask:
        """Return the headers that may come too late for some of a file's text, or not at all."""
        if user.bit & replay.moved_mask:
            return replay.before.headers
        old, new = replay.before.reads[user], replay.after.reads[user]
        if user is not replay.root:
            return replay.delayed_past(old[0], old[-1])
        positions = [END_OF_FILE, *(place.position for place in self._places.code(user))]
        positions += [branch.position for branch in user.outline.branches]
        moments = {(old[0].time_at(position), new[0].time_at(position)) for position in positions}
        return mask_of(
            node
            for node in replay.moved
            if any(replay.is_late(node, then, now, ALL) for then, now in moments)
        )

    def _judge(
        self, replay: Replay, user: Node, requirement: Requirement, late: Mask
    ) -> Iterator[Loss]:
        unread = late & self._facts.unread if requirement.stdlib_name else 0
        if not (requirement.providers & late or unread):
            return
        mask = requirement.providers
        if user is not replay.root and requirement.stdlib_name:
            # The project may have its own, as a kernel has `size_t`.
            mask |= self._facts[replay.root].own_providers(requirement.symbol)
        builds = builds_of(requirement.condition + user.platform_condition)
        for position in self._positions(user, requirement):
            if replay.done[mask] < replay.after.reads[user][0].time_at(position):
                continue
            providers = self._graph.nodes(mask & (replay.within | replay.root.bit))
            lost = builds & self._lost(replay, user, position, providers, requirement.symbol)
            culprits = providers
            if unread and not lost:
                lost, culprits = self._lost_by_accident(
                    replay, user, position, requirement, providers, unread
                )
            if lost & builds and not self._is_vouched_for(replay, user, culprits):
                hazard = Hazard(HazardKind.LOST_NAME, user, Level.HARM, name=requirement.symbol)
                yield replay.loss(hazard, lost & builds, culprits, user, requirement, position)
                return

    def _positions(self, user: Node, requirement: Requirement) -> list[Position]:
        if requirement.position != ANYWHERE:
            return [requirement.position]
        return [*(place.position for place in self._places.code(user)), END_OF_FILE]

    def _lost(
        self, replay: Replay, user: Node, position: Position, providers: Sequence[Node], name: str
    ) -> Builds:
        # A file that is half read, as in a loop, may have come to the declaration or not.
        first, last = (partial(self._declared_at, name, end) for end in (0, -1))
        lost = replay.lost(user, position, providers, last)
        if any(node is replay.root or self._places.is_in_loop(node) for node in providers):
            lost |= replay.lost(user, position, providers, first)
        return lost

    def _declared_at(self, symbol: str, which: int, node: Node) -> Position:
        name = symbol.rpartition("::")[2].removeprefix("struct ")
        found = [each.position for each in self._facts[node].declarations_of.get(name, ())]
        found += [macro.position for macro in node.outline.definitions.get(name, ())]
        return sorted(found)[which] if found else END_OF_FILE

    def _lost_by_accident(
        self,
        replay: Replay,
        user: Node,
        position: Position,
        requirement: Requirement,
        providers: Sequence[Node],
        unread: Mask,
    ) -> tuple[Builds, list[Node]]:
        """With no provider in sight, a name came through some system header: any may be the one."""
        after, nodes = replay.after, self._graph.nodes
        if requirement.symbol in UBIQUITOUS:
            providers = [*providers, *nodes(self._facts.hosted & after.headers)]
        served = precede(after, providers, user, position)
        is_plain = (
            requirement.is_standard
            and not requirement.condition
            and requirement.position != ANYWHERE
        )
        # A platform's header under any condition is taken to be under the right one.
        if (served and not is_plain) or self._facts[replay.root].may_reach_namesakes:
            return 0, []
        builds, culprits = 0, []
        for node in nodes(unread) if replay.kept(user) & ~served else ():
            if may_bring(node, requirement) and (
                lost := replay.lost(user, position, [node]) & ~served
            ):
                builds |= lost
                culprits.append(node)
        return builds, culprits

    def _is_vouched_for(self, replay: Replay, user: Node, providers: Sequence[Node]) -> bool:
        if user is replay.root or any(node is replay.root for node in providers):
            return False
        return self._places.is_vouched_for(replay, user, mask_of(providers))

    def _open_requirements(self, node: Node) -> list[Requirement]:
        """Return what a header knows the providers of, and may not have read in time."""
        if self._places.stands_alone(node):
            return []
        settled, always = self._places.settled(node), self._graph.reach.always(node)
        requirements = self._facts.requirements[node]
        is_top_down = not always & ~(settled | node.bit | self._facts.unread)
        is_plain = is_top_down and not stdlib.names_among(self._facts[node].symbols.mentions)
        return [
            requirement
            for requirement in (requirements.of_stdlib if is_plain else requirements.all)
            if not requirement.providers & settled
            and not (requirement.symbol in UBIQUITOUS and settled & self._facts.hosted)
        ]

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

    def _of_inherited(self, root: Node) -> Iterator[Requirement]:
        for name in sorted(self._inherited_types(root)) if root.is_header else ():
            for node, each in self._facts[root].lookup.visible(name):
                if node is not root and self._needs_body(root, each):
                    yield Requirement(name, node.bit, Strength.POSSIBLE)

    def _from_includers(self, replay: Replay, user: Node, name: str) -> Iterator[Loss]:
        """Judge a name that a header does not resolve for itself."""
        groups = self._equal_providers(replay, user, name)
        if may_be_flag(name) and not replay.root.is_header:
            yield from self._overrides_flag(replay, user, name, [n for g in groups for n in g])
        for providers in groups:
            may_choose = self._may_choose_overload(user, providers[0], name)
            for position, builds in self._places.of_word(user, name):
                lost = self._lost(replay, user, position, providers, name)
                if may_choose:
                    had, has = replay.had_and_has(user, position, providers)
                    lost |= has & ~had
                is_provable = not (may_choose or may_be_flag(name))
                if lost & builds and not (
                    is_provable and self._is_vouched_for(replay, user, providers)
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
