"""What a file has lost at each of its includes, once some includes are gone."""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import Reach, mask_of
from hdrlint.preprocessor.conditions import ALWAYS, Condition, implies_any

_TARGET_AND_TESTS = attrgetter("target", "condition")


class ReachDiff:
    """One file, before and after, walked from top to bottom. Answers hold for the point reached."""

    def __init__(self, node: Node, before: Reach, after: Reach, removed: Sequence[Edge]) -> None:
        self.node = node
        self.before = before
        self.after = after
        self.shortened = mask_of(edge.source for edge in removed)
        self.old: list[Edge] = []  # the includes above the point
        self.new: list[Edge] = []
        self.kept: Mask = 0  # what the new ones always reach
        self.gone: Mask = 0  # what the old ones reached, and the new ones may not
        self._removed = removed
        self._had, self._has = set(node.edges), set(after.edges(node))
        self._cuts: list[Node] = []  # what the removed includes above the point named
        self._met: Mask = 0  # the shortened headers above the point
        self._conditional_edges: set[tuple[Node, Condition]] = (
            set()
        )  # of the first few new includes
        self._echoes_known = 0
        self._answers: dict[tuple[Mask, Condition], bool] = {}

    def includes(self) -> Iterator[tuple[Edge, bool]]:
        """Yield each include, old or new, and whether the file has it afterwards."""
        edges = dict.fromkeys([*self.after.edges(self.node), *self.node.edges])
        for edge in sorted(edges, key=lambda edge: edge.include.position):
            yield edge, edge in self._has

    def advance(self, edge: Edge) -> bool:
        """Move past an include. Return whether it is the first to lead to some shortened header."""
        self._answers.clear()
        cuts, fresh = [], 0
        if edge in self._has:
            self.new.append(edge)
            self.kept |= 0 if edge.condition else self.after.always(edge.target)
        else:
            cuts.append(edge.target)
        if edge in self._had:
            self.old.append(edge)
            if fresh := self.before.maybe(edge.target) & self.shortened & ~self._met:
                cuts += [cut.target for cut in self._removed if cut.source.bit & fresh]
                self._met |= fresh
        self._cuts += cuts
        if self.gone & self.kept:  # some of it has come back, and all behind that with it
            cuts = self._cuts = [target for target in self._cuts if not target.bit & self.kept]
            self.gone = 0
        if cuts:
            self.gone |= self._behind(cuts)
        return bool(fresh)

    def is_lost(self, providers: Mask, condition: Condition = ALWAYS) -> bool:
        """Whether some configuration had one of the providers here, and would have none."""
        if providers & self.kept:
            return False
        key = providers, condition
        if key not in self._answers:
            self._answers[key] = self._judge(providers, condition + self.node.platform_condition)
        return self._answers[key]

    def _judge(self, providers: Mask, given: Condition) -> bool:
        has, _ = self.after.conditions(self.new, providers)
        if not has and not given:  # no route is left, so any that there was is lost
            return bool(self.before.maybe_through(self.old) & providers)
        had, is_complete = self.before.conditions(self.old, providers)
        routes = had - has if is_complete else {ALWAYS}
        return not all(implies_any(given + route, has) for route in routes)

    def _behind(self, cuts: Sequence[Node]) -> Mask:
        """Return what the cut includes led to, short of what is certainly still there."""
        closed = start = self.kept | self.gone | self.node.bit
        pending = list(cuts)
        while pending:
            node = pending.pop()
            if not node.bit & closed:
                closed |= node.bit
                edges = self.before.edges(node)
                pending += [e.target for e in edges if not (e.condition and self._is_echoed(e))]
        return closed ^ start

    def _is_echoed(self, branch: Edge) -> bool:
        """Whether some header that is kept has the same conditional include."""
        for edge in self.new[self._echoes_known :]:
            if not edge.condition:
                self._conditional_edges.update(
                    map(_TARGET_AND_TESTS, self.after.conditional_edges(edge.target))
                )
        self._echoes_known = len(self.new)
        return _TARGET_AND_TESTS(branch) in self._conditional_edges
