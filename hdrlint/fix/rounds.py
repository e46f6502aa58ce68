"""Fixing until nothing is left to fix, in memory.

One fix can uncover another: a header that gets its own include may leave its includer's unused.
So the linter runs again on the planned contents, and one `--fix` leaves nothing for a second.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct

from hdrlint.base import limits
from hdrlint.engine import Diagnostic, Result, Session
from hdrlint.engine.check import check_again
from hdrlint.fix.plan.planner import Fix, Plan, Replanner
from hdrlint.fix.write.render import render_in_stages
from hdrlint.graph.reach import includers_of
from hdrlint.project.source import Stamp

Contents = dict[str, bytes]
Choose = Callable[[Result], Sequence[Diagnostic]]
Planner = Callable[[Result, Sequence[Diagnostic], bool], Plan]


class Outcome(Struct, frozen=True):
    originals: Contents
    # To be written in order. Each adds includes or removes them, so the tree builds after any.
    stages: list[Contents]
    basis: Mapping[str, Stamp]  # the files that the fixes count on
    fixed: int
    result: Result  # of the last run: what is left
    plan: Plan
    rejected: Mapping[Diagnostic, Fix] = {}  # by `--verify`
    notes: Sequence[str] = ()

    @property
    def contents(self) -> Contents:
        final = {path: data for stage in self.stages for path, data in stage.items()}
        return {path: data for path, data in sorted(final.items()) if data != self.originals[path]}


def fix_in_memory(
    result: Result, choose: Choose, unsafe: bool, planner: Planner | None = None
) -> Outcome:
    """Apply the fixes of the chosen findings, round after round."""
    planner = planner or Replanner()
    originals: Contents = {}
    stages: list[Contents] = []
    basis: dict[str, Stamp] = {}
    fixed = 0
    for _ in range(limits.FIX_ROUNDS):
        session = result.session
        plan = planner(result, choose(result), unsafe)
        additions, contents = render_in_stages(plan)
        if not contents:
            return Outcome(originals, stages, basis, fixed, result, plan)
        for path in contents.keys() - originals.keys():
            originals[path] = session.project.sources.bytes(path)
        basis = _basis(contents, session) | basis
        stages += [additions, contents]
        fixed += sum(fix.is_planned for fix in plan.fixes.values())
        session.close()
        result = check_again(result, contents)
    return Outcome(originals, stages, basis, fixed, result, planner(result, choose(result), unsafe))


def in_one_round(plan: Plan) -> Outcome:
    """Apply one plan, and do not look at what it leaves."""
    session, stages = plan.session, render_in_stages(plan)
    originals = {path: session.project.sources.bytes(path) for path in stages[-1]}
    fixed = sum(fix.is_planned for fix in plan.fixes.values())
    result = Result.of_no_rules(session)
    return Outcome(originals, stages, _basis(originals, session), fixed, result, plan)


def _basis(edited: Iterable[str], session: Session) -> dict[str, Stamp]:
    """Return every file that is compiled together with an edited one."""
    graph, stamps = session.graph, session.project.sources.stamps
    readers = includers_of(graph.files[path] for path in edited)
    reached = 0
    for reader in readers:
        reached |= graph.reach.maybe(reader)
    paths = (node.path for node in (*readers, *graph.nodes(reached)))
    return {path: stamps[path] for path in paths if path in stamps}
