"""What one file has against the edits that it reaches, and the include that would satisfy it."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from hdrlint.analysis import Analysis
from hdrlint.fix.plan.insertion_points import InsertionPoints
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.impact.edits import AddInclude, RemoveInclude
from hdrlint.impact.hazards import Hazard, HazardKind
from hdrlint.impact.replay import Edit, Loss
from hdrlint.sema.references import Strength
from hdrlint.sema.requirements import ANYWHERE


def objections_of(
    analysis: Analysis, node: Node, edit: Edit, removals: Mapping[Edge, RemoveInclude], unsafe: bool
) -> Iterator[Loss]:
    """Yield the losses that need an answer. A hazard has a repair if that is worth a try."""
    reach = analysis.graph.reach
    if analysis.file(node).problem:
        cuts = [e for e in removals if e.source is node or e.source.bit & reach.maybe(node)]
        yield from [Loss(Hazard(HazardKind.UNREADABLE_READER, node), cuts)] if cuts else ()
        return
    doomed: set[Edge] = set()
    mended: Mask = 0
    for loss in analysis.impact.losses(edit, node, analysis.readers.are_all_known(node)):
        if not doomed.isdisjoint(loss.causes) or _is_declared(analysis, loss, removals):
            continue  # the file is asked again without them
        if loss.providers & mended and not is_mendable(loss):
            continue  # and with the repairs
        causes = [edge for edge in loss.causes if edge in removals]
        repair = _repair(analysis, loss) if causes and (unsafe or is_mendable(loss)) else None
        if repair and any(e.source is repair.file and e.target is repair.header for e in causes):
            repair = None  # it would put back the very line
        yield replace(loss, hazard=replace(loss.hazard, repair=repair))
        if repair and not unsafe:
            mended |= reach.maybe(repair.header) | loss.providers
        elif not unsafe:
            doomed.update(loss.causes)


def is_mendable(loss: Loss) -> bool:
    """Whether adding an include is known to be the right answer."""
    return loss.requirement is not None and loss.requirement.strength > Strength.POSSIBLE


def _is_declared(analysis: Analysis, loss: Loss, removals: Mapping[Edge, RemoveInclude]) -> bool:
    """Whether forward declarations take the place of what is lost."""
    return all(
        edge in removals
        and removals[edge].declarations
        and edge.source is loss.hazard.file
        and analysis.exports.provided_by(edge.target) & loss.providers
        for edge in loss.causes
    )


def _repair(analysis: Analysis, loss: Loss) -> AddInclude | None:
    node, requirement, reach = loss.hazard.file, loss.requirement, analysis.graph.reach
    if not loss.providers or (node.is_header and analysis.exports.is_fragment(node)):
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
        route = reach.route(node.edges, loss.providers)
        is_usable = route and (requirement or not any(edge.condition for edge in route))
        header = analysis.providers.facade(route) if is_usable else loss.causes[0].target
    if requirement is None or requirement.position == ANYWHERE:
        return AddInclude(node, header, loss.before, ((),))
    condition = InsertionPoints(analysis.file(node)).condition_at(requirement.position)
    return AddInclude(node, header, requirement.position, (condition,))
