"""Sources that define what a header declares, out of its sight."""

import re
from collections.abc import Iterator

from msgspec import Struct

from hdrlint.analysis import AnalysedFile
from hdrlint.graph.model import Node
from hdrlint.project.conventions import TEST_PATH, public_folder
from hdrlint.project.project import Origin
from hdrlint.scanner.records import Declaration, Kind, Trait
from hdrlint.sema.linkage import is_constant, is_entity, is_external_definition, is_internal
from hdrlint.sema.signatures import TypeReader, differ, parameters_match

_DECORATION = re.compile(r"__attribute__|__declspec|asm|noexcept|\[ \[| = ")
_NOT_PLAIN = Trait.QUALIFIED | Trait.GENERATED | Trait.UNSURE | Trait.SPECIALISATION


class UnreachedHeader(Struct, frozen=True):
    header: Node
    definition: Declaration  # the first that it declares
    fits: bool  # whether the source is shown to compile with it, and to mean the same


def unreached_own_headers(file: AnalysedFile) -> Iterator[UnreachedHeader]:
    node, facts = file.node, file.analysis.facts
    if node.is_header or node.includers or not file.has_reliable_uses or _is_blind(file):
        return
    unchecked = {
        d.name: d
        for d in reversed(file.symbols.declarations)
        if is_external_definition(d, node) and not (d.traits & _NOT_PLAIN or d.condition)
        if d.name != "main" and all(other is node for other, _ in file.facts.lookup.visible(d.name))
        if not file.facts.macros[d.name]
    }
    declarers = facts.words.load_declaring(unchecked.keys()) if unchecked else 0
    by_header: dict[Node, Declaration] = {}
    for definition in sorted(unchecked.values(), key=lambda d: d.position) if declarers else ():
        headers = {
            header
            for header, declaration in facts.index.entries.get(definition.name, ())
            if header.bit & declarers and _declares(file, header, declaration, definition)
        }
        if len(headers) == 1 and _is_implemented_by(header := headers.pop(), file, definition):
            by_header.setdefault(header, definition)
    for header, definition in by_header.items():
        yield UnreachedHeader(header, definition, _fits(file, header))


def _is_blind(file: AnalysedFile) -> bool:
    """Whether a header that is not found may be the project's, and so lead to any other."""
    unknown = file.analysis.graph.nodes(file.facts.reach & file.analysis.facts.opaque)
    return any(
        edge.include.delimiter != "<" for n in unknown if not n.system for edge in n.includers[:1]
    )


def _declares(file: AnalysedFile, header: Node, one: Declaration, definition: Declaration) -> bool:
    if (one.kind, one.scope) != (definition.kind, definition.scope):
        return False
    if one.traits & Trait.DEFINITION or is_internal(one):
        return False
    expected = TypeReader(file.analysis.facts[header]).read(one.signature)
    actual = TypeReader(file.facts).read(definition.signature)
    return (
        not file.node.has_cxx_syntax
        or not differ(expected, actual)
        or (parameters_match(expected, actual))
    )


def _is_implemented_by(header: Node, file: AnalysedFile, definition: Declaration) -> bool:
    """Whether a definition is the header's own, and no mock or another program's namesake."""
    node, analysis = file.node, file.analysis
    if (
        header.origin is not Origin.OWN
        or analysis.exports.is_fragment(header)
        or header.platform not in ("", node.platform)
        or (header.has_cxx_syntax and not node.has_cxx_syntax)
    ):
        return False
    if header.folder == node.folder and header.stem == node.stem:
        return True
    is_near = header.folder == node.folder or public_folder(header.local_name)
    # A source that does without the prelude has its reasons.
    if not is_near or TEST_PATH.search(node.local_name) or analysis.style.is_prelude(header):
        return False
    sources = [other for other in analysis.graph.files.values() if not other.is_header]
    return not any(
        declaration.name == definition.name and is_external_definition(declaration, other)
        for other in analysis.facts.words.mentioning({definition.name}, sources)
        for declaration in (analysis.index.peek(other).declarations if other is not node else ())
    )


def _fits(file: AnalysedFile, header: Node) -> bool:
    """Whether all that a header brings compiles alone, and agrees with the source's own names."""
    facts, words = file.analysis.facts, set(file.symbols.words.split())
    own = {declaration.name: declaration for declaration in file.symbols.declarations}
    for node in facts.graph.nodes(facts.graph.reach.maybe(header) & ~file.facts.reach):
        if node.is_opaque or (node.kind.has_text and facts[node].unmet - facts[node].tested_macros):
            return False
        if not words.isdisjoint(node.outline.definitions):
            return False
        for theirs in facts[node].symbols.declarations:
            if theirs.name in file.facts.declared and not (
                theirs.name in own and _agree(file, own[theirs.name], node, theirs)
            ):
                return False
    return True


def _agree(file: AnalysedFile, ours: Declaration, header: Node, theirs: Declaration) -> bool:
    """Whether a header's declaration adds nothing to the source's: no linkage and no attribute."""
    if ours.kind is theirs.kind and ours.kind in (Kind.NAMESPACE, Kind.FORWARD):
        return True
    if not (is_entity(ours) and is_entity(theirs)) or is_internal(ours) or is_constant(ours):
        return False
    linkage = Trait.INLINE | Trait.UNSURE | (Trait.C_LINKAGE if file.node.has_cxx_syntax else 0)
    expected = TypeReader(file.analysis.facts[header]).read(theirs.signature)
    return not (
        (ours.traits ^ theirs.traits) & linkage
        or theirs.traits & Trait.DEFINITION
        or _DECORATION.search(f"{ours.signature} {theirs.signature}")
        or differ(expected, TypeReader(file.facts).read(ours.signature))
    )
