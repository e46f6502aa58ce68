"""From all the cuts that could be made to the steps that are safe, and pay.

Only the planner knows which includes a cut makes necessary, and asking it is slow. So the cuts are
first ranked with a guess at those, and the ones that save nothing never reach it. The rest are
ranked again with the planner's own additions, and any change goes back to it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from hdrlint.base import limits
from hdrlint.engine import Result, Session
from hdrlint.engine.notes import libraries_note
from hdrlint.engine.workers import Stage
from hdrlint.explain.translation_units import sources_of
from hdrlint.explain.typical import TYPICAL_SIZES
from hdrlint.fix.plan.planner import Fix, Plan, Replanner
from hdrlint.fix.rounds import Planner
from hdrlint.graph.model import Edge, Node
from hdrlint.project.project import Origin
from hdrlint.slim.advice import HeldBack, Move, advise
from hdrlint.slim.build import Build, Scales
from hdrlint.slim.cuts import Cut, Survey, survey
from hdrlint.slim.ranking import ranked

_SURVEYING = Stage("Finding cuts", weight_per_worker=800_000)


class Step(Struct, frozen=True):
    """Cuts that are made together."""

    cuts: list[Cut]
    additions: list[Edge]  # that they make necessary, and no earlier step has
    saving: int  # net, beyond the steps before it


class Slimming(Struct, frozen=True):
    sources: int
    before: int
    steps: list[Step]
    plan: Plan
    moves: list[Move]
    held_back: HeldBack
    notes: list[str]

    @property
    def saving(self) -> int:
        return sum(step.saving for step in self.steps)


def slim(
    session: Session, unsafe: bool = False, top: int | None = None, verify: Planner | None = None
) -> Slimming:
    """Plan the best `top` steps, or all. `verify` is a planner that asks a compiler as well."""
    sources, notes = sources_of(session)
    scales = Scales(session.project, sources)
    surveys = _surveys(session, sources)
    guessed = Build(scales)
    before = guessed.total
    for node, each in surveys.items():
        for header in (*each.needs, *_stand_ins(node, each)):
            guessed.add((node, header))
    cuts = [cut for each in surveys.values() for cut in each.cuts]
    result = Result.of_no_rules(session)
    chooser = _Chooser(result, scales, unsafe, top)
    steps, plan = chooser.settle(ranked(guessed, cuts), Replanner())
    if verify:
        steps, plan = chooser.settle([step.cuts for step in steps], verify)
    for step in steps:
        for cut in step.cuts:
            guessed.remove(cut.link)
    inline_code = [code for each in surveys.values() for code in each.inline_code]
    moves, held_back = advise(guessed, inline_code, chooser.refused)
    notes += filter(None, (TYPICAL_SIZES, libraries_note(result)))
    return Slimming(len(sources), before, steps, plan, moves, held_back, notes)


def _surveys(session: Session, sources: Sequence[Node]) -> dict[Node, Survey]:
    graph, analysis = session.graph, session.analysis
    editable = {node for node in session.files if node.origin is Origin.OWN}
    reached = graph.nodes(graph.reach.maybe_through(e for node in sources for e in node.edges))
    headers = (node for node in reached if node.kind.has_text and node.origin is Origin.OWN)
    nodes = sorted({*sources, *headers}, key=lambda node: node.name)
    analysis.index.prepare(nodes)
    return session.each(_SURVEYING, lambda n: survey(analysis.file(n), n in editable), nodes)


def _stand_ins(node: Node, found: Survey) -> Iterator[Node]:
    additions = filter(None, (cut.removal.then for cut in found.cuts))
    return (addition.header for addition in additions if addition.file is node)


class _Chooser:
    def __init__(self, result: Result, scales: Scales, unsafe: bool, top: int | None) -> None:
        self.refused: dict[Cut, Fix] = {}
        self._result = result
        self._scales = scales
        self._unsafe = unsafe
        self._top = top

    def settle(self, groups: list[list[Cut]], planner: Planner) -> tuple[list[Step], Plan]:
        """Plan and rank in turn, until the plan holds just the cuts that pay."""
        cuts = _in_order(cut for group in groups for cut in group)
        for _ in range(limits.SLIM_ROUNDS):
            plan = planner(self._result, [cut.finding for cut in cuts], self._unsafe)
            fixes = {cut: plan.fixes[cut.finding] for cut in cuts}
            self.refused |= {cut: fix for cut, fix in fixes.items() if not fix.is_planned}
            planned = [cut for cut, fix in fixes.items() if fix.is_planned]
            steps = list(self._steps(plan, planned))[: self._top]
            cuts = _in_order(cut for step in steps for cut in step.cuts)
            if len(cuts) == len(planned):
                return steps, plan
        return [], planner(self._result, [], self._unsafe)

    def _steps(self, plan: Plan, cuts: Sequence[Cut]) -> Iterator[Step]:
        """Price each group in turn, with the additions that it is the first to need."""
        build = Build(self._scales)
        needed: dict[Edge, list[Edge]] = defaultdict(list)
        for addition, causes in plan.repairs.items():
            build.add((addition.source, addition.target))
            for cause in causes:
                needed[cause].append(addition)
        groups = ranked(build, cuts)
        build, made = Build(self._scales), set[Edge]()
        for group in groups:
            due = dict.fromkeys(edge for cut in group for edge in needed[cut.edge])
            additions = [edge for edge in due if edge not in made]
            links = [(edge.source, edge.target) for edge in additions]
            saving = -sum(map(build.add, links)) + sum(build.remove(cut.link) for cut in group)
            saving -= sum(_declared_bytes(build, cut) for cut in group)
            if saving > 0:
                made.update(additions)
                yield Step(_in_order(group), additions, saving)
                continue
            for cut in group:
                build.add(cut.link)
            for link in links:
                build.remove(link)


def _declared_bytes(build: Build, cut: Cut) -> int:
    size = sum(len(each.on_one_line) + 1 for each in cut.removal.declarations)
    return size * build.readers[cut.edge.source].bit_count()


def _in_order(cuts: Iterable[Cut]) -> list[Cut]:
    return sorted(cuts, key=lambda cut: (cut.edge.source.name, cut.edge.include.line))
