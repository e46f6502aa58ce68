"""What each file reaches: perhaps, always, or under which conditions."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from hdrlint.base import limits, tuning
from hdrlint.base.memo import Memo
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.preprocessor.conditions import ALWAYS, Condition, conjoin, implies_any

_Routes = tuple[Sequence[Condition], bool]  # their conditions, and whether those are all
_SURE: _Routes = (ALWAYS,), True


class Reach:
    """`maybe(node)` is the node and all that it reaches in some configuration, and `always(node)`
    the same for every configuration."""

    def __init__(self) -> None:
        self._maybe: Memo[Node, Mask] = Memo(lambda node: self._close(node, self._maybe, True))
        self._always: Memo[Node, Mask] = Memo(lambda node: self._close(node, self._always, False))
        self._children: Memo[Node, Mask] = Memo(self._direct)
        self._conditional_edges = Memo(self._find_conditional_edges)
        self._sources: deque[Node] = deque()
        self._routes: dict[tuple[Node, Mask, bool], _Routes] = {}
        self.maybe, self.always = self._maybe.__getitem__, self._always.__getitem__

    def is_in_loop(self, node: Node) -> bool:
        return node.kind.is_includable and any(self.maybe(e.target) & node.bit for e in node.edges)

    def maybe_through(self, edges: Iterable[Edge]) -> Mask:
        mask = 0
        for edge in edges:
            mask |= self.maybe(edge.target)
        return mask

    def assures(self, edges: Sequence[Edge], wanted: Mask, condition: Condition) -> bool:
        """Whether, wherever the condition holds, the edges lead to one of the wanted nodes."""
        conditions, _ = self.conditions(edges, wanted, with_guesses=False)
        return ALWAYS in conditions or (bool(conditions) and implies_any(condition, conditions))

    def conditions(
        self, edges: Sequence[Edge], wanted: Mask, with_guesses: bool = True
    ) -> tuple[set[Condition], bool]:
        """Return the conditions of the routes to any wanted node, and whether that is all."""
        maybe, always = self.maybe, self.always
        leading = [edge for edge in edges if maybe(edge.target) & wanted]
        for edge in leading:
            if not edge.condition and always(edge.target) & wanted:
                return {ALWAYS}, True
        found: set[Condition] = set()
        is_complete = True
        for edge in leading:
            inner, is_all = self._routes_from(edge.target, wanted, with_guesses)
            found.update([conjoin(edge.condition, c) for c in inner] if edge.condition else inner)
            is_complete &= is_all
        return found, is_complete

    def _routes_from(self, start: Node, wanted: Mask, with_guesses: bool) -> _Routes:
        if self.always(start) & wanted:
            return _SURE
        key = start, wanted, with_guesses
        if key not in self._routes:
            if len(self._routes) > tuning.REMEMBERED_SEARCHES:
                self._routes.clear()
                self._children.clear()
            self._routes[key] = self._search(start, wanted, with_guesses)
        return self._routes[key]

    def _search(self, start: Node, wanted: Mask, with_guesses: bool) -> _Routes:
        """Walk the routes with the fewest tests first, so that each makes longer ones needless."""
        maybe, always = self.maybe, self.always
        found: list[Condition] = []
        seen: dict[Node, list[Condition]] = defaultdict(list)
        pending = deque([(start, ALWAYS)])
        steps, is_crowded = 0, False
        while pending and steps < limits.ROUTE_TESTS:
            node, condition = pending.popleft()
            is_there = always(node) & wanted
            earlier = found if is_there else seen[node]
            if earlier and any(map(set(condition).issuperset, earlier)):
                continue
            earlier.append(condition)
            steps += len(condition)
            is_crowded |= not is_there and len(pending) > limits.ROUTE_TESTS
            if is_there or is_crowded:  # more routes would never have their turn
                continue
            pending += [
                (branch.target, conjoin(condition, branch.condition))
                for branch in self._conditional_edges[node]
                if (with_guesses or not branch.is_guess) and maybe(branch.target) & wanted
            ]
        return found, not (pending or is_crowded)

    def _find_conditional_edges(self, start: Node) -> list[Edge]:
        inside, seen = [start], {start}
        conditional: dict[tuple[Node, Condition], Edge] = {}
        for node in inside:
            for edge in node.edges:
                if edge.condition:
                    conditional.setdefault((edge.target, edge.condition), edge)
                elif edge.target not in seen:
                    seen.add(edge.target)
                    inside.append(edge.target)
        return [edge for edge in conditional.values() if edge.target not in seen]

    def route(self, edges: Sequence[Edge], wanted: Mask) -> list[Edge]:
        """Return a shortest route that starts with one of the edges; none if there is none."""
        maybe, children = self.maybe, self._children
        arrival: dict[Node, Edge] = {}
        starts = {edge.source for edge in edges}
        last = next((edge for edge in edges if edge.target.bit & wanted), None)
        pending = deque([edges])
        while pending and not last:
            for edge in pending.popleft():
                node = edge.target
                if node in arrival or node in starts or not maybe(node) & wanted:
                    continue
                arrival[node] = edge
                pending.append(onward := node.edges)
                if children[node] & wanted:
                    last = next(edge for edge in onward if edge.target.bit & wanted)
                    break
        route = [last] if last else []
        while route and route[-1].source not in starts:
            route.append(arrival[route[-1].source])
        return route[::-1]

    def _direct(self, node: Node) -> Mask:
        return mask_of(edge.target for edge in node.edges)

    def _close(self, start: Node, masks: dict[Node, Mask], conditional: bool) -> Mask:
        """Fill in the masks below a node, children first, again and again while cycles spread."""
        if not start.kind.is_includable:
            self._sources.append(start)
            if len(self._sources) > tuning.REMEMBERED_SOURCES:
                for memo in (self._maybe, self._always):
                    memo.pop(self._sources[0], None)
                self._sources.popleft()
        order: list[tuple[Node, list[Node]]] = []
        pending: list[tuple[Node, list[Node] | None]] = [(start, None)]
        while pending:
            node, children = pending.pop()
            if children is not None:
                order.append((node, children))
            elif node in masks:
                continue
            else:
                masks[node] = node.bit
                children = [e.target for e in node.edges if conditional or not e.condition]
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
