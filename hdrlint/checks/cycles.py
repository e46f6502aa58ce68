"""Loops of headers that include each other."""

from collections.abc import Iterator

from hdrlint.analysis import AnalysedFile, Analysis
from hdrlint.graph.model import Edge
from hdrlint.preprocessor.conditions import implies_any
from hdrlint.project.languages import Role
from hdrlint.project.project import Origin


def loops_to_cut_in(file: AnalysedFile) -> Iterator[list[Edge]]:
    """Yield the shortest loop through each include of a file that is its loop's cheapest to cut."""
    analysis, node = file.analysis, file.node
    reach = analysis.graph.reach
    targets = set()
    for edge in file.includes:
        if edge.target in targets or not reach.maybe(edge.target) & node.bit:
            continue
        onward = [other for other in edge.target.edges if not other.is_guess]
        loop = [edge, *(reach.route(onward, node.bit) if edge.target is not node else ())]
        if loop[-1].target is node and _can_happen(loop) and not _is_deliberate(loop):
            targets.add(edge.target)
            if _is_house_style(analysis, loop):
                continue
            if edge is min(loop, key=lambda link: _cost_of_cutting(analysis, link)):
                yield loop


def uses_through(file: AnalysedFile, edge: Edge) -> int:
    """Count the names that a file takes from a header that it includes."""
    references = file.facts.resolution.references
    provided = file.analysis.exports.provided_by(edge.target) & ~edge.source.bit
    return len(
        {
            reference.symbol
            for reference in references
            if reference.providers & provided and not reference.is_own
        }
    )


def _can_happen(loop: list[Edge]) -> bool:
    condition = tuple(test for link in loop for test in link.condition)
    return not any(link.is_guess for link in loop) and not (
        condition and implies_any(condition, ())
    )


def _is_deliberate(loop: list[Edge]) -> bool:
    """Match a header that iterates over itself, or template bodies that name their header."""
    if len(loop) > 1:
        return any(link.source.role is not Role.HEADER for link in loop)
    # <name.h> in "name.h" is a wrapper's way to the library's header of that name.
    return not loop[0].source.outline.is_guarded or loop[0].include.delimiter == "<"


def _is_house_style(analysis: Analysis, loop: list[Edge]) -> bool:
    """Match the parts of a prelude or a front header that each open with it."""
    style = analysis.style
    return any(
        style.is_prelude(link.target) or link.source.bit & style.parts[link.target] for link in loop
    )


def _cost_of_cutting(analysis: Analysis, edge: Edge) -> tuple[bool, bool, int, str]:
    """An include that a header exports is there for its users, whatever it uses itself."""
    is_exported = bool(analysis.exports.kind(edge))
    is_not_ours = edge.source.origin is not Origin.OWN
    return (
        is_not_ours,
        is_exported,
        uses_through(analysis.file(edge.source), edge),
        edge.source.name,
    )
