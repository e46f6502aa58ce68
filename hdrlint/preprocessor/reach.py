"""What each file reaches: perhaps, always, or under which conditions."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence

from hdrlint.preprocessor.conditions import ALWAYS, Condition, implies_any
from hdrlint.preprocessor.nodes import Edge, Mask, Node

_MOST_STEPS = 400


class Reach:
    """Reachability in the graph as it is or, through `with_edges`, as it would be after edits."""

    def __init__(
        self, base: "Reach | None" = None, changed: Mapping[Node, Sequence[Edge]] | None = None
    ) -> None:
        self._base = base
        self._changed = changed or {}
        self._changed_mask = mask_of(self._changed)
        self._maybe: dict[Node, Mask] = {}
        self._always: dict[Node, Mask] = {}

    def with_edges(self, changed: Mapping[Node, Sequence[Edge]]) -> "Reach":
        return Reach(self, changed)

    def edges(self, node: Node) -> Sequence[Edge]:
        if node in self._changed:
            return self._changed[node]
        return self._base.edges(node) if self._base else node.edges

    def maybe(self, node: Node) -> Mask:
        """Return the node and all that it reaches in some configuration."""
        known = self._maybe.get(node)
        return self._close(node, self._maybe, True) if known is None else known

    def always(self, node: Node) -> Mask:
        """Return the node and all that it reaches in every configuration."""
        known = self._always.get(node)
        return self._close(node, self._always, False) if known is None else known

    def maybe_through(self, edges: Iterable[Edge]) -> Mask:
        mask = 0
        for edge in edges:
            mask |= self.maybe(edge.target)
        return mask

    def assures(self, edges: Sequence[Edge], wanted: Mask, condition: Condition) -> bool:
        """Whether, wherever the condition holds, the edges lead to one of the wanted nodes."""
        conditions, _ = self.conditions(edges, wanted)
        return bool(conditions) and implies_any(condition, conditions)

    def conditions(self, edges: Sequence[Edge], wanted: Mask) -> tuple[set[Condition], bool]:
        """Return the conditions of the routes to any wanted node, and whether that is all."""
        found: set[Condition] = set()
        seen: set[tuple[Node, Condition]] = set()
        pending = deque((edge, ALWAYS) for edge in edges)
        while pending and len(seen) < _MOST_STEPS:
            edge, outer = pending.popleft()
            if not self.maybe(edge.target) & wanted:
                continue
            condition = tuple(dict.fromkeys(outer + edge.condition))
            if self.always(edge.target) & wanted:
                if not condition:
                    return {ALWAYS}, True
                found.add(condition)
            elif (edge.target, condition) not in seen:
                seen.add((edge.target, condition))
                pending += [(onward, condition) for onward in self.edges(edge.target)]
        return found, not pending

    def route(self, edges: Sequence[Edge], wanted: Mask) -> list[Edge]:
        """Return a shortest route that starts with one of the edges; none if there is none."""
        arrival: dict[Node, Edge] = {}
        pending = deque(edges)
        starts = {edge.source for edge in edges}
        while pending:
            edge = pending.popleft()
            if edge.target.bit & wanted:
                route = [edge]
                while route[-1].source not in starts:
                    route.append(arrival[route[-1].source])
                return route[::-1]
            if edge.target not in arrival and self.maybe(edge.target) & wanted:
                arrival[edge.target] = edge
                if edge.target not in starts:
                    pending += self.edges(edge.target)
        return []

    def _close(self, start: Node, masks: dict[Node, Mask], conditional: bool) -> Mask:
        """Fill in the masks below a node, children first, again and again while cycles spread."""
        base = self._base
        order: list[tuple[Node, list[Node]]] = []
        pending: list[tuple[Node, list[Node] | None]] = [(start, None)]
        while pending:
            node, children = pending.pop()
            if children is not None:
                order.append((node, children))
            elif node in masks:
                continue
            elif base and node not in self._changed and not base.maybe(node) & self._changed_mask:
                masks[node] = base.maybe(node) if conditional else base.always(node)
            else:
                masks[node] = node.bit
                children = [e.target for e in self.edges(node) if conditional or not e.condition]
                pending.append((node, children))
                pending += [(child, None) for child in children if child not in masks]
        while order:
            grew = False
            for node, children in order:
                mask = masks[node]
                for child in children:
                    mask |= masks[child]
                grew = grew or mask != masks[node]
                masks[node] = mask
            if not grew or len(order) == 1:
                break
        return masks[start]


def mask_of(nodes: Iterable[Node]) -> Mask:
    mask = 0
    for node in nodes:
        mask |= node.bit
    return mask


def includers_of(nodes: Iterable[Node]) -> list[Node]:
    """Return the nodes and every file that reaches one, nearest first."""
    found = list(dict.fromkeys(nodes))
    seen = set(found)
    for node in found:
        for edge in node.includers:
            if edge.source not in seen:
                seen.add(edge.source)
                found.append(edge.source)
    return found
