"""Deciding where an include is added, and whether adding it is safe."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from msgspec import Struct

from hdrlint import stdlib
from hdrlint.analysis import AnalysedFile, Analysis
from hdrlint.fix.plan.insertion_points import InsertionPoint, InsertionPoints
from hdrlint.graph.model import Edge, Node
from hdrlint.graph.reach import includers_of
from hdrlint.headers.portability import (
    deprecation,
    is_platform_specific,
    lacking,
    may_name_platform,
)
from hdrlint.headers.surroundings import surroundings_of
from hdrlint.impact.edits import AddInclude
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.preprocessor.conditions import (
    ALWAYS,
    Condition,
    common_prefix,
)
from hdrlint.preprocessor.lexer import NAME
from hdrlint.preprocessor.records import Include
from hdrlint.scanner.records import Kind


class Addition(Struct, frozen=True, eq=False):
    """An include to be written."""

    edge: Edge  # as it will be in the graph
    point: InsertionPoint
    new_condition: Condition  # of a new `#if` around it
    hazard: Hazard | None


class Adder:
    def __init__(self, analysis: Analysis, enforces_targets: bool) -> None:
        self._order = analysis.impact.order
        self._analysis = analysis
        self._reach = analysis.graph.reach
        self._same_files = analysis.same_files
        self._enforces_targets = enforces_targets
        self.points = lru_cache(maxsize=1)(lambda node: InsertionPoints(analysis.file(node)))
        self._stdlib_names = cache(self._find_stdlib_names)

    def prepare(self, intents: Iterable[AddInclude]) -> None:
        """Scan in one go the files that will be asked whether a new system header upsets them."""
        firsts = {i.file for i in intents if self._is_first_system_header(i.file, i.header)}
        self._analysis.index.scanner.scan(includers_of(firsts))

    def plan(self, intent: AddInclude) -> Addition:
        node, header = intent.file, intent.header
        file, points = self._analysis.file(node), self.points(node)
        earlier = [edge for edge in node.edges if edge.include.position < intent.before]
        arrivals = [edge for edge in earlier if self._reach.maybe(edge.target) & header.bit]
        sure = (edge for edge in arrivals if self._assures([edge], intent))
        arrival = next(sure, arrivals[-1] if arrivals else None)
        condition, hazard = self._same_files.condition(intent)
        host = self._host(condition, arrival, intent, points)
        new_condition = condition[len(host) :]
        if arrival and not new_condition:
            point = points.after(arrival.include.position, host, intent.before)
        else:
            point = (
                points.after(intent.before, host, intent.before)
                if new_condition
                else (points.last(host, intent.before))
            )
        spelling, unfound = self._same_files.spelling(intent, host + new_condition)
        include = Include(
            point.position,
            point.line,
            point.line,
            host + new_condition,
            spelling.name,
            spelling.delimiter,
        )
        edge = Edge(node, header, include, include.condition)
        if self._reach.maybe(header) & node.bit:
            hazard = Hazard(HazardKind.CYCLE, node, Level.NEVER, header)
        hazard = (
            hazard
            or unfound
            or self._analysis.readers.hazard_of_adding(edge)
            or self._order_hazard(edge, arrival, earlier)
            or _condition_hazard(file, new_condition, point)
            or (
                self._file_hazard(edge, arrival)
                if header.kind.has_text
                else self._system_hazard(edge)
            )
        )
        return Addition(edge, point, new_condition, hazard)

    def _assures(self, edges: list[Edge], intent: AddInclude) -> bool:
        platform_condition, bit = intent.file.platform_condition, intent.header.bit
        if any(not edge.condition and self._reach.always(edge.target) & bit for edge in edges):
            return True
        return all(
            self._reach.assures(edges, bit, used + platform_condition) for used in intent.conditions
        )

    @staticmethod
    def _host(
        condition: Condition, arrival: Edge | None, intent: AddInclude, points: InsertionPoints
    ) -> Condition:
        """Return the existing branch to go into: the deepest that is needed, or the route's."""
        if condition and points.hosts(condition, intent.before):
            return condition
        shared = common_prefix(intent.conditions)
        deepest = len(common_prefix([shared, condition]))
        if arrival:
            deepest = max(deepest, len(common_prefix([shared, arrival.include.condition])))
        elif not points.hosts(ALWAYS, intent.before):
            deepest = len(shared)
        prefixes = (shared[:length] for length in range(deepest, 0, -1))
        return next((host for host in prefixes if points.hosts(host, intent.before)), ALWAYS)

    def _order_hazard(self, edge: Edge, arrival: Edge | None, earlier: list[Edge]) -> Hazard | None:
        """A point above the include that brings the header must commute with all in between."""
        last = (
            arrival.include.position
            if arrival
            else max((e.include.position for e in earlier), default=0)
        )
        for other in earlier:
            is_between = edge.include.position < other.include.position <= last
            if is_between and not self._order.may_precede(edge.target, other):
                return Hazard(HazardKind.MUST_FOLLOW, edge.source, other=other.target)
        return None

    def _file_hazard(self, edge: Edge, arrival: Edge | None) -> Hazard | None:
        node, header, analysis = edge.source, edge.target, self._analysis
        route = self._reach.route([arrival], header.bit) if arrival else []
        for link in route:
            if around := surroundings_of(analysis.facts, link, header):
                return Hazard(HazardKind.SURROUNDINGS, node, header=header, name=around)
        if not header.outline.is_guarded and header.outline.code_spans:
            return Hazard(HazardKind.UNGUARDED, node, header=header)
        is_private = analysis.exports.is_private(header) or analysis.visibility.is_marked_private(
            header
        )
        is_hidden = is_private or (not arrival and not analysis.visibility.is_public(header))
        if is_hidden and analysis.visibility.is_public(node):
            return Hazard(HazardKind.EXPOSES_PRIVATE, node, header=header)
        return None

    def _system_hazard(self, edge: Edge) -> Hazard | None:
        node, header = edge.source, edge.target
        is_shielded = may_name_platform(edge.condition) or is_platform_specific(node)
        absent = [] if is_shielded else lacking(header, self._analysis.project.targets(node.path))
        if absent and self._enforces_targets:
            return Hazard(HazardKind.NOT_ON_TARGETS, node, header=header, name=", ".join(absent))
        if deprecation(header, node):
            return Hazard(HazardKind.DEPRECATED, node, header=header)
        if self._reach.assures(node.edges, header.bit, edge.condition + node.platform_condition):
            return None
        is_first = self._is_first_system_header(node, header)
        for affected in includers_of([node]) if is_first else [node]:
            if hazard := self._newcomer_hazard(edge, affected):
                return hazard
        return None

    def _is_first_system_header(self, node: Node, header: Node) -> bool:
        has_one = self._reach.always(node) & self._analysis.facts.system
        return node.is_header and not header.kind.has_text and not has_one

    def _newcomer_hazard(self, edge: Edge, affected: Node) -> Hazard | None:
        """A header that was not there before may clash with names, or come before its settings."""
        header, reach = edge.target, self._reach
        entry = next((e for e in affected.edges if reach.maybe(e.target) & edge.source.bit), None)
        if entry and self._order.sets_features_after(entry):
            return Hazard(HazardKind.LATE_FEATURE_MACRO, affected)
        if reach.always(affected) & header.bit:
            return None
        for name, providers in self._stdlib_names(affected):
            if header.name in providers:
                return Hazard(HazardKind.NAME_CLASH, affected, header=header, name=name)
        return None

    def _find_stdlib_names(self, node: Node) -> list[tuple[str, tuple[str, ...]]]:
        """Return the library's names that a file declares for itself, with their headers."""
        declarations = self._analysis.index.peek(node).declarations
        names = [d.name for d in declarations if not d.scope and d.kind is not Kind.FORWARD]
        names += [macro.name for macro in node.outline.macros if not macro.condition]
        return [
            (name, stdlib_name.providers) for name in names if (stdlib_name := stdlib.lookup(name))
        ]


def _condition_hazard(
    file: AnalysedFile, new_condition: Condition, point: InsertionPoint
) -> Hazard | None:
    """A test that is copied up the file must mean the same there."""
    tested = set(re.findall(NAME, " ".join(new_condition))) if new_condition else set()
    for macro in file.outline.macros if tested else ():
        if macro.name in tested and macro.position > point.position:
            return Hazard(HazardKind.CONDITION_SET_LATER, file.node, name=macro.name)
    return None
