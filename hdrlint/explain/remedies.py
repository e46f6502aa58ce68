"""Which includes some rule would take out."""

from hdrlint.analysis import AnalysedFile, per_file
from hdrlint.api.model import all_rules
from hdrlint.api.view import FileView
from hdrlint.engine.suppressions import Suppressions
from hdrlint.graph.model import Edge
from hdrlint.impact.edits import RemoveInclude


@per_file
def remedies(file: AnalysedFile) -> dict[Edge, str]:
    """Return the rule whose fix takes each include out, unless a comment tells it to keep quiet."""
    view, suppressions = FileView(file), Suppressions(file.outline)
    return {
        finding.fix.edge: rule.name
        for rule in all_rules().values()
        for finding in (rule.check(view) if rule.cuts_cost else ())
        if isinstance(finding.fix, RemoveInclude)
        and not suppressions.hides(rule, finding.fix.edge.include.line)
    }
