"""The same text, in headers that we cannot read: each sees the macros meant for it, as before.

    #define _GNU_SOURCE     // for the C library, and only until its first header is read
    #define ZLIB_CONST      // for a header that is not in the project
    #define private public  // for whatever follows

With no text to hold a name, the name itself must tell who may heed it.
"""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto

from hdrlint import stdlib
from hdrlint.graph.model import Mask, Node
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.replay import Loss, Replay, precede
from hdrlint.impact.roster import Roster
from hdrlint.impact.same_text.bindings import is_defined
from hdrlint.impact.same_text.macros import Macros
from hdrlint.impact.same_text.timeline import Shift
from hdrlint.impact.system_headers import is_of_library
from hdrlint.preprocessor.builds import ALL, builds_of
from hdrlint.preprocessor.lexer import Position
from hdrlint.preprocessor.records import Macro
from hdrlint.project.conventions import SWITCH, is_named_after
from hdrlint.scanner.keywords import ISO_CXX
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.stdlib.traits import (
    CXX_MEMBERS,
    FEATURE_MACRO,
    NO_ASSERTS,
    WINDOWS_FEATURE_MACRO,
    is_for_windows,
)

# Projects define these for the compilers that lack them, so they mean what the library expects.
_SUPPLIED = frozenset({"inline", "const", "volatile", "constexpr", "noexcept", "nullptr"})


class _Audience(Enum):
    C_LIBRARY = auto()
    WINDOWS = auto()
    EVERYONE = auto()  # of a keyword, or of a system header's guard
    DECLARERS = auto()  # of a name of the library
    CXX_LIBRARY = auto()  # of a word that is all over it, such as `min`
    UNKNOWN_HEADERS = auto()


_Group = tuple[_Audience, int]  # macros for one audience, with no include between them


