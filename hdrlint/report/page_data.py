"""What the report page shows: the records of `check`, `cost`, `slim` and `graph`, for its scripts.

A file's name is its path from the top of the project, wherever hdrlint was run, as links hold it.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache, partial

from msgspec import to_builtins
from msgspec.structs import asdict

from hdrlint import __version__
from hdrlint.api.model import all_rules
from hdrlint.base.errors import UnreadableError
from hdrlint.engine import Diagnostic, Result, Session
from hdrlint.explain.cost import Costs
from hdrlint.explain.folders import levels
from hdrlint.explain.names import all_nodes
from hdrlint.explain.views import Extent, condition_of, within_reach
from hdrlint.graph.model import Node
from hdrlint.project.project import Origin
from hdrlint.project.source import Sources, display
from hdrlint.report.cost import REMEDIES
from hdrlint.report.model import Report, path_from, route_steps
from hdrlint.report.slim import summarise
from hdrlint.report.text import advice, fix_hints
from hdrlint.slim.plan import Slimming

_CONTEXT_LINES = 2
_WIDEST_LINE = 240
_MOST_CUTS = 500

_Record = dict[str, object]
_Namer = Callable[[str], str]


def page_data(
    result: Result, plain: Report, everything: Report, costs: Costs, slimming: Slimming
) -> _Record:
    """`plain` is what a check reports, and `everything` what it reports with no baseline."""
    session = result.session
    name = cache(partial(path_from, plain.root))
    numbers = {node: number for number, node in enumerate(all_nodes(session.graph))}
    new = set(plain.findings)
    return {
        "project": os.path.basename(plain.root),
        "version": __version__,
        "checked": plain.files_checked,
        "errors": [f"{name(node.path)}: {reason}" for node, reason in result.errors],
        "notes": [*session.project.build.notes, *fix_hints(plain), *plain.notes],
        "rules": {rule.name: rule.summary for rule in all_rules().values()},
        "findings": [
            _finding(finding, plain if finding in new else everything, numbers, name)
            | _excerpt(finding, session.project.sources)
            | {"status": "new" if finding in new else "accepted"}
            for finding in everything.findings
        ],
        "cost": _cost(costs, name),
        "slim": to_builtins(summarise(slimming, name)),
        **_graph(session, numbers, name),
    }


def _finding(
    finding: Diagnostic, report: Report, numbers: Mapping[Node, int], name: _Namer
) -> _Record:
    route, fix = finding.route, report.fixes.get(finding)
    stops = [*(edge.source for edge in route), *(edge.target for edge in route[-1:])]
    return {
        "file": numbers[finding.file],
        "line": finding.line,
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "route": list(zip(map(numbers.get, stops), route_steps(finding, name), strict=True)),
        "advice": list(advice(finding, report)),
        "safety": fix.safety if fix else "none",
    }


def _excerpt(finding: Diagnostic, sources: Sources) -> _Record:
    """Return the lines round a finding, and its own in three parts, with the marked one between."""
    lines, index = _lines(sources, finding.path), finding.line - 1
    source, start, end = finding.source, finding.column - 1, finding.end_column - 1
    before = source[:start] if start <= _WIDEST_LINE else f"…{source[start - _WIDEST_LINE : start]}"
    return {
        "above": [_clip(display(line)) for line in lines[max(index - _CONTEXT_LINES, 0) : index]],
        "parts": [before, _clip(source[start:end]), _clip(source[end:])],
        "below": [_clip(display(line)) for line in lines[index + 1 : index + 1 + _CONTEXT_LINES]],
    }


def _clip(text: str) -> str:
    return text if len(text) <= _WIDEST_LINE else f"{text[:_WIDEST_LINE]}…"


@lru_cache(maxsize=1)  # findings come sorted by file
def _lines(sources: Sources, path: str) -> list[str]:
    try:
        return sources.text(path).removesuffix("\n").split("\n")
    except UnreadableError:
        return []


def _cost(costs: Costs, name: _Namer) -> _Record:
    cuts = (cut for rank, cut in enumerate(costs.cuts) if rank < _MOST_CUTS or cut.remedy)
    return {
        "total": costs.total,
        "notes": costs.notes,
        "sources": [asdict(source) | {"path": name(source.path)} for source in costs.sources],
        "headers": [
            asdict(header)
            | {"path": name(header.path) if header.in_project else header.name}
            | {"is_actionable": header.is_actionable}
            for header in costs.headers
        ],
        "cuts": [asdict(cut) | {"path": name(cut.path)} for cut in cuts],
        "precompiled": to_builtins(costs.precompiled),
        "remedies": REMEDIES,
    }


def _graph(session: Session, numbers: Mapping[Node, int], name: _Namer) -> _Record:
    """Return every file, and the folders of those that `hdrlint graph` draws."""
    drawn = list(within_reach(session.files, Extent()))
    checked, includers = set(session.files), {edge.source for edge in drawn}
    return {
        "files": [
            {
                "name": _name(node, name),
                "kind": _kind(node),
                "is_checked": node in checked,
                "is_drawn": node in includers,
                "edges": list(_edges(node, numbers)),
            }
            for node in numbers
        ],
        "levels": to_builtins(levels((name(e.source.path), name(e.target.path)) for e in drawn)),
    }


def _name(node: Node, name: _Namer) -> str:
    return name(node.path) if node.kind.has_text else display(node.label)


def _kind(node: Node) -> str:
    if node.origin is Origin.EXTERNAL:
        return "outside"
    return "header" if node.is_header else "source"


def _edges(node: Node, numbers: Mapping[Node, int]) -> Iterator[tuple[int, int, str]]:
    for edge in node.edges:
        if not edge.is_guess:
            yield numbers[edge.target], edge.include.line, condition_of(edge)
