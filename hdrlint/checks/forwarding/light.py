"""A header as it would be if declarations served for all the classes that they can serve for."""

import re
from functools import cached_property
from itertools import accumulate

from msgspec.structs import replace

from hdrlint import stdlib
from hdrlint.analysis import AnalysedFile, per_file
from hdrlint.checks.forwarding.bodies import Bodies, Nature
from hdrlint.checks.forwarding.entities import Tokens, read_entities
from hdrlint.graph.model import Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.preprocessor.lexer import Position, Text, tokenize
from hdrlint.scanner.keywords import looks_like_macro
from hdrlint.scanner.records import Form, Kind, Trait, qualify
from hdrlint.sema.completions import completions
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.index import Entry
from hdrlint.sema.references import Reference
from hdrlint.sema.requirements import Requirement, Requirements

STREAM_DECLARATIONS = "iosfwd"  # the standard library's only header of declarations
# Qt registers the parameters of signals and slots, if it sees that it can.
_KNOWN_TO_MOC = re.compile(r"\bQ_(?:OBJECT|GADGET|NAMESPACE|DECLARE_METATYPE)\b")
_TYPES = (Kind.CLASS, Kind.FORWARD, Kind.ALIAS)


def tokens_of(file: AnalysedFile) -> Tokens:
    """Return a file's code as it is written, with every branch and no directive."""
    code = Text(file.analysis.project.sources.text(file.node.path)).code
    return [t for span in file.outline.code_spans for t in tokenize(code[span.start : span.end])]


def last_word(name: str) -> str:
    return name.rpartition("::")[2].removeprefix("struct ")


class LightView:
    def __init__(self, file: AnalysedFile) -> None:
        self._file = file
        self._facts = file.facts

    @cached_property
    def spared(self) -> dict[str, list[Reference]]:
        """Return the uses of each type whose declaration is enough, by its unqualified name."""
        file = self._file
        if not (file.is_whole_header and file.has_reliable_uses):
            return {}
        named: dict[str, list[Reference]] = {}
        for reference in self._facts.resolution.references:
            named.setdefault(last_word(reference.use.name), []).append(reference)
        return {name: uses for name, uses in named.items() if self._can_spare(name, uses)}

    @cached_property
    def requirements(self) -> list[Requirement]:
        """Return what the header needs besides those declarations."""
        if not self.spared:
            return self._file.requirements.all
        analysis, symbols = self._file.analysis, self._file.symbols
        facts = FileFacts(analysis.index, analysis.facts.masks, self._file.node)
        uses = tuple(use for use in symbols.uses if last_word(use.name) not in self.spared)
        facts.symbols = replace(symbols, uses=uses, mentions=symbols.mentions - self.spared.keys())
        facts.lookup = self._facts.lookup
        return Requirements(facts, analysis.facts.masks).all

    def can_spare(self, requirement: Requirement) -> bool:
        """Whether a requirement comes only from naming the spared types."""
        return bool(self.spared) and _key(requirement) in self._dropped

    def first_use(self, name: str) -> Position:
        return min(reference.use.position for reference in self.spared[name])

    def scope_of(self, name: str) -> str:
        entries = self.spared[name][0].entries
        return entries[0][1].scope if entries else "std"

    def declares(self, name: str) -> bool:
        """Whether the header has its own declaration of a spared type, above every use."""
        own = (each for node, each in self.spared[name][0].entries if node is self._file.node)
        return any(not each.condition and each.position < self.first_use(name) for each in own)

    def definers(self, name: str) -> list[Node]:
        """Return the headers in reach that have the body of a spared type."""
        reference, graph = self.spared[name][0], self._file.analysis.graph
        return graph.nodes(reference.providers & self._facts.reach & ~self._file.node.bit)

    def declarers(self, name: str) -> Mask:
        """Return the loaded headers that always declare a spared type, with or without its body."""
        analysis, reference = self._file.analysis, self.spared[name][0]
        if not reference.entries and (known := reference.stdlib_name):
            return analysis.facts.masks.of(known.providers + known.forward)
        scope = self.scope_of(name)
        return mask_of(
            node
            for node, each in analysis.index.entries.get(name, ())
            if each.scope == scope and each.kind in _TYPES and not each.condition
        )

    @cached_property
    def _dropped(self) -> set[tuple[str, Mask]]:
        return set(map(_key, self._file.requirements.all)).difference(map(_key, self.requirements))

    @cached_property
    def bodies(self) -> Bodies:
        def is_macro(word: str) -> bool:
            return looks_like_macro(word) or bool(self._facts.macros[word])

        return Bodies(self._facts, read_entities(tokens_of(self._file), is_macro))

    def _can_spare(self, name: str, references: list[Reference]) -> bool:
        uses = self._facts.uses_of.get(name, ())
        if len(uses) != len(references) or any(use.form >= Form.TEST for use in uses):
            return False  # it is also a qualifier, an unknown name or a macro's
        if any(each.macros or last_word(each.symbol) != name for each in references):
            return False  # in `Hash::Kind` it is the class that is found
        entries = [entry for reference in references for entry in reference.entries]
        if not entries:
            is_stream = all(_is_stream(reference.stdlib_name) for reference in references)
            return is_stream and self.bodies.can_spare(name, Nature(is_known_to_moc=True))
        bodies = [(node, each) for node, each in entries if each.kind is not Kind.FORWARD]
        return (
            len({each.scope for _, each in entries}) == 1
            and all(each.kind in _TYPES and not each.traits & Trait.NESTED for _, each in entries)
            and all(map(_is_found_without_directive, references))
            and all(node is not self._file.node for node, _ in bodies)
            and self._can_spare_bodies(name, bodies)
        )

    def _can_spare_bodies(self, name: str, bodies: list[Entry]) -> bool:
        homes = [self._file.analysis.facts[node].symbols for node, _ in bodies]
        # Specialisations and operators go with the body. A class's operators need that anyway.
        primaries = [each for home in homes for each, types in completions(home) if name in types]
        is_known_to_moc = any(_KNOWN_TO_MOC.search(home.words) for home in homes)
        if bodies and all(each.tag == "enum" for _, each in bodies):
            may_have_more = is_known_to_moc or any(home.has_unknown_macro_call for home in homes)
            return not (primaries or may_have_more) and self.bodies.can_spare_enumerators(name)
        nature = Nature(
            has_bases=not bodies or any(each.signature for _, each in bodies),
            is_alias=any(each.kind is Kind.ALIAS for _, each in bodies),
            is_known_to_moc=is_known_to_moc,
        )
        return not any(primaries) and self.bodies.can_spare(name, nature)


def _key(requirement: Requirement) -> tuple[str, Mask]:
    return requirement.symbol, requirement.providers


def _is_found_without_directive(reference: Reference) -> bool:
    """A `using namespace` may go with the include."""
    use = reference.use
    scopes = accumulate(use.scope.split("::"), qualify, initial="")
    meanings = {qualify(scope, use.name.removeprefix("::")) for scope in scopes}
    return any(each.qualified_name in meanings for _, each in reference.entries)


def _is_stream(name: stdlib.StdlibName | None) -> bool:
    return name is not None and STREAM_DECLARATIONS in name.forward


light_view = per_file(LightView)
