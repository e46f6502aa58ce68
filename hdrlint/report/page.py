"""The HTML report: one file that holds its style, its scripts and its data.

Nothing from the project is ever written as markup. It travels as JSON, and the scripts put it on
the page as text nodes. The page's policy lets only those scripts run, and lets nothing load.
"""

import json
import os
from base64 import b64encode
from collections.abc import Iterator, Mapping
from functools import lru_cache
from hashlib import sha256
from importlib.resources import files
from string import Template

from hdrlint import __version__
from hdrlint.api.model import all_rules
from hdrlint.base.errors import UnreadableError
from hdrlint.engine import Diagnostic, Result
from hdrlint.explain.cost import Costs
from hdrlint.explain.names import all_nodes
from hdrlint.explain.views import condition_of
from hdrlint.fix import Fix
from hdrlint.graph.model import Node
from hdrlint.project.project import Origin
from hdrlint.project.source import Sources, display
from hdrlint.report.model import printable
from hdrlint.report.reasons import hazard_text

_SCRIPTS = ("common", "findings", "cost", "folders", "files", "main")
_CONTEXT_LINES = 2
_WIDEST_LINE = 240
_MOST_CUTS = 500


def render(result: Result, fixes: Mapping[Diagnostic, Fix], costs: Costs) -> str:
    style = _asset("report.css")
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    data = json.dumps(_data(result, fixes, costs), separators=(",", ":"))
    return Template(_asset("report.html")).substitute(
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}",
        style=style,
        script=script,
        data=data.replace("<", "\\u003c"),
    )


def _asset(name: str) -> str:
    return (files("hdrlint.report") / "assets" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _data(result: Result, fixes: Mapping[Diagnostic, Fix], costs: Costs) -> object:
    session = result.session
    nodes = all_nodes(session.graph)
    numbers = {node: number for number, node in enumerate(nodes)}
    by_path = {node.path: number for node, number in numbers.items()}
    return {
        "project": printable(os.path.basename(session.project.root)),
        "version": __version__,
        "checked": len(session.files),
        "notes": costs.notes,
        "total": costs.total,
        "rules": {name: rule.summary for name, rule in all_rules().items()},
        "files": list(_files(numbers, set(session.files), costs)),
        "findings": [
            {"file": numbers[finding.file], **_finding(finding, fixes, session.project.sources)}
            for finding in result.findings
        ],
        "outside": [
            {"name": printable(h.name), "compiled": h.compiled, "sources": h.sources}
            for h in costs.headers
            if not h.in_project and h.compiled
        ],
        "cuts": [
            {
                "file": by_path[cut.path],
                "line": cut.line,
                "header": printable(cut.header),
                "saving": cut.saving,
                "sources": cut.sources,
                "remedy": cut.remedy,
            }
            for rank, cut in enumerate(costs.cuts)
            if rank < _MOST_CUTS or cut.remedy
        ],
        "precompiled": [[printable(c.header), c.sources, c.saving] for c in costs.precompiled],
    }


def _files(numbers: Mapping[Node, int], selected: set[Node], costs: Costs) -> Iterator[object]:
    measured = {
        source.path: {"size": source.size, "compiled": source.own_size, "isUnit": True}
        for source in costs.sources
    }
    for header in costs.headers:
        measured[header.path] = {
            **measured.get(header.path, {}),
            "size": header.size,
            "compiled": header.compiled + measured.get(header.path, {}).get("compiled", 0),
            "sources": header.sources,
            "rebuild": header.rebuild,
        }
    for node in numbers:
        is_outside = node.origin is Origin.EXTERNAL
        yield {
            "name": printable(node.name if node.kind.has_text else display(node.label)),
            "kind": "outside" if is_outside else "header" if node.is_header else "source",
            "selected": node in selected,
            "edges": [
                [numbers[edge.target], edge.include.line, printable(condition_of(edge))]
                for edge in node.edges
                if not edge.is_guess
            ],
            **({} if is_outside else measured.get(node.path, {})),
        }


def _finding(
    finding: Diagnostic, fixes: Mapping[Diagnostic, Fix], sources: Sources
) -> dict[str, object]:
    lines = _lines(sources, finding.path)
    first = max(finding.line - 1 - _CONTEXT_LINES, 0)
    excerpt = lines[first : finding.line + _CONTEXT_LINES]
    fix = fixes.get(finding)
    route = [f"{edge.source.name}:{edge.include.line}" for edge in finding.route]
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "line": finding.line,
        "columns": [finding.column - 1, finding.end_column - 1],
        "message": printable(finding.message),
        "first": first + 1,
        "source": [printable(display(line)[:_WIDEST_LINE]) for line in excerpt],
        "route": printable(" → ".join([*route, finding.header] if route else ())),
        "help": printable(finding.help),
        "safety": fix.safety if fix else "none",
        "fix": printable(fix.description) if fix else "",
        "reason": printable(hazard_text(fix.hazard)) if fix else "",
    }


@lru_cache(maxsize=1)  # findings come sorted by file
def _lines(sources: Sources, path: str) -> list[str]:
    try:
        return sources.text(path).removesuffix("\n").split("\n")
    except UnreadableError:
        return []
