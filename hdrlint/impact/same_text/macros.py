"""The same text: each line that survives an edit is read under the macros that it was read under.

    #include "limits_small.h"  // unused here, and yet
    #include "ring.h"          // its `#ifndef CAP` would take the other branch without it

Only a macro of a header that has come, gone or moved can differ, and only for a file that holds its
name: as a word, in a test, behind another macro or by pasting. For each such pair the macro's
timeline gives the definition that the word sees, before and after. Equal definitions are the same,
whoever makes them, and a system header stands for the names in its table.

If every test sees the same macros then every branch is the same, so no test is ever evaluated.
What unread headers make of the project's macros is in `library_settings`, and pragmas and braces
are in `lexical_state`.
"""

from collections.abc import Container, Iterator, Set
from functools import lru_cache

from hdrlint import stdlib
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.trace import is_reread
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.links import Links
from hdrlint.impact.places import Places
from hdrlint.impact.replay import Loss, Replay
from hdrlint.impact.same_text.bindings import (
    Definition,
    Library,
    is_value_of_library,
    settings_of,
    timeline_of,
)
from hdrlint.impact.same_text.timeline import Setting, Shift, Timeline, Value
from hdrlint.preprocessor.builds import ALL
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.stdlib.traits import ASSERT, NO_ASSERTS


