"""What could stand in for an include of which a header needs only declarations.

A header of declarations comes first, since its owner keeps it in step. A class is declared by hand
only if it is the project's own, and if its name and keyword are all there is to say.
"""

from collections.abc import Iterator, Set

from hdrlint import stdlib
from hdrlint.analysis import AnalysedFile, Analysis, per_project
from hdrlint.checks.forwarding.light import STREAM_DECLARATIONS, last_word, light_view, tokens_of
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.impact.edits import AddInclude, ForwardDeclaration, RemoveInclude
from hdrlint.preprocessor.conditions import ALWAYS
from hdrlint.preprocessor.lexer import tokenize
from hdrlint.project import conventions
from hdrlint.project.project import Origin
from hdrlint.scanner.keywords import CXX
from hdrlint.scanner.records import Declaration, Kind, Trait
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.references import Strength

_NOT_DECLARABLE = Trait.TEMPLATE | Trait.UNNAMED_NAMESPACE | Trait.GENERATED | Trait.QUALIFIED


def own_substitution(file: AnalysedFile, edge: Edge) -> RemoveInclude | None:
    return substitution(file, edge) if edge.target.origin is Origin.OWN else None


def substitution(file: AnalysedFile, edge: Edge) -> RemoveInclude | None:
    """Return the edit that replaces a used include, or None if more than declarations is needed."""
    analysis = file.analysis
    if edge.condition or analysis.graph.reach.is_in_loop(file.node):
        return None
    provided, light = analysis.exports.provided_by(edge.target), light_view(file)
    used = [r for r in file.facts.resolution.references if r.providers & provided]
    names = {last_word(reference.use.name) for reference in used}
    if not names or not names <= light.spared.keys():
        return None
    first = min(map(light.first_use, names))
    header = _header_of_declarations(file, edge, names)
    lost = provided & ~(analysis.graph.reach.maybe(header) if header else 0)
    others = mask_of(e.target for e in file.includes if e is not edge and not e.condition)
    if any(each.providers & lost and not each.providers & others for each in light.requirements):
        return None
    if header:
        addition = AddInclude(file.node, header, first, (ALWAYS,))
        return RemoveInclude(edge, None if header.bit & others else addition, is_for_size=True)
    declarations = [_by_hand(file, name) for name in sorted(names) if not light.declares(name)]
    found = [declaration for declaration in declarations if declaration]
    if len(found) < len(declarations):
        return None
    return RemoveInclude(edge, declarations=found, is_for_size=True)


def _header_of_declarations(file: AnalysedFile, edge: Edge, names: Set[str]) -> Node | None:
    analysis, light = file.analysis, light_view(file)
    if edge.target.system:
        is_stream = edge.target.name != STREAM_DECLARATIONS
        return analysis.graph.header(STREAM_DECLARATIONS) if is_stream else None
    reach = analysis.graph.reach
    candidates = analysis.facts.words.load_declaring(names, _forward_headers(analysis))
    for name in names:
        candidates &= light.declarers(name)
    lighter = (
        node
        for node in analysis.graph.nodes(candidates)
        if not reach.maybe(node) & (edge.target.bit | file.node.bit)
    )
    return min(lighter, key=lambda n: (not n.bit & file.facts.reach, n.name), default=None)


@per_project
def _forward_headers(analysis: Analysis) -> Mask:
    files = analysis.graph.files.values()
    return mask_of(n for n in files if n.is_header and conventions.FORWARD_HEADER.search(n.name))


def _by_hand(file: AnalysedFile, name: str) -> ForwardDeclaration | None:
    light = light_view(file)
    bodies = [entry for entry in light.spared[name][0].entries if entry[1].kind is not Kind.FORWARD]
    if len(bodies) != 1 or not file.facts.iwyu.never_declare.isdisjoint(
        (name, bodies[0][1].qualified_name)
    ):
        return None
    (node, body), analysis = bodies[0], file.analysis
    if node.origin is not Origin.OWN or not body.tag or body.condition:
        return None
    if body.traits & _NOT_DECLARABLE or has_hidden_namespace(analysis.facts[node]):
        return None
    text = f"{body.tag} {name};"
    if body.tag == "enum":
        text = next(_opaque_enums(analysis.file(node), body, _in_use_on_top(file)), "")
    is_legal = text and (body.tag != "enum" or file.node.has_cxx_syntax)
    return ForwardDeclaration(name, body.scope, text, light.first_use(name)) if is_legal else None


def has_hidden_namespace(facts: FileFacts) -> bool:
    """Whether an inline namespace, or one that a macro may open, is part of a class's real name."""
    namespaces = (each for each in facts.symbols.declarations if each.kind is Kind.NAMESPACE)
    references, unknown = facts.resolution.references, facts.resolution.unresolved
    bodies = (macro.body or "" for reference in references for _, macro in reference.macros)
    return (
        any(each.traits & (Trait.INLINE | Trait.GENERATED) for each in namespaces)
        or any("namespace" in tokenize(body) for body in bodies)
        or any(conventions.OPENS_NAMESPACE.search(use.name) for use in unknown)
    )


def _in_use_on_top(file: AnalysedFile) -> set[str]:
    """Return the standard headers that stand above all of a file's code, and will stay there."""
    spelled = (r for r in file.facts.resolution.references if r.strength is Strength.SPELLED)
    wanted = {r.stdlib_name.providers[0] for r in spelled if r.stdlib_name and not r.use.condition}
    edges = (e for e in file.includes if e.include.line < file.outline.code_line)
    systems = filter(None, (edge.target.system for edge in edges if not edge.condition))
    twins = ({system.name, system.twin} for system in systems)
    return {name for names in twins if names & wanted for name in names}


def _opaque_enums(file: AnalysedFile, enum: Declaration, at_hand: Set[str]) -> Iterator[str]:
    """Yield the declaration of an enum whose type is fixed, if what names that type is at hand."""
    tokens = tokens_of(file)
    heads = [
        tokens[index : tokens.index("{", index)]
        for index, token in enumerate(tokens)
        if token == "enum" and enum.name in tokens[index + 1 : index + 3] and "{" in tokens[index:]
    ]
    for head in heads if len(heads) == 1 else ():
        end = head.index(enum.name) + 1
        front, (colon, *words) = head[:end], head[end:] or [""]
        known = stdlib.lookup("".join(words))
        if front[1:-1] not in ([], ["class"], ["struct"]) or colon not in ("", ":"):
            continue
        if words and CXX.types.issuperset(words):
            yield f"{' '.join(head)};"
        elif known and known.providers[0] in at_hand:
            yield f"{' '.join(front)} : {''.join(words)};"
        elif not colon and len(front) > 2:
            yield f"{' '.join(front)};"
