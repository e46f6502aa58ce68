"""Loops of headers that include each other."""

from collections.abc import Iterator

from hdrlint.analysis.facts import FactBase
from hdrlint.preprocessor.conditions import implies_any
from hdrlint.preprocessor.nodes import Edge, Node
from hdrlint.project.project import Origin


def loops_to_cut_in(facts: FactBase, node: Node) -> Iterator[list[Edge]]:
    """Yield the shortest loop through each include of a file that is its loop's cheapest to cut."""
    reach = facts.graph.reach
    for edge in node.edges:
        if edge.is_guess or not reach.maybe(edge.target) & node.bit:
            continue
        onward = [other for other in edge.target.edges if not other.is_guess]
        loop = [edge, *(reach.route(onward, node.bit) if edge.target is not node else ())]
        condition = tuple(test for link in loop for test in link.condition)
        if loop[-1].target is not node or (condition and implies_any(condition, ())):
            continue
        if edge.target is node and not node.outline.is_guarded:
            continue  # it iterates over itself on purpose
        editable = [link for link in loop if link.source.origin is Origin.OWN] or loop
        if edge is min(editable, key=lambda link: (uses_through(facts, link), link.source.name)):
            yield loop


def uses_through(facts: FactBase, edge: Edge) -> int:
    """Count the names that a file takes from a header that it includes."""
    needs = facts[edge.source].resolution.needs
    return len({need.symbol for need in needs if need.providers & edge.target.bit})
