"""`--verify`: keeping only the fixes that a compiler finds harmless.

Each round's plan is compiled whole. Where a source is harmed, the fix to blame is found by
bisection, and every trial is a plan of its own, with the additions that its removals need.

A safe fix stays unless the compiler objects. An unsafe one has only the compiler to speak for it,
and silence about code that was never read is no consent:

    #ifdef _WIN32
    #include "shim.h"

So it stays only if some compilation reads its line, and every source that may is compared.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from hdrlint.base.wording import some_of
from hdrlint.baseline.identity import Key, key_of
from hdrlint.engine import Diagnostic, Result, Session
from hdrlint.fix.plan.planner import Fix, Plan, Replanner, plan_fixes
from hdrlint.fix.rounds import Choose, Outcome, fix_in_memory
from hdrlint.fix.verify.commands import Unit, database_units, inferred_units
from hdrlint.fix.verify.compiler import Sandbox
from hdrlint.fix.verify.judge import Baseline, Judge, Place
from hdrlint.fix.write.render import render
from hdrlint.graph.model import Node
from hdrlint.graph.reach import includers_of
from hdrlint.impact.edits import AddInclude
from hdrlint.impact.hazards import Hazard, HazardKind, Level


def fix_and_verify(result: Result, choose: Choose, unsafe: bool, compiler: str | None) -> Outcome:
    """Fix, judged by the named compiler or else by the database's commands."""
    with verifying(result.session, compiler) as verifier:
        outcome = fix_in_memory(result, choose, unsafe, verifier.plan)
    return verifier.annotated(outcome)


@contextmanager
def verifying(session: Session, compiler: str | None) -> Iterator["_Verifier"]:
    graph = session.graph
    units = database_units(graph) if compiler is None else inferred_units(graph, compiler)
    with TemporaryDirectory(prefix="hdrlint-") as folder:
        sandbox = Sandbox(graph, session.request.options.build_dir, folder)
        yield _Verifier(Judge(session, sandbox), units)


