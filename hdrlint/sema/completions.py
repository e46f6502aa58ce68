"""Declarations that add to a class from outside, and that code uses without naming them.

    // money.h                      // money_io.h
    struct Money { long cents; };   std::ostream &operator<<(std::ostream &, Money);

Whoever still reaches `Money` may be printing one, so money_io.h is tied to money.h.
"""

from collections.abc import Iterator

from hdrlint.scanner.records import Declaration, Kind, Symbols, Trait
from hdrlint.sema.implicit_uses import type_words

# Functions that other people's templates find by argument-dependent lookup.
_CUSTOMISATIONS = frozenset(
    {"swap", "begin", "end", "get", "hash_value", "make_error_code", "make_error_condition",
     "PrintTo", "to_json", "from_json", "serialize", "format_as", "tag_invoke", "qHash",
     "intrusive_ptr_add_ref", "intrusive_ptr_release"}
)  # fmt: skip


def is_shared_body(declaration: Declaration) -> bool:
    """Whether it defines a function that each caller must see the body of, and is no member."""
    return (
        declaration.kind is Kind.FUNCTION
        and bool(declaration.traits & (Trait.TEMPLATE | Trait.INLINE | Trait.CONSTEXPR))
        and declaration.traits & (Trait.DEFINITION | Trait.QUALIFIED) == Trait.DEFINITION
    )


def completions(symbols: Symbols) -> Iterator[tuple[str, frozenset[str]]]:
    """Yield the template and the types that each operator, specialisation or member body is for."""
    for declaration in symbols.declarations:
        name, owner = declaration.name, frozenset(declaration.scope.split("::")[-2:])
        if declaration.traits & Trait.SPECIALISATION:
            yield name, type_words(declaration.signature) | owner
        elif declaration.traits & Trait.QUALIFIED:
            if declaration.kind is not Kind.CLASS:
                yield "", owner
        elif declaration.kind is Kind.FUNCTION and (
            name in _CUSTOMISATIONS or (name.startswith("operator") and '"' not in name)
        ):
            yield "", type_words(declaration.signature.partition("@")[2])