class Macros:
    def __init__(self, facts: ProjectFacts, places: Places) -> None:
        self._facts = facts
        self._places = places
        self._in_code = lru_cache(maxsize=1 << 9)(self._find_in_code)
        self._set_by = lru_cache(maxsize=1 << 10)(_macros_set_by)
        self._links = Links(facts, places, self._words, self._set_by, self._library_words)

    def losses(self, replay: Replay, explained: Container[str]) -> Iterator[Loss]:
        """`explained` are names whose loss is known already, with a better repair."""
        for node in filter(is_reread, replay.changes):
            yield from self._other_turns(replay, node)
        for name, holders in self._links.suspects(replay).items():
            timeline = self.timeline(replay, name)
            is_contested = len(timeline.setters) > 1 or name == ASSERT
            if is_contested and timeline.is_reordered:
                holders = dict.fromkeys(self._links.holders(replay, name))
            for holder in holders:
                for shift in self._shifts(replay, timeline, holder, name):
                    if not (shift.new is None and name in explained):
                        yield self._loss(replay, timeline, holder, name, shift)
                        break

    def _other_turns(self, replay: Replay, node: Node) -> Iterator[Loss]:
        """A header that flips a macro must be read as often as it was."""
        if node.outline.undefs and (tested := self._facts[node].flipped_macros):
            kept = replay.kept(node)
            old, new = (
                [read.builds & kept for read in trace.reads.get(node, ()) if read.builds & kept]
                for trace in (replay.before, replay.after)
            )
            if old != new:
                kind = HazardKind.OTHER_MACRO_IN_HEADER
                hazard = Hazard(kind, replay.root, Level.HARM, other=node, name=min(tested))
                yield replay.loss(hazard, kept, [node])

    def timeline(self, replay: Replay, name: str) -> Timeline:
        known, modes = stdlib.lookup(name) or stdlib.guarded_by(name), []
        headers = self._facts.masks.of(known.providers) & replay.within if known else 0
        if name == ASSERT:
            setters = self._links.givers(replay, NO_ASSERTS)
            modes = [setting for node in setters for setting in settings_of(node, NO_ASSERTS)]
        definers = self._links.givers(replay, name)
        return timeline_of(replay, name, definers, self._facts.graph.nodes(headers), modes)

    def _loss(
        self, replay: Replay, timeline: Timeline, holder: Node, name: str, shift: Shift
    ) -> Loss:
        moved = [node for node in timeline.setters if node.bit & replay.changed]
        moved = [] if shift.builds & replay.new.get(holder, 0) else moved
        kind = HazardKind.OTHER_MACRO if holder is replay.root else HazardKind.OTHER_MACRO_IN_HEADER
        hazard = Hazard(kind, replay.root, Level.HARM, other=holder, name=name)
        return replay.loss(hazard, shift.builds, moved, holder)

    def _shifts(
        self, replay: Replay, timeline: Timeline, holder: Node, name: str
    ) -> Iterator[Shift]:
        own = sorted(settings_of(holder, name), key=lambda setting: setting.position)
        values = {None, *(setting.value for setting in own)}
        # Read alone, a header lacks what its includers give it, and they are replayed too.
        is_partial = bool(replay.root.includers)
        for shift in self._in_tests(timeline, holder, name):
            is_own_echo = own and is_reread(holder) and {shift.old, shift.new} <= values
            if not (is_own_echo or (is_partial and shift.old is None)):
                yield shift
        for shift in self._in_words(replay, timeline, holder, name):
            if not (shift.old is None and self._is_due(replay, holder, name)):
                yield shift
        if holder in replay.new:
            yield from self._captures(timeline, holder, name, values)
        if own:
            yield from self._redefinitions(replay, timeline, own[0], values)

    def _is_due(self, replay: Replay, holder: Node, name: str) -> bool:
        """Whether a word had no meaning, so that a macro for it is a repair and not a change."""
        if replay.root.is_header:
            return True
        is_use = name in self._facts[holder].unmet and name not in self._facts.graph.defines
        return is_use and holder is replay.root

    def _in_tests(self, timeline: Timeline, holder: Node, name: str) -> Iterator[Shift]:
        guard = holder.outline.guard
        if guard and guard.tested == name and len(timeline.setters) > 1:
            yield from timeline.shifts(holder, guard.position, ALL)
        if name in self._facts[holder].implicit_uses.in_tests:
            for position, builds in self._places.of_test(holder, name):
                yield from timeline.shifts(holder, position, builds)

    def _in_words(
        self, replay: Replay, timeline: Timeline, holder: Node, name: str
    ) -> Iterator[Shift]:
        if name not in self._in_code(holder):
            return
        for position, builds in self._places.of_word(holder, name):
            for shift in timeline.shifts(holder, position, builds):
                old, new = (self._as_seen(value, holder, name) for value in shift[:2])
                # Whether the library's own name is there to be used is for `same_names` to say.
                is_of_library = {old, new} <= {None, Library()} or (
                    old is None and isinstance(new, Library)
                )
                if old != new and (not is_of_library or (new and self._is_namesake(holder, name))):
                    yield Shift(old, new, shift.builds)

    def _captures(
        self, timeline: Timeline, newcomer: Node, name: str, own: Set[Value]
    ) -> Iterator[Shift]:
        """Yield where a macro would rewrite a declaration in a header that was not read before."""
        for declaration in self._facts[newcomer].declarations_of.get(name, ()):
            for shift in timeline.on_arrival(newcomer, declaration.position):
                is_defined = isinstance(shift.new, Definition) and shift.new.body is not None
                if is_defined and shift.new not in own and self._as_seen(shift.new, newcomer, name):
                    yield shift

    def _as_seen(self, value: Value, holder: Node, name: str) -> Value:
        """A macro with parameters leaves a word alone unless a bracket follows it."""
        if not isinstance(value, Definition) or value.parameters is None:
            return value
        facts = self._facts[holder]
        is_called = name in facts.implicit_uses.from_macros or name in facts.symbols.called.split()
        return value if is_called else None

    def _is_namesake(self, holder: Node, name: str) -> bool:
        """Whether a file has a word of its own, such as a member, that a system header defines."""
        facts = self._facts[holder]
        is_used = name in facts.uses_of or name in facts.implicit_uses.from_macros
        return not (is_used or name in facts.symbols.mentions) and is_value_of_library(name)

    def _redefinitions(
        self, replay: Replay, timeline: Timeline, first: Setting, values: Set[Value]
    ) -> Iterator[Shift]:
        """Yield where a `#define` would come to clash with another, or with a system header."""
        if first.is_default or not isinstance(first.value, Definition) or first.value.body is None:
            return
        shifts = (
            *timeline.shifts(first.node, first.position, first.builds),
            *timeline.on_arrival(first.node, first.position),
        )
        for shift in shifts:
            is_defined = isinstance(shift.new, Library) or (
                isinstance(shift.new, Definition) and shift.new.body is not None
            )
            if is_defined and shift.new not in values and shift.builds & first.builds:
                yield shift
            elif isinstance(shift.old, Library) and self._is_followed(replay, first):
                yield shift  # any later system header may now be the first to declare it

    def _is_followed(self, replay: Replay, setting: Setting) -> bool:
        reads = replay.after.reads
        start = reads[setting.node][0].time_at(setting.position)
        unread = self._facts.graph.nodes(replay.after.headers & self._facts.unread)
        return any(reads[node][-1].start > start for node in unread)

    def _find_in_code(self, node: Node) -> frozenset[str]:
        facts = self._facts[node]
        return frozenset(facts.symbols.words.split()).union(facts.implicit_uses.from_macros)

    def _words(self, node: Node) -> Set[str]:
        own = () if node.outline.is_table else self._set_by(node)
        return self._in_code(node).union(self._facts[node].implicit_uses.in_tests, own)

    def _library_words(self, node: Node) -> Iterator[tuple[str, Mask]]:
        """Yield the library's names that a file tests, sets, or has as words of its own."""
        facts, own = self._facts[node], self._set_by(node)
        tested = facts.implicit_uses.in_tests
        names = stdlib.names_among(own | tested).union(filter(stdlib.guarded_by, tested))
        words = stdlib.names_among(self._in_code(node) - facts.uses_of.keys())
        names.update(word for word in words if self._is_namesake(node, word))
        names.update([ASSERT] if NO_ASSERTS in own else ())
        for name in names:
            if known := stdlib.lookup(name) or stdlib.guarded_by(name):
                yield name, self._facts.masks.of(known.providers)


def _macros_set_by(node: Node) -> Set[str]:
    outline = node.outline
    defined = outline.definitions.keys()
    return defined | {undef.name for undef in outline.undefs} if outline.undefs else defined
