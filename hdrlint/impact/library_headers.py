"""Headers that are known from a library's table. Each stands for the parts that it brings.

    #include <QLabel>    // surely brings qstring.h
    #include <QPainter>  // may bring it too, and qpen.h, which nothing else here does

When such a header goes or comes later, a file loses the parts that it may bring, short of those
that the headers above the file surely do. None of them may hold anything that the file needs. When
one comes, or comes sooner, none of the new parts may give a word of the file a new meaning.

The table is of one version and the build may have another, so a name that it lacks is never shown
to be elsewhere. With tables of several versions, an edit must be safe by each.
"""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial, reduce
from operator import or_

from hdrlint.base.memo import Memo
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.trace import Trace
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.impact.places import Place, Places
from hdrlint.impact.replay import Loss, Replay, precede
from hdrlint.libraries.records import ANY_CLASS, Name, NameKind, Part, Parts, Role
from hdrlint.libraries.table import LibraryHeader, Table
from hdrlint.preprocessor.builds import ALL, Builds, builds_of
from hdrlint.preprocessor.lexer import END_OF_FILE, Position
from hdrlint.project.conventions import is_written_by_build, is_written_by_qt
from hdrlint.scanner.keywords import ISO_CXX
from hdrlint.scanner.records import Form
from hdrlint.sema.project_facts import ProjectFacts
from hdrlint.sema.references import Strength
from hdrlint.sema.requirements import Requirement
from hdrlint.stdlib.traits import FEATURE_MACRO

_SETTINGS = (NameKind.OPTION, NameKind.MACRO)


class LibraryHeaders:
    def __init__(self, facts: ProjectFacts, places: Places) -> None:
        self._facts = facts
        self._places = places
        self._settings = facts.derived.memo(lambda node: Memo(partial(_settings_for, node)))

    def losses(self, replay: Replay) -> Iterator[Loss]:
        """A name's own header is blamed first, as it may bring what others are blamed for."""
        yield from sorted(self._losses(replay), key=_is_by_accident)

    def _losses(self, replay: Replay) -> Iterator[Loss]:
        graph = self._facts.graph
        if not (known := replay.within & self._facts.of_libraries):
            return
        users = [node for node in replay.after.reads if node.kind.has_text and replay.kept(node)]
        # Two files that stay in place keep their order.
        moved = [user for user in users if user.bit & replay.moved_mask]
        readings = Memo[Table, _Reading](partial(_Reading, replay, graph.nodes(known)))
        for node in graph.nodes(known if moved else known & replay.moved_mask):
            has_moved = bool(node.bit & replay.moved_mask)
            for header in node.library:
                change = _Change(self._facts, self._places, readings[header.table], node, header)
                yield from change.for_users(users if has_moved else moved)
                if has_moved:
                    yield from change.for_whole_unit()
                    yield from self._set_up_otherwise(replay, change)

    def _set_up_otherwise(self, replay: Replay, change: "_Change") -> Iterator[Loss]:
        """The parts that a header is first to read must see the macros that they saw."""
        node, table = change.node, change.header.table
        is_configuration = self._facts.graph.search.is_configuration
        for trace, builds in ((replay.before, replay.gone), (replay.after, replay.new)):
            if node not in builds or not change.is_first_to_read(trace, builds[node]):
                continue
            start = trace.reads[node][0].start
            # With none below, the parts that go are not read at all.
            later = (trace.reads[other][-1].start for other in change.reading.among(trace))
            end = max(later) if trace is replay.before else trace.reads[replay.root][0].end
            for setter, reads in trace.reads.items():
                settings = self._settings[setter][table]
                if not setter.kind.has_text and is_configuration(setter.name):
                    settings = [] if setter.library else [(setter.name, 0)]
                for name, position in settings:
                    if start < reads[0].time_at(position) <= end:
                        kind = HazardKind.OTHER_MACRO_IN_HEADER
                        hazard = Hazard(kind, replay.root, other=node, name=name)
                        yield replay.loss(hazard, builds[node], [node])
                        return


