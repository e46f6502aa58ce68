"""When a forward declaration could take the place of an include."""

from collections.abc import Sequence

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.facts import Facts
from hdrlint.analysis.needs import Need
from hdrlint.preprocessor.lexer import is_name, tokenize
from hdrlint.preprocessor.nodes import Edge
from hdrlint.project.project import Origin
from hdrlint.symbols.records import Declaration, Form, Kind, Trait

_NOT_DECLARABLE = Trait.TEMPLATE | Trait.NESTED | Trait.UNNAMED_NAMESPACE | Trait.GENERATED
_BEFORE_DECLARED_NAME = frozenset({"*", "&", "&&", "const", ">", ">>"})


def forward_declarations(file: AnalysedFile, edge: Edge) -> list[str]:
    """Return the lines that could replace an include, or none if the header itself is needed."""
    target, analysis = edge.target, file.analysis
    if target.origin is not Origin.OWN or not file.has_reliable_uses or edge.condition:
        return []
    if analysis.exports.kind(edge) or edge.include.line in file.facts.marks.kept:
        return []
    provided = analysis.exports.provided_by(target)
    needs = [need for need in file.facts.resolution.needs if need.providers & provided]
    classes = [_declarable(need, file) for need in needs]
    if not classes or None in classes or analysis.facts.effects[target]:
        return []
    if any(want.providers & provided for want in file.facts.wants.implied):
        return []
    found = [declaration for declaration in classes if declaration]
    homes = {node for need in needs for node, _ in need.entries}
    if any(_has_hidden_namespace(analysis.facts[home]) for home in homes):
        return []
    tokens = tokenize(analysis.project.sources.text(file.node.path))
    if _are_handled(tokens, {declaration.name for declaration in found}):
        return []
    return list(dict.fromkeys(map(_line, found)))


def _has_hidden_namespace(facts: Facts) -> bool:
    """Whether an inline namespace, or one that a macro may open, is part of a class's real name."""
    declarations, needs = facts.symbols.declarations, facts.resolution.needs
    bodies = (macro.body or "" for need in needs for _, macro in need.macros)
    return any(d.kind is Kind.NAMESPACE and d.traits & Trait.INLINE for d in declarations) or any(
        "namespace" in tokenize(body) for body in bodies
    )


def _are_handled(tokens: Sequence[str], classes: set[str]) -> bool:
    """Whether code does anything with a pointer or reference to a class, besides declaring it.

    `delete p`, `++p`, `a = b` and a conversion to a base all need the class without naming it.
    """
    declared = set()
    for start in (index for index, token in enumerate(tokens) if token in classes):
        after = range(start + 1, len(tokens))
        declared.add(next((n for n in after if tokens[n] not in _BEFORE_DECLARED_NAME), start))
    handles = {tokens[index] for index in declared if is_name(tokens[index])} - classes
    return any(token in handles and index not in declared for index, token in enumerate(tokens))


def _declarable(need: Need, file: AnalysedFile) -> Declaration | None:
    if need.use.form not in (Form.POINTER, Form.TAG_POINTER) or need.macros or need.use.owner:
        return None
    if need.symbol != need.use.name or need.symbol in file.facts.marks.never_declare:
        return None
    declarations = [entry[1] for entry in need.entries if entry[1].kind is not Kind.FORWARD]
    if len(declarations) != 1 or declarations[0].traits & _NOT_DECLARABLE:
        return None
    return declarations[0] if declarations[0].tag in ("class", "struct", "union") else None


def _line(declaration: Declaration) -> str:
    line = f"{declaration.tag} {declaration.name};"
    for namespace in reversed(declaration.scope.split("::") if declaration.scope else ()):
        line = f"namespace {namespace} {{ {line} }}"
    return line
