"""The house style of each sub-project, and what it means for one file."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property, reduce, wraps
from itertools import takewhile
from operator import or_
from typing import TypeVar

from hdrlint.base import limits
from hdrlint.base.memo import Memo
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.headers.house.census import Census, Evidence, written
from hdrlint.headers.house.fronts import find_umbrellas, parts_of
from hdrlint.headers.house.preludes import (
    find_last_headers,
    find_preludes,
    find_prerequisites,
    find_safety_nets,
)
from hdrlint.headers.house.targets import find_targets, runs_on_host
from hdrlint.headers.portability import lacking
from hdrlint.preprocessor.conditions import excludes
from hdrlint.project import conventions
from hdrlint.project.discovery import is_inside
from hdrlint.project.platforms import DEFAULT_TARGETS, FREESTANDING, platform_test
from hdrlint.project.project import Origin
from hdrlint.project.settings import Settings

T = TypeVar("T")

_HOME_MADE = (Origin.OWN, Origin.GENERATED, Origin.UNSCANNED)


def _habit(find: Callable[["Habits"], T]) -> cached_property[T]:
    """A habit is a fact of the graph, so a run on one file need not count the whole project."""

    def habit(habits: "Habits") -> T:
        return habits.graph.fact((find.__name__, habits.settings.folder), lambda: find(habits))

    return cached_property(wraps(find)(habit))


class Habits:
    """What one sub-project's tree shows. Nothing is inferred for a key that is set."""

    def __init__(self, graph: Graph, settings: Settings) -> None:
        self.graph = graph
        self.settings = settings
        self._config = settings.config
        self._scripts = graph.project.scripts

    @cached_property
    def _census(self) -> Census:
        return Census(self.graph.own_files(self.settings))

    @_habit
    def preludes(self) -> Evidence:
        return find_preludes(self._census) if self._config.preludes is None else {}

    @_habit
    def last(self) -> Evidence:
        found = find_last_headers(self._census) if self._config.last is None else {}
        return self._without(found, "preludes", self.preludes)

    @_habit
    def umbrellas(self) -> Evidence:
        found = find_umbrellas(self._census) if self._config.umbrellas is None else {}
        return self._without(found, "preludes", self.preludes)

    @property
    def by_key(self) -> dict[str, Evidence]:
        return {
            "preludes": self.preludes,
            "last": self.last,
            "umbrellas": self.umbrellas,
            "keep": self.keep,
        }

    @_habit
    def keep(self) -> Evidence:
        if self._config.keep is not None:
            return {}
        found = find_prerequisites(self._census) | find_safety_nets(self._census)
        found = self._without(found, "preludes", self.preludes)
        found = self._without(found, "last", self.last)
        return self._without(found, "umbrellas", self.umbrellas)

    @cached_property
    def ports(self) -> set[str]:
        """Return the platforms with so many files of their own that the build must pick them."""
        counts = Counter(node.platform for node in self._census.files if node.platform)
        return {platform for platform, count in counts.items() if count >= limits.HABIT_FILES}

    @_habit
    def targets(self) -> tuple[Sequence[str], str]:
        """Return the platforms, and what shows them if they are inferred."""
        if self._config.targets is None:
            return find_targets(self._census, self._scripts)
        return self._config.targets or DEFAULT_TARGETS, ""

    def _without(self, found: Evidence, key: str, inferred: Evidence) -> Evidence:
        """Leave out the headers that have a stronger habit, be it inferred or set."""
        return {
            header: why
            for header, why in found.items()
            if header not in inferred and not self.settings.match(key, header.path)
        }