class _Reading:
    """The headers of one table in a replay, and the parts that precede each point of it."""

    def __init__(self, replay: Replay, nodes: Sequence[Node], table: Table) -> None:
        self.replay = replay
        self.headers = {n: header for n in nodes for header in n.library if header.table is table}
        self.present = cache(self._find_present)

    def among(self, trace: Trace) -> list[Node]:
        return [node for node in self.headers if node in trace.reads]

    def _find_present(
        self, is_after: bool, user: Node, position: Position, builds: Builds
    ) -> Parts:
        """Return the parts that all of some builds have surely read by a point of a file."""
        trace = self.replay.after if is_after else self.replay.before
        read = next((read for read in trace.reads.get(user, ()) if read.builds & builds), None)
        now, parts = read.time_at(position) if read else 0, 0
        for node, header in self.headers.items():
            waiting = builds
            for other in trace.reads.get(node, ()):
                waiting &= ~other.builds if other.end < now else ALL
            parts |= 0 if waiting or not read else header.always
        return parts


class _Change:
    """What one header, as one table has it, does to the files of a replay."""

    def __init__(
        self,
        facts: ProjectFacts,
        places: Places,
        reading: _Reading,
        node: Node,
        header: LibraryHeader,
    ) -> None:
        self.reading = reading
        self.node = node
        self.header = header
        self._facts = facts
        self._places = places
        self._replay = reading.replay
        self._beyond = header.beyond

    def is_first_to_read(self, trace: Trace, builds: Builds) -> bool:
        present = self.reading.present(trace is self._replay.after, self.node, 0, builds)
        return bool(self.header.content & ~present)

    def for_users(self, users: Sequence[Node]) -> Iterator[Loss]:
        root = self._replay.root
        for user in users if self.node in self._replay.before.reads else ():
            if user is root or not self._places.stands_alone(user):
                yield from self._taken_from(user, user, self._all_places(user))
            if user is not root and self._has_templates_on_library(user):
                # A template may need what its includer has brought by the time it is instantiated.
                yield from self._taken_from(user, root, [Place(END_OF_FILE, ALL)])
        for user in users if self._sooner else ():
            yield from self._given_to(user)

    def _has_templates_on_library(self, header: Node) -> bool:
        if not self._facts[header].has_templates:
            return False
        libraries, table = self._facts.libraries[header], self.header.table
        return table in libraries.tables or bool(libraries.uses[table].spelled)

    def for_whole_unit(self) -> Iterator[Loss]:
        """Yield what concerns no file's names: effects, and headers that cannot be asked."""
        replay, root, node = self._replay, self._replay.root, self.node
        if builds := replay.new.get(node, 0):
            present = self.reading.present(False, root, END_OF_FILE, builds)
            if any(part.acts for part in self._own(self._beyond(present))):
                yield replay.loss(Hazard(HazardKind.NEW_EFFECT, root, header=node), builds, [node])
        if builds := replay.gone.get(node, 0):
            lost = self._lost(root, END_OF_FILE, builds)
            if any(part.acts for part in self._own(lost)):
                yield self._loss(Hazard(HazardKind.LOST_EFFECT, root, Level.HARM, node), builds)
            # A header that is built on the library may hand out a class that it only declares.
            if root.has_cxx_syntax and any(part.has_classes for part in self._parts(lost)):
                for other in filter(_may_be_built_on_library, self._strangers):
                    kind = HazardKind.LOST_CLASSES_FOR_OPAQUE
                    yield self._loss(Hazard(kind, root, header=node, other=other), builds)
        for other in self._strangers if node in replay.before.reads else ():
            builds = replay.lost(other, 0, [node])
            if builds and (other.system is None or node.system) and self._lost(other, 0, builds):
                hazard = Hazard(HazardKind.LOST_BEFORE_OPAQUE, root, header=node, other=other)
                yield replay.loss(hazard, builds, [node], other)

    @cached_property
    def _strangers(self) -> list[Node]:
        """Return the headers with no text that may rely on this one."""
        graph = self._facts.graph
        return [
            node
            for node in graph.nodes(self._replay.after.headers & self._facts.opaque)
            if node is not self.node and not _stands_alone(node)
            if node.library or not graph.search.is_configuration(node.name)
        ]

    @cached_property
    def _sooner(self) -> Parts:
        """Return the parts that some file may have sooner than it had."""
        replay, node = self._replay, self.node
        if replay.root.is_header or node not in replay.after.reads:
            return 0  # alone, a header lacks what its includers bring: their own replays will tell
        if not node.bit & replay.moved_mask:
            return self.header.maybe
        return self._beyond(self.reading.present(True, node, 0, replay.after.builds(node)))

    def _taken_from(self, user: Node, host: Node, places: Sequence[Place]) -> Iterator[Loss]:
        """Yield what a file lacks at some places, which are its own or those of a `host`."""
        replay, node = self._replay, self.node
        late = [(at, lost) for at, b in places if (lost := b & replay.lost(host, at, [node]))]
        if not late:
            return
        # No more than this is lost anywhere, so most needs are settled at once.
        at_most = reduce(or_, (self._lost(host, at, builds) for at, builds in late))
        for need in self._facts.libraries[user].uses[self.header.table].needs:
            if need.parts & at_most:
                for at, builds in self._places_of(need, user) if user is host else late:
                    builds &= replay.lost(host, at, [node])
                    if builds and need.parts & self._lost(host, at, builds):
                        yield self._loss_of_need(user, need, at, builds)
                        break
        for at, builds in late:
            if hazard := self._unspelled_hazard(user, host, at, builds):
                yield self._loss(hazard, builds, user)
                return

    def _unspelled_hazard(
        self, user: Node, host: Node, at: Position, builds: Builds
    ) -> Hazard | None:
        """Return what a file may lose although the table has no name for it."""
        root, node, lost = self._replay.root, self.node, self._lost(host, at, builds)
        libraries = self._facts.libraries[user]
        uses = libraries.uses[self.header.table]
        unknown = [use for use in libraries.unknown_uses if builds_of(use.condition) & builds]
        if uses.names_namespace or any(uses.may_hold(use.name) for use in unknown):
            return Hazard(HazardKind.LOST_UNKNOWN_NAMES, user, Level.HARM, node)
        completed = {name for part in self._parts(lost) for name in part.completes}
        serves_any = any(ANY_CLASS in part.completes for part in self._own(lost))
        if not completed.isdisjoint(uses.classes) or (serves_any and uses.needs):
            return Hazard(HazardKind.LOST_COMPLETIONS, root, Level.HARM, node)
        unknown = [use for use in unknown if use.form is not Form.TEST]  # the build's own options
        outside = [part for part in self._parts(lost) if part.role in (Role.SYSTEM, Role.FOREIGN)]
        foreign = [part.name for part in outside if part.role is Role.FOREIGN]
        is_unexplained = unknown and (
            foreign or not self._facts[user].reach & self._unknown_headers
        )
        if is_unexplained or any(libraries.may_need(part.name) for part in outside):
            return Hazard(HazardKind.LOST_UNKNOWN_NAMES, user, header=node)
        if outside:
            for name in self._system_names_unprovided(user, host, at, builds):
                return Hazard(HazardKind.LOST_NAME, user, name=name)
        return None

    def _system_names_unprovided(
        self, user: Node, host: Node, at: Position, builds: Builds
    ) -> Iterator[str]:
        """Yield the names that a file may have from the system headers that the library reads.
        Those that are surely standard ones are for `same_names` to look after."""
        nodes, libraries = self._facts.graph.nodes, self._facts.libraries[user]
        for each in self._facts.requirements[user].all:
            providers = nodes(each.providers)
            is_doubted = providers and not each.stdlib_name and all(n.system for n in providers)
            if is_doubted and not libraries.explains(each.symbol):
                served = precede(self._replay.after, providers, host, at)
                if builds & builds_of(each.condition) & ~served:
                    yield each.symbol

    @property
    def _unknown_headers(self) -> Mask:
        return self._facts.opaque & ~self._facts.of_libraries

    def _given_to(self, user: Node) -> Iterator[Loss]:
        replay, node, file = self._replay, self.node, self._facts[user]
        uses = self._facts.libraries[user].uses[self.header.table]
        for name in (name for name in uses.exposed if name.parts & self._sooner):
            had = self.reading.among(replay.before)
            # Code that compiled with a header that may bring a name shows that the two agree.
            known = [n for n in had if self.reading.headers[n].maybe & name.parts]
            is_tested = name.name in file.implicit_uses.in_tests
            for at, builds in self._places_of(name, user):
                builds &= self._gains(user, at)
                builds &= ALL if is_tested else ~precede(replay.before, known, user, at)
                if builds and name.parts & self._beyond(
                    self.reading.present(False, user, at, builds)
                ):
                    kind = HazardKind.NAME_CLASH if uses.declares(name) else HazardKind.OTHER_MACRO
                    hazard = Hazard(kind, user, header=node, name=name.name)
                    yield replay.loss(hazard, builds, [node], user)
                    return

    def _gains(self, user: Node, position: Position) -> Builds:
        had, has = self._replay.had_and_has(user, position, [self.node])
        return has & ~had

    def _all_places(self, user: Node) -> list[Place]:
        """Return where a file may use a name: in its code, in its tests, and in its macros."""
        outline = user.outline
        tests = [Place(b.position, builds_of(b.condition[:-1])) for b in outline.branches if b.test]
        has_macros = len(outline.macros) > bool(outline.guard) or not user.is_scanned
        return [*self._places.code(user), *tests, *[Place(END_OF_FILE, ALL)] * has_macros]

    def _places_of(self, name: Name, user: Node) -> list[Place]:
        word, file = name.name, self._facts[user]
        tests = self._places.of_test(user, word) if word in file.implicit_uses.in_tests else []
        forms = {use.form for use in file.uses_of.get(word, ())}
        if forms == {Form.TEST} and word not in file.symbols.words.split():
            return tests
        # A class may be needed in any branch, whichever one spells it.
        is_class = name.kind is NameKind.CLASS
        code = self._places.code(user) if is_class else self._places.of_word(user, word)
        is_deferred = not code or Form.IN_OWN_MACRO in forms
        return [*tests, *code, *[Place(END_OF_FILE, ALL)] * is_deferred]

    def _lost(self, user: Node, position: Position, builds: Builds) -> Parts:
        return self._beyond(self.reading.present(True, user, position, builds))

    def _loss_of_need(self, user: Node, need: Name, position: Position, builds: Builds) -> Loss:
        """Where the header is the name's own, including it in the file puts the loss right."""
        spelled = self._facts.libraries[user].uses[self.header.table].spelled
        symbol, is_own = need.qualified_name, need.parts & self.header.exported
        strength = Strength.IMPLIED if is_own and need in spelled else Strength.POSSIBLE
        requirement = Requirement(symbol, self.node.bit, strength)
        hazard = Hazard(HazardKind.LOST_NAME, user, Level.HARM, name=symbol)
        return self._replay.loss(hazard, builds, [self.node], user, requirement, position)

    def _loss(self, hazard: Hazard, builds: Builds, user: Node | None = None) -> Loss:
        return self._replay.loss(hazard, builds, [self.node], user)

    def _parts(self, parts: Parts) -> Iterator[Part]:
        return self.header.table.parts(parts)

    def _own(self, parts: Parts) -> Iterator[Part]:
        return self._parts(parts & self.header.exported)


def _is_by_accident(loss: Loss) -> bool:
    return loss.requirement is None or loss.requirement.strength is Strength.POSSIBLE


def _may_be_built_on_library(header: Node) -> bool:
    return not (header.system or (is_written_by_build(header.name) and not header.kind.has_text))


def _stands_alone(header: Node) -> bool:
    """Whether a header with no text is known to need no header of a library above it."""
    if header.library:
        return not (header.system or any(each.part.leans for each in header.library))
    return not header.kind.has_text and is_written_by_qt(header.basename)


def _settings_for(node: Node, table: Table) -> list[tuple[str, Position]]:
    """Return where a file defines or undefines a macro that a library may heed."""
    return [
        (macro.name, macro.position)
        for macro in node.outline.macros
        if macro.name in ISO_CXX
        or FEATURE_MACRO.fullmatch(macro.name)
        or any(name.kind in _SETTINGS or not name.scope for name in table.names(macro.name))
    ]
