"""One plan for the whole project: each finding's fix with its hazard, and the edits that follow."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from msgspec import Struct

from hdrlint.engine import Diagnostic, Result
from hdrlint.engine.workers import Stage
from hdrlint.fix.plan.additions import Adder, Addition
from hdrlint.fix.plan.permissions import Permissions
from hdrlint.fix.plan.removals import Removals
from hdrlint.fix.plan.rewrites import describe, hazard_of
from hdrlint.graph.model import Edge, Node
from hdrlint.graph.reach import Reach
from hdrlint.impact.edits import AddInclude, Intent, RemoveInclude, SetGuard
from hdrlint.impact.hazards import Hazard
from hdrlint.preprocessor.conditions import to_expression
from hdrlint.project.source import display

_ADDING = Stage("Planning additions", weight_per_worker=4_000_000)


class Fix(Struct, frozen=True):
    """What the plan makes of one finding."""

    description: str
    hazard: Hazard | None  # None if it is safe
    is_planned: bool

    @property
    def safety(self) -> str:
        return "unsafe" if self.hazard else "safe"


class Plan:
    """The edits that fix some findings. It writes nothing: `fix.write.render` makes the bytes."""

    def __init__(self, result: Result, unsafe: bool, edit_anywhere: bool) -> None:
        self._session = session = result.session
        self.analysis = session.analysis
        self.adder = Adder(self.analysis, session.selection.enforces_targets)
        self.fixes: dict[Diagnostic, Fix] = {}
        self._unsafe = unsafe
        self._fix = cache(Fix)  # most are alike
        self._permissions = Permissions(session, edit_anywhere)
        self._removals = Removals(session, self.adder, self._permissions, unsafe)
        self._rewrites: dict[object, Intent] = {}
        self._wanted: list[Addition] = []

    @property
    def additions(self) -> list[Addition]:
        return [*self._wanted, *self._removals.dependent]

    @property
    def removals(self) -> Mapping[Edge, RemoveInclude]:
        return self._removals.planned

    @property
    def rewrites(self) -> list[Intent]:
        return list(self._rewrites.values())

    def graph_after(self) -> Reach:
        return self._removals.graph_after(self._wanted)

    def include(self, findings: Sequence[Diagnostic]) -> None:
        additions = self._plan_additions(finding.intent for finding in findings)
        removing: list[tuple[Diagnostic, RemoveInclude]] = []
        for finding in findings:
            if isinstance(intent := finding.intent, AddInclude):
                self._add(finding, additions[intent])
            elif isinstance(intent, RemoveInclude):
                removing.append((finding, intent))
                self._removals.propose(intent)
            elif intent is not None:
                self._rewrite(finding, intent)
        self._removals.settle(self._wanted)
        for finding, intent in removing:
            hazard = self._removals.hazards.get(intent.edge)
            is_planned = intent.edge in self.removals
            self.fixes[finding] = Fix(self._describe(intent), hazard, is_planned)

    def _plan_additions(self, intents: Iterable[Intent | None]) -> dict[AddInclude, Addition]:
        by_file: dict[Node, list[AddInclude]] = defaultdict(list)
        for intent in intents:
            if isinstance(intent, AddInclude):
                by_file[intent.file].append(intent)
        self.adder.prepare(intent for intents in by_file.values() for intent in intents)
        planned = self._session.each(
            _ADDING, lambda node: list(map(self.adder.plan, by_file[node])), list(by_file)
        )
        return {
            intent: addition
            for node, additions in planned.items()
            for intent, addition in zip(by_file[node], additions, strict=True)
        }

    def _accepts(self, hazard: Hazard | None) -> bool:
        return self._unsafe or not hazard

    def _add(self, finding: Diagnostic, addition: Addition) -> None:
        refusal = self._permissions.admit(addition)
        is_planned = not refusal and self._accepts(addition.hazard)
        if is_planned:
            self._wanted.append(addition)
        hazard = refusal or addition.hazard
        self.fixes[finding] = self._fix(f"add {_directive(addition)}", hazard, is_planned)

    def _rewrite(self, finding: Diagnostic, intent: Intent) -> None:
        self.analysis.make_room()
        refusal = self._permissions.to_editing(finding.file)
        hazard = refusal or hazard_of(intent, self.analysis)
        is_planned = not refusal and self._accepts(hazard)
        if is_planned:
            # One guard serves all the findings about a file's guard.
            self._rewrites.setdefault(
                intent.file if isinstance(intent, SetGuard) else intent, intent
            )
        self.fixes[finding] = Fix(display(describe(intent)), hazard, is_planned)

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
    under = f" under #if {to_expression(addition.new_condition)}" if addition.new_condition else ""
    return display(f"#include {addition.edge.include.spelling}{under}")


def plan_fixes(
    result: Result,
    findings: Sequence[Diagnostic],
    unsafe: bool = False,
    edit_anywhere: bool = False,
) -> Plan:
    """Plan the fixes of some findings, with the additions that their removals make necessary."""
    plan = Plan(result, unsafe, edit_anywhere)
    plan.include(findings)
    return plan
