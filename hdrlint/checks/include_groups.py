"""The groups that includes fall into, and the lists in which they may be sorted."""

from hdrlint.analysis import AnalysedFile
from hdrlint.graph.model import Edge, Node
from hdrlint.headers.effects import describes_options, sets_feature_macro
from hdrlint.project.project import Origin


def group_of(header: Node, delimiter: str) -> str:
    """Return c, c++, library or project."""
    if header.system:
        return "c++" if header.system.family == "c++" else "c"
    if header.kind.has_text:
        return "project" if header.origin in (Origin.OWN, Origin.GENERATED) else "library"
    if header.name.startswith("sys/"):
        return "c"
    return "library" if delimiter == "<" or "/" in header.name else "project"


def own_include(file: AnalysedFile) -> list[Edge]:
    """Return the include of a source's own header, or else a leading one of the header it tests."""
    return file.own_headers[:1] or file.tested_header


def include_lists(file: AnalysedFile) -> list[list[Edge]]:
    """Split the includes at anything but blank lines, and around those that must stay put."""
    lists: list[list[Edge]] = [[]]
    for edge in file.includes:
        is_pinned = _is_pinned(file, edge)
        if is_pinned or not edge.include.follows_include:
            lists.append([])
        if not is_pinned:
            lists[-1].append(edge)
    return [edges for edges in lists if len(edges) > 1]


def _is_pinned(file: AnalysedFile, edge: Edge) -> bool:
    """Whether an include works through its place: `"config.h"`, `"pch.h"`, a fragment."""
    target = edge.target
    if target.system or edge in file.own_headers:
        return False
    style = file.analysis.style
    is_placed = style.is_prelude(target) or style.is_last(target)
    if is_placed or not edge.include.delimiter or not target.is_header:
        return True
    sets_up = describes_options(target) and edge is file.includes[0]
    is_fragment = target.kind.has_text and file.analysis.exports.is_fragment(target)
    return sets_up or is_fragment or sets_feature_macro(target.outline)
