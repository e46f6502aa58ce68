"""Edits that no option allows: in a file that is not ours to change, or closing a loop."""

from collections import defaultdict

from hdrlint.engine import Session
from hdrlint.fix.plan.additions import Addition
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.project.project import Origin


class Permissions:
    """Each method returns the reason why an edit cannot be made, or ""."""

    def __init__(self, session: Session, edit_anywhere: bool) -> None:
        self._graph = session.graph
        self._named = None if edit_anywhere else set(session.files)
        self._gains: dict[Node, Mask] = defaultdict(int)  # what additions let a header reach
        self._gainers: Mask = 0

    def is_named(self, node: Node) -> bool:
        return self._named is None or node in self._named

    def to_editing(self, node: Node) -> str:
        if self._named is None:
            return "" if node.origin is not Origin.EXTERNAL else f"it needs an edit in {node.name}"
        if node in self._named and node.origin not in (Origin.VENDORED, Origin.EXTERNAL):
            return f"{node.name} is generated" if node.outline.looks_generated else ""
        where = (
            "is outside the paths named" if node.origin is Origin.OWN else f"is {node.origin.value}"
        )
        return f"it needs an edit in {node.name}, which {where}"

    def to_adding(self, addition: Addition) -> str:
        """Judge an addition, given those that have been judged before it."""
        edge, maybe = addition.edge, self._graph.reach.maybe
        if not addition.is_possible:
            return addition.hazard
        if edge.source.bit and edge.target.path and not maybe(edge.source) & edge.target.bit:
            if self._closes_loop(edge):
                return f"{edge.target.label} will include this file"
            self._gains[edge.source] |= maybe(edge.target)
            self._gainers |= edge.source.bit
        return self.to_editing(edge.source)

    def _closes_loop(self, edge: Edge) -> bool:
        reached, followed = self._graph.reach.maybe(edge.target), 0
        while fresh := reached & self._gainers & ~followed:
            followed |= fresh
            for header in self._graph.nodes(fresh):
                reached |= self._gains[header]
        return bool(reached & edge.source.bit)
