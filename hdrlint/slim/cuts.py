"""The includes of one file that could go, whether or not that would save anything."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from hdrlint.analysis import AnalysedFile
from hdrlint.api.model import Finding, Rule, all_rules
from hdrlint.api.view import FileView
from hdrlint.checks.forwarding.light import light_view
from hdrlint.checks.forwarding.substitutes import substitution
from hdrlint.engine import Diagnostic
from hdrlint.engine.diagnostics import diagnose
from hdrlint.engine.suppressions import Suppressions
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.impact.edits import RemoveInclude
from hdrlint.impact.hazards import Hazard
from hdrlint.slim.inline_code import InlineCode, inline_code
from hdrlint.usage.unused import verdicts
from hdrlint.usage.verdicts import Kept, Used

_SLIM = Rule("warning", name="slim")  # the planner takes findings, and a finding has a rule


class Cut(Struct, frozen=True, eq=False):
    finding: Diagnostic
    removal: RemoveInclude

    @property
    def edge(self) -> Edge:
        return self.removal.edge

    @property
    def link(self) -> tuple[Node, Node]:
        return self.edge.source, self.edge.target


class Survey(Struct, frozen=True):
    """What `slim` needs to know of one file."""

    findings: list[Diagnostic]
    needs: list[Node]  # the headers that it would have to name, if nothing else brought them
    inline_code: list[InlineCode]

    @property
    def cuts(self) -> list[Cut]:
        return [Cut(f, f.intent) for f in self.findings if isinstance(f.intent, RemoveInclude)]


def survey(file: AnalysedFile, may_edit: bool) -> Survey:
    if file.problem:
        return Survey([], [], [])
    judged = _open_to_change(file) if may_edit else []
    by_rules = dict(_by_rules(file)) if judged else {}
    removals = [by_rules.get(e) or substitution(file, e) or _narrowing(file, e) for e in judged]
    found = [
        (_SLIM, Finding(each.edge.include.position, "", header=each.edge, fix=each))
        for each in (replace(removal, is_for_size=True) for removal in removals if removal)
    ]
    staying = [edge for edge, removal in zip(judged, removals, strict=True) if not removal]
    return Survey(
        list(diagnose(file, found)),
        list(dict.fromkeys(_needs(file, {each.edge for each in removals if each}))),
        list(filter(None, (inline_code(file, edge) for edge in staying))),
    )


def _open_to_change(file: AnalysedFile) -> list[Edge]:
    """Return the includes that no standing reason keeps, and no comment protects."""
    suppressions = Suppressions(file.outline)
    rules = [rule for rule in all_rules().values() if rule.cuts_cost]
    return [
        edge
        for edge, verdict in verdicts(file).items()
        if not isinstance(verdict, Kept) or isinstance(verdict.reason, Hazard)
        if not any(suppressions.hides(rule, edge.include.line) for rule in rules)
    ]


def _by_rules(file: AnalysedFile) -> Iterator[tuple[Edge, RemoveInclude]]:
    view = FileView(file)
    for rule in all_rules().values():
        for finding in rule.check(view) if rule.cuts_cost else ():
            if isinstance(finding.fix, RemoveInclude):
                yield finding.fix.edge, finding.fix


def _narrowing(file: AnalysedFile, edge: Edge) -> RemoveInclude | None:
    """Remove an include that only leads to what the file needs. The planner adds those headers."""
    header, light = edge.target, light_view(file)
    named = (reference for references in light.spared.values() for reference in references)
    needed = (each.providers for uses in (light.requirements, named) for each in uses)
    wanted = [providers for providers in needed if providers & header.bit]
    if header.system:  # `std::ostream` is <ostream>'s, though <iostream> provides it too
        parts = file.analysis.facts.masks.of(header.system.includes)
        is_used = isinstance(verdicts(file)[edge], Used)
        can_go = is_used and bool(wanted) and all(providers & parts for providers in wanted)
    else:
        can_go = not wanted and header.kind.has_text
    return RemoveInclude(edge) if can_go and not edge.condition else None


def _needs(file: AnalysedFile, cut: set[Edge]) -> Iterator[Node]:
    graph, reach = file.analysis.graph, file.facts.reach & ~file.node.bit
    staying = mask_of(edge.target for edge in file.includes if edge not in cut)
    for requirement in light_view(file).requirements:
        if (providers := requirement.providers & reach) and not providers & staying:
            known = requirement.stdlib_name
            yield graph.header(known.providers[0]) if known else _lightest(file, providers)
    libraries = file.libraries
    for table in libraries.tables:
        parts = libraries.uses[table].parts
        yield from (node for node, header in libraries.headers(table) if header.exported & parts)


def _lightest(file: AnalysedFile, providers: Mask) -> Node:
    graph = file.analysis.graph
    return min(graph.nodes(providers), key=lambda node: graph.reach.maybe(node).bit_count())
