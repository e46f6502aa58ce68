"""Matching declarations of external names with their definitions in other files."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from hdrlint.analysis import AnalysedFile, Analysis
from hdrlint.graph.model import Node
from hdrlint.preprocessor.conditions import excludes
from hdrlint.preprocessor.lexer import Position
from hdrlint.project.conventions import TEST_PATH
from hdrlint.project.platforms import are_ports
from hdrlint.scanner.records import Declaration, Kind, Trait
from hdrlint.sema.index import Entry
from hdrlint.sema.linkage import is_entity, is_internal
from hdrlint.sema.signatures import TypeReader, differ, parameters_match, readable

# `extern void end;` asks only for an address, and `f(void) asm("g")` links to another name.
_LINKER_SYMBOL = re.compile(r"\bvoid @(?! \()|\b(?:__)?asm(?:__)? \(")
_NOT_COMPARABLE = (
    Trait.TEMPLATE | Trait.SPECIALISATION | Trait.QUALIFIED | Trait.GENERATED | Trait.FRIEND
)


class Mismatch(Struct, frozen=True):
    """A declaration that fits none of its definitions, with the first of those."""

    name: str
    position: Position
    declared_as: str
    source: Node
    defined_as: str


def mismatches(file: AnalysedFile) -> Iterator[Mismatch]:
    load_definitions(file.analysis, [file.node])
    return _Externals(file.analysis).mismatches(file.node)


def load_definitions(analysis: Analysis, nodes: Sequence[Node]) -> None:
    """Scan the sources that might define what these files declare, and cannot see it."""
    definitions, externals = analysis.facts.definitions, _Externals(analysis)
    # A header's own source defines most of it, and spares the search for those names.
    own = (e.source for node in nodes for e in node.includers if e.source.stem == node.stem)
    definitions.add(dict.fromkeys([*nodes, *own]))
    if not definitions.is_complete:
        definitions.search(
            {
                declaration.name
                for node in nodes
                for declaration in analysis.index.unnoted(node).declarations
                if _is_reference(declaration) and not externals.meets_definition(node, declaration)
            }
        )


class _Externals:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._facts = analysis.facts
        self._graph = analysis.graph

    def mismatches(self, node: Node) -> Iterator[Mismatch]:
        for declaration, definitions in self._unchecked(node):
            answers = [self._clashes((node, declaration), entry) for entry in definitions]
            if any(answers) and False not in answers:
                source, definition = definitions[answers.index(True)]
                declared, defined = readable(declaration.signature), readable(definition.signature)
                yield Mismatch(declaration.name, declaration.position, declared, source, defined)

    def _clashes(self, declared: Entry, defined: Entry) -> bool | None:
        """Return whether a definition contradicts a declaration; None if it is another overload."""
        (user, declaration), (source, definition) = declared, defined
        if definition.traits & Trait.UNSURE:
            return False
        expected = TypeReader(self._facts[user]).read(declaration.signature)
        actual = TypeReader(self._analysis.file(source).facts).read(definition.signature)
        is_mangled = declaration.kind is Kind.FUNCTION and not _has_c_linkage(declaration, user)
        if is_mangled and not parameters_match(expected, actual):
            return None
        return differ(expected, actual)

    def _unchecked(self, node: Node) -> Iterator[tuple[Declaration, list[Entry]]]:
        """Yield each declaration that no definition is compiled with, and those it may link to."""
        for declaration in filter(_is_reference, self._facts[node].symbols.declarations):
            if not self._is_checked(node, declaration):
                given = declaration.condition + node.platform_condition
                linkable = [
                    (source, definition)
                    for source, definition in self._definitions(declaration.name)
                    if _link_name(definition, source) == _link_name(declaration, node)
                    and not excludes(given, definition.condition + source.platform_condition)
                    and self._may_share_program(node, source)
                ]
                if linkable:
                    yield declaration, sorted(linkable, key=lambda entry: entry[0].name)

    def meets_definition(self, node: Node, declaration: Declaration) -> bool:
        """Whether a source that defines a name is compiled together with a declaration of it."""
        maybe = self._graph.reach.maybe
        return any(
            source is node or maybe(source) & node.bit
            for source, definition in self._facts.definitions.named(declaration.name)
            if not definition.traits & _NOT_COMPARABLE
        )

    def _is_checked(self, node: Node, declaration: Declaration) -> bool:
        """Whether the compiler sees a definition together with a declaration."""
        return self.meets_definition(node, declaration) or any(
            other.traits & Trait.DEFINITION or is_internal(other)
            for _, other in self._facts[node].lookup.visible(declaration.name)
            if other.kind is declaration.kind
        )

    def _may_share_program(self, user: Node, source: Node) -> bool:
        if are_ports(user.name, source.name) or not self._graph.may_rely_on(user, source):
            return False
        if TEST_PATH.search(source.local_name) and not TEST_PATH.search(user.local_name):
            return False
        if not any(program is source for program, _ in self._definitions("main")):
            return True
        has_main = any(d.name == "main" for d in self._facts[user].symbols.declarations)
        return not has_main and user.folder == source.folder

    def _definitions(self, name: str) -> list[Entry]:
        entries = self._facts.definitions.named(name)
        return [entry for entry in entries if not entry[1].traits & _NOT_COMPARABLE]


def _is_reference(declaration: Declaration) -> bool:
    return (
        is_entity(declaration)
        and not declaration.traits & (Trait.DEFINITION | Trait.UNSURE | _NOT_COMPARABLE)
        and not is_internal(declaration)
        and not _LINKER_SYMBOL.search(declaration.signature)
    )


def _has_c_linkage(declaration: Declaration, node: Node) -> bool:
    return not node.has_cxx_syntax or bool(declaration.traits & Trait.C_LINKAGE)


def _link_name(declaration: Declaration, node: Node) -> str:
    """Return what the linker matches, short of a C++ function's parameters."""
    if _has_c_linkage(declaration, node):
        return declaration.name
    is_plain = declaration.kind is Kind.VARIABLE and not declaration.scope
    return declaration.name if is_plain else f"::{declaration.qualified_name}"
