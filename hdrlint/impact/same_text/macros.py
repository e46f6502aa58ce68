"""The same text: each line that survives an edit is read under the macros that it was read under.

    #include "limits_small.h"  // unused here, and yet
    #include "ring.h"          // its `#ifndef CAP` would take the other branch without it

Only a macro of a header that has come, gone or moved can differ, and only for a file that holds its
name: as a word, in a test, behind another macro or by pasting. For each such pair the macro's
timeline gives the definition that the word sees, before and after. Equal definitions are the same,
whoever makes them, and a system header stands for the names in its table.

A line sees one of three things: a `Definition`, whose body is None after an `#undef`; `Library`, if
a system header has the name; or None, if no file has set it.

If every test sees the same macros then every branch is the same, so no test is ever evaluated.
What unread headers make of the project's macros is in `library_settings`, and pragmas and braces
are in `lexical_state`.
"""

from collections.abc import Container, Iterator, Set
from functools import partial

from hdrlint import stdlib
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.trace import Time, is_reread
from hdrlint.impact.couplings import Couplings
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.places import Place, Places
from hdrlint.impact.precedents import Precedents
from hdrlint.impact.replay import Loss, Replay
from hdrlint.impact.same_text.bindings import (
    Definition,
    Library,
    is_defined,
    is_value_of_library,
    settings_of,
    timeline_of,
)
from hdrlint.impact.same_text.timeline import Setting, Shift, Timeline, Value
from hdrlint.preprocessor.builds import ALL, REAL
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.stdlib.traits import ASSERT, NO_ASSERTS