class _Verifier:
    def __init__(self, judge: Judge, units: Sequence[Unit]) -> None:
        self._judge = judge
        self._units = units
        self._replan = Replanner()
        self._dropped: dict[Key, tuple[Diagnostic, Fix]] = {}
        self._unconfirmed: set[Key] = set()  # those dropped for want of evidence
        self._baselines: dict[Unit, Baseline] = {}
        self._seen_reading: dict[str, set[Unit]] = defaultdict(set)  # by the compiler

    def plan(self, result: Result, findings: Sequence[Diagnostic], unsafe: bool) -> Plan:
        """Plan one round, less the fixes that harm a source or cannot be confirmed."""
        confirmable: set[Diagnostic] = set()
        while True:
            plan = self._replan(result, self._standing(findings), unsafe)
            dropped_before = len(self._dropped)
            risky = [f for f, fix in plan.fixes.items() if fix.is_planned and fix.safety != "safe"]
            if doubtful := [finding for finding in risky if finding not in confirmable]:
                self._drop_unconfirmable(doubtful, plan, result.session)
                confirmable.update(doubtful)
            if len(self._dropped) == dropped_before:
                self._drop_harmful(plan, result, unsafe)
            if len(self._dropped) == dropped_before:
                break
        for finding in findings:
            if dropped := self._dropped.get(key_of(finding)):
                plan.fixes[finding] = dropped[1]
        return plan

    def annotated(self, outcome: Outcome) -> Outcome:
        rejected = (each for key, each in self._dropped.items() if key not in self._unconfirmed)
        return replace(outcome, rejected=dict(rejected), notes=list(self._notes(outcome)))

    def _notes(self, outcome: Outcome) -> Iterator[str]:
        session = outcome.result.session
        if self._unconfirmed:
            names = some_of(sorted({key.path for key in self._unconfirmed}))
            yield f"--verify could not confirm, and so held back, unsafe fixes in {names}"
        compiled = {unit: each for unit, each in self._baselines.items() if not each.error}
        if failed := {u.path: each.error for u, each in self._baselines.items() if each.error}:
            names, error = _listed(session, failed), failed[min(failed)]
            yield f"--verify learns nothing from what did not compile before: {names} ({error})"
        if checked := [unit.path for unit, each in compiled.items() if not each.is_comparable]:
            names = _listed(session, checked)
            yield f"--verify had no code to compare, and saw only errors and warnings, in {names}"
        unproven = [
            path
            for path in outcome.contents
            if compiled.keys().isdisjoint(self._readers([path], session))
        ]
        if unproven:
            yield f"--verify compiled nothing that uses {_listed(session, unproven)}; kept unproven"
        if count := len({unit.path for unit in compiled}):
            yield f"--verify compiled {count:,} of the sources with the fixes that it kept"

    def _standing(self, findings: Sequence[Diagnostic]) -> list[Diagnostic]:
        return [finding for finding in findings if key_of(finding) not in self._dropped]

    def _drop(self, finding: Diagnostic, fix: Fix, hazard: Hazard) -> None:
        self._dropped[key_of(finding)] = finding, Fix(fix.description, hazard, False)

    def _readers(self, paths: Iterable[str], session: Session) -> list[Unit]:
        """Return the units that may read some files, in the graph's view or the compiler's."""
        nodes = includers_of(session.graph.files[path] for path in paths)
        sources = {node.path for node in nodes}
        seen = {unit for node in nodes for unit in self._seen_reading.get(node.path, ())}
        return [unit for unit in self._units if unit.path in sources or unit in seen]

    def _ask_who_reads(
        self, places: Sequence[Place], units: Sequence[Unit], session: Session
    ) -> dict[Place, list[Unit]]:
        readers = self._judge.readers(units, places, session.request.overlay)
        for (path, _), found in readers.items():
            self._seen_reading[path].update(found)
        return readers

    def _drop_unconfirmable(
        self, findings: Sequence[Diagnostic], plan: Plan, session: Session
    ) -> None:
        files = dict.fromkeys(finding.file for finding in findings)
        places = [(finding.file.path, finding.line) for finding in findings]
        # A source with no command of its own may be part of a unity build.
        sources = [node for node in includers_of(files) if not node.is_header]
        places += [(node.path, 1) for node in (*files, *sources)]
        # All units are asked, since a fix may be unsafe just because its readers are not known.
        readers = self._ask_who_reads(places, self._units, session)
        self._baselines |= self._judge.baselines(self._readers((f.path for f in files), session))
        gaps = {file: self._gap_in_readers(file, session) for file in files}
        for finding in findings:
            is_read = readers[finding.file.path, finding.line]
            if gap := gaps[finding.file] or ("" if is_read else "no compilation reads this line"):
                fix = plan.fixes[finding]
                kind = HazardKind.UNCONFIRMED
                self._drop(finding, fix, Hazard(kind, finding.file, name=gap, cause=fix.hazard))
                self._unconfirmed.add(key_of(finding))

    def _gap_in_readers(self, file: Node, session: Session) -> str:
        """Name a source that may read a file, and whose code cannot be compared."""
        units = self._readers([file.path], session)
        for unit in units:
            if not (before := self._baselines[unit]).is_comparable:
                problem = "did not compile before" if before.error else "gives no code to compare"
                return f"{session.project.relative(unit.path)} {problem}"
        built = {unit.path for unit in units}
        for node in includers_of([file]):
            is_built = node.path in built or self._seen_reading[node.path]
            if not ((node.is_header and node.is_scanned) or node.includers or is_built):
                return f"no command compiles {node.name}"
        return ""

    def _drop_harmful(self, plan: Plan, result: Result, unsafe: bool) -> None:
        session, contents = result.session, render(plan)
        if not contents:
            return
        scanned = {path for path, node in session.graph.files.items() if node.is_scanned}
        if unscanned := [unit for unit in self._units if unit.path not in scanned]:
            self._ask_who_reads([(path, 1) for path in contents], unscanned, session)
        units = self._readers(contents, session)
        self._baselines |= self._judge.baselines(units)
        harmed = self._judge.harm(units, {**session.request.overlay, **contents})
        planned = [finding for finding, fix in plan.fixes.items() if fix.is_planned]
        planned.sort(key=lambda finding: not isinstance(finding.intent, AddInclude))
        dropped_before = len(self._dropped)
        for unit in harmed:
            self._drop_culprits(unit, _in_sight(unit, planned, session), result, unsafe)
        if harmed and len(self._dropped) == dropped_before:  # the graph does not show the route
            unit, harm = next(iter(harmed.items()))
            self._drop_culprits(unit, planned, result, unsafe)
            if len(self._dropped) == dropped_before:  # no one fix is to blame, so none may stay
                for finding in planned:
                    hazard = _rejection(finding, unit, harm, session)
                    self._drop(finding, plan.fixes[finding], hazard)

    def _drop_culprits(
        self, unit: Unit, suspects: Sequence[Diagnostic], result: Result, unsafe: bool
    ) -> None:
        """Drop fixes, one at a time, until the rest of the suspects leave a unit unharmed."""
        session = result.session

        def harm_with(count: int) -> str:
            contents = render(plan_fixes(result, suspects[:count], unsafe))
            return self._judge.harm([unit], {**session.request.overlay, **contents}).get(unit, "")

        while (suspects := self._standing(suspects)) and harm_with(len(suspects)):
            count = bisect_left(range(len(suspects)), True, 1, key=lambda n: bool(harm_with(n)))
            culprit = suspects[count - 1]
            hazard = _rejection(culprit, unit, harm_with(count), session)
            self._drop(culprit, plan_fixes(result, [culprit]).fixes[culprit], hazard)


def _rejection(finding: Diagnostic, unit: Unit, harm: str, session: Session) -> Hazard:
    source = session.project.relative(unit.path)
    return Hazard(HazardKind.REJECTED, finding.file, Level.NEVER, name=f"{source} {harm}")


def _in_sight(unit: Unit, findings: Sequence[Diagnostic], session: Session) -> list[Diagnostic]:
    if (source := session.graph.files.get(unit.path)) is None:
        return list(findings)
    reached = session.graph.reach.maybe(source)
    return [finding for finding in findings if finding.file is source or finding.file.bit & reached]


def _listed(session: Session, paths: Iterable[str]) -> str:
    return some_of(sorted(set(map(session.project.relative, paths))))
