"""Uses that nothing in a file's reach can satisfy, and the one header of the project that can.

    class Sink;                      // all that the file reaches
    class Colour : public Sink {};   // so the header with the body of `Sink` is missing

Such a use compiles, if at all, by the grace of an includer. There is no route to show which header
is meant, so one is proposed only if it is the sole candidate and the use is beyond doubt.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from msgspec.structs import replace

from hdrlint import stdlib
from hdrlint.analysis import AnalysedFile
from hdrlint.graph.model import Mask, Node
from hdrlint.preprocessor.lexer import is_name
from hdrlint.preprocessor.records import Macro
from hdrlint.preprocessor.replacements import body_tokens
from hdrlint.project.conventions import TEST_PATH
from hdrlint.project.project import Origin
from hdrlint.scanner.records import Declaration, Form, Kind, Trait, Use
from hdrlint.sema.expansions import body_of, is_number
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.lookup import Lookup
from hdrlint.sema.references import Reference, Resolver, Strength

_UNWRITTEN = (Form.TEST, Form.FROM_MACRO, Form.IN_OWN_MACRO)
_BY_VALUE = (Form.PLAIN, Form.TAG)
_TYPE = r"((?::: )?\w+(?: :: \w+)*)"
_BASE = re.compile(rf"(?:^:|,) (?:(?:public|protected|private|virtual) )*{_TYPE}(?= ,|$)")
_FIELD = re.compile(rf"(?:(?:const|mutable|volatile|struct|union|class) )*{_TYPE} @(?: \[.*)?")


def unreached_headers(file: AnalysedFile) -> Iterator[tuple[Reference, Node]]:
    return _Search(file).run()


def calls_in_macros(file: AnalysedFile) -> Iterator[Reference]:
    """Yield the calls of the C library that a C file's macros bring, and that nothing declares.

    In C++, and past an unknown header, another header may have them by accident.
    """
    facts, project = file.facts, file.analysis.facts
    if file.node.has_cxx_syntax or facts.reach & project.opaque:
        return
    for use, macro in _expanded_macros(facts):
        tokens = body_tokens(macro.body) if macro.body and "(" in macro.body else ()
        called = {left for left, right in pairwise(tokens) if right == "(" and is_name(left)}
        if not called or "#" in tokens or any(facts.macros[name] for name in called):
            continue  # another macro may drop them
        for name in sorted(called & body_of(macro).names):
            known = stdlib.lookup(name)
            if known and known.kind == "function" and not facts.lookup.visible(name):
                providers = project.masks.of(known.providers)
                if not providers & facts.reach:
                    call = replace(use, name=name, form=Form.CALL)
                    yield Reference(name, call, Strength.SPELLED, providers, stdlib_name=known)


def _expanded_macros(file: FileFacts) -> Iterator[tuple[Use, Macro]]:
    """Yield the uses of other files' macros that have one definition in all builds."""
    for reference in file.resolution.references:
        if reference.use.form is Form.MACRO and len(reference.macros) == 1:
            ((definer, macro),) = reference.macros
            if definer is not file.node and not macro.condition:
                yield reference.use, macro


