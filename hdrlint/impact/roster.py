"""The few headers that a mechanism cares about, found as replays first meet them."""

from collections.abc import Callable
from typing import Generic, TypeVar

from hdrlint.graph.build import Graph
from hdrlint.graph.model import Mask, Node
from hdrlint.sema.project_facts import Visits

T = TypeVar("T")


class Roster(Generic[T]):
    """Asks each readable header one question, and keeps those whose answer is not empty."""

    def __init__(self, graph: Graph, ask: Callable[[Node], T]) -> None:
        self._nodes = graph.nodes
        self._ask = ask
        self._visits = Visits(graph)
        self._answers: dict[Node, T] = {}
        self._members: Mask = 0

    def mask(self, headers: Mask) -> Mask:
        for node in self._visits.fresh(headers):
            if answer := self._ask(node):
                self._answers[node] = answer
                self._members |= node.bit
        return self._members & headers

    def among(self, headers: Mask) -> dict[Node, T]:
        return {node: self._answers[node] for node in self._nodes(self.mask(headers))}
