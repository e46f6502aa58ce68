"""`--verify`: keeping only the fixes that compile.

Each round's plan is compiled whole. Where a source breaks, the fix to blame is found by bisection,
and every trial is a plan of its own, with the additions that its removals need.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from hdrlint.api.intents import AddInclude
from hdrlint.base.errors import UserError
from hdrlint.base.wording import some_of
from hdrlint.baseline.identity import Key, key_of
from hdrlint.engine import Diagnostic, Result, Session
from hdrlint.engine.workers import available_cores
from hdrlint.fix.plan.planner import Fix, Plan, plan_fixes
from hdrlint.fix.rounds import Choose, Contents, Outcome, fix_in_memory
from hdrlint.fix.verify.compiler import Sandbox
from hdrlint.graph.reach import includers_of
from hdrlint.project.database import Command

_Unit = tuple[str, Command]  # a source's real path, and one of the ways that it is compiled


def fix_and_verify(result: Result, choose: Choose, unsafe: bool) -> Outcome:
    if not result.session.project.build.commands:
        raise UserError("--verify has nothing to run: the database names no file of this project")
    with TemporaryDirectory(prefix="hdrlint-") as folder:
        verifier = _Verifier(Sandbox(result.session.graph, folder))
        outcome = fix_in_memory(result, choose, unsafe, verifier.plan)
    return replace(outcome, notes=list(verifier.notes(outcome)))


class _Verifier:
    def __init__(self, compiler: Sandbox) -> None:
        self._compiler = compiler
        self._dropped: dict[Key, tuple[Diagnostic, Fix]] = {}
        self._compiled: set[_Unit] = set()
        self._never_compiled: dict[_Unit, str] = {}  # with the error before any fix

    def plan(self, result: Result, findings: Sequence[Diagnostic], unsafe: bool) -> Plan:
        """Plan one round, less the fixes that break a source."""
        plan = plan_fixes(result, self._standing(findings), unsafe)
        while broken := self._broken_by(plan.contents(), result.session):
            planned = [finding for finding, fix in plan.fixes.items() if fix.is_planned]
            planned.sort(key=lambda finding: not isinstance(finding.intent, AddInclude))
            dropped_before = len(self._dropped)
            for unit in broken:
                self._drop_culprits(unit, _in_sight(unit, planned, result.session), result, unsafe)
            if len(self._dropped) == dropped_before:  # an added include has led to other files
                self._drop_culprits(broken[0], planned, result, unsafe)
            plan = plan_fixes(result, self._standing(findings), unsafe)
        for finding in findings:
            if dropped := self._dropped.get(key_of(finding)):
                plan.fixes[finding] = dropped[1]
        return plan

    def notes(self, outcome: Outcome) -> Iterator[str]:
        session = outcome.result.session
        for finding, fix in self._dropped.values():
            place = f"{finding.file.name}:{finding.line}"
            yield f"--verify dropped the fix at {place} ({fix.description}): {fix.reason}"
        if self._never_compiled:
            names = _listed(session, [path for path, _ in self._never_compiled])
            error = next(iter(self._never_compiled.values()))
            yield f"--verify learns nothing from what did not compile before: {names} ({error})"
        compiled = {path for path, _ in self._compiled}
        files = session.graph.files
        unproven = [
            path
            for path in outcome.contents
            if not any(node.path in compiled for node in includers_of([files[path]]))
        ]
        if unproven:
            yield f"--verify compiled nothing that uses {_listed(session, unproven)}; kept unproven"
        if compiled:
            yield f"--verify compiled {len(compiled):,} of the sources with the fixes that it kept"

    def _standing(self, findings: Sequence[Diagnostic]) -> list[Diagnostic]:
        return [finding for finding in findings if key_of(finding) not in self._dropped]

    def _broken_by(self, contents: Contents, session: Session) -> list[_Unit]:
        """Return the units that compile without some new contents, and not with them."""
        commands, files = session.project.build.commands, session.graph.files
        affected = includers_of(files[path] for path in contents)
        units = [(node.path, c) for node in affected for c in commands.get(node.path, ())]
        after = self._errors(units, contents, session)
        before = self._errors(list(after), {}, session)
        self._compiled.update(unit for unit in units if unit not in before)
        self._never_compiled = {
            unit: error
            for unit, error in (before | self._never_compiled).items()
            if unit not in self._compiled
        }
        return [unit for unit in after if unit not in before]

    def _drop_culprits(
        self, unit: _Unit, suspects: Sequence[Diagnostic], result: Result, unsafe: bool
    ) -> None:
        """Drop fixes, one at a time, until a unit compiles with the rest of the suspects."""

        def error_with(count: int) -> str:
            contents = plan_fixes(result, suspects[:count], unsafe).contents()
            return self._errors([unit], contents, result.session).get(unit, "")

        while (suspects := self._standing(suspects)) and error_with(len(suspects)):
            count = bisect_left(range(len(suspects)), True, 1, key=lambda n: bool(error_with(n)))
            culprit = suspects[count - 1]
            name = result.session.project.relative(unit[0])
            reason = f"{name} would not compile: {error_with(count)}"
            fix = plan_fixes(result, [culprit]).fixes[culprit]
            self._dropped[key_of(culprit)] = culprit, Fix(fix.description, reason, False)

    def _errors(
        self, units: Sequence[_Unit], contents: Contents, session: Session
    ) -> dict[_Unit, str]:
        """Compile units with new contents laid over the session's, and return those that fail."""
        self._compiler.show({**session.request.overlay, **contents})
        errors = {}
        pool = ThreadPoolExecutor(session.request.jobs or available_cores())
        try:
            outputs = pool.map(lambda unit: self._compiler.error_in(*unit), units)
            for done, (unit, error) in enumerate(zip(units, outputs, strict=True), 1):
                session.progress("Compiling", done, len(units))
                if error:
                    errors[unit] = error
        finally:
            pool.shutdown(cancel_futures=True)
        return errors


def _in_sight(unit: _Unit, findings: Sequence[Diagnostic], session: Session) -> list[Diagnostic]:
    source = session.graph.files[unit[0]]
    reached = session.graph.reach.maybe(source)
    return [finding for finding in findings if finding.file is source or finding.file.bit & reached]


def _listed(session: Session, paths: Sequence[str]) -> str:
    return some_of(sorted(set(map(session.project.relative, paths))))
