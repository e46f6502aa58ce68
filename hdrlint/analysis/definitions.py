"""A header's functions and variables, with the linkage that all their declarations give them.

A definition need not repeat what is already known:

    class Lock { inline void wait(); };
    void Lock::wait() {}  // inline all the same
"""

from collections.abc import Iterator

from msgspec.structs import replace

from hdrlint import stdlib
from hdrlint.analysis.analysis import AnalysedFile
from hdrlint.analysis.facts import Facts
from hdrlint.analysis.linkage import is_constant, is_entity, is_external_definition, is_internal
from hdrlint.analysis.needs import Need
from hdrlint.analysis.sharing import awaits_users_switch, is_opt_in, is_shared, shared_declarations
from hdrlint.analysis.signatures import TypeReader
from hdrlint.preprocessor.lexer import is_name
from hdrlint.project.languages import Language
from hdrlint.symbols import keywords
from hdrlint.symbols.keywords import looks_like_macro
from hdrlint.symbols.records import Declaration, Kind, Trait

_INHERITED = Trait.STATIC | Trait.INLINE | Trait.MERGEABLE | Trait.UNSURE | Trait.UNNAMED_NAMESPACE
_ALIKE_EVERYWHERE = Trait.INLINE | Trait.CONSTEXPR | Trait.TEMPLATE
_SPECIALISED_MEMBER = Trait.SPECIALISATION | Trait.QUALIFIED


def clashing_definitions(file: AnalysedFile) -> Iterator[Declaration]:
    """Yield what the linker would find twice if two source files included a header."""
    for written in shared_declarations(file):
        may_clash = is_constant(written) or is_external_definition(written, file.node)
        declaration = _settled(file.facts, written) if may_clash else None
        if (
            declaration
            and is_external_definition(declaration, file.node)
            and declaration.qualified_name != "main"
            and not (is_constant(declaration) and _may_be_only_for_cxx(file))
            and not awaits_users_switch(file, declaration.condition)
        ):
            yield declaration


def copied_definitions(file: AnalysedFile) -> Iterator[Declaration]:
    """Yield the unnamed namespaces, and the `static`s outside them whose copies do harm."""
    for declaration in shared_declarations(file):
        if declaration.kind is Kind.NAMESPACE:
            is_harmful = not declaration.name and not _holds_only_references(file, declaration)
        else:
            traits = declaration.traits
            is_plain = bool(traits & Trait.DEFINITION) and not traits & Trait.UNNAMED_NAMESPACE
            is_harmful = is_plain and _differs_by_file(file.facts, declaration)
        if is_harmful:
            yield declaration


def exposures(file: AnalysedFile) -> Iterator[Need]:
    """Yield, for each function that all source files share, its first use of such a copy."""
    facts, owners = file.analysis.facts, set()
    for need in file.facts.resolution.needs if is_shared(file) else ():
        if not need.use.owner or need.use.owner in owners or need.macros or not need.entries:
            continue
        is_local = all(_differs_by_file(facts[node], found) for node, found in need.entries)
        if is_local and not is_opt_in(file.node, need.use.condition):
            owners.add(need.use.owner)
            yield need


def _holds_only_references(file: AnalysedFile, namespace: Declaration) -> bool:
    """Match `namespace { auto &start = instance<Start>::value; }`, C++14's inline variable."""
    held = [
        declaration
        for declaration in file.symbols.declarations
        if declaration.traits & Trait.UNNAMED_NAMESPACE and declaration.scope == namespace.scope
        if declaration.name
    ]
    return bool(held) and all(map(_is_reference, held))


def _is_reference(declaration: Declaration) -> bool:
    return declaration.kind is Kind.VARIABLE and "& @" in declaration.signature


def _differs_by_file(facts: Facts, written: Declaration) -> bool:
    """Whether it matters that each source file has its own copy of what a declaration names."""
    if written.kind in (Kind.CLASS, Kind.FORWARD):
        return bool(written.traits & Trait.UNNAMED_NAMESPACE)
    is_function = written.kind is Kind.FUNCTION
    if not is_entity(written) or (is_function and written.traits & _ALIKE_EVERYWHERE):
        return False
    declaration = _settled(facts, written)
    if declaration is None or not is_internal(declaration):
        return False
    if is_function:
        return not declaration.traits & Trait.INLINE and "always_inline" not in written.signature
    is_fixed = is_constant(declaration) or _is_reference(declaration)
    return not is_fixed and not declaration.traits & Trait.TEMPLATE