class HouseStyle:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._reach = graph.reach
        self._settings_for = graph.project.settings_for
        self.habits = Memo[Settings, Habits](lambda settings: Habits(graph, settings))
        self.parts = Memo[Node, Mask](lambda front: mask_of(parts_of(graph, front)))
        self._preludes = Memo[Node, bool](self._is_prelude)
        self._brought = cache(self._find_brought)
        self._sheltered = cache(
            lambda prelude: graph.fact(
                ("sheltered", prelude), lambda: self._find_sheltered(prelude)
            )
        )

    def is_prelude(self, header: Node) -> bool:
        """Whether a header provides all that it brings, and so stays where it is."""
        return self._preludes[header]

    def is_last(self, header: Node) -> bool:
        """Whether a header stays, and stays below every other include."""
        return header.name.endswith(conventions.LAST_SUFFIX) or self._has(
            header, "last", lambda habits: habits.last
        )

    def is_umbrella(self, header: Node) -> bool:
        """Whether a header provides all that it brings, and may go if none of that is used."""
        return self._has(header, "umbrellas", lambda habits: habits.umbrellas)

    def is_kept(self, edge: Edge) -> bool:
        """Whether `keep` names a header, by its path or as the include spells it."""
        settings = self._settings_for(edge.source.path)
        return bool(
            settings.match("keep", edge.target.path)
            or settings.match_spelling("keep", edge.include.name)
            or edge.target in self.habits[settings].keep
        )

    def leading(self, node: Node) -> list[Edge]:
        """Return the preludes at the very top of a file, which no new include may pass."""
        edges = [edge for edge in written(node) if not edge.is_guess]
        preludes = {edge.include for edge in node.edges if self.is_prelude(edge.target)}
        return list(takewhile(lambda edge: edge.include in preludes, edges))

    def trailing(self, node: Node) -> list[Edge]:
        """Return the includes of last headers, which no new include may pass either."""
        return [edge for edge in node.edges if self.is_last(edge.target)]

    def targets(self, node: Node) -> Sequence[str]:
        targets, _ = self.habits[self._settings_for(node.path)].targets
        if FREESTANDING in targets and runs_on_host(node):
            return [target for target in targets if target != FREESTANDING]
        return targets

    def is_port(self, node: Node, header: Node) -> bool:
        """Whether a file that includes one platform's own header is there for that platform."""
        having = set(DEFAULT_TARGETS).difference(lacking(header, DEFAULT_TARGETS))
        return len(having) == 1 and having <= self.habits[self._settings_for(node.path)].ports

    def is_freestanding(self, node: Node) -> bool:
        return node.flags.freestanding or FREESTANDING in self.targets(node)

    def preludes_reached(self, node: Node) -> list[Node]:
        """A build script may precompile a header for one platform, or for the tests, alone."""
        preludes = self._graph.nodes(self._reach.maybe(node) & self._all_preludes & ~node.bit)
        sure = self._reach.maybe_through(e for e in node.edges if not e.is_forced_by_script)
        return [each for each in preludes if each.bit & sure or not _is_for_others(each, node)]

    def preludes_assumed(self, header: Node) -> list[Node]:
        """Return the preludes that a private header is written to be read after."""
        preludes = self._graph.nodes(self._all_preludes & ~header.bit) if header.is_header else ()
        return [
            prelude
            for prelude in preludes
            if header.bit & self._sheltered(prelude)
            and not _is_for_others(prelude, header)
            and (self.is_published(prelude) or not self.is_published(header))
        ]

    def behind_umbrellas(self, node: Node) -> Mask:
        """Return the umbrellas that a file reaches, and all that they bring.

        A source that the file includes is one too: its text is as good as the file's own.
        """
        umbrellas = self._graph.nodes(self._reach.maybe(node) & self._all_umbrellas & ~node.bit)
        sources = (edge.target for edge in node.edges if not edge.target.is_header)
        brought = (self.brought_by(umbrella, node) for umbrella in umbrellas)
        return reduce(or_, (*brought, *map(self._reach.maybe, sources)), 0)

    def brought_by(self, prelude: Node, user: Node) -> Mask:
        """Return all that a prelude brings on the platforms that a file is for."""
        return self._brought(prelude, (user.platform,) if user.platform else self._only(user))

    def is_in_prelude(self, node: Node) -> bool:
        """Whether a header has its includes for the users of a prelude, being one or its part."""
        return self.is_prelude(node) or bool(node.bit & self._prelude_parts)

    def is_published(self, header: Node) -> bool:
        """Whether a header is plainly for outsiders, who know nothing of the house's ways."""
        settings = self._settings_for(header.path)
        if settings.config.public is not None:
            return bool(settings.match("public", header.path))
        return bool(conventions.public_folder(header.local_name))

    def _only(self, user: Node) -> tuple[str, ...]:
        targets = self.targets(user)
        return tuple(targets) if len(targets) == 1 else ()

    def _has(self, header: Node, key: str, inferred: Callable[[Habits], Evidence]) -> bool:
        if not header.kind.has_text:
            users = {self._settings_for(edge.source.path) for edge in header.includers[:1]}
            return any(settings.match_spelling(key, header.name) for settings in users)
        settings = self._settings_for(header.path)
        return bool(settings.match(key, header.path)) or header in inferred(self.habits[settings])

    def _is_prelude(self, header: Node) -> bool:
        if header.system or not header.is_header:
            return False
        is_precompiled = conventions.is_precompiled(header.basename) or (
            not header.is_scanned and conventions.product_stem(header.basename) in self._forced
        )
        return is_precompiled or self._has(header, "preludes", lambda habits: habits.preludes)

    @cached_property
    def _forced(self) -> set[str]:
        """Return the stems of what the build scripts precompile, be it made from a template."""
        names = (name for _, name in self._graph.project.scripts.forced)
        return {conventions.product_stem(name.rpartition("/")[2]) for name in names}

    @cached_property
    def _all_preludes(self) -> Mask:
        return self._graph.mask_where(lambda node: bool(node.includers) and self.is_prelude(node))

    @cached_property
    def _all_umbrellas(self) -> Mask:
        return self._graph.mask_where(lambda node: bool(node.includers) and self.is_umbrella(node))

    @cached_property
    def _prelude_parts(self) -> Mask:
        """Return the headers that nothing but a prelude leads to."""
        parts, pending = self._all_preludes, list(self._graph.nodes(self._all_preludes))
        for node in pending:
            for header in (edge.target for edge in node.edges if edge.target.kind.has_text):
                users = (edge.source for edge in header.includers)
                if not header.bit & parts and all(user.bit & parts for user in users):
                    parts |= header.bit
                    pending.append(header)
        return parts

    def _find_brought(self, header: Node, platforms: tuple[str, ...]) -> Mask:
        """A standard header that comes on one system alone is not there for the rest."""
        linux, macos, windows = each = [self._brought_on(header, t) for t in DEFAULT_TARGETS]
        on_most = linux & macos | linux & windows | macos & windows
        for target, mask in zip(DEFAULT_TARGETS, each, strict=True):
            on_most |= mask if target in platforms else 0
        return on_most | self._reach.maybe(header) & ~self._graph.mask_where(_is_standard)

    def _brought_on(self, header: Node, target: str) -> Mask:
        """Nor is one that a bundled library happens to need."""
        mask, pending, test = header.bit, [header], (platform_test(target),)
        for node in pending:
            for edge in node.edges if node.origin in (header.origin, *_HOME_MADE) else ():
                if not (edge.target.bit & mask or excludes(edge.condition, test)):
                    mask |= edge.target.bit
                    pending.append(edge.target)
        return mask

    def _find_sheltered(self, prelude: Node) -> Mask:
        """Return the headers that most sources which read them read after a prelude.

        A header that opens with the prelude relays it, to its own includes and to its includers.
        Those that the prelude includes itself come before its end, so only its parts count. Nor do
        those outside the folder of its users: the prelude of the tests is none of the library's.
        """
        after: dict[Node, int] = defaultdict(int)
        entries = [edge for edge in prelude.includers if not edge.source.is_header]
        relays = [e for e in prelude.includers if e.source.is_header and e is e.source.edges[0]]
        onward = (e for relay in relays for e in relay.source.includers if not e.source.is_header)
        for entry in {edge.source: edge for edge in (*onward, *relays, *entries)}.values():
            for edge in entry.source.edges:
                after[edge.target] += edge.include.position > entry.include.position
        mask = 0
        for header, count in after.items():
            if count and 2 * count >= sum(not edge.source.is_header for edge in header.includers):
                mask |= self._reach.maybe(header)
        mask &= ~self._reach.maybe(prelude)
        mask |= self._reach.maybe(prelude) & self._prelude_parts & ~self._all_preludes
        if not entries:
            return mask
        top = os.path.commonpath([edge.source.folder for edge in entries])
        folders = [top, prelude.folder] if prelude.kind.has_text else [top]
        return mask_of(
            header
            for header in self._graph.nodes(mask)
            if header.kind.has_text and any(is_inside(header.path, each) for each in folders)
        )


def _is_for_others(prelude: Node, node: Node) -> bool:
    is_test = conventions.TEST_PATH.search
    return prelude.platform not in ("", node.platform) or bool(
        is_test(prelude.local_name) and not is_test(node.local_name)
    )


def _is_standard(node: Node) -> bool:
    return node.system is not None and node.system.family in ("c", "c++")
