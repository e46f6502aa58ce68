"""Turning a plan into the new contents of files."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby

from hdrlint.analysis import Analysis
from hdrlint.checks.include_groups import group_of
from hdrlint.engine.suppressions import listed_names
from hdrlint.fix.plan.planner import Plan
from hdrlint.fix.write.arrangement import Arrangement
from hdrlint.fix.write.declarations import write_declarations
from hdrlint.fix.write.document import Document
from hdrlint.fix.write.guards import GuardWriter
from hdrlint.graph.model import Edge, Node
from hdrlint.impact.edits import (
    ForwardDeclaration,
    RemoveInclude,
    RemoveSuppression,
    RespellInclude,
    SetGuard,
    SortIncludes,
)
from hdrlint.preprocessor.records import Branch

_FOR_A_TOOL = re.compile("NOLINT|IWYU pragma|hdrlint:")


class _Documents(dict[Node, Document]):
    def __init__(self, analysis: Analysis) -> None:
        self._sources = analysis.project.sources

    def __missing__(self, node: Node) -> Document:
        self[node] = Document(self._sources.bytes(node.path))
        return self[node]


def render(plan: Plan) -> dict[str, bytes]:
    """Return the new bytes of each file that changes."""
    return _render(plan, Arrangement(plan), plan.removals)


def render_in_stages(plan: Plan) -> list[dict[str, bytes]]:
    """Return the files with only the new includes, and then as they end up."""
    arrangement = Arrangement(plan)
    final = _render(plan, arrangement, plan.removals)
    first = _render(plan, arrangement, {}) if plan.removals else {}
    return [{path: first[path] for path in first.keys() & final.keys()}, final]


def _render(
    plan: Plan, arrangement: Arrangement, removals: Mapping[Edge, RemoveInclude]
) -> dict[str, bytes]:
    analysis = plan.analysis
    documents = _Documents(analysis)
    reshaped = arrangement.rows.keys() | {edge.source for edge in plan.removals}
    guards = GuardWriter(analysis.guards, analysis.project.sources)
    for intent in plan.rewrites:
        if isinstance(intent, SetGuard):
            guards.write(intent, documents[intent.file])
        elif isinstance(intent, RespellInclude):
            _respell(intent, documents[intent.edge.source])
        elif isinstance(intent, RemoveSuppression):
            _unsuppress(intent, documents[intent.file])
        elif isinstance(intent, SortIncludes) and intent.file not in reshaped:
            _sort(intent, documents[intent.file])  # otherwise the next round sorts the new list
    for node, rows in arrangement.rows.items():
        rows.write(documents[node])
    declarations: dict[Node, list[ForwardDeclaration]] = defaultdict(list)
    for edge, removal in removals.items():
        _remove(edge, documents[edge.source])
        declarations[edge.source] += removal.declarations
    for node, new in declarations.items():
        if new:
            write_declarations(analysis.file(node), new, documents[node])
        _drop_empty_groups(node.outline.branches, documents[node])
    contents = {node.path: document.render() for node, document in documents.items()}
    sources = analysis.project.sources
    return {path: data for path, data in sorted(contents.items()) if data != sources.bytes(path)}


def _remove(edge: Edge, document: Document) -> None:
    include = edge.include
    lines = range(include.line, include.last_line + 1)
    comment_end = re.match(r"(.*?\*/)\s*(?:#|%:)", document[include.line])
    if comment_end and "/*" not in comment_end[1]:  # it closes a comment from the lines above
        document[include.line] = comment_end[1]
        lines = lines[1:]
    document.delete(lines)


def _drop_empty_groups(branches: Sequence[Branch], document: Document) -> None:
    groups = groupby(sorted(branches, key=lambda branch: -branch.group), lambda b: b.group)
    for group in (list(members) for _, members in groups):  # inner ones first
        while group and _is_last(group[-1], document):
            branch = group.pop()
            if not document.is_empty(range(branch.body_line, branch.end_line)):
                break
            is_first = document[branch.line].lstrip("# \t").startswith("if")
            document.delete(
                range(branch.line, branch.endif_line + 1 if is_first else branch.end_line)
            )


def _is_last(branch: Branch, document: Document) -> bool:
    """Whether only `#endif` is left below a branch."""
    below = range(branch.end_line, branch.endif_line)
    return not below or document.is_empty(below)


def _respell(intent: RespellInclude, document: Document) -> None:
    include = intent.edge.include
    for line in range(include.line, include.last_line + 1):
        document[line] = document[line].replace(include.spelling, intent.spelling, 1)


def _sort(intent: SortIncludes, document: Document) -> None:
    first = min(edge.include.line for edge in intent.order)
    last = max(edge.include.last_line for edge in intent.order)
    was_grouped = any(document.is_blank(line) for line in range(first, last))
    lines: list[str] = []
    for before, edge in zip([None, *intent.order], intent.order, strict=False):
        if before and was_grouped and _group(before, intent) != _group(edge, intent):
            lines.append("")
        lines += [document[n] for n in range(edge.include.line, edge.include.last_line + 1)]
    document.delete(range(first, last + 1))
    document.insert(last + 1, lines)


def _group(edge: Edge, intent: SortIncludes) -> str:
    return "own" if edge in intent.own else group_of(edge.target, edge.include.delimiter)


def _unsuppress(intent: RemoveSuppression, document: Document) -> None:
    note = intent.annotation
    text = document[note.line]
    match = re.search(rf"hdrlint:\s*{note.verb}\s*\[\s*({re.escape(note.argument)})\s*\]", text)
    if match is None:  # it runs over several lines
        return
    if kept := [name for name in listed_names(note) if name not in intent.rules]:
        document[note.line] = text[: match.start(1)] + ", ".join(kept) + text[match.end(1) :]
        return
    document[note.line] = _without_suppression(text[: match.start()], text[match.end() :])
    if document.is_blank(note.line):
        document.delete([note.line])


def _without_suppression(before: str, after: str) -> str:
    """Join a line up. The comment goes too, if all that is left of it is the reason."""
    opening = before.rstrip(" \t")
    if opening.endswith("//") and not _FOR_A_TOOL.search(after):
        code = opening.rstrip("/")
        closes_comment = code.endswith("*") and opening.endswith("///")
        return f"{code}/" if closes_comment else code.rstrip(" \t")
    reason, closing, rest = after.partition("*/")
    slash = opening.rstrip("*")
    if slash != opening and slash.endswith("/") and closing and not _FOR_A_TOOL.search(reason):
        return slash[:-1].rstrip(" \t") + rest
    return before.removesuffix(" ") + after
