"""What each file of a library is to its users: a door, a piece behind one, or more than its names.

<QTimer>    includes "qtimer.h" and declares nothing, so that is its content
<glib.h>    has parts that refuse to be included by anything else
<SDL.h>     has parts that are named after it
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_

from msgspec.structs import replace

from hdrlint.base import limits
from hdrlint.base.memo import Memo
from hdrlint.graph.model import Edge, Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.headers.exports import refuses_direct_include
from hdrlint.headers.mappings import Mappings
from hdrlint.indexing.names import Names, words_of
from hdrlint.indexing.reading import Library
from hdrlint.libraries.records import ANY_CLASS, NameKind, Part, Role, numbers_in, spelling_row
from hdrlint.preprocessor.conditions import ALWAYS, Condition, common_prefix
from hdrlint.preprocessor.iwyu_pragmas import read_iwyu_pragmas
from hdrlint.preprocessor.lexer import Text, tokenize
from hdrlint.project.conventions import is_internal_namespace, is_library_detail, is_piece_of
from hdrlint.project.languages import Language
from hdrlint.scanner.records import Declaration, Form, Kind, Symbols, Trait
from hdrlint.sema.completions import completions
from hdrlint.sema.linkage import is_external_definition
from hdrlint.stdlib.traits import WIDENING_MACRO

_FIRST_ARGUMENT = re.compile(r"^< ([^<>,]*).*")
_UNDEMANDING = (Form.TEST, Form.IN_OWN_MACRO, Form.FROM_MACRO, Form.TAG_POINTER)


class Structure:
    def __init__(self, library: Library, names: Names, mappings: Mappings) -> None:
        self._library = library
        self._names = names
        self._mappings = mappings
        self._spellings = Memo(self._spellings_of)
        self._public = {node for node in library.spellings if not self._is_private(node)}
        self._mapped = self._find_mapped()
        self._wanted = Memo(self._wanted_from_outside)
        self._basics = self._find_basics()

    def rows(self) -> Iterator[str]:
        doors: dict[str, int] = {}
        for number, node in enumerate(self._library.nodes):
            yield self._part(node).row(number)
            for spelling in self._library.spellings[node] if node in self._public else ():
                doors.setdefault(spelling, number)
        yield from (spelling_row(*door) for door in doors.items())

    def _part(self, node: Node) -> Part:
        if not node.kind.has_text:
            return Part(node.name, Role.SYSTEM if node.system else Role.FOREIGN)
        declarations = self._library.symbols[node].declarations
        always = _always_included(node)
        return Part(
            node.name,
            Role.PUBLIC if node in self._public else Role.PRIVATE,
            self._weight(node),
            always=numbers_in(always),
            sometimes=numbers_in(_targets(node.edges) & ~always),
            exports=numbers_in(self._exports(node) | self._mapped.get(node, 0)),
            bases=numbers_in(self._bases(node)),
            completes=sorted(self._completed(node)),
            acts=self._acts(node),
            leans=node in self._public and self._leans(node),
            is_basic=bool(node.bit & self._basics),
            has_classes=node.has_cxx_syntax and any(d.kind is Kind.CLASS for d in declarations),
        )

    def _weight(self, node: Node) -> int:
        code = Text(self._library.text(node)).code
        spans = node.outline.code_spans
        return sum(len(" ".join(tokenize(code[span.start : span.end]))) for span in spans)

    def _spellings_of(self, node: Node) -> list[str]:
        names = self._library.spellings.get(node, [node.name])
        return [spelling for name in names for spelling in (f"<{name}>", f'"{name}"')]

    def _is_private(self, node: Node) -> bool:
        return (
            read_iwyu_pragmas(node.outline).is_private
            or refuses_direct_include(node)
            or is_library_detail(node.name)
            or any(map(self._mappings.is_private, self._spellings[node]))
        )

    def _find_mapped(self) -> dict[Node, Mask]:
        """Return what each header provides because a mapping file or a pragma says so."""
        by_spelling = {each: node for node in self._public for each in self._spellings[node]}
        mapped: dict[Node, Mask] = {}
        for node in self._library.files:
            doors = [read_iwyu_pragmas(node.outline).public_header]
            for spelling in self._spellings[node] if self._mappings else ():
                doors += self._mappings.public_headers(spelling)
            for door in filter(None, map(by_spelling.get, doors)):
                mapped[door] = mapped.get(door, 0) | node.bit
        for symbol, spellings in self._mappings.symbols.items():
            entities = self._names.called(symbol.rpartition("::")[2])
            for entity in (each for each in entities if each.qualified_name == symbol):
                for door in filter(None, map(by_spelling.get, spellings)):
                    mapped[door] = mapped.get(door, 0) | entity.parts
        return mapped

    def _is_umbrella(self, node: Node) -> bool:
        is_bare = not self._library.symbols[node].declarations
        return is_bare and len(node.outline.macros) <= limits.UMBRELLA_MACROS

    def _exports(self, node: Node) -> Mask:
        is_umbrella = node in self._public and self._is_umbrella(node)
        marked = read_iwyu_pragmas(node.outline).exported
        return _targets(
            edge
            for edge in node.edges
            if edge.target.kind.has_text
            if is_umbrella
            or edge.target not in self._public
            or edge.include.line in marked
            or is_piece_of(edge.target.name, node.name)
        )

    def _bases(self, node: Node) -> Mask:
        mask = 0
        for each in self._library.symbols[node].declarations:
            if each.kind is Kind.CLASS and not each.traits & (Trait.NESTED | Trait.SPECIALISATION):
                for base in self._names.types_among(words_of(each.signature), each.scope):
                    mask |= base.parts
        return mask & self._library.reach.maybe(node) & ~node.bit

    def _completed(self, node: Node) -> set[str]:
        """Return the classes of other parts that a part adds to, or `ANY_CLASS`.

        What is about a class of its own comes with that class, and is left out.
        """
        symbols, completed = self._library.symbols[node], set()
        classes = (each for each in symbols.declarations if each.kind is Kind.CLASS)
        own = {each.name for each in classes if not each.traits & Trait.SPECIALISATION}
        for_users = [each for each in symbols.declarations if not is_internal_namespace(each.scope)]
        for primary, words in completions(Symbols(tuple(map(_with_subject_only, for_users)))):
            if primary not in own and own.isdisjoint(words):
                found = (each for word in words for each in self._names.called(word))
                names = {each.qualified_name for each in found if each.kind is NameKind.CLASS}
                completed |= names or {ANY_CLASS}
        # Deeper down, a template for any operands is there for the library's own.
        fronts = (edge.source for edge in node.includers if edge.source in self._public)
        is_near = node in self._public or any(map(self._is_umbrella, fronts))
        return completed if is_near else completed - {ANY_CLASS}

    def _acts(self, node: Node) -> bool:
        """Match a part that defines `main`, runs code at start-up or sets up the C library, and
        one that is meant to be read again and again."""
        symbols, outline = self._library.symbols[node], node.outline
        is_repeatable = not outline.is_guarded and bool(outline.code_spans or outline.pragmas)
        return (
            read_iwyu_pragmas(outline).always_keep
            or (node in self._public and (is_repeatable or bool(symbols.problem)))
            or any(map(WIDENING_MACRO.fullmatch, outline.definitions))
            or any(
                each.traits & Trait.RUNS_CODE
                or (each.name == "main" and is_external_definition(each, node))
                for each in symbols.declarations
            )
        )

    def _leans(self, node: Node) -> bool:
        if node.language is Language.CXX:
            return False  # by custom, a C++ library's headers stand alone
        reached = self._library.reach.maybe(node)
        read = self._library.numbering.nodes(self._library.reach.always(node))
        return any(not wanted & reached for each in read for wanted in self._wanted[each])

    def _wanted_from_outside(self, node: Node) -> set[Mask]:
        """Return the declarers of each macro and typedef that a part uses and does not reach."""
        reached, wanted = self._library.reach.maybe(node), set()
        kinds = (NameKind.MACRO,) if node.has_cxx_syntax else (NameKind.MACRO, NameKind.ALIAS)
        for use in self._library.symbols[node].uses if node.kind.has_text else ():
            entities = self._names.called(use.name)
            is_needed = entities and all(each.kind in kinds for each in entities)
            if is_needed and not use.condition and use.form not in _UNDEMANDING:
                wanted.add(reduce(or_, (each.parts for each in entities)))
        return {parts for parts in wanted if not parts & reached}

    def _find_basics(self) -> Mask:
        counts = Counter(
            n for node in self._public for n in numbers_in(self._library.reach.maybe(node))
        )
        enough = max(limits.BASIC_SHARE * len(self._public), limits.BASIC_HEADERS)
        return sum(1 << number for number, count in counts.items() if count >= enough)


def _with_subject_only(declaration: Declaration) -> Declaration:
    """`formatter<R, enable_if_t<is_range<R>>>` is for any `R`, and not for `is_range`."""
    if declaration.kind is Kind.CLASS and declaration.traits & Trait.SPECIALISATION:
        return replace(declaration, signature=_FIRST_ARGUMENT.sub(r"\1", declaration.signature))
    return declaration


def _targets(edges: Iterable[Edge]) -> Mask:
    return mask_of(edge.target for edge in edges)


def _always_included(node: Node) -> Mask:
    """An `#if` round all of a header's code only says whether the library has the feature."""
    conditions = [span.condition for span in node.outline.code_spans]
    feature: Condition = common_prefix(conditions) if conditions else ALWAYS
    return _targets(edge for edge in node.edges if edge.condition == feature[: len(edge.condition)])
