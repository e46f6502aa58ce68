"""Finds the advice on which both peers agree, and whether hdrlint gives it too."""

from collections.abc import Iterator, Sequence

from benchmarks.additions import header_and_symbol
from benchmarks.corpus import Release
from benchmarks.evidence import Evidence, Reason
from benchmarks.linter import ADDITION_RULES, REMOVAL_RULES, Finding
from benchmarks.peers import Advice, Opinions
from benchmarks.units import Unit
from benchmarks.usage import error_without
from benchmarks.verdict import Agreed

KINDS = ("removals", "additions")


def agreed_advice(
    release: Release,
    evidence: Evidence,
    opinions: Opinions,
    findings: Sequence[Finding],
    moved_here: Sequence[Finding],
) -> Iterator[Agreed]:
    """For one file, given hdrlint's findings in it and the leaked includes that it moves there."""
    if opinions.include_cleaner and opinions.iwyu:
        both = opinions.include_cleaner, opinions.iwyu
        yield from _removals(release, evidence, opinions.unit, both, findings)
        additions = [each for each in findings if each.rule in ADDITION_RULES]
        yield from _additions(release, evidence, opinions.unit, both, [*additions, *moved_here])


def _removals(
    release: Release,
    evidence: Evidence,
    unit: Unit,
    both: tuple[Advice, Advice],
    findings: Sequence[Finding],
) -> Iterator[Agreed]:
    reported = {each.line for each in findings if each.rule in REMOVAL_RULES}
    for include in evidence.source(unit.path).includes:
        if all(include.line in advice.removals for advice in both):
            description = f"{unit.path}:{include.line} remove {include.text}"
            reason = evidence.against_removal(unit, include)
            found = include.line in reported
            # Such advice still counts as missed. The remark saves a search for the cause.
            if not (found or reason) and (error := error_without(release, unit, include.line)):
                description += f" [the file then fails to compile: {error}]"
            yield _agreed("removals", found, reason, description)


def _additions(
    release: Release,
    evidence: Evidence,
    unit: Unit,
    both: tuple[Advice, Advice],
    findings: Sequence[Finding],
) -> Iterator[Agreed]:
    reported = [header_and_symbol(release, unit, each) for each in findings]
    first, second = (advice.additions for advice in both)
    for header in sorted(first.keys() & second.keys()):
        symbols = first[header] | second[header]
        found = any(ours == header or symbol in symbols for ours, symbol in reported)
        description = f"{unit.path} add {header} for {', '.join(sorted(symbols))}"
        yield _agreed("additions", found, evidence.against_addition(unit, header), description)


def _agreed(kind: str, found: bool, reason: Reason | None, description: str) -> Agreed:
    if reason is None:
        return Agreed(kind, found, None, description)
    excuse, why = reason
    return Agreed(kind, found, excuse, f"{description}: {why}")
