"""A header's functions and variables, with the linkage that all their declarations give them.

A definition need not repeat what is already known:

    class Lock { inline void wait(); };
    void Lock::wait() {}  // inline all the same
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from hdrlint import stdlib
from hdrlint.analysis import AnalysedFile
from hdrlint.checks.sharing import awaits_users_switch, is_opt_in, is_shared, shared_declarations
from hdrlint.preprocessor.lexer import is_name
from hdrlint.project.conventions import TEST_PATH
from hdrlint.project.languages import Language
from hdrlint.scanner import keywords
from hdrlint.scanner.keywords import looks_like_macro
from hdrlint.scanner.records import Declaration, Kind, Trait
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.linkage import is_constant, is_entity, is_external_definition, is_internal
from hdrlint.sema.references import Reference
from hdrlint.sema.signatures import TypeReader

_FUNCTION_TYPE = re.compile(r"@ \(|\( @ \) \(")
_COPIED_ON_PURPOSE = re.compile(r"always_inline|\b_*(?:maybe_)?unused_* [\]),]")
_INHERITED = Trait.STATIC | Trait.INLINE | Trait.MERGEABLE | Trait.UNSURE | Trait.UNNAMED_NAMESPACE
_ALIKE_EVERYWHERE = Trait.INLINE | Trait.CONSTEXPR | Trait.TEMPLATE
_SPECIALISED_MEMBER = Trait.SPECIALISATION | Trait.QUALIFIED


def clashing_definitions(file: AnalysedFile) -> Iterator[Declaration]:
    """Yield what the linker would find twice if two source files included a header."""
    settler = _Settler(file.facts)
    may_be_only_for_cxx = cache(lambda: _may_be_only_for_cxx(file))
    for written in shared_declarations(file):
        may_clash = is_constant(written) or is_external_definition(written, file.node)
        declaration = settler.settled(written) if may_clash else None
        if (
            declaration
            and is_external_definition(declaration, file.node)
            and declaration.qualified_name != "main"
            and not (is_constant(declaration) and may_be_only_for_cxx())
            and not awaits_users_switch(file, declaration.condition)
        ):
            yield declaration


def copied_definitions(file: AnalysedFile) -> Iterator[Declaration]:
    """Yield the unnamed namespaces, and the `static`s outside them whose copies do harm."""
    settler = _Settler(file.facts)
    is_for_tests = TEST_PATH.search(file.node.local_name)  # whose size matters to nobody
    harmless_scopes = cache(lambda: _scopes_hiding_only_references(file))
    for declaration in shared_declarations(file):
        if declaration.kind is Kind.NAMESPACE:
            is_harmful = not declaration.name and declaration.scope not in harmless_scopes()
        else:
            traits = declaration.traits
            is_plain = bool(traits & Trait.DEFINITION) and not traits & Trait.UNNAMED_NAMESPACE
            is_helper = declaration.kind is Kind.FUNCTION and is_for_tests
            is_harmful = is_plain and not is_helper and _differs_by_file(settler, declaration)
        if is_harmful:
            yield declaration


def exposures(file: AnalysedFile) -> Iterator[Reference]:
    """Yield, for each function that all source files share, its first use of such a copy."""
    settler_of = cache(lambda node: _Settler(file.analysis.facts[node]))
    owners = set()
    for reference in file.facts.resolution.references if is_shared(file) else ():
        if (
            not reference.use.owner
            or reference.use.owner in owners
            or reference.macros
            or not reference.entries
        ):
            continue
        is_local = all(
            _differs_by_file(settler_of(node), found) for node, found in reference.entries
        )
        if is_local and not is_opt_in(file.node, reference.use.condition):
            owners.add(reference.use.owner)
            yield reference


def _scopes_hiding_only_references(file: AnalysedFile) -> set[str]:
    """Match `namespace { auto &start = instance<Start>::value; }`, C++14's inline variable."""
    held = [d for d in file.symbols.declarations if d.traits & Trait.UNNAMED_NAMESPACE and d.name]
    return {d.scope for d in held} - {d.scope for d in held if not _is_reference(d)}


