"""One plan for the whole project.

Additions are judged one by one. Removals are judged together: the planner builds the graph as it
would be, and asks of every file that reached a removed line what would break. A break that an
added include mends gets one. Any other takes its removals out of the plan, and the question is
asked again.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from hdrlint.analysis.breakage import Break
from hdrlint.analysis.facts import ANYWHERE
from hdrlint.engine import Diagnostic, Result
from hdrlint.engine.intents import AddInclude, Intent, RemoveInclude, SetGuard
from hdrlint.fix.additions import Adder, Addition
from hdrlint.fix.rewrites import describe, hazard_of
from hdrlint.preprocessor.conditions import to_expression
from hdrlint.preprocessor.nodes import Edge, Node
from hdrlint.preprocessor.reach import Reach, includers_of
from hdrlint.project.project import Origin
from hdrlint.project.source import display

PUBLIC_HEADER = "public header: code outside the project may rely on this include"


class Verdict(Struct, frozen=True):
    description: str
    reason: str  # why it is unsafe, if it is
    is_planned: bool

    @property
    def safety(self) -> str:
        return "unsafe" if self.reason else "safe"


class Plan:
    def __init__(self, result: Result, unsafe: bool, edit_anywhere: bool) -> None:
        self.analysis = result.session.analysis
        self.adder = Adder(self.analysis, result.session.selection.names)
        self.verdicts: dict[Diagnostic, Verdict] = {}
        self.removals: dict[Edge, RemoveInclude] = {}
        self._rewrites: dict[object, Intent] = {}
        self._unsafe = unsafe
        self._editable = None if edit_anywhere else set(result.session.files)
        self._reach = self.analysis.graph.reach
        self._wanted: list[Addition] = []
        self._dependent: dict[Addition, set[Edge]] = {}  # with the removals that need each
        self._mended: dict[tuple[Node, Node, object], Addition] = {}
        self._hazards: dict[Edge, str] = {}
        self._loose_ends: dict[Node, list[Edge]] = defaultdict(list)

    @property
    def additions(self) -> list[Addition]:
        return [*self._wanted, *self._dependent]

    @property
    def rewrites(self) -> list[Intent]:
        return list(self._rewrites.values())

    def contents(self, with_removals: bool = True) -> dict[str, bytes]:
        """Return the new bytes of each file that changes. Nothing is written."""
        from hdrlint.fix.render import render

        return render(self, with_removals)

    def include(self, findings: Iterable[Diagnostic]) -> None:
        removing: list[tuple[Diagnostic, RemoveInclude]] = []
        for finding in findings:
            if isinstance(intent := finding.intent, AddInclude):
                self._add(finding, intent)
            elif isinstance(intent, RemoveInclude):
                removing.append((finding, intent))
                self._propose_removal(intent)
            elif intent is not None:
                self._rewrite(finding, intent)
        self._settle_removals()
        for finding, intent in removing:
            hazard, is_planned = self._hazards.get(intent.edge, ""), intent.edge in self.removals
            self.verdicts[finding] = Verdict(self._describe(intent), display(hazard), is_planned)

    def _accepts(self, hazard: str) -> bool:
        return self._unsafe or not hazard

    def _off_limits(self, node: Node) -> str:
        if self._editable is None:
            return "" if node.origin is not Origin.EXTERNAL else f"it needs an edit in {node.name}"
        if node in self._editable and node.origin not in (Origin.VENDORED, Origin.EXTERNAL):
            return f"{node.name} is generated" if node.outline.looks_generated else ""
        where = (
            "is outside the paths named" if node.origin is Origin.OWN else f"is {node.origin.value}"
        )
        return f"it needs an edit in {node.name}, which {where}"

    def _obstacle(self, addition: Addition) -> str:
        """Return why an include cannot be added at all, or ""."""
        edge = addition.edge
        if not addition.is_possible:
            return addition.hazard
        if (
            edge.source.bit
            and edge.target.path
            and not self._reach.maybe(edge.source) & edge.target.bit
        ):
            self._loose_ends[edge.source].append(edge)
            changed = {node: [*node.edges, *edges] for node, edges in self._loose_ends.items()}
            if self._reach.with_edges(changed).maybe(edge.target) & edge.source.bit:
                self._loose_ends[edge.source].pop()
                return f"{edge.target.label} will include this file"
        return self._off_limits(edge.source)

    def _add(self, finding: Diagnostic, intent: AddInclude) -> None:
        addition = self.adder.plan(intent)
        obstacle = self._obstacle(addition)
        is_planned = not obstacle and self._accepts(addition.hazard)
        if is_planned:
            self._wanted.append(addition)
        reason = display(obstacle or addition.hazard)
        self.verdicts[finding] = Verdict(f"add {_directive(addition)}", reason, is_planned)

    def _rewrite(self, finding: Diagnostic, intent: Intent) -> None:
        obstacle = self._off_limits(finding.file)
        hazard = obstacle or hazard_of(intent, self.adder, self.analysis)
        is_planned = not obstacle and self._accepts(hazard)
        if is_planned:
            # One guard serves all the findings about a file's guard.
            self._rewrites.setdefault(
                intent.file if isinstance(intent, SetGuard) else intent, intent
            )
        self.verdicts[finding] = Verdict(display(describe(intent)), display(hazard), is_planned)

    def _propose_removal(self, intent: RemoveInclude) -> None:
        edge = intent.edge
        self.removals.setdefault(edge, intent)
        if obstacle := self._off_limits(edge.source):
            self._object([edge], obstacle, is_final=True)
        if self.analysis.publicity.is_public(edge.source) and not self._is_repeat(edge):
            self._object([edge], PUBLIC_HEADER)
        if intent.unsafe:
            self._object([edge], intent.unsafe)
        if intent.then and edge in self.removals:
            self._depend(intent.then, [edge])

    def _is_repeat(self, edge: Edge) -> bool:
        above = [e for e in edge.source.edges if e.include.position < edge.include.position]
        direct = [other for other in above if other.target is edge.target]
        return self._reach.assures(direct, edge.target.bit, edge.condition)

    def _object(self, edges: Iterable[Edge], reason: str, is_final: bool = False) -> None:
        """Mark removals as unsafe. They leave the plan, unless it takes unsafe ones too."""
        for edge in edges:
            self._hazards.setdefault(edge, reason)
            if is_final or not self._unsafe:
                self.removals.pop(edge, None)

    def _depend(self, intent: AddInclude, causes: Sequence[Edge]) -> None:
        """Plan an include that some removals make necessary."""
        key = intent.file, intent.header, intent.conditions
        addition = self._mended.get(key)
        if addition is None or addition.slot.position > intent.before:
            addition = self._mended[key] = self.adder.plan(intent)
        if obstacle := self._obstacle(addition):
            self._object(causes, obstacle, is_final=True)
        elif addition.hazard:
            needed = f"{intent.file.name} would need {addition.edge.include.spelling}"
            self._object(causes, f"{needed}, but {addition.hazard}")
        if any(edge in self.removals for edge in causes):
            self._dependent.setdefault(addition, set()).update(causes)

    def _settle_removals(self) -> None:
        suspects = includers_of(edge.source for edge in self.removals)
        tried: set[tuple[Node, int, str]] = set()
        while suspects:
            shaken: list[Node] = []
            # Files outside the paths named may need scanning, so let the others object first.
            named = [n for n in suspects if self._editable is None or n in self._editable]
            for batch in (named, sorted(set(suspects).difference(named), key=lambda n: n.name)):
                shaken += self._examine_all(batch, tried)
            for addition, causes in list(self._dependent.items()):
                if causes.isdisjoint(self.removals):
                    del self._dependent[addition]
                    shaken += includers_of([addition.edge.source])
            suspects = list(dict.fromkeys(shaken))

    def _examine_all(self, nodes: list[Node], tried: set[tuple[Node, int, str]]) -> list[Node]:
        """Examine files in turn. Return those for which the plan changed."""
        affected = set(includers_of(edge.source for edge in self.removals))
        self.analysis.index.load(node for node in nodes if node in affected)
        shaken = []
        after, planned = self.graph_after(), dict(self.removals)
        for node in nodes:
            if node in affected and self._examine(node, after, planned, tried):
                shaken.append(node)
                if any(edge.source.bit for edge in planned.keys() - self.removals.keys()):
                    after, planned = self.graph_after(), dict(self.removals)
        return shaken

    def graph_after(self) -> Reach:
        changed: dict[Node, list[Edge]] = {}
        for edge in [*self.removals, *(addition.edge for addition in self.additions)]:
            if (node := edge.source) not in changed:
                changed[node] = [other for other in node.edges if other not in self.removals]
            if edge not in self.removals:
                changed[node].append(edge)
        return self._reach.with_edges(changed)

    def _examine(
        self,
        node: Node,
        after: Reach,
        planned: dict[Edge, RemoveInclude],
        tried: set[tuple[Node, int, str]],
    ) -> bool:
        """Answer each break in a file. Return whether the plan changed for it."""
        reached = self._reach.maybe(node)
        cuts = [edge for edge in planned if edge.source is node or edge.source.bit & reached]
        if not cuts:
            return False
        file = self.analysis.file(node)
        if file.problem:
            self._object(cuts, f"{node.name} reaches it, and cannot be analysed")
            return False
        is_changed = False
        attempts = set()
        for broken in self.analysis.breakage.after_removing(node, after, cuts):
            causes = [edge for edge in cuts if self._reach.maybe(edge.target) & broken.lost] or cuts
            # Blame the file's own lines first. If that is not enough, the next round will tell.
            causes = [edge for edge in causes if edge.source is node] or causes
            if broken.file is node and all(
                edge.source is node
                and planned[edge].declarations
                and self.analysis.exports.provided_by(edge.target) & broken.lost
                for edge in causes
            ):
                continue
            attempt = node, broken.lost, broken.reason
            if any(edge in self.removals for edge in causes):
                self._answer(broken, causes, is_first_try=attempt not in tried)
            is_changed |= attempt not in tried or not self._unsafe
            attempts.add(attempt)
        tried |= attempts
        return is_changed

    def _answer(self, broken: Break, causes: Sequence[Edge], is_first_try: bool) -> None:
        remedy = self._remedy(broken, causes) if is_first_try else None
        is_own = remedy and any(
            e.source is remedy.file and e.target is remedy.header for e in causes
        )
        if not remedy or is_own or not broken.is_mendable:
            verb = "may need" if broken.is_evident else "would lose"
            self._object(causes, f"{broken.file.name} {verb} {broken.reason}")
        if remedy and not is_own and any(edge in self.removals for edge in causes):
            self._depend(remedy, causes)

    def _remedy(self, broken: Break, causes: Sequence[Edge]) -> AddInclude | None:
        node, want, providers = broken.file, broken.want, self.analysis.providers
        is_placed = want is not None and want.position != ANYWHERE
        position = want.position if want and is_placed else broken.before
        route = self._reach.route(node.edges, broken.lost)
        if want and want.library:
            header = providers.library_header(node, want.symbol, want.library)
            is_blind = want.condition or self._reach.maybe(node) & self.analysis.leaning.opaque
            if is_blind and not want.is_standard and not want.providers & self._reach.maybe(node):
                return None
        elif route and (want or not any(edge.condition for edge in route)):
            header = providers.facade(route)
        else:
            header = causes[0].target
        if node.is_header and self.analysis.exports.is_fragment(node):
            return None
        condition = self.adder.slots(node).condition_at(position) if is_placed else ()
        return AddInclude(node, header, position, (condition,))

    def _describe(self, intent: RemoveInclude) -> str:
        edge, then = intent.edge, intent.then
        removal = f"#include {edge.include.spelling}"
        if intent.declarations:
            return display(f"replace {removal} with {' '.join(intent.declarations)}")
        if then is None:
            return display(f"remove {removal}")
        if then.file is not edge.source:
            return f"move {display(removal)} to {then.file.name}"
        spelling = self.analysis.speller.spell(then.file, then.header).text
        return display(f"replace {removal} with #include {spelling}")


def _directive(addition: Addition) -> str:
    under = f" under #if {to_expression(addition.wrapper)}" if addition.wrapper else ""
    return display(f"#include {addition.edge.include.spelling}{under}")


def plan_fixes(
    result: Result,
    findings: Iterable[Diagnostic],
    unsafe: bool = False,
    edit_anywhere: bool = False,
) -> Plan:
    """Plan the fixes of some findings, with the additions that their removals make necessary."""
    plan = Plan(result, unsafe, edit_anywhere)
    plan.include(findings)
    return plan
