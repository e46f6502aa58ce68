"""The same names: whatever a file uses is still declared by the time that it is used.

    #include "util.h"   // goes, and <stdlib.h> with it
    #include "list.h"   // calls `free`, and has always had it from its includers
    void *p = malloc(1);

The file that is replayed is asked about all of its requirements. The headers that it reads are
asked only about what they do not include for themselves, since each is replayed on its own as well.
Names that a header cannot resolve at all are in `inherited_names`, and what a name *comes* to mean
is in `overloads` and `newcomers`.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from hdrlint import stdlib
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.places import Places
from hdrlint.impact.precedents import Precedents
from hdrlint.impact.replay import Loss, Replay, precede
from hdrlint.impact.roster import Roster
from hdrlint.impact.same_names.inherited_names import InheritedNames
from hdrlint.impact.system_headers import may_bring
from hdrlint.preprocessor.builds import ALL, Builds, builds_of
from hdrlint.preprocessor.lexer import END_OF_FILE, Position
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.sema.references import Strength
from hdrlint.sema.requirements import ANYWHERE, Requirement
from hdrlint.stdlib.traits import UBIQUITOUS


class _Gap(NamedTuple):
    """A point that had a provider above it, and has none."""

    requirement: Requirement
    position: Position
    builds: Builds
    culprits: list[Node]


def _loss(replay: Replay, user: Node, gap: _Gap) -> Loss:
    hazard = Hazard(HazardKind.LOST_NAME, user, Level.HARM, name=gap.requirement.symbol)
    return replay.loss(hazard, gap.builds, gap.culprits, user, gap.requirement, gap.position)


class LostNames:
    def __init__(self, facts: ProjectFacts, places: Places) -> None:
        self._inherited = InheritedNames(facts, places)
        self._facts = facts
        self._graph = facts.graph
        self._places = places
        self._precedents = Precedents()
        self._dependents = Roster(facts.graph, self._open_requirements)

    def losses(self, replay: Replay) -> Iterator[Loss]:
        root = replay.root
        if late := self._late(replay, root):
            for each in (*self._facts.requirements[root].all, *self._inherited.requirements(root)):
                if gap := next(self._gaps(replay, root, each, late), None):
                    yield _loss(replay, root, gap)
        topic = self._facts[root].may_reach_namesakes
        for node, open_ in self._dependents.among(replay.within & replay.after.headers).items():
            ask = partial(self._gaps_of_header, replay, node, open_)
            for gap in self._precedents.of(replay, node, topic, ask):
                if not self._places.does_without(replay, node, gap.culprits):
                    yield _loss(replay, node, gap)
        yield from self._inherited.losses(replay)

    def _gaps_of_header(
        self, replay: Replay, header: Node, requirements: Sequence[Requirement]
    ) -> Iterator[_Gap]:
        start = replay.after.reads[header][0].start
        doubtful = [each for each in requirements if replay.done[each.providers] > start]
        if doubtful and (late := self._late(replay, header)):
            for requirement in doubtful:
                yield from self._gaps(replay, header, requirement, late)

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

    def _gaps(
        self, replay: Replay, user: Node, requirement: Requirement, late: Mask
    ) -> Iterator[_Gap]:
        unread = late & self._facts.unread if requirement.stdlib_name else 0
        if requirement.strength is Strength.POSSIBLE:  # a table can tell more: `library_headers`
            unread &= self._facts.system | ~self._facts.of_libraries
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
            lost = builds & self._places.lost_name(
                replay, user, position, providers, requirement.symbol
            )
            culprits = providers
            if unread and not lost:
                lost, culprits = self._lost_by_accident(
                    replay, user, position, requirement, providers, unread
                )
            if lost & builds and not self._facts.requirements[user].is_needless(requirement):
                yield _Gap(requirement, position, lost & builds, culprits)

    def _positions(self, user: Node, requirement: Requirement) -> list[Position]:
        if requirement.position != ANYWHERE:
            return [requirement.position]
        return [*(place.position for place in self._places.code(user)), END_OF_FILE]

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

    def _open_requirements(self, node: Node) -> list[Requirement]:
        """Return what a header knows the providers of, and may not have read in time."""
        if self._places.stands_alone(node):
            return []
        settled, reached = self._places.settled(node), self._graph.reach.maybe(node)
        requirements = self._facts.requirements[node]
        is_top_down = not reached & ~(settled | node.bit | self._facts.unread)
        is_plain = is_top_down and not stdlib.names_among(self._facts[node].symbols.mentions)
        return [
            requirement
            for requirement in (requirements.of_stdlib if is_plain else requirements.all)
            if not requirement.providers & settled
            and not (requirement.symbol in UBIQUITOUS and settled & self._facts.hosted)
        ]