class LibrarySettings:
    def __init__(self, facts: ProjectFacts, macros: Macros) -> None:
        self._facts = facts
        self._graph = facts.graph
        self._timeline = macros.timeline
        self._setters = Roster(facts.graph, _groups_of)
        self._is_for_outsiders = facts.derived.memo(self._find_is_for_outsiders)

    def losses(self, replay: Replay) -> Iterator[Loss]:
        setters = self._setters.among(replay.within).items()
        for setter, groups in (*setters, (replay.root, _groups_of(replay.root))):
            # Whatever stays in place keeps its order.
            among = replay.after.headers & (
                -1 if setter.bit & replay.moved_mask else replay.moved_mask
            )
            for (audience, _), macros in groups.items():
                if audience is _Audience.CXX_LIBRARY:
                    yield from self._unshielded(replay, setter, macros[0])
                    continue
                for header in self._graph.nodes(among & self._hearers(audience, macros)):
                    yield from self._judge(replay, setter, audience, macros, header)
                if audience is _Audience.C_LIBRARY:
                    yield from self._too_late(replay, setter, macros[0])

    def _hearers(self, audience: _Audience, macros: list[Macro]) -> Mask:
        where = self._graph.mask_where
        if audience is _Audience.UNKNOWN_HEADERS:
            return where(_is_unknown)
        if audience is _Audience.WINDOWS:
            return where(_is_unknown) | where(_is_of_windows)
        if audience is _Audience.DECLARERS:
            known = filter(None, (stdlib.lookup(macro.name) for macro in macros))
            return self._facts.masks.of(tuple(name for each in known for name in each.providers))
        return where(_is_unknown) | where(is_of_library)

    def _judge(
        self, replay: Replay, setter: Node, audience: _Audience, macros: list[Macro], header: Node
    ) -> Iterator[Loss]:
        def since(_: Node) -> Position:
            return macros[0].position

        had, has = replay.had_and_has(header, 0, [setter], since)
        is_newcomer = audience is _Audience.DECLARERS and header in replay.new
        if had == has and not is_newcomer:
            return
        builds = ALL
        if audience is _Audience.C_LIBRARY:  # where it came too late anyway, nothing relies on it
            library = self._graph.nodes(self._graph.mask_where(is_of_library) & replay.within)
            builds &= ~precede(replay.before, library, setter, macros[0].position)
        for macro in macros:
            name = macro.name
            if self._heeds(header, audience, macro, setter):
                timeline = self._timeline(replay, name)
                shifts = [*timeline.shifts(header, 0, builds)]
                shifts += timeline.on_arrival(header, 0) if is_newcomer else ()
                if shift := next((s for s in shifts if _matters(s, audience)), None):
                    kind = HazardKind.OTHER_MACRO_IN_HEADER
                    hazard = Hazard(kind, replay.root, Level.HARM, other=header, name=name)
                    yield replay.loss(hazard, shift.builds, [setter], header)
                    return

    def _heeds(self, header: Node, audience: _Audience, macro: Macro, setter: Node) -> bool:
        if audience is _Audience.DECLARERS:
            known = stdlib.lookup(macro.name)
            return known is not None and header.name in known.providers
        if header.library and audience is _Audience.UNKNOWN_HEADERS:
            tables = (each.table for each in header.library)
            return any(table.names(macro.name) or table.may_hold(macro.name) for table in tables)
        if not (header.system or header.library) and self._graph.search.is_generated(header.name):
            return False  # it is the project's own, and sets options sooner than reads them
        if audience is not _Audience.UNKNOWN_HEADERS or is_named_after(macro.name, header.name):
            return True
        return _is_switch(macro) and macro.name in self._is_for_outsiders[setter]

    def _find_is_for_outsiders(self, setter: Node) -> set[str]:
        """Return the switches of a file that nothing in the project reads."""
        facts, files = self._facts, self._graph.files.values()
        macros = filter(_is_switch, setter.outline.macros)
        names = {macro.name for macro in macros} - facts[setter].uses_of.keys()
        return names - facts.words.mentioned(names, [node for node in files if node is not setter])

    def _unshielded(self, replay: Replay, setter: Node, macro: Macro) -> Iterator[Loss]:
        """Standard headers include each other, so any above a macro may shield those below it."""
        library, reads = self._facts.masks.cxx & replay.within, replay.after.reads
        if setter not in reads or not (library | setter.bit) & replay.moved_mask:
            return
        headers, start = self._graph.nodes(library), reads[setter][0].time_at(macro.position)
        below = [node for node in headers if node in reads and reads[node][-1].start > start]
        defined = builds_of(macro.condition) & replay.after.builds(setter)
        for header in headers if below else ():
            arriving = replay.new.get(header, 0) if header in below else 0
            if builds := defined & (arriving | replay.lost(setter, macro.position, [header])):
                kind = HazardKind.OTHER_MACRO_IN_HEADER
                hazard = Hazard(kind, replay.root, Level.HARM, other=below[0], name=macro.name)
                yield replay.loss(hazard, builds, [header], setter)

    def _too_late(self, replay: Replay, setter: Node, macro: Macro) -> Iterator[Loss]:
        """The C library looks at its settings once, in the first of its headers."""
        headers = self._graph.mask_where(is_of_library) & replay.within
        if (headers | setter.bit) & replay.moved_mask:
            library = self._graph.nodes(headers)
            had, has = replay.had_and_has(setter, macro.position, library)
            if builds := (had ^ has) & builds_of(macro.condition):
                trace = replay.before if had & builds else replay.after
                first = [n for n in library if precede(trace, [n], setter, macro.position) & builds]
                kind = HazardKind.FEATURE_MACRO_TIMING
                hazard = Hazard(kind, replay.root, Level.HARM, name=macro.name)
                yield replay.loss(hazard, builds, first, setter)


def _matters(shift: Shift, audience: _Audience) -> bool:
    if audience is _Audience.DECLARERS:  # a declaration is spoiled by a macro, not by its absence
        return is_defined(shift.new)
    return is_defined(shift.old) or is_defined(shift.new)


def _is_switch(macro: Macro) -> bool:
    return macro.body == "" or (macro.body in ("0", "1") and bool(SWITCH.search(macro.name)))


def _groups_of(node: Node) -> dict[_Group, list[Macro]]:
    outline, groups = node.outline, defaultdict(list)
    guard = outline.guard.defined if outline.guard else ""
    for macro in () if outline.is_table else outline.macros:
        if macro.name != guard and (audience := _audience_of(macro)):
            above = sum(include.position < macro.position for include in outline.includes)
            groups[audience, above].append(macro)
    return groups


def _audience_of(macro: Macro) -> _Audience | None:
    name = macro.name
    if FEATURE_MACRO.fullmatch(name) and name != NO_ASSERTS:
        return _Audience.WINDOWS if WINDOWS_FEATURE_MACRO.fullmatch(name) else _Audience.C_LIBRARY
    if stdlib.lookup(name):
        return _Audience.DECLARERS
    if name in CXX_MEMBERS or (name.islower() and stdlib.lookup(f"std::{name}")):
        return _Audience.CXX_LIBRARY
    if stdlib.guarded_by(name) or (name in ISO_CXX and name not in _SUPPLIED):
        return _Audience.EVERYONE
    return _Audience.UNKNOWN_HEADERS if macro.parameters is None else None


def _is_unknown(node: Node) -> bool:
    return not node.kind.has_text and not node.system


def _is_of_windows(node: Node) -> bool:
    return node.system is not None and is_for_windows(node.system)
