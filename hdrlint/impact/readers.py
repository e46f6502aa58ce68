"""Whether every reader of an edited file is known, and so can be asked about the edit."""

from hdrlint.graph.model import Edge
from hdrlint.headers.visibility import Visibility
from hdrlint.impact.hazards import Hazard, HazardKind
from hdrlint.sema.project_facts import ProjectFacts


class Readers:
    def __init__(self, facts: ProjectFacts, visibility: Visibility) -> None:
        self._graph = facts.graph
        self._visibility = visibility

    def hazard_of_removing(self, edge: Edge) -> Hazard | None:
        node = edge.source
        if self._visibility.is_public(node):
            return Hazard(HazardKind.PUBLIC_HEADER, node)
        if node.bit & self._graph.behind_unfollowed:
            return Hazard(HazardKind.AMBIGUOUS_READERS, node)
        return None
