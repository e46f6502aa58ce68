"""Applies every removal that hdrlint proposes, and finds the ones to blame for each failure."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from benchmarks.compiler import Compilation
from benchmarks.judge import Edits, Failure, Judge
from benchmarks.linter import Finding
from benchmarks.source import Source
from benchmarks.tools import CORES, stderr
from benchmarks.verdict import Score, Verdict

Plan = Callable[[Sequence[Finding]], Edits]

# One wrong removal in a header can break hundreds of compilations. In small batches it is found
# and dropped before most of them are tried.
BATCH = 8 * CORES


def judge_removals(judge: Judge, removals: Sequence[Finding], plan: Plan) -> list[Verdict]:
    wrong: dict[Finding, Failure] = {}
    while culprits := _sweep(judge, [each for each in removals if each not in wrong], plan):
        wrong |= culprits
    edits = plan([each for each in removals if each not in wrong])

    def verdict(removal: Finding) -> Verdict:
        if removal in wrong:
            return Verdict(removal.rule, Score.WRONG, f"{removal}\n    {wrong[removal]}")
        if not judge.reaches(removal.path, removal.line):
            return Verdict(removal.rule, Score.UNJUDGED, f"{removal}: no compilation reaches it")
        if not _is_applied(removal, judge.original(removal.path), edits):
            return Verdict(removal.rule, Score.UNJUDGED, f"{removal}: the plan keeps the include")
        return Verdict(removal.rule, Score.RIGHT, str(removal))

    return [verdict(removal) for removal in removals]


def _sweep(judge: Judge, removals: list[Finding], plan: Plan) -> dict[Finding, Failure]:
    """Try every compilation once, dropping each culprit as it is found."""
    culprits: dict[Finding, Failure] = {}
    compilations = list(judge.baseline)
    edits = plan(removals)
    for start in range(0, len(compilations), BATCH):
        failures = judge.failures(edits, compilations[start : start + BATCH])
        while failures:
            culprit, failure = _blame(judge, failures[0].compilation, removals, plan)
            stderr.print(f"wrong: {culprit}")
            culprits[culprit] = failure
            removals = [each for each in removals if each != culprit]
            edits = plan(removals)
            failures = judge.failures(edits, [each.compilation for each in failures])
    return culprits


def _blame(
    judge: Judge, compilation: Compilation, removals: list[Finding], plan: Plan
) -> tuple[Finding, Failure]:
    """Bisect for the removal that, on top of those before it, makes a compilation fail."""

    def failures(chosen: list[Finding]) -> list[Failure]:
        return judge.failures(plan(chosen), [compilation])

    suspects = [each for each in removals if each.path in judge.baseline[compilation].reads]
    if not failures(suspects):  # then it is an addition, made for a removal elsewhere
        suspects = removals
    indices = range(len(suspects) - 1)
    index = bisect_left(indices, True, key=lambda last: bool(failures(suspects[: last + 1])))
    return suspects[index], failures(suspects[: index + 1])[0]


def _is_applied(removal: Finding, original: bytes, edits: Edits) -> bool:
    def count(content: bytes) -> int:
        return sum(include.text == removal.header for include in Source(content).includes)

    return count(edits.get(removal.path, original)) < count(original)
