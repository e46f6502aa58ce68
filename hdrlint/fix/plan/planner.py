"""One plan for the whole project: each finding's fix with its hazard, and the edits that follow."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache

from msgspec import Struct

from hdrlint.base import limits
from hdrlint.engine import Diagnostic, Result
from hdrlint.engine.workers import Stage
from hdrlint.fix.plan.additions import Adder, Addition
from hdrlint.fix.plan.permissions import Permissions
from hdrlint.fix.plan.proof import Proof
from hdrlint.fix.plan.rewrites import describe, hazard_of
from hdrlint.graph.model import Edge, Node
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

    def __init__(
        self, result: Result, unsafe: bool, edit_anywhere: bool, only: Node | None = None
    ) -> None:
        self.session = session = result.session
        self.analysis = session.analysis
        self.adder = Adder(self.analysis, session.selection.enforces_targets)
        self.fixes: dict[Diagnostic, Fix] = {}
        self.is_proven = True  # if not, a fix with no hazard may yet turn out to have one
        self._unsafe = unsafe
        self._fix = cache(Fix)  # most are alike
        self._permissions = Permissions(session, edit_anywhere, only)
        self._proof = Proof(session, self.adder, self._permissions, unsafe)
        self.objectors = self._proof.objectors
        self._rewrites: dict[object, Intent] = {}

    @property
    def additions(self) -> list[Addition]:
        return list(self._proof.additions.values())

    @property
    def removals(self) -> Mapping[Edge, RemoveInclude]:
        return self._proof.removals

    @property
    def rewrites(self) -> list[Intent]:
        return list(self._rewrites.values())

    @property
    def repairs(self) -> Mapping[Edge, Set[Edge]]:
        """Return the added includes that are there for removals, each with those removals."""
        return self._proof.needed_by

    def includes_after(self) -> dict[Node, list[Edge]]:
        return self._proof.includes_after()

    def include(self, findings: Sequence[Diagnostic], is_preview: bool = False) -> None:
        proof = self._proof
        additions = self._plan_additions(finding.intent for finding in findings)
        edits: dict[Diagnostic, tuple[Edge, str]] = {}
        for finding in findings:
            if isinstance(intent := finding.intent, AddInclude):
                proof.propose_addition(addition := additions[intent])
                edits[finding] = addition.edge, f"add {_directive(addition)}"
            elif isinstance(intent, RemoveInclude):
                proof.propose_removal(intent)
                edits[finding] = intent.edge, self._describe(intent)
            elif intent is not None:
                self._rewrite(finding, intent)
        self.is_proven = not is_preview or len(proof.readers) <= limits.READERS_IN_A_PREVIEW
        if self.is_proven:
            proof.settle()
        for finding, (edge, description) in edits.items():
            is_planned = edge in proof.removals or edge in proof.additions
            self.fixes[finding] = self._fix(description, proof.hazards.get(edge), is_planned)

    def _plan_additions(self, intents: Iterable[Intent | None]) -> dict[AddInclude, Addition]:
        by_file: dict[Node, list[AddInclude]] = defaultdict(list)
        for intent in intents:
            if isinstance(intent, AddInclude):
                by_file[intent.file].append(intent)
        given = {
            node: [(each.header.path, each.header, each.before, each.conditions) for each in wanted]
            for node, wanted in by_file.items()
        }
        planned = self.session.each_kept(
            _ADDING, lambda node: list(map(self.adder.plan, by_file[node])), given
        )
        return {
            intent: addition
            for node, additions in planned.items()
            for intent, addition in zip(by_file[node], additions, strict=True)
        }

    def _rewrite(self, finding: Diagnostic, intent: Intent) -> None:
        self.analysis.make_room()
        refusal = self._permissions.to_editing(finding.file)
        hazard = refusal or hazard_of(intent, self.analysis)
        is_planned = not refusal and (self._unsafe or not hazard)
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
            declarations = " ".join(each.on_one_line for each in intent.declarations)
            return display(f"replace {removal} with {declarations}")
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
    only: Node | None = None,
) -> Plan:
    """Plan the fixes of some findings, with the additions that their removals make necessary.

    With `only`, that file alone may be edited, as if the run had named no other.
    """
    plan = Plan(result, unsafe, edit_anywhere, only)
    plan.include(findings)
    return plan


class Replanner:
    """Plans one round after another. A fix that was held back is proposed again in each, so the
    files that objected are asked first, and the others need never hear of it."""

    def __init__(self) -> None:
        self._objectors: set[str] = set()

    def __call__(self, result: Result, findings: Sequence[Diagnostic], unsafe: bool) -> Plan:
        plan = Plan(result, unsafe, edit_anywhere=False)
        plan.objectors.update(self._objectors)
        plan.include(findings)
        self._objectors = plan.objectors
        return plan


def preview_fixes(result: Result, findings: Sequence[Diagnostic]) -> Plan:
    """Say what the fixes are, for people to read. Many are not replayed only to label them."""
    plan = Plan(result, unsafe=False, edit_anywhere=False)
    plan.include(findings, is_preview=True)
    return plan
