"""Whether a file is the same after some includes have been removed, added or moved.

An edit is safe only where that is shown, for every file that reads an edited one. Each such file is
traced before and after (`replay`), and three things must hold: the same names, the same text and
the same definitions. What cannot be shown is a `Loss`, which says which edits are to blame.

This one question serves `unused-include`, the planner, the placing of new lines and sorting. That
every reader is known (`readers`), and that a new line finds its file (`same_files`), are asked of
each edit alone.
"""

from collections.abc import Iterator
from typing import Protocol

from hdrlint.graph.model import Node
from hdrlint.graph.trace import Includes, Tracer
from hdrlint.headers.effects import Effects
from hdrlint.impact.library_headers import LibraryHeaders
from hdrlint.impact.places import Places
from hdrlint.impact.prerequisites import Prerequisites
from hdrlint.impact.replay import Edit, Loss, Replay
from hdrlint.impact.same_definitions import SameDefinitions
from hdrlint.impact.same_names.lost_names import LostNames
from hdrlint.impact.same_names.newcomers import Newcomers
from hdrlint.impact.same_names.overloads import Overloads
from hdrlint.impact.same_names.stray_words import StrayWords
from hdrlint.impact.same_text.early_tests import EarlyTests
from hdrlint.impact.same_text.lexical_state import LexicalState
from hdrlint.impact.same_text.library_probes import LibraryProbes
from hdrlint.impact.same_text.library_settings import LibrarySettings
from hdrlint.impact.same_text.macros import Macros
from hdrlint.impact.unread_headers import UnreadHeaders
from hdrlint.sema.project_facts import ProjectFacts


class Mechanism(Protocol):
    def losses(self, replay: Replay) -> Iterator[Loss]:
        """Yield each difference of one kind that an edit makes to the file that is replayed."""


class Impact:
    def __init__(self, facts: ProjectFacts, effects: Effects) -> None:
        places = Places(facts)
        self._index = facts.index
        self._as_it_is = Tracer()
        self._names = LostNames(facts, places)
        self._macros = Macros(facts, places)
        self._early_tests = EarlyTests(facts, places, self._macros)
        self._of_every_file: tuple[Mechanism, ...] = (
            Overloads(facts, places),
            StrayWords(facts),
            SameDefinitions(facts, effects, places),
            UnreadHeaders(facts, places),
            LibraryHeaders(facts, places),
        )
        # These ask about all of a translation unit, and rely on no header's own replay.
        self._of_whole_units: tuple[Mechanism, ...] = (
            LibrarySettings(facts, self._macros),
            LibraryProbes(facts, places),
            LexicalState(facts, places),
            Newcomers(facts),
            Prerequisites(facts, places),
        )

    def edit(self, includes: Includes, baseline: Includes | None = None) -> Edit:
        """Describe giving some files other includes than the graph has, or a baseline has."""
        before = Tracer(self._as_it_is, baseline) if baseline else self._as_it_is
        return Edit(
            self._index.graph, before, Tracer(self._as_it_is, includes), files=includes.keys()
        )

    def losses(self, edit: Edit, root: Node, is_part: bool = False) -> Iterator[Loss]:
        """Yield what one file would notice. Lost names come first, as an include can mend those.

        A header `is_part` if it is only ever read by files that are asked as well.
        """
        replay = Replay(edit, root)
        if not (replay.moved or replay.removed):
            return
        # Loading a file loads all that it reaches today. Only a newcomer can lie outside that.
        self._index.load([root, *(node for node in replay.new if node.kind.has_text)])
        yield from self._early_tests.losses(replay)
        if not replay.moved:
            return
        explained = set()
        for loss in self._names.losses(replay):
            explained.add(loss.hazard.name)
            yield loss
        yield from self._macros.losses(replay, explained)
        for mechanism in self._of_every_file + (() if is_part else self._of_whole_units):
            yield from mechanism.losses(replay)