class Macros:
    def __init__(self, facts: ProjectFacts, places: Places) -> None:
        self._facts = facts
        self._places = places
        self._code_words = facts.derived.recent(self._find_code_words, 1 << 9)
        self._set_by = facts.derived.recent(_macros_set_by, 1 << 10)
        self._precedents = Precedents()
        self.couplings = Couplings(facts, places, self._words, self._set_by, self._library_words)

    def losses(self, replay: Replay, explained: Container[str]) -> Iterator[Loss]:
        """`explained` are names whose loss is known already, with a better repair."""
        for node in filter(is_reread, replay.moved):
            yield from self._flips_otherwise(replay, node)
        suspects = self.couplings.suspects(replay)
        if self.couplings.definers(replay, NO_ASSERTS):  # then each read of <assert.h> may differ
            suspects[ASSERT] = self.couplings.users(replay, ASSERT)
        root, reads, last_unread = replay.root, replay.after.reads, self._last_unread(replay)
        for name, users in suspects.items():
            timeline = self.timeline(replay, name)
            # A header that includes one definer is not coupled to it, and yet another may now come
            # last.
            if len(timeline.setters) > 1 and timeline.is_reordered:
                users = self.couplings.users(replay, name)
            # A trace's past leaves out the guards of the files that are half read.
            is_guard = any(_is_guard(name, node) for node in timeline.setters)
            topic = name, *timeline.setters, root.is_header, bool(root.includers)
            for user in users:
                ask = partial(self._shifts, replay, timeline, user, name)
                case = topic, user in reads and reads[user][-1].end < last_unread
                for shift in ask() if is_guard else self._precedents.of(replay, user, case, ask):
                    if not (shift.new is None and name in explained):
                        yield self._loss(replay, timeline, user, name, shift)
                        break

    def _flips_otherwise(self, replay: Replay, node: Node) -> Iterator[Loss]:
        """What a header that flips a macro leaves behind depends on every read before it."""
        flipped = self._facts[node].flipped_macros if node.outline.undefs else ()
        if flipped and (kept := replay.kept(node)):
            kind = HazardKind.OTHER_MACRO_IN_HEADER
            hazard = Hazard(kind, replay.root, Level.HARM, other=node, name=min(flipped))
            yield replay.loss(hazard, kept, [node])

    def timeline(self, replay: Replay, name: str) -> Timeline:
        known, modes = stdlib.lookup(name) or stdlib.guarded_by(name), []
        headers = self._facts.masks.of(known.providers) & replay.within if known else 0
        if name == ASSERT:
            setters = self.couplings.definers(replay, NO_ASSERTS)
            modes = [setting for node in setters for setting in settings_of(node, NO_ASSERTS)]
        definers = self.couplings.definers(replay, name)
        return timeline_of(replay, name, definers, self._facts.graph.nodes(headers), modes)

    def _loss(
        self, replay: Replay, timeline: Timeline, user: Node, name: str, shift: Shift
    ) -> Loss:
        # Where the user comes or goes, the edit that does that is to blame, and no definer.
        comes_or_goes = shift.builds & ~replay.kept(user)
        moved = [
            node for node in timeline.setters if node.bit & replay.moved_mask and not comes_or_goes
        ]
        kind = HazardKind.OTHER_MACRO if user is replay.root else HazardKind.OTHER_MACRO_IN_HEADER
        hazard = Hazard(kind, replay.root, Level.HARM, other=user, name=name)
        return replay.loss(hazard, shift.builds, moved, user)

    def _shifts(self, replay: Replay, timeline: Timeline, user: Node, name: str) -> Iterator[Shift]:
        own = sorted(settings_of(user, name), key=lambda setting: setting.position)
        own_values = {None, *(setting.value for setting in own)}
        yield from self._in_tests(replay, timeline, user, name, own_values)
        yield from self._in_code(replay, timeline, user, name)
        if user in replay.new or user in replay.gone:
            yield from self._renamings(timeline, user, name, own_values)
        if own:
            yield from self._redefinitions(replay, timeline, own[0], own_values)

    def _in_tests(
        self, replay: Replay, timeline: Timeline, user: Node, name: str, own: Set[Value]
    ) -> Iterator[Shift]:
        guard, places = user.outline.guard, []
        if guard and guard.tested == name and len(timeline.setters) > 1:
            places.append(Place(guard.position, ALL))
        if name in self._facts[user].implicit_uses.in_tests:
            places += self._places.of_test(user, name)
        for position, builds in places:
            for shift in timeline.shifts(user, position, builds):
                # Read twice, `#ifndef N / #define N 1` meets its own definition, to no effect.
                meets_itself = len(own) > 1 and is_reread(user) and {shift.old, shift.new} <= own
                # Alone, a header lacks what its includers define. Their own replays will tell.
                is_left_to_includers = shift.old is None and replay.root.includers
                if not (meets_itself or is_left_to_includers):
                    yield shift

    def _in_code(
        self, replay: Replay, timeline: Timeline, user: Node, name: str
    ) -> Iterator[Shift]:
        places = self._places.of_word(user, name) if name in self._code_words(user) else ()
        for position, builds in places:
            for shift in timeline.shifts(user, position, builds):
                old, new = (self._as_seen(each, user, name) for each in (shift.old, shift.new))
                if old != new and not self._is_harmless(replay, user, name, old, new):
                    yield Shift(old, new, shift.builds)

    def _is_harmless(self, replay: Replay, user: Node, name: str, old: Value, new: Value) -> bool:
        if old is not None:
            # Whether the library's own name is still there to be used is for `same_names` to say.
            return old == Library() and new is None
        if replay.root.is_header:
            return True  # as for a test, the sources that read it will tell
        if isinstance(new, Library):
            return not self._is_namesake(user, name)
        # The source used a name that nothing defines, so the macro is a repair and not a change.
        is_unmet = user is replay.root and name in self._facts[user].unmet
        return is_unmet and name not in self._facts.graph.defines

    def _renamings(
        self, timeline: Timeline, header: Node, name: str, own: Set[Value]
    ) -> Iterator[Shift]:
        """Yield where a macro rewrites a declaration in a header that comes or goes.

        One that comes may not compile. One that goes declared a name that no scan of it shows.
        """
        for declaration in self._facts[header].declarations_of.get(name, ()):
            at = header, declaration.position
            for shift in (*timeline.on_arrival(*at), *timeline.on_departure(*at)):
                value = shift.new or shift.old
                if is_defined(value) and value not in own and self._as_seen(value, header, name):
                    yield shift

    def _as_seen(self, value: Value, user: Node, name: str) -> Value:
        """A macro with parameters leaves a word alone unless a bracket follows it."""
        if not isinstance(value, Definition) or value.parameters is None:
            return value
        facts = self._facts[user]
        is_called = name in facts.implicit_uses.from_macros or name in facts.symbols.called.split()
        return value if is_called else None

    def _is_namesake(self, user: Node, name: str) -> bool:
        """Whether a file has a word of its own, such as a member, that a system header defines."""
        facts = self._facts[user]
        is_used = name in facts.uses_of or name in facts.implicit_uses.from_macros
        return not (is_used or name in facts.symbols.mentions) and is_value_of_library(name)

    def _redefinitions(
        self, replay: Replay, timeline: Timeline, first: Setting, values: Set[Value]
    ) -> Iterator[Shift]:
        """Yield where a `#define` would come to clash with another, or with a system header."""
        if first.is_default or not is_defined(first.value):
            return
        shifts = [*timeline.shifts(first.node, first.position, first.builds)]
        # A newcomer has always met the headers that it brings itself.
        brought = self._facts.graph.reach.maybe(first.node)
        if any(not node.bit & brought for node in timeline.setters):
            shifts += timeline.on_arrival(first.node, first.position)
        for shift in shifts:
            is_taken = isinstance(shift.new, Library) or is_defined(shift.new)
            if is_taken and shift.new not in values and shift.builds & first.builds & REAL:
                yield shift
            elif isinstance(shift.old, Library) and self._precedes_unread_header(replay, first):
                # <stdlib.h> above `#define free(p)` kept it from being read below, by any route.
                yield shift

    def _precedes_unread_header(self, replay: Replay, setting: Setting) -> bool:
        start = replay.after.reads[setting.node][0].time_at(setting.position)
        return start < self._last_unread(replay)

    def _last_unread(self, replay: Replay) -> Time:
        unread = self._facts.graph.nodes(replay.after.headers & self._facts.unread)
        return max((replay.after.reads[node][-1].start for node in unread), default=0)

    def _find_code_words(self, node: Node) -> frozenset[str]:
        facts = self._facts[node]
        return frozenset(facts.symbols.words.split()).union(facts.implicit_uses.from_macros)

    def _words(self, node: Node) -> Set[str]:
        own = () if node.outline.is_table else self._set_by(node)
        return self._code_words(node).union(self._facts[node].implicit_uses.in_tests, own)

    def _library_words(self, node: Node) -> Iterator[tuple[str, Mask]]:
        """Yield the library's names that a file tests, sets, or has as words of its own."""
        facts, own = self._facts[node], self._set_by(node)
        tested = facts.implicit_uses.in_tests
        names = stdlib.names_among(own | tested).union(filter(stdlib.guarded_by, tested))
        words = stdlib.names_among(self._code_words(node) - facts.uses_of.keys())
        names.update(word for word in words if self._is_namesake(node, word))
        for name in names:
            if known := stdlib.lookup(name) or stdlib.guarded_by(name):
                yield name, self._facts.masks.of(known.providers)


def _is_guard(name: str, node: Node) -> bool:
    return node.outline.guard is not None and node.outline.guard.defined == name


def _macros_set_by(node: Node) -> Set[str]:
    outline = node.outline
    defined = outline.definitions.keys()
    return defined | {undef.name for undef in outline.undefs} if outline.undefs else defined
