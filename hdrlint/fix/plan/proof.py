"""The removals and additions of a plan are judged together.

The graph is built as it would be, and every file that reads an edited one is replayed. A loss that
an added include mends gets one. Any other takes the edits that cause it out of the plan. Either way
the plan has changed, so the readers of that file are asked again, until none objects.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.base import limits
from hdrlint.engine import Session
from hdrlint.engine.workers import Stage
from hdrlint.fix.plan.additions import Adder, Addition
from hdrlint.fix.plan.declared import is_for_size
from hdrlint.fix.plan.objections import handings_down, is_mendable, objections_of
from hdrlint.fix.plan.permissions import Permissions
from hdrlint.graph.model import Edge, Node
from hdrlint.graph.reach import includers_of, mask_of
from hdrlint.impact.edits import AddInclude, RemoveInclude
from hdrlint.impact.hazards import Hazard, HazardKind, Level
from hdrlint.preprocessor.lexer import Position

REPLAYING = Stage("Checking fixes", weight_per_worker=1_000_000)


class _Objection(Struct, frozen=True):
    """A loss as it travels from a worker, which knows the plan's edits by their numbers."""

    hazard: Hazard
    causes: list[int]
    is_mendable: bool


class Proof:
    def __init__(
        self, session: Session, adder: Adder, permissions: Permissions, unsafe: bool
    ) -> None:
        self.removals: dict[Edge, RemoveInclude] = {}
        self.additions: dict[Edge, Addition] = {}
        self.hazards: dict[Edge, Hazard] = {}
        self.objectors: set[str] = set()  # the paths of the files that have held an edit back
        self._session = session
        self._graph = session.graph
        self._adder = adder
        self._permissions = permissions
        self._unsafe = unsafe
        self._repairs: dict[tuple[Node, Node, object], Addition] = {}
        self.needed_by: dict[Edge, set[Edge]] = {}  # the removals that each repair is for
        self._tried: set[tuple[Node, Hazard, Node | None]] = set()
        self._handed_down: set[tuple[Node, Edge, Position]] = set()
        self._consents: Counter[Node] = Counter()
        self._touched: set[Node] = set()  # whose readers have not seen their latest includes

    def propose_addition(self, addition: Addition) -> None:
        if self._admits(addition.edge, self._permissions.admit(addition) or addition.hazard):
            self._add(addition)

    def propose_removal(self, intent: RemoveInclude) -> None:
        edge = intent.edge
        hazard = self._permissions.to_editing(edge.source)
        if not (hazard or self._is_repeat(edge)):
            hazard = self._session.analysis.readers.hazard_of_removing(edge)
        if self._admits(edge, hazard):
            self.removals.setdefault(edge, intent)
            self._touched.add(edge.source)
            if intent.then:
                self._repair(intent.then, [edge])

    @property
    def readers(self) -> list[Node]:
        """Return the files that have yet to be replayed."""
        return includers_of(self._touched)

    def settle(self) -> None:
        readers = self._session.analysis.readers
        for edge in list(self.removals):
            if not self._is_repeat(edge) and (hazard := readers.hazard_by_computed_include(edge)):
                self._object([edge], hazard)
        pending: set[Node] = set()
        while True:
            self._drop_needless_repairs()
            pending.update(self.readers)
            self._touched.clear()
            if not (wave := self._next_wave(pending)):
                return
            pending.difference_update(wave)
            self._examine(wave)

    def includes_after(self) -> dict[Node, list[Edge]]:
        """Return the includes that each edited file would have, the new ones at safe points."""
        new: dict[Node, list[Addition]] = defaultdict(list, {e.source: [] for e in self.removals})
        for edge, addition in self.additions.items():
            new[edge.source].append(addition)
        after = {}
        for node, additions in new.items():
            edges = [each.edge for each in sorted(additions, key=lambda each: each.arrival)]
            edges += [edge for edge in node.edges if edge not in self.removals]
            after[node] = sorted(edges, key=lambda edge: edge.include.position)
        return after

    def _next_wave(self, pending: set[Node]) -> list[Node]:
        """Each edit that leaves the plan voids the consent of its readers. So ask first whoever is
        likeliest to object: headers before their includers, and those that have not yet agreed."""

        def turn(node: Node) -> tuple[int, bool, bool]:
            return self._consents[node], not self._permissions.is_named(node), not node.is_header

        first = min(map(turn, pending), default=None)
        if first and first[0]:
            return list(pending)
        due = sorted((node for node in pending if turn(node) == first), key=self._depth)
        due.sort(key=lambda node: node.path not in self.objectors)
        return due[: max(limits.SMALLEST_WAVE, len(self._graph.files) // limits.WAVES)]

    def _depth(self, node: Node) -> tuple[int, str]:
        """Return a key that sorts a header before its includers."""
        return self._graph.reach.maybe(node).bit_count(), node.name

    def _examine(self, nodes: Sequence[Node]) -> None:
        analysis = self._session.analysis
        edit = analysis.impact.edit(after := self.includes_after())
        edits = [*self.removals, *self.additions]
        numbers = {edge: number for number, edge in enumerate(edits)}
        for_size = any(removal.is_for_size for removal in self.removals.values())

        intended = {(e.source, name) for e, a in self.additions.items() for name in a.reconciled}

        def ask(node: Node) -> list[_Objection]:
            return [
                _Objection(
                    loss.hazard, [numbers[e] for e in loss.causes], is_mendable(loss, self.removals)
                )
                for loss in objections_of(
                    analysis, node, edit, self.removals, self._unsafe, for_size
                )
                if (loss.hazard.other, loss.hazard.name) not in intended
            ]

        edited, maybe = mask_of(after), self._graph.reach.maybe
        readers = [node for node in nodes if node in after or maybe(node) & edited]
        analysis.index.prepare(readers)
        answers = self._session.each(REPLAYING, ask, sorted(readers, key=lambda node: node.name))
        # A header's objection explains those of its includers, so it is answered first.
        for node in sorted(nodes, key=self._depth):
            hazards = len(self.hazards)
            self._answer(node, objections := answers.get(node, ()), edits)
            self._consents[node] += not objections
            if len(self.hazards) > hazards:
                self.objectors.add(node.path)

    def _answer(self, node: Node, objections: Sequence[_Objection], edits: Sequence[Edge]) -> None:
        attempts = set()
        handed_down: set[Edge] = set()
        for objection in objections:
            causes, hazard = [edits[number] for number in objection.causes], objection.hazard
            if not all(edge in self.removals or edge in self.additions for edge in causes):
                continue  # it was raised against a plan that no longer stands
            if self._is_doubted_already(causes, hazard):
                continue
            repair = hazard.repair
            attempt = node, replace(hazard, repair=None), repair.header if repair else None
            attempts.add(attempt)
            is_first_try = repair and attempt not in self._tried
            needs_more = is_for_size(causes, self.removals) and not (
                is_first_try and self._is_clean(repair)
            )
            if needs_more and (causes[0] in handed_down or self._hand_down(node, causes)):
                handed_down.add(causes[0])
                continue
            if not (is_first_try and objection.is_mendable):
                self._object(causes, hazard)
            if repair and is_first_try and causes[0] in self.removals:
                self._repair(repair, causes)
                self._touched.add(repair.file)
        self._tried |= attempts

    def _is_doubted_already(self, causes: Sequence[Edge], hazard: Hazard) -> bool:
        """An unsafe cut would save nothing, if each reader paid for the doubt that it is taken in
        spite of."""
        return (
            hazard.level is Level.DOUBT
            and is_for_size(causes, self.removals)
            and all(e in self.hazards and self.hazards[e].kind is hazard.kind for e in causes)
        )

    def _hand_down(self, reader: Node, causes: Sequence[Edge]) -> bool:
        """Give a reader the very include that a header loses, so that it alone pays for it."""
        for intent in handings_down(self._graph, reader, causes[0]):
            attempt = reader, causes[0], intent.before
            if attempt not in self._handed_down and self._is_clean(intent):
                self._handed_down.add(attempt)
                self._repair(intent, causes)
                self._touched.add(reader)
                return True
        return False

    def _is_clean(self, intent: AddInclude | None) -> bool:
        if intent is None or self._permissions.to_editing(intent.file):
            return False
        addition = self._addition(intent)
        return not addition.hazard and addition.edge not in self.hazards

    def _is_repeat(self, edge: Edge) -> bool:
        above = [e for e in edge.source.edges if e.include.position < edge.include.position]
        direct = [other for other in above if other.target is edge.target]
        return self._graph.reach.assures(direct, edge.target.bit, edge.condition)

    def _add(self, addition: Addition) -> None:
        self.additions[addition.edge] = addition
        if not addition.is_inert:
            self._touched.add(addition.edge.source)

    def _admits(self, edge: Edge, hazard: Hazard | None) -> bool:
        """Note an edit's hazard, and return whether the plan takes it all the same."""
        if hazard is None:
            return True
        if hazard.level is Level.NEVER or edge not in self.hazards:
            self.hazards[edge] = hazard
        return self._unsafe and hazard.level is not Level.NEVER

    def _object(self, edges: Iterable[Edge], hazard: Hazard) -> None:
        """Mark edits as unsafe. They leave the plan, unless it takes unsafe ones too."""
        for edge in edges:
            is_admitted = self._admits(edge, hazard)
            if edge in self.needed_by and not is_admitted and self._has_other_ways(edge):
                del self.needed_by[edge]
                self._withdraw(edge)
            elif edge in self.needed_by:
                self._object(self.needed_by[edge], _unsafe_repair(edge, hazard))
            elif not is_admitted:
                self._withdraw(edge)

    def _has_other_ways(self, repair: Edge) -> bool:
        """Whether to drop a repair alone. Its file is asked again, and may be handed an include."""
        causes = [edge for edge in self.needed_by[repair] if edge in self.removals]
        return bool(causes) and is_for_size(causes, self.removals)

    def _withdraw(self, edge: Edge) -> None:
        if self.removals.pop(edge, None) or self.additions.pop(edge, None):
            self._touched.add(edge.source)

    def _addition(self, intent: AddInclude) -> Addition:
        key = intent.file, intent.header, intent.conditions
        addition = self._repairs.get(key)
        if addition is None or addition.point.position > intent.before:
            self._session.analysis.make_room()
            addition = self._repairs[key] = self._adder.plan(intent)
        return addition

    def _repair(self, intent: AddInclude, causes: Sequence[Edge]) -> None:
        """Plan an include that some removals make necessary."""
        addition = self._addition(intent)
        edge = addition.edge
        if refusal := self._permissions.admit(addition):
            self._object(causes, refusal)
        elif hazard := addition.hazard or self.hazards.get(edge):
            self._object(causes, _unsafe_repair(edge, hazard))
        if any(cause in self.removals for cause in causes):
            self.needed_by.setdefault(edge, set()).update(causes)
            self._add(addition)

    def _drop_needless_repairs(self) -> None:
        planned = self.removals.keys()
        for edge in [edge for edge, causes in self.needed_by.items() if planned.isdisjoint(causes)]:
            del self.needed_by[edge]
            self._withdraw(edge)


def _unsafe_repair(edge: Edge, hazard: Hazard) -> Hazard:
    return Hazard(HazardKind.UNSAFE_REPAIR, edge.source, name=edge.include.spelling, cause=hazard)
