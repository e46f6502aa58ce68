"""The vertices and edges of the include graph."""

import os
from enum import Enum, auto

from msgspec import Struct, field
from msgspec.structs import astuple, replace

from hdrlint.libraries.table import LibraryHeader
from hdrlint.preprocessor.conditions import ALWAYS, Condition
from hdrlint.preprocessor.lexer import Position
from hdrlint.preprocessor.records import Include, Outline
from hdrlint.project import conventions
from hdrlint.project.flags import Flags
from hdrlint.project.languages import Language, Role
from hdrlint.project.project import Origin
from hdrlint.stdlib import SystemHeader

Mask = int  # a set of nodes, one bit each


class FileKind(Enum):
    """What a node stands for. Only what is includable has a bit in masks, to keep them short."""

    MAIN_FILE = auto()  # a source that nothing includes
    INCLUDED_FILE = auto()  # a header, or a source that something includes
    SYSTEM_HEADER = auto()  # known from the table
    UNKNOWN_HEADER = auto()  # not found, ambiguous or computed

    def __init__(self, _: int) -> None:  # attributes and not properties, for the hot loops
        self.has_text = self.name.endswith("_FILE")
        self.is_includable = self.name != "MAIN_FILE"


class Node(Struct, eq=False):
    """A file or a header. Once the graph is built, only a scan that refuses it changes it."""

    name: str  # a file's path from the root, else the name that includes spell
    kind: FileKind
    path: str = ""  # if it has text
    outline: Outline = Outline()
    system: SystemHeader | None = None
    origin: Origin = Origin.EXTERNAL
    role: Role = Role.HEADER
    language: Language = Language.C
    flags: Flags = Flags()
    platform: str = ""
    platform_condition: Condition = ALWAYS  # what its platform implies
    parent: "Node | None" = None  # the includer whose flags and macros it inherits
    edges: "list[Edge]" = field(default_factory=list)
    includers: "list[Edge]" = field(default_factory=list)
    bit: Mask = 0  # if it is includable
    local_name: str = ""  # a file's path from the top of its sub-project, where customs start
    library: tuple[LibraryHeader, ...] = ()  # what each table says of it, if it has no text

    def __repr__(self) -> str:
        return f"Node({self.name!r})"

    def __reduce__(self) -> tuple[type["Node"], tuple[object, ...]]:
        """Travel to a worker process alone, and not with the whole graph attached."""
        return Node, astuple(replace(self, parent=None, edges=[], includers=[]))

    @property
    def is_opaque(self) -> bool:
        """Whether it might declare anything. Another version of a known library's header may."""
        if self.kind.has_text:
            return bool(self.outline.problem)
        return self.system is None or not self.system.listed

    @property
    def is_scanned(self) -> bool:
        """Whether its text, if it has any, is read as C or C++."""
        return self.origin is not Origin.UNSCANNED

    @property
    def is_header(self) -> bool:
        return self.role is not Role.SOURCE

    @property
    def folder(self) -> str:
        return self.path[: self.path.rfind(os.sep) or 1]

    @property
    def basename(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def stem(self) -> str:
        """Return what a source shares with its own header: `slug` for `src/Slug.c`."""
        return self.basename.rpartition(".")[0].lower()

    @property
    def subject(self) -> str:
        """Return `slug` for `slug_test.c`, `test-slug.c` and `slug.c`."""
        return conventions.tested_stem(self.stem)

    @property
    def has_cxx_syntax(self) -> bool:
        return self.language is not Language.C or self.outline.looks_like_cxx

    @property
    def short_name(self) -> str:
        return self.basename if self.kind.has_text else self.label

    @property
    def label(self) -> str:
        return f'"{self.name}"' if self.kind.has_text else f"<{self.name}>"


class Edge(Struct, frozen=True, eq=False):
    """An include and what it names. One that may name several files has an edge to each."""

    source: Node
    target: Node
    include: Include
    condition: Condition
    root: str = ""  # the search folder; empty for the includer's own
    is_guess: bool = False
    is_miscased: bool = False

    @property
    def is_forced(self) -> bool:
        """Whether it comes from `-include`, and not from a line of the file."""
        return self.include.line == 0

    @property
    def is_forced_by_script(self) -> bool:
        """Whether a build script names the header, and may or may not mean this source."""
        return self.is_guess and self.is_forced


def at_position(edge: Edge, position: Position) -> Edge:
    """Return an include as it would be somewhere else in its file."""
    return replace(edge, include=replace(edge.include, position=position))
