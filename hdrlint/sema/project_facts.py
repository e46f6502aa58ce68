"""The facts of all files, and which headers have no text to take facts from."""

from functools import cached_property

from hdrlint.graph.build import Graph
from hdrlint.graph.model import Mask, Node
from hdrlint.sema.derived import EVERY_SOURCE, FileMemo, Inquiries, Inquiry, Topic
from hdrlint.sema.external_definitions import ExternalDefinitions, defined_in, inquiry_about
from hdrlint.sema.file_facts import FileFacts
from hdrlint.sema.index import SymbolIndex
from hdrlint.sema.libraries.reach import Libraries, is_of_library
from hdrlint.sema.references import StdlibMasks
from hdrlint.sema.requirements import Requirements
from hdrlint.sema.word_index import WordIndex
from hdrlint.stdlib.traits import is_hosted


class Visits:
    """Hands each readable header out once, to an index that grows as it is asked."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._visited: Mask = 0

    def fresh(self, mask: Mask) -> list[Node]:
        if not (fresh := mask & ~self._visited):
            return []
        self._visited |= fresh
        return [
            node for node in self._graph.nodes(fresh) if node.kind.has_text and not node.is_opaque
        ]


class ProjectFacts(FileMemo[FileFacts]):
    """The facts of every file that has been asked about."""

    def __init__(self, index: SymbolIndex) -> None:
        super().__init__(index.derived, lambda node: FileFacts(index, self.masks, node), True)
        self.index = index
        self.graph = index.graph
        self.derived = index.derived
        self.words = WordIndex(index)
        self.definitions = ExternalDefinitions(index, self.words)
        self.masks = StdlibMasks(index)
        self.requirements = self.derived.memo(
            lambda node: Requirements(self[node], self.masks), is_bulky=True
        )
        self.libraries = self.derived.memo(lambda node: Libraries(self[node]), is_bulky=True)

    def refresh(self, main_file: Node) -> None:
        """Take in that a main file has other code."""
        self.index.unload(main_file)
        self.words.forget(main_file)
        self.definitions.refresh(main_file)

    def answers_alike(self, main_file: Node, inquiries: Inquiries) -> bool:
        """Whether a main file, as it is now, gives the answers that it has given."""
        told, of_all = inquiries.get(main_file.path, set()), inquiries.get(EVERY_SOURCE, set())
        if Inquiry(Topic.ANYTHING) in told:
            return False
        symbols = self.index.unnoted(main_file)
        defined = defined_in(main_file, symbols)
        asked = {inquiry_about(d) for d in defined if Inquiry(Topic.DEFINES, d.name) in of_all}
        mentions = {inquiry.name for inquiry in of_all if inquiry.topic is Topic.MENTIONS}
        return (
            not symbols.problem
            and asked == {inquiry for inquiry in told if inquiry.topic is Topic.DEFINES}
            and not self.words.sift(mentions, [main_file])
            and all(
                str(self.words.declares(main_file, inquiry.name.split())) == inquiry.answer
                for inquiry in list(told)
                if inquiry.topic is Topic.DECLARES
            )
        )

    @cached_property
    def system(self) -> Mask:
        """Return the system headers that some file includes."""
        return self.graph.mask_where(_is_included_system_header)

    @property
    def opaque(self) -> Mask:
        return self._never_read | self.index.refused

    @property
    def of_libraries(self) -> Mask:
        """Return the opaque headers that some library's table knows."""
        return self.graph.mask_where(is_of_library)

    @property
    def unread(self) -> Mask:
        """Return the headers whose text is not known: the system's, and the opaque ones."""
        return self.system | self.opaque

    @property
    def hosted(self) -> Mask:
        return self.graph.mask_where(_is_hosted)

    @cached_property
    def _never_read(self) -> Mask:
        return self.graph.mask_where(lambda node: node.is_opaque)


def _is_included_system_header(node: Node) -> bool:
    return bool(node.system and node.includers)


def _is_hosted(node: Node) -> bool:
    return node.system is not None and is_hosted(node.system)
