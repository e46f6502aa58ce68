"""When a forward declaration could take the place of an include."""

from collections.abc import Sequence

from hdrlint.analysis import AnalysedFile
from hdrlint.graph.model import Edge
from hdrlint.preprocessor.lexer import is_name, tokenize
from hdrlint.project.project import Origin
from hdrlint.scanner.records import Declaration, Form, Kind, Trait
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.references import Reference

_NOT_DECLARABLE = Trait.TEMPLATE | Trait.NESTED | Trait.UNNAMED_NAMESPACE | Trait.GENERATED
_BEFORE_DECLARED_NAME = frozenset({"*", "&", "&&", "const", ">", ">>"})
_ELABORATING = frozenset({"const", "volatile", "class", "struct"})
_NEED_WHOLE_OPERAND = frozenset(
    {"static_cast", "dynamic_cast", "catch", "throw", "typeid", "sizeof", "alignof", "return"}
)


def forward_declarations(file: AnalysedFile, edge: Edge) -> list[str]:
    """Return the lines that could replace a used include, or none if it is needed whole."""
    target, analysis = edge.target, file.analysis
    if target.origin is not Origin.OWN or edge.condition:
        return []
    provided = analysis.exports.provided_by(target)
    references = [
        reference
        for reference in file.facts.resolution.references
        if reference.providers & provided
    ]
    classes = [_declarable(reference, file) for reference in references]
    if not classes or None in classes:
        return []
    if any(requirement.providers & provided for requirement in file.requirements.implied):
        return []
    found = [declaration for declaration in classes if declaration]
    providing = {node for reference in references for node, _ in reference.entries}
    if any(_has_hidden_namespace(analysis.facts[provider]) for provider in providing):
        return []
    tokens = tokenize(analysis.project.sources.text(file.node.path))
    names = {declaration.name for declaration in found}
    if _are_handled(tokens, names) or _are_operands(tokens, names):
        return []
    derived = {declaration.name for declaration in found if declaration.signature}
    if _has_derived_class(file) and _are_returned(tokens, derived):
        return []  # an override may return a derived class only if that is complete
    return list(dict.fromkeys(map(_line, found)))


def _has_hidden_namespace(facts: FileFacts) -> bool:
    """Whether an inline namespace, or one that a macro may open, is part of a class's real name."""
    declarations, references = facts.symbols.declarations, facts.resolution.references
    bodies = (macro.body or "" for reference in references for _, macro in reference.macros)
    return any(d.kind is Kind.NAMESPACE and d.traits & Trait.INLINE for d in declarations) or any(
        "namespace" in tokenize(body) for body in bodies
    )


def _are_handled(tokens: Sequence[str], classes: set[str]) -> bool:
    """Whether code does anything with a pointer or reference to a class, besides declaring it.

    `delete p`, `++p`, `a = b` and a conversion to a base all need the class without naming it.
    """
    declared = {_past_type(tokens, index) for index in _occurrences(tokens, classes)}
    handles = {tokens[index] for index in declared if is_name(tokens[index])} - classes
    return any(token in handles and index not in declared for index, token in enumerate(tokens))


def _are_operands(tokens: Sequence[str], classes: set[str]) -> bool:
    """Whether a cast, `catch` or the like names a class: `(T *)p` adjusts `p` only if it can."""
    for index in _occurrences(tokens, classes):
        before = [token for token in tokens[max(index - 4, 0) : index] if token not in _ELABORATING]
        keyword, bracket = ["", "", *before][-2:]
        if bracket in ("(", "<") and keyword in _NEED_WHOLE_OPERAND:
            return True
        if bracket == "(" and not is_name(keyword) and keyword != ")":
            return True
    return False


def _has_derived_class(file: AnalysedFile) -> bool:
    return any(d.kind is Kind.CLASS and d.signature for d in file.symbols.declarations)


def _are_returned(tokens: Sequence[str], classes: set[str]) -> bool:
    """Match `T *name(` and `-> T *`."""
    return any(
        tokens[index - 1] == "->" or "(" in tokens[_past_type(tokens, index) + 1 :][:1]
        for index in _occurrences(tokens, classes)
    )


def _occurrences(tokens: Sequence[str], names: set[str]) -> list[int]:
    return [index for index, token in enumerate(tokens) if token in names]


def _past_type(tokens: Sequence[str], start: int) -> int:
    """Return the index of what follows a class's name and the `*` or `&` after it."""
    after = range(start + 1, len(tokens))
    return next((index for index in after if tokens[index] not in _BEFORE_DECLARED_NAME), start)


def _declarable(reference: Reference, file: AnalysedFile) -> Declaration | None:
    if (
        reference.use.form not in (Form.POINTER, Form.TAG_POINTER)
        or reference.macros
        or reference.use.owner
    ):
        return None
    if reference.symbol != reference.use.name or reference.symbol in file.facts.iwyu.never_declare:
        return None
    declarations = [entry[1] for entry in reference.entries if entry[1].kind is not Kind.FORWARD]
    if len(declarations) != 1 or declarations[0].traits & _NOT_DECLARABLE:
        return None
    return declarations[0] if declarations[0].tag in ("class", "struct", "union") else None


def _line(declaration: Declaration) -> str:
    line = f"{declaration.tag} {declaration.name};"
    for namespace in reversed(declaration.scope.split("::") if declaration.scope else ()):
        line = f"namespace {namespace} {{ {line} }}"
    return line
