"""Edits that no option allows: in a file that is not ours to change, or closing a loop."""

from collections import defaultdict

from hdrlint.engine import Session
from hdrlint.fix.plan.additions import Addition
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.project.project import Origin


class Permissions:
    """Each method returns the hazard that rules an edit out, if there is one."""

    def __init__(self, session: Session, edit_anywhere: bool, only: Node | None) -> None:
        self._graph = session.graph
        self._named = None if edit_anywhere else set([only] if only else session.files)
        self._gains: dict[Node, Mask] = defaultdict(int)  # what additions let a header reach
        self._gainers: Mask = 0

    def is_named(self, node: Node) -> bool:
        return self._named is None or node in self._named

    def to_editing(self, node: Node) -> Hazard | None:
        kind = self._why_not(node)
        return kind and Hazard(kind, node, Level.NEVER)

    def admit(self, addition: Addition) -> Hazard | None:
        """Judge an addition given those that came before it, and note it for those that follow."""
        edge, maybe = addition.edge, self._graph.reach.maybe
        node, header = edge.source, edge.target
        if addition.hazard and addition.hazard.level is Level.NEVER:
            return addition.hazard
        if node.kind.is_includable and header.kind.has_text and not maybe(node) & header.bit:
            if self._closes_loop(edge):
                return Hazard(HazardKind.FUTURE_CYCLE, node, Level.NEVER, header)
            self._gains[node] |= maybe(header)
            self._gainers |= node.bit
        return self.to_editing(node)

    def _why_not(self, node: Node) -> HazardKind | None:
        if self._named is None:
            return HazardKind.NOT_OURS if node.origin is Origin.EXTERNAL else None
        if node in self._named and node.origin not in (Origin.VENDORED, Origin.EXTERNAL):
            return HazardKind.GENERATED if node.outline.looks_generated else None
        return HazardKind.OUTSIDE_PATHS if node.origin is Origin.OWN else HazardKind.NOT_OURS

    def _closes_loop(self, edge: Edge) -> bool:
        reached, followed = self._graph.reach.maybe(edge.target), 0
        while fresh := reached & self._gainers & ~followed:
            followed |= fresh
            for header in self._graph.nodes(fresh):
                reached |= self._gains[header]
        return bool(reached & edge.source.bit)
