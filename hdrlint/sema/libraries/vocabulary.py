"""The words of a file, sorted by what they may be to a library. No table is asked here."""

from collections.abc import Iterable
from functools import cached_property

from hdrlint.graph.model import FileKind, Node
from hdrlint.project.conventions import FORM_PREFIX, is_written_by_build
from hdrlint.scanner.records import Kind, Use
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.implicit_uses import type_words


class Vocabulary:
    def __init__(self, file: FileFacts) -> None:
        self.file = file

    @cached_property
    def written(self) -> frozenset[str]:
        return frozenset(self.file.symbols.words.split())

    @cached_property
    def used(self) -> set[str]:
        """Return the parts of the names that it uses, itself or through the project's macros."""
        file, symbols = self.file, self.file.symbols
        names = [use.name for use in symbols.uses if not use.name.startswith("std::")]
        names += (*symbols.mentions, *symbols.implied, *file.implicit_uses.from_macros)
        names += (macro.name for macro in file.node.outline.macros)
        names += (name for body in file.macro_bodies for name in body.names)
        return _parts_of(names) | file.implicit_uses.in_tests

    @cached_property
    def types(self) -> set[str]:
        """Return the words of the signatures that it deals with, and of its classes' bases."""
        file = self.file
        declarations = (each for word in self.written for _, each in file.lookup.visible(word))
        bases = (type_words(each.signature) for each in declarations if each.kind is Kind.CLASS)
        words = file.implicit_uses.types.union(*bases, file.words_for_moc)
        return _parts_of(word for word in words if not word.startswith("std::"))

    @cached_property
    def all(self) -> list[str]:
        return sorted(self.used | self.written | self.types)

    @cached_property
    def members(self) -> list[str]:
        """Return the words that may name a member of some class."""
        file = self.file
        accessed = (file.implicit_uses.members, *(body.members for body in file.macro_bodies))
        return sorted(self.used.union(file.symbols.called.split(), *accessed))

    @cached_property
    def open_uses(self) -> list[Use]:
        """Return the uses for which the project has no more than a `class Name;`."""
        resolution = self.file.resolution
        declared = (
            each.use
            for each in resolution.references
            if each.entries and not (each.macros or each.stdlib_name)
            if all(declaration.kind is Kind.FORWARD for _, declaration in each.entries)
        )
        return sorted((*resolution.unresolved, *declared), key=lambda use: use.position)

    @cached_property
    def opened(self) -> set[str]:
        """Return the namespaces in which it finds a name that it does not qualify."""
        scopes = {use.scope for use in self.file.symbols.uses}
        return _parts_of(name for scope in scopes for name in self.file.lookup.view(scope).ranks)

    @cached_property
    def namespaces(self) -> set[str]:
        """Return the words that may name a namespace which it looks into."""
        return self.with_targets(self.all) | self.opened

    def with_targets(self, names: Iterable[str]) -> set[str]:
        """Return the parts of some names, and of the namespaces that any is an alias of."""
        words = _parts_of(names)
        found = (each for word in words for _, each in self.file.lookup.visible(word))
        return words | _parts_of(d.signature for d in found if d.kind is Kind.NAMESPACE_ALIAS)

    @property
    def may_hold_any_object(self) -> bool:
        """Whether it may get an object of any class from a header such as `ui_dialog.h`."""
        return bool(self.file.reach & self.file.index.graph.mask_where(_may_hand_out_objects))


def _may_hand_out_objects(node: Node) -> bool:
    is_unknown = node.kind is FileKind.UNKNOWN_HEADER and not node.library
    is_form = node.basename.startswith(FORM_PREFIX)
    return is_unknown and (is_form or not is_written_by_build(node.name))


def _parts_of(names: Iterable[str]) -> set[str]:
    return {part for name in names for part in name.removeprefix("struct ").split("::") if part}