def _is_reference(declaration: Declaration) -> bool:
    return declaration.kind is Kind.VARIABLE and "& @" in declaration.signature


def _differs_by_file(settler: "_Settler", written: Declaration) -> bool:
    """Whether it matters that each source file has its own copy of what a declaration names."""
    if written.kind in (Kind.CLASS, Kind.FORWARD):
        return bool(written.traits & Trait.UNNAMED_NAMESPACE)
    is_function = written.kind is Kind.FUNCTION
    if not is_entity(written) or (is_function and written.traits & _ALIKE_EVERYWHERE):
        return False
    declaration = settler.settled(written)
    if declaration is None or not is_internal(declaration):
        return False
    if is_function:
        return not (
            declaration.traits & Trait.INLINE or _COPIED_ON_PURPOSE.search(written.signature)
        )
    is_fixed = is_constant(declaration) or _is_reference(declaration)
    return not is_fixed and not declaration.traits & Trait.TEMPLATE


class _Declared(Struct):
    """The declarations of one name in one scope that are not definitions."""

    declarations: list[Declaration] = field(default_factory=list)
    traits: int = 0


class _Settler:
    """Works out what a file's declarations leave unsaid.

    A generated header may have thousands of overloads or members, so each name is looked into once.
    """

    def __init__(self, file: FileFacts) -> None:
        self._file = file
        self._types = TypeReader(file)
        self._declared: dict[str, dict[tuple[str, Kind], _Declared]] = {}
        self._members: dict[str, dict[str, set[str]]] = {}
        self._is_inline_member: dict[tuple[str, str], bool] = {}

    def settled(self, declaration: Declaration) -> Declaration | None:
        """Return a declaration with all that is implied about it, or None if that is in doubt."""
        if any(macro.parameters is not None for _, macro in self._file.macros[declaration.name]):
            return None  # `struct code FIELDS(1);`
        traits = declaration.traits | self._earlier_traits(declaration)
        if declaration.kind is Kind.VARIABLE:
            traits |= self._traits_of_type(declaration)
            if traits & (_SPECIALISED_MEMBER | Trait.INITIALISED) == _SPECIALISED_MEMBER:
                traits &= ~Trait.DEFINITION  # `template <> int Box<int>::count;` only declares
        elif "auto" in declaration.signature.partition("@")[2].partition(")")[0].split():
            traits |= Trait.TEMPLATE
        return None if traits & Trait.UNSURE else replace(declaration, traits=traits)

    def _earlier_traits(self, declaration: Declaration) -> int:
        """Overloads are not told apart: what makes any of them harmless counts for all."""
        earlier = self._declared_as(declaration.name)[declaration.scope, declaration.kind]
        is_first = all(other is declaration for other in earlier.declarations)
        if declaration.traits & Trait.QUALIFIED and is_first:
            return self._member_traits(declaration)
        if declaration.kind is Kind.VARIABLE:
            # An earlier `extern` gives a C++ constant external linkage.
            return earlier.traits & (_INHERITED | Trait.EXTERN)
        is_inline = declaration.kind is Kind.FUNCTION and declaration.name in self._inline_friends
        return earlier.traits & _INHERITED | (Trait.INLINE if is_inline else 0)

    def _declared_as(self, name: str) -> dict[tuple[str, Kind], _Declared]:
        if name not in self._declared:
            groups = self._declared[name] = defaultdict(_Declared)
            for _, other in self._file.lookup.visible(name):
                if not other.traits & Trait.DEFINITION:
                    group = groups[other.scope, other.kind]
                    group.declarations.append(other)
                    group.traits |= other.traits
        return self._declared[name]

    def _member_traits(self, declaration: Declaration) -> int:
        """Return what a class says of a member that is defined outside it."""
        owner = declaration.scope.rpartition("::")[2]
        name = "()" if declaration.name == owner else declaration.name
        if not (signatures := self._members_of(owner).get(name)):
            return Trait.UNSURE
        if declaration.traits & Trait.SPECIALISATION:
            return 0
        if (owner, name) not in self._is_inline_member:
            self._is_inline_member[owner, name] = any(map(self._may_say_inline, signatures))
        return Trait.INLINE if self._is_inline_member[owner, name] else 0

    def _members_of(self, owner: str) -> dict[str, set[str]]:
        """Return the signatures in all classes of a name; none if any is local to its file."""
        if owner not in self._members:
            members = self._members[owner] = defaultdict(set)
            classes = [entry[1] for entry in self._file.lookup.visible(owner)] + self._own[owner]
            if not any(each.traits & Trait.UNNAMED_NAMESPACE for each in classes):
                for each in classes:
                    for name, signature in (each.members or {}).items():
                        members[name].add(signature)
        return self._members[owner]

    @cached_property
    def _own(self) -> dict[str, list[Declaration]]:
        by_name = defaultdict(list)
        for declaration in self._file.symbols.declarations:
            by_name[declaration.name].append(declaration)
        return by_name

    @cached_property
    def _inline_friends(self) -> set[str]:
        """Match `friend inline bool operator==(...);` in the file's classes."""
        return {
            name
            for declaration in self._file.symbols.declarations
            for name, signature in (declaration.members or {}).items()
            if "friend" in signature and {"friend", "inline"} <= set(signature.split())
        }

    def _may_say_inline(self, signature: str) -> bool:
        words, specifiers = signature.split(), keywords.CXX.specifiers
        if not words or (looks_like_macro(words[0]) and not self._is_known(words[0])):
            return True
        return any(
            specifiers.get(word, 0) & _ALIKE_EVERYWHERE
            or (looks_like_macro(word) and "INLINE" in word.upper())
            for word in words
        )

    def _traits_of_type(self, variable: Declaration) -> int:
        """A typedef can hide `const`, or that it is no variable at all: `handler_fn on_exit;`."""
        words = variable.signature.partition("@")[0].split()
        is_initialised = variable.traits & Trait.INITIALISED
        if "register" in words:  # `register long stack asm("sp");` takes no storage
            return Trait.UNSURE
        if "namespace" in words or (not is_initialised and _is_trailing_macro(variable, words)):
            return Trait.UNSURE
        parts = self._types.read(variable.signature)
        outer = next(part for part in parts if not str(part).startswith("["))
        if not isinstance(outer, str):
            return Trait.UNSURE
        names = [word for word in words if is_name(word) and word not in keywords.CXX.keywords]
        if outer == "?" and any(map(self._may_name_function_type, names)):
            return Trait.UNSURE
        if outer == "?" and len(names) == 1 and not self._is_known(names[0]):
            may_be_function = not is_initialised and not self._file.node.has_cxx_syntax
            return Trait.UNSURE if may_be_function or looks_like_macro(names[0]) else 0
        return Trait.CONSTANT if outer == "const" else 0

    def _may_name_function_type(self, name: str) -> bool:
        entries = self._file.lookup.visible(name)
        return any(d.kind is Kind.ALIAS and _FUNCTION_TYPE.search(d.signature) for _, d in entries)

    def _is_known(self, name: str) -> bool:
        return bool(self._file.lookup.visible(name) or stdlib.lookup(name))


def _is_trailing_macro(variable: Declaration, words: list[str]) -> bool:
    """Match `struct frame {...} PACKED;` and `END_DECLS`, where the macro is not in sight."""
    return looks_like_macro(variable.name) and keywords.CXX.types.isdisjoint(words)


def _may_be_only_for_cxx(file: AnalysedFile) -> bool:
    """Whether a `.h` is taken for C only because nothing includes it."""
    node, files = file.node, file.analysis.graph.files.values()
    if node.language is not Language.C or node.includers:
        return False
    return {other.language for other in files if not other.is_header} != {Language.C}