class _Search:
    def __init__(self, file: AnalysedFile) -> None:
        analysis = file.analysis
        self._facts = analysis.facts
        self._file = file.facts
        self._graph = analysis.graph
        self._exports = analysis.exports
        self._providers = analysis.providers
        self._node = file.node
        self._context = analysis.graph.context(file.node)

    def run(self) -> Iterator[tuple[Reference, Node]]:
        file, context, words = self._file, self._context, self._facts.words
        is_blind = file.reach & self._facts.opaque or file.symbols.has_unknown_macro_call
        if file.has_unseen_names or (is_blind and not context):
            return
        uses = [use for use in file.unknown_uses if use.form not in _UNWRITTEN]
        uses += [*self._of_declared_classes(), *self._in_macro_bodies()]
        inherited = [*uses, *self._of_extensions()]
        if not inherited:
            return
        candidates = words.load_declaring(_words(inherited), context) if context else 0
        if not is_blind:
            candidates |= words.load_declaring(_words(filter(_is_evident, uses)))
        index, in_sight = self._facts.index, candidates | file.reach
        lookup = Lookup(index, self._node, in_sight)
        resolver = Resolver(index, self._facts.masks, self._node, lookup, in_sight)
        for use in inherited:
            view = lookup.view(use.scope)
            if view.has_unknown_base and use.form is Form.CALL and "::" not in use.name:
                continue
            if use.name.partition("::")[0] in view.members:
                continue
            reference = resolver.resolve(use, view, [])
            if reference and (header := self._sole_provider(reference)):
                yield reference, header

    def _of_declared_classes(self) -> Iterator[Use]:
        """Yield the uses of bases and fields whose class the file reaches only a declaration of."""
        declared = {
            reference.use.name: reference.use
            for reference in reversed(self._file.resolution.references)
            if reference.entries and not reference.providers and reference.use.form in _BY_VALUE
            if all(_is_incomplete(declaration) for _, declaration in reference.entries)
        }
        for declaration in self._file.symbols.declarations if declared else ():
            for name in _needed_whole(declaration):
                if name in declared and not declaration.condition:
                    yield replace(declared.pop(name), form=Form.TAG)

    def _in_macro_bodies(self) -> Iterator[Use]:
        """Yield the names that an expanded macro brings, each at the place of the macro."""
        file = self._file
        for use, macro in _expanded_macros(file):
            for name in self._surely_read(macro):
                is_known = file.macros[name] or file.lookup.visible(name) or stdlib.lookup(name)
                if not (is_known or name in self._graph.defines or name in self._spelled):
                    yield replace(use, name=name, form=Form.PLAIN)

    def _surely_read(self, macro: Macro) -> list[str]:
        """Return the constants in a body, unless another macro might paste, quote or drop them."""
        if not macro.body or is_number(macro.body) or "#" in macro.body:
            return []
        names = sorted(name for name in body_of(macro).names if name.isupper() and name[0] != "_")
        tokens = body_tokens(macro.body) if names else ()
        calls = (left for left, right in pairwise(tokens) if right == "(")
        return [] if any(map(str.isidentifier, calls)) else names

    @cached_property
    def _spelled(self) -> set[str]:
        return set(self._file.symbols.words.split())

    def _of_extensions(self) -> Iterator[Use]:
        """Yield the uses of names like `uint`, which a project's header may stand in for."""
        for reference in self._file.resolution.references if self._context else ():
            name, use = reference.stdlib_name, reference.use
            is_met = reference.is_own or reference.providers & self._file.reach
            if name and name.origin == "extension" and not is_met and use.form not in _UNWRITTEN:
                yield use

    def _sole_provider(self, reference: Reference) -> Node | None:
        node, context = self._node, self._context
        providers = reference.providers & ~self._facts.masks.of(_stdlib_headers(reference))
        providers = providers & context or providers
        if reference.strength < Strength.SPELLED and not _is_declared_here(reference, node):
            return None  # no use demands one
        if providers.bit_count() != 1:
            return None  # it could be any of several
        if (
            any(entry[1].traits & Trait.GENERATED for entry in reference.entries)
            and not providers & context
        ):
            return None  # a macro that made the name there may make it here too
        if reference.entries and all(each.kind is Kind.USING for _, each in reference.entries):
            return None  # `using std::string;` lends a name, and is not where it comes from
        is_type = any(entry[1].kind > Kind.ENUMERATOR for entry in reference.entries)
        if not _is_evident(reference.use) and not (is_type and providers & context):
            return None  # it may be a local that the scanner missed
        if reference.macros and self._is_only_a_namesake(reference.use, providers):
            return None
        (header,) = self._graph.nodes(providers)
        if (
            not header.kind.has_text
            or self._exports.is_fragment(header)
            or header.bit & self._file.reach
        ):
            return None  # including it would not help
        if providers & context:
            route = self._graph.reach.route(node.parent.edges, providers) if node.parent else ()
            if route and not self._providers.has_evident_facade(route):
                return None
            header = self._providers.facade(route) if route else header
            return None if self._graph.reach.maybe(header) & node.bit else header
        is_stranger = (
            header.origin is not Origin.OWN
            or not self._graph.may_rely_on(node, header)
            or reference.stdlib_name
            or reference.use.condition
            or header.platform not in ("", node.platform)
            or (header.has_cxx_syntax and not node.has_cxx_syntax)
            or (TEST_PATH.search(header.local_name) and not TEST_PATH.search(node.local_name))
        )
        return None if is_stranger else header

    def _is_only_a_namesake(self, use: Use, definers: Mask) -> bool:
        """Whether a header has its own meaning for the name of a macro that its includer has."""
        declarations = self._file.symbols.declarations
        if any(use.name == d.name or use.name in (d.members or ()) for d in declarations):
            return True
        bodies = (body_of(macro) for macro in self._node.outline.macros if macro.body)
        is_deferred = any(use.name in body.names for body in bodies)
        return bool(definers & self._context) and not (is_deferred or self._precedes(use, definers))

    def _precedes(self, use: Use, definers: Mask) -> bool:
        """Whether a macro is defined above a header. If not, the header compiles without it."""
        node, given = self._node, use.condition + self._node.platform_condition
        while parent := node.parent:
            entry = next(edge for edge in parent.edges if edge.target is node)
            above, given = parent.edges[: parent.edges.index(entry)], given + entry.condition
            if parent.bit & definers or self._graph.reach.assures(above, definers, given):
                return True
            node = parent
        return False


def _is_incomplete(declaration: Declaration) -> bool:
    """`enum class Mode;` says all that a field needs to know."""
    return declaration.kind is Kind.FORWARD and not declaration.traits & Trait.ENUM


def _needed_whole(declaration: Declaration) -> Iterator[str]:
    """Yield the bases of a class and the types of its fields, where those are plain names."""
    if declaration.kind is Kind.CLASS:
        written = _BASE.findall(declaration.signature) if "<" not in declaration.signature else []
        fields = map(_FIELD.fullmatch, (declaration.members or {}).values())
        for name in (*written, *(field[1] for field in fields if field)):
            yield name.replace(" ", "")


def _is_declared_here(reference: Reference, node: Node) -> bool:
    """Whether all that the file has of a class whose body it needs is its own `class Name;`."""
    own = [declaration.kind for file, declaration in reference.entries if file is node]
    return reference.use.form is Form.TAG and set(own) == {Kind.FORWARD}


def _stdlib_headers(reference: Reference) -> tuple[str, ...]:
    return reference.stdlib_name.providers if reference.stdlib_name else ()


def _words(uses: Iterable[Use]) -> set[str]:
    return {part for use in uses for part in use.name.split("::") if part}


def _is_evident(use: Use) -> bool:
    """Whether an unresolved name is surely no local or member that the scanner missed."""
    return use.form is not Form.PLAIN or not use.name.islower() or "_" in use.name[1:-1]
