"""Include lines: where each leads, and what `why` and `cost` say of it."""

import re
from collections.abc import Iterator, Sequence

from lsprotocol import types

from hdrlint.explain.dominance import Dominance, closure
from hdrlint.explain.routes import Usage, arrival_of
from hdrlint.explain.translation_units import visits_of
from hdrlint.explain.typical import dialect_of
from hdrlint.graph.model import Edge
from hdrlint.project.source import display
from hdrlint.report.cost import size_text
from hdrlint.report.model import one_line
from hdrlint.report.reasons import verdict_text
from hdrlint.sema.references import Strength
from hdrlint.server.editor import Editor
from hdrlint.server.projects import Checked

_MOST_NAMES = 12
_CODE_OR_PUNCTUATION = re.compile(r"(`[^`]+`)|[\\`*_<>\[\]&~$]")


def links(checked: Checked, editor: Editor) -> list[types.DocumentLink]:
    return [
        types.DocumentLink(place, editor.uri(edge.target.path))
        for edge in _includes(checked)
        if edge.target.kind.has_text and (place := _place_of_name(edge, checked, editor))
    ]


def hover(checked: Checked, line: int, editor: Editor) -> types.Hover | None:
    edge = next((edge for edge in _includes(checked) if edge.include.line == line + 1), None)
    if edge is None:
        return None
    text = "\n\n".join(map(one_line, _paragraphs(edge, checked)))
    formats = editor.can("text_document.hover.content_format")
    if isinstance(formats, Sequence) and types.MarkupKind.Markdown not in formats:
        contents = types.MarkupContent(types.MarkupKind.PlainText, text)
    else:
        contents = types.MarkupContent(types.MarkupKind.Markdown, _escaped(text))
    return types.Hover(contents, _place_of_name(edge, checked, editor))


def _includes(checked: Checked) -> list[Edge]:
    node = checked.node
    return checked.result.session.analysis.file(node).includes if node else []


def _place_of_name(edge: Edge, checked: Checked, editor: Editor) -> types.Range | None:
    line, name = edge.include.line - 1, display(edge.include.spelling)
    text = checked.document.lines[line]
    start = text.find(name)
    return editor.range(line, text, start, start + len(name)) if start >= 0 else None


def _paragraphs(edge: Edge, checked: Checked) -> Iterator[str]:
    file = checked.result.session.analysis.file(edge.source)
    arrival = arrival_of(file, edge.target)
    repeats = [each for each in file.includes if each.target is edge.target]
    label, reason = verdict_text(arrival.verdicts[repeats.index(edge)])
    yield f"`{display(edge.target.label)}` is {label}: {reason}."
    if arrival.uses:
        yield f"Uses {_names(arrival.uses)}."
    yield from _cost(edge, checked)


def _names(uses: Sequence[Usage]) -> str:
    names = [
        f"`{display(use.symbol)}`"
        + ("" if use.strength is Strength.SPELLED else f" ({use.strength.name.lower()})")
        for use in uses[:_MOST_NAMES]
    ]
    rest = len(uses) - len(names)
    return ", ".join(names) + (f" and {rest:,} more" if rest else "")


def _cost(edge: Edge, checked: Checked) -> Iterator[str]:
    """Say nothing of a header whose size is not known."""
    session, node, line = checked.result.session, edge.source, edge.include.line
    reached = session.graph.nodes(session.graph.reach.maybe(node))
    files = [node, *(header for header in reached if header.kind.has_text)]
    root = visits_of(session.project, files, dialect_of(session.project, node))[node]
    if entered := dict(root.includes).get(line):
        size = sum(visit.size for visit in closure(entered))
        entries = Dominance(root).sole_entries()
        alone = sum(saving for place, saving in entries if place == (node.path, line))
        yield f"It brings about {size_text(size)} of code, {size_text(alone)} by this line alone."


def _escaped(text: str) -> str:
    """Keep Markdown from reading anything into names, but for the code spans."""
    return _CODE_OR_PUNCTUATION.sub(lambda match: match[1] or f"\\{match[0]}", text)
