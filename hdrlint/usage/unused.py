"""The verdict on each include of a file. It is unused only if nothing below claims it first.

1. A standing reason keeps it (`keeping`).
2. The file uses something that it provides (`used`).
3. Taking it out, with all the others that are left, would do harm (`impact`).

    #include "point.h"  // nothing here names it, but shape.h needs it to come first: kept
    #include "shape.h"

What is left of a header's includes is leaked if its own source needs it, and otherwise unused.
"""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from hdrlint.analysis import AnalysedFile, per_file
from hdrlint.graph.model import Edge, Node
from hdrlint.impact.hazards import Level
from hdrlint.impact.replay import Loss
from hdrlint.sema.references import Strength
from hdrlint.usage.keeping import keep_reason
from hdrlint.usage.missing import missing_includes
from hdrlint.usage.used import at_hand, implied_includes, named_includes, offers
from hdrlint.usage.verdicts import Kept, Leaked, Unused, Used, Verdict


@per_file
def verdicts(file: AnalysedFile) -> dict[Edge, Verdict]:
    found: dict[Edge, Verdict] = {}
    for edge in file.includes:
        if reason := keep_reason(file, edge):
            found[edge] = Kept(reason)
        elif symbol := named_includes(file).get(edge):
            found[edge] = Used(symbol)
    left = dict.fromkeys(edge for edge in file.includes if edge not in found)
    found |= {edge: Used(symbol) for edge, symbol in implied_includes(file, left).items()}
    found |= _kept_by_hazards(file, [edge for edge in left if edge not in found])
    return {edge: found.get(edge) or _leak(file, edge) or Unused() for edge in file.includes}


def is_leaked_by_own_header(file: AnalysedFile, header: Node) -> bool:
    """Whether a header reaches a source through a line that is about to move into the source."""
    analysis = file.analysis
    return any(
        isinstance(verdicts(analysis.file(own.target)).get(edge), Leaked)
        for own in file.own_headers
        for edge in own.target.edges
        if edge.target is header and not analysis.visibility.is_public(own.target)
    )


def _kept_by_hazards(file: AnalysedFile, candidates: list[Edge]) -> dict[Edge, Kept]:
    """Put back one candidate after another, until all the rest can go together."""
    node, impact = file.node, file.analysis.impact
    kept = {}
    while candidates:
        edit = impact.edit({node: [edge for edge in node.edges if edge not in candidates]})
        losses = impact.losses(edit, node)
        if not (loss := next((each for each in losses if not _is_tolerable(file, each)), None)):
            break
        direct = [edge for edge in candidates if edge.target.bit & loss.providers]
        culprit = (direct or loss.causes)[0]
        kept[culprit] = Kept(loss.hazard)
        candidates.remove(culprit)
    return kept


def _is_tolerable(file: AnalysedFile, loss: Loss) -> bool:
    """Whether an include is unused in spite of a loss.

    That is so if the loss is a mere doubt, or if another include ought to make it good.
    """
    requirement = loss.requirement
    if requirement is None:
        return loss.hazard.level is Level.DOUBT
    if (user := loss.hazard.file) is not file.node:
        return bool(requirement.stdlib_name) and not file.analysis.exports.is_fragment(user)
    if requirement.is_standard and requirement.strength is Strength.SPELLED:
        return True
    always, missing = file.analysis.graph.reach.always, missing_includes(file)
    provided = reduce(or_, (always(each.header) for each in missing), 0)
    reported = (reference.symbol for each in missing for reference in each.references)
    return not loss.providers & ~provided or requirement.symbol in reported


def _leak(header: AnalysedFile, edge: Edge) -> Leaked | None:
    for source in _implementers(header):
        references = [
            reference
            for reference in source.facts.resolution.references
            if reference.providers & offers(header)[edge]
            and reference.strength is Strength.SPELLED
            and not reference.providers & at_hand(source)
        ]
        if references:
            return Leaked(source.node, references)
    return None


def _implementers(header: AnalysedFile) -> Iterator[AnalysedFile]:
    node = header.node
    for edge in node.includers if node.is_header else ():
        # Any other includer would have to say so by a pragma, and is not worth loading.
        if edge.source.stem == node.stem or edge.source.outline.annotations:
            source = header.analysis.file(edge.source)
            if edge in source.own_headers:
                yield source
