"""Whether a guard would change a header that has none.

    #include "app.h"      // reads globals.h, to declare
    #define EXTERN
    #include "globals.h"  // and again, to define

A second reading gives what the first gave, and so a guard changes nothing, unless a macro that the
header spells is set in between, or one reading is inside braces. That is asked of every file that
reaches the header twice, by any route. Nothing includes the template of a generated header, so
there only its name and its text can tell.
"""

import re
from collections.abc import Iterator, Set
from enum import IntEnum

from hdrlint.analysis import AnalysedFile, per_file
from hdrlint.graph.model import Edge, Node
from hdrlint.graph.reach import includers_of
from hdrlint.preprocessor.conditions import excludes, implies
from hdrlint.preprocessor.lexer import tokenize
from hdrlint.project.conventions import TEMPLATE_MARK

_PLACEHOLDER = re.compile(r"^\s*#\s*(?:cmakedefine|mesondefine)|^\s*@\w+@\s*$", re.MULTILINE)


class Rereading(IntEnum):
    NO_EFFECT = 0  # shown
    POSSIBLE = 1
    INTENDED = 2


@per_file
def rereading(file: AnalysedFile) -> Rereading:
    node, text = file.node, file.analysis.project.sources.text(file.node.path)
    tokens = tokenize(text)
    if _is_template(file, text) or _is_half_of_pair(file, tokens):
        return Rereading.INTENDED
    if any(edge.source is node for edge in node.includers):
        return Rereading.INTENDED
    is_unbalanced = tokens.count("{") != tokens.count("}")
    has_modes = node.outline.undefs or any(span.condition for span in node.outline.code_spans)
    if is_unbalanced or (has_modes and not node.includers):
        return max([Rereading.POSSIBLE, *_second_readings(file, set(tokens))])
    return max(_second_readings(file, set(tokens)), default=Rereading.NO_EFFECT)


def _is_template(file: AnalysedFile, text: str) -> bool:
    node, graph = file.node, file.analysis.graph
    if any(not edge.is_guess for edge in node.includers):
        return False
    product = TEMPLATE_MARK.sub("", node.basename)
    if product != node.basename:
        headers = graph.nodes(graph.mask_where(_is_included))
        if graph.project.builds(node.basename) or any(h.basename == product for h in headers):
            return True
    return bool(_PLACEHOLDER.search(text))


def _is_included(node: Node) -> bool:
    return bool(node.includers)


def _is_half_of_pair(file: AnalysedFile, tokens: list[str]) -> bool:
    """Whether a header opens or closes what another closes or opens: a block, a pragma's state."""
    pragmas = " ".join([*(pragma.text for pragma in file.outline.pragmas), *file.symbols.pragmas])
    is_one_sided = ("{" in tokens) != ("}" in tokens)
    return is_one_sided or ("push" in pragmas) != ("pop" in pragmas)


def _second_readings(file: AnalysedFile, words: Set[str]) -> Iterator[Rereading]:
    """Yield what each file that may read a header twice makes of the second reading."""
    header, graph = file.node, file.analysis.graph
    maybe, readers = graph.reach.maybe, includers_of([header])[1:]
    setters: dict[Node, list[int]] = {}

    def settings(node: Node) -> list[int]:
        """Return where a file sets a macro that the header spells."""
        if node not in setters:
            setters[node] = [m.position for m in node.outline.macros if m.name in words]
        return setters[node]

    for reader in readers:
        routes = [edge for edge in reader.edges if maybe(edge.target) & header.bit]
        if not _may_take_two(routes):
            continue
        start, end = routes[0].include.position, routes[-1].include.position
        enclosed = file.analysis.index.peek(reader).enclosed_includes
        if any(start < at < end for at in settings(reader)) or any(
            edge.include.position in enclosed for edge in routes
        ):
            yield Rereading.INTENDED
        if file.facts.flipped_macros:
            yield Rereading.INTENDED
        if _switches_itself(header):
            yield Rereading.POSSIBLE
        first = maybe(routes[0].target)
        later = (edge for edge in reader.edges if start < edge.include.position <= end)
        for node in graph.nodes((first | graph.reach.maybe_through(later)) & ~maybe(header)):
            if settings(node) and (
                not node.bit & first or _sets_after(node, header, settings(node))
            ):
                yield Rereading.INTENDED if maybe(node) & header.bit else Rereading.POSSIBLE


def _may_take_two(routes: list[Edge]) -> bool:
    return any(
        edge.include is not routes[0].include and not excludes(edge.condition, routes[0].condition)
        for edge in routes[1:]
    )


def _sets_after(node: Node, header: Node, settings: list[int]) -> bool:
    """Whether a file on the first route changes a macro once the header has been read."""
    read = [edge.include.position for edge in node.edges if edge.target is header]
    is_taken_back = any(macro.position in settings for macro in node.outline.undefs)
    return is_taken_back or (bool(read) and max(settings) > min(read))


def _switches_itself(header: Node) -> bool:
    """Whether a header has code under a macro that it defines further down."""
    outline = header.outline
    return any(
        macro.position > branch.position and implies(span.condition, (f"defined({name})",))
        for branch in outline.branches
        for name in tokenize(branch.test)
        for macro in outline.definitions.get(name, ())
        for span in outline.code_spans
    )
