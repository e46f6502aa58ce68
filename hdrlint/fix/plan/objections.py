"""What one file has against the removals that it reaches, and the include that would satisfy it."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.analysis import Analysis
from hdrlint.fix.plan.insertion_points import InsertionPoints
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import Reach
from hdrlint.impact.check import Loss
from hdrlint.impact.edits import AddInclude, RemoveInclude
from hdrlint.impact.hazards import Hazard, HazardKind
from hdrlint.sema.requirements import ANYWHERE


class Objection(Struct, frozen=True):
    hazard: Hazard
    suspects: Sequence[Edge]  # the removals that lead to what is lost
    causes: Sequence[Edge]  # of those, the ones to blame first
    is_mendable: bool = False  # the repair is known to be the right answer


def objections_of(
    analysis: Analysis, node: Node, after: Reach, removals: Sequence[RemoveInclude], unsafe: bool
) -> Iterator[Objection]:
    cuts = [removal.edge for removal in removals]
    if analysis.file(node).problem:
        yield Objection(Hazard(HazardKind.UNREADABLE_READER, node), cuts, cuts)
        return
    maybe, provided_by = analysis.graph.reach.maybe, analysis.exports.provided_by
    declared = {r.edge for r in removals if r.declarations and r.edge.source is node}
    route_to = cache(lambda file, lost: analysis.graph.reach.route(file.edges, lost))
    doomed: set[Edge] = set()
    for loss in analysis.impact.after_removing(node, after, cuts):
        suspects = [edge for edge in cuts if maybe(edge.target) & loss.lost] or cuts
        if not doomed.isdisjoint(suspects):
            continue  # the file is asked again without them
        # Blame the file's own lines first. If that is not enough, the next round will tell.
        causes = [edge for edge in suspects if edge.source is node] or suspects
        if loss.hazard.file is node and all(
            edge in declared and provided_by(edge.target) & loss.lost for edge in causes
        ):
            continue
        is_worth_mending = loss.is_mendable or unsafe
        repair = _repair(analysis, loss, causes, route_to) if is_worth_mending else None
        if repair and any(e.source is repair.file and e.target is repair.header for e in causes):
            repair = None  # it would put back the very line
        yield Objection(replace(loss.hazard, repair=repair), suspects, causes, loss.is_mendable)
        if not (repair or unsafe):
            doomed.update(causes)
            if len(doomed) == len(cuts):
                return


def _repair(
    analysis: Analysis,
    loss: Loss,
    causes: Sequence[Edge],
    route_to: Callable[[Node, Mask], list[Edge]],
) -> AddInclude | None:
    node, requirement, reach = loss.hazard.file, loss.requirement, analysis.graph.reach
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
        route = route_to(node, loss.lost)
        is_usable = route and (requirement or not any(edge.condition for edge in route))
        header = analysis.providers.facade(route) if is_usable else causes[0].target
    if requirement is None or requirement.position == ANYWHERE:
        return AddInclude(node, header, loss.before, ((),))
    condition = InsertionPoints(analysis.file(node)).condition_at(requirement.position)
    return AddInclude(node, header, requirement.position, (condition,))
