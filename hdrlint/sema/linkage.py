"""The languages' rules of linkage, for declarations at namespace scope."""

from hdrlint.graph.model import Node
from hdrlint.project.languages import Language
from hdrlint.scanner.records import Declaration, Kind, Trait

_MAY_REPEAT = Trait.TEMPLATE | Trait.MERGEABLE | Trait.TYPEDEF
_READ_ONLY = Trait.CONSTANT | Trait.CONSTEXPR


def is_entity(declaration: Declaration) -> bool:
    """Whether it is a function or a variable."""
    return declaration.kind <= Kind.VARIABLE and bool(declaration.name)


def is_internal(declaration: Declaration) -> bool:
    return bool(declaration.traits & (Trait.STATIC | Trait.UNNAMED_NAMESPACE))


def is_constant(declaration: Declaration) -> bool:
    return declaration.kind is Kind.VARIABLE and bool(declaration.traits & _READ_ONLY)


def is_external_definition(declaration: Declaration, node: Node) -> bool:
    """Whether two source files that both hold this declaration fail to link."""
    traits = declaration.traits
    if not is_entity(declaration) or is_internal(declaration):
        return False
    if not traits & Trait.DEFINITION or traits & _MAY_REPEAT:
        return False
    if node.language is Language.C and "defined(__cplusplus)" not in declaration.condition:
        # Since C99, `inline` alone emits nothing, and `extern inline` emits the function.
        return not traits & Trait.INLINE or bool(traits & Trait.EXTERN)
    if traits & Trait.INLINE or (traits & Trait.CONSTEXPR and not traits & Trait.EXTERN):
        return False
    # A C++ constant is internal, unless it is declared `extern` or is a member.
    return not is_constant(declaration) or bool(traits & (Trait.EXTERN | Trait.QUALIFIED))
