"""Sets of headers as integers, one bit each."""

from collections.abc import Callable, Iterator

from hdrlint.preprocessor.nodes import Mask, Node
from hdrlint.preprocessor.reach import mask_of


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

    def nodes(self, mask: Mask) -> Iterator[Node]:
        nodes, digits = self._nodes, bin(mask)[:1:-1]
        index = digits.find("1")
        while index >= 0:
            yield nodes[index]
            index = digits.find("1", index + 1)

    def mask_where(self, test: Callable[[Node], object]) -> Mask:
        """Return the nodes that pass a test. Each node takes each test only once."""
        mask, tested = self._selections.get(test, (0, 0))
        if tested < len(self._nodes):
            mask |= mask_of(filter(test, self._nodes[tested:]))
            self._selections[test] = mask, len(self._nodes)
        return mask
