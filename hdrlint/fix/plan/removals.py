"""Removals are judged together.

The graph is built as it would be, and every file that reached a removed line is asked what would
break. A break that an added include mends gets one. Any other takes its removals out of the plan,
and the question is asked again.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from hdrlint.base import tuning
from hdrlint.engine import Session
from hdrlint.engine.workers import Stage
from hdrlint.fix.plan.additions import Adder, Addition
from hdrlint.fix.plan.objections import Objection, objections_of
from hdrlint.fix.plan.permissions import Permissions
from hdrlint.graph.model import Edge, Node
from hdrlint.graph.reach import Reach, includers_of, mask_of
from hdrlint.impact.edits import AddInclude, RemoveInclude
from hdrlint.impact.hazards import Hazard, HazardKind, Level

_EXAMINING = Stage("Planning removals", weight_per_worker=2_000_000)


class Removals:
    def __init__(
        self, session: Session, adder: Adder, permissions: Permissions, unsafe: bool
    ) -> None:
        self.planned: dict[Edge, RemoveInclude] = {}
        self.hazards: dict[Edge, Hazard] = {}
        self.dependent: dict[Addition, set[Edge]] = {}  # with the removals that need each
        self._session = session
        self._graph = session.graph
        self._adder = adder
        self._permissions = permissions
        self._unsafe = unsafe
        self._mended: dict[tuple[Node, Node, object], Addition] = {}
        self._tried: set[tuple[Node, Hazard, Node | None]] = set()

    def propose(self, intent: RemoveInclude) -> None:
        edge = intent.edge
        self.planned.setdefault(edge, intent)
        if refusal := self._permissions.to_editing(edge.source):
            self._object([edge], refusal)
        unseen = self._session.analysis.readers.hazard_of_removing(edge)
        if unseen and not self._is_repeat(edge):
            self._object([edge], unseen)
        if intent.then and edge in self.planned:
            self._depend(intent.then, [edge])

    def settle(self, additions: Sequence[Addition]) -> None:
        """Hear every file that the removals touch, given the additions that are planned anyway."""
        pending = set(includers_of(edge.source for edge in self.planned))
        passes: list[tuple[set[Addition], set[Node]]] = []  # who counted on which additions
        self._drop_needless()
        while pending:
            for wave in filter(None, self._waves(list(pending))):
                passes.append((set(self.dependent), set(wave)))
                pending.difference_update(wave)
                pending.update(self._examine(wave, additions))
                withdrawn = self._drop_needless()
                for promised, examined in passes:
                    broken = (each.edge.source for each in withdrawn if each in promised)
                    pending |= examined.intersection(includers_of(broken))

    def graph_after(self, additions: Sequence[Addition]) -> Reach:
        changed: dict[Node, list[Edge]] = {}
        for edge in [*self.planned, *(a.edge for a in (*additions, *self.dependent))]:
            if (node := edge.source) not in changed:
                changed[node] = [other for other in node.edges if other not in self.planned]
            if edge not in self.planned:
                changed[node].append(edge)
        return self._graph.reach.with_edges(changed)

    def _drop_needless(self) -> list[Addition]:
        """Take out the additions whose removals have all left the plan, and return them."""
        planned = self.planned.keys()
        needless = [each for each, causes in self.dependent.items() if planned.isdisjoint(causes)]
        for addition in needless:
            del self.dependent[addition]
        return needless

    def _waves(self, nodes: Sequence[Node]) -> Iterator[list[Node]]:
        """Order the hearing so that what is cheap to ask thins out the plan for the rest: of
        many headers, those that reach little; and last the files that may need scanning."""
        named = [node for node in nodes if self._permissions.is_named(node)]
        headers = sorted((node for node in named if node.kind.is_includable), key=self._depth)
        size = tuning.FIRST_WAVE
        while len(headers) > size:
            yield headers[:size]
            headers, size = headers[size:], 2 * size
        yield headers + [node for node in named if not node.kind.is_includable]
        yield [node for node in nodes if not self._permissions.is_named(node)]

    def _depth(self, node: Node) -> tuple[int, str]:
        """Return a key that sorts a header before its includers."""
        return self._graph.reach.maybe(node).bit_count(), node.name

    def _examine(self, nodes: Sequence[Node], additions: Sequence[Addition]) -> list[Node]:
        """Ask files for their objections, and answer them. Return those to ask again."""
        analysis, maybe = self._session.analysis, self._graph.reach.maybe
        by_file: dict[Node, list[RemoveInclude]] = defaultdict(list)
        for edge, removal in self.planned.items():
            by_file[edge.source].append(removal)
        shortened, after = mask_of(by_file), self.graph_after(additions)

        def ask(node: Node) -> list[Objection]:
            behind = self._graph.nodes(maybe(node) & shortened & ~node.bit)
            removals = [r for file in (node, *behind) for r in by_file.get(file, ())]
            return list(objections_of(analysis, node, after, removals, self._unsafe))

        affected = [node for node in nodes if node in by_file or maybe(node) & shortened]
        affected.sort(key=lambda node: node.name)
        analysis.index.prepare(affected)
        examined = self._session.each(_EXAMINING, ask, affected)
        # A header's objection explains those of its includers, so it is answered first.
        in_turn = sorted(affected, key=self._depth)
        return [node for node in in_turn if self._answer(node, examined[node])]

    def _answer(self, node: Node, objections: Sequence[Objection]) -> bool:
        """Answer a file's objections. Return whether the plan has changed for it."""
        is_changed = False
        attempts = set()
        for objection in objections:
            if not all(edge in self.planned for edge in objection.suspects):
                is_changed = True  # it was raised against a plan that no longer stands
                continue
            repair, causes = objection.hazard.repair, objection.causes
            attempt = (
                node,
                replace(objection.hazard, repair=None),
                repair.header if repair else None,
            )
            is_first_try = attempt not in self._tried
            if not (repair and is_first_try and objection.is_mendable):
                self._object(causes, objection.hazard)
            if repair and is_first_try and causes[0] in self.planned:
                self._depend(repair, causes)
            is_changed |= is_first_try or not self._unsafe
            attempts.add(attempt)
        self._tried |= attempts
        return is_changed

    def _is_repeat(self, edge: Edge) -> bool:
        above = [e for e in edge.source.edges if e.include.position < edge.include.position]
        direct = [other for other in above if other.target is edge.target]
        return self._graph.reach.assures(direct, edge.target.bit, edge.condition)

    def _object(self, edges: Iterable[Edge], hazard: Hazard) -> None:
        """Mark removals as unsafe. They leave the plan, unless it takes unsafe ones too."""
        for edge in edges:
            self.hazards.setdefault(edge, hazard)
            if hazard.level is Level.NEVER or not self._unsafe:
                self.planned.pop(edge, None)

    def _depend(self, intent: AddInclude, causes: Sequence[Edge]) -> None:
        """Plan an include that some removals make necessary."""
        key = intent.file, intent.header, intent.conditions
        addition = self._mended.get(key)
        if addition is None or addition.point.position > intent.before:
            self._session.analysis.make_room()
            addition = self._mended[key] = self._adder.plan(intent)
        if refusal := self._permissions.admit(addition):
            self._object(causes, refusal)
        elif addition.hazard:
            kind, spelling = HazardKind.UNSAFE_REPAIR, addition.edge.include.spelling
            self._object(causes, Hazard(kind, intent.file, name=spelling, cause=addition.hazard))
        if any(edge in self.planned for edge in causes):
            self.dependent.setdefault(addition, set()).update(causes)
