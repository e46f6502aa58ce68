"""Includes that a header has only for the bodies of a few functions, which a person could move."""

from msgspec import Struct

from hdrlint.analysis import AnalysedFile
from hdrlint.checks.forwarding.light import last_word, light_view
from hdrlint.graph.model import Edge, Node
from hdrlint.project.project import Origin
from hdrlint.scanner.records import Trait
from hdrlint.sema.references import Reference

_MOST_FUNCTIONS = 3


class InlineCode(Struct, frozen=True):
    edge: Edge
    functions: list[str]
    source: Node | None  # the header's own


def inline_code(file: AnalysedFile, edge: Edge) -> InlineCode | None:
    if not (file.is_whole_header and file.node.has_cxx_syntax) or edge.condition:
        return None
    provided = file.analysis.exports.provided_by(edge.target)
    used = [each for each in file.facts.resolution.references if each.providers & provided]
    names = {last_word(each.symbol) for each in used}
    declarable = {last_word(each.symbol) for each in used if _is_declarable(each)}
    functions = light_view(file).bodies.movable_users(names, declarable) if used else []
    if not 0 < len(functions) <= _MOST_FUNCTIONS:
        return None
    sources = (each.source for each in file.node.includers if not each.source.is_header)
    return InlineCode(edge, functions, next((s for s in sources if s.stem == file.node.stem), None))


def _is_declarable(reference: Reference) -> bool:
    if reference.stdlib_name:
        return bool(reference.stdlib_name.forward)
    return not reference.macros and any(
        each.tag and not each.traits & (Trait.TEMPLATE | Trait.ENUM) and node.origin is Origin.OWN
        for node, each in reference.entries
    )
