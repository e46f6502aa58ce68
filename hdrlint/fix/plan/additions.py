"""Deciding where an include is added, and whether adding it is safe."""

import re
from functools import lru_cache

from msgspec import Struct

from hdrlint.analysis import AnalysedFile, Analysis
from hdrlint.fix.plan.insertion_points import InsertionPoint, InsertionPoints
from hdrlint.graph.model import Edge
from hdrlint.graph.trace import is_reread
from hdrlint.headers.portability import (
    deprecation,
    is_platform_specific,
    lacking,
    may_name_platform,
)
from hdrlint.impact.edits import AddInclude
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.preprocessor.conditions import (
    ALWAYS,
    Condition,
    common_prefix,
)
from hdrlint.preprocessor.lexer import NAME, Position
from hdrlint.preprocessor.records import Include
from hdrlint.usage.options import options_of_layout


class Addition(Struct, frozen=True, eq=False):
    """An include to be written."""

    edge: Edge  # as it will be in the graph
    point: InsertionPoint
    new_condition: Condition  # of a new `#if` around it
    hazard: Hazard | None
    arrival: list[Position]  # of the route by which the header comes now; it orders new lines
    is_inert: bool  # the header has always been read by then, so the line changes nothing
    reconciled: list[str]  # macros that it is meant to change for the file


class Adder:
    def __init__(self, analysis: Analysis, enforces_targets: bool) -> None:
        self._analysis = analysis
        self._reach = analysis.graph.reach
        self._same_files = analysis.same_files
        self._enforces_targets = enforces_targets
        self.points = lru_cache(maxsize=1)(lambda node: InsertionPoints(analysis.file(node)))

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
            or _condition_hazard(file, new_condition, point)
            or (
                self._file_hazard(edge, arrival)
                if header.kind.has_text
                else self._system_hazard(edge)
            )
        )
        route = [link.include.position for link in self._reach.route(node.edges, header.bit)]
        order = route or [point.position]
        is_inert, reconciled = self._is_inert(edge), options_of_layout(file, header)
        return Addition(edge, point, new_condition, hazard, order, is_inert, reconciled)

    def _is_inert(self, edge: Edge) -> bool:
        node, header = edge.source, edge.target
        above = [e for e in node.edges if e.include.position < edge.include.position]
        if is_reread(header) or self._reach.is_in_loop(node):
            return False
        bringing = (
            self._analysis.file(node).libraries.always_bringing(header) if header.library else 0
        )
        given = edge.condition + node.platform_condition
        return self._reach.assures(above, header.bit | bringing, given)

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

    def _file_hazard(self, edge: Edge, arrival: Edge | None) -> Hazard | None:
        node, header, analysis = edge.source, edge.target, self._analysis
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
        absent = [] if is_shielded else lacking(header, self._analysis.style.targets(node))
        if absent and self._enforces_targets:
            return Hazard(HazardKind.NOT_ON_TARGETS, node, header=header, name=", ".join(absent))
        if deprecation(header, node):
            return Hazard(HazardKind.DEPRECATED, node, header=header)
        return None


def _condition_hazard(
    file: AnalysedFile, new_condition: Condition, point: InsertionPoint
) -> Hazard | None:
    """A test that is copied up the file must mean the same there."""
    tested = set(re.findall(NAME, " ".join(new_condition))) if new_condition else set()
    for macro in file.outline.macros if tested else ():
        if macro.name in tested and macro.position > point.position:
            return Hazard(HazardKind.CONDITION_SET_LATER, file.node, name=macro.name)
    return None
