"""The accuracy benchmark: are the removals and additions right, and how many are missed?"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from msgspec import Struct

from benchmarks.additions import judge_addition
from benchmarks.corpus import Release
from benchmarks.evidence import Evidence
from benchmarks.judge import Judge, judge_of
from benchmarks.linter import ADDITION_RULES, REMOVAL_RULES, Finding, lint
from benchmarks.output import print_table, share, write_details, yes_or_no
from benchmarks.peers import Opinions, consult
from benchmarks.recall import KINDS, agreed_advice
from benchmarks.removals import judge_removals
from benchmarks.verdict import Agreed, Excuse, Score, Verdict

# The peers know no house style, so with one, recall would count a project's habits as misses.
NO_HOUSE_STYLE = "preludes = []\nlast = []\nkeep = []\numbrellas = []\nindirect = []\n"


class Measurement(Struct, frozen=True):
    project: str
    database: bool
    verdicts: list[Verdict]
    agreed: list[Agreed]


def main(
    releases: Sequence[Release], targets: Sequence[str], modes: Sequence[bool], skip_removals: bool
) -> None:
    measurements: list[Measurement] = []
    for release in releases:
        with nullcontext() if skip_removals else judge_of(release, targets) as judge:
            measurements += _measure(release, judge, modes)
    if len(releases) > 1:
        measurements += [_total(measurements, database) for database in modes]
    print_table(
        "Findings",
        ["Project", "Database", "Rule", "Right", "Wrong", "Unjudged", "Share right"],
        (row for each in measurements for row in _precision_rows(each)),
    )
    excuses = [excuse.value.capitalize() for excuse in Excuse]
    print_table(
        "Recall of the advice on which both peers agree",
        ["Project", "Database", "Advice", "Agreed", "Found", "Raw", *excuses, "Missed", "Recall"],
        (_recall_row(each, kind) for each in measurements for kind in KINDS),
    )


def _measure(release: Release, judge: Judge | None, modes: Sequence[bool]) -> Iterator[Measurement]:
    opinions = consult(release)
    evidence = Evidence(release, opinions)
    for database in modes:
        with release.copy(database=database) as tree:
            (tree / ".hdrlint.toml").write_text(NO_HOUSE_STYLE)
            findings = lint(release, tree).findings
            verdicts = _removal_verdicts(release, tree, judge) if judge else []
        verdicts += [
            judge_addition(release, finding, opinions.get(finding.path))
            for finding in findings
            if finding.rule in ADDITION_RULES
        ]
        agreed = list(_agreed(release, evidence, opinions, findings))
        measurement = Measurement(release.project.name, database, verdicts, agreed)
        # A quick run must not overwrite the wrong removals that a slow one listed.
        if judge:
            write_details(release, "removals", database, _removal_details(measurement))
        write_details(release, "advice", database, _advice_details(measurement))
        yield measurement


def _removal_verdicts(release: Release, tree: Path, judge: Judge) -> list[Verdict]:
    from benchmarks.planner import Planner  # loads hdrlint itself

    planner = Planner(tree, release.roots)
    return judge_removals(judge, planner.removals, planner.edits)


def _agreed(
    release: Release, evidence: Evidence, opinions: Mapping[str, Opinions], findings: list[Finding]
) -> Iterator[Agreed]:
    for path, each in opinions.items():
        in_file = [finding for finding in findings if finding.path == path]
        moved_here = [f for f in findings if f.fix and f.fix.moves_to == path]
        yield from agreed_advice(release, evidence, each, in_file, moved_here)


def _total(measurements: Sequence[Measurement], database: bool) -> Measurement:
    parts = [each for each in measurements if each.database == database]
    verdicts = [verdict for each in parts for verdict in each.verdicts]
    agreed = [advice for each in parts for advice in each.agreed]
    return Measurement("all", database, verdicts, agreed)


def _precision_rows(measurement: Measurement) -> Iterator[list[object]]:
    for rule in REMOVAL_RULES + ADDITION_RULES:
        if counts := Counter(each.score for each in measurement.verdicts if each.rule == rule):
            right, wrong, unjudged = (counts[score] for score in Score)
            figures = right, wrong, unjudged, share(right, right + wrong)
            yield [measurement.project, yes_or_no(measurement.database), rule, *figures]


def _recall_row(measurement: Measurement, kind: str) -> list[object]:
    agreed = [each for each in measurement.agreed if each.kind == kind]
    found = sum(each.found for each in agreed)
    excused = Counter(each.excuse for each in agreed)
    missed = sum(not each.found for each in agreed if each.excuse is None)
    return [
        *(measurement.project, yes_or_no(measurement.database), kind),
        *(len(agreed), found, share(found, len(agreed))),
        *(excused[excuse] for excuse in Excuse),
        *(missed, share(excused[None] - missed, excused[None])),
    ]


def _scored(measurement: Measurement, rules: Sequence[str], score: Score) -> list[str]:
    verdicts = measurement.verdicts
    return [each.description for each in verdicts if each.rule in rules and each.score == score]


def _removal_details(measurement: Measurement) -> dict[str, list[str]]:
    return {
        "Wrong removals": _scored(measurement, REMOVAL_RULES, Score.WRONG),
        "Unjudged removals": _scored(measurement, REMOVAL_RULES, Score.UNJUDGED),
    }


def _advice_details(measurement: Measurement) -> dict[str, list[str]]:
    sections = {"Unconfirmed additions": _scored(measurement, ADDITION_RULES, Score.WRONG)}
    for kind in KINDS:
        sections[f"Missed {kind}"] = [
            each.description
            for each in measurement.agreed
            if each.kind == kind and not each.found and each.excuse is None
        ]
    for excuse in Excuse:
        sections[f"Left out of recall: {excuse.value}"] = [
            each.description + (" [reported all the same]" if each.found else "")
            for each in measurement.agreed
            if each.excuse == excuse
        ]
    sections["Unjudged additions"] = _scored(measurement, ADDITION_RULES, Score.UNJUDGED)
    return sections
