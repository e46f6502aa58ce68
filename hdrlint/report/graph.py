"""A view of the include graph: as a tree, in DOT, in Mermaid and as JSON."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator

import msgspec

from hdrlint.explain.views import Link, View
from hdrlint.report.model import Span, one_line

_VERSION = 1
_CYCLE_COLOUR = "#d1242f"
_TREE_STYLES = {"source": "bold", "folder": "bold blue", "system": "dim", "opaque": "dim"}
_DOT_STYLES = {
    "source": 'fillcolor="#ddf4ff"',
    "header": 'fillcolor="#f6f8fa"',
    "folder": 'shape=folder, style=filled, fillcolor="#fff8c5"',
    "system": "shape=plaintext, style=solid",
    "opaque": 'style="rounded,dashed"',
}


def tree(view: View) -> Iterator[Span]:
    """Draw each file's branch once, where it is nearest to its root; elsewhere it ends in `...`."""
    children: dict[str, list[tuple[str, Link]]] = defaultdict(list)
    for link in view.links:
        near, far = (link.target, link.source) if view.is_reversed else (link.source, link.target)
        children[near].append((far, link))
    opens_at: dict[str, Link | None] = dict.fromkeys(view.roots)
    for root in view.roots:
        nearest_first = [root]
        for name in nearest_first:
            for far, link in children[name]:
                if far not in opens_at:
                    opens_at[far] = link
                    nearest_first.append(far)
    pending: list[tuple[str, str, str, Link | None]] = [("", "", r, None) for r in view.roots[::-1]]
    while pending:
        indent, twig, name, way = pending.pop()
        is_open = opens_at[name] is way
        yield indent + twig, "dim"
        yield one_line(name), _TREE_STYLES.get(view.kinds[name], "")
        yield " ..." if children[name] and not is_open else "", "dim"
        yield from _remarks(way) if way else ()
        yield "\n", ""
        indent += {"": "", "├── ": "│   ", "└── ": "    "}[twig]
        for number, (far, link) in enumerate(reversed(children[name]) if is_open else ()):
            pending.append((indent, "├── " if number else "└── ", far, link))


def _remarks(link: Link) -> Iterator[Span]:
    if link.count > 1:
        yield f"  ({link.count:,} includes)", "dim"
    if link.condition:
        yield f"  if {link.condition}", "yellow"
    if link.in_cycle:
        yield "  [cycle]", "bold red"


def dot(view: View) -> Iterator[Span]:
    ids = _identifiers(view)
    yield "digraph includes {\n  rankdir=LR;\n", ""
    yield '  node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11];\n', ""
    yield '  edge [color="#6e7781", fontname="Helvetica", fontsize=9];\n', ""
    for name, kind in view.kinds.items():
        yield f"  {ids[name]} [label={_dot_string(name)}, {_DOT_STYLES[kind]}];\n", ""
    for link in view.links:
        styles = [f'color="{_CYCLE_COLOUR}", penwidth=2'] * link.in_cycle
        styles += [f"style=dashed, tooltip={_dot_string(link.condition)}"] * bool(link.condition)
        styles += [f"label={link.count}"] * (link.count > 1)
        attributes = f" [{', '.join(styles)}]" if styles else ""
        yield f"  {ids[link.source]} -> {ids[link.target]}{attributes};\n", ""
    yield "}\n", ""


def mermaid(view: View) -> Iterator[Span]:
    ids = _identifiers(view)
    yield "flowchart LR\n", ""
    for name in view.kinds:
        text = re.sub(r"[^\w ./+-]|(?<![^\W_])_|_(?![^\W_])", lambda m: f"#{ord(m[0])};", name)
        yield f'  {ids[name]}["{text}"]\n', ""
    for link in view.links:
        arrow = ("-.->" if link.condition else "-->") + f"|{link.count}|" * (link.count > 1)
        yield f"  {ids[link.source]} {arrow} {ids[link.target]}\n", ""
    if cyclic := [str(number) for number, link in enumerate(view.links) if link.in_cycle]:
        yield f"  linkStyle {','.join(cyclic)} stroke:{_CYCLE_COLOUR},stroke-width:2px\n", ""


def as_json(view: View) -> Iterator[Span]:
    nodes = [{"name": name, "kind": kind} for name, kind in view.kinds.items()]
    edges = msgspec.to_builtins(view.links)
    yield json.dumps({"version": _VERSION, "nodes": nodes, "edges": edges}) + "\n", ""


def _identifiers(view: View) -> dict[str, str]:
    return {name: f"n{number}" for number, name in enumerate(view.kinds)}


def _dot_string(text: str) -> str:
    """Quote a label. Graphviz reads both backslash escapes and HTML entities in one."""
    escaped = one_line(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}"'