def _settled(facts: Facts, declaration: Declaration) -> Declaration | None:
    """Return a declaration with all that is implied about it, or None if that is in doubt."""
    traits = declaration.traits | _earlier_traits(facts, declaration)
    if declaration.kind is Kind.VARIABLE:
        traits |= _traits_of_type(facts, declaration)
        if traits & (_SPECIALISED_MEMBER | Trait.INITIALISED) == _SPECIALISED_MEMBER:
            traits &= ~Trait.DEFINITION  # `template <> int Box<int>::count;` only declares
    elif "auto" in declaration.signature.partition("@")[2].partition(")")[0].split():
        traits |= Trait.TEMPLATE
    return None if traits & Trait.UNSURE else replace(declaration, traits=traits)


def _earlier_traits(facts: Facts, declaration: Declaration) -> int:
    """Overloads are not told apart: what makes any of them harmless counts for all."""
    others = [
        other
        for _, other in facts.lookup.visible(declaration.name)
        if other is not declaration and other.kind is declaration.kind
        if other.scope == declaration.scope and not other.traits & Trait.DEFINITION
    ]
    # An earlier `extern` gives a C++ constant external linkage.
    inherited = _INHERITED | Trait.EXTERN if declaration.kind is Kind.VARIABLE else _INHERITED
    traits = 0
    for other in others:
        traits |= other.traits & inherited
    if declaration.traits & Trait.QUALIFIED and not others:
        return _member_traits(facts, declaration)
    return traits | _friend_traits(facts, declaration)


def _member_traits(facts: Facts, declaration: Declaration) -> int:
    """Return what a class says of a member that is defined outside it."""
    owner = declaration.scope.rpartition("::")[2]
    name = "()" if declaration.name == owner else declaration.name
    classes = [entry[1] for entry in facts.lookup.visible(owner)]
    classes += [other for other in facts.symbols.declarations if other.name == owner]
    signatures = [c.members[name] for c in classes if c.members and name in c.members]
    if not signatures or any(c.traits & Trait.UNNAMED_NAMESPACE for c in classes):
        return Trait.UNSURE
    if declaration.traits & Trait.SPECIALISATION:
        return 0
    return Trait.INLINE if any(_may_say_inline(facts, text) for text in signatures) else 0


def _friend_traits(facts: Facts, declaration: Declaration) -> int:
    """Match `friend inline bool operator==(...);` in one of the file's classes."""
    is_inline = declaration.kind is Kind.FUNCTION and any(
        {"friend", "inline"} <= set(other.members.get(declaration.name, "").split())
        for other in facts.symbols.declarations
        if other.members
    )
    return Trait.INLINE if is_inline else 0


def _may_say_inline(facts: Facts, signature: str) -> bool:
    specifiers = keywords.CXX.specifiers
    return not signature or any(
        specifiers.get(word, 0) & _ALIKE_EVERYWHERE
        or (looks_like_macro(word) and "INLINE" in word.upper())
        or (looks_like_macro(word) and word == signature.split()[0] and not _is_known(facts, word))
        for word in signature.split()
    )


def _traits_of_type(facts: Facts, variable: Declaration) -> int:
    """A typedef can hide `const`, or that it is no variable at all: `handler_fn on_exit;`."""
    words = variable.signature.partition("@")[0].split()
    is_initialised = variable.traits & Trait.INITIALISED
    if "namespace" in words or (not is_initialised and _is_trailing_macro(variable, words)):
        return Trait.UNSURE
    parts = TypeReader(facts).read(variable.signature)
    outer = next(part for part in parts if not str(part).startswith("["))
    if not isinstance(outer, str):
        return Trait.UNSURE
    names = [word for word in words if is_name(word) and word not in keywords.CXX.keywords]
    if outer == "?" and len(names) == 1 and not _is_known(facts, names[0]):
        may_be_function = not is_initialised and not facts.node.has_cxx_syntax
        return Trait.UNSURE if may_be_function or looks_like_macro(names[0]) else 0
    return Trait.CONSTANT if outer == "const" else 0


def _is_trailing_macro(variable: Declaration, words: list[str]) -> bool:
    """Match `struct frame {...} PACKED;` and `END_DECLS`, where the macro is not in sight."""
    return looks_like_macro(variable.name) and keywords.CXX.types.isdisjoint(words)


def _is_known(facts: Facts, name: str) -> bool:
    return bool(facts.lookup.visible(name) or stdlib.lookup(name))


def _may_be_only_for_cxx(file: AnalysedFile) -> bool:
    """Whether a `.h` is taken for C only because nothing includes it."""
    node, files = file.node, file.analysis.graph.files.values()
    if node.language is not Language.C or node.includers:
        return False
    return {other.language for other in files if not other.is_header} != {Language.C}
