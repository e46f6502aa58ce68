"""Headers whose text we do not have. Each may declare anything, so nothing is shown of it.

    #include <SDL.h>  // not in the project
    #include "hud.h"  // uses `SDL_Rect`, which resolves nowhere

Such a header stays, and stays above every file that has names which only it can explain. What it
may need itself is in `prerequisites`, and one that a table knows is left to `library_headers`.
"""

from collections.abc import Iterator

from hdrlint.graph.model import Mask, Node
from hdrlint.headers.effects import is_template
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.places import Places
from hdrlint.impact.replay import Loss, Replay
from hdrlint.impact.roster import Roster
from hdrlint.impact.system_headers import may_explain
from hdrlint.preprocessor.builds import builds_of
from hdrlint.preprocessor.lexer import END_OF_FILE
from hdrlint.scanner.records import Form, Kind
from hdrlint.sema.project_facts import ProjectFacts


class UnreadHeaders:
    def __init__(self, facts: ProjectFacts, places: Places) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._places = places
        # These declare more than their scans show.
        self._templates = Roster(facts.graph, lambda node: is_template(facts[node]))
        # These have names that only an unknown header can explain.
        self._blind = Roster(
            facts.graph,
            lambda node: bool(facts[node].unknown_uses) and not places.stands_alone(node),
        )

    def losses(self, replay: Replay) -> Iterator[Loss]:
        root, facts, nodes = replay.root, self._facts, self._graph.nodes
        known = facts.of_libraries
        for node in nodes(replay.moved_mask & replay.before.headers & facts.unread & ~known):
            yield from self._unknown_names(replay, node)
            if node.is_opaque and node in replay.gone:
                hazard = Hazard(HazardKind.LOST_OPAQUE, root, header=node)
                yield replay.loss(hazard, replay.gone[node], [node])
        yield from self._imported_types(replay)
        read = replay.before.headers & replay.within
        if opaque := read & facts.opaque & ~known | self._templates.mask(read):
            yield from self._blind_headers(replay, opaque)

    def _unknown_names(self, replay: Replay, header: Node) -> Iterator[Loss]:
        """Whether a header may be the source of a name that resolves nowhere in the file."""
        root, system = replay.root, header.system
        file = self._facts[root]
        if header.is_opaque:
            uses = file.unknown_uses
        elif system and system.family in ("posix", "system"):
            uses = self._facts.libraries[root].unknown_uses
        else:
            uses = []
        unresolved = file.resolution.unresolved if system else ()
        uses = [*uses, *(use for use in unresolved if may_explain(header, use))]
        old, new = replay.before.reads[root][0], replay.after.reads[root][0]
        positions = (END_OF_FILE if u.form is Form.IN_OWN_MACRO else u.position for u in uses)
        moments = {
            (old.time_at(position), new.time_at(position), use.condition)
            for use, position in zip(uses, positions, strict=True)
        }
        for then, now, condition in sorted(moments):
            if lost := replay.is_late(header, then, now, builds_of(condition)):
                hazard = Hazard(HazardKind.LOST_UNKNOWN_NAMES, root, Level.HARM, header)
                yield replay.loss(hazard, lost, [header])
                return

    def _imported_types(self, replay: Replay) -> Iterator[Loss]:
        """A module is not read either, and its functions may return any class."""
        for node, builds in replay.gone.items() if self._facts[replay.root].symbols.imports else ():
            is_cxx_library = node.system and node.system.family == "c++" and not node.system.twin
            declarations = self._facts.index.symbols(node).declarations
            if is_cxx_library or any(each.kind is Kind.CLASS for each in declarations):
                hazard = Hazard(HazardKind.LOST_FOR_IMPORT, replay.root, header=node)
                yield replay.loss(hazard, builds, [node])

    def _blind_headers(self, replay: Replay, opaque: Mask) -> Iterator[Loss]:
        for user in self._blind.among(replay.within & replay.after.headers):
            among = opaque if user.bit & replay.moved_mask else opaque & replay.moved_mask
            for header in self._graph.nodes(among & ~self._places.settled(user) & ~user.bit):
                for position, builds in self._places.code(user)[:1]:
                    lost = replay.lost(user, position, [header]) & builds
                    if lost and not self._places.is_vouched_for(replay, user, header.bit):
                        kind = HazardKind.LOST_PREREQUISITE
                        hazard = Hazard(kind, replay.root, header=header, other=user)
                        yield replay.loss(hazard, lost, [header], user)
