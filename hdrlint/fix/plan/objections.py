"""What one file has against the edits that it reaches, and the include that would satisfy it."""

from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from hdrlint.analysis import Analysis
from hdrlint.fix.plan.declared import Removals, is_declared, is_for_size, losses_of_templates
from hdrlint.fix.plan.insertion_points import InsertionPoints
from hdrlint.graph.build import Graph
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.impact.edits import AddInclude
from hdrlint.impact.hazards import Hazard, HazardKind
from hdrlint.impact.replay import Edit, Loss
from hdrlint.sema.references import Strength
from hdrlint.sema.requirements import ANYWHERE


def objections_of(
    analysis: Analysis, node: Node, edit: Edit, removals: Removals, unsafe: bool, for_size: bool
) -> Iterator[Loss]:
    """Yield the losses that need an answer. A hazard has a repair if that is worth a try."""
    reach = analysis.graph.reach
    if analysis.file(node).problem:
        cuts = [e for e in removals if e.source is node or e.source.bit & reach.maybe(node)]
        yield from [Loss(Hazard(HazardKind.UNREADABLE_READER, node), cuts)] if cuts else ()
        return
    doomed: set[Edge] = set()
    mended: Mask = 0
    losses = analysis.impact.losses(edit, node, analysis.readers.are_all_known(node))
    for loss in chain(losses, losses_of_templates(analysis, node, edit) if for_size else ()):
        if not doomed.isdisjoint(loss.causes):
            continue  # the file is asked again without them
        if loss.providers & mended and not is_mendable(loss, {}):
            continue  # and with the repairs
        if is_declared(analysis, loss, node, edit, removals):
            continue
        causes = [edge for edge in loss.causes if edge in removals]
        is_worth_a_try = causes and (unsafe or is_mendable(loss, removals))
        repair = _repair(analysis, loss) if is_worth_a_try else None
        if repair and any(e.source is repair.file and e.target is repair.header for e in causes):
            repair = None  # it would put back the very line
        yield replace(loss, hazard=replace(loss.hazard, repair=repair))
        if repair and not unsafe:
            mended |= reach.maybe(repair.header) | loss.providers
        elif not unsafe:
            doomed.update(loss.causes)


def is_mendable(loss: Loss, removals: Removals) -> bool:
    """Whether adding an include is the right answer, if a replay then finds nothing amiss."""
    is_known = loss.requirement is not None and loss.requirement.strength > Strength.POSSIBLE
    return is_known or is_for_size(loss.causes, removals)


def handings_down(graph: Graph, reader: Node, cut: Edge) -> Iterator[AddInclude]:
    """Yield the places in a reader for an include that a header loses: below that header, and
    then above it."""
    route = [] if reader is cut.source else graph.reach.route(reader.edges, cut.source.bit)
    if route and not (route[0].is_forced or cut.condition):
        entry = route[0].include
        for position in (entry.position + 2, entry.position):
            yield AddInclude(reader, cut.target, position, (entry.condition,))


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
