"""Sets of headers as integers, one bit each."""

from collections.abc import Callable

from hdrlint.base import tuning
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.reach import mask_of


class Numbering:
    """Gives nodes their bits, and finds the nodes of a mask again."""

    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self._selections: dict[Callable[[Node], object], tuple[Mask, int]] = {}

    def __getstate__(self) -> dict[str, object]:
        return {"_nodes": self._nodes, "_selections": {}}

    def add(self, node: Node) -> None:
        node.bit = 1 << len(self._nodes)
        self._nodes.append(node)

    def forget_tests(self) -> None:
        self._selections.clear()

    def nodes(self, mask: Mask) -> list[Node]:
        """Return the nodes of a mask, in the order of their bits."""
        nodes = self._nodes
        found: list[Node] = []
        while mask and len(found) < tuning.SPARSE_BITS:
            found.append(node := nodes[mask.bit_length() - 1])
            mask ^= node.bit
        # Each step above copies the mask, so a dense one is read in one go, as text.
        digits, dense = bin(mask)[:1:-1], []
        index = digits.find("1")
        while index >= 0:
            dense.append(nodes[index])
            index = digits.find("1", index + 1)
        return dense + found[::-1]

    def mask_where(self, test: Callable[[Node], object]) -> Mask:
        """Return the nodes that pass a test. Each node takes each test only once."""
        mask, tested = self._selections.get(test, (0, 0))
        if tested < len(self._nodes):
            mask |= mask_of(filter(test, self._nodes[tested:]))
            self._selections[test] = mask, len(self._nodes)
        return mask
