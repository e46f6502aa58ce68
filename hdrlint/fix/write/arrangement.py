"""Placing the new includes of all files, and showing that the places are as good as the safe ones.

`placement` moves a line to where a maintainer would put it, and knows nothing of what it passes. So
the moves are replayed like any other edit, and a line that some reader would notice stays where the
plan had it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from hdrlint.fix.plan.additions import Addition
from hdrlint.fix.plan.planner import Plan
from hdrlint.fix.plan.proof import REPLAYING
from hdrlint.fix.write.document import Document
from hdrlint.fix.write.include_style import puts_system_headers_first
from hdrlint.fix.write.layout import IncludeRows
from hdrlint.fix.write.placement import Placer
from hdrlint.graph.model import Edge, Node
from hdrlint.graph.reach import includers_of
from hdrlint.impact.replay import Replay
from hdrlint.preprocessor.conditions import implies


class Arrangement:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._analysis = analysis = plan.analysis
        self._system_first = cache(lambda: puts_system_headers_first(analysis.graph))
        self._pinned: set[Edge] = set()
        by_file = defaultdict(list)
        for addition in plan.additions:
            by_file[addition.edge.source].append(addition)
        self._additions = {
            node: sorted(_distinct(each), key=lambda addition: addition.arrival)
            for node, each in by_file.items()
        }
        repeats = {each.edge for each in plan.additions}
        repeats -= {each.edge for group in self._additions.values() for each in group}
        self._safe = {
            node: [edge for edge in edges if edge not in repeats]
            for node, edges in plan.includes_after().items()
        }
        self._placed = dict(self._safe)
        self._origins: dict[Edge, Edge] = {}  # of each line that has moved
        self.rows: dict[Node, IncludeRows] = {}
        self._settle()

    def _settle(self) -> None:
        for node in self._additions:
            self._place(node)
        moving = self._noticeable(set(self._additions))
        pending = set(includers_of(moving))
        # A header settles most of its own moves, which spares its includers.
        wave = [node for node in moving if node.is_header] or [*pending]
        while wave:
            pending.difference_update(wave)
            pinning = {edge.source for edge in self._pin_blamed(wave)}
            for node in pinning:
                self._place(node)
            pending.update(includers_of(pinning))
            wave = [node for node in pending if node in pinning and node.is_header] or [*pending]

    def _place(self, node: Node) -> None:
        self._analysis.make_room()
        document = Document(self._analysis.project.sources.bytes(node.path))
        additions, points = self._additions[node], self._plan.adder.points(node)
        rows = self.rows[node] = IncludeRows(node, points, {*self._safe[node]}, additions, document)
        Placer(self._analysis.file(node), rows, self._system_first).place(self._pinned)
        placed = rows.edges()
        self._placed[node] = [moved for _, moved in placed]
        self._origins.update((moved, edge) for edge, moved in placed if moved is not edge)

    def _noticeable(self, nodes: set[Node]) -> list[Node]:
        """Return the files whose moves change what they read, or when."""
        impact, is_in_loop = self._analysis.impact, self._analysis.graph.reach.is_in_loop
        edit = impact.edit(self._placed, self._safe)
        moving = {edge.source for edge in (*edit.added, *edit.removed)}
        return [node for node in nodes & moving if is_in_loop(node) or Replay(edit, node).moved]

    def _pin_blamed(self, nodes: Sequence[Node]) -> set[Edge]:
        impact = self._analysis.impact
        edit = impact.edit(self._placed, self._safe)
        moved = [edge for edge in edit.added if edge in self._origins]
        numbers = {edge: number for number, edge in enumerate(moved)}
        numbers |= {self._origins[edge]: number for edge, number in numbers.items()}

        def blamed(node: Node) -> set[int]:
            losses = impact.losses(edit, node, self._analysis.readers.are_all_known(node))
            return {numbers[edge] for loss in losses for edge in loss.causes if edge in numbers}

        self._analysis.index.prepare(nodes)
        answers = self._plan.session.each(REPLAYING, blamed, sorted(nodes, key=lambda n: n.name))
        pins = {self._origins[moved[number]] for found in answers.values() for number in found}
        pins -= self._pinned
        self._pinned |= pins
        return pins


def _distinct(additions: Sequence[Addition]) -> Iterator[Addition]:
    """Of several additions of one header, keep those that no other makes redundant."""
    kept: dict[Node, list[Addition]] = defaultdict(list)
    for addition in sorted(additions, key=lambda a: (len(a.edge.condition), a.point.position)):
        others = kept[addition.edge.target]
        if not any(
            other.point.position <= addition.point.position
            and implies(addition.edge.condition, other.edge.condition)
            for other in others
        ):
            others.append(addition)
            yield addition
