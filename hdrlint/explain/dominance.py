"""What arrives in a translation unit through one include alone.

A file *dominates* another if every route from the source to the other passes through it. Deleting
an include loses a file only if it is the one way into that file, and then loses all that the file
dominates. Dominators are found by the iteration of Cooper, Harvey and Kennedy.
"""

from collections.abc import Iterator

from hdrlint.translation.survey import Visit

Place = tuple[str, int]  # the path and line of an include


class Dominance:
    def __init__(self, root: Visit) -> None:
        self.visits = closure(root)  # so a dominator has a higher number than what it dominates
        numbers = {visit: number for number, visit in enumerate(self.visits)}
        self._entries: list[list[tuple[int, int]]] = [[] for _ in self.visits]
        for number in reversed(range(len(self.visits))):
            for line, target in self.visits[number].includes:
                self._entries[numbers[target]].append((number, line))
        self._dominators = self._immediate_dominators()
        self.weights = [visit.size for visit in self.visits]  # of all that each dominates
        for number, dominator in enumerate(self._dominators[:-1]):
            self.weights[dominator] += self.weights[number]

    def sole_entries(self) -> Iterator[tuple[Place, int]]:
        """Yield each include that is the only way into a file, with the bytes that hang on it."""
        for number, entries in enumerate(self._entries[:-1]):
            includer, line = entries[0]
            place = self.visits[includer].path, line
            if all(
                (self.visits[other].path, at) == place or self._dominates(number, other)
                for other, at in entries[1:]
            ):
                yield place, self.weights[number]

    def _dominates(self, upper: int, lower: int) -> bool:
        while lower < upper:
            lower = self._dominators[lower]
        return lower == upper

    def _immediate_dominators(self) -> list[int]:
        root = len(self.visits) - 1
        dominators = [-1] * root + [root]
        is_settled = False
        while not is_settled:
            is_settled = True
            for number in reversed(range(root)):
                common = self._entries[number][0][0]
                for other, _ in self._entries[number]:
                    while other != common and dominators[other] >= 0:
                        if other < common:
                            other = dominators[other]
                        else:
                            common = dominators[common]
                is_settled = is_settled and dominators[number] == common
                dominators[number] = common
        return dominators


def closure(root: Visit) -> list[Visit]:
    """Return a visit and all that it pulls in, in postorder."""
    order = []
    seen = {root}
    pending = [(root, iter(root.includes))]
    while pending:
        for _, target in pending[-1][1]:
            if target not in seen:
                seen.add(target)
                pending.append((target, iter(target.includes)))
                break
        else:
            order.append(pending.pop()[0])
    return order
