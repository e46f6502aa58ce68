"""Which finding is shown where two rules report one cause. This is the only place that decides.

    #include <io.h>  // unused, and not on Linux either: removing it settles both

A rule names those that it yields to, and yields only to one that runs. So turning a rule off never
hides another rule's finding.
"""

from collections.abc import Collection, Iterator, Sequence

from hdrlint.api.model import Finding, Rule


def outranked(found: Sequence[tuple[Rule, Finding]], running: Collection[str]) -> Iterator[bool]:
    """Yield for each of a file's findings whether another says it all."""
    places = {(rule.name, finding.at) for rule, finding in found}
    for rule, finding in found:
        yield finding.yields_to in running or any(
            (other, finding.at) in places for other in rule.yields_to
        )
