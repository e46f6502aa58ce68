"""When a forward declaration could take the place of an include."""

from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.needs import Need
from hdrlint.preprocessor.nodes import Edge
from hdrlint.project.project import Origin
from hdrlint.symbols.records import Declaration, Form, Kind, Trait

_NOT_DECLARABLE = Trait.TEMPLATE | Trait.NESTED | Trait.UNNAMED_NAMESPACE | Trait.GENERATED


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
    if not classes or None in classes or analysis.facts[target].effect:
        return []
    if any(want.providers & provided for want in file.facts.implied_wants):
        return []
    inline = any(d.traits & Trait.INLINE for d in analysis.facts[target].symbols.declarations
                 if d.kind is Kind.NAMESPACE)  # fmt: skip
    return [] if inline else list(dict.fromkeys(_line(d) for d in classes if d))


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
