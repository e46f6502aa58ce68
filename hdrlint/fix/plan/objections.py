"""What one file has against the removals that it reaches, and the include that would satisfy it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from msgspec import Struct

from hdrlint.api.intents import AddInclude, RemoveInclude
from hdrlint.fix.plan.insertion_points import InsertionPoints
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import Reach
from hdrlint.impact.check import Break
from hdrlint.sema.requirements import ANYWHERE
from hdrlint.usage.analysis import Analysis


class Objection(Struct, frozen=True):
    reason: str
    suspects: Sequence[Edge]  # the removals that lead to what is lost
    causes: Sequence[Edge]  # of those, the ones to blame first
    remedy: AddInclude | None = None
    is_mendable: bool = False  # the remedy is known to be the right answer


def objections_of(
    analysis: Analysis, node: Node, after: Reach, removals: Sequence[RemoveInclude], unsafe: bool
) -> Iterator[Objection]:
    cuts = [removal.edge for removal in removals]
    if analysis.file(node).problem:
        yield Objection(f"{node.name} reaches it, and cannot be analysed", cuts, cuts)
        return
    maybe, provided_by = analysis.graph.reach.maybe, analysis.exports.provided_by
    declared = {r.edge for r in removals if r.declarations and r.edge.source is node}
    route_to = cache(lambda file, lost: analysis.graph.reach.route(file.edges, lost))
    doomed: set[Edge] = set()
    for broken in analysis.impact.after_removing(node, after, cuts):
        suspects = [edge for edge in cuts if maybe(edge.target) & broken.lost] or cuts
        if not doomed.isdisjoint(suspects):
            continue  # the file is asked again without them
        # Blame the file's own lines first. If that is not enough, the next round will tell.
        causes = [edge for edge in suspects if edge.source is node] or suspects
        if broken.file is node and all(
            edge in declared and provided_by(edge.target) & broken.lost for edge in causes
        ):
            continue
        verb = "may need" if broken.is_evident else "would lose"
        is_worth_mending = broken.is_mendable or unsafe
        remedy = _remedy(analysis, broken, causes, route_to) if is_worth_mending else None
        if remedy and any(e.source is remedy.file and e.target is remedy.header for e in causes):
            remedy = None  # it would put back the very line
        reason = f"{broken.file.name} {verb} {broken.reason}"
        yield Objection(reason, suspects, causes, remedy, broken.is_mendable)
        if not (remedy or unsafe):
            doomed.update(causes)
            if len(doomed) == len(cuts):
                return


def _remedy(
    analysis: Analysis,
    broken: Break,
    causes: Sequence[Edge],
    route_to: Callable[[Node, Mask], list[Edge]],
) -> AddInclude | None:
    node, requirement, reach = broken.file, broken.requirement, analysis.graph.reach
    if node.is_header and analysis.exports.is_fragment(node):
        return None
    if requirement and requirement.stdlib_name:
        header = analysis.providers.stdlib_header(node, requirement.symbol, requirement.stdlib_name)
        is_blind = requirement.condition or reach.maybe(node) & analysis.facts.opaque
        if (
            is_blind
            and not requirement.is_standard
            and not requirement.providers & reach.maybe(node)
        ):
            return None
    else:
        route = route_to(node, broken.lost)
        is_usable = route and (requirement or not any(edge.condition for edge in route))
        header = analysis.providers.facade(route) if is_usable else causes[0].target
    if requirement is None or requirement.position == ANYWHERE:
        return AddInclude(node, header, broken.before, ((),))
    condition = InsertionPoints(analysis.file(node)).condition_at(requirement.position)
    return AddInclude(node, header, requirement.position, (condition,))
