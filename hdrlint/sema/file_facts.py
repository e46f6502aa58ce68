"""Everything that follows from one file and what it reaches, each part worked out on demand."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import splitext

from hdrlint.graph.model import Edge, FileKind, Mask, Node
from hdrlint.graph.reach import mask_of
from hdrlint.preprocessor.iwyu_pragmas import IwyuPragmas, read_iwyu_pragmas
from hdrlint.preprocessor.lexer import is_name
from hdrlint.project.conventions import BUILD_OPTION, MOC_MACROS, PLATFORM_MACRO, is_moc_output
from hdrlint.project.languages import Language, Role, classify, is_c_family
from hdrlint.scanner.keywords import CXX
from hdrlint.scanner.macro_index import MacroView
from hdrlint.scanner.records import Declaration, Form, Kind, Symbols, Trait, Use
from hdrlint.sema.completions import completions
from hdrlint.sema.expansions import Body, body_of, is_number
from hdrlint.sema.implicit_uses import ImplicitUses
from hdrlint.sema.index import SymbolIndex, declared_names, provides
from hdrlint.sema.lookup import Lookup
from hdrlint.sema.references import Resolution, Resolver, StdlibMasks

# Names that the compiler or the build supplies.
_PREDEFINED = re.compile(r"__(?:builtin|atomic|sync|is|has)_\w+|__\w+__")
_UNDEMANDING = (Form.TAG_POINTER, Form.IN_OWN_MACRO)
_BY_VALUE = (Form.PLAIN, Form.CALL, Form.TAG)


class FileFacts:
    def __init__(self, index: SymbolIndex, masks: StdlibMasks, node: Node) -> None:
        self.node = node
        self.symbols: Symbols = index.symbols(node)
        self.reach: Mask = index.graph.reach.maybe(node)
        self.index = index
        self._masks = masks
        self._own_providers: dict[str, Mask] = {}

    @cached_property
    def iwyu(self) -> IwyuPragmas:
        return read_iwyu_pragmas(self.node.outline)

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.index, self.node, self.reach)

    @cached_property
    def macros(self) -> MacroView:
        return MacroView(self.index.macros, self.reach, self.node)

    @cached_property
    def context_macros(self) -> MacroView:
        """Return the macros that a header's includer has in sight."""
        return MacroView(self.index.macros, self.index.graph.context(self.node))

    @cached_property
    def resolution(self) -> Resolution:
        resolver = Resolver(self.index, self._masks, self.node, self.lookup, self.reach)
        return resolver.resolve_all(self.symbols.uses)

    @cached_property
    def implicit_uses(self) -> ImplicitUses:
        return ImplicitUses(self.index, self.node, self.symbols, self.lookup, self.resolution)

    @cached_property
    def declared(self) -> frozenset[str]:
        return declared_names(self.node.outline, self.symbols)

    @cached_property
    def absent_fragments(self) -> list[Edge]:
        """Return the includes of code that a build writes or picks, and that is not known."""
        guessed = {edge.include for edge in self.node.edges if edge.is_guess}
        return [
            edge
            for edge in self.node.edges
            if edge.target.kind is FileKind.UNKNOWN_HEADER and edge.include not in guessed
            if not is_moc_output(edge.target.basename)
            if (self._is_part_of_file(edge) if edge.include.delimiter else self._is_chosen(edge))
        ]

    def _is_chosen(self, computed: Edge) -> bool:
        """Whether the build picks the file, which is no hook for users and no library's macro."""
        name, graph = computed.include.name, self.index.graph
        above = self.node.edges[: self.node.edges.index(computed)]
        return name in graph.defines or not (
            any(name in test for test in computed.condition)
            or any(edge.target.kind is FileKind.UNKNOWN_HEADER for edge in above)
        )

    def _is_part_of_file(self, edge: Edge) -> bool:
        include, name = edge.include, edge.target.basename
        if is_c_family(name) and classify(name)[0] is not Role.HEADER:
            return True
        if include.position in self.symbols.enclosed_includes:
            return True
        is_late = any(d.position < include.position for d in self.symbols.declarations[:1])
        is_odd = splitext(name)[1][1:].isalnum() and not is_c_family(name)
        return include.delimiter == '"' and (is_odd or (is_late and not include.condition))

    @cached_property
    def uses_of(self) -> dict[str, list[Use]]:
        """Return the uses by each word of their names."""
        found: dict[str, list[Use]] = {}
        for use in self.symbols.uses:
            for word in use.name.split("::"):
                found.setdefault(word, []).append(use)
        return found

    @cached_property
    def declarations_of(self) -> dict[str, list[Declaration]]:
        """Return the declarations that make a name available, by that name."""
        found: dict[str, list[Declaration]] = {}
        for each in filter(provides, self.symbols.declarations):
            if each.name and each.kind is not Kind.NAMESPACE:
                found.setdefault(each.name, []).append(each)
        return found

    def defines(self, name: str) -> bool:
        """Whether it has more of a name than `class Name;`."""
        kinds = {each.kind for each in self.declarations_of.get(name, ())}
        return bool(kinds - {Kind.FORWARD}) or name in self.node.outline.definitions

    @cached_property
    def macro_bodies(self) -> list[Body]:
        macros = self.node.outline.macros
        return [body_of(macro) for macro in macros if macro.body and not is_number(macro.body)]

    @cached_property
    def words_for_moc(self) -> set[str]:
        """Return the words of the files that Qt's moc writes code for, if that is compiled with
        this file's includes. It needs whole types where the classes do with declarations."""
        outputs = [e.target.basename for e in self.node.edges if is_moc_output(e.target.basename)]
        stems = {name.removeprefix("moc_").rpartition(".")[0].lower() for name in outputs}
        read = [self.node, *(edge.target for edge in self.node.edges if edge.target.stem in stems)]
        texts = (symbols.words for symbols in map(self.index.symbols, read))
        return {
            w for text in texts if any(map(text.__contains__, MOC_MACROS)) for w in text.split()
        }

    @cached_property
    def renamed_by_includer(self) -> dict[str, set[str]]:
        """Return the words that were scanned as other names, by a macro of the first includer.

        For another includer, each may be itself.
        """
        theirs, renamed = self.context_macros, {}
        for word in theirs.candidates(set(self.symbols.words.split())) if self.node.parent else ():
            bodies = (macro.body for _, macro in theirs[word] if macro.parameters is None)
            if (names := set(filter(is_name, filter(None, bodies)))) and not self.macros[word]:
                renamed[word] = names
        return renamed

    @cached_property
    def namespaces(self) -> set[str]:
        return {each.name for each in self.symbols.declarations if each.kind is Kind.NAMESPACE}

    @cached_property
    def namespace_targets(self) -> list[str]:
        """Return the namespaces that must exist, for a `using namespace` or an alias."""
        naming = (Kind.DIRECTIVE, Kind.NAMESPACE_ALIAS)
        targets = [each.signature for each in self.symbols.declarations if each.kind in naming]
        return [*targets, *self.symbols.local_directives]

    @cached_property
    def named_namespaces(self) -> set[str]:
        return {name.rpartition("::")[2] for name in self.namespace_targets}

    def included_names(self) -> Iterator[str]:
        """Yield what its includes declare, and theirs where they hold no code of their own."""
        pending = [self.node]
        for includer in pending:
            for header in (edge.target for edge in includer.edges if edge.target.kind.has_text):
                yield from declared_names(header.outline, self.index.symbols(header))
                if not header.outline.code_spans and header not in pending:
                    pending.append(header)

    @cached_property
    def may_reach_namesakes(self) -> bool:
        """Whether its standard names may well be the project's own, as in a kernel: it reaches
        project headers that cannot be told apart, and none of the C library's."""
        where = self.index.graph.mask_where
        if self.reach & where(_is_listed):
            return False
        return _guesses(self.node) or bool(self.reach & where(_guesses))

    @property
    def has_unseen_names(self) -> bool:
        """Whether names come to it by no include: from a module, or from CUDA's compiler."""
        return bool(self.symbols.imports) or self.node.language is Language.CUDA

    @cached_property
    def unknown_uses(self) -> list[Use]:
        """Return the uses that only a header whose names we do not know can explain."""
        return [
            use
            for use in self.resolution.unresolved
            if use.form is not Form.TAG_POINTER
            and not (use.form is Form.IN_OWN_MACRO and self.node.is_header)
            and use.name not in CXX.keywords
            and not (BUILD_OPTION if use.form is Form.TEST else _PREDEFINED).fullmatch(use.name)
        ]

    @cached_property
    def tests_unknown_options(self) -> bool:
        return any(
            use.form is Form.TEST and not PLATFORM_MACRO.fullmatch(use.name)
            for use in self.resolution.unresolved
        )

    @cached_property
    def tested_macros(self) -> set[str]:
        return {use.name for use in self.symbols.uses if use.form is Form.TEST}

    @cached_property
    def flipped_macros(self) -> set[str]:
        """Return those that it undefines under a test of them: each reading changes the next."""
        undone = (macro for macro in self.node.outline.undefs if macro.condition)
        return {
            macro.name
            for macro in undone
            if f"defined({macro.name})" in macro.condition
            and any(each.condition for each in self.node.outline.definitions.get(macro.name, ()))
        }

    @cached_property
    def unmet(self) -> set[str]:
        """Return the names that a header may be taking from whoever includes it."""
        always = self.index.graph.reach.always(self.node)
        names = {
            part
            for use in self.resolution.unresolved
            if use.form not in _UNDEMANDING
            for part in use.name.split("::")[-2:]
        }
        for reference in self.resolution.references:
            is_own = reference.is_own and reference.use.form is not Form.TEST
            is_met = is_own or (reference.providers | reference.declarers) & always
            if not (
                is_met or reference.use.form in _UNDEMANDING or reference.symbol.startswith("std::")
            ):
                names.add(reference.use.name.rpartition("::")[2])
        names.update(name for name in self.named_namespaces if not self.lookup.visible(name))
        # What it renames for an include, that include does not declare.
        renamed = (macro.name for macro in self.node.outline.macros if macro.is_temporary)
        names.update(filter(self.uses_of.__contains__, renamed))
        # Another includer may be built without the flag.
        defined = (define.partition("=")[0] for define in self.node.flags.defines)
        names.update(filter(self.uses_of.__contains__, defined))
        names.update(
            word
            for word in self.implicit_uses.from_macros | self.symbols.mentions
            if not self.lookup.visible(word) and " " not in word
            if not any(node.bit & always for node, _ in self.macros[word])
        )
        return names

    @cached_property
    def incomplete(self) -> dict[str, bool]:
        """Return the classes that it deals with and has no body for, and whether by value."""
        by_value = {
            use.name.rpartition("::")[2] for use in self.symbols.uses if use.form in _BY_VALUE
        }
        tags = {use.name for use in self.symbols.uses if use.form in (Form.TAG, Form.TAG_POINTER)}
        tags.update(
            w[7:] for w in self.implicit_uses.types | self.implicit_uses.from_macros if " " in w
        )
        found = {}
        named = {
            declaration.name
            for reference in self.resolution.references
            for _, declaration in reference.entries
        }
        for name in tags | named | self.implicit_uses.types:
            kinds = {declaration.kind for _, declaration in self.lookup.visible(name)}
            if Kind.CLASS not in kinds and (name in tags or Kind.FORWARD in kinds):
                found[name] = name in by_value
        return found

    @cached_property
    def completions(self) -> set[Mask]:
        """For each operator, specialisation or out-of-line body: the headers that it is about."""
        found = set()
        for primary, words in completions(self.symbols):
            found.add(
                mask_of(node for node, _ in self.lookup.visible(primary)) | self.owners(words)
            )
        return found

    def own_providers(self, name: str) -> Mask:
        """Return the project's headers that always declare a name of the library themselves."""
        if name not in self._own_providers:
            found = [node for node, d in self.lookup.visible(name) if not (d.condition or d.scope)]
            found += [node for node, macro in self.macros[name] if not macro.condition]
            self._own_providers[name] = mask_of(found)
        return self._own_providers[name]

    def owners(self, words: Iterable[str]) -> Mask:
        """Return the headers that define the classes among some words."""
        entries = (entry for word in words for entry in self.lookup.visible(word))
        return mask_of(node for node, declaration in entries if declaration.kind is Kind.CLASS)

    @cached_property
    def has_templates(self) -> bool:
        return any(
            d.traits & Trait.TEMPLATE and d.traits & Trait.DEFINITION
            for d in self.symbols.declarations
        )

    @cached_property
    def open_calls(self) -> set[str]:
        """Return the names that a header's templates may find, by their arguments, elsewhere."""
        uses = self.symbols.uses if self.node.has_cxx_syntax else ()
        calls = {
            use.name for use in uses if use.form is Form.CALL and (use.owner or self.has_templates)
        }
        return calls - self.resolution.members


def _is_listed(node: Node) -> bool:
    return bool(node.system and node.system.listed)


def _guesses(node: Node) -> bool:
    return any(
        edge.is_guess and edge.target.is_scanned and not edge.is_forced for edge in node.edges
    )
