"""Checks the includes that hdrlint would add against the peers' advice."""

from benchmarks.corpus import Release
from benchmarks.headers import identify
from benchmarks.linter import Finding
from benchmarks.peers import Opinions, unqualified
from benchmarks.units import Unit
from benchmarks.usage import usage_in
from benchmarks.verdict import Score, Verdict


def judge_addition(release: Release, finding: Finding, opinions: Opinions | None) -> Verdict:
    def verdict(score: Score, remark: str) -> Verdict:
        return Verdict(finding.rule, score, f"{finding}: {remark}")

    if opinions is None or not opinions.given:
        return verdict(Score.UNJUDGED, "neither peer can parse the file")
    header, symbol = header_and_symbol(release, opinions.unit, finding)
    if any(header in advice.additions or symbol in advice.symbols for advice in opinions.given):
        return verdict(Score.RIGHT, "confirmed")
    usage = usage_in(release, opinions.unit)
    if symbol in usage.skipped:
        return verdict(Score.UNJUDGED, "used only in another configuration")
    if symbol in usage.unexpanded:
        return verdict(Score.UNJUDGED, "used only in a macro that this file does not expand")
    advised = sorted({header for advice in opinions.given for header in advice.additions})
    return verdict(Score.WRONG, f"the peers add {', '.join(advised) or 'nothing'}")


def header_and_symbol(release: Release, unit: Unit, finding: Finding) -> tuple[str, str]:
    """What a finding asks for, in the terms of the peers' advice."""
    symbol = unqualified(finding.symbol or "")
    if finding.header_path in release.files:
        return finding.header_path, symbol
    return identify(release, unit, finding.header or "<>"), symbol
